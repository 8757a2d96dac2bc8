"""Detect duplicate rows, which must not be split between training and validation data."""

import numpy as np

from ..core.arrays import Array

MAX_DISCRETE_VALUES = 10  # a column with at most this many distinct values is discrete


def group_duplicate_rows(X: Array) -> Array:
    """Return a group index for each row of `X`, numbered in order of first occurrence.

    Equal rows share a group only if some column is nearly unique among the distinct rows, as in a
    resampled or joined table. With only discrete columns, rows are equal by chance, as new rows
    will be too, so each row is its own group.
    """
    records = np.ascontiguousarray(X).view(f"V{X[0].nbytes}").ravel()
    _, first_rows, groups = np.unique(records, return_index=True, return_inverse=True)
    if len(first_rows) == len(X) or has_discrete_columns(X[first_rows]):
        return np.arange(len(X))
    # np.unique sorts by bytes, which would make the numbering depend on the units.
    return first_rows.argsort().argsort()[groups]


def has_discrete_columns(distinct_rows: Array) -> bool:
    """Return whether no column is nearly unique, so that equal rows arise by chance."""
    steps = np.diff(np.sort(distinct_rows, axis=0), axis=0)
    distinct_count = 1 + int((steps > 0).sum(axis=0).max())
    return distinct_count <= max(len(distinct_rows) / 2, MAX_DISCRETE_VALUES)
