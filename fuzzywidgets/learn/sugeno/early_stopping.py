"""Early stopping and progress reports for learners that train in epochs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from ...core.system import FuzzySystem
from ..base import Callback, Progress, run_callback

State = TypeVar("State")


@dataclass
class EarlyStopping(Generic[State]):
    """Record the `history` and `best_state` of a fit, and decide when it stops.

    A fit stops after `patience` consecutive epochs that reduce `best_loss` by at most the fraction
    `tol`, or when `callback` returns True. `build_system` converts a state for the callback.
    """

    epochs: int
    patience: int | None
    tol: float
    build_system: Callable[[State], FuzzySystem]
    callback: Callback | None = None

    def record_initial_state(self, state: State, loss: float, metric_names: list[str]) -> None:
        self.initial_state, self.initial_loss = self.best_state, self.best_loss = state, loss
        self.history: dict[str, list[float]] = {name: [] for name in metric_names}
        self.best_epoch = self._epoch = self._stalled_epochs = 0

    def record_epoch(self, state: State, loss: float, metrics: dict[str, float]) -> bool:
        """Record the result of an epoch, and return whether to stop."""
        self._epoch += 1
        for name, value in metrics.items():
            self.history[name].append(value)
        has_improved = loss < self.best_loss * (1 - self.tol)
        self._stalled_epochs = 0 if has_improved else self._stalled_epochs + 1
        if loss < self.best_loss:
            self.best_state, self.best_loss, self.best_epoch = state, loss, self._epoch
        progress = Progress(self._epoch, self.epochs, metrics, partial(self.build_system, state))
        has_stalled = self.patience is not None and self._stalled_epochs >= self.patience
        return run_callback(self.callback, progress) or has_stalled
