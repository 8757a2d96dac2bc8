"""The target and weights of the training rows, and their conversion to an `Objective`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.checks import format_list
from ..parameters import check_number
from ..sample import TrainingSample, read_sample
from .losses import Objective, compute_log_loss, compute_squared_error

MAX_MEDIAN_COUNT = 10  # larger integer weights are survey weights, except in a contingency table
MIN_CELLS_PER_ROW = 100  # value combinations for each row, above which rows seldom repeat
CLASS_SCORE_DIGITS = 2
NOISE_DIGITS = 2  # a number's points are rounded to this many digits below the noise's first


class Observations(NamedTuple):
    """The `rows` of X that are fitted, and their `target`: numbers, or indices of classes.

    `counts` is the number of observations in each row, and `weights` its importance, on any scale.
    `class_count` is 0 for regression.
    """

    rows: Array
    target: Array
    class_count: int
    counts: Array
    weights: Array


def read_observations(
    values: Array, target: Array, classes: Sequence[Any], sample_weight: Any, class_weight: Any
) -> Observations:
    """Return the rows of positive weight. Copies and survey weights add no observations."""
    sample = read_sample(values, target, sample_weight)
    rows, counts = sample.rows, sample.weights
    weights = counts
    if _has_copied_rows(sample):
        counts = np.ones(len(rows))
    if sample_weight is not None:
        given = np.asarray(sample_weight, dtype=float)
        weighted_rows = np.flatnonzero(given)
        is_table = len(rows) == len(weighted_rows) and sample.effective_size >= weights.sum()
        if (given % 1).any() or (
            np.median(given[weighted_rows]) > MAX_MEDIAN_COUNT and not is_table
        ):
            rows, counts, weights = weighted_rows, np.ones(len(weighted_rows)), given[weighted_rows]
    target = target[rows]
    if class_weight is not None:
        totals = np.bincount(target, weights, len(classes))
        weights = weights * _read_class_weights(class_weight, classes, totals)[target]
        if not weights.any():
            raise ValueError(f"class_weight leaves no row a positive weight; got {class_weight!r}.")
    return Observations(rows, target, len(classes), counts, weights)


def _has_copied_rows(sample: TrainingSample) -> bool:
    """Return whether most rows repeat, though the columns vary too much for that to be chance."""
    if np.median(sample.weights) <= 1:
        return False
    value_counts = [len(np.unique(sample.get_column(i))) for i in range(sample.values.shape[1])]
    row_count = len(sample.rows)
    return (
        max(value_counts) > row_count / 2
        and math.prod(value_counts) > MIN_CELLS_PER_ROW * row_count
    )


def _read_class_weights(class_weight: Any, classes: Sequence[Any], totals: Array) -> Array:
    if isinstance(class_weight, str) and class_weight == "balanced":
        return 1 / np.where(totals > 0, totals, 1.0)
    if not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight must be 'balanced', a dict or None; got {class_weight!r}.")
    unknown = [label for label in class_weight if label not in classes]
    if unknown and not all(label in class_weight for label in classes):
        raise ValueError(
            f"class_weight has {format_list(unknown)}; the classes are {format_list(classes)}."
        )
    for label, weight in class_weight.items():
        check_number(f"class_weight[{label!r}]", weight, 0)
    return np.array([class_weight.get(label, 1.0) for label in classes], float)


class TargetScale(NamedTuple):
    """Maps the scores of an `Objective` to the target's units: `center + scale * score`."""

    center: float = 0.0
    scale: float = 1.0

    def restore_points(self, points: Array, noise_variance: float | None) -> Array:
        """Return (scores, rules) `points` in the target's units, rounded well below the noise.

        `noise_variance` is None for classes. With several scores, each rule's median becomes 0.
        """
        points = points * self.scale
        points[:, 0] += self.center
        if len(points) > 1:
            points -= np.quantile(points, 0.5, axis=0, method="lower")
        digits = CLASS_SCORE_DIGITS
        if noise_variance is not None:
            digits = NOISE_DIGITS - math.floor(math.log10(self.scale * noise_variance**0.5))
        return np.array([[round(value, digits) + 0.0 for value in row] for row in points.tolist()])


def create_objective(observations: Observations, offsets: Array) -> tuple[Objective, TargetScale]:
    """Return the objective, on a standardized target. `offsets` are in the target's units."""
    _, target, class_count, counts, weights = observations
    weights = weights / weights.max()
    weights *= weights.sum() / (weights**2 / counts).sum()  # they sum to Kish's effective size
    if class_count:
        scored_classes = np.arange(int(class_count == 2), class_count)
        targets = (target == scored_classes[:, None]).astype(float)
        return Objective(compute_log_loss, targets, weights, offsets), TargetScale()
    center, scale = float(target[0]), abs(float(target[0])) * 1e-9 or 1.0
    if spread := float(np.ptp(target)):
        center = float(np.average(target, weights=weights))
        scale = spread * math.sqrt(np.average(((target - center) / spread) ** 2, weights=weights))
    targets = ((target - center) / scale)[None]
    objective = Objective(compute_squared_error, targets, weights, offsets / scale)
    return objective, TargetScale(center, scale)
