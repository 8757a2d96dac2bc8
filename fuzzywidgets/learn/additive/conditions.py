"""The conditions and antecedents of the search, and the columns that they test."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array

MAX_SETS = 7  # for each column


class GivenSet(NamedTuple):
    """A set that rules may use but not change. `direction` is NaN unless the set is monotonic."""

    compute_membership: Callable[[Array], Array]
    direction: float


class ColumnSpec(NamedTuple):
    """What the search knows about a column besides its values.

    `level_count` is 0 for a numeric column, and `direction` is the monotonic constraint: -1, 0 or
    1.
    """

    level_count: int = 0
    is_ordered: bool = False
    direction: int = 0
    given_sets: tuple[GivenSet, ...] = ()
    allows_missing_condition: bool = True


class ConditionKind(IntEnum):
    """What a condition tests, and so what its `parameters` are."""

    SHAPE = 0  # the two corners of a rising ramp, or the four of a trapezoid
    LEVELS = 1  # sorted level codes, of which any may match
    MISSING = 2
    GIVEN_SET = 3  # an index into `ColumnSpec.given_sets`
    GIVEN_RULE = 4  # a given rule's index, then the column of each of its conditions


class Condition(NamedTuple):
    """A test of one column. A missing value fails it, negated or not, unless it is MISSING."""

    kind: ConditionKind
    column: int
    parameters: tuple[float, ...] = ()
    is_negated: bool = False

    def negate(self) -> "Condition":
        """Return the opposite condition."""
        return Condition(self.kind, self.column, self.parameters, not self.is_negated)

    def replace_parameters(self, parameters: tuple[float, ...]) -> "Condition":
        """Return the same test with other corners or levels."""
        return Condition(self.kind, self.column, parameters, self.is_negated)


Antecedent = tuple[Condition, ...]  # a sorted conjunction; the empty one is the intercept


def add_condition(antecedent: Antecedent, condition: Condition) -> Antecedent:
    """Return the conjunction of `antecedent` and `condition`."""
    return tuple(sorted((*antecedent, condition)))


def count_conditions(antecedent: Antecedent) -> int:
    """Return the contribution of `antecedent` to `FuzzySystem.n_conditions`."""
    count = len(antecedent)
    for condition in antecedent:
        if condition.kind is ConditionKind.LEVELS:
            count += len(condition.parameters) - 1
        elif condition.kind is ConditionKind.GIVEN_RULE:
            count += len(condition.parameters) - 2
    return count


def find_columns(antecedent: Antecedent) -> set[int]:
    """Return the columns that `antecedent` tests."""
    if is_given_rule(antecedent):
        return set(map(int, antecedent[0].parameters[1:]))
    return {condition.column for condition in antecedent}


def is_given_rule(antecedent: Antecedent) -> bool:
    """Return whether `antecedent` stands for a given rule, which the search cannot alter."""
    return bool(antecedent) and antecedent[0].kind is ConditionKind.GIVEN_RULE


def compute_membership(condition: Condition, values: Array, spec: ColumnSpec) -> Array:
    """Return the float32 degree to which each of a column's `values` meets `condition`."""
    is_missing, parameters = np.isnan(values), condition.parameters
    if condition.kind is ConditionKind.MISSING:
        return (is_missing != condition.is_negated).astype(np.float32)
    if condition.kind is ConditionKind.LEVELS:
        degrees = (values == np.array(parameters)[:, None]).any(axis=0)
    elif condition.kind is ConditionKind.GIVEN_SET:
        degrees = spec.given_sets[int(parameters[0])].compute_membership(values)
    else:
        degrees = (values - parameters[0]) / (parameters[1] - parameters[0])
        if len(parameters) == 4:
            degrees = np.minimum(
                degrees, (parameters[3] - values) / (parameters[3] - parameters[2])
            )
        degrees = degrees.clip(0.0, 1.0)
    degrees = (1.0 - degrees if condition.is_negated else degrees).astype(np.float32)
    degrees[is_missing] = 0.0
    return degrees
