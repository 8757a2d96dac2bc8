"""Type inference for a sheet's columns: each possible reading, and the unambiguous default."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ...core.arrays import Array
from ...core.data import dates, numerals
from ...core.data.columns import select_present_texts
from ...core.data.digit_masks import mask_digits
from ..errors import quote
from .sheet import SheetCell, format_cell

CATEGORIES, UNUSED = "categories", "unused"
_LITERAL_CATEGORIES, _CASELESS_CATEGORIES = "literal categories", "caseless categories"
MAX_MAGNITUDE = 1e30  # so that a learner's sums of squares stay finite
_MIN_IDENTIFIER_COUNT = 20
_IDENTIFIER_SHARE = 0.9  # of distinct values among a text column's cells
_SUFFIXED = re.compile(r"(.*?\d)( ?[^\d\s.,()-]\S{0,9}|-)")  # by a unit or a trailing minus sign
_MARK_LABELS = {numerals.DECIMAL_POINT: "decimal point", numerals.DECIMAL_COMMA: "decimal comma"}


@dataclass(frozen=True)
class Reading:
    """A column's `values`: floats, datetime64, timedelta64, or objects with None if missing."""

    label: str
    values: Array


@dataclass
class Column:
    """A column's possible `readings` by key, which is a notation for numbers and dates.

    `default` is a key, `UNUSED`, or None if the user must choose. `remark` gives the reason.
    """

    cells: Sequence[SheetCell]
    readings: dict[str, Reading] = field(default_factory=dict)
    default: str | None = None
    remark: str = ""


def _map_cells(cells: Sequence[SheetCell], texts: Sequence[str], numbers: Array) -> Array:
    """Return `cells` as floats, given the `numbers` of `texts`. Any other text is NaN."""
    lookup: dict[SheetCell, float] = dict(zip(texts, numbers.tolist(), strict=True))
    return np.array([c if isinstance(c, float) else lookup.get(c, np.nan) for c in cells], float)


def _select_texts(texts: Sequence[str], predicate: Callable[[str], bool]) -> list[str]:
    """Return the `texts` whose digit masks satisfy `predicate`."""
    flags = map(cache(predicate), mask_digits(texts))
    return [text for text, is_selected in zip(texts, flags, strict=True) if is_selected]


def _is_finite_numeral(text: str) -> bool:
    return numerals.is_numeral(text) and any(map(str.isdigit, text))


def _read_numbers(cells: Sequence[SheetCell], texts: Sequence[str]) -> dict[str, Reading]:
    """Return one reading for each notation that gives `texts` different values."""
    readings: dict[str, Reading] = {}
    for notation in numerals.find_number_notations(texts):
        values = _map_cells(cells, texts, numerals.parse_numerals(texts, notation))
        if (np.abs(values) > MAX_MAGNITUDE).any():
            raise ValueError(f"one exceeds the limit of {MAX_MAGNITUDE:g}")
        pattern = numerals.split_notation(notation)[0]
        if any(np.array_equal(values, r.values, equal_nan=True) for r in readings.values()):
            return {"numbers": Reading("Numbers", values)}
        readings[pattern] = Reading(f"Numbers, {_MARK_LABELS[pattern]}", values)
    if not readings:
        numerals.infer_number_notation(texts)  # raises with examples
        raise ValueError("it mixes notations")
    if len(readings) == 1:
        return {key: Reading("Numbers", reading.values) for key, reading in readings.items()}
    return readings


def _read_dates(cells: Sequence[SheetCell], texts: Sequence[str]) -> dict[str, Reading]:
    readings = {}
    for notation in dates.find_date_notations(texts):
        days = _map_cells(cells, texts, dates.parse_dates(texts, notation))
        days[[isinstance(cell, float) for cell in cells]] = np.nan
        order = {"%d": ", day first", "%m": ", month first"}.get(notation[:2], "")
        values = np.round(days * 86_400_000).astype("M8[ms]")
        readings[f"dates {notation}"] = Reading(f"Dates{order}", values)
    return readings


def _read_durations(cells: Sequence[SheetCell], texts: Sequence[str]) -> dict[str, Reading]:
    seconds = np.array([dates.parse_duration(text, "seconds") for text in texts])
    if not (np.abs(seconds) < 1e12).all():
        raise ValueError("a duration is too long")
    values = _map_cells([c if isinstance(c, str) else None for c in cells], texts, seconds)
    return {"durations": Reading("Durations", np.round(values * 1000).astype("m8[ms]"))}


def _add_quantity_readings(column: Column, cells: list[SheetCell], lines: Sequence[int]) -> bool:
    """Add the readings as numbers, dates or durations. Return whether most cells are such."""
    counts = Counter(cells)
    texts = select_present_texts(counts)
    float_count = sum(count for cell, count in counts.items() if isinstance(cell, float))
    present_count = float_count + sum(map(counts.__getitem__, texts))
    for noun, select, read in [
        ("number", lambda: _select_texts(texts, _is_finite_numeral), _read_numbers),
        ("date", lambda: list(filter(dates.is_date_text, texts)), _read_dates),
        ("duration", lambda: list(filter(dates.is_duration_text, texts)), _read_durations),
    ]:
        matches = select()
        match_count = sum(map(counts.__getitem__, matches)) + float_count * (noun == "number")
        if 2 * match_count <= present_count:
            continue
        try:
            readings = read(cells, matches)
        except ValueError as error:
            cause = str(error)[:200]
            column.remark = f"It holds {noun}s, but {cause}. Correct the file, or leave it out."
            return True
        if invalid_count := present_count - match_count:
            invalid_texts = {*texts}.difference(matches)
            is_invalid = (
                c in invalid_texts or (noun != "number" and isinstance(c, float)) for c in cells
            )
            index = next(index for index, flag in enumerate(is_invalid) if flag)
            others = f", like {invalid_count - 1:,} other cells" * (invalid_count > 2)
            others += ", like one other cell" * (invalid_count == 2)
            column.remark = (
                f"Line {lines[index]:,} has {quote(format_cell(cells[index]))}, which is not a "
                f"{noun}{others}."
            )
            suffix = "; the rest is missing"
            readings = {k: Reading(r.label + suffix, r.values) for k, r in readings.items()}
        elif len(readings) == 1:
            [column.default] = readings
        column.readings |= readings
        return True
    return False


def _add_category_readings(column: Column, levels: set[str]) -> None:
    """Add the reading as `levels`, and one that keeps the markers of missing values too."""
    texts = [format_cell(cell) or None for cell in column.cells]
    markers = sorted(text for text in set(texts) - levels if text)
    values = np.array([text if text in levels else None for text in texts], object)
    column.readings[CATEGORIES] = Reading("Categories", values)
    if markers:
        label = f"Categories, including {', '.join(markers[:3])}"
        column.readings[_LITERAL_CATEGORIES] = Reading(label, np.array(texts, object))


def _is_row_number(values: Array) -> bool:
    is_long = values.dtype.kind == "f" and len(values) >= _MIN_IDENTIFIER_COUNT
    return is_long and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _remove_suffixes(texts: Sequence[str]) -> tuple[dict[SheetCell, str], str]:
    """Rewrite "12 kg" as "12" and "12-" as "-12". Return those texts, and the commonest unit."""
    others = _select_texts(texts, lambda mask: not numerals.is_numeral(mask))
    matches = [m for m in map(_SUFFIXED.fullmatch, others) if m and _is_finite_numeral(m[1])]
    is_varied = len(texts) > _MIN_IDENTIFIER_COUNT  # few values such as "4G" or "2-" are labels
    units = Counter(m[2].strip() for m in matches if m[2] != "-" and (is_varied or " " in m[2]))
    unit, count = [*units.most_common(1), ("", 0)][0]
    unit = unit if 2 * count > len(texts) else ""
    numbers: dict[SheetCell, str] = {m[0]: m[1] for m in matches if m[2].strip() == unit}
    signed = [m for m in matches if m[2] == "-"]
    if not is_varied and all(m[1].isdigit() for m in signed):
        signed = []
    return numbers | {m[0]: f"-{m[1]}" for m in signed}, unit


def _offer_caseless_categories(column: Column) -> None:
    """If some categories differ only in letter case, let the user choose whether they are one."""
    values = column.readings[CATEGORIES].values.tolist()
    levels = [level for level, _ in Counter(filter(None, values)).most_common()]
    spellings = {level.casefold(): level for level in reversed(levels)}
    if other := next((level for level in levels if spellings[level.casefold()] != level), None):
        merged = np.array([value and spellings[value.casefold()] for value in values], object)
        column.readings[_CASELESS_CATEGORIES] = Reading("Categories, ignoring case", merged)
        column.default = None
        column.remark = f"{quote(other)} and {quote(spellings[other.casefold()])} differ in case."


def _inspect_column(cells: Sequence[SheetCell], lines: Sequence[int]) -> Column:
    column, distinct = Column(cells), dict.fromkeys(cells)
    texts = select_present_texts(distinct)
    numbers, unit = _remove_suffixes(texts)
    is_quantity = _add_quantity_readings(column, [numbers.get(c, c) for c in cells], lines)
    if unit and is_quantity:
        column.readings = {
            key: Reading(reading.label.replace("Numbers", f"Numbers in {unit}"), reading.values)
            for key, reading in column.readings.items()
        }
    levels = {*texts, *(format_cell(cell) for cell in distinct if isinstance(cell, float))}
    if not is_quantity:  # among categories, "None" is usually one of them
        levels.update(c for c in distinct if isinstance(c, str) and c.lower() == "none")
    _add_category_readings(column, levels)
    has_codes = "numbers" in column.readings and _select_texts(texts, numerals.is_code)
    if has_codes and column.default:
        column.remark = f"{quote(has_codes[0])} looks like a code, not a quantity."
    if not is_quantity or (has_codes and column.default):
        column.default = CATEGORIES
    value_count = len(cells) - cells.count(None)
    if len(levels) < 2:
        column.default, column.remark = UNUSED, "Its value never varies."
    elif column.default == CATEGORIES:
        if len(levels) > max(_MIN_IDENTIFIER_COUNT, _IDENTIFIER_SHARE * value_count):
            column.default, column.remark = UNUSED, "Nearly every row has its own text."
        else:
            _offer_caseless_categories(column)
    elif column.default and _is_row_number(column.readings[column.default].values):
        column.default, column.remark = UNUSED, "It numbers the rows."
    return column


def _describe_ambiguity(column: Column, lines: Sequence[int]) -> str:
    """Name the first cell on which the column's first two readings differ."""
    first, second, *_ = (reading.values for reading in column.readings.values())
    index = int(np.argmax((first != second) & (first == first)))
    texts = [format_value(values[index]) for values in (first, second)]
    cell = quote(format_cell(column.cells[index]))
    return f"Line {lines[index]:,} has {cell}, which could be {' or '.join(texts)}."


def format_value(value: object) -> str:
    """Format an element of `Reading.values`. A missing one is empty."""
    if value is None or value != value:
        return ""
    if isinstance(value, np.datetime64):
        return dates.format_date(dates.convert_time(value, "date"))
    if isinstance(value, np.timedelta64):
        return str(value.item())
    return format_cell(float(value) if isinstance(value, float) else str(value))


def inspect_columns(
    cells_by_name: Mapping[str, Sequence[SheetCell]], lines: Sequence[int], delimiter: str | None
) -> dict[str, Column]:
    """Find each column's readings. An ambiguous one takes the notation of the other columns."""
    columns = {name: _inspect_column(cells, lines) for name, cells in cells_by_name.items()}
    defaults = {column.default for column in columns.values()}
    for column in columns.values():
        if column.default or column.remark:
            continue
        evidence = defaults & _MARK_LABELS.keys() & column.readings.keys()
        evidence |= {
            key for key in defaults & column.readings.keys() if str(key).startswith("dates")
        }
        if not evidence and numerals.DECIMAL_POINT in column.readings:
            text = "".join(cell for cell in column.cells if isinstance(cell, str))
            # A file that is separated by commas has decimal points, as do dollars and pounds.
            if (delimiter == "," and "," not in text) or "$" in text or "£" in text:
                evidence = {numerals.DECIMAL_POINT}
        if len(evidence) == 1:
            [column.default] = evidence
        else:
            column.remark = _describe_ambiguity(column, lines)
    return columns
