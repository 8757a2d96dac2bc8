"""Folding of per-column scalers into the system, and marking of other transformers."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

import fuzzywidgets as fw
from fuzzywidgets.core.membership.registry import SHAPES
from fuzzywidgets.learn.unit_conversion import ColumnConversion, convert_set
from tests.widgets.shapes import ALL_SHAPES
from tests.workbench.factories import make_two_class_data
from tests.workbench.test_training import run_job

UNSCALED, LABELS = make_two_class_data()
X, Y = (UNSCALED * [700, 0.02] + [4000, -3]).round(4), np.sin(UNSCALED.a) + UNSCALED.b
SCALERS = {
    "standard": StandardScaler(),
    "uncentered": StandardScaler(with_mean=False),
    "minmax": MinMaxScaler((-1, 1)).set_output(transform="pandas"),
    "chain": make_pipeline(RobustScaler(), MaxAbsScaler()),
    "columns": make_column_transformer((StandardScaler(), ["b"]), remainder="passthrough"),
}
LEARNERS = {
    "genetic": fw.GeneticRuleRegressor(4, n_generations=2, algorithm="nsga2", random_state=0),
    "additive": fw.AdditiveRuleRegressor(random_state=0),
    "grid": fw.ANFISRegressor("grid", shape="bell", epochs=2),
    "interval": fw.IntervalTSKRegressor(3, random_state=0),
}


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("scaler", SCALERS)
def test_saved_system_predicts_as_pipeline_with_scaler(scaler, learner):
    pipeline = clone(make_pipeline(SCALERS[scaler], LEARNERS[learner])).fit(X[:90], Y[:90])
    workbench = fw.Workbench(pipeline, X[90:], Y[90:], train=(X[:90], Y[:90]))
    system = fw.loads(fw.dumps(workbench.system), "json")
    assert list(system.inputs) == ["a", "b"] and not workbench.preprocessing
    np.testing.assert_allclose(system.predict(X), pipeline.predict(X), atol=1e-8)
    assert workbench.solution == (0 if workbench.front else None)
    assert run_job(workbench).error is None
    assert workbench.get_row_usage().is_held_out


def test_folding_converts_derived_inputs_and_keeps_levels():
    table = X.assign(a=X.a.mask(X.index % 7 == 0), kind=LABELS)
    scaler = make_column_transformer((StandardScaler(), ["b", "a"]), remainder="passthrough")
    for learner in ("additive", "interval"):
        pipeline = clone(make_pipeline(scaler, LEARNERS[learner])).set_output(transform="pandas")
        workbench = fw.Workbench(pipeline.fit(table, Y), table, Y)
        np.testing.assert_allclose(workbench.system.predict(table), pipeline.predict(table))
        assert workbench.get_row_usage().label == "120 training rows"
        assert run_job(workbench).error is None


def test_folding_converts_validation_rows_and_named_parameters():
    learner = fw.ANFISRegressor("cluster", epochs=3, clamp=False, random_state=0)
    pipeline = make_pipeline(StandardScaler(), learner)
    validation = StandardScaler().fit(X[:90]).transform(X[90:])
    pipeline.fit(X[:90], Y[:90], anfisregressor__X_val=validation, anfisregressor__y_val=Y[90:])
    history = run_job(fw.Workbench(pipeline, X[:90], Y[:90]), fresh=True).history
    assert history["validation_rmse"] == pytest.approx(
        pipeline[-1].history_["validation_rmse"], 0.01
    )
    pipeline = make_pipeline(StandardScaler(), fw.AdditiveRuleRegressor(monotonic_cst={"x1": 1}))
    assert fw.Workbench(pipeline.fit(X, Y)).learner.monotonic_cst == {"b": 1}


@pytest.mark.parametrize("first", [PCA(), SimpleImputer(), MinMaxScaler(clip=True)], ids=repr)
@pytest.mark.parametrize("container", ["default", "pandas"])
def test_system_behind_other_transformer_rejects_raw_frame(first, container):
    pipeline = clone(make_pipeline(first, StandardScaler(), LEARNERS["interval"]))
    pipeline.set_output(transform=container).fit(X, Y)
    view, name = fw.explore(pipeline, X, Y), type(first).__name__
    assert name in view.scores["remarks"][0]
    edited = pickle.loads(pickle.dumps(view.to_estimator()))
    np.testing.assert_allclose(edited.predict(X), pipeline.predict(X), atol=1e-8)
    assert run_job(view.workbench, fresh=True).error is None
    saved = fw.loads(fw.dumps(view.system), "json")
    assert saved.name == f"After {name}"
    with pytest.raises(ValueError, match="has no column"):
        saved.predict(X)


def test_converted_sets_keep_their_degrees():
    assert {fuzzy_set.kind for fuzzy_set in ALL_SHAPES} >= SHAPES.keys()
    x = np.linspace(-1.013, 11.1, 200)
    for fuzzy_set in ALL_SHAPES:
        converted = convert_set(fuzzy_set, ColumnConversion("x", 0, 250.0, -40.0))
        np.testing.assert_allclose(converted(250 * x - 40), fuzzy_set(x), atol=1e-9)
