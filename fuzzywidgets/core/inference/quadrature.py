"""Sample points of a variable's range: for quadrature, for drawing and for search."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from ..arrays import Array, to_python_scalar
from ..checks import check_choice
from ..immutable import set_fields
from ..membership.base import FuzzySet
from ..variables import Variable

MAX_GRID_POINTS = 100_000
_NODES_PER_INTERVAL = 72  # keeps a centroid within 1e-4 of the range, however weakly rules fire
_PEAK_POINTS = 10_001
_ROUND_OFF = 1e-14  # of the range; knots this close are equal, such as 0.1 + 0.2 and 0.3


@dataclass(frozen=True)
class Grid:
    """Evenly spaced samples of an output's range, as another engine takes them.

    `placement` is "ends" (both ends are samples, as in MATLAB), "midpoints" (of equal cells, as in
    fuzzylite), "left" (their left edges, as in jFuzzyLogic) or "trapezoid" (like "ends", with half
    the weight at each end, as in Octave).
    """

    points: int
    placement: str = "ends"

    def __post_init__(self) -> None:
        check_choice(self.placement, ("ends", "midpoints", "left", "trapezoid"), "grid placement")
        set_fields(self, points=to_python_scalar(self.points))
        if not (isinstance(self.points, int) and 2 <= self.points <= MAX_GRID_POINTS):
            raise ValueError(
                f"points must be an integer in [2, {MAX_GRID_POINTS}]; got {self.points!r}."
            )

    def get_nodes(self, low: float, high: float) -> Array:
        if self.placement in ("ends", "trapezoid"):
            return np.linspace(low, high, self.points)
        step = (high - low) / self.points
        if self.placement == "midpoints":
            return low + (np.arange(self.points) + 0.5) * step
        # jFuzzyLogic adds the step repeatedly. Its round-off decides the side of a vertical edge.
        return np.cumsum([low, *[step] * (self.points - 1)])


def get_knots_in_range(sets: Iterable[FuzzySet], low: float, high: float) -> Array:
    """Return `low`, the knots between `low` and `high` in ascending order, and `high`."""
    inside = {knot for fuzzy_set in sets for knot in fuzzy_set.get_knots() if low < knot < high}
    return np.array([low, *sorted(inside), high], dtype=float)


def get_drawing_nodes(
    sets: Iterable[FuzzySet], extent: tuple[float, float], count: int = 64
) -> Array:
    """Return sample points that resolve the corners and vertical edges of `sets`."""
    low, high = extent
    offset = 1e-6 * (high - low)
    edges = np.add.outer(get_knots_in_range(sets, low, high), [-offset, 0, offset])
    return np.union1d(np.linspace(low, high, count), edges.clip(low, high))


@cache
def _get_unit_rule(count: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


def get_area_nodes(sets: list[FuzzySet], low: float, high: float) -> tuple[Array, Array]:
    """Return Gauss-Legendre nodes and weights for each interval between knots.

    No interval contains a corner or a vertical edge, and nodes are densest near the knots,
    where a weakly firing rule clips its set.
    """
    edges = get_knots_in_range(sets, low, high).tolist()
    intervals = [(a, b) for a, b in pairwise(edges) if b - a > _ROUND_OFF * (high - low)]
    knots_by_set = [[-math.inf, *sorted(s.get_knots()), math.inf] for s in sets]
    nodes, weights = [], []
    for start, stop in intervals:
        # An interval that is short relative to the slopes that cross it needs fewer nodes.
        finest = high - low
        for knots in knots_by_set:
            index = bisect_left(knots, (start + stop) / 2)
            finest = min(finest, knots[index] - knots[index - 1])
        count = math.ceil(_NODES_PER_INTERVAL * math.sqrt((stop - start) / finest) / 4) * 4
        unit_nodes, unit_weights = _get_unit_rule(max(count, 4))
        nodes.append(start + (stop - start) * unit_nodes)
        weights.append((stop - start) * unit_weights)
    return np.concatenate(nodes), np.concatenate(weights)


def get_peak_nodes(sets: list[FuzzySet], low: float, high: float) -> tuple[Array, Array]:
    """Return a fine uniform grid plus the knots, so that every peak is a node."""
    nodes = np.union1d(np.linspace(low, high, _PEAK_POINTS), get_knots_in_range(sets, low, high))
    return nodes, np.gradient(nodes)


def get_breakpoints(variable: Variable) -> Array:
    """Return the knots and their midpoints, which reveal every change of coverage."""
    if variable.levels:
        return np.arange(len(variable.levels), dtype=float)
    knots = get_knots_in_range(variable.sets.values(), *variable.range)
    points = np.empty(2 * len(knots) - 1)
    points[::2], points[1::2] = knots, (knots[1:] + knots[:-1]) / 2
    return points
