"""Refit the consequents or the rule weights of a system whose antecedents are fixed."""
