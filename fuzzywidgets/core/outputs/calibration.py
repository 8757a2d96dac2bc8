"""`Calibration`: the map from a vote output's class scores to probabilities."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..checks import check_finite
from ..immutable import set_fields


@dataclass(frozen=True)
class Calibration:
    """A logistic map from votes to class probabilities, with one number per class in each field.

    The probabilities are the softmax over the classes of
    ``intercept + max_slope * strongest vote + sum_slope * sum of votes``.

    Parameters
    ----------
    intercepts, max_slopes, sum_slopes : sequence of float
        In the order of the output's levels.
    stale : bool
        Whether the rules or sets changed after the map was fitted. Edits set it, and
        `refit_weights` fits the map again.
    """

    intercepts: tuple[float, ...]
    max_slopes: tuple[float, ...]
    sum_slopes: tuple[float, ...]
    stale: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.stale, bool):
            raise ValueError(f"stale must be a bool; got {self.stale!r}.")
        for name in ("intercepts", "max_slopes", "sum_slopes"):
            values = getattr(self, name)
            if np.ndim(values) != 1 or len(values) != len(self.intercepts):
                raise ValueError(f"{name} must have one number for each class; got {values!r}.")
            set_fields(self, **{name: tuple(check_finite(v, f"Each of {name}") for v in values)})

    def compute_logits(self, max_votes: Array, vote_sums: Array) -> Array:
        """Map (rows, classes) strongest votes and sums of votes to (rows, classes) logits."""
        return max_votes * self.max_slopes + vote_sums * self.sum_slopes + self.intercepts
