"""Change notifications, and the decorator that serialises access to a workbench."""

import weakref
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

Listener = Callable[[frozenset[str]], None]
Method = TypeVar("Method", bound=Callable[..., Any])


def synchronized(method: Method) -> Method:
    """Decorate `method` so that it holds `self.lock` while it runs."""

    @wraps(method)
    def call_with_lock(self: Any, *args: Any, **kwargs: Any) -> Any:
        with self.lock:
            return method(self, *args, **kwargs)

    return cast(Method, call_with_lock)


class ListenerRegistry:
    """Weak references to bound methods, so that a subscription keeps no view alive."""

    def __init__(self) -> None:
        self._references: list[weakref.WeakMethod[Listener]] = []

    def add(self, listener: Listener) -> None:
        self.remove(listener)
        self._references.append(weakref.WeakMethod(listener))

    def remove(self, listener: Listener) -> None:
        """Remove `listener` and every dead reference."""
        self._references = [ref for ref in self._references if ref() not in (listener, None)]

    def publish(self, topics: Iterable[str]) -> None:
        for reference in list(self._references):
            if listener := reference():
                listener(frozenset(topics))

    def __len__(self) -> int:
        return len(self._references)
