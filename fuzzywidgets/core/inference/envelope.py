"""The aggregated sets of many rows under "max" aggregation, without building their curves.

If the sets have one peak each and follow one another, each is the highest over one run of nodes.
A run has three *segments*: the rising side, the plateau of the cut, and the falling side. On a
segment the aggregated set is a tabulated curve times a factor, so a sum over any of its nodes is a
difference of two running sums. The result is the one that the curves give.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from ..arrays import Array
from .defuzzifiers import BISECTOR_FRACTIONS, interpolate_bisector
from .sorted_search import BinnedSearch, search_slices
from .type_reduction import MOMENT_SCALE

_MAX_SETS = 30  # the work for a row grows with the square of their number
_ROUND_OFF = 1e-12
_MIN_AREA = 1e-305  # below this, the moment may have underflowed
_MAX_MEAN_ERROR = 1e-7  # relative to the span of the nodes


def _is_ascending(values: Array) -> bool:
    return bool((values[1:] >= values[:-1]).all())


class EnvelopeTables:
    """Tables for (sets, nodes) `curves` that are clipped or scaled, if `is_supported` is set."""

    def __init__(self, curves: Array, nodes: Array, widths: Array, is_clipped: bool) -> None:
        self.nodes, self.widths, self._is_clipped = nodes, widths, is_clipped
        self.node_search = BinnedSearch(nodes)
        #: A bound on the round-off in a mean over one node, taken from the running sums.
        self.mean_error = 1e-15 * np.abs(nodes).max() * widths.sum() / widths.min()
        self._order = np.argsort(curves.argmax(axis=1), kind="stable")
        self._curves = curves = curves[self._order]
        self._peaks = curves.argmax(axis=1)
        #: For each pair of sets that overlap, the first node at which the second is higher.
        self._crossings = {
            (i, j): int(np.append(curves[j] > curves[i], True).argmax())
            for i, j in combinations(range(min(len(curves), _MAX_SETS)), 2)
            if np.minimum(curves[i], curves[j]).any()
        }
        self.is_supported = (
            0 < len(curves) <= _MAX_SETS
            and self.mean_error < _MAX_MEAN_ERROR * np.ptp(nodes)
            and all(map(self._has_one_peak, range(len(curves))))
            and all(self._crosses_once(*pair) for pair in self._crossings)
        )

    def _has_one_peak(self, index: int) -> bool:
        curve, peak = self._curves[index], self._peaks[index]
        return curve[peak] > 0 and _is_ascending(curve[: peak + 1]) and _is_ascending(-curve[peak:])

    def _crosses_once(self, first: int, second: int) -> bool:
        """Return whether the two sets cross once, at whichever levels they are cut."""
        if not self._is_clipped:
            ratios = self._ratios[first, second][1]
            return bool((ratios[1:] >= ratios[:-1] * (1 - _ROUND_OFF)).all())
        crossing = self._crossings[first, second]
        is_between = self._peaks[first] <= crossing <= self._peaks[second] + 1
        return is_between and (self._curves[second] >= self._curves[first])[crossing:].all()

    @cached_property
    @np.errstate(divide="ignore", over="ignore")
    def _ratios(self) -> dict[tuple[int, int], tuple[int, Array]]:
        """For each pair, the first node of its union, and from there the ratio of its degrees."""
        ratios = {}
        for i, j in self._crossings:
            (union,) = np.maximum(self._curves[i], self._curves[j]).nonzero()
            ratios[i, j] = union[0], np.abs(self._curves[j, union] / self._curves[i, union])
        return ratios

    @cached_property
    def _plateaus(self) -> tuple[BinnedSearch, Array, Array]:
        """A search that ranks a level, and by set and rank the run of nodes above that level."""
        heights = np.unique(np.append(self._curves, 0))
        starts, stops = [], []
        for curve, peak in zip(self._curves, self._peaks, strict=True):
            starts.append(curve[:peak].searchsorted(heights, "right"))
            stops.append(peak + (-curve[peak:]).searchsorted(-heights))
        return BinnedSearch(heights[1:]), np.array(starts, np.int32), np.array(stops, np.int32)

    @cached_property
    def running_sums(self) -> Array:
        """The (segments, nodes + 1) area + i * moment before each node, scaled and offset.

        Each side is summed from its own tail, where a weakly firing rule clips it.
        """
        moments = MOMENT_SCALE * self.widths * (1 + 1j * self.nodes)
        sums = np.zeros((len(self._curves), 3, len(self.nodes) + 1), complex)
        sums[:, 0, 1:] = (self._curves * moments).cumsum(axis=1)
        sums[:, 1, 1:] = moments.cumsum()
        sums[:, 2, -2::-1] = -(self._curves * moments)[:, ::-1].cumsum(axis=1)
        return sums.reshape(-1, sums.shape[2])

    def split_segments(self, levels: Array) -> tuple[Array, Array]:
        """Return the segments' (segments + 1, rows) first nodes and (segments, rows) factors."""
        levels, switches = levels[self._order], {}
        edges = np.empty((3 * len(levels) + 1, levels.shape[1]), np.int32)
        factors = levels.repeat(3, axis=0)
        if self._is_clipped:
            search, starts, stops = self._plateaus
            ranks = [search.count_entries(level) for level in levels]
            for index, rank in enumerate(ranks):
                edges[3 * index + 1] = starts[index].take(rank)
                edges[3 * index + 2] = stops[index].take(rank)
            factors[0::3] = factors[2::3] = 1
            for (i, j), crossing in self._crossings.items():
                early = np.minimum(starts[j].take(ranks[i]), crossing)
                late = np.maximum(stops[i].take(ranks[j]), crossing)
                switches[i, j] = late + (early - late) * (levels[j] > levels[i])
        else:
            edges[1::3] = edges[2::3] = self._peaks[:, None]
            for (i, j), (first_node, ratios) in self._ratios.items():
                ratio = np.abs(levels[i] / levels[j])  # a degree of -0 would give -inf
                switches[i, j] = first_node + ratios.searchsorted(ratio)
        self._fill_run_edges(edges[::3], switches)
        for inner in (edges[1::3], edges[2::3]):
            np.minimum(np.maximum(inner, edges[:-1:3]), edges[3::3], out=inner)
        return edges, factors

    def _fill_run_edges(self, edges: Array, switches: dict[tuple[int, int], Array]) -> None:
        """Write the node at which each set, or a later one, overtakes all the earlier ones.

        `switches` holds the node from which the second set of a pair is higher than the first.
        """
        edges[0], edges[1:] = 0, len(self.nodes)
        for later in range(1, len(self._curves)):
            overtaking = edges[0]
            for earlier in range(later):
                switch = switches.get((earlier, later), self._support_stops[earlier])
                overtaking = np.maximum(overtaking, switch)
                np.minimum(edges[earlier + 1], overtaking, out=edges[earlier + 1])

    @cached_property
    def _support_stops(self) -> list[int]:
        return [int(curve.nonzero()[0][-1]) + 1 for curve in self._curves]


class Envelope:
    """The aggregated sets for (sets, rows) cut `levels`. A sum is the area + i * any moment."""

    def __init__(self, tables: EnvelopeTables, levels: Array, has_moments: bool = True) -> None:
        self._tables = tables
        self._sums = tables.running_sums if has_moments else tables.running_sums.real.copy()
        self._edges, self._factors = tables.split_segments(levels)
        self._offsets = np.arange(len(self._sums)) * self._sums.shape[1]
        self._start_sums = self._sums.take(self._edges[:-1] + self._offsets[:, None])
        self._stop_sums = self._sums.take(self._edges[1:] + self._offsets[:, None])
        self._segment_sums = self._stop_sums - self._start_sums
        self._segment_sums *= self._factors
        self.total = self._segment_sums.sum(axis=0)

    def _accumulate(self, direction: int) -> Array:
        """Return the sum of the segments before each one, counted in `direction`, 1 or -1."""
        sums = np.empty_like(self._segment_sums)
        sums[::direction][0] = 0
        for previous, index in pairwise(range(len(sums))[::direction]):  # faster than `cumsum`
            np.add(sums[previous], self._segment_sums[previous], out=sums[index])
        return sums

    @cached_property
    def _sums_before(self) -> Array:
        return self._accumulate(1)

    @cached_property
    def _sums_after(self) -> Array:
        return self._accumulate(-1)

    def sum_side(self, nodes: Array, rows: Array, side: int) -> Array:
        """Return the sum of `rows` before their `nodes` (`side` -1), or from those onwards (1)."""
        is_past = self._edges[1:-1].take(rows, 1) <= nodes.astype(np.int32)
        segments = is_past.sum(axis=0, dtype=np.uint8).astype(np.intp)
        indices = segments * len(self.total) + rows
        sums = self._sums.take(self._offsets.take(segments) + nodes)
        if side < 0:
            whole, part = self._sums_before, sums - self._start_sums.take(indices)
        else:
            whole, part = self._sums_after, self._stop_sums.take(indices) - sums
        return whole.take(indices) + part * self._factors.take(indices)

    def compute_bisector(self) -> Array:
        """Requires sums without moments."""
        areas, areas_before = self._sums.ravel(), self._sums_before
        targets, row_count = BISECTOR_FRACTIONS * self.total, len(self.total)
        segments = (areas_before[1:, None] < targets).sum(axis=0, dtype=np.uint8).astype(np.intp)
        indices, offsets = segments * row_count + np.arange(row_count), self._offsets[segments]
        targets -= areas_before.take(indices)
        targets = self._start_sums.take(indices) + targets / self._factors.take(indices)
        starts = offsets + self._edges.take(indices)
        stops = np.maximum(offsets + self._edges[1:].take(indices), starts + 1)
        cells = search_slices(areas, starts, stops, targets)
        fractions = (targets - areas[cells]) / (areas[cells + 1] - areas[cells])
        values = interpolate_bisector(
            self._tables.nodes, self._tables.widths, cells - offsets, fractions
        )
        return np.where(self.total > 0, values, np.nan)


def iterate_end_points(tables: Sequence[EnvelopeTables], levels: Array) -> Array:
    """Return the (2, rows) Karnik-Mendel end points, for the two bounds' `tables` and `levels`."""
    lower, upper = map(Envelope, tables, levels)
    total, search = lower.total + upper.total, tables[0].node_search
    ends = np.tile(total.imag / total.real, (2, 1))
    for means, sign, keep_best in zip(ends, (-1, 1), (np.fmin, np.fmax), strict=True):
        (rows,) = (total.real > 0).nonzero()
        margin = sign * tables[0].mean_error  # so that a dominant node is not selected again
        switches = search.count_entries(means[rows] + margin)
        while len(rows):
            sums = upper.sum_side(switches, rows, sign) + lower.sum_side(switches, rows, -sign)
            mean = np.where(sums.real > _MIN_AREA, sums.imag / sums.real, np.nan)
            means[rows] = best = keep_best(means[rows], mean)
            previous, switches = switches, search.count_entries(best + margin)
            (active,) = (switches != previous).nonzero()
            rows, switches = rows[active], switches[active]
    return ends
