"""The score strip's state."""

from collections.abc import Sequence
from typing import TypedDict

from ...core.checks import format_list
from ...core.number_format import format_count
from ...core.system import FuzzySystem
from ...workbench.base import Notice
from ...workbench.recovery import Recovery
from ...workbench.scoring import Scores
from ...workbench.workbench import Workbench


class SaveState(TypedDict):
    text: str
    path: str
    has_failed: bool


class RecoveryState(TypedDict):
    filename: str
    saved_at: float  # seconds since the epoch
    edit_count: int
    last_edit: str
    is_same_model: bool


class StripState(TypedDict):
    size_text: str  # such as "12 rules, 25 conditions"
    undo_description: str | None
    redo_description: str | None
    scores: Scores | None
    rows_label: str  # such as "86 held-out rows"
    has_learned_rows: bool
    save: SaveState
    remarks: list[str]
    notice: Notice | None
    offers: list[RecoveryState]


def format_size(system: FuzzySystem) -> str:
    rules = format_count(len(system.rules), "rule")
    return f"{rules}, {format_count(system.n_conditions, 'condition')}"


def build_recovery_state(recovery: Recovery) -> RecoveryState:
    return RecoveryState(
        filename=recovery.path.name,
        saved_at=recovery.saved_at,
        edit_count=recovery.edit_count,
        last_edit=recovery.last_edit,
        is_same_model=recovery.is_same_model,
    )


def _build_save_state(workbench: Workbench) -> SaveState:
    workspace = workbench.workspace
    if workspace is None:
        return SaveState(text="Edits are not saved", path="", has_failed=False)
    target = "a recovery file" if workspace.is_recovery else workspace.path.name
    if workspace.error:
        text = f"Not saved to {target}. {workspace.error} The History tab can download the edits."
    elif len(workbench.history) > 1:
        text = f"Saved to {target}"
    else:
        text = f"Edits will be saved to {target}"
    return SaveState(text=text, path=str(workspace.path), has_failed=bool(workspace.error))


def _describe_variables_without_data(workbench: Workbench) -> str:
    """Name the variables that rules use, and that an edit has left without a data column."""
    data, system, bindings = workbench.data, workbench.system, workbench.step.bindings
    if not (data and data.source and bindings):
        return ""
    names = [
        name
        for name, column in data.source.resolve_columns(system, bindings).items()
        if column is None
    ]
    scored_outputs = () if data.source.y is None else system.final_outputs
    optional = system.unused_inputs | (system.outputs.keys() - scored_outputs)
    return format_list([name for name in names if name not in optional], 3)


def build_strip_state(workbench: Workbench, offers: Sequence[Recovery], remark: str) -> StripState:
    """Return the strip, with `offers` to restore, and a `remark` that applies after an edit."""
    step, redo_index, usage = workbench.step, workbench.redo_index, workbench.get_row_usage()
    remarks = [remark] if remark and workbench.position else []
    for name, index in [("Previous", step.parent), ("Original", workbench.lineage[0])]:
        other = usage if index is None else workbench.get_row_usage(workbench.history[index])
        if other.learned_count > usage.learned_count:
            remarks.append(f"{name}: on {other.label}")
    if names := ", ".join(workbench.preprocessing):
        remarks.append(f"These rules apply after {names}, which a saved system does not include.")
    if names := _describe_variables_without_data(workbench):
        remarks.append(f"No data for {names}. Choose a column in the Design tab.")
    return StripState(
        size_text=format_size(workbench.system),
        undo_description=None if step.parent is None else step.description,
        redo_description=None if redo_index is None else workbench.history[redo_index].description,
        scores=workbench.scores,
        rows_label=usage.label,
        has_learned_rows=usage.learned_count > 0,
        save=_build_save_state(workbench),
        remarks=remarks,
        notice=workbench.notice,
        offers=list(map(build_recovery_state, offers)),
    )
