"""Store and validate estimator parameters."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.checks import check_choice


def store_parameters(model: Any, arguments: dict[str, Any]) -> None:
    """Set a constructor's `locals()` as attributes; scikit-learn does not allow `**kwargs`."""
    for name in arguments.keys() - {"self"}:
        setattr(model, name, arguments[name])


def check_number(
    name: str,
    value: Any,
    minimum: float,
    limit: float = math.inf,
    *,
    integer: bool = False,
    exclude_minimum: bool = False,
    optional: bool = False,
) -> None:
    """Raise ValueError unless `value` is in [`minimum`, `limit`), or is None and `optional`."""
    if value is None and optional:
        return
    is_number = isinstance(value, Integral if integer else Real) and not isinstance(value, bool)
    if is_number and minimum <= value < limit and not (exclude_minimum and value == minimum):
        return
    if limit == math.inf:
        constraint = f"{'>' if exclude_minimum else '>='} {minimum:g}"
    else:
        upper_bound = f"{limit - 1:g}]" if integer else f"{limit:g})"
        constraint = f"in {'(' if exclude_minimum else '['}{minimum:g}, {upper_bound}"
    kind = "an integer" if integer else "a number"
    raise ValueError(f"{name} must be {kind} {constraint}; got {value!r}.")


def check_optional_types(model: Any, expected_types: Mapping[str, Any]) -> None:
    """Raise TypeError unless each named parameter of `model` is None or has its expected type."""
    for name, expected in expected_types.items():
        if (value := getattr(model, name)) is not None and not isinstance(value, expected):
            raise TypeError(f"{name} must be a {expected.__name__}; got {type(value)}.")


def check_index(index: int, length: int) -> None:
    """Raise IndexError unless `index`, which may be negative, is valid for `length` items."""
    if not -length <= index < length:
        raise IndexError(f"index must be in [{-length}, {length - 1}]; got {index}.")


def read_column_values(
    name: str, values: Any, columns: Sequence[str], table_columns: Sequence[str] = ()
) -> dict[str, Any]:
    """Return the parameter `name`, which has a value for each of `columns`, by column name.

    `values` is a mapping, a Series indexed by column name, or a sequence in column order. A
    sequence may also follow `table_columns`, which include the columns that a fit leaves out.
    """
    is_labelled = hasattr(values, "keys") and all(isinstance(key, str) for key in dict(values))
    if is_labelled or isinstance(values, Mapping):
        for column in dict(values):
            check_choice(column, columns, f"column in {name}")
        return dict(values)
    entries = np.array(values, dtype=object)
    has_unused_columns = set(columns) < set(table_columns)
    names = table_columns if has_unused_columns and entries.size != len(columns) else columns
    if entries.shape != (len(names),):
        raise ValueError(
            f"{name} must be a dict, or have an entry for each of the {len(names)} columns; "
            f"got {values!r}."
        )
    by_name = dict(zip(names, entries.tolist(), strict=True))
    return {column: by_name[column] for column in columns}


def read_sample_weight(sample_weight: Any, row_count: int) -> Array:
    """Validate `sample_weight`, and return one weight for each of `row_count` rows."""
    if sample_weight is None:
        return np.ones(row_count)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (row_count,):
        raise ValueError(f"sample_weight must have shape ({row_count},); got {weights.shape}.")
    if len(invalid := weights[~np.isfinite(weights) | (weights < 0)]):
        raise ValueError(f"sample_weight must be finite and non-negative; got {invalid[0]}.")
    if not weights.any():
        raise ValueError("sample_weight must have a positive entry; all weights are zero.")
    return weights
