"""Screening: an approximate gain for every condition, joined to every parent antecedent.

A candidate with firing strengths f lowers the deviance by about (g . f) ** 2 / (h . f ** 2), where
g and h are the residuals and curvatures. Here f is centred on its parent. For a condition alone, it
is made orthogonal to all current rules.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ..column_types import MAX_FEW_LEVELS
from .conditions import Antecedent, Condition, ConditionKind
from .losses import Derivatives
from .penalties import CORNER_PENALTY, LEVEL_PENALTY
from .shape_basis import IS_TRAPEZOID, ShapeBasis
from .table import TrainingTable

SHORTLIST_SIZE = 60
MAX_GROUP_SIZE = 10
# Conditions alone have lower penalties than conjunctions, so they are favoured in the shortlist.
SINGLE_CONDITION_FACTOR, SINGLE_CONDITION_BONUS = 1.5, 2.0


class RowWeights(NamedTuple):
    """The float32 row weights of the sums that screening needs, for parents with firing p."""

    residuals: Array  # (scores * parents, rows): g * p, centred on the parent
    curvatures: Array  # (parents, rows): h * p ** 2
    rule_basis: Array  # (rules, rows): h * q, for an orthonormal basis q of the current rules
    totals: Array  # (parents,): the sums of `curvatures`
    ridge: Array  # (parents,)


class ScreenedBlock(NamedTuple):
    """The (n, parents) `gains` of conditions on n `columns`, and a lookup by the same indices."""

    gains: Array
    columns: Sequence[int]
    get_condition: Callable[[int, int], Condition]


class Screener:
    """Finds the conditions that are worth an exact evaluation."""

    def __init__(self, table: TrainingTable) -> None:
        self._table, self._shapes = table, ShapeBasis(table)
        self._conditions: list[Condition] = []  # those without corners to choose
        self._level_indices: dict[int, Array] = {}
        for column, (levels, spec) in enumerate(zip(table.levels, table.specs, strict=True)):
            if len(levels) == 2 and spec.level_count <= MAX_FEW_LEVELS:
                levels = levels[:1]  # the other is its complement
            elif len(levels) > 3:
                self._level_indices[column] = len(self._conditions) + np.arange(len(levels))
            self._conditions += [
                Condition(ConditionKind.LEVELS, column, (code,)) for code in levels
            ]
            self._conditions += [
                Condition(ConditionKind.GIVEN_SET, column, (index,))
                for index in range(len(spec.given_sets))
            ]
            if table.has_missing[column] and spec.allows_missing_condition:
                self._conditions.append(Condition(ConditionKind.MISSING, column))
        self._memberships = table.compute_firing([(c,) for c in self._conditions])

    def find_extensions(
        self,
        parents: Sequence[Antecedent],
        derivatives: Derivatives,
        rule_basis: Array,
        ridge: float,
    ) -> list[tuple[Antecedent, Condition]]:
        """Return the best pairs of a parent and a condition to add. `parents[0]` must be empty."""
        weights = self._compute_row_weights(parents, derivatives, rule_basis, ridge)
        blocks = [self._screen_shapes(weights), *self._screen_levels(weights)]
        gains = np.concatenate([block.gains for block in blocks])
        columns = np.concatenate([block.columns for block in blocks])
        for index, parent in enumerate(parents):
            for condition in parent:
                gains[columns == condition.column, index] = -np.inf
        gains[:, 0] = SINGLE_CONDITION_FACTOR * gains[:, 0] + SINGLE_CONDITION_BONUS
        best = np.argsort(-gains, axis=None)[: min(SHORTLIST_SIZE, (gains > 0).sum())]
        lookups = [(b.get_condition, index) for b in blocks for index in range(len(b.columns))]
        extensions = []
        for row, parent_index in zip(*np.unravel_index(best, gains.shape), strict=True):
            get_condition, index = lookups[row]
            extensions.append((parents[parent_index], get_condition(index, parent_index)))
        return extensions

    def _compute_row_weights(
        self,
        parents: Sequence[Antecedent],
        derivatives: Derivatives,
        rule_basis: Array,
        ridge: float,
    ) -> RowWeights:
        firing = self._table.compute_firing(parents)
        curvatures = derivatives.curvatures.mean(axis=0).astype(np.float32) * firing * firing
        totals = curvatures.sum(axis=1) + np.float32(1e-6)
        residuals = derivatives.residuals.astype(np.float32)[:, None] * firing
        residuals -= (residuals.sum(axis=2) / totals)[..., None] * curvatures
        residuals = residuals.reshape(-1, firing.shape[1])
        return RowWeights(residuals, curvatures, rule_basis, totals, ridge + 1e-4 * totals)

    def _screen_shapes(self, weights: RowWeights) -> ScreenedBlock:
        """Return the gain of the best shape on each numeric column, for each parent."""
        shapes = self._shapes
        slopes = shapes.compute_sums(weights.residuals)
        sums, squares = shapes.compute_moments(weights.curvatures)
        gains = _compute_gains(
            slopes, sums, squares, shapes.compute_sums(weights.rule_basis), weights
        )
        gains -= CORNER_PENALTY / 2 * shapes.corner_counts[..., None].astype(np.float32)
        for index, column in enumerate(shapes.columns):
            if direction := self._table.specs[column].direction:
                gains[index, IS_TRAPEZOID[:, None] | (direction * slopes[index] < 0)] = -np.inf
        best = gains.argmax(axis=1)
        return ScreenedBlock(
            gains.max(axis=1), shapes.columns, lambda i, j: shapes.get_condition(i, best[i, j])
        )

    def _screen_levels(self, weights: RowWeights) -> list[ScreenedBlock]:
        """Return the gains of the conditions without corners, and of each column's best group."""
        slopes, sums, projections = (self._memberships @ w.T for w in weights[:3])
        gains = _compute_gains(slopes, sums, sums, projections, weights)
        columns = [condition.column for condition in self._conditions]
        return [
            ScreenedBlock(gains, columns, lambda index, _: self._conditions[index]),
            *(
                self._screen_groups(column, slopes[indices], sums[indices], weights)
                for column, indices in self._level_indices.items()
            ),
        ]

    def _screen_groups(
        self, column: int, slopes: Array, sums: Array, weights: RowWeights
    ) -> ScreenedBlock:
        """Return the gain of the best group: the first or last few levels, in order of effect."""
        levels, parents = self._table.levels[column], np.arange(len(weights.totals))
        slopes = slopes.reshape(len(levels), -1, len(parents))
        effects = slopes[:, (slopes**2).sum(axis=0).argmax(axis=0), parents]
        order = (effects / np.sqrt(sums + weights.ridge)).argsort(axis=0)
        if self._table.specs[column].is_ordered:
            order = np.sort(order, axis=0)
        max_size = min(len(levels) // 2, MAX_GROUP_SIZE)
        ends = np.array([order[:max_size], order[::-1][:max_size]])
        totals = sums[ends, parents].cumsum(axis=1)
        variances = np.abs(totals - totals**2 / weights.totals) + weights.ridge
        gains = (slopes[ends, :, parents].cumsum(axis=1) ** 2).sum(axis=3) / variances
        gains -= LEVEL_PENALTY * np.arange(max_size)[:, None]
        gains[:, 0] = -np.inf

        def get_condition(_: int, parent: int) -> Condition:
            end, last = divmod(int(gains[..., parent].argmax()), max_size)
            group = sorted(levels[index] for index in ends[end, : last + 1, parent])
            return Condition(ConditionKind.LEVELS, column, tuple(group))

        return ScreenedBlock(gains.max(axis=(0, 1))[None], [column], get_condition)


def _compute_gains(
    slopes: Array, sums: Array, squares: Array, projections: Array, weights: RowWeights
) -> Array:
    """Return (..., parents) gains from the sums of membership, or its square, times `weights`."""
    variances = squares - sums**2 / weights.totals
    variances[..., 0] = squares[..., 0] - (projections**2).sum(axis=-1)
    score_count = len(weights.residuals) // len(weights.totals)
    slopes = slopes.reshape(*sums.shape[:-1], score_count, len(weights.totals))
    return np.einsum("...kp,...kp->...p", slopes, slopes) / (np.abs(variances) + weights.ridge)
