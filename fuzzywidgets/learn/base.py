"""Estimator base classes, which read the input tables and predict through `system_`."""

import copy
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, ClassVar, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, check_random_state

from ..analysis.explanation import Explanation
from ..analysis.fingerprints import compute_digest, hash_rows
from ..core.arrays import Array
from ..core.data.columns import is_frame, to_array
from ..core.data.schema import FittedColumns, Schema
from ..core.engine import find_covered_rows
from ..core.outputs.output import Output
from ..core.outputs.result import OutputResult
from ..core.system import FuzzySystem
from .derived_inputs import derive_numeric_inputs
from .fit_record import FitRecord
from .training_data import (
    TrainingInputs,
    get_column_labels,
    read_array,
    read_classification_target,
    read_inputs,
    read_regression_target,
)


@dataclass(frozen=True)
class ParetoSolution:
    """One point of a Pareto front: its `system`, `fitness`, and training macro F1 or R2."""

    system: FuzzySystem
    fitness: float
    score: float


@dataclass(frozen=True)
class Progress:
    """The argument of a learner's `callback`, after each epoch or generation.

    `step` counts from 1 up to at most `total`, and `metrics` is the latest row of `history_`.
    `system` and `front` are built on first access, which must happen during the call.
    A callback that returns True stops the fit, which keeps the best system so far.
    """

    step: int
    total: int
    metrics: Mapping[str, float]
    build_system: Callable[[], FuzzySystem]
    build_front: Callable[[], Sequence[ParetoSolution]] = tuple

    @cached_property
    def system(self) -> FuzzySystem:
        return self.build_system()

    @cached_property
    def front(self) -> Sequence[ParetoSolution]:
        return self.build_front()


Callback = Callable[[Progress], object]
FitMethod = TypeVar("FitMethod", bound=Callable[..., Any])


def run_callback(callback: Callback | None, progress: Progress) -> bool:
    """Call `callback`, if any, and return whether it returned True.

    Other truthy values do not stop a fit, because a lambda returns its last call's result.
    """
    result = callback(progress) if callback else None
    return result is True or result is np.True_


def draw_seed(random_state: Any) -> int:
    """Return an integer seed drawn from a scikit-learn `random_state` parameter."""
    return int(check_random_state(random_state).randint(2**31 - 1))


def rollback_on_error(fit: FitMethod) -> FitMethod:
    """Decorate `fit` so that an exception restores the estimator's previous attributes.

    A fit that succeeds is recorded in `fit_record_`.
    """
    signature = inspect.signature(fit)

    @wraps(fit)
    def fit_with_rollback(self: Any, *args: Any, **kwargs: Any) -> Any:
        previous_state = dict(vars(self))
        try:
            result = fit(self, *args, **kwargs)
            if isinstance(self, FuzzyEstimator):
                self._record_fit(signature.bind(self, *args, **kwargs).arguments)
            return result
        except BaseException:
            self.__dict__ = previous_state
            raise

    return cast(FitMethod, fit_with_rollback)


class FuzzyEstimator(BaseEstimator):
    """Base class of the estimators.

    A subclass decorates `fit` with `rollback_on_error`, calls `_read_training_data`, and sets
    `system_` to a system whose inputs are in the column order of X.
    """

    numeric_only: ClassVar[bool] = False  # whether levels and missing values become indicators
    system_: FuzzySystem
    _fitted_columns: FittedColumns

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "system_")

    def _read_inputs(self, X: Any) -> TrainingInputs:
        """Delete the previous fit's attributes, and encode the training table `X`."""
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        inputs = read_inputs(X, numeric_booleans=self.numeric_only)
        if self.numeric_only:
            inputs = derive_numeric_inputs(inputs)
        is_text = [isinstance(label, str) for label in get_column_labels(X)]
        self._fitted_columns = FittedColumns(
            type(self).__name__, inputs.table_columns, any(is_text)
        )
        self.n_features_in_ = len(inputs.table_columns)
        if is_text and all(is_text):
            self.feature_names_in_ = np.array(inputs.table_columns, dtype=object)
        return inputs

    def _record_fit(self, arguments: Mapping[str, Any]) -> None:
        given = {name: value for name, value in arguments.items() if value is not None}
        tables = [given[name] for name in ("X", "X_val") if name in given]
        hashes = tuple(hash_rows(self._encode_rows(X, self.system_.schema)) for X in tables)
        options = {name: given[name] for name in given if name not in ("self", "X", "y")}
        digests = tuple(map(compute_digest, hashes))
        self.fit_record_ = FitRecord(digests, tuple(options), copy.deepcopy(options), hashes)

    def _get_fitted_system(self) -> FuzzySystem:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        return self.system_

    def _encode_rows(self, X: Any, schema: Schema, unused: Collection[str] = ()) -> Array:
        """Encode prediction or validation rows `X`, which may lack the `unused` inputs."""
        X = schema.unpack_records(X)
        if not (is_frame(X) or isinstance(X, Mapping)):
            X = read_array(X)
        return schema.encode(schema.align(X, self._fitted_columns), unused=unused)

    def _evaluate_output(self, X: Any) -> OutputResult:
        system = self._get_fitted_system()
        results = system.evaluate(self._encode_rows(X, system.schema, system.unused_inputs))
        system.engine.warn_uncovered(results)
        return results[system.output.name]

    def covered(self, X: Any) -> Array:
        """Return, for each row, whether any rule fires."""
        system = self._get_fitted_system()
        encoded = self._encode_rows(X, system.schema, system.unused_inputs)
        return find_covered_rows(system.evaluate(encoded))

    def explain(self, row: Any) -> Explanation:
        """Explain the prediction for one row."""
        system = self._get_fitted_system()
        return system.explain(system.schema.align(row, self._fitted_columns))


class FuzzyClassifier(ClassifierMixin, FuzzyEstimator):
    classes_: Array

    def _read_training_data(self, X: Any, y: Any) -> tuple[TrainingInputs, Output, Array]:
        """Return the encoded `X`, a vote output with the classes as levels, and the class codes."""
        inputs = self._read_inputs(X)
        output, self.classes_, class_codes = read_classification_target(y, inputs)
        return inputs, output, class_codes

    def predict(self, X: Any) -> Array:
        """Predict the class of each row."""
        class_codes = self._evaluate_output(X).values
        return self.classes_[class_codes]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy, also for classes such as the intervals of `pandas.cut`."""
        predicted = self.predict(X)
        if not isinstance(self.classes_[0], str | int | float | np.generic):
            y, predicted = to_array(y).astype(str), predicted.astype(str)
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

    def predict_proba(self, X: Any) -> Array:
        """Return (rows, classes) probabilities, in the order of `classes_`."""
        return self._evaluate_output(X).probabilities


class FuzzyRegressor(RegressorMixin, FuzzyEstimator):
    def _read_training_data(self, X: Any, y: Any) -> tuple[TrainingInputs, Output, Array]:
        """Return the encoded `X`, a Sugeno output with the range of `y`, and `y` as floats."""
        inputs = self._read_inputs(X)
        return inputs, *read_regression_target(y, inputs)

    def predict(self, X: Any) -> Array:
        """Predict the value of each row."""
        return self._evaluate_output(X).values
