"""Names for sets, from where their members lie among the training rows."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...core.arrays import Array
from ...core.membership import Ramp
from ...core.membership.base import FuzzySet

# For each name, in order: the mean quantile of a set's members that it suits, and a cost that
# makes the plainer names preferred.
_LOW_NAMES = {
    "lowest": (0.0, 0.02),
    "extremely_low": (0.02, 0.006),
    "very_low": (0.07, 0.002),
    "low": (0.3, 0.0),
    "fairly_low": (0.38, 0.04),
    "slightly_low": (0.43, 0.05),
    "medium_low": (0.47, 0.06),
}
SET_NAMES = {
    **_LOW_NAMES,
    "medium": (0.5, 0.0),
    **{
        name.replace("low", "high"): (1 - quantile, cost)
        for name, (quantile, cost) in reversed(_LOW_NAMES.items())
    },
}
WRONG_SIDE_COST, WRONG_ORDER_COST, TAKEN_NAME_COST = 10.0, 100.0, 10_000.0


def name_sets(
    sets: Sequence[FuzzySet], given: Mapping[str, FuzzySet], sorted_values: Array
) -> list[str]:
    """Return a distinct name for each of `sets`, ordered as they and the `given` sets are.

    An assignment that minimizes squared distances never reverses the order of two sets.
    """
    names = list(SET_NAMES)
    quantiles, name_costs = np.transpose(list(SET_NAMES.values()))
    locations = np.array([locate_set(fuzzy_set, sorted_values) for fuzzy_set in sets])[:, None]
    costs = (locations - quantiles) ** 2 + name_costs
    for row, fuzzy_set in zip(costs, sets, strict=True):
        if isinstance(fuzzy_set, Ramp):  # a rising ramp is some kind of "high"
            row += WRONG_SIDE_COST * ((quantiles - 0.5) * (fuzzy_set.end - fuzzy_set.start) <= 0)
    for name in given.keys() & SET_NAMES.keys():
        index, location = names.index(name), locate_set(given[name], sorted_values)
        costs += WRONG_ORDER_COST * ((locations - location) * (quantiles - quantiles[index]) < 0)
        costs[:, index] += TAKEN_NAME_COST
    return [names[index] for index in linear_sum_assignment(costs)[1]]


def locate_set(fuzzy_set: FuzzySet, sorted_values: Array) -> float:
    """Return the mean quantile of `sorted_values`, weighted by membership in `fuzzy_set`."""
    degrees = fuzzy_set.bounds[1](sorted_values)
    quantiles = np.linspace(0, 1, len(degrees))
    return float(degrees @ quantiles / degrees.sum()) if degrees.any() else 0.5
