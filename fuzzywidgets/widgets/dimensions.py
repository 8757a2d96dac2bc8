"""`DimensionSlider`: how rule weights saturate as inputs are added."""

from typing import TypedDict

import numpy as np

from ..core.arrays import Array
from ..core.number_format import format_count
from ..learn.parameters import check_number
from ..plotting import charts
from ..plotting.charts import INK, ChartSpec
from ..plotting.html import render_paragraph
from ..plotting.palette import get_class_color, get_set_color
from ..plotting.svg import render_chart
from ..studies.saturation import entropy, rule_weights
from .shared import fallbacks
from .shared.widget import Widget, action

INPUT_COUNTS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000)
MAX_INPUTS, MAX_RULES = 10_000, 30
PLOTTED_ROW_COUNT = 20


class WeightPanel(TypedDict):
    chart: ChartSpec
    mean_max_weight: float
    entropy: float


class DimensionSliderState(TypedDict):
    input_count_options: list[int]
    input_count: int
    rule_count: int
    panels: list[WeightPanel]
    entropy_chart: ChartSpec


class DimensionSlider(Widget):
    """Add inputs to the same untrained rules, and see the weights of TSK, HTSK and LogTSK.

    TSK's weights saturate to one rule per row; the other two do not. It does not need torch.

    Parameters
    ----------
    n_inputs : int
        Up to 10,000.
    n_rules : int
        From 2 to 30.

    Attributes
    ----------
    n_inputs : int
    weights : dict of str to (rows, rules) array
        As `studies.rule_weights` gives them.
    """

    bundle_name = "dimensions"

    def __init__(self, n_inputs: int = 2, n_rules: int = 5) -> None:
        check_number("n_rules", n_rules, 2, MAX_RULES + 1, integer=True)
        self.n_rules = int(n_rules)
        self._weights = {n: rule_weights(n, self.n_rules) for n in INPUT_COUNTS}
        self._store_input_count(n_inputs)
        super().__init__()

    def _store_input_count(self, n_inputs: int) -> None:
        check_number("n_inputs", n_inputs, 1, MAX_INPUTS + 1, integer=True)
        self.n_inputs = int(n_inputs)
        if n_inputs not in self._weights:
            self._weights[self.n_inputs] = rule_weights(self.n_inputs, self.n_rules)

    @property
    def weights(self) -> dict[str, Array]:
        return self._weights[self.n_inputs]

    def _build_panel(self, model: str) -> WeightPanel:
        weights = self.weights[model]
        tops, left = weights[:PLOTTED_ROW_COUNT].cumsum(axis=1).T, np.arange(PLOTTED_ROW_COUNT)
        marks = [
            charts.make_boxes(left + 0.08, left + 0.92, top - height, top, get_set_color(rule))
            for rule, (height, top) in enumerate(
                zip(weights[:PLOTTED_ROW_COUNT].T, tops, strict=True)
            )
        ]
        x = charts.make_axis(f"{PLOTTED_ROW_COUNT} rows", (0, PLOTTED_ROW_COUNT), [])
        return {
            "chart": charts.make_chart(model, x, charts.make_degree_axis("Weight"), marks),
            "mean_max_weight": weights.max(axis=1).mean(),
            "entropy": entropy(weights),
        }

    def _build_entropy_chart(self) -> ChartSpec:
        counts, cursor = sorted(self._weights), np.log10(self.n_inputs)
        marks = [charts.make_line([cursor, cursor], [0, 1.04], INK, 1, "3 3")]
        for index, (model, weights) in enumerate(self.weights.items()):
            curve = [entropy(self._weights[count][model]) for count in counts]
            color = get_class_color(index)
            marks.append(charts.make_line(np.log10(counts), curve, color, label=model))
            marks.append(charts.make_dots(cursor, entropy(weights), color, 4))
        x = charts.make_log_axis("Inputs", (0, np.log10(counts[-1])))
        y = charts.make_degree_axis("Entropy")
        return charts.make_chart("How evenly the rules share", x, y, marks)

    def compute_state(self) -> DimensionSliderState:
        return {
            "input_count_options": sorted(self._weights),
            "input_count": self.n_inputs,
            "rule_count": self.n_rules,
            "panels": [self._build_panel(model) for model in self.weights],
            "entropy_chart": self._build_entropy_chart(),
        }

    def fallback(self) -> str:
        state = self.compute_state()
        inputs = format_count(self.n_inputs, "input")
        summary = render_paragraph(f"The weights of {self.n_rules} rules, with {inputs}.")
        panels = [render_chart(panel["chart"], (240, 200)) for panel in state["panels"]]
        return fallbacks.render_page(self, summary, *panels, render_chart(state["entropy_chart"]))

    @action
    def set_input_count(self, n_inputs: int) -> None:
        """Set the number of inputs."""
        self._store_input_count(n_inputs)
        self.refresh_state()
