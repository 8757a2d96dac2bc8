"""A fit on encoded arrays: the search on a sample of the rows, and the final points on all."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...core.arrays import Array
from .conditions import Antecedent, ColumnSpec
from .given_rules import GivenRules
from .monotonicity import SignConstraints
from .observations import Observations, create_objective
from .path import generate_submodels, orient_rules
from .points import shrink_points
from .search import RuleModel, RuleSearch
from .table import TrainingTable

# The search reads MAX_SEARCH_VALUES / columns rows, within these bounds.
MIN_SEARCH_ROWS, MAX_SEARCH_ROWS = 5_000, 50_000
MAX_SEARCH_VALUES = 2_500_000


class AdditiveTrainer:
    """Produces models in the target's units, with rounded points and with the locked rules.

    `table` holds the sampled rows, and `sample` their target and weights, which stand for all rows.
    """

    def __init__(
        self,
        values: Array,
        specs: Sequence[ColumnSpec],
        observations: Observations,
        given: GivenRules,
        rng: np.random.Generator,
    ) -> None:
        rows, target, class_count, counts, weights = observations
        self._given = given
        self._objective, self._scale = create_objective(observations, given.compute_offsets(rows))
        self._create_table = lambda indices: TrainingTable(
            values, specs, given.firing, rows[indices], counts[indices]
        )
        max_rows = min(max(MAX_SEARCH_VALUES // len(specs), MIN_SEARCH_ROWS), MAX_SEARCH_ROWS)
        strata = target if class_count else np.zeros(len(rows), np.intp)
        sampled, rates = sample_strata(strata, class_count or 1, max_rows, rng)
        weights = weights[sampled] / rates[strata[sampled]]
        self.sample = Observations(
            rows[sampled], target[sampled], class_count, counts[sampled], weights
        )
        self.table = self._create_table(sampled)
        objective = self._objective.select_rows(sampled)
        if class_count:  # sampling a class at a lower rate only shifts its score
            shifts = np.log(rates[1:] / rates[0] if class_count == 2 else rates)
            objective = objective._replace(offsets=objective.offsets + shifts[:, None])
        self._sample_objective = objective
        self._constraints = SignConstraints(self.table, given.signs)
        self._search = RuleSearch(self.table, objective, self._constraints, given.list_unlocked())

    def run_search(self, max_conditions: int, max_total_conditions: int) -> Iterator[RuleModel]:
        """Yield the model after each step of the search."""
        for model in self._search.run(max_conditions, max_total_conditions):
            yield self._build_output_model(orient_rules(self.table, model))

    def compute_path(self) -> list[RuleModel]:
        """Return the search's model, refitted on all rows, followed by ever smaller ones."""
        antecedents, points = orient_rules(self.table, self._search.model)
        variance = self._search.noise_variance
        points, ridge = shrink_points(
            self._objective.scale_noise(variance),
            self._compute_all_firing(antecedents),
            points,
            self._constraints.compute_signs(antecedents),
        )
        kept = [0, *(1 + np.flatnonzero(self._round_points(points)[:, 1:].any(axis=0)))]
        model = RuleModel([antecedents[index] for index in kept], points[:, kept])
        objective = self._sample_objective.scale_noise(variance)
        submodels = generate_submodels(self.table, objective, self._constraints, model, ridge[kept])
        return list(map(self._build_output_model, (model, *submodels)))

    def _compute_all_firing(self, antecedents: list[Antecedent]) -> Array:
        """Return the firing strengths on all rows, without copying more than a block of them."""
        firing = np.empty((len(antecedents), len(self._objective.weights)), np.float32)
        for start in range(0, firing.shape[1], len(self.table.counts)):
            block = slice(start, start + len(self.table.counts))
            firing[:, block] = self._create_table(block).compute_firing(antecedents)
        return firing

    def _round_points(self, points: Array) -> Array:
        variance = self._search.noise_variance if self._objective.is_regression else None
        return self._scale.restore_points(points, variance)

    def _build_output_model(self, model: RuleModel) -> RuleModel:
        locked = self._given.get_locked_model()
        points = np.hstack([self._round_points(model.points), locked.points])
        return RuleModel(model.antecedents + locked.antecedents, points)


def sample_strata(
    strata: Array, stratum_count: int, max_rows: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return up to `max_rows` sorted indices, and the sampling rate of each stratum.

    Only the largest strata are cut, so that a rare class keeps all of its rows.
    """
    sizes = np.bincount(strata, minlength=stratum_count)
    ordered = np.sort(sizes)
    shares = (max_rows - ordered.cumsum() + ordered) // np.arange(len(sizes), 0, -1)
    quotas = np.minimum(sizes, max(shares.max(), 1))
    sampled = [
        rng.choice(np.flatnonzero(strata == stratum), quota, replace=False)
        for stratum, quota in enumerate(quotas)
    ]
    return np.sort(np.concatenate(sampled)), np.maximum(quotas, 1) / np.maximum(sizes, 1)
