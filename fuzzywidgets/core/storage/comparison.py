"""Comparison of two rule bases. Arrays are compared directly, without building sets or rules."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..rules import Is, Rule
from .gaussian_rule_base import GaussianRuleBase
from .gaussian_rules import GaussianRules
from .rule_base import RuleBase

Operators = tuple[str, str]  # a system's AND and OR


class ComparableRule(NamedTuple):
    """A rule's `weight`, its `enabled` flag, and a comparable key for the rest of it."""

    weight: float
    enabled: bool
    content: Any


class RuleBaseComparison:
    """The differences between the rule bases `before` and `after`. Rules are paired by name."""

    def __init__(self, before: RuleBase, after: RuleBase) -> None:
        self._before, self._after = before, after
        self._arrays: tuple[GaussianRules, GaussianRules] | None = None
        self._changed_overrides: list[str] = []  # inputs that the arrays only approximate
        if isinstance(before, GaussianRuleBase) and isinstance(after, GaussianRuleBase):
            old, new = before.arrays, after.arrays
            if old.names == new.names and len(old.bounds) == len(new.bounds):
                self._arrays = old, new
                names = {**before.overrides, **after.overrides}
                self._changed_overrides = [n for n in names if before.inputs[n] != after.inputs[n]]

    def _pair_set_parameters(self) -> Iterator[tuple[Array, Array]]:
        assert self._arrays
        old, new = self._arrays
        return zip((old.centers, *old.bounds), (new.centers, *new.bounds), strict=True)

    def _find_changed_options(self) -> Array:
        """Return the mask of inputs whose `clamp` or `encoding` differs."""
        assert self._arrays
        old, new = self._arrays
        changed = old.clamp != new.clamp
        for name, _ in old.encodings.items() ^ new.encodings.items():
            changed[self._before.schema.indices[name]] = True
        return changed

    def match_firing(self, old_operators: Operators, new_operators: Operators) -> Array:
        """Return the old index of each new rule, or -1 if it is new or may fire differently.

        Conditions must name inputs. For chained systems, use `match_rule_firing`.
        """
        before, after = self._before, self._after
        indices = {name: index for index, name in enumerate(before.names)}
        sources = np.array([indices.get(name, -1) for name in after.names], dtype=int)
        if self._arrays:
            is_clamped = before.clamped | after.clamped
            affects_all = (
                self._arrays[0].floor != self._arrays[1].floor
                or self._find_changed_options().any()
                or (before.ranges != after.ranges)[is_clamped].any()
            )
            for old, new in self._pair_set_parameters():
                sources[(old[sources] != new).any(axis=1) | affects_all] = -1
            for name in self._changed_overrides:
                old_sets, new_sets = before.inputs[name].sets, after.inputs[name].sets
                pairs = zip(sources.tolist(), after.clusters, strict=True)
                sources[
                    [old_sets[before.clusters[s].name] != new_sets[c.name] for s, c in pairs]
                ] = -1
            return sources
        if before.clusters and after.clusters and before.inputs.keys() != after.inputs.keys():
            return np.full_like(sources, -1)  # a cluster has a condition on every input
        changed_inputs = set(self.find_changed_inputs())
        for index in np.flatnonzero(sources >= 0).tolist():
            old_rule, new_rule = before.rules[sources[index]], after.rules[index]
            if _get_operators(old_rule, old_operators) != _get_operators(
                new_rule, new_operators
            ) or not self._has_same_antecedent(old_rule, new_rule, changed_inputs):
                sources[index] = -1
        return sources

    def _has_same_antecedent(self, old: Rule, new: Rule, changed_inputs: set[str]) -> bool:
        def resolve_set(rule_base: RuleBase, condition: Is) -> tuple[Any, ...]:
            variable = rule_base.inputs[condition.variable]
            return (
                variable.get_set(condition.set),
                variable.levels,
                variable.encoding,
                variable.clamp and variable.range,
            )

        def drop_set_name(condition: Is) -> Is:  # renaming a set changes no firing strength
            return Is(condition.variable, "", condition.hedges)

        is_equal = old.antecedent is new.antecedent or old.antecedent == new.antecedent
        has_same_sets = (is_equal and not changed_inputs) or all(
            resolve_set(self._before, a) == resolve_set(self._after, b)
            for a, b in zip(old.conditions, new.conditions, strict=False)
            if b.variable in changed_inputs or (a is not b and a != b)
        )
        return has_same_sets and (
            is_equal or old.antecedent.map(drop_set_name) == new.antecedent.map(drop_set_name)
        )

    def find_changed_inputs(self) -> list[str]:
        """Return the inputs that differ. The sets of an added or deleted cluster do not count."""
        if not self._arrays:
            a, b = self._before.inputs, self._after.inputs
            return [n for n in {**a, **b} if a.get(n) is not b.get(n) and a.get(n) != b.get(n)]
        old, new = self._arrays
        shared = [name for name in old.set_names if name in new.set_names]
        old_rows, new_rows = ([x.set_names.index(name) for name in shared] for x in (old, new))
        changed = (old.ranges != new.ranges).any(axis=1) | (old.floor != new.floor)
        changed |= self._find_changed_options()
        for old_values, new_values in self._pair_set_parameters():
            changed |= (old_values[old_rows] != new_values[new_rows]).any(axis=0)
        one_sided = set(old.set_names) ^ set(new.set_names)
        for name in self._changed_overrides:
            old_items, new_items = (
                x.inputs[name].sets.items() for x in (self._before, self._after)
            )
            differences = {set_name for set_name, _ in old_items ^ new_items}
            changed[self._before.schema.indices[name]] |= bool(differences - one_sided)
        return [old.names[index] for index in np.flatnonzero(changed).tolist()]

    def get_rule_parts(
        self, old_index: int, new_index: int
    ) -> tuple[ComparableRule, ComparableRule]:
        """Return a rule of each rule base in a comparable form that ignores where its sets lie."""

        def get_parts(rule_base: RuleBase, index: int) -> ComparableRule:
            if self._arrays:
                cluster = rule_base.clusters[index]
                content: Any = cluster.name, cluster.coefficients.tobytes()
            else:
                rule = rule_base.rules[index]
                content = rule.antecedent, rule.consequents, rule.and_, rule.or_
            return ComparableRule(
                rule_base.weights[index].item(), rule_base.enabled[index], content
            )

        return get_parts(self._before, old_index), get_parts(self._after, new_index)


def _get_operators(rule: Rule, defaults: Operators) -> Operators:
    return rule.and_ or defaults[0], rule.or_ or defaults[1]
