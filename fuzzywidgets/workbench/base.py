"""The state that every part of a workbench shares: its history, scores and listeners."""

from __future__ import annotations

import os
import threading
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..analysis.dataset import Dataset
from ..analysis.diff import describe_differences
from ..analysis.evaluation import Evaluation
from ..core.locks import Locks
from ..core.system import FuzzySystem
from .design import bind_variables
from .events import Listener, ListenerRegistry, synchronized
from .history import SourceFile, Step, StepHistory
from .scoring import Scores, StepScorer
from .selection import SelectionMixin
from .tasks import WorkbenchTask
from .workspace import WorkspaceFile

if TYPE_CHECKING:
    from ..learn.base import ParetoSolution


@dataclass(frozen=True)
class Notice:
    """A `message` about the step at `index`, which is not the current one."""

    message: str
    index: int


class WorkbenchBase(SelectionMixin):
    """The members of `Workbench` that commit steps, move among them and score them."""

    def __init__(self, original: Step, scorer: StepScorer) -> None:
        self.lock = threading.RLock()
        self._listeners = ListenerRegistry()
        self._history, self._scorer = StepHistory(original), scorer
        self.previewed_system: FuzzySystem | None = None
        self.tasks: dict[str, WorkbenchTask] = {}
        self.notice: Notice | None = None
        self.workspace: WorkspaceFile | None = None

    def is_running(self, topic: str) -> bool:
        """Return whether ``tasks[topic]`` exists and has not ended."""
        return topic in self.tasks and self.tasks[topic].running

    # Listeners

    @synchronized
    def subscribe(self, method: Listener) -> None:
        """Call the bound `method` after each change, with the set of topics that changed."""
        self._listeners.add(method)

    @synchronized
    def unsubscribe(self, method: Listener) -> None:
        self._listeners.remove(method)

    @synchronized
    def notify(self, *topics: str) -> None:
        self._listeners.publish(topics)

    # History

    @property
    def history(self) -> tuple[Step, ...]:
        """Every step of every branch, in creation order. No step is ever removed."""
        return self._history.steps

    @property
    def position(self) -> int:
        """The index of the current step in `history`."""
        return self._history.index

    @property
    @synchronized
    def lineage(self) -> tuple[int, ...]:
        """The indices of the steps that lead from the original to the current one."""
        return self._history.get_lineage(self.position)

    @property
    def redo_index(self) -> int | None:
        """The index of the step that `redo` goes to, or None."""
        return self._history.redo_index

    @property
    @synchronized
    def step(self) -> Step:
        return self.history[self.position]

    @property
    def system(self) -> FuzzySystem:
        """The current system."""
        return self.step.system

    @property
    def original(self) -> FuzzySystem:
        """The system that the current branch starts from."""
        return self.history[self.lineage[0]].system

    @property
    @synchronized
    def origin_index(self) -> int:
        """The index of the last step in `lineage` that loaded a file or template, or its first."""
        first, *others = self.lineage
        return next((index for index in reversed(others) if self.history[index].is_origin), first)

    @property
    @synchronized
    def source_file(self) -> SourceFile | None:
        """The name and dialect of the last opened file that `system` derives from."""
        indices = self.lineage[self.lineage.index(self.origin_index) :]
        return next(filter(None, (self.history[i].source_file for i in reversed(indices))), None)

    @synchronized
    def set_source_file(self, source_file: SourceFile) -> None:
        """Record the file that the system of step 0 was read from."""
        self._history.update_step(0, source_file=source_file)
        self.notify("history")

    @property
    def locks(self) -> Locks:
        return self.step.locks

    @property
    def front(self) -> tuple[ParetoSolution, ...]:
        """The Pareto solutions of the latest fit that has not been undone."""
        return self.step.front

    @property
    @synchronized
    def stale(self) -> frozenset[str]:
        """The names of the unlocked rules whose antecedents changed after they were fitted."""
        return self.step.stale.difference(self.locks.rules)

    @property
    def _bound_step(self) -> Step:
        return bind_variables(self.step, self.data)

    def _append_step(self, step: Step, parent: int) -> int:
        return self._history.append_step(replace(step, parent=parent, id=os.urandom(8).hex()))

    def _commit_step(self, step: Step) -> None:
        """Score `step` and make it the current one's child, unless it changes nothing."""
        old = self.step
        is_same = all(
            getattr(step, f) == getattr(old, f) for f in ("system", "locks", "stale", "front")
        )
        is_same &= step.source_file is None or step.source_file == self.source_file
        if is_same and step.bindings in (old.bindings, self._bound_step.bindings):
            return self.preview(None)
        evaluation = self.evaluate_step(step)
        self._scorer.set_evaluations(evaluation, self.evaluation)
        if evaluation:
            step = replace(step, score=evaluation.score, metric=evaluation.metric)
        self._move_to(self._append_step(step, self.position))

    def _move_to(self, index: int) -> None:
        """Make step `index` current, after its evaluations are set."""
        old = self.step
        self._history.move_to(index)
        self._scorer.set_original(self.history[self.lineage[0]])
        self._update_selection(old.system, old.bindings != self.step.bindings)
        self.previewed_system = None
        self.notify("system", "history", "scores")
        self._save_history()  # after the views, so that they do not wait for the disk

    @synchronized
    def jump(self, index: int) -> None:
        """Go to step `index` of `history`, on any branch."""
        step = self._history.get_step(index)
        predecessor = step if step.parent is None else self.history[step.parent]
        self._scorer.set_evaluations(self.evaluate_step(step), self.evaluate_step(predecessor))
        self.notice = None
        self._move_to(index)

    @synchronized
    def undo(self) -> None:
        """Go to the step that the current one was made from, if there is one."""
        self.jump(self.position if self.step.parent is None else self.step.parent)

    @synchronized
    def redo(self) -> None:
        """Go forward one step, if there is one, along the most recent branch."""
        self.jump(self.position if self.redo_index is None else self.redo_index)

    @synchronized
    def annotate(self, index: int, note: str) -> None:
        """Attach `note` to step `index`."""
        self._history.set_note(index, str(note))
        self._save_history()

    @synchronized
    def compare(self, first: int, second: int) -> list[str]:
        """Describe the differences between the systems of steps `first` and `second`."""
        return describe_differences(
            *(self._history.get_step(index).system for index in (first, second))
        )

    @synchronized
    def dismiss_notice(self) -> None:
        """Clear `notice`."""
        self.notice = None
        self.notify("workspace")

    def _save_history(self) -> None:
        try:
            if self.workspace:
                self.workspace.save_history(self._history)
        finally:
            self.notify("history", "workspace")

    # Scores

    @property
    def evaluation(self) -> Evaluation | None:
        """The current step's results on `data`, or None without rows."""
        return self._scorer.current

    @property
    def previous(self) -> Evaluation | None:
        """The previous step's results on `data`, or None without rows."""
        return self._scorer.previous

    @property
    def data(self) -> Dataset | None:
        """The rows that are displayed and scored."""
        return self.evaluation.data if self.evaluation else None

    @property
    @synchronized
    def scores(self) -> Scores | None:
        """The scores of the active preview, or else of the current step. None without rows."""
        return self._scorer.get_scores()

    @synchronized
    def evaluate(self, system: FuzzySystem) -> Evaluation | None:
        """Return the results of any `system` on `data`, or None without rows."""
        steps = (step for step in (self.step, *self.history) if step.system is system)
        return self._scorer.evaluate(system, next(steps, self.step).bindings)

    @synchronized
    def evaluate_step(self, step: Step) -> Evaluation | None:
        """Return the results of `step`, on the columns that it reads, or None without rows."""
        return self._scorer.evaluate(step.system, step.bindings)

    @property
    def previewed_evaluation(self) -> Evaluation | None:
        """The results of `previewed_system`, on a sample if `data` is large."""
        return self._scorer.preview

    @synchronized
    def preview(self, system: FuzzySystem | None) -> None:
        """Score `system` without adding a step, as during a drag. None ends the preview."""
        self._scorer.set_preview(system)
        self.previewed_system = system
        self.notify("scores", "preview")
