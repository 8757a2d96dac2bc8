"""Formats terms and rules for fuzzylite, in FLL and in its dialect of FCL."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...core.membership import PointList, Singleton
from ...core.membership.base import FuzzySet
from ...core.number_format import format_number
from ...core.outputs.output import Output
from ...core.rules import Affine, Rule, apply_modifiers, has_modifiers
from ...core.variables import Variable
from . import terms, tsukamoto
from .export import ExportContext, format_numbers
from .fuzzylite import EPSILON, WEIGHT_SCALE, is_weight_scale_invariant
from .probe import TOLERANCE, find_mismatches

_MIN_RANGE_WIDTH = 1000 * EPSILON
_MAX_AFFECTED_FRACTION = 0.01  # of the probe rows; a sliver at the foot of a set is always affected


class BlockSettings(NamedTuple):
    """The settings of a rule block. `implication` is "" if it has no Mamdani output."""

    and_: str
    or_: str
    implication: str
    enabled: bool


def prepare_rules(context: ExportContext, rules: list[Rule]) -> list[Rule]:
    """Record what fuzzylite would infer differently, and return the `rules` to write.

    fuzzylite skips a rule whose weighted strength is below `EPSILON`, as is common for products of
    Gaussians. If only the ratios of strengths matter, scaling all weights prevents that.
    """
    system = context.system
    rules = [part for rule in rules for part in _split_consequents(context, rule)]
    context.check_weights()
    for variable in context.variables:
        _check_range(context, variable)
    if system.chain and (names := system.chain.value_outputs):
        context.reject("rules that read an output's crisp value", *names)
    if context.has_drastic_connective and not context.is_rejected:
        _check_degrees_near_jumps(context)
    if context.is_rejected or not (names := _find_underflowing_outputs(context, EPSILON)):
        return rules
    if is_weight_scale_invariant(system):
        rules = [replace(rule, weight=rule.weight * WEIGHT_SCALE) for rule in rules]
        names = _find_underflowing_outputs(context, EPSILON / WEIGHT_SCALE)
    if names:
        context.omit("firing strengths so small that fuzzylite skips their rules", *names)
    return rules


def _check_degrees_near_jumps(context: ExportContext) -> None:
    """fuzzylite's drastic operators take a degree within `EPSILON` of 0 or 1 as equal to it."""
    system = context.system
    columns = dict(zip(system.inputs, context.probe.rows.T, strict=True))
    rules = (rule for rule in context.rules if len(rule.conditions) > 1)
    for condition in dict.fromkeys(c for r in rules for c in r.conditions if c.variable in columns):
        fuzzy_set = system.inputs[condition.variable].sets[condition.set]
        degrees = apply_modifiers(fuzzy_set(columns[condition.variable]), condition)
        distances = np.minimum(degrees, 1 - degrees)
        if np.mean((distances > 0) & (distances < EPSILON)) > _MAX_AFFECTED_FRACTION:
            feature = "drastic operators on degrees so near 0 or 1 that fuzzylite rounds them"
            context.omit(feature, f"{condition.variable} IS {condition.set}")


@np.errstate(all="ignore")
def _find_underflowing_outputs(context: ExportContext, min_strength: float) -> list[str]:
    """Return the outputs that change if rules below `min_strength` do not fire."""
    system, (rows, firing) = context.system, context.probe
    no_firing = -np.inf if system.logarithmic else 0.0
    is_skipped = system.context.to_degrees(firing) * system.weights[:, None] < min_strength
    is_affected = (is_skipped & (firing > no_firing)).any((0, 1, 2))
    max_count = _MAX_AFFECTED_FRACTION * len(rows)
    if np.count_nonzero(is_affected) <= max_count:
        return []
    rows, firing = rows[is_affected], firing[..., is_affected]
    remaining = np.where(is_skipped[..., is_affected], no_firing, firing)
    expected, actual = system.conclude(firing, rows), system.conclude(remaining, rows)
    return [
        name
        for name, output in system.outputs.items()
        if len(find_mismatches(output, expected[name].values, actual[name].values, TOLERANCE))
        > max_count
    ]


def _get_implications(context: ExportContext, rule: Rule) -> set[str]:
    outputs = context.system.outputs
    return {o.implication for s in rule.subjects if (o := outputs[s.variable]).kind == "mamdani"}


def _split_consequents(context: ExportContext, rule: Rule) -> list[Rule]:
    """Split `rule` if fuzzylite would apply one consequent's hedge or implication to another."""
    if len(_get_implications(context, rule)) <= 1 and not any(
        map(has_modifiers, rule.consequents[:-1])
    ):
        return [rule]
    if {c.variable for c in rule.conditions} & {s.variable for s in rule.subjects}:
        context.reject("several consequents in a rule that reads its own output", rule.name)
    return [replace(rule, consequents=(consequent,)) for consequent in rule.consequents]


def group_rules(
    context: ExportContext, rules: Iterable[Rule]
) -> Iterator[tuple[BlockSettings, Iterator[Rule]]]:
    """Group consecutive rules from `prepare_rules` that can share a rule block."""

    def get_settings(rule: Rule) -> BlockSettings:
        implication = min(_get_implications(context, rule), default="")
        return BlockSettings(*context.get_connectives(rule), implication, rule.enabled)

    return groupby(rules, get_settings)


def _check_range(context: ExportContext, variable: Variable) -> None:
    """Reject a variable whose corners fuzzylite would confuse with the values near them."""
    is_narrow = variable.range[1] - variable.range[0] < _MIN_RANGE_WIDTH
    if is_narrow and any(terms.to_points(fuzzy_set) for fuzzy_set in variable.sets.values()):
        feature = f"straight-sided sets on a range narrower than {_MIN_RANGE_WIDTH:g}"
        context.reject(feature, variable.name)


def format_term(context: ExportContext, variable: Variable, name: str) -> str:
    term, label = context.terms[variable.name][name], f"{variable.name} IS {name}"
    if isinstance(term, Affine):
        return f"Linear {format_numbers(terms.encode_affine(term, context.input_names))}"
    if isinstance(term, Singleton) and isinstance(variable, Output):
        return f"Constant {format_number(term.value)}"
    if isinstance(variable, Output) and variable.kind == "tsukamoto":
        term = tsukamoto.convert_to_ramp(term)
        if problem := tsukamoto.find_inversion_problem(term):
            context.reject(f"Tsukamoto inference on {problem}", label)
        elif tsukamoto.is_inverted_only_by_pyfuzzylite(term):
            context.omit("Tsukamoto sets that fuzzylite 6 inverts wrongly", label)
    shape, height = terms.split_scale(term)
    encoded = encode_shape(shape)
    if encoded is None:
        context.reject_shape(variable.name, name, shape)
        return ""
    keyword, numbers = encoded
    return f"{keyword} {format_numbers(numbers if height == 1 else [*numbers, height])}"


def encode_shape(shape: FuzzySet) -> tuple[str, list[float]] | None:
    if isinstance(shape, PointList):
        points = terms.tilt_vertical_edges(shape.points, lambda x: 2 * max(EPSILON, math.ulp(x)))
        return "Discrete", [value for point in points for value in point]
    if isinstance(shape, Singleton):
        return "Rectangle", [shape.value, shape.value]
    return terms.encode_shape(terms.FUZZYLITE, shape)
