"""What a rule table offers to refit, and why."""

from typing import TypedDict

from ...workbench.workbench import Workbench
from .scores import PointsTable


class RefitState(TypedDict):
    target: str | None  # what `refit` fits: "weights", "consequents" or "points"
    stale_count: int
    reason: str  # why to refit, besides stale rules
    has_learner: bool
    lock_count: int
    training_note: str  # which rows a refit trains on, or why it cannot run
    button_suffix: str
    progress: float | None  # None unless the learner is running
    is_running: bool  # whether `target` is being refitted


def _has_learner(workbench: Workbench) -> bool:
    return workbench.learner is not None and bool(workbench.training)


def _can_refit(workbench: Workbench) -> bool:
    return bool(workbench.refittable) or _has_learner(workbench)


def get_stale_rules(workbench: Workbench) -> frozenset[str]:
    """Return the names of the stale rules, or none if no refit can update them."""
    return workbench.stale if _can_refit(workbench) else frozenset()


def _has_edited_rules(workbench: Workbench) -> bool:
    """Return whether a rule's firing, weight or points changed after the last fit."""
    systems = workbench.fitted_system, workbench.system
    before, after = (PointsTable(system).list_weighted_points() for system in systems)
    return bool(workbench.step.stale) or before != after


def _describe_reason(workbench: Workbench) -> str:
    system = workbench.system
    if any(output.calibration and output.calibration.stale for output in system.outputs.values()):
        return "The calibration is stale."
    is_relative = any(model.has_relative_rules for model in system.engine.models.values())
    if is_relative and workbench.refittable and _has_edited_rules(workbench):
        return "Each rule's best points depend on the other rules."
    return ""


def _describe_training(workbench: Workbench) -> str:
    if not workbench.training:
        return "A refit requires data with targets."
    if not _can_refit(workbench):
        return ""
    if workbench.trains_on_shown_rows:
        return "Refits learn from the rows shown, which flatters their scores."
    return f"Refits learn from {workbench.training_text}."


def build_refit_state(workbench: Workbench) -> RefitState:
    job = workbench.job
    return {
        "target": workbench.refittable,
        "stale_count": len(get_stale_rules(workbench)),
        "reason": _describe_reason(workbench),
        "has_learner": _has_learner(workbench),
        "lock_count": len(workbench.locks.sets) + len(workbench.locks.rules),
        "training_note": _describe_training(workbench),
        "button_suffix": " on the rows shown" if workbench.trains_on_shown_rows else "",
        "progress": job.progress if job and job.running else None,
        "is_running": workbench.is_running("refit"),
    }
