"""Ridge regression on the consequents of Sugeno rules, for fixed shares.

A share is a rule's normalized firing strength, and the model is
``sum_r shares[r] * (coefficients[r] @ terms)``. Data rows run along the last axis of every array,
so that NumPy's inner loops are long for any number of rules and inputs.
"""

from collections import defaultdict
from functools import reduce
from operator import iadd

import numpy as np
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, lsqr

from ...core.arrays import Array
from ..duplicates import group_duplicate_rows

_MAX_BATCH_ENTRIES = 2**20  # of the design matrix in memory at once
_MAX_DIRECT_SIZE = 5000  # order of the largest matrix to factorize (200 MB)
_MAX_SELECTION_ROWS = 1500  # sample size for selecting a ridge
_RIDGE_CANDIDATES = np.logspace(-9, 4, 27)


def build_affine_terms(X: Array) -> Array:
    """Return the (inputs + 1, rows) terms of an affine function of `X`, with ones first."""
    terms = np.ones((X.shape[1] + 1, len(X)))
    terms[1:] = X.T
    return terms


def combine_rule_outputs(shares: Array, rule_outputs: Array) -> Array:
    """Return each row's sum of the (rules, rows) `rule_outputs`, weighted by `shares`."""
    return np.einsum("rn,rn->n", shares, rule_outputs)


def fit_linear_model(X: Array, target: Array, weights: Array) -> Array:
    """Return the coefficients of one affine function, with a ridge selected by leave-one-out."""
    problem = RidgeProblem(build_affine_terms(X), np.ones((1, X.shape[1] + 1), bool), weights)
    shares = np.ones((1, len(target)))
    return problem.solve(shares, target, problem.select_ridge(shares, target, dof_penalty=0))[0]


class RidgeProblem:
    """Ridge regression on (terms, rows) `terms`, with a (rules, terms) mask `is_free`.

    Coefficients outside the mask are fixed at 0. `weights` multiply the rows' squared errors.
    """

    def __init__(self, terms: Array, is_free: Array, weights: Array) -> None:
        self._unweighted_terms, self._is_free, self._weights = terms, is_free, weights
        self._row_scales = np.sqrt(weights)
        self._terms = terms * self._row_scales
        self._free_count = int(is_free.sum())
        size = max(_MAX_BATCH_ENTRIES // is_free.size, 512)
        self._batches = [slice(start, start + size) for start in range(0, len(weights), size)]

    def solve(self, shares: Array, target: Array, ridge: float) -> Array:
        """Minimize the sum of squared errors plus `ridge` times the sum of squared coefficients.

        With a ridge of 0, coefficients that the data leave undetermined stay near 0.
        """
        target = target * self._row_scales
        if min(self._free_count, len(target)) > _MAX_DIRECT_SIZE:
            return self._solve_iteratively(shares, target, ridge)
        if self._free_count > len(target):
            kernel = self._build_kernel(shares, self._terms)
            return self._multiply_design(shares, _solve_cholesky(kernel, target, ridge))
        coefficients = np.zeros(self._is_free.shape)
        if self._free_count:
            designs = (self._build_design(shares[:, b], self._terms[:, b]) for b in self._batches)
            gram = reduce(iadd, (design.dot(design.T) for design in designs))
            moments = (shares * target).dot(self._terms.T)[self._is_free]
            coefficients[self._is_free] = _solve_cholesky(gram, moments, ridge)
        return coefficients

    def select_ridge(self, shares: Array, target: Array, dof_penalty: float = 20.0) -> float:
        """Return the ridge for `solve` that minimizes a penalized leave-one-out error.

        On a small dataset, a nearly interpolating fit can have a low error by chance. So for n rows
        and df degrees of freedom, the error is multiplied by 1 + dof_penalty / n * df / (n - df).
        A single outlier can also be fitted by chance, so if `dof_penalty` > 0 the result is the
        largest ridge that is no worse than the best one when its worst row is excluded.
        """
        terms, weights = self._unweighted_terms, self._weights
        if len(target) > _MAX_SELECTION_ROWS:
            # A fixed stride could alias with a periodic row order.
            rows = np.random.default_rng(0).choice(len(target), _MAX_SELECTION_ROWS, replace=False)
            shares, terms, target, weights = (
                a[..., rows] for a in (shares, terms, target, weights)
            )
        # Duplicates are left out together, as one weighted row with their mean target.
        groups = group_duplicate_rows(terms.T)
        first_rows = np.unique(groups, return_index=True)[1]
        scales = np.sqrt(np.bincount(groups, weights))
        shares, terms = shares[:, first_rows] * scales, terms[:, first_rows]
        target = np.bincount(groups, weights * target) / scales
        target /= np.abs(target).max() or 1  # so that its squares cannot overflow
        if self._free_count > len(target):
            eigenvalues, eigenvectors = np.linalg.eigh(self._build_kernel(shares, terms))
            components = eigenvectors * np.sqrt(eigenvalues.clip(0))
        else:
            design = self._build_design(shares, terms)
            eigenvalues, eigenvectors = np.linalg.eigh(design @ design.T)
            components = design.T @ eigenvectors
        eigenvalues = eigenvalues.clip(0)
        inverses = 1 / (eigenvalues + _RIDGE_CANDIDATES[:, None])
        residuals = target - (inverses * (target @ components)) @ components.T
        leverages = inverses @ np.square(components).T
        errors = np.square(residuals / np.maximum(1 - leverages, 1e-12))
        dof_ratio = leverages.mean(axis=1, keepdims=True)
        errors *= 1 + dof_penalty / len(target) * dof_ratio / np.maximum(1 - dof_ratio, 1e-12)
        totals = errors.sum(axis=1)
        # The error is unreliable for a ridge below the rounding error of the eigenvalues.
        totals[:-1][_RIDGE_CANDIDATES[:-1] < 1e-12 * eigenvalues.max(initial=0)] = np.inf
        best = totals.argmin()
        if dof_penalty:
            excess = errors - errors[best]
            best = np.flatnonzero(excess.sum(axis=1) <= excess.max(axis=1))[-1]
        return float(_RIDGE_CANDIDATES[best])

    def _build_design(self, shares: Array, terms: Array) -> Array:
        """Return the (free coefficients, rows) design matrix."""
        design = (shares[:, None] * terms).reshape(self._is_free.size, -1)
        return design if self._free_count == len(design) else design[self._is_free.ravel()]

    def _multiply_design(self, shares: Array, vector: Array) -> Array:
        """Return design @ `vector` as a (rules, terms) array, without building the design."""
        return self._is_free * ((shares * vector) @ self._terms.T)

    def _build_kernel(self, shares: Array, terms: Array) -> Array:
        """Return design.T @ design, which factorizes over rules with the same free terms."""
        rules_by_mask = defaultdict(list)
        for rule, mask in enumerate(self._is_free):
            rules_by_mask[mask.tobytes()].append(rule)
        kernel = np.zeros((terms.shape[1],) * 2)
        for rules in rules_by_mask.values():
            group_shares, group_terms = shares[rules], terms[self._is_free[rules[0]]]
            kernel += (group_shares.T @ group_shares) * (group_terms.T @ group_terms)
        return kernel

    def _solve_iteratively(self, shares: Array, target: Array, ridge: float) -> Array:
        is_free, terms, shape = self._is_free, self._terms, self._is_free.shape
        design = LinearOperator(
            (len(target), is_free.size),
            matvec=lambda x: combine_rule_outputs(shares, (is_free * x.reshape(shape)) @ terms),
            rmatvec=lambda vector: self._multiply_design(shares, vector).ravel(),
            dtype=float,
        )
        return lsqr(design, target, damp=ridge**0.5, iter_lim=1000)[0].reshape(shape)


def _solve_cholesky(matrix: Array, vector: Array, ridge: float) -> Array:
    """Solve (`matrix` + `ridge` I) x = `vector`, adding jitter as needed. Modifies `matrix`."""
    diagonal = matrix.ravel()[:: len(matrix) + 1]
    jitter = 1e-14 * diagonal.max(initial=1.0)
    diagonal += max(ridge, jitter)
    for _ in range(8):
        _, solution, error_code = lapack.dposv(matrix.T, vector, lower=True)
        if not error_code:
            return solution
        jitter *= 10
        diagonal += jitter
    raise np.linalg.LinAlgError("Cannot solve for the consequents: the rule shares overflow.")
