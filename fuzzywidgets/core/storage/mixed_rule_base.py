"""A large Gaussian rule base in which some inputs have sets of other shapes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..inference.antecedents import AntecedentEvaluator
from ..inference.context import InferenceContext
from ..inference.firing_program import FiringFunction, SetDegrees
from ..inference.quadrature import get_breakpoints, get_drawing_nodes
from ..membership import Gaussian
from ..membership.base import FuzzySet
from ..membership.type2 import IntervalSet
from ..rules import Is
from ..variables import Variable
from .gaussian_rule_base import GaussianRuleBase
from .gaussian_rules import GaussianRules
from .lazy import LazyMapping
from .rule_base import RuleBase


class MixedRuleBase(GaussianRuleBase):
    """Clusters whose sets on the inputs `overrides` are objects, and on all others arrays.

    On those inputs the arrays hold Gaussian approximations, which rank and summarize conditions
    but never fire.
    """

    def __init__(
        self, arrays: GaussianRules, output: Variable, overrides: Mapping[str, Variable]
    ) -> None:
        super().__init__(arrays, output)
        self.overrides = overrides
        self.inputs = LazyMapping(
            arrays.names, lambda i: overrides.get(arrays.names[i]) or arrays.build_variable(i)
        )

    def __reduce__(self) -> tuple[object, ...]:
        return MixedRuleBase, (self.arrays, self._output, self.overrides)

    @property
    def set_types(self) -> set[type[FuzzySet]]:
        others = {type(s) for variable in self.overrides.values() for s in variable.sets.values()}
        return super().set_types | others

    def get_breakpoints(self, name: str) -> Array:
        if name in self.overrides:
            return get_breakpoints(self.overrides[name])
        return super().get_breakpoints(name)

    def compile_antecedents(
        self, context: InferenceContext, indices: Sequence[int] | None = None
    ) -> FiringFunction:
        arrays, names = self.arrays, sorted(self.overrides)
        columns = [self.schema.indices[name] for name in names]
        set_names = arrays.set_names if indices is None else [arrays.set_names[i] for i in indices]

        def fire(encoded: Array, degrees: SetDegrees | None = None) -> Array:
            shape = len(context.alphas), context.bound_count, len(set_names), len(encoded)
            firing = np.broadcast_to(arrays.log_firing(encoded, indices, columns), shape).copy()
            evaluator = AntecedentEvaluator(context, encoded[:, columns], names)
            for rule, set_name in enumerate(set_names):
                for name in names:
                    firing[:, :, rule] += evaluator.evaluate_log(Is(name, set_name), "", "")
            return firing

        return fire

    def with_arrays(self, **changes: Any) -> GaussianRuleBase:
        return MixedRuleBase(replace(self.arrays, **changes), self._output, self.overrides)

    def select_inputs(self, names: Mapping[str, str], output: Variable) -> RuleBase | None:
        selected = super().select_inputs(names, output)
        assert selected is not None
        for old, new in names.items():
            if variable := self.overrides.get(old):
                encoding = selected.schema.get_encoding(new)
                selected = selected.with_input(replace(variable, name=new, encoding=encoding))
        return selected

    def without_rule(self, index: int) -> RuleBase:
        if len(self.rules) == 1:
            return super().without_rule(index)
        result, set_name = super().without_rule(index), self.arrays.set_names[index]
        for variable in self.overrides.values():
            sets = {name: s for name, s in variable.sets.items() if name != set_name}
            result = result.with_input(replace(variable, sets=sets))
        return result


def approximate_variable(variable: Variable, arrays: GaussianRules) -> Variable:
    """Return `variable` with the sets that `arrays` can hold, which depend on nothing else."""

    def approximate_set(fuzzy_set: FuzzySet) -> FuzzySet:
        shape = fuzzy_set.bounds[1]
        if isinstance(shape, Gaussian):
            center, sigma = shape.center, shape.sigma
        else:
            x = get_drawing_nodes([shape], variable.range)
            masses = shape(x) * np.gradient(x) + np.finfo(float).tiny
            center = np.average(x, weights=masses)
            sigma = max(np.average((x - center) ** 2, weights=masses) ** 0.5, np.ptp(x) / 1000)
        gaussian = Gaussian(center, sigma, arrays.floor)
        return gaussian if arrays.lower_sigmas is None else IntervalSet(gaussian, gaussian)

    sets = {name: approximate_set(variable.sets[name]) for name in arrays.set_names}
    return replace(variable, sets=sets)
