"""The base class of the clusterers."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ...core.arrays import Array

_MAX_MAGNITUDE = 1e100  # so that sums of squared distances do not overflow


class FuzzyClusterer(ClusterMixin, BaseEstimator):
    cluster_centers_: Array

    def _read_rows(self, X: Any, is_training: bool = False) -> Array:
        if not is_training:
            check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=is_training)
        if (magnitude := max(rows.max(), -rows.min())) > _MAX_MAGNITUDE:
            raise ValueError(f"X must have magnitudes <= {_MAX_MAGNITUDE:g}; got {magnitude:g}.")
        return rows


def sort_weighted_rows(X: Array, row_weights: Array) -> Array:
    """Return the indices of the rows with a weight, in an order that depends only on their values.

    So the order of `X` does not affect a fit, and an integer weight equals that many repeats.
    """
    order = np.einsum("ij,j->i", X, np.sqrt(np.arange(X.shape[1]) + np.pi)).argsort()
    return order[row_weights[order] > 0]
