"""What a learned rule or set guarantees when it is read alone."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.metrics import f1_score

import fuzzywidgets as fw
from fuzzywidgets.learn.genetic import tuning
from fuzzywidgets.learn.genetic.condition_table import get_literals
from tests.learn.genetic.datasets import (
    AMOUNT,
    BACKENDS,
    ESTIMATORS_AND_TARGETS,
    LABELS,
    X,
    make_classifier,
    make_noisy_dataset,
    make_regressor,
)

pytestmark = pytest.mark.filterwarnings("ignore::fuzzywidgets.UncoveredWarning")


def compute_odds_ratios(system, inputs, y, weights):
    """Return, per rule with conditions, its class's odds where it fires over the overall odds."""
    ratios = []
    for rule, firing in zip(system.rules, system.firing(inputs).T, strict=True):
        is_class = y.astype(str) == rule.consequents[0].set
        inside, outside = (np.average(firing, weights=weights * m) for m in (is_class, ~is_class))
        if rule.conditions:
            ratios.append(inside / max(outside, 1e-12))
    return ratios


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("is_subsampled", [False, True])
def test_rules_are_true_alone_and_end_in_one_otherwise(is_subsampled, backend, monkeypatch):
    if is_subsampled:
        for name in ("MIN_SUBSAMPLE_SIZE", "TENSOR_SUBSAMPLE_SIZE", "SELECTION_SAMPLE_SIZE"):
            monkeypatch.setattr(tuning, name, 300)
    row_count = 600
    inputs, y, _ = make_noisy_dataset(row_count)
    weights = np.random.default_rng(0).uniform(0.2, 3, row_count)
    model = make_classifier(algorithm="nsga2", **backend, size_penalty=0)
    for solution in model.fit(inputs, y, weights).pareto_front_:
        system = solution.system
        assert min(compute_odds_ratios(system, inputs, y, weights)) >= 1.5
        *conditional, last = system.rules
        assert last.antecedent == fw.Otherwise()
        assert all(rule.conditions for rule in conditional)
        assert system.covered(inputs).all()


def test_rules_are_true_alone_for_many_classes():
    system = make_classifier(size_penalty=0, uncertainty=0.3).fit(X, LABELS).system_
    assert min(compute_odds_ratios(system, X, LABELS, np.ones(len(X)))) >= 1.5


@pytest.mark.parametrize("backend", BACKENDS)
def test_no_summed_vote_extends_another_of_its_class(backend):
    y = np.where(X.a < 5, "left", np.where(X.kind == "y", "y", "right"))  # separable
    seeds = range(1 if "population_size" in backend else 8)
    for model in (make_classifier(**backend, size_penalty=0, random_state=s) for s in seeds):
        *rules, _ = model.fit(X, y).system_.rules
        assert model.score(X, y) > 0.95
        for first, second in permutations(rules, 2):
            is_nested = set(get_literals(first.antecedent)) < set(get_literals(second.antecedent))
            assert not (is_nested and first.consequents == second.consequents)


def test_every_class_is_predicted_where_none_has_a_majority():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(8000, 4))
    latent = inputs @ [1, 0.7, 0.4, 0] + rng.normal(size=len(inputs))
    y = np.digitize(latent, np.quantile(latent, np.arange(1, 8) / 8))
    model = fw.GeneticRuleClassifier(random_state=0).fit(inputs[:4000], y[:4000])
    scores = f1_score(y[4000:], model.predict(inputs[4000:]), average=None)
    assert scores.min() > 0
    assert scores.mean() > 0.23


def test_many_rows_in_few_columns_get_five_sets():
    inputs = np.random.default_rng(0).uniform(size=(2000, 5))
    for table, expected in [(inputs[:, :2], 5), (inputs[:500, :2], 3), (inputs, 3)]:
        system = make_regressor().fit(table, np.sin(12 * table[:, 0])).system_
        assert len(system.inputs["x0"].sets) == expected


@pytest.mark.filterwarnings("error")
def test_regressor_without_conditions_covers_every_row():
    inputs, y = np.ones((40, 2)), np.arange(40.0)
    model = make_regressor().fit(inputs, y)
    assert model.system_.n_conditions == 0
    np.testing.assert_allclose(model.predict(inputs), y.mean())
    assert make_regressor(initial_rules=model.system_).fit(inputs, y).covered(inputs).all()


def test_otherwise_can_predict_minority_class():
    levels = np.repeat(["a", "b", None], [200, 200, 50])
    inputs = pd.DataFrame({"kind": np.where(np.arange(450) < 400, levels, list("cdefghijkl") * 45)})
    y = np.repeat(["first", "second", "rest"], [200, 200, 50])
    system = make_classifier(negation=False).fit(inputs, y).system_
    assert (system.n_conditions, system.rules[-1].consequents[0].set) == (2, "rest")


@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_conditions_are_mostly_plain_and_never_not_medium(make_model, y):
    systems = [make_model(random_state=seed).fit(X, y).system_ for seed in range(5)]
    text = " ".join(str(rule) for system in systems for rule in system.rules)
    assert "NOT medium" not in text
    assert text.count("NOT") < 0.3 * sum(system.n_conditions for system in systems)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("column", ["b", "kind"])
@pytest.mark.parametrize("make_model", [make_classifier, make_regressor])
def test_fit_learns_is_missing(make_model, column, backend):
    is_missing = np.random.default_rng(0).random(len(X)) < 0.3
    inputs = X.assign(**{column: X[column].mask(is_missing)})
    y = ((inputs.a > 5) & inputs[column].isna()).to_numpy(int)
    model = make_model(**backend).fit(inputs, y)
    assert any(f"{column} IS missing" in str(rule) for rule in model.system_.rules)
    assert model.score(inputs, y) > (0.97 if make_model is make_classifier else 0.85)


def test_level_named_missing_is_an_ordinary_level():
    inputs = pd.DataFrame({"kind": ["missing", "x", "y", None] * 50})
    y = (inputs.kind == "missing").to_numpy(bool)
    assert make_classifier().fit(inputs, y).score(inputs, y) == 1


@pytest.mark.parametrize("backend", BACKENDS)
def test_constants_lie_in_target_range_and_rest_on_enough_rows(backend):
    inputs, y = make_friedman1(400, noise=1, random_state=0)
    table = (
        pd.DataFrame(inputs)
        .add_prefix("x")
        .assign(roof=["tile"] + ["slate", "tin"] * 199 + ["tin"])
    )
    y[0] = y.min() - 0.013  # only a rule on this one row could fit it
    model = make_regressor(algorithm="nsga2", **backend, size_penalty=0).fit(table, y)
    for solution in model.pareto_front_:
        constants = [rule.consequents[0].function.constant for rule in solution.system.rules]
        assert y.min() <= min(constants) <= max(constants) <= y.max()
        assert solution.system.firing(table).sum(axis=0).min() >= 12
    assert model.score(table, y) > 0.85


@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_sets_lie_within_skewed_data_and_each_describes_some_rows(make_model, y):
    skewed = np.exp(X[["a", "b", "c"]] / 2 + np.random.default_rng(0).normal(0, 0.5, (len(X), 3)))
    skewed.loc[0, "a"], skewed["flag"] = 9590.0, np.where(X.kind == "y", 0.137, 5.96)
    for seed in range(4):
        for name, variable in make_model(random_state=seed).fit(skewed, y).system_.inputs.items():
            values, sets = skewed[name].dropna().to_numpy(), variable.sets.values()
            corners = [knot for fuzzy_set in sets for knot in fuzzy_set.get_knots()]
            assert values.min() <= min(corners) <= max(corners) <= values.max()
            best = np.argmax([fuzzy_set(values) for fuzzy_set in sets], axis=0)
            assert np.bincount(best, minlength=len(sets)).min() > 0.005 * len(values)


def test_mamdani_peaks_lie_within_target_range():
    output = make_regressor(consequent="mamdani").fit(X, AMOUNT).system_.output
    peaks = [fuzzy_set.get_knots()[1] for fuzzy_set in output.sets.values()]
    assert AMOUNT.min() <= min(peaks) <= max(peaks) <= AMOUNT.max()


@pytest.mark.parametrize("seed", range(5))
def test_rare_class_in_a_tail_is_learned(seed):
    inputs = np.random.default_rng(0).normal(size=(4000, 3))
    y = inputs[:, 0] > np.quantile(inputs[:, 0], 0.996)
    model = make_classifier(n_generations=10, random_state=seed).fit(inputs, y)
    assert f1_score(y, model.predict(inputs)) > 0.8


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(("make_model", "y"), ESTIMATORS_AND_TARGETS)
def test_type2_lower_heights_evolve_and_can_be_locked(make_model, y, backend):
    def get_heights(system):
        items = ((v.name, *item) for v in system.inputs.values() for item in v.sets.items())
        return {(v, name): getattr(s.bounds[0], "height", 1) for v, name, s in items}

    start = make_model(uncertainty=0.3, **backend).fit(X, y).system_
    heights = get_heights(start)
    lowest = min(heights, key=heights.get)
    assert 0.2 <= heights[lowest] < 1
    locks = fw.Locks(sets=[lowest])
    model = make_model(uncertainty=0.3, initial_rules=start, locks=locks, **backend)
    new_heights = get_heights(model.fit(X.assign(a=X.c, c=X.a), y).system_)
    assert new_heights[lowest] == heights[lowest]
    assert new_heights != heights


# With CPU tensors, this fit takes a minute.
@pytest.mark.parametrize("backend", [case for case in BACKENDS if case.id != "tensors"])
def test_default_classifier_predicts_all_of_40_classes(backend):
    inputs, y = make_blobs(2000, 8, centers=40, random_state=0)
    model = fw.GeneticRuleClassifier(**backend, random_state=0).fit(inputs, y)
    assert len(set(model.predict(inputs))) == 40
    assert model.score(inputs, y) > 0.95


def test_pareto_front_starts_no_larger_than_ga_and_as_accurate():
    test_inputs, test_y, _ = make_noisy_dataset(20_000, seed=100)
    results = {"ga": [], "nsga2": []}
    for seed in range(8):
        inputs, y, _ = make_noisy_dataset(1500, seed)
        for algorithm, rows in results.items():
            model = fw.GeneticRuleClassifier(algorithm=algorithm, random_state=seed).fit(inputs, y)
            score = f1_score(test_y, model.predict(test_inputs), average="macro")
            rows.append((model.system_.n_conditions, score))
    (ga_size, ga_score), (size, score) = (np.mean(rows, axis=0) for rows in results.values())
    assert size <= ga_size
    assert score > ga_score - 0.01


def test_default_classifier_separates_many_classes_on_two_columns():
    y = np.arange(1000) % 25
    inputs = np.column_stack(np.divmod(y, 5)) + np.random.default_rng(0).normal(0, 0.1, (1000, 2))
    assert fw.GeneticRuleClassifier(random_state=0).fit(inputs, y).score(inputs, y) > 0.95
