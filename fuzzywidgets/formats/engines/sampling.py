"""Checks that an engine's sample points reproduce a system's Mamdani outputs."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...core.inference.quadrature import Grid, get_area_nodes
from ...core.membership.lines import is_singleton
from ...core.outputs.mamdani import MamdaniModel
from ...core.outputs.output import Output
from ...core.rules import get_set_reference
from .export import ExportContext
from .probe import TOLERANCE, find_mismatches

Defuzzifiers = Mapping[str, Callable[[Array, Array, Array], Array]]

# The other defuzzifiers return a sample point, and jump where two peaks or areas are nearly equal.
_DISCONTINUOUS_TOLERANCE, _MAX_JUMP_FRACTION = 0.02, 0.05


def check_sampling(
    context: ExportContext, output: Output, grid: Grid, defuzzifiers: Defuzzifiers | None = None
) -> None:
    """Reject `output` if an engine that samples it at `grid` would give other results.

    `defuzzifiers` holds the engine's defuzzifiers that differ from this library's, by name.
    """
    if context.is_rejected:
        return
    if difference := find_sampling_difference(context, output, grid, defuzzifiers):
        context.reject(*difference)


@np.errstate(all="ignore")
def find_sampling_difference(
    context: ExportContext,
    output: Output,
    grid: Grid,
    defuzzifiers: Defuzzifiers | None = None,
    centroid_tolerance: float = TOLERANCE,
) -> tuple[str, ...]:
    """Return what would differ at `grid`, followed by the names that it affects; or nothing."""
    defuzzify = (defuzzifiers or {}).get(output.defuzzifier)
    if output.kind != "mamdani" or all(map(is_singleton, output.sets.values())):
        return ()
    if output.grid == grid and not defuzzify:
        return ()
    model = context.system.engine.models[output.name]
    sampled = MamdaniModel(replace(output, grid=grid), model.rule_base, model.context)
    if vanished := [name for name in sampled.empty_sets if name not in model.empty_sets]:
        feature = f"output sets that vanish between the engine's {grid.points:,} sample points"
        return feature, *(f"{output.name} IS {name}" for name in vanished)

    rows, firing = context.probe
    expected, actual = model.evaluate(firing, rows).values, sampled.evaluate(firing, rows).values
    is_centroid = output.defuzzifier == "centroid"
    tolerance = centroid_tolerance if is_centroid else _DISCONTINUOUS_TOLERANCE
    max_count = 0 if is_centroid else _MAX_JUMP_FRACTION * len(rows)
    mismatches = find_mismatches(output, expected, actual, tolerance)
    if len(mismatches) > max_count:
        feature = f"output sets that the engine's {grid.points:,} sample points do not resolve"
        names = _find_distorted_sets(sampled)
    elif defuzzify:
        curves = (sampled.aggregate(block)[0, 0] for block in np.array_split(firing, 20, axis=-1))
        values = np.concatenate([defuzzify(c, sampled.nodes, sampled.widths) for c in curves])
        actual = sampled.build_numeric_result(values, np.isfinite(values)).values
        mismatches = find_mismatches(output, expected, actual, tolerance)
        feature, names = f"{output.defuzzifier}, which the engine computes differently", []
    if len(mismatches) <= max_count:
        return ()
    example = f"it would give {actual[mismatches[0]]:.4g} for {expected[mismatches[0]]:.4g}"
    return f"{feature} ({example})", *(names or [output.name])


def _find_distorted_sets(sampled: MamdaniModel) -> list[str]:
    """Return the consequents whose area at the sample points is off by more than `TOLERANCE`."""
    output, names = sampled.output, []
    for name in dict.fromkeys(get_set_reference(c).set for c in sampled.consequents):
        shape = output.sets[name].bounds[1]
        nodes, widths = get_area_nodes([shape], *output.range)
        area = shape(nodes) @ widths
        if abs(shape(sampled.nodes) @ sampled.widths - area) > TOLERANCE * area:
            names.append(f"{output.name} IS {name}")
    return names
