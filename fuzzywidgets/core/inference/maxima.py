"""The mean, smallest and largest of maximum of many rows, without building their curves.

Under "max" aggregation, only the sets whose cuts reach a row's top degree contribute maxima. With
their nodes sorted by descending degree, the maxima are a prefix, so its result can be tabulated.
The tables are exact for the nodes, so the result is the one that the curves give.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..arrays import Array
from .defuzzifiers import MAXIMUM_FRACTION

_MAX_SETS = 62  # a combination of sets is the bits of an int64
_MIN_DEGREE = 5e-324  # the smallest positive float
_PREFIX_RESULTS: dict[str, Callable[[Array], Array]] = {
    "mom": lambda nodes: np.cumsum(nodes) / np.arange(1, len(nodes) + 1),
    "som": np.minimum.accumulate,
    "lom": np.maximum.accumulate,
}


class MaximumTables:
    """Defuzzifies the cuts of (sets, nodes) `curves` by `method`, if `supports` accepts them."""

    def __init__(self, curves: Array, nodes: Array, implication: str, method: str) -> None:
        self._heights, self._is_clipped = curves.max(axis=1, keepdims=True), implication == "min"
        if not self._is_clipped:
            curves = curves / np.where(self._heights > 0, self._heights, 1)
        self.curves, self.nodes, self.method = curves, nodes, method
        self._set_bits = 1 << np.arange(len(curves))

    @staticmethod
    def supports(set_count: int, implication: str, aggregation: str, method: str) -> bool:
        has_operators = implication in ("min", "product") and aggregation == "max"
        return has_operators and method in _PREFIX_RESULTS and 0 < set_count <= _MAX_SETS

    def defuzzify(self, levels: Array) -> Array:
        """Return the result for (sets, rows) cut `levels`; NaN where the aggregated set is 0."""
        peaks = np.minimum(levels, self._heights) if self._is_clipped else levels * self._heights
        thresholds = np.maximum.reduce(peaks, initial=_MIN_DEGREE) * MAXIMUM_FRACTION
        combinations = self._set_bits.dot(peaks >= thresholds)
        values = np.empty(len(thresholds))
        for bits in set(combinations.tolist()):
            negated, results = _tabulate_prefixes(self, bits)
            (rows,) = (combinations == bits).nonzero()
            limits = thresholds[rows] if self._is_clipped else MAXIMUM_FRACTION
            values[rows] = results[negated.searchsorted(-limits, "right") - 1]
        return values


@lru_cache(maxsize=128)  # not on `tables`, since a history keeps those of every system
def _tabulate_prefixes(tables: MaximumTables, bits: int) -> tuple[Array, Array]:
    """Return the negated degrees of the union of some sets, ascending, and each prefix's result."""
    if not bits:
        return np.zeros(1), np.full(1, np.nan)
    negated = -tables.curves[(bits >> np.arange(len(tables.curves))) & 1 == 1].max(axis=0)
    order = np.argsort(negated, kind="stable")
    return negated[order], _PREFIX_RESULTS[tables.method](tables.nodes[order])
