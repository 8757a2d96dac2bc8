"""Interval and general type-2 sets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..checks import check_finite
from ..immutable import set_fields
from .base import FuzzySet, Shape


@dataclass(frozen=True)
class IntervalSet(FuzzySet):
    """An interval type-2 set: each value has a degree between `lower` and `upper`.

    Examples
    --------
    >>> from fuzzywidgets import Scaled, Trapezoid
    >>> warm = IntervalSet(Scaled(Trapezoid(16, 20, 22, 26), 0.8), Trapezoid(14, 19, 23, 28))
    >>> warm(21).tolist()
    [0.8, 1.0]
    """

    kind = "interval"
    lower: Shape
    upper: Shape

    def __post_init__(self) -> None:
        if not (isinstance(self.lower, Shape) and isinstance(self.upper, Shape)):
            raise ValueError("The bounds of a type-2 set must be type-1 shapes.")
        if self.lower.is_below_by_parameters(self.upper):
            return
        knots = np.unique(self.get_knots())
        x = np.interp(np.arange(8 * len(knots) - 7) / 8, np.arange(len(knots)), knots)
        excess = self.lower(x) - self.upper(x)
        if excess.max() > 1e-6:
            raise ValueError(
                f"The lower bound {self.lower!r} rises above the upper bound {self.upper!r} "
                f"at {x[excess.argmax()]:.10g}."
            )

    def __call__(self, x: ArrayLike) -> Any:
        return np.stack([self.lower(x), self.upper(x)])

    def compute_degrees(self, x: Array, alphas: Array) -> Array:
        upper = self.upper.evaluate(x)
        return np.stack([np.minimum(self.lower.evaluate(x), upper), upper])[None]

    def compute_log_degrees(self, x: Array, alphas: Array) -> Array:
        upper = self.upper.evaluate_log(x)
        return np.stack([np.minimum(self.lower.evaluate_log(x), upper), upper])[None]

    @property
    def bounds(self) -> tuple[Shape, Shape]:
        return self.lower, self.upper

    def get_knots(self) -> tuple[float, ...]:
        return self.lower.get_knots() + self.upper.get_knots()


@dataclass(frozen=True)
class GeneralSet(IntervalSet):
    """A general type-2 set with triangular secondary degrees, evaluated by alpha planes.

    At each value the secondary degree peaks at ``lower + apex * (upper - lower)``. The plane at
    alpha is the interval set that is left when both bounds move that share of the way to the peak.
    """

    kind = "general"
    apex: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, apex=check_finite(self.apex, "GeneralSet's apex"))
        if not 0 <= self.apex <= 1:
            raise ValueError(f"GeneralSet requires 0 <= apex <= 1; got {self.apex}.")

    def _get_upper_shares(self, alphas: Array) -> Array:
        """Return the (planes, bounds, 1) interpolation weights of the upper bound."""
        return np.stack([alphas * self.apex, 1 - alphas * (1 - self.apex)], axis=1)[..., None]

    def compute_degrees(self, x: Array, alphas: Array) -> Array:
        lower, upper = super().compute_degrees(x, alphas)[0]
        return lower + self._get_upper_shares(alphas) * (upper - lower)

    def compute_log_degrees(self, x: Array, alphas: Array) -> Array:
        lower, upper = super().compute_log_degrees(x, alphas)[0]
        shares = self._get_upper_shares(alphas)
        return np.logaddexp(lower + np.log1p(-shares), upper + np.log(shares))
