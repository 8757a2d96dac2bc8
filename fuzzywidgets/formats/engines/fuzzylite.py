"""fuzzylite's keywords and semantics, common to FLL and to its dialect of FCL."""

from collections.abc import Collection
from dataclasses import replace

from ...core.checks import warn_caller
from ...core.membership import PointList, Singleton
from ...core.membership.base import Shape
from ...core.system import FuzzySystem
from ..errors import FormatError, quote
from ..parsing.statement import TEXT_SYNTAX, Statement
from ..parsing.tokens import match_keyword, parse_numbers
from ..parsing.values import read_affine
from ..text.writer import KEYWORDS
from . import terms
from .builder import Builders, VariableBuilder, find_shared_outputs
from .rule_blocks import HEDGES
from .terms import Term

T_NORMS = {
    "Minimum": "min",
    "AlgebraicProduct": "product",
    "BoundedDifference": "bounded-difference",
    "DrasticProduct": "drastic-product",
    "EinsteinProduct": "einstein-product",
    "HamacherProduct": "hamacher-product",
    "NilpotentMinimum": "nilpotent-min",
}
CO_NORMS = {
    "Maximum": "max",
    "AlgebraicSum": "probor",
    "BoundedSum": "bounded-sum",
    "DrasticSum": "drastic-sum",
    "EinsteinSum": "einstein-sum",
    "HamacherSum": "hamacher-sum",
    "NilpotentMaximum": "nilpotent-max",
    "NormalizedSum": "bounded-sum",  # fuzzylite normalizes pairwise, which only clips at 1
}
AGGREGATIONS = CO_NORMS | {"UnboundedSum": "sum"}
DEFUZZIFIERS = {
    "Centroid": "centroid",
    "Bisector": "bisector",
    "MeanOfMaximum": "mom",
    "SmallestOfMaximum": "som",
    "LargestOfMaximum": "lom",
    "WeightedAverage": "weighted-average",
    "WeightedSum": "weighted-sum",
}
DEFAULT_RESOLUTION = 1000  # pyfuzzylite omits the resolution when it has this value
FCL_RESOLUTION = 100  # fuzzylite 6's default, which FCL cannot override
EPSILON = 1e-6  # fuzzylite 6 treats numbers as equal if they differ by less
#: The factor by which an export multiplies all weights if firing strengths fall below `EPSILON`.
WEIGHT_SCALE = 1e200
# fuzzylite parses an antecedent as a formula, so its function names are reserved.
_FUNCTIONS = """abs acos acosh asin asinh atan atan2 atanh ceil cos cosh eq exp fabs floor fmod ge
gt le log log10 log1p lt max min neq pi pow round sin sinh sqrt tan tanh"""
RESERVED_WORDS = {*KEYWORDS, *HEDGES, "any", *_FUNCTIONS.split()}
TERMS = (*terms.FUZZYLITE, "Rectangle", "Discrete", "Binary", "Constant", "Linear", "Function")


def read_term(
    keyword: str, text: str, start: int, end: int, inputs: Collection[str] | None
) -> Term:
    """Read a term with the parameters ``text[start:end]``. `inputs` is None for an input."""
    keyword = match_keyword(TERMS, keyword, "term", start - len(keyword))
    if keyword in ("Linear", "Function") and inputs is None:
        raise ValueError(f"An input cannot have a {keyword} term.")
    if keyword == "Function":
        statement = Statement(text, start, end, TEXT_SYNTAX, "formula")
        return read_affine(statement, statement.tree[1], inputs or ())
    numbers = parse_numbers(text[start:end], start)
    if keyword == "Linear":
        names = list(inputs or ())
        return terms.decode_affine(numbers + [0.0] * (len(numbers) == len(names)), names)
    if keyword == "Constant":
        (value,) = terms.check_count(1, keyword, numbers)
        return PointList(((0, value),)) if inputs is None else Singleton(value)
    return read_shape(keyword, numbers)


def read_shape(keyword: str, numbers: list[float]) -> Shape:
    """Build a shape from its parameters, optionally followed by a height."""
    if keyword == "Discrete":
        count = len(numbers) // 2 * 2
    else:
        count = len(terms.FUZZYLITE[keyword][1].split()) if keyword in terms.FUZZYLITE else 2
    height = numbers.pop() if len(numbers) == count + 1 else 1.0
    if keyword == "Discrete":
        shape: Shape = terms.make_point_list(numbers)
    elif keyword == "Rectangle":
        left, right = sorted(terms.check_count(2, keyword, numbers))
        shape = terms.make_polygon(left, left, right, right)
    elif keyword == "Binary":
        start, direction = terms.check_count(2, keyword, numbers)
        shape = terms.make_edge(start, start, rising=direction > start)
    else:
        shape = terms.decode_shape(terms.FUZZYLITE, keyword, numbers)
    return terms.scale_shape(shape, height)


def check_constants(builder: VariableBuilder) -> None:
    """Reject Constant terms in a Mamdani output, where fuzzylite reads them as degrees."""
    has_constants = any(isinstance(term, Singleton) for term in builder.terms.values())
    if has_constants and builder.infer_kind() == "mamdani":
        cause = f"The Constant terms of {quote(builder.name)} need WeightedAverage or WeightedSum."
        raise FormatError(cause, builder.offset)


def _find_aggregated_outputs(system: FuzzySystem, builders: Builders) -> list[str]:
    """Return the weighted outputs whose rules share a term, under an aggregation other than sum."""
    names = [
        name
        for name, output in system.outputs.items()
        if output.kind != "mamdani" and builders[name].options.get("aggregation", "sum") != "sum"
    ]
    return names and sorted(find_shared_outputs(system.rules).intersection(names))


def check_activations(system: FuzzySystem, builders: Builders) -> None:
    """Reject a weighted output whose rules fuzzylite sums, but aggregates for a condition."""
    for name in _find_aggregated_outputs(system, builders):
        if system.outputs[name].read_as == "activation":
            cause = (
                f"Rules share a term of the weighted output {quote(name)}, so it can be a "
                "condition only if its aggregation is none or UnboundedSum."
            )
            raise FormatError(cause, builders[name].offset)


def is_weight_scale_invariant(system: FuzzySystem) -> bool:
    """Return whether only the ratios of the weights of `system` matter."""
    return not system.is_chained and all(
        output.model_class.accepts_log_firing(output) for output in system.outputs.values()
    )


def unscale_weights(system: FuzzySystem) -> FuzzySystem:
    """Undo an export's `WEIGHT_SCALE`."""
    if system.weights.max(initial=0) < WEIGHT_SCALE**0.5 or not is_weight_scale_invariant(system):
        return system
    return system.replace(rules=[replace(r, weight=r.weight / WEIGHT_SCALE) for r in system.rules])


def warn_if_terms_are_shared(system: FuzzySystem, builders: Builders) -> None:
    """Warn where fuzzylite 6 sums the rules of one term but pyfuzzylite 8 aggregates them."""
    for name in _find_aggregated_outputs(system, builders):
        warn_caller(
            f"Several rules share a term of {quote(name)}, which also declares an "
            "aggregation. Their firing strengths are summed, as in fuzzylite 6 and MATLAB; "
            "pyfuzzylite 8 would aggregate them.",
            UserWarning,
        )
