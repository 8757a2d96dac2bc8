"""Searches of sorted arrays for many values, without the unpredictable branches of NumPy's."""

from functools import cached_property

import numpy as np

from ..arrays import Array

_BINS_PER_ENTRY, _MAX_BIN_COUNT = 40, 2**15
MIN_BINNED_VALUES = 1000


class BinnedSearch:
    """Searches the `ascending` array. A value whose bin holds no entry takes one table lookup."""

    def __init__(self, ascending: Array) -> None:
        self._ascending = ascending

    @cached_property
    def _bins(self) -> tuple[float, float, Array]:
        """The bins' origin and density, and the entries before each; -1 if it holds any."""
        low, high = self._ascending[[0, -1]].tolist()
        density = min(_BINS_PER_ENTRY * len(self._ascending), _MAX_BIN_COUNT) / max(
            high - low, 1e-300
        )
        sizes = np.append(np.bincount(((self._ascending - low) * density).astype(np.intp)), 0)
        return low, density, np.where(sizes, -1, sizes.cumsum())

    def count_entries(self, values: Array) -> Array:
        """Return ``ascending.searchsorted(values, "right")`` for 1-D `values`."""
        if len(values) < MIN_BINNED_VALUES:
            return self._ascending.searchsorted(values, "right")
        low, density, counts_by_bin = self._bins
        # An index that is negative, also by overflow, is clipped to bin 0, which holds an entry.
        bins = ((values - low if low else values) * density).astype(np.intp)
        counts = counts_by_bin.take(bins, mode="clip")
        (unresolved,) = (counts < 0).nonzero()
        counts[unresolved] = self._ascending.searchsorted(values[unresolved], "right")
        return counts


def search_slices(table: Array, starts: Array, stops: Array, values: Array) -> Array:
    """Return for each value the last index in [start, stop) whose entry is below it, else start.

    `table` is ascending within each of those slices.
    """
    indices, lasts = starts.copy(), stops - 1
    for bit in reversed(range(int((lasts - starts).max(initial=0)).bit_length())):
        steps = np.minimum(lasts - indices, 1 << bit)
        indices += steps * (table.take(indices + steps) < values)
    return indices
