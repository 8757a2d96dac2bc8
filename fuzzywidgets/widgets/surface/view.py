"""`Surface`: an output over one or two inputs."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from ...analysis.inputs import compute_extent, rank_inputs
from ...analysis.slices import OutputSlice
from ...analysis.table_columns import decode_input, format_input_value
from ...core.checks import check_choice
from ...plotting import charts
from ...plotting.figures import PlotlyFigure
from ...plotting.html import render_paragraph
from ...plotting.svg import render_chart
from ...workbench.workbench import WorkspaceArgument
from ..shared import fallbacks
from ..shared.points import InputState, OutputSelection, PointExplanation, PointView
from ..shared.widget import action
from .plots import SlicePlotter

MAX_SLIDERS = 6


class SurfacePlot(TypedDict, total=False):
    """Either a 2-D `chart` or a 3-D `figure`."""

    chart: charts.ChartSpec
    figure: PlotlyFigure


class SurfaceState(SurfacePlot):
    outputs: OutputSelection
    input_names: Sequence[str]
    axes: list[InputState]
    sliders: list[InputState]
    hidden_slider_count: int
    prediction: str
    plotted_row_count: int | None
    row_count: int | None
    has_targets: bool
    explanation: PointExplanation


class Surface(PointView):
    """An output as a curve, a heat map or decision regions, with the data on top.

    The other inputs are held on sliders. Hatching marks where no rule fires, and a click explains
    that point in every view.

    Parameters
    ----------
    model : Workbench, FuzzySystem, fitted estimator, Pipeline or search object
    X, y, train, workspace, strip
        As for `Explorer`.
    inputs : str or sequence of str, optional
        One or two inputs for the axes. By default, the two that the rules depend on most.
    output : str, optional
        By default, the first.
    """

    bundle_name = "surface"

    def __init__(
        self,
        model: Any,
        X: Any = None,
        y: Any = None,
        *,
        inputs: str | Sequence[str] | None = None,
        output: str | None = None,
        train: tuple[Any, Any] | None = None,
        workspace: WorkspaceArgument = None,
        strip: bool = True,
    ) -> None:
        self._initial_selection = inputs, output
        super().__init__(model, X, y, train=train, workspace=workspace, strip=strip)

    def initialize(self) -> None:
        inputs, output = self._initial_selection
        self._axes = [] if inputs is None else self._validate_axes(inputs)
        if output is not None:
            self._output = check_choice(output, self.system.outputs, "output")
        self._sliders: list[str] = []
        self._is_3d = False
        self._plot_cache: tuple[object, SurfacePlot] = None, {}

    def _validate_axes(self, names: str | Sequence[str]) -> list[str]:
        names = [names] if isinstance(names, str) else list(names)
        if len(names) not in (1, 2) or len(set(names)) < len(names):
            raise ValueError(f"inputs must be one name or two different names; got {names!r}.")
        return [check_choice(name, self.system.inputs, "input") for name in names]

    def _create_slice(self) -> OutputSlice:
        system, data = self.system, self.workbench.data
        if not (self._axes and all(name in system.inputs for name in self._axes)):
            # Prefer numeric inputs to categorical ones.
            ranked = sorted(rank_inputs(system)[:4], key=system.schema.levels.__contains__)
            self._axes = sorted(ranked[:2], key=system.schema.indices.__getitem__)
        extents = {name: compute_extent(system, system.inputs[name], data) for name in self._axes}
        return OutputSlice(system, self.output.name, self.workbench.point, extents)

    def _get_plot(self, output_slice: OutputSlice) -> SurfacePlot:
        """Return the cached plot, which is independent of the inputs on its axes."""
        indices = [self.system.schema.indices[name] for name in output_slice.extents]
        fixed = np.delete(output_slice.point, indices)
        is_3d = self._is_3d and len(output_slice.extents) == 2
        key = output_slice.output, list(output_slice.extents), fixed.tobytes(), is_3d
        if self._plot_cache[0] != key:
            plotter = SlicePlotter(output_slice, self.workbench.evaluation)
            if is_3d:
                self._plot_cache = key, {"figure": plotter.build_3d_figure()}
            else:
                self._plot_cache = key, {"chart": plotter.build_chart()}
        return self._plot_cache[1]

    def handle_change(self, topics: frozenset[str]) -> None:
        if "system" in topics:
            self._plot_cache = None, {}

    def _list_fixed_inputs(self) -> list[str]:
        system = self.system
        if len(system.inputs) <= MAX_SLIDERS + len(self._axes):
            self._sliders = list(system.inputs)
        elif set(self._sliders) != set(system.schema.names):
            self._sliders = rank_inputs(system)
        return [name for name in self._sliders if name not in self._axes]

    def compute_state(self) -> SurfaceState:
        output_slice, explanation = self._create_slice(), self._get_explanation()
        data = self.workbench.data
        fixed, explained = self._list_fixed_inputs(), explanation.outputs[output_slice.output]
        return {
            "outputs": self._get_output_selection(),
            **self._get_plot(output_slice),
            "input_names": self.system.schema.names,
            "axes": [self._get_input_state(name) for name in output_slice.extents],
            "sliders": [self._get_input_state(name) for name in fixed[:MAX_SLIDERS]],
            "hidden_slider_count": len(fixed[MAX_SLIDERS:]),
            "prediction": explained.text(explained.prediction) if explained.covered else "no rule",
            "plotted_row_count": min(len(data), charts.MAX_DOTS) if data else None,
            "row_count": len(data) if data else None,
            "has_targets": bool(data and output_slice.output in data.targets),
            "explanation": self._describe_explanation(explanation),
        }

    def fallback(self) -> str:
        system, output_slice, row = self.system, self._create_slice(), self.workbench.point[0]
        fixed = [
            f"{name} = {format_input_value(system, name, decode_input(system, name, row))}"
            for name in self._list_fixed_inputs()
        ]
        summary = ", ".join(fixed[:MAX_SLIDERS] + ["..."] * (len(fixed) > MAX_SLIDERS))
        chart = SlicePlotter(output_slice, self.workbench.evaluation).build_chart()
        caption = [render_paragraph(f"With {summary}")] if fixed else []
        return fallbacks.render_page(self, render_chart(chart, (520, 340)), *caption)

    @action
    def set_axes(self, names: Sequence[str]) -> None:
        """Put one or two inputs on the axes."""
        self._axes = self._validate_axes(names)
        self.refresh_state()

    @action
    def add_slider(self, name: str) -> None:
        """Move the input `name` to the first slider."""
        check_choice(name, self.system.inputs, "input")
        self._sliders = list(dict.fromkeys([name, *self._sliders]))
        self.refresh_state()

    @action
    def set_3d(self, enabled: bool = True) -> None:
        """Switch between the 3-D surface and the 2-D chart."""
        if enabled:
            self.require_bundle("plotly-3d")
        self._is_3d = bool(enabled)
        self.refresh_state()
