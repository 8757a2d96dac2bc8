import numpy as np
import pandas as pd
import polars as pl
import pytest
from dask.distributed import Client
from joblib import parallel_config
from sklearn.model_selection import cross_val_score

import fuzzywidgets as fw

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.uniform(size=(200, 3)), columns=["noise", "signal", "more noise"])
y = pd.Series(np.where(X["signal"] > 0.5, "yes", "no"), name="answer")
model = fw.GeneticRuleClassifier(n_rules=4, n_generations=3, random_state=0)


def test_rule_stability_ranks_signal_first_with_high_confidence():
    stability = fw.studies.rule_stability(model, X, y, 8)
    assert next(stability.variables.rows()) == {"variable": "signal", "share": 1}
    assert stability.variables["share"][1:].max() <= 0.5
    top = next(stability.rules.rows())
    assert top["rule"].startswith("IF signal IS") and top["share"] > 1 / 8
    assert 0.7 < top["confidence_low"] <= top["confidence"] <= top["confidence_high"] <= 1 + 1e-9
    assert not hasattr(model, "system_")


def test_rule_stability_reports_confidence_for_binned_target():
    stability = fw.studies.rule_stability(model, X, pd.cut(X["signal"], [0, 0.5, 1]), 3)
    assert stability.rules["confidence"][0] > 0.7


def test_rule_stability_omits_confidence_for_polars_regressor():
    regressor = fw.GeneticRuleRegressor(n_rules=4, n_generations=2)
    table = pl.from_pandas(X)
    stability = fw.studies.rule_stability(regressor, table, table["signal"] * 2, 3)
    assert list(stability.rules) == ["rule", "share", "support", "support_low", "support_high"]
    assert stability.variables.where(variable="signal")["share"] == 1


def test_rule_stability_omits_otherwise():
    stability = fw.studies.rule_stability(model, X, y, 3)
    assert all("OTHERWISE" in str(system) for system in stability.systems)
    assert all(rule.startswith("IF ") and "OTHER" not in rule for rule in stability.rules["rule"])


@pytest.mark.parametrize("estimator", [fw.ANFISRegressor(), fw.AdditiveRuleRegressor()])
def test_rule_stability_rejects_non_genetic_model(estimator):
    with pytest.raises(ValueError, match="genetic"):
        fw.studies.rule_stability(estimator, X, X["signal"])


def test_dask_backend_matches_serial_results():
    def run_studies(n_jobs):
        return (
            fw.studies.rule_stability(model, X, y, 3, n_jobs=n_jobs).systems,
            fw.studies.noise_study(levels=[0.1], n_seeds=2, n_jobs=n_jobs)
            .runs["rmse"]
            .round(9)
            .tolist(),
            cross_val_score(model, X, y, cv=2, n_jobs=n_jobs).tolist(),
        )

    cluster_options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with Client(**cluster_options), parallel_config(backend="dask"):
        on_cluster = run_studies(-1)
    assert on_cluster == run_studies(None)


@pytest.mark.parametrize("orient", ["list", "records"])
def test_rule_stability_accepts_mapping_and_records(orient):
    expected = fw.studies.rule_stability(model, X, y, 2)
    assert fw.studies.rule_stability(model, X.to_dict(orient), y, 2).systems == expected.systems
