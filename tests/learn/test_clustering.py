"""Clustering finds separated groups, and returns no more clusters than distinct rows."""

import numpy as np
import pytest
from pytest import approx

from fuzzywidgets.learn.sugeno.clustering import fit_fuzzy_c_means, fit_k_means
from fuzzywidgets.learn.sugeno.samples import Samples

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.parametrize("fit_clusters", [fit_k_means, fit_fuzzy_c_means]),
]
CENTERS = np.array([[-1.5, 1.0], [0.0, -1.0], [1.5, 0.5]])


def create_samples(X):
    return Samples(X, np.zeros(len(X)), np.ones(len(X)), np.arange(len(X)))


def test_clustering_recovers_separated_groups(fit_clusters):
    rng = np.random.RandomState(0)
    X = CENTERS.repeat(300, axis=0) + rng.normal(0, 0.1, (900, 2))
    centers, deviations = fit_clusters(create_samples(X), 3, rng)
    assert centers == approx(CENTERS, abs=0.02)
    assert deviations == approx(np.full((3, 2), 0.1), abs=0.02)


@pytest.mark.parametrize("copy_count", [1, 20])
def test_cluster_count_is_limited_to_distinct_rows(fit_clusters, copy_count):
    centers, _ = fit_clusters(
        create_samples(CENTERS.repeat(copy_count, axis=0)), 8, np.random.RandomState(0)
    )
    assert centers == approx(CENTERS, abs=1e-6)
