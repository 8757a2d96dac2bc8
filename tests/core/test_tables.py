from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fuzzywidgets as fw
from tests.core.systems import make_bird_classifier, make_tipper

pytestmark = pytest.mark.filterwarnings("error")
COLUMNS = {"island": ["Dream", None, "Biscoe"], "extra": [1, 2, 3], "mass": [3000, 5000, None]}
ENCODED = [[3000, 1], [5000, np.nan], [np.nan, 0]]
frame = pd.DataFrame(COLUMNS)


@pytest.mark.parametrize(
    "X",
    [
        COLUMNS,
        frame,
        frame.convert_dtypes(),
        frame.convert_dtypes(dtype_backend="pyarrow"),
        frame.astype({"island": "category", "mass": "float32"}),
        frame.assign(mass=[Decimal(3000), Decimal(5000), None]),
        frame.convert_dtypes()[["mass", "island"]].to_numpy(),
        pd.DataFrame(frame[["mass", "island"]].to_numpy()),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS, schema_overrides={"island": pl.Categorical, "mass": pl.Decimal}),
        pa.table(COLUMNS),
        [[3000, "Dream"], [5000, np.nan], [np.nan, "Biscoe"]],
    ],
)
def test_table_types_encode_identically(X):
    np.testing.assert_array_equal(make_bird_classifier().encode(X), ENCODED)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_numeric_frames_are_matched_by_name(make):
    X = make({"service": [9.5, None], "note": ["a", "b"], "quality": [6, 2]})
    np.testing.assert_array_equal(make_tipper().encode(X), [[6, 9.5], [2, np.nan]])


def test_row_types_encode_identically():
    forms = [frame.iloc[0], frame.iloc[:1], {"island": "Dream", "mass": 3000}, [3000, "Dream"]]
    assert [make_bird_classifier().explain(row).row for row in forms] == [
        {"mass": 3000, "island": "Dream"}
    ] * 4


def test_masked_values_are_missing():
    X = np.ma.masked_equal([[1, -9], [2, 3]], -9)
    np.testing.assert_array_equal(make_tipper().encode(X), [[1, np.nan], [2, 3]])


def test_unseen_category_warns_and_matches_no_level():
    with pytest.warns(fw.UnseenCategoryWarning, match="'island' holds 'Atlantis'"):
        assert make_bird_classifier().firing([6000, "Atlantis"]).tolist() == [[0, 0, 1]]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, np.inf]], "'service' holds infinity"),
        ([[1, 2, 3]], "rows of 2 values"),
        ([[1, "good"]], "'service' must hold numbers"),
        ({"quality": [1, 2], "service": [1, 2, 3]}, "equally long"),
        (pd.DataFrame({"quality": [1], "Service": [1]}), "no column 'service'"),
        (pd.Series({"service": 1, "qualty": 2}), "no column 'quality'"),
        (pd.DataFrame([[1, 2, 3]], columns=["quality", "service", "service"]), "named 'service'"),
        (pd.DataFrame({"quality": [1], "service": pd.to_datetime(["2020-01-01"])}), "'service'"),
        (pl.DataFrame({"quality": [1.0], "service": pl.Series([1], dtype=pl.Date)}), "'service'"),
    ],
)
def test_invalid_table_raises_descriptive_error(X, message):
    with pytest.raises(ValueError, match=message):
        make_tipper().predict(X)


def test_records_are_matched_by_name():
    system, X = make_tipper(), np.array([[1.0, 7.0], [8.0, 3.0]])
    table = pd.DataFrame(X, columns=list(system.inputs))
    model = fw.ANFISRegressor(epochs=1).fit(table, [0, 1])
    swapped = table.iloc[:, ::-1]
    tuples = list(swapped.itertuples(index=False))
    forms = [tuples, list(swapped.itertuples()), swapped.to_dict("records"), swapped.to_records()]
    for records in forms:
        np.testing.assert_array_equal(system.encode(records), X)
        np.testing.assert_array_equal(model.predict(records), model.predict(table))
        assert system.explain(records[0]).row == table.iloc[0].to_dict()
    assert system(tuples[0]) == system(*X[0])


def test_renamed_tuple_fields_match_by_position_only_if_others_align():
    system = fw.parse('INPUT a [0, 9]: low, high\nINPUT "b c" [0, 9]: low, high\nOUTPUT y [0, 1]')
    system = system.add_rule(fw.parse_rule('IF "b c" IS low THEN y = 1', system))
    table = pd.DataFrame({"a": [1], "b c": [2]})
    assert system.encode(list(table.itertuples(index=False))).tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="no column 'b c'"):
        system.encode(list(table.iloc[:, ::-1].itertuples(index=False)))


def test_call_with_columns_suggests_predict():
    with pytest.raises(ValueError, match="use predict"):
        make_tipper()(np.arange(3), np.arange(3))


def test_warnings_are_attributed_to_caller():
    with pytest.warns() as caught:
        make_bird_classifier().predict({"mass": [np.nan, 3000], "island": ["Biscoe", "Atlantis"]})
    assert {w.category for w in caught} == {fw.UncoveredWarning, fw.UnseenCategoryWarning}
    assert {w.filename for w in caught} == {__file__}
