import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, get_scorer, r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fuzzywidgets as fw
from tests.core.systems import make_bird_classifier, make_gaussian_system, make_tipper
from tests.workbench.factories import (
    create_workbench,
    fit_pareto_classifier,
    make_labelled_rows,
    make_two_class_data,
)


def test_to_estimator_returns_edited_pipeline_from_search():
    X, _ = make_two_class_data()
    X, y = 100 + 7 * X, np.sin(X.a) + X.b
    pipeline = make_pipeline(
        StandardScaler(), "passthrough", fw.IntervalTSKRegressor(random_state=0)
    )
    search = GridSearchCV(pipeline, {"intervaltskregressor__n_rules": [3]}, cv=2).fit(X, y)
    before = search.predict(X)
    workbench = fw.Workbench(search, X, y)
    np.testing.assert_allclose(workbench.to_estimator().predict(X), before)
    workbench.delete_rule(0)
    edited = pickle.loads(pickle.dumps(workbench.to_estimator()))
    assert edited.score(X, y) == pytest.approx(workbench.evaluation.normalized_score)
    refitted = clone(edited).fit(X[:5], y[:5])
    np.testing.assert_allclose(refitted.predict(X), edited.predict(X))
    np.testing.assert_array_equal(search.predict(X), before)
    assert not np.allclose(edited.predict(X), before)


def test_to_estimator_wraps_handwritten_classifier():
    X, y = make_labelled_rows(make_bird_classifier())
    model = fw.Workbench(make_bird_classifier()).to_estimator()
    assert is_classifier(model)
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()
    assert model.score(X, y) == np.mean(make_bird_classifier().predict(X) == y)


def test_load_solution_is_undoable_and_leaves_model_unchanged():
    X, y = make_two_class_data()
    model = fit_pareto_classifier(X, y)
    workbench, last = fw.Workbench(model, X, y), len(model.pareto_front_) - 1
    workbench.update_rule(0, weight=0.123)
    workbench.load_solution(last)
    assert workbench.system == model.pareto_front_[last].system != model.system_
    assert (workbench.solution, workbench.locks, workbench.stale) == (last, fw.Locks(), set())
    workbench.undo()
    assert workbench.solution is None and workbench.system.weights[0] == 0.123


def test_workbench_inherits_learner_locks():
    X, y = make_two_class_data()
    start = fit_pareto_classifier(X, y).system_
    locks = fw.Locks(rules=start.rule_names[:1])
    model = (
        clone(fit_pareto_classifier(X, y)).set_params(initial_rules=start, locks=locks).fit(X, y)
    )
    workbench = fw.Workbench(model, X, y)
    assert workbench.locks == locks
    workbench.load_solution(len(workbench.front) - 1)
    assert workbench.locks == locks


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_targets_match_multiple_outputs_by_name(frame):
    a = fw.Variable.even("a", (0, 1), 2)
    p, q = fw.Variable("p", (0, 1)), fw.Variable("q", (0, 9))
    rules = [a["low"].then(p.equals(0), q.equals(9)), a["high"].then(p.equals(1), q.equals(0))]
    system, X = fw.FuzzySystem(a, [p, q], rules), frame({"a": [0.0, 0.5, 1.0]})
    y = {"q": [8.0, 4.0, 1.0], "p": [0.1, 0.5, 0.8]}
    expected = r2_score(np.c_[y["p"], y["q"]], system.predict(X))
    assert fw.Workbench(system, X, frame(y)).scores.current == pytest.approx(expected)


def test_score_counts_unknown_class_as_error():
    X, y = make_labelled_rows(make_bird_classifier())
    y[:9] = "Emperor"
    expected = f1_score(y, make_bird_classifier().predict(X), average="macro")
    assert fw.Workbench(make_bird_classifier(), X, y).scores.current == pytest.approx(expected)


@pytest.mark.parametrize("table", [np.array, pd.DataFrame, np.ndarray.tolist])
def test_workbench_is_unaffected_by_later_data_mutation(table):
    X, y = make_labelled_rows(make_gaussian_system())
    expected, X = fw.refit_consequents(make_gaussian_system(), X, y), table(X)
    workbench = fw.Workbench(make_gaussian_system(), X, y)
    X[0] = y[:] = 0
    assert workbench.evaluate(make_gaussian_system()).score == workbench.scores.original
    workbench.refit()
    assert workbench.system == expected


def test_workbench_is_unaffected_by_pipeline_refit():
    X, y = make_labelled_rows(make_gaussian_system())
    pipeline = make_pipeline(StandardScaler(), fw.IntervalTSKRegressor(3, random_state=0))
    before, workbench = pipeline.fit(X, y).predict(X), fw.Workbench(pipeline)
    pipeline.set_params(intervaltskregressor__n_rules=2).fit(5 * X + 9, y)
    np.testing.assert_allclose(workbench.to_estimator().predict(X), before)
    assert workbench.learner.n_rules == 3


def test_point_defaults_to_median_of_large_sorted_data():
    X = np.linspace([0, 0], [10, 10], 20_000)
    assert fw.Workbench(make_tipper(), X).point == pytest.approx(5, abs=0.2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((fw.ANFISRegressor(),), "call fit first"),
        ((GridSearchCV(Ridge(), {}),), "call fit first"),
        ((Ridge(),), "got Ridge"),
        ((make_tipper(), None, [1]), "y requires X"),
        ((make_tipper(), np.empty((0, 2))), "no rows"),
        ((make_tipper(), [[1, 2]], [1, 2]), "X has 1 rows, but y has 2"),
        ((make_tipper(), [[1, 2]], [np.nan]), "'tip' is missing"),
        ((make_tipper(), pd.DataFrame({"quality": [1]})), "no column 'service'"),
        ((make_bird_classifier(), [[4000, "Dream"]], [0]), "not classes of 'bird'"),
        ((TransformedTargetRegressor(),), "Explore model.regressor_"),
        ((make_gaussian_system(), pd.DataFrame([[1, 2, 3]], columns=[*"abc"])), r"pass X.to_numpy"),
    ],
)
def test_workbench_rejects_invalid_arguments(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fw.Workbench(*arguments)


def test_explanation_tracks_selection_and_edits():
    workbench = create_workbench(make_bird_classifier())
    assert workbench.explanation is None
    workbench.select_row(3)
    assert workbench.explanation.prediction == make_bird_classifier().predict(workbench.data.X)[3]
    workbench.select_input({"mass": 6000})
    assert workbench.selection.row is None
    assert workbench.explanation.row == {"mass": 6000, "island": workbench.data.X[3, 1]}
    workbench.select_input({"island": "Biscoe"})
    assert workbench.explanation.prediction == "Gentoo"
    workbench.update_rule(0, enabled=False)
    assert not workbench.explanation.covered
    for values, message in [({"mas": 1}, "Did you mean 'mass'"), ({"mass": "big"}, "numbers")]:
        with pytest.raises(ValueError, match=message):
            workbench.select_input(values)
    with pytest.raises(ValueError, match=r"no row 80.*\[0, 79\]"):
        workbench.select_row(80)


def test_schema_change_clears_selection():
    workbench = fw.Workbench(make_tipper())
    workbench.select_input({})
    workbench.apply(make_bird_classifier())
    assert workbench.explanation is None and workbench.point.tolist() == [[4500, 0]]


def test_to_estimator_sorts_classes_for_scorers():
    system = fw.parse("""
        INPUT a [0, 1]: low, high
        OUTPUT sick {yes, no}
        IF a IS low THEN sick IS no
        IF a IS high THEN sick IS yes
    """)
    model, X, y = fw.Workbench(system).to_estimator(), [[0.2], [0.8]], ["no", "yes"]
    assert get_scorer("roc_auc")(model, X, y) == 1
    assert get_scorer("neg_log_loss")(model, X, y) == pytest.approx(np.log(0.8))


def test_refit_accepts_binned_target():
    X, _ = make_two_class_data()
    y = pd.cut(X.a, 2)
    workbench = fw.Workbench(fit_pareto_classifier(X, y), X, y)
    as_text = fw.refit_weights(workbench.system, X, y.astype(str))
    workbench.refit()
    assert workbench.system == as_text


def test_to_estimator_scores_uncovered_rows_as_errors():
    size = fw.Variable.even("size", (0, 10), ["small", "large"])
    kind = fw.Output.categorical("kind", ["pea", "melon"])
    rules = [size["small"].then(kind["pea"]), size["large"].then(kind["melon"])]
    edited = fw.Workbench(fw.FuzzySystem(size, kind, rules)).to_estimator()
    with pytest.warns(fw.UncoveredWarning):
        assert edited.score([[1], [9], [8], [np.nan]], ["pea", "melon", "pea", "pea"]) == 0.5
