"""With default parameters, the Sugeno learners generalize on data that is easy to overfit."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1

import fuzzywidgets as fw
from fuzzywidgets.learn.duplicates import group_duplicate_rows

REGRESSORS = [fw.ANFISRegressor, fw.IntervalTSKRegressor, fw.LogTSKRegressor, fw.TSKRegressor]
rng = np.random.default_rng(0)
X = rng.normal(size=(1000, 3))
y = np.sin(2 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.1, 1000)


@pytest.mark.parametrize("learner", REGRESSORS)
@pytest.mark.parametrize("row_count", [15, 30])
def test_fit_does_not_overfit_small_noise_dataset(learner, row_count):
    def compute_test_score(seed):
        table = np.random.default_rng(seed).normal(size=(500, 7))
        X, y = table[:, 1:], table[:, 0]
        return (
            learner(random_state=0)
            .fit(X[:row_count], y[:row_count])
            .score(X[row_count:], y[row_count:])
        )

    assert np.median(list(map(compute_test_score, range(5)))) > -0.25


@pytest.mark.parametrize("learner", REGRESSORS)
def test_fit_does_not_overfit_duplicate_rows(learner):
    noisy = y + np.random.default_rng(1).normal(0, 0.5, 1000)
    once, tenfold = (
        learner(random_state=0).fit(X[:70].repeat(k, 0), noisy[:70].repeat(k)).score(X, y)
        for k in (1, 10)
    )
    assert tenfold > once - 0.15


def test_group_duplicate_rows_ignores_discrete_inputs():
    assert group_duplicate_rows(X[[*range(12), 3, 0]]).tolist() == [*range(12), 3, 0]
    bits = (X > 0).astype(float)
    assert (
        group_duplicate_rows(bits).tolist()
        == group_duplicate_rows(X).tolist()
        == list(range(len(X)))
    )
    parity = bits.sum(axis=1) % 2
    assert fw.ANFISRegressor(random_state=0).fit(bits, parity).score(bits, parity) > 0.99


@pytest.mark.parametrize("learner", [fw.ANFISRegressor, fw.LogTSKRegressor])
@pytest.mark.parametrize("seed", [10, 11])
def test_fit_learns_nonlinearity_in_heavy_tailed_inputs(learner, seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 2, (1000, 3))
    y = np.log(X[:, 0]) + np.tanh(X[:, 1]) + rng.normal(0, 0.3, 1000)
    assert learner(random_state=0).fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.6


@pytest.mark.parametrize("seed", [0, 1])
def test_fit_detects_heavy_tail_on_small_dataset(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 1, (8, 600, 3))
    y = np.log(X[..., 0]) + np.tanh(X[..., 1]) + rng.normal(0, 0.4, (8, 600))
    model = fw.ANFISRegressor(random_state=0)
    scores = [
        model.fit(a[:100], b[:100]).score(a[100:], b[100:]) for a, b in zip(X, y, strict=True)
    ]
    assert min(scores) > 0


@pytest.mark.parametrize("learner", [fw.ANFISRegressor, fw.TSKRegressor, fw.LogTSKClassifier])
def test_fit_tolerates_missing_value_sentinel(learner):
    X_sentinel, target = X[:700].copy(), y > 0 if learner is fw.LogTSKClassifier else y
    X_sentinel[::100, 1] = -9999
    assert learner(random_state=0).fit(X_sentinel, target[:700]).score(X[700:], target[700:]) > 0.9


@pytest.mark.parametrize("learner", [*REGRESSORS, fw.TSKClassifier, fw.LogTSKClassifier])
@pytest.mark.parametrize("is_relevant", [False, True])
def test_fit_learns_numeric_inputs_beside_one_hot_columns(learner, is_relevant):
    levels = np.eye(5)[np.random.default_rng(0).integers(5, size=1000)]
    table = np.column_stack([X, levels])
    target = X[:, 0] * (4 * levels[:, 0] - 1 if is_relevant else X[:, 1])
    target = target if learner in REGRESSORS else target > 0
    model = learner(random_state=0).fit(table[:700], target[:700])
    assert model.score(table[700:], target[700:]) > 0.8


def test_default_sigma_scale_beats_1_with_many_inputs():
    X, y = make_friedman1(3000, noise=0.5, random_state=0)

    def compute_mean_score(sigma_scale):
        models = [
            fw.IntervalTSKRegressor(sigma_scale=sigma_scale, random_state=s) for s in range(10)
        ]
        return np.mean([m.fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) for m in models])

    assert compute_mean_score(None) > max(compute_mean_score(1), 0.92)
