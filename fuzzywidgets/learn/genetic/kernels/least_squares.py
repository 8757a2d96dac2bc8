"""Crisp consequents by weighted least squares, bounded by the range of the target."""

import numpy as np

from .. import tuning
from ..numba_compat.compiler import compile_subroutine
from ..numba_compat.intrinsics import mark_noinline, mark_optsize, maximum, minimum
from .arrays import GAIN, IMPORTANCE, Buffers, Genes, KernelInputs
from .firing import F32, ONE, TINY, ZERO, aggregate_scores

_MAX_SWEEPS = 2000


@compile_subroutine
def _solve_normal_equations(
    data: KernelInputs, genes: Genes, gram: np.ndarray, tolerance: float
) -> None:
    """Solve the unlocked constants within their bounds, by projected coordinate descent.

    `gram` is the (rules, rules) matrix, then the right-hand side as a last row that is overwritten.
    """
    mark_optsize()
    mark_noinline()
    values, residuals = genes.consequents, gram[len(genes.consequents)]
    for a in range(len(values)):
        for b in range(len(values)):
            residuals[a] -= gram[a, b] * values[b]
    for _ in range(_MAX_SWEEPS):
        max_change = 0.0
        for a in range(len(values)):
            if data.locked[a] or gram[a, a] <= 0:
                continue
            old, row = values[a], gram[a]
            optimum = old + (residuals[a] / row[a] - tuning.RIDGE * old) / (1 + tuning.RIDGE)
            values[a] = minimum(maximum(optimum, data.min_constant), data.max_constant)
            change = values[a] - old
            max_change = maximum(max_change, abs(change))
            for b in range(len(values)):
                residuals[b] -= row[b] * change
        if max_change < tolerance:
            break


@compile_subroutine
def solve_constants(data: KernelInputs, genes: Genes, buffers: Buffers, epsilon: F32) -> None:
    """Solve a loaded genome's unlocked constants, with `epsilon` added to each denominator."""
    mark_noinline()
    gram, rule_count = buffers.gram, len(genes.weights)
    rhs, scaled, denominator = gram[rule_count], buffers.rows[GAIN], buffers.totals[1]
    importance, target = buffers.rows[IMPORTANCE], data.target
    for a in range(rule_count):
        rhs[a] = 0
        for b in range(rule_count):
            gram[a, b] = 0
    for a in range(rule_count):
        if genes.conditions[a, 0] < 0:
            continue
        firing, weight, projection = buffers.firing[a], genes.weights[a], ZERO
        for i in range(len(scaled)):
            inverse = ONE / maximum(denominator[i] + epsilon, TINY)
            share = weight * firing[i] * inverse * importance[i]
            projection += share * target[i]
            scaled[i] = share * inverse
        for b in range(a + 1):
            if genes.conditions[b, 0] >= 0:
                firing, product = buffers.firing[b], ZERO
                for i in range(len(scaled)):
                    product += scaled[i] * firing[i]
                gram[a, b] = gram[b, a] = product * genes.weights[b]
        rhs[a] = projection
    tolerance = tuning.SEARCH_TOLERANCE if epsilon else tuning.SCORING_TOLERANCE
    _solve_normal_equations(data, genes, gram, tolerance)
    aggregate_scores(data, genes, buffers, np.int64(0))
