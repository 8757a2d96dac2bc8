"""The terms that each kind of numeric output uses to represent given values."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..inference.quadrature import get_area_nodes
from ..membership import Ramp, Singleton, Triangle
from ..membership.base import FuzzySet
from ..membership.lines import is_singleton
from ..rules import Is, Not, apply_modifiers
from ..variables import Variable
from .output import Output

#: The kinds that convert to each other, with their labels.
CONVERTIBLE_KINDS = {"mamdani": "Mamdani", "sugeno": "Sugeno", "tsukamoto": "Tsukamoto"}


def is_convertible(variable: Variable) -> bool:
    return (
        isinstance(variable, Output) and not variable.levels and variable.kind in CONVERTIBLE_KINDS
    )


def accepts_levels(variable: Variable) -> bool:
    """Return whether `variable` is, or can become, a categorical input or a vote."""
    if isinstance(variable, Output):
        return is_convertible(variable) or variable.kind == "vote"
    encoding = variable.encoding
    return not (encoding.column if variable.levels else encoding.options)


def accepts_any_shape(variable: Variable) -> bool:
    """Return whether the sets of `variable` may be an ordinary partition."""
    return not isinstance(variable, Output) or variable.kind == "mamdani"


def compute_set_centroid(
    fuzzy_set: FuzzySet, extent: tuple[float, float], literal: Is | Not | None = None
) -> float:
    """Return the centroid within `extent`, after the hedges and the NOT of `literal`.

    A type-2 set counts as the mean of its bounds, and a set without area as its mean knot.
    """
    nodes, widths = get_area_nodes([fuzzy_set], *extent)
    degrees = np.atleast_2d(fuzzy_set(nodes)).mean(axis=0)
    masses = widths * (degrees if literal is None else apply_modifiers(degrees, literal))
    if is_singleton(fuzzy_set) or not masses.any():
        return float(np.mean(fuzzy_set.get_knots()))
    return float(nodes @ masses / masses.sum())


def compute_set_value(variable: Variable, name: str) -> float:
    """Return an output's value when the set `name` alone fires fully; an input's centroid."""
    fuzzy_set = variable.sets[name]
    if isinstance(variable, Output) and variable.model_class.requires_monotonic_sets:
        return float(fuzzy_set.bounds[1].invert_bounded(np.ones(1), variable.range)[0])
    return compute_set_centroid(fuzzy_set, variable.range)


def build_output_sets(
    kind: str, values: Mapping[str, float], extent: tuple[float, float]
) -> tuple[dict[str, FuzzySet], tuple[float, float]]:
    """Return sets whose `compute_set_value` is each of `values`, and the range that they require.

    Mamdani triangles are symmetric and as wide as the mean spacing. Tsukamoto ramps start that
    far towards the middle of `extent`.
    """
    if kind == "sugeno" or not values:
        return {name: Singleton(value) for name, value in values.items()}, extent
    distinct = np.unique(list(values.values()))
    spacing = np.ptp(distinct) / (len(distinct) - 1) if len(distinct) > 1 else np.ptp(extent) / 4
    width = float(f"{spacing:.3g}")
    sets: dict[str, FuzzySet] = {}
    for name, value in values.items():
        left, right = (float(f"{x:.15g}") for x in (value - width, value + width))
        ramp = Ramp(right if value < np.mean(extent) else left, value)
        sets[name] = Triangle(left, value, right) if kind == "mamdani" else ramp
    bounds = [*extent, *(knot for fuzzy_set in sets.values() for knot in fuzzy_set.get_knots())]
    return sets, (min(bounds), max(bounds))


def build_even_sets(
    variable: Variable, sets: int | Sequence[str], shape: str = "triangle"
) -> Mapping[str, FuzzySet]:
    """Return evenly spaced sets for `variable`: of `shape` if its kind allows, else the kind's."""
    partition = Variable.even(variable.name, variable.range, sets, shape).sets
    if accepts_any_shape(variable):
        return partition
    assert isinstance(variable, Output)
    if not is_convertible(variable):
        raise ValueError(f"{variable.title} takes no sets.")
    peaks = (float(f"{peak:.15g}") for peak in np.linspace(*variable.range, len(partition)))
    values = dict(zip(partition, peaks, strict=True))
    return build_output_sets(variable.kind, values, variable.range)[0]


def list_consequent_terms(output: Output) -> list[str]:
    """Return the terms that a consequent may name. Other sets are for conditions alone."""
    names = []
    for name in output.terms:
        sets = {name: output.sets[name]} if name in output.sets else {}
        with suppress(ValueError):
            output.model_class.check_sets(replace(output, sets=sets))
            output.model_class.check_consequent(output, output[name])
            names.append(name)
    return names
