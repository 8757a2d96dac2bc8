"""The partition of a table's rows by the values of one column."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.data.columns import DataFrameReader, get_column_name, is_frame, is_missing, to_array
from ..core.data.schema import Schema
from ..core.number_format import format_number
from .dataset import Dataset
from .rounding import round_to_scale
from .table_columns import UNLISTED_LEVEL

MAX_LEVELS = 12
MAX_NUMERIC_LEVELS = 6  # a numeric column with more distinct values is split at its quartiles
MIN_LEVEL_ROWS = 10  # above MAX_LEVELS, a rarer level is probably an identifier

Subgroups = list[tuple[str, Array]]  # (label, row indices)


def list_columns(data: Dataset, schema: Schema) -> list[str]:
    """Return the names of all columns of `data`, including those that `schema` does not read."""
    X = schema.unpack_records(data.X)
    if is_frame(X):
        names = DataFrameReader(X).names
    else:
        names = list(map(get_column_name, X)) if isinstance(X, Mapping) else []
    # Columns that were matched by index have other labels than the inputs.
    return list(schema.names) if set(names).isdisjoint(schema.columns) else names


def read_column(data: Dataset, schema: Schema, name: str) -> Array:
    """Return the numbers, dates or labels in the column `name`, which `list_columns` lists."""
    X, encoding = schema.unpack_records(data.X), schema.get_encoding(name)
    # An input's encoded numbers are preferred, because the table may hold them as text.
    if name not in schema.indices or name in schema.levels or encoding.fill is not None:
        if is_frame(X) and name in (frame := DataFrameReader(X)).names:
            return frame.get_column(frame.names.index(name))
        if isinstance(X, Mapping):
            columns = {get_column_name(label): values for label, values in X.items()}
            return np.broadcast_to(to_array(columns[name]), len(data))
    codes = data.encoded[:, schema.indices[name]]
    if name not in schema.levels:
        return (codes * 86_400_000).round().astype("M8[ms]") if encoding.unit == "date" else codes
    labels = np.array([None, *schema.levels[name], UNLISTED_LEVEL], dtype=object)
    return labels[np.where(codes < 0, -1, np.nan_to_num(codes + 1)).astype(int)]


def split_rows(column: Array, levels: Sequence[Any] = ()) -> Subgroups:
    """Group the rows by level or by quartile of `column`. Missing values are the last group.

    With `levels`, the column is categorical, and its groups are in their order.
    """
    if column.dtype.kind == "O":
        is_absent = np.fromiter(map(is_missing, column.tolist()), bool, len(column))
    else:
        is_absent = column != column
    rows, values = np.flatnonzero(~is_absent), column[~is_absent]
    values = values if levels else _infer_dtype(values)
    if not levels and values.dtype.kind in "iufM" and len(np.unique(values)) > MAX_NUMERIC_LEVELS:
        labels, codes = _split_at_quartiles(values)
    else:
        labels, codes = _split_by_level(values, levels)
    groups = [(label, rows[codes == code]) for code, label in enumerate(labels)]
    groups.append(("(missing)", np.flatnonzero(is_absent)))
    return [(label, indices) for label, indices in groups if len(indices)]


def _infer_dtype(values: Array) -> Array:
    """Convert an object array to floats or dates, if it holds only those."""
    types = set(map(type, values.tolist())) if values.dtype.kind == "O" else set()
    if types and all(issubclass(t, Real) and t is not bool for t in types):
        return values.astype(float)
    if types and all(hasattr(t, "toordinal") for t in types):  # dates, in their own time zone
        return np.array([value.isoformat()[:10] for value in values], dtype="datetime64[D]")
    return values


def _split_by_level(values: Array, levels: Sequence[Any]) -> tuple[list[str], Array]:
    if values.dtype.kind == "O":
        texts = list(map(str, values.tolist()))
        ranks = {str(level): rank for rank, level in enumerate(levels)}
        names = sorted(set(texts), key=lambda name: (ranks.get(name, len(ranks)), name))
        codes_by_name = {name: code for code, name in enumerate(names)}
        codes = np.fromiter(map(codes_by_name.get, texts), int, len(texts))
    else:
        distinct, codes = np.unique(values, return_inverse=True)
        names = list(map(_format_value, distinct))
    if len(names) <= MAX_LEVELS:
        return names, codes
    counts = np.bincount(codes)
    kept = np.argsort(-counts, kind="stable")[: MAX_LEVELS - 1]
    kept = kept[counts[kept] >= MIN_LEVEL_ROWS]
    merged_codes = np.full(len(names), len(kept))
    merged_codes[kept] = np.arange(len(kept))
    labels = [*(names[code] for code in kept), f"({len(names) - len(kept):,} rarer values)"]
    return labels, merged_codes[codes]


def _split_at_quartiles(values: Array) -> tuple[list[str], Array]:
    ordered = np.sort(values)
    edges = ordered[len(ordered) * np.arange(1, 4) // 4]
    # A value that spans several quartiles, as 0 often does, gets a group of its own.
    for repeated in edges[1:][edges[1:] == edges[:-1]][:1]:
        edges = np.sort(np.r_[edges, ordered[ordered > repeated][:1]])
    if values.dtype.kind != "M" and np.isfinite(edges).all() and (np.diff(edges) > 0).all():
        edges = round_to_scale(edges, float(edges[-1] - edges[0]))
    if values.dtype.kind == "M" and edges[-1] - edges[0] > np.timedelta64(7, "D"):
        edges = edges.astype("datetime64[D]")
    edges = np.unique(edges)
    texts = list(map(_format_value, edges))
    middle = [f"{low} to under {high}" for low, high in pairwise(texts)]
    labels = [f"under {texts[0]}", *middle, f"{texts[-1]} and above"]
    return labels, np.searchsorted(edges, values, "right")


def _format_value(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    return format_number(float(value)) if isinstance(value, np.floating) else str(value)
