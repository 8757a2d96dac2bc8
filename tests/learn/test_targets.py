"""Targets are read the same way for a refit, for validation and for the workbench."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fuzzywidgets as fw
from fuzzywidgets.core.data.targets import read_targets

SIZE, KIND = fw.Output("size"), fw.Output.categorical("kind", ["a", "b"])
COLUMNS = {"other": [0, 0], "kind": ["b", "a"], "size": [1.0, 2.5]}


@pytest.mark.parametrize(
    "y",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS),
        [[1, "b"], [2.5, "a"]],
        pd.DataFrame([[1, "b"], [2.5, "a"]]),
    ],
)
def test_read_targets_matches_columns_by_name_or_index(y):
    size, kind = read_targets([SIZE, KIND], y, 2).values()
    assert (size.values.tolist(), size.classes) == ([1, 2.5], ())
    assert (kind.values.tolist(), kind.classes) == ([1, 0], ("a", "b"))


@pytest.mark.parametrize("y", [[1, 2], [[1], [2]], pd.DataFrame({"any name": [1, 2]})])
def test_read_targets_accepts_any_single_column_for_one_output(y):
    assert read_targets([SIZE], y, 2)["size"].values.tolist() == [1, 2]


def test_read_targets_appends_new_classes():
    target = read_targets([KIND], ["c", "b"], 2, new_classes=True)["kind"]
    assert (target.values.tolist(), target.classes) == ([2, 1], ("a", "b", "c"))
    with pytest.raises(ValueError, match="not classes of 'kind': 0, 1"):
        read_targets([KIND], [0, 1], 2, new_classes=True)


@pytest.mark.parametrize(
    ("output", "y", "message"),
    [
        (SIZE, [1, np.inf], "'size' is missing.*row 1"),
        (KIND, [None, "a"], "'kind' is missing.*row 0"),
        (KIND, ["a", "c"], "not classes of 'kind': 'c'"),
        (SIZE, [1, 2, 3], "2 rows, but y has 3"),
        (SIZE, np.ones((2, 2)), r"shape is \(2, 2\)"),
        (SIZE, None, r"shape is \(\)"),
        (SIZE, {"size": 1}, "must be one column"),
        (SIZE, pd.DataFrame({"a": [1, 2], "b": 0}), "no column 'size'"),
    ],
)
def test_read_targets_rejects_invalid_targets(output, y, message):
    with pytest.raises(ValueError, match=message):
        read_targets([output], y, 2)
