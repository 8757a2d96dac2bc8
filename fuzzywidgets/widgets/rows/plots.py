"""The confusion matrix and the residual plot."""

import numpy as np
from markupsafe import Markup

from ...analysis.dataset import sample_row_indices
from ...analysis.evaluation import Evaluation
from ...analysis.row_groups import ConfusionMatrix
from ...core.arrays import Array
from ...plotting import charts
from ...plotting.charts import pad_range
from ...plotting.palette import get_class_color
from ...plotting.svg import draw_chart
from .state import ConfusionState

ERROR_COLOR = "#e0481a"
_OUTLIER_COUNT = 50


def build_confusion_state(confusion: ConfusionMatrix) -> ConfusionState:
    colors = [get_class_color(code) for code in confusion.codes]
    return {"labels": confusion.labels, "colors": colors, "counts": confusion.counts.tolist()}


def render_confusion_matrix(state: ConfusionState) -> Markup:
    counts, labels = np.array(state["counts"]), state["labels"]
    row_count, column_count = counts.shape
    ticks = [(float(index), label) for index, label in enumerate(labels)]
    x_axis = charts.make_axis("Predicted", (-0.5, column_count - 0.5), ticks)
    y_ticks = [(-value, label) for value, label in ticks[:row_count]]
    y_axis = charts.make_axis("Actual", (0.5 - row_count, 0.5), y_ticks)
    size = min(190 + 70 * column_count, 640), 76 + 30 * row_count
    canvas = draw_chart(charts.make_chart("", x_axis, y_axis, []), size)
    for (row, column), count in np.ndenumerate(counts):
        edges = column - 0.48, column + 0.48, -row - 0.46, -row + 0.46
        opacity = 0.12 + 0.4 * count / counts[row].sum() if count else 0
        color = charts.MAIN if row == column else ERROR_COLOR
        canvas.draw_mark(charts.make_boxes(*edges, "#f6f7f8"))
        canvas.draw_mark(charts.make_boxes(*edges, color, opacity))
        canvas.draw_text(canvas.scale_x(column), canvas.scale_y(-row) + 4, f"{count:,}")
    return canvas.render_image("The confusion matrix")


def build_residual_chart(
    evaluation: Evaluation, output: str, highlighted: Array
) -> charts.ChartSpec:
    """Plot residual against prediction for a sample of the rows and the largest outliers."""
    x, y = evaluation.results[output].values, evaluation.compute_residuals(output)
    marks = [charts.make_line(pad_range(x), [0, 0], charts.INK, 1)]
    for mask, color in [(~highlighted, charts.GREY), (highlighted, charts.MAIN)]:
        rows = np.flatnonzero(mask & np.isfinite(y))
        if len(rows) > charts.MAX_DOTS:
            outliers = np.argpartition(-np.abs(y[rows]), _OUTLIER_COUNT)[:_OUTLIER_COUNT]
            rows = rows[np.union1d(sample_row_indices(len(rows), charts.MAX_DOTS), outliers)]
        marks.append(charts.make_dots(x[rows], y[rows], color, opacity=0.6))
    limit = np.fmax.reduce(np.abs(y), initial=0)
    x_axis = charts.make_axis(f"Predicted {output}", pad_range(x))
    y_axis = charts.make_axis("Actual \N{MINUS SIGN} predicted", pad_range([-limit, limit]))
    return charts.make_chart("Residuals", x_axis, y_axis, marks)
