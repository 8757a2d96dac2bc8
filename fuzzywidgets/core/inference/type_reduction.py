"""Type reduction: from intervals of weight to one weight for each value.

`weights` are (planes, bounds, values, rows), and `values` are (values, rows) or (values, 1).
The *end points* of a plane are the minimum and the maximum weighted mean that its intervals allow.
"""

import numpy as np

from ..arrays import Array

REDUCTIONS = ("karnik-mendel", "nie-tan")
#: A factor of moments. Without it, a weight near underflow times a value would round to anything.
MOMENT_SCALE = 2.0**100
_MIN_TOTAL = 5e-324  # the smallest positive float, so that only 0 / 0 changes
_MIN_ITERATED_VALUES = 10_000  # in all rows; from here, iterating beats trying every switch point
_TOLERANCE = 1e-14  # relative to the magnitude of a mean
_NO_MEAN = 1e308  # worse than any mean; infinity would make the margin NaN


def _normalize(weights: Array) -> Array:
    total = np.add.reduce(weights, -2, keepdims=True)
    return weights / np.maximum(total, _MIN_TOTAL)


def _sort_by_value(values: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Return each row's `values` in ascending order, and their lower and upper weights.

    The weights are (values, planes, rows), and the values broadcast to that shape.
    """
    if values.shape[1] == 1:
        order = values[:, 0].argsort()
        ascending, weights = values.take(order, 0), weights.take(order, 2)
    else:
        order = values.argsort(axis=0) * values.shape[1] + np.arange(values.shape[1])
        ascending = values.take(order)
        weights = weights.reshape(*weights.shape[:2], values.size).take(order, 2)
    lower, upper = weights.transpose(1, 2, 0, 3)
    return ascending[:, None], lower, upper


def _compute_switch_point_means(moments: Array, lower: Array, upper: Array) -> tuple[Array, Array]:
    """Return the mean at each switch point, for the left and for the right end point.

    Axis 0 is by ascending value, and `moments` are 1 + i * value, times any factor of the weights.
    Both ends start from the `lower` weights. The left end raises them to the `upper` ones from the
    least value onwards, and the right end from the greatest. These are the running sums of EIASC;
    as they only add, a tiny lower weight is never rounded away. Without weight, a mean is NaN.
    """
    spans, total = (upper - lower) * moments, np.add.reduce(lower * moments)
    left, right = np.add.accumulate(spans) + total, np.add.accumulate(spans[::-1]) + total
    return left.imag / left.real, right.imag / right.real


def search_end_points(moments: Array, lower: Array, upper: Array) -> tuple[Array, Array]:
    """Return the end points by trying every switch point; see `_compute_switch_point_means`."""
    left, right = _compute_switch_point_means(moments, lower, upper)
    return np.fmin.reduce(left), np.fmax.reduce(right)


def _sum_moments(values: Array, weights: Array) -> tuple[Array, Array]:
    """Return the sum of (values, rows) `weights`, and their sum of products with `values`."""
    total = np.ones(len(weights)) @ weights
    if values.shape[1] == 1:
        return total, values[:, 0] @ weights
    return total, np.einsum("vr,vr->r", weights, values)


def _estimate_end_points(
    values: Array, spans: Array, lower_total: Array, lower_moment: Array
) -> Array:
    """Return (2, rows) points around the Nie-Tan mean, from which two iterations usually do."""
    span_total, span_moment = _sum_moments(values, spans)
    total = 2 * lower_total + span_total
    mean = (2 * lower_moment + span_moment) / total
    distances = values - mean
    deviation = np.einsum("vr,vr->r", spans, np.abs(distances, out=distances)) / total
    return mean + [[-1.2], [1.2]] * deviation


def _iterate_end_points(values: Array, lower: Array, upper: Array, guess: Array | None) -> Array:
    """Return one plane's (2, rows) end points by the Karnik-Mendel iteration."""
    spans, sums = upper - lower, _sum_moments(values, lower)
    if guess is None:
        guess = _estimate_end_points(values, spans, *sums)
    pairs = zip(guess, (-1, 1), strict=True)
    return np.array([_find_end_point(values, spans, *sums, start, sign) for start, sign in pairs])


def _find_end_point(
    values: Array, spans: Array, total: Array, moment: Array, start: Array, sign: int
) -> Array:
    """Move the weighted means down (`sign` -1) or up (1), until no row improves.

    `total` and `moment` belong to the lower weights. Each step adds the `spans` of the values that
    lie beyond a threshold: first `start`, which may be anything, then the best mean. If that
    selects the same values again, no choice of weights is better. The margin keeps a dominant
    value, to which the mean rounds, from being selected.
    """
    is_beyond, keep_best = (np.greater, np.fmax) if sign > 0 else (np.less, np.fmin)
    means, rows = np.empty(len(start)), np.arange(len(start))
    selection, best = is_beyond(values, start), np.full(len(start), -sign * _NO_MEAN)
    for _ in range(len(values) + 2):
        added_total, added_moment = _sum_moments(values, spans * selection)
        means[rows] = best = keep_best(best, (moment + added_moment) / (total + added_total))
        previous, selection = selection, is_beyond(values, best + sign * _TOLERANCE * np.abs(best))
        if not len(active := np.flatnonzero((selection != previous).any(axis=0))):
            break
        if 3 * len(active) < 2 * len(rows):
            values = values if values.shape[1] == 1 else values.take(active, 1)
            spans, selection = spans.take(active, 1), selection.take(active, 1)
            rows, total, moment, best = (x[active] for x in (rows, total, moment, best))
    means[means == -sign * _NO_MEAN] = np.nan
    return means


@np.errstate(invalid="ignore")
def _compute_karnik_mendel_shares(values: Array, weights: Array) -> Array:
    """Return each plane's shares for the left and for the right end point."""
    ascending, lower, upper = _sort_by_value(values, weights)
    left_means, right_means = _compute_switch_point_means(
        MOMENT_SCALE * (1 + 1j * ascending), lower, upper
    )
    left, right = (np.fmin(means, np.inf).argmin(axis=0) for means in (left_means, -right_means))
    columns = np.arange(values.shape[1])
    below = values <= ascending[left, 0, columns][:, None]
    above = values >= ascending[-1 - right, 0, columns][:, None]
    return _normalize(np.where(np.stack([below, above], axis=1), weights[:, 1:], weights[:, :1]))


def _average_planes(per_plane: Array, alphas: Array) -> Array:
    """Average over axis 0, weighted by `alphas`."""
    return per_plane[0] if len(alphas) == 1 else np.tensordot(alphas / alphas.sum(), per_plane, 1)


def average_means(means: Array, alphas: Array) -> Array:
    """Average (planes, ...) `means` by `alphas`, without the planes on which they are NaN."""
    if len(alphas) == 1:
        return means[0]
    has_weight = ~np.isnan(means)
    total = _average_planes(np.where(has_weight, means, 0), alphas)
    return total / _average_planes(has_weight, alphas)


def compute_midpoints(weights: Array, alphas: Array) -> Array:
    """Return the (values, rows) midpoints of the weight intervals."""
    return weights[0, 0] if weights.shape[1] == 1 else _average_planes(weights.mean(axis=1), alphas)


def compute_shares(values: Array, weights: Array, alphas: Array, method: str) -> Array:
    """Return (values, rows) shares that sum to 1, or to 0 where all weights are 0."""
    if weights.shape[1] == 1:
        return _normalize(weights[0, 0])
    if method == "nie-tan":
        per_plane = _normalize(weights[:, 0] + weights[:, 1])
    else:
        per_plane = _compute_karnik_mendel_shares(values, weights).mean(axis=1)
    # Normalising again leaves out the planes on which nothing fires.
    return per_plane[0] if len(alphas) == 1 else _normalize(_average_planes(per_plane, alphas))


def compute_end_points(
    values: Array, weights: Array, guess: Array | None = None
) -> tuple[Array, Array]:
    """Return the (planes, rows) left and right end points; NaN where all weights are 0.

    A (2, rows) `guess` of them changes only the number of iterations.
    """
    if weights[0, 0].size >= _MIN_ITERATED_VALUES:
        scaled, start = MOMENT_SCALE * values, None if guess is None else MOMENT_SCALE * guess
        ends = np.array([_iterate_end_points(scaled, low, high, start) for low, high in weights])
        ends /= MOMENT_SCALE
        return ends[:, 0], ends[:, 1]
    ascending, lower, upper = _sort_by_value(values, weights)
    return search_end_points(MOMENT_SCALE * (1 + 1j * ascending), lower, upper)


@np.errstate(invalid="ignore")
def compute_interval(values: Array, weights: Array, alphas: Array) -> Array:
    """Return the (rows, 2) end points, averaged over the planes; NaN where all weights are 0."""
    if weights.shape[1] == 1:
        total, moment = _sum_moments(values, weights[0, 0])
        return np.stack([moment / total] * 2, axis=1)
    return average_means(np.stack(compute_end_points(values, weights), axis=-1), alphas)
