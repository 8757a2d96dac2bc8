"""Numerical analysis of a membership function: its extrema, level sets and area."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..core.arrays import Array

Interval = tuple[float, float]
_UNIFORM_NODES, _NODES_PER_KNOT, _QUADRATURE_NODES_PER_CELL = 1001, 16, 16
_BISECTION_STEPS, _ZOOM_STEPS = 56, 26
_ROUND_OFF = 1e-14  # in a degree
_DEGREE_TOLERANCE = 1e-5  # exceeds the error of interpolating between an image's alpha cuts
_SNAP_DISTANCE = 1e-7  # of the extent; a parabola rounds to its extreme value this close to it


def subdivide(edges: Array, count: int) -> Array:
    """Return the ascending `edges` with each interval split into `count` equal parts."""
    starts = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(count) / count)
    return np.append(starts, edges[-1])


def _is_in_cut(degrees: Array, alphas: Array | float, strong: bool) -> Array:
    if strong:
        return degrees > alphas * (1 + _ROUND_OFF)
    return degrees >= alphas * (1 - _ROUND_OFF)


class Curve:
    """A vectorized `function` on `extent`. `knots` include its discontinuities and narrow peaks."""

    def __init__(
        self, function: Callable[[Array], Array], knots: Iterable[float], extent: Interval
    ) -> None:
        self.function, self.extent = function, extent
        self.knots = np.unique([*knots, *extent])
        self._edges = self.knots[(self.knots >= extent[0]) & (self.knots <= extent[1])]

    @cached_property
    def nodes(self) -> Array:
        """Ascending sample points, which include the knots and the local extrema."""
        uniform = np.linspace(*self.extent, _UNIFORM_NODES)
        x = np.union1d(uniform, subdivide(self._edges, _NODES_PER_KNOT))
        steps = np.diff(self.function(x))
        slopes = np.sign(steps) * (np.abs(steps) > _ROUND_OFF)
        turns = np.flatnonzero(np.diff(slopes))
        if not len(turns):
            return x
        signs, rows = np.sign(slopes[turns] - slopes[turns + 1])[:, None], np.arange(len(turns))
        low, high = x[turns], x[turns + 2]
        for _ in range(_ZOOM_STEPS):
            points = np.linspace(low, high, 9, axis=1)
            best = (signs * self.function(points.ravel()).reshape(points.shape)).argmax(axis=1)
            low, high = points[rows, (best - 1).clip(0)], points[rows, (best + 1).clip(max=8)]
        return np.union1d(x, points[rows, best])

    @cached_property
    def degrees(self) -> Array:
        return self.function(self.nodes)

    @cached_property
    def quadrature(self) -> tuple[Array, Array, Array]:
        """The degrees, nodes and widths of the midpoint rule. An isolated point has no area."""
        edges = np.unique(subdivide(self.nodes, _QUADRATURE_NODES_PER_CELL))
        nodes, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        degrees = self.function(nodes) * ((nodes > edges[:-1]) & (nodes < edges[1:]))
        return degrees, nodes, widths

    def _find_boundaries(self, inside: Array, outside: Array, alphas: Array, strong: bool) -> Array:
        """Bisect between the nodes with the indices `inside` and `outside` each cut."""
        inner, outer = self.nodes[inside], self.nodes[outside]
        for _ in range(_BISECTION_STEPS):
            middle = (inner + outer) / 2
            is_inside = _is_in_cut(self.function(middle), alphas, strong)
            inner, outer = np.where(is_inside, middle, inner), np.where(is_inside, outer, middle)
        width = self.extent[1] - self.extent[0]
        knots = self._edges[np.abs(inner[:, None] - self._edges).argmin(axis=1)]
        is_on_knot = np.abs(knots - inner) <= _SNAP_DISTANCE * width
        is_on_knot &= (alphas == 0) | (np.abs(self.function(knots) - alphas) <= _ROUND_OFF)
        decimals = 11 - math.floor(math.log10(width))
        return np.where(is_on_knot, knots, inner.round(decimals)) + 0.0

    def find_cut(self, alpha: float, strong: bool) -> list[Interval]:
        """Return the intervals where the degree reaches `alpha`, or exceeds it if `strong`."""
        is_inside = _is_in_cut(self.degrees, alpha, strong)
        runs = np.flatnonzero(np.diff(is_inside, prepend=False, append=False)).reshape(-1, 2)
        if not len(runs):
            return []
        inside, outside = (runs - [0, 1]).ravel(), (runs - [1, 0]).ravel()
        outside, alphas = outside.clip(0, len(is_inside) - 1), np.full(len(inside), alpha)
        ends = self._find_boundaries(inside, outside, alphas, strong).reshape(-1, 2)
        # A smooth peak rounds to its height on a short interval, which stands for one point.
        middles, width = ends.mean(axis=1), self.extent[1] - self.extent[0]
        is_peak = np.abs(self.function(middles) - alpha) <= _ROUND_OFF
        is_peak &= np.ptp(ends, axis=1) < 10 * _SNAP_DISTANCE * width
        is_peak &= ~np.isin(ends, self.knots).any(axis=1) & (not strong)
        ends[is_peak] = middles[is_peak, None]
        return [(low, high) for low, high in ends.tolist()]

    def is_close_to(self, other: "Curve") -> bool:
        """Return whether the degrees agree on both extents, up to round-off in x and in degree."""
        x = np.union1d(self.nodes, other.nodes)
        # Nodes that differ by round-off count as one, since a jump may lie between them.
        starts = np.flatnonzero(np.diff(x, prepend=-np.inf) > _SNAP_DISTANCE * np.ptp(x))
        middles = (x[starts[1:] - 1] + x[starts[1:]]) / 2
        first, second = (
            np.append(np.maximum.reduceat(curve.function(x), starts), curve.function(middles))
            for curve in (self, other)
        )
        return np.allclose(first, second, rtol=0, atol=_DEGREE_TOLERANCE)

    def split_convex(self) -> list[slice]:
        """Return slices of `nodes` that each hold one peak. The curve is their maximum."""
        steps = np.diff(self.degrees)
        sloped = np.flatnonzero(np.abs(steps) > _ROUND_OFF)
        valleys = sloped[1:][np.diff(np.sign(steps[sloped])) > 0]
        bounds = pairwise([0, *valleys.tolist(), len(steps)])
        return [slice(start, stop + 1) for start, stop in bounds]

    def find_convex_cuts(self, piece: slice, alphas: Array) -> Array:
        """Return the (alphas, 2) cuts of a slice from `split_convex`; at 0, its support."""
        ends = np.empty((len(alphas), 2))
        for strong in (True, False):
            levels = alphas[(alphas == 0) == strong]
            is_inside = _is_in_cut(self.degrees[piece], levels[:, None], strong)
            first = piece.start + is_inside.argmax(axis=1)
            last = piece.stop - 1 - is_inside[:, ::-1].argmax(axis=1)
            outside = np.r_[first - 1, last + 1].clip(piece.start, piece.stop - 1)
            found = self._find_boundaries(np.r_[first, last], outside, np.tile(levels, 2), strong)
            ends[(alphas == 0) == strong] = found.reshape(2, -1).T
        return ends
