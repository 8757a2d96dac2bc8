"""The trace of one row's inference, in terms that do not depend on the output kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..arrays import Array

MAX_TRACED_ITEMS = 6  # rules or classes in one step
Line = tuple[str, str]  # a subject, and its equation


@dataclass(frozen=True)
class TraceStep:
    """One stage of inference: its `title`, a `note` on what it does, and its equations."""

    title: str
    note: str
    lines: list[Line]


class Series(NamedTuple):
    """What a glyph represents, which determines its colour. `number` is a set or class index."""

    role: Literal["set", "class", "output", "value", "gain", "loss"]
    number: int = 0


class SetGlyph(NamedTuple):
    """A set's (bounds, points) `outline` over `x`, and the `active` part of it."""

    x: Array
    outline: Array
    active: Array
    series: Series


class StemGlyph(NamedTuple):
    """A `height` at the value `x`. The stem of a singleton set has an outline of height 1."""

    x: float
    height: float
    series: Series
    is_singleton: bool = False


class StemsGlyph(NamedTuple):
    """The `heights` of many rules at their values `x`."""

    x: Array
    heights: Array


class BarGlyph(NamedTuple):
    """A horizontal bar. One that can extend to either side has a baseline at `start`."""

    start: float
    end: float
    series: Series
    has_baseline: bool = False


Glyph = SetGlyph | StemGlyph | StemsGlyph | BarGlyph


class RuleTrace(NamedTuple):
    """What one rule contributes to an output. `bounds` is a lower and an upper number in `unit`."""

    glyphs: Sequence[Glyph]
    label: str
    bounds: tuple[float, float] | None = None
    unit: str = ""


class Waterfall(NamedTuple):
    """The running `totals` of the score called `name`: the intercept, then one after each rule.

    `probability` is the class that the score belongs to and its probability, if there is one.
    """

    name: str
    rules: list[int]
    totals: Array
    probability: tuple[Any, float] | None

    def get_span(self, rule: int) -> tuple[float, float]:
        """Return the running total before and after `rule`."""
        step = self.rules.index(rule)
        return float(self.totals[step]), float(self.totals[step + 1])


def get_base_plane(degrees: Array) -> Array:
    """Return (1 or 2, points) degrees: a type-1 curve, or the bounds on the lowest alpha plane."""
    return degrees[None] if degrees.ndim == 1 else degrees[0]
