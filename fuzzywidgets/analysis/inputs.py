"""The ranking, plot extents and typical values of a system's inputs, and its row budget."""

import numpy as np

from ..core.arrays import Array, rank_descending
from ..core.inference.quadrature import get_knots_in_range
from ..core.system import FuzzySystem
from ..core.variables import Variable
from .dataset import Dataset
from .rounding import round_to_scale

MAX_ELEMENTS_PER_INTERACTION = 4_000_000
MIN_BULK_ROWS = 40


def rank_inputs(system: FuzzySystem) -> list[str]:
    """Return the input names in decreasing order of their influence on the rules."""
    usage = system.rule_base.compute_input_usage()
    return [system.schema.names[index] for index in rank_descending(usage)]


def rank_columns(system: FuzzySystem) -> list[str]:
    """Return the table columns that the inputs read, in the order of `rank_inputs`."""
    columns = (system.schema.get_encoding(name).column or name for name in rank_inputs(system))
    return list(dict.fromkeys(columns))


def list_formula_operands(system: FuzzySystem, output: str) -> list[str]:
    """Return the numeric inputs, and the numeric outputs that `output` depends on."""
    names = [name for name in system.inputs if name not in system.schema.levels]
    return names + [n for n in system.find_upstream_outputs(output) if not system.outputs[n].levels]


def compute_typical_input(system: FuzzySystem, data: Dataset | None) -> Array:
    """Return the (1, inputs) medians and modes of `data`, or else the midpoint of each range."""
    typical = system.rule_base.ranges.mean(axis=1)
    rows = data.sample(5000).encoded if data else np.empty((0, len(typical)))
    for index, (name, column) in enumerate(zip(system.schema.names, rows.T, strict=True)):
        if name in system.schema.levels:
            typical[index] = np.bincount(column[column >= 0].astype(int), minlength=1).argmax()
        elif len(values := np.sort(column[~np.isnan(column)])):
            typical[index] = values[len(values) // 2]
    return typical[None]


def compute_extent(
    system: FuzzySystem, variable: Variable, data: Dataset | None
) -> tuple[float, float]:
    """Return the range of `variable`, widened to `data` by up to 25% a side. A level is 1 wide."""
    low, high = variable.range
    if variable.levels:
        return low - 0.5, high + 0.5
    if data is None:
        return low, high
    column, margin = data.encoded[:, system.schema.indices[variable.name]], (high - low) / 4
    minimum, maximum = np.fmin.reduce(column, initial=low), np.fmax.reduce(column, initial=high)
    return float(max(minimum, low - margin)), float(min(maximum, high + margin))


def compute_bulk_extent(variable: Variable, values: Array) -> tuple[float, float] | None:
    """Return round limits around 95% of `values` and the knots near them.

    Return None unless they span under half of the range, as they do for a skewed column.
    """
    values = values[~np.isnan(values)]
    if variable.levels or len(values) < MIN_BULK_ROWS:
        return None
    low, high = np.quantile(values, [0.025, 0.975])
    if low == high:  # Nearly all values are equal, so the bulk is that of the others.
        low, high = np.quantile(np.unique(values), [0, 0.9]) if np.ptp(values) else (low, high)
    width, (start, end) = high - low, variable.range
    knots = get_knots_in_range(variable.sets.values(), start, end)
    points = np.r_[low, high, knots[(low - width / 2 <= knots) & (knots <= high + width / 2)]]
    if not 0 < np.ptp(points) < (end - start) / 2:
        return None
    margin = np.ptp(points) / 10
    limits = round_to_scale(np.array([points.min() - margin, points.max() + margin]), width)
    low, high = max(limits[0], start), min(limits[1], end)
    return (float(low), float(high)) if low < high else None


def estimate_row_budget(system: FuzzySystem) -> int:
    """Return the approximate row count that `system` can evaluate in one interaction."""
    return MAX_ELEMENTS_PER_INTERACTION // system.engine.cost_per_row
