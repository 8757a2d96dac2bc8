"""`RuleTable`: the rules, their statistics and their editor."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias, TypedDict, get_args

import numpy as np

from ...analysis.operator_settings import OperatorSetting, iterate_operator_settings
from ...core.arrays import Array
from ...core.checks import check_choice, check_finite
from ...core.rules import Points, Rule
from ...formats.text.writer import format_editable_rule
from ...plotting.rule_tokens import get_search_text, has_multiline_rules
from ...workbench.training import start_refit
from ..shared import fallbacks
from ..shared.view import PagedView, Pagination
from ..shared.widget import action
from . import forms, matrix
from .combinations import GridOptions, build_grid_options
from .fallback import render_rules
from .matrix import MatrixAxes, RuleMatrixState
from .refit import RefitState, build_refit_state, get_stale_rules
from .scores import ScoresState, build_scores_state, replace_points
from .table import (
    ExplainedInput,
    RuleColumn,
    RuleRow,
    build_rule_rows,
    compute_rule_columns,
    describe_input,
)

SortColumn: TypeAlias = Literal["index", RuleColumn]


class SortOrder(TypedDict):
    column: SortColumn
    descending: bool


class RowNavigation(TypedDict):
    row_count: int
    group_counts: list[tuple[str, int | None]]  # such as ("misclassified", 3)


class RuleTableState(ScoresState):
    pagination: Pagination
    revision: int  # changes with the system
    rules: list[RuleRow]
    columns: list[RuleColumn]
    sort: SortOrder
    query: str
    focused_index: int | None
    explanation: ExplainedInput | None
    navigation: RowNavigation | None
    operators: list[OperatorSetting]
    refit: RefitState
    has_matrix: bool  # whether the system has two variables to make one of
    matrix: RuleMatrixState | None  # None while the rules are a list


class RuleTable(PagedView):
    """The rules with their weight, support and confidence, or their contribution to one row.

    The parameters are those of `Explorer`.
    """

    bundle_name = "rules"
    subscribed_topics = frozenset({"system", "selection", "focus", "job", "refit"})

    def initialize(self) -> None:
        if has_multiline_rules(self.system):
            self.page_size = 6
        self._query = ""
        self._is_matrix_shown = False
        self._matrix_axes: MatrixAxes | None = None
        # Keyed by whether an input is being explained.
        self._sort_orders: dict[bool, tuple[SortColumn, bool]]
        self._sort_orders = {False: ("index", False), True: ("contribution", True)}
        self._should_reveal_focus = False
        self._revision = 0  # open forms reload their rules when it changes

    def handle_change(self, topics: frozenset[str]) -> None:
        self._revision += "system" in topics
        if "selection" in topics:
            self.page = 0
        if "focus" in topics and self.workbench.focus.rule:
            self._should_reveal_focus = True
        if "job" in topics and (job := self.workbench.job) and job.error:
            self.error = job.error
        if "refit" in topics and (error := self.workbench.tasks["refit"].error):
            self.error = error

    def compute_state(self) -> RuleTableState:
        workbench, system, explanation = self.workbench, self.system, self.workbench.explanation
        columns = compute_rule_columns(system, workbench.evaluation, explanation)
        column, descending = self._sort_orders[bool(explanation)]
        values = None if column == "index" else columns.get(column)
        order = self._sort_indices(values, descending, is_signed=column == "points")
        names = system.rule_names
        focused = names.index(workbench.focus.rule) if workbench.focus.rule in names else None
        if self._should_reveal_focus and focused is not None:
            if not self._filter_indices([focused]):
                self._query = ""
            self.page = self._filter_indices(order).index(focused) // self.page_size
        self._should_reveal_focus = False
        visible, pagination = self.paginate(self._filter_indices(order))
        stale = get_stale_rules(workbench)
        rows = build_rule_rows(system, visible, columns, explanation)
        for row in rows:
            row["locked"], row["stale"] = row["name"] in workbench.locks.rules, row["name"] in stale
        explained = None
        if explanation and workbench.selection:
            explained = describe_input(explanation, workbench.evaluation, workbench.selection.row)
        axes = matrix.resolve_axes(system, self._matrix_axes) if self._is_matrix_shown else None
        return {
            **build_scores_state(system),
            "pagination": pagination,
            "revision": self._revision,
            "rules": rows,
            "columns": list(columns),
            "sort": {"column": column, "descending": descending},
            "query": self._query,
            "focused_index": focused,
            "explanation": explained,
            "navigation": self._build_navigation(),
            "operators": list(iterate_operator_settings(system)),
            "refit": build_refit_state(workbench),
            "has_matrix": bool(matrix.list_matrix_outputs(system)),
            "matrix": axes and matrix.build_matrix(workbench, axes),
        }

    def _sort_indices(self, values: Array | None, descending: bool, is_signed: bool) -> list[int]:
        keys = np.arange(len(self.system.rules)) if values is None else values
        keys = keys if is_signed else np.abs(keys)
        order = np.argsort(-keys if descending else keys, kind="stable").tolist()
        explanation = self.workbench.explanation
        if explanation and self._sort_orders[True] == ("contribution", True):
            # Break ties in contribution by firing strength.
            order.sort(key=lambda index: (-keys[index], -explanation.strength[index]))
        return order

    def _filter_indices(self, indices: list[int]) -> list[int]:
        if not self._query.strip():
            return indices
        terms = self._query.casefold().split()
        texts = ((index, get_search_text(self.system, index)) for index in indices)
        return [index for index, text in texts if all(word in text for word in terms)]

    def _get_row_groups(self) -> dict[str, Array]:
        """Return the masks of the misclassified and of the uncovered rows."""
        evaluation = self.workbench.evaluation
        groups = {}
        if evaluation:
            data = evaluation.data
            if data.targets and len(data.classes) == len(data.targets):
                groups["misclassified"] = evaluation.find_misclassified_rows()
            groups["uncovered"] = ~evaluation.covered
        return groups

    def _build_navigation(self) -> RowNavigation | None:
        data = self.workbench.data
        if data is None:
            return None
        groups: list[tuple[str, int | None]]
        groups = [
            (name, int(np.count_nonzero(mask))) for name, mask in self._get_row_groups().items()
        ]
        if len(data.targets) > len(data.classes):
            groups.insert(0, ("worst row", None))
        return {"row_count": len(data), "group_counts": groups}

    def fallback(self) -> str:
        return fallbacks.render_page(self, render_rules(self.workbench))

    # Browsing

    @action
    def filter_rules(self, query: str) -> None:
        """Show only the rules that contain every word of `query`."""
        self._query = str(query)
        self.set_page(0)

    @action
    def sort_rules(self, column: SortColumn, descending: bool) -> None:
        """Sort the rules by the absolute value of `column`, or by their signed points."""
        check_choice(column, get_args(SortColumn), "column")
        self._sort_orders[bool(self.workbench.selection)] = column, bool(descending)
        self.set_page(0)

    @action
    def open_set(self, variable: str, name: str) -> None:
        """Open a condition's set in the editor."""
        self.workbench.point_at(variable, name)

    @action
    def show_matrix(self, is_shown: bool = True, axes: MatrixAxes | None = None) -> None:
        """Show the rules as a matrix, or as a list. By default the axes show the most rules."""
        self._matrix_axes = matrix.resolve_axes(self.system, axes)
        self._is_matrix_shown = bool(is_shown)
        self.refresh_state()

    # Explaining

    @action
    def select_row(self, row: int | None = None) -> None:
        """Explain a row, or stop explaining."""
        self.workbench.select_row(row)

    @action
    def select_input(self, values: dict[str, Any]) -> None:
        """Explain the current input with some values changed."""
        self.workbench.select_input(values)

    @action
    def select_row_by_label(self, label: str) -> None:
        """Explain the first row with this index label."""
        if self.workbench.data is None:
            raise ValueError("There are no rows to explain.")
        self.workbench.select_row(self.workbench.data.find_row(label))

    @action
    def select_next_row(self, group: str) -> None:
        """Select the next "misclassified", "uncovered" or "worst row", cyclically."""
        evaluation, selection = self.workbench.evaluation, self.workbench.selection
        groups = {name: np.flatnonzero(mask) for name, mask in self._get_row_groups().items()}
        if evaluation and group == "worst row":
            groups[group] = np.argsort(-evaluation.errors, kind="stable")[:100]
        rows = groups[check_choice(group, groups, "kind of row")].tolist()
        if rows:
            current = selection.row if selection else None
            self.select_row(rows[(rows.index(current) + 1) % len(rows) if current in rows else 0])

    # Editing. Rules are addressed by name, so that a delayed message cannot edit another rule.

    @action
    def set_rule_enabled(self, name: str, enabled: bool) -> None:
        """Enable or disable a rule."""
        self.workbench.update_rule(name, enabled=bool(enabled))

    @action
    def set_rule_weight(self, name: str, weight: float) -> None:
        """Change a rule's weight."""
        self.workbench.update_rule(name, weight=check_finite(weight, "A rule's weight"))

    @action
    def set_rule_points(self, name: str, output: str, label: str | None, points: float) -> None:
        """Change the points that a rule adds to `output`, or to its class named `label`."""
        consequents = self.system.rules[self.system.rule_index(name)].consequents
        updated = replace_points(consequents, output, label, points)
        self.workbench.update_rule(name, consequents=updated)

    @action
    def set_intercept(self, output: str, label: str | None, points: float) -> None:
        """Change the intercept of `output`, or of its class named `label`."""
        model = self.system.engine.models[check_choice(output, self.system.outputs, "output")]
        terms = replace_points(model.intercept_terms, output, label, points)
        intercept = [term.points for term in terms if isinstance(term, Points)]
        self.workbench.apply(self.system.with_output(output, intercept=intercept))

    @action
    def lock_rule(self, name: str, locked: bool) -> None:
        """Lock or unlock a rule."""
        self.workbench.lock_rule(name, locked)

    @action
    def delete_rule(self, name: str) -> None:
        """Delete a rule."""
        self.workbench.delete_rule(name)

    def _get_rule(self, name: str | None) -> Rule | None:
        return None if name is None else self.system.rules[self.system.rule_index(name)]

    @action
    def get_rule_form(self, name: str | None) -> forms.RuleFormState:
        """Return the text and menus of the rule `name`, or of a new rule for None."""
        rule = self._get_rule(name) or forms.create_default_rule(self.system)
        text, menus = format_editable_rule(rule, self.system), forms.build_menus(self.system, rule)
        return {"text": text, "menus": menus, "menu_text": forms.format_menu_text(rule)}

    @action
    def find_rule_form(self, name: str | None) -> forms.RuleFormState | None:
        """Return `get_rule_form(name)`, or None if the rule has been deleted."""
        return self.get_rule_form(name) if name is None or name in self.system.rule_names else None

    @action
    def format_rule(self, name: str | None, parts: forms.RuleParts) -> str:
        """Return the text of the rule that `parts` describes."""
        rule = forms.deserialize_rule(self.system, parts, self._get_rule(name))
        return format_editable_rule(rule, self.system)

    @action
    def save_rule(
        self, name: str | None, rule: str | forms.RuleParts, expected_text: str | None = None
    ) -> None:
        """Replace a rule with text or with the menus' parts; with None, add one.

        Raises ValueError if the rule's text, or that of its menus, differs from `expected_text`.
        """
        workbench, original = self.workbench, self._get_rule(name)
        if original:
            text = format_editable_rule(original, self.system)
            current = text if isinstance(rule, str) else forms.format_menu_text(original)
            if expected_text not in (None, current):
                raise ValueError(
                    f"{name} has changed since you began. Choose which version to keep."
                )
        new_rule = (
            rule if isinstance(rule, str) else forms.deserialize_rule(self.system, rule, original)
        )
        if name is None:
            workbench.add_rule(new_rule)
        else:
            workbench.replace_rule(name, new_rule)
        workbench.point_at(rule=name or -1)

    @action
    def set_matrix_cell(
        self, axes: MatrixAxes, row_set: str, column_set: str, value: str | float | None
    ) -> None:
        """Add, change or with None remove the consequent of a cell of the matrix."""
        matrix.set_cell(self.workbench, axes, row_set, column_set, value)

    @action
    def get_grid_options(self) -> GridOptions:
        """Return the choices for `generate_rules`."""
        return build_grid_options(self.system)

    @action
    def generate_rules(self, variables: list[str], outputs: list[str]) -> None:
        """Add a rule for each missing combination. A grid of two variables opens as a matrix."""
        self.workbench.generate_rules(variables, outputs)
        if len(variables) == 2:
            row, column = variables
            self.show_matrix(
                True, {"output": outputs[0], "row": row, "column": column, "fixed": []}
            )

    @action
    def set_operator(self, output: str | None, field: str, value: str) -> None:
        """Change an operator of the system, or of one output."""
        system, change = self.system, {field: value}
        edited = (
            system.replace(**change) if output is None else system.with_output(output, **change)
        )
        self.workbench.apply(edited)

    @action
    def refit(self) -> None:
        """Refit the weights, consequents or points, in the background."""
        self.workbench.refit_in_background()

    @action
    def start_refit(self) -> None:
        """Run the model's learner in the background, keeping what is locked."""
        start_refit(self.workbench)

    @action
    def stop_refit(self) -> None:
        """Stop the learner, and keep the best that it found."""
        if self.workbench.job:
            self.workbench.job.stop()
