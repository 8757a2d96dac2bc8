"""The rows that the search reads, with each column's knots or levels."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...core.arrays import Array
from ..level_pruning import find_usable_levels
from .conditions import Antecedent, ColumnSpec, Condition, ConditionKind, compute_membership
from .knots import compute_knots

MAX_LEVELS = 100  # only a column's most frequent levels get conditions
MAX_CACHED_VALUES = 25_000_000
MIN_SUPPORT = 12.0  # observations under a rule, or MIN_SUPPORT_SHARE of a small table
MIN_SUPPORT_SHARE = 0.1
MAX_SET_COVERAGE = 0.7  # a ramp that holds more of the rows is written as NOT its opposite
MAX_CORRELATION_ROWS = 2000
MAX_CORRELATION_COLUMNS = 200


class TrainingTable:
    """The `rows` of encoded `values`, each of which stands for `counts` observations.

    `given_firing` is the (given rules, all rows) firing strengths of the given rules. The attribute
    `columns` is the (columns, rows) values.
    """

    def __init__(
        self,
        values: Array,
        specs: Sequence[ColumnSpec],
        given_firing: Array,
        rows: Array,
        counts: Array,
    ) -> None:
        self.specs = specs
        self.counts = counts.astype(np.float32)
        self.min_support = float(np.clip(MIN_SUPPORT_SHARE * counts.sum(), 2.0, MIN_SUPPORT))
        self.columns = np.ascontiguousarray(values[rows].T)
        self._given_firing = given_firing[:, rows].astype(np.float32)
        self._shares = (counts / counts.sum()).astype(np.float32)
        self._coverages: dict[Condition, float] = {}
        self._memberships: dict[Condition, Array] = {}

    @cached_property
    def has_missing(self) -> list[bool]:
        """For each column, whether any value is missing."""
        return np.isnan(self.columns).any(axis=1).tolist()

    @cached_property
    def knots(self) -> list[list[float]]:
        """For each column, the possible corners of its sets: none if it is categorical."""
        return [
            [] if spec.level_count else compute_knots(*self._drop_missing(column))
            for column, spec in zip(self.columns, self.specs, strict=True)
        ]

    @cached_property
    def levels(self) -> list[list[float]]:
        """For each column, the sorted codes of its frequent levels: none if it is numeric."""
        return [
            _find_frequent_levels(*self._drop_missing(column), spec.level_count)
            if spec.level_count
            else []
            for column, spec in zip(self.columns, self.specs, strict=True)
        ]

    @cached_property
    def effective_column_count(self) -> float:
        """The number of columns, where a cluster of strongly correlated ones counts about once."""
        columns = np.nan_to_num(self.columns[:, :: len(self.counts) // MAX_CORRELATION_ROWS + 1])
        columns /= np.maximum(np.abs(columns).max(axis=1, keepdims=True), np.finfo(float).tiny)
        columns -= columns.mean(axis=1, keepdims=True)
        columns /= np.linalg.norm(columns, axis=1, keepdims=True) + np.finfo(float).tiny
        correlations = columns[:: len(columns) // MAX_CORRELATION_COLUMNS + 1] @ columns.T
        overlaps = np.maximum(correlations**2 - 2 / columns.shape[1], 0.0) ** 2
        return len(columns) * float(np.mean(1 / np.maximum(overlaps.sum(axis=1), 1.0)))

    def get_membership(self, condition: Condition) -> Array:
        """Return the float32 membership of each row in `condition`, from a bounded cache."""
        degrees = self._memberships.get(condition)
        if degrees is None:
            if len(self._memberships) * len(self.counts) > MAX_CACHED_VALUES:
                self._memberships.clear()
            if condition.kind is ConditionKind.GIVEN_RULE:
                degrees = self._given_firing[int(condition.parameters[0])]
            else:
                values = self.columns[condition.column]
                degrees = compute_membership(condition, values, self.specs[condition.column])
            self._memberships[condition] = degrees
        return degrees

    def get_coverage(self, condition: Condition) -> float:
        """Return the mean membership of the observations in `condition`."""
        if condition not in self._coverages:
            self._coverages[condition] = float(self.get_membership(condition) @ self._shares)
        return self._coverages[condition]

    def needs_negation(self, condition: Condition) -> bool:
        """Return whether `condition` is written with NOT, as no word such as "low" describes it."""
        if condition.kind is ConditionKind.SHAPE and len(condition.parameters) == 2:
            return self.get_coverage(condition) > MAX_SET_COVERAGE
        return condition.is_negated

    def compute_firing(self, antecedents: Sequence[Antecedent]) -> Array:
        """Return the (antecedents, rows) firing strengths, in float32."""
        firing = np.empty((len(antecedents), len(self.counts)), np.float32)
        for row, antecedent in zip(firing, antecedents, strict=True):
            row[:] = self.get_membership(antecedent[0]) if antecedent else 1.0
            for condition in antecedent[1:]:
                row *= self.get_membership(condition)
        return firing

    def get_complement(self, condition: Condition) -> Condition:
        """Return the opposite of `condition`: for a group or a binary column, the other levels."""
        if condition.kind is ConditionKind.LEVELS and not condition.is_negated:
            levels = self.levels[condition.column]
            if len(condition.parameters) > 1 or len(levels) == 2:
                others = tuple(level for level in levels if level not in condition.parameters)
                return condition.replace_parameters(others or condition.parameters)
        return condition.negate()

    def _drop_missing(self, column: Array) -> tuple[Array, Array]:
        is_present = ~np.isnan(column)
        return column[is_present], self.counts[is_present]


def _find_frequent_levels(codes: Array, counts: Array, level_count: int) -> list[float]:
    """Return the sorted codes of the `MAX_LEVELS` most frequent usable levels that occur."""
    totals = np.bincount(codes.astype(np.intp), counts, level_count)
    totals *= find_usable_levels(codes, level_count, counts)
    frequent = np.argsort(-totals, kind="stable")[:MAX_LEVELS]
    return sorted(frequent[totals[frequent] > 0].tolist())
