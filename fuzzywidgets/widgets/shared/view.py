"""The base classes of the widgets that show a workbench."""

import operator
from collections.abc import Sequence
from typing import Any, ClassVar, TypedDict, TypeVar

import traitlets

from ...core.number_format import format_count
from ...core.system import FuzzySystem
from ...workbench.recovery import Recovery, dismiss_recovery
from ...workbench.workbench import Workbench, WorkspaceArgument
from .colab import can_send_updates, is_colab
from .strip import build_strip_state
from .transport import encode
from .widget import Widget, action, describe_error

Item = TypeVar("Item")


class Pagination(TypedDict):
    page: int
    size: int
    total: int


def select_page(items: Sequence[Item], page: int, size: int) -> tuple[Sequence[Item], Pagination]:
    """Return the `items` on the existing page that is nearest to `page`, and its `Pagination`."""
    page = max(0, min(page, (len(items) - 1) // size))
    pagination = Pagination(page=page, size=size, total=len(items))
    return items[page * size : (page + 1) * size], pagination


class View(Widget):
    """A widget that observes a workbench. It takes the parameters of `Explorer`.

    Views of one `Workbench` are synchronized. Any other `model` gets a new workbench.
    """

    #: The workbench's topics that change this view's state.
    subscribed_topics: ClassVar[frozenset[str]] = frozenset({"system"})

    #: A line in the strip that says where the edited system is, shown after an edit.
    edit_remark = ""

    scores = traitlets.Any().tag(sync=True)

    def __init__(
        self,
        model: Any = None,
        X: Any = None,
        y: Any = None,
        *,
        train: tuple[Any, Any] | None = None,
        workspace: WorkspaceArgument = None,
        plant: Any = None,
        strip: bool = True,
    ) -> None:
        if not isinstance(model, Workbench):
            model = Workbench(model, X, y, train=train, workspace=workspace)
        elif any(argument is not None for argument in (X, y, train, workspace)):
            raise ValueError("X, y, train and workspace must be None when model is a Workbench.")
        if plant is not None:
            model.set_plant(plant)
        self.workbench = model
        self._is_visible = True
        self._is_stale = False
        self._deferred_topics: frozenset[str] = frozenset()
        with self.workbench.lock:
            self._update_polling()
            self._offers = self._find_offers() if strip else []
            self.scores = self._encode_strip() if strip else None
            self.initialize()
            super().__init__(self.workbench.lock)
            self.workbench.subscribe(self._on_workbench_change)

    def _find_offers(self) -> list[Recovery]:
        return [item for item in self.workbench.find_recoveries() if not item.is_dismissed]

    def _encode_strip(self) -> Any:
        return encode(build_strip_state(self.workbench, self._offers, self.edit_remark))

    def initialize(self) -> None:
        """Initialize attributes, after `workbench` is set and before the first state."""

    @property
    def system(self) -> FuzzySystem:
        """The current system, with every edit."""
        return self.workbench.system

    @property
    def has_edits(self) -> bool:
        return (
            len(self.workbench.history) > 1
            or self.workbench.job is not None
            or self.workbench.is_running("refit")
        )

    def set_visible(self, visible: bool) -> None:
        """Defer refreshes while not `visible`, and refresh a stale state once it is."""
        self._is_visible = visible
        self._send_deferred_changes()
        if visible and self._is_stale:
            self._is_stale = False
            self.refresh_state()

    def handle_change(self, topics: frozenset[str]) -> None:
        """Update the view's attributes for the changed `topics`, before it refreshes."""

    def _update_polling(self) -> None:
        jobs = (self.workbench.job, *self.workbench.tasks.values())
        self._is_polling = is_colab() and any(job and job.running for job in jobs)

    def _send_deferred_changes(self) -> None:
        with self.workbench.lock:
            if self._deferred_topics:
                self._on_workbench_change(frozenset())

    def _on_workbench_change(self, topics: frozenset[str]) -> None:
        self._deferred_topics |= topics
        if not can_send_updates():
            return
        topics, self._deferred_topics = self._deferred_topics, frozenset()
        try:
            self._update_polling()
            if "system" in topics:
                self.error = ""  # it was about another step
            if self._offers and "recoveries" in topics:
                self._offers = []  # any others remain in the History tab
            if self.scores and topics & {"scores", "workspace", "recoveries"}:
                self.scores = self._encode_strip()
            if "workspace" in topics:
                self._update_snapshot()
            self.handle_change(topics)
            if topics & self.subscribed_topics:
                self._is_stale = True
                self.set_visible(self._is_visible)
        except Exception as error:  # A failing view must not abort the edit or the other views.
            self.error = describe_error(error)

    @action
    def undo(self) -> None:
        """Undo the last edit."""
        self.workbench.undo()

    @action
    def redo(self) -> None:
        """Redo the last undone edit."""
        self.workbench.redo()

    @action
    def jump_to_step(self, index: int) -> None:
        """Make step `index` the current step."""
        self.workbench.jump(index)

    @action
    def dismiss_notice(self) -> None:
        """Hide the strip's notice about another step."""
        self.workbench.dismiss_notice()

    @action
    def restore_recovery(self, filename: str) -> None:
        """Add the steps of the recovery file `filename`, and go to its current one."""
        recoveries = {item.path.name: item for item in self.workbench.find_recoveries()}
        if filename not in recoveries:
            self.workbench.notify("recoveries")
            raise ValueError("Another view has restored or dismissed these edits.")
        self.workbench.restore(recoveries[filename])

    @action
    def dismiss_recoveries(self) -> None:
        """Stop offering the recovery files. The History tab still lists them."""
        for recovery in self._offers:
            dismiss_recovery(recovery)
        self.workbench.notify("recoveries")

    def close(self) -> None:
        """Close the view and unsubscribe from the workbench."""
        if self.comm is not None:
            self.workbench.unsubscribe(self._on_workbench_change)
        super().close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({format_count(len(self.system.rules), 'rule')})"


class PagedView(View):
    """A view with the state and the action that the browser's `Pager` needs."""

    page_size = 10
    page = 0

    def paginate(self, items: Sequence[Item]) -> tuple[Sequence[Item], Pagination]:
        """Return the `items` on the current page, and the props of `Pager`."""
        visible, pagination = select_page(items, self.page, self.page_size)
        self.page = pagination["page"]
        return visible, pagination

    @action
    def set_page(self, page: int) -> None:
        """Show another page."""
        self.page = operator.index(page)
        self.refresh_state()
