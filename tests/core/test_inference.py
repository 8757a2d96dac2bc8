import itertools
import pickle
import tracemalloc

import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax

import fuzzywidgets as fw
from fuzzywidgets.core.array_access import get_arrays
from fuzzywidgets.core.inference.antecedents import AntecedentEvaluator
from fuzzywidgets.core.operators import CO_NORMS, T_NORMS
from fuzzywidgets.core.outputs.sugeno import LOG_FIRING_FLOOR
from tests.core.systems import (
    EVERY_KIND,
    convert_to_type2,
    make_bird_classifier,
    make_gaussian_system,
    make_tipper,
    make_two_set_variable,
    sample_rows,
)

pytestmark = pytest.mark.filterwarnings("error", "ignore::fuzzywidgets.UncoveredWarning")
every_kind = pytest.mark.parametrize("system", EVERY_KIND.values(), ids=EVERY_KIND)


def make_random_shape(rng):
    center, width = rng.uniform(0, 1), 10 ** rng.uniform(-2, -0.3)
    corners = np.sort(center + width * rng.uniform(-1, 1, 4))
    return [
        fw.Triangle(*corners[:3]),
        fw.Triangle(corners[0], corners[0], corners[3]),
        fw.Trapezoid(*corners),
        fw.Gaussian(center, width / 2),
        fw.Bell(center, width, rng.uniform(1, 6)),
        fw.PiShape(*corners),
        fw.Sigmoid(center, 5 / width),
        fw.Ramp(center, center - width),
    ][rng.integers(8)]


def make_clipping_system(shapes, **options):
    """A system whose inputs are the levels at which it cuts `shapes`."""
    out = fw.Output("o", (0, 1), {str(i): shape for i, shape in enumerate(shapes)}, **options)
    inputs = [fw.Variable(f"x{name}", (0, 1), {"on": fw.Ramp(0, 1)}) for name in out.sets]
    return fw.FuzzySystem(inputs, out, [x["on"].then(out[i]) for i, x in enumerate(inputs)])


@pytest.mark.parametrize("seed", range(40))
def test_centroid_is_within_1e_4_of_continuous_centroid(seed):
    rng = np.random.default_rng(seed)
    shapes = [make_random_shape(rng) for _ in range(rng.integers(1, 5))]
    levels = rng.uniform(size=(12, len(shapes))) * 10.0 ** -rng.integers(0, 4, (12, 1))
    x = (np.arange(400_000) + 0.5) / 400_000
    degrees = np.array([shape(x) for shape in shapes])
    for level, actual in zip(levels, make_clipping_system(shapes).predict(levels), strict=True):
        curve = np.minimum(degrees, level[:, None]).max(axis=0)
        expected = curve @ x / curve.sum() if curve.any() else np.nan
        assert actual == approx(expected, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize(
    ("method", "value"), [("som", 0.1), ("lom", 0.6), ("mom", 0.35), ("bisector", 0.425)]
)
def test_defuzzifiers_match_known_values(method, value):
    assert make_clipping_system([fw.Triangle(0, 0.2, 1)], defuzzifier=method)(0.5) == approx(
        value, abs=2e-4
    )


def test_bisector_of_disjoint_equal_sets_is_gap_midpoint():
    islands = [fw.Triangle(0, 0.1, 0.2), fw.Triangle(0.8, 0.9, 1)]
    assert make_clipping_system(islands, defuzzifier="bisector")(1, 1) == approx(0.5, abs=1e-3)


def test_grid_centroid_is_unweighted_sum():
    x = np.linspace(0, 1, 11)
    curve = np.minimum(fw.Triangle(0, 0.2, 1)(x), 0.7)
    system = make_clipping_system([fw.Triangle(0, 0.2, 1)], grid=fw.Grid(11))
    assert system(0.7) == approx(curve @ x / curve.sum())


def test_mamdani_singletons_are_weighted_by_height():
    system = make_clipping_system([fw.Singleton(0.2), fw.Singleton(0.8)], kind="mamdani")
    assert system(0.1, 0.3) == approx(0.65)


def test_tsukamoto_inverts_each_set():
    assert EVERY_KIND["tsukamoto"](1.25) == approx(0.875 * 1 + 0.125 * 3)


def make_tsukamoto_fan(slow, fast):
    """The input is the firing of the fast rule, and the slow rule has the rest."""
    x = fw.Variable("x", (0, 1), {"cold": fw.Ramp(1, 0), "hot": fw.Ramp(0, 1)})
    fan = fw.Output("fan", (0, 100), {"slow": slow, "fast": fast}, kind="tsukamoto")
    return fw.FuzzySystem(x, fan, [x["cold"].then(fan["slow"]), x["hot"].then(fan["fast"])])


@pytest.mark.parametrize("height", [1, 0.8])
def test_tsukamoto_sigmoid_inverse_is_bounded_by_range(height):
    slow, fast = fw.Scaled(fw.Sigmoid(30, -0.2), height), fw.Scaled(fw.Sigmoid(70, 0.2), height)
    fan = make_tsukamoto_fan(slow, fast)
    assert [fan(0), fan(1e-15), fan(1 - 1e-15), fan(1)] == approx([0, 0, 100, 100], abs=1e-6)
    assert fan.without_rule("R1")(0.999 * height) == approx(70 + 5 * np.log(999))
    assert fan.without_rule("R1")(height / 2) == approx(70)


def test_tsukamoto_concave_contribution_vanishes_with_firing():
    fan = make_tsukamoto_fan(fw.Singleton(20), fw.Concave(70, 80))
    assert [fan(0), fan(1e-30), fan(1e-10)] == approx([20, 20, 20], abs=1e-6)
    assert fan(0.01) == approx(0.99 * 20 + 0.01 * -910)
    assert fan(1e-6 * (1 - 1e-9)) == approx(fan(1e-6))


@pytest.mark.parametrize(("shape", "end"), [(fw.Concave(70, 80), 0), (fw.Concave(30, 20), 100)])
def test_tsukamoto_concave_returns_range_limit_near_zero_firing(shape, end):
    assert make_tsukamoto_fan(shape, shape).without_rule("R1")(1e-250) == approx(end)


@pytest.mark.parametrize(("and_", "or_"), [*zip(T_NORMS, CO_NORMS, strict=True)])
def test_operators_are_dual_norms(and_, or_):
    a, b = np.meshgrid(np.arange(9) / 8, np.arange(9) / 8)
    assert T_NORMS[and_](a, np.ones_like(a)) == approx(a)
    assert T_NORMS[and_](a, b) == approx(T_NORMS[and_](b, a))
    assert CO_NORMS[or_](a, b) == approx(1 - T_NORMS[and_](1 - a, 1 - b))


def test_firing_applies_nesting_hedges_and_rule_operator():
    a, b, o = make_two_set_variable("a"), make_two_set_variable("b"), make_two_set_variable("o")
    nested = ~(a["lo"].hedged("very") & b["hi"]) & (a["hi"] | b["lo"].hedged("somewhat"))
    rules = [nested.then(o["lo"]), fw.Rule(nested, o["lo"], and_="product")]
    assert fw.FuzzySystem([a, b], o, rules).firing([2, 7.5])[0] == approx([0.36, 0.52 * 0.5])


def test_missing_value_satisfies_neither_condition_nor_negation():
    a, b, o = make_two_set_variable("a"), make_two_set_variable("b"), make_two_set_variable("o")
    antecedents = [a["lo"], ~a["lo"], ~~a["lo"], ~(a["lo"] | b["lo"]), a["lo"] | b["hi"]]
    system = fw.FuzzySystem([a, b], o, [antecedent.then(o["lo"]) for antecedent in antecedents])
    assert system.firing([np.nan, 7])[0] == approx([0, 0, 0, 0, 0.7])


def test_formula_with_missing_input_is_excluded():
    a, b, y = make_two_set_variable("a"), make_two_set_variable("b"), fw.Variable("y")
    rules = [a["lo"].then(y.equals(1, {"b": 2})), a["hi"].then(y.equals(3, {"a": 1}))]
    assert fw.FuzzySystem([a, b], y, rules).predict([[5, np.nan], [5, 1]]) == approx([8, 5.5])


def test_votes_and_probabilities_agree():
    X = {"mass": [5250, 3000, 4500, 5250], "island": ["Biscoe", "Dream", "Biscoe", "Dream"]}
    assert make_bird_classifier(default="Gentoo").predict(X).tolist() == [
        "Gentoo",
        "Adelie",
        "Gentoo",
        "Adelie",
    ]
    assert make_bird_classifier(default="Gentoo").predict_proba(X).argmax(axis=1).tolist() == [
        1,
        0,
        1,
        0,
    ]
    assert make_bird_classifier(default=None).predict(X)[2] is None
    assert make_bird_classifier(aggregation="sum").explain([3000, "Dream"]).output.scores[
        "Adelie"
    ] == approx(1.1)


@pytest.mark.parametrize("normalization", ["plain", "htsk", "log"])
def test_gaussian_rules_match_formula_at_large_offset(normalization):
    system = make_gaussian_system(inputs=50, offset=1e4, normalization=normalization)
    X, arrays = sample_rows(system), get_arrays(system)
    Z = -0.5 * (((X[:, None] - arrays.centers) / arrays.sigmas) ** 2).sum(axis=2)
    weights = {"plain": np.exp(Z), "htsk": np.exp(Z / 50), "log": 1 / (-Z).clip(LOG_FIRING_FLOOR)}
    values = arrays.coefficients[:, 0, 0] + X @ arrays.coefficients[:, 0, 1:].T
    assert system.predict(X) == approx(np.average(values, 1, weights[normalization]), rel=1e-9)


def test_karnik_mendel_finds_the_extremes_over_all_corners():
    system = make_gaussian_system(rules=5, delta=0.4)
    X = sample_rows(system, 20)
    corners = np.array(list(itertools.product([0, 1], repeat=5)))
    for row, interval in zip(X, system.predict_interval(X), strict=True):
        weights = system.explain(row).firing_interval[np.arange(5), corners]
        means = weights @ (get_arrays(system).coefficients[:, 0] @ [1, *row]) / weights.sum(axis=1)
        assert interval == approx([means.min(), means.max()])


@pytest.mark.parametrize("kind", [fw.IntervalSet, fw.GeneralSet])
def test_type_2_without_uncertainty_is_type_1(kind):
    X = sample_rows(make_tipper())
    assert convert_to_type2(make_tipper(), kind, height=1).predict(X) == approx(
        make_tipper().predict(X)
    )


def test_alpha_planes_narrow_the_interval():
    X = sample_rows(make_tipper())
    wide = np.ptp(convert_to_type2(make_tipper()).predict_interval(X), axis=1)
    narrow = np.ptp(convert_to_type2(make_tipper(), fw.GeneralSet).predict_interval(X), axis=1)
    assert ((narrow > 0) & (narrow < wide)).all()


def are_predictions_equal(a, b):
    return a.tolist() == (approx(b.tolist(), nan_ok=True) if a.dtype == float else b.tolist())


@every_kind
def test_prediction_is_independent_of_rule_order_and_storage(system):
    X = sample_rows(system)
    assert are_predictions_equal(
        system.predict(X), system.replace(rules=system.rules[::-1]).predict(X)
    )


@every_kind
def test_batches_stages_and_single_rows_agree(system):
    X = sample_rows(system, 9000 if system.output.kind != "mamdani" else 300)
    encoded, predicted = system.encode(X), system.predict(X)
    firing = system.fire(encoded)
    assert are_predictions_equal(
        predicted, system.conclude(firing, encoded)[system.output.name].prediction
    )
    assert np.allclose(system.fire(encoded, [1]), firing[:, :, [1]])
    assert are_predictions_equal(
        predicted[-3:], np.concatenate([system.predict(row) for row in X[-3:]])
    )
    assert system.predict(X[:0]).shape == (0,)


@every_kind
def test_contributions_sum_to_prediction(system):
    for row in sample_rows(system, 15):
        explanation = system.explain(row)
        explained = explanation.output
        assert explanation.prediction == system(*row)
        assert explained.shares.sum() == approx(1 if explanation.covered else 0)
        intercepts = getattr(explained.model, "intercepts", 0)
        if system.output.levels:
            totals = intercepts + explained.class_contributions.sum(axis=0)
            assert totals == approx([*explained.scores.values()])
        else:
            assert intercepts + explained.contributions.sum() == approx(explanation.prediction)
        assert system.output.name in str(explanation)


@every_kind
def test_system_without_rules_covers_rows_only_by_intercept(system):
    X, has_intercept = sample_rows(system, 3), system.output.kind == "additive"
    for empty in (system.replace(rules=[]), system.with_weights([0] * len(system.rules))):
        assert empty.covered(X).tolist() == [has_intercept] * 3
        assert ("intercept" if has_intercept else "No rule fires") in empty.explain(X[0]).sentence


@every_kind
def test_pickle_preserves_equality_and_immutability(system):
    copy = pickle.loads(pickle.dumps(system))
    assert copy == system and hash(copy) == hash(system)
    assert not (get_arrays(copy) and get_arrays(copy).centers.flags.writeable)


@pytest.mark.parametrize("method", ["centroid", "bisector", "mom", "som", "lom"])
def test_mamdani_outputs_stay_in_range(method):
    tips = make_tipper(defuzzifier=method).predict(sample_rows(make_tipper(), 200))
    assert ((tips >= 0) & (tips <= 25)).all()


def test_several_outputs_keep_their_types():
    a, y, c = make_two_set_variable("a"), fw.Variable("y"), fw.Variable.categorical("c", [3, 4])
    system = fw.FuzzySystem(a, [y, c], [a["lo"].then(y.equals(0.5), c[4])])
    assert system(2) == (0.5, 4) and isinstance(system(2)[1], int)
    assert system.predict([1, 2, 3]).shape == (3, 2)


def test_memory_does_not_grow_with_rows_times_grid():
    X = sample_rows(make_tipper(), 100_000)
    tracemalloc.start()
    make_tipper().predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_explanation_names_missing_input():
    explanation = make_bird_classifier().explain({"mass": None, "island": "Biscoe"})
    assert (
        explanation.sentence == "No rule fires (mass missing), so bird takes its default, Adelie."
    )
    assert [(c.missing, c.degree) for c in explanation.conditions("R1")] == [(True, 0), (False, 1)]


@pytest.mark.parametrize("operators", [("min", "max"), ("min", "sum"), ("product", "sum")])
@pytest.mark.parametrize("seed", range(8))
def test_tabulated_centroids_equal_those_of_the_curves(operators, seed):
    rng = np.random.default_rng(seed)
    shapes = [make_random_shape(rng) for _ in range(4)]
    system = make_clipping_system(shapes, implication=operators[0], aggregation=operators[1])
    levels = rng.uniform(-0.5, 1.2, (40, 4)) * 10.0 ** -rng.choice([0, 0, 3, 30], (40, 1))
    one_by_one = [system(*row) for row in levels]
    assert system.predict(levels) == approx(one_by_one, rel=1e-9, nan_ok=True)


def test_sentence_omits_unsatisfied_alternatives():
    assert "because service is good (R3," in make_tipper().explain([4.9, 10]).sentence


def make_random_system(rng, type2, and_):
    """Any shapes, shared and nested conditions, and rules of any length."""

    def fuzzy_set():
        shape = make_random_shape(rng)
        if type2 and rng.random() < 0.7:
            return fw.IntervalSet(fw.Scaled(shape, 0.6), shape)
        return fw.Scaled(shape, 0.8) if rng.random() < 0.2 else shape

    inputs = [fw.Variable(f"x{i}", (0, 1), {k: fuzzy_set() for k in "ab"}) for i in range(4)]
    conditions = [x[name] for x in inputs for name in x.sets]
    conditions += [~conditions[0], conditions[1].hedged("very"), conditions[2] | conditions[5]]
    y, rules = fw.Variable("y"), []
    for _ in range(12):
        terms = [conditions[i] for i in np.sort(rng.choice(11, rng.integers(1, 6), replace=False))]
        rules.append(rng.choice([fw.And, fw.Or])(*terms).then(y.equals(0)))
    return fw.FuzzySystem(inputs, y, rules, and_=and_)


@pytest.mark.parametrize("and_", ["min", "product", "einstein-product"])
@pytest.mark.parametrize("type2", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_firing_program_matches_reference_evaluator(seed, type2, and_):
    rng = np.random.default_rng(seed)
    system = make_random_system(rng, type2, and_)
    X = np.where(rng.random((300, 4)) < 0.05 * (seed % 2), np.nan, rng.random((300, 4)))
    with np.errstate(all="ignore"):
        degrees = [
            AntecedentEvaluator(system.context, X).evaluate(rule.antecedent, and_, "max")
            for rule in system.rules
        ]
    expected = np.array([d.reshape(-1, len(X)).mean(axis=0) for d in degrees]).T
    assert np.allclose(system.firing(X), expected, rtol=1e-9, atol=1e-300)
    assert np.allclose(system.firing(X[:50]), expected[:50], rtol=1e-9, atol=1e-300)


@pytest.mark.parametrize("used", range(5))
def test_sugeno_equals_weighted_mean_for_any_used_inputs(used):
    rng = np.random.default_rng(used)
    system = make_random_system(rng, False, "min")
    X, table = rng.random((600, 4)), rng.normal(size=(12, 5))
    table[:, 1 : 5 - used] = 0
    for index, (constant, *slopes) in enumerate(table):
        formula = system.output.equals(constant, dict(zip(system.inputs, slopes, strict=True)))
        system = system.update_rule(index, consequents=formula)
    X = X[system.covered(X)]
    expected = np.average(table[:, 0] + X @ table[:, 1:].T, axis=1, weights=system.firing(X))
    assert system.predict(X) == approx(expected)


def test_memory_does_not_grow_with_rows_times_conditions():
    system = make_gaussian_system(rules=30, inputs=400).with_set("x0", "cluster1", fw.Bell(0, 1, 2))
    X = sample_rows(make_gaussian_system(inputs=400), 2000)
    tracemalloc.start()
    system.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6  # all the rows at once would take 400 MB


@pytest.mark.parametrize("spread", [1, 40])
def test_gaussian_grid_matches_formula_far_from_centers(spread):
    a, b = (fw.Variable.even(name, (-1, 1), 3, shape="gaussian") for name in "ab")
    y, cells = fw.Variable("y"), list(itertools.product(a.sets, b.sets))
    rules = [(a[i] & b[j]).then(y.equals(k)) for k, (i, j) in enumerate(cells)]
    X = np.random.default_rng(0).uniform(-spread, spread, (600, 2))
    centers = [[a.sets[i].center, b.sets[j].center] for i, j in cells]
    logs = -0.5 * (((X[:, None] - centers) / a.sets["low"].sigma) ** 2).sum(axis=2)
    expected = softmax(logs, axis=1) @ np.arange(9)
    assert fw.FuzzySystem([a, b], y, rules, and_="product").predict(X) == approx(expected)
