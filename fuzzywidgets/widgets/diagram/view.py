"""`InferenceDiagram`: the evaluation of every rule on one input."""

import operator
from typing import Any

import numpy as np

from ...analysis.explanation import Explanation
from ...analysis.inference_trace import trace_inference
from ...analysis.inputs import rank_inputs
from ...core.checks import check_choice
from ...core.rules import Otherwise
from ...plotting.chart_figures import build_figure
from ..shared import fallbacks
from ..shared.points import InputState, PointView
from ..shared.view import select_page
from ..shared.widget import action
from .cells import (
    build_aggregate_state,
    build_computed_column,
    build_input_cell,
    build_intercept_cell,
    build_output_cell,
)
from .charts import list_diagram_charts
from .fallback import render_diagram
from .state import DiagramRule, InferenceDiagramState

MAX_COLUMNS = 4


class InferenceDiagram(PointView):
    """One row for each rule and one column for each variable, with the arithmetic below.

    Drag an input's line, or move it with the arrow keys, and the rest follows. With more than a
    page of rules or inputs, those that matter most to the explained input come first.
    In a chained system, each output that rules read has a column too.

    The parameters are those of `Explorer`.
    """

    bundle_name = "diagram"
    page_size = 6

    def initialize(self) -> None:
        self._rules: list[int] = []
        self._inputs: list[str] = []
        self._column_page = 0
        self._is_setting_inputs = False

    def handle_change(self, topics: frozenset[str]) -> None:
        # The column order is kept when this view changes the selection.
        if "selection" in topics and not self._is_setting_inputs:
            self._rules, self._inputs = [], []
            self.page = self._column_page = 0
        if "system" in topics:
            self._rules = []
            if set(self._inputs) != set(self._list_columns()):
                self._inputs, self._column_page = [], 0

    def _list_columns(self) -> list[str]:
        """Return the inputs, then the outputs that rules read, in evaluation order."""
        system, output = self.system, self.output
        hidden = None if output.read_as == "activation" else output.name  # it has the last column
        read = set(system.intermediates) - {hidden}
        return [*system.schema.names, *(n for stage in system.stages for n in stage if n in read)]

    def _rank_rules(self, explanation: Explanation) -> list[int]:
        has_waterfall = explanation.outputs[self.output.name].waterfall is not None
        if len(self.system.rules) <= self.page_size and not has_waterfall:
            return list(range(len(self.system.rules)))
        return explanation.rank_rules(self.output.name)

    def _rank_inputs(self, explanation: Explanation) -> list[str]:
        system, columns = self.system, self._list_columns()
        if len(columns) <= MAX_COLUMNS:
            return columns
        rules = self._rules[: self.page_size]
        important = explanation.rank_rule_inputs(rules, MAX_COLUMNS, self.output.name)
        names = [*(name for name in important if name in columns), *rank_inputs(system), *columns]
        return list(dict.fromkeys(names))

    @np.errstate(all="ignore")
    def compute_state(self) -> InferenceDiagramState:
        explanation = self._get_explanation()
        self._rules = self._rules or self._rank_rules(explanation)
        self._inputs = self._inputs or self._rank_inputs(explanation)
        names, column_pagination = select_page(self._inputs, self._column_page, MAX_COLUMNS)
        computed = {
            n: build_computed_column(o) for n, o in explanation.outputs.items() if n in names
        }
        inputs = [computed.get(name) or self._get_input_state(name) for name in names]
        explained = explanation.outputs[self.output.name]
        rules, pagination = self.paginate(self._rules)
        rows = [self._build_rule_state(explanation, rule, inputs) for rule in rules]
        if (waterfall := explained.waterfall) and not self.page:
            rows.insert(0, _build_intercept_row(waterfall.totals[0], len(inputs)))
        return {
            "outputs": self._get_output_selection(),
            "pagination": pagination,
            "column_pagination": column_pagination,
            "input_names": self._list_columns() if len(self._inputs) > 3 * MAX_COLUMNS else [],
            "inputs": inputs,
            "computed_names": list(computed),
            "rules": rows,
            "output_range": explained.extent,
            "caption": waterfall.name if waterfall and self.output.levels else explained.caption,
            "aggregate": build_aggregate_state(explained),
            "explanation": self._describe_explanation(explanation),
            "stages": trace_inference(explanation, self.output.name),
        }

    def _build_rule_state(
        self, explanation: Explanation, index: int, inputs: list[InputState]
    ) -> DiagramRule:
        system, explained = self.system, explanation.outputs[self.output.name]
        literals = system.rule_base.get_literals(index, [state["name"] for state in inputs])
        count, connective = system.rule_base.get_structure(index)
        is_otherwise = not count and isinstance(system.rules[index].antecedent, Otherwise)
        return {
            "name": system.rule_names[index],
            "connective": "OTHERWISE" if is_otherwise else connective * (count > 1),
            "hidden_condition_count": count - len(literals),
            "weight": system.weights[index],
            "firing_interval": tuple(explanation.firing_interval[index].tolist()),
            "active": bool(explanation.strength[index] or explained.shares[index]),
            "antecedent_cells": [
                build_input_cell(explanation, index, literals, state["name"], state["range"])
                for state in inputs
            ],
            "consequent_cell": build_output_cell(explained, index),
        }

    def figure(self) -> Any:
        """Return the visible rules and their aggregate as a plotly figure."""
        with self._state_lock:
            state = self.compute_state()
        return build_figure(list_diagram_charts(state), len(state["inputs"]) + 1)

    def fallback(self) -> str:
        return fallbacks.render_page(self, render_diagram(self.compute_state()))

    @action
    def set_inputs(self, values: list[tuple[str, Any]], is_dragging: bool = False) -> None:
        """Change inputs. While `is_dragging`, the rules keep their order too."""
        if not is_dragging:
            self._rules = []
        self._is_setting_inputs = True
        try:
            super().set_inputs(values)
        finally:
            self._is_setting_inputs = False

    @action
    def set_column_page(self, page: int) -> None:
        """Show another page of inputs."""
        self._column_page = operator.index(page)
        self.refresh_state()

    @action
    def pin_input(self, name: str) -> None:
        """Make an input the first column."""
        check_choice(name, self._list_columns(), "input")
        self._inputs = list(dict.fromkeys([name, *self._inputs]))
        self.set_column_page(0)


def _build_intercept_row(intercept: float, input_count: int) -> DiagramRule:
    return {
        "name": "Intercept",
        "connective": "",
        "hidden_condition_count": 0,
        "weight": 1,
        "firing_interval": (1, 1),
        "active": True,
        "antecedent_cells": [None] * input_count,
        "consequent_cell": build_intercept_cell(intercept),
    }
