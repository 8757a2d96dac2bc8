"""Rounding of boundaries that are derived from data, for display."""

import numpy as np

from ..core.arrays import Array


def round_to_scale(values: Array, scale: float) -> Array:
    """Round `values` to the decimal position of the second significant digit of `scale`."""
    return np.round(values, 1 - int(np.floor(np.log10(scale)))) + 0.0  # never -0
