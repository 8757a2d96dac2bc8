"""Refit for a user's loss, which has no gradient: a pattern search with one number per rule."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.data.targets import read_targets
from ...core.locks import Locks
from ...core.rules import Equals, Rule
from ...core.system import FuzzySystem

_STEP_SIZES = (0.32, 0.16, 0.08, 0.04, 0.02, 0.01)  # of a weight, or of the target's deviation
_MAX_SWEEPS = 4  # for each step size


def minimize_loss(
    starts: Sequence[FuzzySystem],
    X: Any,
    y: Any,
    locks: Locks,
    loss: Callable[..., float],
    sample_weight: Any,
) -> FuzzySystem:
    """Improve the best of `starts`, which have the same antecedents, by its weights or constants.

    `loss` is called as ``loss(y_true, y_pred, sample_weight=...)``. The result's loss is at most
    that of every start.
    """
    output, encoded = starts[0].output, starts[0].encode(X)
    firing = starts[0].fire(encoded)
    target = read_targets([output], y, len(encoded))[output.name].values
    weights = np.ones(len(target)) if sample_weight is None else np.asarray(sample_weight, float)
    is_weighted = weights > 0
    y_true = (output.level_array[target] if output.levels else target)[is_weighted]

    def compute_loss(system: FuzzySystem) -> float:
        y_pred: Array = system.conclude(firing, encoded)[output.name].prediction
        return float(loss(y_true, y_pred[is_weighted], sample_weight=weights[is_weighted]))

    best = min(starts, key=compute_loss)
    best_loss, scale = compute_loss(best), 1.0 if output.levels else float(np.std(y_true))
    move_rule = _move_weight if output.levels else _move_constant
    free = [i for i in np.flatnonzero(best.weights) if best.rule_names[i] not in locks.rules]
    for size in _STEP_SIZES:
        for _ in range(_MAX_SWEEPS):
            sweep_start = best
            for index, sign in ((int(i), sign) for i in free for sign in (1, -1)):
                trial = best.with_rule(index, move_rule(best.rules[index], sign * size * scale))
                if (trial_loss := compute_loss(trial)) < best_loss:
                    best, best_loss = trial, trial_loss
            if best is sweep_start:
                break
    return best


def _move_weight(rule: Rule, step: float) -> Rule:
    """Add `step` to the weight, within [0.01, 1] widened to include the current weight."""
    low, high = min(rule.weight, 0.01), max(rule.weight, 1.0)
    return replace(rule, weight=min(max(round(rule.weight + step, 2), low), high))


def _move_constant(rule: Rule, step: float) -> Rule:
    consequents = tuple(
        type(c)(c.variable, replace(c.function, constant=c.function.constant + step), c.label)
        if isinstance(c, Equals)
        else c
        for c in rule.consequents
    )
    return replace(rule, consequents=consequents)
