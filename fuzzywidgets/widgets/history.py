"""`History`: the edit history, and the current system as source code."""

from typing import TypedDict

from ..analysis.metrics import Metric
from ..core.checks import check_choice
from ..formats import files
from ..plotting.html import render_table
from ..workbench.history import Step
from .files.view import FileMenu
from .shared import fallbacks
from .shared.bundles import get_reference
from .shared.strip import RecoveryState, build_recovery_state
from .shared.view import PagedView, Pagination
from .shared.widget import action

MAX_FALLBACK_STEPS = 30


class StepState(TypedDict):
    index: int
    description: str
    note: str
    score: float | None
    previous_score: float | None
    parent: int | None
    is_applied: bool  # whether the current system includes this edit
    has_learned_rows: bool


class StepComparison(TypedDict):
    first: int
    second: int
    differences: list[str]
    changed_row_count: int | None
    scores: list[float | None]


class HistoryState(TypedDict):
    pagination: Pagination
    steps: list[StepState]
    current_index: int
    metric: Metric | None
    comparison: StepComparison | None
    files: str | None  # the reference of the file menu
    recoveries: list[RecoveryState]


class History(PagedView):
    """Every edit with its change of score and a note. Jump, compare, copy, open and download.

    The parameters are those of `Explorer`.
    """

    bundle_name = "history"
    subscribed_topics = frozenset({"history", "recoveries"})
    page_size = 8

    def initialize(self) -> None:
        self._comparison: StepComparison | None = None
        # A view without a strip is nested, and the explorer's header has the file menu.
        self.files = FileMenu(self.workbench, strip=False) if self.scores else None
        self.handle_change(frozenset({"system", "recoveries"}))

    def handle_change(self, topics: frozenset[str]) -> None:
        workbench = self.workbench
        if "system" in topics:
            self.page = (len(workbench.history) - 1 - workbench.position) // self.page_size
        if "recoveries" in topics:
            self._recoveries = list(map(build_recovery_state, workbench.find_recoveries()))

    def _get_score(self, step: Step | None) -> float | None:
        """Return the score of `step`, or None unless it has the current step's metric."""
        return step.score if step and step.metric == self.workbench.step.metric else None

    def _build_step_state(self, index: int) -> StepState:
        workbench, step = self.workbench, self.workbench.history[index]
        parent = None if step.parent is None else workbench.history[step.parent]
        return {
            "index": index,
            "description": step.description,
            "note": step.note,
            "score": self._get_score(step),
            "previous_score": self._get_score(parent),
            "parent": step.parent,
            "is_applied": index in workbench.lineage,
            "has_learned_rows": workbench.get_row_usage(step).learned_count > 0,
        }

    def compute_state(self) -> HistoryState:
        workbench = self.workbench
        visible, pagination = self.paginate(range(len(workbench.history))[::-1])
        return {
            "pagination": pagination,
            "steps": list(map(self._build_step_state, visible)),
            "current_index": workbench.position,
            "metric": workbench.step.metric,
            "comparison": self._comparison,
            "files": get_reference(self.files) if self.files else None,
            "recoveries": self._recoveries,
        }

    def fallback(self) -> str:
        workbench = self.workbench
        metric = workbench.step.metric.name if workbench.step.metric else ""
        rows = []
        for step in map(self._build_step_state, workbench.lineage[-MAX_FALLBACK_STEPS:]):
            score = fallbacks.format_score(workbench, step["score"])
            score += " (learned rows)" if score and step["has_learned_rows"] else ""
            rows.append([step["index"], step["description"], score, step["note"]])
        return fallbacks.render_page(self, render_table(["Step", "Edit", metric, "Note"], rows))

    @action
    def annotate_step(self, index: int, note: str) -> None:
        """Attach a note to a step."""
        self.workbench.annotate(index, note)

    @action
    def compare_steps(self, first: int, second: int) -> None:
        """List what differs between two steps."""
        workbench = self.workbench
        differences = workbench.compare(first, second)
        steps = workbench.history[first], workbench.history[second]
        before, after = map(workbench.evaluate_step, steps)
        self._comparison = {
            "first": first,
            "second": second,
            "differences": differences,
            "changed_row_count": before and after and int(after.find_changed_rows(before).sum()),
            "scores": list(map(self._get_score, steps)),
        }
        self.refresh_state()

    @action
    def close_comparison(self) -> None:
        """Hide the comparison."""
        self._comparison = None
        self.refresh_state()

    @action
    def get_source(self, language: str) -> str:
        """Return a cell that rebuilds the current system from `language`: "text" or "python"."""
        if check_choice(language, ("text", "python"), "language") == "python":
            return files.dumps(self.system, "py")
        text = files.dumps(self.system, "fuzzy").replace("\\", "\\\\").replace('"""', r"\"\"\"")
        return f'import fuzzywidgets as fw\n\nsystem = fw.parse("""\n{text}""")\n'

    def close(self) -> None:
        """Close this view and its file menu."""
        if self.comm is not None and self.files:
            self.files.close()
        super().close()
