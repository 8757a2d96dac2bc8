"""Helpers for immutable objects."""

from dataclasses import fields
from functools import cache
from typing import Any, NoReturn, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class FrozenDict(dict[K, V]):
    """An immutable, hashable dict that systems can share."""

    def _reject_change(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("Systems are immutable: use an edit such as system.with_set(...).")

    __setitem__ = __delitem__ = __ior__ = _reject_change
    clear = pop = popitem = setdefault = update = _reject_change

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


def set_fields(instance: object, **values: Any) -> None:
    """Set attributes of a frozen dataclass during its initialization."""
    vars(instance).update(values)


@cache
def _get_field_names(cls: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(cls))


def get_fields(instance: Any) -> dict[str, Any]:
    """Return the field values of a dataclass by name, without copying them."""
    cls: type = type(instance)
    return {name: getattr(instance, name) for name in _get_field_names(cls)}
