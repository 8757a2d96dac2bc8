"""Encoded values in terms of the table's columns, from which several inputs may be derived."""

from typing import Any

from ..core.arrays import Array
from ..core.number_format import DIGITS
from ..core.system import FuzzySystem
from ..core.variables import Variable

#: Stands for any level that the system does not list. Encoding it gives that code again.
UNLISTED_LEVEL = "(other)"


def format_input_value(system: FuzzySystem, name: str, value: Any, digits: int = DIGITS) -> str:
    """Format a decoded `value` of the input `name`, without building that input's sets."""
    if name in system.schema.levels:
        return system.inputs[name].format_value(value)
    variable = Variable(name, system.get_range(name), encoding=system.schema.get_encoding(name))
    return variable.format_value(value, digits)


def decode_input(system: FuzzySystem, name: str, row: Array) -> Any:
    """Return the input `name` of an encoded `row`: None only if it is missing."""
    value, levels = row[system.schema.indices[name]].item(), system.schema.levels.get(name)
    if value != value:
        return None
    if levels:
        return levels[int(value)] if value >= 0 else UNLISTED_LEVEL
    return value


class TableColumn:
    """The column from which `system` reads its input `input_name`.

    Attributes
    ----------
    name : str
    levels : tuple
        The levels that the system knows, also through indicators. Empty for a numeric column.
    value_input : str
        The input that holds the column's values, or else its first indicator.
    missing_indicator : str or None
    """

    def __init__(self, system: FuzzySystem, input_name: str) -> None:
        self._system, schema = system, system.schema
        self.name = schema.get_encoding(input_name).column or input_name
        encodings = {name: schema.get_encoding(name) for name in schema.inputs_by_column[self.name]}
        self.value_input = min(encodings, key=lambda name: encodings[name].is_indicator)
        self.missing_indicator = next(
            (n for n, e in encodings.items() if e.indicates_missing), None
        )
        self._levels_by_input = {n: e.level for n, e in encodings.items() if e.level is not None}
        self._baselines = [*{e.baseline: 0 for e in encodings.values() if e.baseline is not None}]
        self.has_only_indicators = encodings[self.value_input].is_indicator
        self.levels = schema.levels.get(self.value_input, ())
        if self.has_only_indicators:
            self.levels = (*self._baselines, *self._levels_by_input.values())

    def decode(self, row: Array) -> Any:
        """Return the value that gives the encoded `row`: None if it is missing."""
        system = self._system
        if self.missing_indicator and decode_input(system, self.missing_indicator, row) == 1:
            return None
        value = decode_input(system, self.value_input, row)
        if value is None or not self.has_only_indicators:
            return value
        pairs = self._levels_by_input.items()
        matches = [level for name, level in pairs if decode_input(system, name, row) == 1]
        return [*matches, *self._baselines, UNLISTED_LEVEL][0]

    def format_cell(self, row: Array) -> str:
        return format_input_value(self._system, self.value_input, self.decode(row))


def list_table_columns(system: FuzzySystem, input_names: list[str]) -> list[TableColumn]:
    """Return the distinct columns of `input_names`, in the order of first use."""
    columns = (TableColumn(system, name) for name in input_names)
    return list({column.name: column for column in columns}.values())
