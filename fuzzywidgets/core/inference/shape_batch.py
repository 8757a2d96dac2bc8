"""Many sets evaluated together, with one call for each formula.

On few rows a NumPy call costs more than its arithmetic, so this is several times faster than a
call for each set.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..membership.base import Formula, Scaled, Shape


def to_indexer(indices: Sequence[int]) -> slice | Array:
    """Return a slice for consecutive `indices`, which NumPy assigns to faster than an array."""
    first, count = indices[0], len(indices)
    if list(indices) == list(range(first, first + count)):
        return slice(first, first + count)
    return np.array(indices)


class ShapeBatch:
    """Shapes, each with the index of the input column that it reads."""

    def __init__(self, shapes: Sequence[Shape], columns: Sequence[int], log: bool = False) -> None:
        members: dict[Formula, list[tuple[int, tuple[float, ...]]]] = defaultdict(list)
        heights = np.ones((len(shapes), 1))
        for index, shape in enumerate(shapes):
            if isinstance(shape, Scaled):
                heights[index], shape = shape.height, shape.shape
            own_formula = shape.evaluate_log if log else shape.evaluate
            formula, arguments = shape.get_batch_formula(log) or (own_formula, ())
            members[formula].append((index, arguments))
        self._calls = []
        for formula, group in members.items():
            indices, table = zip(*group, strict=True)
            column_indices = np.array([columns[index] for index in indices])
            argument_columns = tuple(np.array(table).T[..., None].copy())
            self._calls.append((formula, to_indexer(indices), column_indices, argument_columns))
        self._scale = np.add if log else np.multiply
        self._heights = None if (heights == 1).all() else np.log(heights) if log else heights

    def fill_degrees(self, degrees: Array, columns: Array) -> None:
        """Write the (shapes, rows) degrees on (columns, rows) values."""
        for formula, targets, column_indices, arguments in self._calls:
            degrees[targets] = formula(columns.take(column_indices, 0), *arguments)
        if self._heights is not None:
            self._scale(degrees, self._heights, out=degrees)
