"""A system as a Python function of floats, for simulations that evaluate one row at a time."""

import math
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from ...core.system import FuzzySystem
from .graph import Node
from .lowering.program import lower_system
from .statements import ARITHMETIC_TEMPLATES, INDENT, StatementPrinter


def _compute_power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return math.inf


_GLOBALS = {
    **{name: getattr(math, name) for name in ("exp", "log", "log1p", "sqrt", "cos", "inf", "nan")},
    "pow": _compute_power,
    "bisect_right": bisect_right,
}


class _PythonPrinter(StatementPrinter):
    templates = ARITHMETIC_TEMPLATES | {
        "abs": "abs({0})",
        "min": "({0} if {0} < {1} else {1})",
        "max": "({0} if {0} > {1} else {1})",
        "exp": "(exp({0}) if {0} < 709.782712893384 else inf)",  # math.exp raises on overflow
        "isnan": "({0} != {0})",
        "and": "({0} and {1})",
        "or": "({0} or {1})",
        "not": "(not {0})",
        "select": "({1} if {0} else {2})",
        "search": "bisect_right({0}, {1})",
        "call": "{0}({1})",
    }

    def format_number(self, number: float) -> str:
        return repr(number)

    def format_input(self, index: int) -> str:
        return f"x{index}"

    def format_definition(self, name: str, node: Node, text: str) -> str:
        return self.format_assignment(name, f"[{text}]" if node.op == "array" else text)

    def format_assignment(self, name: str, text: str) -> str:
        return f"{name} = {text}"

    def format_loop_start(self, step_count: int) -> str:
        return f"for i in range({step_count}):"


def compile_scalar_function(
    system: FuzzySystem,
    *,
    allow_missing: bool = True,
    exact_centroid: bool = True,
    allow_calls: bool = False,
    max_operations: int | None = None,
) -> Callable[..., tuple[float, ...]]:
    """Return a function from one float per input field to a tuple of the result fields.

    The fields and the options are those of `lower_system`. Without encodings, the input fields are
    the system's inputs. The compiled source holds only numbers and generated names.
    """
    program = lower_system(
        system,
        "Python",
        allow_missing=allow_missing,
        exact_centroid=exact_centroid,
        allow_calls=allow_calls,
        max_operations=max_operations,
    )
    printer = _PythonPrinter(program.roots)
    parameters = ", ".join(map(printer.format_input, range(len(program.inputs))))
    body = [*printer.lines, f"return ({', '.join(printer.results)},)"]
    namespace: dict[str, Any] = _GLOBALS | printer.tables
    exec(f"\n{INDENT}".join([f"def predict({parameters}):", *body]), namespace)
    return namespace["predict"]
