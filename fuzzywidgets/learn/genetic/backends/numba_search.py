"""The local search and the predictions of a population, by Numba kernels in parallel threads."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import joblib
import numba
import numpy as np

from ....core.arrays import Array
from ...sample import ParallelMap
from .. import tuning
from ..fitness import Objective, Predictor
from ..genome import GenomeCodec
from ..kernels.annealing import run_local_search
from ..kernels.arrays import IMPORTANCE, Buffers, Genes, KernelInputs
from ..kernels.scoring import predict_classes, predict_values
from ..local_search import LocalSearch

_MIN_BATCH_PREDICTIONS = 20_000  # amortises the cost of dispatching a batch to a thread


def count_usable_threads() -> int:
    """Return the available core count, or 1 in a joblib worker, to avoid oversubscription."""
    if joblib.parallel.get_active_backend()[0].nesting_level:
        return 1
    return min(joblib.cpu_count(), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


class BufferPool:
    """Lends each thread working memory for one set of rows, since allocating it is slow."""

    def __init__(self, codec: GenomeCodec) -> None:
        self._codec = codec
        self._idle: list[Buffers] = []

    @contextmanager
    def borrow_buffers(self, importance: Array) -> Iterator[Buffers]:
        try:
            buffers = self._idle.pop()
            buffers.rows[IMPORTANCE], buffers.candidate_count[0] = importance, 0
        except IndexError:
            buffers = self._codec.allocate_buffers(importance)
        yield buffers
        self._idle.append(buffers)


def create_numba_predictor(codec: GenomeCodec, parallel_map: ParallelMap = map) -> Predictor:
    """Return a `Predictor` that distributes batches of genomes with `parallel_map`."""
    data = codec.kernel_inputs
    kernel = predict_values if data.is_regression else predict_classes
    pool = BufferPool(codec)
    batch_size = math.ceil(_MIN_BATCH_PREDICTIONS / len(data.target))

    def predict_population(genomes: Array) -> Array:
        predictions = np.empty((len(genomes), len(data.target)), np.float32)
        views = codec.get_genes(genomes)
        population = Genes._make(map(np.ascontiguousarray, views))

        def predict_batch(start: int) -> None:
            batch = slice(start, start + batch_size)
            members = Genes._make(a[batch] for a in population)
            with pool.borrow_buffers(codec.consequents.importance) as buffers:
                kernel(data, members, buffers, predictions[batch])

        list(parallel_map(predict_batch, range(0, len(genomes), batch_size)))
        views.conditions[:], views.consequents[:] = population.conditions, population.consequents
        return predictions

    return predict_population


class NumbaLocalSearch(LocalSearch):
    """Anneals each genome in a thread of `parallel_map`, on one sample of the rows per call."""

    default_population_size = tuning.POPULATION_SIZE

    def __init__(self, objective: Objective, parallel_map: ParallelMap = map) -> None:
        share = len(objective.codec.sample.rows) // tuning.SUBSAMPLE_DIVISOR
        subsample_size = max(tuning.MIN_SUBSAMPLE_SIZE, share)
        super().__init__(objective, subsample_size, noise_row_count=subsample_size)
        self._map, kind = parallel_map, self.codec.consequents.output.kind
        self.initial_sweep_count = tuning.INITIAL_SWEEP_COUNTS[kind]
        self.offspring_sweep_count = tuning.OFFSPRING_SWEEP_COUNTS[kind]
        self._pool = BufferPool(self.codec)

    def _subsample_rows(self, rng: np.random.Generator) -> tuple[KernelInputs, Array]:
        """Return the rows and their importance: all, or an importance sample."""
        data, importance = self.data, self.codec.consequents.importance
        if len(importance) <= self.subsample_size:
            return data, importance
        probabilities = np.minimum(importance * self.subsample_size, 1)
        rows = np.flatnonzero(rng.random(len(probabilities)) < probabilities)
        columns, starts = data.columns.take(rows, axis=1), np.searchsorted(rows, data.class_starts)
        counts = (data.observation_counts[rows] / probabilities[rows]).astype(np.float32)
        data = replace(data, columns=columns, target=data.target[rows], class_starts=starts)
        return replace(data, observation_counts=counts), importance[rows] / probabilities[rows]

    def optimize_genomes(self, genomes: Array, sweep_count: int, rng: np.random.Generator) -> int:
        data, importance = self._subsample_rows(rng)
        pool = self._pool if data is self.data else BufferPool(self.codec)

        def optimize_genome(genome: Array, seed: int) -> int:
            factors = np.exp(genome[self.codec.strategy])
            scaled = importance * factors[1:].repeat(np.diff(data.class_starts))
            genes, penalty_multiplier = self.codec.get_genes(genome), float(factors[0])
            penalty = penalty_multiplier * self.condition_penalty
            noise_scale = penalty_multiplier * self.noise_penalty_scale
            with pool.borrow_buffers(scaled / scaled.sum()) as buffers:
                buffers.random_state[0] = seed
                run_local_search(data, genes, buffers, penalty, noise_scale, sweep_count)
                return int(buffers.candidate_count[0])

        return sum(self._map(optimize_genome, genomes, rng.integers(2**63, size=len(genomes))))
