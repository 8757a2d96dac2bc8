"""MATLAB's interval type-2 sets: an upper shape, with a scale and lags that define the lower one.

The left and right lags are the upper membership degrees at which the lower shape rises above 0.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...core.membership import PiShape, PointList, Ramp, SShape, Trapezoid, Triangle, ZShape
from ...core.membership.base import Shape
from ...core.membership.type2 import IntervalSet
from ..engines.terms import scale_shape

_SAMPLES_PER_INTERVAL = 16  # between adjacent knots


def has_finite_support(shape: Shape) -> bool:
    return isinstance(shape, Triangle | Trapezoid | Ramp | SShape | ZShape | PiShape)


def make_lower_shape(upper: Shape, scale: float, lags: Sequence[float]) -> Shape:
    """Shrink the support of `upper`, or truncate its tails at the lags and renormalize."""
    if not (0 < scale <= 1 and len(lags) in (1, 2) and all(0 <= lag <= 1 for lag in lags)):
        raise ValueError("A lower set needs a scale in (0, 1], and one or two lags in [0, 1].")
    left, right = lags[0], lags[-1]
    if left or right:
        apply_lags = _shrink_support if has_finite_support(upper) else _truncate_tails
        upper = apply_lags(upper, left, right)
    return scale_shape(upper, scale)


def _shrink_support(shape: Shape, left: float, right: float) -> Shape:
    if isinstance(shape, Ramp):
        lag = left if shape.start < shape.end else right
        return Ramp(min(lag, 1 - 1e-9) * (shape.end - shape.start) + shape.start, shape.end)
    if not isinstance(shape, Triangle | Trapezoid):  # the edges are parabolas
        left, right = SShape(0, 1).invert(np.array([left, right])).tolist()
    names, knots = list(shape.parameters), shape.get_knots()
    endpoints = {}
    if not isinstance(shape, ZShape):
        endpoints[names[0]] = min(knots[0] + left * (knots[1] - knots[0]), knots[1])
    if not isinstance(shape, SShape):
        endpoints[names[-1]] = max(knots[-1] - right * (knots[-1] - knots[-2]), knots[-2])
    return replace(shape, **endpoints)


def _make_grid(*shapes: Shape) -> Array:
    knots = np.unique([knot for shape in shapes for knot in shape.get_knots()])
    steps = np.arange((len(knots) - 1) * _SAMPLES_PER_INTERVAL + 1) / _SAMPLES_PER_INTERVAL
    return np.interp(steps, np.arange(len(knots)), knots)


def _truncate_tails(shape: Shape, left: float, right: float) -> PointList:
    if max(left, right) == 1:
        raise ValueError("A set with infinite support needs lags below 1.")
    x = _make_grid(shape)
    degrees = shape(x)
    lags = np.where(np.arange(len(x)) < degrees.argmax(), left, right)
    lower = ((degrees - lags) / (1 - lags)).clip(0, 1)
    keep = np.convolve(lower, np.ones(3))[1:-1] > 0
    keep[degrees.argmax()] = True
    return PointList(tuple(zip(x[keep].tolist(), lower[keep].tolist(), strict=True)))


def find_scale_and_lags(fuzzy_set: IntervalSet) -> tuple[float, list[float]] | None:
    """Invert `make_lower_shape`. Return None if no scale and lags reproduce the lower shape."""
    upper, lower = fuzzy_set.upper, getattr(fuzzy_set.lower, "shape", fuzzy_set.lower)
    scale = getattr(fuzzy_set.lower, "height", 1.0)
    if lower == upper:
        lags = [0.0, 0.0]
    elif has_finite_support(upper):
        # A shared endpoint has lag 0, even at the top of a vertical edge.
        endpoints = zip(_get_endpoints(lower), _get_endpoints(upper), strict=True)
        lags = [
            0.0 if lower_end == end else float(upper(lower_end)) for lower_end, end in endpoints
        ]
        if isinstance(upper, Ramp | SShape | ZShape):
            lags = [max(lags)] * 2
    elif isinstance(lower, PointList):
        x, degrees = np.array(lower.points).T
        on_slope = (degrees > 0) & (degrees < 0.99)
        estimates = ((upper(x) - degrees)[on_slope] / (1 - degrees[on_slope])).clip(0, 0.999_999)
        lags = estimates[[0, -1]].tolist() if len(estimates) else [0.0, 0.0]
    else:
        return None
    lags = [round(lag, 12) for lag in lags]
    x = _make_grid(upper, lower)
    is_match = np.allclose(
        make_lower_shape(upper, scale, lags)(x), fuzzy_set.lower(x), rtol=0, atol=1e-9
    )
    return (scale, lags) if is_match else None


def _get_endpoints(shape: Shape) -> tuple[float, float]:
    return min(shape.get_knots()), max(shape.get_knots())
