"""Computations without intermediate results, which run while a workbench stays editable."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from .background import start_task

if TYPE_CHECKING:
    from .base import WorkbenchBase

#: Runs without the workbench's lock, and returns a function that stores its result under the lock.
Computation = Callable[[], Callable[[], None]]


class WorkbenchTask:
    """Starts `compute` in the background, as ``workbench.tasks[topic]``.

    Listeners receive `topic` when it starts and when it ends.

    Attributes
    ----------
    running : bool
    error : str or None
        Why it failed, after `failure_text`.
    """

    def __init__(
        self, workbench: WorkbenchBase, topic: str, compute: Computation, failure_text: str
    ) -> None:
        self.running = True
        self.error: str | None = None
        with workbench.lock:
            if workbench.is_running(topic):
                raise ValueError("This is running already. Wait for it to end.")
            run = partial(self._run, workbench, topic, compute, failure_text)
            self._task = start_task(run, ("scipy", "scikit-learn"))
            workbench.tasks[topic] = self  # after the start, which can fail
            workbench.notify(topic)

    def _run(
        self, workbench: WorkbenchBase, topic: str, compute: Computation, failure_text: str
    ) -> None:
        try:
            store_result = compute()
            with workbench.lock:
                store_result()
        except Exception as error:  # A background thread's traceback is not displayed.
            self.error = f"{failure_text} {error}"
        finally:
            with workbench.lock:
                self.running = False
                workbench.notify(topic)

    def wait(self, timeout: float | None = None) -> None:
        """Block until the result is stored, or for `timeout` seconds."""
        self._task.join(timeout)
