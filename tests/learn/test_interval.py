"""The interval type-2 regressor follows the Nie-Tan and Karnik-Mendel formulas."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import least_squares
from scipy.special import softmax
from sklearn.datasets import make_friedman1
from sklearn.linear_model import Ridge

import fuzzywidgets as fw
from fuzzywidgets.core.array_access import get_arrays, with_arrays
from tests.learn.reference_formulas import (
    compute_log_firing,
    compute_rule_outputs,
    predict_least_squares,
)

X, X_TEST, y, Y_TEST = fw.studies.sine_split()


def fit_model(**options):
    """Fit without clamping, which the reference formulas omit."""
    return fw.IntervalTSKRegressor(clamp=False, random_state=0, **options).fit(X, y)


def compute_firing_bounds(system):
    return [np.exp(compute_log_firing(system, X, bound)) for bound in ("lower", "upper")]


def test_sets_are_k_means_clusters_widened_by_delta():
    sets = list(fit_model(delta=0.3).system_.inputs["x0"].sets.values())
    nearest = np.abs(X - [s.upper.center for s in sets]).argmin(axis=1)
    for cluster, fuzzy_set in enumerate(sets):
        members = X[nearest == cluster]
        assert fuzzy_set.lower.center == fuzzy_set.upper.center == approx(members.mean())
        assert fuzzy_set.lower.sigma == approx(0.7 * members.std())
        assert fuzzy_set.upper.sigma == approx(1.3 * members.std())


def test_clusters_separate_along_relevant_input():
    table = np.random.default_rng(0).uniform(-1, 1, (1200, 8))
    target = np.sin(3 * table[:, 5])
    model = fw.IntervalTSKRegressor(random_state=0).fit(table[:800], target[:800])
    center_deviations = get_arrays(model.system_).centers.std(axis=0)
    assert center_deviations[5] > 1.3 * np.delete(center_deviations, 5).max()
    assert model.score(table[800:], target[800:]) > 0.9


def test_rule_count_is_at_most_distinct_row_count():
    rng = np.random.default_rng(0)
    table = rng.integers(0, 2, (200, 2))
    model = fw.IntervalTSKRegressor(random_state=0).fit(table, rng.normal(size=200))
    assert len(model.system_.rules) <= 4


def test_nie_tan_weights_are_lower_plus_upper_firing():
    model = fit_model(delta=0.4, ridge=0)
    weights = sum(compute_firing_bounds(model.system_))
    shares = weights / weights.sum(axis=1, keepdims=True)
    assert model.predict(X) == approx(
        (shares * compute_rule_outputs(model.system_, X)[..., 0]).sum(1)
    )
    assert model.predict(X) == approx(predict_least_squares(shares, X, y), abs=1e-7)


@pytest.mark.parametrize("reduction", ["nie-tan", "karnik-mendel"])
def test_zero_delta_matches_type1_system(reduction):
    model = fit_model(delta=0, ridge=0, reduction=reduction)
    type1 = predict_least_squares(softmax(compute_log_firing(model.system_, X), axis=1), X, y)
    assert model.predict(X) == approx(type1, abs=1e-7)
    assert model.predict_interval(X) == approx(np.c_[type1, type1], abs=1e-7)
    assert fit_model(delta=1e-7, ridge=0, reduction=reduction).predict(X) == approx(type1, abs=1e-5)


def test_predict_interval_spans_all_bound_combinations():
    model = fit_model(reduction="karnik-mendel")
    lower, upper = compute_firing_bounds(model.system_)
    outputs = compute_rule_outputs(model.system_, X)[..., 0]
    choices = [np.where(high, upper, lower) for high in product([0, 1], repeat=6)]
    means = np.array([(w * outputs).sum(1) / w.sum(1) for w in choices])
    assert model.predict_interval(X) == approx(np.c_[means.min(0), means.max(0)])
    assert model.predict(X) == approx(model.predict_interval(X).mean(axis=1))


def test_karnik_mendel_consequents_minimize_its_error():
    model = fit_model(delta=0.5, reduction="karnik-mendel")
    initial = get_arrays(model.system_).coefficients

    def compute_residuals(flat):
        return with_arrays(model.system_, coefficients=flat.reshape(initial.shape)).predict(X) - y

    residuals, optimal = (
        compute_residuals(initial.ravel()),
        least_squares(compute_residuals, initial.ravel()).fun,
    )
    assert model.history_["rmse"] == approx([np.sqrt(np.mean(residuals**2))])
    assert np.linalg.norm(residuals) == approx(np.linalg.norm(optimal), rel=0.01)


@pytest.mark.parametrize("delta", [0.8, 0.9])
def test_karnik_mendel_beats_linear_fit_with_large_delta(delta):
    X, y = make_friedman1(1500, 5, noise=1, random_state=0)
    models = [fw.IntervalTSKRegressor(6, delta, "karnik-mendel", random_state=s) for s in range(5)]
    linear_score, *scores = (
        m.fit(X[:500], y[:500]).score(X[500:], y[500:]) for m in (Ridge(), *models)
    )
    assert np.median(scores) > linear_score + 0.1


def test_fit_reports_rmse_when_all_rules_are_locked():
    initial = fit_model().system_
    model = fit_model(initial_rules=initial, locks=fw.Locks(rules=initial.rule_names))
    assert model.system_ == initial
    assert model.history_["rmse"] == approx([np.sqrt(np.mean((initial.predict(X) - y) ** 2))])


def test_predict_does_not_underflow_on_distant_rows():
    model, far = fit_model(), np.array([[1e4]])
    widest = compute_log_firing(model.system_, far, "upper").argmax()
    assert model.predict(far) == approx(compute_rule_outputs(model.system_, far)[0, widest])
    assert model.score(X_TEST, Y_TEST) > 0.99


def test_fit_widens_only_unlocked_initial_sets():
    initial = fw.ANFISRegressor("grid", 3, epochs=0).fit(X, y).system_
    sets = initial.inputs["x0"].sets
    model = fit_model(initial_rules=initial, locks=fw.Locks([("x0", "low")]))
    assert model.system_.inputs["x0"].sets["low"] == sets["low"]
    assert model.system_.inputs["x0"].sets["high"].upper.sigma == approx(1.2 * sets["high"].sigma)


@pytest.mark.parametrize(
    "parameters", [{"delta": 1}, {"delta": -0.1}, {"reduction": "km"}, {"ridge": -1}]
)
def test_fit_names_invalid_parameter(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        fit_model(**parameters)


@pytest.mark.parametrize("seed", range(5))
def test_extreme_target_gets_no_rule(seed):
    rows = np.random.default_rng(seed).normal(size=(200, 5))
    target = np.append(1e4, rows[1:, 0])
    arrays = get_arrays(fw.IntervalTSKRegressor(random_state=seed).fit(rows, target).system_)
    assert np.linalg.norm(arrays.centers - rows[0], axis=1).min() > 0.1


def test_ridge_selection_ignores_single_outlier():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        rows, noise = rng.normal(size=(300, 2)), rng.normal(size=60)
        noise[rows[:60, 0].argmax()] = 30
        model = fw.IntervalTSKRegressor(random_state=0).fit(rows[:60], noise)
        assert model.predict(rows[60:]).std() < 1, seed
