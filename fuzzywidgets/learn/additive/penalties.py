"""The deviance that a rule must remove to enter the model. These penalties end the search.

They act as a prior: a choice among many alternatives costs more, and costs less once the model
shows that such choices are useful on this table.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from .conditions import Antecedent, Condition, ConditionKind, find_columns
from .table import TrainingTable

MIN_CONDITION_PENALTY = 1.4
INTERACTION_PENALTY = 8.0  # for each condition after a rule's first
INTERACTION_HALVING_COUNT = 15  # the number of conjunctions in the model that halves it
CORNER_PENALTY = 3.5  # for each corner of a set that is not at an end of its column's range
CORNER_HALVING_COUNT = 30  # the number of such corners in the model that halves it for ramps
TRAPEZOID_CORNER_COUNT = 4
LEVEL_PENALTY = 3.0  # for each level after a group's first
NEGATION_PENALTY = 5.0  # for each condition that is written with NOT


class Penalties(NamedTuple):
    """The penalties of candidate rules, and of their sets, which are charged once for all rules."""

    rules: Array  # (candidates,)
    sets: Array  # (sets,)
    set_columns: Array  # (sets,)
    set_usage: Array  # (sets, candidates): 1 where a candidate uses a set


def compute_penalties(
    table: TrainingTable, model: Sequence[Antecedent], candidates: Sequence[Antecedent]
) -> Penalties:
    """Return the penalties of `candidates`, given the rules of the current `model`.

    A condition costs 2 log(columns / (1 + columns in use)), which controls the false discovery rate
    as the Benjamini-Hochberg threshold does: a table of noise gets no rules.
    """
    conditions = [condition for antecedent in model for condition in antecedent]
    used_column_count = len(set().union(*map(find_columns, model)))
    condition_penalty = max(
        2 * math.log(table.effective_column_count / (1 + used_column_count)), MIN_CONDITION_PENALTY
    )
    conjunction_count = sum(len(antecedent) > 1 for antecedent in model)
    interaction_penalty = INTERACTION_PENALTY / (1 + conjunction_count / INTERACTION_HALVING_COUNT)
    corner_count = sum(_count_corners(table, condition) for condition in conditions)
    corner_penalty = CORNER_PENALTY / (1 + corner_count / CORNER_HALVING_COUNT)

    rule_penalties = []
    users: dict[tuple[int, tuple[float, ...]], list[int]] = {}
    for index, antecedent in enumerate(candidates):
        penalty = (condition_penalty + interaction_penalty) * len(antecedent) - interaction_penalty
        for condition in antecedent:
            # Alone, and without missing values, a condition can be exchanged for its opposite.
            if len(antecedent) > 1 or table.has_missing[condition.column]:
                penalty += NEGATION_PENALTY * table.needs_negation(condition)
            if condition.kind is ConditionKind.SHAPE:
                users.setdefault((condition.column, condition.parameters), []).append(index)
            elif condition.kind is ConditionKind.LEVELS:
                penalty += _compute_level_penalty(table, condition)
        rule_penalties.append(penalty)
    usage = np.zeros((len(users), len(candidates)), np.float32)
    for row, indices in zip(usage, users.values(), strict=True):
        row[indices] = 1.0
    shapes = [Condition(ConditionKind.SHAPE, *key) for key in users]
    set_penalties = [
        _count_corners(table, shape)
        * (corner_penalty if len(shape.parameters) == 2 else CORNER_PENALTY)
        for shape in shapes
    ]
    return Penalties(
        np.array(rule_penalties),
        np.array(set_penalties, np.float32),
        np.array([shape.column for shape in shapes], np.intp),
        usage,
    )


def _count_corners(table: TrainingTable, condition: Condition) -> int:
    """Return the number of corners of `condition` that are charged for."""
    if condition.kind is not ConditionKind.SHAPE:
        return 0
    corners, knots = condition.parameters, table.knots[condition.column]
    if len(corners) == 4:
        return TRAPEZOID_CORNER_COUNT
    return (corners[0] > knots[0]) + (corners[1] < knots[-1])


def _compute_level_penalty(table: TrainingTable, condition: Condition) -> float:
    alternative_count = max(len(table.levels[condition.column]) - 1, 1)
    return math.log(alternative_count) / 2 + LEVEL_PENALTY * (len(condition.parameters) - 1)
