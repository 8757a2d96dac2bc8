"""The columns that a system reads, and the encoding of any table as one array.

In the encoded array a category is its level's index, an unseen category is `UNSEEN_CODE`, and a
missing value is NaN.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..checks import check_choice, format_list, warn_caller
from ..immutable import FrozenDict
from .columns import (
    DataFrameReader,
    check_no_infinity,
    encode_levels,
    encode_numbers,
    get_column_name,
    is_frame,
    is_missing,
    to_array,
)
from .encoding import PLAIN, Encoding

if TYPE_CHECKING:
    from ..variables import Variable

_NUMBER_TYPES = {float, int, np.float64}


class FittedColumns(NamedTuple):
    """The `names` of all columns that the estimator `owner` was fitted on.

    `are_labelled` is False if they were generated, for an array or a frame with integer labels.
    """

    owner: str
    names: tuple[str, ...]
    are_labelled: bool


@dataclass(frozen=True)
class Schema:
    """A system's input `names`, the `levels` of categorical ones, and non-default `encodings`.

    Each input reads one table column, and several derived inputs may read the same one.
    """

    names: tuple[str, ...]
    levels: Mapping[str, tuple[Any, ...]]
    encodings: Mapping[str, Encoding] = FrozenDict()

    @classmethod
    def from_variables(cls, variables: Iterable["Variable"]) -> "Schema":
        variables = list(variables)
        return cls(
            tuple(v.name for v in variables),
            {v.name: v.levels for v in variables if v.levels},
            {v.name: v.encoding for v in variables if v.encoding != PLAIN},
        )

    @cached_property
    def indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def inputs_by_column(self) -> dict[str, list[str]]:
        """The inputs that read each table column."""
        inputs: dict[str, list[str]] = {}
        for name in self.names:
            column = self.get_encoding(name).column
            inputs.setdefault(name if column is None else column, []).append(name)
        return inputs

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The table's columns, in the order in which an array must hold them."""
        return tuple(self.inputs_by_column) if self.encodings else self.names

    @cached_property
    def _has_derived_inputs(self) -> bool:
        return any(encoding.column is not None for encoding in self.encodings.values())

    @cached_property
    def _fills(self) -> Array:
        """Each input's fill value, or NaN."""
        return np.array([self.get_encoding(name).fill for name in self.names], dtype=float)

    def get_encoding(self, name: str) -> Encoding:
        return self.encodings.get(name, PLAIN)

    def encode(self, X: Any, warn: bool = True, unused: Collection[str] = ()) -> Array:
        """Return (rows, inputs) floats from a data frame, a mapping, records or an array.

        A table that is matched by name may lack the `unused` inputs, which are then missing.
        """
        X = self.unpack_records(X)
        if is_frame(X):
            encoded = self._encode_frame(DataFrameReader(X), warn, unused)
        elif isinstance(X, Mapping) or self._is_labelled_row(X):
            encoded = self._encode_mapping(dict(X.items()), warn, unused)
        else:
            encoded = self._encode_array(to_array(X), warn, unused)
        check_no_infinity(encoded, self.names)
        return encoded

    def select(self, X: Any) -> Any:
        """Return only this schema's columns, in order, of a table with names; an array as it is."""
        X = self.unpack_records(X)
        if isinstance(X, Mapping):
            found = {get_column_name(label): values for label, values in X.items()}
            return {name: found[name] for name in self._match_names(found, ())}
        if not is_frame(X):
            return X
        frame = DataFrameReader(X)
        return frame.frame[:, list(self._find_columns(frame).values())].to_native()

    def align(self, X: Any, fitted: FittedColumns) -> Any:
        """Return `X` in a form that `encode` matches as scikit-learn would, with its warnings.

        Columns are matched by name only if both `X` and the `fitted` table have names. The keys
        of a mapping are always names.
        """
        X = self.unpack_records(X)
        if isinstance(X, Mapping):
            return X
        frame = DataFrameReader(X) if is_frame(X) else None
        labels = frame.labels if frame else X.keys() if self._is_labelled_row(X) else ()
        is_labelled = any(isinstance(label, str) for label in labels)
        if is_labelled and fitted.are_labelled:
            return X
        array = frame.to_array() if frame else np.atleast_2d(to_array(X))
        if array.shape[1] != len(fitted.names):
            raise ValueError(
                f"X has {array.shape[1]} features, but {fitted.owner} is expecting "
                f"{len(fitted.names)} features as input."
            )
        if is_labelled != fitted.are_labelled:
            has, preposition = (
                ("has", "without") if is_labelled else ("does not have valid", "with")
            )
            warn_caller(
                f"X {has} feature names, but {fitted.owner} was fitted {preposition} feature "
                "names, so the columns are taken in order.",
                UserWarning,
            )
        if len(fitted.names) == len(self.columns):
            return array
        return array[:, [fitted.names.index(column) for column in self.columns]]

    def unpack_records(self, X: Any) -> Any:
        """Convert named tuples, dicts or a structured array to a mapping of columns."""
        if isinstance(X, np.ndarray | np.void) and X.dtype.names:
            return {name: X[name] for name in X.dtype.names}
        if not (isinstance(X, list | tuple) and X):
            return X
        rows: Any = [X] if hasattr(X, "_fields") else X
        if isinstance(rows[0], Mapping):
            labels = dict.fromkeys(label for row in rows for label in row)
            return {label: [row.get(label) for row in rows] for label in labels}
        fields = getattr(rows[0], "_fields", ())
        indices = {column: index for index, column in enumerate(self.columns)}
        found = {field: i for i, field in enumerate(fields) if field in indices}
        # `itertuples` renames columns that are no identifiers, which are matched by position.
        if len(found) < len(indices) and found.items() <= indices.items():
            return X
        return {field: [getattr(row, field) for row in rows] for field in fields}

    def encode_row(self, row: Any, warn: bool = True, unused: Collection[str] = ()) -> Array:
        """Return (1, inputs) floats from a mapping, a Series, a 1-D array or a table of one row."""
        if not (self.levels or self.encodings):
            if isinstance(row, dict) and row.keys() == self.indices.keys():
                row = tuple(map(row.get, self.names))
            is_numeric = type(row) is tuple and _NUMBER_TYPES.issuperset(map(type, row))
            if is_numeric and len(row) == len(self.names) and isfinite(sum(row)):
                return np.array(row, float, ndmin=2)  # a control loop calls this at every step
        encoded = self.encode(row, warn, unused)
        if len(encoded) != 1:
            raise ValueError(
                f"Expected one row of {len(self.columns)} values; got {len(encoded)} rows."
            )
        return encoded.copy()

    def update_row(self, encoded: Array, values: Mapping[str, Any]) -> Array:
        """Return a copy of the (1, inputs) `encoded` with new `values` of columns or inputs."""
        encoded = encoded.copy()
        for key, value in values.items():
            check_choice(key, {**self.inputs_by_column, **self.indices}, "input")
            names = self.inputs_by_column.get(key, [key])
            row = self.encode_row({key: value}, unused=self.indices.keys() - names)
            indices = [self.indices[name] for name in names]
            encoded[:, indices] = row[:, indices]
        return encoded

    def decode(self, row: Array) -> dict[str, Any]:
        """Return an encoded row's original values, with None for missing or unseen ones."""
        decoded = {}
        for name, value in zip(self.names, row.tolist(), strict=True):
            if name in self.levels:
                decoded[name] = self.levels[name][int(value)] if value >= 0 else None
            else:
                decoded[name] = None if value != value else value
        return decoded

    def _is_labelled_row(self, X: Any) -> bool:
        """Return whether `X` is a Series indexed by column names, rather than a column."""
        if not hasattr(X, "keys"):
            return False
        labels = X.keys()
        if len(self.columns) == 1:
            return self.columns[0] in labels
        return any(isinstance(label, str) for label in labels)

    def _match_names(self, available: Collection[str], unused: Collection[str]) -> list[str]:
        """Return the `available` names to read: each column, or else the inputs derived from it."""
        found, missing = [], []
        for column, inputs in self.inputs_by_column.items():
            if column in available:
                found.append(column)
                continue
            found += [name for name in inputs if name in available]
            if any(name not in available and name not in unused for name in inputs):
                missing.append(column)
        if missing or not found:
            is_unnamed = self.columns == tuple(map(get_column_name, range(len(self.columns))))
            hint = " To match columns by position, pass X.to_numpy()." if is_unnamed else ""
            raise ValueError(
                f"The data has no column {format_list(missing or self.columns)}. "
                f"It has {format_list(available)}.{hint}"
            )
        return found

    def _find_columns(self, frame: DataFrameReader, unused: Collection[str] = ()) -> dict[str, int]:
        """Return the index in `frame` of each column to read."""
        names: Sequence[str] = frame.names
        if frame.labels == list(range(len(self.columns))) and self.columns[0] not in names:
            names = self.columns  # default integer labels: match by position, as in an array
        indices = {name: index for index, name in enumerate(names)}
        return {name: indices[name] for name in self._match_names(indices, unused)}

    def _encode_frame(self, frame: DataFrameReader, warn: bool, unused: Collection[str]) -> Array:
        indices = self._find_columns(frame, unused)
        if not self.levels and tuple(indices) == self.columns:
            block = frame.get_numeric_block(list(indices.values()))
            if block is not None:
                return self._encode_array(block, warn, unused)
        columns = {name: frame.get_column(index) for name, index in indices.items()}
        return self._encode_columns(columns, warn, unused)

    def _encode_mapping(self, X: Mapping[Any, Any], warn: bool, unused: Collection[str]) -> Array:
        found = {get_column_name(label): values for label, values in X.items()}
        names = self._match_names(found, unused)
        columns = [np.atleast_1d(to_array(found[name])) for name in names]
        shapes = {column.shape for column in columns} - {(1,)}
        if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
            raise ValueError(
                f"Columns must be 1-D and equally long; got shapes {format_list(shapes)}."
            )
        arrays = np.broadcast_arrays(*columns) if shapes else columns
        return self._encode_columns(dict(zip(names, arrays, strict=True)), warn, unused)

    def _encode_array(self, array: Array, warn: bool, unused: Collection[str]) -> Array:
        width = len(self.columns)
        if array.ndim < 2 and (width == 1 or array.size == width):
            array = array.reshape(-1, width)
        if array.ndim != 2 or array.shape[1] != width:
            raise ValueError(
                f"Expected rows of {width} values ({format_list(self.columns)}); "
                f"got an array of shape {array.shape}."
            )
        if array.dtype.kind in "fiub" and not (self.levels or self._has_derived_inputs):
            array = array.astype(float, copy=False)
            return np.where(np.isnan(array), self._fills, array) if self.encodings else array
        return self._encode_columns(dict(zip(self.columns, array.T, strict=True)), warn, unused)

    def _encode_columns(
        self, columns: Mapping[str, Array], warn: bool, unused: Collection[str]
    ) -> Array:
        encoded = np.empty((len(next(iter(columns.values()))), len(self.names)), order="F")
        for column, inputs in self.inputs_by_column.items():
            if column in columns:
                is_used = any(name not in unused for name in inputs)
                self._encode_column(encoded, column, columns[column], warn and is_used)
                continue
            for name in inputs:  # a derived input may be given itself, as `decode` returns it
                values = (
                    self._read_values(columns[name], name, name, warn)
                    if name in columns
                    else np.nan
                )
                encoded[:, self.indices[name]] = values
        return encoded

    def _read_values(self, values: Array, column: str, name: str, warn: bool) -> Array:
        encoding = self.get_encoding(name)
        if levels := self.levels.get(name):
            return encode_levels(values, column, levels, warn and not encoding.partial_levels)
        return encode_numbers(values, column, encoding)

    def _encode_column(self, encoded: Array, column: str, values: Array, warn: bool) -> None:
        """Write to `encoded` every input that reads `column`."""
        encodings = {name: self.get_encoding(name) for name in self.inputs_by_column[column]}
        indicators = [encoding for encoding in encodings.values() if encoding.level is not None]
        missing = None
        if indicators:
            known = (x for e in indicators for x in (e.level, e.baseline) if x is not None)
            levels = list(dict.fromkeys(known))
            is_complete = not any(encoding.partial_levels for encoding in indicators)
            codes = encode_levels(values, column, levels, warn and is_complete)
        # Indicators of missing values come last: the other inputs define which text is missing.
        for name, encoding in sorted(encodings.items(), key=lambda item: item[1].indicates_missing):
            target = encoded[:, self.indices[name]]
            if encoding.indicates_missing:
                target[:] = list(map(is_missing, values)) if missing is None else missing
                continue
            if encoding.level is None:
                target[:] = self._read_values(values, column, name, warn)
            else:
                target[:] = np.where(np.isnan(codes), np.nan, codes == levels.index(encoding.level))
            if encoding.fill is not None or len(encodings) > 1:
                missing = np.isnan(target)
                target[missing] = np.nan if encoding.fill is None else encoding.fill
