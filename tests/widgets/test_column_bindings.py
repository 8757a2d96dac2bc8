"""The views after a step that keeps the system and changes the column that an input reads."""

import numpy as np

import fuzzywidgets as fw


def open_rebound_explorer(tab):
    """Open `tab`, and then make the only input read a constant column."""
    heat, fan = fw.Variable.even("heat", (0, 40), ["cold", "hot"]), fw.Variable("fan", (0, 100))
    rules = [heat["cold"].then(fan.equals(0)), heat["hot"].then(fan.equals(100))]
    X = {"heat": np.linspace(0, 40, 50), "frozen": np.zeros(50)}
    view = fw.explore(fw.FuzzySystem(heat, fan, rules), X, X["heat"] * 2.5)
    view.open_tab(tab)
    view.workbench.bind_column("heat", "frozen")
    return view.panels[tab]


def test_review_scores_each_step_on_its_own_columns():
    state = open_rebound_explorer("Review").state
    scores = state["performance"]["scores"]
    assert scores["models"] == ["Original", "Current"]
    original_rmse, current_rmse = scores["rows"][0]["values"]
    assert original_rmse < 1e-9 and current_rmse > 50
    assert state["effects"]["importances"] == [["heat", 0]]


def test_history_counts_rows_that_binding_changes():
    history = open_rebound_explorer("History")
    history.compare_steps(0, 1)
    assert history.state["comparison"]["changed_row_count"] == 49


def test_audit_follows_binding():
    findings = open_rebound_explorer("Audit").state["findings"]
    assert [finding["rules"] for finding in findings if finding["kind"] == "dead"] == [["R2"]]
