"""Evaluations that reuse cached firing, against `FuzzySystem.evaluate` and `fire`."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.analysis.dataset import Dataset
from fuzzywidgets.analysis.evaluation import Evaluation
from fuzzywidgets.core import engine, firing_cache, operators
from fuzzywidgets.core.firing_cache import FiringCache
from fuzzywidgets.core.inference import type_reduction
from fuzzywidgets.core.inference.moments import MomentTable
from fuzzywidgets.core.inference.type_reduction import compute_interval
from fuzzywidgets.core.membership.base import Shape
from tests.core.chains import ACTIVATIONS, make_loan
from tests.core.systems import EVERY_KIND, make_gaussian_system, make_tipper, sample_rows

SYSTEMS = {
    **EVERY_KIND,
    "summed cuts": make_tipper().with_output(aggregation="sum"),  # They are a view of the firing.
    "chain": make_loan(),
    "activations": fw.parse(ACTIVATIONS),
    "htsk": make_gaussian_system(8, 3, normalization="htsk", temperature=2),
    "logtsk": make_gaussian_system(8, 3, normalization="log"),
    "interval": make_gaussian_system(8, 3, delta=0.3),
    "wide classes": make_gaussian_system(6, 90, 3),
    "underflow": make_gaussian_system(3, 400),
}


def make_random_edit(system, rng):
    rule = int(rng.integers(len(system.rules)))
    numeric = [v for v in system.inputs.values() if v.sets and not v.levels]
    variable = numeric[rng.integers(len(numeric))]
    name, width = str(rng.choice(list(variable.sets))), np.ptp(variable.range)
    a, b, c = np.sort(rng.uniform(*variable.range, 3))
    consequents = system.rules[rule if system.is_chained else rule - 1].consequents
    edits = [
        lambda: system.update_rule(rule, weight=rng.uniform(0, 1)),
        lambda: system.update_rule(rule, enabled=not system.rule_base.enabled[rule]),
        lambda: system.with_set(variable.name, name, fw.Gaussian(b, width * rng.uniform(0.002, 1))),
        lambda: system.with_set(variable.name, name, fw.Triangle(a, b, c)),
        lambda: system.with_variable(replace(variable, clamp=not variable.clamp)),
        lambda: system.with_rule(rule, replace(system.rules[rule], consequents=consequents)),
        lambda: system.with_variable(replace(variable, range=(a, c))),
        lambda: system.without_rule(rule) if len(system.rules) > 2 else system,
        lambda: system.replace(temperature=rng.uniform(1, 3)) if system.logarithmic else system,
    ]
    if len(system.inputs) < 50:  # Expression trees of a wide system are slow.
        edits += [
            lambda: system.add_rule(replace(system.rules[rule], weight=0.5)),
            lambda: system if system.is_chained else system.replace(rules=system.rules[::-1]),
        ]
    return edits[rng.integers(len(edits))]()


def make_dataset(system, rng):
    """Return 700 rows, of which a few are far outside the ranges or have a missing value."""
    low, high = system.rule_base.ranges.T
    X = rng.uniform(low, high, (700, len(low))).astype(object)
    X[:20] += 30 * (high - low)
    for name, levels in system.schema.levels.items():
        X[:, system.schema.indices[name]] = rng.choice(levels, len(X))
    X[20:30, 0] = None
    is_classifier = len(system.outputs) == 1 and system.output.levels
    y = rng.choice(system.output.levels, len(X)) if is_classifier else None
    return Dataset.read(system, X, y)


def assert_matches_full_evaluation(evaluation):
    system, encoded = evaluation.system, evaluation.data.encoded
    for name, expected in system.evaluate(encoded).items():
        # Shares from logarithms, and results that start from a memo, differ by round-off.
        is_exact = not system.logarithmic and expected.output.kind in ("vote", "additive")
        tolerance = 0 if is_exact and not system.is_chained else 1e-9
        for actual_field, field in zip(evaluation.results[name][1:], expected[1:], strict=True):
            if field is not None:
                np.testing.assert_allclose(actual_field, field, rtol=tolerance, atol=tolerance)
    firing, statistics = system.fire(encoded), evaluation.rule_statistics
    support = system.context.to_midpoints(firing).mean(axis=1)
    np.testing.assert_allclose(statistics["support"], support, rtol=1e-9, atol=1e-300)
    fired = system.context.find_fired_rules(firing)
    np.testing.assert_array_equal(evaluation.compute_coverage().fired_rules, fired)
    np.testing.assert_allclose(
        list(statistics.values()),
        list(Evaluation(system, evaluation.data).rule_statistics.values()),
        rtol=1e-9,
        atol=1e-300,
    )


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_random_edits_and_jumps_match_full_evaluation(name, monkeypatch):
    monkeypatch.setattr(engine, "_MAX_BLOCK_SIZE", 300)  # two large blocks and a small one
    monkeypatch.setattr(operators, "_MIN_IN_PLACE_ROWS", 300)
    system, rng, cache = SYSTEMS[name], np.random.default_rng(len(name)), FiringCache()
    data = make_dataset(system, rng)
    evaluations = [Evaluation(system, data, cache)]
    for _ in range(14):
        system = evaluations[rng.integers(len(evaluations)) if rng.random() < 0.2 else -1].system
        evaluations.append(Evaluation(make_random_edit(system, rng), data, cache))
    for evaluation in evaluations:  # at the end, since the cache must not overwrite a result
        assert_matches_full_evaluation(evaluation)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_edit_evaluates_only_changed_set(monkeypatch):
    system, cache, evaluated = make_tipper(), FiringCache(), []
    data = make_dataset(system, np.random.default_rng(0))
    Evaluation(system, data, cache)
    compute_degrees, triangle = Shape.compute_degrees, fw.Triangle(0, 1, 4)

    def record_call(shape, x, alphas):
        evaluated.extend([shape] * (len(x) == len(data)))
        return compute_degrees(shape, x, alphas)

    monkeypatch.setattr(Shape, "compute_degrees", record_call)
    first, _ = system.rules[0].conditions
    Evaluation(system.with_set(first.variable, first.set, triangle), data, cache)
    assert evaluated == [triangle]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_interrupted_update_does_not_affect_next_evaluation(monkeypatch):
    system, cache = make_gaussian_system(), FiringCache()
    data = make_dataset(system, np.random.default_rng(0))
    Evaluation(system, data, cache)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(firing_cache, "_add_activity", Mock(side_effect=KeyboardInterrupt))
        Evaluation(system.with_set("x0", "cluster2", fw.Gaussian(0, 1)), data, cache)
    assert_matches_full_evaluation(Evaluation(system, data, cache))


@pytest.mark.parametrize("ufunc", [np.add, np.maximum])
def test_weighted_reduction_of_many_rows_equals_reduction_of_products(ufunc):
    rng, reducer = np.random.default_rng(0), operators.GroupReducer([[3, 0, 4], [1], [2, 5]])
    values, weights = rng.random((1, 2, 6, 2500)), rng.random((6, 1))
    expected = reducer.reduce(ufunc, values * weights)
    np.testing.assert_array_equal(reducer.reduce(ufunc, values, weights), expected)


@pytest.mark.parametrize("exponent_range", [1, 30, 250])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_iterated_karnik_mendel_matches_exhaustive_switch_points(
    exponent_range, offset, monkeypatch
):
    monkeypatch.setattr(type_reduction, "_MIN_ITERATED_VALUES", 12 * 600)
    rng, alphas = np.random.default_rng(0), np.array([0.5, 1])
    values = offset + rng.normal(size=(12, 600)).round(1)  # with ties and zeros
    weights = 10 ** -rng.uniform(0, exponent_range, (2, 2, 12, 600))
    weights *= rng.random(weights.shape) < np.linspace(0, 1.2, 600)
    weights.sort(axis=1)
    with np.errstate(all="ignore"):
        actual = compute_interval(values, weights, alphas)
        blocks = (slice(start, start + 100) for start in range(0, 600, 100))
        expected = [compute_interval(values[:, s], weights[..., s], alphas) for s in blocks]
    np.testing.assert_allclose(actual, np.concatenate(expected), rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("implication", ["min", "product"])
@pytest.mark.parametrize("defuzzifier", ["mom", "som", "lom"])
def test_tabulated_maxima_match_aggregated_curves(implication, defuzzifier):
    system = make_tipper().with_output(implication=implication, defuzzifier=defuzzifier)
    first, second, _ = system.output.sets
    sets = {first: fw.Scaled(fw.Trapezoid(0, 2, 6, 14), 0.6), second: fw.Gaussian(15, 3)}
    system = system.with_sets(system.output.name, sets)
    X = sample_rows(system, 60).round()  # so that cuts tie
    X[0] = np.nan
    expected = [system.evaluate(row[None])[system.output.name].values[0] for row in X]
    np.testing.assert_allclose(system.evaluate(X)[system.output.name].values, expected, 1e-12)


def test_binned_moment_table_matches_linear_interpolation():
    rng = np.random.default_rng(0)
    heights = np.unique([0, *rng.random(100) ** 3 * 0.8])
    moments = np.cumsum([0, *np.diff(heights) * (rng.random(100) + 1j * rng.normal(size=100))])
    levels = np.concatenate([rng.random(5000) ** 4, heights[1:], [1e-300, 1, 7]])
    expected = np.interp(levels, heights, moments)
    np.testing.assert_allclose(MomentTable(heights, moments).interpolate(levels), expected, 1e-12)
