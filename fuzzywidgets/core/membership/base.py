"""The base classes of fuzzy sets, and the scaled and categorical sets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..checks import check_finite
from ..immutable import get_fields, set_fields

Formula = Callable[..., Array]
BatchFormula = tuple[Formula, tuple[float, ...]]  # a formula, and its arguments after x


@dataclass(frozen=True)
class FuzzySet:
    """A membership function. Call it on numbers to get their degrees."""

    kind: ClassVar[str]

    @property
    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return get_fields(self)

    def __call__(self, x: ArrayLike) -> Any:
        """Return the degrees of `x`, 0 where it is missing. A type-2 set gives (lower, upper)."""
        raise NotImplementedError

    def compute_degrees(self, x: Array, alphas: Array) -> Array:
        """Return the degrees for inference: (rows,) if type-1, else (planes, 2 bounds, rows)."""
        raise NotImplementedError

    def compute_log_degrees(self, x: Array, alphas: Array) -> Array:
        """Return the logarithms of the degrees, which do not underflow in a long tail."""
        raise NotImplementedError

    @property
    def bounds(self) -> tuple["Shape", "Shape"]:
        """The lower and the upper bound; in a type-1 set, both are the set itself."""
        raise NotImplementedError

    def get_knots(self) -> tuple[float, ...]:
        """Return the x coordinates that split the function into smooth intervals."""
        raise NotImplementedError


@dataclass(frozen=True)
class Shape(FuzzySet):
    """A type-1 set: one degree for each value."""

    def __post_init__(self) -> None:
        for name, value in self.parameters.items():
            set_fields(self, **{name: check_finite(value, f"{type(self).__name__}'s {name}")})
        self._check_parameters()

    def _check_parameters(self) -> None:
        """Raise ValueError if the parameters are invalid for this shape."""

    def _require(self, condition: bool, constraint: str) -> None:
        if not condition:
            raise ValueError(f"{self!r} requires {constraint}.")

    def get_batch_formula(self, log: bool = False) -> BatchFormula | None:
        """Return a formula that broadcasts over its arguments, and this set's arguments."""
        return None

    def evaluate(self, x: Array) -> Array:
        batch = self.get_batch_formula()
        assert batch is not None, "a shape must override get_batch_formula or evaluate"
        return batch[0](x, *batch[1])

    def evaluate_log(self, x: Array) -> Array:
        batch = self.get_batch_formula(log=True)
        return batch[0](x, *batch[1]) if batch else np.log(self.evaluate(x))

    def __call__(self, x: ArrayLike) -> Any:
        values = np.asarray(x, dtype=float)
        with np.errstate(all="ignore"):
            degrees = self.evaluate(values.ravel()).reshape(values.shape)
        return np.where(np.isnan(values), 0.0, degrees + 0.0)[()]  # + 0.0 turns -0.0 to 0

    def compute_degrees(self, x: Array, alphas: Array) -> Array:
        return self.evaluate(x)

    def compute_log_degrees(self, x: Array, alphas: Array) -> Array:
        return self.evaluate_log(x)

    @property
    def bounds(self) -> tuple["Shape", "Shape"]:
        return self, self

    def get_knots(self) -> tuple[float, ...]:
        return tuple(self.parameters.values())

    def is_below_by_parameters(self, other: "Shape") -> bool:
        """Return whether the parameters alone prove that this shape never exceeds `other`."""
        return self == other

    def invert(self, degree: Array) -> Array:
        """Return the x at which a monotonic shape has `degree`."""
        raise ValueError(f"{self!r} is not monotonic, so it cannot be a Tsukamoto consequent.")

    def invert_bounded(self, degree: Array, extent: tuple[float, float]) -> Array:
        """Invert, but return an end of `extent` for a degree that is only an asymptote."""
        return self.invert(degree)


@dataclass(frozen=True)
class Scaled(Shape):
    """A shape whose degrees are multiplied by `height`, in (0, 1]."""

    kind = "scaled"
    shape: Shape
    height: float

    def __post_init__(self) -> None:
        set_fields(self, height=check_finite(self.height, "A set's height"))
        self._require(isinstance(self.shape, Shape), "a type-1 shape")
        self._require(not isinstance(self.shape, Scaled), "a shape that is not scaled already")
        self._require(0 < self.height <= 1, "0 < height <= 1")

    def evaluate(self, x: Array) -> Array:
        return self.height * self.shape.evaluate(x)

    def evaluate_log(self, x: Array) -> Array:
        return np.log(self.height) + self.shape.evaluate_log(x)

    def get_knots(self) -> tuple[float, ...]:
        return self.shape.get_knots()

    def is_below_by_parameters(self, other: Shape) -> bool:
        return self.shape.is_below_by_parameters(other)

    def invert(self, degree: Array) -> Array:
        return self.shape.invert(self._unscale(degree))

    def invert_bounded(self, degree: Array, extent: tuple[float, float]) -> Array:
        return self.shape.invert_bounded(self._unscale(degree), extent)

    def _unscale(self, degree: Array) -> Array:
        return np.minimum(degree / self.height, 1.0)


def compute_crisp_degrees(x: Array, value: float) -> Array:
    return (x == value).astype(float)


@dataclass(frozen=True)
class Missing(Shape):
    """The set of the built-in condition "x IS missing": 1 at NaN and 0 elsewhere."""

    kind = "missing"

    def evaluate(self, x: Array) -> Array:
        return np.isnan(x).astype(float)


@dataclass(frozen=True)
class Level(Shape):
    """One level of a categorical variable: 1 at its code and 0 elsewhere."""

    kind = "level"
    code: float

    def get_batch_formula(self, log: bool = False) -> BatchFormula | None:
        return None if log else (compute_crisp_degrees, (self.code,))
