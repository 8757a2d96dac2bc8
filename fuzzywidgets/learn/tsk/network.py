"""The TSK forward pass, for NumPy or torch as the array namespace `xp`.

`features` come from `expand_features`. Data rows run along the last axis of every result, so that
NumPy's inner loops are long.
"""

import math
from dataclasses import dataclass
from typing import Any

from ...core.outputs.sugeno import LOG_FIRING_FLOOR
from ..sugeno.gaussian_firing import NDTensor, compute_log_firing

# Smaller exponentials are negligible in single precision, and lead to slow subnormal numbers.
_MIN_EXPONENT = -30.0


@dataclass(frozen=True)
class TSKNetwork:
    """Gaussian rules with affine consequents. Every method supports torch's autograd."""

    xp: Any
    centers: NDTensor  # (rules, inputs)
    log_sigmas: NDTensor  # (rules, inputs)
    coefficients: NDTensor  # (rules, outputs, inputs + 1)
    normalization: str
    temperature: float
    floor: float
    condition_mask: NDTensor = 1.0  # (rules, inputs): 0 where a rule has no condition
    log_weights: NDTensor = 0.0  # (rules, 1)

    @property
    def precisions(self) -> NDTensor:
        """1 / sigma^2, or 0 where a rule has no condition on an input."""
        return self.xp.exp(self.log_sigmas * -2) * self.condition_mask

    @property
    def logit_scale(self) -> float:
        """The factor from log firing strengths to softmax logits."""
        divisor = self.centers.shape[1] if self.normalization == "htsk" else 1
        return 1 / (self.temperature * divisor)

    def compute_outputs(self, features: NDTensor) -> NDTensor:
        """Return the (outputs, rows) sum of the rule outputs, weighted by their shares."""
        return (self.compute_shares(features)[:, None] * self.compute_rule_outputs(features)).sum(0)

    def compute_shares(self, features: NDTensor) -> NDTensor:
        """Return the (rules, rows) normalized firing strengths."""
        return self.normalize_firing(self.compute_log_firing(features))

    def compute_log_firing(self, features: NDTensor) -> NDTensor:
        """Return the (rules, rows) sums of log membership."""
        if self.floor:
            return self.xp.log(self.compute_floored_memberships(features)[1]).sum(2)
        return compute_log_firing(self.xp, features, self.centers, self.precisions)

    def compute_floored_memberships(self, features: NDTensor) -> tuple[NDTensor, NDTensor]:
        """Return (rules, rows, inputs) offsets from the centers, and memberships with `floor`."""
        offsets = features[:, 1 : self.centers.shape[1] + 1] - self.centers[:, None]
        exponents = offsets * offsets * (self.precisions[:, None] * -0.5)
        gaussians = self.xp.exp(exponents.clip(min=2 * _MIN_EXPONENT))
        return offsets, gaussians * (1 - self.floor) + self.floor

    def normalize_firing(self, log_firing: NDTensor) -> NDTensor:
        """Convert log firing strengths to shares."""
        if self.normalization == "log":
            strengths = 1 / (-log_firing).clip(min=LOG_FIRING_FLOOR) * math.e**self.log_weights
            return strengths / strengths.sum(0)
        return compute_softmax(self.xp, log_firing * self.logit_scale + self.log_weights)

    def compute_rule_outputs(self, features: NDTensor) -> NDTensor:
        """Return the (rules, outputs, rows) values of the consequents."""
        rule_count, output_count, term_count = self.coefficients.shape
        outputs = self.coefficients.reshape(-1, term_count) @ features[:, :term_count].T
        return outputs.reshape(rule_count, output_count, len(features))


def compute_softmax(xp: Any, logits: NDTensor) -> NDTensor:
    exponentials = xp.exp((logits - xp.amax(logits, 0)).clip(min=_MIN_EXPONENT))
    return exponentials / exponentials.sum(0)
