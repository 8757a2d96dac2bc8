"""Sums over the rows for all ramps and trapezoids of all numeric columns, as matrix products.

Each column has up to `KNOT_COUNT` coarse knots, and one basis function s[i] that rises from 0 to 1
between each two neighbours. A shape on those knots is a combination sum(w[i] * s[i]). Since
s[i] * s[j] = s[j] for i < j, its square is a combination of the s[i] and s[i] ** 2.
"""

from itertools import combinations

import numpy as np

from ...core.arrays import Array
from .conditions import Condition, ConditionKind
from .penalties import TRAPEZOID_CORNER_COUNT
from .table import TrainingTable

KNOT_COUNT = 9
SEGMENT_COUNT = KNOT_COUNT - 1
# The corners of the ramps, the trapezoids and the triangles, as indices of coarse knots.
SHAPES = [
    *combinations(range(KNOT_COUNT), 2),
    *((i, i + 1, j, j + 1) for i, j in combinations(range(SEGMENT_COUNT), 2)),
    *((i, j, j, k) for i, j, k in combinations(range(0, KNOT_COUNT, 2), 3)),
]
_CORNERS = np.array([(*shape, 0, 0)[:4] for shape in SHAPES]).T  # a ramp's falling edge is empty
IS_TRAPEZOID = _CORNERS[3] > 0


class ShapeBasis:
    """The basis of the numeric `columns` of a table. A missing value counts as the middle knot.

    `corner_counts` is the (columns, shapes) number of corners that `penalties` charges for, and is
    infinite where a column has too few knots for a shape.
    """

    def __init__(self, table: TrainingTable) -> None:
        self.columns = [column for column, knots in enumerate(table.knots) if knots]
        self._knots = np.full((len(self.columns), KNOT_COUNT), np.nan)
        basis = np.zeros((len(self.columns), SEGMENT_COUNT, len(table.counts)), np.float32)
        for index, column in enumerate(self.columns):
            knots, values = np.array(table.knots[column]), table.columns[column]
            coarse = np.linspace(0, len(knots) - 1, min(len(knots), KNOT_COUNT))
            knots = self._knots[index, : len(coarse)] = knots[coarse.round().astype(int)]
            values = np.where(np.isnan(values), knots[len(knots) // 2], values)
            steps = (values - knots[:-1, None]) / np.diff(knots)[:, None]
            basis[index, : len(steps)] = steps.clip(0.0, 1.0)
        self._basis = basis.reshape(-1, len(table.counts))
        self._squares = self._basis**2
        self._weights = self._compute_edge_weights(*_CORNERS[:2]) - self._compute_edge_weights(
            *_CORNERS[2:]
        )
        self._cross_weights = 2 * self._weights * (self._weights.cumsum(axis=2) - self._weights)
        last_knots = np.isfinite(self._knots).sum(axis=1, keepdims=True) - 1
        inner_counts = 1.0 * (_CORNERS[0] > 0) + (_CORNERS[1] < last_knots)
        self.corner_counts = np.where(IS_TRAPEZOID, TRAPEZOID_CORNER_COUNT, inner_counts)
        self.corner_counts[_CORNERS.max(axis=0) > last_knots] = np.inf

    def compute_sums(self, row_weights: Array) -> Array:
        """Return the (columns, shapes, n) sums of membership times (n, rows) `row_weights`."""
        return self._weights @ self._project(self._basis, row_weights)

    def compute_moments(self, row_weights: Array) -> tuple[Array, Array]:
        """Return `compute_sums(row_weights)`, and the same sums of the squared membership."""
        sums, squares = (self._project(b, row_weights) for b in (self._basis, self._squares))
        return self._weights @ sums, self._weights**2 @ squares + self._cross_weights @ sums

    def get_condition(self, index: int, shape: int) -> Condition:
        """Return the condition for `SHAPES[shape]` on `columns[index]`."""
        corners = self._knots[index, SHAPES[shape]].tolist()
        return Condition(ConditionKind.SHAPE, self.columns[index], tuple(corners))

    def _project(self, basis: Array, row_weights: Array) -> Array:
        return (basis @ row_weights.T).reshape(len(self.columns), SEGMENT_COUNT, len(row_weights))

    def _compute_edge_weights(self, starts: Array, ends: Array) -> Array:
        """Return the (columns, shapes, segments) weights of ramps between two knot indices."""
        segments = np.arange(SEGMENT_COUNT)
        is_inside = (starts[:, None] <= segments) & (segments < ends[:, None])
        widths = np.nan_to_num(np.diff(self._knots))[:, None] * is_inside
        totals = widths.sum(axis=2, keepdims=True)
        return (widths / np.where(totals > 0, totals, 1.0)).astype(np.float32)
