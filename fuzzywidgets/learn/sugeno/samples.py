"""Weighted training rows in a canonical order, and their validation split."""

from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array
from ..duplicates import group_duplicate_rows, has_discrete_columns
from ..sample import read_sample

_MAX_EXPANDED_ROWS = 10_000
_MIN_VALIDATION_ROWS = 5


class Samples(NamedTuple):
    """Standardized inputs `X`, and standardized targets or class codes `y`.

    `weights` have a mean of about 1, and `indices` locate the rows in the user's table.
    """

    X: Array
    y: Array
    weights: Array
    indices: Array

    def select_rows(self, rows: Array) -> "Samples":
        return Samples(*(values[rows] for values in self))


def select_weighted_rows(X: Array, y: Array, sample_weight: Any) -> tuple[Array, Array]:
    """Return the indices of the rows to train on, and their weights, which have a mean of 1.

    Rows are sorted and duplicates merged, so an integer weight equals that many repeats.
    """
    sample = read_sample(X, y, sample_weight)
    rows, weights = sample.rows, sample.weights
    if weights.max() > 1 and has_discrete_columns(X[rows]):
        # These weights are counts. Validation must hold out observations, not whole combinations.
        copies = np.ceil(weights * min(1, _MAX_EXPANDED_ROWS / weights.sum())).astype(int)
        rows, weights = rows.repeat(copies), (weights / copies).repeat(copies)
    return rows, weights / weights.mean()


def adjust_validation_fraction(fraction: float, row_count: int) -> float:
    """Raise `fraction` to cover 10 rows, but at most half, since small datasets overfit early."""
    return min(max(fraction, 10 / row_count), 0.5)


def split_samples(
    samples: Samples, fraction: float, rng: np.random.RandomState
) -> tuple[Samples, Samples | None]:
    """Return training and validation samples; the latter are None if they would be too few.

    Each class contributes `fraction` of its rows, but never its last one. Duplicate rows stay
    together.
    """
    if not fraction:
        return samples, None
    groups = group_duplicate_rows(samples.X)
    strata = np.zeros(groups.max() + 1, int)
    if samples.y.dtype.kind == "i":
        strata[groups] = samples.y
    sizes = np.bincount(strata)
    # Rounding the cumulative counts keeps the total right when there are many small classes.
    counts = np.diff((fraction * sizes.cumsum()).astype(int), prepend=0).clip(max=sizes - 1)
    order, is_held_out = rng.permutation(len(strata)), np.zeros(len(strata), bool)
    for stratum, count in enumerate(counts):
        is_held_out[order[strata[order] == stratum][:count]] = True
    if is_held_out.sum() < _MIN_VALIDATION_ROWS:
        return samples, None
    return samples.select_rows(~is_held_out[groups]), samples.select_rows(is_held_out[groups])
