"""Mamdani outputs: implication, aggregation and defuzzification of the consequent sets."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Array
from ..inference import type_reduction
from ..inference.aggregation import OutputCurves
from ..inference.context import InferenceContext
from ..inference.defuzzifiers import DEFUZZIFIERS
from ..inference.quadrature import get_area_nodes, get_peak_nodes
from ..membership.lines import is_singleton
from ..operators import AGGREGATIONS, T_NORMS, GroupReducer
from ..rules import Consequent, Equals, Is, apply_modifiers, get_set_reference, strip_negation
from ..storage.rule_base import RuleBase
from .base import Memo, OutputModel
from .mamdani_explanation import MamdaniExplanation
from .output import Output
from .result import Attribution, OutputResult, normalize_columns

_ROUND_OFF = 1e-15  # relative to the output's range


def _get_quadrature(output: Output) -> tuple[Array, Array]:
    """Return the nodes at which `output` is sampled, and their widths."""
    sets, (low, high) = list(output.sets.values()), output.range
    if all(map(is_singleton, sets)):
        nodes = np.unique([knot for fuzzy_set in sets for knot in fuzzy_set.get_knots()] or [low])
        return nodes, np.ones(len(nodes))
    if output.grid:
        nodes = output.grid.get_nodes(low, high)
        widths = np.full(len(nodes), nodes[1] - nodes[0])
        if output.grid.placement == "trapezoid":
            widths[[0, -1]] /= 2
        return nodes, widths
    uses_area = output.defuzzifier in ("centroid", "bisector")
    return (get_area_nodes if uses_area else get_peak_nodes)(sets, low, high)


@np.errstate(all="ignore")
def _sample_curves(
    output: Output,
    cut_consequents: tuple[Consequent, ...],
    max_level: float,
    alphas: tuple[float, ...],
    bound_count: int,
    nodes: Array | None = None,
) -> OutputCurves:
    """Sample the set of each cut. Curves at other `nodes` than the output's cannot defuzzify."""
    nodes, widths = _get_quadrature(output) if nodes is None else (nodes, 0 * nodes)
    indices: dict[Consequent, int] = {}
    cut_curves = np.array([indices.setdefault(c, len(indices)) for c in cut_consequents], np.intp)
    degrees, planes = (
        np.empty((len(alphas), bound_count, len(indices), len(nodes))),
        np.array(alphas),
    )
    for consequent, index in indices.items():
        fuzzy_set = output.sets[get_set_reference(consequent).set]
        degrees[:, :, index] = apply_modifiers(fuzzy_set.compute_degrees(nodes, planes), consequent)
    operators = output.implication, output.aggregation, output.defuzzifier, output.reduction
    return OutputCurves(degrees, nodes, widths, cut_curves, max_level, planes, *operators)


#: Systems that differ only in their inputs or weights share their curves, and so their tables.
_get_shared_curves = lru_cache(maxsize=8)(_sample_curves)


def allows_strength_above_one(output: Output) -> bool:
    """Return whether the operators of `output` are defined for a weighted strength above 1."""
    return output.implication == "min" or (
        output.implication == "product" and output.aggregation in ("max", "sum", "bounded-sum")
    )


class MamdaniModel(OutputModel, kind="mamdani"):
    """Computes the level of each cut from the firing, and leaves the sets to `curves`."""

    explanation_class = MamdaniExplanation
    options = {
        "implication": T_NORMS,
        "aggregation": AGGREGATIONS,
        "defuzzifier": DEFUZZIFIERS,
        "reduction": type_reduction.REDUCTIONS,
        "grid": (),
    }
    option_labels = {
        "implication": "Implication",
        "aggregation": "Aggregation",
        "defuzzifier": "Defuzzifier",
        "reduction": "Type reduction",
    }

    def __init__(
        self,
        output: Output,
        rule_base: RuleBase,
        context: InferenceContext,
        nodes: Array | None = None,
    ) -> None:
        super().__init__(output, rule_base, context)
        entry_sets = [
            c if output.hedged == "set" else Is(output.name, get_set_reference(c).set)
            for c in self.consequents
        ]
        # Under max only the highest cut of a set matters, so its entries share one cut.
        self._is_max = output.aggregation == "max"
        entries_by_set: dict[Consequent, list[int]] = {}
        for entry, consequent in enumerate(entry_sets):
            entries_by_set.setdefault(consequent, []).append(entry)
        self._entries_by_curve = list(entries_by_set.values())
        self._reducer = GroupReducer(self._entries_by_curve)
        self._caps_strengths = (self.weights > 1).any() and not allows_strength_above_one(output)
        max_level = self.compute_strengths(np.ones((1, 1, self.rule_count, 1))).max(initial=1)
        cuts = tuple(entries_by_set if self._is_max else entry_sets)
        key = output, cuts, max_level, tuple(context.alphas.tolist()), context.bound_count
        self.curves = _get_shared_curves(*key) if nodes is None else _sample_curves(*key, nodes)
        self.nodes, self.widths = self.curves.nodes, self.curves.widths

    @property
    def entries_by_cut(self) -> list[list[int]]:
        """For each cut, the entries whose highest strength is its level."""
        return self._entries_by_curve if self._is_max else [[e] for e in range(len(self.rules))]

    def resample(self, nodes: Array) -> MamdaniModel:
        """Return a model for `aggregate` at other `nodes`. It cannot defuzzify."""
        return MamdaniModel(self.output, self.rule_base, self.context, nodes)

    @classmethod
    def check_consequent(cls, output: Output, consequent: Consequent) -> None:
        if isinstance(strip_negation(consequent), Equals):
            super().check_consequent(output, consequent)

    @classmethod
    def check_context(cls, output: Output, context: InferenceContext) -> None:
        name, singleton_flags = output.name, set(map(is_singleton, output.sets.values()))
        if len(singleton_flags) > 1:
            raise ValueError(
                f"The Mamdani output {name!r} mixes singletons, which have no area, with other "
                "sets. Make them narrow triangles, or make every set a singleton."
            )
        if True in singleton_flags and output.defuzzifier == "bisector":
            raise ValueError(f"The singletons of {name!r} have no area for a bisector to halve.")
        if output.defuzzifier != "centroid" and context.is_type2:
            raise ValueError(f"With type-2 sets, {name!r} must be defuzzified by centroid.")

    @property
    def cost(self) -> int:
        return len(self.nodes)

    @property
    def batch_cost(self) -> int:
        return 0 if self.curves.is_tabulated else self.cost

    @cached_property
    def _entry_curves(self) -> Array:
        indices = np.empty(len(self.consequents), np.intp)
        for curve, entries in enumerate(self._entries_by_curve):
            indices[entries] = curve
        return indices

    @cached_property
    def empty_sets(self) -> list[str]:
        heights = self.curves.degrees.max(axis=(0, 1, 3))[self._entry_curves].tolist()
        pairs = zip(self.consequents, heights, strict=True)
        return list(dict.fromkeys(get_set_reference(c).set for c, height in pairs if not height))

    def compute_strengths(self, firing: Array) -> Array:
        strengths = super().compute_strengths(firing)
        return np.minimum(strengths, 1.0) if self._caps_strengths else strengths

    def compute_cuts(self, firing: Array) -> Array:
        """Return the (planes, bounds, cuts, rows) levels of the cuts."""
        if len(self.curves.cut_curves) == len(self.rules):
            return self.compute_strengths(firing)
        if self._is_weighted and not (self._hedged_entries or self._caps_strengths):
            return self._reducer.reduce(np.maximum, self.select_entries(firing), self.weights)
        return self._reducer.reduce(np.maximum, self.compute_strengths(firing))

    def aggregate(self, firing: Array) -> Array:
        """Return the (planes, bounds, nodes, rows) aggregated set."""
        return self.curves.aggregate(self.compute_cuts(firing))

    def evaluate(self, firing: Array, encoded: Array) -> OutputResult:
        return self._build_result(self.curves.defuzzify(self.compute_cuts(firing)))

    def reevaluate(self, firing: Array, encoded: Array, memo: Memo) -> OutputResult:
        """A row's value depends only on its cuts, so it is kept where those are unchanged."""
        cuts = self.compute_cuts(firing)
        old_curves, old_cuts, old_values = memo.get((self.output.name, "cuts"), (None,) * 3)
        if old_curves is self.curves and old_cuts.shape == cuts.shape:
            values = old_values.copy()
            if len(rows := np.flatnonzero((cuts != old_cuts).any(axis=(0, 1, 2)))):
                values[rows] = self.curves.defuzzify(cuts.take(rows, -1))
        else:
            values = self.curves.defuzzify(cuts)
        own_cuts = cuts.copy() if np.may_share_memory(cuts, firing) else cuts
        memo[self.output.name, "cuts"] = self.curves, own_cuts, values
        return self._build_result(values.copy())

    def _build_result(self, values: Array) -> OutputResult:
        low, high = self.output.range
        if low < 0 < high:  # where the two halves cancel, round-off would give 2e-16
            values[np.abs(values) < _ROUND_OFF * (high - low)] = 0
        return self.build_numeric_result(values, np.isfinite(values))

    @property
    def has_interval(self) -> bool:
        return self.output.defuzzifier == "centroid"

    def compute_interval(self, firing: Array, encoded: Array) -> Array:
        return self.curves.compute_interval(self.compute_cuts(firing))

    def attribute(self, firing: Array, encoded: Array) -> Attribution:
        """Assign each node of the aggregated set to the entries that determine its height."""
        strengths, cuts = self.compute_strengths(firing), self.compute_cuts(firing)
        values = self.curves.defuzzify(cuts)
        masses = self.curves.aggregate(cuts) * self.widths[:, None]
        node_shares = type_reduction.compute_shares(
            self.nodes[:, None], masses, self.context.alphas, self.output.reduction
        ).T
        upper = strengths[0, -1]
        # (ranks, rows): each row's entries by descending strength, as far as any row has one fire.
        fired_count = np.count_nonzero(upper, axis=0).max()
        fired = np.argsort(-upper, axis=0, kind="stable")[:fired_count]
        rows = np.arange(len(encoded))
        sets = self.curves.degrees.take(self._entry_curves[fired], 2)
        imply = T_NORMS[self.output.implication]
        heights = imply(sets, strengths[:, :, fired, rows, None]).sum(axis=(0, 1))
        if self._is_max and len(fired):  # of the sets that tie at a node, the strongest takes it
            heights = heights.argmax(axis=0) == np.arange(len(fired))[:, None, None]
        owned = normalize_columns(heights) * node_shares
        shares, contributions = np.zeros((2, *upper.shape))
        shares[fired, rows], contributions[fired, rows] = owned.sum(axis=2), owned @ self.nodes
        if self.output.defuzzifier != "centroid":
            contributions = shares * np.nan_to_num(values)
        return self.sum_by_rule(self._build_result(values), shares, contributions[:, None])
