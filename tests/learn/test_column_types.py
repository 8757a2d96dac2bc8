"""A training column is read as the values that it stands for, and new rows in the same way."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

import fuzzywidgets as fw
from fuzzywidgets.learn.derived_inputs import derive_numeric_inputs
from fuzzywidgets.learn.training_data import read_classification_target, read_inputs

pytestmark = pytest.mark.filterwarnings("error")
JAN_31, FEB_1 = 18292, 18293  # of 2020, in days since 1970
CONTAINERS = {
    "pandas": lambda values: pd.DataFrame({"x0": values}),
    "polars": lambda values: pl.DataFrame({"x0": values}),
    "arrow": lambda values: pa.table({"x0": values}),
    "pandas of arrow": lambda values: pa.table({"x0": values}).to_pandas(
        types_mapper=pd.ArrowDtype
    ),
    "mapping": lambda values: {"x0": values},
    "array": lambda values: np.array(values, dtype=object)[:, None],
}
MANY = [str(number) for number in range(100, 130)]
CET = dt.timezone(dt.timedelta(hours=1))
TEST_CASES = [
    (["1,234", "987", "12,500"], "", [1234, 987, 12500]),
    (["1.234", "987", "12.500"], "", [1234, 987, 12500]),
    (["1,234", "1,234,567.5"], "", [1234, 1234567.5]),
    (["1,234", "12,5", "-0,25"], "", [1.234, 12.5, -0.25]),
    (["1.234", "1.234,5"], "", [1234, 1234.5]),
    (["1 234,5", "2\N{NO-BREAK SPACE}000"], "", [1234.5, 2000]),
    (["1'234.5", "12,34,567"], "", [1234.5, 1234567]),
    (["$1,234", "-$12", "($3)", "0", None], "", [1234, -12, -3, 0, nan]),
    (["12,50 €", "n/a", ""], "", [12.5, nan, nan]),
    (["12%", " 7.5 % "], "", [12, 7.5]),
    ([*MANY, "?", "1e3"], "", [*range(100, 130), nan, 1000]),
    (["2020-01-31", "2020-02-01 12:00", None], "date", [JAN_31, FEB_1 + 0.5, nan]),
    (["2020-01-31T07:00+01:00", "2020-02-01T00:00Z"], "date", [JAN_31 + 0.25, FEB_1]),
    (["01/02/2020", "31/01/2020 06:00", "NA"], "date", [FEB_1, JAN_31 + 0.25, nan]),
    (["2/1/20 12:00 AM", "1/31/20 6:00 PM"], "date", [FEB_1, JAN_31 + 0.75]),
    (["01.02.2020"], "date", [FEB_1]),
    (["01.02.20"], "date", [FEB_1]),
    (["1.5", "2"], "", [1.5, 2]),
    (["2020-02", "2020-01"], "date", [FEB_1, FEB_1 - 31]),
    (["31 Jan 2020", "1 Feb 2020"], "date", [JAN_31, FEB_1]),
    (["January 31, 2020"], "date", [JAN_31]),
    ([dt.date(2020, 1, 31), None], "date", [JAN_31, nan]),
    ([dt.datetime(2020, 1, 31, 6), None], "date", [JAN_31 + 0.25, nan]),
    (
        [dt.datetime(2020, 1, 31, 7, tzinfo=CET).astimezone(dt.UTC), None],
        "date",
        [JAN_31 + 0.25, nan],
    ),
    ([dt.timedelta(days=3), dt.timedelta(hours=36), None], "days", [3, 1.5, nan]),
    ([dt.timedelta(minutes=5), dt.timedelta(seconds=90)], "minutes", [5, 1.5]),
    ([dt.time(6, 30), dt.time(18)], "hours", [6.5, 18]),
    (["1:30:00", "1 days 02:00:00"], "hours", [1.5, 26]),
]


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize(("values", "unit", "expected"), TEST_CASES, ids=lambda v: str(v)[:30])
def test_column_is_read_identically_as_a_table_and_row_by_row(container, values, unit, expected):
    inputs = read_inputs(container(values))
    assert not inputs.schema.levels and inputs.schema.get_encoding("x0").unit == unit
    assert_allclose(inputs.values[:, 0], expected, rtol=1e-13)
    rows = [inputs.schema.encode_row({"x0": value}).item() for value in values]
    assert_array_equal(rows, inputs.values[:, 0])


def test_time_zones_are_converted_to_utc():
    frame = pd.DataFrame({"x0": pd.to_datetime(["2020-01-31 07:00"]).tz_localize("Europe/Paris")})
    for X in frame, pl.from_pandas(frame), pa.table(frame), frame.to_numpy():
        assert read_inputs(X).values.item() == JAN_31 + 0.25


def test_numbers_beside_text_are_read():
    assert_array_equal(read_inputs({"x": [1.5, "2", "?"]}).values[:, 0], [1.5, 2, nan])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1,234", "5,678"], "'1,234' could be 1234 or 1.234"),
        (["01/02/2020", "03/04/2020"], "'01/02/2020' could be 2020-02-01 or 2020-01-02"),
        (["31/01/2020", "01/31/2020"], "no date format reads all"),
        (["2020-01-31", "2020-02-31"], "including '2020-02-31'"),
        (["1.5", "1,5"], "mixes decimal marks"),
        (["$12", "€12"], "mixes units"),
        (["12%", "0.12"], "mixes units"),
        ([*MANY, "unknown"], "the text 'unknown'"),
        ([f"{number} kg" for number in MANY], "'100 kg'.*units are unknown"),
    ],
)
def test_ambiguous_text_is_rejected_unless_categorical(values, message):
    with pytest.raises(ValueError, match=f"Column 'x' .*{message}"):
        read_inputs(pd.DataFrame({"x": values}))
    inputs = read_inputs(pd.DataFrame({"x": values}, dtype="category"))
    assert inputs.schema.levels["x"] == tuple(sorted(values))


@pytest.mark.parametrize(
    "values",
    [
        ["1", "2", "3"],
        [f"0{n}" for n in MANY],
        ["18-25", "26-35"],
        ["May", "June"],
        ["1.2.10", "2.0.1"],
        ["3.1", "3.10"],
        ["2011-12", "2012-13"],
        ["008.5", "250.1"],
        ["+44 207 946 001"],
    ],
)
def test_labels_that_resemble_numbers_stay_categories(values):
    assert read_inputs({"x": values * 2}).schema.levels["x"] == tuple(sorted(values))


@pytest.mark.parametrize(
    ("fitted", "value", "message"),
    [
        (["$1", "$2"], "€1", "'€1' is not a number like"),
        (["12,5"], "12.5", "'12.5' is not a number like"),
        ([0.1, 0.2], "12%", "'12%' has a unit"),
        ([1, 2], "1,234", "could be 1234 or 1.234"),
        ([1, 2], dt.date(2020, 1, 1), "must hold numbers"),
        (["31/01/2020"], "01/31/2020", "'01/31/2020' is not a date like '%d/%m/%Y'"),
        (["2020-01-31"], "01/02/2020", "could be 2020-02-01 or 2020-01-02"),
        (["2020-01-31"], np.timedelta64(1, "D"), "must hold dates"),
    ],
)
def test_new_row_in_another_notation_is_rejected(fitted, value, message):
    with pytest.raises(ValueError, match=message):
        read_inputs({"x": fitted}).schema.encode({"x": value})


ANSWERS = pa.array(["yes", None, "no", None]).dictionary_encode()
DICTIONARY_COLUMNS = [
    ANSWERS,
    pa.chunked_array([ANSWERS[:2], pa.array(["no", None]).dictionary_encode()]),
    pa.array(["yes", None, "no", None]).dictionary_encode(null_encoding="encode"),
]


@pytest.mark.parametrize("column", DICTIONARY_COLUMNS)
def test_nulls_in_dictionary_column_are_missing(column):
    table = pa.table({"x": column})
    wrapped = table.to_pandas(types_mapper=pd.ArrowDtype)
    for X in table, {"x": column}, wrapped, dict(wrapped):
        inputs = read_inputs(X)
        decoded = [inputs.schema.decode(row)["x"] for row in inputs.values]
        assert decoded == ["yes", None, "no", None]
    with pytest.raises(ValueError, match=r"missing.* in 2 rows"):
        read_classification_target(column, read_inputs(table))


def test_ordered_categories_keep_their_order():
    order = ["small", "medium", "large", "huge"]
    frame = pd.DataFrame({"x": pd.Categorical(["large", "small", None, "medium"], order, True)})
    enum = pl.DataFrame({"x": ["large", "small", None, "medium"]}, schema={"x": pl.Enum(order)})
    for X in frame, enum, pa.table(frame):
        inputs = read_inputs(X)
        assert inputs.build_variable("x") == fw.Variable.categorical(
            "x", order[:3], encoding=fw.Encoding(ordered=True)
        )
        assert_array_equal(inputs.values[:, 0], [2, 0, nan, 1])
    bins = read_inputs(pd.DataFrame({"x": pd.cut([3, 20, 7], [0, 5, 10, 100])}))
    assert bins.schema.levels["x"] == ("(0, 5]", "(5, 10]", "(10, 100]")


def test_table_of_only_identifiers_is_rejected():
    with pytest.raises(ValueError, match=r"no column but 'id'.*identifier"):
        read_inputs({"id": [f"id{number}" for number in MANY]})


def test_derived_inputs_encode_the_raw_table():
    X = pd.DataFrame(
        {
            "Home": ["rent", "own", "rent", "rent"],
            "Job": ["a", "b", "c", None],
            "Income": ["$10", "?", "$30", "$80"],
            "Age": [20, 30, 40, 50],
        }
    )
    inputs = derive_numeric_inputs(read_inputs(X))
    assert dict(zip(inputs.schema.names, inputs.values.T.tolist(), strict=True)) == {
        "Home = rent": [1, 0, 1, 1],
        "Job = a": [1, 0, 0, 0],
        "Job = b": [0, 1, 0, 0],
        "Job = c": [0, 0, 1, 0],
        "Job is missing": [0, 0, 0, 1],
        "Income": [10, 30, 30, 80],
        "Income is missing": [0, 1, 0, 0],
        "Age": [20, 30, 40, 50],
    }
    for table in X, X.to_numpy(), pl.from_pandas(X):
        assert_array_equal(inputs.schema.encode(table), inputs.values)
    with pytest.warns(fw.UnseenCategoryWarning, match="'Job' holds 'd'"):
        row = inputs.schema.encode({"Home": None, "Job": "d", "Income": 5, "Age": None})
    assert row.tolist() == [[0.75, 0, 0, 0, 0, 5, 0, 35]]
