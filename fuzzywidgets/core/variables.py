"""Variables: named quantities with fuzzy sets or with levels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from math import isfinite
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, to_python_scalar
from .checks import check_finite, check_name, check_ordered, format_list, suggest_name
from .data.dates import format_date
from .data.encoding import PLAIN, Encoding, check_encoding
from .immutable import FrozenDict, set_fields
from .membership.base import FuzzySet, Level, Missing
from .membership.partitions import build_partition, get_set_names
from .membership.type2 import IntervalSet
from .number_format import DIGITS, format_value
from .rules import Affine, Equals, Is

#: The name in the built-in condition "x IS missing". A set or a level of that name overrides it.
MISSING = "missing"


@dataclass(frozen=True, repr=False)
class Variable:
    """A named quantity and its fuzzy sets.

    Parameters
    ----------
    name : str
        Data frame columns are matched to it.
    range : (float, float)
        What views show, and what an output is defuzzified over. Inputs may lie outside it.
    sets : mapping of str to FuzzySet
    levels : sequence, optional
        The values of a categorical variable, in place of a range and sets. See `categorical`.
    clamp : bool
        Whether values outside the range count as its nearest end.
    encoding : Encoding
        How an input is read from a table: as dates, from text, or derived from another column.

    Examples
    --------
    >>> service = Variable.even("service", (0, 10), ["poor", "fair", "good"])
    >>> print(service["poor"] | service["fair"])
    service IS poor OR service IS fair
    """

    name: str
    range: tuple[float, float] = (0.0, 1.0)
    sets: Mapping[str, FuzzySet] = FrozenDict()
    _: KW_ONLY
    levels: tuple[Any, ...] = ()
    clamp: bool = False
    encoding: Encoding = PLAIN

    def __post_init__(self) -> None:
        name = check_name(self.name, "a variable")
        levels = _check_levels(name, self.levels)
        if levels:
            self._check_no_numeric_options()
            extent, sets = (0.0, len(levels) - 1.0), _build_level_sets(name, levels)
        else:
            extent, sets = _check_range(name, self.range), _check_sets(name, self.sets)
        clamp = bool(self.clamp)
        set_fields(self, name=name, range=extent, sets=sets, levels=levels, clamp=clamp)
        if self.encoding is not PLAIN:
            check_encoding(self.encoding, name, bool(levels))

    def _check_no_numeric_options(self) -> None:
        # `dataclasses.replace` passes the range and sets that were derived from the levels.
        sets = _check_sets(self.name, self.sets)
        is_given = {
            "range": tuple(self.range) not in ((0, 1), (0, len(sets) - 1)),
            "sets": not all(isinstance(fuzzy_set, Level) for fuzzy_set in sets.values()),
            "clamp": self.clamp,
        }
        if options := [option for option, given in is_given.items() if given]:
            raise ValueError(f"{self.name!r} has levels, so it takes no {' or '.join(options)}.")

    @classmethod
    def categorical(cls, name: str, levels: Iterable[Any], **options: Any) -> Self:
        """Create a variable with one crisp set for each level, named ``str(level)``."""
        levels = _check_levels(name, levels)
        if not levels:
            raise ValueError(f"The categorical variable {name!r} requires at least one level.")
        return cls(name, levels=levels, **options)

    @classmethod
    def even(
        cls,
        name: str,
        range: tuple[float, float],
        sets: int | Sequence[str] = 3,
        shape: str = "triangle",
        **options: Any,
    ) -> Self:
        """Create evenly spaced sets. `sets` is their number, or their names in ascending order."""
        names = _resolve_set_names(sets)
        peaks = np.linspace(*Variable(name, range).range, len(names)).tolist()
        return cls(
            name, range, dict(zip(names, build_partition(peaks, shape), strict=True)), **options
        )

    @classmethod
    def quantile(
        cls,
        name: str,
        values: ArrayLike,
        sets: int | Sequence[str] = 3,
        shape: str = "triangle",
        **options: Any,
    ) -> Self:
        """Create sets whose peaks are at evenly spaced quantiles of `values`."""
        names = _resolve_set_names(sets)
        finite_values = np.asarray(values, dtype=float).ravel()
        finite_values = finite_values[np.isfinite(finite_values)]
        distinct = np.unique(finite_values)
        if len(distinct) < 2:
            raise ValueError(f"{name!r} requires at least two different values to be partitioned.")
        shares = (np.arange(len(names)) + 0.5) / len(names)
        peaks = np.quantile(finite_values, shares)
        if (np.diff(peaks) <= 0).any():  # one value fills several shares
            peaks = np.quantile(distinct, np.linspace(0, 1, len(names)))
        shapes = dict(zip(names, build_partition(peaks.tolist(), shape), strict=True))
        return cls(name, (distinct[0], distinct[-1]), shapes, **options)

    @property
    def is_type2(self) -> bool:
        return any(isinstance(fuzzy_set, IntervalSet) for fuzzy_set in self.sets.values())

    @property
    def terms(self) -> Mapping[str, Any]:
        """The terms that may follow "IS" in a rule, by name. An input also takes "missing"."""
        return self.sets

    def is_missing_term(self, name: str) -> bool:
        return name == MISSING and name not in self.terms

    def get_set(self, name: str) -> FuzzySet:
        return Missing() if self.is_missing_term(name) else self.sets[name]

    def format_value(self, value: Any, digits: int = DIGITS) -> str:
        """Format a decoded value for display: a level, a number, a date, a duration or None."""
        unit = self.encoding.unit
        if value is None or value != value:
            return MISSING
        if self.levels or not isinstance(value, int | float):
            return str(value)
        if unit == "date":
            return format_date(value, self.range[1] - self.range[0])
        return f"{format_value(value, self.range, digits)} {unit}".rstrip()

    @cached_property
    def level_array(self) -> Array:
        """The levels, to be indexed by code. Text and mixed levels stay Python objects."""
        kinds = set(map(type, self.levels))
        return np.array(self.levels, dtype=None if kinds in ({int}, {float}, {bool}) else object)

    def __getitem__(self, name: Any) -> Is:
        """Return the condition "this variable IS `name`"."""
        if str(name) not in self.terms and name != MISSING:
            raise ValueError(f"{self.name!r} has no set {name!r}. {suggest_name(name, self.terms)}")
        return Is(self.name, str(name))

    __iter__ = None  # else Python would iterate by calling __getitem__ with 0, 1, 2, ...

    def equals(self, constant: float, coefficients: Mapping[str, float] | None = None) -> Equals:
        """Return the consequent "this output = `constant` + `coefficients` times the inputs"."""
        return Equals(self.name, Affine(constant, coefficients or {}))

    def __repr__(self) -> str:
        derived = ("range", "sets") if self.levels else ()
        arguments = (
            f"{field.name}={getattr(self, field.name)!r}"
            for field in fields(self)[1:]
            if field.name not in derived and getattr(self, field.name) != field.default
        )
        return f"{type(self).__name__}({', '.join([repr(self.name), *arguments])})"

    def figure(self) -> Any:
        """Return the plot of the sets as a plotly figure."""
        from ..plotting.model_figures import plot_variables

        return plot_variables([self])

    def _repr_html_(self) -> str:
        from ..plotting.html import render_variable

        return render_variable(self)


def _check_range(name: str, ends: Any) -> tuple[float, float]:
    shape = (len(ends),) if isinstance(ends, (tuple, list)) else np.shape(ends)
    if shape != (2,):
        raise ValueError(f"The range of {name!r} must be a pair (low, high); got {ends!r}.")
    label = f"Each end of the range of {name!r}"
    low, high = (check_finite(end, label) for end in ends)
    if not low < high:
        raise ValueError(f"The range of {name!r} must have low < high; got ({low:g}, {high:g}).")
    return low, high


def _check_sets(name: str, sets: Mapping[str, FuzzySet]) -> Mapping[str, FuzzySet]:
    try:
        sets = FrozenDict(sets)
    except (TypeError, ValueError):
        raise ValueError(
            f"The sets of {name!r} need names, as in {{'low': Triangle(0, 0, 5)}}. "
            "For evenly spaced sets, use Variable.even."
        ) from None
    for label, fuzzy_set in sets.items():
        if not isinstance(label, str):
            check_name(label, f"a set of {name!r}")
        if not isinstance(fuzzy_set, FuzzySet):
            raise ValueError(
                f"The set {label!r} of {name!r} must be a shape such as Triangle(0, 5, 10); "
                f"got {fuzzy_set!r}."
            )
    return sets


def _check_levels(name: str, levels: Iterable[Any]) -> tuple[Any, ...]:
    if isinstance(levels, str):  # it would be split into characters
        raise ValueError(f"The levels of {name!r} must be a list; got the string {levels!r}.")
    return tuple(map(to_python_scalar, levels))


def _build_level_sets(name: str, levels: tuple[Any, ...]) -> Mapping[str, FuzzySet]:
    for level in levels:
        # No file format can represent NaN or infinity.
        if not (isinstance(level, (str, int)) or (isinstance(level, float) and isfinite(level))):
            raise ValueError(
                f"A level of {name!r} must be text, a finite number or a boolean; got {level!r}."
            )
    sets = FrozenDict({str(level): Level(code) for code, level in enumerate(levels)})
    if not len(sets) == len(set(levels)) == len(levels):
        raise ValueError(f"The levels of {name!r} must be unique; got {format_list(levels)}.")
    return sets


def _resolve_set_names(sets: int | Sequence[str]) -> list[str]:
    check_ordered(sets, "The names of the sets")
    names = get_set_names(int(sets)) if isinstance(sets, int | np.integer) else list(sets)
    if isinstance(sets, str) or len(set(names)) < len(names):
        raise ValueError(f"sets must be a number or a list of different names; got {sets!r}.")
    return names
