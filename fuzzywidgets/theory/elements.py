"""The elements of a finite universe, without the round-off of ``numpy.arange(0, 1, 0.1)``."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..core.arrays import to_python_scalar
from ..core.checks import check_ordered, format_list

_DECIMAL_DIGITS, _ROUND_OFF = 6, 1e-11  # both relative to a universe's magnitude


def get_magnitude(elements: Iterable[Any]) -> float:
    """Return the largest absolute value among the finite floats in `elements`, or 0."""
    return max((abs(x) for x in elements if isinstance(x, float) and math.isfinite(x)), default=0)


def remove_round_off(element: Any, magnitude: float) -> Any:
    """Return the short decimal that `element` equals up to round-off at `magnitude`, if any."""
    if not (isinstance(element, float) and magnitude):
        return element
    rounded = round(float(element), _DECIMAL_DIGITS - math.floor(math.log10(magnitude))) + 0.0
    return rounded if abs(rounded - element) <= _ROUND_OFF * magnitude else element


def _is_even_grid(elements: Sequence[Any]) -> bool:
    """Return whether `elements` are evenly spaced floats, further apart than round-off."""
    if len(elements) < 3 or not all(isinstance(x, float) and math.isfinite(x) for x in elements):
        return False
    steps = np.diff(elements)
    is_resolved = abs(steps[0]) > 100 * _ROUND_OFF * get_magnitude(elements)
    return bool(is_resolved and np.allclose(steps, steps[0], rtol=1e-6, atol=0))


def read_elements(elements: Iterable[Any] | None, count: int, label: str) -> tuple[Any, ...]:
    """Return `count` distinct `elements`; by default their indices."""
    check_ordered(elements, label)
    items = tuple(range(count) if elements is None else map(to_python_scalar, elements))
    if len(items) != count:
        raise ValueError(f"{label} has {len(items)} entries, but the degrees require {count}.")
    if repeated := [item for item, frequency in Counter(items).items() if frequency > 1]:
        raise ValueError(f"{label} must be distinct; got {format_list(repeated)} more than once.")
    if not _is_even_grid(items):
        return items
    magnitude = get_magnitude(items)
    return tuple(remove_round_off(item, magnitude) for item in items)


class ElementIndex:
    """Finds the index of an element in a universe."""

    def __init__(self, elements: Sequence[Any]) -> None:
        self._indices = {element: index for index, element in enumerate(elements)}
        self._magnitude = get_magnitude(elements)

    def find_index(self, element: Any) -> int | None:
        if element not in self._indices:
            element = remove_round_off(element, self._magnitude)
        return self._indices.get(element)
