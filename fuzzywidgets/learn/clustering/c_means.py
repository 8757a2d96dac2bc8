"""The fuzzy c-means clusterer."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state

from ...core.arrays import Array
from ...core.checks import check_choice, warn_caller
from ...core.threads import limit_blas_threads
from ...theory.c_means import (
    MAX_FUZZIFIER,
    CMeansResult,
    compute_memberships,
    run_c_means,
    select_fuzzifier,
)
from ...theory.distances import RowDistances, select_seed_rows
from ...theory.validity import ValidityIndices, compute_validity
from ..base import rollback_on_error
from ..parameters import check_number, read_sample_weight, store_parameters
from .base import FuzzyClusterer, sort_weighted_rows

_COINCIDENT_XIE_BENI = 1e4  # two centers are within about 1% of a cluster's radius


class FuzzyCMeans(FuzzyClusterer):
    """Fuzzy c-means: each row belongs to every cluster, with degrees that sum to 1.

    Distances are Euclidean, so standardise columns whose units differ.

    Parameters
    ----------
    n_clusters : int
    m : float or "auto", optional
        The fuzzifier, above 1. Near 1 the clusters are crisp, as in k-means. "auto" is
        ``1 + min(1, 3 / columns)``, as in ANFIS, which keeps centres apart with many columns.
        The default is 2, or "auto" if centres coincide with 2.
    init : "k-means++" or (clusters, columns) array
        The initial centres.
    n_init : int
        The number of k-means++ starts. The one with the lowest objective is kept.
    max_iter : int
    tol : float
        The fit stops when no membership changes by this much in an iteration.
    random_state : int or RandomState, optional

    Attributes
    ----------
    cluster_centers_ : (clusters, columns) array
    memberships_ : (rows, clusters) array
    labels_ : (rows,) array
        The cluster with each row's highest membership.
    validity_ : theory.ValidityIndices
        The objective, the partition coefficient and entropy, Xie-Beni and Fukuyama-Sugeno.
    m_ : float
        The fuzzifier that was used.
    n_iter_ : int

    Examples
    --------
    >>> model = FuzzyCMeans(2, init=[[0], [9]]).fit([[0], [1], [9], [10]])
    >>> model.predict_proba([[5], [2]]).round(2).tolist()
    [[0.5, 0.5], [0.96, 0.04]]
    """

    def __init__(
        self,
        n_clusters: int = 3,
        m: float | str | None = None,
        *,
        init: str | ArrayLike = "k-means++",
        n_init: int = 1,
        max_iter: int = 300,
        tol: float = 1e-5,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        store_parameters(self, locals())

    @rollback_on_error
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the clusters. `y` is ignored."""
        self._check_parameters()
        X = self._read_rows(X, is_training=True)
        row_weights = read_sample_weight(sample_weight, len(X))
        if len(X) < self.n_clusters:
            raise ValueError(f"n_clusters is {self.n_clusters}, but X has n_samples={len(X)}.")
        order = sort_weighted_rows(X, row_weights)
        with limit_blas_threads():
            table, weights = RowDistances(X.take(order, axis=0)), row_weights[order]
            for fuzzifier in self._list_fuzzifiers(X.shape[1]):
                self.m_, starts = fuzzifier, self._run_starts(table, weights, fuzzifier)
                result, self.validity_ = min(starts, key=lambda start: start[1].objective)
                if not (centers_coincide := self.validity_.xie_beni > _COINCIDENT_XIE_BENI):
                    break
            self.cluster_centers_, self.n_iter_ = result.centers, result.iteration_count
            self.memberships_ = self._compute_memberships(X)
        self.labels_ = self.memberships_.argmax(axis=1)
        if centers_coincide:
            warn_caller(
                f"Some of the {self.n_clusters} centres coincide with m={self.m_:g}. Use fewer "
                "clusters, or a smaller m.",
                ConvergenceWarning,
            )
        elif self.tol and not result.has_converged:
            warn_caller(
                f"Memberships still change by tol={self.tol:g} after max_iter={self.max_iter}.",
                ConvergenceWarning,
            )
        return self

    def _check_parameters(self) -> None:
        check_number("n_clusters", self.n_clusters, 1, integer=True)
        if self.m != "auto":
            check_number("m", self.m, 1, MAX_FUZZIFIER, exclude_minimum=True, optional=True)
        if isinstance(self.init, str):
            check_choice(self.init, ("k-means++",), "init")
        check_number("n_init", self.n_init, 1, integer=True)
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("tol", self.tol, 0)

    def _list_fuzzifiers(self, column_count: int) -> list[float]:
        """Return the fuzzifiers to try, in descending order."""
        automatic = select_fuzzifier(column_count)
        if self.m is None:
            return sorted({2.0, automatic}, reverse=True)
        return [automatic if self.m == "auto" else float(self.m)]

    def _generate_initial_centers(self, table: RowDistances, weights: Array) -> Iterator[Array]:
        if not isinstance(self.init, str):
            centers = check_array(self.init, dtype=float, input_name="init")
            if centers.shape != (shape := (self.n_clusters, table.X.shape[1])):
                raise ValueError(f"init must have shape {shape}; got {centers.shape}.")
            yield centers
            return
        rng = check_random_state(self.random_state)
        for _ in range(self.n_init):
            seeds = table.X[select_seed_rows(table, weights, self.n_clusters, rng)]
            # With a large m, a center that starts on a row stays there. So take a k-means step.
            distances = table.compute_squared(seeds)
            shares = weights * (distances == distances.min(axis=0))
            centers = shares @ table.X / shares.sum(axis=1, keepdims=True)
            yield centers[np.arange(self.n_clusters) % len(centers)]

    def _run_starts(
        self, table: RowDistances, weights: Array, fuzzifier: float
    ) -> Iterator[tuple[CMeansResult, ValidityIndices]]:
        for centers in self._generate_initial_centers(table, weights):
            result = run_c_means(table, weights, centers, fuzzifier, self.max_iter, self.tol)
            yield result, compute_validity(table, weights, result.centers, fuzzifier)

    def _compute_memberships(self, X: Array) -> Array:
        distances = RowDistances(X).compute_squared(self.cluster_centers_)
        return compute_memberships(distances, self.m_).T

    def predict_proba(self, X: Any) -> Array:
        """Return the (rows, clusters) memberships."""
        return self._compute_memberships(self._read_rows(X))

    def predict(self, X: Any) -> Array:
        """Return the cluster with each row's highest membership."""
        return self.predict_proba(X).argmax(axis=1)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the negated objective on `X`, so that higher is better."""
        table = RowDistances(self._read_rows(X))
        weights = read_sample_weight(sample_weight, len(table.X))
        return -compute_validity(table, weights, self.cluster_centers_, self.m_).objective
