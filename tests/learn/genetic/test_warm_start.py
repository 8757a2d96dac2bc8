"""Initial rules, locks, candidate rules and refitted weights."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import lsq_linear

import fuzzywidgets as fw
from tests.core.systems import EVERY_KIND, sample_rows
from tests.learn.genetic.datasets import (
    AMOUNT,
    BACKENDS,
    ESTIMATORS_AND_TARGETS,
    LABELS,
    X,
    make_classifier,
    make_regressor,
)

pytestmark = [
    pytest.mark.filterwarnings("ignore::fuzzywidgets.UncoveredWarning"),
    pytest.mark.filterwarnings("error:Column"),
]


def make_mamdani_regressor(**parameters):
    return make_regressor(consequent="mamdani", **parameters)


def make_handwritten_system(**settings):
    a, b = fw.Variable.even("a", (0, 10)), fw.Variable.even("b", (0, 10), shape="gaussian")
    kind = fw.Variable.categorical("kind", ["z", "y", "w"])
    out = fw.Output.categorical("size", ["many", "few"])
    rules = [
        (a["low"].hedged("very") | b["high"]).then(out["few"], weight=1 / 3),
        (a["high"] & kind["y"]).then(out["many"], weight=0.777),
        fw.Rule(b["low"], out["few"], enabled=False),
        kind["w"].then(out["few"]),
    ]
    return fw.FuzzySystem([a, b, kind], out, rules, **settings)


@pytest.mark.parametrize(
    ("make_model", "y"), [*ESTIMATORS_AND_TARGETS, (make_mamdani_regressor, AMOUNT)]
)
def test_warm_start_never_lowers_fitness(make_model, y):
    first = make_model(n_generations=10).fit(X, y)
    second = make_model(initial_rules=first.system_, n_generations=1, random_state=1).fit(X, y)
    assert second.fitness_ >= first.fitness_ - 1e-3


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("make_model", "y"), [*ESTIMATORS_AND_TARGETS, (make_mamdani_regressor, AMOUNT)]
)
def test_locks_hold_in_every_pareto_solution(make_model, y, backend):
    start = make_model().fit(X, y).system_.update_rule("R2", weight=1 / 3)
    locks = fw.Locks(sets=[("a", "low")], rules=["R2"])
    model = make_model(initial_rules=start, locks=locks, algorithm="nsga2", **backend)
    front = model.fit(X.iloc[::2], y[::2]).pareto_front_
    for system in (solution.system for solution in front):
        assert system.rules[system.rule_index("R2")] == start.rules[1]
        assert system.inputs["a"].sets["low"] == start.inputs["a"].sets["low"]
    assert any(solution.system.inputs != start.inputs for solution in front)


@pytest.mark.parametrize("and_", ["min", "product", "einstein-product"])
def test_locks_preserve_rules_of_any_form(and_):
    start = make_handwritten_system(and_=and_)
    model = make_classifier(initial_rules=start, locks=fw.Locks(rules=start.rule_names)).fit(
        X, LABELS
    )
    system = model.system_
    assert [system.rules[system.rule_index(name)] for name in start.rule_names] == list(start.rules)
    assert system.inputs["b"] == start.inputs["b"]
    assert model.score(X, LABELS) > 0.7
    assert model.history_["conditions"][-1] == system.n_conditions - 1  # excludes the disabled rule


@pytest.mark.parametrize("name", EVERY_KIND)
@pytest.mark.parametrize("make_model", [make_classifier, make_regressor, make_mamdani_regressor])
def test_initial_rules_accepts_every_output_kind(name, make_model):
    start = EVERY_KIND[name]
    inputs = sample_rows(start, 150)
    y = inputs[:, 0].astype(float)
    if make_model is make_classifier:
        labels = start.output.levels if start.output.kind == "vote" else ("no", "yes")
        y = np.array(labels)[(y > np.median(y)).astype(int)]
    assert make_model(initial_rules=start).fit(inputs, y).score(inputs, y) > 0.6


@pytest.mark.parametrize("backend", BACKENDS)
def test_locks_preserve_otherwise_and_is_missing(backend):
    start = make_classifier().fit(X, LABELS).system_.update_rule(-1, weight=1 / 3)
    never_missing = start.inputs["a"]["missing"] & ~start.inputs["b"]["missing"]
    start = start.add_rule(never_missing.then(start.output["few"]))
    locks = fw.Locks(rules=start.rule_names[-2:])
    model = make_classifier(initial_rules=start, locks=locks, **backend)
    system = model.fit(X, LABELS).system_
    assert [rule for rule in system.rules if not rule.conditions] == [start.rules[-2]]
    assert system.rules[system.rule_index(start.rule_names[-1])] == start.rules[-1]
    assert start.output.calibration.stale and not system.output.calibration.stale


def test_unlocked_otherwise_rules_become_one_tuned_rule():
    start = make_classifier().fit(X, LABELS).system_.update_rule(-1, weight=1)
    start = start.add_rule(fw.Rule(fw.Otherwise(), start.output["many"], 0.9))
    system = make_classifier(initial_rules=start).fit(X, LABELS).system_
    [otherwise] = [rule for rule in system.rules if not rule.conditions]
    assert otherwise.name == start.rule_names[-2]
    assert otherwise.weight < 1


def test_regressor_drops_otherwise_unless_it_is_locked():
    start = make_classifier().fit(X, LABELS).system_
    system = make_regressor(initial_rules=start).fit(X, AMOUNT).system_
    assert all(rule.conditions for rule in system.rules)
    with pytest.raises(ValueError, match="is locked"):
        locks = fw.Locks(rules=start.rule_names[-1])
        make_regressor(initial_rules=start, locks=locks).fit(X, AMOUNT)


def test_learned_system_works_as_candidate_rules():
    pool = make_classifier().fit(X, LABELS).system_
    model = make_classifier(candidate_rules=pool).fit(X, LABELS)
    assert set(model.system_.rules) <= set(pool.rules)
    assert model.score(X, LABELS) > np.mean(pool.predict(X) == LABELS) - 0.03


def test_warm_start_extends_ranges_to_new_data():
    start = make_classifier().fit(X[X.a < 5], LABELS[X.a < 5]).system_
    system = make_classifier(initial_rules=start).fit(X, LABELS).system_
    assert system.inputs["a"].range[1] == np.ceil(100 * X.a.max()) / 100


def test_warm_start_rejects_incompatible_rules_and_locks():
    with pytest.raises(ValueError, match="'b'"):
        make_classifier(initial_rules=make_handwritten_system()).fit(X.drop(columns="b"), LABELS)
    with pytest.raises(ValueError, match="classes not in y: 'many'"):
        make_classifier(initial_rules=make_handwritten_system()).fit(
            X, np.where(LABELS == "few", "few", "other")
        )
    with pytest.raises(ValueError, match="R1 is locked"):
        make_regressor(initial_rules=make_handwritten_system(), locks=fw.Locks(rules=["R1"])).fit(
            X, AMOUNT
        )
    with pytest.raises(ValueError, match="R9"):
        make_classifier(initial_rules=make_handwritten_system(), locks=fw.Locks(rules=["R9"])).fit(
            X, LABELS
        )


@pytest.mark.parametrize("algorithm", ["ga", "nsga2"])
@pytest.mark.parametrize(
    ("make_model", "y"), [(make_classifier, LABELS), (make_mamdani_regressor, AMOUNT)]
)
def test_candidate_subset_outperforms_full_pool(make_model, y, algorithm):
    pool = fw.mine_rules(X, y)
    model = make_model(candidate_rules=pool, algorithm=algorithm, size_penalty=0).fit(X, y)
    assert set(model.system_.rules) < set(pool.rules)
    assert all(model.system_.inputs[name].sets == v.sets for name, v in pool.inputs.items())
    subset_score = model.score(X, y)
    model.system_ = pool
    assert subset_score > model.score(X, y)


def test_regressor_solves_constants_of_mamdani_candidates():
    def compute_optimal_r2(system):
        firing, centred = system.firing(X), AMOUNT - AMOUNT.mean()
        votes = (firing * system.weights)[:, firing.sum(axis=0) >= 12]  # the supported rules
        shares = votes / votes.sum(axis=1, keepdims=True).clip(1e-30)
        residuals = lsq_linear(shares, centred, (centred.min(), centred.max())).fun
        return 1 - residuals.var() / centred.var()

    pool, scores = fw.mine_rules(X, AMOUNT), []
    for seed in range(5):  # one search's subset varies by about 0.01 with the processor
        model = make_regressor(
            candidate_rules=pool, size_penalty=0, n_generations=10, random_state=seed
        )
        scores.append(model.fit(X, AMOUNT).score(X, AMOUNT))
        assert {r.antecedent for r in model.system_.rules} <= {r.antecedent for r in pool.rules}
        assert scores[-1] > compute_optimal_r2(model.system_) - 0.002
    assert np.mean(scores) > compute_optimal_r2(pool) - 0.01


def test_candidate_subset_includes_locked_rule():
    pool = fw.mine_rules(X, LABELS)
    extra = replace(pool.inputs["c"]["low"].then(pool.output["few"], weight=0.05), name="mine")
    start = pool.replace(rules=[extra])
    model = make_classifier(candidate_rules=pool, initial_rules=start, locks=fw.Locks(rules="mine"))
    assert set(model.fit(X, LABELS).system_.rules) - set(pool.rules) == {extra}


@pytest.mark.parametrize("aggregation", ["max", "sum"])
def test_refit_weights_changes_only_unlocked_weights(aggregation):
    fitted = make_classifier(aggregation=aggregation).fit(X, LABELS).system_
    perturbed = fitted.with_weights([1 / 3, *np.linspace(1, 0.05, len(fitted.rules) - 1)])
    refitted = fw.refit_weights(perturbed, X, LABELS, fw.Locks(rules=["R1"]))
    restored = refitted.with_weights(perturbed.weights)
    assert restored.with_output(calibration=perturbed.output.calibration) == perturbed
    assert refitted.rules[0].weight == 1 / 3
    systems = perturbed, refitted, fw.refit_weights(perturbed, X, LABELS), fitted
    before, locked, unlocked, original = (np.mean(s.predict(X) == LABELS) for s in systems)
    assert locked > before + 0.05
    assert unlocked > original - 0.05


def test_refit_weights_keeps_the_scale_of_weights_above_one():
    fitted = make_classifier().fit(X, LABELS).system_
    assert fitted.weights.max() == 1
    refitted = fw.refit_weights(fitted.with_weights(4 * fitted.weights), X, LABELS)
    np.testing.assert_allclose(refitted.weights, 4 * fw.refit_weights(fitted, X, LABELS).weights)


def test_refit_weights_error_names_cause():
    with pytest.raises(ValueError, match="not classes of 'size': 'some'"):
        fw.refit_weights(make_handwritten_system(), X.assign(kind="y"), LABELS)
    with pytest.raises(ValueError, match="Only votes"):
        fw.refit_weights(EVERY_KIND["mamdani"], [[1, 2]], [3])
