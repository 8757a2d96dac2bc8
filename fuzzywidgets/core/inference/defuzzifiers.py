"""Defuzzifiers, which map an aggregated output set to one number.

Each takes `curves` of (nodes, rows), the `nodes`, and their quadrature `widths`, and returns
NaN for a curve that is zero everywhere.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..registry import Registry

MAXIMUM_FRACTION = 1 - 1e-12  # of the top degree, from which a node counts as a maximum
#: The fractions of the area just below and above a half. In a gap, they give its two ends.
BISECTOR_FRACTIONS = np.array([[1 - 1e-9], [1 + 1e-9]]) / 2


def compute_centroid(curves: Array, nodes: Array, widths: Array) -> Array:
    return (widths * nodes).dot(curves) / widths.dot(curves)


def compute_bisector(curves: Array, nodes: Array, widths: Array) -> Array:
    """Return the x that halves the area, or the midpoint of a gap that does."""
    areas = np.zeros((curves.shape[1], len(nodes) + 1))  # to the left of each node's cell
    np.add.accumulate(curves.T * widths, 1, out=areas[:, 1:])
    targets = BISECTOR_FRACTIONS * areas[:, -1]
    cells = (areas[:, 1:] >= targets[..., None]).argmax(2)
    indices = cells + np.arange(0, areas.size, areas.shape[1])
    before, after = areas.take(indices), areas.take(indices + 1)
    return interpolate_bisector(nodes, widths, cells, (targets - before) / (after - before))


def interpolate_bisector(nodes: Array, widths: Array, cells: Array, fractions: Array) -> Array:
    """Return the mean of two points, which lie at `fractions` of the (2, rows) nodes' `cells`."""
    points = nodes.take(cells) + (fractions - 0.5) * widths.take(cells)
    return np.minimum(np.maximum((points[0] + points[1]) / 2, nodes[0]), nodes[-1])


def _find_maxima(curves: Array) -> Array:
    top = curves.max(axis=0)
    return (curves >= top * MAXIMUM_FRACTION) & (top > 0)


def compute_mean_of_maximum(curves: Array, nodes: Array, widths: Array) -> Array:
    # Unweighted, so that separate peaks count equally.
    return compute_centroid(_find_maxima(curves), nodes, np.ones_like(widths))


def compute_smallest_of_maximum(curves: Array, nodes: Array, widths: Array) -> Array:
    is_maximum = _find_maxima(curves)
    return np.where(is_maximum.any(axis=0), nodes[is_maximum.argmax(axis=0)], np.nan)


def compute_largest_of_maximum(curves: Array, nodes: Array, widths: Array) -> Array:
    return compute_smallest_of_maximum(curves[::-1], nodes[::-1], widths)


def compute_smallest_magnitude_of_maximum(curves: Array, nodes: Array, widths: Array) -> Array:
    order = np.argsort(np.abs(nodes), kind="stable")
    return compute_smallest_of_maximum(curves[order], nodes[order], widths)


def compute_largest_magnitude_of_maximum(curves: Array, nodes: Array, widths: Array) -> Array:
    order = np.argsort(-np.abs(nodes), kind="stable")
    return compute_smallest_of_maximum(curves[order], nodes[order], widths)


DEFUZZIFIERS: Registry[Callable[[Array, Array, Array], Array]] = Registry(
    {
        "centroid": compute_centroid,
        "bisector": compute_bisector,
        "mom": compute_mean_of_maximum,
        "som": compute_smallest_of_maximum,
        "lom": compute_largest_of_maximum,
        "som-magnitude": compute_smallest_magnitude_of_maximum,
        "lom-magnitude": compute_largest_magnitude_of_maximum,
    },
    "register_defuzzifier",
)
