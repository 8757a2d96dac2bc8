"""Factories of datasets, models and workbenches for the workbench and widget tests."""

import numpy as np
import pandas as pd

import fuzzywidgets as fw
from tests.core.systems import sample_rows

XSS_PAYLOAD = "<img src=x onerror=alert(1)>"


def make_labelled_rows(system, row_count=80):
    """Return random rows, and the system's predictions with noise as targets."""
    X, rng = sample_rows(system, row_count), np.random.default_rng(1)
    outcome = system.evaluate(system.encode(X))[system.output.name]
    if system.output.levels:
        random_labels = rng.integers(len(system.output.levels), size=row_count)
        return X, system.output.level_array[
            np.where(rng.random(row_count) < 0.8, outcome.values, random_labels)
        ]
    return X, np.nan_to_num(outcome.values) + rng.normal(size=row_count)


def create_workbench(system, row_count=80):
    return fw.Workbench(system, *make_labelled_rows(system, row_count))


def make_two_class_data(row_count=120, names=("a", "b"), labels=("no", "yes")):
    """Return a data frame and a target with two overlapping classes."""
    rng = np.random.default_rng(row_count)
    X = pd.DataFrame(rng.normal(size=(row_count, 2)), columns=list(names))
    noisy = X.sum(axis=1) + rng.normal(0, 0.5, row_count)
    return X, pd.Series(np.where(noisy > 0, labels[1], labels[0]), name="label")


def fit_pareto_classifier(X, y):
    """Return a small fitted classifier that has a Pareto front."""
    model = fw.GeneticRuleClassifier(algorithm="nsga2", n_rules=6, n_generations=3, random_state=0)
    return model.fit(X, y)


def create_xss_workbench():
    """Return a workbench in which every name contains markup."""
    X, y = make_two_class_data(
        names=(XSS_PAYLOAD, "</script>$a$%{x}"), labels=(f"{XSS_PAYLOAD} no", f"{XSS_PAYLOAD} yes")
    )
    workbench = fw.Workbench(
        fit_pareto_classifier(X[:80], y[:80].rename(f"{XSS_PAYLOAD} y")), X[80:], y[80:]
    )
    workbench.rename_set(XSS_PAYLOAD, "low", f"{XSS_PAYLOAD} low")
    workbench.annotate(1, XSS_PAYLOAD)
    workbench.point_at(XSS_PAYLOAD)
    workbench.select_row(0)
    return workbench
