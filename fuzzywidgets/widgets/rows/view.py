"""`RowTable`: predictions and errors by data row."""

from typing import Any, Literal

import numpy as np

from ...analysis.counterfactuals import MAX_SEARCHED_INPUTS, Counterfactual, find_counterfactuals
from ...analysis.evaluation import Evaluation
from ...analysis.inputs import rank_inputs
from ...analysis.row_groups import ConfusionMatrix, compute_row_groups
from ...analysis.table_columns import TableColumn, format_input_value, list_table_columns
from ...core.arrays import Array, to_python_scalar
from ...core.checks import check_choice, check_finite
from ...core.data.dates import format_date
from ...core.number_format import format_number, format_value
from ...core.system import FuzzySystem
from ...plotting.html import render_paragraph, render_table
from ...plotting.palette import get_class_color
from ...plotting.svg import render_chart
from ...workbench.history import validate_index
from ..shared import fallbacks
from ..shared.points import PointView
from ..shared.widget import action
from .plots import build_confusion_state, build_residual_chart, render_confusion_matrix
from .state import (
    CounterfactualState,
    DataRow,
    EmptyRowTableState,
    RowExplanation,
    RowFilterState,
    RowTableState,
    ValueLabel,
)

MAX_INPUTS = 4


class RowTable(PointView):
    """A confusion matrix or a residual plot, which filters a table of the rows.

    It also lists the rows that the last edit fixed and broke. A chosen row is explained in every
    view; here it gets the smallest changes that flip its class or, if it is uncovered, a rule.

    The parameters are those of `Explorer`.

    Attributes
    ----------
    rows : array of int
        The indices in `X` of the rows that pass the filters, in the table's order.
    """

    bundle_name = "rows"
    page_size = 8

    def initialize(self) -> None:
        self._group = "all"
        self._cell: tuple[int, int] | None = None
        self._box: list[float] | None = None
        self._filters: RowFilterState | None = None
        self._row_explanation: RowExplanation | None = None
        self._layout: Any = None
        self._inputs: list[str] = []
        self.rows: Array = np.empty(0, dtype=int)

    def handle_change(self, topics: frozenset[str]) -> None:
        if "system" in topics:
            self._filters = None
        if topics & self.subscribed_topics:
            self._row_explanation = None

    def _apply_filters(self, current: Evaluation, previous: Evaluation) -> RowFilterState:
        """Update `rows`, and return the state that is independent of page and selection."""
        name = self.output.name
        if self._layout != (name, current.data.layout):
            self._layout, self._cell, self._box = (name, current.data.layout), None, None
            top_inputs = rank_inputs(self.system)[:MAX_INPUTS]
            self._inputs = sorted(top_inputs, key=self.system.schema.names.index)
        masks = compute_row_groups(current, previous, name)
        self._group = self._group if self._group in masks else "all"
        selected, matrix, chart = masks[self._group], None, None
        if name in current.data.classes:
            confusion = ConfusionMatrix.from_evaluation(current, name)
            matrix = build_confusion_state(confusion)
            if self._cell:
                selected = selected & (confusion.actual == self._cell[0])
                selected &= confusion.predicted == self._cell[1]
        elif name in current.data.targets:
            chart = build_residual_chart(current, name, selected)
            if self._box:
                x, y = current.results[name].values, current.compute_residuals(name)
                left, right, bottom, top = self._box
                selected = selected & (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
        self.rows = np.flatnonzero(selected)
        if chart:
            self.rows = self.rows[np.argsort(-current.compute_row_errors(name)[self.rows])]
        counts = [(group, int(np.count_nonzero(mask))) for group, mask in masks.items()]
        return {
            "confusion": matrix,
            "residual_chart": chart,
            "group_counts": counts,
            "group": self._group,
            "cell": self._cell,
            "box": self._box,
        }

    def _get_filters(self) -> RowFilterState | None:
        """Return the cached result of `_apply_filters`, or None if the workbench has no rows."""
        workbench = self.workbench
        with workbench.lock:
            if self._filters is None and workbench.evaluation and workbench.previous:
                self._filters = self._apply_filters(workbench.evaluation, workbench.previous)
            return self._filters

    def compute_state(self) -> RowTableState | EmptyRowTableState:
        workbench, filters = self.workbench, self._get_filters()
        if not (filters and workbench.evaluation and workbench.previous):
            return {"table": None}
        self._row_explanation = self._row_explanation or self._explain_selection()
        visible, pagination = self.paginate(range(len(self.rows)))
        columns = list_table_columns(self.system, self._inputs)
        return {
            "outputs": self._get_output_selection(),
            "filters": filters,
            "pagination": pagination,
            "last_edit": workbench.step.description if len(workbench.lineage) > 1 else None,
            "input_names": [column.name for column in columns],
            "table": [
                self._build_row(workbench.evaluation, workbench.previous, self.rows[i], columns)
                for i in visible
            ],
            "explanation": self._row_explanation,
        }

    def _build_row(
        self, current: Evaluation, previous: Evaluation, row: int, columns: list[TableColumn]
    ) -> DataRow:
        name = self.output.name
        state: DataRow = {
            "row": row,
            "label": current.data.get_row_label(row),
            "values": [column.format_cell(current.data.encoded[row]) for column in columns],
            "predicted": _label_prediction(current, name, row),
            "covered": current.results[name].covered[row],
            "previous_prediction": None,
        }
        label = _label_prediction(previous, name, row) if name in previous.results else None
        if label and label != state["predicted"]:
            state["previous_prediction"] = label["text"]
        if name in current.data.targets:
            target = current.data.targets[name][row]
            color = get_class_color(target) if name in current.data.classes else None
            text = self.output.format_value(current.data.decode_targets(row)[name])
            state["actual"] = {"text": text, "color": color}
            state["residual"] = target - current.results[name].values[row]
        return state

    def _explain_selection(self) -> RowExplanation | None:
        explanation = self.workbench.explanation
        if explanation is None:
            return None
        system, counterfactuals, searched_count = self.system, None, None
        if self.output.levels:
            counterfactuals = [
                _build_counterfactual_state(system, change)
                for change in find_counterfactuals(system, self.workbench.point, self.output.name)
            ]
            if len(system.inputs) > MAX_SEARCHED_INPUTS:
                searched_count = MAX_SEARCHED_INPUTS
        return {
            **self._describe_explanation(explanation),
            "counterfactuals": counterfactuals,
            "searched_input_count": searched_count,
        }

    def fallback(self) -> str:
        state = self.compute_state()
        if state["table"] is None:
            return fallbacks.render_page(self, render_paragraph("There are no rows to show."))
        confusion, chart = state["filters"]["confusion"], state["filters"]["residual_chart"]
        parts = [render_confusion_matrix(confusion)] if confusion else []
        parts += [render_chart(chart)] if chart else []
        columns: list[Literal["actual", "predicted"]]
        columns = ["actual", "predicted"] if parts else ["predicted"]
        cells = [
            [row["label"], *(row[column]["text"] for column in columns), *row["values"]]
            for row in state["table"]
        ]
        headings = ["Row", *map(str.capitalize, columns), *state["input_names"]]
        return fallbacks.render_page(self, *parts, render_table(headings, cells))

    def _invalidate_filters(self) -> None:
        self._filters, self.page = None, 0
        self.refresh_state()

    @action
    def show_group(self, name: str) -> None:
        """Filter by a row group, such as "misclassified", "uncovered", "fixed" or "broken"."""
        filters = self._get_filters()
        groups = dict(filters["group_counts"] if filters else ())
        self._group = check_choice(name, groups, "group of rows")
        self._cell = self._box = None
        self._invalidate_filters()

    @action
    def filter_by_cell(self, cell: tuple[int, int] | None) -> None:
        """Filter by an (actual, predicted) `cell` of the confusion matrix; None clears it."""
        filters = self._get_filters()
        count = len(filters["confusion"]["labels"]) if filters and filters["confusion"] else 0
        if cell is not None:
            actual, predicted = (validate_index(index, count, "class") for index in cell)
            cell, self._group = (actual, predicted), "all"
        self._cell = cell
        self._invalidate_filters()

    @action
    def filter_by_box(self, box: list[float] | None) -> None:
        """Filter by a (left, right, bottom, top) `box` of the residual plot; None clears it."""
        if box is not None:
            left, right, bottom, top = (check_finite(edge, "A limit") for edge in box)
            box = [*sorted([left, right]), *sorted([bottom, top])]
        self._box = box
        self._invalidate_filters()

    @action
    def select_row(self, row: int | None) -> None:
        """Explain a row in every view."""
        self.workbench.select_row(row)


def _build_counterfactual_state(system: FuzzySystem, change: Counterfactual) -> CounterfactualState:
    name = TableColumn(system, system.schema.inputs_by_column[change.variable][0]).value_input
    unit, new_text = (
        system.schema.get_encoding(name).unit,
        format_input_value(system, name, change.new),
    )
    if isinstance(change.new, float):  # in full, since a rounded value may not change the class
        new_text = (
            format_date(change.new) if unit == "date" else f"{format_number(change.new)} {unit}"
        )
    return CounterfactualState(
        variable=change.variable,
        old_text=format_input_value(system, name, change.old),
        new_text=new_text.rstrip(),
        new_value=change.new,
        prediction=str(change.prediction),
        range_fraction=change.size,
        covered=change.covered,
    )


def _label_prediction(evaluation: Evaluation, output: str, row: int) -> ValueLabel:
    result = evaluation.results[output]
    value, levels = to_python_scalar(result.values[row]), result.output.levels
    if value != value or (levels and value < 0):
        return {"text": "none", "color": None}
    return {
        "text": format_value(levels[value] if levels else value, result.output.range),
        "color": get_class_color(value) if levels else None,
    }
