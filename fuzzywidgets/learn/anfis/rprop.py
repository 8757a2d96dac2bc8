"""The Rprop optimizer of the sets, with bounds on their parameters."""

import itertools
from collections import defaultdict

import numpy as np

from ...core.arrays import Array
from ...core.membership.partitions import get_set_names
from ..sugeno.trainable_rules import TrainableRules

_MAX_STEP = 0.3
_STEP_FACTORS = np.array([1.0, 1.2, 0.5])  # indexed by the product of the last two signs: 0, 1, -1


class Rprop:
    """iRprop-: each step follows the sign of the gradient, and grows while the sign is constant.

    A center moves by a fraction of its set's width, and widths and slopes are logarithms, so the
    steps do not depend on the units.
    """

    def __init__(self, rules: TrainableRules, columns: Array, learning_rate: float) -> None:
        initial, self._input_indices = rules.parameters, rules.input_indices
        low, high = (
            columns.min(axis=1)[rules.input_indices],
            columns.max(axis=1)[rules.input_indices],
        )
        self._steps = np.tile(learning_rate * (~rules.is_frozen_set & (high - low > 1e-9)), (3, 1))
        self._signs = np.zeros(initial.shape, np.intp)
        # Centers stay near the data, widths in [1e-3, 100], and slopes in [0.5, 10].
        lower, upper = np.empty((2, *initial.shape))
        lower[0], lower[1:] = low - (high - low) / 2, np.log([[1e-3], [0.5]])
        upper[0], upper[1:] = high + (high - low) / 2, np.log([[1e2], [10.0]])
        self._lower, self._upper = np.minimum(lower, initial), np.maximum(upper, initial)
        self._ordered_pairs = _find_ordered_pairs(rules)

    def step(self, parameters: Array, gradient: Array) -> Array:
        """Return the updated `parameters`."""
        signs = np.sign(gradient).astype(np.intp)
        factors = _STEP_FACTORS.take(signs * self._signs)
        self._steps = np.minimum(self._steps * factors, _MAX_STEP)
        signs[factors < 1] = 0  # skip one update after a sign change
        self._signs = signs
        update = signs * self._steps
        update[0] *= np.exp(parameters[1])
        updated = np.minimum(np.maximum(parameters - update, self._lower), self._upper)
        left, right = updated.take(self._ordered_pairs)  # the centers are the first row
        if np.count_nonzero(is_crossed := left >= right):
            crossed_sets = self._ordered_pairs[:, is_crossed]
            is_reverted = np.isin(self._input_indices, self._input_indices[crossed_sets])
            updated[0, is_reverted] = parameters[0, is_reverted]
            self._steps[0, crossed_sets] *= 0.5
        return updated


def _find_ordered_pairs(rules: TrainableRules) -> Array:
    """Return (2, pairs) indices of adjacent sets whose names imply an order, as "low", "high"."""
    indices_by_variable: dict[str, dict[str, int]] = defaultdict(dict)
    for index, (variable, name) in enumerate(rules.set_keys):
        indices_by_variable[variable][name] = index
    pairs = []
    for indices in indices_by_variable.values():
        if indices.keys() == set(names := get_set_names(len(indices))):
            pairs += [(indices[a], indices[b]) for a, b in itertools.pairwise(names)]
    centers = rules.parameters[0]
    return np.array([(a, b) for a, b in pairs if centers[a] < centers[b]], int).reshape(-1, 2).T
