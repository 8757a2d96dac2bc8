"""`Workbench`: opens a model with its data, and resumes, imports and exports its steps."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from ..analysis.dataset import Dataset
from ..analysis.fingerprints import hash_rows
from ..analysis.new_variables import create_blank_system
from ..analysis.source_table import NamedColumns
from ..core.arrays import Array
from ..core.data.columns import is_frame
from ..core.locks import Locks
from ..formats.json_format import write_json
from . import edits
from .base import Notice
from .commands import EditMixin
from .events import synchronized
from .history import Step
from .journal import Journal, compute_system_id
from .models import unwrap_model
from .provenance import RowProvenance
from .recovery import Recovery, create_recovery_path, discard_recovery, find_recoveries
from .scoring import StepScorer
from .workspace import WorkspaceFile, merge_steps

if TYPE_CHECKING:
    from .training import TrainingJob

WorkspaceArgument: TypeAlias = str | os.PathLike[str] | Literal[False] | None


def validate_data_arguments(X: Any, y: Any, train: Any) -> None:
    if X is None and y is not None:
        raise ValueError("y requires X; got X=None.")
    is_pair = isinstance(train, tuple | list) and len(train) == 2
    if train is not None and not (is_pair and all(part is not None for part in train)):
        raise ValueError("train must be a pair (X, y), with neither element None.")


class Workbench(EditMixin):
    """A system under edit, with its data, history, locks and selection.

    Every method is thread-safe, and none modifies `model`. A rule is identified by its index or
    name. Listeners receive the topics "system", "history", "scores", "selection", "focus", "job",
    "workspace", "recoveries", "preview", "plant", "refit" and "baselines".

    Parameters
    ----------
    model : FuzzySystem, fitted estimator, Pipeline or search object, optional
        By default, a system without rules, with variables for the columns of any `X` and `y`.
    X, y : array-like or data frame, optional
        The rows to display and score.
    train : (X, y), optional
        The training rows for refits. By default, `X` and `y`, which the step's description states.
    workspace : str, path or False, optional
        The file that every step is saved to, and resumed from. By default, steps go to a recovery
        file, and False saves nothing.
    fit_params : mapping, optional
        The keyword arguments of refits, such as `sample_weight` for the rows of `train`. By
        default, those that the model's `fit` received, which a pickled model does not keep.
    plant : Plant, optional
        The process that the system controls in closed-loop simulations.

    Attributes
    ----------
    learner : estimator or None
    selection : Selection or None
    focus : Focus
    previewed_system : FuzzySystem or None
        The system of the active preview, as during a drag.
    job : TrainingJob or None
        The latest fit that was started on this workbench.
    tasks : dict of str to WorkbenchTask
        The latest background "refit" and "baselines", each with `running`, `error` and `wait()`.
    workspace : WorkspaceFile or None
        Its `path` holds the steps, unless its `error` says why the last save failed.
    notice : Notice or None
        Points to a step that was added without becoming current, until the next jump.

    Examples
    --------
    >>> import fuzzywidgets as fw
    >>> heat = fw.Variable.even("heat", (0, 40), ["cold", "hot"])
    >>> fan = fw.Variable("fan", (0, 100))
    >>> rules = [heat["cold"].then(fan.equals(0)), heat["hot"].then(fan.equals(100))]
    >>> workbench = Workbench(fw.FuzzySystem(heat, fan, rules), [[10], [30]], [25, 75])
    >>> workbench.update_rule("R1", enabled=False)
    >>> workbench.step.description, workbench.scores.changed
    ('Switch R1 off', 2)
    """

    def __init__(
        self,
        model: Any = None,
        X: Any = None,
        y: Any = None,
        *,
        train: tuple[Any, Any] | None = None,
        workspace: WorkspaceArgument = None,
        fit_params: Mapping[str, Any] | None = None,
        plant: Any = None,
    ) -> None:
        validate_data_arguments(X, y, train)
        if not (workspace in (None, False) or isinstance(workspace, str | os.PathLike)):
            raise TypeError(f"workspace must be a path, None or False; got {workspace!r}.")
        self._is_blank = model is None
        self._model = unwrap_model(create_blank_system(X, y) if model is None else model)
        system, self.learner = self._model.system, self._model.learner
        self._fit_params = copy.deepcopy(fit_params)
        data, hashes = self._read_dataset(X, y)
        self._training_data, train_hashes = self._read_dataset(*train) if train else (None, hashes)
        is_reproducible = self._model.is_reproducible(data.X if data else None)
        self._provenance = RowProvenance(self._model.record, hashes, train_hashes, is_reproducible)
        scorer = StepScorer(system, data)
        step = Step(
            system,
            "Original",
            scorer.original_score,
            edits.restrict_locks(getattr(self.learner, "locks", None) or Locks(), system),
            front=tuple(getattr(self.learner, "pareto_front_", None) or ()),
            sources=self._provenance.original_sources,
            id=compute_system_id(write_json(system)),  # equal in every kernel
            metric=scorer.original_metric,
        )
        super().__init__(step, scorer)
        self.plant = plant
        self.job: TrainingJob | None = None
        self._recovery_path = create_recovery_path(system)
        if workspace is None:
            self.workspace = WorkspaceFile(self._recovery_path, True, self._scorer.score_steps)
        elif workspace is not False:
            self._resume_workspace(Path(workspace).expanduser().resolve())

    def _read_dataset(self, X: Any, y: Any) -> tuple[Dataset | None, Array]:
        """Return the rows in the system's units, and their hashes as the learner saw them."""
        if X is None:
            return None, np.empty(0, np.uint64)
        # Without a copy, the caller's later mutations would affect refits but not the scores.
        X, y = copy.deepcopy((X, y))
        if self._is_blank and not is_frame(X):
            X = dict(NamedColumns(X))  # A blank system may read only some columns of an array.
        data = Dataset.read(self._model.system, self._model.transform(X), y)
        fitted = self._model.fitted
        return data, hash_rows(
            fitted.system.encode(fitted.transform(X)) if fitted else data.encoded
        )

    @property
    def preprocessing(self) -> tuple[str, ...]:
        """The names of the pipeline's transformers that are not part of `system`."""
        return self._model.preprocessing

    def to_estimator(self) -> Any:
        """Return the current system as a scikit-learn predictor, after any pipeline transformers.

        Its `fit` is a no-op, so the edits survive `clone` and cross-validation.
        """
        from ..learn.predictors import create_predictor

        return create_predictor(self.system, self._model.transformers)

    @synchronized
    def set_plant(self, plant: Any) -> None:
        """Replace `plant`, which is no history step."""
        self.plant = plant
        self.notify("plant")

    def __repr__(self) -> str:
        rule_count, row_count = len(self.system.rules), len(self.data or ())
        return f"<Workbench: {rule_count} rules, {row_count} rows, step {self.position}>"

    # Workspaces

    def _resume_workspace(self, path: Path) -> None:
        workspace = WorkspaceFile(path, False, self._scorer.score_steps)
        index = workspace.load_history(self._history)
        try:
            self.jump(index)
        except ValueError as error:
            raise ValueError(f"The system in {path.name} cannot read X and y. {error}") from None
        self.workspace = workspace
        self._save_history()  # an unwritable file is reported before the first edit
        if self.original != self.history[0].system:
            message = "These edits started from another model. The one that you passed is step 0."
            self.notice = Notice(message, 0)

    @synchronized
    def export_workspace(self) -> bytes:
        """Return the content of a workspace file with every step, note and lock."""
        return Journal("").append_changes(self._history, keep_original=True)

    @synchronized
    def import_workspace(self, content: bytes, filename: str = "The workspace") -> None:
        """Add the steps and notes of a workspace file's `content`, and go to its current step."""
        journal = Journal(filename)
        journal.read_records(content)
        if not journal.steps:
            raise ValueError(f"{filename} has no steps.")
        steps = journal.decode_new_steps(self._history)
        target = journal.position or next(reversed(journal.steps))
        for step in steps:
            if step.id == target:
                self.evaluate_step(step)  # raises before any change, if it cannot read the rows
        merge_steps(self._history, self._scorer.score_steps(steps), journal.notes, {})
        self.jump(self._history.indices[target])

    @synchronized
    def find_recoveries(self) -> list[Recovery]:
        """Return the recovery files of other workbenches on these variables, newest first."""
        return find_recoveries(self._recovery_path, self._history) if self.workspace else []

    @synchronized
    def restore(self, recovery: Recovery) -> None:
        """Import the steps of `recovery`, and delete its file once they are saved again."""
        self.import_workspace(recovery.path.read_bytes(), "The recovery file")
        if self.workspace and not self.workspace.error:
            discard_recovery(recovery)
        self.notify("recoveries")
