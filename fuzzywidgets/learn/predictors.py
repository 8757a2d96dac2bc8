"""scikit-learn predictors that wrap a fixed system."""

import copy
from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline

from ..analysis.explanation import Explanation
from ..core.arrays import Array
from ..core.data.targets import read_targets
from ..core.system import FuzzySystem


class _SystemPredictor(BaseEstimator):
    def __init__(self, system: FuzzySystem) -> None:
        self.system = system

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def system_(self) -> FuzzySystem:
        return self.system

    @property
    def n_features_in_(self) -> int:
        return len(self.system.schema.columns)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing, so that cross-validation and calibration use the system unchanged."""
        return self

    def predict(self, X: Any) -> Array:
        """Return the system's prediction for each row."""
        return self.system.predict(X)

    def covered(self, X: Any) -> Array:
        """Return a mask of the rows on which a rule fires."""
        return self.system.covered(X)

    def explain(self, row: Any) -> Explanation:
        """Return the explanation of the prediction for `row`."""
        return self.system.explain(row)


class SystemRegressor(RegressorMixin, _SystemPredictor):
    """A regressor that predicts with a fixed `system`."""


class SystemClassifier(ClassifierMixin, _SystemPredictor):
    """A classifier that predicts with a fixed `system`."""

    @property
    def _class_order(self) -> list[int]:
        # scikit-learn's scorers assume sorted classes, regardless of `classes_`.
        levels = self.system.output.levels
        return sorted(range(len(levels)), key=lambda i: (isinstance(levels[i], str), levels[i]))

    @property
    def classes_(self) -> Array:
        return self.system.output.level_array[self._class_order]

    def predict_proba(self, X: Any) -> Array:
        """Return the (rows, classes) probabilities, in the order of `classes_`."""
        return self.system.predict_proba(X)[:, self._class_order]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. An uncovered row is an error, unless the output has a default."""
        output = self.system.output
        results = self.system.evaluate(self.system.encode(X))
        self.system.engine.warn_uncovered(results)
        predicted = results[output.name].values
        y_true = read_targets([output], y, len(predicted), new_classes=True)[output.name].values
        return float(accuracy_score(y_true, predicted, sample_weight=sample_weight))


def create_predictor(system: FuzzySystem, transformers: Iterable[Any]) -> BaseEstimator:
    """Return a predictor for `system`, preceded by frozen copies of `transformers`."""
    is_classifier = len(system.outputs) == 1 and system.output.levels
    predictor = SystemClassifier(system) if is_classifier else SystemRegressor(system)
    # A refitted scaler would not match the system's units.
    steps = [FrozenEstimator(copy.deepcopy(step)) for step in transformers]
    return make_pipeline(*steps, predictor) if steps else predictor
