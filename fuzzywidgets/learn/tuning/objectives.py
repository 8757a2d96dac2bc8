"""What tuning minimizes: the error on data, or a user's cost."""

import math
from collections.abc import Callable
from numbers import Real

import numpy as np

from ...analysis.dataset import Dataset, sample_row_indices
from ...analysis.metrics import compute_macro_f1, compute_r2
from ...core.arrays import Array
from ...core.engine import Results
from ...core.system import FuzzySystem

Cost = Callable[[FuzzySystem], float]


class DataObjective:
    """The weighted root mean square of the residuals of every output that has a target.

    A numeric output's residuals are in units of its target's standard deviation. A categorical
    output has one for each class: its probability, minus 1 for the true class. A system that
    leaves a row uncovered which `start` covers has an infinite cost.
    """

    def __init__(self, start: FuzzySystem, data: Dataset, weights: Array) -> None:
        self.data = data
        self._row_scales = np.sqrt(weights / weights.mean())
        self._means = {name: float(target.mean()) for name, target in data.targets.items()}
        self._scales = {
            name: float(target.std()) or float(np.ptp(start.outputs[name].range))
            for name, target in data.targets.items()
            if name not in data.classes
        }
        results = start.evaluate(data.encoded)
        self._covered = {name: result.covered for name, result in results.items()}
        self._initial_score = self._compute_score(results)
        is_rmse = len(data.targets) == len(self._scales) == 1
        #: The key of the reported metric, and its ratio to the cost.
        self.metric = "rmse" if is_rmse else "loss"
        self.unit = next(iter(self._scales.values())) if is_rmse else 1.0

    def sample_rows(self, max_rows: int) -> Array:
        """Return the indices of at most `max_rows` of the rows that have a weight."""
        weighted = np.flatnonzero(self._row_scales)
        return weighted[sample_row_indices(len(weighted), max_rows)]

    def compute_residuals(self, results: Results, rows: Array | slice = slice(None)) -> Array:
        """Return (residuals of a row, rows). A NaN prediction counts as the target's mean."""
        residuals = []
        for name, target in self.data.targets.items():
            result = results[name]
            if name in self._scales:
                values = np.where(np.isnan(result.values), self._means[name], result.values)
                residuals.append((values - target[rows]) / self._scales[name])
            else:
                classes = np.arange(len(result.output.levels))
                residuals.extend(result.probabilities.T - (target[rows] == classes[:, None]))
        return np.array(residuals) * self._row_scales[rows]

    def compute_cost(self, results: Results) -> float:
        if any((covered > results[name].covered).any() for name, covered in self._covered.items()):
            return math.inf
        squared_error = np.square(self.compute_residuals(results)).sum()
        return math.sqrt(squared_error / (len(self.data) * len(self.data.targets)))

    def __call__(self, system: FuzzySystem) -> float:
        return self.compute_cost(system.evaluate(self.data.encoded))

    def _compute_score(self, results: Results) -> float:
        """Return the sum of the outputs' macro F1 or R2, whose mean the views show."""
        classes = self.data.classes
        return sum(
            compute_macro_f1(target, results[name].values, len(classes[name]))
            if name in classes
            else compute_r2(target, results[name].values)
            for name, target in self.data.targets.items()
        )

    def is_acceptable(self, system: FuzzySystem) -> bool:
        """Return whether `system` scores as well as the start. A lower loss does not imply it."""
        if not self.data.classes:
            return True
        return self._compute_score(system.evaluate(self.data.encoded)) >= self._initial_score


class CostObjective:
    """A user's `cost`. NaN counts as infinite."""

    metric, unit = "cost", 1.0

    def __init__(self, cost: Cost) -> None:
        if not callable(cost):
            raise TypeError(f"cost must be a function of a system; got {type(cost).__name__}.")
        self._cost = cost

    def __call__(self, system: FuzzySystem) -> float:
        value = self._cost(system)
        if not isinstance(value, Real):
            raise TypeError(f"cost must return one number; got {type(value).__name__}.")
        return math.inf if math.isnan(value) else float(value)

    def is_acceptable(self, system: FuzzySystem) -> bool:
        return True
