"""JavaScript bundles, each sent once per kernel."""

from functools import cache
from pathlib import Path

import anywidget
import ipywidgets
import traitlets

from .lifetime import is_closed

STATIC_DIRECTORY = Path(__file__).parents[1] / "static"


@cache
def read_bundle(name: str) -> str:
    """Return the JavaScript built from ``js/<name>``."""
    path = STATIC_DIRECTORY / f"{name}.js"
    if not path.exists():
        raise FileNotFoundError(f"{path} is not built. Run `npm ci && npm run build` in js/.")
    return path.read_text(encoding="utf-8")


def get_reference(widget: ipywidgets.Widget) -> str:
    """Return the string that the frontend resolves to `widget`."""
    return f"anywidget:{widget.model_id}"


class Bundle(anywidget.AnyWidget):
    """A widget that transfers the source of one JavaScript module.

    The source is not ``_esm``, so that the browser imports it only for a view that needs it.
    """

    _esm = traitlets.Unicode().tag(sync=True)
    source = traitlets.Unicode().tag(sync=True)

    def __init__(self, name: str) -> None:
        super().__init__(_esm=read_bundle("loader"), source=read_bundle(name))
        # Jupyter suspends the kernel's messages at this one until the loader has run. So a page's
        # first bundle disables the timeout of every later model. See js/loader/initialization.ts.
        self.send({})


_bundle_cache: dict[str, Bundle] = {}


def share_bundle(name: str) -> str:
    """Send a bundle unless the browser has it, and return its reference."""
    bundle = _bundle_cache.get(name)
    if bundle is None or is_closed(bundle):
        if bundle is not None:
            bundle.close()
        bundle = _bundle_cache[name] = Bundle(name)
    return get_reference(bundle)
