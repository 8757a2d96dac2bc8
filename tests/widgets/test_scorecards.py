"""Points, waterfalls, reversals and encoded inputs in the views."""

from itertools import pairwise

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.plotting.charts import format_date_ticks
from fuzzywidgets.plotting.waterfall import build_waterfall
from tests.core.systems import EVERY_KIND, RATE, make_scorecard, make_two_set_variable
from tests.widgets.cases import TEST_CASES
from tests.widgets.test_views import call_action, join_tokens

APPLICANT = {"income": 20, "age": 30, "home": "other", "debt": 0.5}


def get_waterfall_rows(system, row):
    chart = build_waterfall(system.explain(row), system.output.name)
    assert all(a["end"] == b["start"] for a, b in pairwise(chart["steps"]))
    return [(step["name"] or step["reason"], step["end"]) for step in chart["steps"]], chart[
        "outcome"
    ]


def test_waterfall_runs_from_intercept_to_probability():
    rows, outcome = get_waterfall_rows(EVERY_KIND["additive two classes"], APPLICANT)
    expected = {"Intercept": -0.25, "R1": 0.875, "R5": 0.375, "R3": 0.75, "log-odds of bad": 0.75}
    assert rows == list(expected.items())
    assert outcome == ("probability of bad", "0.679")


def test_waterfall_sums_remaining_rules_and_shows_clamping():
    system = make_scorecard(fw.Output.of(RATE, clamp=True))
    rows, outcome = get_waterfall_rows(system.replace(rules=system.rules[:1] * 12), APPLICANT)
    assert rows[-3:] == [("R8", 13), ("4 more rules", 17.5), ("rate", 17.5)]
    assert outcome == ("clamped to its range", "10")


def test_multiclass_waterfall_omits_rules_of_other_classes():
    system = EVERY_KIND["additive classes"]
    explained = system.explain(APPLICANT).output
    expected = {system.rule_names[rule] for rule in np.flatnonzero(explained.contributions)}
    assert 0 < len(expected) < len(explained.ranking)
    rows, _ = get_waterfall_rows(system, APPLICANT)
    assert {name for name, _ in rows[1:-1]} == expected


def test_refit_is_offered_only_after_rules_change(tmp_path):
    system, path = EVERY_KIND["additive two classes"], tmp_path / "edits.workspace"
    X = {name: [value] * 4 for name, value in APPLICANT.items()} | {"income": [10, 30, 50, 70]}
    table = fw.RuleTable(system, X, [*system.output.levels] * 2, workspace=path)
    workbench = table.workbench
    workbench.apply(system.with_output(threshold=0.3))
    assert not table.state["refit"]["reason"]
    workbench.update_rule("R1", enabled=False)
    assert "depend on the other rules" in table.state["refit"]["reason"]
    workbench.refit()
    assert not table.state["refit"]["reason"]
    assert fw.Workbench(system, workspace=path).fitted_system == table.system


def test_still_pictures_show_intercept_and_waterfall():
    table = fw.RuleTable(EVERY_KIND["additive"])
    table.select_input(APPLICANT)
    assert "relative to the other rules" in table.fallback()
    for page in (table.fallback(), table.workbench.explanation._repr_html_()):
        assert "Intercept: 4; R1  income is low: +1.125;" in page


def test_table_edits_points_and_intercept_of_one_class():
    table = fw.RuleTable(EVERY_KIND["additive classes"])
    assert table.state["columns"] == ["points"]
    call_action(table, "set_rule_points", name="R2", output="grade", label="B", points=0.25)
    call_action(table, "set_intercept", output="grade", label="C", points=1)
    assert table.system.rules[1].consequents == (table.system.output.adds(0.25, "B"),)
    assert table.system.output.intercept == (0, 0.2, 1)
    table.workbench.lock_rule("R1")
    for name, label, points, message in [
        ("R1", "A", 1, "locked"),
        ("R2", "A", 1, "Unknown score"),
        ("R2", "B", "lots", "must be a finite number"),
    ]:
        arguments = {"name": name, "output": "grade", "label": label, "points": points}
        assert not table.dispatch_action("set_rule_points", arguments)["ok"]
        assert message in table.error


def test_level_group_is_one_token_with_one_degree():
    table = fw.RuleTable(EVERY_KIND["additive"])
    call_action(table, "filter_rules", query="home")
    for home, expected in [("rent", [1, 0]), ("owner", [0, 1]), (None, [None, None])]:
        call_action(table, "select_input", values={"home": home})
        rows = sorted(table.state["rules"], key=lambda row: row["index"])
        assert [row["tokens"][1]["degree"] for row in rows] == expected
    assert list(map(join_tokens, rows)) == [
        "IF home is one of rent, other AND age is young",
        "IF home is none of rent, parents",
    ]


def test_diagram_starts_at_intercept_and_fills_missing_cell():
    diagram = fw.InferenceDiagram(EVERY_KIND["additive"])
    diagram.workbench.select_input(APPLICANT | {"income": None})
    rules = diagram.compute_state()["rules"]
    assert [rule["name"] for rule in rules[:4]] == ["Intercept", "R4", "R5", "R3"]
    income, _, _, debt = rules[1]["antecedent_cells"]
    assert (income["text"], income["bounds"], debt["bounds"]) == ("missing", (1, 1), (0, 0))


def test_audit_lists_reversal_of_rare_interaction_apart_from_faults():
    a, b = make_two_set_variable("a"), fw.Variable("b", (0, 1), {"top": fw.Ramp(0.9995, 1)})
    a = fw.Variable("a", a.range, {"hi": a.sets["hi"], "top": fw.Ramp(8, 10)})
    rules = [a["hi"].then(RATE.adds(5)), (a["top"] & b["top"]).then(RATE.adds(-3))]
    X = np.c_[np.linspace(0, 10, 4000), np.arange(4000) == 3999]
    view = fw.AuditList(fw.FuzzySystem([a, b], RATE, rules, and_="product"), X)
    rare, reversal = view.state["findings"]
    assert (rare["kind"], rare["is_fault"], reversal["is_fault"]) == ("rare", True, False)
    assert reversal["message"] == "rate mostly rises with a, but can fall by 2 from a = 8 to 10."
    call_action(view, "explain_example", index=1)
    assert view.workbench.explanation.row == {"a": 10, "b": 1}


def test_sets_that_separate_skewed_rows_are_not_alike():
    x = fw.Variable("x", (0, 1000), {"some": fw.Ramp(0, 10), "much": fw.Ramp(10, 20)})
    system = fw.FuzzySystem(x, RATE, [x[name].then(RATE.adds(1)) for name in x.sets])
    assert system.audit().of_kind("alike")
    assert not system.audit(np.arange(20.0)).of_kind("alike")


def test_rows_and_counterfactuals_use_table_columns():
    view = fw.RowTable(*TEST_CASES["encoded"])
    assert [row["values"] for row in view.state["table"]] == [
        ["2021-07-01", "2 hours", "boat"],
        ["2020-02-29", "missing", "rent"],
    ]
    call_action(view, "select_row", row=0)
    changes = view.state["explanation"]["counterfactuals"]
    assert [(c["variable"], c["old_text"], c["new_text"]) for c in changes] == [
        ("start", "2021-07-01", "2020-04-19"),
        ("wait", "2 hours", "missing"),
        ("home", "boat", "rent"),
    ]
    for change in changes:
        call_action(view, "select_row", row=0)
        call_action(view, "set_inputs", values=[(change["variable"], change["new_value"])])
        assert view.workbench.explanation.prediction == change["prediction"] == "good"


def test_unlisted_level_is_not_shown_as_missing():
    table = fw.RuleTable(*TEST_CASES["encoded"])
    table.select_row(0)
    town = table.state["explanation"]["inputs"][-1]
    assert (town["value"], town["levels"]) == ("(other)", ["Ely", "(other)"])


@pytest.mark.parametrize(
    ("extent", "expected"),
    [
        ((-9000, 18500), ["1960", "1980", "2000", "2020"]),
        ((18262, 18600), ["2020-01", "2020-04", "2020-07", "2020-10"]),
        ((18291.9, 18293.1), ["2020-01-31", "12:00", "2020-02-01"]),
    ],
)
def test_date_ticks_are_at_calendar_boundaries(extent, expected):
    assert [label for _, label in format_date_ticks(extent, 4)] == expected
