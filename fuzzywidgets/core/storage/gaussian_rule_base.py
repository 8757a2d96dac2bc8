"""A rule base that is stored as `GaussianRules` arrays.

30 rules on 2,000 inputs would be 60,000 set objects, so sets and rules are built on demand. An edit
that the arrays cannot represent falls back to the base class, which returns expression trees, or
for other sets in a large rule base to `MixedRuleBase`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from ..arrays import Array
from ..data.encoding import Encoding
from ..data.schema import Schema
from ..immutable import FrozenDict, get_fields
from ..inference.context import InferenceContext
from ..inference.firing_program import FiringFunction
from ..membership import Gaussian
from ..membership.base import FuzzySet
from ..membership.type2 import IntervalSet
from ..rules import Consequent, Equals, Is, Not, Rule
from ..variables import Variable
from .gaussian_rules import GaussianRules
from .lazy import LazyMapping, LazySequence
from .rule_base import Cluster, RuleBase

# With fewer inputs, NumPy's loops along a row are too short to be efficient.
_MAX_COLUMN_MAJOR_INPUTS = 48
# Up to this many conditions, an edit of expression trees takes a few milliseconds.
MAX_TREE_CONDITIONS = 500


class GaussianRuleBase(RuleBase):
    """Clusters whose consequents are formulas for the one `output`."""

    #: The inputs whose sets `arrays` only approximates.
    overrides: Mapping[str, Variable] = FrozenDict()

    def __init__(self, arrays: GaussianRules, output: Variable) -> None:
        rules = LazySequence(len(arrays.centers), partial(arrays.build_rule, output=output))
        super().__init__(LazyMapping(arrays.names, arrays.build_variable), rules)
        self.arrays, self._output = arrays, output
        self.ranges, self.condition_count = arrays.ranges, arrays.centers.size
        self.names, self.weights = tuple(arrays.rule_names), arrays.weights
        self.enabled = arrays.enabled
        self.memory_order = "C" if len(arrays.names) > _MAX_COLUMN_MAJOR_INPUTS else "F"
        self.clusters = list(
            map(Cluster, arrays.set_names, arrays.centers, arrays.sigmas, arrays.coefficients)
        )

    def __eq__(self, other: object) -> bool:
        if isinstance(other, GaussianRuleBase):
            return self.arrays == other.arrays and self.overrides == other.overrides
        return super().__eq__(other)

    def __reduce__(self) -> tuple[object, ...]:
        return GaussianRuleBase, (self.arrays, self._output)

    @property
    def partitioned_inputs(self) -> Iterable[Variable]:
        return ()

    @cached_property
    def schema(self) -> Schema:
        return Schema(tuple(self.arrays.names), {}, self.arrays.encodings)

    @property
    def clamped(self) -> Array:
        return self.arrays.clamp

    def find_used_inputs(self) -> set[str]:
        return set(self.arrays.names)

    @property
    def origin(self) -> Array:
        return self.arrays.origin

    @property
    def set_types(self) -> set[type[FuzzySet]]:
        return {Gaussian if self.arrays.lower_sigmas is None else IntervalSet}

    @property
    def set_count(self) -> int:
        return self.condition_count

    def get_breakpoints(self, name: str) -> Array:
        return self.ranges[self.schema.indices[name]]

    def compute_input_usage(self) -> Array:
        arrays = self.arrays
        separation = np.mean(((arrays.centers - self.origin) / arrays.sigmas) ** 2, axis=0) ** 0.5
        slopes = np.abs(arrays.coefficients[:, :, 1:] * arrays.sigmas[:, None]).mean(axis=(0, 1))
        return separation / (separation.max() or 1) + slopes / (slopes.max() or 1)

    @property
    def coefficients(self) -> Array:
        return self.arrays.coefficients

    def get_consequents(self, output: str) -> tuple[Array, list[Consequent]]:
        return np.arange(len(self.rules)), []

    def get_literals(self, index: int, names: Sequence[str] | None = None) -> list[Is | Not]:
        return [Is(n, self.clusters[index].name) for n in (self.inputs if names is None else names)]

    def get_structure(self, index: int) -> tuple[int, str]:
        return len(self.inputs), "AND"

    def find_set_users(self, variable: str, set_name: str) -> list[str]:
        pairs = zip(self.names, self.arrays.set_names, strict=True)
        return [rule for rule, name in pairs if name == set_name and variable in self.inputs]

    def compile_antecedents(
        self, context: InferenceContext, indices: Sequence[int] | None = None
    ) -> FiringFunction:
        return lambda encoded, degrees=None: self.arrays.log_firing(encoded, indices)[None]

    @property
    def firing_cost(self) -> int:
        return self.condition_count if self.arrays.floor else 0  # otherwise one matrix product

    def get_block_size(self, cached_rows: int, elements_per_degree: int) -> int:
        return cached_rows

    def with_arrays(self, **changes: Any) -> GaussianRuleBase:
        return GaussianRuleBase(replace(self.arrays, **changes), self._output)

    def with_input(self, variable: Variable) -> RuleBase:
        from .mixed_rule_base import MixedRuleBase, approximate_variable  # a subclass

        overrides = {name: v for name, v in self.overrides.items() if name != variable.name}
        if not (changes := self._write_input(variable)):
            if not self._can_override(variable):
                return super().with_input(variable)
            overrides[variable.name] = variable
            changes = self._write_input(approximate_variable(variable, self.arrays))
        arrays = replace(self.arrays, **changes)
        if overrides:
            return MixedRuleBase(arrays, self._output, FrozenDict(overrides))
        return GaussianRuleBase(arrays, self._output)

    def _can_override(self, variable: Variable) -> bool:
        is_large = self.condition_count > MAX_TREE_CONDITIONS
        has_all_sets = not variable.levels and variable.sets.keys() >= set(self.arrays.set_names)
        has_other_arrays = len(self.overrides.keys() | {variable.name}) < len(self.inputs)
        return is_large and variable.name in self.inputs and has_all_sets and has_other_arrays

    def _write_input(self, variable: Variable) -> dict[str, Any]:
        """Return copies of the arrays that include `variable`; empty if they cannot hold it."""
        arrays, column = self.arrays, self.schema.indices.get(variable.name)
        if column is None or tuple(variable.sets) != arrays.set_names:
            return {}
        sigma_fields = ("lower_sigmas", "sigmas")[-len(arrays.bounds) :]
        changes = {
            f: getattr(arrays, f).copy() for f in ("ranges", "clamp", "centers", *sigma_fields)
        }
        changes["ranges"][column], changes["clamp"][column] = variable.range, variable.clamp
        changes["encodings"] = {**arrays.encodings, variable.name: variable.encoding}
        for rule, fuzzy_set in enumerate(variable.sets.values()):
            shapes = fuzzy_set.bounds if type(fuzzy_set) is IntervalSet else [fuzzy_set]
            gaussians = [s for s in shapes if isinstance(s, Gaussian) and s.floor == arrays.floor]
            has_same_bounds = len(gaussians) == len(shapes) == len(sigma_fields)
            if not has_same_bounds or gaussians[0].center != gaussians[-1].center:
                return {}
            changes["centers"][rule, column] = gaussians[0].center
            for field, gaussian in zip(sigma_fields, gaussians, strict=True):
                changes[field][rule, column] = gaussian.sigma
        return changes

    def select_inputs(self, names: Mapping[str, str], output: Variable) -> RuleBase | None:
        arrays, schema = self.arrays, self.schema
        columns = [schema.indices[name] for name in names]

        def rename_column(encoding: Encoding) -> Encoding:
            column = encoding.column
            if column and column in names and schema.get_encoding(column).column in (None, column):
                return replace(encoding, column=names[column])
            return encoding

        arrays = replace(
            arrays,
            names=list(names.values()),
            ranges=arrays.ranges[columns],
            clamp=arrays.clamp[columns],
            centers=arrays.centers[:, columns],
            sigmas=arrays.sigmas[:, columns],
            lower_sigmas=None if arrays.lower_sigmas is None else arrays.lower_sigmas[:, columns],
            coefficients=arrays.coefficients[:, :, [0, *(column + 1 for column in columns)]],
            encodings={
                names[k]: rename_column(e) for k, e in arrays.encodings.items() if k in names
            },
        )
        return GaussianRuleBase(arrays, output)

    def with_output(self, old: Variable, new: Variable) -> RuleBase:
        before, after = get_fields(old), get_fields(new)
        if all(before[f] == after[f] for f in ("name", "kind", "levels", "defuzzifier", "hedged")):
            return self
        return self.with_rules(self.rules)

    def with_rule(self, index: int, rule: Rule) -> RuleBase:
        formulas = [c for c in rule.consequents if type(c) is Equals]
        expected = [(self._output.name, label) for label in self._output.levels or [None]]
        if (
            (rule.and_ or rule.or_)
            or rule.antecedent != self.rules[index].antecedent
            or len(formulas) < len(rule.consequents)
            or [(formula.variable, formula.label) for formula in formulas] != expected
            or any(f.function.coefficients.keys() - self.inputs for f in formulas)
        ):
            return super().with_rule(index, rule)
        changes = {
            f: getattr(self.arrays, f).copy() for f in ("coefficients", "weights", "enabled")
        }
        changes["weights"][index], changes["enabled"][index] = rule.weight, rule.enabled
        changes["coefficients"][index] = [
            [f.function.constant, *(f.function.coefficients.get(n, 0) for n in self.inputs)]
            for f in formulas
        ]
        return self.with_arrays(**changes)

    def without_rule(self, index: int) -> RuleBase:
        if len(self.rules) == 1:
            return super().without_rule(index)
        changes: dict[str, Any] = {}
        for field, value in self.arrays.parameters.items():
            if field in ("rule_names", "set_names"):
                changes[field] = value[:index] + value[index + 1 :]
            elif isinstance(value, np.ndarray) and field not in ("ranges", "clamp"):
                changes[field] = np.delete(value, index, axis=0)
        return self.with_arrays(**changes)

    def with_weights(self, weights: Sequence[float], enabled: Sequence[bool]) -> RuleBase:
        return self.with_arrays(weights=weights, enabled=enabled)


def get_stored_arrays(rule_base: RuleBase) -> GaussianRules | None:
    """Return the arrays behind `rule_base`, if they hold all of its sets."""
    is_stored = isinstance(rule_base, GaussianRuleBase) and not rule_base.overrides
    return cast(GaussianRuleBase, rule_base).arrays if is_stored else None
