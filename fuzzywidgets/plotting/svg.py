"""The SVG renderer of chart specifications. All text is escaped."""

import base64
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.number_format import format_value, truncate_text
from .charts import (
    COLORMAP,
    GRID,
    HATCH,
    INK,
    ChartSpec,
    Mark,
    Range,
    Ticks,
    format_ticks,
    make_line,
)

MUTED = "#737b85"
CHAR_WIDTH, _DIGIT_WIDTH = 6.6, 7.6  # in pixels
_HATCH_PATTERN = Markup(
    '<pattern id="hatch" width="7" height="7" patternUnits="userSpaceOnUse" '
    'patternTransform="rotate(45)"><path d="M0 0V7" stroke="{}" stroke-width="2"/></pattern>'
).format(MUTED)


class SvgCanvas:
    """An SVG document with a movable plot area. Marks use data units, and text uses pixels."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._elements: list[Markup] = []
        self.set_plot_area((0, 1), (0, 1), (0, width, height, 0))

    def set_plot_area(self, x_range: Range, y_range: Range, edges: tuple[int, ...]) -> None:
        """Map the data ranges to `edges`: the left, right, bottom and top, in pixels."""
        self.x_range, self.y_range = x_range, y_range
        self.left, self.right, self.bottom, self.top = edges

    def scale_x(self, x: ArrayLike) -> Any:
        return np.interp(np.asarray(x, float), self.x_range, (self.left, self.right))

    def scale_y(self, y: ArrayLike) -> Any:
        return np.interp(np.asarray(y, float), self.y_range, (self.bottom, self.top))

    def _add_element(self, tag: str, text: str = "", /, **attributes: Any) -> None:
        pairs = ((key.replace("_", "-"), value) for key, value in attributes.items())
        markup = Markup("").join(Markup(' {}="{}"').format(*pair) for pair in pairs)
        text = "".join(c if c.isprintable() else " " for c in text)  # XML has no control codes
        self._elements.append(Markup("<{0}{1}>{2}</{0}>").format(tag, markup, text))

    def _resolve_color(self, color: str) -> str:
        if color == HATCH and _HATCH_PATTERN not in self._elements:
            self._elements.append(_HATCH_PATTERN)
        return "url(#hatch)" if color == HATCH else color

    def _format_points(self, x: Array, y: Array) -> str:
        points = zip(self.scale_x(x), self.scale_y(y), strict=True)
        return " ".join(f"{left:.1f},{top:.1f}" for left, top in points)

    def draw_text(
        self, x: float, y: float, text: str, color: str = INK, anchor: str = "middle", **style: Any
    ) -> None:
        style |= {"fill": color, "text_anchor": anchor}
        self._add_element("text", text, x=f"{x:.0f}", y=f"{y:.0f}", **style)

    def draw_legend(self, entries: Iterable[tuple[str, str]]) -> None:
        """Draw as many (label, color) `entries` as fit on one line above the plot area."""
        left: float = self.left
        for label, color in entries:
            if left + 14 + CHAR_WIDTH * len(label) > self.width:
                break
            self._add_element("circle", cx=left + 4, cy=13, r=4, fill=self._resolve_color(color))
            self.draw_text(left + 12, 17, label, anchor="start")
            left += 26 + CHAR_WIDTH * len(label)

    def draw_mark(self, mark: Mark) -> None:
        if mark["kind"] == "image":
            box = {"x": self.left, "y": self.top}
            box |= {"width": self.right - self.left, "height": self.bottom - self.top}
            self._add_element("image", href=mark["source"], preserveAspectRatio="none", **box)
            return
        color = self._resolve_color(mark["color"])
        style: dict[str, Any]
        if mark["kind"] == "line":
            style = {"stroke_width": mark["width"], "stroke_dasharray": mark["dash"] or "none"}
            for x, y in _split_at_nan(mark["x"], mark["y"]):
                points = self._format_points(x, y)
                self._add_element("polyline", points=points, fill="none", stroke=color, **style)
        elif mark["kind"] == "band":
            for x, low, high in _split_at_nan(mark["x"], mark["low"], mark["high"]):
                points = self._format_points(np.r_[x, x[::-1]], np.r_[high, low[::-1]])
                self._add_element("polygon", points=points, fill=color, opacity=mark["opacity"])
        elif mark["kind"] == "boxes":
            edges = np.r_[
                self.scale_x([mark["x"], mark["right"]]), self.scale_y([mark["y"], mark["top"]])
            ]
            path = "".join(f"M{a:.1f} {c:.1f}H{b:.1f}V{d:.1f}H{a:.1f}Z" for a, b, c, d in edges.T)
            self._add_element("path", d=path, fill=color, opacity=mark["opacity"])
        else:
            x, y, diameter = mark["x"], mark["y"], 2 * mark["radius"]
            inside = (x == x.clip(*self.x_range)) & (y == y.clip(*self.y_range))
            centers = zip(self.scale_x(x[inside]), self.scale_y(y[inside]), strict=True)
            path = "".join(f"M{left:.0f} {top:.0f}h.1" for left, top in centers)
            style = {"d": path, "stroke_linecap": "round", "opacity": mark["opacity"]}
            if mark["opacity"] == 1:
                ring = mark["ring"] or "#fff"
                self._add_element("path", stroke=ring, stroke_width=diameter + 1.5, **style)
            self._add_element("path", stroke=color, stroke_width=diameter, **style)

    def render_inline(self, description: str, style: str = "") -> Markup:
        """Return an <svg> element, which inherits the page's colours unless `style` sets them."""
        return Markup(
            '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" font-size="12" '
            'viewBox="0 0 {0} {1}" font-family="system-ui,sans-serif" role="img" aria-label="{2}" '
            'class="tex2jax_ignore mathjax_ignore" style="{3}">{4}</svg>'
        ).format(self.width, self.height, description, style, Markup("").join(self._elements))

    def render_image(self, description: str) -> Markup:
        """Return an <img> element, since GitHub and untrusted notebooks remove an inline <svg>."""
        svg = self.render_inline("", "color:#24292f;background:#fff")
        image = Markup('<img src="data:image/svg+xml;base64,{}" width="{}" alt="{}"> ')
        return image.format(base64.b64encode(svg.encode()).decode(), self.width, description)


def _split_at_nan(*columns: Array) -> Iterator[list[Array]]:
    is_finite = np.isfinite(columns).all(axis=0)
    boundaries = np.flatnonzero(np.diff(is_finite, prepend=False, append=False))
    for start, stop in boundaries.reshape(-1, 2):
        yield [column[start:stop] for column in columns]


def _measure_labels(ticks: Ticks) -> float:
    return _DIGIT_WIDTH * max((len(label) for _, label in ticks), default=0)


def _draw_axes(canvas: SvgCanvas, chart: ChartSpec, top: int) -> None:
    x, y = chart["x"], chart["y"]
    y_ticks = format_ticks(y["range"], 4) if y["ticks"] is None else y["ticks"]
    y_ticks = [(value, truncate_text(label, 14)) for value, label in y_ticks]
    left = (32 if y["title"] else 12) + max(24, int(_measure_labels(y_ticks)))
    right, bottom = canvas.width - 16, canvas.height - 42
    canvas.set_plot_area(x["range"], y["range"], (left, right, bottom, top))
    if x["ticks"] is None:
        capacity = (right - left) / (1.5 * _measure_labels(format_ticks(x["range"], 5)))
        x_ticks = format_ticks(x["range"], max(2, min(canvas.width // 60, int(capacity))))
    else:
        max_length = int((right - left) / CHAR_WIDTH / max(len(x["ticks"]), 1))
        x_ticks = [(value, truncate_text(label, max_length)) for value, label in x["ticks"]]
    for value, label in y_ticks:
        canvas.draw_mark(make_line(x["range"], value, GRID, 1))
        canvas.draw_text(left - 6, canvas.scale_y(value) + 4, label, MUTED, "end")
    for value, label in x_ticks:
        center = min(canvas.scale_x(value), canvas.width - _DIGIT_WIDTH * len(label) / 2 - 2)
        canvas.draw_text(center, bottom + 16, label, MUTED)
    x_title = truncate_text(x["title"], int((right - left) / CHAR_WIDTH))
    canvas.draw_text((left + right) / 2, canvas.height - 8, x_title)
    y_title = truncate_text(y["title"], 30)
    canvas.draw_text(-(top + bottom) / 2, 16, y_title, transform="rotate(-90)")


def draw_chart(chart: ChartSpec, size: tuple[int, int], top: int = 30) -> SvgCanvas:
    """Draw `chart` on a new canvas, with its legend, or else its title, in the `top` margin."""
    canvas, marks = SvgCanvas(*size), chart["marks"]
    _draw_axes(canvas, chart, top)
    for mark in marks:
        canvas.draw_mark(mark)
    legend = [(m["label"], m["color"]) for m in marks if m["kind"] == "line" and m["label"]]
    if colorbar := chart.get("colorbar"):
        low, high = (format_value(float(end), colorbar["range"]) for end in colorbar["range"])
        title = truncate_text(colorbar["title"], 16)
        legend += [(f"{title} {low}", COLORMAP[0]), (high, COLORMAP[-1])]
    if legend := legend + chart["legend"]:
        canvas.draw_legend((truncate_text(label, 24), color) for label, color in legend)
    else:
        canvas.draw_text(canvas.left, 17, truncate_text(chart["title"], 56), anchor="start")
    return canvas


def render_chart(chart: ChartSpec, size: tuple[int, int] = (440, 270)) -> Markup:
    """Return `chart` as an <img> element."""
    return draw_chart(chart, size).render_image(chart["title"])
