"""Outputs that generated Python computes by a call: type reduction, and a loop over nodes."""

from collections.abc import Callable, Sequence

import numpy as np

from ....core.inference.type_reduction import MOMENT_SCALE
from ....core.outputs.base import OutputModel
from ....core.outputs.mamdani import MamdaniModel
from ....core.outputs.sugeno import SugenoModel
from ..graph import Node, sort_nodes
from ..tracing import Operand, Symbol, UntraceableError, create_array, reduce_op
from .firing import FiringLowerer
from .outputs import (
    LoweredOutput,
    blend_values,
    build_number,
    lower_output,
    lower_strengths,
    lower_sugeno_terms,
)


def _create_call(function: Callable[[list[float]], float], operands: Sequence[Operand]) -> Symbol:
    return Symbol(Node("call", (Node("function", (), function), create_array(operands).node)))


def lower_output_or_call(
    model: OutputModel, firing: FiringLowerer, exact_centroid: bool
) -> LoweredOutput:
    output, context = model.output, model.context
    if context.is_type2:
        # NOT on a firing strength would swap its bounds, which are lowered one at a time.
        if len(context.alphas) > 1 or output.hedged == "firing":
            raise UntraceableError("general type-2 sets, or hedges on a firing interval")
        if isinstance(model, SugenoModel):
            return _lower_interval_sugeno(model, firing)
        if isinstance(model, MamdaniModel):
            return _lower_defuzzification(model, firing)
        raise UntraceableError(f"type-2 sets with the output kind {output.kind!r}")
    if not isinstance(model, MamdaniModel):
        return lower_output(model, firing, exact_centroid)
    if output.defuzzifier == "centroid":
        lowered = lower_output(model, firing, exact_centroid)
        if all(node.op != "loop" for node in sort_nodes([lowered.value.node])):
            return lowered
    return _lower_defuzzification(model, firing)


def _lower_defuzzification(model: MamdaniModel, firing: FiringLowerer) -> LoweredOutput:
    bounds, cuts = firing.bounds, model.entries_by_cut
    levels = [
        reduce_op("max", (strengths.get(entry, 0) for entry in entries))
        for strengths in (lower_strengths(model, bound) for bound in bounds)
        for entries in cuts
    ]
    defuzzify, shape = model.curves.defuzzify, (1, len(bounds), len(cuts), 1)
    value = _create_call(lambda row: defuzzify(np.array(row).reshape(shape)).item(), levels)
    return build_number(model.output, value, ~np.isnan(value))


def _lower_interval_sugeno(model: SugenoModel, firing: FiringLowerer) -> LoweredOutput:
    (lower, upper), values = lower_sugeno_terms(model, firing)
    if not model.uses_karnik_mendel:
        midpoints = [(low + high) / 2 for low, high in zip(lower, upper, strict=True)]
        return blend_values(model.output, midpoints, values)
    value = (
        _create_call(_reduce_terms, [*(MOMENT_SCALE * row[0] for row in values), *lower, *upper])
        / MOMENT_SCALE
    )
    return build_number(model.output, value, ~np.isnan(value))


def _reduce_terms(numbers: list[float]) -> float:
    """Return the Karnik-Mendel midpoint, given the values, lower weights and upper weights.

    This is `search_end_points` in plain Python, which is faster on the few rules that fire.
    """
    count = len(numbers) // 3
    terms = zip(numbers, numbers[count:], numbers[2 * count :], strict=False)
    ascending = sorted([term for term in terms if term[2] > 0])
    lower_total = lower_moment = midpoint = 0.0
    for value, lower, _ in ascending:
        lower_total, lower_moment = lower_total + lower, lower_moment + lower * value
    for ordered, select_end in ((ascending, min), (ascending[::-1], max)):
        total, moment, means = lower_total, lower_moment, []
        for value, lower, upper in ordered:
            total, moment = total + (upper - lower), moment + (upper - lower) * value
            means.append(moment / total)
        midpoint += select_end(means, default=np.nan) / 2
    return midpoint
