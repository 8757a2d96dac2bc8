"""Small synthetic datasets for the studies and lessons."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..learn.parameters import check_number

_MAX_INITIAL_VALUE = 1e30  # the tenth power of a larger value overflows


class Split(NamedTuple):
    """Training and test rows, in the order that scikit-learn's ``train_test_split`` uses."""

    X_train: Array
    X_test: Array
    y_train: Array
    y_test: Array


def split_randomly(X: Array, y: Array, seed: int) -> Split:
    """Return a random split with 70% of the rows for training."""
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) * 7 // 10])
    return Split(X[train], X[test], y[train], y[test])


def sine_split(seed: int = 2026) -> Split:
    """Return y = sin x at 240 even points on [-pi, pi], split at random into 168 and 72 rows."""
    x = np.linspace(-np.pi, np.pi, 240)
    return split_randomly(x[:, None], np.sin(x), seed)


def mackey_glass(length: int = 1200, tau: int = 17, initial_value: float = 1.2) -> Array:
    """Return the Mackey-Glass series x(0), ..., x(length - 1).

    It solves dx/dt = 0.2 x(t - tau) / (1 + x(t - tau)^10) - 0.1 x(t) with x(0) = `initial_value`
    and x = 0 before that, by fourth-order Runge-Kutta with a step of 0.1.
    """
    check_number("length", length, 1, integer=True)
    check_number("tau", tau, 1, integer=True)
    check_number("initial_value", initial_value, 0, _MAX_INITIAL_VALUE)
    substeps = 10
    step, step_count, lag = 1 / substeps, (length - 1) * substeps, tau * substeps

    def compute_derivative(current: float, delayed: float) -> float:
        return 0.2 * delayed / (1 + delayed**10) - 0.1 * current

    series = [float(initial_value)]
    # x(t - tau) at the start, the middle and the end of each step.
    delayed_values = [(0.0, 0.0, 0.0)] * min(lag, step_count)
    for i in range(step_count):
        x = series[i]
        start, middle, end = delayed_values[i]
        k1 = compute_derivative(x, start)
        k2 = compute_derivative(x + step / 2 * k1, middle)
        k3 = compute_derivative(x + step / 2 * k2, middle)
        k4 = compute_derivative(x + step * k3, end)
        series.append(x + step / 6 * (k1 + 2 * k2 + 2 * k3 + k4))
        # Cubic Hermite interpolation: a linear one would reduce the method to second order.
        delayed_values.append((x, (x + series[-1]) / 2 + step / 8 * (k1 - k4), series[-1]))
    return np.array(series[::substeps])


def mackey_glass_split(initial_value: float = 1.2) -> Split:
    """Return Jang's task: predict x(t + 6) from x(t - 18), x(t - 12), x(t - 6) and x(t).

    The rows are t = 118, ..., 1117 of `mackey_glass`, and the first 500 are for training.
    """
    series, t = mackey_glass(initial_value=initial_value), np.arange(118, 1118)
    X, y = series[t[:, None] + np.arange(-18, 1, 6)], series[t + 6]
    return Split(X[:500], X[500:], y[:500], y[500:])


def make_latent_factor_split(n_inputs: int, n_rows: int, seed: int) -> Split:
    """Return a three-class task whose inputs are noisy linear mixtures of five latent factors.

    Each class is three clusters in the latent space, so the classes are not linearly separable.
    The factors and the classes depend on `seed`, and not on `n_inputs`.
    """
    rng = np.random.default_rng(seed)
    clusters = rng.integers(9, size=n_rows)
    factors = rng.normal(size=(9, 5))[clusters] + 0.5 * rng.normal(size=(n_rows, 5))
    X = factors @ rng.normal(size=(5, n_inputs)) + 2 * rng.normal(size=(n_rows, n_inputs))
    return split_randomly(X, clusters % 3, seed)
