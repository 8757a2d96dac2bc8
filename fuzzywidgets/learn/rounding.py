"""Round the numbers that a learner takes from its rows, so that a system holds no row's value.

Every step is a power of ten, so scaling a column by a power of ten scales the results.
"""

import math

import numpy as np

from ..core.arrays import Array

MIN_SHARED_ROWS = 5  # a value or a level that this many rows share describes no single row
_RANGE_RESOLUTION = 0.01  # the maximum step of a range's ends, as a share of its width
_TOLERANCE = 1e-9  # the floating-point error that is ignored, as a share of a step


def _get_digit_count(resolution: float) -> int:
    """Return the decimal position of the leading digit of `resolution`, as `round` takes it."""
    return -math.floor(math.log10(max(resolution, math.ulp(0))) + _TOLERANCE)


def round_to_resolution(value: float, resolution: float) -> float:
    """Round `value` to the decimal position of the leading digit of `resolution`."""
    return round(float(value), _get_digit_count(resolution)) + 0.0


def _round_up(value: float, resolution: float) -> float:
    """Return the least round number that is at least `value`, ignoring floating-point error."""
    rounded, step = round_to_resolution(value, resolution), 10.0 ** -_get_digit_count(resolution)
    if value - rounded > _TOLERANCE * step:
        rounded = round_to_resolution(rounded + step, resolution)
    return float(max(rounded, value))


def _round_down(value: float, resolution: float) -> float:
    return 0.0 - _round_up(-value, resolution)


def round_within(value: float, resolution: float, low: float, high: float) -> float:
    """Return `round_to_resolution`, rounded inwards if it would leave [`low`, `high`]."""
    rounded = round_to_resolution(value, resolution)
    if not low <= rounded <= high:
        rounded = _round_up(low, resolution) if rounded < low else _round_down(high, resolution)
    return float(min(max(rounded, low), high))


def round_points(points: Array, gap_share: float, low: float, high: float) -> list[float]:
    """Round increasing `points` within [`low`, `high`], at `gap_share` of each one's least gap."""
    gaps = np.diff(points)
    resolutions = gap_share * np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    pairs = zip(points.tolist(), resolutions.tolist(), strict=True)
    return [round_within(point, resolution, low, high) for point, resolution in pairs]


def compute_outer_range(low: float, high: float) -> tuple[float, float]:
    """Return round numbers that enclose [`low`, `high`], widened if it is a point or NaN."""
    if not low < high:
        value = 0.0 if math.isnan(low) else low
        radius = abs(value) / 2 or 0.5
        low, high = value - radius, value + radius
    resolution = _RANGE_RESOLUTION * high - _RANGE_RESOLUTION * low
    return _round_down(low, resolution), _round_up(high, resolution)


def widen_range(extent: tuple[float, float], values: Array) -> tuple[float, float]:
    """Return `extent`, with each end that `values` exceed moved to a round number beyond them."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    outer = compute_outer_range(np.fmin(low, extent[0]), np.fmax(high, extent[1]))
    return outer[0] if low < extent[0] else extent[0], outer[1] if high > extent[1] else extent[1]


def compute_inner_range(values: Array) -> tuple[float, float]:
    """Return round numbers just inside the range of `values`; the outer range if it is a point.

    The step at each end is finer if the median is near it, so that the short side of a skewed
    column keeps its rows. An end that `MIN_SHARED_ROWS` rows share is exact.
    """
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if not low < high:
        return compute_outer_range(low, high)
    median = float(np.nanmedian(values))

    def round_end(end: float) -> float:
        if _is_shared(end, values):
            return end
        width = min(2 * abs(end - median) or math.inf, high - low)
        return round_within(end, _RANGE_RESOLUTION * width, low, high)

    return round_end(low), round_end(high)


def round_median(values: Array) -> float:
    """Return a round number near the median of `values`, which has no NaN; 0 if it is empty."""
    if not len(values):
        return 0.0
    low, lower, median, upper, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    if lower == upper or _is_shared(median, values):
        return median
    return round_within(median, 2 * _RANGE_RESOLUTION * (upper - lower), low, high)


def _is_shared(value: float, values: Array) -> bool:
    return bool(np.count_nonzero(values == value) >= MIN_SHARED_ROWS)
