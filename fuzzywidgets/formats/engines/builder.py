"""Accumulates variables while an engine's file is parsed, then builds the system."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.checks import warn_caller
from ...core.membership import Singleton
from ...core.membership.base import FuzzySet
from ...core.outputs.output import Output
from ...core.outputs.weighted_mean import WEIGHTED_DEFUZZIFIERS
from ...core.rules import MAX_DEPTH, Affine, Is, Not, Rule, get_set_reference, has_modifiers
from ...core.system import FuzzySystem
from ...core.variables import Variable
from ..errors import FormatError, locate_errors, quote
from ..parsing.rules import assemble_system
from .terms import Term, get_extent
from .tsukamoto import warn_if_not_invertible

DISABLED_VARIABLE_MESSAGE = "Disabled variables are unsupported. Enable or remove this variable."


@dataclass
class VariableBuilder:
    """A partially parsed variable. `options` holds keyword arguments for its constructor."""

    name: str
    offset: int
    range: Sequence[float] = (-math.inf, math.inf)
    terms: dict[str, Term] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    shape_keywords: dict[str, str] = field(default_factory=dict)  # as in the file, by term name

    def add_term(self, name: str, term: Term, shape_keyword: str) -> None:
        if name in self.terms:
            raise ValueError(f"Duplicate term {quote(name)} in {quote(self.name)}.")
        self.terms[name], self.shape_keywords[name] = term, shape_keyword

    def set_range(self, bounds: Sequence[float]) -> None:
        if len(bounds) != 2 or not bounds[0] <= bounds[1]:
            raise ValueError(f"A range must be two numbers, the lower first; got {quote(bounds)}.")
        self.range = bounds

    def set_option(self, key: str, value: Any) -> None:
        """Set an option that several rule blocks may specify, and reject a conflicting value."""
        if (current := self.options.setdefault(key, value)) != value:
            raise ValueError(
                f"{quote(self.name)} can have only one {key}; got {current!r} and {value!r}."
            )

    def warn_lock_previous(self) -> None:
        warn_caller(
            f"The file makes {quote(self.name)} keep its previous value when no rule fires. Rows "
            "are evaluated independently, so such a row is uncovered and gets the default.",
            UserWarning,
        )

    def resolve_range(self, may_widen: bool) -> tuple[float, float]:
        """Replace infinite bounds by the terms' extent. `may_widen` pads a zero-width range."""
        low, high = self.range
        if not math.isfinite(high - low):
            if self.options.pop("clamp", None) and (math.isfinite(low) or math.isfinite(high)):
                raise ValueError(f"{quote(self.name)} cannot be clamped to a half-infinite range.")
            extent = [x for term in self.terms.values() for x in get_extent(term)] or [0.0]
            low = low if math.isfinite(low) else min(*extent, high)
            high = high if math.isfinite(high) else max(*extent, low)
        if low == high and may_widen and not self.options.get("clamp"):
            return low - max(1, abs(low)), high + max(1, abs(low))  # affects only the display
        return low, high

    def build_input(self) -> Variable:
        sets: dict[str, Any] = self.terms
        with locate_errors(self.offset):
            return Variable(self.name, self.resolve_range(may_widen=True), sets, **self.options)

    def infer_kind(self) -> str:
        if self.options["defuzzifier"] not in WEIGHTED_DEFUZZIFIERS:
            return "mamdani"
        is_discrete = all(isinstance(term, Singleton | Affine) for term in self.terms.values())
        return "sugeno" if is_discrete else "tsukamoto"

    def build_output(self) -> Output:
        sets = {name: term for name, term in self.terms.items() if isinstance(term, FuzzySet)}
        functions = {name: term for name, term in self.terms.items() if isinstance(term, Affine)}
        is_weighted = self.options["defuzzifier"] in WEIGHTED_DEFUZZIFIERS
        is_discrete = all(isinstance(shape, Singleton) for shape in sets.values())
        unused = ("implication", "aggregation", "grid") if is_weighted else ("grid",) * is_discrete
        with locate_errors(self.offset):
            bounds = self.resolve_range(may_widen=is_weighted or is_discrete)
            options = {key: value for key, value in self.options.items() if key not in unused}
            options.setdefault("kind", self.infer_kind())
            output = Output(self.name, bounds, sets, functions=functions, **options)
        if output.kind == "tsukamoto":
            warn_if_not_invertible(output, self.shape_keywords)
        return output


Builders = dict[str, VariableBuilder]


def declare_variable(builders: Builders, name: str, offset: int) -> VariableBuilder:
    if not name or name in builders:
        cause = f"Duplicate variable {quote(name)}." if name else "The variable needs a name."
        raise FormatError(cause, offset)
    return builders.setdefault(name, VariableBuilder(name, offset))


def find_shared_outputs(rules: Iterable[Rule]) -> set[str]:
    """Return the names of the outputs with a term that occurs in more than one consequent."""
    subjects = (subject for rule in rules for subject in rule.subjects)
    counts = Counter((s.variable, s.set) for s in subjects if isinstance(s, Is))
    return {output for (output, _), count in counts.items() if count > 1}


def _propagate_hedges(rule: Rule, offset: int) -> Rule:
    """Add the hedges of earlier consequents to each one: fuzzylite applies them in place."""
    if not any(map(has_modifiers, rule.consequents[:-1])):
        return rule
    if any(isinstance(consequent, Not) for consequent in rule.consequents[:-1]):
        cause = "fuzzylite applies NOT to all later consequents. Put it last, or split the rule."
        raise FormatError(cause, offset)
    hedges: tuple[str, ...] = ()
    consequents: list[Is | Not] = []
    for consequent in rule.consequents:
        hedges = get_set_reference(consequent).hedges + hedges
        if len(hedges) > MAX_DEPTH:
            raise FormatError(f"A consequent may inherit at most {MAX_DEPTH} hedges.", offset)
        hedged = replace(get_set_reference(consequent), hedges=hedges)
        consequents.append(Not(hedged) if isinstance(consequent, Not) else hedged)
    return replace(rule, consequents=tuple(consequents))


def build_system(
    inputs: Iterable[VariableBuilder],
    outputs: Iterable[VariableBuilder],
    rules: Sequence[Rule],
    rule_offsets: Sequence[int],
    is_fuzzylite: bool,
    **settings: Any,
) -> FuzzySystem:
    """Build the system. Consequent hedges modify the firing strength in fuzzylite and Sugeno."""
    if is_fuzzylite:
        rules = list(map(_propagate_hedges, rules, rule_offsets))
    hedged = {
        get_set_reference(c).variable
        for rule in rules
        for c in rule.consequents
        if has_modifiers(c)
    }
    built_outputs = []
    for output in outputs:
        if output.name in hedged and (
            is_fuzzylite or output.options["defuzzifier"] in WEIGHTED_DEFUZZIFIERS
        ):
            output.options["hedged"] = "firing"
        built_outputs.append(output.build_output())
    built_inputs = [builder.build_input() for builder in inputs]
    return assemble_system(built_inputs, built_outputs, rules, rule_offsets, **settings)
