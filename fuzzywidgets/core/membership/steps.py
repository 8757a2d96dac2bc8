"""Smooth steps, and the shapes that are made of two."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .base import Shape
from .bells import get_symmetric_knots
from .lines import compute_falling_edge, compute_rising_edge

_DEGREE_TOLERANCE = 1e-6  # fuzzylite rounds a firing strength this close to 0 or 1


def _blend_to_end(values: Array, gap: Array, end: Array | float) -> Array:
    """Interpolate `values` towards `end` where the `gap` to an asymptote is within tolerance."""
    return np.where(gap < _DEGREE_TOLERANCE, end + (values - end) * gap / _DEGREE_TOLERANCE, values)


def _compute_spline(t: Array) -> Array:
    return np.where(t <= 0.5, 2 * t * t, 1 - 2 * (1 - t) ** 2)


def _invert_spline(degree: Array) -> Array:
    return np.where(degree <= 0.5, np.sqrt(degree / 2), 1 - np.sqrt((1 - degree) / 2))


def _compute_sigmoid(x: Array, center: float, slope: float) -> Array:
    return 1 / (1 + np.exp(slope * (center - x)))


def _get_sigmoid_knots(center: float, slope: float) -> tuple[float, ...]:
    return get_symmetric_knots(center, 1 / slope, (0, 4, 12, 30)) if slope else (center,)


@dataclass(frozen=True)
class _Spline(Shape):
    a: float
    b: float

    def _check_parameters(self) -> None:
        self._require(self.a <= self.b, "a <= b")


@dataclass(frozen=True)
class SShape(_Spline):
    """Two parabolas that rise from 0 at `a` to 1 at `b`."""

    kind = "sshape"

    def evaluate(self, x: Array) -> Array:
        return _compute_spline(compute_rising_edge(x, self.a, self.b))

    def invert(self, degree: Array) -> Array:
        return self.a + _invert_spline(degree) * (self.b - self.a)


@dataclass(frozen=True)
class ZShape(_Spline):
    """Two parabolas that fall from 1 at `a` to 0 at `b`."""

    kind = "zshape"

    def evaluate(self, x: Array) -> Array:
        return _compute_spline(compute_falling_edge(x, self.a, self.b))

    def invert(self, degree: Array) -> Array:
        return self.b - _invert_spline(degree) * (self.b - self.a)


@dataclass(frozen=True)
class PiShape(Shape):
    """``SShape(a, b)`` times ``ZShape(c, d)``."""

    kind = "pishape"
    a: float
    b: float
    c: float
    d: float

    def _check_parameters(self) -> None:
        self._require(self.a <= self.b and self.c <= self.d, "a <= b and c <= d")

    def evaluate(self, x: Array) -> Array:
        return _compute_spline(compute_rising_edge(x, self.a, self.b)) * _compute_spline(
            compute_falling_edge(x, self.c, self.d)
        )


@dataclass(frozen=True)
class Sigmoid(Shape):
    """``1 / (1 + exp(-slope * (x - center)))``."""

    kind = "sigmoid"
    center: float
    slope: float

    def evaluate(self, x: Array) -> Array:
        return _compute_sigmoid(x, self.center, self.slope)

    def get_knots(self) -> tuple[float, ...]:
        return _get_sigmoid_knots(self.center, self.slope)

    def invert(self, degree: Array) -> Array:
        if not self.slope:
            return super().invert(degree)
        with np.errstate(divide="ignore"):  # 0 and 1 lie at infinity
            return self.center + np.log(degree / (1 - degree)) / self.slope

    def invert_bounded(self, degree: Array, extent: tuple[float, float]) -> Array:
        values = self.invert(degree.clip(_DEGREE_TOLERANCE, 1 - _DEGREE_TOLERANCE))
        ends = np.where(values < self.center, *extent)
        return _blend_to_end(values, np.minimum(degree, 1 - degree).clip(0), ends)


@dataclass(frozen=True)
class _SigmoidPair(Shape):
    left_center: float
    left_slope: float
    right_center: float
    right_slope: float

    def _compute_sigmoids(self, x: Array) -> tuple[Array, Array]:
        left = _compute_sigmoid(x, self.left_center, self.left_slope)
        return left, _compute_sigmoid(x, self.right_center, self.right_slope)

    def get_knots(self) -> tuple[float, ...]:
        left = _get_sigmoid_knots(self.left_center, self.left_slope)
        return left + _get_sigmoid_knots(self.right_center, self.right_slope)


@dataclass(frozen=True)
class SigmoidDifference(_SigmoidPair):
    """The absolute difference of two sigmoids."""

    kind = "sigmoid_difference"

    def evaluate(self, x: Array) -> Array:
        return np.abs(np.subtract(*self._compute_sigmoids(x)))


@dataclass(frozen=True)
class SigmoidProduct(_SigmoidPair):
    """The product of two sigmoids."""

    kind = "sigmoid_product"

    def evaluate(self, x: Array) -> Array:
        return np.multiply(*self._compute_sigmoids(x))


@dataclass(frozen=True)
class Concave(Shape):
    """A hyperbola that passes 1/2 at `inflection` and is 1 from `end` onwards."""

    kind = "concave"
    inflection: float
    end: float

    def _check_parameters(self) -> None:
        self._require(self.inflection != self.end, "an inflection that differs from its end")

    def evaluate(self, x: Array) -> Array:
        return 1 / (1 + np.maximum((self.end - x) / (self.end - self.inflection), 0))

    def get_knots(self) -> tuple[float, ...]:
        return tuple(self.end - step * (self.end - self.inflection) for step in (0, 1, 5, 25))

    def invert(self, degree: Array) -> Array:
        return self.end - (1 / degree - 1) * (self.end - self.inflection)

    def invert_bounded(self, degree: Array, extent: tuple[float, float]) -> Array:
        end = extent[0] if self.inflection < self.end else extent[1]
        return _blend_to_end(self.invert(np.maximum(degree, _DEGREE_TOLERANCE)), degree, end)
