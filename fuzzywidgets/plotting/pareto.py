"""The chart of Pareto fronts."""

from collections.abc import Mapping, Sequence

import numpy as np

from . import charts

Front = Sequence[tuple[int, float]]  # each solution's condition count and score


def build_pareto_chart(
    fronts: Mapping[str, tuple[str, Front]],
    score_name: str,
    extra_points: Front = (),
    has_labels: bool = False,
) -> charts.ChartSpec:
    """Plot `fronts`, a (color, front) pair by label, on axes that include `extra_points`.

    With `has_labels`, each front is labelled at its largest solution instead of in a legend.
    """
    marks, points = [], list(extra_points)
    for label, (color, front) in fronts.items():
        x, y = np.transpose(front)
        line = charts.make_line(x, y, color, 1.5, label=label if has_labels else "")
        marks += [line, charts.make_dots(x, y, color, 4)]
        points += front
    sizes, scores = np.transpose(points)
    x_axis = charts.make_integer_axis("Conditions", sizes.min(), max(sizes.max(), sizes.min() + 1))
    y_axis = charts.make_axis(score_name, charts.pad_range(scores))
    legend = [] if has_labels else [(label, color) for label, (color, _) in fronts.items()]
    return charts.make_chart("Pareto front", x_axis, y_axis, marks, legend)
