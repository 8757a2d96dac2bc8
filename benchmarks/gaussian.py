"""ANFIS, LogTSK and interval type-2 TSK, against fuzzytool and highFIS."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import fuzzytool
import highfis
import numpy as np
from sklearn.datasets import load_diabetes, load_digits, make_classification, make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import LinearRegression
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

import fuzzywidgets as fw
from fuzzywidgets.studies.data import Split

from .harness import Case

Learner = Callable[[np.ndarray, np.ndarray], Any]  # returns a fitted model
MACKEY_GLASS_INITIAL_VALUES = (0.7, 0.9, 1.1, 1.2, 1.3)


def generate_cases(quick: bool) -> Iterator[Case]:
    yield from generate_anfis_cases(quick)
    yield from generate_mackey_glass_cases()
    yield from generate_tsk_cases(quick)
    yield from generate_interval_cases(quick)
    yield from generate_scaling_cases(quick)


def make_friedman_split(rows: int, inputs: int = 10) -> Split:
    X, y = make_friedman1(rows + 2000, max(inputs, 5), noise=0.5, random_state=7)
    return Split(*train_test_split(X[:, :inputs], y, train_size=rows, random_state=0))


def make_standardized_split(X: np.ndarray, y: np.ndarray, rows: int) -> Split:
    """Return a split with standardised inputs, which highFIS requires."""
    X_train, X_test, y_train, y_test = train_test_split(X, y, train_size=rows, random_state=0)
    scaler = StandardScaler().fit(X_train)
    return Split(scaler.transform(X_train), scaler.transform(X_test), y_train, y_test)


def make_classification_split(rows: int, inputs: int) -> Split:
    """Return a task with 3,000 test rows, so accuracy has a standard error of about 0.01."""
    table = make_classification(
        rows + 3000,
        inputs,
        n_informative=min(inputs // 2, 20),
        n_redundant=inputs // 10,
        n_classes=3,
        random_state=7,
    )
    return make_standardized_split(*table, rows)


def compute_ndei(y_true: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - y_true) ** 2)) / y_true.std())


def create_score_formatter(split: Split, label: str) -> Callable[[str, Any], str]:
    metric = {"R2": r2_score, "NDEI": compute_ndei, "accuracy": accuracy_score}[label]
    return lambda _, model: f"{label} {metric(split.y_test, model.predict(split.X_test)):.4g}"


def create_fit_case(
    feature: str, title: str, split: Split, label: str, learners: dict[str, Learner], **options: Any
) -> Case:
    jobs = {name: partial(learn, split.X_train, split.y_train) for name, learn in learners.items()}
    ours = jobs.pop("ours")
    return Case(
        f"{feature} fit", title, ours, jobs, quality=create_score_formatter(split, label), **options
    )


def create_predict_case(
    feature: str, title: str, split: Split, learners: dict[str, Learner], rows: int
) -> Case:
    X = np.resize(split.X_test, (rows, split.X_test.shape[1]))

    def create_job(learn: Learner) -> Callable[[], Any]:
        fitted = cache(lambda: learn(split.X_train, split.y_train))  # in the untimed first run
        return lambda: fitted().predict(X)

    jobs = {name: create_job(learn) for name, learn in learners.items()}
    return Case(f"{feature} predict", f"{title}, {rows:,} rows", jobs.pop("ours"), jobs)


def create_anfis_learners(partition: str, size: int, epochs: int, shape: str) -> dict[str, Learner]:
    """Return both libraries' learners, set to run every epoch."""
    ours = fw.ANFISRegressor(partition, size, size, shape, epochs, patience=None, random_state=0)

    def fit_peer(X: np.ndarray, y: np.ndarray) -> Any:
        model = fuzzytool.ANFIS(X.shape[1], size, partition=partition, n_rules=size)
        return model.fit(X, y, epochs=epochs)

    return {"ours": ours.fit, "fuzzytool": fit_peer}


def generate_anfis_cases(quick: bool) -> Iterator[Case]:
    series = fw.studies.mackey_glass_split()
    runs = [
        ("sine", fw.studies.sine_split(), "grid", 5, 100, "gaussian"),
        ("Mackey-Glass", series, "grid", 2, 100, "gaussian"),
        ("Mackey-Glass, bells", series, "grid", 2, 100, "bell"),
        ("Friedman 1, 3,000 x 4", make_friedman_split(3000, 4), "grid", 3, 20, "gaussian"),
        ("Friedman 1, 1,000 x 10", make_friedman_split(1000), "cluster", 16, 20, "gaussian"),
    ]
    if not quick:
        runs.append(
            ("Friedman 1, 20,000 x 10", make_friedman_split(20_000), "cluster", 16, 20, "gaussian")
        )
    for name, split, partition, size, epochs, shape in runs:
        rules = size ** split.X_train.shape[1] if partition == "grid" else size
        title = f"{name}, {rules} {partition} rules"
        learners = create_anfis_learners(partition, size, epochs, shape)
        label = "NDEI" if split is series else "R2"
        yield create_fit_case(
            "ANFIS", f"{title}, {epochs} epochs", split, label, learners, target=4
        )
        if shape == "gaussian" and len(split.y_train) <= 3000:
            yield create_predict_case("ANFIS", name, split, learners, 50_000)


def generate_mackey_glass_cases() -> Iterator[Case]:
    """Fit series from several initial values, whose training rows cover the attractor unequally."""
    splits = [fw.studies.mackey_glass_split(value) for value in MACKEY_GLASS_INITIAL_VALUES]

    def compute_test_errors(learn: Learner) -> list[float]:
        return [
            compute_ndei(split.y_test, learn(split.X_train, split.y_train).predict(split.X_test))
            for split in splits
        ]

    def format_errors(_: str, errors: list[float]) -> str:
        return f"mean NDEI {np.mean(errors):.4f} of {np.round(errors, 4).tolist()}"

    def create_case(title: str, learners: dict[str, Learner], **options: Any) -> Case:
        jobs = {name: partial(compute_test_errors, learn) for name, learn in learners.items()}
        title = f"Mackey-Glass, {len(splits)} series, {title}"
        return Case("ANFIS fit", title, jobs.pop("ours"), jobs, quality=format_errors, **options)

    yield create_case("16 grid rules", create_anfis_learners("grid", 2, 100, "gaussian"), target=4)
    kernel = ConstantKernel() * Matern(nu=2.5) + WhiteKernel(1e-5, (1e-10, 1))
    learners = {
        "ours": fw.ANFISRegressor(random_state=0).fit,
        "Gaussian process": GaussianProcessRegressor(kernel, normalize_y=True).fit,
    }
    yield create_case("defaults", learners, warm_peers=False)


def create_tsk_learners(name: str, rules: int, epochs: int) -> dict[str, Learner]:
    """Return both libraries' learners, set to train on all rows without early stopping."""
    shared = {"epochs": epochs, "batch_size": 64, "random_state": 0}
    return {
        "ours": getattr(fw, name)(rules, validation_fraction=0, **shared).fit,
        "highFIS": getattr(highfis, name)(n_mfs=rules, **shared).fit,
    }


def generate_tsk_cases(quick: bool) -> Iterator[Case]:
    digits = make_standardized_split(*load_digits(return_X_y=True), rows=1198)
    tables = [make_classification_split(600, 18), digits, make_classification_split(600, 300)]
    for split in tables if quick else [*tables, make_classification_split(600, 2000)]:
        rows, inputs = split.X_train.shape
        learners = create_tsk_learners("LogTSKClassifier", 10, 10)
        title = f"{rows:,} x {inputs:,}, 10 rules, 10 epochs"
        group, warm = "LogTSK fit against highFIS (target 8x)", inputs < 100
        yield create_fit_case(
            "LogTSK", title, split, "accuracy", learners, group=group, warm_peers=warm
        )
        if warm:
            yield create_predict_case("LogTSK", f"{inputs} inputs", split, learners, 10_000)
    diabetes = Split(
        *train_test_split(*load_diabetes(return_X_y=True, scaled=False), random_state=0)
    )
    defaults = {"ours": fw.LogTSKRegressor, "highFIS": highfis.LogTSKRegressor}
    learners = {name: model(random_state=0).fit for name, model in defaults.items()}
    baseline = LinearRegression().fit(diabetes.X_train, diabetes.y_train)
    baseline_score = create_score_formatter(diabetes, "R2")("", baseline)
    title = f"raw diabetes, defaults (a line: {baseline_score})"
    yield create_fit_case("LogTSK", title, diabetes, "R2", learners)


def generate_interval_cases(quick: bool) -> Iterator[Case]:
    """fuzzytool learns no type-2 system, so the peer is its type-1 fit to clusters."""
    learners: dict[str, Learner] = {
        "ours": fw.IntervalTSKRegressor(random_state=0).fit,
        "fuzzytool": lambda X, y: ArrayAdapter(fuzzytool.cmeans_tsk(X, y, 6)),
    }
    rows = 1000 if quick else 10_000
    splits = {
        "sine": fw.studies.sine_split(),
        f"Friedman 1, {rows:,} x 10": make_friedman_split(rows),
    }
    for name, split in splits.items():
        yield create_fit_case("Interval TSK", f"{name}, 6 rules", split, "R2", learners)


@dataclass
class ArrayAdapter:
    """A fuzzytool system that predicts from an array."""

    system: Any

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.system.predict(**{f"x{i}": column for i, column in enumerate(X.T)})


def generate_scaling_cases(quick: bool) -> Iterator[Case]:
    rows = 1000 if quick else 10_000
    small, large = make_friedman_split(rows), make_friedman_split(10 * rows)
    start = fw.ANFISRegressor("cluster", epochs=0, random_state=0).fit(small.X_train, small.y_train)
    learners: dict[str, Learner] = {
        "Default ANFIS": fw.ANFISRegressor(random_state=0).fit,
        "Default LogTSK": fw.LogTSKRegressor(random_state=0).fit,
        "Karnik-Mendel TSK": fw.IntervalTSKRegressor(reduction="karnik-mendel", random_state=0).fit,
        "Consequents": partial(fw.refit_consequents, start.system_),
    }
    for feature, learn in learners.items():
        tenfold = partial(learn, large.X_train, large.y_train)
        title = f"Friedman 1, {rows:,} x 10"
        yield create_fit_case(feature, title, small, "R2", {"ours": learn}, tenfold=tenfold)
    yield Case("Noise study", "sine, 150 fits", fw.studies.noise_study)
