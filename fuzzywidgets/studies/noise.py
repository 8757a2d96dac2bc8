"""Type-1 against interval type-2, over input noise levels and footprint widths."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..core.checks import format_list
from ..learn.interval import IntervalTSKRegressor
from ..learn.parameters import check_number
from ..learn.training_data import read_inputs, read_regression_target
from .data import Split, sine_split, split_randomly
from .repeats import MetricsByModel, compute_paired_tests, run_experiment
from .results import Study

_METRICS = ("rmse", "mae")
_PAIRS = [("type-2", "type-1"), ("wide type-1", "type-1"), ("type-2", "wide type-1")]


def noise_study(
    X: Any = None,
    y: Any = None,
    *,
    levels: Sequence[float] = (0.0, 0.1, 0.2, 0.3, 0.5),
    delta: float = 0.2,
    n_rules: int = 6,
    reduction: str = "nie-tan",
    n_seeds: int = 10,
    split_seed: int = 2026,
    n_jobs: int | None = None,
) -> Study:
    """Compare type-1 and type-2 regressors under input noise, with a control.

    The three models share their clusters and their noise. "type-1" has widths sigma, "type-2"
    sigma (1 - `delta`) and sigma (1 + `delta`), and the control, "wide type-1", sigma
    (1 + `delta`). A gain that the control shares is due to width, not to type-2.

    Parameters
    ----------
    X, y : optional
        Numeric data, by default the sine of `sine_split`. 70% of the rows are for training.
    levels : sequence of float
        The standard deviation of the normal noise, relative to each clean training column's. It is
        drawn separately for the training and the test inputs.
    delta, n_rules, reduction
        As in `IntervalTSKRegressor`.
    n_seeds : int
        The number of repetitions, each with its own noise and k-means initialisation.
    split_seed : int
    n_jobs : int, optional
        The number of joblib workers. The result does not depend on it.

    Returns
    -------
    Study
        Test "rmse" and "mae" by "level". Its `tests` compare each pair of models at each level;
        a negative "difference" favours "model" over "against".

    Examples
    --------
    >>> study = noise_study(levels=[0.2], n_seeds=3)
    >>> study.summary["model"].tolist()
    ['type-1', 'type-2', 'wide type-1']
    """
    split = _resolve_split(X, y, split_seed)

    def run_trial(level: float, seed: int) -> MetricsByModel:
        return _score_models(split, n_rules, reduction, delta, level, seed)

    runs = run_experiment(run_trial, "level", levels, n_seeds, n_jobs)
    return Study(runs, "level", _METRICS, compute_paired_tests(runs, "level", _METRICS, _PAIRS))


def delta_sweep(
    X: Any = None,
    y: Any = None,
    *,
    deltas: Sequence[float] = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8),
    level: float = 0.0,
    n_rules: int = 6,
    reduction: str = "nie-tan",
    n_seeds: int = 10,
    split_seed: int = 2026,
    n_jobs: int | None = None,
) -> Study:
    """Compare the three models of `noise_study` at one noise `level`, for each of the `deltas`.

    Returns
    -------
    Study
        Test "rmse" and "mae" by "delta".
    """
    split = _resolve_split(X, y, split_seed)

    def run_trial(delta: float, seed: int) -> MetricsByModel:
        return _score_models(split, n_rules, reduction, delta, level, seed)

    return Study(run_experiment(run_trial, "delta", deltas, n_seeds, n_jobs), "delta", _METRICS)


def read_split(X: Any, y: Any, seed: int, min_rows: int = 2) -> tuple[Split, tuple[str, ...]]:
    """Return a random split of numeric `X` and `y`, and the input and target names."""
    if X is None or y is None:
        raise ValueError("Pass both X and y, or neither.")
    if np.ndim(X) == 1 and not any(isinstance(row, Mapping) for row in X):
        X = X.to_frame() if hasattr(X, "to_frame") else np.reshape(X, (-1, 1))
    inputs = read_inputs(X)
    if inputs.schema.levels:
        names = format_list(inputs.schema.levels)
        raise ValueError(f"Input noise requires numeric columns. Drop the categorical {names}.")
    if len(incomplete := np.flatnonzero(np.isnan(inputs.values).any(axis=0))):
        names = format_list(inputs.schema.names[index] for index in incomplete)
        raise ValueError(f"Input noise requires complete rows. Drop those that lack {names}.")
    if len(inputs.values) < min_rows:
        raise ValueError(f"X must have at least {min_rows} rows; got {len(inputs.values)}.")
    output, target = read_regression_target(y, inputs)
    return split_randomly(inputs.values, target, seed), (*inputs.schema.names, output.name)


def add_input_noise(split: Split, level: float, seed: int) -> Split:
    """Add normal input noise of `level` times each training column's standard deviation."""
    rng, sigma = np.random.default_rng(seed), level * split.X_train.std(axis=0)
    X_train, X_test = (X + sigma * rng.normal(size=X.shape) for X in split[:2])
    return split._replace(X_train=X_train, X_test=X_test)


def _resolve_split(X: Any, y: Any, seed: int) -> Split:
    return sine_split(seed) if X is None and y is None else read_split(X, y, seed)[0]


def _score_models(
    split: Split, n_rules: int, reduction: str, delta: float, level: float, seed: int
) -> MetricsByModel:
    check_number("The noise level", level, 0)
    check_number("delta", delta, 0, 1)
    X_train, X_test, y_train, y_test = add_input_noise(split, level, seed)
    models = {"type-1": (0, 1), "type-2": (delta, 1), "wide type-1": (0, 1 + delta)}
    scores = {}
    for name, (model_delta, sigma_scale) in models.items():
        model = IntervalTSKRegressor(
            n_rules, model_delta, reduction, sigma_scale=sigma_scale, random_state=seed
        )
        errors = model.fit(X_train, y_train).predict(X_test) - y_test
        scores[name] = {"rmse": np.sqrt(np.mean(errors**2)), "mae": np.abs(errors).mean()}
    return scores
