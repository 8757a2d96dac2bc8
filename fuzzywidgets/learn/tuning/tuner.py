"""`tune_system`: selects the search, and keeps the best system that it finds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ...analysis.dataset import Dataset
from ...core.arrays import Array
from ...core.locks import Locks
from ...core.system import FuzzySystem
from ...core.threads import limit_blas_threads
from ...formats.errors import require_system
from ..parameters import check_number
from ..sample import read_sample
from .least_squares import GOOD_FIT_COST, LeastSquaresSearch
from .objectives import Cost, CostObjective, DataObjective
from .quasi_newton import iterate_bfgs_steps
from .search import Trial
from .smoothing import SHARPNESS_SCHEDULE, can_smooth, has_jumps
from .space import ParameterSpace

if TYPE_CHECKING:
    from ..base import Callback

DEFAULT_MAX_STEPS = 100
_ROUNDING_TOLERANCE = 0.001  # the fraction of the gain that short decimals may cost


def tune_system(
    system: FuzzySystem,
    X: Any = None,
    y: Any = None,
    locks: Locks | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = None,
    *,
    cost: Cost | None = None,
    sample_weight: Any = None,
    max_steps: int = DEFAULT_MAX_STEPS,
    callback: Callback | None = None,
) -> FuzzySystem:
    """Fit the sets, constants and rule weights of any system to data, or to a cost.

    The result has the same rules, operators and kinds of shape, and its sets and constants are in
    the same order. It is never worse than `system`, which is returned if nothing improves on it.

    Parameters
    ----------
    system : FuzzySystem
    X : array or data frame
    y : array, Series, data frame or mapping
        With several outputs, a column for each. The intermediate outputs of a chain need none.
    locks : Locks, optional
        A locked set keeps its shape. A locked rule keeps its weight and its constants, while the
        sets that it names are tuned unless they are locked too.
    random_state : int, RandomState or Generator, optional
    cost : callable, optional
        In place of `X` and `y`: a function from a system to the number to minimize, such as
        ``plant.compute_cost``.
    sample_weight : array, optional
        The weight of each row of `X`.
    max_steps : int
        The limit on the steps of the search, each of which tries a batch of systems.
    callback : callable, optional
        Receives a `Progress` after each step, and stops the search by returning True.

    Examples
    --------
    >>> from fuzzywidgets import Variable
    >>> heat = Variable.even("heat", (0, 40), ["cold", "hot"])
    >>> fan = Variable("fan", (0, 100))
    >>> rules = [heat["cold"].then(fan.equals(0)), heat["hot"].then(fan.equals(100))]
    >>> tuned = tune_system(FuzzySystem(heat, fan, rules), [0, 20, 40], [20, 30, 60])
    >>> round(tuned(heat=20))
    30
    """
    require_system(system)
    if cost is None and (X is None or y is None):
        raise ValueError("tune_system() requires X and y, or cost.")
    if cost is not None and any(value is not None for value in (X, y, sample_weight)):
        raise ValueError("X, y and sample_weight must be None when cost is given.")
    if locks is not None and not isinstance(locks, Locks):
        raise TypeError(f"locks must be a Locks; got {type(locks).__name__}.")
    check_number("max_steps", max_steps, 1, integer=True)
    goal = Dataset.read(system, X, y) if cost is None else cost
    tuner = Tuner(system, goal, locks or Locks(), random_state, sample_weight)
    return tuner.run(max_steps, callback)


class Tuner:
    """Tunes `system` to a `goal`: a dataset with targets, or a cost."""

    def __init__(
        self,
        system: FuzzySystem,
        goal: Dataset | Cost,
        locks: Locks,
        random_state: Any = None,
        sample_weight: Any = None,
    ) -> None:
        locks.check(system)
        if isinstance(random_state, np.random.RandomState):
            random_state = random_state.randint(2**31 - 1)
        self._rng = np.random.default_rng(random_state)
        self._objective: DataObjective | CostObjective
        if isinstance(goal, Dataset):
            self._space = ParameterSpace(system, locks, goal.targets)
            self._objective = DataObjective(
                system, goal, read_row_weights(sample_weight, len(goal))
            )
        else:
            self._space, self._objective = ParameterSpace(system, locks, {}), CostObjective(goal)
        self._best = self._initial = Trial(self._space.origin, self._objective(system))

    @property
    def has_free_parameters(self) -> bool:
        return any(self._space.parts)

    def run(self, max_steps: int, callback: Callback | None = None) -> FuzzySystem:
        """Search for at most `max_steps`, and return the best system."""
        with limit_blas_threads():
            for step, trial in enumerate(islice(self._iterate_steps(), max_steps), 1):
                self._update_best(trial)
                if callback and self._report_progress(callback, step, max_steps):
                    break
            return self._round_system(self._best)

    def _iterate_steps(self) -> Iterator[Trial]:
        """Yield the steps of a gradient method, then those of CMA-ES if the cost may have jumps."""
        space, objective, initial = self._space, self._objective, self._initial
        if not self.has_free_parameters:
            return
        if isinstance(objective, DataObjective):
            yield from LeastSquaresSearch(space, objective).iterate_restarts(initial, self._rng)
            if self._best.cost >= GOOD_FIT_COST and can_smooth(space.origin.system):
                yield from self._iterate_smoothed_steps(objective)
            outputs = space.origin.system.outputs.values()
            if self._best.cost < GOOD_FIT_COST or not any(map(has_jumps, outputs)):
                return
        else:
            yield from iterate_bfgs_steps(space, objective, initial)
        if not find_spec("pymoo"):  # Pyodide has no build of it.
            return
        from .evolution import iterate_generations  # deferred: it takes over a second to import

        yield from iterate_generations(space, objective, self._best, initial.cost, self._rng)

    def _iterate_smoothed_steps(self, objective: DataObjective) -> Iterator[Trial]:
        """Yield the steps on ever sharper surrogates of the outputs, with their true cost."""
        candidate, bases = self._space.origin, self._space.bases
        for sharpness in SHARPNESS_SCHEDULE:
            search = LeastSquaresSearch(self._space, objective, sharpness)
            for trial in search.iterate_steps(candidate, bases):
                candidate = trial.candidate
                yield Trial(candidate, objective(candidate.system))
            bases = bases[-1:]

    def _update_best(self, trial: Trial) -> None:
        if trial.cost < self._best.cost and self._objective.is_acceptable(trial.candidate.system):
            self._best = trial

    def _round_system(self, trial: Trial) -> FuzzySystem:
        """Return the system of `trial`, with short decimals if those cost little."""
        gain = self._initial.cost - trial.cost
        if gain > 0 and (rounded := self._space.round_candidate(trial.candidate)):
            loss = self._objective(rounded.system) - trial.cost
            if loss < _ROUNDING_TOLERANCE * gain and self._objective.is_acceptable(rounded.system):
                return rounded.system
        return trial.candidate.system

    def _report_progress(self, callback: Callback, step: int, max_steps: int) -> bool:
        """Call `callback`, and return whether it stops the search."""
        from ..base import Progress, run_callback  # deferred: it imports scikit-learn

        objective, get_system = self._objective, partial(self._round_system, self._best)
        metrics = {
            "step": step,
            objective.metric: objective.unit * self._best.cost,
            f"initial_{objective.metric}": objective.unit * self._initial.cost,
        }
        return run_callback(callback, Progress(step, max_steps, metrics, get_system))


def read_row_weights(sample_weight: Any, row_count: int) -> Array:
    """Validate `sample_weight`, and return a weight for each row."""
    if sample_weight is None:
        return np.ones(row_count)
    indices = np.arange(row_count)  # as the rows' values, so that no two are merged
    sample = read_sample(indices[:, None], indices, sample_weight)
    return np.bincount(sample.rows, sample.weights, row_count)
