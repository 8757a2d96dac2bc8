"""`FuzzyCMeans` and `SubtractiveClustering`, against values derived by hand and scikit-fuzzy."""

import math

import numpy as np
import pandas as pd
import pytest
import skfuzzy
from pytest import approx
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from fuzzywidgets import FuzzyCMeans, SubtractiveClustering
from fuzzywidgets.theory.distances import RowDistances
from fuzzywidgets.theory.validity import compute_validity

IRIS = load_iris().data


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([FuzzyCMeans(), SubtractiveClustering()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_one_iteration_matches_hand_calculation():
    # From centers 0 and 4, the rows' memberships in the first cluster are 1, 0.9 and 0.
    model = FuzzyCMeans(2, init=[[0], [4]], max_iter=1, tol=0).fit([[0], [1], [4]])
    assert model.cluster_centers_[:, 0] == approx([0.81 / 1.81, 4.01 / 1.01])


def test_validity_indices_match_hand_calculation():
    table, centers = RowDistances(np.array([[0.0], [1], [4]])), np.array([[0.0], [4]])
    indices = compute_validity(table, np.ones(3), centers, 2)
    entropy = -(0.9 * math.log(0.9) + 0.1 * math.log(0.1)) / 3
    fukuyama_sugeno = 0.9 - 1.81 * (5 / 3) ** 2 - 1.01 * (7 / 3) ** 2
    assert indices == approx((0.9, 0.94, 0.88, entropy, 0.9 / 3 / 16, fukuyama_sugeno))


@pytest.mark.parametrize("m", [1.2, 2, 3.5])
def test_c_means_matches_scikit_fuzzy(m):
    centers, memberships, _, _, objectives, _, coefficient = skfuzzy.cmeans(
        IRIS.T, 3, m, 1e-10, 1000, seed=0
    )
    model = FuzzyCMeans(3, m, n_init=3, tol=1e-10, random_state=0).fit(IRIS)
    actual, expected = model.cluster_centers_[:, 0].argsort(), centers[:, 0].argsort()
    assert model.cluster_centers_[actual] == approx(centers[expected])
    assert model.memberships_.T[actual] == approx(memberships[expected], abs=1e-7)
    assert model.validity_[:2] == approx((objectives[-1], coefficient))
    assert model.score(IRIS) == approx(-objectives[-1])


def test_xie_beni_selects_the_number_of_blobs():
    X, _ = make_blobs(20_000, centers=[[0, 0], [9, 0], [0, 9], [9, 12]], random_state=0)
    models = {count: FuzzyCMeans(count, random_state=0).fit(X) for count in (2, 3, 4)}
    assert min(models, key=lambda count: models[count].validity_.xie_beni) == 4
    assert np.bincount(models[4].labels_) == approx([5000] * 4, abs=3)


@pytest.mark.parametrize(("scale", "offset"), [(1e-60, 0), (1e60, 0), (1, 1e9)])
def test_memberships_do_not_depend_on_units(scale, offset):
    expected = FuzzyCMeans(random_state=0).fit(IRIS).memberships_
    actual = FuzzyCMeans(random_state=0).fit(IRIS * scale + offset).memberships_
    assert np.sort(actual) == approx(np.sort(expected), abs=1e-4)


def test_outlier_does_not_change_other_memberships():
    model = FuzzyCMeans(random_state=0).fit(IRIS)
    assert model.predict_proba([*IRIS, [1e12] * 4])[:-1] == approx(model.memberships_)
    assert model.predict_proba(model.cluster_centers_) == approx(np.eye(3))


def test_coincident_centers_warn_and_auto_fuzzifier_separates_them():
    X = load_digits().data[:500]
    with pytest.warns(ConvergenceWarning, match="centres coincide"):
        FuzzyCMeans(10, 2, random_state=0).fit(X)
    assert FuzzyCMeans(10, "auto", random_state=0).fit(X).validity_.partition_coefficient > 0.8


@pytest.mark.filterwarnings("error")
def test_default_fuzzifier_is_2_unless_centers_coincide():
    assert FuzzyCMeans(random_state=0).fit(IRIS).m_ == 2
    model = FuzzyCMeans(10, random_state=0).fit(load_digits().data[:500])
    assert model.m_ == 1 + 3 / 64
    assert model.validity_.partition_coefficient > 0.8


def test_subtractive_radius_series_matches_columns_by_label():
    table = load_iris(as_frame=True).data
    radius = pd.Series([0.3, 0.4, 0.5, 0.6], table.columns)
    sigmas = SubtractiveClustering(radius[::-1]).fit(table).sigmas_
    assert sigmas == approx(radius.to_numpy() * np.ptp(IRIS, axis=0) / math.sqrt(8))


def test_subtractive_clustering_matches_hand_calculation():
    # Potentials are 3 at 0, and 1 at 10: a ratio of 1/3, accepted since it is 2 radii away.
    X = [[0], [0], [0], [10]]
    model = SubtractiveClustering(0.5).fit(X)
    assert model.cluster_centers_.tolist() == [[0], [10]]
    assert model.sigmas_ == approx([5 / math.sqrt(8)])
    assert model.memberships_[0] == approx([1, math.exp(-16)])
    assert len(SubtractiveClustering(0.5, reject_ratio=0.4).fit(X).cluster_centers_) == 1
    assert len(SubtractiveClustering(0.5).fit(X, sample_weight=[3, 3, 3, 1]).cluster_centers_) == 1


def test_subtractive_clustering_rejects_a_weak_row_near_a_center():
    # The row at 3 keeps about 0.2 of the first potential, and is 0.6 radii away: a sum below 1.
    model = SubtractiveClustering(0.5).fit([[0], [3], [10]], sample_weight=[10, 4, 10])
    assert model.cluster_centers_.tolist() == [[0], [10]]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (FuzzyCMeans(m=1), r"m must be a number in \(1, 100\)"),
        (FuzzyCMeans(151), "n_clusters is 151"),
        (FuzzyCMeans(init=[[1, 2]]), r"init must have shape \(3, 4\)"),
        (SubtractiveClustering(0), "radius must be a number > 0"),
        (SubtractiveClustering([0.5, 0.5]), "X has 4 columns"),
        (SubtractiveClustering(reject_ratio=0.7), "reject_ratio must be"),
    ],
)
def test_invalid_parameter_is_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(IRIS)
