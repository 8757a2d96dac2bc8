"""Numeric inputs derived from categorical and incomplete columns, for Gaussian rule learners."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..core.checks import format_list
from ..core.data.encoding import PLAIN, Encoding
from ..core.data.schema import Schema
from .column_types import MAX_FEW_LEVELS
from .level_pruning import find_usable_levels
from .rounding import MIN_SHARED_ROWS, round_median
from .training_data import TrainingInputs

_Derived = tuple[str, Encoding, Array]  # an input's name, its encoding and its training values


def derive_numeric_inputs(inputs: TrainingInputs) -> TrainingInputs:
    """Return `inputs` with no levels and no NaN, under a schema that reads the same raw table.

    A categorical column becomes indicators such as "Home = rent": one for two levels, and
    otherwise one for each of its `MAX_FEW_LEVELS` most frequent usable levels. A column with
    missing values gains an indicator such as "Income is missing". If any column has them, every
    numeric column is filled with its rounded median, since new rows are likely to have them too.
    """
    schema, missing = inputs.schema, np.isnan(inputs.values)
    has_missing = missing.any()
    if not (schema.levels or has_missing):
        return inputs
    derived: list[_Derived] = []
    for name, column, is_missing in zip(schema.names, inputs.values.T, missing.T, strict=True):
        encoding = schema.get_encoding(name)
        if name in schema.levels:
            derived += _derive_indicators(name, schema.levels[name], column)
        elif has_missing:
            fill = round_median(column[~is_missing])
            derived.append((name, replace(encoding, fill=fill), np.where(is_missing, fill, column)))
        else:
            derived.append((name, encoding, column))
        if is_missing.any():
            indicator = Encoding(column=name, indicates_missing=True)
            derived.append((f"{name} is missing", indicator, is_missing))
    if not derived:
        raise ValueError(
            f"X has no column but {format_list(schema.names)}, where no level has "
            f"{MIN_SHARED_ROWS} or more rows. Merge the levels, or add a column."
        )
    names, taken = [], set(schema.names)
    for name, encoding, _ in derived:
        while encoding.is_indicator and name in taken:
            name += "_"
        names.append(name)
        taken.add(name)
    encodings = {name: e for name, (_, e, _) in zip(names, derived, strict=True) if e != PLAIN}
    values = np.column_stack([column for _, _, column in derived]).astype(float, copy=False)
    return replace(inputs, schema=Schema(tuple(names), {}, encodings), values=values)


def _derive_indicators(name: str, levels: tuple[object, ...], codes: Array) -> Iterator[_Derived]:
    is_missing = np.isnan(codes)
    counts = np.bincount(codes[~is_missing].astype(int), minlength=len(levels))
    frequent = np.sort(np.argsort(-counts, kind="stable")[:MAX_FEW_LEVELS])
    selected = frequent[find_usable_levels(codes, len(levels))[frequent]].tolist()
    baseline = levels[selected.pop(0)] if len(levels) == 2 else None
    for code in selected:
        encoding = Encoding(
            column=name,
            level=levels[code],
            baseline=baseline,
            partial_levels=len(levels) > MAX_FEW_LEVELS,
            # Without an indicator of missing values, the level's frequency is the neutral value.
            fill=0.0 if is_missing.any() else round(counts[code] / len(codes), 3),
        )
        yield f"{name} = {levels[code]}", encoding, codes == code
