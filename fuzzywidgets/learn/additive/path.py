"""From a finished search to the selected model and the smaller models nested in it."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Array
from .conditions import Antecedent, ConditionKind, count_conditions
from .losses import Objective, get_softmax_factor
from .monotonicity import SignConstraints
from .points import compute_hessians, fit_points
from .search import RuleModel
from .table import TrainingTable

PATH_TOLERANCE = 1.0
MAX_RAMP_COVERAGE = 0.6  # the mean membership above which a rising ramp is no longer "high"
RULES_PER_REMOVAL = 8  # a step of the path removes one more rule for each so many in the model


def orient_rules(table: TrainingTable, model: RuleModel) -> RuleModel:
    """Rewrite each rule of one condition to name its rarer, plain side. Scores do not change."""
    antecedents, points = list(model.antecedents), model.points.copy()
    for index, antecedent in enumerate(antecedents):
        if len(antecedent) == 1 and _prefers_complement(table, antecedent):
            antecedents[index] = (table.get_complement(antecedent[0]),)
            points[:, 0] += points[:, index]
            points[:, index] *= -1
    return RuleModel(antecedents, points)


def _prefers_complement(table: TrainingTable, antecedent: Antecedent) -> bool:
    (condition,) = antecedent
    if condition.kind is ConditionKind.GIVEN_RULE:
        return False
    if condition.kind is ConditionKind.MISSING:
        return condition.is_negated
    if table.has_missing[condition.column]:
        return False
    coverage = table.get_coverage(condition)
    if condition.kind is ConditionKind.SHAPE and len(condition.parameters) == 2:
        return coverage > (1 - MAX_RAMP_COVERAGE if condition.is_negated else MAX_RAMP_COVERAGE)
    is_binary = table.specs[condition.column].level_count == 2
    return condition.is_negated or (
        is_binary and len(table.levels[condition.column]) == 2 and coverage > 0.5
    )


def generate_submodels(
    table: TrainingTable,
    objective: Objective,
    constraints: SignConstraints,
    model: RuleModel,
    ridge: Array,
) -> Iterator[RuleModel]:
    """Yield `model` refitted without more and more of its rules, until one rule is left.

    The rules that go first are those that remove the least deviance for each condition.
    """
    antecedents, points = model
    firing, signs = table.compute_firing(antecedents), constraints.compute_signs(antecedents)
    sizes = np.array([max(count_conditions(antecedent), 1) for antecedent in antecedents])
    derivatives = objective.evaluate(points.astype(np.float32) @ firing)
    while len(antecedents) > 2:
        curvatures = derivatives.curvatures * get_softmax_factor(len(points))
        inverse = np.linalg.inv(compute_hessians(firing, curvatures, ridge))
        kept = np.arange(len(antecedents))
        for _ in range(1 + len(antecedents) // RULES_PER_REMOVAL):
            losses = (points**2 / np.diagonal(inverse, axis1=1, axis2=2)).sum(axis=0)
            index = 1 + int((losses / sizes[kept])[1:].argmin())
            points, inverse = _eliminate_rule(points, inverse, index)
            kept = np.delete(kept, index)
        antecedents = [antecedents[index] for index in kept]
        firing, signs, sizes, ridge = firing[kept], signs[kept], sizes[kept], ridge[kept]
        points = points - points.mean(axis=0) if len(points) > 1 else points
        points, derivatives = fit_points(objective, firing, points, ridge, signs, PATH_TOLERANCE)
        yield RuleModel(antecedents, points)


def _eliminate_rule(points: Array, inverse: Array, index: int) -> tuple[Array, Array]:
    """Return the optimal points and inverse Hessians of a quadratic without the rule at `index`."""
    ratios = inverse[:, index] / inverse[:, index, index, None]
    kept = np.delete(np.arange(points.shape[1]), index)
    points = points - ratios * points[:, index, None]
    inverse = inverse - ratios[..., None] * inverse[:, None, index]
    return points[:, kept], inverse[:, kept][:, :, kept]
