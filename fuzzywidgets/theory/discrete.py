"""Fuzzy sets on a finite universe."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, to_python_scalar
from ..core.checks import format_list
from ..core.operators import Norm
from ..plotting.charts import ChartSpec
from ..plotting.html import render_table
from .algebra import check_alpha, read_degrees
from .arithmetic import SetArithmetic
from .charts import build_bar_chart, format_element
from .elements import ElementIndex, get_magnitude, read_elements, remove_round_off

MAX_COMBINATIONS = 1_000_000
MAX_DISPLAYED_ELEMENTS = 30


class DiscreteSet(SetArithmetic["DiscreteSet"]):
    """A fuzzy set with a degree for each of finitely many elements. Call it on an element.

    An element that it does not list has degree 0. Degrees are rounded to 14 decimals, and
    evenly spaced elements lose their round-off, so that ``numpy.arange(0, 1, 0.1)`` has 0.3.

    Parameters
    ----------
    degrees : mapping of element to degree, or sequence of degrees
    elements : sequence, optional
        The elements of a sequence of degrees; by default 0, 1, 2 and so on.

    Attributes
    ----------
    elements : tuple
    degrees : array

    Examples
    --------
    >>> small = DiscreteSet({1: 1, 2: 0.6, 3: 0.1})
    >>> ~small
    DiscreteSet({1: 0, 2: 0.4, 3: 0.9})
    >>> small.get_alpha_cut(0.5)
    [1, 2]
    """

    def __init__(
        self, degrees: Mapping[Any, float] | ArrayLike, elements: Iterable[Any] | None = None
    ) -> None:
        values: Any = degrees
        if hasattr(values, "keys"):  # a mapping or a pandas Series
            if elements is not None:
                raise ValueError("elements must be omitted when degrees is a mapping.")
            elements, values = list(values.keys()), [degree for _, degree in values.items()]
        self.degrees = read_degrees(values, 1)
        self.elements = read_elements(elements, len(self.degrees), "elements")

    @cached_property
    def _element_index(self) -> ElementIndex:
        return ElementIndex(self.elements)

    def to_dict(self) -> dict[Any, float]:
        """Return the degree of each element."""
        return dict(zip(self.elements, self.degrees.tolist(), strict=True))

    def __call__(self, element: Any) -> float:
        index = self._element_index.find_index(element)
        return 0.0 if index is None else float(self.degrees[index])

    __getitem__ = __call__

    def get_degrees(self, elements: Iterable[Any]) -> Array:
        """Return the degrees of `elements`."""
        return np.array([self(element) for element in elements])

    def _map_degrees(self, function: Callable[[Array], Array]) -> "DiscreteSet":
        return DiscreteSet(function(self.degrees), self.elements)

    def _combine_degrees(self, other: Any, function: Norm) -> "DiscreteSet":
        if not isinstance(other, DiscreteSet):
            raise TypeError(f"other must be a DiscreteSet; got {type(other).__name__}.")
        added = [x for x in other.elements if self._element_index.find_index(x) is None]
        elements = [*self.elements, *added]
        degrees = function(self.get_degrees(elements), other.get_degrees(elements))
        return DiscreteSet(degrees, elements)

    def _apply_arithmetic(self, name: str, left: Any, right: Any) -> "DiscreteSet":
        sets = [DiscreteSet({x: 1}) if isinstance(x, Real) else x for x in (left, right)]
        if not all(isinstance(fuzzy_set, DiscreteSet) for fuzzy_set in sets):
            return NotImplemented
        if name == "truediv" and sets[1](0):
            raise ZeroDivisionError("The support of the divisor contains 0.")
        # A sum or a difference keeps the round-off of its operands, as in 100.1 - 100.
        is_sum, function = name in ("add", "sub"), getattr(operator, name)
        magnitude = get_magnitude(sets[0].support + sets[1].support) if is_sum else 0
        return compute_discrete_image(
            lambda a, b: remove_round_off(function(a, b), magnitude), sets, np.minimum
        )

    def get_alpha_cut(self, alpha: float, strong: bool = False) -> list[Any]:
        """Return the elements whose degree is at least `alpha`, or above it if `strong`."""
        compare = np.greater if strong else np.greater_equal
        level = read_degrees([check_alpha(alpha)], 1)
        return list(itertools.compress(self.elements, compare(self.degrees, level)))

    @property
    def support(self) -> list[Any]:
        """The elements with a degree above 0."""
        return self.get_alpha_cut(0, strong=True)

    @property
    def core(self) -> list[Any]:
        """The elements with degree 1."""
        return self.get_alpha_cut(1)

    @property
    def height(self) -> float:
        """The highest degree."""
        return float(self.degrees.max())

    @property
    def cardinality(self) -> float:
        """The sum of the degrees."""
        return math.fsum(self.degrees)

    @property
    def centroid(self) -> float:
        """The mean of numeric elements, weighted by their degrees."""
        if others := [element for element in self.elements if not isinstance(element, Real)]:
            raise ValueError(f"A centroid requires numeric elements; got {format_list(others)}.")
        if not self.height:
            raise ValueError("An empty set has no centroid.")
        return float(np.average(self.elements, weights=self.degrees))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, DiscreteSet):
            return NotImplemented
        return all(self(element) == other(element) for element in self.elements + other.elements)

    def __repr__(self) -> str:
        pairs = (f"{element!r}: {degree:g}" for element, degree in self.to_dict().items())
        return f"DiscreteSet({{{', '.join(pairs)}}})"

    def _build_chart(self) -> ChartSpec:
        return build_bar_chart(self.elements, self.degrees)

    def _repr_html_(self) -> str | None:
        if len(self.elements) > MAX_DISPLAYED_ELEMENTS:
            return None
        headings = ["Element", *map(format_element, self.elements)]
        return render_table(headings, [["Degree", *(f"{d:.4g}" for d in self.degrees)]])


def compute_discrete_image(
    function: Callable[..., Any], sets: Sequence[DiscreteSet], norm: Norm
) -> DiscreteSet:
    """Give each value of `function` on the supports the highest joint degree of its arguments."""
    supports = [fuzzy_set.support for fuzzy_set in sets]
    if not 0 < (count := math.prod(map(len, supports))) <= MAX_COMBINATIONS:
        raise ValueError(
            f"The supports must have 1 to {MAX_COMBINATIONS:,} combinations of elements; got "
            f"{count:,}."
        )
    axes = np.ix_(*(fuzzy_set.degrees[fuzzy_set.degrees > 0] for fuzzy_set in sets))
    joint_degrees = reduce(norm, np.broadcast_arrays(*axes)).ravel().tolist()
    image: dict[Any, float] = {}
    for arguments, degree in zip(itertools.product(*supports), joint_degrees, strict=True):
        value = to_python_scalar(function(*arguments))
        if isinstance(value, float):
            if not math.isfinite(value):
                raise ValueError(f"function must be finite on the supports; not at {arguments}.")
            value = float(f"{value:.14g}")  # so that 0.1 + 0.2 and 0.3 are one element
        image[value] = max(degree, image.get(value, 0.0))
    is_numeric = all(isinstance(value, Real) for value in image)
    return DiscreteSet(dict(sorted(image.items())) if is_numeric else image)
