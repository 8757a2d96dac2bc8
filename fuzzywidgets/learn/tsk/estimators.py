"""The TSK estimators."""

from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ...core.checks import check_choice
from ...core.inference.context import NORMALIZATIONS
from ...core.locks import Locks
from ...core.system import FuzzySystem
from ...core.threads import limit_blas_threads, limit_blas_threads_if_small
from ..base import Callback, FuzzyClassifier, FuzzyRegressor, rollback_on_error
from ..devices import select_device
from ..parameters import check_number
from ..sugeno.base import SugenoEstimator
from ..sugeno.clustering import CLUSTERINGS
from ..sugeno.dataset import StandardizedDataset
from ..sugeno.early_stopping import EarlyStopping
from ..sugeno.grid import SetCounts, build_gaussian_grid
from ..sugeno.samples import adjust_validation_fraction
from ..sugeno.trainable_rules import TrainableRules, check_trainable
from ..zero_order import is_zero_order
from .loss import TSKLoss
from .training import TSKConfig, TSKTrainer

# The best of many epochs often beats the linear fit by this much on validation rows by chance.
_MIN_LOG_LIKELIHOOD_GAIN = 3.0
_PARAMETERS_DOC = """
    n_rules : int
        Clusters, one for each rule. A grid ignores it.
    epochs : int
    batch_size : int, optional
        By default 64, growing to 1,024 on large tables.{extra}
    learning_rate : float, optional
        By default 0.02, and less with more than 20 inputs, whose steps add up.
    weight_decay : float
        AdamW's decay, on the consequents only.
    shuffle : bool
        Whether to shuffle the rows in each epoch.
    partition : {{"k-means", "c-means", "grid"}}
        The initial Gaussians: one rule for each crisp or fuzzy cluster, or for every combination of
        `n_sets` even sets on each input, up to 1,024 rules.
    n_sets : int, sequence or dict
        Sets on each input of a grid, or on each column of X. Clusters ignore it.
    sigma_scale : float
        Multiplies the initial widths.
    initial_sets : (centers, sigmas), optional
        Two (rules, inputs) arrays in the user's units, instead of `partition`.
    floor : float
        The minimum membership in any Gaussian. Training is several times slower with a floor.
    ur_weight, ur_target : float
        Adds ``ur_weight * sum((mean share of each rule - ur_target) ** 2)`` to the loss. The target
        is 1 / rules by default.
    validation_fraction : float, optional
        The fraction of rows held out to select the epoch, if `fit` has no validation data. By
        default 0.15, raised on a small table to 10 rows or half of them.
    patience : int or None
        With validation rows, stop after this many epochs without a lower validation loss.
    device : str
        "cpu" trains in NumPy, and any other torch device in torch. "auto" is CUDA where there is
        one and the steps are large enough to gain by it. Prediction never uses torch.
    clamp : bool
        Whether the system clamps its inputs, and a numeric output, to their training ranges.
    initial_rules : FuzzySystem, optional
        Start from this system's sets, rules and consequents, with this estimator's normalization.
    locks : Locks, optional
        The sets and rules of `initial_rules` to return exactly.
    callback : callable, optional
        Receives a `Progress` after each epoch, and stops the fit by returning True.
    random_state : int or RandomState, optional

    Attributes
    ----------
    system_ : FuzzySystem
        The epoch with the lowest validation loss, or else the lowest training loss. If its
        gain on held-out rows over the initial linear fit could be chance, that fit is kept.
    best_epoch_ : int
        The epoch of `system_`, or 0 for the initial system.
    history_ : dict of lists
        A classifier's cross-entropy, "loss" and "validation_loss", or a regressor's "rmse" and
        "validation_rmse". The training value is the mean over the epoch's batches.
"""
_NORMALIZATION_DOC = """
    normalization : {"htsk", "plain", "log"}
        Shares from log firings Z: softmax(Z / inputs), softmax(Z), or in proportion to 1 / |Z|.
    temperature : float
        Divides Z before softmax."""

# Multiplications in one forward pass. Below this, kernel launch or thread overhead dominates.
MIN_PARALLEL_FLOPS = 1e7


@dataclass(eq=False, repr=False)
class _BaseTSK(SugenoEstimator):
    """The shared parameters and `fit`. Only `_ConfigurableTSK` can change the normalization."""

    normalization = "log"
    temperature = 1.0

    n_rules: int = 5
    epochs: int = 100
    batch_size: int | None = None
    _: KW_ONLY
    learning_rate: float | None = None
    weight_decay: float = 0.01
    shuffle: bool = True
    partition: str = "k-means"
    n_sets: SetCounts = 2
    sigma_scale: float = 1.0
    initial_sets: tuple[ArrayLike, ArrayLike] | None = None
    floor: float = 0.0
    ur_weight: float = 0.0
    ur_target: float | None = None
    validation_fraction: float | None = None
    patience: int | None = 20
    device: str = "auto"
    clamp: bool = True
    initial_rules: FuzzySystem | None = None
    locks: Locks | None = None
    callback: Callback | None = None
    random_state: int | np.random.RandomState | None = None

    @rollback_on_error
    def fit(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, sample_weight: Any = None
    ) -> Self:
        """Learn the rules. Validation data, if given, selects the epoch that is kept."""
        self._check_parameters()
        dataset, system = self._read_dataset(X, y, sample_weight)
        rng, fraction = check_random_state(self.random_state), self.validation_fraction
        if fraction is None:
            fraction = adjust_validation_fraction(0.15, len(dataset.target))
        training, validation = self._split_validation(dataset, X_val, y_val, fraction, rng)
        with limit_blas_threads_if_small(*training.X.shape):
            if system is None:
                system = self._build_initial_system(dataset, validation is not None, rng)
            check_trainable(system)
            system = system.replace(normalization=self.normalization, temperature=self.temperature)
            rules = TrainableRules(system, dataset.standardizer, self.locks)
        config = self._build_config(dataset, len(training.y), len(rules.weights))
        flops = config.batch_size * (2 * rules.set_indices.size + rules.coefficients.size)
        is_large = flops > MIN_PARALLEL_FLOPS
        trainer = TSKTrainer(rules, config, select_device(self.device, is_large))
        patience = self.patience if validation else None
        stopping = EarlyStopping(self.epochs, patience, 0.0, trainer.build_system, self.callback)
        target_scale = float(dataset.standardizer.target.scale)
        with nullcontext() if is_large else limit_blas_threads():
            trainer.train(stopping, training, validation, rng, target_scale)
        state, self.best_epoch_ = stopping.best_state, stopping.best_epoch
        if validation and X_val is None and self.initial_rules is None:
            gain = config.loss.compute_log_likelihood_gain(
                stopping.initial_loss, stopping.best_loss
            )
            if gain * len(validation.y) < _MIN_LOG_LIKELIHOOD_GAIN:
                state, self.best_epoch_ = stopping.initial_state, 0
        self.system_, self.history_ = trainer.build_system(state), stopping.history
        return self

    def _check_parameters(self) -> None:
        check_choice(self.normalization, NORMALIZATIONS, "normalization")
        check_choice(self.partition, [*CLUSTERINGS, "grid"], "partition")
        check_number("temperature", self.temperature, 0, exclude_minimum=True)
        check_number("n_rules", self.n_rules, 1, integer=True)
        check_number("epochs", self.epochs, 0, integer=True)
        check_number("batch_size", self.batch_size, 1, integer=True, optional=True)
        check_number("learning_rate", self.learning_rate, 0, exclude_minimum=True, optional=True)
        check_number("weight_decay", self.weight_decay, 0)
        check_number("sigma_scale", self.sigma_scale, 0, exclude_minimum=True)
        check_number("floor", self.floor, 0, 1)
        check_number("ur_weight", self.ur_weight, 0)
        check_number("ur_target", self.ur_target, 0, optional=True)
        check_number("validation_fraction", self.validation_fraction, 0, 1, optional=True)
        check_number("patience", self.patience, 1, integer=True, optional=True)

    def _build_config(
        self, dataset: StandardizedDataset, row_count: int, rule_count: int
    ) -> TSKConfig:
        ur_target = 1 / rule_count if self.ur_target is None else self.ur_target
        return TSKConfig(
            normalization=self.normalization,
            temperature=float(self.temperature),
            loss=TSKLoss(bool(dataset.output.levels), float(self.ur_weight), float(ur_target)),
            learning_rate=self.learning_rate or 0.02 * min(1, 20 / len(dataset.is_varying)) ** 0.5,
            weight_decay=self.weight_decay,
            batch_size=min(int(self.batch_size or np.clip(row_count // 64, 64, 1024)), row_count),
            shuffle=self.shuffle,
            is_heavy_tailed=dataset.is_heavy_tailed,
            has_slopes=not is_zero_order(self.initial_rules),
        )

    def _build_initial_system(
        self, dataset: StandardizedDataset, has_validation: bool, rng: np.random.RandomState
    ) -> FuzzySystem:
        # Early stopping can return the initial state, so that must be a usable model.
        consequent = (
            dataset.linear_fit
            if has_validation or not dataset.output.levels
            else dataset.log_priors
        )
        if self.initial_sets is None and self.partition in CLUSTERINGS:
            centers, deviations = CLUSTERINGS[self.partition](dataset.samples, self.n_rules, rng)
            # The geometric mean with the pooled deviation prevents very narrow initial sets.
            pooled = np.sqrt(np.mean(deviations**2, axis=0))
            sigmas = self.sigma_scale * 1.5 * np.sqrt(deviations * pooled)
            return dataset.build_cluster_system(centers, sigmas, consequent, floor=self.floor)
        given = self.initial_sets
        sets = np.asarray(
            build_gaussian_grid(dataset, self.n_sets) if given is None else given, float
        )
        if sets.ndim != 3 or sets.shape[::2] != (2, len(dataset.is_varying)):
            raise ValueError(
                "initial_sets must be (centers, sigmas), each of shape "
                f"(rules, {len(dataset.is_varying)}); got an array of shape {sets.shape}."
            )
        return dataset.build_gaussian_system(
            sets[0], self.sigma_scale * sets[1], consequent, self.floor
        )


@dataclass(eq=False, repr=False, kw_only=True)
class _ConfigurableTSK(_BaseTSK):
    normalization: str = "htsk"
    temperature: float = 1.0


class LogTSKClassifier(FuzzyClassifier, _BaseTSK):
    __doc__ = f"""A TSK classifier whose rule shares are in proportion to 1 / |log firing|.

    Unlike softmax, these shares do not saturate with many inputs (Cui, Wu and Xu 2021).

    Parameters
    ----------{_PARAMETERS_DOC.format(extra="")}"""


class LogTSKRegressor(FuzzyRegressor, _BaseTSK):
    __doc__ = f"""A TSK regressor whose rule shares are in proportion to 1 / |log firing|.

    Every consequent is initialized to the linear fit.

    Parameters
    ----------{_PARAMETERS_DOC.format(extra="")}"""


class TSKClassifier(FuzzyClassifier, _ConfigurableTSK):
    __doc__ = f"""A TSK classifier with a choice of normalization, trained by AdamW.

    Parameters
    ----------{_PARAMETERS_DOC.format(extra=_NORMALIZATION_DOC)}"""


class TSKRegressor(FuzzyRegressor, _ConfigurableTSK):
    __doc__ = f"""A TSK regressor with a choice of normalization, trained by AdamW.

    Parameters
    ----------{_PARAMETERS_DOC.format(extra=_NORMALIZATION_DOC)}"""
