"""The scores and chart of a workbench's Pareto front, for the widget and the export."""

from typing import TypedDict
from weakref import WeakKeyDictionary

from markupsafe import Markup

from ...analysis.dataset import Dataset
from ...analysis.evaluation import Evaluation
from ...plotting.charts import GREY, MAIN, ChartSpec
from ...plotting.html import render_paragraph
from ...plotting.pareto import build_pareto_chart
from ...plotting.svg import render_chart
from ...workbench.workbench import Workbench
from ..shared.strip import format_size

ScoreSeries = dict[str, list[float]]

# Scoring a front is slow on many rows, and several views need it. The front changes with a
# refit, and the data when a variable is bound to another column.
_score_cache: WeakKeyDictionary[Workbench, tuple[object, object, ScoreSeries]] = WeakKeyDictionary()


class FrontState(TypedDict):
    chart: ChartSpec
    solution_labels: list[str]  # from the most accurate solution to the most compact
    condition_counts: list[int]
    score_series: list[tuple[str, list[float]]]  # a name, and the score of each solution
    current_index: int | None  # None if the current system is not on the front
    has_held_out_scores: bool


def get_score_series(workbench: Workbench) -> ScoreSeries:
    """Return the cached "training" scores and, for other rows, the scores on those."""
    front, data, series = _score_cache.get(workbench, (None, None, {}))
    if front is not workbench.front or data is not workbench.data:
        series = _compute_score_series(workbench)
        _score_cache[workbench] = workbench.front, workbench.data, series
    return series


def _compute_score_series(workbench: Workbench) -> ScoreSeries:
    data, training, usage = workbench.data, workbench.training, workbench.get_front_row_usage()
    series = {"training": [float(solution.score) for solution in workbench.front]}
    if training and not workbench.trains_on_shown_rows:
        series["training"] = _score_solutions(workbench, training)
    if data and data.targets:
        if usage.learned_count:
            name = "training" if usage.learned_count == usage.row_count else "partly learned"
        else:
            name = "held-out" if usage.is_held_out else "rows shown"
        series[name] = _score_solutions(workbench, data)
    return series


def _score_solutions(workbench: Workbench, data: Dataset) -> list[float]:
    return [Evaluation(entry.system, data).normalized_score or 0.0 for entry in workbench.front]


def get_score_name(workbench: Workbench) -> str:
    return "Macro F1" if workbench.front[0].system.output.levels else "R²"


def build_front_state(workbench: Workbench) -> FrontState:
    return {
        "chart": build_front_chart(workbench),
        "solution_labels": [f"{i}: {format_size(s.system)}" for i, s in enumerate(workbench.front)],
        "condition_counts": [solution.system.n_conditions for solution in workbench.front],
        "score_series": list(get_score_series(workbench).items()),
        "current_index": workbench.solution,
        "has_held_out_scores": "held-out" in get_score_series(workbench),
    }


def build_front_chart(workbench: Workbench) -> ChartSpec:
    sizes = [solution.system.n_conditions for solution in workbench.front]
    fronts = {
        name: (GREY if name == "training" else MAIN, list(zip(sizes, scores, strict=True)))
        for name, scores in get_score_series(workbench).items()
    }
    return build_pareto_chart(fronts, get_score_name(workbench), has_labels=True)


def render_front(workbench: Workbench) -> Markup:
    if not workbench.front:
        return render_paragraph("This model has no Pareto front.")
    return render_chart(build_front_chart(workbench))
