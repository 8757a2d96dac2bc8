"""The values that satisfy a condition, in the variable's units: "above about 15"."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..core.arrays import Array
from ..core.data.encoding import Encoding
from ..core.inference.quadrature import get_drawing_nodes
from ..core.membership.base import FuzzySet
from ..core.operators import apply_hedges
from ..core.variables import Variable
from .rounding import round_to_scale

_SAMPLE_COUNT = 400


def describe_set(
    variable: Variable, name: str, hedges: Sequence[str] = (), is_negated: bool = False
) -> str:
    """Describe where a numeric variable's condition has at least half of its maximum degree.

    A type-2 set is measured midway between its bounds. A level, and "missing", give "".
    """
    if variable.levels or name not in variable.sets:
        return ""
    axis = variable.range, variable.encoding.unit
    return _describe_condition(variable.sets[name], *axis, tuple(hedges), is_negated)


@lru_cache(maxsize=1024)  # Many rules share each set.
def _describe_condition(
    fuzzy_set: FuzzySet,
    extent: tuple[float, float],
    unit: str,
    hedges: tuple[str, ...],
    is_negated: bool,
) -> str:
    variable, (low, high) = Variable("x", extent, encoding=Encoding(unit=unit)), extent
    knots = np.unique(fuzzy_set.get_knots())
    # The second grid resolves a set that is narrow relative to the range.
    x = np.union1d(
        get_drawing_nodes([fuzzy_set], variable.range, _SAMPLE_COUNT),
        np.linspace(knots[0], knots[-1], _SAMPLE_COUNT).clip(low, high),
    )
    degrees = apply_hedges(np.atleast_2d(fuzzy_set(x)), hedges).mean(axis=0)
    margins = degrees - (degrees.max() / 2 or 1)
    is_inside = (margins >= 0) != is_negated
    starts = np.flatnonzero(np.diff(is_inside))
    if not len(starts):
        return f"{'any' if is_inside[0] else 'no'} value in its range"
    fractions = margins[starts] / (margins[starts] - margins[starts + 1])
    crossings = x[starts] + fractions * (x[starts + 1] - x[starts])
    texts = _format_crossings(variable, crossings, knots)
    ends = [None] * bool(is_inside[0]) + texts + [None] * bool(is_inside[-1])
    words = ("before", "after") if variable.encoding.unit == "date" else ("below", "above")
    intervals = zip(ends[::2], ends[1::2], strict=True)
    return " or ".join(_format_interval(start, end, *words) for start, end in intervals)


def _format_crossings(variable: Variable, crossings: Array, knots: Array) -> list[str]:
    """Round to the precision that the set's own width suggests."""
    range_width = variable.range[1] - variable.range[0]
    scale = min(float(np.ptp(knots)) or range_width / 100, range_width)
    scale = max(np.diff(crossings).min(initial=scale), scale / 100)
    # Each value keeps two digits of its own, since a shoulder may extend over a long tail.
    scales = np.clip(np.abs(crossings), scale / 1000, scale)
    is_date = variable.encoding.unit == "date"
    rounded = crossings if is_date else map(round_to_scale, crossings, scales)
    return [variable.format_value(float(value), digits=8) for value in rounded]


def _format_interval(start: str | None, end: str | None, below: str, above: str) -> str:
    if start is None or end is None:
        return f"{below} about {end}" if start is None else f"{above} about {start}"
    return f"about {start}" if start == end else f"about {start} to {end}"
