"""The probabilities of learned and refitted vote systems."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import cross_val_predict

import fuzzywidgets as fw
from fuzzywidgets.learn.genetic.calibration import calibrate_system
from fuzzywidgets.learn.sample import read_sample
from tests.learn.genetic.datasets import BACKENDS, LABELS, X, make_classifier, make_noisy_dataset

TRAIN_X, TRAIN_Y, _ = make_noisy_dataset(2000)
TEST_X, TEST_Y, TRUE_PROBABILITIES = make_noisy_dataset(20_000, seed=1)


def compute_skill(y, probabilities):
    """Return the share of the constant prediction's log loss that `probabilities` remove."""
    priors = np.unique(y, return_counts=True)[1] / len(y)
    return 1 - log_loss(y, probabilities) / -(priors @ np.log(priors))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("aggregation", ["max", "sum"])
def test_probabilities_match_held_out_frequencies(aggregation, backend):
    model = make_classifier(aggregation=aggregation, **backend).fit(TRAIN_X, TRAIN_Y)
    probabilities = model.predict_proba(TEST_X)[:, 1]
    for rows in np.array_split(probabilities.argsort(), 5):
        assert probabilities[rows].mean() == pytest.approx(TEST_Y[rows].mean(), abs=0.06)
    assert compute_skill(TEST_Y, probabilities) > 0.8 * compute_skill(TEST_Y, TRUE_PROBABILITIES)
    assert roc_auc_score(TEST_Y, probabilities) > roc_auc_score(TEST_Y, TRUE_PROBABILITIES) - 0.03


def test_probabilities_on_separable_small_dataset_are_not_extreme():
    inputs, y = load_wine(return_X_y=True)
    probabilities = cross_val_predict(make_classifier(), inputs, y, method="predict_proba")
    assert compute_skill(y, probabilities) > 0.75
    assert probabilities.min() > 0


def test_constant_inputs_give_class_priors():
    y = np.repeat([0, 1], [110, 90])
    model = make_classifier().fit(np.ones((200, 1)), y)
    np.testing.assert_allclose(model.predict_proba([[1]]), [[0.55, 0.45]], atol=0.01)


def test_every_pareto_and_progress_system_is_calibrated():
    systems = []

    def collect_systems(progress):
        systems.extend([progress.system, *(solution.system for solution in progress.front)])

    model = make_classifier(algorithm="nsga2", callback=collect_systems).fit(TRAIN_X, TRAIN_Y)
    for system in (*systems, *(solution.system for solution in model.pareto_front_)):
        assert not system.output.calibration.stale
        assert compute_skill(TEST_Y, system.predict_proba(TEST_X)) > 0.03


def test_calibration_recovers_known_map_from_thinned_weighted_rows():
    x = fw.Variable.even("x", (0, 1), ["low", "high"])
    output = fw.Output.categorical("y", [0, 1])
    system = fw.FuzzySystem([x], output, [x["low"].then(output[0]), x["high"].then(output[1])])
    values = np.linspace(0, 1, 30_000)[:, None]
    expected = 1 / (1 + np.exp(4 - 5 * values[:, 0]))
    weights = np.concatenate([1 - expected, expected])
    sample = read_sample(np.vstack([values, values]), np.repeat([0, 1], len(values)), weights)
    actual = calibrate_system(system, sample).predict_proba(values)[:, 1]
    np.testing.assert_allclose(actual, expected, atol=2e-3)


def test_refit_weights_refits_stale_calibration_to_new_base_rate():
    system = make_classifier().fit(TRAIN_X, TRAIN_Y).system_.update_rule(0, weight=0.05)
    assert system.output.calibration.stale
    rows = (TEST_Y == 1) | (np.arange(len(TEST_Y)) % 4 == 0)
    refitted = fw.refit_weights(system, TEST_X[rows], TEST_Y[rows])
    assert not refitted.output.calibration.stale
    mean = refitted.predict_proba(TEST_X[rows])[:, 1].mean()
    assert mean == pytest.approx(TEST_Y[rows].mean(), abs=0.01)


def test_refit_weights_calibrates_class_without_rows():
    system, rows = make_classifier().fit(X, LABELS).system_, LABELS != "many"
    probabilities = fw.refit_weights(system, X[rows], LABELS[rows]).predict_proba(X[rows])
    assert probabilities[:, system.output.levels.index("many")].mean() < 0.05


def test_refit_weights_adds_no_calibration():
    system = make_classifier().fit(X, LABELS).system_.with_output(calibration=None)
    assert fw.refit_weights(system, X, LABELS).output.calibration is None
