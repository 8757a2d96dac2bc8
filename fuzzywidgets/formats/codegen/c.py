"""A system as one C99 source file that allocates nothing and includes only math.h."""

import math
import re
import string
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...core.system import FuzzySystem
from ..identifiers import NameAllocator, to_identifier
from .graph import CONDITIONS, Node
from .lowering.inputs import InputField
from .lowering.program import Program, ResultField, create_export_error, lower_system
from .statements import ARITHMETIC_TEMPLATES, INDENT, StatementPrinter

_MAX_STRING_LENGTH = 4095  # bytes, in C99
_MAX_NAME_LENGTH = 40  # of the part of an identifier that comes from a name
# Without the characters that could end a string or a comment, or form a trigraph.
_PLAIN_BYTES = frozenset(
    (string.ascii_letters + string.digits + " !#%&'()+,-.:;<=>[]^_{|}~").encode()
)
_HAS_64_BIT_DOUBLE = "sizeof(double) >= sizeof(long long)"
_SEARCH_FUNCTION = """\
/* Return the number of entries of an ascending table that are <= x. */
static long {prefix}_search(const double *table, long size, double x)
{{
    long low = 0;
    while (low < size) {{
        const long middle = low + (size - low) / 2;
        if (table[middle] <= x) low = middle + 1;
        else size = middle;
    }}
    return low;
}}
"""


class _CPrinter(StatementPrinter):
    templates = ARITHMETIC_TEMPLATES | {
        "abs": "fabs({0})",
        "min": "({0} < {1} ? {0} : {1})",
        "max": "({0} > {1} ? {0} : {1})",
        "isnan": "(isnan({0}) != 0)",
        "and": "({0} && {1})",
        "or": "({0} || {1})",
        "not": "(!{0})",
        "select": "({0} ? {1} : {2})",
        "search": "@_search({0}, {size}, {1})",  # @ stands for the prefix
    }
    loop_end = ("}",)

    def format_number(self, number: float) -> str:
        if math.isinf(number):
            return "HUGE_VAL" if number > 0 else "-HUGE_VAL"
        return "NAN" if math.isnan(number) else repr(number)

    def format_input(self, index: int) -> str:
        return f"inputs[{index}]"

    def format_definition(self, name: str, node: Node, text: str) -> str:
        if node.op == "array":
            return _wrap_list(f"const double {name}[] = {{{text}}};", INDENT * 2)
        type_name = "int" if node.op in CONDITIONS else "long" if node.op == "search" else "double"
        return f"{'const ' * (node.op != 'state')}{type_name} {name} = {text};"

    def format_assignment(self, name: str, text: str) -> str:
        return f"{name} = {text};"

    def format_loop_start(self, step_count: int) -> str:
        return f"for (long i = 0; i < {step_count}; i++) {{"


def _wrap_list(text: str, indent: str) -> str:
    """Break `text` after every fourth comma."""
    return re.sub(r"((?:[^,]*,){4}) ", rf"\1\n{indent}", text) if "," in text else text


def _quote_string(text: Any) -> str:
    """Return a UTF-8 string literal, which is also safe inside a comment."""
    encoded = str(text).encode(errors="surrogatepass")
    return '"' + "".join(chr(b) if b in _PLAIN_BYTES else f"\\{b:03o}" for b in encoded) + '"'


def _describe_input(field: InputField) -> str:
    if not field.has_value:
        return ": NAN if missing, else any number"
    if field.levels:
        return ": the index of a level, or -1 for any other category"
    units = {"": "", "date": ": days since 1970-01-01 UTC"}
    return units.get(field.unit, f": in {field.unit}")


def _describe_result(field: ResultField) -> str:
    name = _quote_string(field.output.name)
    if field.level is not None:
        return f"the probability that {name} is {_quote_string(field.level)}"
    if field.output.levels:
        return f"{name}: the index of a level{', or -1 for none' * (field.output.default is None)}"
    return name


class _Interface:
    """The enumerations and declarations of a program, and the `definitions` of its labels."""

    def __init__(self, program: Program, prefix: str) -> None:
        self._prefix, upper = prefix, prefix.upper()
        counts = [f"{upper}_INPUT_COUNT", f"{upper}_OUTPUT_COUNT"]
        self.guard = f"{upper}_DECLARATIONS_ONLY"
        self._allocator = NameAllocator([*counts, self.guard])
        self.signature = (
            f"void {prefix}_predict(const double inputs[{counts[0]}], double outputs[{counts[1]}])"
        )
        inputs = [(f.column, _quote_string(f.column) + _describe_input(f)) for f in program.inputs]
        results = [(field.name, _describe_result(field)) for field in program.results]
        self.definitions: list[str] = []
        self.declarations = [
            "/* Indices into inputs. A missing value is NAN. */",
            *self._enumerate("INPUT", inputs, counts[0]),
            "/* Indices into outputs. A number is NAN if no rule fires and it has no default. */",
            *self._enumerate("OUTPUT", results, counts[1]),
        ]
        outputs = [field.output for field in program.results if field.level is None]
        categories = [(f.column, f.levels) for f in program.inputs if f.levels]
        for name, levels in categories + [(o.name, o.levels) for o in outputs if o.levels]:
            self._declare_levels(name, levels)

    def _allocate(self, prefix: str, name: Any) -> str:
        return self._allocator.allocate(f"{prefix}_{to_identifier(str(name))[:_MAX_NAME_LENGTH]}")

    def _enumerate(self, group: str, members: Iterable[tuple[Any, str]], *last: str) -> list[str]:
        prefix = f"{self._prefix.upper()}_{group}"
        lines = [f"{self._allocate(prefix, name)}, /* {comment} */" for name, comment in members]
        return ["enum {", *(INDENT + line for line in [*lines, *last]), "};", ""]

    def _declare_levels(self, name: str, levels: Sequence[Any]) -> None:
        for level in levels:
            encoded = str(level).encode(errors="surrogatepass")
            if len(encoded) > _MAX_STRING_LENGTH or 0 in encoded:
                cause = f"a NUL character or more than {_MAX_STRING_LENGTH} bytes"
                raise create_export_error("C", f"a level with {cause}", name)
        labels = list(map(_quote_string, levels))
        array = f"const char *const {self._allocate(f'{self._prefix}_levels', name)}[{len(levels)}]"
        group = f"LEVEL_{to_identifier(name)[:_MAX_NAME_LENGTH]}"
        self.declarations += [
            f"/* The levels of {_quote_string(name)}. */",
            f"extern {array};",
            *self._enumerate(group, zip(levels, labels, strict=True)),
        ]
        self.definitions += [f"{array} = {{", *(f"{INDENT}{label}," for label in labels), "};", ""]


def _print_body(printer: _CPrinter, prefix: str) -> Iterator[str]:
    for name, numbers in printer.tables.items():
        elements = ", ".join(map(printer.format_number, numbers))
        yield _wrap_list(f"static const double {name}[] = {{{elements}}};", INDENT * 2)
    if all(node.op != "input" for node in printer.nodes):
        yield "(void)inputs;"
    assignments = (f"outputs[{index}] = {text};" for index, text in enumerate(printer.results))
    yield from (line.replace("@", prefix) for line in [*printer.lines, *assignments])


def write_c(system: FuzzySystem, *, prefix: str = "fuzzy", exact_centroid: bool = False) -> str:
    """Return C99 source code that defines ``<prefix>_predict(inputs, outputs)``.

    Parameters
    ----------
    system : FuzzySystem
        Of type 1.
    prefix : str
        Starts every global name, so that one program can hold several systems.
    exact_centroid : bool
        Compute the centroid of straight-line sets in closed form, which needs no large tables.
        `predict` integrates numerically, so the two then agree to 1e-4 of the output's range.
    """
    if not (isinstance(prefix, str) and re.fullmatch("[A-Za-z][A-Za-z0-9_]*", prefix)):
        raise ValueError(
            f"prefix must be a C identifier that starts with a letter; got {prefix!r}."
        )
    program = lower_system(system, "C", exact_centroid=exact_centroid)
    interface, printer = _Interface(program, prefix), _CPrinter(program.roots)
    has_search = any(node.op == "search" for node in printer.nodes)
    title = f"The fuzzy system {_quote_string(system.name)}" if system.name else "A fuzzy system"
    usage = (
        "It requires a 64-bit double, and NAN: do not compile it with -ffast-math. To use it as a "
        f"header, define {interface.guard} before including it."
    )
    lines = [
        f"/* {title}, generated by fuzzywidgets.",
        textwrap.fill(usage, 96, initial_indent=" * ", subsequent_indent=" * "),
        " */",
        "#include <math.h>",
        "",
        *interface.declarations,
        f"{interface.signature};",
        "",
        f"#ifndef {interface.guard}",
        "",
        f"typedef char {prefix}_requires_64_bit_double[{_HAS_64_BIT_DOUBLE} ? 1 : -1];",
        "",
        *interface.definitions,
        *[_SEARCH_FUNCTION.format(prefix=prefix)] * has_search,
        interface.signature,
        "{",
        *(INDENT + line for line in _print_body(printer, prefix)),
        "}",
        "",
        "#endif",
    ]
    return "\n".join(lines) + "\n"
