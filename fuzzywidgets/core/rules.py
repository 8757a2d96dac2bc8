"""Rules, and the expressions and consequents that they consist of."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

from .arrays import Array, to_python_scalar
from .checks import check_choice, check_finite, check_name
from .immutable import FrozenDict, set_fields
from .operators import CO_NORMS, HEDGES, T_NORMS, apply_hedges, negate

MAX_DEPTH = 64


class Expression:
    """Conditions joined by ``&``, ``|`` and ``~``."""

    depth = 0

    @property
    def conditions(self) -> tuple[Is, ...]:
        """Every condition in the expression, from left to right."""
        raise NotImplementedError

    def map(self, function: Callable[[Is], Is]) -> Expression:
        """Return the expression with `function` applied to each condition."""
        raise NotImplementedError

    def then(self, *consequents: Consequent, weight: float = 1.0) -> Rule:
        """Return the rule "IF this THEN `consequents`"."""
        return Rule(self, consequents, weight)

    def __and__(self, other: Expression) -> And:
        return And(self, other)

    def __or__(self, other: Expression) -> Or:
        return Or(self, other)

    def __invert__(self) -> Not:
        return Not(self)

    def __bool__(self) -> NoReturn:
        # Python's `a and b` would silently keep only one of the two conditions.
        raise TypeError("Join conditions with &, | and ~, not with and, or and not.")

    def __str__(self) -> str:
        from ..formats.text.writer import format_expression

        return format_expression(self)


def _compute_depth(operands: Sequence[Expression]) -> int:
    """Return the nesting depth of an operator on `operands`, which must allow nesting."""
    depth = 0
    for operand in operands:
        if type(operand) is Otherwise:
            raise ValueError("Otherwise() must be a rule's whole antecedent.")
        if operand.depth > depth:
            depth = operand.depth
    if depth >= MAX_DEPTH:
        raise ValueError(f"A rule may nest at most {MAX_DEPTH} levels deep.")
    return depth + 1


def _unwrap(term: Expression) -> Expression:
    if isinstance(term, Junction):
        return term.terms[0] if len(term.terms) == 1 else term
    if not isinstance(term, Expression):
        raise TypeError(
            f"Expected a condition such as service['poor']; got {term!r}. "
            "To write rules as text, use fw.parse."
        )
    return term


@dataclass(frozen=True, init=False)
class Is(Expression):
    """The condition "`variable` IS `hedges` `set`". ``variable["low"]`` is the short way to it."""

    variable: str
    set: str
    hedges: tuple[str, ...] = ()

    def __init__(self, variable: str, set: str, hedges: str | Sequence[str] = ()) -> None:
        names = [hedges] if isinstance(hedges, str) else hedges
        hedges = tuple(check_choice(name, HEDGES, "hedge") for name in names)
        set_fields(self, variable=variable, set=set, hedges=hedges)

    @property
    def conditions(self) -> tuple[Is, ...]:
        return (self,)

    def map(self, function: Callable[[Is], Is]) -> Is:
        return function(self)

    def hedged(self, *hedges: str) -> Is:
        """Return this condition with `hedges`, such as "very", in front of its set."""
        return replace(self, hedges=hedges + self.hedges)


@dataclass(frozen=True)
class Not(Expression):
    """One minus the degree of `term`."""

    term: Expression

    def __post_init__(self) -> None:
        term = _unwrap(self.term)
        set_fields(self, term=term, depth=_compute_depth([term]))

    @property
    def conditions(self) -> tuple[Is, ...]:
        return self.term.conditions

    def map(self, function: Callable[[Is], Is]) -> Not:
        return Not(self.term.map(function))


@dataclass(frozen=True, init=False, repr=False)
class Junction(Expression):
    """Terms joined by one operator."""

    terms: tuple[Expression, ...]

    def __init__(self, *terms: Expression) -> None:
        flat: list[Expression] = []
        for term in map(_unwrap, terms):
            # The operators are associative, so (a & b) & c is a & b & c.
            flat += term.terms if type(term) is type(self) else [term]
        if not flat and isinstance(self, Or):
            raise ValueError("Or requires at least one condition.")
        set_fields(self, terms=tuple(flat), depth=_compute_depth(flat))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.terms))})"

    @cached_property
    def conditions(self) -> tuple[Is, ...]:
        return tuple([condition for term in self.terms for condition in term.conditions])

    def map(self, function: Callable[[Is], Is]) -> Expression:
        return type(self)(*(term.map(function) for term in self.terms))


class And(Junction):
    """All of its terms, by the system's t-norm. With no terms it always holds."""


class Otherwise(And):
    """The antecedent of a vote output's fallback rule, written ``OTHERWISE``.

    It always has degree 1, so the rule's weight is the vote that another class must exceed.
    """

    def __init__(self) -> None:
        super().__init__()


class Or(Junction):
    """Any of its terms, by the system's co-norm."""


def get_unordered_key(expression: Expression) -> Hashable:
    """Return a key that is equal for expressions that differ only in the order of terms."""
    if isinstance(expression, Junction):
        return type(expression).__name__, frozenset(map(get_unordered_key, expression.terms))
    return (Not, get_unordered_key(expression.term)) if isinstance(expression, Not) else expression


def iterate_literals(expression: Expression) -> Iterator[Is | Not]:
    """Yield the conditions of `expression`, each with the NOT that directly precedes it."""
    if isinstance(expression, Junction):
        for term in expression.terms:
            yield from iterate_literals(term)
    elif isinstance(expression, Not) and not isinstance(expression.term, Is):
        yield from iterate_literals(expression.term)
    else:
        assert isinstance(expression, Is | Not)
        yield expression


@dataclass(frozen=True)
class Affine:
    """`constant` plus each variable times its entry in `coefficients`."""

    constant: float = 0.0
    coefficients: Mapping[str, float] = FrozenDict()

    def __post_init__(self) -> None:
        numbers = (
            (k, check_finite(v, "A coefficient")) for k, v in dict(self.coefficients).items()
        )
        set_fields(
            self,
            constant=check_finite(self.constant, "A consequent's constant"),
            coefficients=FrozenDict((name, value) for name, value in numbers if value),
        )


@dataclass(frozen=True, init=False)
class Equals:
    """A Sugeno consequent, "`variable` = `function`". With a `label`, that class's score."""

    variable: str
    function: Affine
    label: Any = None

    def __init__(self, variable: str, function: Affine | float, label: Any = None) -> None:
        affine = function if isinstance(function, Affine) else Affine(function)
        set_fields(self, variable=variable, function=affine, label=to_python_scalar(label))


class Points(Equals):
    """An additive consequent, "`variable` += `points`". With a `label`, to that class's score."""

    def __init__(self, variable: str, points: Affine | float, label: Any = None) -> None:
        super().__init__(variable, points, label)
        if self.function.coefficients:
            raise ValueError(f"The points for {variable!r} must be a number, not a formula.")

    @property
    def points(self) -> float:
        return self.function.constant

    def __repr__(self) -> str:
        return f"Points({self.variable!r}, {self.points!r}, {self.label!r})"


Consequent = Is | Not | Equals


def strip_negation(consequent: Consequent) -> Is | Equals:
    """Return the part of `consequent` that names the output, without any NOT."""
    inner = consequent.term if isinstance(consequent, Not) else consequent
    if not isinstance(inner, (Is, Equals)):
        raise ValueError(
            f"A consequent must be 'output IS [NOT] set' or Equals; got {consequent!r}."
        )
    return inner


def get_set_reference(literal: Consequent) -> Is:
    """Return the "variable IS set" inside a condition or a consequent that names a set."""
    inner = strip_negation(literal)
    assert isinstance(inner, Is)
    return inner


def has_modifiers(consequent: Consequent) -> bool:
    return isinstance(consequent, Not) or (isinstance(consequent, Is) and bool(consequent.hedges))


def apply_modifiers(degrees: Array, literal: Consequent) -> Array:
    """Apply the hedges and the NOT of `literal` to `degrees`."""
    degrees = apply_hedges(degrees, get_set_reference(literal).hedges)
    return negate(degrees) if isinstance(literal, Not) else degrees


def format_set_label(literal: Consequent) -> str:
    """Return the words after "IS", such as "not very low"."""
    reference = get_set_reference(literal)
    return " ".join(["not"] * isinstance(literal, Not) + [*reference.hedges, reference.set])


@dataclass(frozen=True, init=False)
class Rule:
    """IF `antecedent` THEN `consequents`.

    Parameters
    ----------
    antecedent : Expression
        Conditions on inputs or, in a chained system, on other outputs.
    consequents : a consequent, or several
        ``output["set"]``, its negation, ``output.equals(...)`` or ``output.adds(...)``.
    weight : float
        At least 0, and usually at most 1. It multiplies the firing.
    enabled : bool
        A rule that is switched off stays in the system and never fires.
    and_, or_ : str, optional
        Operators for this rule alone, in place of the system's.
    name : str
        A handle that survives edits, for locks and views. A system names its unnamed rules R1,
        R2 and so on. Names take no part in equality.

    Attributes
    ----------
    subjects : tuple
        The consequents without their negations.
    """

    antecedent: Expression
    consequents: tuple[Consequent, ...]
    weight: float = 1.0
    enabled: bool = True
    and_: str | None = None
    or_: str | None = None
    name: str = field(default="", compare=False)
    subjects: tuple[Is | Equals, ...] = field(init=False, repr=False, compare=False)

    def __init__(
        self,
        antecedent: Expression,
        consequents: Consequent | Sequence[Consequent],
        weight: float = 1.0,
        enabled: bool = True,
        and_: str | None = None,
        or_: str | None = None,
        name: str = "",
    ) -> None:
        items = tuple(consequents) if isinstance(consequents, (list, tuple)) else (consequents,)
        set_fields(
            self,
            antecedent=_unwrap(antecedent),
            consequents=items,
            subjects=tuple(map(strip_negation, items)),  # which also validates each one
            weight=check_finite(weight, "A rule's weight"),
            enabled=bool(enabled),
            and_=None if and_ is None else check_choice(and_, T_NORMS, "AND operator"),
            or_=None if or_ is None else check_choice(or_, CO_NORMS, "OR operator"),
            name=check_name(name, "a rule"),
        )
        if not items:
            raise ValueError("A rule requires a consequent.")
        if self.weight < 0:
            raise ValueError(f"A rule's weight must be at least 0; got {weight}.")

    @property
    def conditions(self) -> tuple[Is, ...]:
        return self.antecedent.conditions

    def uses(self, variable: str, set_name: str) -> bool:
        """Return whether a condition or a consequent names that set."""
        return any(
            isinstance(part, Is) and part.variable == variable and part.set == set_name
            for part in (*self.conditions, *self.subjects)
        )

    def __str__(self) -> str:
        from ..formats.text.writer import format_rule

        return format_rule(self)
