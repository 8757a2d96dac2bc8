"""The base class of the estimators that learn Sugeno systems with affine consequents."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.data.targets import read_targets
from ...core.locks import Locks
from ...core.system import FuzzySystem
from ..base import FuzzyEstimator
from ..parameters import check_optional_types
from ..training_data import TrainingInputs
from .dataset import StandardizedDataset
from .initial_rules import adopt_encodings, check_initial_rules, order_inputs, set_clamping
from .samples import Samples, select_weighted_rows, split_samples


class SugenoEstimator(FuzzyEstimator):
    numeric_only = True
    clamp: bool
    initial_rules: FuzzySystem | None
    locks: Locks | None
    _read_training_data: Callable[..., Any]

    def _read_dataset(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[StandardizedDataset, FuzzySystem | None]:
        """Return the training data, and `initial_rules` adapted to its columns and ranges."""
        if not isinstance(self.clamp, bool | np.bool_):
            raise ValueError(f"clamp must be True or False; got {self.clamp!r}.")
        check_optional_types(self, {"locks": Locks, "callback": Callable})
        inputs, output, target = self._read_training_data(X, y)
        system = self.initial_rules
        if system is None:
            if self.locks:
                raise ValueError("locks need initial_rules, which hold the values to keep.")
            rows, weights = select_weighted_rows(inputs.values, target, sample_weight)
            return StandardizedDataset(inputs, output, target, rows, weights, self.clamp), None

        check_initial_rules(system, self.locks or Locks(), inputs, output)
        # The system's own indicators and fill values apply, whichever levels and gaps X has.
        system = adopt_encodings(system, inputs.schema)
        values, indices = self._encode_rows(X, system.schema), system.schema.indices
        rows, weights = select_weighted_rows(values, target, sample_weight)
        system = order_inputs(system, inputs.schema.columns)
        inputs = TrainingInputs(system.schema, values[:, [indices[n] for n in system.schema.names]])
        dataset = StandardizedDataset(inputs, output, target, rows, weights, self.clamp)
        system = set_clamping(system, dataset)
        dataset.ranges = system.rule_base.ranges
        return dataset, system

    def _split_validation(
        self,
        dataset: StandardizedDataset,
        X_val: Any,
        y_val: Any,
        fraction: float,
        rng: np.random.RandomState,
    ) -> tuple[Samples, Samples | None]:
        """Return training samples, and `X_val` and `y_val` or else a held-out `fraction`."""
        if X_val is None and y_val is None:
            return split_samples(dataset.samples, fraction, rng)
        if X_val is None or y_val is None:
            raise ValueError("Pass both X_val and y_val, or neither.")
        values, names = self._encode_rows(X_val, dataset.inputs.schema), dataset.inputs.schema.names
        if (is_missing := np.isnan(values).any(axis=0)).any():
            raise ValueError(
                f"X_val has missing values in {names[is_missing.argmax()]!r}, but X has none."
            )
        if self.clamp:
            values = values.clip(*dataset.ranges.T)
        output = replace(dataset.output, name="y_val")  # for the error messages
        target = read_targets([output], y_val, len(values))[output.name].values
        rows = np.arange(len(target))
        return dataset.samples, dataset.standardize_samples(
            values, target, np.ones(len(rows)), rows
        )
