"""The ANFIS regressor."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from ...core.checks import check_choice, warn_caller
from ...core.locks import Locks
from ...core.system import FuzzySystem
from ...core.threads import limit_blas_threads_if_small
from ..base import Callback, FuzzyRegressor, rollback_on_error
from ..parameters import check_number, store_parameters
from ..sugeno.base import SugenoEstimator
from ..sugeno.dataset import StandardizedDataset
from ..sugeno.early_stopping import EarlyStopping
from ..sugeno.grid import SetCounts
from ..sugeno.samples import adjust_validation_fraction
from ..sugeno.trainable_rules import TrainableRules, raise_untrainable
from ..zero_order import is_zero_order
from .hybrid import HybridTrainer
from .initialization import build_candidate_systems
from .overfitting import OverfittingWarning, needs_regularization
from .selection import select_candidate

_DEFAULT_RIDGES = {"grid": 0.0, "cluster": 1e-6, "subtractive": 1e-6, "auto": None}


class ANFISRegressor(FuzzyRegressor, SugenoEstimator):
    """A first-order Sugeno system trained by Jang's hybrid rule.

    Each epoch takes one Rprop step on the sets, then solves the consequents by least squares. The
    best epoch is kept.

    Parameters
    ----------
    partition : {"auto", "grid", "cluster", "subtractive"}
        "grid" has a rule for every combination of sets, and "cluster" one for each fuzzy c-means
        cluster. "auto" tries several of each briefly, and keeps the smallest that does about as
        well as any on validation rows. "subtractive" has a rule for each subtractive cluster of the
        inputs and the target.
    n_sets : int, sequence or dict, optional
        Sets on each input of a grid; 2 by default. Clusters ignore it. A sequence has one entry
        for each column of X, and a dict gives no sets to the columns that it omits. Only these can
        give sets to the indicators of a categorical column.
    n_rules : int, optional
        Clusters; 8 by default. A grid ignores it. If either number is given, "auto" chooses only
        among the partitions that they specify.
    shape : {"gaussian", "bell"}
    epochs : int
        With 0, only the consequents are fitted.
    ridge : float or "auto", optional
        The penalty on the squared distance of each standardised consequent from the linear fit.
        "auto" chooses it by leave-one-out error, and is the default. But a grid defaults to 0, and
        clusters to 1e-6, on a table with enough rows for its noise and no heavy tail.
    radius : float, optional
        A subtractive cluster's radius, as a fraction of each column's range. A smaller one gives
        more rules. By default 0.5, times ``sqrt((inputs + 1) / 4)`` with more than 3 inputs.
    learning_rate : float
        The first step, as a fraction of each set's width.
    tol, patience : float, int or None
        With validation rows or ``tol > 0``, training stops after `patience` epochs in a row that
        improve the lowest RMSE by no more than the fraction `tol`.
    validation_fraction : float, optional
        The fraction of rows held out to select the epoch, if `fit` has no validation data. The last
        solve uses them too. If the partition is "auto" or the ridge defaults to "auto", it is 0.2,
        raised on a small table to 10 rows or half of them. Otherwise it is 0.
    max_rules : int
        A larger grid, or more subtractive clusters, raise ValueError. "auto" tries no more rules.
    clamp : bool
        Whether the system clamps its inputs, and a numeric output, to their training ranges.
    initial_rules : FuzzySystem, optional
        Start from this system's sets and rules, instead of a new partition. A zero-order system
        stays one.
    locks : Locks, optional
        The sets and rules of `initial_rules` to return exactly.
    callback : callable, optional
        Receives a `Progress` after each epoch, and stops the fit by returning True.
    random_state : int or RandomState, optional

    Attributes
    ----------
    system_ : FuzzySystem
    best_epoch_ : int
        The epoch whose sets are kept, or 0 for the initial sets.
    history_ : dict of lists
        "rmse" and, with validation rows, "validation_rmse" after each epoch, in the units of y.
    ridge_ : float

    Examples
    --------
    >>> X = np.linspace(-3, 3, 100)[:, None]
    >>> model = ANFISRegressor(partition="grid", n_sets=3).fit(X, np.sin(X[:, 0]))
    >>> list(model.system_.inputs["x0"].sets)
    ['low', 'medium', 'high']
    """

    def __init__(
        self,
        partition: str = "auto",
        n_sets: SetCounts | None = None,
        n_rules: int | None = None,
        shape: str = "gaussian",
        epochs: int = 100,
        ridge: float | str | None = None,
        *,
        radius: float | None = None,
        learning_rate: float = 0.03,
        tol: float = 0.0,
        patience: int | None = 10,
        validation_fraction: float | None = None,
        max_rules: int = 1024,
        clamp: bool = True,
        initial_rules: FuzzySystem | None = None,
        locks: Locks | None = None,
        callback: Callback | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        store_parameters(self, locals())

    @rollback_on_error
    def fit(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, sample_weight: Any = None
    ) -> Self:
        """Learn the rules. Validation data, if given, selects the epoch that is kept."""
        self._check_parameters()
        dataset, initial_system = self._read_dataset(X, y, sample_weight)
        rng, row_count = check_random_state(self.random_state), len(dataset.target)
        with limit_blas_threads_if_small(row_count, len(dataset.is_varying)):
            candidates = self._build_candidates(dataset, initial_system, rng)
        with limit_blas_threads_if_small(row_count, candidates[-1].coefficients.size):
            ridge, fraction = self._resolve_regularization(dataset, candidates[0])
            training, validation = self._split_validation(dataset, X_val, y_val, fraction, rng)
            is_unvalidated = self.epochs and not (fraction or validation)
            if is_unvalidated and self.partition != "auto" and ridge is None and self.ridge is None:
                warn_caller(
                    "With validation_fraction=0, training the sets can overfit these "
                    f"{row_count:,} rows. Omit it, or pass X_val and y_val.",
                    OverfittingWarning,
                )
            has_slopes = not is_zero_order(initial_system)
            create_trainer = partial(
                HybridTrainer,
                baseline=dataset.linear_fit * has_slopes,  # The standardized mean is 0.
                ridge=ridge,
                has_fixed_slope=(dataset.is_heavy_tailed & (ridge is None)) | (not has_slopes),
            )
            rules = select_candidate(
                candidates,
                create_trainer,
                training,
                validation,
                self.epochs,
                self.learning_rate,
                rng,
            )
            trainer = create_trainer(rules, training)
            patience = self.patience if validation or self.tol else None
            stopping = EarlyStopping(
                self.epochs, patience, self.tol, trainer.build_system, self.callback
            )
            target_scale = float(dataset.standardizer.target.scale)
            trainer.train(stopping, validation, self.learning_rate, target_scale)
            best, self.best_epoch_ = stopping.best_state, stopping.best_epoch
            if training is not dataset.samples:  # the last solve includes the held-out rows
                trainer = create_trainer(rules, dataset.samples, ridge=trainer.ridge)
                best, _ = trainer.solve_consequents(best.parameters)
        self.system_ = trainer.build_system(best)
        self.history_, self.ridge_ = stopping.history, trainer.ridge
        return self

    def _check_parameters(self) -> None:
        check_choice(self.partition, _DEFAULT_RIDGES, "partition")
        check_choice(self.shape, ("gaussian", "bell"), "shape")
        check_number("n_rules", self.n_rules, 1, integer=True, optional=True)
        check_number("radius", self.radius, 0, exclude_minimum=True, optional=True)
        check_number("epochs", self.epochs, 0, integer=True)
        check_number("ridge", None if self.ridge == "auto" else self.ridge, 0, optional=True)
        check_number("learning_rate", self.learning_rate, 0)
        check_number("tol", self.tol, 0, 1)
        check_number("patience", self.patience, 1, integer=True, optional=True)
        check_number("validation_fraction", self.validation_fraction, 0, 1, optional=True)
        check_number("max_rules", self.max_rules, 1, integer=True)

    def _build_candidates(
        self, dataset: StandardizedDataset, system: FuzzySystem | None, rng: np.random.RandomState
    ) -> list[TrainableRules]:
        """Return the rules of the initial `system`, or else each partition in order of size."""
        if system is None:
            systems = build_candidate_systems(
                dataset,
                self.partition,
                self.n_sets,
                self.n_rules,
                self.radius,
                self.shape,
                self.max_rules,
                rng,
            )
            candidates = (TrainableRules(system, dataset.standardizer) for system in systems)
            return sorted(candidates, key=lambda rules: len(rules.weights))
        if (system.normalization, system.temperature) != ("plain", 1):
            raise_untrainable("ANFIS requires normalization='plain' and temperature=1")
        rules = TrainableRules(system, dataset.standardizer, self.locks)
        if rules.floors.any():
            raise_untrainable("ANFIS requires Gaussians with floor=0")
        return [rules]

    def _resolve_regularization(
        self, dataset: StandardizedDataset, rules: TrainableRules
    ) -> tuple[float | None, float]:
        """Return the ridge, which is None for "auto", and the validation fraction."""
        is_regularized = self.partition == "auto" or (
            self.ridge is None and needs_regularization(dataset, rules)
        )
        if self.ridge is None:
            ridge = None if is_regularized else _DEFAULT_RIDGES[self.partition]
        else:
            ridge = None if isinstance(self.ridge, str) else self.ridge
        if self.validation_fraction is not None:
            return ridge, self.validation_fraction
        fraction = adjust_validation_fraction(0.2, len(dataset.target))
        return ridge, fraction if is_regularized else 0.0
