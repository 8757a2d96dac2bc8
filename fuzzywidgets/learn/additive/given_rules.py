"""The rules of an existing system as arrays, for a warm start or a refit of their points."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.outputs.additive import AdditiveModel
from ...core.outputs.output import Output
from ...core.rules import Points, Rule, strip_negation
from ...core.system import FuzzySystem
from .conditions import Antecedent, Condition, ConditionKind
from .monotonicity import compute_rule_sign
from .search import RuleModel


class GivenRules:
    """The rules of `system`, for its additive `output`, on the encoded `values`.

    Attributes
    ----------
    firing : (rules, rows) array
        Firing strengths times rule weights.
    points : (scores, rules) array
    signs : (rules,) array
        The sign that `directions` require of each rule's points, as in `SignConstraints`.
    is_locked : (rules,) bool array
        The rules in `locked_names`, and those that are disabled or conclude on another output.
    """

    def __init__(
        self,
        system: FuzzySystem,
        output: Output,
        values: Array,
        locked_names: Collection[str],
        directions: Mapping[str, int],
    ) -> None:
        model = system.engine.models[output.name]
        assert isinstance(model, AdditiveModel)
        self._system = system
        self.firing = np.zeros((0, len(values)))
        if system.rules:
            self.firing = model.compute_rule_strengths(system.fire(values))
        points = model.points.T
        self.points = points[1:] - points[:1] if len(output.levels) == 2 else points
        is_active = np.isin(np.arange(len(system.rules)), model.rules) & (system.weights > 0)
        self.is_locked = ~is_active | np.isin(system.rule_names, list(locked_names))
        self.signs = np.zeros(len(system.rules))
        for index in np.flatnonzero(is_active).tolist():
            rule, value = system.rules[index], self.points[0, index]
            sign = self.signs[index] = compute_rule_sign(rule.antecedent, system.inputs, directions)
            if self.is_locked[index] and value and not sign * value >= 0:
                raise ValueError(f"Rule {rule.name} is locked, but violates monotonic_cst: {rule}")

    def compute_offsets(self, rows: Array) -> Array:
        """Return the (scores, rows) sum of the locked rules."""
        return self.points[:, self.is_locked] @ self.firing[self.is_locked][:, rows]

    def list_unlocked(self) -> list[Antecedent]:
        """Return the unlocked rules that the monotonic constraints allow."""
        return self._list_antecedents(~self.is_locked & ~np.isnan(self.signs))

    def get_locked_model(self) -> RuleModel:
        """Return the locked rules and their points, without an intercept."""
        return RuleModel(self._list_antecedents(self.is_locked), self.points[:, self.is_locked])

    def _list_antecedents(self, is_selected: Array) -> list[Antecedent]:
        antecedents: list[Antecedent] = []
        for index in np.flatnonzero(is_selected).tolist():
            conditions = self._system.rules[index].conditions
            columns = [self._system.schema.indices[c.variable] for c in conditions]
            antecedents.append((Condition(ConditionKind.GIVEN_RULE, -1, (index, *columns)),))
        return antecedents


def create_consequents(output: Output, points: Sequence[float]) -> list[Points]:
    """Return the consequents for one rule's `points`, which has an entry for each score."""
    if len(output.levels) in (0, 2):
        return [output.adds(points[0])]
    pairs = list(zip(points, output.levels, strict=True))
    return [output.adds(*pair) for pair in [pair for pair in pairs if pair[0]] or pairs[:1]]


def replace_points(rule: Rule, output: Output, points: Sequence[float]) -> Rule:
    """Return `rule` with new `points` on `output`. Of two classes, it names the same one."""
    others = [c for c in rule.consequents if strip_negation(c).variable != output.name]
    labels: list[Any] = [
        c.label for c in rule.consequents if isinstance(c, Points) and c not in others
    ]
    consequents = create_consequents(output, points)
    if len(output.levels) == 2 and labels == [output.levels[0]]:
        consequents = [output.adds(0.0 - points[0], output.levels[0])]
    return replace(rule, consequents=(*consequents, *others))


def replace_intercept(output: Output, intercepts: Sequence[float]) -> Output:
    """Return `output` with new `intercepts`, which has an entry for each score."""
    return Output.of(output, intercept=tuple(intercepts))
