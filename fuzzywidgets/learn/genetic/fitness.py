"""The fitness function of both backends, with a cache and an elite archive."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from .consequents import VoteCodec
from .genome import GenomeCodec
from .kernels.scoring import compute_macro_f1

# Prunes genomes and solves their constants in place, and returns (genomes, rows) predictions.
Predictor = Callable[[Array], Array]
# Does the same, but returns their metrics.
Scorer = Callable[[Array], Array]
LossFunction = Callable[..., Any]

# Columns of a metrics array. QUALITY is the score minus the coverage penalty.
SCORE, QUALITY, CONDITIONS, RULES = range(4)
_MAX_BATCH_PREDICTIONS = 2**21
_LOSS_PROBE_COUNT = 8


def batch_scorer(scorer: Scorer, batch_size: int) -> Scorer:
    """Return a scorer that passes at most `batch_size` genomes at a time to `scorer`."""

    def score_genomes(genomes: Array) -> Array:
        starts = range(0, len(genomes), batch_size)
        return np.vstack([scorer(genomes[start : start + batch_size]) for start in starts])

    return score_genomes


@dataclass(frozen=True)
class Objective:
    """The function that a search maximises. `capacity` is ``n_rules * max_conditions``."""

    codec: GenomeCodec
    size_penalty: float
    coverage_penalty: float
    capacity: int
    is_pareto: bool
    loss: LossFunction | None = None

    def compute_metrics(self, genomes: Array, predictions: Array) -> Array:
        """Return (genomes, 4) metrics of pruned `genomes`. NaN predictions are uncovered rows."""
        scores, loss = self.compute_scores(predictions), self.loss
        quality = np.array([1 - self._call_loss(loss, p) for p in predictions]) if loss else scores
        uncovered = np.zeros(len(genomes))
        if self.codec.kernel_inputs.is_regression:
            uncovered = (np.isnan(predictions) * self.codec.consequents.importance).sum(axis=1)
        return self.assemble_metrics(genomes, scores, quality, uncovered)

    def assemble_metrics(
        self, genomes: Array, scores: Array, quality: Array, uncovered: Array
    ) -> Array:
        """Return the metrics. For a classifier, classes without rules replace `uncovered` rows."""
        genes, consequents = self.codec.get_genes(genomes), self.codec.consequents
        used, sizes = genes.conditions[..., 0] >= 0, self.codec.count_conditions(genomes)
        if isinstance(consequents, VoteCodec):
            classes = np.flatnonzero(consequents.class_totals)
            has_rule = (np.where(used, genes.consequents, -1)[..., None] == classes).any(axis=1)
            uncovered = 1 - has_rule.mean(axis=1)
        quality = quality - self.coverage_penalty * uncovered
        return np.column_stack([scores, quality, sizes, used.sum(axis=1)])

    def create_scorer(self, predictor: Predictor) -> Scorer:
        """Return a scorer that calls `predictor` on batches of bounded size."""
        size = max(_MAX_BATCH_PREDICTIONS // len(self.codec.sample.rows), 1)
        return batch_scorer(lambda batch: self.compute_metrics(batch, predictor(batch)), size)

    def compute_scores(self, predictions: Array) -> Array:
        """Return macro F1, where an uncovered row is an error, or R2, where it gets the mean."""
        consequents = self.codec.consequents
        if not isinstance(consequents, VoteCodec):
            errors = np.where(np.isnan(predictions), 0, predictions) - consequents.target
            return 1 - (errors**2 * consequents.importance).sum(axis=1)
        scores, starts = np.empty(len(predictions)), self.codec.kernel_inputs.class_starts
        compute_macro_f1(predictions, self.codec.sample.weights, starts, scores)
        return scores

    def probe_loss(self) -> list[str]:
        """Return the values of `loss` on fixed predictions, which identify it in a checkpoint.

        Its name would not: all lambdas share one, and closures and globals change the values.
        """
        if self.loss is None:
            return []
        target, rng = self.codec.consequents.target, np.random.default_rng(0)
        probes = (
            np.where(rng.random(len(target)) < share, rng.choice(target, len(target)), target)
            for share in np.linspace(0, 1, _LOSS_PROBE_COUNT)
        )
        return [f"{self._call_loss(self.loss, probe):.9g}" for probe in probes]

    def _call_loss(self, loss: LossFunction, predictions: Array) -> float:
        sample, decode = self.codec.sample, self.codec.consequents.decode_predictions
        y_true = sample.target if self.codec.kernel_inputs.is_regression else decode(sample.target)
        try:
            value = float(loss(y_true, decode(predictions), sample_weight=sample.weights))
        except (TypeError, ValueError) as error:
            error.add_note(
                "Raised by `loss`, which is called as loss(y_true, y_pred, sample_weight=...) "
                "with the output of predict, not with probabilities."
            )
            raise
        if not np.isfinite(value):
            raise ValueError(f"loss must return a finite number; got {value}.")
        return value

    def compute_penalized_quality(self, metrics: Array) -> Array:
        return metrics[..., QUALITY] - self.size_penalty * metrics[..., CONDITIONS] / self.capacity

    def compute_fitness(self, metrics: Array) -> Array:
        """Return the value that the GA maximises; under NSGA-II, the first objective."""
        return metrics[..., QUALITY] if self.is_pareto else self.compute_penalized_quality(metrics)

    def compute_costs(self, metrics: Array) -> Array:
        """Return the (genomes, objectives) values that a backend minimises."""
        costs = [-self.compute_fitness(metrics), metrics[:, CONDITIONS] / self.capacity]
        return np.column_stack(costs[: 1 + self.is_pareto])

    def select_elite(self, metrics: Array) -> Array:
        """Return the index of the best genome; under NSGA-II, then those of the Pareto front."""
        # A genome without conditions is kept only if there is no other.
        sizes = metrics[:, CONDITIONS]
        order = best = np.lexsort((sizes, -self.compute_penalized_quality(metrics), sizes == 0))[:1]
        if self.is_pareto:
            # The front ends at `best`, beyond which conditions gain less than their penalty.
            smaller = np.flatnonzero((sizes > 0) & (sizes < sizes[best]))
            order = np.append(
                best, smaller[np.lexsort((sizes[smaller], -metrics[smaller, QUALITY]))]
            )
        return order[sizes[order] < np.minimum.accumulate(np.append(np.inf, sizes[order]))[:-1]]


class CachedFitnessEvaluator:
    """Scores each genome once. `elite` is (genomes, metrics) of the best, or the Pareto front.

    With `sample_scorer`, costs come from a sample of the rows, and only the best genomes of each
    call get `scorer`'s exact metrics and compete for the elite.
    """

    def __init__(
        self, objective: Objective, scorer: Scorer, sample_scorer: Scorer | None = None
    ) -> None:
        self.objective, self._scorer, self._sample_scorer = objective, scorer, sample_scorer
        self.elite = np.empty((0, objective.codec.length), np.float32), np.empty((0, 4))
        self._cache: dict[bytes, Array] = {}

    def __call__(self, genomes: Array) -> Array:
        """Return the costs of `genomes`."""
        codec = self.objective.codec
        keys = [hashlib.sha1(g[: codec.strategy.start].tobytes()).digest() for g in genomes]
        if uncached := {key: index for index, key in enumerate(keys) if key not in self._cache}:
            contenders = genomes[list(uncached.values())]
            if self._sample_scorer:
                estimates = self._sample_scorer(contenders.copy())
                contenders = contenders[self.objective.select_elite(estimates)]
                metrics = self._scorer(contenders)
            else:
                estimates = metrics = self._scorer(contenders)
            self._cache.update(zip(uncached, estimates, strict=True))
            self._update_elite(contenders, metrics)
        return self.objective.compute_costs(np.array([self._cache[key] for key in keys]))

    def _update_elite(self, genomes: Array, metrics: Array) -> None:
        genomes, metrics = np.vstack([self.elite[0], genomes]), np.vstack([self.elite[1], metrics])
        order = self.objective.select_elite(metrics)
        # One assignment, so that a KeyboardInterrupt leaves genomes and metrics consistent.
        self.elite = genomes[order], metrics[order]
