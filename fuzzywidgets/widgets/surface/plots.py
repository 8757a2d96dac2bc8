"""A slice of a system as a curve, a heat map, decision regions or a 3-D surface."""

from collections.abc import Iterator

import numpy as np

from ...analysis.dataset import sample_row_indices
from ...analysis.evaluation import Evaluation
from ...analysis.slices import OutputSlice, find_true_runs
from ...core.arrays import Array
from ...core.number_format import count_extra_digits, format_value
from ...plotting import charts, figures
from ...plotting.charts import GREY, HATCH, MAIN, ChartSpec, Mark, Range, format_ticks, pad_range
from ...plotting.palette import get_class_color

MAX_CLASSES = 12
_DOT_COLOR_COUNT = 16
_MAX_TITLE_LENGTHS = {"x": 26, "y": 22, "z": 16}  # at the initial camera position
_UNCOVERED_LEGEND = [("no rule fires", HATCH)]


class SlicePlotter:
    """Plots `output_slice`, with a sample of the rows of `evaluation` on top."""

    def __init__(self, output_slice: OutputSlice, evaluation: Evaluation | None) -> None:
        system, output, extents = output_slice.system, output_slice.output, output_slice.extents
        self._slice, self._title = output_slice, f"{output} over {' and '.join(extents)}"
        self._axes = [charts.make_variable_axis(system.inputs[n], extents[n]) for n in extents]
        self._classes = system.outputs[output].levels
        # The sampled rows: their coordinates, and their targets or else their predictions.
        self._coordinates: Array = np.empty((len(extents), 0))
        self._values = np.empty(0)
        if evaluation:
            data, columns = evaluation.data, [system.schema.indices[name] for name in extents]
            rows = sample_row_indices(len(data), charts.MAX_DOTS)
            self._coordinates = data.encoded[rows[:, None], columns].T
            for axis, name in enumerate(extents):
                if name in system.schema.levels:  # Jitter separates the rows of one level.
                    self._coordinates[axis] += 0.3 * _generate_jitter(len(rows), columns[axis])
            self._values = data.targets.get(output, evaluation.results[output].values)[rows]
            self._classes = data.classes.get(output, self._classes)

    def build_chart(self) -> ChartSpec:
        """Return a curve for one input, and a heat map or decision regions for two."""
        return self._build_curve() if len(self._axes) == 1 else self._build_heatmap()

    def _build_class_dots(self, y: Array) -> Iterator[Mark]:
        for code in np.unique(self._values).astype(int):
            mask, color = self._values == code, get_class_color(code) if code >= 0 else GREY
            yield charts.make_dots(self._coordinates[0, mask], y[mask], color)

    def _build_value_dots(self, extent: Range) -> Iterator[Mark]:
        levels = charts.quantize_values(self._values, extent, _DOT_COLOR_COUNT)
        for level, color in enumerate(charts.sample_colormap(_DOT_COLOR_COUNT)):
            x, y = self._coordinates[:, (levels == level) & np.isfinite(self._values)]
            ring = "#fff" if level < _DOT_COLOR_COUNT / 2 else "#24292f"  # contrasts with the fill
            if len(x):
                yield charts.make_dots(x, y, f"#{color[:3].tobytes().hex()}", ring=ring)

    def _make_value_axis(self, values: Array) -> charts.AxisSpec:
        low, high = pad_range(np.r_[values.ravel(), self._values], 0)
        extent = (low, high) if high - low > 1e-9 * abs(high) else pad_range([low], 0.5)
        return charts.make_axis(self._slice.output, extent)

    def _build_curve(self) -> ChartSpec:
        x, result = self._slice.sample_curve()
        marks, legend = [], []
        if result.output.levels:
            y_axis = charts.make_degree_axis("Probability")
            y_axis["range"] = -0.16 if len(self._values) else -0.02, 1.04
            curves = result.probabilities.T
            for code in np.sort(np.argsort(-curves.max(axis=1), kind="stable")[:MAX_CLASSES]):
                label = str(self._classes[code])
                marks.append(charts.make_line(x, curves[code], get_class_color(code), label=label))
            marks += self._build_class_dots(-0.085 + 0.045 * _generate_jitter(len(self._values)))
        else:
            y_values = [result.values, self._values]
            if (interval := self._slice.compute_interval(x)) is not None:
                low, high = np.where(result.covered, interval.T, np.nan)
                marks.append(charts.make_band(x, low, high, MAIN))
                legend.append(("Karnik-Mendel interval", f"{MAIN}55"))
                y_values += [low, high]
            marks.append(charts.make_dots(self._coordinates[0], self._values, GREY, opacity=0.6))
            marks.append(charts.make_line(x, result.values, MAIN, 2.5))
            y_axis = charts.make_axis(self._slice.output, pad_range(np.concatenate(y_values)))
        x_edges = np.r_[x[0], (x[1:] + x[:-1]) / 2, x[-1]]
        hatching = _build_hatching(result.covered[None], x_edges, np.array(y_axis["range"]))
        legend += _UNCOVERED_LEGEND * len(hatching)
        return charts.make_chart(self._title, self._axes[0], y_axis, hatching + marks, legend)

    def _build_heatmap(self) -> ChartSpec:
        x, y, result = self._slice.sample_grid()
        values, covered = self._slice.refine_grid(x, y, result)
        chart = charts.make_chart(self._title, self._axes[0], self._axes[1], [])
        if result.output.levels:
            colors = [get_class_color(code) for code in range(len(self._classes))]
            pixels = charts.parse_colors(colors, 84)[values.astype(int)]
            pixels[values < 0] = 0
            dots = self._build_class_dots(self._coordinates[1])
            chart["legend"] = list(zip(map(str, self._classes), colors, strict=True))[:MAX_CLASSES]
        else:
            axis = self._make_value_axis(values)
            pixels = charts.sample_colormap(256)[charts.quantize_values(values, axis["range"], 256)]
            pixels[np.isnan(values)] = 0
            dots = self._build_value_dots(axis["range"])
            chart["colorbar"] = charts.ColorbarSpec(**axis, colors=charts.COLORMAP)
        pixels[~covered, 3] //= 2
        x_edges = np.linspace(x[0], x[-1], values.shape[1] + 1)
        hatching = _build_hatching(covered, x_edges, np.linspace(y[0], y[-1], len(values) + 1))
        chart["legend"] += _UNCOVERED_LEGEND * len(hatching)
        return chart | {"marks": [charts.make_image(pixels), *hatching, *dots]}

    def build_3d_figure(self) -> figures.PlotlyFigure:
        """Return a plotly surface with gaps where no rule fires; for classes, of probability."""
        x, y, result = self._slice.sample_grid()
        levels = result.output.levels
        heights = result.probabilities.max(axis=1) if levels else result.values
        z = np.where(result.covered, heights, np.nan).reshape(len(y), len(x))
        z_axis = charts.make_axis("Probability", (0, 1)) if levels else self._make_value_axis(z)
        axes = dict(zip("xyz", [*self._axes, z_axis], strict=True))

        def shift_to_origin(*columns: Array) -> dict[str, Array]:
            return {key: columns[i] - _get_origin(axes[key]) for i, key in enumerate(axes)}

        stops = np.linspace(0, 1, len(charts.COLORMAP))
        surface: figures.PlotlyObject = {
            "type": "surface",
            **shift_to_origin(x, y, z),
            "colorscale": list(zip(stops, charts.COLORMAP, strict=True)),
            "showscale": False,
            "hovertemplate": "%{z:.4~g}<extra></extra>",
        }
        if _get_origin(z_axis):
            texts = [[format_value(value, z_axis["range"]) for value in row] for row in z.tolist()]
            surface |= {"text": texts, "hoverinfo": "text", "hovertemplate": ""}
        traces = [surface]
        if levels:
            ends = [(code + end, code) for code in range(len(levels)) for end in (0, 1)]
            surface["colorscale"] = [(end / len(levels), get_class_color(i)) for end, i in ends]
            surface["surfacecolor"] = result.values.reshape(z.shape) + 0.5
            surface |= {"cmin": 0, "cmax": len(levels)}
        elif len(self._values):
            points = shift_to_origin(*self._coordinates, self._values)
            style = {"mode": "markers", "marker": {"size": 2.5, "color": GREY}, "hoverinfo": "skip"}
            traces.append({"type": "scatter3d", **points, **style})
        scene = {
            **{f"{key}axis": _make_3d_axis(axes[key], _MAX_TITLE_LENGTHS[key]) for key in axes},
            "aspectmode": "manual",
            "aspectratio": {"x": 1.3, "y": 1.3, "z": 0.75},
            "camera": {"eye": {"x": -1.42, "y": -1.8, "z": 0.93}, "center": {"z": -0.27}},
        }
        # A constant uirevision preserves the camera position across updates.
        layout = figures.make_layout(height=400, scene=scene, uirevision=1)
        return {"data": traces, "layout": layout}


def _generate_jitter(count: int, seed: int = 0) -> Array:
    """Return `count` offsets in [-1, 1], from a seed that is unlikely to be the data's."""
    return np.random.default_rng([seed, count]).uniform(-1, 1, count)


def _build_hatching(covered: Array, x_edges: Array, y_edges: Array) -> list[Mark]:
    rows, starts, stops = find_true_runs(~covered)
    edges = x_edges[starts], x_edges[stops], y_edges[rows], y_edges[rows + 1]
    return [charts.make_boxes(*edges, HATCH)] if len(rows) else []


def _get_origin(axis: charts.AxisSpec) -> float:
    """Return the offset to subtract, since WebGL's float32 cannot resolve a narrow range."""
    return axis["range"][0] if count_extra_digits(axis["range"]) else 0.0


def _make_3d_axis(axis: charts.AxisSpec, max_length: int) -> figures.PlotlyObject:
    settings: figures.PlotlyObject = {
        "title": {
            "text": figures.escape_scene_label(axis["title"], max_length),
            "font": {"size": 12},
        },
        "gridcolor": "#8a8f98",
        "zeroline": False,
        "showspikes": False,
        "nticks": 6,
    }
    if axis["ticks"]:
        settings["tickvals"] = [value - _get_origin(axis) for value, _ in axis["ticks"]]
        settings["ticktext"] = [figures.escape_scene_label(text, 12) for _, text in axis["ticks"]]
    elif origin := _get_origin(axis):
        ticks = format_ticks(axis["range"], 4)
        settings["tickvals"] = [value - origin for value, _ in ticks]
        settings["ticktext"] = [text for _, text in ticks]
        # plotly leaves a fixed gap between an axis and its title.
        settings["tickfont"] = {"size": 12 if len(ticks[-1][1]) < 7 else 10}
    return settings
