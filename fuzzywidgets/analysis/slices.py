"""An output as a function of one or two inputs, with the other inputs held constant."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.inference.quadrature import get_breakpoints
from ..core.outputs.result import OutputResult
from ..core.system import FuzzySystem
from .inputs import estimate_row_budget

TARGET_GRID_WIDTH = 260  # Refinement stops at this many columns; more are not visible on screen.


@dataclass(frozen=True)
class OutputSlice:
    """The `output` of `system` over the inputs in `extents`, with the others fixed at `point`."""

    system: FuzzySystem
    output: str
    point: Array
    extents: Mapping[str, tuple[float, float]]

    def _build_rows(self, *coordinates: Array) -> Array:
        rows = np.repeat(self.point, len(coordinates[0]), axis=0)
        for name, values in zip(self.extents, coordinates, strict=True):
            rows[:, self.system.schema.indices[name]] = self._snap_to_levels(name, values)
        return rows

    def _snap_to_levels(self, name: str, values: Array) -> Array:
        levels = self.system.schema.levels.get(name)
        return np.clip(np.round(values), 0, len(levels) - 1) if levels else values

    def evaluate(self, *coordinates: Array) -> OutputResult:
        """Return the result at `coordinates`, rounded to the nearest level if categorical."""
        return self.system.evaluate(self._build_rows(*coordinates))[self.output]

    def sample_curve(self) -> tuple[Array, OutputResult]:
        """Return x coordinates on the single input, including its sets' knots, and the result."""
        ((name, limits),) = self.extents.items()
        x = np.linspace(*limits, np.clip(estimate_row_budget(self.system), 80, 400))
        x = np.union1d(x, get_breakpoints(self.system.inputs[name])[:200])
        return x, self.evaluate(x)

    def compute_interval(self, x: Array) -> Array | None:
        """Return the (len(x), 2) Karnik-Mendel interval, or None if the output has none."""
        engine = self.system.engine
        if not (self.system.is_type2 and engine.models[self.output].has_interval):
            return None
        return engine.compute_interval(self._build_rows(x), self.output)

    def sample_grid(self) -> tuple[Array, Array, OutputResult]:
        """Return the x and y coordinates of a uniform grid, and its result in row-major order."""
        point_count = np.clip(estimate_row_budget(self.system), 600, 12_000)
        x_limits, y_limits = self.extents.values()
        x = np.linspace(*x_limits, int((1.5 * point_count) ** 0.5))
        y = np.linspace(*y_limits, int((point_count / 1.5) ** 0.5))
        return x, y, self.evaluate(*(grid.ravel() for grid in np.meshgrid(x, y)))

    def refine_grid(self, x: Array, y: Array, result: OutputResult) -> tuple[Array, Array]:
        """Return the values and coverage of `result` on a finer grid.

        Only the points at a class, level or coverage boundary are evaluated. The others are
        interpolated linearly.
        """
        values = result.values.reshape(len(y), len(x)).astype(float)
        covered = result.covered.reshape(values.shape).astype(float)
        is_categorical = bool(result.output.levels)
        is_discrete = is_categorical or not self.extents.keys().isdisjoint(
            self.system.schema.levels
        )
        while len(x) < TARGET_GRID_WIDTH and (is_discrete or 0 < covered.mean() < 1):
            edges = _detect_edges(covered) | (_detect_edges(values) if is_categorical else False)
            for axis, (name, coordinates) in enumerate(zip(self.extents, (x, y), strict=True)):
                if name in self.system.schema.levels:
                    edges |= _detect_edges(
                        np.expand_dims(self._snap_to_levels(name, coordinates), axis)
                    )
            if np.count_nonzero(edges) > max(estimate_row_budget(self.system), 1500):
                break
            x, y, values, covered = (
                _upsample_grid(grid, np.add) / 2**grid.ndim for grid in (x, y, values, covered)
            )
            rows, columns = np.nonzero(edges)
            if len(rows):
                exact = self.evaluate(x[columns], y[rows])
                values[edges], covered[edges] = exact.values, exact.covered
        return values, covered > 0


def _upsample_grid(grid: Array, combine: np.ufunc) -> Array:
    """Double the resolution, by applying `combine` to each point's two neighbours on each axis."""
    for axis, size in enumerate(grid.shape):
        indices = np.arange(2 * size - 1)
        grid = combine(grid.take(indices // 2, axis), grid.take((indices + 1) // 2, axis))
    return grid


def _detect_edges(grid: Array) -> Array:
    """Return a mask, at double resolution, of the points whose neighbours differ."""
    return _upsample_grid(grid, np.minimum) != _upsample_grid(grid, np.maximum)


def find_true_runs(mask: Array) -> tuple[Array, Array, Array]:
    """Return the row, start column and exclusive end column of each run of True in a 2-D `mask`."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    return rows[::2], columns[::2], columns[1::2]
