"""Initial ANFIS systems: a grid partition, or one rule for each cluster."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.array_access import get_arrays
from ...core.arrays import Array
from ...core.membership import Bell
from ...core.rules import And, Is, Rule
from ...core.system import FuzzySystem
from ...core.variables import Variable
from ..rounding import compute_inner_range
from ..sugeno.clustering import fit_fuzzy_c_means, fit_subtractive_clusters
from ..sugeno.dataset import StandardizedDataset
from ..sugeno.grid import SetCounts, format_grid_size, get_set_counts

_SIGMA_SCALE = 2.5  # overlapping rules generalize better than rules as narrow as their clusters
_HALF_WIDTH = math.sqrt(2 * math.log(2))  # of a Gaussian at half maximum, in sigmas
_MAX_AUTO_COEFFICIENTS = 600


def build_candidate_systems(
    dataset: StandardizedDataset,
    partition: str,
    n_sets: SetCounts | None,
    n_rules: int | None,
    radius: float | None,
    shape: str,
    max_rules: int,
    rng: np.random.RandomState,
) -> Iterator[FuzzySystem]:
    """Yield the initial systems that these `ANFISRegressor` parameters allow, grids first."""
    is_auto = partition == "auto"
    if is_auto and n_sets is None and n_rules is None:
        row_count, input_count = dataset.samples.X.shape
        max_coefficients = min(row_count, _MAX_AUTO_COEFFICIENTS)
        rule_limit = max(2, min(row_count // 6, max_coefficients // (input_count + 1), 50))
        rule_limit = min(rule_limit, max_rules)
        for set_count in (2, 3, 5, 7, 15):
            set_counts = get_set_counts(dataset, set_count)
            if math.prod(set_counts) <= rule_limit:
                yield _build_grid_system(dataset, set_counts, shape)
        for rule_count in (min(2, rule_limit), 4, 8, 16, 32):
            if rule_count <= rule_limit:
                yield _build_c_means_system(dataset, rule_count, shape, rng)
    if partition == "grid" or (is_auto and n_sets is not None):
        set_counts = get_set_counts(dataset, 2 if n_sets is None else n_sets)
        if math.prod(set_counts) > max_rules:
            raise ValueError(
                f"The grid has {format_grid_size(set_counts)} rules, but max_rules is "
                f"{max_rules:,}. Use partition='cluster', or fewer sets or inputs, or raise "
                "max_rules."
            )
        yield _build_grid_system(dataset, set_counts, shape)
    if partition == "cluster" or (is_auto and n_rules is not None):
        yield _build_c_means_system(dataset, n_rules or 8, shape, rng)
    if partition == "subtractive":
        centers, sigmas = fit_subtractive_clusters(dataset.samples, radius, rng)
        if len(centers) > max_rules:
            raise ValueError(
                f"Subtractive clustering finds {len(centers):,} rules, but max_rules is "
                f"{max_rules:,}. Raise radius or max_rules."
            )
        yield _build_cluster_system(dataset, centers, sigmas, shape)


def _build_grid_system(dataset: StandardizedDataset, counts: list[int], shape: str) -> FuzzySystem:
    """Build evenly spaced sets, and a rule for every combination of them."""
    names, columns = dataset.inputs.schema.names, dataset.inputs.values.T
    inputs = []
    for name, column, count in zip(names, columns, counts, strict=True):
        sets = (
            Variable.even(name, compute_inner_range(column), count, shape).sets if count > 1 else {}
        )
        inputs.append(dataset.inputs.build_variable(name, sets, clamp=dataset.clamp))
    conditions = [[Is(v.name, name) for name in v.sets] for v in inputs if v.sets]
    consequent = dataset.output.equals(0)
    rules = [
        Rule(And(*terms), consequent, name=f"R{number}")
        for number, terms in enumerate(itertools.product(*conditions), 1)
    ]
    return FuzzySystem(inputs, dataset.output, rules, and_="product")


def _build_c_means_system(
    dataset: StandardizedDataset, rule_count: int, shape: str, rng: np.random.RandomState
) -> FuzzySystem:
    """Build a rule for each fuzzy c-means cluster."""
    centers, deviations = fit_fuzzy_c_means(dataset.samples, rule_count, rng)
    return _build_cluster_system(dataset, centers, _SIGMA_SCALE * deviations, shape)


def _build_cluster_system(
    dataset: StandardizedDataset, centers: Array, sigmas: Array, shape: str
) -> FuzzySystem:
    """Build a rule for each row of the standardized `centers` and `sigmas`."""
    system = dataset.build_cluster_system(centers, sigmas, dataset.linear_fit)
    if shape == "gaussian":
        return system
    arrays, inputs = get_arrays(system), []
    assert arrays is not None
    for index, variable in enumerate(system.inputs.values()):
        sets = zip(arrays.set_names, arrays.centers[:, index], arrays.sigmas[:, index], strict=True)
        bells = {name: Bell(center, _HALF_WIDTH * sigma, 2) for name, center, sigma in sets}
        inputs.append(replace(variable, sets=bells))
    return system.replace(inputs=inputs)
