"""Lowering of a Mamdani output's implication, aggregation and defuzzification."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import Array
from ....core.inference.moments import tabulate_moments
from ....core.operators import AGGREGATIONS, T_NORMS
from ....core.outputs.mamdani import MamdaniModel
from ....core.rules import Consequent, Is, apply_modifiers, get_set_reference
from ..tracing import (
    Operand,
    Symbol,
    UntraceableError,
    divide_if_positive,
    interpolate,
    look_up,
    reduce_op,
    run_loop,
    select,
    to_symbol,
    trace_formula,
)
from .exact_centroid import lower_exact_centroid
from .firing import join_degrees

Defuzzified = tuple[Symbol, Operand]  # the value, and whether it is defined
_MAX_TABLE_GROWTH = 4  # the size of the moment tables, relative to that of the sampled curves
#: Of the nodes at which the set is highest, these defuzzifiers take the first of the lowest rank.
_MAXIMUM_RANKS: dict[str, Callable[[Any], Any]] = {
    "som": lambda x: x,
    "lom": lambda x: -x,
    "som-magnitude": abs,
    "lom-magnitude": lambda x: -abs(x),
}


class Samples(NamedTuple):
    """`size` nodes, and a function from an index to the node and the aggregated set's height."""

    size: int
    sample: Callable[[Symbol], tuple[Symbol, Symbol]]


class AggregatedSet:
    """The cuts of one output, as in `MamdaniModel`: each has a level and the index of its curve."""

    def __init__(self, model: MamdaniModel, strengths: dict[int, Symbol]) -> None:
        self.model, self.output = model, model.output
        groups: dict[Consequent, list[Symbol]] = {}
        for entry, strength in strengths.items():
            consequent = model.consequents[entry]
            if self.output.hedged != "set":
                consequent = Is(self.output.name, get_set_reference(consequent).set)
            groups.setdefault(consequent, []).append(strength)
        if self.output.aggregation == "max":
            groups = {key: [reduce_op("max", group)] for key, group in groups.items()}
        self.consequents = list(groups)
        self.levels = [level for group in groups.values() for level in group]
        self.cut_curves = np.repeat(range(len(groups)), [len(g) for g in groups.values()])
        with np.errstate(all="ignore"):
            self.curves = np.array([self._evaluate_set(key, model.nodes) for key in groups])

    def _evaluate_set(self, consequent: Consequent, x: Array) -> Array:
        shape = self.output.sets[get_set_reference(consequent).set].bounds[1]
        return apply_modifiers(shape.evaluate(x), consequent)

    def _aggregate(self, degrees: Sequence[Symbol]) -> Symbol:
        implied = [
            join_degrees(self.output.implication, T_NORMS, [degrees[curve], level])
            for curve, level in zip(self.cut_curves, self.levels, strict=True)
        ]
        return join_degrees(self.output.aggregation, AGGREGATIONS, implied)

    def tabulate_nodes(self, mask: Any = slice(None)) -> Samples:
        """Return the model's nodes, or those in `mask`, with the sets' degrees in tables."""
        nodes, curves = self.model.nodes[mask], self.curves[:, mask]

        def sample(index: Symbol) -> tuple[Symbol, Symbol]:
            return look_up(nodes, index), self._aggregate([look_up(c, index) for c in curves])

        return Samples(len(nodes), sample)

    def split_nodes(self) -> list[Samples]:
        """Return the model's nodes in any order. An even grid among them needs no tables."""
        nodes, (low, high) = self.model.nodes, self.output.range
        size = max(round((high - low) / np.median(self.model.widths)), 1)
        step = (high - low) / size
        is_even = np.isin(nodes, np.arange(min(size, len(nodes))) * step + low)
        if np.count_nonzero(is_even) < size:
            return [self.tabulate_nodes()]

        def sample(index: Symbol) -> tuple[Symbol, Symbol]:
            x = index * step + low
            degrees = [
                trace_formula(f"the set in '{key}'", partial(self._evaluate_set, key), x)
                for key in self.consequents
            ]
            return x, self._aggregate(degrees)

        return [Samples(size, sample), self.tabulate_nodes(~is_even)]


def defuzzify_mamdani(
    model: MamdaniModel, strengths: dict[int, Symbol], exact_centroid: bool
) -> Defuzzified:
    name = model.output.defuzzifier
    if name not in _DEFUZZIFIERS:
        raise UntraceableError(f"the defuzzifier {name!r}")
    if not strengths:
        return to_symbol(0), False
    aggregated = AggregatedSet(model, strengths)
    if name == "centroid" and exact_centroid:
        cuts = aggregated.consequents, aggregated.cut_curves, aggregated.levels
        if exact := lower_exact_centroid(model.output, *cuts):
            return exact
    return _DEFUZZIFIERS[name](aggregated)


def _lower_centroid(aggregated: AggregatedSet) -> Defuzzified:
    area, moment = _look_up_moments(aggregated) or _integrate_moments(aggregated)
    return divide_if_positive(moment, area), area > 0


def _look_up_moments(aggregated: AggregatedSet) -> list[Symbol]:
    """Return the area and the moment from the core's tables; nothing if those do not apply."""
    model, output, curves = aggregated.model, aggregated.output, aggregated.curves
    max_level = model.compute_strengths(np.ones((1, 1, model.rule_count, 1))).max(initial=1)
    options = output.implication, output.aggregation, max_level
    tables = tabulate_moments(curves, aggregated.cut_curves, model.nodes, model.widths, *options)
    if not tables:
        return []
    distinct_sizes = {id(table): len(table.heights) for _, table in tables.terms}
    if 5 * sum(distinct_sizes.values()) > _MAX_TABLE_GROWTH * (curves.size + 2 * len(model.nodes)):
        return []
    areas, moments = [], []
    for cuts, table in tables.terms:
        level = reduce_op("min", (aggregated.levels[cut] for cut in cuts))
        areas.append(interpolate(level, table.heights, table.moments.real))
        moments.append(interpolate(level, table.heights, table.moments.imag))
    return [reduce_op("add", areas), reduce_op("add", moments)]


def _integrate_moments(aggregated: AggregatedSet) -> list[Symbol]:
    samples = aggregated.tabulate_nodes()

    def add_node(index: Symbol, area: Symbol, moment: Symbol) -> list[Symbol]:
        x, height = samples.sample(index)
        mass = height * look_up(aggregated.model.widths, index)
        return [area + mass, moment + mass * x]

    return run_loop(samples.size, [0, 0], add_node)


def _lower_bisector(aggregated: AggregatedSet) -> Defuzzified:
    """Follow `compute_bisector`: the mean of the points just below and above half the area."""
    model, samples = aggregated.model, aggregated.tabulate_nodes()
    area = _integrate_moments(aggregated)[0]
    targets = [area / 2 * (1 - 1e-9), area / 2 * (1 + 1e-9)]

    def add_node(index: Symbol, before: Operand, *points: Operand) -> list[Symbol]:
        (x, height), width = samples.sample(index), look_up(model.widths, index)
        mass = height * width
        after = before + mass
        updates = [after]
        for target, point in zip(targets, points, strict=True):
            excess = divide_if_positive(after - target, mass)
            is_crossed = (before < target) & (after >= target)
            updates.append(select(is_crossed, x + (0.5 - excess) * width, point))
        return updates

    _, left, right = run_loop(samples.size, [0, 0, 0], add_node)
    return ((left + right) / 2).clip(model.nodes[0], model.nodes[-1]), area > 0


def _lower_maxima(aggregated: AggregatedSet) -> Defuzzified:
    """Return the mean or an extreme of the nodes at which the set is highest."""
    parts, nodes = aggregated.split_nodes(), aggregated.model.nodes
    name = aggregated.output.defuzzifier

    def reduce_nodes(initial: Sequence[Operand], update: Callable[..., Any]) -> Sequence[Any]:
        for size, sample in parts:
            initial = run_loop(size, initial, lambda i, *s, f=sample: update(*f(i), *s))
        return initial

    [top] = reduce_nodes([0], lambda _, height, top: [np.maximum(top, height)])
    cutoff = top * (1 - 1e-12)
    if name == "mom":

        def add_node(x: Symbol, height: Symbol, total: Symbol, count: Symbol) -> list[Symbol]:
            return [total + select(height >= cutoff, x, 0), count + (height >= cutoff)]

        return divide_if_positive(*reduce_nodes([0, 0], add_node)), top > 0
    rank = _MAXIMUM_RANKS[name]

    def choose_node(x: Symbol, height: Symbol, best: Symbol) -> list[Symbol]:
        is_better = (rank(x) < rank(best)) | ((rank(x) == rank(best)) & (x < best))
        return [select((height >= cutoff) & is_better, x, best)]

    worst_node = nodes[np.argsort(rank(nodes), kind="stable")[-1]]
    return reduce_nodes([worst_node], choose_node)[0], top > 0


_DEFUZZIFIERS: dict[str, Callable[[AggregatedSet], Defuzzified]] = {
    "centroid": _lower_centroid,
    "bisector": _lower_bisector,
    **dict.fromkeys(["mom", *_MAXIMUM_RANKS], _lower_maxima),
}
