"""Infer what a training column holds: numbers, dates, durations, levels or identifiers."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import filterfalse, islice
from math import ceil
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array, to_python_scalar
from ..core.checks import format_list
from ..core.data import dates, numerals
from ..core.data.columns import encode_numbers, is_missing, select_present_texts
from ..core.data.digit_masks import mask_digits
from ..core.data.encoding import PLAIN, Encoding

MAX_FEW_LEVELS = 20  # a column with more distinct values has many
_MAJORITY = 0.9  # the share of a column's distinct values that decides its type
_QUANTITY = re.compile(r"[<>~]?\s?-?\d[\d,]*(\.\d+)?( [^\d\s]{1,10})?|\d\d?:\d\d( ?[AaPp][Mm])?")
_CATEGORY_HINT = "To use it as categories, give it a categorical dtype."


class ColumnType(NamedTuple):
    """A column's `levels`, which are empty unless it is categorical, and its `encoding`."""

    levels: tuple[Any, ...] = ()
    encoding: Encoding = PLAIN
    is_identifier: bool = False


def infer_column_type(
    column: Array, name: str, is_categorical: bool = False, order: Sequence[Any] = ()
) -> ColumnType:
    """Infer the type of `column`. `is_categorical` and the levels' `order` come from its dtype."""
    if column.dtype.kind in "Mm":
        return _build_time_type(column, name, column.dtype.kind == "M")
    if column.dtype.kind not in "Ob" and not is_categorical:
        return ColumnType()
    try:
        values = list(dict.fromkeys(column.tolist()))
    except TypeError:
        values = column.tolist()  # has an unhashable value, which the type check below reports
    texts = [str(value) for value in values if isinstance(value, str)]
    distinct = [value for value in values if not (isinstance(value, str) or is_missing(value))]
    for time_types in (dates.DATE_TYPES, dates.DURATION_TYPES):
        if any(isinstance(value, time_types) for value in distinct):
            return _build_time_type(column, name, time_types is dates.DATE_TYPES)
    distinct = list(map(to_python_scalar, distinct))
    if is_categorical:
        return _build_categorical_type({*texts, *map(normalize_level, distinct)}, order)
    for value in distinct:
        if not isinstance(value, Number):
            raise TypeError(
                f"Column {name!r} holds a {type(value).__name__}: each argument must be a string "
                "or a number. Convert the column, or drop it."
            )
    if texts:
        return _infer_text_type(column, name, texts, has_numbers=bool(distinct))
    is_boolean = all(isinstance(value, bool) for value in distinct)
    return ColumnType(tuple(sorted(distinct)) if is_boolean else ())


def normalize_level(value: Any) -> Any:
    """Convert an integral float to int, and any type but str, int and float to str."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float) else str(value)


def _build_categorical_type(levels: set[Any], order: Sequence[Any]) -> ColumnType:
    if order and levels:
        declared = (normalize_level(to_python_scalar(level)) for level in order)
        return ColumnType(tuple(x for x in declared if x in levels), Encoding(ordered=True))
    return ColumnType(tuple(sorted(levels, key=lambda level: (isinstance(level, str), level))))


def _build_time_type(column: Array, name: str, is_date: bool) -> ColumnType:
    """Return the type of dates, or of durations in the largest unit that the median spans twice."""
    if is_date:
        return ColumnType(encoding=Encoding(unit="date"))
    seconds = np.abs(encode_numbers(column, name, Encoding(unit="seconds")))
    median = np.median(seconds[seconds > 0]) if (seconds > 0).any() else 0
    units = (unit for unit, length in dates.SECONDS_PER_UNIT.items() if median >= 2 * length)
    return ColumnType(encoding=Encoding(unit=next(units, "seconds")))


def _infer_text_type(column: Array, name: str, texts: list[str], has_numbers: bool) -> ColumnType:
    present = select_present_texts(texts)
    has_many = len(present) > MAX_FEW_LEVELS
    max_exception_count = ceil(len(present) - _MAJORITY * len(present)) - 1 if has_many else 0

    def is_typical(predicate: Callable[[str], object], items: list[str] = present) -> bool:
        exceptions = islice(filterfalse(predicate, items), max_exception_count, None)
        return bool(items) and next(exceptions, None) is None

    try:
        if has_numbers:
            return ColumnType(encoding=Encoding(notation=numerals.infer_number_notation(present)))
        if is_typical(dates.is_date_text):
            notation = dates.infer_date_notation(present)
            return ColumnType(encoding=Encoding(unit="date", notation=notation))
        if present and all(map(dates.is_duration_text, present)):
            return _build_time_type(column, name, is_date=False)
        masks = mask_digits(present)
        is_numeric = is_typical(cache(numerals.is_numeral), masks)
        if is_numeric and not _are_codes(column, present, set(masks)):
            return ColumnType(encoding=Encoding(notation=numerals.infer_number_notation(present)))
    except ValueError as error:
        raise ValueError(
            f"Column {name!r} holds numbers or dates as text, but {error}. {_CATEGORY_HINT}"
        ) from None
    if has_many and is_typical(_QUANTITY.fullmatch) and not is_numeric:
        raise ValueError(
            f"Column {name!r} holds quantities as text, such as {format_list(sorted(present), 3)}, "
            f"whose units are unknown. Convert it to numbers. {_CATEGORY_HINT}"
        )
    if has_many and len(present) > _MAJORITY * _count_rows(column, present):
        return ColumnType(is_identifier=True)
    return ColumnType(tuple(sorted(texts)))


def _count_rows(column: Array, texts: list[str]) -> int:
    return sum(map(set(texts).__contains__, column.tolist()))


def _are_codes(column: Array, texts: list[str], masks: set[str]) -> bool:
    """Return whether numerals are labels, such as postcodes, versions or serial numbers."""
    if any(map(numerals.is_code, masks)):
        return True
    are_digits = all(map(str.isdigit, masks))
    if len(texts) > MAX_FEW_LEVELS:
        lengths = set(map(len, masks))
        are_serials = are_digits and len(lengths) == 1 and min(lengths) > 5
        return are_serials and len(texts) == _count_rows(column, texts)
    are_plain = all(map(numerals.is_plain_numeral, texts))
    return are_digits or (are_plain and len(set(map(float, texts))) < len(texts))  # 3.1 and 3.10
