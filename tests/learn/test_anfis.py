"""ANFIS follows its formulas and reaches the published accuracy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import softmax
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score

import fuzzywidgets as fw
from fuzzywidgets.learn.anfis.hybrid import HybridTrainer
from fuzzywidgets.learn.sugeno.samples import Samples
from fuzzywidgets.learn.sugeno.scaling import Scaling, Standardizer
from fuzzywidgets.learn.sugeno.trainable_rules import TrainableRules
from tests.learn.reference_formulas import (
    compute_log_firing,
    compute_rule_outputs,
    predict_least_squares,
)

rng = np.random.default_rng(0)
X = rng.uniform(-2, 2, (300, 2)) * [1, 50] + [0, 300]
Y_NOISELESS = np.sin(2 * X[:, 0]) * X[:, 1] / 100
y = Y_NOISELESS + rng.normal(0, 0.2, 300)
PARTITION_CASES = [(p, s) for p in ("grid", "cluster") for s in ("gaussian", "bell")]


def compute_rmse(model, X, y, weights=None):
    return np.sqrt(np.average((model.predict(X) - y) ** 2, weights=weights))


@pytest.mark.parametrize(("partition", "shape"), PARTITION_CASES)
def test_predict_is_weighted_mean_of_least_squares_consequents(partition, shape):
    model = fw.ANFISRegressor(
        partition, 2, 3, shape, epochs=5, ridge=0, clamp=False, random_state=0
    ).fit(X, y)
    shares = softmax(compute_log_firing(model.system_, X), axis=1)
    assert model.predict(X) == approx(
        (shares * compute_rule_outputs(model.system_, X)[..., 0]).sum(1)
    )
    assert model.predict(X) == approx(predict_least_squares(shares, X, y), abs=1e-5)
    assert len(model.history_["rmse"]) == 5
    assert min(model.history_["rmse"]) == approx(compute_rmse(model, X, y))


@pytest.mark.parametrize(("partition", "shape"), PARTITION_CASES)
def test_gradient_matches_finite_differences(partition, shape):
    system = (
        fw.ANFISRegressor(partition, 2, 3, shape, epochs=0, clamp=False, random_state=0)
        .fit(X, y)
        .system_
    )
    first = next(iter(system.inputs["x0"].sets))
    system = system.with_set("x0", first, fw.Gaussian(-1, 1)).update_rule(1, weight=0.4)
    scaling = Scaling.fit(X)
    rules, weights = TrainableRules(system, Standardizer(scaling)), np.linspace(0.5, 1.5, len(y))
    samples = Samples(scaling.transform(X), y, weights, np.arange(len(y)))
    trainer = HybridTrainer(rules, samples, np.zeros((1, 3)), 0, np.zeros(2, bool))
    state, gradient = trainer.solve_consequents(rules.parameters)
    assert state.rmse == approx(compute_rmse(trainer.build_system(state), X, y, weights))
    direction = np.random.default_rng(1).normal(size=gradient.shape)
    rmse_plus, rmse_minus = (
        trainer.solve_consequents(rules.parameters + h * direction)[0].rmse for h in (1e-5, -1e-5)
    )
    assert len(y) / 2 * (rmse_plus**2 - rmse_minus**2) / 2e-5 == approx(
        (gradient * direction).sum(), rel=1e-3
    )


def test_grid_has_rule_for_every_set_combination():
    system = fw.ANFISRegressor("grid", [2, 3], epochs=60).fit(X, y).system_
    assert len({rule.antecedent for rule in system.rules}) == 6
    assert sum(1 + len(r.consequents[0].function.coefficients) for r in system.rules) == 18
    assert list(system.inputs["x1"].sets) == ["low", "medium", "high"]


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("n_sets", [[1, 1, 3], pd.Series({"b": 3, "a": 1}), {"b": 3}])
def test_n_sets_matches_columns_by_label_or_by_index_in_table(n_sets):
    table = pd.DataFrame({"id": [f"row {i}" for i in range(300)], "a": X[:, 0], "b": X[:, 1]})
    system = fw.ANFISRegressor("grid", n_sets, epochs=0).fit(table, y).system_
    assert {name: len(v.sets) for name, v in system.inputs.items()} == {"a": 0, "b": 3}


def test_fit_preserves_order_of_named_sets():
    x = np.linspace(0, 1, 200)[:, None]
    model = fw.ANFISRegressor("grid", 7, learning_rate=0.3).fit(x, np.sin(9 * x[:, 0] ** 6))
    assert (np.diff([s.center for s in model.system_.inputs["x0"].sets.values()]) > 0).all()


def test_antecedent_training_lowers_error():
    before, after = (fw.ANFISRegressor("grid", epochs=n).fit(X, y) for n in (0, 30))
    assert compute_rmse(after, X, Y_NOISELESS) < 0.5 * compute_rmse(before, X, Y_NOISELESS)


def test_fit_beats_published_mackey_glass_error():
    X_train, X_test, y_train, y_test = fw.studies.mackey_glass_split()
    model = fw.ANFISRegressor("grid", 2, shape="bell").fit(X_train, y_train)
    assert compute_rmse(model, X_test, y_test) / y_test.std() < 0.006


def test_cluster_partition_fits_friedman1():
    X, y = make_friedman1(2000, noise=0.5, random_state=1)
    model = fw.ANFISRegressor("cluster", n_rules=16, epochs=20, random_state=0)
    assert model.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) >= 0.94


def test_auto_partition_fits_nonlinear_and_linear_data():
    model = fw.ANFISRegressor(random_state=0)
    assert model.fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.98
    diabetes, folds = load_diabetes(return_X_y=True, scaled=False), KFold(3)
    anfis_scores, linear_scores = (
        cross_val_score(m, *diabetes, cv=folds) for m in (model, LinearRegression())
    )
    assert anfis_scores.mean() > linear_scores.mean() - 0.03


def test_auto_partition_respects_n_rules_and_n_sets():
    assert len(fw.ANFISRegressor(n_rules=5, epochs=2).fit(X, y).system_.rules) == 5
    assert len(fw.ANFISRegressor(n_sets=3, epochs=2).fit(X, y).system_.rules) == 9


@pytest.mark.parametrize(("max_rules", "expected"), [(1, 1), (3, 2)])
def test_auto_partition_respects_max_rules(max_rules, expected):
    model = fw.ANFISRegressor(max_rules=max_rules, epochs=2, random_state=0).fit(X, y)
    assert len(model.system_.rules) == expected


def test_ridge_has_partition_default_and_converges_to_linear_fit():
    series = fw.studies.mackey_glass_split()[::2]
    ridges = [fw.ANFISRegressor(p, epochs=0).fit(*series).ridge_ for p in ("grid", "cluster")]
    assert ridges == [0, 1e-6]
    y_with_trend = y + 5 * X[:, 0] + X[:, 1] / 5
    regularized = fw.ANFISRegressor("grid", epochs=0, ridge=1e9, clamp=False).fit(X, y_with_trend)
    assert regularized.predict(X) == approx(
        LinearRegression().fit(X, y_with_trend).predict(X), abs=0.2
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("partition", ["grid", "cluster"])
@pytest.mark.parametrize("row_count", [100, 300])
def test_fixed_partition_is_regularized_on_small_noisy_dataset(partition, row_count):
    X, y = make_friedman1(row_count + 1000, 5, noise=1, random_state=0)
    train, test = (X[:row_count], y[:row_count]), (X[row_count:], y[row_count:])
    model = fw.ANFISRegressor(partition, random_state=0).fit(*train)
    assert model.score(*test) > LinearRegression().fit(*train).score(*test)
    assert "validation_rmse" in model.history_


def test_grid_matches_linear_regression_on_diabetes():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    models = fw.ANFISRegressor("grid", random_state=0), LinearRegression()
    grid_score, linear_score = (cross_val_score(m, X[:, 2:9], y, cv=3).mean() for m in models)
    assert grid_score > linear_score - 0.03


def test_explicit_ridge_disables_default_validation():
    model = fw.ANFISRegressor("grid", 3, epochs=30, ridge=0).fit(X[:60], y[:60])
    assert (model.ridge_, list(model.history_), len(model.history_["rmse"])) == (0, ["rmse"], 30)


def test_fit_warns_if_needed_validation_is_disabled():
    with pytest.warns(fw.OverfittingWarning, match="validation_fraction=0.*these 40 rows"):
        fw.ANFISRegressor("grid", 3, epochs=2, validation_fraction=0).fit(X[:40], y[:40])


def test_validation_data_selects_epoch_and_patience_stops_fit():
    model = fw.ANFISRegressor("grid", 3, epochs=200, patience=4, clamp=False)
    errors = model.fit(X[:60], y[:60], X[60:], y[60:]).history_["validation_rmse"]
    assert len(errors) == np.argmin(errors) + 1 + 4
    assert compute_rmse(model, X[60:], y[60:]) == approx(min(errors))


def test_tol_stops_fit_on_plateau():
    assert len(fw.ANFISRegressor("grid", tol=0.05, patience=3).fit(X, y).history_["rmse"]) < 50


@pytest.mark.parametrize("input_count", [20, 2000])
def test_fit_rejects_grid_above_max_rules(input_count):
    with pytest.raises(ValueError, match=r"rules.*partition='cluster'"):
        fw.ANFISRegressor("grid", 3).fit(rng.normal(size=(10, input_count)), y[:10])


@pytest.mark.parametrize(("n_sets", "rule_count"), [(3, 3), ([3, 1], 3), ([3, 5], 6)])
def test_grid_splits_on_categorical_column_only_on_request(n_sets, rule_count):
    table = pd.DataFrame({"x": X[:, 0], "side": np.where(X[:, 1] > 300, "left", "right")})
    assert (
        len(fw.ANFISRegressor("grid", n_sets, epochs=1).fit(table, y).system_.rules) == rule_count
    )


@pytest.mark.parametrize("partition", ["auto", "grid", "cluster"])
def test_fit_learns_level_means_of_categorical_table(partition):
    levels = np.arange(300) % 3
    table = pd.DataFrame({"level": pd.Categorical(levels)})
    assert fw.ANFISRegressor(partition).fit(table, levels**2).score(table, levels**2) > 0.999


def test_grid_ignores_constant_column():
    model = fw.ANFISRegressor("grid", epochs=1).fit(np.c_[X, np.full(300, 0.1)], y)
    assert len(model.system_.rules) == 4


@pytest.mark.parametrize(
    "parameters",
    [{"partition": "gird"}, {"n_sets": [2]}, {"n_sets": 2.5}, {"ridge": -1}, {"epochs": -1}],
)
def test_fit_names_invalid_parameter(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        fw.ANFISRegressor(**parameters).fit(X, y)


@pytest.mark.parametrize("parameters", [{"locks": ["R1"]}, {"callback": 3}])
def test_fit_names_parameter_of_wrong_type(parameters):
    with pytest.raises(TypeError, match=f"{next(iter(parameters))} must be a"):
        fw.ANFISRegressor(**parameters).fit(X, y)
