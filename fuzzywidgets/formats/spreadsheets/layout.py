"""Find the header and the data among a sheet's titles, totals, notes and empty columns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import isclose

import numpy as np

from ...core.checks import format_list
from ...core.data import dates, numerals
from ...core.data.columns import select_present_texts
from ..errors import FormatError, quote
from .sheet import MAX_COLUMN_COUNT, SheetCell, SheetRow, format_cell, get_column_letter

MAX_HEADER_INDEX = 40  # among the rows that have a value
_SAMPLE_ROW_COUNT = 100
_MAX_LISTED_COUNT = 3
_TOTAL_WORDS = (
    r"((sub|grand)[- ]?)?total[es]?|totaal|sum|summe|somme|suma|gesamt\w*|итого|合计|合計"
)
_TOTAL_LABEL = re.compile(rf"\b({_TOTAL_WORDS})\b", re.IGNORECASE)
_SUMMARY_LABEL = re.compile(
    rf"({_TOTAL_WORDS}|average|avg|mean|median|count|min|max|mittelwert|moyenne)\b[^\d]{{0,20}}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """A sheet's data by column name, with the `lines` of its rows.

    `header_line` is 0 if no row holds the names. `notes` say what was skipped or renamed.
    """

    columns: dict[str, list[SheetCell]]
    lines: list[int]
    header_line: int
    notes: list[str]


@lru_cache(2**14)
def _is_quantity(cell: SheetCell) -> bool:
    if not isinstance(cell, str):
        return cell is not None
    return numerals.is_numeral(cell) or dates.is_date_text(cell) or dates.is_duration_text(cell)


def _count_values(row: SheetRow) -> int:
    return len(row.cells) - row.cells.count(None)


def _get_cell(row: SheetRow, index: int) -> SheetCell:
    return row.cells[index] if index < len(row.cells) else None


def describe_row(row: SheetRow) -> str:
    """Return the row's line number and its first values."""
    text = ", ".join([format_cell(cell) for cell in row.cells if cell is not None][:8])
    return f"{row.line:,}: {quote(text)}"


class _Profile:
    """The `width` of a typical row, and the `quantity_columns` that hold numbers or dates."""

    def __init__(self, rows: Sequence[SheetRow]) -> None:
        sample = rows[: MAX_HEADER_INDEX + _SAMPLE_ROW_COUNT]
        counts = [count for count in map(_count_values, sample) if count > 1]
        if not counts:
            raise FormatError(
                "The table has only one column. It needs one to predict and one to predict from. "
                "In a text file, separate the columns with commas, semicolons or tabs."
            )
        self.width = sorted(counts)[len(counts) // 2]
        body = [row for row in sample if 2 * _count_values(row) > self.width]
        body = body[len(body) // 4 or 1 :]
        self.quantity_columns = []
        for index in range(max((len(row.cells) for row in body), default=0)):
            cells = [_get_cell(row, index) for row in body]
            present = [*select_present_texts(cells), *(c for c in cells if isinstance(c, float))]
            if 2 * sum(map(_is_quantity, present)) > len(present):
                self.quantity_columns.append(index)

    def is_data(self, row: SheetRow) -> bool:
        """Return whether `row` has more quantities than other text in the quantity columns."""
        cells = [_get_cell(row, index) for index in self.quantity_columns]
        label_count = sum(not _is_quantity(text) for text in select_present_texts(cells))
        return sum(map(_is_quantity, cells)) > label_count


def _find_header_line(rows: Sequence[SheetRow], profile: _Profile) -> int:
    """Return the line of the fullest row of labels above the data, or 0 if there is none."""
    wide_rows = [row for row in rows[:MAX_HEADER_INDEX] if 2 * _count_values(row) > profile.width]
    wide_rows = [row for row in wide_rows if _count_values(row) > 1 or row.cells[0] is None]
    if not profile.quantity_columns:
        full_rows = (r for r in wide_rows if _count_values(r) + (not r.cells[0]) >= profile.width)
        return next(full_rows, rows[0]).line
    flags = list(map(profile.is_data, wide_rows))
    start = next((i for i in range(len(flags)) if all(flags[i : i + 3])), len(flags))
    candidates = [
        row for row, is_data in zip(wide_rows[:start], flags, strict=False) if not is_data
    ]
    if not candidates:
        return 0
    lines = {row.line for row in rows[:MAX_HEADER_INDEX]}
    block_start = candidates[-1].line  # an empty line usually separates a title from the header
    while block_start - 1 in lines:
        block_start -= 1
    return max(candidates, key=lambda row: (_count_values(row), row.line >= block_start)).line


def _is_sum(row: SheetRow, others: Sequence[SheetRow], index: int) -> bool:
    """Return whether column `index` of `row` is the sum of several values in `others`."""
    cells = [_get_cell(other, index) for other in (*others, row)]
    texts = select_present_texts(cells)
    with suppress(ValueError):
        for notation in numerals.find_number_notations(texts):
            parsed = dict(
                zip(texts, numerals.parse_numerals(texts, notation).tolist(), strict=True)
            )
            *terms, total = (c if isinstance(c, float) else parsed.get(c or "", 0) for c in cells)
            if np.count_nonzero(terms) > 2 and total and isclose(sum(terms), total, rel_tol=1e-4):
                return True
    return False


def _is_total(row: SheetRow, others: Sequence[SheetRow], profile: _Profile) -> bool:
    """Return whether the quantities in `row` are the column sums of `others`."""
    indices = [i for i in profile.quantity_columns if _is_quantity(_get_cell(row, i))]
    # In an otherwise ordinary row, one value may equal the sum by chance.
    min_count = 1 if _count_values(row) < profile.width else 2
    if len(others) < 3 or len(indices) < min_count:
        return False
    return all(_is_sum(row, others, index) for index in indices)


def _get_label(row: SheetRow) -> str:
    """Return the first text of `row` that is not a quantity, or ""."""
    return next((text for text in select_present_texts(row.cells) if not _is_quantity(text)), "")


def _is_note(row: SheetRow, profile: _Profile) -> bool:
    """Return whether `row` is one text, such as a heading or a comment, and not a data row."""
    is_comment = str(row.cells[0]).startswith(("# ", "// ")) and not profile.is_data(row)
    return is_comment or (_count_values(row) == 1 and profile.width > 2 and bool(_get_label(row)))


def _has_units_row(rows: Sequence[SheetRow], profile: _Profile) -> bool:
    """Return whether ``rows[0]`` has labels such as "kg", and no value, in the quantity columns."""
    first, *others = (
        [_get_cell(row, index) for index in profile.quantity_columns]
        for row in rows[:_SAMPLE_ROW_COUNT]
    )
    labels = select_present_texts(first)
    is_repeated = any(cell in labels for cells in others for cell in cells)  # such as "unknown"
    return len(labels) > 1 and not is_repeated and not any(map(_is_quantity, first))


def _is_footer(rows: Sequence[SheetRow], index: int, profile: _Profile) -> bool:
    """Return whether ``rows[index]`` is a note or a summary of the rows above it."""
    row, label = rows[index], _get_label(rows[index])
    is_detached = row.line > rows[index - 1].line + 1
    is_short = _count_values(row) < profile.width
    if label and (
        _count_values(row) == 1 or (is_short and not profile.is_data(row) and is_detached)
    ):
        return True
    if _SUMMARY_LABEL.fullmatch(label):
        column = row.cells.index(label)
        is_unique = all(_get_cell(other, column) != label for other in rows[:index])
        if is_unique and (is_short or _TOTAL_LABEL.match(label) or not any(row.cells[:column])):
            return True
    return _is_total(row, rows[:index], profile)


def _select_data_rows(
    rows: Sequence[SheetRow], header: SheetRow | None, profile: _Profile
) -> list[SheetRow]:
    """Return `rows` without units, repeated headers, headings, subtotals and the footer."""
    if header and len(rows) > 1 and _has_units_row(rows, profile):
        rows = rows[1:]
    body: list[SheetRow] = []
    group_start = 0
    for row in rows:
        if (header and row.cells == header.cells) or _is_note(row, profile):
            continue
        first = row.cells[0] or next(filter(None, row.cells), None)
        if isinstance(first, str) and _TOTAL_LABEL.search(first):
            group = body[group_start:]
            group_start = len(body)
            if _is_total(row, group, profile):
                continue
        body.append(row)
    end = len(body)
    while end > max(1, len(body) - MAX_HEADER_INDEX) and _is_footer(body, end - 1, profile):
        end -= 1
    return body[:end]


def _check_row_lengths(header: SheetRow, rows: Sequence[SheetRow], notes: list[str]) -> None:
    """Reject delimited rows with surplus values, which an unquoted delimiter has shifted."""
    width = len(header.cells)
    for row in rows:
        if any(row.cells[width:]):
            raise FormatError(
                f"Line {describe_row(row)} has {len(row.cells)} cells, but the header on line "
                f"{header.line} has {width}. Put quotation marks around any value that contains "
                "the separator, such as a decimal comma."
            )
    named_width = max(index for index, cell in enumerate(header.cells, 1) if cell)
    if short_rows := [row for row in rows if len(row.cells) < named_width]:
        notes.append(f"Too few cells, so the last columns are missing: {_list_rows(short_rows)}.")


def _list_rows(rows: Sequence[SheetRow]) -> str:
    text = "; ".join(f"line {describe_row(row)}" for row in rows[:_MAX_LISTED_COUNT])
    return text + (f" and {len(rows) - _MAX_LISTED_COUNT:,} more" * (len(rows) > _MAX_LISTED_COUNT))


def _name_columns(
    header: SheetRow | None, rows: Sequence[SheetRow], notes: list[str]
) -> dict[str, list[SheetCell]]:
    """Return the columns that have values, under unique names."""
    width = max(len(row.cells) for row in rows)
    padded = (row.cells + [None] * (width - len(row.cells)) for row in rows)
    labels = list(map(format_cell, header.cells)) if header else []
    columns: dict[str, list[SheetCell]] = {}
    for index, cells in enumerate(zip(*padded, strict=True)):
        if cells.count(None) == len(cells):
            continue
        if len(columns) == MAX_COLUMN_COUNT:
            raise FormatError(f"The table exceeds the limit of {MAX_COLUMN_COUNT} columns.")
        letter = get_column_letter(index)
        name = label = "".join(labels[index : index + 1]) or f"Column {letter}"
        while name in columns or (name != label and name in labels):
            name += f" ({letter})"
        if name != label:
            notes.append(
                f"Column {letter} repeats the name {quote(label)}, so it is {quote(name)}."
            )
        columns[name] = list(cells)
    if empty_labels := [label for label in labels if label and label not in columns]:
        notes.append(f"Skipped, because they have no values: {format_list(empty_labels, 3)}.")
    return columns


def find_layout(rows: Sequence[SheetRow], header_line: int | None, is_delimited: bool) -> Layout:
    """Split `rows` into names and data. A `header_line` of None is detected, and 0 is none."""
    if not rows:
        raise FormatError("The file is empty.")
    profile = _Profile(rows)
    if header_line is None:
        header_line = _find_header_line(rows, profile)
    header = next((row for row in rows if row.line == header_line), None)
    if header_line and not header:
        raise FormatError(f"Line {quote(header_line)} is empty, so it cannot hold the names.")
    body = _select_data_rows([row for row in rows if row.line > header_line], header, profile)
    if not body:
        raise FormatError("The table has column names, but no rows of data.")
    lines = [row.line for row in body]
    used_lines = {header_line, *lines}
    notes = [] if header else ["No line is used for the column names, so they are letters."]
    if skipped := [row for row in rows if row.line not in used_lines]:
        notes.append(f"Skipped as a title, total or note: {_list_rows(skipped)}.")
    if header and is_delimited:
        _check_row_lengths(header, body, notes)
    return Layout(_name_columns(header, body, notes), lines, header_line, notes)
