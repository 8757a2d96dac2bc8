"""The subtractive clusterer."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ...core.arrays import Array
from ...core.threads import limit_blas_threads
from ...theory.distances import RowDistances
from ...theory.subtractive import compute_subtractive_sigmas, select_subtractive_rows
from ..base import rollback_on_error
from ..parameters import check_number, read_column_values, read_sample_weight, store_parameters
from .base import FuzzyClusterer, sort_weighted_rows


class SubtractiveClustering(FuzzyClusterer):
    """Chiu's subtractive clustering: the centres are rows, and their number follows from `radius`.

    The time of a fit grows with the square of the number of rows.

    Parameters
    ----------
    radius : float or sequence of float
        A centre's range of influence, as a fraction of each column's range.
    squash_factor : float
        Potential is subtracted around a centre within this multiple of `radius`.
    accept_ratio, reject_ratio : float
        A row whose potential is above `accept_ratio` of the first centre's becomes a centre, and
        one below `reject_ratio` does not. Between them, it must also be far from the centres.

    Attributes
    ----------
    cluster_centers_ : (clusters, columns) array
        In order of selection.
    sigmas_ : (columns,) array
        The width of every cluster's Gaussian: ``radius * range / sqrt(8)``.
    memberships_ : (rows, clusters) array
        The degrees in those Gaussians. They do not sum to 1.
    labels_ : (rows,) array

    Examples
    --------
    >>> SubtractiveClustering().fit([[0], [1], [2], [9], [9]]).cluster_centers_.tolist()
    [[1.0], [9.0]]
    """

    def __init__(
        self,
        radius: float | Sequence[float] = 0.5,
        *,
        squash_factor: float = 1.25,
        accept_ratio: float = 0.5,
        reject_ratio: float = 0.15,
    ) -> None:
        store_parameters(self, locals())

    @rollback_on_error
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the clusters. `y` is ignored."""
        check_number("squash_factor", self.squash_factor, 0, exclude_minimum=True)
        check_number("accept_ratio", self.accept_ratio, 0, 1, exclude_minimum=True)
        check_number("reject_ratio", self.reject_ratio, 0, self.accept_ratio, exclude_minimum=True)
        X = self._read_rows(X, is_training=True)
        radius, weights = self._read_radius(X.shape[1]), read_sample_weight(sample_weight, len(X))
        order = sort_weighted_rows(X, weights)
        thresholds = self.squash_factor, self.accept_ratio, self.reject_ratio
        with limit_blas_threads():
            rows = select_subtractive_rows(X[order], weights[order], radius, *thresholds)
        self.cluster_centers_ = X[order[rows]]
        self.sigmas_ = compute_subtractive_sigmas(X[order], radius)
        distances = self._compute_squared_distances(X)
        self.memberships_, self.labels_ = np.exp(-distances / 2), distances.argmin(axis=1)
        return self

    def _read_radius(self, column_count: int) -> Array:
        radii = np.array(self.radius, dtype=object)
        if radii.shape not in ((), (column_count,)):
            raise ValueError(f"radius has shape {radii.shape}, but X has {column_count} columns.")
        if radii.ndim and hasattr(self, "feature_names_in_"):
            names = self.feature_names_in_.tolist()
            by_name = read_column_values("radius", self.radius, names)
            radii = np.array([by_name[name] for name in names], dtype=object)
        for radius in radii.flat:
            check_number("radius", radius, 0, exclude_minimum=True)
        return radii.astype(float)

    def _compute_squared_distances(self, X: Array) -> Array:
        """Return the (rows, clusters) squared distances, in sigmas."""
        table = RowDistances(X / self.sigmas_)
        return table.compute_squared(self.cluster_centers_ / self.sigmas_).T

    def predict(self, X: Any) -> Array:
        """Return the cluster with each row's highest membership."""
        return self._compute_squared_distances(self._read_rows(X)).argmin(axis=1)
