"""The cached evaluations of a workbench's current step, previous step and preview."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..analysis.dataset import Dataset
from ..analysis.evaluation import Evaluation
from ..analysis.metrics import Metric
from ..analysis.source_table import ColumnBindings
from ..core.firing_cache import FiringCache
from ..core.system import FuzzySystem
from .history import Step

# A preview samples the rows if the row count times `_estimate_row_cost` exceeds this.
MAX_PREVIEW_COST = 600_000
MIN_PREVIEW_ROWS = 1000


@dataclass(frozen=True)
class Scores:
    """The values in the score strip.

    Attributes
    ----------
    metric : Metric or None
        None without targets, as are the three scores.
    original, previous, current : float or None
    changed, uncovered, rows : int
        Row counts: predicted differently from the previous step, without a firing rule, and all.
    sample : int or None
        The sample size, if a preview evaluated a sample of the rows.
    """

    metric: Metric | None
    original: float | None
    previous: float | None
    current: float | None
    changed: int
    uncovered: int
    rows: int
    sample: int | None = None


def _estimate_row_cost(system: FuzzySystem) -> int:
    """Return the cost of previewing one row, in units of one type-1 rule."""
    node_count = sum(model.batch_cost for model in system.engine.models.values())
    rule_cost = len(system.rules) * (6 if system.is_type2 else 1)
    return len(system.alphas) * (rule_cost + node_count * system.context.bound_count)


class _Sample(NamedTuple):
    """What previews on a sample compare with. `key` holds what selects the rows and the score."""

    key: tuple[Dataset, int, FuzzySystem]
    original_score: float | None
    evaluation: Evaluation


class StepScorer:
    """Evaluates systems on the displayed rows. Without rows, every result is None."""

    def __init__(self, original: FuzzySystem, data: Dataset | None) -> None:
        self._cache, self._sample_cache = FiringCache(), FiringCache()
        self.current = self.previous = Evaluation(original, data, self._cache) if data else None
        self._initial = self.current  # Reviews and reports compare every step with it.
        self.original_score = self.current.score if self.current else None
        self.original_metric = self.current.metric if self.current else None
        self._original = original
        self.preview: Evaluation | None = None
        self._scores: Scores | None = None
        self._preview_scores: Scores | None = None
        self._sample: _Sample | None = None

    def evaluate(self, system: FuzzySystem, bindings: ColumnBindings) -> Evaluation | None:
        for cached in (self.current, self.previous, self._initial):
            if cached and cached.is_for(system, bindings):
                return cached
        current = self.current
        return current and Evaluation(system, current.data.adapt_to(system, bindings), self._cache)

    def score_steps(self, steps: list[Step]) -> list[Step]:
        """Return `steps` with scores. One whose system cannot read the rows gets none."""
        scored, last = [], self.current
        for step in steps:
            with suppress(ValueError):
                if last:
                    data = last.data.adapt_to(step.system, step.bindings)
                    last = Evaluation(step.system, data, self._cache)
                    step = replace(step, score=last.score, metric=last.metric)
            scored.append(step)
        return scored

    def set_original(self, step: Step) -> None:
        """Compare scores with `step`, the root of the current branch."""
        self._original, self.original_score = step.system, step.score
        self.original_metric = step.metric
        self._scores = None

    def set_evaluations(self, current: Evaluation | None, previous: Evaluation | None) -> None:
        """Switch to another step, and end the preview."""
        self.current, self.previous = current, previous
        self.preview = self._preview_scores = self._scores = None

    def set_preview(self, system: FuzzySystem | None) -> None:
        self.preview = self._preview_scores = None
        if not (system and self.current):
            return
        original_score, baseline, cache = self.original_score, self.current, self._cache
        row_cost = _estimate_row_cost(self.current.system)
        max_rows = max(MAX_PREVIEW_COST // max(row_cost, len(system.inputs)), MIN_PREVIEW_ROWS)
        if len(data := baseline.data) > max_rows:
            original_score, baseline = self._evaluate_sample(baseline, max_rows)
            cache = self._sample_cache
        self.preview = Evaluation(system, baseline.data, cache)
        self._preview_scores = self._compare(original_score, baseline, self.preview, len(data))

    def _evaluate_sample(
        self, current: Evaluation, max_rows: int
    ) -> tuple[float | None, Evaluation]:
        """Return the original system's score and the current evaluation, on a sample of rows."""
        data, sample, cache = current.data, self._sample, self._sample_cache
        key = data, max_rows, self._original
        if sample is None or sample.key != key:
            original_data = data.adapt_to(self._original, {})
            original = Evaluation(self._original, original_data.sample(max_rows), cache)
            rows = original.data if original_data is data else data.sample(max_rows)
            sample = _Sample(key, original.score, Evaluation(current.system, rows, cache))
        elif (old := sample.evaluation).system is not current.system:
            sample = sample._replace(evaluation=Evaluation(current.system, old.data, cache))
        self._sample = sample
        return sample.original_score, sample.evaluation

    def get_scores(self) -> Scores | None:
        if self._preview_scores or not (self.current and self.previous):
            return self._preview_scores
        self._scores = self._scores or self._compare(
            self.original_score, self.previous, self.current, len(self.current.data)
        )
        return self._scores

    def _compare(
        self, original_score: float | None, before: Evaluation, after: Evaluation, row_count: int
    ) -> Scores:
        metric = after.metric
        return Scores(
            metric,
            # Adding or removing a target can change the metric.
            original_score if self.original_metric == metric else None,
            before.score if before.metric == metric else None,
            after.score,
            changed=int(np.count_nonzero(after.find_changed_rows(before))),
            uncovered=int(np.count_nonzero(~after.covered)),
            rows=row_count,
            sample=len(after.data) if len(after.data) < row_count else None,
        )
