"""Monotonic constraints, as signs that the points of rules must have.

A firing strength is a product of non-negative factors, each on a different column. A rule is thus
monotonic in a column if its condition on that column is, and so is a sum of such rules.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.outputs.output import Output
from ...core.rules import Expression, Is, Junction, Not, Or
from ...core.system import FuzzySystem
from ...core.variables import Variable
from ..parameters import read_column_values
from .conditions import Antecedent, Condition, ConditionKind, compute_membership
from .table import TrainingTable

PROBE_COUNT = 1001  # values at which a given set is tested, besides its knots


def find_direction(degrees: Array) -> float:
    """Return 1 if `degrees` only rises, -1 if it only falls, 0 if it is constant, else NaN."""
    steps = np.diff(degrees)
    rises, falls = (steps > 0).any(), (steps < 0).any()
    return np.nan if rises and falls else float(rises) - float(falls)


def merge_signs(signs: Sequence[float]) -> float:
    """Return the sign that satisfies all of `signs`, where 0 allows both, or NaN if none does."""
    required = set(signs) - {0.0}
    return np.nan if len(required) > 1 else sum(required)


class SignConstraints:
    """The sign of each rule's points: 1, -1, 0 if it is free, or NaN if the rule is not allowed."""

    def __init__(self, table: TrainingTable, given_signs: Array) -> None:
        self._table, self._given_signs = table, given_signs
        self._is_active = any(spec.direction for spec in table.specs)

    def compute_signs(self, antecedents: Sequence[Antecedent]) -> Array:
        """Return the sign for each of `antecedents`."""
        if not self._is_active:
            return np.zeros(len(antecedents))
        conditions = {condition for antecedent in antecedents for condition in antecedent}
        signs = {condition: self._compute_sign(condition) for condition in conditions}
        return np.array([merge_signs([signs[c] for c in rule]) for rule in antecedents], float)

    def _compute_sign(self, condition: Condition) -> float:
        if condition.kind is ConditionKind.GIVEN_RULE:
            return self._given_signs[int(condition.parameters[0])]
        spec = self._table.specs[condition.column]
        if not spec.direction:
            return 0.0
        if condition.kind is ConditionKind.GIVEN_SET:
            direction = spec.given_sets[int(condition.parameters[0])].direction
            return spec.direction * (-direction if condition.is_negated else direction)
        if condition.kind is ConditionKind.SHAPE:
            values = np.array(condition.parameters)
        else:
            values = np.arange(spec.level_count, dtype=float)
        return spec.direction * find_direction(compute_membership(condition, values, spec))


def read_directions(
    monotonic_cst: Any, system: FuzzySystem, output: Output, table_columns: Sequence[str] = ()
) -> dict[str, int]:
    """Return the nonzero constraints of `monotonic_cst`, a mapping or a sequence, by input name.

    None stands for the constraints that `output` holds. `table_columns` is as in
    `read_column_values`.
    """
    if monotonic_cst is None:
        return output.directions
    monotonic_cst = read_column_values(
        "monotonic_cst", monotonic_cst, system.schema.names, table_columns
    )
    for name, direction in monotonic_cst.items():
        if direction not in (-1, 0, 1):
            raise ValueError(f"monotonic_cst[{name!r}] must be -1, 0 or 1; got {direction!r}.")
    directions = {name: int(direction) for name, direction in monotonic_cst.items() if direction}
    if directions and len(output.levels) > 2:
        raise ValueError(f"monotonic_cst requires at most 2 classes; got {len(output.levels)}.")
    return directions


def find_set_direction(variable: Variable, set_name: str) -> float:
    """Return the `find_direction` of a set's membership function, over all values of `variable`."""
    fuzzy_set = variable.get_set(set_name)
    if variable.levels:
        return find_direction(fuzzy_set(np.arange(len(variable.levels), dtype=float)))
    knots = np.array([*fuzzy_set.get_knots(), *variable.range])
    knots = knots[np.isfinite(knots)]
    probes = np.union1d(knots, np.linspace(knots.min() - 1, knots.max() + 1, PROBE_COUNT))
    probes = probes.clip(*variable.range) if variable.clamp else probes
    return merge_signs([find_direction(bound(probes)) for bound in fuzzy_set.bounds])


def compute_rule_sign(
    expression: Expression, inputs: Mapping[str, Variable], directions: Mapping[str, int]
) -> float:
    """Return the sign that `directions` require of the points of a rule with this antecedent.

    Hedges, t-norms and co-norms never fall as a degree rises, so only NOT reverses a direction.
    """
    if isinstance(expression, Not):
        return -compute_rule_sign(expression.term, inputs, directions)
    if isinstance(expression, Is):
        direction = directions.get(expression.variable, 0)
        return direction and direction * find_set_direction(
            inputs[expression.variable], expression.set
        )
    assert isinstance(expression, Junction)
    names = {condition.variable for condition in expression.conditions}
    variable = inputs[next(iter(names))] if len(names) == 1 else None
    if variable and variable.levels and variable.name in directions and _is_group(expression):
        is_member = np.isin(list(variable.sets), [c.set for c in expression.conditions])
        return directions[variable.name] * find_direction(is_member.astype(float))
    return merge_signs([compute_rule_sign(term, inputs, directions) for term in expression.terms])


def _is_group(expression: Junction) -> bool:
    return isinstance(expression, Or) and all(isinstance(term, Is) for term in expression.terms)
