"""Lowering of each kind of output, from firing strengths to values and probabilities."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import Array
from ....core.chain import Link
from ....core.chained_engine import find_activation_terms
from ....core.operators import AGGREGATIONS
from ....core.outputs.additive import AdditiveClassModel, AdditiveModel
from ....core.outputs.base import OutputModel
from ....core.outputs.mamdani import MamdaniModel, allows_strength_above_one
from ....core.outputs.output import Output
from ....core.outputs.sugeno import LOG_FIRING_FLOOR, SugenoModel
from ....core.outputs.sugeno_classes import SugenoClassModel
from ....core.outputs.tsukamoto import TsukamotoModel
from ....core.outputs.vote import VoteModel
from ....core.rules import apply_modifiers, get_set_reference, has_modifiers
from ..tracing import (
    LOG_ZERO,
    Operand,
    Symbol,
    UntraceableError,
    apply_op,
    create_array,
    divide_if_positive,
    look_up,
    reduce_op,
    select,
    sum_loop,
    trace_formula,
)
from .firing import FiringLowerer, join_degrees
from .mamdani import defuzzify_mamdani

_MIN_LOG_FIRING = LOG_ZERO * 1e-10  # a sum of logarithms below this contains LOG_ZERO


class LoweredOutput(NamedTuple):
    """A number (NaN if undefined) or a class index (-1 if none), and any class probabilities."""

    value: Symbol
    probabilities: Sequence[Symbol] = ()


def lower_output(model: OutputModel, firing: FiringLowerer, exact_centroid: bool) -> LoweredOutput:
    lowerers: dict[type, Callable[[Any, FiringLowerer], LoweredOutput]] = {
        VoteModel: _lower_votes,
        AdditiveModel: _lower_additive,
        AdditiveClassModel: _lower_additive,
        SugenoModel: _lower_sugeno,
        SugenoClassModel: _lower_sugeno,
        TsukamotoModel: _lower_tsukamoto,
        MamdaniModel: partial(_lower_mamdani, exact_centroid=exact_centroid),
    }
    if type(model) not in lowerers:
        raise UntraceableError(f"the output kind {model.output.kind!r}")
    return lowerers[type(model)](model, firing)


def lower_activation(model: OutputModel, firing: FiringLowerer, link: Link) -> Symbol:
    """Return the accumulated strength of a term, as `ChainedEngine` computes it."""
    operator, entries = find_activation_terms(model, link)
    strengths = lower_strengths(model, firing, entries).values()
    return join_degrees(operator, AGGREGATIONS, list(strengths))


def lower_strengths(
    model: OutputModel, firing: FiringLowerer, entries: Sequence[int] | None = None
) -> dict[int, Symbol]:
    """Return `compute_strengths` for all or some `entries`, except those whose weight is 0."""
    strengths = {}
    is_capped = (
        isinstance(model, MamdaniModel)
        and (model.weights > 1).any()
        and not allows_strength_above_one(model.output)
    )
    for entry in range(len(model.rules)) if entries is None else entries:
        if not model.weights[entry, 0]:
            continue
        strength = firing.lower_rule(model.rules[entry]) * model.weights[entry, 0]
        if model.output.hedged == "firing" and has_modifiers(model.consequents[entry]):
            strength = select(strength > 0, apply_modifiers(strength, model.consequents[entry]), 0)
        strengths[entry] = strength.clip(max=1) if is_capped else strength
    return strengths


def build_number(output: Output, value: Symbol, is_covered: Operand) -> LoweredOutput:
    default = math.nan if output.default is None else output.default
    if output.clamp:
        value, default = value.clip(*output.range), np.clip(default, *output.range)
    return LoweredOutput(select(is_covered, value, default))


def _exponentiate_scores(scores: Sequence[Symbol]) -> list[Operand]:
    highest = reduce_op("max", scores)
    return [np.exp(score - highest) for score in scores]


def _build_class(
    output: Output, scores: Sequence[Symbol], is_covered: Operand, masses: Sequence[Operand]
) -> LoweredOutput:
    """Decide by the threshold or the first highest score. Probabilities are shares of `masses`."""
    total = reduce_op("add", masses)
    probabilities = [mass / total for mass in masses]
    if output.threshold is None:
        highest = reduce_op("max", scores)
        indices = (select(score == highest, k, len(scores)) for k, score in enumerate(scores))
        decision = reduce_op("min", indices)
    else:
        decision = probabilities[1] >= output.threshold
    default = -1 if output.default is None else output.levels.index(output.default)
    return LoweredOutput(select(is_covered, decision, default), probabilities)


def _fill_uncovered(output: Output, masses: Sequence[Operand], is_covered: Operand) -> list[Symbol]:
    pairs = zip(masses, output.levels, strict=True)
    return [select(is_covered, mass, output.default in (None, level)) for mass, level in pairs]


def _lower_votes(model: VoteModel, firing: FiringLowerer) -> LoweredOutput:
    output = model.output
    votes: list[list[Symbol]] = [[] for _ in output.levels]
    for entry, strength in lower_strengths(model, firing).items():
        votes[model.entry_classes[entry]].append(strength)
    maxima, sums = ([reduce_op(op, group) for group in votes] for op in ("max", "add"))
    scores = {"max": maxima, "sum": sums}[output.aggregation]
    is_covered = reduce_op("max", scores) > 0
    if output.calibration:
        logits = output.calibration.compute_logits(np.array(maxima), np.array(sums))
        return _build_class(output, scores, is_covered, _exponentiate_scores(list(logits)))
    return _build_class(output, scores, is_covered, _fill_uncovered(output, scores, is_covered))


def _lower_additive(model: AdditiveModel, firing: FiringLowerer) -> LoweredOutput:
    scores = []
    weighted_points = model.points.T * firing.system.weights
    for intercept, points in zip(model.intercepts, weighted_points, strict=True):
        terms = (firing.lower_rule(int(rule)) * points[rule] for rule in np.flatnonzero(points))
        scores.append(reduce_op("add", terms) + intercept)
    if model.output.levels:
        return _build_class(model.output, scores, True, _exponentiate_scores(scores))
    return build_number(model.output, scores[0], True)


def blend_values(
    output: Output, strengths: Sequence[Symbol], values: Sequence[Sequence[Symbol]]
) -> LoweredOutput:
    """Take the weighted mean or sum of the (entries, 1 or classes) `values`."""
    total, means = reduce_op("add", strengths), []
    for k in range(len(output.levels) or 1):
        mean = reduce_op("add", (w * row[k] for w, row in zip(strengths, values, strict=True)))
        is_sum = output.defuzzifier == "weighted-sum"
        means.append(mean if is_sum else divide_if_positive(mean, total))
    if not output.levels:
        return build_number(output, means[0], total > 0)
    masses = _fill_uncovered(output, _exponentiate_scores(means), total > 0)
    return _build_class(output, means, total > 0, masses)


def _lower_tsukamoto(model: TsukamotoModel, firing: FiringLowerer) -> LoweredOutput:
    output, strengths, values = model.output, lower_strengths(model, firing), []
    for entry, strength in strengths.items():
        name = get_set_reference(model.consequents[entry]).set
        invert = partial(output.sets[name].bounds[1].invert_bounded, extent=output.range)
        values.append([trace_formula(f"the set {name!r} of {output.name!r}", invert, strength)])
    return blend_values(output, list(strengths.values()), values)


def _lower_sugeno(model: SugenoModel, firing: FiringLowerer) -> LoweredOutput:
    (strengths,), values = lower_sugeno_terms(model, firing)
    return blend_values(model.output, strengths, values)


def lower_sugeno_terms(
    model: SugenoModel, firing: FiringLowerer
) -> tuple[list[list[Symbol]], list[list[Symbol]]]:
    """Return the (bounds, entries) strengths, and the (entries, 1 or classes) values."""
    names = model.context.schema.names
    operands: dict[bytes, tuple[Symbol, Symbol]] = {}  # by the indices of the inputs in a formula
    values, is_undefined = [], {}
    for entry in np.flatnonzero(model.weights).tolist():
        coefficients = model.coefficients[entry]
        used = np.flatnonzero(coefficients[:, 1:].any(axis=0))
        if (key := used.tobytes()) not in operands:
            inputs = [firing.inputs[names[index]] for index in used]
            has_missing = reduce_op("or", (lowered.is_missing for lowered in inputs))
            operands[key] = create_array(lowered.value for lowered in inputs), has_missing
        array, is_undefined[entry] = operands[key]
        values.append([_lower_dot_product(row[used + 1], array) + row[0] for row in coefficients])
    if not model.context.logarithmic:
        return [_lower_accumulated_strengths(model, b, is_undefined) for b in firing.bounds], values
    logs = [_lower_log_strengths(model, bound, is_undefined) for bound in firing.bounds]
    highest = reduce_op("max", [*logs[-1], _MIN_LOG_FIRING])  # the strongest entry is scaled to 1
    return [[apply_op("exp", log - highest) for log in bound] for bound in logs], values


def _lower_accumulated_strengths(
    model: SugenoModel, firing: FiringLowerer, is_undefined: dict[int, Symbol]
) -> list[Symbol]:
    weighted: dict[int, Operand] = lower_strengths(model, firing)
    for group in model.accumulated_entries:  # its first entry takes the group's strength
        if entries := [entry for entry in group if entry in weighted]:
            members = [weighted[entry] for entry in entries]
            weighted |= dict.fromkeys(entries, 0)
            weighted[entries[0]] = join_degrees(model.output.accumulation, AGGREGATIONS, members)
    return [select(is_undefined[entry], 0, weight) for entry, weight in weighted.items()]


def _lower_dot_product(slopes: Array, array: Symbol) -> Symbol:
    return sum_loop(len(slopes), lambda i: look_up(slopes, i) * apply_op("lookup", array, i))


def _lower_log_strengths(
    model: SugenoModel, firing: FiringLowerer, is_undefined: dict[int, Symbol]
) -> list[Symbol]:
    context, logs = model.context, []
    for entry, is_excluded in is_undefined.items():
        log = firing.lower_rule(model.rules[entry])
        if context.normalization == "log":
            rescaled = -apply_op("log", np.maximum(-log, LOG_FIRING_FLOOR))
        else:
            rescaled = log / context.softmax_divisor
        weighted = rescaled + math.log(model.weights[entry, 0])
        logs.append(select(is_excluded | (log < _MIN_LOG_FIRING), LOG_ZERO, weighted))
    return logs


def _lower_mamdani(
    model: MamdaniModel, firing: FiringLowerer, exact_centroid: bool
) -> LoweredOutput:
    value, is_covered = defuzzify_mamdani(model, lower_strengths(model, firing), exact_centroid)
    return build_number(model.output, value, is_covered)
