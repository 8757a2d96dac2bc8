"""Labels for rows that were learned from, and refits with the arguments of the model's fit."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import mean_pinball_loss, root_mean_squared_error

import fuzzywidgets as fw
from tests.workbench.factories import fit_pareto_classifier, make_two_class_data
from tests.workbench.test_training import X, Y, run_job

FRAME, LABELS = make_two_class_data()


@pytest.fixture(scope="module")
def model():
    return fit_pareto_classifier(FRAME[:80], LABELS[:80])


def get_series_names(workbench):
    return [name for name, _ in fw.ParetoPlot(workbench).state["front"]["score_series"]]


@pytest.mark.parametrize(
    ("rows", "label", "series"),
    [
        (slice(80, None), "40 held-out rows", ["training", "held-out"]),
        (slice(79, None, -1), "80 training rows", ["training"]),
        (slice(10, 30), "20 training rows", ["training"]),
        (slice(70, None), "50 rows, 10 of them learned from", ["training", "partly learned"]),
    ],
)
def test_rows_are_labelled_by_overlap_with_fit(model, rows, label, series):
    workbench = fw.Workbench(model, FRAME[rows][["b", "a"]], LABELS[rows])
    assert (workbench.get_row_usage().label, get_series_names(workbench)) == (label, series)


def test_refit_on_shown_rows_relabels_its_descendants_and_survives_restart(model, tmp_path):
    arguments = {"X": FRAME[80:], "y": LABELS[80:], "workspace": tmp_path / "edits.workspace"}
    view = fw.explore(model, **arguments)
    view.workbench.apply(view.system.replace(and_="min"), stale=frozenset(["R1"]))
    view.workbench.refit()
    view.workbench.delete_rule(0)
    assert view.scores["rows_label"] == "40 training rows" and "40 training rows" in view.fallback()
    workbench = fw.Workbench(model, **arguments)
    assert [workbench.get_row_usage(s).learned_count for s in workbench.history] == [0, 0, 40, 40]
    workbench.load_solution(0)
    assert workbench.get_row_usage().is_held_out
    assert fw.History(workbench).scores["remarks"] == ["Previous: on 40 training rows"]
    run_job(workbench)
    assert get_series_names(workbench) == ["training"]


def test_rows_of_unknown_origin_are_not_called_held_out(model):
    for source in (model.system_, pickle.loads(pickle.dumps(model))):
        assert fw.Workbench(source, FRAME[:9], LABELS[:9]).get_row_usage().label == "9 rows"
    workbench = fw.Workbench(source, FRAME[80:], LABELS[80:], train=(FRAME[:80], LABELS[:80]))
    assert workbench.get_row_usage().is_held_out
    workbench.load_system(model.system_.without_rule(0), "Upload")
    assert workbench.get_row_usage().label == "40 rows"


def test_discrete_rows_that_match_by_chance_are_not_called_learned():
    rows = np.random.default_rng(0).integers(3, size=(200, 2))
    model = fw.IntervalTSKRegressor(2, random_state=0).fit(rows[:150], rows[:150].sum(axis=1))
    assert fw.Workbench(model, rows[150:]).get_row_usage().label == "50 rows"
    assert fw.Workbench(model, rows[:150]).get_row_usage().label == "150 training rows"


@pytest.mark.parametrize("is_pickled", [True, False])
def test_unknown_weights_error_names_python_arguments_only_in_note(is_pickled):
    model = fw.ANFISRegressor(epochs=2).fit(X, Y, sample_weight=np.arange(len(Y)) % 3)
    model = pickle.loads(pickle.dumps(model)) if is_pickled else model
    with pytest.raises(ValueError, match="fitted with row weights") as caught:
        fw.Workbench(model, X + 1, Y).refit()
    assert not {"=", "_"} & set(str(caught.value))
    assert "train=" in caught.value.__notes__[0]


def test_pickled_model_holds_no_rows_hashes_or_weights():
    weights = np.random.default_rng(1).random(90)
    model = fw.ANFISRegressor(epochs=2).fit(X[:90], Y[:90], X[90:], Y[90:], weights)
    content = pickle.dumps(model)
    for array in (X[90:], Y[90:], weights, *model.fit_record_.row_hashes):
        assert array.ravel()[5:7].tobytes() not in content
    with pytest.raises(ValueError, match="fitted with X_val, y_val, sample_weight"):
        fw.Workbench(pickle.loads(content), X[:90], Y[:90]).refit()
    fw.Workbench(
        pickle.loads(content), X[:90], Y[:90], fit_params={"sample_weight": weights}
    ).refit()


@pytest.mark.parametrize(
    "learner",
    [
        fw.GeneticRuleRegressor(n_rules=6, n_generations=2, random_state=0),
        fw.ANFISRegressor(epochs=3, random_state=0),
        fw.AdditiveRuleRegressor(random_state=0),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_refits_ignore_rows_of_zero_weight_in_any_order(learner):
    weights = (np.arange(len(Y)) % 4 > 0).astype(float)
    corrupted = np.where(weights, Y, 50)
    model = clone(learner).fit(X, corrupted, sample_weight=weights)
    workbench = fw.Workbench(model, X, Y, train=(X[::-1], corrupted[::-1]))
    workbench.refit()
    assert run_job(workbench).error is None
    assert max(step.score for step in workbench.history) < 1.2 * workbench.scores.original
    with pytest.raises(ValueError, match="weights of these rows are unknown"):
        fw.Workbench(model, X + 1, Y).refit()


@pytest.mark.parametrize(
    "learner",
    [
        fw.GeneticRuleClassifier(n_rules=6, n_generations=2, random_state=0),
        fw.LogTSKClassifier(3, 10, random_state=0),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_classifier_refit_ignores_rows_of_zero_weight(learner):
    weights = (np.arange(len(Y)) % 3 == 0).astype(float)
    corrupted = np.where(weights, Y > 0, Y <= 0)
    model = clone(learner).fit(X, corrupted, sample_weight=weights)
    weighted, subset = fw.Workbench(model, X, corrupted), fw.Workbench(model, X[::3], Y[::3] > 0)
    for workbench in (weighted, subset):
        workbench.update_rule(0, weight=0.05)
        workbench.refit()
    assert weighted.system == subset.system


def test_refit_minimizes_custom_loss():
    def compute_loss(y_true, y_pred, sample_weight=None):
        return mean_pinball_loss(y_true, y_pred, sample_weight=sample_weight, alpha=0.95)

    model = fw.GeneticRuleRegressor(n_rules=4, n_generations=2, loss=compute_loss, random_state=0)
    workbench = fw.Workbench(model.fit(X, Y), X, Y)
    least_squares = fw.refit_consequents(model.system_, X, Y).predict(X)
    workbench.refit()
    predicted = workbench.system.predict(X)
    assert compute_loss(Y, predicted) <= compute_loss(Y, model.predict(X))
    assert compute_loss(Y, predicted) < 0.6 * compute_loss(Y, least_squares)
    assert root_mean_squared_error(Y, predicted) > root_mean_squared_error(Y, least_squares)


def test_background_fit_uses_validation_rows():
    model = fw.ANFISRegressor("grid", epochs=5, random_state=0).fit(X[:90], Y[:90], X[90:], Y[90:])
    workbench = fw.Workbench(model, X[90:], Y[90:], train=(X[:90], Y[:90]))
    assert run_job(workbench, fresh=True).history == model.history_
    assert not workbench.get_row_usage().is_held_out
