"""Interval type-2 fits of one input at any delta, with both reductions and a type-1 control."""

from typing import Any

from ..analysis.metrics import compute_rmse
from ..core.system import FuzzySystem
from ..learn.interval import IntervalTSKRegressor
from .data import Split, sine_split
from .noise import add_input_noise, read_split

MODEL_NAMES = ("Nie-Tan", "Karnik-Mendel", "wide type-1")


class DeltaComparison:
    """Cached fits that share their clusters and their noise.

    "wide type-1" is the control: a type-1 system with the widths of the upper membership functions.
    """

    def __init__(self, X: Any, y: Any, n_rules: int) -> None:
        self.n_rules = n_rules
        self._systems: dict[tuple[str, float, float], FuzzySystem] = {}
        if X is None and y is None:
            self._clean_split, self.names = sine_split(), ("x", "y")
            return
        self._clean_split, names = read_split(X, y, seed=0, min_rows=4)
        if len(names) != 2:
            raise ValueError(f"X must have one column; got {len(names) - 1}.")
        self.names = names[0], names[1]

    def get_noisy_split(self, noise: float) -> Split:
        """Return the rows, with input noise of `noise` times the input's standard deviation."""
        return add_input_noise(self._clean_split, noise, seed=0)

    def fit_system(self, model: str, delta: float, noise: float) -> FuzzySystem:
        """Return the system of the named `model`, fitted to the training rows."""
        key = model, delta, noise
        if key not in self._systems:
            learner = IntervalTSKRegressor(self.n_rules, random_state=0)
            if model == MODEL_NAMES[-1]:
                learner.set_params(delta=0.0, sigma_scale=1 + delta)
            else:
                learner.set_params(delta=delta, reduction=model.lower())
            split = self.get_noisy_split(noise)
            self._systems[key] = learner.fit(split.X_train, split.y_train).system_
        return self._systems[key]

    def compute_test_rmse(self, model: str, delta: float, noise: float) -> float:
        _, X_test, _, y_test = self.get_noisy_split(noise)
        return compute_rmse(y_test, self.fit_system(model, delta, noise).predict(X_test))
