"""Permutation importance and partial dependence, which require only a system's predictions."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array, rank_descending
from ..core.inference.quadrature import get_knots_in_range
from ..core.system import FuzzySystem
from ..core.variables import Variable
from .dataset import Dataset
from .inputs import estimate_row_budget, rank_columns
from .rounding import round_to_scale
from .table_columns import UNLISTED_LEVEL, TableColumn

MAX_COLUMNS = 40  # of a wider system, only those that the rules use most are measured
MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 100, 1000
GRID_SIZE, MAX_LEVELS = 25, 12


class EffectGrid(NamedTuple):
    """The values at which a table column's effect is measured.

    Attributes
    ----------
    variable : Variable or None
        The input that holds the column's numbers. None if the column is categorical.
    values : list
        Numbers or levels, then None if the column has missing values.
    encoded : (values, inputs that read the column) array
    """

    variable: Variable | None
    values: list[Any]
    encoded: Array


class InputEffects:
    """The dependence of one output on each table column, on a sample of the rows.

    The *response* is a numeric output's prediction, or each class's probability. The inputs that
    are derived from one column, such as the indicators of its levels, change together.
    """

    def __init__(self, system: FuzzySystem, output: str, data: Dataset) -> None:
        self.system, self.output, self.data = system, output, data
        self._columns = rank_columns(system)[:MAX_COLUMNS]
        row_budget = 4 * estimate_row_budget(system) // (2 * len(self._columns) + GRID_SIZE)
        self.rows = data.sample(min(max(row_budget, MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)).encoded

    def _get_indices(self, column: str) -> list[int]:
        schema = self.system.schema
        return [schema.indices[name] for name in schema.inputs_by_column[column]]

    def _compute_response(self, system: FuzzySystem, column: str, values: Array) -> Array:
        """Return (variants, rows, 1 or classes), for (variants, rows or 1, inputs) `values`."""
        rows = np.repeat(self.rows[None], len(values), axis=0)
        rows[:, :, self._get_indices(column)] = values
        result = system.evaluate(rows.reshape(-1, rows.shape[2]))[self.output]
        response = result.probabilities if result.output.levels else result.values
        return response.reshape(*rows.shape[:2], -1)

    @cached_property
    def importances(self) -> dict[str, float]:
        """By column, in descending order, the mean change of the response when it is permuted.

        The change is the absolute difference of numbers, or the total variation distance of class
        probabilities, which for two classes is the absolute difference of either's probability.
        """
        permutation = np.random.default_rng(0).permutation(len(self.rows))
        scale, importances = 0.5 if self.system.outputs[self.output].levels else 1, []
        for column in self._columns:
            values = self.rows[:, self._get_indices(column)]
            variants = np.array([values, values[permutation]])
            before, after = self._compute_response(self.system, column, variants)
            is_changed = ~np.isclose(after, before, rtol=1e-12, atol=0)  # beyond round-off
            change = np.nansum(np.abs(after - before) * is_changed) / len(self.rows)
            importances.append(float(scale * change))
        return {self._columns[i]: importances[i] for i in rank_descending(np.array(importances))}

    def build_grid(self, column: str) -> EffectGrid:
        """Return the most frequent levels of `column`, or points across 98% of its numbers."""
        schema, indices = self.system.schema, self._get_indices(column)
        names = schema.inputs_by_column[column]
        table_column = TableColumn(self.system, names[0])
        observed = self.data.encoded[:, indices]

        def encode_value(value: Any) -> Array:
            unused = schema.indices.keys() - names
            return schema.encode_row({column: value}, warn=False, unused=unused)[0, indices]

        is_flag = np.array([name == table_column.missing_indicator for name in names])
        is_missing = np.isnan(observed).any(axis=1) | observed[:, is_flag].any(axis=1)
        observed, variable = observed[~is_missing], None
        if table_column.levels or table_column.has_only_indicators:
            levels = table_column.levels or (UNLISTED_LEVEL,)
            codes = np.array(list(map(encode_value, levels)))
            counts = np.array([(observed == code).all(axis=1).sum() for code in codes])
            kept = sorted(rank_descending(counts)[:MAX_LEVELS])
            values, encoded = [levels[index] for index in kept], codes[kept]
        else:
            variable = self.system.inputs[table_column.value_input]
            x = _build_numeric_grid(variable, observed[:, names.index(variable.name)])
            values, encoded = x.tolist(), np.outer(x, ~is_flag)
        if is_missing.any():
            values, encoded = [*values, None], np.vstack([encoded, encode_value(None)])
        return EffectGrid(variable, values, encoded)

    def compute_curve(
        self, column: str, grid: EffectGrid, system: FuzzySystem | None = None
    ) -> Array:
        """Return the (values, 1 or classes) mean response, with `column` set to each value.

        `system` replaces this object's, and must have its schema. Rows without a prediction are
        left out of each mean.
        """
        response = self._compute_response(system or self.system, column, grid.encoded[:, None])
        counts = (~np.isnan(response)).sum(axis=1)
        return np.nansum(response, axis=1) / np.where(counts, counts, np.nan)


def _build_numeric_grid(variable: Variable, values: Array) -> Array:
    low, high = np.quantile(values, [0.01, 0.99]) if len(values) else variable.range
    if low == high:
        low, high = variable.range
    low, high = round_to_scale(np.array([low, high]), (high - low) / 2)
    grid = np.linspace(low, high, GRID_SIZE)
    knots = get_knots_in_range(variable.sets.values(), low, high)
    return np.union1d(grid, knots) if len(knots) <= GRID_SIZE else grid
