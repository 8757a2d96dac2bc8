"""Refitting consequents recovers them, and changes nothing else."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import Ridge, RidgeCV

import fuzzywidgets as fw
from fuzzywidgets.core.array_access import get_arrays, with_arrays
from fuzzywidgets.learn.refit.custom_loss import minimize_loss
from fuzzywidgets.learn.sugeno import least_squares
from fuzzywidgets.learn.sugeno.least_squares import RidgeProblem, build_affine_terms
from tests.core.systems import make_gaussian_system, make_tipper, sample_rows
from tests.learn.reference_formulas import build_design_matrix


def build_tip_system(cheap=5.0, base=10.0, slope=1.0, formula=30.0, **options):
    service = fw.Variable.even("service", (0, 10), ["poor", "fair", "good"])
    day = fw.Variable.categorical("day", ["weekday", "weekend"])
    functions = {"usual": fw.Affine(base, {"service": slope})}
    tip = fw.Output("tip", (0, 30), {"cheap": fw.Singleton(cheap)}, functions=functions, **options)
    rules = [
        service["poor"].then(tip["cheap"]),
        (service["fair"] & day["weekday"]).then(tip["cheap"], weight=0.5),
        (service["fair"] | ~day["weekday"]).then(tip["usual"]),
        service["good"].hedged("very").then(tip.equals(formula)),
    ]
    return fw.FuzzySystem([service, day], tip, rules)


X = sample_rows(build_tip_system(), 200)


@pytest.mark.parametrize("defuzzifier", ["weighted-average", "weighted-sum"])
def test_refit_recovers_named_consequents_and_keeps_names(defuzzifier):
    true_system, initial = (
        build_tip_system(defuzzifier=defuzzifier),
        build_tip_system(0, 1, 3, 2, defuzzifier=defuzzifier),
    )
    refitted = fw.refit_consequents(initial, X, true_system.predict(X))
    assert refitted.predict(X) == approx(true_system.predict(X), abs=1e-5)
    assert refitted.output.sets["cheap"].value == approx(5)
    assert refitted.output.functions["usual"].coefficients == approx({"service": 1}, abs=1e-5)
    assert (refitted.inputs, refitted.rules[:3]) == (initial.inputs, initial.rules[:3])
    assert refitted.rule_names == initial.rule_names


def test_refit_keeps_locked_rule_and_its_shared_consequent():
    initial, y = build_tip_system(0, 1, 3, 2), build_tip_system().predict(X)
    for locks in fw.Locks(rules=["R2", "R4"]), fw.Locks([("tip", "cheap")], ["R4"]):
        refitted = fw.refit_consequents(initial, X, y, locks)
        assert (refitted.output.sets, refitted.rules[3]) == (initial.output.sets, initial.rules[3])
        assert refitted.output.functions != initial.output.functions
    assert fw.refit_consequents(initial, X, y, fw.Locks(rules=initial.rule_names)) == initial


@pytest.mark.parametrize(
    "options", [{}, {"normalization": "log", "floor": 0.1}, {"delta": 0.3}, {"offset": 1e6}]
)
def test_refit_recovers_gaussian_system_consequents(options):
    true_system = make_gaussian_system(**options)
    X = sample_rows(true_system, 400)
    initial = with_arrays(true_system, coefficients=get_arrays(true_system).coefficients * 0.8)
    refitted = fw.refit_consequents(initial, X, true_system.predict(X))
    assert refitted.predict(X) == approx(true_system.predict(X), abs=1e-2)
    assert (get_arrays(refitted).centers == get_arrays(true_system).centers).all()


def test_refit_adds_slopes_only_if_affine():
    x = fw.Variable.even("x", (0, 1), 3)
    output = fw.Variable("y")
    initial = fw.FuzzySystem(x, output, [x[name].then(output.equals(0)) for name in x.sets])
    points = np.linspace(0, 0.5, 50)
    constant = fw.refit_consequents(initial, points, points**2)
    assert not any(rule.consequents[0].function.coefficients for rule in constant.rules)
    assert constant.rules[2] == initial.rules[2]  # no row fires it
    affine = fw.refit_consequents(initial, points, points**2, affine=True)
    assert affine.predict(points) == approx(points**2, abs=1e-6)


@pytest.mark.parametrize("as_trees", [False, True])
def test_refit_fits_class_scores(as_trees):
    true_system = make_gaussian_system(classes=3, normalization="htsk")
    X = sample_rows(true_system, 600)
    initial = with_arrays(true_system, coefficients=-0.1 * get_arrays(true_system).coefficients)
    initial = initial.replace(rules=initial.rules) if as_trees else initial
    refitted = fw.refit_consequents(initial, X, true_system.predict(X), fw.Locks(rules=["R1"]))
    assert np.mean(refitted.predict(X) == true_system.predict(X)) > 0.9
    assert refitted.rules[0] == initial.rules[0]


def test_refit_matches_outputs_by_name():
    x, u, v = fw.Variable.even("x", (0, 1), 2), fw.Variable("u"), fw.Variable("v")
    initial = fw.FuzzySystem(x, [u, v], [x[n].then(u.equals(0), v.equals(0)) for n in x.sets])
    table = pd.DataFrame({"x": [0, 0.3, 0.6, 1]}).eval("v = 2 * x").eval("u = 5 - x")
    assert fw.refit_consequents(initial, table, table)(0.5) == approx((4.5, 1), abs=1e-6)


def test_refit_excludes_rows_with_missing_values():
    y, X_missing = build_tip_system().predict(X), X.copy()
    X_missing[::5, 0], y[::5] = None, 1e6
    assert fw.refit_consequents(build_tip_system(1, 2), X_missing, y).predict(X) == approx(
        build_tip_system().predict(X)
    )


def test_refit_does_not_overfit_wide_model():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 40))
    y = X[:, 0] + rng.normal(0, 0.5, 600)
    model = fw.IntervalTSKRegressor(random_state=0).fit(X[:200], y[:200])
    refitted = fw.refit_consequents(model.system_, X[:200], y[:200])
    before, after = (np.std(s.predict(X[200:]) - y[200:]) for s in (model, refitted))
    assert after < 1.05 * before


@pytest.mark.parametrize(
    ("system", "y", "message"),
    [
        (make_tipper(), np.zeros(60), "'sugeno' or 'additive'; got 'mamdani'"),
        (make_gaussian_system(), np.zeros(5), "60 rows, but y has 5"),
        (make_gaussian_system(), np.full(60, np.nan), "missing.*first at row 0"),
        (make_gaussian_system(classes=2), np.full(60, 7), "not classes of .*: 7"),
        (
            build_tip_system().replace(rules=[replace(build_tip_system().rules[0], enabled=False)]),
            np.ones(60),
            "fires",
        ),
    ],
)
def test_refit_rejects_invalid_system_or_target(system, y, message):
    with pytest.raises(ValueError, match=message):
        fw.refit_consequents(system, sample_rows(system), y)


@pytest.mark.parametrize("refit", [fw.refit_consequents, fw.refit_weights])
def test_refit_rejects_estimator_argument(refit):
    with pytest.raises(TypeError, match="model's system_"):
        refit(fw.ANFISRegressor(), X, X)


@pytest.mark.parametrize(
    ("rule_count", "input_count", "row_count", "max_direct_size"),
    [(3, 2, 50, 5000), (9, 8, 30_000, 5000), (6, 20, 40, 5000), (6, 5, 90, 10)],
    ids=["direct", "several batches", "more unknowns than rows", "iterative"],
)
def test_solve_matches_sklearn_ridge_on_every_path(
    rule_count, input_count, row_count, max_direct_size, monkeypatch
):
    monkeypatch.setattr(least_squares, "_MAX_DIRECT_SIZE", max_direct_size)
    rng = np.random.default_rng(0)
    shares, X, y = (
        rng.random((rule_count, row_count)),
        rng.normal(size=(row_count, input_count)),
        rng.random(row_count),
    )
    is_free = rng.random((rule_count, input_count + 1)) < 0.8
    weights = rng.uniform(0.2, 2, row_count)
    solved = RidgeProblem(build_affine_terms(X), is_free, weights).solve(shares, y, 0.3)
    expected = (
        Ridge(0.3, fit_intercept=False)
        .fit(build_design_matrix(shares.T, X)[:, is_free.ravel()], y, weights)
        .coef_
    )
    assert solved[is_free] == approx(expected, abs=1e-4)
    assert not solved[~is_free].any()


@pytest.mark.parametrize("row_count", [15, 60])
def test_select_ridge_matches_sklearn_leave_one_out(row_count):
    rng = np.random.default_rng(1)
    shares, X = rng.random((4, row_count)), rng.normal(size=(row_count, 5))
    y = 2 * shares[0] * X[:, 0] + X[:, 1] + rng.normal(0, 0.5, row_count)
    expected = RidgeCV(least_squares._RIDGE_CANDIDATES, fit_intercept=False).fit(
        build_design_matrix(shares.T, X), y
    )
    problem = RidgeProblem(build_affine_terms(X), np.ones((4, 6), bool), np.ones(len(y)))
    assert problem.select_ridge(shares, y, dof_penalty=0) == expected.alpha_


def test_custom_loss_refit_lowers_weight_above_1_in_steps():
    x = fw.Variable.even("x", (0, 1), ["low", "high"])
    y = fw.Output.categorical("y", ["a", "b"])
    system = fw.FuzzySystem(x, y, [x["low"].then(y["a"]), x["high"].then(y["b"])])
    X = np.linspace(0, 1, 200)[:, None]
    labels = system.with_weights([2, 1]).predict(X)

    def compute_error_rate(y_true, y_pred, sample_weight):
        return np.mean(y_true != y_pred)

    start, locks = system.with_weights([3, 1]), fw.Locks(rules=["R2"])
    refitted = minimize_loss([start], X, labels, locks, compute_error_rate, None)
    assert refitted.weights == pytest.approx([2, 1], abs=0.03)
