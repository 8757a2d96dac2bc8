"""The deviances that the points minimize. Scores and targets have shape (scores, rows)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array


class Derivatives(NamedTuple):
    """A deviance, with half its negative gradient and half its Hessian's diagonal, by score."""

    deviance: float
    residuals: Array
    curvatures: Array
    predictions: Array


class Objective(NamedTuple):
    """A `loss` on weighted rows. `offsets` is the part of the scores that is not fitted."""

    loss: Callable[[Array, Array, Array], Derivatives]
    targets: Array
    weights: Array
    offsets: Array

    @property
    def is_regression(self) -> bool:
        """Whether the loss is the squared error."""
        return self.loss is compute_squared_error

    def select_rows(self, indices: Array) -> "Objective":
        """Return the objective on the rows at `indices`."""
        return Objective(self.loss, *(array.take(indices, axis=-1) for array in self[1:]))

    def scale_noise(self, variance: float) -> "Objective":
        """Return the objective for normal noise of that `variance`."""
        return self._replace(weights=self.weights / variance)

    def evaluate(self, scores: Array) -> Derivatives:
        """Return the derivatives of the loss at `offsets + scores`."""
        return self.loss(self.offsets + scores, self.targets, self.weights)


def compute_squared_error(scores: Array, targets: Array, weights: Array) -> Derivatives:
    """Return the derivatives of the sum of `weights * (targets - scores) ** 2`."""
    errors = targets - scores
    residuals = weights * errors
    return Derivatives(float(np.vdot(residuals, errors)), residuals, weights[None], scores)


def compute_log_loss(scores: Array, targets: Array, weights: Array) -> Derivatives:
    """Return the derivatives of -2 log-likelihood: logistic for one score, else softmax."""
    has_reference_class = len(scores) == 1
    shift = np.maximum(scores[0], 0.0) if has_reference_class else scores.max(axis=0)
    exponentials = np.exp(scores - shift)
    totals = exponentials.sum(axis=0) + (np.exp(-shift) if has_reference_class else 0.0)
    probabilities = exponentials / totals
    deviance = 2 * weights @ (np.log(totals) + shift - (scores * targets).sum(axis=0))
    curvatures = weights * probabilities * (1 - probabilities)
    return Derivatives(deviance, weights * (targets - probabilities), curvatures, probabilities)


def get_softmax_factor(score_count: int) -> float:
    """Return the factor by which the Hessian's diagonal stands in for the full softmax Hessian.

    It is exact where all classes are equally likely, and 1 for a single score.
    """
    return score_count / max(score_count - 1, 1)
