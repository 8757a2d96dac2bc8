"""Fitting the points of a fixed list of rules by damped Newton steps."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import lsq_linear

from ...core.arrays import Array
from .losses import Derivatives, Objective

# The precision of the initial normal prior on points, for a standardized number and class scores.
REGRESSION_RIDGE, LOGISTIC_RIDGE, SOFTMAX_RIDGE = 1.0, 0.3, 0.12
INTERCEPT_RIDGE = 1e-6
SHRINKAGE = 2.0  # points with a z-score z are multiplied by about z ** 2 / (z ** 2 + SHRINKAGE)
MIN_NOISE_VARIANCE = 1e-4  # of a standardized target
STEP_TOLERANCE, FINAL_TOLERANCE = 0.05, 1e-3
RELATIVE_TOLERANCE = 1e-6  # of the deviance; float32 does not resolve much less
BLOCK_ROWS = 8192
MAX_NEWTON_STEPS = 30
MAX_STEP_HALVINGS = 20
MAX_CONJUGATE_GRADIENT_STEPS = 20
DAMPING = 1e-5  # relative to the Hessian's diagonal; it covers the rounding errors of float32


def get_rule_ridge(objective: Objective) -> float:
    """Return the ridge of a rule's points."""
    if objective.is_regression:
        return REGRESSION_RIDGE
    return SOFTMAX_RIDGE if len(objective.targets) > 1 else LOGISTIC_RIDGE


def create_ridge(objective: Objective, rule_count: int) -> Array:
    """Return the ridge of `rule_count` rules, of which the first is the intercept."""
    return np.append(INTERCEPT_RIDGE, np.full(rule_count - 1, get_rule_ridge(objective)))


def estimate_noise_variance(squared_error: float, total_weight: float, rule_count: int) -> float:
    """Return the noise variance, counting two degrees of freedom for a rule and its corners."""
    dof = max(total_weight - 2 * rule_count, total_weight / 4)
    return max(squared_error / dof, MIN_NOISE_VARIANCE)


def shrink_points(
    objective: Objective, firing: Array, points: Array, signs: Array
) -> tuple[Array, Array]:
    """Refit fitted `points` under a prior estimated from them. Return the points and the ridge.

    The ridge is 1 / the mean square of all rules' points (empirical Bayes), so nearly separable
    classes get large points. Weak rules get more ridge, since selection has inflated their points.
    """
    squares = (points[:, 1:] ** 2).sum(axis=0) / max(len(points) - 1, 1) + 1e-9
    shared_ridge = 1 / squares.mean() if len(squares) else 0.0
    ridge = np.append(INTERCEPT_RIDGE, shared_ridge + SHRINKAGE / squares)
    return fit_points(objective, firing, points, ridge, signs, FINAL_TOLERANCE)[0], ridge


def fit_points(
    objective: Objective, firing: Array, points: Array, ridge: Array, signs: Array, tolerance: float
) -> tuple[Array, Derivatives]:
    """Minimize deviance + `sum(ridge * points ** 2)`, subject to `signs * points >= 0`.

    `firing` is (rules, rows), in float32, and the starting `points` are (scores, rules). The
    iteration ends when the next step would gain less than `tolerance`.
    """

    def evaluate(points: Array) -> tuple[float, Derivatives]:
        derivatives = objective.evaluate(points.astype(np.float32) @ firing)
        return derivatives.deviance + (ridge * points**2).sum(), derivatives

    points = np.where(signs * points < 0, 0.0, points)
    value, derivatives = evaluate(points)
    hessians = compute_hessians(firing, derivatives.curvatures, ridge)
    for _ in range(MAX_NEWTON_STEPS):
        gradient = derivatives.residuals.astype(np.float32) @ firing.T - ridge * points
        if len(points) > 1:
            step = solve_softmax_step(
                firing, objective.weights, derivatives.predictions, ridge, hessians, gradient
            )
        else:
            step = solve_bounded_step(hessians[0], gradient[0], points[0], signs)[None]
        expected_gain = np.vdot(step, gradient)
        if expected_gain < max(tolerance, RELATIVE_TOLERANCE * value):
            break
        for _ in range(MAX_STEP_HALVINGS):
            new_value, new_derivatives = evaluate(points + step)
            if new_value <= value:
                break
            step /= 2
        else:
            break
        gain = value - new_value
        points, value, derivatives = points + step, new_value, new_derivatives
        if abs(gain - expected_gain) > 0.2 * expected_gain:
            hessians = compute_hessians(firing, derivatives.curvatures, ridge)
    return np.where(signs * points < 0, 0.0, points), derivatives


def compute_hessians(firing: Array, curvatures: Array, ridge: Array) -> Array:
    """Return the (scores, rules, rules) diagonal blocks of half the Hessian."""
    roots = np.sqrt(curvatures, dtype=np.float32)
    hessians = np.zeros((len(roots), len(firing), len(firing)))
    for start in range(0, firing.shape[1], BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        for hessian, root in zip(hessians, roots, strict=True):
            scaled = firing[:, block] * root[block]
            hessian += scaled @ scaled.T
    return hessians * (1 + DAMPING * np.eye(len(ridge))) + np.diag(ridge)


def solve_bounded_step(hessian: Array, gradient: Array, points: Array, signs: Array) -> Array:
    """Return the Newton step of one score that keeps `signs * (points + step) >= 0`."""
    step = np.linalg.solve(hessian, gradient)
    if (signs * (points + step) >= 0).all():
        return step
    factor = np.linalg.cholesky(hessian)
    bounds = np.where(signs > 0, -points, -np.inf), np.where(signs < 0, -points, np.inf)
    return lsq_linear(factor.T, solve_triangular(factor, gradient, lower=True), bounds, "bvls").x


def solve_softmax_step(
    firing: Array,
    weights: Array,
    probabilities: Array,
    ridge: Array,
    hessians: Array,
    gradient: Array,
) -> Array:
    """Return the Newton step by conjugate gradients, preconditioned with the blocks `hessians`.

    The full Hessian, which has (classes * rules) ** 2 entries, is never formed.
    """
    inverses = np.linalg.inv(hessians)
    probabilities = probabilities.astype(np.float32)
    weighted = weights.astype(np.float32) * probabilities
    step, direction, residual = np.zeros_like(gradient), np.zeros_like(gradient), gradient.copy()
    norms: list[float] = []
    for _ in range(MAX_CONJUGATE_GRADIENT_STEPS):
        preconditioned = (inverses @ residual[..., None])[..., 0]
        preconditioned -= preconditioned.mean(axis=0)  # softmax ignores a common shift
        norms.append(float(np.vdot(residual, preconditioned)))
        if norms[-1] <= 0.01 * norms[0]:
            break
        direction = preconditioned + direction * (norms[-1] / norms[-2] if norms[1:] else 0.0)
        changes = direction.astype(np.float32) @ firing
        changes -= (probabilities * changes).sum(axis=0)
        product = (weighted * changes) @ firing.T + ridge * direction
        length = norms[-1] / np.vdot(direction, product)
        step += length * direction
        residual -= length * product
    return step
