"""The studies follow their stated protocols, and their statistics are correct."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from pytest import approx
from scipy.integrate import quad
from scipy.stats import wilcoxon

import fuzzywidgets as fw
from fuzzywidgets.studies.repeats import adjust_holm

studies = fw.studies


@pytest.fixture(scope="module")
def noise():
    return studies.noise_study()


def test_sine_split_has_documented_rows():
    X_train, X_test, y_train, y_test = studies.sine_split()
    assert (X_train.shape, X_test.shape) == ((168, 1), (72, 1))
    assert np.sort(np.r_[X_train, X_test][:, 0]) == approx(np.linspace(-np.pi, np.pi, 240))
    assert np.r_[y_train, y_test] == approx(np.sin(np.r_[X_train, X_test][:, 0]))


def test_mackey_glass_satisfies_differential_equation():
    x = studies.mackey_glass()
    assert x[:18] == approx(1.2 * np.exp(-0.1 * np.arange(18)))
    t = np.arange(100, 1100)
    slope = (8 * (x[t + 1] - x[t - 1]) - x[t + 2] + x[t - 2]) / 12
    assert slope == approx(0.2 * x[t - 17] / (1 + x[t - 17] ** 10) - 0.1 * x[t], abs=1e-3)
    X_train, X_test, y_train, y_test = studies.mackey_glass_split()
    assert (len(X_train), len(X_test)) == (500, 500)
    assert [*X_train[0], y_train[0], y_test[-1]] == approx(x[[100, 106, 112, 118, 124, 1123]])


@pytest.mark.parametrize("initial_value", [0.7, 1.2])
def test_mackey_glass_matches_quadrature_on_second_delay_interval(initial_value):
    def compute_integrand(s, t):  # x(s - 17) is an exponential decay for s in [17, 34]
        delayed = initial_value * np.exp(-0.1 * (s - 17))
        return np.exp(-0.1 * (t - s)) * 0.2 * delayed / (1 + delayed**10)

    expected = [
        initial_value * np.exp(-0.1 * t) + quad(compute_integrand, 17, t, args=(t,))[0]
        for t in range(17, 35)
    ]
    assert studies.mackey_glass(35, 17, initial_value)[17:] == approx(expected, abs=1e-9)
    series = studies.mackey_glass(125, initial_value=initial_value)
    assert studies.mackey_glass_split(initial_value).y_train[0] == series[124]


def test_noise_study_run_matches_manual_fit(noise):
    X_train, X_test, y_train, y_test = studies.sine_split()
    rng, sigma = np.random.default_rng(4), 0.3 * X_train.std()
    X_train, X_test = (X + rng.normal(0, sigma, X.shape) for X in (X_train, X_test))
    options = {"type-1": (0, 1), "type-2": (0.2, 1), "wide type-1": (0, 1.2)}
    for name, (delta, scale) in options.items():
        model = fw.IntervalTSKRegressor(6, delta, sigma_scale=scale, random_state=4)
        errors = model.fit(X_train, y_train).predict(X_test) - y_test
        (run,) = noise.runs.where(level=0.3, model=name, seed=4).rows()
        assert (run["rmse"], run["mae"]) == approx((np.mean(errors**2) ** 0.5, abs(errors).mean()))


def test_summary_and_tests_match_runs(noise):
    runs = pd.DataFrame(noise.runs)
    assert len(runs) == len(pl.DataFrame(noise.runs)) == 5 * 3 * 10
    groups = runs.groupby(["level", "model"])["mae"]
    assert noise.summary["mae_mean"] == approx(groups.mean().to_numpy())
    assert noise.summary["mae_sd"] == approx(groups.std().to_numpy())
    wide = runs.pivot(index=["level", "seed"], columns="model", values="rmse").loc[0.1]
    (test,) = noise.tests.where(metric="rmse", level=0.1, model="type-2", against="type-1").rows()
    assert test["p"] == approx(wilcoxon(wide["type-2"], wide["type-1"]).pvalue)
    assert test["difference"] == approx((wide["type-2"] - wide["type-1"]).mean())
    family = noise.tests.where(metric="rmse")
    assert family["p_holm"] == approx(adjust_holm(family["p"]))


def test_table_where_tolerates_rounding():
    study = studies.noise_study(levels=3 * 0.1, n_seeds=1)
    assert len(study.runs.where(level=0.3)["rmse"]) == 3


def test_adjust_holm_matches_manual_calculation():
    assert adjust_holm(np.array([0.04, 0.01, 0.03, 0.6])) == approx([0.09, 0.04, 0.09, 0.6])
    assert adjust_holm(np.array([0.6, 0.7])) == approx([1, 1])


def test_study_renders_figure_text_and_escaped_html(noise):
    figure = noise.figure("mae")
    assert [trace.name for trace in figure.data] == ["type-1", "type-2", "wide type-1"]
    assert list(figure.data[1].y) == noise.summary.where(model="type-2")["mae_mean"].tolist()
    assert "wide type-1" in repr(noise)
    assert "&lt;b&gt;" in studies.Table.of([{"<b>": 1}])._repr_html_()


def test_noise_study_on_custom_data_is_independent_of_n_jobs():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["a", "b"])
    arguments = {"X": table, "y": table["a"] ** 2, "levels": [0.1], "delta": 0, "n_seeds": 3}
    serial = studies.noise_study(**arguments)
    with parallel_config("threading"):
        parallel = studies.noise_study(**arguments, n_jobs=2)
    assert parallel.runs["rmse"] == approx(serial.runs["rmse"])
    assert set(serial.tests["p_holm"]) == {1}  # with delta 0 the models are the same


def test_delta_sweep_matches_noise_study(noise):
    sweep = studies.delta_sweep(deltas=[0, 0.2], level=0.1, n_seeds=2)
    expected = noise.runs.where(level=0.1)["rmse"][:6]
    assert sweep.runs.where(delta=0.2)["rmse"] == approx(expected)
    assert np.ptp(sweep.summary.where(delta=0)["rmse_mean"]) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": [[1], [2]]}, "both X and y"),
        ({"levels": []}, "values of level"),
        ({"levels": [-1]}, "noise level"),
        ({"n_seeds": 0}, "n_seeds"),
        ({"X": [["a"], ["b"]], "y": [1, 2]}, "categorical"),
    ],
)
def test_noise_study_rejects_invalid_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        studies.noise_study(**arguments)


def test_rule_weights_saturate_only_for_plain_tsk():
    low_dimensional, high_dimensional = (
        {name: studies.entropy(w) for name, w in studies.rule_weights(n).items()} for n in (2, 2000)
    )
    assert low_dimensional["TSK"] > 0.5 > 0.1 > high_dimensional["TSK"]
    assert min(high_dimensional["HTSK"], high_dimensional["LogTSK"]) > 0.99
    assert studies.entropy([[1, 0, 0, 0], [0.5, 0.5, 0, 0]]) == approx(0.25)


def test_saturation_study_saturates_only_for_plain_tsk():
    study = studies.saturation_study([5, 300], n_rules=5, n_rows=300, epochs=10, n_seeds=1)
    plain, htsk, log = study.summary.where(inputs=300)["entropy_mean"]
    assert plain < 0.1 < 0.6 < min(htsk, log)
    assert study.runs.where(inputs=300)["accuracy"].min() > 0.6
    axis = study.figure("accuracy").layout.xaxis
    assert axis.type == "log"
    assert axis.tickvals == tuple(np.unique(study.summary["inputs"]))
    assert [int(label.replace(",", "")) for label in axis.ticktext] == list(axis.tickvals)
