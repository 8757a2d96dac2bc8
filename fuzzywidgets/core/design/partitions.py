"""Replace all sets of a variable: by an even partition, or by those of another output kind."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from ..checks import check_choice
from ..edits import get_numeric_variable, rename_references
from ..membership.base import FuzzySet
from ..number_format import format_value
from ..outputs import terms
from ..outputs.output import Output
from ..rules import (
    Affine,
    Consequent,
    Equals,
    Is,
    format_set_label,
    get_set_reference,
    has_modifiers,
    strip_negation,
)
from ..variables import MISSING, Variable
from .variables import list_variables, split_variables

if TYPE_CHECKING:
    from ..system import FuzzySystem

MAX_EVEN_SETS = 50


def create_unique_name(stem: str, used_names: Collection[str]) -> str:
    """Return `stem`, with a numeric suffix if it is among `used_names`."""
    candidates = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in candidates if name not in used_names)


def create_numbered_name(stem: str, used_names: Collection[str]) -> str:
    """Return `stem` followed by the lowest number from 1 that is not among `used_names`."""
    return next(name for number in count(1) if (name := f"{stem}{number}") not in used_names)


def _find_tested_sets(system: FuzzySystem, variable: Variable) -> dict[str, FuzzySet]:
    """Return the sets of an output that conditions apply to its crisp value."""
    if isinstance(variable, Output) and variable.read_as == "activation":
        return {}
    tested = {
        c.set for rule in system.rules for c in rule.conditions if c.variable == variable.name
    }
    return {name: fuzzy_set for name, fuzzy_set in variable.sets.items() if name in tested}


def with_even_sets(
    system: FuzzySystem, name: str, sets: int | Sequence[str], shape: str = "triangle"
) -> FuzzySystem:
    """Replace a variable's sets by evenly spaced ones. `sets` is their number or their names.

    If only the names change, a rule takes the set of the same rank. Otherwise it takes the set of
    the same name, or else the nearest one.
    """
    old = get_numeric_variable(system, name)
    set_count = sets if isinstance(sets, int) else len(sets)
    if not 2 <= set_count <= MAX_EVEN_SETS:
        raise ValueError(f"The number of sets must be in [2, {MAX_EVEN_SETS}]; got {set_count}.")
    even_sets = terms.build_even_sets(old, sets, shape)
    kept_sets = {} if terms.accepts_any_shape(old) else _find_tested_sets(system, old)
    for key in even_sets:
        is_reserved = key == MISSING and key not in old.sets
        if is_reserved or key in kept_sets or key in getattr(old, "functions", ()):
            raise ValueError(f"{key!r} already has a meaning in the rules on {name!r}.")
    old_values = {k: terms.compute_set_value(old, k) for k in old.sets if k not in kept_sets}
    new = replace(old, sets={**even_sets, **kept_sets})
    new_values = {key: terms.compute_set_value(new, key) for key in even_sets}
    return replace_sets(system, new, match_sets(old_values, new_values))


def replace_sets(
    system: FuzzySystem, new: Variable, replacements: Mapping[str, str]
) -> FuzzySystem:
    """Replace the variable of the same name by `new`, and rename its sets in the rules."""
    rules = [rename_references(rule, new.name, replacements) for rule in system.rules]
    roles = split_variables(new if v.name == new.name else v for v in list_variables(system))
    return system.replace(rules=rules, **roles)


def match_sets(old: Mapping[str, float], new: Mapping[str, float]) -> dict[str, str]:
    """Return the name in `new` for each name in `old`, given the position of each set."""
    if len(old) == len(new) and old.keys() != new.keys():
        return dict(zip(sorted(old, key=old.__getitem__), new, strict=True))
    return {
        name: name if name in new else min(new, key=lambda key: abs(new[key] - position))
        for name, position in old.items()
    }


def has_linear_terms(system: FuzzySystem, name: str) -> bool:
    """Return whether a named or an inline formula of the output `name` reads a variable."""
    inline = (c for rule in system.rules for c in rule.consequents if isinstance(c, Equals))
    formulas = [c.function for c in inline if c.variable == name]
    return any(f.coefficients for f in (*formulas, *system.outputs[name].functions.values()))


def compute_term_value(system: FuzzySystem, consequent: Consequent) -> float:
    """Return a numeric consequent's value at full firing, with every input at mid-range."""
    subject = strip_negation(consequent)
    output = system.outputs[subject.variable]
    term = subject.function if isinstance(subject, Equals) else output.terms[subject.set]
    if isinstance(term, Affine):
        products = (c * np.mean(system.get_range(key)) for key, c in term.coefficients.items())
        return float(term.constant + sum(products))
    if isinstance(consequent, Equals) or not (output.hedged == "set" and has_modifiers(consequent)):
        return terms.compute_set_value(output, get_set_reference(consequent).set)
    return terms.compute_set_centroid(term, output.range, consequent)


def convert_kind(system: FuzzySystem, name: str, kind: str) -> FuzzySystem:
    """Convert a numeric output between "mamdani", "sugeno" and "tsukamoto".

    Each consequent keeps its `compute_term_value`, to 6 digits. The range grows to hold the sets.
    """
    old = system.outputs[check_choice(name, system.outputs, "output")]
    if kind == old.kind:
        return system
    check_choice(kind, terms.CONVERTIBLE_KINDS, "kind of output")
    if not terms.is_convertible(old):
        raise ValueError(f"{old.title} cannot be converted to another kind.")
    kept_sets = _find_tested_sets(system, old)
    new_names: dict[Consequent, str] = {}
    values: dict[str, float] = {}

    def convert_consequent(consequent: Consequent) -> Consequent:
        if strip_negation(consequent).variable != name:
            return consequent
        if not isinstance(consequent, Equals) and old.hedged == "firing":
            return consequent.map(lambda c: replace(c, set=add_term(Is(name, c.set))))
        return Is(name, add_term(consequent))

    def add_term(consequent: Consequent) -> str:
        if consequent not in new_names:
            value = float(format_value(compute_term_value(system, consequent), old.range, 6))
            value = 0.0 if abs(value) < 1e-12 * np.ptp(old.range) else value
            is_formula = isinstance(consequent, Equals)
            stem = "term" if is_formula else format_set_label(consequent).replace(" ", "_")
            is_named = isinstance(consequent, Is) and not consequent.hedges
            stem = get_set_reference(consequent).set if is_named else stem
            new_names[consequent] = create_unique_name(stem, {*values, *kept_sets})
            values[new_names[consequent]] = value
        return new_names[consequent]

    for key in old.terms:
        if key not in kept_sets:
            add_term(Is(name, key))
    rules = [
        replace(rule, consequents=tuple(map(convert_consequent, rule.consequents)))
        for rule in system.rules
    ]
    sets, extent = terms.build_output_sets(kind, values, old.range)
    options: dict[str, Any] = {"defuzzifier": "", "functions": {}}
    new = Output.of(old, kind=kind, range=extent, sets={**kept_sets, **sets}, **options)
    settings = {"normalization": "plain", "temperature": 1.0}  # others require Sugeno outputs
    return system.replace(rules=rules, outputs={**system.outputs, name: new}, **settings)
