"""Standardize data for a fit, and convert coefficients to and from the original units."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.arrays import Array


@dataclass(frozen=True)
class Scaling:
    """Each column's `mean` and `scale`: its standard deviation, or its magnitude if constant."""

    mean: Array
    scale: Array

    @classmethod
    def fit(cls, values: Array) -> Self:
        magnitude = np.abs(values).max(axis=0)
        magnitude = np.where(magnitude > 0, magnitude, 1.0)
        normalized = values / magnitude  # so that the squares neither overflow nor underflow
        deviation = normalized.std(axis=0)
        deviation = np.where(deviation > 1e-14, deviation, 1.0)  # less is rounding error
        return cls(normalized.mean(axis=0) * magnitude, deviation * magnitude)

    def transform(self, values: Array) -> Array:
        return (values - self.mean) / self.scale

    def inverse_transform(self, standardized: Array) -> Array:
        return standardized * self.scale + self.mean


IDENTITY_SCALING = Scaling(np.array(0.0), np.array(1.0))


def detect_heavy_tails(standardized: Array) -> Array:
    """Return whether each column is more extreme than an exponential sample of its size."""
    extremes = np.abs(standardized).max(axis=0)
    # The expected maximum of an exponential sample, whose interdecile range is about 2.
    expected = math.log(len(standardized))
    is_heavy = extremes > min(max(0.8 * expected, 3), 6)
    if is_heavy.any():
        low, high = np.quantile(standardized[:, is_heavy], [0.1, 0.9], axis=0)
        is_heavy[is_heavy] = extremes[is_heavy] > expected / 2 * (high - low)
    return is_heavy


@dataclass(frozen=True)
class Standardizer:
    """The scalings of the inputs and of the target. Coefficients have the intercept first."""

    inputs: Scaling
    target: Scaling = IDENTITY_SCALING

    def standardize_coefficients(self, coefficients: Array) -> Array:
        """Convert `coefficients` from the original units to standardized inputs and targets."""
        intercept, slopes = coefficients[..., :1], coefficients[..., 1:]
        intercept = intercept + slopes @ self.inputs.mean[:, None] - self.target.mean
        return np.concatenate([intercept, slopes * self.inputs.scale], axis=-1) / self.target.scale

    def unstandardize_coefficients(self, coefficients: Array) -> Array:
        """Invert `standardize_coefficients`."""
        scaled = coefficients * self.target.scale
        slopes = scaled[..., 1:] / self.inputs.scale
        intercept = scaled[..., :1] - slopes @ self.inputs.mean[:, None] + self.target.mean
        return np.concatenate([intercept, slopes], axis=-1)
