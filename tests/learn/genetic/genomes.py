"""Helpers that build a `GenomeCodec` and evaluate its genomes with the kernels."""

import numpy as np

from fuzzywidgets.learn.genetic.configuration import build_genome_codec
from fuzzywidgets.learn.genetic.kernels.scoring import load_genome
from fuzzywidgets.learn.genetic.kernels.surrogate_loss import compute_loss
from fuzzywidgets.learn.genetic.numba_compat.compiler import compile_kernel
from tests.learn.genetic.datasets import X


@compile_kernel
def _load_and_compute_loss(data, genes, buffers):
    load_genome(data, genes, buffers)
    return compute_loss(data, buffers, np.int64(0))


def build_codec(model, y, sample_weight=None):
    return build_genome_codec(model, *model._read_training_data(X, y), sample_weight)


def load_buffers(codec, genome):
    """Return new buffers that hold the firing strengths and totals of `genome`."""
    buffers = codec.allocate_buffers(codec.consequents.importance)
    _load_and_compute_loss(codec.kernel_inputs, codec.get_genes(genome), buffers)
    return buffers


def measure_loss(codec, genome):
    """Return the surrogate loss of `genome`, computed without any cached state."""
    buffers = codec.allocate_buffers(codec.consequents.importance)
    return _load_and_compute_loss(codec.kernel_inputs, codec.get_genes(genome), buffers)
