"""Formatting of the numbers and equations in an inference trace."""

from ..arrays import Array
from ..number_format import DIGITS, format_number
from .trace import get_base_plane

MAX_TERMS = 10
TIMES, MINUS = " \N{MULTIPLICATION SIGN} ", "\N{MINUS SIGN}"


def format_term(value: float, extra_digits: int = 0) -> str:
    """Format a number with a typographic minus sign. Adding 0 turns -0 into 0."""
    return format_number(float(value) + 0.0, DIGITS + extra_digits).replace("-", MINUS)


def format_signed_term(value: float) -> str:
    """Format a change, with its sign even if it is positive."""
    return "+" * bool(value > 0) + format_term(value)


def format_probability(value: float) -> str:
    """Format a softmax probability, which rounding must not turn into a certainty."""
    return "over 0.999" if value > 0.999 else f"{value:.3g}"


def format_operand(value: float, extra_digits: int = 0) -> str:
    """Format a number that follows an operator, in parentheses if it is negative."""
    text = format_term(value, extra_digits)
    return f"({text})" if value < 0 else text


def format_bounds(degrees: Array) -> str:
    """Format one row's degree, or its interval on the lowest alpha plane."""
    bounds = get_base_plane(degrees).ravel()
    lower, upper = format_term(bounds[0]), format_term(bounds[-1])
    return lower if lower == upper else f"[{lower}, {upper}]"


def format_operation(operator: str, terms: list[str], term_count: int | None = None) -> str:
    """Format `operator` applied to `terms`, which may be only the first of `term_count`."""
    term_count = term_count or len(terms)
    if term_count == 1:
        return terms[0]
    hidden_count = term_count - len(terms[:MAX_TERMS])
    terms = terms[:MAX_TERMS] + [f"{hidden_count:,} more"] * (hidden_count > 0)
    infix = {"product": TIMES, "sum": " + "}.get(operator)
    return infix.join(terms) if infix else f"{operator}({', '.join(terms)})"


def format_equation(*sides: str) -> str:
    """Join the distinct `sides` with equals signs."""
    return " = ".join(dict.fromkeys(sides))
