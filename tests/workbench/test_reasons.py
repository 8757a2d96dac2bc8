"""`explain_rows`, against the explanation of each single row."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fuzzywidgets as fw
from tests.core.systems import make_bird_classifier
from tests.widgets.cases import TEST_CASES

pytestmark = pytest.mark.filterwarnings("error")


def list_expected_reasons(explained):
    """Return (rule index, contribution) pairs, from one row's `OutputExplanation`."""
    if not explained.covered:
        return []
    if not explained.output.levels:
        return [(rule, explained.contributions[rule]) for rule in explained.ranking]
    levels, scores = explained.output.levels, explained.scores
    rival = max((level for level in levels if level != explained.prediction), key=scores.get)
    columns = explained.class_contributions[
        :, [levels.index(explained.prediction), levels.index(rival)]
    ]
    leads = columns @ [1, -1]
    return [(rule, leads[rule]) for rule in np.argsort(-leads, kind="stable") if leads[rule] > 0]


@pytest.mark.parametrize("name", [name for name, case in TEST_CASES.items() if case[1] is not None])
def test_explain_rows_matches_single_row_explanations(name, monkeypatch):
    monkeypatch.setattr("fuzzywidgets.analysis.reasons._BLOCK_ELEMENTS", 5000)
    system, X, _ = TEST_CASES[name]
    for output in system.outputs:
        frame = fw.explain_rows(system, X, max_reasons=2, output=output)
        for row, (_, actual) in zip(X, frame.iterrows(), strict=True):
            explained = system.explain(row).outputs[output]
            expected = list_expected_reasons(explained)[:2]
            assert actual["covered"] == explained.covered
            if explained.covered:
                assert actual["prediction"] == pytest.approx(explained.prediction)
            names = [system.rule_names[rule] for rule, _ in expected]
            assert actual[["rule_1", "rule_2"]].dropna().tolist() == names
            contributions = actual[["contribution_1", "contribution_2"]].dropna().tolist()
            assert contributions == pytest.approx([value for _, value in expected])


def test_explain_rows_keeps_index_and_library():
    columns = {"mass": [5900.0, 3000.0, 4500.0], "island": ["Biscoe", "Dream", "Biscoe"]}
    X = pd.DataFrame(columns, index=pd.Index(["b", "a", "a"], name="ring"))
    frame = fw.explain_rows(make_bird_classifier(), X)
    assert frame.index.identical(X.index)
    assert frame["reason_1"].iloc[0] == "mass is high (above about 5200) and island is Biscoe"
    assert frame["covered"].tolist() == [True, True, False]
    assert fw.explain_rows(make_bird_classifier(), pl.DataFrame(columns))["rule_1"].to_list() == [
        "R1",
        "R2",
        None,
    ]


def test_explain_rows_rejects_invalid_reason_count():
    with pytest.raises(ValueError, match=r"max_reasons must be an integer in \[1, 100\]; got 0"):
        fw.explain_rows(make_bird_classifier(), [[4000, "Dream"]], 0)
