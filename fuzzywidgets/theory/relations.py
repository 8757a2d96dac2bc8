"""Fuzzy relations between two finite universes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.checks import check_choice, format_list
from ..core.operators import T_NORMS, Norm
from ..plotting.charts import ChartSpec
from ..plotting.html import render_table
from .algebra import SetAlgebra, read_degrees
from .charts import build_matrix_chart, format_element
from .discrete import MAX_DISPLAYED_ELEMENTS, DiscreteSet
from .elements import ElementIndex, read_elements
from .operators import IMPLICATIONS, resolve_operator


def find_indices(elements: Sequence[Any], universe: Sequence[Any], label: str) -> list[int]:
    """Return the index of each of `elements` in `universe`, which must have the same members."""
    indices = {element: index for index, element in enumerate(universe)}
    if indices.keys() != set(elements):
        raise ValueError(
            f"{label} must have the same elements; got {format_list(elements)} and "
            f"{format_list(universe)}."
        )
    return [indices[element] for element in elements]


def _compose_matrices(left: Array, right: Array, norm: Norm) -> Array:
    result = np.zeros((len(left), right.shape[1]))
    for column, row in zip(left.T, right, strict=True):
        np.maximum(result, norm(column[:, None], row), out=result)
    return result


class Relation(SetAlgebra["Relation"]):
    """A fuzzy relation: a degree for each pair of a row element and a column element.

    ``relation[x, y]`` is one degree. ``r @ s`` is the max-min composition, and ``a @ r`` the image
    of a discrete set. Operands are matched by their elements, not by position.

    Parameters
    ----------
    degrees : (rows, columns) array or pandas data frame
    rows, columns : sequence, optional
        The elements; by default the data frame's labels, or 0, 1, 2 and so on.

    Attributes
    ----------
    degrees : array
    rows, columns : tuple

    Examples
    --------
    >>> r = Relation([[0.7, 0.5], [0.8, 0.4]])
    >>> (r @ Relation([[0.9, 0.2], [0.1, 0.5]])).degrees.tolist()
    [[0.7, 0.5], [0.8, 0.4]]
    """

    def __init__(
        self,
        degrees: ArrayLike,
        rows: Iterable[Any] | None = None,
        columns: Iterable[Any] | None = None,
    ) -> None:
        self.degrees = read_degrees(degrees, 2)
        labels = getattr(degrees, "axes", (None, None))  # of a pandas data frame
        row_count, column_count = self.degrees.shape
        self.rows = read_elements(labels[0] if rows is None else rows, row_count, "rows")
        columns = labels[1] if columns is None else columns
        self.columns = read_elements(columns, column_count, "columns")

    @classmethod
    def from_product(cls, a: DiscreteSet, b: DiscreteSet, norm: str | Norm = "min") -> "Relation":
        """Return the Cartesian product of `a` and `b` under a t-norm."""
        return _pair_sets(a, b, resolve_operator(norm, T_NORMS, "t-norm"))

    @classmethod
    def from_implication(
        cls, a: DiscreteSet, b: DiscreteSet, implication: str | Norm = "mamdani"
    ) -> "Relation":
        """Return the relation of the rule "IF x is `a` THEN y is `b`".

        `implication` is a function of two degrees, or "mamdani", "larsen", "zadeh",
        "kleene-dienes", "reichenbach", "lukasiewicz", "goedel", "goguen" or "rescher".
        """
        return _pair_sets(a, b, resolve_operator(implication, IMPLICATIONS, "implication"))

    def __getitem__(self, pair: tuple[Any, Any]) -> float:
        row, column = (
            index.find_index(element)
            for index, element in zip(self._element_indices, pair, strict=True)
        )
        if row is None or column is None:
            raise KeyError(pair)
        return float(self.degrees[row, column])

    @cached_property
    def _element_indices(self) -> tuple[ElementIndex, ElementIndex]:
        return ElementIndex(self.rows), ElementIndex(self.columns)

    def _map_degrees(self, function: Callable[[Array], Array]) -> "Relation":
        return Relation(function(self.degrees), self.rows, self.columns)

    def _align_degrees(self, other: Any) -> Array:
        """Return the degrees of `other` in the order of this relation's rows and columns."""
        if not isinstance(other, Relation):
            raise TypeError(f"other must be a Relation; got {type(other).__name__}.")
        rows = find_indices(self.rows, other.rows, "The relations' rows")
        columns = find_indices(self.columns, other.columns, "The relations' columns")
        return other.degrees[np.ix_(rows, columns)]

    def _combine_degrees(self, other: Any, function: Norm) -> "Relation":
        return self._map_degrees(lambda degrees: function(degrees, self._align_degrees(other)))

    def compose(self, other: "Relation", norm: str | Norm = "min") -> "Relation":
        """Return the composition max over y of norm(self[x, y], other[y, z])."""
        if not isinstance(other, Relation):
            raise TypeError(f"other must be a Relation; got {type(other).__name__}.")
        label = "The first relation's columns and the second's rows"
        right = other.degrees[find_indices(self.columns, other.rows, label)]
        degrees = _compose_matrices(self.degrees, right, resolve_operator(norm, T_NORMS, "t-norm"))
        return Relation(degrees, self.rows, other.columns)

    def compute_image(self, fuzzy_set: DiscreteSet, norm: str | Norm = "min") -> DiscreteSet:
        """Return max over x of norm(fuzzy_set[x], self[x, y]): compositional inference."""
        if not isinstance(fuzzy_set, DiscreteSet):
            raise TypeError(f"fuzzy_set must be a DiscreteSet; got {type(fuzzy_set).__name__}.")
        rows = set(self.rows)
        if unknown := [element for element in fuzzy_set.elements if element not in rows]:
            raise ValueError(
                f"The set has {format_list(unknown)}, but the relation's rows are "
                f"{format_list(self.rows)}."
            )
        premise = Relation([fuzzy_set.get_degrees(self.rows)], columns=self.rows)
        return DiscreteSet(premise.compose(self, norm).degrees[0], self.columns)

    @overload
    def __matmul__(self, other: "Relation") -> "Relation": ...
    @overload
    def __matmul__(self, other: DiscreteSet) -> DiscreteSet: ...
    def __matmul__(self, other: "Relation | DiscreteSet") -> "Relation | DiscreteSet":
        if isinstance(other, DiscreteSet):
            return self.transpose().compute_image(other)
        return self.compose(other)

    def __rmatmul__(self, fuzzy_set: DiscreteSet) -> DiscreteSet:
        return self.compute_image(fuzzy_set)

    def transpose(self) -> "Relation":
        """Return the inverse relation."""
        return Relation(self.degrees.T, self.columns, self.rows)

    def project(self, onto: str = "rows") -> DiscreteSet:
        """Return the highest degree of each of the "rows" or "columns"."""
        if check_choice(onto, ("rows", "columns"), "axis") == "rows":
            return DiscreteSet(self.degrees.max(axis=1), self.rows)
        return DiscreteSet(self.degrees.max(axis=0), self.columns)

    def get_alpha_cut(self, alpha: float, strong: bool = False) -> list[tuple[Any, Any]]:
        """Return the (row, column) pairs with degrees >= `alpha`, or > `alpha` if `strong`."""
        pairs = [(row, column) for row in self.rows for column in self.columns]
        return DiscreteSet(self.degrees.ravel(), pairs).get_alpha_cut(alpha, strong)

    @property
    def height(self) -> float:
        """The highest degree."""
        return float(self.degrees.max())

    def _get_square_degrees(self) -> Array:
        return self.degrees[:, find_indices(self.rows, self.columns, "The rows and the columns")]

    @property
    def is_reflexive(self) -> bool:
        """Whether every element has degree 1 with itself."""
        return bool((self._get_square_degrees().diagonal() == 1).all())

    @property
    def is_symmetric(self) -> bool:
        """Whether the relation equals its transpose."""
        degrees = self._get_square_degrees()
        return np.array_equal(degrees, degrees.T)

    @property
    def is_transitive(self) -> bool:
        """Whether the relation contains its max-min composition with itself."""
        return self == self.compute_transitive_closure()

    def compute_transitive_closure(self, norm: str | Norm = "min") -> "Relation":
        """Return the smallest relation that contains this one and is transitive under `norm`."""
        function, degrees = resolve_operator(norm, T_NORMS, "t-norm"), self._get_square_degrees()
        for index in range(len(degrees)):  # Floyd-Warshall
            degrees = np.maximum(degrees, function(degrees[:, index, None], degrees[index]))
        return Relation(degrees, self.rows, self.rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Relation):
            return NotImplemented
        if (set(self.rows), set(self.columns)) != (set(other.rows), set(other.columns)):
            return False
        return np.array_equal(self.degrees, self._align_degrees(other))

    def __repr__(self) -> str:
        degrees = np.array2string(self.degrees, separator=", ", prefix="Relation(")
        return f"Relation({degrees}, rows={self.rows}, columns={self.columns})"

    def _build_chart(self) -> ChartSpec:
        return build_matrix_chart(self.rows, self.columns, self.degrees)

    def _repr_html_(self) -> str | None:
        return None if max(self.degrees.shape) > MAX_DISPLAYED_ELEMENTS else render_relation(self)


def render_relation(relation: Relation, name: str = "") -> Markup:
    rows = (
        [format_element(row), *(f"{degree:.4g}" for degree in degrees)]
        for row, degrees in zip(relation.rows, relation.degrees, strict=True)
    )
    return render_table([name, *map(format_element, relation.columns)], rows)


def _pair_sets(a: DiscreteSet, b: DiscreteSet, function: Norm) -> Relation:
    if not (isinstance(a, DiscreteSet) and isinstance(b, DiscreteSet)):
        raise TypeError("a and b must be discrete sets. A ContinuousSet's sample() gives one.")
    return Relation(function(a.degrees[:, None], b.degrees), a.elements, b.elements)
