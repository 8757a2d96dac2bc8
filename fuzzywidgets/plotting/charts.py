"""Chart specifications, which js/shared/chart.tsx and `svg` both render."""

from __future__ import annotations

import base64
import struct
import zlib
from collections.abc import Iterable
from typing import Literal, NotRequired, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.data.dates import format_date
from ..core.number_format import count_extra_digits
from ..core.variables import Variable
from .palette import get_class_color

Range = tuple[float, float]
Ticks = list[tuple[float, str]]  # (value, label)
INK, GREY, MAIN, GRID = "currentColor", "#8a8f98", get_class_color(0), "rgba(128,128,128,0.22)"
HATCH = "hatch"  # a fill pattern, used as a colour, for regions where no rule fires
MAX_DOTS = 600
# Lightness is monotonic, so the order is legible with colour blindness and in greyscale.
COLORMAP = ("#2d3184", "#2467a8", "#1a9aa6", "#69c28a", "#cfdf7a", "#fbf0b2")


class LineMark(TypedDict):
    kind: Literal["line"]
    x: Array
    y: Array
    color: str
    width: float
    dash: str
    label: str


class BandMark(TypedDict):
    kind: Literal["band"]
    x: Array
    low: Array
    high: Array
    color: str
    opacity: float


class DotsMark(TypedDict):
    kind: Literal["dots"]
    x: Array
    y: Array
    color: str
    radius: float
    opacity: float
    ring: str


class BoxesMark(TypedDict):
    kind: Literal["boxes"]
    x: Array
    right: Array
    y: Array
    top: Array
    color: str
    opacity: float


class ImageMark(TypedDict):
    kind: Literal["image"]
    source: str


Mark: TypeAlias = LineMark | BandMark | DotsMark | BoxesMark | ImageMark


class AxisSpec(TypedDict):
    title: str
    range: Range
    ticks: Ticks | None  # None lets the renderer choose


class ColorbarSpec(AxisSpec):
    colors: tuple[str, ...]


class ChartSpec(TypedDict):
    title: str
    x: AxisSpec
    y: AxisSpec
    marks: list[Mark]
    legend: list[tuple[str, str]]  # (label, color)
    colorbar: NotRequired[ColorbarSpec]


def compute_ticks(low: float, high: float, max_intervals: int) -> Array:
    """Return the multiples of a round step that divide [`low`, `high`] into `max_intervals`."""
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10((high - low) / max_intervals))
    step = steps[(high - low) / steps <= max_intervals * 1.001][0]
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


def format_ticks(extent: Range, max_intervals: int) -> Ticks:
    digits = min(6 + count_extra_digits(extent), 16)  # A 17th digit would be rounding error.
    return [(tick, f"{tick:.{digits}g}") for tick in compute_ticks(*extent, max_intervals)]


def format_date_ticks(extent: Range, max_intervals: int) -> Ticks:
    """Return ticks at whole years, months, days, hours or minutes of an `extent` in days."""
    low, high = extent
    spacing = (high - low) / max_intervals
    if spacing > 14:
        month_steps = np.r_[1, 2, 3, 6, np.outer(10 ** np.arange(7), [12, 24, 60]).ravel()]
        step = month_steps[30.5 * month_steps >= spacing][0]
        first, last = np.array(extent).astype("M8[D]").astype("M8[M]").astype(int)
        months = np.arange(first - (first + 12 * 1970) % step, last + 1, step)  # from year 0
        dates = months.astype("M8[M]").astype("M8[M]" if step < 12 else "M8[Y]")
        ticks = zip(dates.astype("M8[D]").astype(float).tolist(), map(str, dates), strict=True)
        return [(day, label) for day, label in ticks if low <= day <= high]
    steps = np.array([1, 5, 15, 60, 180, 360, 720, 1440, 2880, 7200, 20160]) / 1440
    step = steps[steps >= spacing][0]
    days = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
    labels = [format_date(day, 1) for day in days]
    # Within days, a label is the time, or the date at midnight.
    return [(day, label.split()[-1]) for day, label in zip(days, labels, strict=True)]


def pad_range(values: ArrayLike, fraction: float = 0.06) -> Range:
    """Return the range of the finite `values`, extended at each end by `fraction` of its width."""
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
    padding = fraction * ((high - low) or abs(high) or 1.0)
    return float(low - padding), float(high + padding)


def make_chart(
    title: str,
    x: AxisSpec,
    y: AxisSpec,
    marks: Iterable[Mark],
    legend: Iterable[tuple[str, str]] = (),
) -> ChartSpec:
    return ChartSpec(title=title, x=x, y=y, marks=list(marks), legend=list(legend))


def make_axis(title: str, extent: Range, ticks: Ticks | None = None) -> AxisSpec:
    return {"title": title, "range": extent, "ticks": ticks}


def make_degree_axis(title: str = "Degree") -> AxisSpec:
    return make_axis(title, (0, 1.04), [(0, "0"), (0.5, "0.5"), (1, "1")])


def make_integer_axis(title: str, low: float, high: float) -> AxisSpec:
    ticks = [(tick, f"{tick:,.0f}") for tick in compute_ticks(low, high, 5) if tick == round(tick)]
    return make_axis(title, pad_range([low, high], 0.03), ticks)


def make_log_axis(title: str, extent: Range) -> AxisSpec:
    """Return an axis for base-10 logarithms, with their powers of 10 as tick labels."""
    low, high = extent
    powers = 10.0 ** np.arange(np.floor(low), high, 1 + (high - low) // 6)
    values = np.outer(powers, [1, 3] if high - low < 2.5 else [1]).ravel()
    if high - low < 1:
        values = compute_ticks(10**low, 10**high, 4)
    inside = values[(values >= 10**low) & (values <= 10**high)]
    return make_axis(title, extent, [(np.log10(value), f"{value:,.6g}") for value in inside])


def make_variable_axis(variable: Variable, extent: Range) -> AxisSpec:
    levels = [(float(code), name) for code, name in enumerate(variable.sets)]
    ticks = levels[:: 1 + len(levels) // 13] if variable.levels else None
    unit = variable.encoding.unit
    if unit == "date":
        return make_axis(variable.name, extent, format_date_ticks(extent, 4))
    return make_axis(f"{variable.name} ({unit})" if unit else variable.name, extent, ticks)


def _broadcast_floats(*arrays: ArrayLike) -> tuple[Array, ...]:
    return np.broadcast_arrays(*(np.atleast_1d(np.asarray(array, float)) for array in arrays))


def make_line(
    x: ArrayLike, y: ArrayLike, color: str, width: float = 2, dash: str = "", label: str = ""
) -> Mark:
    """Return a polyline with gaps at NaN, and `label` at its right end."""
    x, y = _broadcast_floats(x, y)
    return LineMark(kind="line", x=x, y=y, color=color, width=width, dash=dash, label=label)


def make_band(
    x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str, opacity: float = 0.2
) -> Mark:
    x, low, high = _broadcast_floats(x, low, high)
    return BandMark(kind="band", x=x, low=low, high=high, color=color, opacity=opacity)


def make_dots(
    x: ArrayLike, y: ArrayLike, color: str, radius: float = 3, opacity: float = 1, ring: str = ""
) -> Mark:
    """Return a scatter mark. Opaque dots have a `ring`, by default in the background colour."""
    x, y = _broadcast_floats(x, y)
    return DotsMark(kind="dots", x=x, y=y, color=color, radius=radius, opacity=opacity, ring=ring)


def make_boxes(
    x: ArrayLike, right: ArrayLike, y: ArrayLike, top: ArrayLike, color: str, opacity: float = 1
) -> Mark:
    x, right, y, top = _broadcast_floats(x, right, y, top)
    return BoxesMark(kind="boxes", x=x, right=right, y=y, top=top, color=color, opacity=opacity)


def make_image(pixels: Array) -> Mark:
    """Encode (rows, columns, RGBA) `pixels` as a PNG that fills the plot area, row 0 lowest."""

    def encode_chunk(name: bytes, body: bytes) -> bytes:
        checksum = struct.pack(">I", zlib.crc32(name + body))
        return struct.pack(">I", len(body)) + name + body + checksum

    height, width, _ = pixels.shape
    scanlines = np.pad(pixels[::-1].reshape(height, -1), ((0, 0), (1, 0)))  # filter type 0
    png = (
        b"\x89PNG\r\n\x1a\n"
        + encode_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
        + encode_chunk(b"IDAT", zlib.compress(scanlines.tobytes(), 3))
        + encode_chunk(b"IEND", b"")
    )
    return {"kind": "image", "source": f"data:image/png;base64,{base64.b64encode(png).decode()}"}


def parse_colors(colors: Iterable[str], alpha: int = 255) -> Array:
    return np.array([[*bytes.fromhex(color[1:]), alpha] for color in colors], dtype=np.uint8)


def sample_colormap(count: int) -> Array:
    """Return `count` RGBA colours interpolated along `COLORMAP`."""
    stops, samples = parse_colors(COLORMAP), np.linspace(0, len(COLORMAP) - 1, count)
    channels = [np.interp(samples, np.arange(len(COLORMAP)), channel) for channel in stops.T]
    return np.column_stack(channels).round().astype(np.uint8)


def quantize_values(values: Array, extent: Range, count: int) -> Array:
    """Return the index of each value among `count` equally spaced levels of `extent`."""
    return np.nan_to_num(np.interp(values, extent, (0, count - 1))).round().astype(int)
