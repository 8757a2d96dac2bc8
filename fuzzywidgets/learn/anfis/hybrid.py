"""Hybrid learning: least squares for the consequents, and Rprop for the antecedents."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.system import FuzzySystem
from ..sugeno.early_stopping import EarlyStopping
from ..sugeno.least_squares import RidgeProblem, build_affine_terms, combine_rule_outputs
from ..sugeno.samples import Samples
from ..sugeno.trainable_rules import TrainableRules
from .antecedents import AntecedentLayer
from .rprop import Rprop


class HybridState(NamedTuple):
    """Standardized set `parameters`, (rules, terms) `coefficients`, and their training RMSE."""

    parameters: Array
    coefficients: Array
    rmse: float


class HybridTrainer:
    """Train `rules` on `samples`.

    `ridge` shrinks each consequent towards the linear fit `baseline`. If it is None, leave-one-out
    error at the initial parameters selects it. On the inputs in the mask `has_fixed_slope`, every
    rule keeps the slope of `baseline`.
    """

    def __init__(
        self,
        rules: TrainableRules,
        samples: Samples,
        baseline: Array,
        ridge: float | None,
        has_fixed_slope: Array,
    ) -> None:
        self._rules, self._samples, self._terms = rules, samples, build_affine_terms(samples.X)
        self._antecedents = AntecedentLayer(rules, samples.X)
        is_frozen = rules.is_frozen_rule[:, None]
        self._prior = np.where(is_frozen, rules.coefficients[:, 0], baseline)
        self._prior_errors = samples.y - self._prior @ self._terms  # of each rule alone
        is_free = ~is_frozen & np.append(True, ~has_fixed_slope)
        self._problem = RidgeProblem(self._terms, is_free, samples.weights)
        if ridge is None:
            shares = self._antecedents.compute_shares(rules.parameters)
            residuals = combine_rule_outputs(shares, self._prior_errors)
            ridge = self._problem.select_ridge(shares, residuals)
        self.ridge = ridge

    def solve_consequents(self, parameters: Array) -> tuple[HybridState, Array]:
        """Return the optimal state for `parameters`, and the gradient of half its squared error."""
        shares = self._antecedents.compute_shares(parameters)
        residuals = combine_rule_outputs(shares, self._prior_errors)
        update = self._problem.solve(shares, residuals, self.ridge)
        rule_errors = update.dot(self._terms)
        rule_errors -= self._prior_errors
        errors = combine_rule_outputs(shares, rule_errors)
        # The gradient in a log firing strength is share * (rule error - error) * weighted error.
        rule_errors -= errors
        rule_errors *= shares
        rule_errors *= errors * self._samples.weights
        state = HybridState(parameters, self._prior + update, _compute_rms(errors, self._samples))
        return state, self._antecedents.backpropagate(rule_errors)

    def train(
        self,
        stopping: EarlyStopping[HybridState],
        validation: Samples | None,
        learning_rate: float,
        target_scale: float = 1.0,
    ) -> None:
        """Run epochs until `stopping` ends the fit. Metrics are multiplied by `target_scale`."""
        if validation:
            antecedents = AntecedentLayer(self._rules, validation.X)
            terms = build_affine_terms(validation.X)

        def evaluate_state(state: HybridState) -> tuple[float, dict[str, float]]:
            loss, metrics = state.rmse, {"rmse": state.rmse * target_scale}
            if validation:
                shares = antecedents.compute_shares(state.parameters)
                predictions = combine_rule_outputs(shares, state.coefficients @ terms)
                loss = _compute_rms(predictions - validation.y, validation)
                metrics["validation_rmse"] = loss * target_scale
            return loss, metrics

        optimizer = Rprop(self._rules, self._terms[1:], learning_rate)
        state, gradient = self.solve_consequents(self._rules.parameters)
        loss, metrics = evaluate_state(state)
        stopping.record_initial_state(state, loss, list(metrics))
        for _ in range(stopping.epochs):
            state, gradient = self.solve_consequents(optimizer.step(state.parameters, gradient))
            if stopping.record_epoch(state, *evaluate_state(state)):
                break

    def build_system(self, state: HybridState) -> FuzzySystem:
        return self._rules.build_system(state.parameters, state.coefficients[:, None])


def _compute_rms(errors: Array, samples: Samples) -> float:
    return float(samples.weights.dot(errors * errors) / samples.weights.sum()) ** 0.5
