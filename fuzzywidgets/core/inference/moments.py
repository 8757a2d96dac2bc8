"""The centroid of many rows without building their curves.

The area and moment of one cut set depend on nothing but the height of the cut, so they can be
tabulated. Under "sum" the sets' moments add. Under "max" with "min", inclusion and exclusion does
it: the overlap of some cut sets is their overlap, cut at the lowest of their heights. The tables
are exact for the nodes, so the result is the one that the curves give.
"""

from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .sorted_search import MIN_BINNED_VALUES, BinnedSearch

_MAX_OVERLAPS = 8  # per set; above that, building the curves is faster


class MomentTable:
    """The signed area + i * moment of a cut set, which is linear between ascending `heights`."""

    def __init__(self, heights: Array, moments: Array) -> None:
        self.heights, self.moments = heights, moments
        self._search = BinnedSearch(heights)

    @cached_property
    def _lines(self) -> tuple[Array, Array]:
        """The intercept and the slope, by the number of heights that a level reaches."""
        slopes = np.r_[0, np.diff(self.moments) / np.diff(self.heights), 0]
        return np.r_[0, self.moments - slopes[1:] * self.heights], slopes

    def interpolate(self, levels: Array) -> Array:
        """Return the moments at non-negative `levels`."""
        if len(levels) < MIN_BINNED_VALUES:
            return np.interp(levels, self.heights, self.moments)
        (intercepts, slopes), lines = self._lines, self._search.count_entries(levels)
        values: Array = slopes.take(lines) * levels
        values += intercepts.take(lines)
        return values


class MomentTables(NamedTuple):
    """Each term has its cuts, and the table that is read at the lowest of their levels."""

    terms: list[tuple[list[int], MomentTable]]

    def defuzzify(self, levels: Array) -> Array:
        total = np.zeros(levels.shape[1], dtype=complex)  # one lookup then gives both numbers
        for cuts, table in self.terms:
            lowest = reduce(np.minimum, (levels[cut] for cut in cuts))
            (rows,) = (lowest > 0).nonzero()
            total[rows] += table.interpolate(lowest[rows])
        return total.imag / total.real


def tabulate_moments(
    curves: Array,
    cut_curves: Array,
    nodes: Array,
    widths: Array,
    implication: str,
    aggregation: str,
    max_height: float,
) -> MomentTables | None:
    """Build tables for the (sets, nodes) `curves`, or return None for other operators.

    No cut is higher than `max_height`.
    """
    masses = widths + 1j * widths * nodes
    operators = implication, aggregation
    if operators in (("min", "sum"), ("product", "sum")):
        tabulate_scaled = partial(_tabulate_scaled, max_height=max_height)
        tabulate = _tabulate_clipped if implication == "min" else tabulate_scaled
        tables = [tabulate(curve, masses) for curve in curves]
        return MomentTables([([cut], tables[int(curve)]) for cut, curve in enumerate(cut_curves)])
    if operators != ("min", "max"):
        return None
    overlaps = [([index], curve) for index, curve in enumerate(curves)]
    for members, common in overlaps:  # the list grows as larger overlaps are found
        for index in range(members[-1] + 1, len(curves)):
            if (shared := np.minimum(common, curves[index])).any():
                overlaps.append(([*members, index], shared))
        if len(overlaps) > _MAX_OVERLAPS * len(curves):
            return None
    return MomentTables(
        [
            (cuts, _tabulate_clipped(curve, masses * (-1) ** (len(cuts) + 1)))
            for cuts, curve in overlaps
        ]
    )


def _tabulate_scaled(curve: Array, masses: Array, max_height: float) -> MomentTable:
    return MomentTable(np.array([0.0, max_height]), np.array([0, max_height * (curve @ masses)]))


def _tabulate_clipped(curve: Array, masses: Array) -> MomentTable:
    """Tabulate sum(min(height, curve) * masses), which is piecewise linear in the height."""
    (support,) = curve.nonzero()
    order = support[curve[support].argsort()]
    heights = np.concatenate([[0.0], curve[order]])
    steps, tail_sums = heights[1:] - heights[:-1], masses[order[::-1]].cumsum()[::-1]
    moments = np.concatenate([[0j], (steps * tail_sums).cumsum()])
    is_distinct = np.concatenate([[True], steps > 0])
    return MomentTable(heights[is_distinct], moments[is_distinct])
