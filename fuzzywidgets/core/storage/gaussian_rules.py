"""Rules held as arrays: one Gaussian for each rule and input, and affine consequents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array, freeze_array
from ..checks import check_choice, check_finite, check_name
from ..data.encoding import PLAIN, Encoding, check_encoding
from ..immutable import FrozenDict, get_fields, set_fields
from ..membership import Gaussian
from ..membership.base import FuzzySet
from ..membership.type2 import IntervalSet
from ..rules import Affine, And, Equals, Is, Rule
from ..variables import Variable

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class GaussianRules:
    """The rules of a clustered TSK model, in the user's units.

    Parameters
    ----------
    names : sequence of str
        The inputs.
    ranges : (inputs, 2) array
    centers, sigmas : (rules, inputs) arrays
    coefficients : (rules, k, inputs + 1) array
        The constant comes first. k is 1 for a numeric output, else the number of classes.
    lower_sigmas : (rules, inputs) array, optional
        Makes the sets interval type-2, with `sigmas` as the upper bounds.
    floor : float
        The least degree of every Gaussian.
    weights, enabled, rule_names, set_names : one for each rule, optional
        A rule's sets have the same name in every input.
    clamp : bool, or one for each input
        Whether values outside an input's range count as its nearest end.
    encodings : mapping of str to Encoding, optional
        For the inputs that are dates, text or derived from another column.
    """

    names: Sequence[str]
    ranges: Array
    centers: Array
    sigmas: Array
    coefficients: Array
    _: KW_ONLY
    lower_sigmas: Array | None = None
    floor: float = 0.0
    weights: Any = None
    enabled: Any = None
    rule_names: Sequence[str] = ()
    set_names: Sequence[str] = ()
    clamp: Any = False
    encodings: Mapping[str, Encoding] = FrozenDict()

    def __post_init__(self) -> None:
        rule_count, input_count = len(self.centers), len(self.names)
        if not (rule_count and input_count):
            raise ValueError("GaussianRules requires at least one rule and one input.")
        k = np.shape(self.coefficients)[1] if np.ndim(self.coefficients) == 3 else 1
        set_fields(
            self,
            floor=check_finite(self.floor, "The floor"),
            weights=np.ones(rule_count) if self.weights is None else self.weights,
            enabled=np.ones(rule_count) if self.enabled is None else self.enabled,
            rule_names=self.rule_names or [f"R{i + 1}" for i in range(rule_count)],
            set_names=self.set_names or [f"cluster{i + 1}" for i in range(rule_count)],
            clamp=self.clamp if np.ndim(self.clamp) else np.full(input_count, self.clamp),
            encodings=FrozenDict({n: e for n, e in self.encodings.items() if e != PLAIN}),
        )
        known_names = set(self.names) if self.encodings else ()
        for name, encoding in self.encodings.items():
            check_encoding(encoding, check_choice(name, known_names, "input"), False)
        for field, length in {
            "names": input_count,
            "rule_names": rule_count,
            "set_names": rule_count,
        }.items():
            names = tuple(
                check_name(name, "an input, rule or set") for name in getattr(self, field)
            )
            if not len(set(names)) == len(names) == length:
                raise ValueError(f"{field} must be {length} different names.")
            set_fields(self, **{field: names})
        shapes = {"ranges": (input_count, 2), "coefficients": (rule_count, k, input_count + 1)}
        for field in ("centers", "sigmas", "lower_sigmas"):
            if getattr(self, field) is not None:
                shapes[field] = (rule_count, input_count)
        shapes |= {"weights": (rule_count,), "enabled": (rule_count,), "clamp": (input_count,)}
        for field, shape in shapes.items():
            dtype = bool if field in ("enabled", "clamp") else float
            array = freeze_array(getattr(self, field), dtype)
            if array.shape != shape or not np.isfinite(array).all():
                raise ValueError(f"{field} must be finite, with shape {shape}; got {array.shape}.")
            set_fields(self, **{field: array})
        constraints = {
            "low < high in every range": self.ranges[:, 0] < self.ranges[:, 1],
            "sigmas > 0": self.bounds[0] > 0,
            "lower sigmas <= upper sigmas": self.bounds[0] <= self.sigmas,
            "0 <= floor < 1": 0 <= self.floor < 1,
            "weights of at least 0": self.weights >= 0,
        }
        for constraint, is_satisfied in constraints.items():
            if not np.all(is_satisfied):
                raise ValueError(f"GaussianRules requires {constraint}.")

    @property
    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return get_fields(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, because pickle forgets that an array is read-only.
        return partial(GaussianRules, **self.parameters), ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GaussianRules) and all(
            np.array_equal(value, getattr(other, field))
            for field, value in self.parameters.items()
            if field != "rule_names"
        )

    @property
    def bounds(self) -> tuple[Array, ...]:
        """The sigmas of each bound: one array if type-1, else the lower and the upper."""
        return (self.sigmas,) if self.lower_sigmas is None else (self.lower_sigmas, self.sigmas)

    @cached_property
    def origin(self) -> Array:
        """A stored point to centre on, so that a large offset costs no precision."""
        return self.centers.mean(axis=0)

    @cached_property
    def _quadratic(self) -> tuple[Array, Array, Array, Array]:
        """Log-firing as a polynomial in the centred and scaled inputs, term by term."""
        scale = np.sort(self.sigmas, axis=0)[len(self.sigmas) // 2]  # a typical sigma
        centers = np.tile((self.centers - self.origin) / scale, (len(self.bounds), 1))
        precision = (scale / np.concatenate(self.bounds)) ** 2
        return 1 / scale, -0.5 * precision, precision * centers, -0.5 * (precision * centers**2)

    @cached_property
    def _constant(self) -> Array:
        return self._quadratic[3].sum(axis=1, keepdims=True)

    def log_firing(
        self, encoded: Array, rules: Sequence[int] | None = None, omitted: Sequence[int] = ()
    ) -> Array:
        """Return (bounds, rules, rows) log firing strengths; -inf in a row with a missing value.

        The conditions on the inputs with the indices `omitted` are left out.
        """
        selected = np.arange(len(self.centers)) if rules is None else np.asarray(rules, dtype=int)
        if self.floor:
            firing = np.array(
                [
                    self._compute_floored_log_firing(encoded, selected, sigmas, omitted)
                    for sigmas in self.bounds
                ]
            )
        else:
            inverse_scale, square, linear, constants = self._quadratic
            constant = (
                np.delete(constants, omitted, 1).sum(1, keepdims=True)
                if omitted
                else self._constant
            )
            if rules is not None:
                rows = np.arange(len(constant)).reshape(len(self.bounds), -1)[:, selected].ravel()
                square, linear, constant = square[rows], linear[rows], constant[rows]
            z = encoded - self.origin
            z *= inverse_scale
            if omitted:
                z[:, omitted] = 0
            z.clip(-1e100, 1e100, out=z)
            firing = linear @ z.T
            z *= z
            firing += square @ z.T
            firing += constant
        # Rounding can give values above 0, and fmax maps NaN to -inf.
        np.fmax(np.minimum(firing, 0, out=firing), -np.inf, out=firing)
        return firing.reshape(len(self.bounds), len(selected), len(encoded))

    def _compute_floored_log_firing(
        self, encoded: Array, rules: Array, sigmas: Array, omitted: Sequence[int]
    ) -> list[Array]:
        def fire_rule(rule: int) -> Array:
            z = (encoded - self.centers[rule]) / sigmas[rule]
            z[:, list(omitted)] = 0
            return self._compute_log_degrees(z).sum(axis=1)

        return list(map(fire_rule, rules))

    def _compute_log_degrees(self, z: Array) -> Array:
        return np.log(self.floor + (1 - self.floor) * np.exp(-0.5 * z * z))

    def build_variable(self, input_index: int) -> Variable:
        name, clamp = self.names[input_index], bool(self.clamp[input_index])
        columns = (tuple(array[:, input_index].tolist()) for array in (self.centers, *self.bounds))
        options = tuple(self.ranges[input_index]), clamp, self.encodings.get(name, PLAIN)
        return _build_variable(name, *options, tuple(self.set_names), self.floor, *columns)

    def build_rule(self, index: int, output: Variable) -> Rule:
        consequents = build_formulas(output, self.names, self.coefficients[index])
        antecedent = _build_antecedent(tuple(self.names), self.set_names[index])
        weight, enabled = self.weights[index], self.enabled[index]
        return Rule(antecedent, consequents, weight, enabled, name=self.rule_names[index])


def _create_validated(cls: type[T], **fields: Any) -> T:
    """Create a dataclass from `fields` that `GaussianRules` has checked, ten times faster."""
    instance = object.__new__(cls)
    instance.__dict__.update(fields)
    return instance


@lru_cache(maxsize=256)  # After each edit, the views ask for mostly the same variables.
def _build_variable(
    name: str,
    extent: tuple[float, float],
    clamp: bool,
    encoding: Encoding,
    set_names: tuple[str, ...],
    floor: float,
    centers: tuple[float, ...],
    *sigmas_by_bound: tuple[float, ...],
) -> Variable:
    def build_gaussian(center: float, sigma: float) -> Gaussian:
        return _create_validated(Gaussian, center=center, sigma=sigma, floor=floor)

    bounds = [map(build_gaussian, centers, sigmas) for sigmas in sigmas_by_bound]
    shapes: Iterable[FuzzySet] = bounds[0] if len(bounds) == 1 else map(IntervalSet, *bounds)
    sets = dict(zip(set_names, shapes, strict=True))
    return Variable(name, extent, sets, clamp=clamp, encoding=encoding)


@lru_cache(maxsize=64)  # An edit of the arrays changes no antecedent.
def _build_antecedent(input_names: tuple[str, ...], set_name: str) -> And:
    return And(*(_create_validated(Is, variable=n, set=set_name, hedges=()) for n in input_names))


def build_formulas(
    output: Variable, names: Sequence[str], coefficients: Array
) -> tuple[Equals, ...]:
    """Convert one rule's (1 or classes, inputs + 1) `coefficients` to consequents."""
    return tuple(
        Equals(output.name, Affine(row[0], dict(zip(names, row[1:], strict=True))), label)
        for label, row in zip(output.levels or [None], coefficients.tolist(), strict=True)
    )
