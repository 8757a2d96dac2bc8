"""The numerical parts of the search, against direct computations."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from fuzzywidgets.learn.additive.conditions import ColumnSpec
from fuzzywidgets.learn.additive.knots import compute_knots, find_roundest_number
from fuzzywidgets.learn.additive.losses import Objective, compute_log_loss, compute_squared_error
from fuzzywidgets.learn.additive.points import fit_points
from fuzzywidgets.learn.additive.shape_basis import ShapeBasis
from fuzzywidgets.learn.additive.table import TrainingTable
from fuzzywidgets.learn.additive.training import sample_strata


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("low", "high", "center", "expected"),
    [(-1, 2, 1.3, 0), (93, 112, 104, 100), (0.243, 0.258, 0.247, 0.25), (1231, 1239, 1233, 1235)],
)
def test_find_roundest_number_minimizes_digits(low, high, center, expected):
    assert find_roundest_number(low, high, center) == expected


def test_knots_of_few_values_are_those_values():
    assert compute_knots(np.array([33.0, 8, 16, 16, 66]), np.ones(5)) == [8, 16, 33, 66]


def test_shape_basis_matches_direct_sums(rng):
    values = np.column_stack([rng.lognormal(size=300), rng.integers(4, size=300)])
    table = TrainingTable(
        values, [ColumnSpec()] * 2, np.zeros((0, 300)), np.arange(300), np.ones(300)
    )
    basis, weights = ShapeBasis(table), rng.random((2, 300), np.float32)
    sums, squares = basis.compute_moments(weights)
    for index, shape in np.argwhere(np.isfinite(basis.corner_counts)):
        degrees = table.get_membership(basis.get_condition(index, shape))
        assert sums[index, shape] == pytest.approx(weights @ degrees, abs=1e-3)
        assert squares[index, shape] == pytest.approx(weights @ degrees**2, abs=1e-3)


@pytest.mark.parametrize("class_count", [2, 4])
def test_fit_points_matches_logistic_regression(class_count, rng):
    firing = np.vstack([np.ones(500), rng.random((3, 500))], dtype=np.float32)
    scores = rng.normal(0, 2, (class_count, 4)) @ firing + rng.gumbel(size=(class_count, 500))
    y, weights = scores.argmax(axis=0), rng.uniform(0.5, 2, 500)
    targets = np.eye(class_count)[int(class_count == 2) :, y]
    objective = Objective(compute_log_loss, targets, weights, np.zeros((1, 1)))
    start, ridge = np.zeros((len(targets), 4)), np.array([1e-6, 0.5, 0.5, 0.5])
    points, _ = fit_points(objective, firing, start, ridge, np.zeros(4), 1e-6)
    expected = LogisticRegression(C=2, tol=1e-8).fit(firing[1:].T.astype(float), y, weights)
    assert points[:, 1:] == pytest.approx(expected.coef_, abs=0.02)


def test_fit_points_with_signs_matches_nonnegative_least_squares(rng):
    firing = np.vstack([np.ones(200), rng.random((4, 200))], dtype=np.float32)
    y = np.array([-3, 2, -1, 0.5, -2]) @ firing + rng.normal(0, 0.1, 200)
    objective = Objective(compute_squared_error, y[None], np.ones(200), np.zeros((1, 1)))
    signs = np.array([0, 1, 1, 1, 1])
    points, _ = fit_points(objective, firing, np.zeros((1, 5)), np.zeros(5), signs, 1e-9)
    expected = LinearRegression(positive=True).fit(firing[1:].T, y)
    assert points[0] == pytest.approx([expected.intercept_, *expected.coef_], abs=1e-3)


def test_sample_strata_cuts_only_large_strata(rng):
    strata = np.repeat([0, 1, 3], [1000, 20, 200])
    indices, rates = sample_strata(strata, 4, 220, rng)
    assert np.bincount(strata[indices]).tolist() == [100, 20, 0, 100]
    assert rates.tolist() == [0.1, 1, 1, 0.5]
