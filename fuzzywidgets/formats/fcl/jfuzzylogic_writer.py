"""Writes FCL for jFuzzyLogic 3.3."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from ...core.membership import Cosine, Singleton, TwoSidedGaussian
from ...core.membership.lines import is_singleton
from ...core.number_format import format_number
from ...core.outputs.output import Output
from ...core.rules import Affine, And, Expression, Junction, Not, Or, Rule, get_set_reference
from ...core.variables import Variable
from ..engines import terms
from ..engines.defuzzifiers import JFUZZYLOGIC_DEFUZZIFIERS
from ..engines.export import format_numbers
from ..engines.rule_formatter import RuleFormatter
from ..engines.sampling import check_sampling
from . import keywords
from .jfuzzylogic_terms import get_min_gap
from .keywords import JFUZZYLOGIC_CO_NORMS, JFUZZYLOGIC_PAIRS, JFUZZYLOGIC_T_NORMS
from .layout import RESERVED_WORDS, BlockText, FclWriter, format_points, format_range

_IMPLICATIONS = {"MIN": "min", "PROD": "product"}
_OTHER_KEYWORDS = """abs accu act cogf cos cosine default exp function ln log method nc real sin
singletons tan term"""
_KEYWORD_TABLES = JFUZZYLOGIC_T_NORMS, JFUZZYLOGIC_CO_NORMS, keywords.JFUZZYLOGIC_ACCUMULATIONS
_KEYWORDS = {
    word.lower()
    for words in (*_KEYWORD_TABLES, keywords.METHODS, terms.JFUZZYLOGIC, _OTHER_KEYWORDS.split())
    for word in words
}


def _find_junction_types(node: Expression) -> set[type]:
    if isinstance(node, Not):
        return _find_junction_types(node.term)
    if not isinstance(node, Junction):
        return set()
    return {type(node)}.union(*map(_find_junction_types, node.terms))


class JFuzzyLogicWriter(FclWriter):
    header = "// FCL in the dialect of jFuzzyLogic"
    engine_name = "jFuzzyLogic"
    reserved_words = RESERVED_WORDS | _KEYWORDS
    allows_leading_underscore = False

    def format_declaration(self, variable: Variable) -> str:
        """An input's range is valid only here, not in FUZZIFY."""
        declaration = super().format_declaration(variable)
        is_output = isinstance(variable, Output)
        return declaration if is_output else f"{declaration} {format_range(variable)};"

    def format_settings(self, variable: Variable) -> Iterator[str]:
        if variable.clamp:
            self.context.omit("clamping to the range", variable.name)
        if isinstance(variable, Output):
            yield f"METHOD : {self._get_method(variable)}"
            yield format_range(variable)

    def _get_method(self, output: Output) -> str:
        context = self.context
        if output.kind == "tsukamoto" or output.defuzzifier == "weighted-sum":
            context.reject("Tsukamoto inference and weighted sums", output.name)
        if output.kind != "mamdani":
            term_types = set(map(type, context.terms[output.name].values()))
            return "COGF" if Affine in term_types else "COGS"
        if not all(map(is_singleton, output.sets.values())):
            check_sampling(context, output, keywords.JFUZZYLOGIC_GRID, JFUZZYLOGIC_DEFUZZIFIERS)
            return context.find_keyword(keywords.METHODS, output.defuzzifier)
        if output.defuzzifier != "centroid":
            context.reject(f"{output.defuzzifier} of singletons", output.name)
        return "COGS"

    def format_term(self, variable: Variable, name: str) -> str:
        term = self.context.terms[variable.name][name]
        if isinstance(term, Singleton):
            return format_number(term.value)
        if isinstance(term, Affine):
            items, identifiers = term.coefficients.items(), self.identifiers
            products = "".join(f" + ({format_number(v)} * {identifiers[k]})" for k, v in items)
            return f"FUNCTION ({format_number(term.constant)}){products}"
        if isinstance(term, Cosine):
            return f"COSINE {format_numbers([term.width / 2, term.center])}"
        self.context.check_clipped_difference(variable, name)
        if isinstance(term, TwoSidedGaussian) and term.left_center > term.right_center:
            label = f"{variable.name} IS {name}"
            self.context.reject("gaussian2 sets whose left center is above the right one", label)
        points, encoded = terms.to_points(term), terms.encode_shape(terms.JFUZZYLOGIC, term)
        # TRIAN and TRAPE include their vertical edges, as this library does.
        if points and not (encoded and terms.has_vertical_edge(points)):
            return format_points(terms.tilt_vertical_edges(points, get_min_gap))
        if encoded:
            return f"{encoded[0]} {format_numbers(encoded[1])}"
        self.context.reject_shape(variable.name, name, term)
        return ""

    def format_blocks(self) -> Iterator[BlockText]:
        context = self.context
        if names := context.system.intermediates:
            context.reject("outputs that other rules read", *names)
        context.check_weights()
        formatter = RuleFormatter(context, self.identifiers, is_fuzzylite=False)
        entries = []
        for rule in context.omit_disabled_rules():
            connectives, consequents_by_options = self._get_connectives(rule), defaultdict(list)
            for consequent in rule.consequents:
                output = context.system.outputs[get_set_reference(consequent).variable]
                consequents_by_options[self._get_output_options(output)].append(consequent)
            for options, consequents in consequents_by_options.items():
                text = formatter.format_rule(replace(rule, consequents=tuple(consequents)))
                entries.append(((*connectives, *options), text))
        for values, group in groupby(entries, itemgetter(0)):
            settings = dict(zip(("AND", "OR", "ACT", "ACCU"), values, strict=True))
            yield settings, [text for _, text in group]

    def _get_connectives(self, rule: Rule) -> tuple[str, str]:
        """Return the keywords of a pair of operators that includes those which `rule` applies."""
        context, used = self.context, _find_junction_types(rule.antecedent)
        and_, or_ = context.get_connectives(rule)
        matches = [
            pair
            for pair in JFUZZYLOGIC_PAIRS
            if (And not in used or pair[0] == and_) and (Or not in used or pair[1] == or_)
        ]
        if not matches:
            operators = [f"AND as {and_}"] * (And in used) + [f"OR as {or_}"] * (Or in used)
            context.reject(f"rules with {' and '.join(operators)}", rule.name)
            return "", ""
        # Preferring the rule's own AND keeps rules of one condition in their neighbours' block.
        and_, or_ = max(matches, key=lambda pair: pair[0] == and_)
        return (
            context.find_keyword(JFUZZYLOGIC_T_NORMS, and_),
            context.find_keyword(JFUZZYLOGIC_CO_NORMS, or_),
        )

    def _get_output_options(self, output: Output) -> tuple[str, str]:
        """Return the keywords of ACT and ACCU."""
        implication, accumulation = output.implication, output.aggregation
        if output.kind != "mamdani":
            implication, accumulation = "product", output.accumulation
        elif implication != "product" and all(map(is_singleton, output.sets.values())):
            implication = "min"  # every t-norm gives a singleton the firing strength
        return (
            self.context.find_keyword(_IMPLICATIONS, implication),
            self.context.find_keyword(keywords.JFUZZYLOGIC_ACCUMULATIONS, accumulation),
        )
