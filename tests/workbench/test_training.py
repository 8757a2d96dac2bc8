import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fuzzywidgets as fw
from fuzzywidgets.workbench import training
from fuzzywidgets.workbench.training import ensure_fitted, start_refit
from tests.core.systems import make_tipper

X = np.random.default_rng(0).uniform(-2, 2, (120, 2))
Y = np.sin(2 * X[:, 0]) + X[:, 1]
LEARNERS = {
    "anfis": (fw.ANFISRegressor(epochs=6, patience=None, random_state=0), Y),
    "interval": (fw.IntervalTSKRegressor(3, random_state=0), Y),
    "logtsk": (fw.LogTSKClassifier(3, 4, random_state=0), Y > 0),
    "ga": (fw.GeneticRuleRegressor(n_rules=4, n_generations=2, random_state=0), Y),
    "nsga2": (
        fw.GeneticRuleClassifier(n_rules=4, algorithm="nsga2", n_generations=2, random_state=0),
        Y > 0,
    ),
}


def create_anfis_workbench(**options):
    return fw.Workbench(
        ensure_fitted(clone(LEARNERS["anfis"][0]).set_params(**options), X, Y), X, Y
    )


def run_job(workbench, **options):
    job = start_refit(workbench, **options)
    job.wait()
    assert not job.running
    return job


@pytest.mark.parametrize("name", LEARNERS)
def test_background_fit_matches_direct_fit(name):
    learner, y = LEARNERS[name]
    workbench = fw.Workbench(ensure_fitted(learner, X, y), X, y)
    job, expected = run_job(workbench, fresh=True), clone(learner).fit(X, y)
    assert (job.error, workbench.system, job.history) == (None, expected.system_, expected.history_)
    assert [frame.step for frame in job.frames if frame.step] == list(range(1, job.step + 1))
    assert job.kept_frame.system == expected.system_
    assert [s.system for s in workbench.front] == [
        s.system for s in getattr(expected, "pareto_front_", ())
    ]
    assert not hasattr(learner, "system_")


@pytest.mark.parametrize("name", LEARNERS)
def test_refit_preserves_locked_set(name):
    learner, y = LEARNERS[name]
    workbench = fw.Workbench(ensure_fitted(learner, X, y), X, y)
    condition = workbench.system.rules[0].conditions[0]
    workbench.lock_set(condition.variable, condition.set)
    before, locks = workbench.system, workbench.locks
    assert run_job(workbench).error is None
    locked_sets = (
        s.inputs[condition.variable].sets[condition.set] for s in (before, workbench.system)
    )
    assert (len(set(locked_sets)), workbench.locks) == (1, locks)


def test_undo_restores_previous_pareto_front():
    learner, y = LEARNERS["nsga2"]
    workbench = fw.Workbench(ensure_fitted(learner, X[:60], y[:60]), X, y)
    before = workbench.front
    after = tuple(run_job(workbench, fresh=True).model.pareto_front_)
    assert workbench.front == after != before
    workbench.update_rule(0, enabled=False)
    assert workbench.front == after
    workbench.jump(0)
    assert (workbench.front, workbench.solution) == (before, 0)
    workbench.redo()
    assert (workbench.front, workbench.solution) == (after, 0)


def test_stop_applies_best_system_as_one_step():
    reached, release = threading.Event(), threading.Event()

    def block_at_step_3(progress):
        if progress.step == 3:
            reached.set()
            release.wait()

    workbench = create_anfis_workbench(n_rules=4, epochs=500, callback=block_at_step_3)
    job = start_refit(workbench, fresh=True)
    reached.wait()
    with pytest.raises(ValueError, match="running already"):
        start_refit(workbench)
    job.stop()
    release.set()
    job.wait()
    assert (
        workbench.step.description
        == "Train from scratch on the 120 rows shown, stopped at 3 of 500"
    )
    assert workbench.system == clone(workbench.learner).set_params(epochs=3).fit(X, Y).system_
    workbench.undo()
    assert workbench.system == workbench.original


def test_callback_stops_fit_only_by_returning_true():
    assert run_job(create_anfis_workbench(callback=lambda progress: "logged"), fresh=True).step == 6
    assert run_job(create_anfis_workbench(callback=lambda progress: True), fresh=True).step == 1


def test_failed_fit_reports_error_and_adds_no_step():
    workbench = create_anfis_workbench()
    workbench.learner.set_params(learning_rate=-1)
    assert "learning_rate" in run_job(workbench).error
    assert len(workbench.history) == 1


def test_long_fit_stores_evenly_spaced_frames(monkeypatch):
    monkeypatch.setattr(training, "MAX_FRAMES", 8)
    job = run_job(create_anfis_workbench(epochs=30), fresh=True)
    assert [frame.step for frame in job.frames] == sorted(
        {*range(1, 30, 4), 30, job.model.best_epoch_}
    )
    assert len(job.history["rmse"]) == 30


def test_background_fit_does_not_modify_checkpoint(tmp_path):
    path = tmp_path / "run.npz"
    model = clone(LEARNERS["ga"][0]).set_params(checkpoint=path).fit(X, Y)
    saved = path.read_bytes()
    assert run_job(fw.Workbench(model, X[:60], Y[:60])).error is None
    assert path.read_bytes() == saved


def test_ensure_fitted_accepts_unfitted_pipeline():
    # Clamps and grids use round numbers, which differ between raw and scaled units.
    learner = clone(LEARNERS["anfis"][0]).set_params(
        partition="cluster", clamp=False, random_state=0
    )
    pipeline = make_pipeline(StandardScaler(), learner)
    workbench = fw.Workbench(ensure_fitted(pipeline, X, Y), X, Y)
    run_job(workbench, fresh=True)
    assert workbench.to_estimator().predict(X) == pytest.approx(
        clone(pipeline).fit(X, Y).predict(X)
    )


def test_fit_rejects_missing_learner_or_targets():
    with pytest.raises(ValueError, match="no learner"):
        start_refit(fw.Workbench(make_tipper(), X, Y))
    with pytest.raises(ValueError, match="requires rows with targets"):
        start_refit(fw.Workbench(create_anfis_workbench().learner, X))
    with pytest.raises(ValueError, match="requires X and y"):
        ensure_fitted(fw.ANFISRegressor(), X, None)


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda workbench: workbench.delete_rule(0),
        lambda workbench: workbench.update_rule(0, weight=0.25),
        lambda workbench: workbench.lock_rule(0),
        lambda workbench: workbench.jump(0),
    ],
    ids=["delete", "weight", "lock", "jump"],
)
def test_change_during_fit_stays_current_and_result_becomes_branch(interrupt):
    release = threading.Event()
    workbench = create_anfis_workbench(callback=lambda progress: release.wait() and None)
    workbench.update_rule(1, weight=0.5)
    job = start_refit(workbench)
    interrupt(workbench)
    expected_step, expected_history = workbench.step, workbench.history
    release.set()
    job.wait()
    *others, result = workbench.history
    assert (workbench.step, tuple(others)) == (expected_step, expected_history)
    assert (result.system, result.parent) == (job.model.system_, 1)
    assert workbench.notice.index == len(others)


def test_thread_start_failure_leaves_no_running_job(monkeypatch):
    def fail_to_start(thread):
        raise RuntimeError("can't start new thread")

    workbench = create_anfis_workbench()
    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="can't start"):
        patch.setattr(threading.Thread, "start", fail_to_start)
        start_refit(workbench)
    assert run_job(workbench).error is None


@pytest.mark.parametrize("name", LEARNERS)
def test_refit_preserves_firing_of_locked_rule(name):
    learner, y = LEARNERS[name]
    workbench = fw.Workbench(ensure_fitted(learner, X, y), X[:90], y[:90])
    workbench.lock_rule("R1")
    expected = workbench.system.firing(X)[:, 0]
    assert run_job(workbench).error is None
    firing = workbench.system.firing(X)[:, workbench.system.rule_index("R1")]
    np.testing.assert_allclose(firing, expected, atol=1e-12)
    assert workbench.locks == fw.Locks(rules=["R1"])


def test_refit_preserves_decision_threshold():
    learner, y = LEARNERS["nsga2"]
    workbench = fw.Workbench(ensure_fitted(learner, X[:60], y[:60]), X, y)
    workbench.apply(workbench.system.with_output(threshold=0.3))
    assert run_job(workbench).error is None
    assert (workbench.position, workbench.system.output.threshold) == (2, 0.3)


def test_fresh_fit_names_dropped_locks():
    workbench = create_anfis_workbench()
    workbench.lock_rule("R1")
    run_job(workbench, fresh=True)
    assert workbench.step.description.endswith("(unlocks R1)")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("fresh", [True, False])
@pytest.mark.parametrize("name", ["anfis", "ga"])
def test_fit_ignores_columns_outside_schema(name, fresh, frame):
    model = clone(LEARNERS[name][0]).fit(frame({"a": X[:, 0], "b": X[:, 1]}), Y)
    workbench = fw.Workbench(model, frame({"answer": Y, "b": X[:, 1], "a": X[:, 0]}), Y)
    assert run_job(workbench, fresh=fresh).error is None
    assert list(workbench.system.inputs) == ["a", "b"]
