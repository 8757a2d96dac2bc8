"""Keep the rare and the unused levels of a column of many out of a learned system."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..core.system import FuzzySystem
from ..core.variables import Variable
from .column_types import MAX_FEW_LEVELS
from .rounding import MIN_SHARED_ROWS


def find_usable_levels(codes: Array, level_count: int, counts: Array | None = None) -> Array:
    """Return a mask of the levels that rules may name, since they identify no small group of rows.

    Of more than `MAX_FEW_LEVELS` levels, those are the ones with `MIN_SHARED_ROWS` rows. Each of
    the level `codes` stands for `counts` rows, by default one.
    """
    is_known = codes >= 0
    weights = None if counts is None else counts[is_known]
    totals = np.bincount(codes[is_known].astype(np.intp), weights, level_count)
    return (totals >= MIN_SHARED_ROWS) | (level_count <= MAX_FEW_LEVELS)


def prune_levels(system: FuzzySystem) -> FuzzySystem:
    """Keep only the used levels of each input that has more than `MAX_FEW_LEVELS`.

    Predictions do not change, and the other values cause no warning. The level codes do change,
    so rows that were encoded for `system` are not valid for the result.
    """
    pruned = {}
    for name, levels in system.schema.levels.items():
        if len(levels) > MAX_FEW_LEVELS:
            used = {c.set for rule in system.rules for c in rule.conditions if c.variable == name}
            kept = [level for level in levels if str(level) in used]
            if len(kept) < len(levels):
                encoding = replace(system.inputs[name].encoding, partial_levels=True)
                # A categorical variable requires a level, so an unused one gets a placeholder.
                pruned[name] = Variable.categorical(name, kept or ["other"], encoding=encoding)
    if not pruned:
        return system
    # The constructor, unlike an edit, leaves a calibration valid.
    return FuzzySystem({**system.inputs, **pruned}, system.outputs, system.rules, **system.settings)
