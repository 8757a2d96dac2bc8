"""Stepwise selection among candidate rules, on a quadratic approximation of the deviance.

A move adds a candidate, removes a rule, or replaces a rule with a candidate. Its gain accounts for
refitting all points, and is computed from the Gram matrix of the firing strengths.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from .conditions import MAX_SETS, Antecedent, count_conditions
from .losses import Derivatives, get_softmax_factor
from .penalties import compute_penalties
from .points import DAMPING
from .table import TrainingTable

MIN_GAIN = 0.5
SCORE_PENALTY = 1.0  # for each degree of freedom after a rule's first, with many classes
MIN_RESIDUAL_VARIANCE = 2.5  # in units of the ridge; an exact copy of a rule has up to 2
MAX_VARIANCE_INFLATION = 12  # more collinear rules get large points that cancel each other
MIN_DISTINCT_SUPPORT = 0.5  # as a share of `TrainingTable.min_support`
MIN_EXCLUDED_SUPPORT = 0.5  # likewise, for the rows that each condition of a rule excludes
EXCESS_FACTOR = 1.25  # a condition over budget must gain this much more than the weakest one does


class SelectionLimits(NamedTuple):
    """The limits of one step. Each condition must remove a deviance of `min_condition_gain`."""

    max_total_conditions: int
    max_additions: int
    min_condition_gain: float


class Projection(NamedTuple):
    """The candidates regressed on the selected rules. The first axis is the score."""

    inverse: Array  # (scores, rules, rules): the inverse Gram matrix
    pivots: Array  # (scores, rules, 1): its diagonal
    points: Array  # (scores, rules, 1)
    coefficients: Array  # (scores, rules, candidates)
    slopes: Array  # (scores, candidates): the residuals times each candidate
    variances: Array  # (scores, candidates): the part of a candidate that the rules do not express


class StepwiseSelection:
    """Selects among `candidates`, which start with the intercept and the rules with `points`."""

    def __init__(
        self,
        table: TrainingTable,
        candidates: Sequence[Antecedent],
        signs: Array,
        points: Array,
        derivatives: Derivatives,
        ridge: float,
        limits: SelectionLimits,
    ) -> None:
        score_count, rule_count = points.shape
        self.selected = list(range(rule_count))
        self._table, self._signs, self._limits = table, signs, limits
        self._candidates = candidates
        self._sizes = np.array([count_conditions(candidate) for candidate in candidates])
        self._firing = firing = table.compute_firing(candidates)
        support = firing @ table.counts
        self._is_excluded = np.minimum(support, support[0] - support) < table.min_support
        self._means = np.append(0.0, support[1:] / support[0]).astype(np.float32)
        firing -= self._means[:, None]

        curvatures = derivatives.curvatures * get_softmax_factor(score_count)
        self._curvatures = curvatures.astype(np.float32)
        noise = (derivatives.residuals**2).sum(axis=0) / table.counts
        squares = np.vstack([curvatures, noise]).astype(np.float32) @ (firing**2).T
        damping = DAMPING * squares[:-1].max(axis=0)
        self._ridge = damping + np.append(0.0, np.full(len(candidates) - 1, ridge))
        self._diagonal = squares[:-1] + self._ridge

        self._gram = np.zeros((score_count, rule_count + limits.max_additions, len(candidates)))
        self._gram[:, :rule_count] = self._compute_gram_rows(self.selected)
        centered = points.copy()
        centered[:, 0] += points @ self._means[:rule_count]
        self._linear = (centered[:, None] @ self._gram[:, :rule_count])[:, 0]
        self._linear += derivatives.residuals.astype(np.float32) @ firing.T
        self._linear[:, :rule_count] += damping[:rule_count] * centered  # toward the current points
        self._gram[:, self.selected, self.selected] += self._ridge[:rule_count]

        self._penalties = compute_penalties(table, candidates[:rule_count], candidates)
        dof = (squares[:-1] / self._diagonal).sum(axis=0) / get_softmax_factor(score_count)
        costs = self._penalties.rules + SCORE_PENALTY * np.maximum(dof - 1, 0.0)
        # The sandwich estimate of a rule's variance: noisy or heavy rows raise the penalty.
        costs *= np.maximum(squares[-1] / self._diagonal.sum(axis=0), 1.0)
        self._costs = np.maximum(costs, limits.min_condition_gain * self._sizes)

    def run(self) -> float:
        """Make the best move until none gains. Return the total gain, net of penalties."""
        total_gain, remaining_additions = 0.0, self._limits.max_additions
        remaining_moves = self._gram.shape[1] + 5
        while True:
            projection = self._project()
            removal_gains = self._compute_removal_gains(projection)
            index = self._find_removal(projection, removal_gains)
            if index is not None:
                total_gain += removal_gains[index]
                self._remove(index)
                continue
            gains = self._compute_move_gains(projection, removal_gains)
            if not remaining_additions:
                gains[0] = -np.inf
            move = self._find_move(projection, gains) if remaining_moves else None
            if move is None:
                return total_gain
            index, candidate = move
            total_gain += gains[move]
            remaining_additions -= not index
            remaining_moves -= 1
            if index:
                self._remove(index)
            self._add(candidate)

    def compute_points(self) -> Array:
        """Return the (scores, selected) points that minimize the quadratic approximation."""
        points = self._project().points[..., 0]
        points[:, 0] -= points @ self._means[self.selected]
        return points - points.mean(axis=0) if len(points) > 1 else points

    def _compute_gram_rows(self, indices: list[int]) -> Array:
        weighted = self._curvatures[:, None] * self._firing[indices]
        rows = weighted.reshape(-1, weighted.shape[2]) @ self._firing.T
        return rows.reshape(len(weighted), len(indices), -1)

    def _add(self, candidate: int) -> None:
        row = self._gram[:, len(self.selected)]
        row[:] = self._compute_gram_rows([candidate])[:, 0]
        row[:, candidate] += self._ridge[candidate]
        self.selected.append(candidate)

    def _remove(self, index: int) -> None:
        """Remove a rule, and exclude it for the rest of this step so that moves cannot cycle."""
        self._is_excluded[self.selected[index]] = True
        self._gram[:, index] = self._gram[:, len(self.selected) - 1]
        self.selected[index] = self.selected[-1]
        self.selected.pop()

    def _project(self) -> Projection:
        gram = self._gram[:, : len(self.selected)]
        inverse = np.linalg.inv(gram[:, :, self.selected])
        points, coefficients = inverse @ self._linear[:, self.selected, None], inverse @ gram
        variances = self._diagonal - np.einsum("krc,krc->kc", gram, coefficients)
        return Projection(
            inverse,
            np.diagonal(inverse, axis1=1, axis2=2)[..., None],
            points,
            coefficients,
            self._linear - (points.mT @ gram)[:, 0],
            np.maximum(variances, self._ridge),
        )

    def _count_set_users(self) -> Array:
        return self._penalties.set_usage[:, self.selected].sum(axis=1)

    def _count_free_conditions(self) -> int:
        return self._limits.max_total_conditions - self._sizes[self.selected].sum()

    def _compute_removal_gains(self, projection: Projection) -> Array:
        """Return the gain of removing each selected rule: -inf for the intercept."""
        _, set_penalties, _, usage = self._penalties
        saved_penalties = (set_penalties * (self._count_set_users() == 1)) @ usage[:, self.selected]
        losses = (projection.points**2 / projection.pivots).sum(axis=0)[:, 0]
        return np.append(-np.inf, (self._costs[self.selected] + saved_penalties - losses)[1:])

    def _find_removal(self, projection: Projection, gains: Array) -> int | None:
        """Return the index of a rule that has the wrong sign, a net loss, or is over budget."""
        signed_points = self._signs[self.selected] * projection.points[0, :, 0]
        if signed_points.min() < 0:
            return int(signed_points.argmin())
        if gains.max() > 0 or self._count_free_conditions() < 0:
            return int((gains / np.maximum(self._sizes[self.selected], 1)).argmax())
        return None

    def _compute_move_gains(self, projection: Projection, removal_gains: Array) -> Array:
        """Return the (rules, candidates) gains of replacements. Row 0 holds those of additions."""
        _, pivots, points, coefficients, slopes, variances = projection
        _, set_penalties, _, usage = self._penalties
        ratios = coefficients / pivots
        ratios[:, 0] = 0.0
        slopes = slopes[:, None] + ratios * points
        variances = variances[:, None] + ratios * coefficients
        gains = (slopes**2 / variances).sum(axis=0)
        min_variances = np.maximum(
            MIN_RESIDUAL_VARIANCE * self._ridge, self._diagonal / MAX_VARIANCE_INFLATION
        )
        gains[(variances < min_variances[:, None]).all(axis=0)] = -np.inf
        gains[slopes[0] * self._signs < 0] = -np.inf

        user_counts = self._count_set_users()
        costs = self._costs + (set_penalties * (user_counts == 0)) @ usage
        costs[self._is_excluded] = costs[self.selected] = np.inf
        unshared = usage[user_counts == 1]  # still charged if the replacement uses them too
        gains -= costs + (unshared[:, self.selected].T * set_penalties[user_counts == 1]) @ unshared
        gains[1:] += removal_gains[1:, None]

        sizes, free_count = self._sizes[self.selected], self._count_free_conditions()
        if free_count < self._sizes.max():
            weakest = np.min(-removal_gains / np.maximum(sizes, 1))
            excess = self._sizes - sizes[:, None] - free_count
            gains[excess > 0] -= EXCESS_FACTOR * weakest * excess[excess > 0]
            gains[:, self._sizes > self._limits.max_total_conditions] = -np.inf
        return gains

    def _find_move(self, projection: Projection, gains: Array) -> tuple[int, int] | None:
        """Return the indices in `gains` of the best allowed move, if it gains `MIN_GAIN`."""
        while True:
            index, candidate = divmod(int(gains.argmax()), gains.shape[1])
            if not gains[index, candidate] >= MIN_GAIN:
                return None
            if not self._is_within_set_limit(index, candidate):
                gains[index, candidate] = -np.inf
            elif self._has_redundant_condition(candidate) or not self._has_distinct_support(
                projection, index, candidate
            ):
                gains[:, candidate] = -np.inf
            else:
                return index, candidate

    def _is_within_set_limit(self, index: int, candidate: int) -> bool:
        """Whether no column exceeds `MAX_SETS` if `candidate` replaces the rule at `index`."""
        _, _, columns, usage = self._penalties
        is_used = self._count_set_users() + usage[:, candidate] > usage[:, self.selected[index]]
        return all(
            (is_used & (columns == column)).sum() + len(self._table.specs[column].given_sets)
            <= MAX_SETS
            for column in columns[usage[:, candidate] > 0]
        )

    def _has_redundant_condition(self, candidate: int) -> bool:
        """Whether a condition of `candidate` excludes only a few rows, and so fits outliers."""
        antecedent, table = self._candidates[candidate], self._table
        if len(antecedent) < 2:
            return False
        remainders = [antecedent[:i] + antecedent[i + 1 :] for i in range(len(antecedent))]
        support, *others = table.compute_firing([antecedent, *remainders]) @ table.counts
        return bool(min(others) - support < MIN_EXCLUDED_SUPPORT * table.min_support)

    def _has_distinct_support(self, projection: Projection, index: int, candidate: int) -> bool:
        """Whether the part of `candidate` that the other rules do not express spans enough rows.

        Otherwise two well-supported rules could cancel on all but a few outliers, and fit those.
        """
        coefficients = projection.coefficients[:, :, candidate]
        if index:
            ratios = coefficients[:, index, None] / projection.pivots[:, index]
            coefficients = coefficients - ratios * projection.inverse[:, index]
        expressed = coefficients.mean(axis=0).astype(np.float32) @ self._firing[self.selected]
        squares, counts = (self._firing[candidate] - expressed) ** 2, self._table.counts
        min_support = MIN_DISTINCT_SUPPORT * self._table.min_support
        return bool((counts @ squares) ** 2 > min_support * (counts @ squares**2))
