"""Smooth shapes with one peak."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .base import BatchFormula, Shape

# In sigmas. A weakly firing rule clips a Gaussian far out in its tail, so the tail needs knots too.
_GAUSSIAN_KNOTS = (0, 2, 4, 7, 10, 14, 20, 28, 39)


def get_symmetric_knots(center: float, unit: float, steps: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(center + side * unit * step for step in steps for side in (-1, 1))


def _compute_exponent(x: Array, center: float, sigma: float) -> Array:
    z = x - center
    z /= sigma
    z *= z
    z *= -0.5
    return z


def _compute_log_gaussian(x: Array, center: float, sigma: float) -> Array:
    z = _compute_exponent(x, center, sigma)
    # The lower limit stops an extreme x from overflowing to -inf, which would mean degree 0.
    return np.maximum(z, -1e200, out=z)


def _compute_gaussian(x: Array, center: float, sigma: float) -> Array:
    return np.exp(_compute_exponent(x, center, sigma))


def _compute_floored_gaussian(x: Array, center: float, sigma: float, floor: float) -> Array:
    return floor + (1 - floor) * _compute_gaussian(x, center, sigma)


def _compute_bell(x: Array, center: float, width: float, slope: float) -> Array:
    return 1 / (1 + np.abs((x - center) / width) ** (2 * slope))


def _compute_log_bell(x: Array, center: float, width: float, slope: float) -> Array:
    power = 2 * slope * np.log(np.abs((x - center) / width))
    return -np.maximum(power, 0) - np.log1p(np.exp(-np.abs(power)))


@dataclass(frozen=True)
class Gaussian(Shape):
    """``floor + (1 - floor) * exp(-((x - center) / sigma)**2 / 2)``."""

    kind = "gaussian"
    center: float
    sigma: float
    floor: float = 0.0

    def _check_parameters(self) -> None:
        self._require(self.sigma > 0, "sigma > 0")
        self._require(0 <= self.floor < 1, "0 <= floor < 1")

    def get_batch_formula(self, log: bool = False) -> BatchFormula | None:
        if self.floor:
            return (
                None if log else (_compute_floored_gaussian, (self.center, self.sigma, self.floor))
            )
        return _compute_log_gaussian if log else _compute_gaussian, (self.center, self.sigma)

    def get_knots(self) -> tuple[float, ...]:
        return get_symmetric_knots(self.center, self.sigma, _GAUSSIAN_KNOTS)

    def is_below_by_parameters(self, other: Shape) -> bool:
        if not isinstance(other, Gaussian):
            return False
        return (
            self.center == other.center and self.sigma <= other.sigma and self.floor <= other.floor
        )


@dataclass(frozen=True)
class TwoSidedGaussian(Shape):
    """A Gaussian that rises to `left_center`, times one that falls from `right_center`."""

    kind = "gaussian2"
    left_center: float
    left_sigma: float
    right_center: float
    right_sigma: float

    def _check_parameters(self) -> None:
        self._require(self.left_sigma > 0 and self.right_sigma > 0, "both sigmas > 0")

    def evaluate_log(self, x: Array) -> Array:
        left = _compute_log_gaussian(np.minimum(x - self.left_center, 0), 0, self.left_sigma)
        return left + _compute_log_gaussian(
            np.maximum(x - self.right_center, 0), 0, self.right_sigma
        )

    def evaluate(self, x: Array) -> Array:
        return np.exp(self.evaluate_log(x))

    def get_knots(self) -> tuple[float, ...]:
        left = [self.left_center - step * self.left_sigma for step in _GAUSSIAN_KNOTS]
        return (*left, *(self.right_center + step * self.right_sigma for step in _GAUSSIAN_KNOTS))


@dataclass(frozen=True)
class Bell(Shape):
    """The generalised bell, ``1 / (1 + |(x - center) / width|**(2 * slope))``."""

    kind = "bell"
    center: float
    width: float
    slope: float

    def _check_parameters(self) -> None:
        self._require(self.width > 0 and self.slope > 0, "width > 0 and slope > 0")

    def get_batch_formula(self, log: bool = False) -> BatchFormula | None:
        return _compute_log_bell if log else _compute_bell, (self.center, self.width, self.slope)

    def get_knots(self) -> tuple[float, ...]:
        return get_symmetric_knots(self.center, self.width, (0, 1, 2, 5, 15, 50))


@dataclass(frozen=True)
class Cosine(Shape):
    """``(1 + cos(2 pi (x - center) / width)) / 2`` within half a `width` of `center`, else 0."""

    kind = "cosine"
    center: float
    width: float

    def _check_parameters(self) -> None:
        self._require(self.width > 0, "width > 0")

    def evaluate(self, x: Array) -> Array:
        return (1 + np.cos(np.pi * (2 * (x - self.center) / self.width).clip(-1, 1))) / 2

    def get_knots(self) -> tuple[float, ...]:
        return get_symmetric_knots(self.center, self.width, (0, 0.5))


@dataclass(frozen=True)
class Spike(Shape):
    """``exp(-|10 (x - center) / width|)``."""

    kind = "spike"
    center: float
    width: float

    def _check_parameters(self) -> None:
        self._require(self.width > 0, "width > 0")

    def evaluate(self, x: Array) -> Array:
        return np.exp(-np.abs(10 * (x - self.center) / self.width))

    def get_knots(self) -> tuple[float, ...]:
        return get_symmetric_knots(self.center, self.width, (0, 0.3, 1, 2, 4))
