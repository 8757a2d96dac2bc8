import numpy as np
import pytest
from pytest import approx

import fuzzywidgets as fw
from tests.core.systems import make_gaussian_system, make_tipper, make_two_set_variable

a, o = make_two_set_variable("a"), make_two_set_variable("o")


@pytest.mark.parametrize(("row", "tip"), [((6.5, 9.8), 19.858), ((10, 10), 21), ((0, 0), 4.333)])
def test_tipper_returns_continuous_centroid(row, tip):
    assert make_tipper()(*row) == approx(tip, abs=1e-3)


def test_uncovered_row_does_not_reuse_previous_result():
    system = make_tipper().without_rule("R2")
    with pytest.warns(fw.UncoveredWarning, match="1 of 2 rows") as caught:
        tips = system.predict([[9, 9], [5, 5]])
    assert len(caught) == 1
    assert np.isfinite(tips).tolist() == system.covered([[9, 9], [5, 5]]).tolist() == [True, False]


@pytest.mark.parametrize("order", [["lo", "hi"], ["hi", "lo"]])
def test_two_rules_may_share_a_consequent(order):
    explanation = fw.FuzzySystem(a, o, [a[name].then(o["hi"]) for name in order]).explain([2])
    assert explanation.prediction == approx(6.556, abs=1e-3)
    assert dict(zip(order, explanation.firing, strict=True)) == approx({"lo": 0.8, "hi": 0.2})


def test_set_edit_takes_effect_after_predict():
    system = fw.FuzzySystem(a, o, [a["lo"].then(o["hi"])])
    before = system(2)
    assert system.with_set("a", "lo", fw.Triangle(0, 0, 2.5))(2) == approx(5.481, abs=1e-3)
    assert system(2) == before


def test_negated_consequent_is_complement():
    assert fw.FuzzySystem(a, o, [a["lo"].then(~o["lo"])])(0) == approx(6.667, abs=1e-3)


def test_and_binds_tighter_than_or():
    system = fw.FuzzySystem(a, o, [(a["hi"] & a["lo"] | a["lo"]).then(o["hi"])])
    assert system.firing([0]).item() == 1


def test_sugeno_mean_uses_rule_weights():
    y = fw.Variable("y", (0, 10))
    rules = [a["lo"].then(y.equals(0)), a["lo"].then(y.equals(10), weight=0.5)]
    assert fw.FuzzySystem(a, y, rules)(0) == approx(10 / 3)


def test_reversed_trapezoid_is_rejected():
    with pytest.raises(ValueError, match="a <= b <= c <= d"):
        fw.Trapezoid(50, 40, 30, 20)


def test_type_reduction_matches_known_values():
    def level(degree):
        return fw.PointList([(0, degree)])

    firings = {"1": (0.2, 0.6), "2": (0.1, 0.9), "5": (0, 0.4)}
    x = fw.Variable("x", (0, 1), {k: fw.IntervalSet(*map(level, v)) for k, v in firings.items()})
    y = fw.Variable("y", (0, 5))
    system = fw.FuzzySystem(x, y, [x[name].then(y.equals(float(name))) for name in firings])
    assert system.predict_interval([0.5])[0] == approx([8 / 7, 24 / 7])
    assert system(0.5) == approx(16 / 7)
    assert system.with_output(reduction="nie-tan")(0.5) == approx(24 / 11)


@pytest.mark.parametrize("normalization", ["plain", "htsk", "log"])
@pytest.mark.parametrize(("inputs", "distance"), [(2000, 1), (3, 1e6), (3, 1e200)])
def test_gaussian_systems_never_underflow(normalization, inputs, distance):
    system = make_gaussian_system(inputs=inputs, normalization=normalization)
    X = distance * np.random.default_rng(0).normal(size=(5, inputs))
    assert system.covered(X).all()
    assert np.isfinite(system.predict(X)).all() and system.predict(X).all()
