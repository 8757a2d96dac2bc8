"""Estimate whether unregularized hybrid learning would overfit."""

import numpy as np

from ..sugeno.dataset import StandardizedDataset
from ..sugeno.trainable_rules import TrainableRules
from .hybrid import HybridTrainer

_MAX_R2_LOSS = 0.005


class OverfittingWarning(UserWarning):
    """ANFIS was given ``validation_fraction=0`` on a table where training its sets can overfit."""


def needs_regularization(dataset: StandardizedDataset, rules: TrainableRules) -> bool:
    """Return whether an input is heavy-tailed, or there are too few rows for the noise level."""
    row_count, input_count = dataset.samples.X.shape
    parameter_count = rules.coefficients[~rules.is_frozen_rule].size
    parameter_count += int((2 + rules.is_bell)[~rules.is_frozen_set].sum())
    dof = row_count - parameter_count
    if dof <= parameter_count or dataset.is_heavy_tailed.any():
        return True
    trainer = HybridTrainer(
        rules, dataset.samples, dataset.linear_fit, 0, np.zeros(input_count, bool)
    )
    noise_variance = trainer.solve_consequents(rules.parameters)[0].rmse ** 2 * row_count / dof
    # Fitting noise adds its variance, times parameters / residual degrees of freedom, to test MSE.
    return noise_variance * parameter_count / dof > _MAX_R2_LOSS
