"""Lowering of the rules' antecedents to firing strengths."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ....core.membership import Gaussian
from ....core.operators import CO_NORMS, T_NORMS, Norm, apply_hedges
from ....core.rules import And, Expression, Is, Junction, Not
from ....core.storage.gaussian_rule_base import get_stored_arrays
from ....core.storage.gaussian_rules import GaussianRules
from ....core.system import FuzzySystem
from ..tracing import (
    LOG_ZERO,
    MAX_UNROLLED_STEPS,
    Operand,
    Symbol,
    apply_op,
    create_array,
    look_up,
    reduce_op,
    select,
    sum_loop,
    to_symbol,
    trace_formula,
)
from .inputs import LoweredInput


def join_degrees(name: str, norms: Mapping[str, Norm], degrees: Sequence[Symbol]) -> Symbol:
    """Join `degrees` by the norm `name`: from the left, but a long list as a balanced tree.

    Without any degrees the result is 0.
    """
    if len(degrees) > MAX_UNROLLED_STEPS and not isinstance(norms[name], np.ufunc):
        middle = len(degrees) // 2
        degrees = [join_degrees(name, norms, part) for part in (degrees[:middle], degrees[middle:])]
    result = degrees[0] if degrees else to_symbol(0)
    for degree in degrees[1:]:
        result = trace_formula(f"the operator {name!r}", norms[name], result, degree)
    return result


class FiringLowerer:
    """Lowers antecedents on `inputs`. The results are logarithms in a logarithmic system.

    In a chained system, a link is added to `inputs` before any rule that reads it is lowered. In a
    type-2 system, the results are the upper bounds, or with `is_lower` the lower ones.
    """

    def __init__(
        self, system: FuzzySystem, inputs: dict[str, LoweredInput], is_lower: bool = False
    ) -> None:
        self.system, self.inputs, self._is_lower = system, inputs, is_lower
        self._rule_base = (system.chain or system).rule_base
        self._conditions: dict[tuple[Is, bool, bool], Symbol] = {}
        self._rules: dict[int, Operand] = {}

    @cached_property
    def _lower_bound(self) -> "FiringLowerer":
        return FiringLowerer(self.system, self.inputs, is_lower=True)

    @property
    def bounds(self) -> list["FiringLowerer"]:
        """A lowerer for each bound of the system's firing, ending with this one."""
        return [self._lower_bound, self] if self.system.is_type2 else [self]

    def lower_rule(self, index: int) -> Operand:
        if index not in self._rules:
            arrays = get_stored_arrays(self._rule_base)
            lowered = self._lower_cluster(arrays, index) if arrays else self._lower_tree(index)
            self._rules[index] = lowered
        return self._rules[index]

    @cached_property
    def _values(self) -> Symbol:
        return create_array(lowered.value for lowered in self.inputs.values())

    @cached_property
    def _has_missing(self) -> Symbol:
        return reduce_op("or", (lowered.is_missing for lowered in self.inputs.values()))

    def _lower_cluster(self, arrays: GaussianRules, rule: int) -> Symbol:
        unit_gaussian = Gaussian(0, 1, arrays.floor)
        sigmas = arrays.bounds[0 if self._is_lower else -1][rule]

        def compute_log_degree(index: Symbol) -> Operand:
            offset = apply_op("lookup", self._values, index) - look_up(arrays.centers[rule], index)
            return unit_gaussian.evaluate_log(offset / look_up(sigmas, index))

        return select(self._has_missing, LOG_ZERO, sum_loop(len(self.inputs), compute_log_degree))

    def _lower_tree(self, index: int) -> Operand:
        system, rule = self.system, self._rule_base.rules[index]
        antecedent, and_, or_ = rule.antecedent, rule.and_ or system.and_, rule.or_ or system.or_
        if not system.logarithmic:
            return self._lower_expression(antecedent, and_, or_, False)
        is_product = isinstance(antecedent, And) and and_ == "product"
        factors = antecedent.terms if isinstance(antecedent, And) and is_product else [antecedent]
        logs = (
            self._lower_condition(factor, False, True)
            if isinstance(factor, Is) and not factor.hedges
            else np.log(self._lower_expression(factor, and_, or_, False))
            for factor in factors
        )
        return reduce_op("add", logs)

    def _lower_expression(
        self, expression: Expression, and_: str, or_: str, is_negated: bool
    ) -> Operand:
        if isinstance(expression, Is):
            return self._lower_condition(expression, is_negated, False)
        if isinstance(expression, Not):
            return 1 - self._lower_expression(expression.term, and_, or_, not is_negated)
        assert isinstance(expression, Junction)
        terms = [self._lower_expression(term, and_, or_, is_negated) for term in expression.terms]
        if not terms:
            return to_symbol(1)
        is_and = isinstance(expression, And)
        return join_degrees(and_, T_NORMS, terms) if is_and else join_degrees(or_, CO_NORMS, terms)

    def _lower_condition(self, condition: Is, is_negated: bool, is_log: bool) -> Symbol:
        key = condition, is_negated, is_log
        if key not in self._conditions:
            self._conditions[key] = self._trace_condition(*key)
        return self._conditions[key]

    def _trace_condition(self, condition: Is, is_negated: bool, is_log: bool) -> Symbol:
        variable = self._rule_base.inputs[condition.variable]
        value, is_missing = self.inputs[condition.variable]
        if variable.is_missing_term(condition.set):  # hedges change neither 0 nor 1
            return select(is_missing, 0, LOG_ZERO) if is_log else is_missing.astype(float)
        lower, upper = variable.sets[condition.set].bounds
        shapes = [lower, upper] if self._is_lower != is_negated else [upper]  # NOT swaps the bounds
        if lower.is_below_by_parameters(upper):
            del shapes[1:]

        def evaluate_condition(x: Any) -> Any:
            degree = reduce(
                np.minimum, (s.evaluate_log(x) if is_log else s.evaluate(x) for s in shapes)
            )
            return apply_hedges(degree, condition.hedges)

        description = f"the set {condition.set!r} of {variable.name!r}"
        degree = trace_formula(description, evaluate_condition, value)
        # A missing value takes the degree that minimizes the rule's firing strength.
        return select(is_missing, LOG_ZERO if is_log else is_negated, degree)
