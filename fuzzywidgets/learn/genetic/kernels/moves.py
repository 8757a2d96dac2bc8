"""The local search's moves: shifting knots, revising one rule, and revising OTHERWISE."""

import math

import numpy as np

from .. import tuning
from ..numba_compat.compiler import compile_subroutine
from ..numba_compat.intrinsics import mark_noinline, mark_optsize, maximum, minimum
from .arrays import (
    CANDIDATE,
    CONSEQUENT,
    GAIN,
    SIZE,
    VARIABLE,
    WEIGHT,
    Buffers,
    Genes,
    KernelInputs,
)
from .firing import (
    F32,
    ONE,
    ZERO,
    add_votes,
    aggregate_scores,
    compute_degree,
    compute_firing,
    get_set_index,
    update_trapezoids,
)
from .scoring import is_redundant, is_supported
from .surrogate_loss import compute_gains, compute_loss, evaluate_rule

_UINT8_SCALE = np.float32(255.99)


@compile_subroutine
def draw_uniform(state: np.ndarray) -> float:
    """Return the next number in [0, 1) of a linear congruential generator (Knuth's constants)."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(11)) / 2.0**53


@compile_subroutine
def move_knots(
    data: KernelInputs, genes: Genes, buffers: Buffers, steepness_penalty: float, temperature: float
) -> float:
    """Shift random knots of a loaded genome, keep the accepted shifts, and return the loss.

    Steep slopes fit noise, so narrowing one by a factor e must gain `steepness_penalty`. A shift
    that leaves an unlocked rule unsupported is rejected. Type-2 heights move as knots do.
    """
    mark_optsize()
    mark_noinline()
    rng, rule_count, stale = buffers.random_state, len(genes.weights), buffers.stale_rules
    loss, is_regression = compute_loss(data, buffers, np.int64(0)), data.is_regression
    probability = tuning.VALUE_KNOT_PROBABILITY if is_regression else tuning.CLASS_KNOT_PROBABILITY
    for move in range(len(data.movable_knots)):
        if draw_uniform(rng) > probability:
            continue
        variable, knot = data.movable_knots[move, 0], data.movable_knots[move, 1]
        knots, knot_count = genes.knots[variable], data.partitions[variable, 1]
        is_height, is_used = knot >= knot_count, False
        first_set = data.partitions[variable, 0] + (knot - knot_count if is_height else knot // 2)
        for rule in range(rule_count):
            stale[rule] = False
            for slot in range(genes.conditions.shape[1]):
                if 0 <= get_set_index(genes.conditions[rule, slot]) - first_set <= 1 - is_height:
                    stale[rule], is_used = True, True
        point_count = tuning.MAX_HEIGHT_STEPS + 1 if is_height else data.partitions[variable, 2]
        # Adjacent pairs may share a grid point (a triangle); a slope spans at least one step.
        low = np.int64(knots[knot - 1]) + knot % 2 if 0 < knot < knot_count else 0
        is_last = knot + 1 >= knot_count
        high = point_count - 1 if is_last else np.int64(knots[knot + 1]) - 1 + knot % 2
        if not is_used or low == high:
            continue
        old, fraction = np.int64(knots[knot]), draw_uniform(rng) * draw_uniform(rng)
        step = 1 + np.int64(fraction * point_count * tuning.MAX_KNOT_STEP)
        moves_left = old == high or (old != low and draw_uniform(rng) < 0.5)
        knots[knot] = maximum(old - step, low) if moves_left else minimum(old + step, high)
        widening = 1 if is_height else (knots[knot] - knots[knot ^ 1]) / (old - knots[knot ^ 1])
        noise = tuning.KNOT_TEMPERATURE_SCALE * temperature * math.log(1 - draw_uniform(rng))
        tolerance = steepness_penalty * math.log(widening) - noise
        for is_rollback in range(2):
            update_trapezoids(data, genes.knots, buffers.trapezoids, variable)
            for rule in range(rule_count):
                if stale[rule] and data.sums_votes:
                    add_votes(data, genes, buffers, rule, -ONE)
                if stale[rule]:
                    compute_firing(data, buffers, genes.conditions[rule], buffers.firing[rule])
                if stale[rule] and data.sums_votes:
                    add_votes(data, genes, buffers, rule, ONE)
            for index in range(0 if data.sums_votes else len(buffers.totals)):
                for rule in range(rule_count):
                    if stale[rule] and genes.consequents[rule] == index:
                        aggregate_scores(data, genes, buffers, index)
                        break
            if is_rollback:
                break
            new_loss = compute_loss(data, buffers, np.int64(0))
            buffers.candidate_count[0] += 1
            is_accepted = new_loss < loss + tolerance
            for rule in range(rule_count):
                if is_accepted and stale[rule] and not data.locked[rule]:
                    firing, value = buffers.firing[rule], genes.consequents[rule]
                    is_accepted = is_supported(data, genes.conditions[rule], firing, value)
            if is_accepted:
                loss = new_loss
                break
            knots[knot] = old
    return loss


@compile_subroutine
def select_condition(
    data: KernelInputs, buffers: Buffers, excluded: int, value: F32, seed_row: int
) -> int:
    """Return the condition, from a random subset, that retains the most GAIN; or -1.

    It is not `excluded`, its variable is new to the candidate, and it holds on `seed_row` if >= 0.
    """
    mark_noinline()
    gain, candidate, allowed = buffers.rows[GAIN], buffers.candidate, data.allowed_conditions
    best_gain, best_condition = np.float32(-np.inf), -1
    start = np.int64(draw_uniform(buffers.random_state) * len(allowed))
    remaining = tuning.MIN_SCANNED_CONDITIONS + len(allowed) // 8
    probability = tuning.CLASS_NEGATION_PROBABILITY
    if data.is_regression:
        probability = tuning.VALUE_NEGATION_PROBABILITY
    skips_negations = draw_uniform(buffers.random_state) > probability
    for step in range(len(allowed)):
        condition = allowed[(start + step) % len(allowed)]
        if condition & skips_negations:
            continue
        index, negated = condition >> 1, np.float32(condition & 1)
        record, is_valid = data.sets[index], condition != excluded
        is_valid &= data.is_regression or record[WEIGHT] == 0 or record[CONSEQUENT] == value
        for slot in range(len(candidate)):
            used = get_set_index(candidate[slot])
            is_valid &= used < 0 or data.sets[used, VARIABLE] != record[VARIABLE]
        x, trapezoid = data.columns[data.column_indices[-1, index]], buffers.trapezoids[-1, index]
        a, up, d, down = trapezoid[0], trapezoid[1], trapezoid[2], trapezoid[3]
        if is_valid and seed_row >= 0:
            seed_degree = compute_degree(x[seed_row], a, up, d, down, ONE, negated)
            is_valid = seed_degree >= tuning.MIN_SEED_DEGREE
        if not is_valid:
            continue
        # The same conditions are ranked repeatedly, and 8-bit degrees suffice for ranking.
        entry = condition % len(buffers.degree_cache)
        degrees, key, total = buffers.degree_cache[entry], buffers.cache_keys[entry], ZERO
        has_moved = (key[0] != a) | (key[1] != up) | (key[2] != d) | (key[3] != down)
        if has_moved | (key[4] != condition):
            key[0], key[1], key[2], key[3], key[4] = a, up, d, down, condition
            for i in range(len(x)):
                degree = compute_degree(x[i], a, up, d, down, ONE, negated)
                degrees[i] = np.int32(_UINT8_SCALE * degree)
        for i in range(len(x)):
            total += gain[i] * np.float32(degrees[i])
        if total > best_gain:
            best_gain, best_condition = total, condition
        remaining -= 1
        if not remaining:
            break
    return best_condition


@compile_subroutine
def compute_rule_size(data: KernelInputs, conditions: np.ndarray) -> float:
    """Return the condition count, plus a surcharge per negation, minus the discount of a vote."""
    mark_optsize()
    total, surcharge = -tuning.FIRST_CONDITION_DISCOUNT, tuning.CLASS_NEGATION_SURCHARGE
    if data.is_regression:
        total, surcharge = 0.0, tuning.VALUE_NEGATION_SURCHARGE
    for slot in range(len(conditions)):
        if conditions[slot] >= 0:
            total += data.sets[get_set_index(conditions[slot]), SIZE]
            total += surcharge * (np.int64(conditions[slot]) & 1)
    return maximum(total, 0.0)


@compile_subroutine
def sample_seed_row(gain: np.ndarray, start: int, end: int, rng: np.ndarray) -> np.int64:
    """Return the row in [`start`, `end`) that wins a tournament on `gain`; -1 if there is none."""
    mark_optsize()
    best_row = np.int64(-1)
    for _ in range(tuning.SEED_TOURNAMENT_SIZE if end > start else 0):
        row = start + np.int64(draw_uniform(rng) * (end - start))
        if best_row < 0 or gain[row] > gain[best_row]:
            best_row = row
    return best_row


@compile_subroutine
def revise_rule(
    data: KernelInputs,
    genes: Genes,
    buffers: Buffers,
    rule: int,
    penalty: float,
    temperature: float,
) -> bool:
    """Revise, delete or insert the rule at index `rule`; return whether its conditions changed.

    A candidate drops one condition or all, then adds conditions greedily. The result is the
    supported option with the least cost: its loss plus `penalty` per condition.
    """
    mark_optsize()
    mark_noinline()
    candidate, firing, rng = buffers.candidate, buffers.rows[CANDIDATE], buffers.random_state
    slot_count, starts = len(candidate), data.class_starts
    current, value, weight = genes.conditions[rule], genes.consequents[rule], genes.weights[rule]
    exists = current[0] >= 0
    label = np.int64(value if exists else draw_uniform(rng) * (len(starts) - 1))
    label *= not data.is_regression

    # Remove the rule from the totals, and compare deleting it with keeping it.
    if exists and data.sums_votes:
        add_votes(data, genes, buffers, rule, -ONE)
    elif exists:
        genes.weights[rule] = 0
        aggregate_scores(data, genes, buffers, label)
        genes.weights[rule] = weight
    best_cost, changed, restart = compute_loss(data, buffers, label) + 0.0, exists, True
    if exists:
        loss = evaluate_rule(data, buffers, buffers.firing[rule], weight, value, np.bool_(False))[0]
        cost = loss + penalty * compute_rule_size(data, current)
        if cost < best_cost and is_supported(data, current, buffers.firing[rule], value):
            best_cost, changed = cost - temperature * math.log(1 - draw_uniform(rng)), False
        is_atomic = data.sets[get_set_index(current[0]), WEIGHT] > 0
        restart = is_atomic or draw_uniform(rng) < tuning.RESTART_PROBABILITY

    # Initialise the candidate.
    length, dropped, dropped_slot = 0, np.int64(-1), np.int64(draw_uniform(rng) * (slot_count + 1))
    for slot in range(slot_count):
        candidate[slot] = -1
        if slot == dropped_slot:
            dropped = np.int64(current[slot])
        elif current[slot] >= 0 and not restart:
            candidate[length] = current[slot]
            length += 1
        if changed:
            current[slot] = -1
    if restart:
        low = tuning.MIN_INITIAL_WEIGHT
        weight, value = np.float32(low + (1 - low) * draw_uniform(rng)), np.float32(label)
    if restart and data.is_regression:
        scale = np.float32(1 + 2 * draw_uniform(rng))
        value = scale * data.target[np.int64(draw_uniform(rng) * len(firing))]

    # Evaluate the candidate, and again after each added condition.
    is_original = not (restart or changed) and dropped < 0  # it has the rule's own conditions
    seed_row, max_length = np.int64(-1), slot_count if restart else minimum(length + 1, slot_count)
    while True:
        compute_firing(data, buffers, candidate, firing)
        if length:
            record = data.sets[get_set_index(candidate[0])]
            is_tunable = record[WEIGHT] == 0
            if not is_tunable:
                value, weight = record[CONSEQUENT], record[WEIGHT]
            # Line search: the current weight, a higher one, then higher again or else lower.
            min_loss, next_weight, step = np.inf, weight + 0.0, 1 + draw_uniform(rng) / 2
            for attempt in range(3 if is_tunable else 1):
                percent = minimum(maximum(np.int64(next_weight * 100 + 0.5), 1), 100)
                rounded = np.float32(percent / 100) if is_tunable else weight
                loss, solved = evaluate_rule(data, buffers, firing, rounded, value, is_tunable)
                buffers.candidate_count[0] += 1
                if loss < min_loss:
                    min_loss, weight, value = loss, rounded, solved
                elif attempt == 1:
                    step = 1 / step
                next_weight = weight * step
            cost = min_loss + penalty * compute_rule_size(data, candidate)
            is_better = cost < best_cost and is_supported(data, candidate, firing, value)
            if is_better and not is_redundant(data, genes, candidate, value, rule, ZERO):
                best_cost, changed = cost, not is_original
                genes.consequents[rule], genes.weights[rule] = value, weight
                for slot in range(slot_count):
                    current[slot] = candidate[slot]
        if length >= max_length:
            break
        optimism = draw_uniform(rng) * (1 if length + 1 < max_length else tuning.FINAL_OPTIMISM)
        compute_gains(data, buffers, weight, value, optimism)
        if restart and not length:
            seed_row = sample_seed_row(buffers.rows[GAIN], starts[label], starts[label + 1], rng)
        candidate[length] = select_condition(data, buffers, dropped, value, seed_row)
        if candidate[length] < 0:
            break
        length, is_original = length + 1, False

    if changed:
        compute_firing(data, buffers, current, buffers.firing[rule])
    if current[0] >= 0 and data.sums_votes:
        add_votes(data, genes, buffers, rule, ONE)
    elif current[0] >= 0:
        aggregate_scores(data, genes, buffers, label)
    return changed


@compile_subroutine
def revise_otherwise(data: KernelInputs, genes: Genes, buffers: Buffers) -> None:
    """Give the OTHERWISE rule the best of a few weights, for its class or for a random one."""
    mark_optsize()
    mark_noinline()
    rule, rng = data.otherwise_index, buffers.random_state
    label, weight = np.int64(genes.consequents[rule]), genes.weights[rule]
    genes.weights[rule] = 0
    aggregate_scores(data, genes, buffers, label)
    min_loss, step = np.inf, 1 + draw_uniform(rng) / 2
    for _ in range(2):
        compute_loss(data, buffers, label)
        for attempt in range(3):
            scaled = weight * 100.0
            if attempt:
                scaled = scaled * step + 1 if attempt == 1 else scaled / step - 1
            rounded = np.float32(minimum(maximum(np.int64(scaled + 0.5), 1), 100) / 100)
            firing = buffers.firing[rule]
            loss = evaluate_rule(data, buffers, firing, rounded, ZERO, np.bool_(False))[0]
            buffers.candidate_count[0] += 1
            if loss < min_loss:
                min_loss, genes.consequents[rule], genes.weights[rule] = loss, label, rounded
        label = np.int64(draw_uniform(rng) * (len(data.class_starts) - 1))
    aggregate_scores(data, genes, buffers, np.int64(genes.consequents[rule]))
