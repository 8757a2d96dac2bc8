"""Codecs between a rule's consequent and the single number that the kernels use for it."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from ...analysis.findings import MIN_ODDS_RATIO
from ...core.arrays import Array
from ...core.inference.quadrature import get_area_nodes
from ...core.membership import Triangle
from ...core.membership.lines import is_singleton
from ...core.membership.partitions import get_set_names
from ...core.outputs.output import Output
from ...core.rules import Consequent, Equals, Is, Points, Rule
from ..rounding import round_to_resolution, round_within
from ..sample import TrainingSample
from . import tuning


class ConsequentCodec(ABC):
    """The `output` of a learned system, and the `target` in the kernels' encoding.

    `importance` is each row's weight in the surrogate loss, and sums to 1. `min_support` and
    `min_odds` constrain the rules of each class: see `kernels.scoring.is_supported`.
    """

    output: Output
    target: Array
    importance: Array
    class_starts: Array
    min_support: Array
    min_odds: Array
    centroids: Array = np.empty(0)

    @abstractmethod
    def encode_rule(self, rule: Rule) -> tuple[float, float] | None:
        """Return the consequent and weight genes, or None if `output` cannot express them."""

    @abstractmethod
    def decode(self, value: float, weight: float) -> tuple[Consequent, float]:
        """Return the consequent and weight for these genes."""

    @abstractmethod
    def estimate_value(self, firing: Array, rows: slice) -> float:
        """Return the consequent gene that fits a rule with `firing` on the sample's `rows`."""

    @abstractmethod
    def decode_predictions(self, predictions: Array) -> Array:
        """Convert kernel `predictions` to the values that `predict` returns."""


class VoteCodec(ConsequentCodec):
    """Class indices. Each class has equal total importance, as in macro F1."""

    def __init__(self, output: Output, sample: TrainingSample, aggregation: str) -> None:
        self.target = sample.target
        self.class_totals = totals = np.bincount(self.target, sample.weights, len(output.levels))
        self._default = int(self.class_totals.argmax())
        self.output = replace(output, default=output.levels[self._default], aggregation=aggregation)
        self.importance = sample.weights / totals[self.target] / np.count_nonzero(totals)
        self.class_starts = np.searchsorted(self.target, np.arange(len(totals) + 1))
        self._names = list(output.sets)
        counts = np.bincount(self.target, sample.observation_counts, len(totals))
        self.min_support = np.minimum(tuning.MAX_SUPPORT_SHARE * counts, tuning.MIN_CLASS_SUPPORT)
        self.min_odds = MIN_ODDS_RATIO * counts / (counts.sum() - counts).clip(1e-9)

    def encode_rule(self, rule: Rule) -> tuple[float, float] | None:
        name = _get_set_name(rule)
        return (self._names.index(name), rule.weight) if name in self._names else None

    def decode(self, value: float, weight: float) -> tuple[Consequent, float]:
        return Is(self.output.name, self._names[int(value)]), _round_weight(weight)

    def estimate_value(self, firing: Array, rows: slice) -> float:
        return float(np.bincount(self.target[rows], firing * self.importance[rows]).argmax())

    def decode_predictions(self, predictions: Array) -> Array:
        return self.output.level_array[np.nan_to_num(predictions, nan=self._default).astype(int)]


class ConstantCodec(ConsequentCodec):
    """Crisp constants, on the scale of the standardised target."""

    def __init__(self, output: Output, sample: TrainingSample, given: Output | None) -> None:
        self.importance = sample.weights / sample.weights.sum()
        self.class_starts = np.array([0, len(sample.rows)])
        max_support = tuning.MAX_SUPPORT_SHARE * sample.effective_size
        self.min_support = np.array([min(max_support, tuning.MIN_VALUE_SUPPORT)])
        self.min_odds, self._range = np.zeros(1), sample.target[[0, -1]].tolist()
        span = sample.target[-1] - sample.target[0]
        self.mean = float(sample.target[0] + self.importance @ (sample.target - sample.target[0]))
        # Dividing by the span first keeps the squares of extreme values finite.
        scaled = (sample.target - self.mean) / (span or 1.0)
        self.scale = float(span * np.sqrt(self.importance @ scaled**2)) or abs(self.mean) or 1.0
        self.target = (sample.target - self.mean) / self.scale
        sets = given.sets if given and given.kind == "sugeno" and not given.levels else {}
        default = round_to_resolution(self.mean, self.scale / 1e4) if span else self.mean
        self.output = replace(output, sets=sets, default=default, reduction="nie-tan")

    def encode_rule(self, rule: Rule) -> tuple[float, float] | None:
        if (name := _get_set_name(rule)) in self.output.sets:
            return (self.output.sets[name].get_knots()[0] - self.mean) / self.scale, rule.weight
        match rule.consequents:
            case [Points()]:  # relative to an intercept, so not a value of the target
                return None
            case [Equals(function=function, label=None)] if not function.coefficients:
                return (function.constant - self.mean) / self.scale, rule.weight
        return None

    def decode(self, value: float, weight: float) -> tuple[Consequent, float]:
        constant = round_within(self.mean + self.scale * value, self.scale / 300, *self._range)
        return Equals(self.output.name, constant), _round_weight(weight)

    def estimate_value(self, firing: Array, rows: slice) -> float:
        mass = firing * self.importance[rows]
        return float(mass @ self.target[rows] / (mass.sum() or 1.0))

    def decode_predictions(self, predictions: Array) -> Array:
        return self.mean + self.scale * np.nan_to_num(predictions).astype(float)


class MamdaniCodec(ConstantCodec):
    """Mamdani sets, scaled by their rule's firing strength and summed.

    The centroid of that sum is the mean of the sets' own centroids, weighted by firing strength
    times area. So the kernels treat a set as a constant, and its area as part of the rule's weight.
    """

    def __init__(
        self, output: Output, sample: TrainingSample, given: Output | None, n_sets: int
    ) -> None:
        super().__init__(output, sample, None)
        is_mamdani = given and given.kind == "mamdani" and given.sets and not given.is_type2
        if given and is_mamdani and not any(map(is_singleton, given.sets.values())):
            sets, ends = dict(given.sets), given.range
        else:
            low, high = sample.target[[0, -1]] if self.target.any() else output.range
            resolution = (high - low) / n_sets / 20
            start = round_within(low, resolution, low, high)
            max_step = (high - start) / (n_sets - 1)
            step = round_within(max_step, resolution, 0, max_step)
            steps = step * np.arange(-1, n_sets + 1)
            feet = [round_to_resolution(foot, step / 200) for foot in start + steps]
            shapes = map(Triangle, feet, feet[1:], feet[2:])
            sets, ends = dict(zip(get_set_names(n_sets), shapes, strict=True)), (feet[0], feet[-1])
        self.output = replace(
            self.output,
            range=ends,
            sets=sets,
            kind="mamdani",
            defuzzifier="centroid",
            implication="product",
            aggregation="sum",
        )
        nodes, widths = get_area_nodes(list(sets.values()), *ends)
        masses = np.array([fuzzy_set(nodes) * widths / self.scale for fuzzy_set in sets.values()])
        areas = masses.sum(axis=1)
        self._names = [name for name, area in zip(sets, areas, strict=True) if area > 0]
        if not self._names:
            raise ValueError(f"No set of output {output.name!r} overlaps its range {ends}.")
        masses, areas = masses[areas > 0], areas[areas > 0]
        self.centroids = masses @ ((nodes - self.mean) / self.scale) / areas
        self._areas = areas / areas.min()

    def encode_rule(self, rule: Rule) -> tuple[float, float] | None:
        if (name := _get_set_name(rule)) not in self._names:
            return None
        index = self._names.index(name)
        return self.centroids[index], rule.weight * self._areas[index]

    def decode(self, value: float, weight: float) -> tuple[Consequent, float]:
        index = np.abs(self.centroids - value).argmin()
        weight = min(_round_weight(weight / self._areas[index]), 1)
        return Is(self.output.name, self._names[index]), weight


def _get_set_name(rule: Rule) -> Any:
    """Return the set name if the only consequent of `rule` is an unhedged `Is`; else None."""
    match rule.consequents:
        case [Is() as consequent] if not consequent.hedges:
            return consequent.set
    return None


def _round_weight(weight: float) -> float:
    """Round `weight` to 4 significant digits, which removes float32 error."""
    return float(f"{weight:.4g}")
