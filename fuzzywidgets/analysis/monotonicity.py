"""A search for places where an output moves against its main trend in one input."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..core.arrays import Array
from ..core.number_format import format_value
from ..core.outputs.result import OutputResult
from ..core.system import FuzzySystem
from .dataset import sample_row_indices
from .findings import Finding
from .inputs import estimate_row_budget, rank_inputs
from .table_columns import decode_input, format_input_value

MIN_REVERSAL = 0.02  # as a fraction of the output's range, or as a probability
_MAX_INPUTS, _MAX_BASE_ROWS, _MAX_CANDIDATE_ROWS, _GRID_SIZE = 48, 256, 5000, 33
_BUDGET_FACTOR = 24  # the search may cost as much as this many interactions


def find_reversals(system: FuzzySystem, rows: Array) -> Iterator[Finding]:
    """Yield the largest reversal for each output and input, sweeping inputs from some of `rows`.

    Only numeric outputs and those with two classes have a direction.
    """
    usage = dict(zip(system.inputs, system.rule_base.compute_input_usage(), strict=True))
    names = [n for n in rank_inputs(system) if usage[n] and _has_order(system, n)]
    names = names[:_MAX_INPUTS]
    row_budget = estimate_row_budget(system)
    rows = rows[sample_row_indices(len(rows), int(np.clip(row_budget, 1, _MAX_CANDIDATE_ROWS)))]
    base_count = _BUDGET_FACTOR * row_budget // (2 * _GRID_SIZE * len(names) or 1)
    sampled = sample_row_indices(len(rows), int(np.clip(base_count, 1, _MAX_BASE_ROWS)))
    strongest = _find_strongest_rows(system, rows)
    for name in names:
        base_rows = rows[list({*sampled, *strongest[name][: 16 + base_count]})]
        breakpoints = system.rule_base.get_breakpoints(name)
        breakpoints = breakpoints[:: 1 + len(breakpoints) // _GRID_SIZE]
        grid = np.union1d(np.linspace(*system.get_range(name), _GRID_SIZE), breakpoints)
        grid = np.unique(grid.round()) if name in system.schema.levels else grid
        sweeps = base_rows[:, None].repeat(len(grid), axis=1)
        sweeps[:, :, system.schema.indices[name]] = grid
        column = rows[:, system.schema.indices[name]]
        ranks = np.sort(column).searchsorted(grid[1:]) / max(1, np.isfinite(column).sum())
        for result in system.evaluate(np.concatenate(sweeps)).values():
            if len(result.output.levels) in (0, 2):
                yield from _find_largest_reversal(system, name, sweeps, result, ranks)


def _find_strongest_rows(system: FuzzySystem, rows: Array) -> dict[str, list[int]]:
    """Return, by input, the index of the row on which each rule with that input fires most.

    A rule's other conditions hold there, so a sweep finds its effect even if few rows meet them.
    """
    indices: dict[str, list[int]] = defaultdict(list)
    if not system.rule_base.clusters:
        strongest = system.context.to_midpoints(system.fire(rows)).argmax(axis=1)
        for rule, index in zip(system.rules, strongest.tolist(), strict=True):
            for condition in rule.conditions:
                indices[condition.variable].append(index)
    return indices


def _has_order(system: FuzzySystem, name: str) -> bool:
    encoding = system.schema.get_encoding(name)
    return encoding.ordered if name in system.schema.levels else not encoding.is_indicator


def _find_largest_reversal(
    system: FuzzySystem, name: str, sweeps: Array, result: OutputResult, ranks: Array
) -> Iterator[Finding]:
    """`sweeps` are (base rows, grid points, inputs), and `result` is on all of those rows.

    `ranks` is the share of the data below each grid point but the first.
    """
    output = result.output
    subject, values, scale = output.name, result.values, np.ptp(output.range)
    if output.levels:
        subject, values = f"The probability of {output.levels[1]}", result.probabilities[:, 1]
    values = np.where(result.covered, values, np.nan).reshape(sweeps.shape[:2])
    # A step counts by how many pairs of rows it separates, so that a thin tail sets no trend.
    is_rising = np.nansum(np.diff(values) * (ranks * (1 - ranks) + 1e-6)) >= 0
    values = values if is_rising else -values
    drops = np.nan_to_num(np.fmax.accumulate(values, axis=1) - values)
    row, end = np.unravel_index(drops.argmax(), drops.shape)
    if drops[row, end] < MIN_REVERSAL * scale:
        return
    start = end - np.nanargmax(values[row, end::-1])
    first, last = (
        format_input_value(system, name, decode_input(system, name, r))
        for r in sweeps[row, [start, end]]
    )
    trend, reversal = ("rises", "fall") if is_rising else ("falls", "rise")
    message = (
        f"{subject} mostly {trend} with {name}, but can {reversal} by "
        f"{format_value(float(drops[row, end]), digits=3)} from {name} = {first} to {last}."
    )
    example = {key: decode_input(system, key, sweeps[row, end]) for key in system.inputs}
    yield Finding("non-monotonic", message, variable=name, example=example)
