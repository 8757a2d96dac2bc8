"""Scores through renames, added outputs and chains."""

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.widgets.designer.templates import build_template
from tests.core.systems import make_tipper, sample_rows

BRAKING = build_template("Braking (two chained stages)")


def get_review_scores(review):
    scores = review.state["performance"]["scores"]
    return dict(zip(scores["models"], scores["rows"][0]["values"], strict=True))


def test_review_follows_an_output_through_renames():
    rows = sample_rows(make_tipper(), 40)
    review = fw.Review(make_tipper(), rows, rows.sum(axis=1))
    review.workbench.update_rule(0, weight=0.2)
    before = get_review_scores(review)
    review.workbench.rename_variable("tip", "gratuity")
    review.workbench.rename_variable("gratuity", "reward")
    expected = {**before, "Previous": before["Current"]}
    assert get_review_scores(review) == pytest.approx(expected, rel=1e-14)
    assert before["Original"] != before["Current"]


def test_output_without_target_keeps_the_metric():
    rows = sample_rows(make_tipper(), 40)
    history = fw.History(make_tipper(), rows, rows.sum(axis=1))
    workbench = history.workbench
    workbench.add_variable(fw.Output.categorical("mood", ["sad", "glad"]))
    assert workbench.scores.metric.name == "RMSE"
    assert workbench.scores.current == workbench.scores.original
    workbench.add_variable(fw.Output.even("echo", (0, 10)))
    workbench.bind_column("echo", "service")
    assert history.state["metric"]["name"] == "Mean R²"
    assert [step["score"] is None for step in history.state["steps"]] == [False, True, True, True]


def test_chain_is_scored_and_tuned_on_its_final_output_alone():
    rows = sample_rows(BRAKING, 60)
    target = BRAKING.evaluate(rows)["brake"].values
    start = BRAKING.with_set("speed", "fast", fw.Ramp(60, 120))
    review = fw.Review(start, rows, target)
    error = np.sqrt(np.mean((start.evaluate(rows)["brake"].values - target) ** 2))
    assert get_review_scores(review)["Current"] == pytest.approx(error)
    assert review.workbench.scores.current == pytest.approx(error)
    review.select_output("danger")
    assert review.state["performance"] is None and review.state["effects"]
    review.workbench.apply(fw.tune_system(start, rows, target, max_steps=5, random_state=0))
    assert review.workbench.scores.current < error / 2
    review.workbench.convert_output("brake", "sugeno")
    assert review.workbench.refittable is None
    with pytest.raises(ValueError, match="rules read the output 'danger'"):
        fw.refit_consequents(review.system, rows, target)
