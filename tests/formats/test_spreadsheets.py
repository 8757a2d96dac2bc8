"""Tables as people save them give the same columns, or a message that names the cause."""

import pytest

from fuzzywidgets.formats.errors import EncodingError, FormatError
from fuzzywidgets.formats.spreadsheets.table import TableFile
from tests.formats.table_samples import (
    CSV,
    HEADER,
    ROWS,
    TOTAL,
    WORKBOOK,
    edit_workbook,
    read_texts,
    write_csv,
    write_workbook,
)

TABLE = [HEADER, *ROWS]
EXPECTED = {
    name: ["" if cell is None else str(cell) for cell in cells]
    for name, *cells in zip(*TABLE, strict=True)
}
SUBTOTAL = ["Spring total", None, None, sum(row[3] for row in ROWS[:9]), None]
LAYOUTS = {
    "clean": TABLE,
    "title": [["Sales, 2024"], [], *TABLE],
    "export details": [["Exported", "2024-05-01", "by Ann"], ["Rows", 24], *TABLE],
    "group names": [["Where", "When", "How much", None, None], *TABLE],
    "units": [HEADER, [None, "date", "m²", "(EUR)", "-"], *ROWS],
    "empty rows": [[], HEADER, [], *ROWS[:5], [None] * 5, *ROWS[5:], [None] * 5, []],
    "empty columns": [[None, *row[:2], None, *row[2:], None] for row in TABLE],
    "total": [*TABLE, TOTAL],
    "unlabelled total": [*TABLE, [None, *TOTAL[1:]]],
    "total in another language": [*TABLE, ["Yhteensä", *TOTAL[1:]]],
    "subtotal": [HEADER, *ROWS[:9], SUBTOTAL, *ROWS[9:], TOTAL],
    "mean and notes": [*TABLE, ["Average", None, 19.5, 5], [], ["Source", "a survey"], ["Draft"]],
    "repeated header": [HEADER, *ROWS[:9], ["Page 2"], HEADER, *ROWS[9:]],
    "padded names": [[f" {name}  " for name in HEADER], *ROWS],
}


def format_german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


NOTATIONS = {
    "semicolons": write_csv(TABLE, ";"),
    "tabs": write_csv(TABLE, "\t"),
    "vertical bars": write_csv(TABLE, "|"),
    "declared separator": b"sep=;\r\n" + write_csv(TABLE, ";"),
    "BOM and CRLF": b"\xef\xbb\xbf" + CSV.replace(b"\n", b"\r\n"),
    "CR": CSV.replace(b"\n", b"\r"),
    "NUL padding": CSV.replace(b"York", b"York\0\0"),
    "decomposed accents": CSV.replace("ü".encode(), "u\u0308".encode(), 1),
    "full-width digits": CSV.replace(b"900", "\uff19\uff10\uff10".encode()),
    "missing marker": CSV.replace(b",,", b",n/a,"),
    "German": write_csv(TABLE, ";", format_german, "{:%d.%m.%Y}".format),
    "quoted decimal commas": write_csv(TABLE, ",", format_german),
    "thousands commas": write_csv(TABLE, ",", "{:,}".format, "{:%m/%d/%Y}".format),
    "thousands spaces": write_csv(TABLE, ";", lambda x: format_german(x).replace(".", "\xa0")),
    "currency": write_csv(TABLE, ",", lambda x: f"(${-x:,})" if x < 0 else f"${x:,}"),
    "unit": write_csv(TABLE, ",", "{} m²".format),
    "trailing minus": write_csv(TABLE, ",", lambda x: f"{-x}-" if x < 0 else str(x)),
    "notes sheet first": write_workbook(Notes=[["By", "Ann"], ["For", "Bo"]], Data=TABLE),
    "wrong declared size": edit_workbook(WORKBOOK, lambda xml: xml.replace(b"A1:E25", b"A1:B2")),
}


def read_table(text):
    return TableFile(text.encode()).read_table()


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout_gives_clean_columns(name):
    rows = LAYOUTS[name]
    assert read_texts(write_csv(rows, ";", format_german)) == EXPECTED
    assert read_texts(write_csv(rows)) == EXPECTED
    assert read_texts(write_workbook(Data=rows)) == EXPECTED


@pytest.mark.parametrize("name", NOTATIONS)
def test_notation_gives_clean_columns(name):
    assert read_texts(NOTATIONS[name]) == EXPECTED


def test_notes_name_skipped_rows_and_sheets():
    content = write_workbook(Notes=[["By", "Ann"]], Data=[["Sales"], *TABLE, TOTAL])
    sheet_note, row_note = TableFile(content).read_table().layout.notes
    assert sheet_note == "Of 2 sheets, only 'Data' is read."
    assert "line 1: 'Sales'; line 27: 'Total" in row_note


@pytest.mark.parametrize("label", ["Average", "Total", "Total loss"])
def test_category_named_like_summary_is_data(label):
    text = "rating,a,b\n" + "".join(f"{x},{i},{i * i}\n" for i, x in enumerate([label, "ok"] * 3))
    assert len(read_table(f"{text}{label},2,3\n").layout.lines) == 7


def test_table_of_text_keeps_header_and_rows():
    columns = read_texts(b"Weather\nsky,play\nsun,yes\nrain,no\nNone,no\nNA,yes\n")
    assert columns == {"sky": ["sun", "rain", "None", ""], "play": ["yes", "no", "no", "yes"]}


def test_missing_header_gives_letters_and_keeps_first_row():
    columns = read_texts(write_csv(ROWS))
    assert list(columns) == [f"Column {letter}" for letter in "ABCDE"]
    assert list(columns.values()) == list(EXPECTED.values())


def test_header_line_can_be_chosen():
    table = TableFile(b"2020,2021\n1,5\n2,7\n").read_table(header_line=1)
    assert list(table.columns) == ["2020", "2021"]


def test_duplicate_names_keep_both_columns():
    table = read_table("x,x,x (B),\n1,2,3,4\n5,6,7,8\n")
    values = {name: column.tolist() for name, column in table.get_values({}).items()}
    assert values == {"x": [1, 5], "x (B) (B)": [2, 6], "x (B)": [3, 7], "Column D": [4, 8]}
    assert "Column B repeats the name 'x'" in table.layout.notes[0]


def test_merged_cells_fill_their_rows():
    rows = [["group", "x"], ["a", 1], [None, 2], [None, 4], ["b", 5], [None, 6]]
    columns = read_texts(write_workbook(["A2:A4"], Data=rows))
    assert columns["group"] == ["a", "a", "a", "b", ""]


@pytest.mark.parametrize(
    ("cells", "cause", "choice", "expected"),
    [
        (["2", "1,234"], "Line 3 has '1,234', .* 1234 or 1.234", "1.234,5", ["2", "1.234"]),
        (["2", "1.234"], "Line 3 has '1.234', .* 1.234 or 1234", "1.234,5", ["2", "1234"]),
        (
            ["01/01/2024", "01/02/2024"],
            "Line 3 .* 2024-02-01 or 2024-01-02",
            "dates %m/%d/%Y",
            ["2024-01-01", "2024-01-02"],
        ),
        (["1", "2", "#DIV/0!"], "Line 4 has '#DIV/0!', .* not a number", "numbers", ["1", "2", ""]),
        (["1 kg", "2 kg", "5 g"], "Line 4 has '5 g'", "numbers", ["1", "2", ""]),
        (["No", "no", "no"], "'No' and 'no' differ in case", "caseless categories", ["no"] * 3),
        (["1.5", "2,5"], "mixes decimal marks", "categories", ["1.5", "2,5"]),
        (["1", "1e308"], "exceeds the limit", "categories", ["1", "1e308"]),
        (["$1", "€2"], "mixes units", "categories", ["$1", "€2"]),
    ],
)
def test_ambiguous_column_requires_choice(cells, cause, choice, expected):
    content = ("x;y\n" + "".join(f"{cell};{i}\n" for i, cell in enumerate(cells))).encode()
    with pytest.raises(FormatError, match=f"Choose how to read the column 'x'. .*{cause}"):
        read_texts(content)
    assert read_texts(content, {"x": choice})["x"] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n1.234;0,5\n2;1\n", "1234"),
        ("x;y\n1,234;0,5\n2;1\n", "1.234"),
        ("x;y\n1,234;0.5\n2;1\n", "1234"),
        ("x,y\n1.234,5\n2,1\n", "1.234"),
        ("x,y\n01/02/2024,31/01/2024\n03/02/2024,01/01/2024\n", "2024-02-01"),
    ],
)
def test_rest_of_file_resolves_notation(text, expected):
    assert read_texts(text.encode())["x"][0] == expected


def test_identifiers_and_constants_are_left_out_and_codes_are_categories():
    rows = [[i + 1, f"name {i}", 7, f"0{i % 3}", i % 4] for i in range(30)]
    columns = read_table(write_csv([list("abcde"), *rows]).decode()).columns
    defaults = [column.default for column in columns.values()]
    assert defaults == ["unused", "unused", "unused", "categories", "numbers"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encoding_requires_choice(encoding):
    content = CSV.decode().encode(encoding)
    with pytest.raises(EncodingError) as caught:
        TableFile(content)
    assert caught.value.line == (2 if encoding == "cp1252" else 1)
    assert read_texts(content, encoding=encoding) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "The file is empty"),
        (b"a,b\n", "no rows of data"),
        (b"a\n1\n2\n", "only one column"),
        (b"a,b\n1,2\n3,4\n5,5,6\n7,8\n", "Line 4.* has 3 cells, but the header on line 1 has 2"),
        (b'a,b\n1,2\n3,4\n"5,6\n7,8\n', "Line 4 has an unmatched quotation mark"),
        (b"%PDF-1.7", "not a table"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "old .xls workbook"),
        (WORKBOOK[:-100], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file_names_cause(content, cause):
    with pytest.raises(FormatError, match=cause):
        read_texts(content)


def append_xml(rows):
    return edit_workbook(WORKBOOK, lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>"))


FAR_CELL = b'<row r="%d"><c r="XFD%d"><v>1</v></c></row>'
OVERSIZED = {
    "bytes": (lambda: b"1,2\n" * 1_750_001, "7 MB"),
    "cells": (lambda: (b"," * 999 + b"\n") * 1001, "1,000,000 cells"),
    "one long row": (lambda: b"1,2\n" * 2000 + b"," * 2000 + b"1", "1,000,000 cells"),
    "columns": (lambda: (b"1," * 501 + b"\n") * 3, "500 columns"),
    "expanded size": (lambda: append_xml(b" " * 60_000_000), "expands beyond the limit of 60 MB"),
    "tags": (lambda: append_xml(b"<row>" + b"<c/>" * 6_100_000 + b"</row>"), "1,000,000 cells"),
    "values": (lambda: append_xml(b"<row>" + b"<c><v>1</v></c>" * 10**6 + b"</row>"), "cells"),
    "sparse": (lambda: append_xml(b"".join(FAR_CELL % (i, i) for i in range(30, 999))), "cells"),
    "row number": (lambda: append_xml(b'<row r="99999999999"/>'), "cells"),
}


@pytest.mark.timeout(30)
@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_input_is_refused(name):
    create_content, limit = OVERSIZED[name]
    with pytest.raises(FormatError, match=limit):
        read_texts(create_content())


def test_xml_entities_are_not_expanded():
    entities = b"".join(b'<!ENTITY e%d "%s">' % (i + 1, b"&e%d;" % i * 10) for i in range(9))
    doctype = b'<!DOCTYPE worksheet [<!ENTITY e0 "1">' + entities + b"]>"
    content = edit_workbook(WORKBOOK, lambda xml: doctype + xml.replace(b">900<", b">&e9;<"))
    with pytest.raises(FormatError, match="damaged"):
        TableFile(content)
