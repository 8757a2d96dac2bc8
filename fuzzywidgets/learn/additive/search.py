"""The search for rules: each step screens conditions, selects among candidates, and refits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from .candidates import (
    create_seed_parents,
    generate_extensions,
    generate_generalizations,
    generate_variants,
)
from .conditions import Antecedent, is_given_rule
from .losses import Derivatives, Objective, compute_squared_error
from .monotonicity import SignConstraints
from .points import (
    STEP_TOLERANCE,
    compute_hessians,
    create_ridge,
    estimate_noise_variance,
    fit_points,
    get_rule_ridge,
)
from .screening import Screener
from .selection import SelectionLimits, StepwiseSelection
from .table import TrainingTable

MAX_STEPS = 30
MIN_ADDITIONS, GROWTH_RATE = 3, 0.5  # a step adds up to this many rules, plus this share of them
STEPS_PER_ORDER = 2  # steps before rules may have one more condition, so that main effects go first
VARIANT_INTERVAL = 6  # steps between two tries of a rule's variants
MIN_STEP_GAIN, MIN_STEP_SHARE = 2.0, 0.006  # the share is of the remaining deviance
MIN_CONDITION_SHARE = 7e-5  # of a constant's deviance: what a condition must remove on any table
HUBER_THRESHOLD = 3.0  # in standard deviations of the noise


class RuleModel(NamedTuple):
    """`antecedents`, of which the first is the intercept's, and their (scores, rules) `points`."""

    antecedents: list[Antecedent]
    points: Array


class RuleSearch:
    """The state of a search. A regression target must be standardized."""

    def __init__(
        self,
        table: TrainingTable,
        objective: Objective,
        constraints: SignConstraints,
        initial_rules: Sequence[Antecedent],
    ) -> None:
        self.table, self.constraints = table, constraints
        self.noise_variance = 1.0
        self._objective = self._robust_objective = objective
        self._screener = Screener(table)
        self._variant_steps: dict[Antecedent, int] = {}
        self._refit([()], np.zeros((len(objective.targets), 1)))
        self._null_deviance = self.derivatives.deviance
        if initial_rules:
            points = np.pad(self.model.points, [(0, 0), (0, len(initial_rules))])
            self._refit([(), *initial_rules], points)

    def run(self, max_conditions: int, max_total_conditions: int) -> Iterator[RuleModel]:
        """Yield the model after each step, until no move gains more than its penalty."""
        visited: set[frozenset[Antecedent]] = set()
        seeds = create_seed_parents(self.table) if max_conditions > 1 else []
        max_length, has_stalled = 1, False
        for step in range(MAX_STEPS):
            if self._objective.is_regression:
                self._update_noise()
            parents = [
                antecedent
                for antecedent in self.model.antecedents
                if len(antecedent) < max_length and not is_given_rule(antecedent)
            ]
            if has_stalled and max_length > 1:
                parents, seeds = parents + seeds, []
            gain = self._select(self._list_candidates(parents, step), max_total_conditions)
            yield self.model
            rules = frozenset(self.model.antecedents)
            min_gain = max(MIN_STEP_GAIN, MIN_STEP_SHARE * self.derivatives.deviance)
            has_stalled = gain < min_gain or rules in visited
            visited.add(rules)
            if has_stalled and max_length == max_conditions and not seeds:
                return
            if has_stalled or (step + 1) % STEPS_PER_ORDER == 0:
                max_length = min(max_length + 1, max_conditions)

    def _refit(self, antecedents: list[Antecedent], points: Array) -> None:
        self._firing = self.table.compute_firing(antecedents)
        ridge = create_ridge(self._objective, len(antecedents))
        signs = self.constraints.compute_signs(antecedents)
        points, self.derivatives = fit_points(
            self._robust_objective, self._firing, points, ridge, signs, STEP_TOLERANCE
        )
        self.model = RuleModel(antecedents, points)

    def _update_noise(self) -> None:
        """Estimate the noise variance, and weigh rows by its inverse and by Huber's weights."""
        _, targets, weights, _ = self._objective
        predictions, rule_count = self.derivatives.predictions, len(self.model.antecedents)
        squared_error = self.derivatives.deviance * self.noise_variance
        self.noise_variance = estimate_noise_variance(squared_error, weights.sum(), rule_count)
        threshold = HUBER_THRESHOLD * np.sqrt(self.noise_variance)
        huber_weights = threshold / np.maximum(np.abs(targets - predictions)[0], threshold)
        weights = weights * huber_weights / self.noise_variance
        self._robust_objective = self._objective._replace(weights=weights)
        self.derivatives = compute_squared_error(predictions, targets, weights)

    def _list_candidates(self, parents: list[Antecedent], step: int) -> list[Antecedent]:
        """Return the current rules, followed by their variants and the screened extensions."""
        rules = self.model.antecedents
        candidates = list(rules)
        for rule in rules:
            candidates += [others for others, _ in generate_generalizations(rule)]
            if step >= self._variant_steps.get(rule, 0):
                self._variant_steps[rule] = step + VARIANT_INTERVAL
                candidates += generate_variants(self.table, rule)
        rule_basis = _orthonormalize(
            self._firing, self.derivatives, create_ridge(self._objective, len(rules))
        )
        extensions = self._screener.find_extensions(
            parents, self.derivatives, rule_basis, get_rule_ridge(self._objective)
        )
        candidates += generate_extensions(self.table, rules, extensions)
        return list(dict.fromkeys(candidates))

    def _select(self, candidates: list[Antecedent], max_total_conditions: int) -> float:
        """Replace the model with the best selection of `candidates`, and return the gain."""
        signs = self.constraints.compute_signs(candidates)
        allowed = np.flatnonzero(~np.isnan(signs))
        candidates = [candidates[index] for index in allowed]
        limits = SelectionLimits(
            max_total_conditions,
            max_additions=MIN_ADDITIONS + int(GROWTH_RATE * len(self.model.antecedents)),
            min_condition_gain=MIN_CONDITION_SHARE * self._null_deviance / self.noise_variance,
        )
        selection = StepwiseSelection(
            self.table,
            candidates,
            signs[allowed],
            self.model.points,
            self.derivatives,
            get_rule_ridge(self._objective),
            limits,
        )
        gain = selection.run()
        self._refit([candidates[index] for index in selection.selected], selection.compute_points())
        return gain


def _orthonormalize(firing: Array, derivatives: Derivatives, ridge: Array) -> Array:
    """Return h * q, where q is a basis of `firing` that is orthonormal under the curvatures h."""
    curvatures = derivatives.curvatures.mean(axis=0, keepdims=True).astype(np.float32)
    factor = np.linalg.cholesky(compute_hessians(firing, curvatures, ridge)[0])
    return np.linalg.inv(factor).astype(np.float32) @ (firing * curvatures)
