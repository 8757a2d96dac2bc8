"""Infer the schema and the output variable of training data, and encode the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from ..core.arrays import Array
from ..core.checks import format_list, warn_caller
from ..core.data.columns import (
    DataFrameReader,
    check_target_complete,
    encode_levels,
    get_column_name,
    is_frame,
    is_missing,
    to_array,
)
from ..core.data.encoding import PLAIN
from ..core.data.schema import Schema
from ..core.data.targets import check_row_count, read_numeric_target
from ..core.membership.base import FuzzySet
from ..core.outputs.output import Output
from ..core.variables import Variable
from .column_types import ColumnType, infer_column_type, normalize_level
from .rounding import compute_outer_range


class IdentifierWarning(UserWarning):
    """A column has a different text in nearly every row, so it is not an input."""


@dataclass(frozen=True)
class TrainingInputs:
    """Encoded training rows. `values` is (rows, inputs) floats, and may share memory with X.

    `table_columns` are the names of all columns of X, including those that are left out.
    """

    schema: Schema
    values: Array
    table_columns: tuple[str, ...] = ()

    @cached_property
    def ranges(self) -> Array:
        """(inputs, 2) round numbers that enclose each column."""
        lows, highs = np.fmin.reduce(self.values).tolist(), np.fmax.reduce(self.values).tolist()
        return np.array(list(map(compute_outer_range, lows, highs)))

    def build_variable(
        self, name: str, sets: Mapping[str, FuzzySet] | None = None, **options: Any
    ) -> Variable:
        """Create the input `name` with its encoding, and its levels or its range and `sets`."""
        options["encoding"] = self.schema.get_encoding(name)
        if levels := self.schema.levels.get(name):
            return Variable.categorical(name, levels, **options)
        options.setdefault("range", tuple(self.ranges[self.schema.indices[name]]))
        return Variable(name, sets=sets or {}, **options)


def _is_record_list(X: Any) -> bool:
    return isinstance(X, list | tuple) and bool(X) and isinstance(X[0], Mapping)


def get_column_labels(X: Any) -> list[Any]:
    """Return the labels of a frame's, a mapping's or a record's columns; none for an array."""
    if is_frame(X):
        return DataFrameReader(X).labels
    mapping = X[0] if _is_record_list(X) else X
    return list(mapping) if isinstance(mapping, Mapping) else []


def read_inputs(X: Any, numeric_booleans: bool = False) -> TrainingInputs:
    """Encode a training table. Text, categorical and, by default, boolean columns get levels."""
    if _is_record_list(X):
        X = Schema((), {}).unpack_records(X)
    if is_frame(X):
        frame = DataFrameReader(X)
        names, types = frame.names, _infer_frame_types(frame)
    else:
        if isinstance(X, Mapping) and not issparse(X):  # a DOK matrix is a dict
            columns = {get_column_name(label): to_array(values) for label, values in X.items()}
            if not columns or any(c.ndim != 1 or not c.size for c in columns.values()):
                raise ValueError("A mapping X must have one or more columns, each 1-D with rows.")
        else:
            X = read_array(X)
            columns = {get_column_name(index): column for index, column in enumerate(X.T)}
        names, types = list(columns), {n: infer_column_type(c, n) for n, c in columns.items()}
    identifiers = [name for name, column_type in types.items() if column_type.is_identifier]
    _report_identifiers(identifiers, len(names))
    levels = {
        name: levels
        for name, (levels, *_) in types.items()
        if levels and not (numeric_booleans and all(isinstance(level, bool) for level in levels))
    }
    encodings = {name: t.encoding for name, t in types.items() if t.encoding != PLAIN}
    schema = Schema(tuple(name for name in names if name not in identifiers), levels, encodings)
    values = schema.encode(columns if identifiers and not is_frame(X) else X)
    return TrainingInputs(schema, values, tuple(names))


def _report_identifiers(identifiers: list[str], column_count: int) -> None:
    cause = "nearly every row has its own text there, like an identifier"
    hint = "To use such a column as categories, give it a categorical dtype."
    if len(identifiers) == column_count:
        raise ValueError(f"X has no column but {format_list(identifiers)}, and {cause}. {hint}")
    if identifiers:
        warn_caller(f"Left out {format_list(identifiers)}: {cause}. {hint}", IdentifierWarning)


def read_array(X: Any) -> Array:
    """Return `X` as a 2-D array; raise scikit-learn's error if it is empty, complex or 1-D."""
    array = to_array(X)
    if array.ndim != 2 or not array.size or array.dtype.kind == "c":
        check_array(array, dtype=None, ensure_all_finite=False)
    return array


def _infer_frame_types(frame: DataFrameReader) -> dict[str, ColumnType]:
    """Return the type of each column of `frame` that has a non-numeric dtype."""
    if 0 in frame.frame.shape:
        raise ValueError(f"X must have at least one row and column; got shape {frame.frame.shape}.")
    types = {}
    for index, dtype in enumerate(frame.frame.schema.values()):
        name = frame.names[index]
        if dtype.is_nested():
            raise ValueError(
                f"Column {name!r} holds {dtype} values: convert it to numbers or categories, "
                "or drop it."
            )
        if not dtype.is_numeric():
            is_categorical = type(dtype).__name__ in ("Categorical", "Enum", "Boolean")
            column, order = frame.get_column(index), frame.get_ordered_categories(index)
            types[name] = infer_column_type(column, name, is_categorical, order)
    return types


def _read_target_column(y: Any, inputs: TrainingInputs) -> tuple[str, Array]:
    """Return a name for `y` that differs from every input's, and `y` as a 1-D array."""
    if y is None:
        raise ValueError("This learner requires y to be passed, but the target y is None.")
    name = (
        DataFrameReader(y).labels[0]
        if is_frame(y) and y.shape[1] == 1
        else getattr(y, "name", None)
    )
    name = name if isinstance(name, str) and name else "y"
    while name in (*inputs.schema.names, *inputs.schema.columns):
        name += "_"
    values = to_array(y)
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    check_row_count(values, len(inputs.values))
    return name, values


def has_categorical_dtype(y: Any) -> bool:
    """Return whether `y` has pandas' categorical dtype."""
    return str(getattr(y, "dtype", "")) == "category"


def read_classification_target(y: Any, inputs: TrainingInputs) -> tuple[Output, Array, Array]:
    """Return a vote output that defaults to the majority class, the classes, and y's codes."""
    name, values = _read_target_column(y, inputs)
    if values.dtype == object:
        labels = set(values.tolist())
        if any(map(is_missing, labels)):
            check_target_complete(np.array(list(map(is_missing, values))), name)
        has_objects = not all(isinstance(label, str | int | float) for label in labels)
        if has_objects and has_categorical_dtype(y):
            return _read_object_classes(
                name, values, [c for c in y.dtype.categories if c in labels]
            )
        if all(type(label).__name__ == "Interval" for label in labels):
            return _read_object_classes(name, values, sorted(labels))
        if len({isinstance(label, str) for label in labels}) > 1:
            raise ValueError(f"The target {name!r} mixes text and numbers: {format_list(labels)}.")
        classes = np.array(sorted(labels))
        check_classification_targets(classes[:20] if classes.dtype.kind == "U" else values.tolist())
        class_codes = encode_levels(values, name, classes.tolist()).astype(np.intp)
        if classes.dtype.kind == "U" and np.asarray(y).dtype.kind != "U":
            classes = classes.astype(object)
    else:
        if values.dtype.kind == "f":
            check_target_complete(~np.isfinite(values), name)
        check_classification_targets(values)
        classes, class_codes = np.unique(values, return_inverse=True)
    return _build_vote_output(name, classes.tolist(), class_codes), classes, class_codes


def _read_object_classes(
    name: str, values: Array, classes: list[Any]
) -> tuple[Output, Array, Array]:
    """Keep `classes` such as the intervals of `pandas.cut`, whose levels are their text."""
    class_codes = encode_levels(values, name, classes).astype(np.intp)
    output = _build_vote_output(name, list(map(normalize_level, classes)), class_codes)
    return output, np.fromiter(classes, object), class_codes


def _build_vote_output(name: str, levels: list[Any], class_codes: Array) -> Output:
    return Output.categorical(name, levels, default=levels[np.bincount(class_codes).argmax()])


def read_regression_target(y: Any, inputs: TrainingInputs) -> tuple[Output, Array]:
    """Return a Sugeno output that defaults to the mean of `y`, and `y` as floats."""
    name, values = _read_target_column(y, inputs)
    values = read_numeric_target(values, name)
    extent = compute_outer_range(values.min(), values.max())
    return Output(name, extent, kind="sugeno", default=values.mean()), values
