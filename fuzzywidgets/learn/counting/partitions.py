"""Partition the inputs and the target of a training table into fuzzy sets."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Number
from typing import Any, TypeGuard

import numpy as np

from ...core.arrays import Array
from ...core.checks import check_choice
from ...core.data.columns import UNSEEN_CODE, encode_levels, to_array
from ...core.data.schema import Schema
from ...core.outputs.output import Output
from ...core.validation import index_variables
from ...core.variables import Variable
from ..level_pruning import find_usable_levels
from ..parameters import check_number
from ..training_data import (
    TrainingInputs,
    has_categorical_dtype,
    read_classification_target,
    read_inputs,
    read_regression_target,
)

PartitionSpec = int | Iterable[Variable] | Mapping[str, Variable]
Partitioner = Callable[[str, Array, int], Variable]  # from a name, a column and a set count


def is_set_count(inputs: PartitionSpec) -> TypeGuard[int]:
    return isinstance(inputs, Number)


def partition_inputs(
    X: Any, inputs: PartitionSpec, partitioner: Partitioner
) -> tuple[list[Variable], TrainingInputs]:
    """Return the input variables and the encoded `X`. An integer `inputs` is a set count.

    With a set count, a level that rules may not name is encoded as an unseen one.
    """
    if not is_set_count(inputs):
        named = index_variables(inputs, "input")
        schema = Schema.from_variables(named.values())
        table = TrainingInputs(schema, schema.encode(X))
        if not len(table.values):
            raise ValueError("X must have at least one row; got no rows.")
        return list(named.values()), table
    check_number("inputs", inputs, 2, integer=True)
    table, variables = read_inputs(X), []
    for name, column in zip(table.schema.names, table.values.T, strict=True):
        if levels := table.schema.levels.get(name):
            rare_codes = np.flatnonzero(~find_usable_levels(column, len(levels)))
            column[np.isin(column, rare_codes)] = UNSEEN_CODE
        is_varying = np.fmin.reduce(column) < np.fmax.reduce(column)
        has_sets = is_varying and not levels
        sets = partitioner(name, column, int(inputs)).sets if has_sets else {}
        variables.append(table.build_variable(name, sets))
    return variables, table


def partition_target(
    y: Any, table: TrainingInputs, output: int | Variable | None, partitioner: Partitioner
) -> tuple[Output, Array]:
    """Return the output variable and the encoded `y`. An integer `output` is a set count.

    If `output` is None, a continuous target gets five sets, and any other is categorical.
    """
    if isinstance(output, Variable):
        check_choice(
            Output.of(output).kind, ("mamdani", "vote"), "kind of output to learn rules for"
        )
    if getattr(output, "levels", None) or (output is None and not _is_continuous(y)):
        inferred, classes, target = read_classification_target(y, table)
        if isinstance(output, Variable):
            return Output.of(output), encode_levels(classes, output.name, output.levels)[target]
        return inferred, target
    inferred, target = read_regression_target(y, table)
    if not isinstance(output, Variable):
        check_number("output", output, 2, integer=True, optional=True)
        values = target if np.ptp(target) else np.array(inferred.range)
        output = partitioner(inferred.name, values, 5 if output is None else output)
    output = Output.of(output)
    return replace(output, default=inferred.default) if output.default is None else output, target


def _is_continuous(y: Any) -> bool:
    if has_categorical_dtype(y):
        return False
    values = to_array(y)
    return values.dtype.kind == "f" or (values.dtype.kind in "iu" and len(np.unique(values)) > 20)


def compute_memberships(variable: Variable, column: Array) -> Array:
    """Return (sets, rows) membership degrees; for a type-2 set, the interval's midpoint."""
    column = np.ascontiguousarray(column, dtype=float)
    memberships = np.empty((len(variable.sets), len(column)))
    for row, fuzzy_set in zip(memberships, variable.sets.values(), strict=True):
        degrees = fuzzy_set(column)
        row[:] = degrees if degrees.ndim == 1 else degrees.mean(axis=0)
    return memberships
