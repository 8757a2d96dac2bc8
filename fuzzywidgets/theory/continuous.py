"""Fuzzy sets on an interval of the real line, and fuzzy numbers."""

from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, freeze_array
from ..core.checks import check_choice
from ..core.inference.defuzzifiers import DEFUZZIFIERS
from ..core.inference.quadrature import get_peak_nodes
from ..core.membership import Singleton, Trapezoid, Triangle
from ..core.membership.base import FuzzySet, Shape
from ..core.operators import Norm
from ..core.variables import Variable
from ..plotting.charts import ChartSpec
from ..plotting.svg import render_chart
from .algebra import check_alpha, read_degrees
from .arithmetic import SetArithmetic
from .charts import build_curve_chart
from .curves import Curve, Interval, subdivide
from .discrete import DiscreteSet
from .images import compute_image, widen_point

_NEGLIGIBLE_DEGREE = 1e-6
_OPERATIONS = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide}


@np.errstate(all="ignore")
def _evaluate_shape(shape: Shape, x: Array) -> Array:
    """Return degrees that are 0 or 1 only where the formula is, not where it rounds to them."""
    degrees, logarithms = shape(x), shape.evaluate_log(x)
    return np.where(
        np.isfinite(logarithms) & (logarithms < 0), degrees.clip(1e-300, 1 - 1e-12), degrees
    )


def _evaluate_function(function: Callable[[Array], Array], extent: Interval, x: Array) -> Array:
    """Return the degrees of `x`. A combination with a wider set evaluates outside `extent`."""
    degrees = function(x)
    is_invalid = ~(np.abs(degrees - 0.5) <= 0.5 + _NEGLIGIBLE_DEGREE)
    if len(outside := np.flatnonzero(is_invalid & ((x < extent[0]) | (x > extent[1])))):
        raise ValueError(
            f"membership gives {degrees[outside[0]]:g} at {x[outside[0]]:g}, outside its range "
            f"{extent}. Make it return a degree in [0, 1] there."
        )
    return degrees


def _find_default_range(shape: Shape) -> Interval:
    """Return the knots that enclose all degrees of `shape` that are not negligible."""
    knots = np.unique(shape.get_knots())
    low, high = widen_point(knots[0], knots[-1])
    if shape([2 * low - high, 2 * high - low]).max() > _NEGLIGIBLE_DEGREE:
        raise ValueError(f"{shape!r} does not fall to 0 on both sides, so it requires a range.")
    x = subdivide(knots, 8)
    inside = x[shape(x) > _NEGLIGIBLE_DEGREE]
    if not len(inside):
        return low, high
    first = max(knots.searchsorted(inside[0]) - 1, 0)
    last = min(knots.searchsorted(inside[-1], "right"), len(knots) - 1)
    return widen_point(knots[first], knots[last])


class ContinuousSet(SetArithmetic["ContinuousSet"]):
    """A fuzzy set of numbers. Call it on numbers to get their degrees.

    `|`, `&` and `~` are the standard union, intersection and complement. `+`, `-`, `*` and `/`
    follow the extension principle. The other operand may be a shape, or in arithmetic a number.
    In a union or an intersection, a shape takes this set's range. `==` compares the degrees on
    both ranges, to 1e-5.

    Parameters
    ----------
    membership : shape or callable
        A type-1 shape such as `Triangle`, or a function from a number to its degree.
    range : (float, float), optional
        The universe, on which the set is measured and drawn. By default the part of a bounded shape
        that is not negligible. A combination of sets has a range that spans theirs.
    name : str
        The title of the plot's axis.

    Attributes
    ----------
    x, degrees : arrays
        Samples of the set over its range, which include its corners and peaks.

    Examples
    --------
    >>> warm = ContinuousSet(Triangle(10, 20, 30), (0, 40))
    >>> warm.get_alpha_cut(0.5)
    [(15.0, 25.0)]
    >>> round((warm & Triangle(20, 30, 40)).height, 9)
    0.5
    """

    def __init__(
        self,
        membership: Shape | Callable[[float], float] | Curve,
        range: Interval | None = None,
        name: str = "x",
    ) -> None:
        self.name = name
        if isinstance(membership, Curve):
            self.curve = membership
            return
        extent = None if range is None else Variable(name, range).range
        if isinstance(membership, Shape):
            function, knots = partial(_evaluate_shape, membership), membership.get_knots()
            self.curve = Curve(function, knots, extent or _find_default_range(membership))
            return
        if isinstance(membership, FuzzySet):
            raise TypeError("membership must be type-1; pass the lower or upper of a type-2 set.")
        if not callable(membership):
            raise TypeError(f"membership must be a shape or a function; got {membership!r}.")
        if extent is None:
            raise ValueError("range is required when membership is a function.")
        vectorized = np.vectorize(membership, otypes=[float])
        self.curve = Curve(partial(_evaluate_function, vectorized, extent), (), extent)
        read_degrees(self.curve.degrees, 1)

    @property
    def range(self) -> Interval:
        return self.curve.extent

    @property
    def x(self) -> Array:
        return freeze_array(self.curve.nodes)

    @property
    def degrees(self) -> Array:
        return freeze_array(self.curve.degrees)

    def __call__(self, x: ArrayLike) -> Any:
        values = np.asarray(x, dtype=float)
        degrees = self.curve.function(values.ravel()).reshape(values.shape)
        return np.where(np.isnan(values), 0.0, degrees)[()]

    def sample(self, x: Iterable[float]) -> DiscreteSet:
        """Return the discrete set of the degrees at `x`."""
        elements = list(x)
        return DiscreteSet(self(elements), elements)

    def _map_degrees(self, function: Callable[[Array], Array]) -> "ContinuousSet":
        curve = self.curve
        mapped = Curve(lambda x: function(curve.function(x)), curve.knots, curve.extent)
        return ContinuousSet(mapped, name=self.name)

    def _combine_degrees(self, other: Any, function: Norm) -> "ContinuousSet":
        if isinstance(other, Shape):
            other = ContinuousSet(other, self.range)
        if not isinstance(other, ContinuousSet):
            raise TypeError(
                f"other must be a ContinuousSet or a shape; got {type(other).__name__}."
            )
        a, b = self.curve, other.curve
        extent = min(a.extent[0], b.extent[0]), max(a.extent[1], b.extent[1])
        curve = Curve(
            lambda x: function(a.function(x), b.function(x)), [*a.knots, *b.knots], extent
        )
        return ContinuousSet(curve, name=self.name)

    def _apply_arithmetic(self, name: str, left: Any, right: Any) -> "ContinuousSet":
        if not all(isinstance(operand, ContinuousSet | Shape | Real) for operand in (left, right)):
            return NotImplemented
        left, right = to_continuous_set(left), to_continuous_set(right)
        if name == "truediv" and any(low <= 0 <= high for low, high in right.support):
            raise ZeroDivisionError(f"The support of the divisor, {right.support}, reaches 0.")
        image = compute_image(_OPERATIONS[name], [left.curve, right.curve])
        return ContinuousSet(image, name=self.name)

    def get_alpha_cut(self, alpha: float, strong: bool = False) -> list[Interval]:
        """Return the (low, high) intervals with degrees >= `alpha`, or > `alpha` if `strong`."""
        return self.curve.find_cut(check_alpha(alpha), strong)

    @property
    def support(self) -> list[Interval]:
        """The intervals with degrees above 0."""
        return self.get_alpha_cut(0, strong=True)

    @property
    def core(self) -> list[Interval]:
        """The intervals with degree 1."""
        return self.get_alpha_cut(1)

    @property
    def height(self) -> float:
        """The highest degree."""
        return float(self.curve.degrees.max())

    @property
    def is_convex(self) -> bool:
        """Whether every alpha cut is at most one interval."""
        return len(self.curve.split_convex()) == 1

    @property
    def area(self) -> float:
        """The integral of the degrees."""
        degrees, _, widths = self.curve.quadrature
        return float(degrees @ widths)

    @property
    def centroid(self) -> float:
        """The centre of the area."""
        return self.defuzzify()

    def defuzzify(self, method: str = "centroid") -> float:
        """Return one number for the set, by any defuzzifier of a Mamdani output."""
        check_choice(method, DEFUZZIFIERS, "defuzzifier")
        if not self.height:
            raise ValueError(f"An empty set has no {method}.")
        if method in ("som", "mom", "lom"):
            lows, highs = np.transpose(self.curve.find_cut(self.height, strong=False))
            lengths = highs - lows if (highs > lows).any() else None
            mean = np.average((lows + highs) / 2, weights=lengths)
            return float({"som": lows[0], "mom": mean, "lom": highs[-1]}[method])
        degrees, nodes, widths = self.curve.quadrature
        if method not in ("centroid", "bisector"):  # at the nodes that a system would use
            nodes = np.union1d(
                get_peak_nodes([], *self.range)[0], self.curve.knots.clip(*self.range)
            )
            degrees, widths = self(nodes), np.gradient(nodes)
        elif not degrees.any():  # The set consists of isolated points, which have equal weights.
            nodes = np.array([low for low, _ in self.support])
            degrees, widths = self(nodes), np.ones(len(nodes))
        return float(DEFUZZIFIERS[method](degrees[:, None], nodes, widths)[0])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ContinuousSet):
            return NotImplemented
        return self.curve.is_close_to(other.curve)

    def __repr__(self) -> str:
        support = " and ".join(f"({low:g}, {high:g})" for low, high in self.support) or "empty"
        return f"<{type(self).__name__} with height {self.height:.4g} and support {support}>"

    def _build_chart(self) -> ChartSpec:
        return build_curve_chart(self.name, self.x, self.degrees)

    def _repr_html_(self) -> str:
        return render_chart(self._build_chart(), (440, 200))


class FuzzyNumber(ContinuousSet):
    """A triangular fuzzy number from three corners, or a trapezoidal one from four.

    Examples
    --------
    >>> product = FuzzyNumber(1, 2, 3) * FuzzyNumber(2, 4, 6)
    >>> product.support, product.get_alpha_cut(0.5), product.core
    ([(2.0, 18.0)], [(4.5, 12.5)], [(8.0, 8.0)])
    """

    def __init__(self, a: float, b: float, c: float, d: float | None = None) -> None:
        super().__init__(Triangle(a, b, c) if d is None else Trapezoid(a, b, c, d))


def to_continuous_set(value: Any) -> ContinuousSet:
    """Convert a shape or a crisp number. Return a continuous set unchanged."""
    if isinstance(value, ContinuousSet):
        return value
    return ContinuousSet(Singleton(float(value)) if isinstance(value, Real) else value)
