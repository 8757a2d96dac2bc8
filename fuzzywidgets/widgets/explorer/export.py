"""The report: one printable, self-contained HTML file."""

import copy
import os
from collections.abc import Iterable
from typing import TypedDict

import numpy as np
from markupsafe import Markup

from ...analysis.diff import describe_differences
from ...analysis.explanation import Explanation
from ...formats.atomic import write_atomically
from ...workbench.history import validate_index
from ...workbench.workbench import Workbench
from ..pareto.front import FrontState, build_front_state
from ..review.session import ReviewSession
from ..review.state import EffectSection, PerformanceState
from ..rules.table import ExplainedInput, build_rule_rows, compute_rule_columns, describe_input
from ..shared.bundles import read_bundle
from ..shared.fallbacks import format_score
from ..shared.transport import dump_script_json
from .exported_system import ExportedRules, ExportedSystem, build_exported_system

MAX_ROWS = 1000
MAX_EXPLAINED_RULES = 10
MAX_EFFECT_CHARTS = 12
MIN_AGGREGATED_ROWS = 10  # A plot or a subgroup of fewer rows would disclose their values.

# The content security policy allows inline code and blocks all network requests.
PAGE_TEMPLATE = Markup("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'">
<title>{title}</title>
<main></main>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="content">{content}</script>
<script type="module">
const decodeBuffer = (text) =>
  new DataView(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer);
const content = JSON.parse(document.getElementById("content").textContent, (key, value) =>
  key === "buffer" && value?.base64 !== undefined ? decodeBuffer(value.base64) : value);
const code = new Blob([content.script], {{ type: "text/javascript" }});
(await import(URL.createObjectURL(code))).default(document.querySelector("main"), content);
</script>
</html>
""")


class ExportedRow(ExportedRules, ExplainedInput):
    """A data row's explanation, with the rules that contribute most to it."""


class ExportedReview(TypedDict):
    output: str
    performance: PerformanceState | None
    effects: EffectSection


class ExportedEdit(TypedDict):
    index: int
    description: str
    note: str
    score: str
    rows: str  # what the score is measured on
    is_applied: bool  # whether the exported system descends from this step


class ExportContent(TypedDict):
    title: str
    systems: list[ExportedSystem]  # the exported system, then each Pareto solution
    reviews: list[ExportedReview]  # one for each output
    edits: list[ExportedEdit]
    metric_name: str
    differences: list[str]  # from the original system
    front: FrontState | None
    rows: list[ExportedRow]
    script: str  # the bundle that renders the rest


def export_html(
    session: ReviewSession, path: str | os.PathLike[str], rows: bool | Iterable[int] = False
) -> None:
    """See `Explorer.export_html`."""
    write_atomically(os.fspath(path), render_report(session, rows).encode())


def render_report(session: ReviewSession, rows: bool | Iterable[int] = False) -> str:
    """Return the report on the workbench of `session`, with the session's options."""
    workbench = session.workbench
    with workbench.lock:
        indices = _resolve_row_indices(workbench, rows)
        system, front, scores = workbench.system, workbench.front, workbench.scores
        title = system.name or f"Rules for {', '.join(system.outputs)}"
        systems = [(system, workbench.get_row_usage())]
        systems += [(solution.system, workbench.get_front_row_usage()) for solution in front]
        has_enough_rows = len(workbench.data or ()) >= MIN_AGGREGATED_ROWS
        content: ExportContent = {
            "title": title,
            "systems": [build_exported_system(workbench, *item, bool(indices)) for item in systems],
            "reviews": [_build_review(session, name) for name in system.outputs if has_enough_rows],
            "edits": _list_edits(workbench),
            "metric_name": scores.metric.name if scores and scores.metric else "",
            "differences": describe_differences(workbench.original, system),
            "front": build_front_state(workbench) if front else None,
            "rows": [_build_row_state(workbench, row) for row in indices],
            "script": read_bundle("export"),
        }
    return str(PAGE_TEMPLATE.format(title=title, content=dump_script_json(content)))


def _build_review(session: ReviewSession, output: str) -> ExportedReview:
    session = copy.copy(session)
    session.output_name = output
    names = [name for name, importance in session.effects.importances.items() if importance]
    return {
        "output": output,
        "performance": session.build_performance(MIN_AGGREGATED_ROWS),
        "effects": session.build_effects(names[:MAX_EFFECT_CHARTS], show_previous=False),
    }


def _list_edits(workbench: Workbench) -> list[ExportedEdit]:
    return [
        {
            "index": index,
            "description": step.description,
            "note": step.note,
            "score": "" if step.score is None else format_score(workbench, step.score),
            "rows": workbench.get_row_usage(step).label,
            "is_applied": index in workbench.lineage,
        }
        for index, step in enumerate(workbench.history)
    ]


def _resolve_row_indices(workbench: Workbench, rows: bool | Iterable[int]) -> list[int]:
    row_count = len(workbench.data or ())
    if rows is True and not row_count:
        raise ValueError("rows=True requires data; pass X to explore().")
    if type(rows) is int:
        raise TypeError(f"rows must be a bool or indices, such as rows=range({rows}); got {rows}.")
    indices = list(range(row_count * rows) if isinstance(rows, bool) else rows)
    if len(indices) > MAX_ROWS:
        raise ValueError(f"rows must select at most {MAX_ROWS:,} rows; got {len(indices):,}.")
    if any(isinstance(row, bool | np.bool_) for row in indices):
        raise ValueError("rows must be row indices, not a mask; use np.flatnonzero(mask).")
    return [validate_index(row, row_count, "row") for row in indices]


def _build_row_state(workbench: Workbench, row: int) -> ExportedRow:
    system, evaluation = workbench.system, workbench.evaluation
    assert evaluation is not None
    explanation = Explanation(system, evaluation.data.encoded[row : row + 1])
    columns = compute_rule_columns(system, evaluation, explanation)
    top_rules = next(iter(explanation.outputs.values())).ranking[:MAX_EXPLAINED_RULES]
    return {
        **describe_input(explanation, evaluation, row),
        "columns": list(columns),
        "rules": build_rule_rows(system, top_rules, columns, explanation),
    }
