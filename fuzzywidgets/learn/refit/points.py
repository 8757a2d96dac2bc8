"""Refit the points and the intercept of an additive output, with its sets and rules fixed."""

from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.locks import Locks
from ...core.outputs.output import Output
from ...core.system import FuzzySystem
from ..additive.given_rules import GivenRules, replace_intercept, replace_points
from ..additive.losses import Objective
from ..additive.monotonicity import read_directions
from ..additive.observations import create_objective, read_observations
from ..additive.points import (
    MIN_NOISE_VARIANCE,
    STEP_TOLERANCE,
    create_ridge,
    estimate_noise_variance,
    fit_points,
    shrink_points,
)


def refit_points(
    system: FuzzySystem,
    output: Output,
    encoded: Array,
    target: Array,
    locks: Locks,
    sample_weight: Any,
    monotonic_cst: Any,
    class_weight: Any,
) -> FuzzySystem:
    """Return `system` with `output` fitted to `target`. Rules that no row fires are unchanged."""
    if not len(encoded):
        raise ValueError("X must have at least one row; got no rows.")
    directions = read_directions(monotonic_cst, system, output)
    output = output.with_directions(directions)
    given = GivenRules(system, output, encoded, locks.rules, directions)
    free = np.flatnonzero(~given.is_locked & given.firing.any(axis=1))
    for index in free[np.isnan(given.signs[free])]:
        rule = system.rules[index]
        raise ValueError(f"Rule {rule.name} violates monotonic_cst with any points: {rule}")
    observations = read_observations(encoded, target, output.levels, sample_weight, class_weight)
    rows = observations.rows
    objective, scale = create_objective(observations, given.compute_offsets(rows))
    firing = np.vstack([np.ones(len(rows)), given.firing[free][:, rows]], dtype=np.float32)
    points, variance = _fit_points_and_variance(
        objective, firing, np.append(0.0, given.signs[free])
    )
    intercepts, *rule_points = scale.restore_points(points, variance).T.tolist()
    rules = list(system.rules)
    for index, values in zip(free, rule_points, strict=True):
        rules[index] = replace_points(rules[index], output, values)
    outputs = {**system.outputs, output.name: replace_intercept(output, intercepts)}
    return system.replace(rules=rules, outputs=outputs)


def _fit_points_and_variance(
    objective: Objective, firing: Array, signs: Array
) -> tuple[Array, float | None]:
    """Return the points, and for regression the noise variance that a first fit shows."""
    points, variance = np.zeros((len(objective.targets), len(firing))), None
    ridge = create_ridge(objective, len(firing))
    if objective.is_regression:
        noiseless = objective.scale_noise(MIN_NOISE_VARIANCE)
        points, _ = fit_points(noiseless, firing, points, ridge, signs, STEP_TOLERANCE)
        squared_error = objective.evaluate(points @ firing).deviance
        variance = estimate_noise_variance(squared_error, objective.weights.sum(), len(firing))
        objective = objective.scale_noise(variance)
    points, _ = fit_points(objective, firing, points, ridge, signs, STEP_TOLERANCE)
    return shrink_points(objective, firing, points, signs)[0], variance
