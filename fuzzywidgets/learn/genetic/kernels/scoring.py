"""Pruning, exact predictions and macro F1."""

import numpy as np

from ..numba_compat.compiler import compile_kernel, compile_subroutine
from ..numba_compat.intrinsics import mark_noinline, mark_optsize, maximum
from .arrays import FLOOR, OPPOSING, SIZE, Buffers, Genes, KernelInputs
from .firing import (
    F32,
    ONE,
    TINY,
    ZERO,
    aggregate_scores,
    compute_firing,
    get_set_index,
    update_trapezoids,
)
from .least_squares import solve_constants


@compile_subroutine
def contains_conditions(outer: np.ndarray, inner: np.ndarray) -> bool:
    """Return whether the rule `inner` exists, and `outer` has all of its conditions."""
    mark_optsize()
    mark_noinline()
    is_contained = inner[0] >= 0
    for slot in range(len(inner)):
        if not is_contained or inner[slot] < 0:
            break
        is_contained = False
        for index in range(len(outer)):
            is_contained |= outer[index] == inner[slot]
    return is_contained


@compile_subroutine
def is_redundant(
    data: KernelInputs, genes: Genes, conditions: np.ndarray, value: F32, rule: int, weight: F32
) -> bool:
    """Return whether another rule than `rule` supersedes one with `conditions` and `value`.

    Rules conflict if their conditions are equal. Summed votes for one class also conflict if
    their conditions are nested. The locked, else shorter, else heavier, else earlier one
    supersedes the other. With `weight` 0, any conflicting rule does.
    """
    mark_optsize()
    mark_noinline()
    for other in range(len(genes.weights)):
        is_longer = contains_conditions(conditions, genes.conditions[other])
        is_shorter = contains_conditions(genes.conditions[other], conditions)
        adds_votes = data.sums_votes and not data.is_regression
        if is_longer and is_shorter:
            other_weight = genes.weights[other]
            is_weaker = other_weight > weight or (other_weight == weight and other < rule)
        elif (is_longer or is_shorter) and adds_votes and genes.consequents[other] == value:
            is_weaker = is_longer or weight == 0
        else:
            continue
        if other != rule and (is_weaker or data.locked[other]):
            return True
    return False


@compile_subroutine
def delete_rule(conditions: np.ndarray, rule: int) -> None:
    mark_optsize()
    for slot in range(len(conditions[rule])):
        conditions[rule, slot] = -1


@compile_subroutine
def is_supported(
    data: KernelInputs, conditions: np.ndarray, firing: np.ndarray, value: F32
) -> bool:
    """Return whether a rule with the consequent `value` holds when it is read alone.

    The sum of `firing` over the rows of its class (in regression, over all rows) must reach
    `min_support`, and `min_odds` times the sum over the other rows. A rule without conditions
    always holds.
    """
    mark_noinline()
    label, counts = np.int64(value) * (not data.is_regression), data.observation_counts
    inside = outside = ZERO
    for other in range(len(data.min_support)):
        total = ZERO
        for j in range(
            np.uint64(data.class_starts[other]), np.uint64(data.class_starts[other + 1])
        ):
            total += counts[j] * firing[j]
        if other == label:
            inside = total
        else:
            outside += total
    holds = inside >= maximum(data.min_support[label], data.min_odds[label] * outside)
    return holds or data.sets[get_set_index(conditions[0]), SIZE] == 0


@compile_subroutine
def load_genome(data: KernelInputs, genes: Genes, buffers: Buffers) -> None:
    """Delete a genome's redundant rules, and write its sets, firing and totals to `buffers`."""
    mark_optsize()
    mark_noinline()
    for variable in range(len(data.partitions)):
        update_trapezoids(data, genes.knots, buffers.trapezoids, variable)
    for rule in range(len(genes.weights)):
        conditions, value = genes.conditions[rule], genes.consequents[rule]
        buffers.stale_rules[rule] = not data.locked[rule] and is_redundant(
            data, genes, conditions, value, np.int64(rule), genes.weights[rule]
        )
    for rule in range(len(genes.weights)):
        if buffers.stale_rules[rule]:
            delete_rule(genes.conditions, rule)
        if genes.conditions[rule, 0] >= 0:
            compute_firing(data, buffers, genes.conditions[rule], buffers.firing[rule])
    for index in range(len(buffers.totals)):
        aggregate_scores(data, genes, buffers, index)


@compile_subroutine
def load_member(data: KernelInputs, population: Genes, buffers: Buffers, index: int) -> Genes:
    """Load genome `index` of `population` without its unsupported rules; return its views."""
    conditions, consequents, weights, knots = population
    genes = Genes(conditions[index], consequents[index], weights[index], knots[index])
    load_genome(data, genes, buffers)
    for rule in range(len(genes.weights)):
        current, value = genes.conditions[rule], genes.consequents[rule]
        is_prunable = current[0] >= 0 and not data.locked[rule]
        if is_prunable and not is_supported(data, current, buffers.firing[rule], value):
            delete_rule(genes.conditions, rule)
            for total_index in range(len(buffers.totals)):
                aggregate_scores(data, genes, buffers, total_index)
    return genes


@compile_subroutine
def select_classes(data: KernelInputs, buffers: Buffers, out: np.ndarray) -> None:
    """Write each row's winning class to `out`, NaN if uncovered, and its score to FLOOR."""
    mark_noinline()
    best, winner = buffers.rows[FLOOR], buffers.rows[OPPOSING]
    for i in range(len(out)):
        best[i], winner[i] = ZERO, -ONE
    for label in range(len(data.class_starts) - 1):
        total, code = buffers.totals[label], np.float32(label)
        for i in range(len(out)):
            winner[i] = maximum(winner[i], code if total[i] > best[i] else -ONE)
            best[i] = maximum(best[i], total[i])
    for i in range(len(out)):
        out[i] = winner[i] if winner[i] >= ZERO else np.float32(np.nan)


@compile_subroutine
def prune_votes(data: KernelInputs, genes: Genes, buffers: Buffers, predicted: np.ndarray) -> bool:
    """Delete unlocked rules that contribute to no correct prediction; return True if any."""
    threshold, pruned, scale = buffers.rows[FLOOR], False, np.float32(not data.sums_votes)
    for label in range(len(data.class_starts) - 1):
        code, changed = np.float32(label), False
        start, end = np.uint64(data.class_starts[label]), np.uint64(data.class_starts[label + 1])
        for j in range(start, end):  # the least vote that contributes
            least = maximum(scale * threshold[j], TINY)
            threshold[j] = least if predicted[j] == code else np.float32(np.inf)
        for rule in range(len(genes.weights)):
            has_label = genes.conditions[rule, 0] >= 0 and genes.consequents[rule] == code
            if data.locked[rule] or not has_label:
                continue
            weight, firing, contributes = genes.weights[rule], buffers.firing[rule], False
            for j in range(start, end):
                contributes |= weight * firing[j] >= threshold[j]
            if not contributes:
                pruned = changed = True
                delete_rule(genes.conditions, rule)
        if changed:
            aggregate_scores(data, genes, buffers, label)
    return pruned


# Separate kernels, so that a classifier never compiles the regressor's prediction code.
@compile_kernel
def predict_classes(
    data: KernelInputs, population: Genes, buffers: Buffers, out: np.ndarray
) -> None:
    """Prune each genome, and write its class indices to `out`; NaN for uncovered rows."""
    for index in range(len(out)):
        genes = load_member(data, population, buffers, index)
        select_classes(data, buffers, out[index])
        if prune_votes(data, genes, buffers, out[index]):
            select_classes(data, buffers, out[index])


@compile_kernel
def predict_values(
    data: KernelInputs, population: Genes, buffers: Buffers, out: np.ndarray
) -> None:
    """Prune each genome, solve its constants, and write its values to `out`; NaN if uncovered."""
    for index in range(len(out)):
        genes, values = load_member(data, population, buffers, index), out[index]
        if len(data.centroids) == 0:
            solve_constants(data, genes, buffers, ZERO)
        numerator, denominator = buffers.totals[0], buffers.totals[1]
        for i in range(len(values)):
            values[i] = numerator[i] / denominator[i] if denominator[i] > 0 else np.nan


@compile_kernel
def compute_macro_f1(
    predictions: np.ndarray, weights: np.ndarray, starts: np.ndarray, out: np.ndarray
) -> None:
    """Write each genome's weighted F1, averaged over the non-empty classes, to `out`."""
    for index in range(len(out)):
        predicted, total, class_count = predictions[index], 0.0, 0
        for label in range(len(starts) - 1):
            code, positives, true_positives, support = np.float32(label), 0.0, 0.0, 0.0
            for i in range(len(predicted)):
                positives += weights[i] * (predicted[i] == code)
            for j in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
                true_positives += weights[j] * (predicted[j] == code)
                support += weights[j]
            if support > 0:
                total += 2 * true_positives / (positives + support)
                class_count += 1
        out[index] = total / class_count
