"""The static rendering of the inference diagram and its trace."""

import numpy as np
from markupsafe import Markup

from ...core.number_format import format_value, truncate_text
from ...plotting import charts
from ...plotting.html import render_paragraph, render_table
from ...plotting.svg import CHAR_WIDTH, MUTED, SvgCanvas
from ...plotting.waterfall import render_waterfall
from ..shared.points import InputState
from .cells import DiagramCell
from .state import InferenceDiagramState

_LEFT, _TOP, _WIDTH, _HEIGHT, _GAP = 68, 30, 140, 60, 14
_MAX_LABEL_LENGTH = int(_WIDTH / CHAR_WIDTH)


def render_diagram(state: InferenceDiagramState) -> Markup:
    inputs, rules, aggregate = state["inputs"], state["rules"], state["aggregate"]
    output_range, classes = state["output_range"], aggregate.get("classes", [])
    width = _LEFT + (len(inputs) + 1) * (_WIDTH + _GAP)
    canvas = SvgCanvas(width, _TOP + (len(rules) + 1) * _HEIGHT + 26)
    for column, heading in enumerate([*map(_format_heading, inputs), state["outputs"]["selected"]]):
        left, text = _LEFT + column * (_WIDTH + _GAP), truncate_text(heading, _MAX_LABEL_LENGTH)
        canvas.draw_text(left, 20, text, anchor="start", font_weight="600")
    for row, rule in enumerate(rules):
        name = truncate_text(rule["name"], 9)
        canvas.draw_text(8, _TOP + row * _HEIGHT + 40, name, anchor="start")
        for column, variable in enumerate(inputs):
            _draw_cell(canvas, row, column, variable["range"], rule["antecedent_cells"][column])
            if variable["value"] is not None:
                canvas.draw_mark(charts.make_line(variable["value"], [0, 1.04], charts.INK, 1))
        _draw_cell(canvas, row, len(inputs), output_range, rule["consequent_cell"])
    bar_height = 1 / max(len(classes), 1)
    bars = [
        charts.make_boxes(0, c["bar_fraction"], top - 0.85 * bar_height, top, c["color"])
        for c, top in zip(classes, np.arange(1, 0, -bar_height), strict=False)
    ]
    marks = bars or aggregate["marks"]
    result = DiagramCell(marks=marks, text=f"= {aggregate['prediction']}", bounds=None, unit="")
    _draw_cell(canvas, len(rules), len(inputs), (0, 1) if classes else output_range, result)
    if not classes:
        for end, anchor in zip(output_range, ("start", "end"), strict=True):
            text = format_value(float(end), output_range)
            canvas.draw_text(canvas.scale_x(end), canvas.bottom + 15, text, MUTED, anchor)
    steps = [
        [stage.title * (index == 0), *line]
        for stage in state["stages"]
        for index, line in enumerate(stage.lines)
    ]
    sentence, table = state["explanation"]["sentence"], render_table(["Step", "", ""], steps)
    waterfall = render_waterfall(state["explanation"]["waterfall"])
    return render_paragraph(sentence) + canvas.render_image(sentence) + waterfall + table


def _format_heading(variable: InputState) -> str:
    text = variable["text"]
    return f"{truncate_text(variable['name'], max(6, _MAX_LABEL_LENGTH - 3 - len(text)))} = {text}"


def _draw_cell(
    canvas: SvgCanvas, row: int, column: int, extent: charts.Range, cell: DiagramCell | None
) -> None:
    """Move the plot area to the grid cell (`row`, `column`), and draw `cell` in it."""
    left, bottom = _LEFT + column * (_WIDTH + _GAP), _TOP + (row + 1) * _HEIGHT
    canvas.set_plot_area(extent, (0, 1.04), (left, left + _WIDTH, bottom, bottom - _HEIGHT + 22))
    canvas.draw_mark(charts.make_line(extent, 0, charts.GRID, 1))
    if cell:
        for mark in cell["marks"]:
            canvas.draw_mark(mark)
        value = "\N{EN DASH}".join(dict.fromkeys(f"{end:z.2f}" for end in cell["bounds"] or ()))
        text = truncate_text(cell["text"], _MAX_LABEL_LENGTH - len(value))
        canvas.draw_text(left, canvas.top - 4, text, anchor="start", font_size=11)
        canvas.draw_text(canvas.right, canvas.top - 4, value, MUTED, "end", font_size=11)
