"""Parts of plotly figures, as dicts because plotly's validation is slow."""

import html
from typing import Any, TypedDict

from ..core.number_format import truncate_text

PlotlyObject = dict[str, Any]  # a trace, a layout or a part of one, in plotly's own schema


class PlotlyFigure(TypedDict):
    data: list[PlotlyObject]
    layout: PlotlyObject


def escape_label(text: object) -> str:
    """Escape `text` for a plotly label, which interprets tags, templates and TeX."""
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def escape_scene_label(text: str, max_length: int) -> str:
    """Truncate `text` to `max_length` and escape it for a 3-D scene.

    WebGL labels read a few tags but no entities, so an invisible character breaks up each tag.
    """
    return truncate_text(" ".join(text.split()), max_length).replace("<", "<\N{WORD JOINER}")


def make_layout(**settings: Any) -> PlotlyObject:
    """Return a layout with a transparent background, small margins and no legend."""
    return {
        "height": 300,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#24292f", "bordercolor": "#24292f", "font": {"color": "#fff"}},
        **settings,
    }
