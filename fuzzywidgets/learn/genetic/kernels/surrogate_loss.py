"""The surrogate loss that the local search minimises, as a function of one rule's vote.

`prepare_margins` reduces all other rules to five numbers per row. Evaluating a candidate rule then
takes one pass over the rows, for any rule and class count. docs/genetic-search.md has the formulas.
"""

import numpy as np

from ..numba_compat.compiler import compile_subroutine
from ..numba_compat.intrinsics import mark_noinline, maximum, minimum
from ..tuning import HINGE_SHARE, VOTE_EPSILON
from .arrays import (
    CANDIDATE,
    FLOOR,
    GAIN,
    IMPORTANCE,
    MEAN_MARGIN,
    OFFSET,
    OPPOSING,
    SIGN,
    Buffers,
    KernelInputs,
)
from .firing import F32, ONE, TINY, ZERO


@compile_subroutine
def prepare_margins(data: KernelInputs, buffers: Buffers, label: int) -> None:
    """Summarise the class scores for a candidate rule that votes for class `label`.

    A row's margin is then ``SIGN * (max(FLOOR, OFFSET + vote) - OPPOSING)``. MEAN_MARGIN
    is the true class's score minus the mean of the others, without that vote.
    """
    mark_noinline()
    if data.is_regression:
        return
    rows, starts = buffers.rows, data.class_starts
    floor, offset, opposing, sign = rows[FLOOR], rows[OFFSET], rows[OPPOSING], rows[SIGN]
    mean_margin, rival_share = rows[MEAN_MARGIN], np.float32(data.rival_share)
    total, sums_votes = buffers.totals[label], np.float32(data.sums_votes)
    for i in range(len(floor)):
        floor[i], offset[i], mean_margin[i] = ZERO, sums_votes * total[i], ZERO
    for other in range(len(starts) - 1):
        # Unsigned indices need no wraparound check, which would prevent vectorisation.
        total = buffers.totals[other]
        start, end = np.uint64(starts[other]), np.uint64(starts[other + 1])
        for j in range(start):
            floor[j] = maximum(floor[j], total[j])
            mean_margin[j] -= rival_share * total[j]
        for j in range(start, end):
            opposing[j], sign[j] = total[j], -ONE
            mean_margin[j] += total[j]
        for j in range(end, np.uint64(len(floor))):
            floor[j] = maximum(floor[j], total[j])
            mean_margin[j] -= rival_share * total[j]
    for j in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
        floor[j], opposing[j], sign[j] = opposing[j], floor[j], ONE


@compile_subroutine
def compute_row_loss(data: KernelInputs, rows: np.ndarray, i: int, vote: F32) -> F32:
    """Return the loss of row `i` with one more `vote`: a smoothstep, mixed with a squared hinge.

    The smoothstep of the relative margin approximates the error count. The hinge makes scores grow
    with confidence, so that they rank the rows. Over the best rival alone, it would prefer a tie
    wherever no class has a majority.
    """
    score, opposing = maximum(rows[FLOOR, i], rows[OFFSET, i] + vote), rows[OPPOSING, i]
    sign = rows[SIGN, i]
    mean_margin = rows[MEAN_MARGIN, i] + maximum(sign, -np.float32(data.rival_share)) * vote
    tie_error, slope = np.float32(data.tie_error), np.float32(data.margin_slope)
    half = np.float32(0.5)
    difference = sign * (score - opposing) - half * VOTE_EPSILON
    margin = difference / (score + opposing + VOTE_EPSILON)
    error = minimum(maximum(tie_error - margin * slope, ZERO), ONE)
    step = error * error * (np.float32(3) - error - error)
    difference += np.float32(data.mean_share) * (mean_margin - difference)
    hinge = maximum(ONE - np.float32(data.hinge_slope) * difference, ZERO)
    return (ONE - HINGE_SHARE) * step + half * HINGE_SHARE * hinge * hinge


@compile_subroutine
def evaluate_rule(
    data: KernelInputs, buffers: Buffers, firing: np.ndarray, weight: F32, value: F32, solve: bool
) -> tuple[F32, F32]:
    """Return the loss with one more rule, and its consequent `value` (optimised if `solve`)."""
    mark_noinline()
    rows, loss = buffers.rows, ZERO
    importance = rows[IMPORTANCE]
    if not data.is_regression:
        for i in range(len(firing)):
            loss += importance[i] * compute_row_loss(data, rows, i, weight * firing[i])
        return loss, value
    # A prediction is rest + share * value. These are moments of share (s), rest (r), residual (e).
    numerator, denominator, target = buffers.totals[0], buffers.totals[1], data.target
    s = r = e = se = rr = rs = re = leverage = ZERO
    ss = TINY
    for i in range(len(firing)):
        vote = weight * firing[i]
        inverse = ONE / (denominator[i] + vote + VOTE_EPSILON)
        share, rest = vote * inverse, numerator[i] * inverse
        residual, mass = target[i] - rest, importance[i]
        s, r, e = s + mass * share, r + mass * rest, e + mass * residual
        ss, se = ss + mass * share * share, se + mass * share * residual
        rr, rs, re = rr + mass * rest * rest, rs + mass * rest * share, re + mass * rest * residual
        loss += mass * residual * residual
        leverage += mass * inverse
    if data.solves_all_constants:
        # The other constants will be solved again. Approximate that by projecting out a common
        # shift and a common scale of their prediction.
        rr, rs, re = rr - r * r + np.float32(1e-3), rs - r * s, re - r * e
        loss -= e * e + re * re / rr
        se -= s * e + rs * re / rr
        ss = maximum(ss - s * s - rs * rs / rr, ZERO) + np.float32(1e-5)
    if solve or data.solves_all_constants:
        optimum = se / ss
        value = np.float32(minimum(maximum(optimum, data.min_constant), data.max_constant))
        for index in range(len(data.centroids)):
            if index == 0 or abs(data.centroids[index] - optimum) < abs(value - optimum):
                value = data.centroids[index]
    loss += value * (value * ss - se - se)
    return loss * (ONE + np.float32(data.leverage_penalty) * leverage), value


@compile_subroutine
def compute_loss(data: KernelInputs, buffers: Buffers, label: int) -> F32:
    """Return the loss of the current totals, and prepare the margins for class `label`."""
    prepare_margins(data, buffers, label)
    return evaluate_rule(data, buffers, buffers.rows[CANDIDATE], ZERO, ZERO, np.bool_(False))[0]


@compile_subroutine
def compute_gains(
    data: KernelInputs, buffers: Buffers, weight: F32, value: F32, optimism: float
) -> None:
    """Write to GAIN each row's loss reduction from a rule with the CANDIDATE firing strengths.

    `optimism` in [0, 1] discounts negative gains, as later conditions may exclude those rows.
    """
    mark_noinline()
    rows = buffers.rows
    firing, gain, importance = rows[CANDIDATE], rows[GAIN], rows[IMPORTANCE]
    if data.is_regression:
        numerator, denominator, target = buffers.totals[0], buffers.totals[1], data.target
        for i in range(len(gain)):
            vote, total = weight * firing[i], denominator[i]
            before = target[i] - numerator[i] / (total + VOTE_EPSILON)
            after = target[i] - (numerator[i] + vote * value) / (total + vote + VOTE_EPSILON)
            gain[i] = before * before - after * after
    else:
        for i in range(len(gain)):
            baseline = compute_row_loss(data, rows, i, ZERO)
            gain[i] = baseline - compute_row_loss(data, rows, i, weight * firing[i])
    positive = negative = TINY
    for i in range(len(gain)):
        positive += importance[i] * maximum(gain[i], ZERO)
        negative += importance[i] * maximum(-gain[i], ZERO)
    discount = minimum(positive / negative, ONE) ** np.float32(optimism)
    for i in range(len(gain)):
        gain[i] = importance[i] * maximum(gain[i], discount * gain[i])
