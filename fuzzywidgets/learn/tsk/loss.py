"""The TSK training loss and its analytic gradient.

On a mini-batch, autograd's overhead exceeds the arithmetic. A test compares the two gradients.
"""

import math
from dataclasses import dataclass
from typing import Any

from ...core.outputs.sugeno import LOG_FIRING_FLOOR
from ..sugeno.gaussian_firing import NDTensor, backpropagate_log_firing
from .network import TSKNetwork, compute_softmax


@dataclass(frozen=True)
class TSKLoss:
    """The mean squared error, or for a classifier the cross-entropy with one-hot targets.

    Training adds ``ur_weight * sum((mean share of each rule - ur_target) ** 2)``.
    """

    is_classifier: bool
    ur_weight: float
    ur_target: float

    def compute_metric(
        self, xp: Any, outputs: NDTensor, targets: NDTensor, weights: NDTensor
    ) -> float:
        """Return the weighted cross-entropy or RMSE of (outputs, rows) arrays."""
        if not self.is_classifier:
            return float(((outputs - targets) ** 2 * weights).sum() / weights.sum()) ** 0.5
        logits = outputs - xp.amax(outputs, 0)
        losses = xp.log(xp.exp(logits).sum(0)) - (logits * targets).sum(0)
        return float((losses * weights).sum() / weights.sum())

    def compute_log_likelihood_gain(self, before: float, after: float) -> float:
        """Return the gain per row when the metric falls from `before` to `after`."""
        if self.is_classifier:
            return before - after
        return math.log(before / after) if after else math.inf  # for Gaussian errors

    def compute_gradients(
        self, network: TSKNetwork, features: NDTensor, targets: NDTensor, weights: NDTensor
    ) -> tuple[NDTensor, list[NDTensor]]:
        """Return a batch's outputs, and the gradients in centers, log sigmas and coefficients."""
        row_count, shape = len(features), network.coefficients.shape
        log_firing = network.compute_log_firing(features)
        shares = network.normalize_firing(log_firing)
        rule_outputs = network.compute_rule_outputs(features)
        outputs = (shares[:, None] * rule_outputs).sum(0)

        # d_x is the gradient of the loss in x.
        predictions = compute_softmax(network.xp, outputs) if self.is_classifier else outputs
        d_outputs = (predictions - targets) * (
            weights * ((1 if self.is_classifier else 2) / row_count)
        )
        d_rule_outputs = (shares[:, None] * d_outputs).reshape(-1, row_count)
        d_coefficients = (d_rule_outputs @ features[:, : shape[2]]).reshape(shape)
        d_shares = (rule_outputs * d_outputs).sum(1)
        if self.ur_weight:
            d_shares += (shares.mean(1)[:, None] - self.ur_target) * (
                2 * self.ur_weight / row_count
            )
        d_logits = d_shares * shares
        d_logits -= shares * d_logits.sum(0)
        if network.normalization == "log":
            slope = (log_firing < -LOG_FIRING_FLOOR) / (-log_firing).clip(min=LOG_FIRING_FLOOR)
        else:
            slope = network.logit_scale
        return outputs, [*_backpropagate_sets(network, features, d_logits * slope), d_coefficients]


def _backpropagate_sets(
    network: TSKNetwork, features: NDTensor, d_log_firing: NDTensor
) -> tuple[NDTensor, NDTensor]:
    """Return the (rules, inputs) gradients in the centers and in the log sigmas."""
    precisions = network.precisions
    if not network.floor:
        return backpropagate_log_firing(d_log_firing, features, network.centers, precisions)
    offsets, memberships = network.compute_floored_memberships(features)
    weighted = d_log_firing[:, :, None] * (1 - network.floor / memberships) * offsets
    return weighted.sum(1) * precisions, (weighted * offsets).sum(1) * precisions
