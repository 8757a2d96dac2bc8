"""`RuleBase`: the interface to a system's inputs and rules, implemented on expression trees."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Array, freeze_array
from ..data.schema import Schema
from ..immutable import FrozenDict
from ..inference.context import InferenceContext
from ..inference.firing_program import FiringFunction, FiringProgram
from ..inference.quadrature import get_breakpoints
from ..membership.base import FuzzySet
from ..rules import (
    Consequent,
    Equals,
    Is,
    Junction,
    Not,
    Or,
    Rule,
    iterate_literals,
    strip_negation,
)
from ..variables import Variable


class Cluster(NamedTuple):
    """A rule that has a Gaussian of its own on every input, all called `name`."""

    name: str
    centers: Array  # (inputs,)
    sigmas: Array  # (inputs,)
    coefficients: Array  # (1 or classes, inputs + 1)


class RuleBase:
    """Input variables and named rules.

    Every member is defined through `inputs` and `rules`. A subclass with a more compact storage
    form builds those two lazily, and overrides the members that would build all of them.
    """

    #: The memory layout of encoded rows on which the rules fire fastest.
    memory_order: Literal["C", "F"] = "F"
    #: One entry for each rule if the rules are clusters; otherwise empty.
    clusters: Sequence[Cluster] = ()

    def __init__(self, inputs: Mapping[str, Variable], rules: Sequence[Rule]) -> None:
        self.inputs, self.rules = inputs, rules

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleBase) and (
            self.inputs == other.inputs and tuple(self.rules) == tuple(other.rules)
        )

    def __reduce__(self) -> tuple[object, ...]:
        return RuleBase, (self.inputs, self.rules)

    # Inputs

    @property
    def partitioned_inputs(self) -> Iterable[Variable]:
        """The inputs whose sets exist independently of the rules."""
        return self.inputs.values()

    @cached_property
    def schema(self) -> Schema:
        return Schema.from_variables(self.inputs.values())

    @property
    def clamped(self) -> Array:
        """The (inputs,) mask of inputs that are clamped to their range."""
        return np.array([variable.clamp for variable in self.inputs.values()])

    def find_used_inputs(self) -> set[str]:
        """Return the variables in any rule's conditions or formulas, enabled or not."""
        formulas = (c for rule in self.rules for c in rule.consequents if isinstance(c, Equals))
        names = {name for formula in formulas for name in formula.function.coefficients}
        return names | {condition.variable for rule in self.rules for condition in rule.conditions}

    @cached_property
    def ranges(self) -> Array:
        """The (inputs, 2) ranges."""
        return freeze_array([variable.range for variable in self.inputs.values()])

    @property
    def origin(self) -> Array:
        """The (inputs,) reference point from which the effect of an input is measured."""
        return self.ranges.mean(axis=1)

    @property
    def set_types(self) -> set[type[FuzzySet]]:
        return {type(s) for variable in self.inputs.values() for s in variable.sets.values()}

    @property
    def set_count(self) -> int:
        return sum(len(variable.sets) for variable in self.inputs.values())

    def get_range(self, name: str) -> tuple[float, float]:
        low, high = self.ranges[self.schema.indices[name]].tolist()
        return low, high

    def get_breakpoints(self, name: str) -> Array:
        """Return the values of an input between which no rule starts or stops firing."""
        return get_breakpoints(self.inputs[name])

    def compute_input_usage(self) -> Array:
        """Return for each input a relative measure of how much the rules depend on it."""
        counts = Counter(c.variable for rule in self.rules if rule.enabled for c in rule.conditions)
        return np.array([counts[name] for name in self.inputs])

    # Rules

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(rule.name for rule in self.rules)

    @cached_property
    def weights(self) -> Array:
        """The weight of each rule, enabled or not."""
        return freeze_array([rule.weight for rule in self.rules])

    @cached_property
    def enabled(self) -> Array:
        return freeze_array([rule.enabled for rule in self.rules], bool)

    @cached_property
    def condition_count(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @property
    def coefficients(self) -> Array | None:
        """The (rules, 1 or classes, inputs + 1) consequents, if they are stored as one array."""
        return None

    def get_consequents(self, output: str) -> tuple[Array, list[Consequent]]:
        """Return the rule index of each consequent on `output`, and those consequents.

        The list is empty if `coefficients` holds them.
        """
        entries = [
            (index, consequent)
            for index, rule in enumerate(self.rules)
            for consequent in rule.consequents
            if strip_negation(consequent).variable == output
        ]
        return np.array([index for index, _ in entries], dtype=int), [c for _, c in entries]

    def get_literals(self, index: int, names: Sequence[str] | None = None) -> list[Is | Not]:
        """Return a rule's conditions, each with its NOT: all, or those on the inputs `names`."""
        literals = iterate_literals(self.rules[index].antecedent)
        return [x for x in literals if names is None or x.conditions[0].variable in names]

    def get_structure(self, index: int) -> tuple[int, str]:
        """Return a rule's condition count, and its connective: "AND", "OR" or "nested"."""
        antecedent = self.rules[index].antecedent
        terms = antecedent.terms if isinstance(antecedent, Junction) else (antecedent,)
        connective = "OR" if isinstance(antecedent, Or) else "AND"
        is_flat = all(len(term.conditions) == 1 for term in terms)
        return len(antecedent.conditions), connective if is_flat else "nested"

    def find_set_users(self, variable: str, set_name: str) -> list[str]:
        """Return the names of the rules that use a set."""
        return [rule.name for rule in self.rules if rule.uses(variable, set_name)]

    # Firing

    def compile_antecedents(
        self, context: InferenceContext, indices: Sequence[int] | None = None
    ) -> FiringFunction:
        """Return a function from encoded rows to the firing array of all or some rules."""
        rules = self.rules if indices is None else (self.rules[index] for index in indices)
        return FiringProgram(context, rules).fire

    @property
    def firing_cost(self) -> int:
        """The array elements that firing one row computes per bound, besides the result."""
        return self.condition_count

    def get_block_size(self, cached_rows: int, elements_per_degree: int) -> int:
        """Return how many rows to fire at once, given that `cached_rows` fit in the CPU cache."""
        # Each condition costs a NumPy call, so blocks are longer, as far as memory allows.
        row_size = elements_per_degree * (self.condition_count + len(self.rules)) + 1
        return min(max(cached_rows, 2000), 10_000_000 // row_size)

    # Edits. Each returns a new rule base, which `FuzzySystem` validates.

    def with_rules(self, rules: Iterable[Rule]) -> RuleBase:
        return RuleBase(FrozenDict(self.inputs), tuple(rules))

    def with_input(self, variable: Variable) -> RuleBase:
        return RuleBase(FrozenDict({**self.inputs, variable.name: variable}), tuple(self.rules))

    def select_inputs(self, names: Mapping[str, str], output: Variable) -> RuleBase | None:
        """Keep the inputs `names`, in that order and renamed from key to value, for `output`.

        Return None if the storage form has no shortcut, so that each rule must be rewritten.
        """
        return None

    def with_output(self, old: Variable, new: Variable) -> RuleBase:
        """Return this rule base for a system in which the output `new` replaces `old`."""
        return self

    def with_rule(self, index: int, rule: Rule) -> RuleBase:
        renamed = replace(rule, name=self.names[index])
        return self.with_rules([*self.rules[:index], renamed, *self.rules[index + 1 :]])

    def without_rule(self, index: int) -> RuleBase:
        return self.with_rules([*self.rules[:index], *self.rules[index + 1 :]])

    def with_weights(self, weights: Sequence[float], enabled: Sequence[bool]) -> RuleBase:
        return self.with_rules(
            rule if (rule.weight, rule.enabled) == (w, on) else replace(rule, weight=w, enabled=on)
            for rule, w, on in zip(self.rules, weights, enabled, strict=True)
        )
