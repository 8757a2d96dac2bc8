"""Log firing strengths of Gaussian antecedents, and their gradients, in NumPy or torch (`xp`).

With precision p = 1 / sigma^2, a rule's log firing strength is -sum_d p_d (x_d - c_d)^2 / 2. It is
linear in 1, x and -x^2 / 2, so one matrix product replaces a (rules, rows, inputs) array.
"""

from typing import Any

NDTensor = Any  # a NumPy array or a torch tensor


def expand_features(xp: Any, X: NDTensor) -> NDTensor:
    """Return the (rows, 2 inputs + 1) features 1, x and -x^2 / 2."""
    return xp.concatenate([xp.ones_like(X[:, :1]), X, X * X * -0.5], axis=1)


def compute_log_firing(
    xp: Any, features: NDTensor, centers: NDTensor, precisions: NDTensor
) -> NDTensor:
    """Return (rules, rows) log firing strengths for (rules, inputs) `centers` and `precisions`."""
    linear = precisions * centers
    constant = xp.linalg.vecdot(linear, centers)[:, None] * -0.5
    return xp.concatenate([constant, linear, precisions], axis=1) @ features.T


def backpropagate_log_firing(
    upstream: NDTensor, features: NDTensor, centers: NDTensor, precisions: NDTensor
) -> tuple[NDTensor, NDTensor]:
    """Convert the `upstream` gradient in log firing to gradients in centers and in log sigmas."""
    moments, term_count = upstream @ features, centers.shape[1] + 1
    zeroth, first, second = moments[:, :1], moments[:, 1:term_count], moments[:, term_count:]
    offsets = first - centers * zeroth
    return offsets * precisions, (second * -2 - centers * (first + offsets)) * precisions
