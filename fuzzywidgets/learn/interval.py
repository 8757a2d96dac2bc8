"""The interval type-2 TSK regressor."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.linalg import norm
from sklearn.utils import check_random_state

from ..core.array_access import get_arrays, with_arrays
from ..core.arrays import Array
from ..core.checks import check_choice
from ..core.inference.type_reduction import REDUCTIONS
from ..core.locks import Locks
from ..core.membership import Gaussian
from ..core.membership.base import FuzzySet
from ..core.membership.type2 import IntervalSet
from ..core.system import FuzzySystem
from ..core.threads import limit_blas_threads_if_small
from .base import Callback, FuzzyRegressor, Progress, rollback_on_error
from .parameters import check_number, store_parameters
from .refit.consequents import ConsequentRefitter
from .sugeno.base import SugenoEstimator
from .sugeno.clustering import CLUSTERINGS
from .sugeno.dataset import StandardizedDataset
from .sugeno.grid import SetCounts, build_gaussian_grid
from .sugeno.scaling import Scaling
from .zero_order import is_zero_order


class IntervalTSKRegressor(FuzzyRegressor, SugenoEstimator):
    """A first-order TSK system whose Gaussians have an uncertain width (interval type-2).

    `partition` gives each rule its centres and spreads sigma. The lower and upper bounds have
    widths sigma (1 - `delta`) and sigma (1 + `delta`), and least squares fits the consequents.

    Parameters
    ----------
    n_rules : int
    delta : float
        From 0, which gives a type-1 system, up to but not including 1.
    reduction : {"nie-tan", "karnik-mendel"}
        Nie-Tan weights each rule by its lower plus its upper firing. Karnik-Mendel takes the
        midpoint of `predict_interval`.
    partition : {"k-means", "c-means", "grid"}
        One rule for each of `n_rules` crisp or fuzzy clusters, or for every combination of `n_sets`
        even sets on each input, up to 1,024 rules.
    n_sets : int, sequence or dict
    sigma_scale : float, optional
        Multiplies the spreads. By default it is 1 for a grid. For clusters it is the square root of
        the number of inputs, so that the rules overlap as much with many inputs as with one.
    ridge : float, optional
        The penalty on the squared distance of each standardised consequent from the linear fit.
        By default it is chosen by leave-one-out error; 0 is plain least squares.
    clamp : bool
        Whether the system clamps its inputs, and a numeric output, to their training ranges.
    initial_rules : FuzzySystem, optional
        Any Sugeno system, instead of the clusters. Its type-1 Gaussians are widened by `delta`,
        its other sets are unchanged, and `ridge` shrinks towards its consequents.
    locks : Locks, optional
        The sets and rules of `initial_rules` to return exactly.
    callback : callable, optional
        Receives one `Progress`, since the fit is a single step.
    random_state : int or RandomState, optional

    Attributes
    ----------
    system_ : FuzzySystem
    history_ : dict of lists
        The "rmse" of that single step, on the training rows that a rule covers.

    Examples
    --------
    >>> X = np.linspace(-3, 3, 100)[:, None]
    >>> model = IntervalTSKRegressor(random_state=0).fit(X, np.sin(X[:, 0]))
    >>> low, high = model.predict_interval([[1.0]])[0]
    >>> bool(low < model.predict([[1.0]])[0] < high)
    True
    """

    def __init__(
        self,
        n_rules: int = 6,
        delta: float = 0.2,
        reduction: str = "nie-tan",
        *,
        partition: str = "k-means",
        n_sets: SetCounts = 2,
        sigma_scale: float | None = None,
        ridge: float | None = None,
        clamp: bool = True,
        initial_rules: FuzzySystem | None = None,
        locks: Locks | None = None,
        callback: Callback | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        store_parameters(self, locals())

    @rollback_on_error
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Initialize the antecedents, and solve for the consequents."""
        check_number("n_rules", self.n_rules, 1, integer=True)
        check_number("delta", self.delta, 0, 1)
        check_number("sigma_scale", self.sigma_scale, 0, exclude_minimum=True, optional=True)
        check_number("ridge", self.ridge, 0, optional=True)
        check_choice(self.reduction, REDUCTIONS, "type reduction")
        check_choice(self.partition, [*CLUSTERINGS, "grid"], "partition")
        dataset, system = self._read_dataset(X, y, sample_weight)
        locks, (row_count, input_count) = self.locks or Locks(), dataset.samples.X.shape
        with limit_blas_threads_if_small(row_count, self.n_rules * (input_count + 1)):
            has_slopes = not is_zero_order(system)
            if system is None:
                system = self._build_initial_system(dataset)
            else:
                system = _widen_sets(system, self.delta, locks)
            system = system.with_output(reduction=self.reduction)
            refitter = ConsequentRefitter(system, system.output, locks, affine=has_slopes)
            fitted, residuals = refitter.refit(
                dataset.inputs.values, dataset.target, dataset.samples.weights, self.ridge
            )
        rmse = float(norm(residuals, check_finite=False)) / len(residuals) ** 0.5
        if self.callback:
            self.callback(Progress(1, 1, {"rmse": rmse}, lambda: fitted))
        self.system_, self.history_ = fitted, {"rmse": [rmse]}
        return self

    def _build_initial_system(self, dataset: StandardizedDataset) -> FuzzySystem:
        if self.partition == "grid":
            centers, sigmas = build_gaussian_grid(dataset, self.n_sets)
            return dataset.build_gaussian_system(
                centers, (self.sigma_scale or 1) * sigmas, dataset.linear_fit, delta=self.delta
            )
        input_count = max(int(dataset.is_varying.sum()), 1)
        # The sets are not trained, so the clusters must separate along the relevant inputs. The
        # target is therefore clustered too, with about the weight of all the inputs together.
        target = _winsorize_target(dataset.samples.y) * (input_count - 1) ** 0.5
        rng = check_random_state(self.random_state)
        centers, deviations = CLUSTERINGS[self.partition](
            dataset.samples, self.n_rules, rng, target
        )
        # Log firing strength is a sum over the inputs. This scale makes it their mean, as in HTSK.
        scale = self.sigma_scale or input_count**0.5
        return dataset.build_cluster_system(
            centers, scale * deviations, dataset.linear_fit, delta=self.delta
        )

    def predict_interval(self, X: Any) -> Array:
        """Return the (rows, 2) minimum and maximum output that the firing intervals allow.

        This is the Karnik-Mendel interval. It shows the effect of the uncertain widths, and is
        not a confidence interval.
        """
        system = self._get_fitted_system()
        return system.engine.predict_interval(self._encode_rows(X, system.schema))


def _winsorize_target(y: Array) -> Array:
    """Clip `y` to its central 95% and standardize it, so that an outlier gets no cluster."""
    tail_count = min(math.ceil(0.025 * len(y)), (len(y) - 1) // 2)
    clipped = y.clip(*np.sort(y)[[tail_count, -1 - tail_count]])
    return Scaling.fit(clipped).transform(clipped)


def _widen_sets(system: FuzzySystem, delta: float, locks: Locks) -> FuzzySystem:
    """Replace each unlocked type-1 Gaussian by an interval set of widths sigma (1 +- `delta`)."""
    arrays = get_arrays(system)
    if not delta or (arrays and system.is_type2):
        return system
    if arrays and not locks:
        sigmas = arrays.sigmas
        return with_arrays(system, lower_sigmas=sigmas * (1 - delta), sigmas=sigmas * (1 + delta))

    def find_used_sets(is_locked: bool) -> set[tuple[str, str]]:
        rules = (rule for rule in system.rules if (rule.name in locks.rules) == is_locked)
        return {(c.variable, c.set) for rule in rules for c in rule.conditions}

    frozen = (find_used_sets(is_locked=True) - find_used_sets(is_locked=False)) | set(locks.sets)

    def widen_set(key: tuple[str, str], shape: FuzzySet) -> FuzzySet:
        if not isinstance(shape, Gaussian) or key in frozen:
            return shape
        return IntervalSet(*(replace(shape, sigma=shape.sigma * f) for f in (1 - delta, 1 + delta)))

    inputs = [
        replace(v, sets={name: widen_set((v.name, name), shape) for name, shape in v.sets.items()})
        for v in system.inputs.values()
    ]
    return system.replace(inputs=inputs)
