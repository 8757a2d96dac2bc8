"""Shapes made of straight lines."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Array
from ..checks import check_finite
from ..immutable import set_fields
from .base import BatchFormula, FuzzySet, Scaled, Shape, compute_crisp_degrees


def _get_edge(foot: float, top: float, outward: int) -> tuple[float, float]:
    """Return an edge's foot and signed width. A vertical edge gets the smallest float width."""
    if foot == top:
        foot += outward * max(math.ulp(top), 1e-300)
    return foot, top - foot


def _compute_ramp(x: Array, foot: float, width: float) -> Array:
    degrees = x - foot
    degrees /= width
    return degrees.clip(0.0, 1.0, out=degrees)


def _compute_trapezoid(x: Array, left: float, rising: float, right: float, falling: float) -> Array:
    degrees, other = x - left, x - right
    degrees /= rising
    other /= falling
    return np.minimum(degrees, other, out=degrees).clip(0.0, 1.0, out=degrees)


def compute_rising_edge(x: Array, foot: float, top: float) -> Array:
    """Return 0 up to `foot` and 1 from `top`. A vertical edge belongs to the set."""
    return _compute_ramp(x, *_get_edge(foot, top, -1))


def compute_falling_edge(x: Array, top: float, foot: float) -> Array:
    return _compute_ramp(x, *_get_edge(foot, top, 1))


@dataclass(frozen=True)
class _Quadrilateral(Shape):
    """The base of triangles and trapezoids: a rising edge, a top and a falling edge."""

    @property
    def corners(self) -> tuple[float, float, float, float]:
        raise NotImplementedError

    def _check_parameters(self) -> None:
        a, b, c, d = self.corners
        if not a <= b <= c <= d:
            raise ValueError(f"{self!r} requires {' <= '.join(self.__match_args__)}.")

    def get_batch_formula(self, log: bool = False) -> BatchFormula | None:
        a, b, c, d = self.corners
        return None if log else (_compute_trapezoid, (*_get_edge(a, b, -1), *_get_edge(d, c, 1)))

    def invert(self, degree: Array) -> Array:
        a, b, c, d = self.corners
        if a < b and c == d:
            return a + degree * (b - a)
        if a == b and c < d:
            return d - degree * (d - c)
        return super().invert(degree)


@dataclass(frozen=True)
class Triangle(_Quadrilateral):
    """Rises from `a` to 1 at `b`, and falls to 0 at `c`. Equal corners make a vertical edge."""

    kind = "triangle"
    a: float
    b: float
    c: float

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return self.a, self.b, self.b, self.c


@dataclass(frozen=True)
class Trapezoid(_Quadrilateral):
    """Rises from `a` to `b`, is 1 up to `c`, and falls to 0 at `d`."""

    kind = "trapezoid"
    a: float
    b: float
    c: float
    d: float

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return self.a, self.b, self.c, self.d


@dataclass(frozen=True)
class Ramp(Shape):
    """0 at `start`, 1 at `end`, and level beyond both. It falls if `end` is below `start`."""

    kind = "ramp"
    start: float
    end: float

    def _check_parameters(self) -> None:
        self._require(self.start != self.end, "a start that differs from its end")

    def get_batch_formula(self, log: bool = False) -> BatchFormula | None:
        # A trapezoid with its other edge at infinity, so that one call serves a whole partition.
        edges = self.start, self.end - self.start, math.inf, -1.0
        return None if log else (_compute_trapezoid, edges)

    def evaluate(self, x: Array) -> Array:
        return _compute_ramp(x, self.start, self.end - self.start)

    def invert(self, degree: Array) -> Array:
        return self.start + degree * (self.end - self.start)


@dataclass(frozen=True)
class Singleton(Shape):
    """1 at `value` and 0 elsewhere. In a Sugeno output it is a named constant."""

    kind = "singleton"
    value: float

    def get_batch_formula(self, log: bool = False) -> BatchFormula | None:
        return None if log else (compute_crisp_degrees, (self.value,))

    def invert(self, degree: Array) -> Array:
        return np.full_like(degree, self.value)


def is_singleton(fuzzy_set: FuzzySet) -> bool:
    """Return whether a set's upper bound is a singleton, scaled or not."""
    shape = fuzzy_set.bounds[1]
    return isinstance(shape.shape if isinstance(shape, Scaled) else shape, Singleton)


@dataclass(frozen=True)
class PointList(Shape):
    """Straight lines through (value, degree) `points`, level beyond the first and the last.

    Points with the same value make a vertical edge, which takes the highest of their degrees.
    """

    kind = "points"
    points: tuple[tuple[float, float], ...]

    def __post_init__(self) -> None:
        try:
            pairs = [(x, y) for x, y in self.points]
        except (TypeError, ValueError):
            raise ValueError("points must be a list of (value, degree) pairs.") from None
        points = tuple((check_finite(x, "A point"), check_finite(y, "A degree")) for x, y in pairs)
        set_fields(self, points=points)
        self._require(len(points) > 0, "at least one point")
        self._require(all(0 <= y <= 1 for _, y in points), "degrees in [0, 1]")
        self._require(all(p[0] <= q[0] for p, q in pairwise(points)), "points in ascending order")

    def evaluate(self, x: Array) -> Array:
        degrees = np.interp(x, *np.array(self.points).T)
        for (value, degree), (following, _) in pairwise(self.points):
            if value == following:
                np.maximum(degrees, degree, out=degrees, where=x == value)
        return degrees

    def get_knots(self) -> tuple[float, ...]:
        return tuple(x for x, _ in self.points)

    def invert(self, degree: Array) -> Array:
        x, y = np.array(self.points).T
        if y[0] > y[-1]:
            x, y = x[::-1], y[::-1]
        if y[0] == y[-1] or (np.diff(y) < 0).any():
            return super().invert(degree)
        sloped = slice(np.flatnonzero(y == y[0])[-1], np.flatnonzero(y == y[-1])[0] + 1)
        return np.interp(degree, y[sloped], x[sloped])
