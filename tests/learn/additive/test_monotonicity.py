"""`monotonic_cst` holds at every point, on data that contradicts it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fuzzywidgets as fw
from fuzzywidgets import AdditiveRuleClassifier, AdditiveRuleRegressor
from fuzzywidgets.workbench.training import start_refit

GRADES = ["poor", "fair", "good", "fine", "best"]
CONSTRAINTS = {"a": 1, "b": -1, "grade": 1, "flag": -1}


def make_table(seed):
    """Return a table whose target has trends, waves and interactions of random sign."""
    rng = np.random.default_rng(seed)
    (a, b, c), grade = rng.normal(size=(3, 800)), rng.integers(5, size=800)
    flag = rng.random(800) < 0.4
    terms = [np.sin(3 * a), b**2, a * b, a * c, grade == 2, grade * c / 2, flag * a, flag]
    y = a - b + grade / 2 + rng.normal(size=8) @ np.array(terms) + rng.normal(0, 0.3, 800)
    X = pd.DataFrame({"a": np.where(rng.random(800) < 0.1, np.nan, a), "b": b, "c": c})
    return X.assign(grade=pd.Categorical.from_codes(grade, GRADES, ordered=True), flag=flag), y


def find_violations(system, X):
    """Return the constrained columns along which the score moves the wrong way for some row."""
    grids = {"grade": GRADES, "flag": [False, True]}
    violations = []
    for name, direction in CONSTRAINTS.items():
        grid = grids.get(name, np.linspace(-4, 4, 81))
        rows = X.iloc[np.arange(100).repeat(len(grid))].assign(**{name: np.tile(grid, 100)})
        scores = system.predict_proba(rows)[:, 1] if system.output.levels else system.predict(rows)
        if (direction * np.diff(scores.reshape(100, -1))).min() < -1e-12:
            violations.append(name)
    return violations


@pytest.mark.parametrize("seed", range(6))
def test_every_model_of_the_front_is_monotonic(seed):
    X, y = make_table(seed)
    estimator_class, y = (AdditiveRuleClassifier, y > 1) if seed % 2 else (AdditiveRuleRegressor, y)
    assert find_violations(estimator_class().fit(X, y).system_, X)
    model = estimator_class(monotonic_cst=CONSTRAINTS).fit(X, y)
    assert model.fitness_ > 0.3
    for solution in model.pareto_front_:
        assert not find_violations(solution.system, X)


def test_warm_start_from_unconstrained_model_is_monotonic():
    X, y = make_table(0)
    start = AdditiveRuleRegressor().fit(X, y).system_
    model = AdditiveRuleRegressor(monotonic_cst=[1, -1, 0, 1, -1], initial_rules=start).fit(X, y)
    assert not find_violations(model.system_, X)


def test_workbench_refit_keeps_constraints():
    X, y = make_table(0)
    model = AdditiveRuleRegressor(monotonic_cst=CONSTRAINTS).fit(X, y)
    assert find_violations(fw.refit_consequents(model.system_, X, -y, monotonic_cst={}), X)
    workbench = fw.Workbench(model, X, -y)
    workbench.refit()
    assert workbench.system != model.system_
    assert not find_violations(workbench.system, X)


@pytest.mark.parametrize("file_format", ["json", "fuzzy"])
def test_loaded_system_keeps_constraints_through_fits(file_format):
    X, y = make_table(0)
    system = AdditiveRuleRegressor(12, monotonic_cst=CONSTRAINTS).fit(X, y).system_
    loaded = fw.loads(fw.dumps(system, file_format), file_format)
    assert loaded == system
    assert loaded.output.directions == CONSTRAINTS
    for fitted in (
        fw.refit_consequents(loaded, X, -y),
        AdditiveRuleRegressor(initial_rules=loaded).fit(X, -y).system_,
        fw.tune_system(loaded, X[:100], -y[:100], random_state=0),
    ):
        assert fitted != loaded
        assert fitted.output.directions == CONSTRAINTS
        assert not find_violations(fitted, X)


def test_constraints_follow_their_inputs():
    system = fw.parse("""
        INPUT a [0, 1]: low, high
        INPUT b [0, 1]: low, high
        OUTPUT y [0, 9] WITH kind = additive, increasing = a, decreasing = b
        IF a IS high THEN y += 2
    """)
    renamed = system.rename_variable("a", "Net income").without_variable("b")
    assert renamed.output.directions == {"Net income": 1}
    assert fw.parse(str(renamed)) == renamed
    source = fw.parse("INPUT t [0, 1]: low, high\nOUTPUT u [0, 1]\nIF t IS low THEN u = 1")
    joined = fw.chain(source, system, connections={"a": "u"})
    assert joined.outputs["y"].directions == {"u": 1, "b": -1}
    with pytest.raises(ValueError, match=r"monotonic input of 'y'"):
        system.with_output(increasing="c")
    with pytest.raises(ValueError, match="both increasing and decreasing in 'b'"):
        system.with_output(increasing="b")


def test_workbench_fits_follow_renamed_input():
    X, y = make_table(0)
    workbench = fw.Workbench(AdditiveRuleRegressor(8, monotonic_cst={"a": 1}).fit(X, y), X, -y)
    workbench.rename_variable("a", "age")
    workbench.refit()
    assert workbench.system.output.directions == {"age": 1}
    job = start_refit(workbench, fresh=True)
    job.wait()
    assert (job.error, job.model.system_.output.directions) == (None, {"age": 1})


def test_constraints_follow_folded_scaler():
    X, y = make_table(0)
    pipeline = make_pipeline(StandardScaler(), AdditiveRuleRegressor(monotonic_cst=[1, 0]))
    assert fw.Workbench(pipeline.fit(X[["b", "c"]], y)).system.output.directions == {"b": 1}


def test_rules_that_violate_constraints_are_reported():
    x = fw.Variable.even("x", (0, 1))
    y = fw.Output("y", (0, 1), kind="additive")
    rules = [x["high"].then(y.adds(-1)), x["medium"].then(y.adds(1))]
    system, X = fw.FuzzySystem(x, y, rules), pd.DataFrame({"x": np.linspace(0, 1, 50)})
    model = AdditiveRuleRegressor(
        monotonic_cst=[1], initial_rules=system, locks=fw.Locks(rules="R1")
    )
    with pytest.raises(ValueError, match="Rule R1 is locked, but violates monotonic_cst"):
        model.fit(X, X.x)
    with pytest.raises(ValueError, match="Rule R2 violates monotonic_cst with any points"):
        fw.refit_consequents(system, X, X.x, monotonic_cst=[1])


@pytest.mark.parametrize(
    ("monotonic_cst", "class_count", "message"),
    [
        ({"incme": 1}, 2, "Did you mean 'income'"),
        ({"income": 2}, 2, "must be -1, 0 or 1; got 2"),
        ([1], 2, "an entry for each of the 2 columns"),
        ({"city": 1}, 2, "'city' has 3 unordered levels"),
        ({"income": 1}, 3, "at most 2 classes; got 3"),
    ],
)
def test_fit_rejects_invalid_constraint(monotonic_cst, class_count, message):
    X = pd.DataFrame({"income": range(6), "city": list("abcabc")})
    with pytest.raises(ValueError, match=message):
        AdditiveRuleClassifier(monotonic_cst=monotonic_cst).fit(X, np.arange(6) % class_count)


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize(
    "constraints", [pd.Series({"c": 0, "b": -1, "a": 1}), [0, 1, -1, 0], pd.Series([1, -1, 0])]
)
def test_constraints_match_columns_by_label_or_by_index_in_table(constraints):
    X, y = make_table(0)
    X = X.assign(id=[f"row {index}" for index in X.index])[["id", "a", "b", "c"]]
    output = AdditiveRuleRegressor(5, monotonic_cst=constraints).fit(X, y).system_.output
    assert (output.increasing, output.decreasing) == (("a",), ("b",))
