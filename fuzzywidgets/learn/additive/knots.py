"""The round numbers at which the sets of a numeric column may have corners."""

import math

import numpy as np

from ...core.arrays import Array

QUANTILES = np.array([0, 0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99, 1])
# How far rounding may move a knot, as a share of the gap to its nearest neighbour.
QUANTILE_TOLERANCE = 0.3
DISCRETE_TOLERANCE = 0.02


def compute_knots(values: Array, weights: Array) -> list[float]:
    """Return increasing round numbers near the weighted `QUANTILES` of `values`, which has no NaN.

    Every knot is within the range of `values`. With few distinct values, each one gets a knot.
    """
    centers, inverse = np.unique(values, return_inverse=True)
    if len(centers) < 2:
        return []
    tolerance = DISCRETE_TOLERANCE
    if len(centers) > len(QUANTILES):
        cumulative = np.bincount(inverse, weights).cumsum()
        indices = np.searchsorted(cumulative, QUANTILES * cumulative[-1] * (1 - 1e-12))
        centers, tolerance = centers[np.unique(indices)], QUANTILE_TOLERANCE
    gaps = np.diff(centers)
    radii = tolerance * np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1]))
    lows, highs = np.maximum(centers - radii, centers[0]), np.minimum(centers + radii, centers[-1])
    return list(map(find_roundest_number, lows.tolist(), highs.tolist(), centers.tolist()))


def find_roundest_number(low: float, high: float, center: float) -> float:
    """Return the number in [`low`, `high`] with the fewest digits, the nearest to `center`."""
    if low <= 0 <= high:
        return 0.0
    if low < high:
        first_digit = -math.floor(math.log10(high - low)) - 1
        for digits in range(first_digit, first_digit + 3):
            for number in (round(center, digits), round(2 * center, digits) / 2):
                if low <= number <= high:
                    return number
    return center
