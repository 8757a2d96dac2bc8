"""Read-only containers that build each item on first access."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


class LazyMapping(Mapping[str, T]):
    """Maps each of `names` to ``build(index of the name)``."""

    def __init__(self, names: Sequence[str], build: Callable[[int], T]) -> None:
        self._indices = {name: index for index, name in enumerate(names)}
        self._build = cache(build)

    def __getitem__(self, name: str) -> T:
        return self._build(self._indices[name])

    def __contains__(self, name: object) -> bool:
        return name in self._indices

    def __iter__(self) -> Iterator[str]:
        return iter(self._indices)

    def __len__(self) -> int:
        return len(self._indices)

    def __repr__(self) -> str:
        return repr(dict(self))


class LazySequence(Sequence[T]):
    """Holds ``build(index)`` at each index below `length`."""

    def __init__(self, length: int, build: Callable[[int], T]) -> None:
        self._indices = range(length)
        self._build = cache(build)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(map(self._build, self._indices[index]))
        return self._build(self._indices[index])

    def __len__(self) -> int:
        return len(self._indices)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return repr(tuple(self))
