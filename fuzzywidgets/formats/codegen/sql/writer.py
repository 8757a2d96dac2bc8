"""A system as one SELECT statement."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from ....core.system import FuzzySystem
from ...errors import ExportError
from ..graph import CONDITIONS, Node, unroll_loops
from ..lowering.program import ResultField, create_export_error, lower_system
from .columns import find_differences, read_field
from .dialects import SqlDialect
from .steps import Step, flatten_chains, plan_steps

#: The time to plan a query grows faster than its size, and databases limit its depth.
MAX_OPERATIONS, MAX_STEPS = 100_000, 200
_REPEATED_SIZES = (0, 4, 16, 64, 256)
_INFIX_OPERATORS = {
    "add": " + ",
    "sub": " - ",
    "mul": " * ",
    "div": " / ",
    "lt": " < ",
    "le": " <= ",
    "eq": " = ",
    "and": " AND ",
    "or": " OR ",
}
_TEMPLATES = {
    "abs": "ABS(arg0)",
    "square": "POWER(arg0, 2)",
    "pow": "POWER(arg0, arg1)",
    "exp": "EXP(arg0)",
    "log": "LN(arg0)",
    "log1p": "LN(1 + arg0)",
    "sqrt": "SQRT(arg0)",
    "cos": "COS(arg0)",
    "isnan": "(arg0 IS NULL)",
    "not": "(NOT arg0)",
    "select": "CASE WHEN arg0 THEN arg1 ELSE arg2 END",
}
_BOUNDED_EXP = "CASE WHEN arg0 < -700 THEN 0e0 WHEN arg0 > 700 THEN 1e304 ELSE EXP(arg0) END"


class _ExpressionPrinter:
    """Prints the nodes that `steps` compute as column names, and all others inline."""

    def __init__(self, dialect: SqlDialect, steps: Sequence[Step]) -> None:
        self._dialect = dialect
        columns = (node for step in steps for node in step.computed)
        self.names = {node: f"v{number}" for number, node in enumerate(columns)}
        self._templates = _TEMPLATES | ({} if dialect.has_ieee_overflow else {"exp": _BOUNDED_EXP})

    def format_operand(self, node: Node) -> str:
        if node not in self.names:
            return self._format_operation(node)
        return f"({self.names[node]} = 1)" if node.op in CONDITIONS else self.names[node]

    def format_column(self, node: Node) -> str:
        """A condition is stored as 1 or 0, since not every database has boolean columns."""
        text = self._format_operation(node)
        return f"CASE WHEN {text} THEN 1 ELSE 0 END" if node.op in CONDITIONS else text

    def _format_operation(self, node: Node) -> str:
        dialect, op = self._dialect, node.op
        if op == "const":
            return dialect.format_number(node.data)
        if op in ("search", "lookup"):
            table, key = node.args[0].data, self.format_operand(node.args[1])
            numbers = enumerate(map(dialect.format_number, table))
            if op == "lookup":
                return f"CASE {key} {' '.join(f'WHEN {i} THEN {x}' for i, x in numbers)} END"
            cases = " ".join(f"WHEN {key} < {x} THEN {i}" for i, x in numbers)
            return f"CASE {cases} ELSE {len(table)} END"
        args = list(map(self.format_operand, node.args))
        if op in _INFIX_OPERATORS:
            return f"({_INFIX_OPERATORS[op].join(args)})"
        if op in ("min", "max"):
            return dialect.format_extreme(op, args)
        if op == "neg":  # "--" would start a comment
            return f"(0 - {args[0]})"
        return dialect.translate(self._templates[op], *args)

    def format_result(self, field: ResultField, node: Node) -> str:
        value, levels = self.format_operand(node), field.output.levels
        if not levels or field.level is not None:
            return value
        types = set(map(type, levels))
        labels = levels if len(types) == 1 or types == {int, float} else map(str, levels)
        cases = (f"WHEN {k} THEN {self._dialect.format_label(x)}" for k, x in enumerate(labels))
        return f"CASE {value} {' '.join(cases)} END"


def _plan_within_limits(roots: list[Node], dialect: SqlDialect, key_count: int) -> list[Step]:
    """Return the steps that repeat the fewest expressions and fit the database's limits."""
    repeating_ops = ["search"] if dialect.has_ieee_overflow else ["search", "exp"]
    for max_repeated_size in _REPEATED_SIZES:
        steps, size = plan_steps(roots, max_repeated_size, repeating_ops)
        width = max(len(roots), *(len(step.carried) + len(step.computed) for step in steps))
        if size > 2 * MAX_OPERATIONS:
            break
        if width + key_count <= dialect.max_columns and len(steps) <= MAX_STEPS:
            return steps
    limits = f"{dialect.max_columns:,} columns or {MAX_STEPS} steps"
    raise create_export_error("SQL", f"a system that needs more than {limits} in one query")


def _check_distinct_names(names: Sequence[str]) -> None:
    counts = Counter(name.encode(errors="surrogatepass").lower() for name in names)
    if repeated := [n for n in names if counts[n.encode(errors="surrogatepass").lower()] > 1]:
        raise create_export_error(
            "SQL", "columns whose names differ at most in letter case", *repeated
        )


def _to_names(names: str | Sequence[str], parameter: str) -> list[str]:
    items = list(names) if isinstance(names, list | tuple) else [names]
    if not all(isinstance(name, str) and name for name in items):
        raise ValueError(f"{parameter} must be a name or a list of names; got {names!r}.")
    return list(map(str, items))


def write_sql(
    system: FuzzySystem,
    *,
    dialect: str = "sqlite",
    table: str | Sequence[str] = "inputs",
    key_columns: str | Sequence[str] = (),
    lossy: bool = False,
) -> str:
    """Return a SELECT that gives each output, and each class's probability, for every row.

    Parameters
    ----------
    system : FuzzySystem
        Of type 1.
    dialect : str
        The name of a sqlglot dialect.
    table : str or sequence of str
        One name, or the parts of a qualified name.
    key_columns : str or sequence of str
        Columns of `table` to copy to the result, such as its primary key.
    lossy : bool
        Omit the parsing of text that the database cannot do. Those columns must then be converted.
    """
    sql, keys = SqlDialect(dialect), _to_names(key_columns, "key_columns")
    if not (table_parts := _to_names(table, "table")):
        raise ValueError(f"table must have at least one name; got {table!r}.")
    program = lower_system(system, "SQL", max_operations=MAX_OPERATIONS)
    roots = flatten_chains(unroll_loops(program.roots))
    steps = _plan_within_limits(roots, sql, len(keys))
    fields = {node: program.inputs[node.data] for node in steps[0].computed if node.op == "input"}
    _check_distinct_names(list(dict.fromkeys(field.column for field in fields.values())))
    _check_distinct_names([*keys, *(field.name for field in program.results)])
    if not lossy and (differences := list(find_differences(list(fields.values()), sql))):
        raise ExportError("The SQL export", differences)

    # Columns are qualified, since SQLite reads an unknown quoted name as a string.
    printer, source = _ExpressionPrinter(sql, steps), ".".join(map(sql.quote_name, table_parts))
    source += " t"
    prefix = "part" if table_parts[-1].lower().startswith("step") else "step"
    aliases = {f"k{number}": key for number, key in enumerate(keys)}
    definitions = []
    for number, step in enumerate(steps, 1):
        if number == 1:
            columns = [f"t.{sql.quote_name(key)} AS {alias}" for alias, key in aliases.items()]
        else:
            carried = ", ".join([*aliases, *(printer.names[node] for node in step.carried)])
            columns = [textwrap.fill(carried, 96, subsequent_indent="    ")] if carried else []
        for node in step.computed:
            if field := fields.get(node):
                text = read_field(field, f"t.{sql.quote_name(field.column)}", sql)
            else:
                text = printer.format_column(node)
            columns.append(f"{text} AS {printer.names[node]}")
        select = _format_select(columns or ["1 AS v0"], source, "  ")
        source = f"{prefix}{number}"
        definitions.append(f"{source} AS (\n{select}{sql.barrier}\n)")
    results = list(aliases.items())
    pairs = zip(program.results, roots, strict=True)
    results += [(printer.format_result(field, root), field.name) for field, root in pairs]
    select = _format_select([f"{text} AS {sql.quote_name(name)}" for text, name in results], source)
    return f"WITH {', '.join(definitions)}\n{select}\n"


def _format_select(columns: Sequence[str], source: str, indent: str = "") -> str:
    listed = ",\n".join(f"{indent}  {column}" for column in columns)
    return f"{indent}SELECT\n{listed}\n{indent}FROM {source}"
