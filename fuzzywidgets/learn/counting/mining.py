"""Fuzzy association rule mining, as a beam search on support and confidence."""

from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import gen_batches

from ...core.arrays import Array
from ...core.membership.partitions import build_partition
from ...core.outputs.output import Output
from ...core.rules import And, Is, Rule
from ...core.system import FuzzySystem
from ...core.threads import limit_blas_threads
from ...core.variables import Variable
from ..level_pruning import prune_levels
from ..parameters import check_number
from ..rounding import compute_inner_range, round_points
from .partitions import (
    PartitionSpec,
    compute_memberships,
    is_set_count,
    partition_inputs,
    partition_target,
)

_BATCH_SIZE = 2048


class _Itemsets(NamedTuple):
    """Conjunctions of equal length, each with the class that it predicts."""

    items: Array  # (itemsets, length) condition indices
    classes: Array
    confidence: Array
    gain: Array  # weighted relative accuracy: coverage times the increase in confidence


@limit_blas_threads()
def mine_rules(
    X: Any,
    y: Any,
    inputs: PartitionSpec = 3,
    output: int | Variable | None = None,
    *,
    max_conditions: int = 3,
    min_support: float = 0.05,
    min_confidence: float | None = None,
    max_rules: int = 300,
) -> FuzzySystem:
    """Mine frequent, confident rules, as a system to use alone or as `candidate_rules`.

    A rule's support is its mean firing strength on the rows of its class, so a rare class gets
    rules too. Its confidence, which becomes its weight, is the fraction of its total firing
    strength on those rows. A condition is added only if it raises the confidence. Each level
    extends the best `max_rules` itemsets, divided evenly among the classes, which bounds the time.

    Parameters
    ----------
    X, y : table and target
    inputs : int or variables
        How many sets each numeric column gets at its quantiles, or the variables to use.
    output : int or Variable, optional
        For a numeric target, whose sets then stand for classes: how many to spread evenly over
        its middle 90%, or the variable to use. By default floats, and integers with over 20
        values, get five sets; a categorical dtype and all else is classes.
    max_conditions, max_rules : int
    min_support : float
        From 0 to 1.
    min_confidence : float, optional
        From 0 to 1. By default 0.5, or 1.5 times the class's share of the rows if that is less.

    Examples
    --------
    >>> x = np.linspace(0, 1, 50)
    >>> print(mine_rules(x[:, None], x > 0.75, inputs=2).rules[0])
    IF x0 IS low THEN y IS False
    """
    for name, value in ("min_support", min_support), ("min_confidence", min_confidence or 0):
        if not (isinstance(value, Real) and 0 <= value <= 1):
            raise ValueError(f"{name} must be a number in [0, 1]; got {value!r}.")
    check_number("max_conditions", max_conditions, 1, integer=True)
    check_number("max_rules", max_rules, 1, integer=True)
    variables, table = partition_inputs(X, inputs, _partition_at_quantiles)
    output, target = partition_target(y, table, output, _partition_central_range)
    class_degrees = compute_memberships(output, target).astype(np.float32)
    conditions, degrees = _find_frequent_items(variables, table.values, class_degrees, min_support)
    item_variables = np.unique([c.variable for c in conditions], return_inverse=True)[1]
    priors, classes = class_degrees.mean(axis=1), np.arange(len(class_degrees))
    thresholds = np.minimum(1.5 * priors, 0.5, dtype=float)
    if min_confidence is not None:
        thresholds[:] = min_confidence
    beam_width = -(-max_rules // len(classes))

    beam = _Itemsets(np.zeros((len(classes), 0), int), classes, priors, priors)
    candidates: list[tuple[int, float, float, list[int]]] = []  # class, confidence, gain, items
    for _ in range(max_conditions if conditions else 0):
        beam, accepted = _extend_itemsets(
            beam, degrees, item_variables, class_degrees, min_support, thresholds, beam_width
        )
        fields = accepted.classes, accepted.confidence, accepted.gain, accepted.items
        candidates += zip(*(field.tolist() for field in fields), strict=True)

    # Interleave the classes, each in order of descending gain.
    candidates.sort(key=lambda candidate: -candidate[2])
    by_class = [[c for c in candidates if c[0] == code] for code in classes.tolist()]
    ranked = sorted(pair for class_candidates in by_class for pair in enumerate(class_candidates))
    consequents = [Is(output.name, name) for name in output.sets]
    rules = []
    for number, (_, (code, confidence, _, items)) in enumerate(ranked[:max_rules], 1):
        antecedent = And(*(conditions[index] for index in items))
        rules.append(Rule(antecedent, consequents[code], round(confidence, 3), name=f"R{number}"))
    system = FuzzySystem(variables, output, rules, and_="product")
    return prune_levels(system) if is_set_count(inputs) else system


def _partition_at_quantiles(name: str, values: Array, set_count: int) -> Variable:
    """Return `Variable.quantile` with round peaks, since a quantile may be a row's value."""
    variable = Variable.quantile(name, values, set_count)
    peaks = np.unique(np.concatenate([shape.get_knots() for shape in variable.sets.values()]))
    shapes = build_partition(round_points(peaks, 0.05, *variable.range))
    return replace(variable, sets=dict(zip(variable.sets, shapes, strict=True)))


def _partition_central_range(name: str, values: Array, set_count: int) -> Output:
    """Use equal widths on the central 90%, since a set on a long tail would dominate a centroid."""
    quantiles = np.quantile(values, [0.05, 0.95])
    bounds = compute_inner_range(quantiles if np.ptp(quantiles) else values)
    # Many weak rules overlap, and max aggregation would use only the strongest for each set.
    return Output.even(name, bounds, set_count, implication="product", aggregation="sum")


def _find_frequent_items(
    variables: list[Variable], X: Array, class_degrees: Array, min_support: float
) -> tuple[list[Is], Array]:
    """Return the conditions with `min_support` in some class, and (conditions, rows) degrees."""
    conditions, blocks = [], []
    min_counts = np.maximum(min_support * class_degrees.sum(axis=1), 1e-9)
    for variable, column in zip(variables, X.T, strict=True):
        if variable.levels:  # count first, so that an identifier column needs no rows x rows array
            is_known = column >= 0
            levels, level_count = column[is_known].astype(int), len(variable.sets)
            counts = np.array(
                [np.bincount(levels, d[is_known], level_count) for d in class_degrees]
            )
            frequent = np.flatnonzero((np.maximum(min_counts, 2) <= counts.T).any(axis=1))
            blocks.append((column == frequent[:, None]).astype(np.float32))
        else:
            degrees = compute_memberships(variable, column).astype(np.float32)
            frequent = np.flatnonzero((degrees @ class_degrees.T >= min_counts).any(axis=1))
            blocks.append(degrees[frequent])
        set_names = list(variable.sets)
        conditions += [Is(variable.name, set_names[index]) for index in frequent]
    return conditions, np.concatenate(blocks)


def _extend_itemsets(
    parents: _Itemsets,
    degrees: Array,
    item_variables: Array,
    class_degrees: Array,
    min_support: float,
    min_confidence: Array,
    beam_width: int,
) -> tuple[_Itemsets, _Itemsets]:
    """Add one item to each parent; return the next beam, and the best with `min_confidence`."""
    coverage, class_coverage = np.zeros((2, len(parents.items), len(degrees)))
    for rows in gen_batches(degrees.shape[1], _BATCH_SIZE):
        batch = degrees[:, rows]
        firing = batch[parents.items].prod(axis=1)
        coverage += firing @ batch.T
        class_coverage += (firing * class_degrees[parents.classes, rows]) @ batch.T
    class_sizes = class_degrees.sum(axis=1)[parents.classes, None]
    confidence = (class_coverage / np.maximum(coverage, 1e-30)).clip(0, 1)
    gain = class_coverage - coverage * class_sizes / degrees.shape[1]
    is_valid = class_coverage >= min_support * class_sizes
    is_valid &= confidence > parents.confidence[:, None] + 1e-3
    is_valid &= (item_variables[parents.items][:, :, None] != item_variables).all(axis=1)

    def select_best(mask: Array) -> _Itemsets:
        selected = []
        for code in range(len(class_degrees)):
            parent, item = np.nonzero(mask & (parents.classes == code)[:, None])
            # An itemset is reached from each of its parents, so allow for duplicates.
            top = np.argsort(-gain[parent, item])[: beam_width * (parents.items.shape[1] + 1)]
            items = np.sort(np.column_stack([parents.items[parent[top]], item[top]]), axis=1)
            unique = np.sort(np.unique(items, axis=0, return_index=True)[1])[:beam_width]
            pair = parent[top[unique]], item[top[unique]]
            selected.append((items[unique], parents.classes[pair[0]], confidence[pair], gain[pair]))
        return _Itemsets(*map(np.concatenate, zip(*selected, strict=True)))

    is_confident = confidence >= min_confidence[parents.classes, None]
    return select_best(is_valid), select_best(is_valid & is_confident)
