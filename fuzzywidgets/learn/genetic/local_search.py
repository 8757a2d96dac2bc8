"""The interface of the local search that every offspring gets, and its penalties."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from ...core.arrays import Array
from ..sample import TrainingSample
from . import tuning
from .fitness import Objective


def winsorize_target(target: Array, sample: TrainingSample, tail_row_count: float) -> Array:
    """Clip `target` to its weighted quantiles plus a 25% margin, so that outliers get no rules."""
    tail = min(tail_row_count / sample.effective_size, 0.1)
    low, high = np.quantile(target, [tail, 1 - tail], weights=sample.weights, method="inverted_cdf")
    margin = (high - low) / 4
    return target.clip(low - margin, high + margin) if margin else target


class LocalSearch(ABC):
    """Minimises the surrogate loss plus a penalty per condition, on about `subsample_size` rows.

    The penalty is `condition_penalty`, plus `noise_penalty_scale` times the loss (regression) or
    its square root (classification). That scale falls with the rows, up to `noise_row_count`.
    `data` has the winsorised target.
    """

    default_population_size: ClassVar[int]
    initial_sweep_count: int
    offspring_sweep_count: int

    def __init__(self, objective: Objective, subsample_size: int, noise_row_count: int) -> None:
        self.codec, self.subsample_size = objective.codec, subsample_size
        data, sample = self.codec.kernel_inputs, self.codec.sample
        regularization = min(objective.size_penalty / tuning.REFERENCE_SIZE_PENALTY, 1)
        if data.is_regression:
            tail_row_count = regularization * tuning.WINSORIZED_ROW_COUNT
            data = replace(data, target=winsorize_target(data.target, sample, tail_row_count))
        self.data = data
        self.condition_penalty = objective.size_penalty / objective.capacity + 1e-6
        # On few rows, a condition can outweigh size_penalty by fitting noise.
        effective_size = sample.effective_size * min(noise_row_count / len(data.target), 1)
        rival_count = max(len(data.class_starts) - 2, 1)  # classes other than a row's own
        divisor = max(effective_size, tuning.MIN_NOISE_ROW_COUNT) * rival_count
        noise_penalty = tuning.NOISE_PENALTY[self.codec.consequents.output.kind]
        self.noise_penalty_scale = regularization * noise_penalty / divisor

    @abstractmethod
    def optimize_genomes(self, genomes: Any, sweep_count: int, rng: np.random.Generator) -> int:
        """Optimise `genomes` in place, and return the number of candidates that were evaluated."""
