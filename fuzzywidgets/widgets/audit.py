"""`AuditList`: a system's audit findings, linked to their rules and sets."""

from typing import TypedDict

from ..analysis.audit import Audit
from ..analysis.findings import Finding
from ..plotting.html import render_audit
from ..plotting.palette import get_set_color
from ..workbench.history import validate_index
from .editor.sets import list_plotted_variables, render_sets
from .shared import fallbacks
from .shared.points import PointExplanation, PointView
from .shared.view import Pagination
from .shared.widget import action

MAX_LINKS = 8
#: With more conditions, the faults are also deferred, because checking them would delay an edit.
MAX_LIVE_CONDITIONS = 200


class FindingState(TypedDict):
    index: int
    kind: str
    message: str
    rules: tuple[str, ...]
    variable: str | None
    sets: list[tuple[str, str]]  # (name, color)
    has_example: bool
    is_fault: bool  # False for a reversal, which may be intended


class AuditListState(TypedDict):
    pagination: Pagination
    findings: list[FindingState]
    fault_count: int
    output_range_notes: list[str]
    # The current step if the reversals and the notes are from an earlier one, or else None.
    pending_step: int | None
    are_faults_pending: bool  # whether the faults are from that earlier step too
    explanation: PointExplanation | None


class AuditList(PointView):
    """The findings of `FuzzySystem.audit`, kept current through every edit.

    Each links to its rules or sets in the other views, and an uncovered input comes with
    a rule or wider sets that would cover it. The reversals, where an output is not monotonic,
    follow them, and are searched for again once the edits pause.

    The parameters are those of `Explorer`.
    """

    bundle_name = "audit"
    page_size = 8
    offers_widening_when_covered = True

    def initialize(self) -> None:
        self._audit: Audit | None = None
        self._audited = self.system, self.workbench.data
        self._store_search_results()

    def _store_search_results(self) -> None:
        audit = self.audit
        self._faults, self._reversals = audit.findings, audit.reversals
        self._range_notes = audit.reach
        self._is_search_pending = False

    def handle_change(self, topics: frozenset[str]) -> None:
        system, data = self._audited  # A lock or an empty undo keeps both.
        if self.system is not system or self.workbench.data is not data:
            self._audited = self.system, self.workbench.data
            self._audit, self._is_search_pending = None, True

    @property
    def audit(self) -> Audit:
        """The audit of the current system, on the rows if there are any."""
        with self.workbench.lock:
            if self._audit is None:
                self._audit = Audit(self.system, self.workbench.evaluation)
            return self._audit

    def _list_findings(self) -> tuple[Finding, ...]:
        return *self._faults, *self._reversals

    def compute_state(self) -> AuditListState:
        is_large = self.system.n_conditions > MAX_LIVE_CONDITIONS
        if not is_large:
            self._faults = self.audit.findings
        findings, explanation = self._list_findings(), self.workbench.explanation
        visible, pagination = self.paginate(range(len(findings)))
        return {
            "pagination": pagination,
            "findings": [self._build_finding_state(i, findings[i]) for i in visible],
            "fault_count": len(self._faults),
            "output_range_notes": self._range_notes,
            "pending_step": self.workbench.position if self._is_search_pending else None,
            "are_faults_pending": is_large and self._is_search_pending,
            "explanation": explanation and self._describe_explanation(explanation),
        }

    def _build_finding_state(self, index: int, finding: Finding) -> FindingState:
        variable, sets = None, []
        if finding.kind != "uncovered" and finding.variable in list_plotted_variables(self.system):
            variable = finding.variable
            names = list(self.system.variable(variable).sets)
            sets = [
                (name, get_set_color(names.index(name))) for name in finding.sets if name in names
            ]
        return {
            "index": index,
            "kind": finding.kind,
            "message": finding.message,
            "rules": finding.rules[:MAX_LINKS],
            "variable": variable,
            "sets": sets[:MAX_LINKS],
            "has_example": finding.example is not None,
            "is_fault": index < len(self._faults),
        }

    def fallback(self) -> str:
        names = list_plotted_variables(self.system)
        affected = [f.variable for f in self.audit.findings if f.variable in names]
        images = [render_sets(self.workbench, name) for name in affected[:1] if name]
        return fallbacks.render_page(self, render_audit(self.audit), *images)

    @action
    def run_searches(self) -> None:
        """Update what costs too much for every edit. The browser calls this when edits pause."""
        self._store_search_results()
        self.refresh_state()

    @action
    def open_rule(self, name: str) -> None:
        """Focus the rule `name` in the rule table."""
        self.workbench.point_at(rule=name)

    @action
    def open_set(self, variable: str, name: str | None = None) -> None:
        """Open a variable or one of its sets in the editor."""
        self.workbench.point_at(variable, name)

    @action
    def explain_example(self, index: int) -> None:
        """Select the example input of finding `index`, or a data row that shows it."""
        findings, workbench = self._list_findings(), self.workbench
        finding = findings[validate_index(index, len(findings), "finding")]
        if finding.example is None:
            raise ValueError(f"Finding {index} has no example input.")
        if finding.kind == "uncovered" and finding.variable is None and workbench.evaluation:
            workbench.select_row(int(workbench.evaluation.covered.argmin()))
        else:
            workbench.select_input(finding.example)
