"""The training rows in a canonical order, with repeated rows merged into weights."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..core.arrays import Array
from .duplicates import MAX_DISCRETE_VALUES
from .parameters import read_sample_weight

# `map` or `Executor.map`. Jobs are independent, so the thread count changes no result.
ParallelMap = Callable[..., Iterable]
T = TypeVar("T")

_BLOCK_ELEMENTS = 2**18  # a block of rows fits the cache, where transposing it is cheap


@dataclass(frozen=True)
class TrainingSample:
    """The distinct `rows` of `values`, sorted by target, with their `target` and `weights`."""

    values: Array
    rows: Array
    target: Array
    weights: Array
    parallel_map: ParallelMap = map

    def map_blocks(self, function: Callable[[Array, slice], T]) -> list[T]:
        """Call `function` with the values of each block of `rows`, and with its slice."""
        size = max(_BLOCK_ELEMENTS // self.values.shape[1], 64)

        def process_block(start: int) -> T:
            block = slice(start, start + size)
            return function(self.values[self.rows[block]], block)

        return list(self.parallel_map(process_block, range(0, len(self.rows), size)))

    @cached_property
    def extremes(self) -> Array:
        """Each column's minimum and maximum, and its minimum unless it has a NaN: (3, inputs)."""
        reducers = np.fmin.reduce, np.fmax.reduce, np.minimum.reduce
        blocks = np.array(self.map_blocks(lambda values, _: [f(values) for f in reducers]))
        return np.array([f(blocks[:, index]) for index, f in enumerate(reducers)])

    def has_missing_values(self, index: int) -> bool:
        return bool(np.isnan(self.extremes[2, index]))

    def get_column(self, index: int, rows: slice | Array = slice(None)) -> Array:
        return self.values[:, index][self.rows[rows]]

    @cached_property
    def effective_size(self) -> float:
        """The number of observations that the rows represent.

        The median weight counts as 1, since survey weights and oversampling add no evidence.
        """
        total, median = float(self.weights.sum()), float(np.median(self.weights))
        if median > 1 and not self._is_contingency_table(total):
            total /= median
        return max(total, len(self.rows))

    @cached_property
    def observation_counts(self) -> Array:
        """`weights`, scaled to sum to `effective_size`."""
        return self.weights / self.weights.sum() * self.effective_size

    def _is_contingency_table(self, total: float) -> bool:
        """Return whether the columns are discrete, with at most `total` value combinations."""
        cell_count = 1
        for index in range(self.values.shape[1]):
            count = len(np.unique(self.get_column(index)))
            if count > MAX_DISCRETE_VALUES or (cell_count := cell_count * count) > total:
                return False
        return len(np.unique(self.target)) <= MAX_DISCRETE_VALUES


def read_sample(
    values: Array, target: Array, sample_weight: Any = None, parallel_map: ParallelMap = map
) -> TrainingSample:
    """Sort and merge rows, so that row order is irrelevant and a weight of 2 equals a repeat."""
    weights = read_sample_weight(sample_weight, len(target))
    rows = np.flatnonzero(weights)
    ranks = np.zeros(len(rows), np.int64)
    tied = np.arange(len(rows))
    # Each key only has to split the rows that all earlier keys left tied.
    for key in (target, *values.T):
        keys = key[rows[tied]].astype(float)
        keys[np.isnan(keys)] = np.inf
        # Sort by rank, then key. Two unstable sorts take a third of the time of `lexsort`.
        order, count = keys.argsort(), len(keys)
        order = order[np.sort(ranks[tied[order]] * count + np.arange(count)) % count]
        tied, keys = tied[order], keys[order]
        was_start = np.concatenate([[True], np.diff(ranks[tied]) != 0])
        is_start = was_start | np.concatenate([[True], keys[1:] != keys[:-1]])
        ranks[tied] += _find_run_starts(is_start) - _find_run_starts(was_start)
        tied = tied[~(is_start & np.append(is_start[1:], True))]
        if not len(tied):
            break
    totals, rows_by_rank = np.bincount(ranks, weights[rows]), np.empty_like(rows)
    rows_by_rank[ranks] = rows  # any one of equal rows
    used_ranks = np.flatnonzero(totals)
    rows = rows_by_rank[used_ranks]
    return TrainingSample(values, rows, target[rows], totals[used_ranks], parallel_map)


def _find_run_starts(starts: Array) -> Array:
    return np.maximum.accumulate(np.arange(len(starts)) * starts)
