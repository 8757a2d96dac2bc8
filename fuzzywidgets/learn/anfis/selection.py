"""Select among candidate partitions by training each for a few epochs."""

from collections.abc import Callable

import numpy as np

from ..sugeno.early_stopping import EarlyStopping
from ..sugeno.samples import Samples, split_samples
from ..sugeno.trainable_rules import TrainableRules
from .hybrid import HybridTrainer

_MAX_TRIAL_ROWS, _MAX_TRIAL_EPOCHS, _TRIAL_PATIENCE = 2000, 25, 6


def select_candidate(
    candidates: list[TrainableRules],
    create_trainer: Callable[[TrainableRules, Samples], HybridTrainer],
    training: Samples,
    validation: Samples | None,
    epochs: int,
    learning_rate: float,
    rng: np.random.RandomState,
) -> TrainableRules:
    """Return the first candidate within 2% of the best validation RMSE in a short trial."""
    if validation is None and len(candidates) > 1:
        training, validation = split_samples(training, 0.2, rng)
    if validation is None or len(candidates) == 1:
        return candidates[0]
    training, validation = (
        samples.select_rows(rng.permutation(len(samples.y))[:_MAX_TRIAL_ROWS])
        for samples in (training, validation)
    )
    losses = []
    for rules in candidates:
        trainer = create_trainer(rules, training)
        stopping = EarlyStopping(
            min(epochs, _MAX_TRIAL_EPOCHS), _TRIAL_PATIENCE, 0.0, trainer.build_system
        )
        trainer.train(stopping, validation, learning_rate)
        losses.append(stopping.best_loss)
    return candidates[np.argmax(np.array(losses) <= 1.02 * min(losses) + 1e-3)]
