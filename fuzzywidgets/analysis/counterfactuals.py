"""Counterfactuals: the smallest changes of one input that change a row's predicted class."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array, to_python_scalar
from ..core.outputs.result import OutputResult
from ..core.system import FuzzySystem
from .inputs import estimate_row_budget, rank_inputs
from .table_columns import TableColumn, list_table_columns

MAX_SEARCHED_INPUTS = 32
_REFINEMENT_ROUNDS, _SUBINTERVALS_PER_ROUND = 3, 16
_INPUT_BLOCK_SIZE = 128  # limits the memory for a system with many inputs


@dataclass(frozen=True)
class Counterfactual:
    """With `variable` at `new` instead of `old`, the class is `prediction`.

    `size` is the change as a fraction of the input's range, and 1 for a change of category or of a
    missing value. `covered` is False if the class is the output's default.
    """

    variable: str
    old: Any
    new: Any
    prediction: Any
    size: float
    covered: bool


def find_counterfactuals(
    system: FuzzySystem, point: Array, output: str, limit: int = 3
) -> list[Counterfactual]:
    """Return up to `limit` counterfactuals of `point`, at most one per input, smallest first.

    Each input is scanned on a grid over its range and at its sets' knots, and is made missing if a
    rule tests for that. `predict` verifies each result.
    A wide system is searched only on the inputs that reduce the class margin most.
    """
    search = _CounterfactualSearch(system, point, output)
    brackets = search.find_brackets(search.select_inputs())
    for _ in range(_REFINEMENT_ROUNDS):
        brackets = search.refine_brackets(brackets)
    results: dict[str, Counterfactual] = {}
    for bracket in sorted(brackets, key=lambda b: search.measure_change(b.name, b.outside)):
        is_needed = len(results) < limit and bracket.name not in results
        if is_needed and (result := search.verify_bracket(bracket)):
            results[bracket.name] = result
    by_column = {result.variable: result for result in results.values()}
    for result in search.find_column_changes() if len(results) < limit else ():
        by_column.setdefault(result.variable, result)
    return sorted(by_column.values(), key=lambda result: result.size)[:limit]


class _Bracket(NamedTuple):
    """Two values of input `name`: `inside` keeps the class, and `outside` changes it."""

    name: str
    inside: float
    outside: float


Sweep = tuple[str, Array]  # an input's name, and the values to substitute for it


class _CounterfactualSearch:
    def __init__(self, system: FuzzySystem, point: Array, output: str) -> None:
        self.system, self.point, self.output = system, point, output
        self.class_index = system.evaluate(point)[output].values[0]
        self.values = dict(zip(system.schema.names, point[0].tolist(), strict=True))

    def is_continuous(self, name: str) -> bool:
        is_missing = TableColumn(self.system, name).decode(self.point[0]) is None
        return name not in self.system.schema.levels and not is_missing

    def measure_change(self, name: str, value: float) -> float:
        low, high = self.system.inputs[name].range
        return abs(value - self.values[name]) / (high - low) if self.is_continuous(name) else 1.0

    def build_rows(self, sweeps: list[Sweep]) -> Array:
        """Return a copy of the point for each value of each sweep, with that value substituted."""
        indices = [self.system.schema.indices[name] for name, _ in sweeps]
        columns = np.repeat(indices, [len(values) for _, values in sweeps])
        rows = np.repeat(self.point, len(columns), axis=0)
        rows[np.arange(len(rows)), columns] = np.concatenate([values for _, values in sweeps])
        for (name, _), index in zip(sweeps, indices, strict=True):
            if indicator := TableColumn(self.system, name).missing_indicator:
                rows[columns == index, self.system.schema.indices[indicator]] = 0
        return rows

    def evaluate_sweeps(self, sweeps: list[Sweep]) -> OutputResult:
        return self.system.evaluate(self.build_rows(sweeps))[self.output]

    def detect_class_changes(self, sweeps: list[Sweep]) -> list[Array]:
        """Return, for each sweep, a mask of the values at which another class is predicted."""
        if not sweeps:
            return []
        predicted = self.evaluate_sweeps(sweeps).values
        offsets = np.cumsum([len(values) for _, values in sweeps])[:-1]
        return np.split((predicted != self.class_index) & (predicted >= 0), offsets)

    def select_inputs(self) -> list[str]:
        """Return the inputs to search: those with the smallest class margin at a range limit."""
        system = self.system
        is_wide, ranges = len(system.inputs) > MAX_SEARCHED_INPUTS, system.rule_base.ranges
        names = rank_inputs(system) if is_wide else list(system.inputs)
        names = [name for name in names if not system.schema.get_encoding(name).is_indicator]
        if len(names) <= MAX_SEARCHED_INPUTS:
            return names
        sweeps = [(name, ranges[system.schema.indices[name]]) for name in names]
        margins = []
        for start in range(0, len(sweeps), _INPUT_BLOCK_SIZE):
            scores = self.evaluate_sweeps(sweeps[start : start + _INPUT_BLOCK_SIZE]).scores
            assert scores is not None
            runner_up = np.delete(scores, self.class_index, axis=1).max(axis=1, initial=-np.inf)
            margins.append((scores[:, self.class_index] - runner_up).reshape(-1, 2).min(axis=1))
        order = np.argsort(np.concatenate(margins), kind="stable")
        return [names[index] for index in order[:MAX_SEARCHED_INPUTS]]

    def find_brackets(self, names: list[str]) -> list[_Bracket]:
        """Bracket the nearest class boundary on each side of each input's value."""
        grid_size = np.clip(estimate_row_budget(self.system) // (len(names) or 1), 24, 256)
        sweeps: list[Sweep] = []
        for name in names:
            variable, value = self.system.inputs[name], self.values[name]
            grid = self.system.rule_base.get_breakpoints(name)
            if not variable.levels:
                grid = np.union1d(grid, np.linspace(*variable.range, grid_size))
            if self.is_continuous(name):
                sweeps += [(name, grid[grid > value]), (name, grid[grid < value][::-1])]
            else:
                sweeps.append((name, grid))
        return [
            _Bracket(name, grid[first - 1] if first else self.values[name], grid[first])
            for (name, grid), mask in zip(sweeps, self.detect_class_changes(sweeps), strict=True)
            for first in np.flatnonzero(mask)[:1]
        ]

    def find_column_changes(self) -> Iterator[Counterfactual]:
        """Yield the changes that no sweep finds: of indicators, and to a tested missing value."""
        system = self.system
        conditions = (c for rule in system.rules for c in rule.conditions)
        tested = dict.fromkeys(
            c.variable
            for c in (() if system.rule_base.clusters else conditions)
            if c.variable in system.inputs and system.inputs[c.variable].is_missing_term(c.set)
        )
        indicators = [name for name, e in system.schema.encodings.items() if e.is_indicator]
        for column in list_table_columns(system, [*tested, *indicators])[:MAX_SEARCHED_INPUTS]:
            values = list(column.levels if column.has_only_indicators else ())
            values += [None] * bool(column.missing_indicator or column.value_input in tested)
            for value in values:
                encoded = system.schema.update_row(self.point, {column.name: value})
                if result := self._confirm_change(column, encoded, 1.0):
                    yield result
                    break

    def refine_brackets(self, brackets: list[_Bracket]) -> list[_Bracket]:
        sweeps = [
            (name, np.linspace(inside, outside, _SUBINTERVALS_PER_ROUND + 1))
            for name, inside, outside in brackets
            if self.is_continuous(name)
        ]
        masks = self.detect_class_changes([(name, grid[1:]) for name, grid in sweeps])
        return [bracket for bracket in brackets if not self.is_continuous(bracket.name)] + [
            _Bracket(name, grid[mask.argmax()], grid[mask.argmax() + 1])
            for (name, grid), mask in zip(sweeps, masks, strict=True)
        ]

    def verify_bracket(self, bracket: _Bracket) -> Counterfactual | None:
        """Return the counterfactual with the fewest decimals that `predict` confirms, if any."""
        name, inside, outside = bracket
        variable, candidates = self.system.inputs[name], [outside]
        if not variable.levels:
            decimals = 3 - int(np.floor(np.log10(np.ptp(variable.range))))
            if variable.encoding.unit == "date" and decimals <= 2:
                decimals = 0  # whole days
            round_outward = np.floor if outside < inside else np.ceil
            precisions = decimals, decimals + 2
            rounded = (round(round_outward(outside * 10.0**d) / 10.0**d, d) for d in precisions)
            candidates = [*rounded, outside]
        for value in candidates:
            encoded, size = (
                self.build_rows([(name, np.array([value]))]),
                self.measure_change(name, value),
            )
            if result := self._confirm_change(TableColumn(self.system, name), encoded, size):
                return result
        return None

    def _confirm_change(
        self, column: TableColumn, encoded: Array, size: float
    ) -> Counterfactual | None:
        result = self.system.evaluate(encoded)[self.output]
        label = to_python_scalar(result.prediction[0])
        if result.values[0] in (self.class_index, -1) or self._predict_row(encoded[0]) != label:
            return None
        old, new = column.decode(self.point[0]), column.decode(encoded[0])
        return Counterfactual(column.name, old, new, label, size, bool(result.covered[0]))

    @cached_property
    def _columns(self) -> list[TableColumn]:
        return list_table_columns(self.system, list(self.system.schema.names))

    def _predict_row(self, encoded: Array) -> Any:
        row = [column.decode(encoded) for column in self._columns]
        with warnings.catch_warnings(action="ignore"):
            predictions = self.system.predict(np.array([row], object))
        return predictions.ravel()[list(self.system.outputs).index(self.output)]
