"""`MembershipEditor`: drag the sets of a variable over its data."""

import operator
from typing import TypedDict

from ...analysis.inputs import rank_inputs
from ...core.checks import check_choice, check_finite
from ...core.membership.base import FuzzySet
from ...core.variables import Variable
from ...plotting.charts import ChartSpec, Range
from ...plotting.html import render_linear_terms
from ...plotting.membership import build_labelled_chart
from ..shared import fallbacks
from ..shared.view import View
from ..shared.widget import action
from . import linear_terms, set_conversion
from .sets import (
    HistogramState,
    SetState,
    VariableState,
    build_histogram_marks,
    build_variable_state,
    compute_default_zoom,
    compute_histogram,
    read_set_state,
    render_sets,
)

SHAPE_NAMES = {
    "gaussian": "Gaussian",
    "gaussian2": "two-sided Gaussian",
    "sshape": "S shape",
    "zshape": "Z shape",
    "pishape": "pi shape",
    "points": "point list",
}
SHAPE_OPTIONS = [
    (kind, SHAPE_NAMES.get(kind, kind.replace("_", " "))) for kind in set_conversion.SHAPE_KINDS
]
LINEAR_OPTION = ("linear", "linear term")


class MembershipEditorState(TypedDict):
    variable_names: list[str]
    variable: VariableState
    default_zoom: Range | None  # the bulk of a skewed column
    selected_set: str | None
    marker: float | None  # the variable's value in the explained row
    shape_options: list[tuple[str, str]]  # (kind, label)
    linear_terms: linear_terms.LinearTermsState | None  # None unless the variable accepts them


class MembershipEditor(View):
    """Edit a variable's sets by dragging or typing, over a histogram of the data.

    A Sugeno output's linear terms are edited in a table of their coefficients.

    The parameters are those of `Explorer`.
    """

    bundle_name = "editor"
    subscribed_topics = frozenset({"system", "focus", "selection"})

    def initialize(self) -> None:
        self._histogram_cache: tuple[object, HistogramState | None] = None, None
        # By `_get_zoom_key`: the default and the current zoom. Edits of sets change neither.
        self._zooms: dict[object, tuple[Range | None, Range | None]] = {}
        self._term_pages = 0, 0  # of the rows and of the inputs
        # The most important numeric input, if there is one.
        is_categorical = self.system.schema.levels.__contains__
        self._default_variable = min(rank_inputs(self.system), key=is_categorical)

    def _list_variables(self) -> list[str]:
        """Return the names of the inputs, and of the numeric outputs with sets or linear terms."""
        outputs = [
            name
            for name, output in self.system.outputs.items()
            if (output.sets and not output.levels) or linear_terms.accepts_linear_terms(output)
        ]
        return [*self.system.inputs, *outputs]

    @property
    def variable(self) -> Variable:
        """The displayed variable."""
        names = self._list_variables()
        candidates = (self.workbench.focus.variable, self._default_variable, names[0])
        return self.system.variable(next(name for name in candidates if name in names))

    def compute_state(self) -> MembershipEditorState:
        workbench, system, variable = self.workbench, self.system, self.variable
        state = build_variable_state(system, variable.name)
        for named_set in state["sets"]:
            named_set["locked"] = (variable.name, named_set["name"]) in workbench.locks.sets
        default_zoom, state["zoom"] = self._get_zooms(variable)
        key = workbench.data, variable.name, variable.range, state["zoom"]
        if workbench.data and key != self._histogram_cache[0]:
            histogram = compute_histogram(system, variable.name, workbench.data, state["zoom"])
            self._histogram_cache = key, histogram
        terms = None
        if linear_terms.accepts_linear_terms(variable):
            terms = linear_terms.build_linear_terms_state(system, variable.name, *self._term_pages)
        return {
            "variable_names": self._list_variables(),
            "variable": state | {"histogram": self._histogram_cache[1]},
            "default_zoom": default_zoom,
            "selected_set": workbench.focus.set,
            "marker": self._get_marker(variable),
            "shape_options": [*SHAPE_OPTIONS, LINEAR_OPTION] if terms else SHAPE_OPTIONS,
            "linear_terms": terms,
        }

    def _get_zoom_key(self, variable: Variable) -> tuple[str, Range, str]:
        column = variable.encoding.column or variable.name
        return variable.name, variable.range, self.workbench.step.bindings.get(column, column)

    def _get_zooms(self, variable: Variable) -> tuple[Range | None, Range | None]:
        if (key := self._get_zoom_key(variable)) not in self._zooms:
            zoom = compute_default_zoom(self.system, variable.name, self.workbench.data)
            self._zooms[key] = zoom, zoom
        return self._zooms[key]

    def _get_marker(self, variable: Variable) -> float | None:
        explanation = self.workbench.explanation
        if explanation is None or variable.levels:
            return None
        if variable.name in explanation.outputs:
            return explanation.outputs[variable.name].prediction
        return explanation.encoded[0, self.system.schema.indices[variable.name]]

    def _list_charts(self) -> list[ChartSpec]:
        variable = self.variable
        extent, bars, legend = build_histogram_marks(
            self.workbench, variable.name, self._get_zooms(variable)[1]
        )
        chart = build_labelled_chart(variable, extent)
        chart["marks"][:0], chart["legend"] = bars, legend
        return [chart]

    def fallback(self) -> str:
        sets = render_sets(self.workbench, self.variable.name)
        return fallbacks.render_page(self, sets, render_linear_terms(self.system))

    def _get_set(self, variable: str, name: str) -> FuzzySet:
        sets = self.system.variable(variable).sets
        return sets[check_choice(name, sets, f"set of {variable!r}")]

    @action
    def open_set(self, variable: str, name: str | None = None) -> None:
        """Show a variable, with one of its sets selected."""
        self.workbench.point_at(variable, name)

    @action
    def set_zoom(self, variable: str, limits: Range | None) -> None:
        """Show the axis of `variable` between `limits`, or all of it for None."""
        target = self.system.variable(variable)
        if limits is not None:
            low, high = (check_finite(limit, "A limit") for limit in limits)
            if not low < high:
                raise ValueError(f"limits must be in ascending order; got {limits!r}.")
            limits = low, high
        self._zooms[self._get_zoom_key(target)] = self._get_zooms(target)[0], limits
        self.refresh_state()

    @action
    def preview_sets(self, variable: str, sets: list[tuple[str, SetState]]) -> None:
        """Score `sets` during a drag, without adding a history step."""
        shapes = {name: read_set_state(state) for name, state in sets}
        self.workbench.preview(self.system.with_sets(variable, shapes))

    @action
    def cancel_preview(self) -> None:
        """Discard the preview of a cancelled drag."""
        self.workbench.preview(None)

    @action
    def commit_sets(self, variable: str, sets: list[tuple[str, SetState]]) -> None:
        """Apply `sets` as one history step."""
        try:
            shapes = {name: read_set_state(state) for name, state in sets}
            self.workbench.change_sets(variable, shapes)
        except Exception:
            self.cancel_preview()
            raise

    @action
    def add_set(self, variable: str) -> None:
        """Add a set where `variable` has the lowest membership, and select it."""
        name, fuzzy_set = set_conversion.create_set(self.system.variable(variable))
        self.workbench.change_sets(variable, {name: fuzzy_set})
        self.open_set(variable, name)

    @action
    def rename_set(self, variable: str, name: str, new_name: str) -> None:
        """Rename a set, in the rules too."""
        self.workbench.rename_set(variable, name, new_name)
        self.open_set(variable, new_name)

    @action
    def remove_set(self, variable: str, name: str) -> None:
        """Remove a set that no rule uses."""
        self.workbench.remove_set(variable, name)

    @action
    def lock_set(self, variable: str, name: str, locked: bool) -> None:
        """Lock or unlock a set."""
        self.workbench.lock_set(variable, name, locked)

    @action
    def change_shape(self, variable: str, name: str, kind: str) -> None:
        """Convert a set to the shape `kind`, approximating its membership function."""
        if kind == LINEAR_OPTION[0]:
            return linear_terms.convert_to_term(self.workbench, variable, name)
        span = self.system.variable(variable).range
        converted = set_conversion.convert_shape(self._get_set(variable, name), kind, span)
        self.workbench.change_sets(variable, {name: converted})

    @action
    def change_type(self, variable: str, name: str, kind: str) -> None:
        """Make a set "type-1", "interval" or "general"."""
        converted = set_conversion.convert_type(self._get_set(variable, name), kind)
        self.workbench.change_sets(variable, {name: converted})

    @action
    def add_linear_term(self, variable: str) -> None:
        """Add a named linear term to a Sugeno output, and show the page that lists it."""
        linear_terms.add_term(self.workbench, variable)
        last_index = len(self.system.outputs[variable].functions) - 1
        self.set_term_pages(last_index // linear_terms.ROWS_PER_PAGE, self._term_pages[1])

    @action
    def set_coefficient(
        self, variable: str, name: str, is_rule: bool, input_name: str | None, value: float
    ) -> None:
        """Set a coefficient, or the constant for None, of a term or of the formula in a rule."""
        linear_terms.set_coefficient(self.workbench, variable, name, is_rule, input_name, value)

    @action
    def set_term_pages(self, row_page: int, input_page: int) -> None:
        """Show other rows or inputs in the table of linear terms."""
        self._term_pages = operator.index(row_page), operator.index(input_page)
        self.refresh_state()
