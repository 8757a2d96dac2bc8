"""The training rows of a workbench, its refits and its Pareto front."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..analysis.dataset import Dataset
from ..core.locks import Locks
from ..core.system import FuzzySystem
from ..learn.refit.dispatch import get_refit_target, refit_system
from . import edits
from .base import Notice, WorkbenchBase
from .events import synchronized
from .history import Step, validate_index
from .provenance import RowProvenance, RowUsage
from .tasks import Computation, WorkbenchTask
from .thresholds import inherit_thresholds

if TYPE_CHECKING:
    from ..learn.base import ParetoSolution


class RefitMixin(WorkbenchBase):
    """The members of `Workbench` that fit its system, and record which rows it learned from."""

    learner: Any
    _training_data: Dataset | None
    _provenance: RowProvenance
    _fit_params: Mapping[str, Any] | None

    @synchronized
    def get_row_usage(self, step: Step | None = None) -> RowUsage:
        """Return how many rows of `data` the system of `step`, or the current one, learned from."""
        return self._provenance.get_usage((step or self.step).sources)

    @synchronized
    def get_front_row_usage(self) -> RowUsage:
        """Return how many rows of `data` the solutions of `front` learned from."""
        return self.get_row_usage(self._get_front_step())

    def _get_front_step(self) -> Step:
        return next(s for i in self.lineage if (s := self.history[i]).front is self.front)

    @property
    def training(self) -> Dataset | None:
        """The training rows for refits: `train`, or else `data` if it has targets."""
        data = self._training_data or self.data
        data = data and data.adapt_to(self.system, self.step.bindings)
        return data if data and data.targets else None

    @property
    def trains_on_shown_rows(self) -> bool:
        """Whether a refit would train on the rows that score it."""
        return self._training_data is None and self.training is not None

    @property
    def training_text(self) -> str:
        """A description of `training`, for buttons and step descriptions."""
        count = f"{len(self.training or ()):,}"
        return f"the {count} rows shown" if self.trains_on_shown_rows else f"{count} training rows"

    def get_fit_sources(self, parent: int, fresh: bool) -> frozenset[str]:
        """Return the `Step.sources` of a fit on `training` that starts from step `parent`."""
        return self._provenance.training_sources.union(
            () if fresh else self.history[parent].sources
        )

    def get_fit_params(self) -> dict[str, Any]:
        """Return the keyword arguments for a fit on `training`, such as `sample_weight`."""
        return self._provenance.get_fit_arguments(self._fit_params)

    @property
    @synchronized
    def fitted_system(self) -> FuzzySystem:
        """The last system in `lineage` that was fitted or loaded, or else `original`."""
        steps = (self.history[index] for index in reversed(self.lineage))
        return next((step.system for step in steps if step.is_fitted), self.original)

    @property
    def refittable(self) -> str | None:
        """The parameters that `refit` fits in this system: "weights", "consequents" or None."""
        system, data = self.system, self.training
        has_targets = data and data.targets.keys() >= {*system.final_outputs}
        return get_refit_target(system) if has_targets else None

    @synchronized
    def apply_fit(
        self,
        system: FuzzySystem,
        description: str,
        *,
        parent: int | None = None,
        fresh: bool = False,
        front: Sequence[ParetoSolution] = (),
        sources: frozenset[str] | None = None,
    ) -> None:
        """Add a `system` that was fitted on `training`, and record that it learned those rows.

        Parameters
        ----------
        system : FuzzySystem
        description : str
        parent : int, optional
            The step that the fit started from. If that is not the current step, the result becomes
            a branch of it, and the current step stays.
        fresh : bool
            Whether the fit ignored that step's system and locks.
        front : sequence of ParetoSolution
        sources : frozenset of str, optional
            The step's `sources`, if the fit did not learn from `training`.
        """
        parent = self.position if parent is None else parent
        start = self._history.get_step(parent)
        locks = Locks() if fresh else None
        step = edits.replace_system(start, system, description, locks, frozenset())
        sources = self.get_fit_sources(parent, fresh) if sources is None else sources
        step = replace(step, front=tuple(front) or step.front, sources=sources, is_fitted=True)
        if parent == self.position:
            return self._commit_step(step)
        index = self._append_step(self._scorer.score_steps([step])[0], parent)
        message = f"You made a change during the fit, so its result is a branch: step {index}."
        self.notice = Notice(message, index)
        self._save_history()

    def refit(self) -> None:
        """Fit the weights or consequents of the unlocked rules, with the sets held fixed.

        The fit uses the model's `sample_weight` and `loss`. Other threads can edit meanwhile, and
        the result then becomes a branch of the step that it started from.
        """
        compute = self._prepare_refit()
        apply_result = compute()
        apply_result()

    def refit_in_background(self) -> WorkbenchTask:
        """Start `refit`, and return at once."""
        failure_text = "The refit failed, and nothing was changed."
        return WorkbenchTask(self, "refit", self._prepare_refit(), failure_text)

    @synchronized
    def _prepare_refit(self) -> Computation:
        data, parameters = self.training, self.refittable
        if data is None:
            raise ValueError("refit() requires rows with targets: pass X and y, or train=(X, y).")
        if parameters is None:
            raise ValueError("refit() found no weights, consequents or points to fit.")
        weights = self.get_fit_params().get("sample_weight")
        fit = partial(refit_system, self.system, data.X, data.y, self.locks, self.learner, weights)
        description, parent = f"Refit the {parameters} on {self.training_text}", self.position
        return lambda: partial(self.apply_fit, fit(), description, parent=parent)

    @property
    def solution(self) -> int | None:
        """The index of the current system in `front`, or None."""
        system = self.system
        solutions = (inherit_thresholds(entry.system, system) for entry in self.front)
        return next((i for i, solution in enumerate(solutions) if solution == system), None)

    @synchronized
    def load_solution(self, index: int) -> None:
        """Make ``front[index]`` the next step, unless that changes what is locked."""
        system = self.front[validate_index(index, len(self.front), "Pareto solution")].system
        system = inherit_thresholds(system, self.system)
        if system != self.system:
            fit = self._get_front_step()
            movable = fit.locks.rules  # the fit itself chose their sets, under these locks
            step = edits.load_system(self.step, system, f"Load Pareto solution {index}", movable)
            self._commit_step(replace(step, sources=fit.sources))
