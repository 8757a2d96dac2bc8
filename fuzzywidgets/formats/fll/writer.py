"""Writes FLL."""

from collections.abc import Iterator

from ...core.inference.quadrature import MAX_GRID_POINTS, Grid
from ...core.number_format import format_number
from ...core.outputs.output import Output
from ...core.outputs.weighted_mean import WEIGHTED_DEFUZZIFIERS
from ...core.system import FuzzySystem
from ...core.variables import Variable
from ..end_marker import add_end_marker
from ..engines import fuzzylite, fuzzylite_export
from ..engines.defuzzifiers import FUZZYLITE_DEFUZZIFIERS
from ..engines.export import ExportContext, format_numbers
from ..engines.fuzzylite import AGGREGATIONS, CO_NORMS, DEFUZZIFIERS, T_NORMS
from ..engines.probe import TOLERANCE
from ..engines.rule_formatter import RuleFormatter
from ..engines.sampling import check_sampling, find_sampling_difference
from ..identifiers import to_identifier


def write_fll(system: FuzzySystem, lossy: bool) -> str:
    context = ExportContext(system, "FLL")
    identifiers = context.sanitize_names(fuzzylite.RESERVED_WORDS)
    lines = [f"Engine: {to_identifier(system.name or 'system')}"]
    for variable in context.variables:
        lines += _format_variable(context, variable, identifiers)
    prepared_rules = fuzzylite_export.prepare_rules(context, context.rules)
    blocks = fuzzylite_export.group_rules(context, prepared_rules)
    formatter = RuleFormatter(context, identifiers, is_fuzzylite=True)
    for index, ((and_, or_, implication, enabled), rules) in enumerate(blocks, 1):
        implication_keyword = context.find_keyword(T_NORMS, implication) if implication else "none"
        lines += [
            f"RuleBlock: block{index}",
            f"  enabled: {str(enabled).lower()}",
            f"  conjunction: {context.find_keyword(T_NORMS, and_)}",
            f"  disjunction: {context.find_keyword(CO_NORMS, or_)}",
            f"  implication: {implication_keyword}",
            "  activation: General",
        ]
        lines += [f"  rule: {formatter.format_rule(rule)}" for rule in rules]
    context.raise_for_losses(lossy)
    return add_end_marker("\n".join(lines))


def _select_grid(context: ExportContext, output: Output) -> Grid:
    """Return the coarsest grid that reproduces `output`. Reject `output` if none does."""
    candidates = [(output.grid.points, TOLERANCE)] if output.grid else []
    candidates += [(points, TOLERANCE / 10) for points in (fuzzylite.DEFAULT_RESOLUTION, 10_000)]
    for points, tolerance in candidates:
        grid = Grid(points, "midpoints")
        if not find_sampling_difference(context, output, grid, centroid_tolerance=tolerance):
            if output.defuzzifier not in FUZZYLITE_DEFUZZIFIERS:
                return grid
            break
    else:
        grid = Grid(MAX_GRID_POINTS, "midpoints")
    check_sampling(context, output, grid, FUZZYLITE_DEFUZZIFIERS)
    return grid


def _format_variable(
    context: ExportContext, variable: Variable, identifiers: dict[str, str]
) -> Iterator[str]:
    role = "Output" if isinstance(variable, Output) else "Input"
    yield f"{role}Variable: {identifiers[variable.name]}"
    yield "  enabled: true"
    yield f"  range: {format_numbers(variable.range)}"
    yield f"  lock-range: {str(variable.clamp).lower()}"
    if isinstance(variable, Output):
        defuzzifier = context.resolve_defuzzifier(variable)
        if defuzzifier in WEIGHTED_DEFUZZIFIERS:
            aggregation = "none"
            parameter = "Tsukamoto" if variable.kind == "tsukamoto" else "TakagiSugeno"
        else:
            aggregation = context.find_keyword(AGGREGATIONS, variable.aggregation)
            parameter = str(_select_grid(context, variable).points)
        yield f"  aggregation: {aggregation}"
        yield f"  defuzzifier: {context.find_keyword(DEFUZZIFIERS, defuzzifier)} {parameter}"
        yield f"  default: {'nan' if variable.default is None else format_number(variable.default)}"
        yield "  lock-previous: false"
    for name in context.terms[variable.name]:
        yield f"  term: {identifiers[name]} {fuzzylite_export.format_term(context, variable, name)}"
