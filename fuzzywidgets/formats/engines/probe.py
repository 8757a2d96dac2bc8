"""Seeded rows on which an export's results are compared with the system's."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.inference.quadrature import get_knots_in_range
from ...core.outputs.output import Output
from ...core.system import FuzzySystem

TOLERANCE = 0.01  # relative to the output's range
_PROBE_COUNT = 400


class Probe(NamedTuple):
    """Encoded `rows`, and the system's `firing` array on them."""

    rows: Array
    firing: Array


@np.errstate(all="ignore")
def create_probe(system: FuzzySystem) -> Probe:
    """Return seeded rows in the input ranges. Half give each interval between knots equal odds."""
    rng, columns = np.random.default_rng(0), []
    for variable in system.inputs.values():
        knots = get_knots_in_range(variable.sets.values(), *variable.range)
        by_range, by_interval = rng.random((2, _PROBE_COUNT // 2))
        columns.append(
            np.append(
                np.interp(by_range, [0, 1], variable.range),
                np.interp(by_interval, np.linspace(0, 1, len(knots)), knots),
            )
        )
    rows = np.column_stack(columns)
    return Probe(rows, system.fire(rows))


def find_mismatches(output: Output, expected: Array, actual: Array, tolerance: float) -> Array:
    """Return the indices at which `actual` differs from `expected`, largest difference first."""
    errors = np.abs(actual - expected) / (output.range[1] - output.range[0])
    errors = np.where(np.isnan(actual) != np.isnan(expected), np.inf, np.nan_to_num(errors))
    return np.argsort(-errors, kind="stable")[: np.count_nonzero(errors > tolerance)]
