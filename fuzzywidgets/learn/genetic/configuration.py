"""Builds the `GenomeCodec` from an estimator's parameters and the training data."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arrays import Array
from ...core.checks import check_choice
from ...core.locks import Locks
from ...core.outputs.output import Output
from ...core.rules import Otherwise, Rule
from ...core.system import FuzzySystem
from ...core.variables import MISSING, Variable
from ..alignment import align_inputs
from ..parameters import check_number
from ..sample import ParallelMap, TrainingSample, read_sample
from ..training_data import TrainingInputs
from . import tuning
from .condition_table import ConditionTable
from .consequents import VoteCodec
from .genome import GenomeCodec, is_encodable, is_otherwise
from .partitions import KnotPartition, build_grid, create_partition, infer_partition
from .warm_start import adapt_rules, read_partitions

if TYPE_CHECKING:
    from .base import GeneticEstimator

COARSE_SET_COUNT, FINE_SET_COUNT, MAX_DEFAULT_SET_COUNT = 3, 5, 7
MIN_FINE_ROW_COUNT = 2000


def build_genome_codec(
    model: GeneticEstimator,
    inputs: TrainingInputs,
    output: Output,
    target: Array,
    sample_weight: Any,
    parallel_map: ParallelMap = map,
) -> GenomeCodec:
    """Return the codec that defines the search space of `model` on this data."""
    start, pool, locks = model.initial_rules, model.candidate_rules, model.locks or Locks()
    source = start or pool
    fixed = {} if model.partitions is None else read_partitions(model.partitions)
    if locks and not start:
        raise ValueError("locks requires initial_rules; got initial_rules=None.")
    if start:
        locks.check(start)
    if start and pool:
        _check_candidates(start, pool)
    given = {**fixed, **(pool.inputs if pool else {}), **(start.inputs if start else {})}
    inputs, variables = align_inputs(inputs, given)
    sample = read_sample(inputs.values, target, sample_weight, parallel_map)
    given_output = source.output if source else None
    output = replace(output, name=given_output.name) if given_output else output
    consequents = model._create_consequent_codec(output, sample, given_output)
    if start:
        _check_locked_output(start.output, consequents.output, locks)

    and_ = source.and_ if source else model.conjunction
    rules = start.rules if start else ()
    atomic = [r for r in rules if pool or not is_encodable(r, and_, model.max_conditions)]
    # An atomic rule's firing strengths are precomputed, so its variables are frozen.
    frozen = {c.variable for rule in atomic for c in rule.conditions} | set(fixed)
    if pool or not model.evolve_partitions:
        frozen = set(variables)
    partitions = _build_partitions(model, variables, sample, consequents.importance, frozen, locks)
    template = FuzzySystem(
        variables | {name: partition.variable for name, partition in partitions.items()},
        consequents.output,
        and_=and_,
        or_=source.or_ if source else "max",
        alpha_planes=source.alpha_planes if source else 5,
        name=source.name if source else "",
    )
    initial = adapt_rules(start, template, consequents, sample, locks.rules) if start else []
    candidates = adapt_rules(pool, template, consequents, sample, ()) if pool else []
    otherwise = None
    has_locked_otherwise = any(is_otherwise(r) and r.name in locks.rules for r in initial)
    if isinstance(consequents, VoteCodec) and not (pool or has_locked_otherwise):
        otherwise = _create_otherwise_rule(consequents.output, initial)
    if not pool:
        initial = [r for r in initial if not is_otherwise(r) or r.name in locks.rules]
    names = {rule.name for rule in atomic}
    atomic = [*(rule for rule in initial if rule.name in names), *candidates]
    atomic = [r for r in dict.fromkeys([*atomic, otherwise]) if r and r.enabled and r.weight]
    nullable = _list_nullable_inputs(template, sample, initial)
    table = ConditionTable(template, partitions, atomic, nullable)
    if pool:
        allowed = (2 * (len(table.sets) + np.arange(len(atomic)))).tolist()
    else:
        allowed = table.list_conditions(model.negation, sample, consequents.importance)
    shape = model._get_max_rules(), 1 if pool else model.max_conditions
    return GenomeCodec(sample, consequents, table, allowed, shape, initial, locks.rules, otherwise)


def _create_otherwise_rule(output: Output, initial: Sequence[Rule]) -> Rule:
    """Return the strongest active OTHERWISE rule of `initial`, or one for the default class."""
    given = [rule for rule in initial if is_otherwise(rule) and rule.enabled and rule.weight]
    default = Rule(Otherwise(), output[output.default], tuning.INITIAL_OTHERWISE_WEIGHT)
    return max(given, key=lambda rule: rule.weight, default=default)


def _list_nullable_inputs(
    template: FuzzySystem, sample: TrainingSample, initial: Sequence[Rule]
) -> list[str]:
    """Return the inputs that have missing values, or that a rule of `initial` tests for them."""
    tested = {c.variable for rule in initial for c in rule.conditions if c.set == MISSING}
    return [
        name
        for index, (name, variable) in enumerate(template.inputs.items())
        if variable.is_missing_term(MISSING)
        and (name in tested or sample.has_missing_values(index))
    ]


def _check_locked_output(given: Output, learned: Output, locks: Locks) -> None:
    for name, set_name in locks.sets:
        if name == given.name and learned.sets.get(set_name) != given.sets[set_name]:
            raise ValueError(f"The learned output {name!r} cannot keep locked set {set_name!r}.")


def _check_candidates(start: FuzzySystem, pool: FuzzySystem) -> None:
    """Require that both systems agree on shared sets, operators and the output name."""
    for name in pool.inputs.keys() & start.inputs.keys():
        if not pool.inputs[name].sets.items() <= start.inputs[name].sets.items():
            raise ValueError(f"initial_rules and candidate_rules give {name!r} different sets.")
    if (pool.and_, pool.or_, pool.output.name) != (start.and_, start.or_, start.output.name):
        raise ValueError("initial_rules and candidate_rules need the same AND, OR and output name.")


def _build_partitions(
    model: GeneticEstimator,
    variables: Mapping[str, Variable],
    sample: TrainingSample,
    importance: Array,
    frozen: set[str],
    locks: Locks,
) -> dict[str, KnotPartition]:
    """Return the partitions of the numeric variables, in order. A constant column has none."""
    class_count = len(getattr(model, "classes_", ()))
    default_count = _choose_set_count(variables.values(), class_count, len(sample.rows))
    n_sets = default_count if model.n_sets is None else model.n_sets
    counts = n_sets if isinstance(n_sets, Mapping) else dict.fromkeys(variables, n_sets)
    for name, count in counts.items():
        check_choice(name, variables, "column of X")
        check_number(f"n_sets for {name!r}", count, 2, integer=True)
    partitions = {}
    for index, (name, variable) in enumerate(variables.items()):
        if variable.levels:
            continue
        grid = build_grid(sample, index, importance)
        if variable.sets:
            locked = variable.sets if name in frozen else {s for v, s in locks.sets if v == name}
            if partition := infer_partition(variable, grid, model.uncertainty, locked):
                partitions[name] = partition
        elif len(grid) > 1:
            count, evolve = counts.get(name, default_count), name not in frozen
            partitions[name] = create_partition(variable, grid, count, model.uncertainty, evolve)
    return partitions


def _choose_set_count(variables: Collection[Variable], class_count: int, row_count: int) -> int:
    """Return the smallest set count that gives each class a combination of sets.

    It starts at `FINE_SET_COUNT` if `row_count` is large, and leaves a row for each combination.
    """

    def count_cells(set_count: int) -> int:
        return math.prod(len(variable.levels) or set_count for variable in variables)

    is_dense = row_count >= max(count_cells(FINE_SET_COUNT), MIN_FINE_ROW_COUNT)
    counts = range(FINE_SET_COUNT if is_dense else COARSE_SET_COUNT, MAX_DEFAULT_SET_COUNT)
    return next((n for n in counts if count_cells(n) >= class_count), MAX_DEFAULT_SET_COUNT)
