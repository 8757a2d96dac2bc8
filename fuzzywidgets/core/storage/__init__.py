"""Rule storage: `RuleBase` holds expression trees, and `GaussianRuleBase` holds arrays."""
