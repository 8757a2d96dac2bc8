"""Writes FCL for fuzzylite: lowercase rules, ACCU next to METHOD, and the terms of FLL."""

from collections.abc import Iterator

from ...core.inference.quadrature import Grid
from ...core.membership import Singleton
from ...core.number_format import format_number
from ...core.outputs.output import Output
from ...core.outputs.weighted_mean import WEIGHTED_DEFUZZIFIERS
from ...core.rules import Affine
from ...core.variables import Variable
from ..engines import fuzzylite, fuzzylite_export, terms
from ..engines.defuzzifiers import FUZZYLITE_DEFUZZIFIERS
from ..engines.rule_formatter import RuleFormatter
from ..engines.sampling import check_sampling
from .keywords import CO_NORMS, FUZZYLITE_HEADER, METHODS, T_NORMS
from .layout import RESERVED_WORDS, BlockText, FclWriter, format_points, format_range


class FuzzyliteWriter(FclWriter):
    header = FUZZYLITE_HEADER
    engine_name = "fuzzylite"
    reserved_words = RESERVED_WORDS | fuzzylite.RESERVED_WORDS

    def format_settings(self, variable: Variable) -> Iterator[str]:
        if isinstance(variable, Output):
            yield from self._format_output_settings(variable)
        elif variable.clamp:
            self.context.omit("clamping to the range", variable.name)
        yield format_range(variable)

    def _format_output_settings(self, output: Output) -> Iterator[str]:
        context = self.context
        defuzzifier = context.resolve_defuzzifier(output)
        yield f"METHOD : {context.find_keyword(METHODS, defuzzifier)}"
        if defuzzifier not in WEIGHTED_DEFUZZIFIERS:
            aggregations = CO_NORMS | fuzzylite.AGGREGATIONS
            yield f"ACCU : {context.find_keyword(aggregations, output.aggregation)}"
            grid = Grid(fuzzylite.FCL_RESOLUTION, "midpoints")
            check_sampling(context, output, grid, FUZZYLITE_DEFUZZIFIERS)
        if output.clamp:
            yield "LOCK : RANGE"

    def format_term(self, variable: Variable, name: str) -> str:
        term = self.context.terms[variable.name][name]
        if isinstance(term, Singleton) and isinstance(variable, Output):
            return format_number(term.value)
        points = None if isinstance(term, Affine) else terms.to_points(term)
        # fuzzylite evaluates a point list to 0 at a vertical edge, and cannot invert one.
        is_tsukamoto = getattr(variable, "kind", "") == "tsukamoto"
        if points and not terms.has_vertical_edge(points) and not is_tsukamoto:
            return format_points(points)
        return fuzzylite_export.format_term(self.context, variable, name)

    def format_blocks(self) -> Iterator[BlockText]:
        context = self.context
        rules = fuzzylite_export.prepare_rules(context, context.omit_disabled_rules())
        formatter = RuleFormatter(context, self.identifiers, is_fuzzylite=True)
        for (and_, or_, implication, _), group in fuzzylite_export.group_rules(context, rules):
            settings = {
                "AND": context.find_keyword(T_NORMS, and_),
                "OR": context.find_keyword(CO_NORMS, or_),
                "ACT": context.find_keyword(T_NORMS, implication or "min"),
            }
            yield settings, list(map(formatter.format_rule, group))
