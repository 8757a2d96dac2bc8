"""Fits the `Calibration` of a vote output, by penalised multinomial logistic regression."""

from typing import cast

import numpy as np

from ...core.arrays import Array
from ...core.outputs.calibration import Calibration
from ...core.outputs.vote import VoteModel
from ...core.system import FuzzySystem
from ..sample import TrainingSample
from . import tuning

_MAX_CELLS = 40_000  # rows times classes; larger samples are thinned
_MIN_CLASS_ROWS = 100  # thinning keeps at least about this many rows of each class
_MAX_NEWTON_STEPS = 100
_TOLERANCE = 1e-4  # on the log-likelihood
_DECIMALS = 3


def calibrate_system(system: FuzzySystem, sample: TrainingSample) -> FuzzySystem:
    """Return `system` with a calibration that is fitted to the encoded rows of `sample`.

    The map is one slope on the class scores, which preserves their order, unless the Bayesian
    information criterion prefers an intercept and two slopes per class.
    """
    model = cast(VoteModel, system.engine.models[system.output.name])
    class_count, row_count = len(system.output.levels), sample.effective_size
    indices, weights = _thin_rows(sample, class_count)
    votes = model.compute_votes(system.fire(sample.values[sample.rows[indices]]))
    maxima, sums = (model.aggregate_votes(votes, name) for name in ("max", "sum"))
    features = np.stack([np.ones_like(sums), maxima, sums], axis=1)

    # The rules were fitted to these rows, so the labels are smoothed in proportion to their size.
    labels = np.arange(class_count)[:, None] == sample.target[indices]
    priors = (labels @ weights + 0.5) / (row_count + class_count / 2)
    pseudo_count = 1 + tuning.PSEUDO_ROWS_PER_CONDITION * system.n_conditions
    targets = (row_count * labels + pseudo_count * priors[:, None]) / (row_count + pseudo_count)

    shared_basis = np.zeros((class_count, 3))
    shared_basis[:, 1 if system.output.aggregation == "max" else 2] = 1
    shared, shared_loss = _fit_softmax(
        features, targets, weights, 0 * shared_basis, shared_basis.reshape(-1, 1)
    )
    full, full_loss = _fit_softmax(features, targets, weights, shared, np.eye(shared.size))
    extra_count = np.count_nonzero(np.ptp(features, axis=2)) + class_count - 2
    is_significant = 2 * (shared_loss - full_loss) > extra_count * np.log(row_count)
    prior = np.outer(np.log(priors), [1, 0, 0])
    use_full = is_significant or not system.n_conditions
    fitted, loss, origin = (
        (full, full_loss, prior) if use_full else (shared, shared_loss, 0 * prior)
    )
    # Van Houwelingen's heuristic shrinkage, by the share of the deviance gain that noise explains.
    gain = 2 * (-np.log(priors) @ targets @ weights - loss)
    optimism = tuning.DEVIANCE_PER_CONDITION * system.n_conditions
    shrinkage = max(1 - optimism / max(gain, 1.0), tuning.MIN_SHRINKAGE_FACTOR)
    coefficients = (origin + shrinkage * (fitted - origin)).round(_DECIMALS)
    return system.with_output(calibration=Calibration(*(coefficients.T + 0.0).tolist()))


def _thin_rows(sample: TrainingSample, class_count: int) -> tuple[Array, Array]:
    """Return evenly spaced indices of each class's rows, and their weights in observations."""
    sizes = np.bincount(sample.target)
    strides = np.ceil(sizes / max(_MAX_CELLS / class_count**2, _MIN_CLASS_ROWS)).astype(int)
    indices = np.flatnonzero(np.arange(len(sample.target)) % strides[sample.target] == 0)
    classes, weights = sample.target[indices], sample.observation_counts[indices]
    totals = np.bincount(sample.target, sample.observation_counts)
    return indices, weights * totals[classes] / np.bincount(classes, weights)[classes]


def _fit_softmax(
    features: Array, targets: Array, weights: Array, start: Array, basis: Array
) -> tuple[Array, float]:
    """Minimise the cross-entropy plus a ridge penalty around `start`, by damped Newton steps.

    `features` is (classes, terms, rows), and `targets` is (classes, rows). Returns the (classes,
    terms) coefficients, which are `start` plus a combination of `basis` columns, and the loss.
    """
    ridge, class_count = tuning.CALIBRATION_RIDGE, len(features)

    def compute_loss(coefficients: Array) -> tuple[float, Array]:
        logits = (coefficients[:, None] @ features)[:, 0]
        logits -= logits.max(axis=0)
        masses = np.exp(logits)
        totals = masses.sum(axis=0)
        loss = (np.log(totals) - (targets * logits).sum(axis=0)) @ weights
        return loss + ridge / 2 * ((coefficients - start) ** 2).sum(), masses / totals

    coefficients, diagonal = start, np.arange(class_count)
    loss, probabilities = compute_loss(start)
    for _ in range(_MAX_NEWTON_STEPS):
        residuals = ((probabilities - targets) * weights)[..., None]
        gradient = (features @ residuals)[..., 0] + ridge * (coefficients - start)
        expected = features * probabilities[:, None]
        flat = expected.reshape(start.size, -1)
        hessian = ridge * np.eye(start.size) - (flat * weights) @ flat.T
        blocks = hessian.reshape(2 * start.shape)
        blocks[diagonal, :, diagonal] += (expected * weights) @ features.swapaxes(1, 2)
        step = basis @ np.linalg.solve(basis.T @ hessian @ basis, basis.T @ gradient.ravel())
        step = step.reshape(start.shape)
        while np.vdot(step, gradient) > _TOLERANCE:
            new_loss, probabilities = compute_loss(coefficients - step)
            if new_loss < loss:
                coefficients, loss = coefficients - step, new_loss
                break
            step /= 2
        else:
            break
    return coefficients, loss
