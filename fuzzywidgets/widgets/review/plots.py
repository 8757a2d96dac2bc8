"""The charts of a review."""

import numpy as np

from ...analysis.effects import InputEffects
from ...analysis.metrics import compute_calibration_curve
from ...analysis.scorers import Predictions
from ...core.arrays import Array, rank_descending
from ...core.outputs.output import Output
from ...core.system import FuzzySystem
from ...plotting import charts
from ...plotting.charts import GREY, MAIN, ChartSpec, Mark
from ...plotting.palette import get_class_color

MAX_CALIBRATION_BINS, MIN_BIN_ROWS = 10, 15
HISTOGRAM_BINS = 25
MAX_EFFECT_CLASSES = 5


def build_calibration_chart(output: Output, target: Array, predictions: Predictions) -> ChartSpec:
    """Plot observed against predicted means, in bins with equal row counts."""
    values, probabilities = predictions
    if len(output.levels) == 2:
        observed, predicted = target == 1, probabilities[:, 1]
        titles = f"Predicted probability of {output.levels[1]}", "Observed share"
    elif output.levels:
        observed, predicted = target == probabilities.argmax(axis=1), probabilities.max(axis=1)
        titles = "Probability of the likeliest class", "Share that is right"
    else:
        observed, predicted = target[~np.isnan(values)], values[~np.isnan(values)]
        titles = f"Predicted {output.name}", "Observed mean"
    extent, marks = (-0.02, 1.02), []
    if len(predicted):
        bin_count = min(max(len(predicted) // MIN_BIN_ROWS, 1), MAX_CALIBRATION_BINS)
        curve = compute_calibration_curve(observed, predicted, bin_count)
        extent = extent if output.levels else charts.pad_range(curve)
        marks = [
            charts.make_line(extent, extent, GREY, 1, "4 4"),
            charts.make_band(curve.predicted, curve.low, curve.high, MAIN, 0.18),
            charts.make_line(curve.predicted, curve.observed, MAIN, 1.5),
            charts.make_dots(curve.predicted, curve.observed, MAIN, 3.5),
        ]
    x_axis, y_axis = (charts.make_axis(title, extent) for title in titles)
    return charts.make_chart("Calibration", x_axis, y_axis, marks)


def build_threshold_chart(output: Output, target: Array, predictions: Predictions) -> ChartSpec:
    """Plot a histogram of the second class's probability for each class: the first downwards."""
    edges = np.linspace(0, 1, HISTOGRAM_BINS + 1)
    counts = [np.histogram(predictions.probabilities[target == k, 1], edges)[0] for k in (0, 1)]
    heights = np.array([-counts[0], counts[1]])
    marks = [
        charts.make_boxes(edges[:-1] + 0.002, edges[1:] - 0.002, 0, heights[k], color, 0.75)
        for k, color in enumerate(map(get_class_color, (0, 1)))
    ]
    extent = charts.pad_range(heights)
    ticks = [(t, f"{abs(t):,.0f}") for t in charts.compute_ticks(*extent, 5) if t == round(t)]
    return charts.make_chart(
        "Decision threshold",
        charts.make_axis(f"Predicted probability of {output.levels[1]}", (0, 1)),
        charts.make_axis("Rows", extent, ticks),
        marks,
        [(str(output.levels[k]), get_class_color(k)) for k in (1, 0)],
    )


def build_effect_chart(
    effects: InputEffects, name: str, previous: FuzzySystem | None = None
) -> ChartSpec:
    """Plot the partial dependence on the column `name`, and that of `previous` if it differs."""
    grid, output = effects.build_grid(name), effects.system.outputs[effects.output]
    means = effects.compute_curve(name, grid)
    series, title = [0], f"Mean {output.name}"
    if len(output.levels) == 2:
        series, title = [1], f"Mean P({output.levels[1]})"
    elif output.levels:
        series = sorted(rank_descending(np.ptp(means, axis=0))[:MAX_EFFECT_CLASSES])
        title = "Mean probability"
    curves = [(means[:, k], get_class_color(k)) for k in series]
    legend = [(str(output.levels[k]), get_class_color(k)) for k in series if len(series) > 1]
    old_means = effects.compute_curve(name, grid, previous) if previous else means
    if not np.allclose(means, old_means, rtol=1e-9, atol=0, equal_nan=True):
        curves[:0] = [(old_means[:, k], GREY) for k in series]
        legend.append(("before the last edit", GREY))
    response_axis = charts.make_axis(title, charts.pad_range([y for y, _ in curves]))
    if grid.variable is None:
        labels = ["(missing)" if value is None else str(value) for value in grid.values]
        positions = -np.arange(len(labels), dtype=float)
        ticks = list(zip(positions.tolist(), labels, strict=True))
        level_axis = charts.make_axis("", (0.5 - len(labels), 0.5), ticks)
        dots = [charts.make_dots(y, positions, color, 4.5) for y, color in curves]
        return charts.make_chart(f"Effect of {name}", response_axis, level_axis, dots, legend)
    x = np.array(grid.values, dtype=float)
    input_axis = charts.make_variable_axis(grid.variable, (np.nanmin(x), np.nanmax(x)))
    marks = [mark for y, color in curves for mark in _make_effect_lines(x, y, color)]
    return charts.make_chart(f"Effect of {name}", input_axis, response_axis, marks, legend)


def share_response_range(effect_charts: list[ChartSpec]) -> None:
    """Give `effect_charts` one response range, so that a small effect looks small."""
    axes = [chart["x"] if chart["y"]["ticks"] else chart["y"] for chart in effect_charts]
    extent = charts.pad_range([axis["range"] for axis in axes], 0)
    for axis in axes:
        axis["range"] = extent


def _make_effect_lines(x: Array, y: Array, color: str) -> list[Mark]:
    """Return a curve, and a dashed level line for the response to a missing value, x = NaN."""
    is_missing = np.isnan(x)
    x, levels = x[~is_missing], y[is_missing & (color != GREY)]
    return [
        *(charts.make_line(x[[0, -1]], level, color, 1, "3 3", "missing") for level in levels),
        charts.make_line(x, y[~is_missing], color, 1.5 if color == GREY else 2),
    ]
