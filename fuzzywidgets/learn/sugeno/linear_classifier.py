"""Linear class scores with calibrated probabilities, as the initial consequent of a classifier."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import RidgeCV

from ...core.arrays import Array
from .samples import Samples

_RIDGE_CANDIDATES = np.logspace(-1, 5, 13)
_MIN_SCALE = 0.25  # above 0, so that rows are ranked even if the signal is weak


def compute_class_priors(samples: Samples, class_count: int) -> Array:
    """Return the weighted class frequencies. A class without weight counts as half a row."""
    totals = np.bincount(samples.y, samples.weights, class_count)
    return np.where(totals > 0, totals, 0.5 * samples.weights.min()) / totals.sum()


def fit_linear_classifier(samples: Samples, class_count: int) -> Array:
    """Return (classes, inputs + 1) coefficients of scores whose softmax is calibrated.

    Ridge regression on the class indicators gives the slopes. Their scale and the intercepts
    minimize the cross-entropy of its leave-one-out predictions, so they are not overconfident.
    """
    X, y, weights, _ = samples
    priors, one_hot = compute_class_priors(samples, class_count), np.eye(class_count)[y]
    model = RidgeCV(_RIDGE_CANDIDATES, scoring="neg_mean_squared_error", store_cv_results=True)
    # A slope on a rare level or a long tail rests on few rows, so it gets a larger penalty.
    divisors = np.maximum(np.abs(X).max(axis=0) / 3, 1)
    model.fit(X / divisors, one_hot, weights)
    predictions = model.cv_results_[..., _RIDGE_CANDIDATES.searchsorted(model.alpha_)]
    # Leaving a row out lowers the frequency of its own class, which is no effect of the slopes.
    frequencies = (weights @ one_hot - weights[:, None] * one_hot) / (len(y) - weights)[:, None]
    # To first order, a change in probability is the prior times the change in score.
    scale, intercepts = _calibrate_scores((predictions - frequencies) / priors, samples, priors)
    coefficients = scale * np.column_stack(
        [model.intercept_ - priors, np.atleast_2d(model.coef_ / divisors)]
    )
    coefficients /= priors[:, None]
    coefficients[:, 0] += intercepts
    return coefficients


def _calibrate_scores(scores: Array, samples: Samples, priors: Array) -> tuple[float, Array]:
    """Return the scale and intercepts that minimize cross-entropy on (rows, classes) `scores`."""
    # Label smoothing by one row keeps the scale finite for separable classes.
    targets = (len(scores) * np.eye(len(priors))[samples.y] + priors) / (len(scores) + 1)
    weights = samples.weights[:, None]

    def compute_loss_and_gradient(parameters: Array) -> tuple[float, Array]:
        log_proba = log_softmax(parameters[0] * scores + parameters[1:], axis=1)
        errors = weights * (np.exp(log_proba) - targets)
        gradient = np.append(np.vdot(errors, scores), errors.sum(axis=0))
        return -np.vdot(weights * targets, log_proba), gradient

    initial = np.append(1.0, np.log(priors))
    bounds = [(_MIN_SCALE, None)] + [(None, None)] * len(priors)
    result = minimize(compute_loss_and_gradient, initial, jac=True, bounds=bounds)
    return result.x[0], result.x[1:]
