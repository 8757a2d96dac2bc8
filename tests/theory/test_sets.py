"""Continuous and discrete sets, against values derived by hand and scikit-fuzzy."""

import math

import numpy as np
import pandas as pd
import pytest
import skfuzzy
from pytest import approx

import fuzzywidgets as fw
from fuzzywidgets.core.operators import CO_NORMS, T_NORMS
from fuzzywidgets.theory import ContinuousSet, DiscreteSet, FuzzyNumber, Relation
from tests.widgets.shapes import ALL_SHAPES

A = ContinuousSet(fw.Triangle(0, 2, 6), (0, 10))
B = ContinuousSet(fw.Trapezoid(3, 6, 8, 10), (0, 10))


def test_triangle_measures_match_hand_calculation():
    assert (A.support, A.core, A.height) == ([(0, 6)], [(2, 2)], 1)
    assert A.get_alpha_cut(0.25) == [(0.5, 5)] and A.get_alpha_cut(0) == [(0, 10)]
    assert (A.area, A.centroid) == approx((3, 8 / 3))
    assert A.defuzzify("bisector") == approx(6 - math.sqrt(12))


def test_combinations_match_hand_calculation():
    # The edges (6 - x) / 4 and (x - 3) / 3 cross at x = 30 / 7, with degree 3 / 7.
    both, either = A & B, A | B
    assert both.height == approx(3 / 7, abs=1e-12) and both.core == [] and both.is_convex
    assert both.defuzzify("mom") == approx(30 / 7)
    assert both.normalize().height == 1
    assert either.get_alpha_cut(0.5) == [(1, 4), (4.5, 9)] and not either.is_convex
    assert [either.defuzzify(method) for method in ("som", "mom", "lom")] == [2, 7, 8]
    assert (~A).core == [(0, 0), (6, 10)]
    assert A.intersection(B, "product").height == approx(3 / 16)
    assert A.union(~A, "bounded-sum").core == [(0, 10)]
    assert A.intersection(~A, "bounded-difference").support == []


def test_plateau_separates_strong_and_weak_cuts():
    step = ContinuousSet(fw.PointList([(0, 0), (1, 0.3), (2, 0.3), (3, 1), (3, 0)]), (0, 5))
    assert step.get_alpha_cut(0.3) == [(1, 3)]
    assert step.get_alpha_cut(0.3, strong=True) == [(2, 3)]


@pytest.mark.parametrize("shape", [fw.Gaussian(5, 0.1), fw.Bell(5, 1, 4), fw.Spike(5, 1)])
def test_rounding_does_not_change_core_or_support(shape):
    fuzzy_set = ContinuousSet(shape, (0, 10))
    assert (fuzzy_set.core, fuzzy_set.support) == ([(5, 5)], [(0, 10)])


def test_narrow_and_offset_sets_are_resolved():
    assert ContinuousSet(fw.Singleton(math.pi), (0, 10)).centroid == approx(math.pi)
    narrow = ContinuousSet(fw.Triangle(1e9, 1e9 + 1, 1e9 + 5), (0, 2e9))
    assert narrow.support == [(1e9, 1e9 + 5)] and narrow.area == approx(2.5)
    assert narrow.get_alpha_cut(0.5) == [(1e9 + 0.5, 1e9 + 3)]


def test_function_is_a_membership():
    near_5 = ContinuousSet(lambda x: 1 / (1 + (x - 5) ** 2) if x > 2 else 0, (0, 10))
    assert near_5.get_alpha_cut(0.5) == [(4, 6)] and near_5.support == [(2, 10)]


def test_smooth_peak_is_one_point():
    [(low, high)] = ContinuousSet(lambda x: math.sin(x) ** 2, (0, 3)).core
    assert low == high == approx(math.pi / 2)


@pytest.mark.parametrize("name", CO_NORMS)
def test_co_norm_with_degree_1_is_exactly_1(name):
    degrees, ones = np.random.default_rng(0).random(1000), np.ones(1000)
    assert (CO_NORMS[name](degrees, ones) == 1).all() and (CO_NORMS[name](ones, degrees) == 1).all()


def test_default_range_holds_the_area():
    assert ContinuousSet(fw.Gaussian(3, 2)).area == approx(2 * math.sqrt(2 * math.pi))


@pytest.mark.parametrize("shape", [s for s in ALL_SHAPES if s.bounds[0] is s], ids=lambda s: s.kind)
def test_alpha_cut_agrees_with_degrees(shape):
    knots = shape.get_knots()
    fuzzy_set = ContinuousSet(shape, (min(knots) - 1, max(knots) + 1))
    x = np.random.default_rng(0).uniform(*fuzzy_set.range, 2000)
    is_inside = [
        any(low <= v <= high for low, high in cut)
        for cut in [fuzzy_set.get_alpha_cut(0.37)]
        for v in x
    ]
    assert is_inside == (shape(x) >= 0.37).tolist()


def test_operations_match_scikit_fuzzy():
    x = np.linspace(0, 10, 2001)
    a, b = skfuzzy.trimf(x, [0, 2, 6]), skfuzzy.trapmf(x, [3, 6, 8, 10])
    either = skfuzzy.fuzzy_or(x, a, x, b)[1]
    assert (A | B)(x) == approx(either)
    assert (A & B)(x) == approx(skfuzzy.fuzzy_and(x, a, x, b)[1])
    assert (~A)(x) == approx(skfuzzy.fuzzy_not(a))
    for method in ("centroid", "bisector", "som", "lom"):
        assert (A | B).defuzzify(method) == approx(skfuzzy.defuzz(x, either, method), abs=1e-4)
    expected = skfuzzy.lambda_cut_boundaries(x, either, 0.61)
    assert np.ravel((A | B).get_alpha_cut(0.61)) == approx(expected)


@pytest.mark.parametrize(("t_norm", "co_norm"), list(zip(T_NORMS, CO_NORMS, strict=True)))
def test_de_morgan_law_holds(t_norm, co_norm):
    a, b = A.sample(range(11)), B.sample(range(11))
    expected = (~a).union(~b, co_norm).degrees
    assert (~a.intersection(b, t_norm)).degrees == approx(expected)


def test_discrete_operations_match_hand_calculation():
    a, b = DiscreteSet({1: 0.9, 2: 0.5, 3: 0}), DiscreteSet([0.4, 1], [2, 4])
    assert (a | b).to_dict() == {1: 0.9, 2: 0.5, 3: 0, 4: 1}
    assert a.intersection(b, "product") == DiscreteSet({2: 0.2})
    assert a.union(b, lambda p, q: min(1, math.hypot(p, q)))[2] == approx(math.sqrt(0.41))
    assert (~a).get_alpha_cut(0.1) == [1, 2, 3] and (~a).get_alpha_cut(0.1, strong=True) == [2, 3]
    assert (a.support, a.core, a.height, a.cardinality) == ([1, 2], [], 0.9, 1.4)
    assert a.centroid == approx(1.9 / 1.4)
    assert a.complement("sugeno", 2)[2] == 0.25
    assert a.complement("yager", 2)[2] == approx(math.sqrt(0.75))
    assert a.apply_hedge("very")[1] == 0.81
    assert DiscreteSet(pd.Series({1: 0.9, 2: 0.5})) == a


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ContinuousSet(fw.Ramp(0, 1)), "requires a range"),
        (lambda: ContinuousSet(lambda x: x, (0, 2)), r"must be in \[0, 1\]"),
        (lambda: ContinuousSet(fw.IntervalSet(*[fw.Ramp(0, 1)] * 2), (0, 1)), "type-1"),
        (lambda: A.get_alpha_cut(1.5), r"alpha must be in \[0, 1\]; got 1.5"),
        (lambda: A.union(B, "min"), "Unknown co-norm 'min'"),
        (lambda: A.complement("yager", 0), "parameter > 0"),
        (lambda: (A & fw.Triangle(7, 8, 9)).centroid, "empty set has no centroid"),
        (lambda: A | DiscreteSet([1]), "must be a ContinuousSet"),
        (lambda: DiscreteSet({"a": np.nan}), "got nan"),
        (lambda: DiscreteSet([1, 0], "aa"), "must be distinct"),
        (lambda: DiscreteSet({"a": 1}).centroid, "numeric elements"),
    ],
)
def test_invalid_input_names_the_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_figures_hold_the_degrees_and_escape_names():
    assert list(A.figure().data[-1].y) == A.degrees.tolist()
    labelled = DiscreteSet({"<b>$x$": 0.5})
    assert labelled.figure().layout.xaxis.ticktext == ("&lt;b&gt;&#36;x&#36;",)
    assert "&lt;b&gt;" in labelled._repr_html_()


def test_continuous_sets_are_equal_if_their_degrees_are():
    assert ~(A | B) == ~A & ~B and B | A == A | B
    assert fw.Triangle(0, 2, 6) | B == A | B and fw.Triangle(0, 2, 6) & B == A & B
    assert A.union(B) != A.union(B, "probor") and A != B and A != "A"
    assert FuzzyNumber(0.1, 0.1, 0.3) + 0.2 == FuzzyNumber(0.3, 0.3, 0.5)
    assert FuzzyNumber(0.1, 0.1, 0.1) + 0.2 == FuzzyNumber(0.3, 0.3, 0.3)
    assert FuzzyNumber(1, 1, 1) != FuzzyNumber(1.001, 1.001, 1.001)
    a, b, c = FuzzyNumber(1, 2, 3), FuzzyNumber(2, 4, 6), FuzzyNumber(1, 3, 4, 7)
    assert a * (b + c) == a * b + a * c and a - a != FuzzyNumber(0, 0, 0)


def test_function_without_valid_degree_outside_range_is_rejected_there():
    line = ContinuousSet(lambda x: x / 10, (0, 10))
    with pytest.raises(ValueError, match="gives 2 at 20, outside its range"):
        line(20)
    with pytest.raises(ValueError, match="outside its range"):
        (line | FuzzyNumber(10, 20, 30)).get_alpha_cut(1)
    assert ContinuousSet(lambda x: 1 / (1 + x * x), (0, 1))(3) == 0.1


def test_discrete_elements_match_despite_round_off():
    x = np.arange(-1, 1, 0.1)
    ramp = DiscreteSet((x + 1) / 2, x)
    assert (ramp(0), ramp(0.3), ramp(x[13]), ramp(0.31)) == (0.5, 0.65, 0.65, 0)
    assert len((ramp | DiscreteSet({0.3: 1, 0.1 + 0.6: 1})).elements) == len(x)
    assert Relation.from_product(ramp, ramp)[0.3, x[13]] == 0.65
    difference = DiscreteSet({100.1: 1, 100.2: 0.5}) - DiscreteSet({100.0: 1, 100.1: 0.8})
    assert difference.to_dict() == {0: 0.8, 0.1: 1, 0.2: 0.5}


@pytest.mark.parametrize("x", [np.logspace(-20, 0, 21), np.arange(4) / 3, 1e12 + np.arange(3.0)])
def test_discrete_elements_without_round_off_are_unchanged(x):
    assert DiscreteSet(np.ones(len(x)), x).elements == tuple(x)
