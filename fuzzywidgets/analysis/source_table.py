"""The user's `X` and `y` as named columns, which follow variables through structural edits."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.data.columns import DataFrameReader, get_column_name, is_frame, to_array
from ..core.data.schema import Schema
from ..core.storage.lazy import LazyMapping
from ..core.system import FuzzySystem

#: By variable name, the table column that the variable reads. If the table lacks that column, the
#: variable reads the column of its own name, and if it lacks that too, the variable has no data.
ColumnBindings = Mapping[str, str]


class NamedColumns(LazyMapping[Array]):
    """The columns of a data frame, a mapping, records or an array, which are read on demand.

    A table without labels `is_positional`, and takes `default_names`, or else x0, x1 and so on.
    """

    def __init__(self, table: Any, default_names: Sequence[str] = ()) -> None:
        table = Schema(tuple(default_names), {}).unpack_records({} if table is None else table)
        frame = DataFrameReader(table) if is_frame(table) else None
        columns: list[Any] = []
        labels: Sequence[Any]
        if frame:
            labels = frame.labels
        elif isinstance(table, Mapping) or _is_labelled_row(table, default_names):
            labels, columns = list(table.keys()), [values for _, values in table.items()]
        else:
            array = to_array(table)
            array = array.reshape(-1, len(default_names) or 1) if array.ndim < 2 else array
            columns = list(array.T)
            labels = range(len(columns))
        names = list(map(get_column_name, labels))
        has_default_labels = bool(default_names) and labels == list(range(len(default_names)))
        self.is_positional = bool(default_names) and (
            isinstance(labels, range) or (has_default_labels and default_names[0] not in names)
        )
        read_column = frame.get_column if frame else lambda index: to_array(columns[index])
        super().__init__(default_names if self.is_positional else names, read_column)


def _is_labelled_row(table: Any, names: Sequence[str]) -> bool:
    return hasattr(table, "keys") and bool(names) and names[0] in table.keys()  # noqa: SIM118


class NamedArray(np.ndarray):
    """A column with a `name`, which a learner gives to its output."""

    name: str | None = None


class SourceTable:
    """`X` and `y` with the names under which the first system read them.

    Parameters
    ----------
    X, y
    input_names, target_names : sequence of str
        The names of the columns, if `X` or `y` has no labels.
    row_count : int
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        input_names: Sequence[str],
        target_names: Sequence[str],
        row_count: int,
    ) -> None:
        self.X, self.y, self._row_count = X, y, row_count
        self._input_names, self._target_names = tuple(input_names), tuple(target_names)

    @cached_property
    def features(self) -> NamedColumns:
        return NamedColumns(self.X, self._input_names)

    @cached_property
    def targets(self) -> NamedColumns:
        y = self.y
        if is_frame(y) and len((frame := DataFrameReader(y)).names) == 1:
            y = frame.get_column(0)  # a single column is the target, whatever its label
        return NamedColumns(y, self._target_names)

    def list_columns(self, is_output: bool) -> list[str]:
        """Return the columns that an input, or an output, can read."""
        return list(dict.fromkeys([*self.targets, *self.features] if is_output else self.features))

    def read_column(self, name: str | None, is_output: bool = False) -> Array:
        """Return the column `name`, or missing values for None."""
        if name is None:
            return np.full(self._row_count, np.nan)
        columns = self.targets if is_output and name in self.targets else self.features
        return np.broadcast_to(columns[name], self._row_count)

    def resolve_columns(
        self, system: FuzzySystem, bindings: ColumnBindings
    ) -> dict[str, str | None]:
        """Return the source of each input column and output, which is None if it has no data.

        A variable that has neither a binding nor a column is omitted.
        """
        sources = _resolve_names(system.schema.columns, self.features, (), bindings)
        for names in (list(system.outputs), system.final_outputs):  # `y` may hold either
            sources |= _resolve_names(names, self.targets, self.features, bindings)
        return sources

    def bind_by_position(self, system: FuzzySystem, bindings: ColumnBindings) -> dict[str, str]:
        """Return bindings to each unlabelled table of the right width that `bindings` misses."""
        sources, positional = self.resolve_columns(system, bindings), dict[str, str]()
        for names, columns in (
            (system.schema.columns, self.features),
            (list(system.outputs), self.targets),
            (system.final_outputs, self.targets),
        ):
            is_missed = not all(map(sources.get, names))
            if is_missed and columns.is_positional and len(names) == len(columns):
                positional.update(zip(names, columns, strict=True))
        return positional

    def bind(self, system: FuzzySystem, bindings: ColumnBindings) -> tuple[Any, Any, list[str]]:
        """Return `X` and `y` in the names of `system`, and the outputs that are to be read."""
        sources = self.resolve_columns(system, bindings)
        X = self._bind_features(system.schema.columns, sources)
        return X, *self._bind_targets(list(system.outputs), sources)

    def _bind_features(self, columns: tuple[str, ...], sources: Mapping[str, str | None]) -> Any:
        renamed = {c: sources[c] for c in columns if sources.get(c, c) != c}
        is_reordered = self.features.is_positional and columns != self._input_names
        if not (renamed or (is_reordered and sources.keys() >= {*columns})):
            return self.X
        unread = (name for name in self.features if name not in renamed.values())
        names: dict[str, str | None] = {name: name for name in unread}
        names |= {column: sources[column] for column in columns if column in sources}
        return {name: self.read_column(source) for name, source in names.items()}

    def _bind_targets(
        self, outputs: list[str], sources: Mapping[str, str | None]
    ) -> tuple[Any, list[str]]:
        targets = {name: source for name in outputs if (source := sources.get(name))}
        # An output with neither a binding nor a column stays, for `read_targets` to report.
        is_read = sources.get if self.y is None else lambda name: sources.get(name, name)
        read_outputs = list(filter(is_read, outputs))
        if not read_outputs:
            return None, []
        if not targets or read_outputs == [*targets.values()] == [*self._target_names]:
            return self.y, read_outputs
        y = {name: self.read_column(source, is_output=True) for name, source in targets.items()}
        if len(outputs) > 1:
            return y, read_outputs
        column = y[outputs[0]].view(NamedArray)
        column.name = outputs[0]
        return column, read_outputs


def _resolve_names(
    names: Sequence[str],
    columns: NamedColumns,
    extra_columns: Container[str],
    bindings: ColumnBindings,
) -> dict[str, str | None]:
    """Match `names` to `columns`. Only a name with a binding may take one of `extra_columns`."""
    sources: dict[str, str | None] = {}
    for name in names:
        if name in bindings:
            candidates = bindings[name], name
            sources[name] = next(
                (c for c in candidates if c in columns or c in extra_columns), None
            )
        elif name in columns:
            sources[name] = name
    if len(sources) < len(names) == len(columns) and columns.is_positional:
        return dict(zip(names, columns, strict=True))  # a system with other names
    return sources
