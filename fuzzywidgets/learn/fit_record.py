"""What a call of `fit` received, so that a later refit can match it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ..core.arrays import Array


@dataclass(frozen=True, repr=False)
class FitRecord:
    """The data of one fit. Only the first two fields are pickled and compared. They hold no row.

    Attributes
    ----------
    digests : tuple of str
        One for the training table, then one for any validation table.
    argument_names : tuple of str
        The arguments of `fit` other than `X` and `y` that were not None.
    arguments : mapping
        Their values.
    row_hashes : tuple of arrays
        The hashes of each table's rows, as the fitted system encodes them.
    """

    digests: tuple[str, ...]
    argument_names: tuple[str, ...] = ()
    arguments: Mapping[str, Any] = field(default_factory=dict, compare=False)
    row_hashes: tuple[Array, ...] = field(default=(), compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return FitRecord, (self.digests, self.argument_names)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
