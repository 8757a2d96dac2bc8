"""The candidate rules of one step: variants of the current rules, and screened extensions."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from .conditions import MAX_SETS, Antecedent, Condition, ConditionKind, add_condition
from .knots import find_roundest_number
from .table import TrainingTable

RAMP_MOVES = [move for step in (-3, -1, 1, 3) for move in ((step, 0), (0, step))]
TRAPEZOID_MOVES = [
    tuple(step * (corner == moved) for corner in range(4))
    for moved in range(4)
    for step in (-2, -1, 1, 2)
]
MAX_SEED_PARENTS = 50


def generate_generalizations(antecedent: Antecedent) -> Iterator[tuple[Antecedent, Condition]]:
    """Yield `antecedent` without each of its conditions, and that condition."""
    for index, condition in enumerate(antecedent):
        yield antecedent[:index] + antecedent[index + 1 :], condition


def generate_variants(table: TrainingTable, antecedent: Antecedent) -> Iterator[Antecedent]:
    """Yield `antecedent` with one condition negated, moved to nearby knots, or without a level."""
    for others, condition in generate_generalizations(antecedent):
        if condition.kind is ConditionKind.GIVEN_RULE:
            continue
        variants, parameters = [table.get_complement(condition)], condition.parameters
        if condition.kind is ConditionKind.SHAPE:
            variants += _generate_moved_shapes(condition, table.knots[condition.column])
        elif condition.kind is ConditionKind.LEVELS and len(parameters) > 1:
            variants += [
                condition.replace_parameters(parameters[:index] + parameters[index + 1 :])
                for index in range(len(parameters))
            ]
        yield from (add_condition(others, variant) for variant in variants)


def _generate_moved_shapes(condition: Condition, knots: list[float]) -> Iterator[Condition]:
    corners = condition.parameters
    indices = [bisect_left(knots, corner) for corner in corners]
    if len(corners) == 2:
        yield condition.replace_parameters((knots[0], knots[-1]))
        if indices[1] - indices[0] <= 1:
            yield from map(condition.replace_parameters, _bisect_ramp(*corners))
    else:
        yield condition.replace_parameters(corners[:2])
        yield condition.replace_parameters(corners[2:]).negate()
    for move in RAMP_MOVES if len(corners) == 2 else TRAPEZOID_MOVES:
        moved = [
            knots[min(max(index + step, 0), len(knots) - 1)] if step else corner
            for corner, index, step in zip(corners, indices, move, strict=True)
        ]
        if moved == sorted(moved) and moved[0] < moved[1] and moved[-2] < moved[-1]:
            yield condition.replace_parameters(tuple(moved))


def _bisect_ramp(start: float, end: float) -> list[tuple[float, float]]:
    """Return the lower, middle and upper half of a ramp, to locate a step between two knots."""
    width = end - start
    centers = (start + share * width for share in (0.25, 0.5, 0.75))
    low, middle, high = (find_roundest_number(c - width / 10, c + width / 10, c) for c in centers)
    return [(a, b) for a, b in ((start, middle), (low, high), (middle, end)) if a < b]


def generate_extensions(
    table: TrainingTable,
    model: Sequence[Antecedent],
    extensions: Sequence[tuple[Antecedent, Condition]],
) -> Iterator[Antecedent]:
    """Yield the rules for screened `extensions`, also with a set or group that `model` has."""
    shapes: dict[int, dict[Condition, None]] = {}
    groups: dict[tuple[Antecedent, int], list[Condition]] = {}
    for antecedent in model:
        for others, condition in generate_generalizations(antecedent):
            if condition.kind is ConditionKind.SHAPE:
                shapes.setdefault(condition.column, {})[condition._replace(is_negated=False)] = None
            elif condition.kind is ConditionKind.LEVELS and not condition.is_negated:
                groups.setdefault((others, condition.column), []).append(condition)
    for parent, condition in extensions:
        column, alternatives = condition.column, [condition]
        if condition.kind is ConditionKind.SHAPE and column in shapes:
            nearest = _sort_by_distance(list(shapes[column]), condition, table.knots[column])
            is_full = len(nearest) + len(table.specs[column].given_sets) >= MAX_SETS
            alternatives = nearest[:2] if is_full else [condition, nearest[0]]
        elif condition.kind is ConditionKind.LEVELS:
            for group in groups.get((parent, column), ()):
                levels = tuple(sorted({*group.parameters, *condition.parameters}))
                yield add_condition(parent, group.replace_parameters(levels))
        for alternative in alternatives:
            yield add_condition(parent, alternative)
            if parent or table.has_missing[column]:  # else it differs only by the intercept
                yield add_condition(parent, table.get_complement(alternative))


def _sort_by_distance(
    shapes: list[Condition], target: Condition, knots: list[float]
) -> list[Condition]:
    """Return `shapes` by the number of knots between their corners and those of `target`."""

    def compute_distance(shape: Condition) -> tuple[bool, int]:
        pairs = zip(shape.parameters, target.parameters, strict=False)
        distance = sum(abs(bisect_left(knots, a) - bisect_left(knots, b)) for a, b in pairs)
        return len(shape.parameters) != len(target.parameters), distance

    return sorted(shapes, key=compute_distance)


def create_seed_parents(table: TrainingTable) -> list[Antecedent]:
    """Return a central split of each column, to find interactions without main effects."""
    seeds: list[Antecedent] = []
    for column, (knots, levels) in enumerate(zip(table.knots, table.levels, strict=True)):
        if knots:
            margin = (len(knots) - 1) // 3
            corners = (knots[margin], knots[-1 - margin])
            seeds.append((Condition(ConditionKind.SHAPE, column, corners),))
        elif len(levels) > 1:
            seeds.append((Condition(ConditionKind.LEVELS, column, (levels[0],)),))
    return seeds[:MAX_SEED_PARENTS]
