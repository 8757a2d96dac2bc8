"""The arrays that the kernels read and write.

Every set is a trapezoid over one row of ``KernelInputs.columns``: a standardised input, a level
code, or precomputed degrees (for other shapes, "IS missing" and atomic rules). A condition is
``2 * set``, plus 1 if negated; -1 is an empty slot. A type-2 set has a lower and an upper plane for
each alpha level, and a rule's firing strength is the weighted mean over the planes.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..numba_compat.structs import KernelStruct

UNBOUNDED = np.float32(1e30)  # the foot of a trapezoid's open side

# Columns of KernelInputs.sets. CONSEQUENT and WEIGHT are 0 except for atomic rules.
VARIABLE, SIZE, CONSEQUENT, WEIGHT = range(4)

# Rows of Buffers.rows: five terms of `prepare_margins`, the row importance, the candidate
# rule's firing strengths, its gain on each row, and the firing strengths of one plane.
FLOOR, OFFSET, OPPOSING, SIGN, MEAN_MARGIN, IMPORTANCE, CANDIDATE, GAIN, PLANE = range(9)


@dataclass(frozen=True)
class KernelInputs(KernelStruct):
    """The read-only training data and condition table. Rows are sorted by target."""

    columns: np.ndarray  # (columns, rows)
    target: np.ndarray  # (rows,) class index or standardised value
    observation_counts: np.ndarray  # (rows,) the number of observations that each row represents
    class_starts: np.ndarray  # (classes + 1,) index of each class's first row
    column_indices: np.ndarray  # (planes, sets) the column that each set reads
    plane_weights: np.ndarray  # (planes,) sums to 1
    sets: np.ndarray  # (sets, 4) VARIABLE, SIZE, CONSEQUENT, WEIGHT
    allowed_conditions: np.ndarray  # the conditions that the search may add
    partitions: np.ndarray  # (variables, 3) first set, knot count, grid point count
    grids: np.ndarray  # (variables, points) allowed knot coordinates
    movable_knots: np.ndarray  # (genes, 2) indices into Genes.knots
    locked: np.ndarray  # (rules,) mask of the rules that are never replaced or pruned
    min_support: np.ndarray  # (classes,) see `is_supported`
    min_odds: np.ndarray  # (classes,) see `is_supported`
    otherwise_index: int  # the rule that `revise_otherwise` tunes, or -1
    min_constant: float  # the lower bound of a solved constant
    max_constant: float  # its upper bound
    centroids: np.ndarray  # of the Mamdani output sets, else empty
    uncertainty: float  # the fraction of each slope between the lower and upper planes
    tie_error: float  # a row's error at zero margin, before smoothing
    margin_slope: float  # the rate at which that error falls with the relative margin
    hinge_slope: float  # the inverse of the margin at which the hinge reaches 0
    mean_share: float  # the share of the hinge's margin that is over the mean rival, not the best
    rival_share: float  # the weight of each rival class in that mean
    leverage_penalty: float  # a regressor's loss grows by this times the mean of 1 / total vote
    is_regression: bool
    solves_all_constants: bool  # every consequent is an unlocked crisp constant
    sums_votes: bool  # aggregation is the sum, not the maximum
    uses_minimum: bool  # the t-norm is the minimum, not the product


class Genes(NamedTuple):
    """Views of one genome, or of a population with an extra leading axis; arrays or tensors."""

    conditions: Any  # (rules, slots), left-aligned
    consequents: Any  # (rules,)
    weights: Any  # (rules,)
    knots: Any  # (variables, genes) each row is a `KnotPartition.genes`


@dataclass(frozen=True)
class Buffers(KernelStruct):
    """One thread's working memory."""

    trapezoids: np.ndarray  # (planes, sets, 5) left foot and slope, right foot and slope, height
    firing: np.ndarray  # (rules, rows) unweighted firing strengths
    totals: np.ndarray  # (classes, rows) scores; for regression, numerator and denominator
    rows: np.ndarray  # (9, rows) FLOOR to PLANE
    candidate: np.ndarray  # (slots,) the candidate rule's conditions
    degree_cache: np.ndarray  # (entries, rows) degrees of recent conditions, quantised to uint8
    cache_keys: np.ndarray  # (entries, 5) each entry's trapezoid and condition
    stale_rules: np.ndarray  # (rules,) mask of the rules to fire again, or to delete
    gram: np.ndarray  # (rules + 1, rules) the normal equations of crisp consequents
    candidate_count: np.ndarray  # (1,) candidates evaluated by the local search
    random_state: np.ndarray  # (1,) state of `draw_uniform`
