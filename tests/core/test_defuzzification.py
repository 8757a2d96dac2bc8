"""The tabulated and iterated results for many rows against the aggregated curves of each row."""

from itertools import product

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.core.inference import type_reduction
from fuzzywidgets.core.inference.sorted_search import BinnedSearch
from tests.core.systems import convert_to_type2
from tests.core.test_inference import make_clipping_system, make_random_shape

PARTITIONS = {
    "triangles": list(fw.Variable.even("o", (0, 1), 5).sets.values()),
    "gaussians": [fw.Gaussian(center, 0.07) for center in (0.9, 0.1, 0.3, 0.6)],
    "gaps": [fw.Triangle(0, 0.1, 0.2), fw.Trapezoid(0.4, 0.4, 0.5, 0.6), fw.Ramp(0.8, 0.9)],
    "wide": [fw.Triangle(peak - 0.4, peak, peak + 0.4) for peak in (0.2, 0.4, 0.6, 0.8)],
    "low": [fw.PointList([(0, 0), (0.3, 0.5), (0.6, 0)]), fw.Trapezoid(0.4, 0.7, 0.8, 1)],
}
METHODS = {
    "centroid": lambda system: system,
    "bisector": lambda system: system.with_output(defuzzifier="bisector"),
    "karnik-mendel": convert_to_type2,
    "nie-tan": lambda system: convert_to_type2(system).with_output(reduction="nie-tan"),
    "planes": lambda system: convert_to_type2(system, fw.GeneralSet).replace(alpha_planes=2),
}


def sample_cuts(rng, curves, row_count=60):
    """Return levels with zeros, ties, tiny values and values above 1."""
    shape = *curves.degrees.shape[:3], row_count
    cuts = rng.uniform(-0.5, 1.2, shape).round(1).clip(0) * 10.0 ** -rng.choice([0, 0, 2], shape)
    cuts[..., 0], cuts[..., -1, :20] = 0, -0.0
    return np.sort(cuts * 10.0 ** -rng.choice([0, 0, 0, 30], row_count), axis=1)


def assert_batch_matches_single_rows(system, seed):
    curves = system.engine.models["o"].curves
    cuts = sample_cuts(np.random.default_rng(seed), curves)
    functions = [curves.defuzzify, *[curves.compute_interval] * system.is_type2]
    for function in functions:
        with np.errstate(all="ignore"):
            expected = np.concatenate([function(row) for row in np.split(cuts, 60, axis=-1)])
            actual = function(np.tile(cuts, 3))[:60]
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("implication", ["min", "product"])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("partition", PARTITIONS)
def test_partition_is_tabulated_and_matches_curves(partition, method, implication):
    system = METHODS[method](make_clipping_system(PARTITIONS[partition], implication=implication))
    assert system.engine.models["o"].curves.is_tabulated
    assert_batch_matches_single_rows(system, 0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(8))
def test_random_sets_match_curves(seed, method):
    rng = np.random.default_rng(seed)
    shapes = [make_random_shape(rng) for _ in range(rng.integers(1, 5))]
    system = make_clipping_system(shapes, implication=["min", "product"][seed % 2])
    assert_batch_matches_single_rows(METHODS[method](system), seed)


@pytest.mark.parametrize("gap", [0, 1e-16, 1e-9, 1e-3])
@pytest.mark.parametrize("implication", ["min", "product"])
def test_end_points_without_lower_weights_match_curves(implication, gap):
    """An end point is then the mean over one node, where running sums are least precise."""
    corners = [(0.05, 0.3 + gap), (0.3, 0.6), (0.6 - gap, 0.95)]
    shapes = [fw.Trapezoid(left, left, right, right) for left, right in corners]
    system = convert_to_type2(make_clipping_system(shapes, implication=implication))
    curves = system.engine.models["o"].curves
    cuts = np.zeros((1, 2, 3, 125))
    cuts[0, 1] = np.array(list(product([0, 1e-200, 1e-18, 0.3, 1], repeat=3))).T
    with np.errstate(all="ignore"):
        expected = np.concatenate([curves.compute_interval(row) for row in np.split(cuts, 125, -1)])
        np.testing.assert_allclose(curves.compute_interval(cuts), expected, atol=1e-9)


@pytest.mark.parametrize("row_count", [1, 6000])
def test_weight_near_underflow_gives_its_own_value(row_count):
    weights = np.tile([[[[0.0], [0.0]], [[1.0], [5e-324]]]], row_count)
    interval = type_reduction.compute_interval(np.array([[0.1], [0.6]]), weights, np.ones(1))
    assert interval[0] == pytest.approx([0.1, 0.6])


@pytest.mark.parametrize("guess", [0, 1e9, -1e9, np.nan])
def test_karnik_mendel_result_does_not_depend_on_the_guess(guess):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(12, 1000))
    weights = np.sort(rng.uniform(-2, 1, (1, 2, 12, 1000)).clip(0), axis=1)
    with np.errstate(invalid="ignore"):
        actual = type_reduction.compute_end_points(values, weights, np.full((2, 1000), guess))
        expected = type_reduction.compute_end_points(values[:, :300], weights[..., :300])
    np.testing.assert_allclose(np.array(actual)[..., :300], expected, atol=1e-12)


@pytest.mark.parametrize("size", [1, 2, 500])
def test_binned_search_matches_searchsorted(size):
    rng = np.random.default_rng(0)
    entries = np.sort(rng.random(size) ** 9)
    values = np.r_[rng.random(2000) ** 4, entries, np.nextafter(entries, 0), -1e300, 0, 1e300]
    with np.errstate(all="ignore"):
        counts = BinnedSearch(entries).count_entries(values)
    assert np.array_equal(counts, entries.searchsorted(values, "right"))
