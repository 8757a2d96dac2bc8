"""The review's numbers, against scikit-learn and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics as sklearn_metrics
from sklearn.calibration import calibration_curve
from sklearn.inspection import partial_dependence

import fuzzywidgets as fw
from fuzzywidgets.analysis import metrics
from fuzzywidgets.analysis.dataset import Dataset
from fuzzywidgets.analysis.effects import InputEffects
from fuzzywidgets.analysis.scorers import Predictions, build_scorers
from fuzzywidgets.analysis.set_meanings import describe_set
from fuzzywidgets.analysis.subgroups import split_rows
from tests.core.systems import make_tipper, sample_rows

pytestmark = pytest.mark.filterwarnings("error")


def make_class_predictions(class_count):
    """Return targets and predictions, with tied probabilities and some of exactly 0."""
    rng = np.random.default_rng(0)
    target = rng.integers(class_count, size=400)
    masses = (
        rng.integers(0, 5, (400, class_count)) + np.eye(class_count)[target] * (target > 0)[:, None]
    )
    masses[:, -1] += 1
    probabilities = masses / masses.sum(axis=1, keepdims=True)
    return target, Predictions(probabilities.argmax(axis=1), probabilities)


def compute_scores(target, predictions, classes=(), costs=()):
    scorers = build_scorers(classes, costs).items()
    return {metric.name: scorer(target, predictions) for metric, scorer in scorers}


@pytest.mark.parametrize("classes", ["ab", "abcd"])
def test_class_scores_match_sklearn(classes):
    target, predictions = make_class_predictions(len(classes))
    predicted, probabilities = predictions
    costs, matrix = np.arange(len(classes)) + 2, sklearn_metrics.confusion_matrix(target, predicted)
    ranked = probabilities[:, 1] if len(classes) == 2 else probabilities
    expected = {
        "Macro F1": sklearn_metrics.f1_score(target, predicted, average="macro"),
        "Accuracy": sklearn_metrics.accuracy_score(target, predicted),
        "AUC": sklearn_metrics.roc_auc_score(target, ranked, multi_class="ovr"),
        "Log loss": sklearn_metrics.log_loss(target, probabilities),
        "Cost per row": (matrix.sum(axis=1) - matrix.diagonal()) @ costs / len(target),
    }
    if len(classes) == 2:
        f1_scores = sklearn_metrics.f1_score(target, predicted, average=None)
        expected |= dict(zip(["F1 of a", "F1 of b"], f1_scores, strict=True))
    assert compute_scores(target, predictions, classes, costs) == pytest.approx(expected)


def test_regression_scores_match_sklearn():
    target, noise = np.random.default_rng(0).normal(size=(2, 100))
    predicted = target + noise
    assert compute_scores(target, Predictions(predicted, np.empty((100, 0)))) == pytest.approx(
        {
            "RMSE": sklearn_metrics.root_mean_squared_error(target, predicted),
            "MAE": sklearn_metrics.mean_absolute_error(target, predicted),
            "R²": sklearn_metrics.r2_score(target, predicted),
        }
    )


def test_auc_of_one_class_is_nan():
    assert np.isnan(metrics.compute_auc(np.array([1, 1]), np.array([[0.2, 0.8], [0.6, 0.4]])))


def test_calibration_curve_matches_sklearn_and_wilson_interval():
    rng = np.random.default_rng(0)
    predicted = rng.random(500)
    observed = rng.random(500) < predicted**2
    curve = metrics.compute_calibration_curve(observed, predicted, 10)
    expected = calibration_curve(observed, predicted, n_bins=10, strategy="quantile")
    assert np.allclose([curve.observed, curve.predicted], expected)
    intervals = [binomtest(round(50 * p), 50).proportion_ci(method="wilson") for p in expected[0]]
    assert np.allclose(np.c_[curve.low, curve.high], intervals, atol=1e-4)


def test_effect_curve_matches_sklearn_partial_dependence():
    system = make_tipper()
    X = pd.DataFrame(sample_rows(system), columns=list(system.inputs))
    effects = InputEffects(system, "tip", Dataset.read(system, X))
    estimator = fw.Workbench(system).to_estimator()
    expected = partial_dependence(estimator, X, ["service"], grid_resolution=7, method="brute")
    grid = effects.build_grid("service")._replace(encoded=expected["grid_values"][0][:, None])
    assert np.allclose(effects.compute_curve("service", grid).T, expected["average"])


def test_importance_is_mean_absolute_change_and_zero_for_unused_input():
    system = fw.parse("""
        INPUT unused [0, 1]: low, high
        INPUT x [0, 1]: low, high
        OUTPUT y [0, 6]
        IF x IS low THEN y = 0
        IF x IS high THEN y = 6
    """)
    data = Dataset.read(system, np.random.default_rng(1).random((5000, 2)))
    importances = InputEffects(system, "y", data).importances
    # Two independent uniform values differ by 1/3 on average.
    assert list(importances.items()) == [("x", pytest.approx(2, rel=0.08)), ("unused", 0)]


def test_effects_vary_the_inputs_of_one_column_together():
    inputs = [
        fw.Variable.even(f"home = {level}", (0, 1), ["no", "yes"], encoding=encoding)
        for level in ("rent", "own")
        for encoding in [fw.Encoding(column="home", level=level, baseline="other")]
    ]
    y = fw.Output("y", (0, 9), kind="additive")
    rules = [inputs[0]["yes"].then(y.adds(2)), inputs[1]["yes"].then(y.adds(5))]
    system = fw.FuzzySystem(inputs, y, rules)
    effects = InputEffects(system, "y", Dataset.read(system, {"home": ["rent", "own", "other"]}))
    grid = effects.build_grid("home")
    assert list(effects.importances) == ["home"] and grid.values == ["other", "rent", "own"]
    assert effects.compute_curve("home", grid).ravel().tolist() == [0, 2, 5]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (np.array(["b", None, "a", "b"]), {"a": 1, "b": 2, "(missing)": 1}),
        (np.array([True, False, True]), {"False": 1, "True": 2}),
        (np.array([2.0, np.nan, 10.0]), {"2": 1, "10": 1, "(missing)": 1}),
        (
            np.arange(100).astype(object),
            {"under 25": 25, "25 to under 50": 25, "50 to under 75": 25, "75 and above": 25},
        ),
        (np.r_[np.zeros(80), 1:21], {"0 to under 1": 80, "1 and above": 20}),
        (
            np.datetime64("2020-01-01") + np.arange(40),
            {
                "under 2020-01-11": 10,
                "2020-01-11 to under 2020-01-21": 10,
                "2020-01-21 to under 2020-01-31": 10,
                "2020-01-31 and above": 10,
            },
        ),
        (np.array([f"{i % 30}@example.org" for i in range(90)], object), {"(30 rarer values)": 90}),
    ],
)
def test_split_rows_partitions_column(column, expected):
    groups = split_rows(column)
    assert {label: len(indices) for label, indices in groups} == expected
    assert sorted(np.concatenate([indices for _, indices in groups])) == list(range(len(column)))


@pytest.mark.parametrize(
    ("fuzzy_set", "options", "expected"),
    [
        (fw.Ramp(10, 20), {}, "above about 15"),
        (fw.Ramp(10, 20), {"is_negated": True}, "below about 15"),
        (fw.Ramp(10, 20), {"hedges": ["very"]}, "above about 17"),
        (fw.Trapezoid(0, 0, 2, 3), {}, "below about 2.5"),
        (fw.Trapezoid(2, 3, 1000, 1000), {}, "above about 2.5"),
        (fw.Triangle(20, 30, 50), {}, "about 25 to 40"),
        (fw.Triangle(20, 30, 50), {"is_negated": True}, "below about 25 or above about 40"),
        (fw.Triangle(500, 500.2, 500.4), {}, "about 500.1 to 500.3"),
        (fw.Scaled(fw.Gaussian(500, 10), 0.4), {}, "about 488 to 512"),
        (fw.Singleton(7), {}, "about 7"),
        (fw.Triangle(2000, 2001, 2002), {}, "no value in its range"),
    ],
)
def test_describe_set_gives_half_height_interval(fuzzy_set, options, expected):
    assert describe_set(fw.Variable("x", (0, 1000), {"a": fuzzy_set}), "a", **options) == expected


def test_describe_set_formats_dates():
    sets, encoding = {"late": fw.Ramp(18262, 18322)}, fw.Encoding(unit="date")
    variable = fw.Variable("start", (18000, 19000), sets, encoding=encoding)
    assert describe_set(variable, "late") == "after about 2020-01-31"
