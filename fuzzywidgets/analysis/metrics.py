"""Prediction metrics, without scikit-learn's input validation, which is too slow for each edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, has_nan
from ..core.outputs.output import Output


@dataclass(frozen=True)
class Metric:
    name: str
    higher_is_better: bool = True


RMSE = Metric("RMSE", higher_is_better=False)


def select_metric(outputs: Sequence[Output]) -> Metric:
    """Return macro F1 or RMSE. Several outputs differ in units, so they average macro F1 and R²."""
    if len(outputs) > 1:
        has_classes = any(output.levels for output in outputs)
        return Metric("Mean F1 and R²" if has_classes else "Mean R²")
    return Metric("Macro F1") if outputs[0].levels else RMSE


def compute_class_f1(target: Array, predicted: Array, class_count: int) -> Array:
    """Return each class's F1, or NaN if it is in neither argument. Index -1 means no class."""
    outcomes = np.bincount(2 * target + (target == predicted), minlength=2 * class_count)
    false_negatives, true_positives = outcomes.reshape(-1, 2).T
    predicted_counts = np.bincount(predicted + 1, minlength=class_count + 1)[1:]
    totals = false_negatives + true_positives + predicted_counts
    return 2 * true_positives / np.where(totals, totals, np.nan)


def compute_macro_f1(target: Array, predicted: Array, class_count: int) -> float:
    """Return the mean F1 of the classes in `target` or `predicted`."""
    return float(np.nanmean(compute_class_f1(target, predicted, class_count)))


def compute_log_loss(target: Array, probabilities: Array) -> float:
    """Return the mean of -log P(target), with P clipped at machine epsilon, as in scikit-learn."""
    likelihoods = probabilities[np.arange(len(target)), target]
    return float(-np.log(np.maximum(likelihoods, np.finfo(float).eps)).mean())


def compute_auc(target: Array, probabilities: Array) -> float:
    """Return the mean one-vs-rest ROC AUC of the classes in `target`; NaN if there is only one."""
    classes = np.flatnonzero(np.bincount(target))
    if len(classes) < 2:
        return np.nan
    classes = classes[-1:] if probabilities.shape[1] == 2 else classes  # both areas are equal
    return float(np.mean([_compute_binary_auc(target == k, probabilities[:, k]) for k in classes]))


def _compute_binary_auc(is_positive: Array, probabilities: Array) -> float:
    """Return the fraction of (positive, negative) pairs in the right order. A tie counts half."""
    # Non-negative floats sort as their bits do, so the label can replace the sign bit. It goes
    # last, which puts the negatives first among equal probabilities.
    keys = np.asarray(probabilities, float).view(np.uint64) << np.uint64(1)
    keys |= is_positive
    keys.sort()
    ranks = np.flatnonzero(keys.astype(np.uint8) & 1 == 1)
    positive_count, negative_count = len(ranks), len(keys) - len(ranks)
    ordered_pairs = ranks.sum(dtype=float) - positive_count * (positive_count - 1) / 2
    ties = np.flatnonzero(keys[:-1] ^ keys[1:] == 1) + 1  # the first positive of each
    tied_negatives = ties - keys.searchsorted(keys[ties - 1])
    tied_pairs = tied_negatives.astype(float) @ (keys.searchsorted(keys[ties], "right") - ties)
    return float((ordered_pairs - tied_pairs / 2) / (positive_count * negative_count))


def _compute_errors(target: Array, predicted: Array) -> Array:
    """A NaN prediction counts as the mean of `target`, so that no row is dropped."""
    if has_nan(predicted):
        predicted = np.where(np.isnan(predicted), target.mean(), predicted)
    return predicted - target


def compute_rmse(target: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean(_compute_errors(target, predicted) ** 2)))


def compute_mae(target: Array, predicted: Array) -> float:
    return float(np.abs(_compute_errors(target, predicted)).mean())


def compute_r2(target: Array, predicted: Array) -> float:
    error, target_std = compute_rmse(target, predicted), float(target.std())
    return 1 - (error / target_std) ** 2 if target_std else float(error == 0)


class CalibrationCurve(NamedTuple):
    """For each bin: the mean `predicted` and `observed` value, and the latter's 95% interval."""

    predicted: Array
    observed: Array
    low: Array
    high: Array


def compute_calibration_curve(
    observed: Array, predicted: Array, bin_count: int
) -> CalibrationCurve:
    """Average both arguments within at most `bin_count` quantile bins of `predicted`.

    The interval is Wilson's if `observed` is boolean, and else the normal approximation.
    """
    edges = np.percentile(predicted, 100 * np.linspace(0, 1, bin_count + 1))[1:-1]
    bins = edges.searchsorted(predicted)
    counts = np.bincount(bins)
    bins, counts = (np.cumsum(counts > 0) - 1)[bins], counts[counts > 0]  # without empty bins
    means, z = np.bincount(bins, observed) / counts, 1.96
    variances = np.bincount(bins, (observed - means[bins]) ** 2) / counts
    centers, margins = means, z * np.sqrt(variances / np.maximum(counts - 1, 1))
    if observed.dtype == bool:
        centers = (counts * means + z * z / 2) / (counts + z * z)
        margins = z * np.sqrt(counts * variances + z * z / 4) / (counts + z * z)
    mean_predictions = np.bincount(bins, predicted) / counts
    return CalibrationCurve(mean_predictions, means, centers - margins, centers + margins)
