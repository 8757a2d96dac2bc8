"""The rule table's refit, while it runs in the background."""

import threading

import pytest

import fuzzywidgets as fw
from fuzzywidgets.workbench import refits
from tests.core.systems import make_gaussian_system, sample_rows
from tests.widgets.test_tabs import run_action

TIMEOUT_SECONDS = 30


@pytest.fixture
def table():
    system = make_gaussian_system()
    X = sample_rows(system)
    return fw.RuleTable(system, X, X[:, 0])


def test_refit_adds_step_with_result_of_blocking_refit(table):
    expected = fw.Workbench(table.system, table.workbench.data.X, table.workbench.data.y)
    expected.refit()
    run_action(table, "refit")
    table.workbench.tasks["refit"].wait()
    assert table.system == expected.system and not table.state["refit"]["is_running"]


def test_edit_during_refit_stays_current(table, monkeypatch):
    may_finish, refit_system = threading.Event(), refits.refit_system

    def refit_after_event(*arguments):
        assert may_finish.wait(TIMEOUT_SECONDS)
        return refit_system(*arguments)

    monkeypatch.setattr(refits, "refit_system", refit_after_event)
    assert run_action(table, "refit")["refit"]["is_running"]
    assert not table.dispatch_action("refit", {})["ok"]
    run_action(table, "set_rule_weight", name="R1", weight=0.5)
    may_finish.set()
    workbench = table.workbench
    workbench.tasks["refit"].wait()
    assert workbench.position == 1 and table.system.weights[0] == 0.5
    result = workbench.history[workbench.notice.index]
    assert result.parent == 0 and result.score < workbench.history[0].score


def test_failed_refit_shows_error_and_adds_no_step(table, monkeypatch):
    def raise_error(*arguments):
        raise ValueError("Singular matrix.")

    monkeypatch.setattr(refits, "refit_system", raise_error)
    table.refit()
    table.workbench.tasks["refit"].wait()
    assert table.error == "The refit failed, and nothing was changed. Singular matrix."
    assert len(table.workbench.history) == 1
