"""The forward and backward pass through Gaussian and bell antecedents."""

import math

import numpy as np

from ...core.arrays import Array
from ..sugeno.gaussian_firing import expand_features
from ..sugeno.trainable_rules import TrainableRules

_MAX_LOGIT = 700.0  # exp overflows above 709


class AntecedentLayer:
    """The shares of `rules` on the rows `X`, as a function of `TrainableRules.parameters`."""

    def __init__(self, rules: TrainableRules, X: Array) -> None:
        self._log_weights = np.log(rules.weights)[:, None].repeat(len(X), axis=1)
        self._parameter_shape = rules.parameters.shape
        self._families: list[_GaussianConditions | _BellConditions] = []
        if not rules.is_bell.all():
            self._families.append(_GaussianConditions(rules, X))
        if rules.is_bell.any():
            self._families.append(_BellConditions(rules, X))

    def compute_shares(self, parameters: Array) -> Array:
        """Return the (rules, rows) normalized firing strengths."""
        logits = self._log_weights.copy()
        for family in self._families:
            logits += family.compute_log_firing(parameters)
        logits -= logits.max(axis=0)
        # Smaller shares are negligible, and their products are slow subnormal numbers.
        shares = np.exp(np.maximum(logits, -150.0, out=logits), out=logits)
        return np.divide(shares, shares.sum(axis=0), out=shares)

    def backpropagate(self, upstream: Array) -> Array:
        """Convert a gradient in the last `compute_shares` call's log firing to the parameters."""
        gradient = np.zeros(self._parameter_shape)
        for family in self._families:
            family.accumulate_gradient(upstream, gradient)
        return gradient


class _GaussianConditions:
    """Log firing is linear in `expand_features`, so all rules take one matrix product.

    A set with center c and precision p adds -p c^2 / 2, p c and p to the coefficients of 1, x and
    -x^2 / 2 in each rule that uses it.
    """

    def __init__(self, rules: TrainableRules, X: Array) -> None:
        self._features = np.ascontiguousarray(expand_features(np, X).T)
        self._shape = len(rules.weights), len(self._features)
        # Index -1, for no condition, selects the appended False.
        rule, column = np.nonzero(np.append(~rules.is_bell, False)[rules.set_indices])
        features = np.array([0 * column, 1 + column, 1 + X.shape[1] + column])
        # Each condition's three summands: flat indices in the (3, sets) and the coefficient array.
        offsets = len(rules.is_bell) * np.arange(3)[:, None]
        self._sources = (offsets + rules.set_indices[rule, column]).ravel()
        self._destinations = (rule * len(self._features) + features).ravel()

    def compute_log_firing(self, parameters: Array) -> Array:
        centers, precisions = parameters[0], np.exp(-2 * parameters[1])
        linear = precisions * centers
        self._summands = np.array([-0.5 * centers * linear, linear, precisions])
        values = self._summands.take(self._sources)
        coefficients = np.bincount(self._destinations, values, math.prod(self._shape))
        return coefficients.reshape(self._shape).dot(self._features)

    def accumulate_gradient(self, upstream: Array, gradient: Array) -> None:
        summands, moments = self._summands, upstream.dot(self._features.T).take(self._destinations)
        d_summands = np.bincount(self._sources, moments, summands.size).reshape(summands.shape)
        gradient[0] += d_summands[1] * summands[2] - d_summands[0] * summands[1]
        gradient[1] -= 2 * np.vecdot(d_summands.T, summands.T)  # all are proportional to p


class _BellConditions:
    """Log membership is -log(1 + exp(u)), with the logit u = 2 slope log(|x - center| / width)."""

    def __init__(self, rules: TrainableRules, X: Array) -> None:
        self._sets = np.flatnonzero(rules.is_bell)
        self._values = X.T[rules.input_indices[self._sets]]
        conditions = rules.set_indices[:, rules.input_indices[self._sets]]
        self._incidence = (conditions == self._sets).astype(float)  # (rules, sets)

    def compute_log_firing(self, parameters: Array) -> Array:
        centers, log_widths, log_slopes = parameters[:, self._sets, None]
        self._offsets = self._values - centers
        self._offsets[self._offsets == 0] = 1e-100
        self._exponents = 2 * np.exp(log_slopes)
        self._logits = self._exponents * (np.log(np.abs(self._offsets)) - log_widths)
        self._odds = np.exp(np.minimum(self._logits, _MAX_LOGIT))
        return (-self._incidence).dot(np.log(1 + self._odds))

    def accumulate_gradient(self, upstream: Array, gradient: Array) -> None:
        weighted = self._incidence.T.dot(upstream) * (self._odds / (1 + self._odds))
        exponents = self._exponents[:, 0]
        gradient[:, self._sets] = (
            exponents * (weighted / self._offsets).sum(axis=1),
            exponents * weighted.sum(axis=1),
            -np.vecdot(weighted, self._logits),
        )
