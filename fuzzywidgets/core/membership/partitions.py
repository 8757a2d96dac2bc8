"""Partitions: ordered sets, named in words, whose degrees add up to 1 everywhere."""

from collections.abc import Sequence

import numpy as np

from ..checks import check_choice
from . import Bell, Gaussian, Ramp, Triangle
from .base import Shape

_SET_NAMES = {
    1: "any",
    2: "low high",
    3: "low medium high",
    4: "low medium_low medium_high high",
    5: "very_low low medium high very_high",
    6: "very_low low medium_low medium_high high very_high",
    7: "very_low low medium_low medium medium_high high very_high",
}


def get_set_names(count: int) -> list[str]:
    """Return names for `count` ordered sets: words up to seven sets, and numbers above."""
    return (
        _SET_NAMES[count].split()
        if count in _SET_NAMES
        else [f"level{i + 1}" for i in range(count)]
    )


def build_partition(peaks: Sequence[float], shape: str = "triangle") -> list[Shape]:
    """Build sets with ascending `peaks`. The outer triangles are ramps, to cover all values."""
    check_choice(shape, ("triangle", "gaussian", "bell"), "partition shape")
    if len(peaks) < 2:
        raise ValueError(f"A partition requires at least 2 sets; got {len(peaks)}.")
    rounded = [float(f"{peak:.15g}") for peak in peaks]  # 36.15, not 36.150000000000006
    peaks = [peaks[0], *rounded[1:-1], peaks[-1]] if len(set(rounded)) == len(rounded) else peaks
    if shape == "triangle":
        inner = map(Triangle, peaks, peaks[1:], peaks[2:])
        return [Ramp(peaks[1], peaks[0]), *inner, Ramp(peaks[-2], peaks[-1])]
    # Evenly spaced neighbours cross at a degree of one half.
    widths = zip(peaks, np.gradient(peaks) / 2, strict=True)
    if shape == "bell":
        return [Bell(peak, width, 2) for peak, width in widths]
    return [Gaussian(peak, width / np.sqrt(2 * np.log(2))) for peak, width in widths]
