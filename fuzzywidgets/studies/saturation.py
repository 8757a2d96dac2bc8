"""Saturation of the normalised firing strengths as the input count grows, by normalisation."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from ..core.arrays import Array
from ..core.data.columns import get_column_name
from ..core.outputs.sugeno import SugenoModel
from ..core.storage.gaussian_rules import GaussianRules
from ..core.system import FuzzySystem
from ..core.variables import Variable
from ..learn.parameters import check_number
from .data import make_latent_factor_split
from .repeats import MetricsByModel, run_experiment
from .results import Study

_NORMALIZATIONS = {"TSK": "plain", "HTSK": "htsk", "LogTSK": "log"}


def rule_weights(
    n_inputs: int, n_rules: int = 5, n_rows: int = 200, seed: int = 0
) -> dict[str, Array]:
    """Return the (rows, rules) weights of the same untrained rules in "TSK", "HTSK" and "LogTSK".

    Rows and centres are standard normal, and every sigma is 1.

    Examples
    --------
    >>> {name: round(entropy(weights), 1) for name, weights in rule_weights(2000).items()}
    {'TSK': 0.0, 'HTSK': 1.0, 'LogTSK': 1.0}
    """
    for name, count in {"n_inputs": n_inputs, "n_rules": n_rules, "n_rows": n_rows}.items():
        check_number(name, count, 1, integer=True)
    # Drawn input by input, so that adding an input leaves the others unchanged.
    points = np.random.default_rng(seed).normal(size=(n_inputs, n_rules + n_rows)).T
    centers, X = points[:n_rules], points[n_rules:]
    arrays = GaussianRules(
        list(map(get_column_name, range(n_inputs))),
        np.tile([-3, 3], (n_inputs, 1)),
        centers,
        np.ones(centers.shape),
        np.zeros((n_rules, 1, n_inputs + 1)),
    )
    return {
        name: _compute_weights(
            FuzzySystem.from_gaussians(arrays, Variable("y"), normalization=kind), X
        )
        for name, kind in _NORMALIZATIONS.items()
    }


def entropy(weights: ArrayLike) -> float:
    """Return the mean normalised entropy of (rows, rules) `weights`: 0 if one-hot, 1 if uniform."""
    if np.ndim(weights) != 2:
        raise ValueError(f"weights must have shape (rows, rules); got {np.shape(weights)}.")
    rule_count = np.shape(weights)[1]
    return float(entr(weights).sum(axis=1).mean() / np.log(rule_count)) if rule_count > 1 else 0.0


def saturation_study(
    n_inputs: Sequence[int] = (5, 20, 100, 500, 2000),
    *,
    n_rules: int = 10,
    n_rows: int = 600,
    epochs: int = 20,
    n_seeds: int = 3,
    n_jobs: int | None = None,
) -> Study:
    """Train TSK, HTSK and LogTSK classifiers at each input count in `n_inputs`.

    There are three classes, and each input is a noisy mixture of the same five latent factors.

    Parameters
    ----------
    n_inputs : sequence of int
    n_rules, epochs : int
        As in `TSKClassifier`.
    n_rows : int
        70% of them are for training.
    n_seeds : int
        The number of repetitions, each with its own data and initialisation.
    n_jobs : int, optional
        The number of joblib workers.

    Returns
    -------
    Study
        The `entropy` of the trained rules' weights on the test rows, and the test "accuracy", by
        "inputs".
    """
    check_number("n_rows", n_rows, 10, integer=True)
    trial = partial(_run_trial, n_rules, n_rows, epochs)
    runs = run_experiment(trial, "inputs", n_inputs, n_seeds, n_jobs)
    return Study(runs, "inputs", ("entropy", "accuracy"))


def _run_trial(n_rules: int, n_rows: int, epochs: int, n_inputs: int, seed: int) -> MetricsByModel:
    from ..learn.tsk.estimators import TSKClassifier  # deferred: it imports scikit-learn

    check_number("n_inputs", n_inputs, 1, integer=True)
    X_train, X_test, y_train, y_test = make_latent_factor_split(n_inputs, n_rows, seed)
    scores = {}
    for name, kind in _NORMALIZATIONS.items():
        model = TSKClassifier(
            n_rules, epochs, normalization=kind, validation_fraction=0, random_state=seed
        )
        model.fit(X_train, y_train)
        weights = _compute_weights(model.system_, X_test)
        scores[name] = {"entropy": entropy(weights), "accuracy": model.score(X_test, y_test)}
    return scores


def _compute_weights(system: FuzzySystem, encoded: Array) -> Array:
    output_model = system.engine.models[system.output.name]
    assert isinstance(output_model, SugenoModel)
    return output_model.compute_shares(*output_model.compute_terms(system.fire(encoded), encoded)).T
