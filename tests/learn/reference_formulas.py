"""A reference implementation of Sugeno inference, one rule and one set at a time."""

import numpy as np

import fuzzywidgets as fw


def compute_log_membership(shape, x):
    if isinstance(shape, fw.Bell):
        return -np.log(1 + np.abs((x - shape.center) / shape.width) ** (2 * shape.slope))
    exponent = -0.5 * ((x - shape.center) / shape.sigma) ** 2
    return np.log(shape.floor + (1 - shape.floor) * np.exp(exponent)) if shape.floor else exponent


def compute_log_firing(system, X, bound=None):
    """Return (rows, rules) log firing strengths; `bound` is "lower" or "upper" for type-2 sets."""
    columns = dict(zip(system.inputs, X.T, strict=True))
    Z = np.zeros((len(X), len(system.rules)))
    for r, rule in enumerate(system.rules):
        for condition in rule.conditions:
            shape = system.inputs[condition.variable].sets[condition.set]
            shape = getattr(shape, bound) if bound else shape
            Z[:, r] += compute_log_membership(shape, columns[condition.variable])
    return Z


def compute_rule_outputs(system, X):
    """Return the (rows, rules, 1 or classes) values of the consequents."""
    columns = dict(zip(system.inputs, X.T, strict=True))

    def evaluate_affine(function):
        slopes = function.coefficients.items()
        return function.constant + sum((b * columns[name] for name, b in slopes), np.zeros(len(X)))

    outputs = [[evaluate_affine(c.function) for c in rule.consequents] for rule in system.rules]
    return np.array(outputs).transpose(2, 0, 1)


def build_design_matrix(shares, X):
    """Return the matrix whose product with all the coefficients is the output."""
    return np.hstack([share[:, None] * np.c_[np.ones(len(X)), X] for share in shares.T])


def predict_least_squares(shares, X, y):
    matrix = build_design_matrix(shares, X)
    return matrix @ np.linalg.lstsq(matrix, y)[0]
