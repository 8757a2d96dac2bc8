"""Converts the models of the search to fuzzy systems with named sets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...core.locks import Locks
from ...core.membership import Ramp, Trapezoid, Triangle
from ...core.membership.base import FuzzySet
from ...core.rules import And, Expression, Is, Or, Rule
from ...core.system import FuzzySystem
from ...core.validation import assign_rule_names
from ...core.variables import MISSING, Variable
from ..level_pruning import prune_levels
from .conditions import MAX_SETS, Antecedent, Condition, ConditionKind, is_given_rule
from .given_rules import GivenRules, create_consequents, replace_intercept, replace_points
from .search import RuleModel
from .set_names import locate_set, name_sets
from .table import TrainingTable


class SystemBuilder:
    """Builds systems from any subset of `antecedents`, with the same set and rule names in each.

    The rules of `start` come first, then the new ones in the order of `antecedents`.
    """

    def __init__(
        self,
        start: FuzzySystem,
        given: GivenRules,
        locks: Locks,
        table: TrainingTable,
        antecedents: Sequence[Antecedent],
    ) -> None:
        self._start, self._given, self._locks, self._table = start, given, locks, table
        self._variables = list(start.inputs.values())
        self._sets = [dict(variable.sets) for variable in self._variables]
        self._literals: dict[Condition, Expression] = {}
        learned = [rule for rule in antecedents if rule and not is_given_rule(rule)]
        shapes = sorted({c for rule in learned for c in rule if c.kind is ConditionKind.SHAPE})
        for column in {shape.column for shape in shapes}:
            values = np.sort(table.columns[column])
            self._add_sets(
                column, [s for s in shapes if s.column == column], values[~np.isnan(values)]
            )
        and_ = None if start.and_ == "product" else "product"
        placeholder = start.output.model_class.get_default_consequents(start.output)[0]
        rules = [
            Rule(And(*map(self._build_expression, r)), placeholder, and_=and_) for r in learned
        ]
        self._rules = assign_rule_names([*start.rules, *rules])
        self._indices = {rule: len(start.rules) + index for index, rule in enumerate(learned)}

    def build_system(self, model: RuleModel) -> FuzzySystem:
        """Return the system for `model`, with only the sets that are used or locked."""
        output, rules = self._start.output, {}
        for antecedent, points in zip(
            model.antecedents[1:], model.points.T[1:].tolist(), strict=True
        ):
            if is_given_rule(antecedent):
                index = int(antecedent[0].parameters[0])
                rule = self._rules[index]
                rules[index] = (
                    rule if self._given.is_locked[index] else replace_points(rule, output, points)
                )
            else:
                index = self._indices[antecedent]
                rules[index] = replace(
                    self._rules[index], consequents=tuple(create_consequents(output, points))
                )
        used = {(c.variable, c.set) for rule in rules.values() for c in rule.conditions}
        used.update(self._locks.sets)
        system = FuzzySystem(
            [
                _select_used_sets(*pair, used)
                for pair in zip(self._variables, self._sets, strict=True)
            ],
            replace_intercept(output, model.points[:, 0].tolist()),
            [rules[index] for index in sorted(rules)],
            **self._start.settings,
        )
        # A refit needs all levels of a constrained column, to tell which rules are monotonic.
        inputs = dict(prune_levels(system).inputs)
        for name, spec in zip(system.inputs, self._table.specs, strict=True):
            if spec.direction:
                inputs[name] = system.inputs[name]
        return system if inputs == system.inputs else system.replace(inputs=inputs)

    def _add_sets(self, column: int, conditions: list[Condition], sorted_values: Array) -> None:
        """Create and name the sets for the SHAPE `conditions` on one column."""
        variable = self._variables[column]
        free_count = MAX_SETS - len(variable.sets) - len({c.parameters for c in conditions})
        plain: dict[Condition, FuzzySet] = {}  # the conditions that get a set of their own
        for condition in conditions:
            opposite = condition.negate()
            if self._table.needs_negation(condition):
                plain.setdefault(opposite, _create_set(opposite))
            elif condition not in plain and (opposite not in plain or free_count > 0):
                free_count -= opposite in plain
                plain[condition] = _create_set(condition)
        names = name_sets(list(plain.values()), variable.sets, sorted_values)
        for condition, name in zip(plain, names, strict=True):
            self._literals[condition] = Is(variable.name, name)
            self._literals.setdefault(condition.negate(), ~Is(variable.name, name))
        sets = self._sets[column] | dict(zip(names, plain.values(), strict=True))
        self._sets[column] = dict(
            sorted(sets.items(), key=lambda s: locate_set(s[1], sorted_values))
        )

    def _build_expression(self, condition: Condition) -> Expression:
        if condition.kind is ConditionKind.SHAPE:
            return self._literals[condition]
        variable = self._variables[condition.column]
        set_names = list(variable.sets)  # levels and given sets are both indices into these
        names = [set_names[int(index)] for index in condition.parameters] or [MISSING]
        expression = Or(*(Is(variable.name, name) for name in names))
        return ~expression if condition.is_negated else expression


def _create_set(condition: Condition) -> FuzzySet:
    corners = condition.parameters
    if len(corners) == 2:
        return Ramp(*corners[:: -1 if condition.is_negated else 1])
    a, b, c, d = corners
    return Triangle(a, b, d) if b == c else Trapezoid(a, b, c, d)


def _select_used_sets(
    variable: Variable, sets: dict[str, FuzzySet], used: set[tuple[str, str]]
) -> Variable:
    """Return `variable` with those of `sets` whose (variable name, set name) is in `used`."""
    if variable.levels or not sets:
        return variable
    return replace(
        variable, sets={name: s for name, s in sets.items() if (variable.name, name) in used}
    )
