"""Standardized training data, and the initial systems that learners build from it."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.outputs.output import Output
from ...core.storage.gaussian_rules import GaussianRules
from ...core.system import FuzzySystem
from ..rounding import compute_inner_range, compute_outer_range, round_within
from ..training_data import TrainingInputs
from .least_squares import fit_linear_model
from .linear_classifier import compute_class_priors, fit_linear_classifier
from .samples import Samples
from .scaling import IDENTITY_SCALING, Scaling, Standardizer, detect_heavy_tails


class StandardizedDataset:
    """Weighted training rows, in the original units and standardized.

    Attributes
    ----------
    inputs, target : TrainingInputs, array
        The selected `rows`, in the original units.
    samples : Samples
        The same rows, transformed by `standardizer`.
    ranges : (inputs, 2) array
        Round numbers that enclose the rows, or the wider ones of `initial_rules`.
    clamp : bool
        Whether systems clamp their inputs and a numeric output to their ranges.
    """

    def __init__(
        self,
        inputs: TrainingInputs,
        output: Output,
        y: Array,
        rows: Array,
        weights: Array,
        clamp: bool,
    ) -> None:
        self.clamp = clamp
        self.inputs, self.target = replace(inputs, values=inputs.values[rows]), y[rows]
        self.ranges = self.inputs.ranges
        self.output = _summarize_target(output, self.target, weights, clamp)
        target_scaling = IDENTITY_SCALING if output.levels else Scaling.fit(self.target)
        self.standardizer = Standardizer(Scaling.fit(self.inputs.values), target_scaling)
        self.samples = self.standardize_samples(self.inputs.values, self.target, weights, rows)
        self.is_varying = np.abs(self.samples.X).max(axis=0) > 0.5  # False for a constant input

    def standardize_samples(self, X: Array, y: Array, weights: Array, rows: Array) -> Samples:
        y = y if self.output.levels else self.standardizer.target.transform(y)
        return Samples(self.standardizer.inputs.transform(X), y, weights, rows)

    @cached_property
    def is_heavy_tailed(self) -> Array:
        """A mask of the inputs on which a regressor's rules keep the slope of `linear_fit`.

        A slope fitted to the central values of such an input extrapolates badly to its tail, which
        has too few rows for validation to detect that.
        """
        return detect_heavy_tails(self.samples.X)

    @cached_property
    def linear_fit(self) -> Array:
        """Standardized (1 or classes, inputs + 1) coefficients of a regularized linear model."""
        if self.output.levels:
            return fit_linear_classifier(self.samples, len(self.output.levels))
        return fit_linear_model(self.samples.X, self.samples.y, self.samples.weights)[None]

    @property
    def log_priors(self) -> Array:
        """The coefficients of constant class scores, in the shape of `linear_fit`."""
        priors = compute_class_priors(self.samples, len(self.output.levels))
        coefficients = np.zeros((len(priors), self.samples.X.shape[1] + 1))
        coefficients[:, 0] = np.log(priors / priors.max())
        return coefficients

    def build_cluster_system(
        self, centers: Array, sigmas: Array, consequent: Array, **options: Any
    ) -> FuzzySystem:
        """Call `build_gaussian_system` with `centers` and `sigmas` that are standardized."""
        scaling = self.standardizer.inputs
        # A constant input carries no information, so every rule gets the same sigma on it.
        sigmas = np.where(self.is_varying, sigmas, 1.0) * scaling.scale
        centers = self._round_row_centers(scaling.inverse_transform(centers), sigmas)
        return self.build_gaussian_system(centers, sigmas, consequent, **options)

    def build_gaussian_system(
        self,
        centers: Array,
        sigmas: Array,
        consequent: Array,
        floor: float = 0.0,
        delta: float = 0.0,
    ) -> FuzzySystem:
        """Build one rule for each row of `centers` and `sigmas`, in the original units.

        Every rule has the standardized coefficients `consequent`.
        """
        coefficients = self.standardizer.unstandardize_coefficients(consequent)
        arrays = GaussianRules(
            self.inputs.schema.names,
            self.ranges,
            centers,
            sigmas * (1 + delta),
            np.tile(coefficients, (len(centers), 1, 1)),
            lower_sigmas=sigmas * (1 - delta) if delta else None,
            floor=floor,
            clamp=self.clamp,
            encodings=self.inputs.schema.encodings,
        )
        return FuzzySystem.from_gaussians(arrays, self.output)

    def _round_row_centers(self, centers: Array, sigmas: Array) -> Array:
        """Round the `centers` that equal a row's value, as those of a cluster of one row do."""
        rounded, scaling = centers.copy(), self.standardizer.inputs
        for rule, center in enumerate(scaling.transform(centers)):
            is_row_value = (np.abs(self.samples.X - center) < 1e-9).any(axis=0)
            for index in np.flatnonzero(is_row_value & self.is_varying):
                column, resolution = self.inputs.values[:, index], sigmas[rule, index] / 10
                rounded[rule, index] = round_within(
                    centers[rule, index], resolution, column.min(), column.max()
                )
        return rounded


def _summarize_target(output: Output, y: Array, weights: Array, clamp: bool) -> Output:
    """Return `output` with the default, and for a number the range, of these weighted rows."""
    if output.levels:
        return replace(output, default=output.levels[np.bincount(y, weights).argmax()])
    extent = compute_inner_range(y) if clamp else compute_outer_range(y.min(), y.max())
    return replace(output, range=extent, clamp=clamp, default=np.average(y, weights=weights))
