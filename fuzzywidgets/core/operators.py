"""T-norms, co-norms and hedges, by name."""

from collections.abc import Callable

import numpy as np

from .arrays import Array
from .registry import Registry

Norm = Callable[[Array, Array], Array]


def _compute_hamacher_product(a: Array, b: Array) -> Array:
    return a * b / np.maximum(a + b - a * b, np.finfo(float).tiny)


T_NORMS: Registry[Norm] = Registry(
    {
        "min": np.minimum,
        "product": np.multiply,
        "bounded-difference": lambda a, b: np.maximum(a + b - 1, 0.0),
        "drastic-product": lambda a, b: np.where(np.maximum(a, b) == 1, np.minimum(a, b), 0.0),
        "einstein-product": lambda a, b: a * b / (2 - a - b + a * b),
        "hamacher-product": _compute_hamacher_product,
        "nilpotent-min": lambda a, b: np.where(a + b > 1, np.minimum(a, b), 0.0),
    },
    "register_t_norm",
)

CO_NORMS: Registry[Norm] = Registry(
    {
        "max": np.maximum,
        "probor": lambda a, b: a + b * (1 - a),  # exactly 1 if either is, unlike a + b - a * b
        "bounded-sum": lambda a, b: np.minimum(a + b, 1.0),
        "drastic-sum": lambda a, b: np.where(np.minimum(a, b) == 0, np.maximum(a, b), 1.0),
        "einstein-sum": lambda a, b: (a + b) / (1 + a * b),
        "hamacher-sum": lambda a, b: 1 - _compute_hamacher_product(1 - a, 1 - b),
        "nilpotent-max": lambda a, b: np.where(a + b < 1, np.maximum(a, b), 1.0),
    },
    "register_co_norm",
)

AGGREGATIONS: Registry[Norm] = Registry({**CO_NORMS, "sum": np.add}, "register_co_norm")

# Every hedge rises from 0 to 1, so it keeps the bounds of an interval in order.
HEDGES: dict[str, Callable[[Array], Array]] = {
    "very": np.square,
    "somewhat": np.sqrt,
    "extremely": lambda a: a * a * a,
    "marginally": np.cbrt,
    "indeed": lambda a: np.where(a <= 0.5, 2 * a * a, 1 - 2 * (1 - a) ** 2),
    "seldom": lambda a: np.where(a <= 0.5, np.sqrt(a / 2), 1 - np.sqrt((1 - a) / 2)),
}


# Up to this many rows, the cost of a NumPy call outweighs that of copying its arguments.
SMALL_BATCH_SIZE = 256
_MIN_IN_PLACE_ROWS = 2000  # from here, a call for each entry costs less than gathering the entries


def make_in_place(norm: Norm) -> Callable[..., object]:
    """Wrap `norm` to broadcast its operands and take ``out``, as a ufunc does."""
    if isinstance(norm, np.ufunc):
        return norm
    return lambda a, b, out: np.copyto(out, norm(*np.broadcast_arrays(a, b)))


class GroupReducer:
    """Reduces each of several non-empty groups of entries to one entry."""

    def __init__(self, members: list[list[int]]) -> None:
        self._members = [np.array(group) for group in members]
        self._order = np.array([entry for group in members for entry in group], dtype=np.intp)
        self._starts = np.cumsum([0, *map(len, members)])[:-1]

    def reduce(self, ufunc: np.ufunc, values: Array, weights: Array | None = None) -> Array:
        """Reduce (..., entries, rows) `values`, times any (entries, 1) `weights`, by group."""
        if weights is not None:
            if values.shape[-1] >= _MIN_IN_PLACE_ROWS:
                return self._reduce_weighted(ufunc, values, weights[:, 0].tolist())
            values = values * weights
        if len(self._order) == len(self._starts):
            return values.take(self._order, -2)
        if values.shape[-1] <= 16:
            return ufunc.reduceat(values.take(self._order, axis=-2), self._starts, axis=-2)
        combined = np.empty((*values.shape[:-2], len(self._members), values.shape[-1]))
        for group, members in enumerate(self._members):
            target = combined[..., group, :]
            if values.shape[-1] < _MIN_IN_PLACE_ROWS or len(members) == 1:
                ufunc.reduce(values.take(members, -2), -2, out=target)
                continue
            partial_result = values[..., members[0], :]
            for member in members[1:].tolist():
                partial_result = ufunc(partial_result, values[..., member, :], out=target)
        return combined

    def _reduce_weighted(self, ufunc: np.ufunc, values: Array, weights: list[float]) -> Array:
        """Weight one entry at a time, so that the products stay in the CPU cache."""
        combined = np.empty((*values.shape[:-2], len(self._members), values.shape[-1]))
        for group, (first, *others) in enumerate(self._members):
            target = np.multiply(values[..., first, :], weights[first], out=combined[..., group, :])
            for member in others:
                ufunc(target, values[..., member, :] * weights[member], out=target)
        return combined


def apply_hedges(degrees: Array, hedges: tuple[str, ...]) -> Array:
    """Apply `hedges` from right to left, so the one nearest the set comes first."""
    for name in reversed(hedges):
        degrees = HEDGES[name](degrees)
    return degrees


def negate(degrees: Array) -> Array:
    """Return 1 - `degrees`. Type-2 degrees, (planes, bounds, ...), also swap their bounds."""
    return 1 - (degrees[:, ::-1] if degrees.ndim > 1 else degrees)
