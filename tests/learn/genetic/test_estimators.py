"""Fitted systems, fitness and parameter validation of the genetic estimators."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine, make_classification, make_friedman1
from sklearn.metrics import f1_score, mean_absolute_error, recall_score
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import fuzzywidgets as fw
from fuzzywidgets.learn.sample import read_sample
from tests.learn.genetic.datasets import (
    AMOUNT,
    BACKENDS,
    ESTIMATORS_AND_TARGETS,
    LABELS,
    X,
    make_classifier,
    make_mixed_dataset,
    make_regressor,
)

pytestmark = pytest.mark.filterwarnings("ignore::fuzzywidgets.UncoveredWarning")
TEST_X, TEST_LABELS, TEST_AMOUNT = make_mixed_dataset(2000, seed=1)


@pytest.mark.parametrize("make_model", [make_classifier, make_regressor])
@pytest.mark.parametrize("algorithm", ["ga", "nsga2"])
def test_estimator_passes_scikit_learn_checks(make_model, algorithm):
    check_estimator(make_model(algorithm=algorithm))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("algorithm", ["ga", "nsga2"])
def test_fit_learns_mixed_dataset_with_missing_values(backend, algorithm):
    options = {**backend, "algorithm": algorithm, "n_generations": 10}
    tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0).fit(pd.get_dummies(X), LABELS)
    baseline = tree.score(pd.get_dummies(TEST_X), TEST_LABELS)
    assert make_classifier(**options).fit(X, LABELS).score(TEST_X, TEST_LABELS) > baseline
    assert make_regressor(**options).fit(X, AMOUNT).score(TEST_X, TEST_AMOUNT) > 0.88


@pytest.mark.parametrize(("consequent", "min_score"), [("crisp", 0.92), ("mamdani", 0.87)])
def test_regressor_reaches_min_score_on_friedman1(consequent, min_score):
    inputs, y = make_friedman1(3000, noise=1, random_state=0)
    model = fw.GeneticRuleRegressor(consequent=consequent, random_state=0)
    assert model.fit(inputs[:1500], y[:1500]).score(inputs[1500:], y[1500:]) > min_score
    assert model.system_.output.kind == {"crisp": "sugeno"}.get(consequent, consequent)


def test_regressor_does_not_overfit_small_noisy_dataset():
    model = fw.GeneticRuleRegressor(random_state=0)
    assert cross_val_score(model, *load_diabetes(return_X_y=True), cv=5).mean() > 0.37


@pytest.mark.parametrize("consequent", ["crisp", "mamdani"])
def test_regressor_does_not_fit_target_outliers(consequent):
    rng = np.random.default_rng(0)
    inputs, y = rng.normal(size=(4000, 5)), rng.lognormal(sigma=1.5, size=4000)
    model = make_regressor(consequent=consequent, n_generations=10).fit(inputs[:750], y[:750])
    assert model.score(inputs[750:], y[750:]) > -0.05


def test_fit_does_not_negate_rare_levels():
    rng = np.random.default_rng(0)
    with_cities = X.assign(city=[f"p{code}" for code in rng.integers(40, size=len(X))])
    for seed in range(3):
        rules = (
            make_regressor(size_penalty=0, random_state=seed).fit(with_cities, AMOUNT).system_.rules
        )
        assert not any("city IS NOT" in str(rule) for rule in rules)


@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_refit_discards_previous_state(make_model, y):
    model = (
        make_model(algorithm="nsga2", n_sets=5).fit(X, y).set_params(algorithm="ga", n_sets=None)
    )
    numbers = X[["a", "c"]].to_numpy()
    np.testing.assert_equal(vars(model.fit(numbers, y)), vars(make_model().fit(numbers, y)))


@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_systems_carry_encodings_and_only_used_levels(make_model, y):
    table = X.assign(
        a=pd.Timestamp("2020-01-01") + pd.to_timedelta((100 * X.a).round(), "D"),
        c=[f"{1000 * value:,.1f}" for value in X.c],
        city=[f"city {index % 30}" for index in range(len(X))],
    )
    first = make_model().fit(table, y)
    for model in (first, make_model(initial_rules=first.system_).fit(table, y)):
        system = model.system_
        assert system.inputs["a"].encoding.unit == "date"
        assert system.inputs["c"].encoding.notation
        assert len(system.inputs["city"].levels) < 10
        assert fw.loads(fw.dumps(system, "json"), "json") == system
        assert model.score(table, y) > 0.7 > model.score(table.assign(a=table.a[0]), y)


@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_explain_matches_predict(make_model, y):
    model = make_model().fit(X, y)
    explained = [model.explain(row).prediction for _, row in X[:40].iterrows()]
    assert explained == pytest.approx(model.predict(X[:40]).tolist())


def test_fitness_matches_documented_formula():
    model = make_classifier(n_rules=10, max_conditions=3, size_penalty=0.06).fit(X, LABELS)
    predicted = np.where(model.covered(X), model.predict(X), "none")
    score = f1_score(LABELS, predicted, labels=model.classes_, average="macro")
    assert model.fitness_ == pytest.approx(score - 0.06 * model.system_.n_conditions / 30)
    assert len(model.system_.rules) <= 10
    assert max(len(rule.conditions) for rule in model.system_.rules) <= 3


def test_size_penalty_reduces_condition_count():
    sizes = [
        make_classifier(size_penalty=p).fit(X, LABELS).system_.n_conditions for p in (0, 0.03, 3)
    ]
    assert sizes[0] > sizes[1] > sizes[2] > 0


def test_high_size_penalty_keeps_informative_rules():
    inputs, y = load_wine(return_X_y=True)
    assert make_classifier(size_penalty=1).fit(inputs, y).score(inputs, y) > 0.9


@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_pareto_front_is_sorted_by_fitness_and_size(make_model, y):
    model = make_model(algorithm="nsga2", n_generations=10).fit(X, y)
    front = model.pareto_front_
    assert model.system_ is front[0].system
    assert len(front) >= 6
    assert 1 <= front[-1].system.n_conditions <= 3
    for better, smaller in pairwise(front):
        assert better.fitness > smaller.fitness
        assert better.system.n_conditions > smaller.system.n_conditions
    model.select_pareto_solution(-1)
    np.testing.assert_array_equal(model.predict(X), front[-1].system.predict(X))
    with pytest.raises(IndexError, match="index must be in"):
        model.select_pareto_solution(len(front))
    with pytest.raises(ValueError, match="nsga2"):
        model.set_params(algorithm="ga").fit(X, y).select_pareto_solution(0)


def test_learned_partitions_are_ordered_rounded_and_sum_to_one():
    inputs = make_classifier(n_sets={"a": 5}).fit(X, LABELS).system_.inputs
    assert [len(inputs[name].sets) for name in "abc"] == [5, 3, 3]
    assert list(inputs["b"].sets) == ["low", "medium", "high"]
    x = np.linspace(-50, 50, 4001)
    for name in "abc":
        degrees = np.array([fuzzy_set(x) for fuzzy_set in inputs[name].sets.values()])
        np.testing.assert_allclose(degrees.sum(axis=0), 1)
        assert (np.diff(degrees.argmax(axis=0)) >= 0).all()
        assert all(len(repr(k)) <= 6 for s in inputs[name].sets.values() for k in s.get_knots())


def test_given_and_frozen_partitions_do_not_evolve():
    a = fw.Variable.even("a", (0, 10), ["small", "large"], shape="bell")
    assert make_classifier(partitions=[a]).fit(X, LABELS).system_.inputs["a"] == a
    frozen = [
        make_classifier(evolve_partitions=False, random_state=s).fit(X, LABELS) for s in (0, 1)
    ]
    assert frozen[0].system_.inputs == frozen[1].system_.inputs


@pytest.mark.parametrize("evolve", [True, False])
def test_uncertainty_gives_interval_type2_partitions(evolve):
    model = make_classifier(uncertainty=0.3, evolve_partitions=evolve).fit(X, LABELS)
    assert model.system_.inputs["a"].is_type2
    assert model.score(TEST_X, TEST_LABELS) > 0.75


def test_general_type2_regressor_reports_exact_score():
    a = fw.Variable.even("a", (0, 10))
    sets = {name: fw.GeneralSet(fw.Scaled(s, 0.3), s, 0.9) for name, s in a.sets.items()}
    model = make_regressor(algorithm="nsga2", partitions=[fw.Variable("a", a.range, sets)]).fit(
        X, AMOUNT
    )
    assert model.pareto_front_[0].score == pytest.approx(model.score(X, AMOUNT), abs=1e-3)
    assert model.score(X, AMOUNT) > 0.85


def test_negation_false_gives_no_negated_conditions():
    assert not any(
        "NOT" in str(r) for r in make_classifier(negation=False).fit(X, LABELS).system_.rules
    )


@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_sample_weight_equals_shuffled_repeated_rows(make_model, y):
    weights = np.random.default_rng(0).integers(0, 3, len(X))
    rows = np.random.default_rng(1).permutation(np.arange(len(X)).repeat(weights))
    weighted, repeated = make_model().fit(X, y, weights), make_model().fit(X.iloc[rows], y[rows])
    assert weighted.system_.rules == repeated.system_.rules


def test_large_sample_weights_do_not_increase_overfitting():
    table = np.random.default_rng(0).normal(size=(300, 6))
    inputs, y = table[:, 1:], table[:, 0] + table[:, 1]
    weights = np.random.default_rng(1).uniform(500, 1500, 300)
    plain, weighted = (
        fw.GeneticRuleRegressor(random_state=0).fit(inputs, y, w).system_ for w in (None, weights)
    )
    assert weighted.n_conditions <= plain.n_conditions + 5


def test_effective_size_counts_contingency_table_weights():
    cells = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 2, dtype=float)
    y, counts = np.repeat([0, 1], 4), [900, 500, 400, 300, 100, 500, 600, 700]
    assert read_sample(cells, y, counts).effective_size == 4000
    assert read_sample(np.arange(20.0)[:, None], np.zeros(20), [50] * 20).effective_size == 20


def test_fit_warns_if_classes_exceed_n_rules():
    with pytest.warns(UserWarning, match="5 classes.*at least 2 of them.*raise n_rules"):
        make_classifier(n_rules=3).fit(X, np.arange(len(X)) % 5)


def test_loss_with_wrong_signature_gets_error_note():
    with pytest.raises(TypeError, match=r"Raised by `loss`"):
        make_classifier(loss=lambda y_true, predicted: 0).fit(X, AMOUNT.mean() < AMOUNT)


def test_regressor_is_scale_invariant():
    scaled = X.assign(a=X.a * 1e-6, b=X.b * 1e9)
    expected = make_regressor().fit(X, AMOUNT).predict(X)
    actual = make_regressor().fit(scaled, AMOUNT * 1000).predict(scaled)
    np.testing.assert_allclose(actual / 1000, expected, atol=1e-6)


def test_asymmetric_loss_increases_recall():
    inputs, y = make_classification(600, 6, class_sep=0.5, flip_y=0.2, random_state=0)

    def compute_asymmetric_loss(y_true, predicted, sample_weight):
        costs = np.where(y_true == 1, 8, 1) * (y_true != predicted)
        return np.average(costs, weights=sample_weight)

    recalls = [
        recall_score(y, make_classifier(loss=loss, n_generations=20).fit(inputs, y).predict(inputs))
        for loss in (None, compute_asymmetric_loss)
    ]
    assert recalls[1] > max(recalls[0] + 0.1, 0.9)


def test_custom_loss_receives_target_units():
    model = make_regressor(loss=mean_absolute_error, size_penalty=0, coverage_penalty=0).fit(
        X, AMOUNT
    )
    error = mean_absolute_error(AMOUNT, model.predict(X))
    assert model.fitness_ == pytest.approx(1 - error, abs=0.01)


def test_subsampling_preserves_rare_class():
    inputs = np.random.default_rng(0).uniform(size=(30_000, 3))
    y = np.where(inputs[:, 0] > 0.5, 1, 0) + 2 * (inputs[:, 1] > 0.9) * (inputs[:, 2] > 0.9) * (
        inputs[:, 0] < 0.5
    )
    assert f1_score(y, make_classifier().fit(inputs, y).predict(inputs), average="macro") > 0.93


@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_constant_columns_predict_default(make_model, y):
    constant = np.ones((len(y), 2))
    model = make_model(algorithm="nsga2").fit(constant, y)
    assert not model.system_.n_conditions
    assert set(model.predict(constant)) == {model.system_.output.default}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"algorithm": "nsga3"}, "algorithm"),
        ({"n_rules": 0}, "n_rules"),
        ({"size_penalty": np.nan}, "size_penalty"),
        ({"uncertainty": 1}, "uncertainty"),
        ({"patience": 1.5}, "patience"),
        ({"negation": "no"}, "negation"),
        ({"n_sets": 1}, "n_sets"),
        ({"n_sets": {"d": 3}}, "'d'"),
        ({"aggregation": "mean"}, "aggregation"),
        ({"partitions": [3]}, "Variables"),
        ({"partitions": [fw.Variable.even("kind", (0, 1))]}, "'kind' is categorical"),
        ({"locks": fw.Locks(rules=["R1"])}, "initial_rules"),
        ({"initial_rules": "IF a"}, "FuzzySystem"),
        ({"loss": lambda *_, **__: np.nan}, "finite"),
    ],
)
def test_invalid_parameter_error_names_cause(parameters, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make_classifier(**parameters).fit(X, LABELS)
