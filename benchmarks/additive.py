"""Additive rule learning beside InterpretML's explainable boosting machine (EBM) with two bags.

The classification tables are those of the genetic benchmarks.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from sklearn import datasets
from sklearn.base import clone, is_classifier
from sklearn.metrics import log_loss

import fuzzywidgets as fw

from .genetic import FRIEDMAN_NOISE, Split, load_keel_folds
from .harness import Case

SMALL_DATASETS = ["german", "pima", "vehicle"]
LARGE_DATASETS = ["phoneme", "spambase"]
EBM_PARAMETERS = {"outer_bags": 2, "n_jobs": 1, "random_state": 0}


def fit_clone(estimator: Any, X: Any, y: Any) -> Any:
    return clone(estimator).fit(X, y)


def format_quality(X: Any, y: Any, name: str, model: Any) -> str:
    size = f" with {model.system_.n_conditions} conditions" if hasattr(model, "system_") else ""
    if is_classifier(model):
        return f"log loss {log_loss(y, model.predict_proba(X)):.3f}{size}"
    return f"R2 {model.score(X, y):.3f}{size}"


def create_fit_case(label: str, split: Split, ours: Any, peer: Any = None, **options: Any) -> Case:
    X, y, *test = split
    return Case(
        "Classifier fit" if is_classifier(ours) else "Regressor fit",
        label,
        partial(fit_clone, ours, X, y),
        {} if peer is None else {"EBM": partial(fit_clone, peer, X, y)},
        quality=partial(format_quality, *test),
        warm_peers=False,
        **options,
    )


def split_rows(X: Any, y: Any, training_count: int) -> Split:
    return X[:training_count], y[:training_count], X[training_count:], y[training_count:]


def generate_cases(quick: bool) -> Iterator[Case]:
    classifier = fw.AdditiveRuleClassifier(random_state=0)
    regressor = fw.AdditiveRuleRegressor(random_state=0)
    options: dict[str, Any] = {"target": 40, "group": "Additive rules against EBM"}
    for name in SMALL_DATASETS + ([] if quick else LARGE_DATASETS):
        peer = ExplainableBoostingClassifier(**EBM_PARAMETERS)
        yield create_fit_case(name, load_keel_folds(name)[0], classifier, peer, **options)
    for number, noise in FRIEDMAN_NOISE.items():
        X, y = getattr(datasets, f"make_friedman{number}")(8000, noise=noise, random_state=0)
        split, peer = split_rows(X, y, 3000), ExplainableBoostingRegressor(**EBM_PARAMETERS)
        yield create_fit_case(f"Friedman {number}", split, regressor, peer, **options)
    if not quick:
        X, y = datasets.make_friedman1(1_010_000, 50, noise=1.0, random_state=0)
        y += sum(np.sin(6 * column) for column in X.T[5:])  # so that the model fills its budget
        for estimator, target in ((regressor, y), (classifier, y > np.median(y))):
            split = split_rows(X, target, 1_000_000)
            yield create_fit_case("1,000,000 x 50", split, estimator, budget=20)
