"""Rule generation by the method of Wang and Mendel (1992)."""

from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.rules import And, Is, Rule
from ...core.system import FuzzySystem
from ...core.variables import Variable
from ..level_pruning import prune_levels
from ..rounding import compute_inner_range
from .partitions import (
    PartitionSpec,
    compute_memberships,
    is_set_count,
    partition_inputs,
    partition_target,
)


def wang_mendel(
    X: Any, y: Any, inputs: PartitionSpec = 5, output: int | Variable | None = None
) -> FuzzySystem:
    """Generate one rule for each combination of sets that occurs in the data.

    Each row yields a candidate rule from its sets of highest membership. Among candidates with the
    same antecedent, the one with the highest product of membership degrees gives the consequent.
    A missing value yields no condition, nor does a rare level of a column of many. The rules cover
    only the neighbourhood of the rows, so the method suits tables with few columns.

    Parameters
    ----------
    X, y : table and target
    inputs : int or variables
        How many evenly spaced sets each numeric column gets, or the variables to use.
    output : int or Variable, optional
        The same for a numeric target. By default floats, and integers with over 20 values, get
        five sets; a categorical dtype and all else is classes.

    Examples
    --------
    >>> x = np.linspace(0, 1, 50)
    >>> print(wang_mendel(x[:, None], 1 - x, inputs=2, output=2).rules[0])
    IF x0 IS low THEN y IS high
    """
    variables, table = partition_inputs(X, inputs, _partition_evenly)
    output, target = partition_target(y, table, output, _partition_evenly)
    columns = [(v, column) for v, column in zip(variables, table.values.T, strict=True) if v.sets]
    columns.append((output, target))
    set_indices = np.empty((len(columns), len(target)), np.intp)
    log_degrees = np.zeros(len(target))
    cells = np.zeros(len(target), np.intp)  # equal for rows with the same antecedent
    for index, (variable, column) in enumerate(columns):
        set_indices[index], degrees = _find_best_sets(variable, column)
        log_degrees += np.log(np.where(degrees > 0, degrees, 1.0))
        if variable is not output:
            cells = cells * (len(variable.sets) + 1) + set_indices[index] + 1
            if cells.max() > max(len(cells), 100_000):  # renumber, to bound `max_log_degrees`
                cells = np.unique(cells, return_inverse=True)[1]
    rows = np.flatnonzero((set_indices[-1] >= 0) & (set_indices[:-1] >= 0).any(axis=0))
    max_log_degrees = np.full(cells.max() + 1, -np.inf)
    np.maximum.at(max_log_degrees, cells[rows], log_degrees[rows])
    rows = rows[log_degrees[rows] == max_log_degrees[cells[rows]]]
    rows = rows[np.unique(cells[rows], return_index=True)[1]]  # the first row wins a tie

    conditions = [[Is(v.name, name) for name in v.sets] for v, _ in columns]
    rules = []
    for number, row in enumerate(set_indices[:, rows].T.tolist(), 1):
        *terms, consequent = (conditions[i][index] for i, index in enumerate(row) if index >= 0)
        rules.append(Rule(And(*terms), consequent, name=f"R{number}"))
    system = FuzzySystem(variables, output, rules)
    return prune_levels(system) if is_set_count(inputs) else system


def _partition_evenly(name: str, column: Array, set_count: int) -> Variable:
    return Variable.even(name, compute_inner_range(column), set_count)


def _find_best_sets(variable: Variable, column: Array) -> tuple[Array, Array]:
    """Return the index of each value's set of highest membership (-1 if none), and its degree."""
    if variable.levels:
        is_known = column >= 0
        return np.where(is_known, column, -1), is_known.astype(float)
    memberships = compute_memberships(variable, column)
    degrees = memberships.max(axis=0)
    return np.where(degrees > 0, memberships.argmax(axis=0), -1), degrees
