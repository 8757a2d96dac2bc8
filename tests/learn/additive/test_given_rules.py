"""Warm starts, locks and refits of additive systems."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import make_blobs

import fuzzywidgets as fw
from fuzzywidgets import AdditiveRuleClassifier, AdditiveRuleRegressor
from fuzzywidgets.workbench.training import start_refit

SIZE = fw.Variable("size", (0, 10), {"small": fw.Ramp(4, 1), "big": fw.Gaussian(9, 2)})
AGE = fw.Variable("age", (0, 10), {"old": fw.Ramp(5, 8), "ancient": fw.Ramp(20, 30)})
PRICE = fw.Output("price", (-50, 50), kind="additive")
RULES = [
    SIZE["small"].then(PRICE.adds(-1)),
    (SIZE["big"] & AGE["old"]).then(PRICE.adds(1), weight=0.5),
    AGE["ancient"].then(PRICE.adds(3)),
]
SYSTEM = fw.FuzzySystem([SIZE, AGE], PRICE, RULES, and_="min")


@pytest.fixture
def table():
    X = pd.DataFrame(
        np.random.default_rng(0).uniform(0, 10, (600, 3)), columns=["size", "age", "z"]
    )
    return X, 10 + SYSTEM.firing(X) @ [-6, 4, 0]


def list_points(system):
    return [rule.consequents[0].points for rule in system.rules]


def test_refit_recovers_points_and_keeps_unfired_rule(table):
    system = fw.refit_consequents(SYSTEM, *table)
    assert list_points(system) == pytest.approx([-6, 8, 3], abs=0.01)
    assert system.output.intercept == pytest.approx(10, abs=0.01)
    assert system.inputs == SYSTEM.inputs


def test_refit_fits_other_rules_around_locked_rule(table):
    X, y = table
    system = fw.refit_consequents(SYSTEM, X, y, fw.Locks(rules="R1"))
    assert system.rules[0] == RULES[0]
    assert system.predict(X).mean() == pytest.approx(y.mean(), abs=0.01)


def test_refit_keeps_the_class_that_a_rule_names():
    status = fw.Output.categorical("status", ["bad", "good"], kind="additive")
    system = fw.FuzzySystem(AGE, status, [AGE["old"].then(status.adds(0, "bad"))])
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (5000, 1))
    y = np.where(rng.random(5000) < expit(1 - 2 * system.firing(X)[:, 0]), "good", "bad")
    (consequent,) = fw.refit_consequents(system, X, y).rules[0].consequents
    assert (consequent.label, consequent.points) == ("bad", pytest.approx(2, abs=0.15))


def test_refit_of_learned_classifier_reproduces_it():
    X, y = make_blobs(600, 3, cluster_std=3, random_state=0)
    model = AdditiveRuleClassifier().fit(X, y)
    probabilities = fw.refit_consequents(model.system_, X, y).predict_proba(X)
    assert probabilities == pytest.approx(model.predict_proba(X), abs=0.02)


def test_refit_rejects_sugeno_options(table):
    with pytest.raises(ValueError, match="ridge and affine require output kind 'sugeno'"):
        fw.refit_consequents(SYSTEM, *table, affine=True)


def test_warm_start_refits_removes_and_adds_rules(table):
    X, y = table
    y = y + X.z * X.age / 20
    model = AdditiveRuleRegressor(initial_rules=SYSTEM).fit(X, y)
    assert model.system_.rule_names[:2] == ("R1", "R2")
    assert "R3" not in model.system_.rule_names
    assert list_points(model.system_)[:2] == pytest.approx([-6, 8], abs=0.1)
    assert model.score(X, y) > 0.999


def test_locked_rules_and_sets_are_in_every_solution(table):
    locks = fw.Locks(sets=[("age", "ancient")], rules=["R1"])
    model = AdditiveRuleRegressor(8, initial_rules=SYSTEM, locks=locks).fit(*table)
    assert model.score(*table) > 0.99
    assert model.system_.n_conditions <= 8
    for solution in model.pareto_front_:
        assert solution.system.rules[0] == RULES[0]
        assert solution.system.inputs["age"].sets["ancient"] == AGE.sets["ancient"]


def test_locked_rules_must_fit_the_budget(table):
    model = AdditiveRuleRegressor(1, initial_rules=SYSTEM, locks=fw.Locks(rules="R2"))
    with pytest.raises(ValueError, match="have 2 conditions; max_total_conditions is 1"):
        model.fit(*table)


def test_warm_start_takes_antecedents_of_another_kind(table):
    label = fw.Output.categorical("label", ["a", "b"])
    votes = fw.FuzzySystem([SIZE, AGE], label, [SIZE["small"].then(label["a"])])
    X, _ = table
    y = np.where(X["size"] < 2.5, "a", "b")
    model = AdditiveRuleClassifier(initial_rules=votes).fit(X, y)
    assert model.system_.output.name == "label"
    assert model.score(X, y) > 0.98
    with pytest.raises(ValueError, match="Rule R1 is locked, but adds no points"):
        model.set_params(locks=fw.Locks(rules="R1")).fit(X, y)


def test_background_refit_keeps_locked_rule_on_raw_table():
    rng = np.random.default_rng(0)
    days = rng.integers(0, 900, 900)
    X = pd.DataFrame({"date": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")})
    X["city"] = rng.choice([f"c{index}" for index in range(25)], 900)
    y = days / 100 + 5 * (X.city == "c7") + rng.normal(0, 0.3, 900)
    workbench = fw.Workbench(AdditiveRuleRegressor().fit(X, y), X, y)
    locked = workbench.system.rules[0]
    workbench.lock_rule(locked.name)
    job = start_refit(workbench)
    job.wait()
    assert job.error is None
    assert workbench.system.rules[0] == locked
    assert job.model.score(X, y) > 0.98
