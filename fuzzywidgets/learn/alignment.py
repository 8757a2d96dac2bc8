"""Matches the training table to the variables that the user gives a learner."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.checks import check_choice
from ..core.data.columns import get_column_name
from ..core.data.encoding import PLAIN
from ..core.data.schema import Schema
from ..core.variables import Variable
from .rounding import widen_range
from .training_data import TrainingInputs


def align_inputs(
    inputs: TrainingInputs, given: Mapping[str, Variable]
) -> tuple[TrainingInputs, dict[str, Variable]]:
    """Return `inputs` recoded to the `given` variables, and a variable for each column.

    A numeric column that is not in `given` gets a variable without sets.
    """
    names, values = inputs.schema.names, inputs.values
    if names == tuple(map(get_column_name, range(len(given)))) and set(given) != set(names):
        names = tuple(given)  # array columns are matched by index, as in `predict`
    for name in given:
        check_choice(name, names, "column of X")
    variables = {}
    for index, (name, column_name) in enumerate(zip(names, inputs.schema.names, strict=True)):
        inferred = replace(inputs.build_variable(column_name), name=name)
        variable, levels = given.get(name), inferred.levels
        if variable and variable.encoding == PLAIN and bool(levels) == bool(variable.levels):
            variable = replace(variable, encoding=inferred.encoding)
        if variable is None:
            variable = inferred
        elif levels and not variable.levels:
            raise ValueError(f"Column {name!r} is categorical, but its given variable is numeric.")
        elif variable.levels != levels:
            values = values.copy() if values is inputs.values else values
            variable = _recode_column(variable, values[:, index], levels)
        elif not levels and np.isfinite(values[:, index]).any() and not variable.clamp:
            bounds = widen_range(variable.range, values[:, index])
            variable = replace(variable, range=bounds)  # knots may move to any data value
        variables[name] = variable
    schema = Schema.from_variables(variables.values())
    return replace(inputs, schema=schema, values=values), variables


def _recode_column(variable: Variable, column: Array, levels: Sequence[Any]) -> Variable:
    """Recode `column` in place to the levels of `variable`; return it with any new levels."""
    known = ~np.isnan(column)
    present, inverse = np.unique(column[known], return_inverse=True)
    observed = [levels[int(code)] for code in present] if levels else present.tolist()
    codes = {level: code for code, level in enumerate(variable.levels)}
    column[known] = np.array([codes.setdefault(level, len(codes)) for level in observed])[inverse]
    # New levels are appended, so they may break a declared order.
    is_ordered = variable.encoding.ordered and len(codes) == len(variable.levels)
    encoding = replace(variable.encoding, ordered=is_ordered)
    return Variable.categorical(variable.name, codes, encoding=encoding)
