"""The additive estimators on tables whose generating function is known."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import fuzzywidgets as fw
from fuzzywidgets import AdditiveRuleClassifier, AdditiveRuleRegressor
from fuzzywidgets.learn.additive import training
from fuzzywidgets.learn.additive.set_names import SET_NAMES


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def friedman():
    X, y = make_friedman1(1000, noise=0.5, random_state=0)
    return X, y, AdditiveRuleRegressor().fit(X, y)


def get_used_inputs(model):
    return {c.variable for rule in model.system_.rules for c in rule.conditions}


def list_antecedents(model):
    return [str(rule.antecedent) for rule in model.system_.rules]


@parametrize_with_checks([AdditiveRuleClassifier(), AdditiveRuleRegressor()])
def test_estimator_passes_scikit_learn_check(estimator, check):
    check(estimator)


def test_regressor_recovers_ramp_and_level_points(rng):
    X = pd.DataFrame({"x": rng.integers(0, 11, 500), "c": rng.choice(list("abc"), 500)})
    y = 20 + 3.0 * X.x - 7 * (X.c == "b")
    system = AdditiveRuleRegressor().fit(X, y).system_
    assert system.inputs["x"].sets == {"high": fw.Ramp(0, 10)}
    points = {str(rule.antecedent): rule.consequents[0].points for rule in system.rules}
    assert points == pytest.approx({"x IS high": 30, "c IS b": -7}, abs=0.01)
    assert system.output.intercept == pytest.approx(20, abs=0.01)


def test_classifier_estimates_true_probabilities(rng):
    X = rng.uniform(-1, 1, (4000, 5))
    expected = expit(2 * X[:, 0] - X[:, 1] - 1)
    model = AdditiveRuleClassifier().fit(X, rng.random(4000) < expected)
    assert np.abs(model.predict_proba(X)[:, 1] - expected).mean() < 0.025


def test_classifier_predicts_each_of_many_classes():
    X, y = make_blobs(1200, 6, centers=20, random_state=0)
    model = AdditiveRuleClassifier().fit(X[:800], y[:800])
    assert len(set(model.predict(X[800:]))) == 20
    assert model.score(X[800:], y[800:]) > 0.97


def test_regressor_generalizes_on_friedman(friedman):
    assert friedman[2].score(*make_friedman1(1000, random_state=1)) > 0.97


def test_search_finds_interaction_without_main_effects(rng):
    X = rng.normal(size=(1000, 8))
    y = (X[:, 3] > 0) ^ (X[:, 6] > 0)
    assert AdditiveRuleClassifier().fit(X[:700], y[:700]).score(X[700:], y[700:]) > 0.95


def test_search_locates_step_between_knots(rng):
    X = rng.uniform(0, 100, (3000, 2))
    model = AdditiveRuleRegressor().fit(X, 10 * (X[:, 0] > 62) + rng.normal(size=3000))
    assert model.predict([[61, 50], [63, 50]]) == pytest.approx([0, 10], abs=0.5)


def test_search_learns_medium_set(rng):
    X = rng.uniform(0, 10, (1000, 1))
    y = 5 * fw.Triangle(3, 5, 7)(X[:, 0]) + rng.normal(0, 0.3, 1000)
    assert list_antecedents(AdditiveRuleRegressor(1).fit(X, y)) == ["x0 IS medium"]


@pytest.mark.parametrize("estimator_class", [AdditiveRuleClassifier, AdditiveRuleRegressor])
def test_fit_finds_no_rules_in_noise(estimator_class, rng):
    model = estimator_class().fit(rng.normal(size=(400, 50)), rng.integers(2, size=400))
    assert not model.system_.rules
    assert not model.feature_importances_.any()
    assert len(model.pareto_front_) == 1


def test_fit_gives_outliers_no_rule(rng):
    X = rng.normal(size=(600, 4))
    y = X[:, 0] + rng.normal(0, 0.3, 600)
    y[np.argsort(X[:, 1])[-2:]] = 50
    model = AdditiveRuleRegressor().fit(X, y)
    assert model.system_.firing(X).sum(axis=0).min() >= 12
    assert model.predict([[0, 4, 0, 0]])[0] < 2


def test_search_learns_missing_condition(rng):
    X = rng.normal(size=(500, 2))
    y = 4.0 * (np.arange(500) < 100) + rng.normal(0, 0.1, 500)
    X[:100, 1] = np.nan
    assert list_antecedents(AdditiveRuleRegressor().fit(X, y)) == ["x1 IS missing"]


def test_level_named_missing_is_not_confused_with_missing_values(rng):
    X = pd.DataFrame({"c": rng.choice(np.array(["missing", "a", "b", None]), 400)})
    model = AdditiveRuleRegressor().fit(X, 5.0 * X.c.isna())
    assert model.score(X, 5.0 * X.c.isna()) > 0.99


def test_group_of_levels_is_one_rule_and_other_levels_are_dropped(rng):
    X = pd.DataFrame({"city": rng.choice([f"c{index}" for index in range(30)], 3000)})
    y = 3 * X.city.isin(["c3", "c11", "c20"]) + rng.normal(0, 0.1, 3000)
    model = AdditiveRuleRegressor().fit(X, y)
    assert set(model.system_.inputs["city"].levels) == {"c3", "c11", "c20"}
    assert (len(model.system_.rules), model.system_.n_conditions) == (1, 3)
    with warnings.catch_warnings(action="error"):
        assert model.score(X, y) > 0.98


def test_fit_reads_dates_and_skips_identifiers(rng):
    days = rng.integers(0, 1000, 300)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    X = pd.DataFrame({"id": [f"row{index}" for index in range(300)], "date": dates})
    with pytest.warns(fw.IdentifierWarning):
        model = AdditiveRuleRegressor().fit(X, days)
    assert model.score(X, days) > 0.99
    assert model.feature_importances_.tolist() == [0, 1]


def test_sets_are_few_ordered_and_within_the_data(friedman):
    X, _, model = friedman
    for values, variable in zip(X.T, model.system_.inputs.values(), strict=True):
        assert len(variable.sets) <= 7
        assert list(variable.sets) == [name for name in SET_NAMES if name in variable.sets]
        for name, fuzzy_set in variable.sets.items():
            corners = list(fuzzy_set.parameters.values())
            assert values.min() <= min(corners) < max(corners) <= values.max()
            if isinstance(fuzzy_set, fw.Ramp):
                assert ("high" if fuzzy_set.start < fuzzy_set.end else "low") in name


def test_predictions_stay_within_target_range(friedman, rng):
    _, y, model = friedman
    predictions = model.predict(rng.choice([-1e6, 0.5, 1e6], (500, 10)))
    assert y.min() <= predictions.min() < predictions.max() <= y.max()


@pytest.mark.parametrize(("total", "per_rule"), [(1, 3), (7, 3), (100, 1), (20, 2)])
def test_fit_respects_size_limits(friedman, total, per_rule):
    system = AdditiveRuleRegressor(total, per_rule).fit(*friedman[:2]).system_
    assert 0 < system.n_conditions <= total
    assert max(len(rule.conditions) for rule in system.rules) <= per_rule


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_fit_is_invariant_to_units(friedman, scale):
    X, y, model = friedman
    scaled = AdditiveRuleRegressor().fit(X * scale, y / scale)
    assert scaled.predict(X * scale) * scale == pytest.approx(model.predict(X), abs=0.05)


def test_fit_is_invariant_to_row_order(friedman):
    X, y, model = friedman
    assert AdditiveRuleRegressor().fit(X[::-1], y[::-1]).system_ == model.system_


def test_system_survives_text_round_trip(friedman):
    system = friedman[2].system_
    assert fw.parse(str(system)) == system


def test_pareto_front_descends_to_one_rule(friedman):
    X, y, model = friedman
    front = model.pareto_front_
    assert front[0].system == model.system_
    assert len(front[-1].system.rules) == 1
    assert (np.diff([solution.system.n_conditions for solution in front]) < 0).all()
    assert (np.diff([solution.fitness for solution in front]) < 0).all()
    for solution in front:
        expected = 1 - np.mean((solution.system.predict(X) - y) ** 2) / y.var()
        assert solution.score == pytest.approx(expected, abs=1e-3)


def test_select_pareto_solution_updates_system_and_importances():
    X, y = make_blobs(300, 4, cluster_std=4, random_state=0)
    with pytest.raises(NotFittedError):
        AdditiveRuleClassifier().select_pareto_solution(0)
    model = AdditiveRuleClassifier().fit(X, y).select_pareto_solution(-1)
    assert np.count_nonzero(model.feature_importances_) == len(get_used_inputs(model))
    expected = f1_score(y, model.predict(X), average="macro")
    assert model.pareto_front_[-1].score == pytest.approx(expected)
    with pytest.raises(IndexError, match="index must be in"):
        model.select_pareto_solution(99)


def test_feature_importances_are_proportional_to_effects(rng):
    X = rng.random((2000, 3))
    model = AdditiveRuleRegressor().fit(X, 3 * X[:, 0] - X[:, 2])
    assert model.feature_importances_ == pytest.approx([0.75, 0, 0.25], abs=0.01)


def test_callback_receives_each_step_and_stops_the_fit(friedman):
    sizes = []

    def record_size(progress):
        sizes.append(progress.system.n_conditions)
        return progress.step == 2

    model = AdditiveRuleRegressor(callback=record_size).fit(*friedman[:2])
    assert model.history_["step"] == [1, 2]
    assert model.history_["conditions"] == sizes
    assert model.system_.n_conditions == sizes[-1]


def test_integer_weights_equal_repeated_rows(friedman, rng):
    X, y, _ = friedman
    weights = rng.integers(0, 5, len(y))
    repeated = AdditiveRuleRegressor().fit(X.repeat(weights, axis=0), y.repeat(weights))
    weighted = AdditiveRuleRegressor().fit(X, y, weights)
    assert repeated.system_.rules
    assert weighted.predict(X).tolist() == repeated.predict(X).tolist()


@pytest.mark.parametrize(("low", "high"), [(1, 10), (1000, 1001), (50, 20_000)])
def test_large_weights_do_not_cause_overfitting(low, high, rng):
    X = rng.normal(size=(1000, 10))
    y = X[:, 0] + rng.logistic(size=1000) > 0
    model = AdditiveRuleClassifier().fit(X, y, rng.integers(low, high, 1000))
    assert "x0" in get_used_inputs(model)
    assert model.system_.n_conditions <= 4


def test_contingency_table_weights_are_counts():
    X, y = [[0], [0], [1], [1]], ["no", "yes", "no", "yes"]
    model = AdditiveRuleClassifier().fit(X, y, [700, 300, 400, 600])
    assert model.predict_proba([[0], [1]])[:, 1] == pytest.approx([0.3, 0.6], abs=0.01)


@pytest.mark.parametrize(("class_weight", "expected"), [("balanced", 0.5), ({"rare": 3}, 0.25)])
def test_class_weight_shifts_probabilities(class_weight, expected):
    X, y = np.zeros((100, 1)), ["common"] * 90 + ["rare"] * 10
    model = AdditiveRuleClassifier(class_weight=class_weight).fit(X, y)
    assert model.predict_proba(X)[0, 1] == pytest.approx(expected, abs=0.01)


def test_sampled_search_keeps_probabilities_of_rare_class(monkeypatch, rng):
    monkeypatch.setattr(training, "MAX_SEARCH_ROWS", 1500)
    X = rng.random((20_000, 4))
    y = rng.random(20_000) < expit(3 * X[:, 0] + 2 * X[:, 1] - 7)
    model = AdditiveRuleClassifier(random_state=0).fit(X, y)
    assert {"x0", "x1"} <= get_used_inputs(model)
    assert model.system_ == AdditiveRuleClassifier(random_state=0).fit(X, y).system_
    for solution in model.pareto_front_:
        assert solution.system.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.1)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"max_total_conditions": 0}, "max_total_conditions must be an integer >= 1; got 0"),
        ({"max_conditions": 2.5}, r"max_conditions must be an integer in \[1, 10\]"),
        ({"class_weight": "equal"}, "class_weight must be 'balanced', a dict or None"),
        ({"class_weight": {"z": 2}}, "class_weight has 'z'; the classes are 'a', 'b'"),
        ({"class_weight": {"a": -1}}, r"class_weight\['a'\] must be a number >= 0"),
        ({"class_weight": {"a": 0, "b": 0}}, "no row a positive weight"),
        ({"locks": fw.Locks(rules=["R1"])}, "locks requires initial_rules"),
        ({"initial_rules": "IF x"}, "initial_rules must be a FuzzySystem"),
    ],
)
def test_fit_rejects_invalid_parameter(parameters, message):
    with pytest.raises((ValueError, TypeError), match=message):
        AdditiveRuleClassifier(**parameters).fit([[0], [1]], ["a", "b"])


def test_fit_imports_no_compiler():
    program = (
        "import sys, fuzzywidgets as fw\n"
        "fw.AdditiveRuleRegressor().fit([[0], [1]], [0, 1])\n"
        "assert not {'numba', 'pymoo', 'torch'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_no_condition_exists_only_to_exclude_outliers(rng):
    X = pd.DataFrame({"area": rng.uniform(0, 1, 600), "roof": rng.choice(["a", "b"], 600)})
    X.loc[:3, "area"], X.loc[:3, "roof"] = 1.0, "tile"
    y = 10 * X["area"] * (X["roof"] != "tile") + rng.normal(0, 0.3, 600)
    system = AdditiveRuleRegressor().fit(X, y).system_
    assert {c.variable for rule in system.rules for c in rule.conditions} == {"area"}


def test_no_two_rules_fire_almost_identically(rng):
    size, offset = rng.uniform(0, 1, 2000), rng.normal(0, 0.03, 2000)
    X, y = np.column_stack([size, size + offset]), size + 3 * offset + rng.normal(0, 0.02, 2000)
    correlations = np.corrcoef(AdditiveRuleRegressor().fit(X, y).system_.firing(X).T)
    assert np.abs(np.triu(correlations, 1)).max() < 0.96  # a variance inflation of 12


def test_separable_classes_get_confident_probabilities():
    X = np.random.default_rng(0).integers(2, size=(200, 6))
    y = X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3]
    probabilities = AdditiveRuleClassifier().fit(X, y).predict_proba(X)
    assert probabilities[np.arange(len(y)), y].mean() > 0.97
