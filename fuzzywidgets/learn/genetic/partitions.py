"""Evolvable Ruspini partitions, parameterised by knots on a grid of round numbers.

Between each pair of knots one set falls from 1 to 0 while the next rises, so the sets are ordered
and cover the axis for any knots. The search scores the same rounded values that the system prints.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.membership import Ramp, Trapezoid, Triangle
from ...core.membership.base import FuzzySet, Scaled, Shape
from ...core.membership.partitions import get_set_names
from ...core.membership.type2 import IntervalSet
from ...core.variables import Variable
from ..rounding import round_points, round_to_resolution
from ..sample import TrainingSample
from . import tuning

MAX_QUANTILE_ROWS = 5000  # more rows would not move a quantile by one grid step


@dataclass(frozen=True)
class KnotPartition:
    """An initial `variable`, with its `genes` and the indices of those that may change.

    The genes are the knots, as non-decreasing indices into `grid`, then one for each set: the
    number of steps by which the height of its type-2 lower bound is below 1.
    """

    variable: Variable
    grid: Array
    genes: tuple[int, ...]
    movable_genes: tuple[int, ...]
    uncertainty: float
    _cache: dict[tuple[int, ...], Variable] = field(default_factory=dict, init=False)

    @property
    def knot_count(self) -> int:
        return 2 * len(self.variable.sets) - 2

    def build_variable(self, genes: tuple[int, ...]) -> Variable:
        """Return the variable for `genes`. Sets with unchanged genes are reused."""
        if genes == self.genes:
            return self.variable
        if genes not in self._cache:
            sets, count = dict(self.variable.sets), self.knot_count
            knots = self.grid[list(genes[:count])].tolist()
            moved = build_sets(knots, self.uncertainty, genes[count:])
            for index, name in enumerate(sets):
                if any(genes[i] != self.genes[i] for i in _list_set_genes(index, len(sets))):
                    sets[name] = moved[index]
            self._cache[genes] = replace(self.variable, sets=sets)
        return self._cache[genes]

    @property
    def scaling(self) -> tuple[float, float]:
        """A centre and a scale that keep the grid points distinct in float32."""
        steps = np.sort(np.diff(self.grid))
        return self.grid[len(self.grid) // 2], steps[len(steps) // 2]


@np.errstate(over="ignore")
def standardize_values(values: Array, centre: Any, scale: Any) -> Array:
    return np.clip((values - centre) / scale, -1e18, 1e18)


def _list_set_genes(index: int, set_count: int) -> list[int]:
    """Return the indices of the knots and of the height that define set `index`."""
    knot_count = 2 * set_count - 2
    return [*range(max(2 * index - 2, 0), min(2 * index + 2, knot_count)), knot_count + index]


def _list_movable_genes(
    names: Sequence[str], locked: Collection[str], uncertainty: float
) -> tuple[int, ...]:
    count = len(names)
    fixed = {i for k, name in enumerate(names) if name in locked for i in _list_set_genes(k, count)}
    return tuple(i for i in range((3 if uncertainty else 2) * count - 2) if i not in fixed)


def build_sets(
    knots: Sequence[float], uncertainty: float, height_steps: Sequence[int]
) -> list[FuzzySet]:
    """Return the sets that `knots` define: interval type-2 if `uncertainty` > 0."""
    if not uncertainty:
        return list(_build_shapes(knots, knots))
    early, late = [], []
    for start, end in zip(knots[::2], knots[1::2], strict=True):
        margin = uncertainty * (end - start)
        early += [start, round_to_resolution(end - margin, margin / 1e4)]
        late += [round_to_resolution(start + margin, margin / 1e4), end]
    lowers = [
        Scaled(shape, round(1 - tuning.HEIGHT_STEP * steps, 6)) if steps else shape
        for shape, steps in zip(_build_shapes(late, early), height_steps, strict=True)
    ]
    return list(map(IntervalSet, lowers, _build_shapes(early, late)))


def _build_shapes(rises: Sequence[float], falls: Sequence[float]) -> list[Shape]:
    corners = zip(rises[::2], rises[1::2], falls[2::2], falls[3::2], strict=False)
    inner = [Triangle(a, b, d) if b == c else Trapezoid(a, b, c, d) for a, b, c, d in corners]
    return [Ramp(falls[1], falls[0]), *inner, Ramp(rises[-2], rises[-1])]


def build_grid(sample: TrainingSample, index: int, importance: Array) -> Array:
    """Return round numbers near evenly spaced quantiles; none if column `index` is constant.

    The grid ends short of the extreme values, so that no set describes only outliers. Those ends,
    and any further points in the tails, are quantiles by `importance`, which resolve a rare class.
    """
    low, high = sample.extremes[:2, index].tolist()
    if not low < high:
        return np.empty(0)
    known: Sequence[int] | Array = range(len(sample.rows))
    if sample.has_missing_values(index):
        known = np.flatnonzero(~np.isnan(sample.get_column(index)))
    rows = np.asarray(known[:: math.ceil(len(known) / MAX_QUANTILE_ROWS)])
    rows = rows[np.argsort(sample.get_column(index, rows))]
    values = sample.get_column(index, rows)

    def compute_quantiles(masses: Array, shares: Array) -> Array:
        cumulative = np.cumsum(masses[rows])
        return values[np.searchsorted(cumulative, shares * cumulative[-1])]

    shares = np.arange(1, tuning.GRID_STEP_COUNT) / tuning.GRID_STEP_COUNT
    ends = compute_quantiles(importance, np.array([tuning.GRID_TAIL, 1 - tuning.GRID_TAIL]))
    inner = compute_quantiles(sample.weights, shares)
    octiles = compute_quantiles(importance, np.arange(1, 8) / 8)
    points = np.unique([*inner, *ends, *octiles[(octiles < inner[0]) | (octiles > inner[-1])]])
    if len(points) < tuning.GRID_STEP_COUNT / 2:  # heavy ties: add quantiles of the distinct values
        distinct = np.union1d(values, [low, high])
        points = np.union1d(points, distinct[(shares[::2] * len(distinct)).astype(int)])
    return np.unique(round_points(points, 1 / 3.7, low, high))


def create_partition(
    variable: Variable, grid: Array, n_sets: int, uncertainty: float, evolve: bool
) -> KnotPartition:
    """Return triangles that peak at evenly spaced quantiles, at most one per `grid` point."""
    n_sets = min(n_sets, len(grid))
    # The outer peaks are inset, for robustness to outliers.
    inset = min(len(grid) // 16, (len(grid) - n_sets) // 2)
    peaks = np.rint(np.linspace(inset, len(grid) - 1 - inset, n_sets)).astype(int)
    knots = peaks.repeat(2)[1:-1]
    names, height_steps = get_set_names(n_sets), (0,) * n_sets
    sets = zip(names, build_sets(grid[knots].tolist(), uncertainty, height_steps), strict=True)
    movable = _list_movable_genes(names, () if evolve else names, uncertainty)
    variable = replace(variable, sets=dict(sets))
    return KnotPartition(variable, grid, (*knots.tolist(), *height_steps), movable, uncertainty)


def infer_partition(
    variable: Variable, grid: Array, uncertainty: float, locked: Collection[str]
) -> KnotPartition | None:
    """Return `variable` as a partition, or None if knots cannot represent its sets."""
    uppers = [fuzzy_set.bounds[1] for fuzzy_set in variable.sets.values()]
    if variable.clamp or len(uppers) < 2 or {*map(type, uppers)} - {Ramp, Triangle, Trapezoid}:
        return None
    knots = [
        foot
        for falling, rising in pairwise(uppers)
        for foot in (min(rising.get_knots()), max(falling.get_knots()))
    ]
    steps = np.diff(knots)
    if (steps < 0).any() or not steps[::2].all():
        return None
    lowers = [fuzzy_set.bounds[0] for fuzzy_set in variable.sets.values()]
    heights = np.array([lower.height if isinstance(lower, Scaled) else 1 for lower in lowers])
    height_steps = np.rint((1 - heights) / tuning.HEIGHT_STEP).astype(int)
    height_steps = height_steps.clip(0, tuning.MAX_HEIGHT_STEPS).tolist()
    # Compare corners, since a Trapezoid may equal a Triangle.
    pairs = zip(variable.sets.values(), build_sets(knots, uncertainty, height_steps), strict=True)
    if any(getattr(a, "corners", a) != getattr(b, "corners", b) for a, b in pairs):
        return None
    grid = np.union1d(grid, knots)
    movable = _list_movable_genes(list(variable.sets), locked, uncertainty)
    genes = (*np.searchsorted(grid, knots).tolist(), *height_steps)
    return KnotPartition(variable, grid, genes, movable, uncertainty)
