"""Grid partitions: evenly spaced sets on each input, and a rule for every combination."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.membership.partitions import build_partition
from ..parameters import check_number, read_column_values
from ..rounding import compute_inner_range
from .dataset import StandardizedDataset

SetCounts = int | Sequence[int] | Mapping[str, int]  # for all columns, or for each
_MAX_GAUSSIAN_RULES = 1024


def get_set_counts(dataset: StandardizedDataset, n_sets: SetCounts) -> list[int]:
    """Validate `n_sets`, and return the set count of each input; 1 for a constant input.

    Sets on every indicator would double the grid for each level, so an indicator gets two only if
    `n_sets` has a value for each column, and more than 1 for the indicator's. A column that a
    mapping omits gets 1.
    """
    schema, table_columns = dataset.inputs.schema, dataset.inputs.table_columns
    is_per_column = not np.isscalar(n_sets)
    counts: dict[str, Any] = (
        read_column_values("n_sets", n_sets, schema.columns, table_columns)
        if is_per_column
        else dict.fromkeys(schema.columns, n_sets)
    )
    counts_by_input = {}
    for column, names in schema.inputs_by_column.items():
        count = counts.get(column, 1)
        check_number("n_sets", count, 1, integer=True)
        for name in names:
            encoding = schema.get_encoding(name)
            max_count = 2 if is_per_column and not encoding.indicates_missing else 1
            counts_by_input[name] = min(count, max_count) if encoding.is_indicator else count
    return np.where(dataset.is_varying, [counts_by_input[n] for n in schema.names], 1).tolist()


def format_grid_size(set_counts: list[int]) -> str:
    size = math.prod(set_counts)
    return f"{size:,}" if size < 10**12 else f"about 10^{math.log10(size):.0f}"


def build_gaussian_grid(dataset: StandardizedDataset, n_sets: SetCounts) -> tuple[Array, Array]:
    """Return the (rules, inputs) centers and sigmas of a grid, in the original units.

    An input with one set has the same Gaussian in every rule: that of its mean and deviation.
    """
    set_counts = get_set_counts(dataset, n_sets)
    if math.prod(set_counts) > _MAX_GAUSSIAN_RULES:
        raise ValueError(
            f"The grid has {format_grid_size(set_counts)} rules, but the limit is "
            f"{_MAX_GAUSSIAN_RULES:,}. Use partition='k-means', or fewer sets or inputs."
        )
    scaling, sets_by_input = dataset.standardizer.inputs, []
    for index, count in enumerate(set_counts):
        if count == 1:
            sets_by_input.append([(scaling.mean[index], scaling.scale[index])])
            continue
        peaks = np.linspace(*compute_inner_range(dataset.inputs.values[:, index]), count)
        parameters = (shape.parameters for shape in build_partition(peaks.tolist(), "gaussian"))
        sets_by_input.append([(values["center"], values["sigma"]) for values in parameters])
    sets = np.array(list(itertools.product(*sets_by_input)))
    return sets[..., 0], sets[..., 1]
