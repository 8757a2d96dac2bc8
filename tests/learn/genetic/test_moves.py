"""Invariants of the knot move, the rule move, crossover and mutation."""

import numpy as np
import pytest
import torch

import fuzzywidgets as fw
from fuzzywidgets.learn.devices import Device
from fuzzywidgets.learn.genetic import tuning
from fuzzywidgets.learn.genetic.backends.numba_search import NumbaLocalSearch
from fuzzywidgets.learn.genetic.fitness import Objective
from fuzzywidgets.learn.genetic.kernels import moves
from fuzzywidgets.learn.genetic.kernels.arrays import SIZE, VARIABLE
from fuzzywidgets.learn.genetic.numba_compat.compiler import compile_kernel
from fuzzywidgets.learn.genetic.tensors.factory import create_tensor_components
from fuzzywidgets.learn.genetic.variation import VariationOperators
from tests.learn.genetic.datasets import (
    AMOUNT,
    LABELS,
    TORCH_DEVICES,
    X,
    make_classifier,
    make_regressor,
)
from tests.learn.genetic.genomes import build_codec, load_buffers, measure_loss

TOLERANCE = 1e-6  # float32 rounding of a loss below 1
TEST_CASES = {
    "max": (make_classifier, LABELS, {}),
    "sum interval": (make_classifier, LABELS, {"aggregation": "sum", "uncertainty": 0.3}),
    "crisp": (make_regressor, AMOUNT, {}),
    "mamdani": (make_regressor, AMOUNT, {"consequent": "mamdani"}),
}


@compile_kernel
def apply_knot_move(data, genes, buffers, steepness_penalty, temperature):
    return moves.move_knots(data, genes, buffers, steepness_penalty, temperature)


@compile_kernel
def apply_rule_move(data, genes, buffers, rule, penalty):
    return moves.revise_rule(data, genes, buffers, rule, penalty, 0.0)


@compile_kernel
def apply_otherwise_move(data, genes, buffers):
    moves.revise_otherwise(data, genes, buffers)


@pytest.fixture(scope="module", params=TEST_CASES)
def codec(request):
    """A search space with a few underfitted rules; the first rule and `a IS low` are locked."""
    make_model, y, options = TEST_CASES[request.param]
    start = make_model(n_rules=5, n_sets=4, evolve_partitions=False, **options).fit(X, y).system_
    locks = fw.Locks(rules="R1", sets=[("a", next(iter(start.inputs["a"].sets)))])
    return build_codec(make_model(n_rules=12, initial_rules=start, locks=locks, **options), y)


@pytest.fixture(params=[None, *TORCH_DEVICES])
def operators(codec, request):
    objective = Objective(codec, 0.03, 0.05, 48, is_pareto=True)
    if request.param is None:
        return VariationOperators(objective, NumbaLocalSearch(objective), Device())
    device = Device(torch, torch.device(request.param))
    return VariationOperators(
        objective, create_tensor_components(objective, device.name)[1], device
    )


def copy_to_numpy(genomes):
    return torch.as_tensor(genomes).cpu().numpy().copy()


def load_initial_genome(codec):
    genome = codec.create_initial_genome()
    return genome, codec.get_genes(genome), load_buffers(codec, genome)


def assert_genome_is_valid(codec, genome):
    data, genes = codec.kernel_inputs, codec.get_genes(genome)
    initial = codec.get_genes(codec.create_initial_genome())
    np.testing.assert_array_equal(genes.conditions[0], initial.conditions[0])
    assert genes.weights[0] == initial.weights[0]
    assert genes.consequents[0] == pytest.approx(initial.consequents[0], rel=1e-6)
    np.testing.assert_array_equal(genes.knots[0, :2], initial.knots[0, :2])
    for knots, (_, knot_count, point_count) in zip(genes.knots, data.partitions, strict=True):
        steps = np.diff(knots[:knot_count])
        assert (steps >= 0).all() and (steps[::2] >= 1).all()
        assert knots[0] >= 0 and knots[knot_count - 1] < point_count
    for conditions, weight in zip(genes.conditions.astype(int), genes.weights, strict=True):
        used = conditions[conditions >= 0]
        np.testing.assert_array_equal(conditions[: len(used)], used)
        assert set(used[data.sets[used // 2, SIZE] > 0]) <= set(data.allowed_conditions)
        assert len(set(data.sets[used // 2, VARIABLE])) == len(used)
        assert not len(used) or 0 < weight <= 1 + TOLERANCE


def test_knot_move_never_raises_loss_at_zero_temperature(codec):
    genome, genes, buffers = load_initial_genome(codec)
    for _ in range(5):  # randomises the knots, which may start at a local minimum
        apply_knot_move(codec.kernel_inputs, genes, buffers, 0.0, 100.0)
    losses = [measure_loss(codec, genome)]
    for _ in range(30):
        losses.append(apply_knot_move(codec.kernel_inputs, genes, buffers, 0.0, 0.0))
        assert losses[-1] == pytest.approx(measure_loss(codec, genome), abs=TOLERANCE)
    assert np.diff(losses).max() <= TOLERANCE
    assert losses[-1] < losses[0] - 1e-3


def test_knot_move_keeps_knots_ordered_and_locked_at_high_temperature(codec):
    genome, genes, buffers = load_initial_genome(codec)
    losses = []
    for _ in range(50):
        losses.append(apply_knot_move(codec.kernel_inputs, genes, buffers, 0.0, 100.0))
        assert_genome_is_valid(codec, genome)
    assert np.diff(losses).max() > 1e-3


def test_knot_move_only_widens_slopes_under_high_steepness_penalty(codec):
    genome, genes, buffers = load_initial_genome(codec)
    widths = [np.diff(genes.knots[:, :6])[:, ::2]]
    for _ in range(30):
        apply_knot_move(codec.kernel_inputs, genes, buffers, 1e6, 0.0)
        widths.append(np.diff(genes.knots[:, :6])[:, ::2])
    assert (np.diff(widths, axis=0) >= 0).all()
    assert widths[-1].sum() > widths[0].sum()
    assert_genome_is_valid(codec, genome)


@pytest.mark.parametrize("penalty", [1e-4, 1e-3])
def test_rule_move_never_raises_cost_at_zero_temperature(codec, penalty):
    genome, genes, buffers = load_initial_genome(codec)

    def compute_cost():
        negation_count = np.count_nonzero(genes.conditions[genes.conditions >= 0] % 2)
        size = codec.count_conditions(genome)
        if codec.kernel_inputs.is_regression:
            size += tuning.VALUE_NEGATION_SURCHARGE * negation_count
        else:
            size += tuning.CLASS_NEGATION_SURCHARGE * negation_count
            size -= tuning.FIRST_CONDITION_DISCOUNT * np.count_nonzero(genes.conditions[:, 0] >= 0)
        return measure_loss(codec, genome) + penalty * size

    costs = [compute_cost()]
    for rule in np.flatnonzero(~codec.kernel_inputs.locked).tolist() * 10:
        previous = genome.copy()
        changed = apply_rule_move(codec.kernel_inputs, genes, buffers, rule, penalty)
        assert changed or np.array_equal(genes.conditions, codec.get_genes(previous).conditions)
        others = np.arange(codec.rule_count) != rule
        for actual, expected in zip(genes[:3], codec.get_genes(previous)[:3], strict=True):
            np.testing.assert_array_equal(actual[others], expected[others])
        assert_genome_is_valid(codec, genome)
        antecedents = [frozenset(row) for row in genes.conditions.tolist() if row[0] >= 0]
        assert len(set(antecedents)) == len(antecedents)
        costs.append(compute_cost())
    assert np.diff(costs).max() <= TOLERANCE
    assert costs[-1] < costs[0] - 1e-3


def test_rule_move_deletes_rule_under_high_penalty(codec):
    _, genes, buffers = load_initial_genome(codec)
    assert genes.conditions[1, 0] >= 0
    assert apply_rule_move(codec.kernel_inputs, genes, buffers, 1, 100.0)
    assert (genes.conditions[1] == -1).all()


@pytest.mark.parametrize("aggregation", ["max", "sum"])
def test_otherwise_move_lowers_loss_and_changes_no_other_rule(aggregation):
    start = make_classifier(aggregation=aggregation).fit(X, LABELS).system_
    codec = build_codec(make_classifier(initial_rules=start.update_rule(-1, weight=1)), LABELS)
    genome, genes, buffers = load_initial_genome(codec)
    losses = [measure_loss(codec, genome)]
    for _ in range(20):
        apply_otherwise_move(codec.kernel_inputs, genes, buffers)
        losses.append(measure_loss(codec, genome))
    assert np.diff(losses).max() <= TOLERANCE
    assert losses[-1] < losses[0] - 0.1
    assert codec.decode(genome).rules[:-1] == start.rules[:-1]


def test_crossover_takes_rules_only_from_parents(codec, operators):
    def collect_rules(genome):
        rows = np.column_stack(codec.get_genes(genome)[:3]).tolist()
        return {tuple(row) for row in rows if row[0] >= 0}

    parents = operators.create_initial_population(12)
    offspring = copy_to_numpy(operators.cross_genomes(parents, parents[[*range(11, -1, -1)]]))
    parents = copy_to_numpy(parents)
    for child, recipient, donor in zip(offspring, parents, parents[::-1], strict=True):
        assert collect_rules(child) <= collect_rules(recipient) | collect_rules(donor)
        assert_genome_is_valid(codec, child)
    assert not np.array_equal(offspring, parents)


def test_mutation_returns_valid_genomes_and_leaves_parents_unchanged(codec, operators):
    parents = operators.create_initial_population(12)
    original = copy_to_numpy(parents)
    offspring, parents = map(copy_to_numpy, (operators.mutate_genomes(parents), parents))
    for child in offspring:
        assert_genome_is_valid(codec, child)
    assert (codec.get_genes(offspring).conditions != codec.get_genes(parents).conditions).any()
    np.testing.assert_array_equal(parents, original)
