"""Code shared by the engine writers: tracking unsupported features, and rewriting rules."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...core.membership import Singleton
from ...core.membership.lines import is_singleton
from ...core.membership.type2 import GeneralSet, IntervalSet
from ...core.number_format import format_number
from ...core.outputs.output import Output
from ...core.rules import (
    Affine,
    And,
    Equals,
    Expression,
    Is,
    Junction,
    Not,
    Or,
    Rule,
    get_set_reference,
    has_modifiers,
)
from ...core.system import FuzzySystem
from ...core.variables import MISSING, Variable
from ..errors import ExportDifference, ExportError
from ..identifiers import NameAllocator, assign_identifiers
from .probe import Probe, create_probe
from .rule_blocks import DUAL_CO_NORMS, find_capped_rules
from .sigmoid_difference import is_clipped
from .terms import Term


class ExportContext:
    """A system being exported, and the features of it that the target format cannot express.

    In `rules` and `terms`, every Sugeno consequent is a named term, as the engines require.
    """

    def __init__(self, system: FuzzySystem, format_name: str, supports_type2: bool = False) -> None:
        self.system, self._format_name = system, format_name
        # Each maps a feature to an ordered set of the variables or rules that use it.
        self._unsupported: dict[str, dict[str, None]] = {}
        self._omitted: dict[str, dict[str, None]] = {}
        self.input_names = list(system.inputs)
        for name in (*system.schema.levels, *(o.name for o in system.outputs.values() if o.levels)):
            self.reject("categorical variables", name)
        for name, encoding in system.schema.encodings.items():
            if encoding.unit:
                self.reject("dates and durations", name)
            if encoding.column is not None or encoding.fill is not None:
                self.reject("derived inputs and fill values", name)
        if system.normalization != "plain" or system.temperature != 1:
            self.reject("a firing strength normalization or temperature", system.normalization)
        for output in system.outputs.values():
            if output.kind == "additive":
                self.reject("additive outputs", output.name)
        for rule in () if system.rule_base.clusters else system.rules:
            for c in rule.conditions:
                if c.set == MISSING and system.variable(c.variable).is_missing_term(c.set):
                    self.reject("IS missing", rule.name)
        if system.is_type2 and not supports_type2:
            self.reject("type-2 sets")
        self.raise_for_losses(lossy=False)  # before array storage is expanded to set objects
        # An output's model holds it without the sets that its kind cannot conclude.
        outputs = (model.output for model in system.engine.models.values())
        self.variables: list[Variable] = [*system.inputs.values(), *outputs]
        self.terms: dict[str, dict[str, Term]] = {v.name: dict(v.terms) for v in self.variables}
        self._generated_terms: dict[tuple[str, Affine], Is] = {}
        self._allocators = {name: NameAllocator(self.terms[name]) for name in system.outputs}
        self.rules = [self._convert_formulas(rule) for rule in system.rules]

    def _convert_formulas(self, rule: Rule) -> Rule:
        if not any(isinstance(consequent, Equals) for consequent in rule.consequents):
            return rule
        terms = [self._get_term(c) if isinstance(c, Equals) else c for c in rule.consequents]
        return replace(rule, consequents=tuple(terms))

    def _get_term(self, consequent: Equals) -> Is:
        """Return a reference to a generated term, which equal formulas share."""
        output, function = key = consequent.variable, consequent.function
        if key not in self._generated_terms:
            name = self._allocators[output].allocate(f"f{len(self.terms[output]) + 1}")
            term = function if function.coefficients else Singleton(function.constant)
            self.terms[output][name] = term
            self._generated_terms[key] = Is(output, name)
        return self._generated_terms[key]

    def reject(self, feature: str, *names: str) -> None:
        """Record an unsupported feature that fails the export."""
        self._unsupported.setdefault(feature, {}).update(dict.fromkeys(names))

    @property
    def is_rejected(self) -> bool:
        """Whether the export fails already, so that checks which run inference can be skipped."""
        return bool(self._unsupported)

    def omit(self, feature: str, *names: str) -> None:
        """Record an unsupported feature that fails the export unless `lossy` is set."""
        self._omitted.setdefault(feature, {}).update(dict.fromkeys(names))

    def reject_shape(self, variable_name: str, term_name: str, term: Any) -> None:
        shape = term.upper if type(term) is IntervalSet else term
        kind = "general type-2" if isinstance(term, GeneralSet) else shape.kind
        kind = "floored gaussian" if getattr(shape, "floor", 0) else kind
        self.reject(f"{kind} sets", f"{variable_name} IS {term_name}")

    def find_keyword(self, table: Mapping[str, str], operator: str) -> str:
        """Return the first keyword that `table` maps to `operator`, or reject the operator."""
        for keyword, value in table.items():
            if value == operator:
                return keyword
        self.reject("operators and methods", operator)
        return ""

    def resolve_defuzzifier(self, output: Output) -> str:
        """Return the defuzzifier. Mamdani on singletons is exported as the equivalent Sugeno."""
        if output.accumulation != "sum":
            self.reject("Sugeno accumulation other than a sum", output.name)
        if output.kind != "mamdani" or not all(map(is_singleton, output.sets.values())):
            return output.defuzzifier
        uses = [
            c
            for r in self.rules
            for c in r.consequents
            if get_set_reference(c).variable == output.name
        ]
        values = [output.sets[get_set_reference(consequent).set] for consequent in uses]
        if not (
            output.defuzzifier == "centroid"
            and not self.system.is_type2
            and all(isinstance(value, Singleton) for value in output.sets.values())
            and (output.hedged == "firing" or not any(map(has_modifiers, uses)))
            and (output.aggregation == "sum" or len(set(values)) == len(values))
            and (
                (output.implication, output.aggregation) == ("product", "sum")
                or (self.system.engine.models[output.name].weights <= 1).all()
            )
        ):
            self.reject("Mamdani inference on singletons", output.name)
        return "weighted-average"

    def check_consequent_hedges(self, rule: Rule, is_supported: Callable[[Output], bool]) -> None:
        """Reject NOT and hedges in consequents where the engine would apply them differently."""
        for consequent in filter(has_modifiers, rule.consequents):
            output = self.system.outputs[get_set_reference(consequent).variable]
            if not is_supported(output):
                self.reject(f"NOT or a hedge on a consequent's {output.hedged}", rule.name)

    def check_weights(self) -> None:
        if names := find_capped_rules(self.system):
            self.reject("a weight above 1 with these operators or hedges", *names)

    def get_connectives(self, rule: Rule) -> tuple[str, str]:
        return rule.and_ or self.system.and_, rule.or_ or self.system.or_

    @cached_property
    def has_drastic_connective(self) -> bool:
        """Whether a rule's AND or OR is drastic, and so jumps at a degree of 0 or 1."""
        pairs = set(map(self.get_connectives, self.rules))
        return any(operator.startswith("drastic") for pair in pairs for operator in pair)

    @cached_property
    def probe(self) -> Probe:
        """The rows on which the checks compare the engine's results with the system's."""
        return create_probe(self.system)

    def check_clipped_difference(self, variable: Variable, name: str) -> None:
        """Reject the term `name` if an engine that clips sigmoid differences would change it."""
        term = self.terms[variable.name][name]
        if is_clipped(term, variable.range, self.has_drastic_connective):
            self.reject("differences of sigmoids that cross", f"{variable.name} IS {name}")

    def push_negations(self, rule: Rule) -> Expression:
        """Return the antecedent in negation normal form, using De Morgan's laws."""
        if rule.antecedent.depth <= 1:  # it has no operator inside another
            return rule.antecedent
        and_, or_ = self.get_connectives(rule)

        def push(node: Expression, is_negated: bool) -> Expression:
            if isinstance(node, Not):
                return push(node.term, not is_negated)
            if not isinstance(node, Junction) or not node.terms:
                return Not(node) if is_negated else node
            if is_negated and DUAL_CO_NORMS.get(and_) != or_:
                self.reject("NOT around AND or OR that are not each other's duals", rule.name)
            operands = (push(operand, is_negated) for operand in node.terms)
            return And(*operands) if isinstance(node, And) != is_negated else Or(*operands)

        return push(rule.antecedent, False)

    def omit_disabled_rules(self) -> list[Rule]:
        """Record the disabled rules as omitted, and return the others."""
        for rule in self.rules:
            if not rule.enabled:
                self.omit("disabled rules", rule.name)
        return [rule for rule in self.rules if rule.enabled]

    def get_common_option(self, option: str, outputs: Iterable[Output], default: str = "") -> str:
        """Return an option that the format stores once for all the Mamdani `outputs`."""
        mamdani = [output for output in outputs if output.kind == "mamdani"]
        values = {getattr(output, option) for output in mamdani}
        if len(values) > 1:
            self.reject(f"outputs that differ in {option}", *(output.name for output in mamdani))
        return min(values, default=default)

    def sanitize_names(
        self, reserved_words: Collection[str], allows_leading_underscore: bool = True
    ) -> dict[str, str]:
        """Map every variable and term name to an identifier that is not in `reserved_words`."""
        term_names = (name for terms in self.terms.values() for name in terms)
        names = dict.fromkeys([*self.terms, *term_names])
        identifiers = assign_identifiers(names, reserved_words, ignore_case=True)
        if not allows_leading_underscore:
            allocator = NameAllocator(identifiers.values())
            for name in [name for name in names if identifiers[name].startswith("_")]:
                identifiers[name] = allocator.allocate(f"x{identifiers[name]}")
        if changed := [name for name in names if identifiers[name] != name]:
            self.omit("names that are keywords or not ASCII identifiers", *changed)
        return identifiers

    def raise_for_losses(self, lossy: bool) -> None:
        """Raise ExportError with the rejected features, and the omitted ones unless `lossy`."""
        losses = self._unsupported if lossy else self._unsupported | self._omitted
        if losses:
            differences = [
                ExportDifference(feature, tuple(names), feature not in self._unsupported)
                for feature, names in losses.items()
            ]
            raise ExportError(self._format_name, differences)


def format_numbers(numbers: Iterable[float], separator: str = " ") -> str:
    return separator.join(map(format_number, numbers))
