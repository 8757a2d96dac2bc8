"""Solve for the update to Sugeno consequents, at fixed firing strengths.

As in `least_squares`, data rows run along the last axis.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import norm
from scipy.optimize import minimize
from scipy.special import log_softmax

from ...core.arrays import Array
from ..sugeno.least_squares import RidgeProblem, combine_rule_outputs

_MAX_ITERATIONS = 20
_STEP_SIZES = 0.5 ** np.arange(6)


class ConsequentUpdate(NamedTuple):
    """The `coefficients` to add to each group, and the new `shares` and weighted `residuals`."""

    coefficients: Array
    shares: Array
    residuals: Array

    def compute_cost(self, ridge: float) -> float:
        """Return the square root of the ridge objective. The BLAS norm does not overflow."""
        penalty = ridge**0.5 * norm(self.coefficients.ravel(), check_finite=False)
        return math.hypot(norm(self.residuals, check_finite=False), penalty)


@dataclass(frozen=True)
class GroupedRegression:
    """Ridge regression in which the consequents of one group receive the same update."""

    rule_outputs: Array  # (consequents, rows), before the update
    terms: Array  # (terms, rows)
    target: Array
    weights: Array  # of the rows
    groups: Array  # the group index of each consequent
    is_free: Array  # (groups, terms)

    def solve(
        self,
        shares: Array,
        ridge: float | None,
        compute_shares: Callable[[Array], Array] | None = None,
    ) -> ConsequentUpdate:
        """Solve for these `shares`. A `ridge` of None is selected by leave-one-out error.

        Karnik-Mendel shares depend on the rule outputs, through `compute_shares`. Then `shares`
        give the initial solution, and Gauss-Newton steps with backtracking follow.
        """
        problem = RidgeProblem(self.terms, self.is_free, self.weights)

        def solve_linearized(shares: Array, max_ridge: float) -> tuple[Array, float]:
            residuals = self.target - combine_rule_outputs(shares, self.rule_outputs)
            group_shares = np.zeros((len(self.is_free), len(residuals)))
            for group, share in zip(self.groups, shares, strict=True):
                group_shares[group] += share
            penalty = ridge
            if penalty is None:
                penalty = min(problem.select_ridge(group_shares, residuals), max_ridge)
            return problem.solve(group_shares, residuals, penalty), penalty

        def evaluate_update(coefficients: Array) -> ConsequentUpdate:
            outputs = self.rule_outputs + coefficients[self.groups] @ self.terms
            new_shares = compute_shares(outputs) if compute_shares else shares
            residuals = self.target - combine_rule_outputs(new_shares, outputs)
            return ConsequentUpdate(coefficients, new_shares, residuals * np.sqrt(self.weights))

        solution, penalty = solve_linearized(shares, math.inf)
        best = evaluate_update(solution)
        if compute_shares is None:
            return best
        for _ in range(_MAX_ITERATIONS):
            # A ridge selected for poor early shares would collapse all rules to the linear fit,
            # which is a stationary point. So the ridge can at most triple in one iteration.
            solution, penalty = solve_linearized(best.shares, max(3 * penalty, 1.0))
            cost, step = best.compute_cost(penalty), solution - best.coefficients
            trials = (evaluate_update(best.coefficients + size * step) for size in _STEP_SIZES)
            best = next((trial for trial in trials if trial.compute_cost(penalty) < cost), best)
            if best.compute_cost(penalty) >= 0.998 * cost:
                break
        unchanged = evaluate_update(np.zeros(self.is_free.shape))
        return min(best, unchanged, key=lambda update: update.compute_cost(penalty))


def solve_logistic_update(
    shares: Array,
    terms: Array,
    scores: Array,
    class_codes: Array,
    weights: Array,
    ridge: float,
    is_free: Array,
) -> Array:
    """Return the (rules, classes, terms) update that minimizes ridge-penalized cross-entropy."""
    shape = len(shares), len(scores), len(terms)
    one_hot = np.arange(len(scores))[:, None] == class_codes

    def compute_loss_and_gradient(update: Array) -> tuple[float, Array]:
        score_updates = (update.reshape(-1, len(terms)) @ terms).reshape(*shape[:2], -1)
        log_proba = log_softmax(scores + np.einsum("rkn,rn->kn", score_updates, shares), axis=0)
        errors = (shares[:, None] * (np.exp(log_proba) - one_hot) * weights).reshape(
            -1, len(class_codes)
        )
        gradient = (errors @ terms.T).reshape(shape) * is_free[:, None]
        loss = ridge / 2 * update @ update - log_proba.T[one_hot.T] @ weights
        return loss, gradient.ravel() + ridge * update

    x0, options = np.zeros(np.prod(shape)), {"maxiter": 200, "ftol": 1e-7}
    result = minimize(compute_loss_and_gradient, x0, jac=True, method="L-BFGS-B", options=options)
    return result.x.reshape(shape)
