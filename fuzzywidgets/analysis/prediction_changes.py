"""How far the predictions of two systems differ on the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.number_format import format_value
from ..core.outputs.output import Output
from ..core.outputs.result import OutputResult

ROUND_OFF = 1e-9  # relative to the output's range


@dataclass(frozen=True)
class PredictionChange:
    """The `distances` between two predictions of `output`, one for each row.

    A distance is 0 or 1 for classes, and infinite where only one prediction is a number.
    """

    output: Output
    distances: Array

    def compute_share(self, tolerance: float = ROUND_OFF) -> float:
        """Return the fraction of rows that differ by more than `tolerance` times the range."""
        scale = 1 if self.output.levels else np.ptp(self.output.range)
        return np.count_nonzero(self.distances > tolerance * scale) / max(len(self.distances), 1)

    def describe(self) -> str:
        """Return text such as "tip by up to 0.2 on about 5%", or "" if no row differs."""
        if not (share := self.compute_share()):
            return ""
        largest = float(self.distances.max())
        is_measurable = np.isfinite(largest) and not self.output.levels
        size = f" by up to {format_value(largest, digits=2)}" if is_measurable else ""
        extent = f"about {share:.0%}" if share >= 0.01 else "under 1%"
        return f"{self.output.name}{size} on {extent}"


def compare_predictions(
    before: OutputResult, after: OutputResult, mask: Array | slice = slice(None)
) -> PredictionChange:
    """Compare the predictions, with any defaults, on the rows that `mask` selects."""
    old, new = before.prediction[mask], after.prediction[mask]
    if before.output.levels:
        return PredictionChange(before.output, (old != new).astype(float))
    distances = np.where(np.isnan(old) != np.isnan(new), np.inf, np.nan_to_num(np.abs(new - old)))
    return PredictionChange(before.output, distances)


def compare_covered_predictions(
    before: Mapping[str, OutputResult], after: Mapping[str, OutputResult]
) -> list[PredictionChange]:
    """Compare each output on the rows that it covers in `before`."""
    return [compare_predictions(old, after[name], old.covered) for name, old in before.items()]
