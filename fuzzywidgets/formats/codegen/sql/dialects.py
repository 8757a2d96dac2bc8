"""`SqlDialect`: quoting, and the templates of operations, in one database's SQL."""

import math
import re
from typing import Any

import sqlglot
from sqlglot import exp

from ....core.checks import check_choice
from ..lowering.program import create_export_error

_DIALECT_NAMES = [dialect.value for dialect in sqlglot.Dialects if dialect.value]
# In these, exp and power overflow to infinity and underflow to 0. Others raise an error.
_IEEE_DIALECTS = ("sqlite", "duckdb")
_MAX_COLUMNS = {"sqlite": 2000, "duckdb": 10_000, "postgres": 1600}
_MAX_NAME_BYTES = {"postgres": 63}  # it truncates longer names


class SqlDialect:
    """A sqlglot dialect.

    Each operation is translated once, to a template. A syntax tree of a whole model would take
    many times longer to build and print.
    """

    def __init__(self, name: str) -> None:
        self.name = check_choice(name, _DIALECT_NAMES, "SQL dialect")
        self._dialect = sqlglot.Dialect.get_or_raise(name)
        self._templates: dict[str, str] = {}
        self.max_columns = _MAX_COLUMNS.get(name, 1000)
        self.has_nan = name in ("duckdb", "postgres")
        self.has_ieee_overflow = name in _IEEE_DIALECTS
        # These two would otherwise inline each step into the next, which grows exponentially.
        self.barrier = {"sqlite": " LIMIT -1 OFFSET 0", "postgres": " OFFSET 0"}.get(name, "")

    def translate(self, source: str, *args: str) -> str:
        """Translate `source` from DuckDB's SQL, and substitute `args` for ``arg0``, ``arg1``..."""
        if source not in self._templates:
            text = sqlglot.parse_one(source, read="duckdb").sql(
                self._dialect, unsupported_level=sqlglot.ErrorLevel.IGNORE
            )
            escaped = text.replace("{", "{{").replace("}", "}}")
            self._templates[source] = re.sub(r"\barg(\d)\b", r"{\1}", escaped)
        return self._templates[source].format(*args)

    def format_extreme(self, op: str, args: list[str]) -> str:
        """Return the "min" or the "max" of `args`, none of which is NULL."""
        names = ("MIN", "MAX") if self.name == "sqlite" else ("LEAST", "GREATEST")
        return f"{names[op == 'max']}({', '.join(args)})"

    def format_number(self, number: float) -> str:
        """Return a literal with an exponent, which is a float and not an integer or a decimal."""
        if math.isnan(number):
            return self.translate("CAST(NULL AS DOUBLE)")
        if math.isinf(number):
            raise create_export_error("SQL", "an infinite constant")
        text = repr(number).removesuffix(".0")
        return text if "e" in text else f"{text}e0"

    def format_label(self, label: Any) -> str:
        if isinstance(label, float):
            return self.format_number(label)
        if isinstance(label, str):
            _check_text(label)
        return exp.convert(label).sql(self._dialect)

    def quote_name(self, name: str) -> str:
        _check_text(name)
        if not name:
            raise create_export_error("SQL", "an empty name")
        if len(name.encode()) > (limit := _MAX_NAME_BYTES.get(self.name, math.inf)):
            raise create_export_error("SQL", f"a name of more than {limit} bytes", name)
        return exp.to_identifier(name, quoted=True).sql(self._dialect)


def _check_text(text: str) -> None:
    if re.search("[\0\ud800-\udfff]", text):
        raise create_export_error("SQL", "text with a NUL character or an unpaired surrogate", text)
