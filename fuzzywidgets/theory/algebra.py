"""The operations that continuous sets, discrete sets and relations share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, freeze_array
from ..core.checks import check_choice, check_finite
from ..core.operators import CO_NORMS, HEDGES, T_NORMS, Norm
from ..plotting.chart_figures import build_figure
from ..plotting.charts import ChartSpec
from .operators import resolve_complement, resolve_operator

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Result = TypeVar("Result")
_DECIMALS = 14


def check_alpha(alpha: Any) -> float:
    if not 0 <= (value := check_finite(alpha, "alpha")) <= 1:
        raise ValueError(f"alpha must be in [0, 1]; got {value:g}.")
    return value


def read_degrees(values: ArrayLike, dimension_count: int) -> Array:
    """Return `values` as a read-only array of degrees, without round-off such as 1 - 0.9 has."""
    expected = "a list of numbers" if dimension_count == 1 else "rows of numbers, of equal length"
    try:
        degrees = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"degrees must be {expected}.") from None
    if degrees.ndim != dimension_count or not degrees.size:
        raise ValueError(f"degrees must be {expected}; got an array of shape {degrees.shape}.")
    degrees = degrees.round(_DECIMALS) + 0.0
    if not (is_valid := (degrees >= 0) & (degrees <= 1)).all():
        raise ValueError(f"Degrees must be in [0, 1]; got {degrees[~is_valid][0]:g}.")
    return freeze_array(degrees)


class SetAlgebra(Generic[Result]):
    """An immutable fuzzy set whose operations return a `Result`."""

    __array_ufunc__ = None  # so that NumPy scalars defer to the reflected operators
    __iter__ = None

    def _map_degrees(self, function: Callable[[Array], Array]) -> Result:
        raise NotImplementedError

    def _combine_degrees(self, other: Any, function: Norm) -> Result:
        raise NotImplementedError

    def _build_chart(self) -> ChartSpec:
        raise NotImplementedError

    @property
    def height(self) -> float:
        """The highest degree."""
        raise NotImplementedError

    def union(self, other: Any, norm: str | Norm = "max") -> Result:
        """Return the union under a co-norm: its name, or a function of two degrees. Also `|`."""
        return self._combine_degrees(other, resolve_operator(norm, CO_NORMS, "co-norm"))

    def intersection(self, other: Any, norm: str | Norm = "min") -> Result:
        """Return the intersection under a t-norm: its name, or a function. Also `&`."""
        return self._combine_degrees(other, resolve_operator(norm, T_NORMS, "t-norm"))

    def complement(self, kind: str = "standard", parameter: float | None = None) -> Result:
        """Return the "standard" complement, also `~`, or that of "sugeno" or "yager".

        With p for `parameter`, they are 1 - a, (1 - a) / (1 + p a) and (1 - a^p)^(1 / p).
        """
        return self._map_degrees(resolve_complement(kind, parameter))

    def apply_hedge(self, name: str) -> Result:
        """Return the set modified by a hedge, such as "very" or "somewhat"."""
        return self._map_degrees(HEDGES[check_choice(name, HEDGES, "hedge")])

    def normalize(self) -> Result:
        """Return the set divided by its height."""
        if not (height := self.height):
            raise ValueError("An empty set has height 0, so it cannot be normalized.")
        return self._map_degrees(lambda degrees: np.minimum(degrees / height, 1.0))

    def figure(self) -> "Figure":
        """Return the plot as a plotly figure."""
        return build_figure([self._build_chart()])

    def __or__(self, other: Any) -> Result:
        return self.union(other)

    def __and__(self, other: Any) -> Result:
        return self.intersection(other)

    __ror__, __rand__ = __or__, __and__

    def __invert__(self) -> Result:
        return self.complement()
