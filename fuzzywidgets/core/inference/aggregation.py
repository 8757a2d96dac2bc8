"""`OutputCurves`: Mamdani inference from the levels at which the sampled sets are cut."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..operators import AGGREGATIONS, T_NORMS, make_in_place
from . import type_reduction
from .defuzzifiers import DEFUZZIFIERS
from .envelope import Envelope, EnvelopeTables, iterate_end_points
from .maxima import MaximumTables
from .moments import MomentTables, tabulate_moments
from .type_reduction import MOMENT_SCALE

_BLOCK_SIZE = 2**16  # array elements that fit in the CPU cache
_MIN_TABULATED_SAMPLES = 10_000  # rows times nodes; below this, building the curves is faster


def _map_row_blocks(function: Callable[[Array], Array], cuts: Array, row_size: int) -> Array:
    """Apply `function` to blocks of rows, the last axis. A row takes `row_size` array elements."""
    size = max(_BLOCK_SIZE // row_size, 32)
    blocks = (cuts[..., start : start + size] for start in range(0, cuts.shape[-1] or 1, size))
    return np.concatenate(list(map(function, blocks)), axis=-1)


@dataclass(frozen=True, eq=False)
class OutputCurves:
    """An output's consequent sets, sampled at `nodes` that have the quadrature weights `widths`.

    A *curve* is a sampled set, and a *cut* is one application of the implication to it. Methods
    take the (planes, bounds, cuts, rows) levels of the `cuts`, none of which exceeds `max_level`.

    Attributes
    ----------
    degrees : (planes, bounds, curves, nodes) array
    cut_curves : (cuts,) array
        The index of each cut's curve. Under "max" aggregation, each curve has one cut.
    """

    degrees: Array
    nodes: Array
    widths: Array
    cut_curves: Array
    max_level: float
    alphas: Array
    implication: str
    aggregation: str
    defuzzifier: str
    reduction: str

    @cached_property
    def _supports(self) -> list[slice]:
        """For each curve, the slice of nodes outside which it is 0."""
        nonzero = map(np.flatnonzero, self.degrees.max(axis=(0, 1)))
        return [slice(nodes[0], nodes[-1] + 1) if len(nodes) else slice(0, 0) for nodes in nonzero]

    @cached_property
    def _node_moments(self) -> Array:
        return MOMENT_SCALE * self.widths * (1 + 1j * self.nodes)

    @cached_property
    def _tables(self) -> MomentTables | MaximumTables | None:
        """The tables that defuzzify type-1 cuts, if any fit the operators and the curves."""
        if self.degrees.shape[1] == 2:
            return None
        curves, operators = self.degrees[0, 0], (self.implication, self.aggregation)
        if MaximumTables.supports(len(curves), *operators, self.defuzzifier):
            return MaximumTables(curves, self.nodes, self.implication, self.defuzzifier)
        if self.defuzzifier != "centroid":
            return None
        return tabulate_moments(
            curves, self.cut_curves, self.nodes, self.widths, *operators, self.max_level
        )

    @cached_property
    def _envelope_tables(self) -> list[list[EnvelopeTables]]:
        """The tables of each plane and bound. The list is empty unless all are supported."""
        has_operators = self.aggregation == "max" and self.implication in ("min", "product")
        if not (has_operators and self.defuzzifier in ("centroid", "bisector")):
            return []
        arguments = self.nodes, self.widths, self.implication == "min"
        planes = [[EnvelopeTables(bound, *arguments) for bound in plane] for plane in self.degrees]
        return planes if all(t.is_supported for plane in planes for t in plane) else []

    @property
    def is_tabulated(self) -> bool:
        """Whether `defuzzify` takes many rows without building their curves."""
        return bool(self._tables or self._envelope_tables)

    def aggregate(self, cuts: Array) -> Array:
        """Return the (planes, bounds, nodes, rows) aggregated set."""
        imply = T_NORMS[self.implication]
        if cuts.shape[-1] == 1 and self.aggregation == "max" and cuts.size:  # a controller's row
            return np.maximum.reduce(imply(self.degrees, cuts), 2)[..., None]
        join = make_in_place(AGGREGATIONS[self.aggregation])
        aggregated = np.zeros((*cuts.shape[:2], len(self.nodes), cuts.shape[-1]))
        for cut in np.flatnonzero(cuts.any(axis=(0, 1, 3))):
            curve = self.cut_curves[cut]
            support = self._supports[curve]
            implied = imply(self.degrees[:, :, curve, support, None], cuts[:, :, None, cut])
            join(aggregated[:, :, support], implied, out=aggregated[:, :, support])
        return aggregated

    def defuzzify(self, cuts: Array) -> Array:
        """Return the value of each row; NaN where its aggregated set is 0."""
        if cuts.shape[-1] * len(self.nodes) < _MIN_TABULATED_SAMPLES:
            return self._defuzzify_samples(cuts)
        if self._tables:
            return self._tables.defuzzify(cuts[0, 0])
        if self._envelope_tables:
            return _map_row_blocks(self._defuzzify_envelopes, cuts, 3 * cuts.shape[2])
        return _map_row_blocks(self._defuzzify_samples, cuts, len(self.nodes))

    def _defuzzify_samples(self, cuts: Array) -> Array:
        aggregated = self.aggregate(cuts)
        if aggregated.shape[1] == 1:
            return DEFUZZIFIERS[self.defuzzifier](aggregated[0, 0], self.nodes, self.widths)
        if self.reduction == "karnik-mendel" and aggregated[:, 0, 0].size == 1:  # a closed loop
            lower, upper = aggregated[0, 0, :, 0], aggregated[0, 1, :, 0]
            left, right = type_reduction.search_end_points(self._node_moments, lower, upper)
            return np.array([(left + right) / 2])
        if self.reduction == "karnik-mendel":
            left, right = self._find_end_points(aggregated)
            return type_reduction.average_means((left + right) / 2, self.alphas)
        both = aggregated[:, 0] + aggregated[:, 1]
        means = (self.widths * self.nodes) @ both / (self.widths @ both)
        return type_reduction.average_means(means, self.alphas)

    def _find_end_points(self, aggregated: Array) -> tuple[Array, Array]:
        masses = aggregated * self._node_moments.real[:, None]
        return type_reduction.compute_end_points(self.nodes[:, None], masses)

    def _defuzzify_envelopes(self, cuts: Array) -> Array:
        if self.defuzzifier == "bisector":
            return Envelope(
                self._envelope_tables[0][0], cuts[0, 0], has_moments=False
            ).compute_bisector()
        means = []
        for tables, levels in zip(self._envelope_tables, cuts, strict=True):
            if len(levels) == 2 and self.reduction == "karnik-mendel":
                means.append(iterate_end_points(tables, levels).mean(axis=0))
            else:
                total = np.sum([e.total for e in map(Envelope, tables, levels)], axis=0)
                means.append(total.imag / total.real)
        return type_reduction.average_means(np.array(means), self.alphas)

    def compute_interval(self, cuts: Array) -> Array:
        """Return the (rows, 2) minimum and maximum centroid."""
        if cuts.shape[1] == 1:
            return np.stack([self.defuzzify(cuts)] * 2, axis=1)
        if cuts.shape[-1] * len(self.nodes) >= _MIN_TABULATED_SAMPLES and self._envelope_tables:
            ends = _map_row_blocks(
                lambda block: np.array(list(map(iterate_end_points, self._envelope_tables, block))),
                cuts,
                3 * cuts.shape[2],
            )
        else:
            ends = _map_row_blocks(
                lambda block: np.stack(self._find_end_points(self.aggregate(block)), axis=1),
                cuts,
                len(self.nodes),
            )
        return type_reduction.average_means(ends, self.alphas).T
