"""A system's results on a dataset. After an edit, only the affected rules are recomputed."""

from functools import cached_property, reduce
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.engine import Coverage, find_covered_rows
from ..core.firing_cache import FiringCache, Rows
from ..core.system import FuzzySystem
from .dataset import Dataset
from .metrics import RMSE, Metric, compute_macro_f1, compute_r2, compute_rmse, select_metric
from .prediction_changes import ROUND_OFF
from .source_table import ColumnBindings


class Evaluation:
    """One system on one dataset.

    Parameters
    ----------
    system : FuzzySystem
    data : Dataset
    cache : FiringCache, optional
        Holds what an earlier evaluation on `data` has computed.

    Attributes
    ----------
    results : dict of str to OutputResult
    covered : (rows,) bool array
    """

    def __init__(
        self, system: FuzzySystem, data: Dataset, cache: FiringCache | None = None
    ) -> None:
        self.system = system
        self.data = data = data.adapt_to(system)
        candidates = (
            name for name in data.classes if system.engine.models[name].rule_classes is not None
        )
        self.class_output: str | None = next(candidates, None)
        rows = Rows(data.encoded)
        if (name := self.class_output) is not None:
            rows = Rows(data.encoded, data.targets[name], len(data.classes[name]))
        self.results, self._activity = (cache or FiringCache(0)).evaluate(system, rows)
        self.covered = find_covered_rows(self.results)

    def is_for(self, system: FuzzySystem, bindings: ColumnBindings) -> bool:
        """Return whether this evaluates the same `system` object on the columns `bindings`."""
        return self.system is system and self.data.bindings == bindings

    def compute_coverage(self) -> Coverage:
        """Return the results and rule activity that an audit requires."""
        return Coverage(self.data.encoded, self.results, self._activity.is_fired)

    @cached_property
    def normalized_score(self) -> float | None:
        """Macro F1 or R², averaged over the outputs, with maximum 1. None without targets."""
        scores = [
            compute_macro_f1(target, self.results[name].values, len(self.data.classes[name]))
            if name in self.data.classes
            else compute_r2(target, self.results[name].values)
            for name, target in self.data.targets.items()
        ]
        return float(np.mean(scores)) if scores else None

    @property
    def metric(self) -> Metric | None:
        """The metric of the outputs that have targets, or None if none has."""
        outputs = [self.system.outputs[name] for name in self.data.targets]
        return select_metric(outputs) if outputs else None

    @cached_property
    def score(self) -> float | None:
        """The value of `metric`. None without targets."""
        if self.metric is RMSE:
            (name,) = self.data.targets
            return compute_rmse(self.data.targets[name], self.results[name].values)
        return self.normalized_score

    def compute_residuals(self, output: str) -> Array:
        """Return the target minus the prediction of `output`, for each row."""
        return self.data.targets[output] - self.results[output].values

    def compute_row_errors(self, output: str) -> Array:
        """Return each row's 0-1 loss, or its absolute error, which is inf without a prediction."""
        if output in self.data.classes:
            return (self.data.targets[output] != self.results[output].values).astype(int)
        errors = np.abs(self.compute_residuals(output))
        return np.where(np.isnan(errors), np.inf, errors)

    @cached_property
    def errors(self) -> Array:
        """Each row's error, summed over the outputs."""
        return sum(map(self.compute_row_errors, self.data.targets), np.zeros(len(self.data)))

    def find_misclassified_rows(self) -> Array:
        """Return a mask of the rows on which a categorical output differs from its target."""
        masks = [self.data.targets[name] != self.results[name].values for name in self.data.classes]
        return reduce(np.logical_or, masks)

    def find_changed_rows(self, other: Self) -> Array:
        """Return a mask of the rows whose prediction differs in `other`, beyond rounding."""
        changed = np.zeros(len(self.data), dtype=bool)
        # A renamed output is matched by index.
        by_index = dict(zip(self.results, other.results.values(), strict=False))
        renamed = by_index if len(other.results) == len(self.results) else {}
        for name, result in self.results.items():
            before = other.results.get(name) or renamed.get(name)
            if before is None or bool(before.output.levels) != bool(result.output.levels):
                return np.ones_like(changed)
            if before.output.levels != result.output.levels:
                changed |= result.prediction != before.prediction
            elif result.output.levels:
                changed |= result.values != before.values
            else:
                tolerance = ROUND_OFF * np.ptp(result.output.range)
                changed |= np.abs(result.values - before.values) > tolerance
                changed |= np.isnan(result.values) != np.isnan(before.values)
        return changed

    @cached_property
    def rule_statistics(self) -> dict[str, Array]:
        """Each rule's "support" and, if rules name classes and there are targets, its "confidence".

        Support is the mean firing strength. Confidence is the fraction of the total firing strength
        on rows of the rule's class, and NaN for a rule that never fires.
        """
        totals = self._activity.totals.sum(axis=1)
        statistics = {"support": totals / len(self.data)}
        if self.class_output is not None:
            with np.errstate(invalid="ignore"):
                statistics["confidence"] = self._sum_correct_firing(self.class_output) / totals
        return statistics

    def _sum_correct_firing(self, output: str) -> Array:
        """Return each rule's total firing strength on the rows that satisfy its consequent."""
        mask = self.system.engine.models[output].rule_classes
        assert mask is not None
        correct = (self._activity.totals[:, : mask.shape[1]] * mask).sum(axis=1)
        return np.where(mask.any(axis=1), correct, np.nan)
