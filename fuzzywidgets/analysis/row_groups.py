"""Groups of an evaluation's rows: by error, by the effect of the last edit, and by class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Array
from .evaluation import Evaluation
from .prediction_changes import ROUND_OFF

MAX_CLASSES = 10


def compute_row_groups(current: Evaluation, previous: Evaluation, output: str) -> dict[str, Array]:
    """Return row masks by group name for `output`. `previous` precedes the last edit."""
    result, is_categorical = current.results[output], output in current.data.classes
    masks = {"all": np.ones(len(current.data), dtype=bool)}
    if is_categorical:
        masks["misclassified"] = current.compute_row_errors(output) > 0
    masks["uncovered"] = ~result.covered
    if output in current.data.targets and output in previous.data.targets:
        after, before = current.compute_row_errors(output), previous.compute_row_errors(output)
        tolerance = 0 if is_categorical else ROUND_OFF * np.ptp(result.output.range)
        better, worse = ("fixed", "broken") if is_categorical else ("improved", "worsened")
        return masks | {better: after + tolerance < before, worse: after > before + tolerance}
    return masks | {"changed": current.find_changed_rows(previous)}


@dataclass(frozen=True)
class ConfusionMatrix:
    """Actual classes against predicted classes.

    Attributes
    ----------
    codes : list of int
        The indices of the classes that have a matrix row: the most frequent, if there are many.
    labels : list of str
        Their labels, then "others" if any class is omitted, then "none" if a row gets no class.
    actual, predicted : (rows,) arrays
        Indices into `labels`.
    counts : array
        Indexed by actual, then predicted label. It has no row for "none".
    """

    codes: list[int]
    labels: list[str]
    actual: Array
    predicted: Array
    counts: Array

    @classmethod
    def from_evaluation(cls, evaluation: Evaluation, output: str) -> Self:
        classes, target = evaluation.data.classes[output], evaluation.data.targets[output]
        predictions = evaluation.results[output].values
        frequencies = np.bincount(target, minlength=len(classes))
        shown_count = len(classes) if len(classes) <= MAX_CLASSES else MAX_CLASSES - 1
        codes = sorted(np.argsort(-frequencies, kind="stable")[:shown_count].tolist())
        labels = [str(classes[code]) for code in codes] + ["others"] * (shown_count < len(classes))
        height = len(labels)
        label_indices = np.full(len(classes) + 1, shown_count)  # The last entry is for code -1.
        label_indices[codes], label_indices[-1] = np.arange(shown_count), height
        labels += ["none"] * bool((predictions < 0).any())
        actual, predicted = label_indices[target], label_indices[predictions]
        counts = np.bincount(actual * len(labels) + predicted, minlength=height * len(labels))
        return cls(codes, labels, actual, predicted, counts.reshape(height, -1))
