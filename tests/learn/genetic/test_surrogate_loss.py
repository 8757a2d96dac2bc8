"""The kernels' surrogate loss equals the formulas of docs/genetic-search.md, in plain NumPy."""

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.learn.genetic.kernels.surrogate_loss import evaluate_rule, prepare_margins
from fuzzywidgets.learn.genetic.numba_compat.compiler import compile_kernel
from tests.learn.genetic.datasets import AMOUNT, LABELS, X, make_classifier, make_regressor
from tests.learn.genetic.genomes import build_codec, load_buffers, measure_loss

EPSILON = 0.025
STANDARDIZED = (AMOUNT - AMOUNT.mean()) / AMOUNT.std()


@compile_kernel
def evaluate_candidate(data, buffers, label, firing, weight, value):
    prepare_margins(data, buffers, label)
    return evaluate_rule(data, buffers, firing, weight, value, np.bool_(False))


def evaluate_incrementally(codec, rule):
    """Return (loss, consequent) with `rule` evaluated as a candidate against the other rules."""
    genome, data = codec.create_initial_genome(), codec.kernel_inputs
    genes = codec.get_genes(genome)
    weight, value = genes.weights[rule], genes.consequents[rule]
    genes.weights[rule] = 0
    buffers, label = load_buffers(codec, genome), 0 if data.is_regression else int(value)
    return evaluate_candidate(data, buffers, label, buffers.firing[rule], weight, value)


def compute_classification_loss(system, y):
    classes, counts = np.unique(y, return_counts=True)
    votes = system.firing(X) * system.weights
    voted = np.array([rule.consequents[0].set for rule in system.rules])
    aggregate = np.sum if system.output.aggregation == "sum" else np.max
    scores = np.column_stack([aggregate(votes * (voted == label), axis=1) for label in classes])
    is_true = y[:, None] == classes
    true, rival = scores[is_true], np.where(is_true, 0, scores).max(axis=1)
    margin = (true - rival - EPSILON / 2) / (true + rival + EPSILON)
    tie_error = 0.5 + 0.05 * (1 - 2 / len(classes))
    slope = np.clip(2 * (len(y) / 700) ** 0.25, 1.2, 6)
    error = np.clip(tie_error - slope * margin, 0, 1)
    mean_rival = (scores.sum(axis=1) - true) / (len(classes) - 1)
    mean_share = 0.9 * (1 - 2 / len(classes)) * (aggregate is np.sum)
    mixed = (1 - mean_share) * (true - rival - EPSILON / 2) + mean_share * (true - mean_rival)
    hinge, share = np.maximum(1 - mixed, 0), 0.4
    losses = (1 - share) * (3 * error**2 - 2 * error**3) + share * hinge**2 / 2
    return losses @ (is_true @ (1 / (counts * len(classes))))


def compute_contributions(system):
    """Return each rule's normalised vote, (rows, rules), and its standardised consequent."""
    votes, consequents = system.firing(X) * system.weights, [r.consequents[0] for r in system.rules]
    if system.output.kind == "mamdani":  # congruent triangles, whose centroids are their peaks
        values = np.array([system.output.sets[c.set].get_knots()[1] for c in consequents])
    else:
        values = np.array([c.function.constant for c in consequents])
    shares = votes / (votes.sum(axis=1, keepdims=True) + EPSILON)
    return shares, (values - AMOUNT.mean()) / AMOUNT.std()


def compute_leverage_factor(system):
    totals = system.firing(X) @ system.weights + EPSILON
    return 1 + 50 / len(X) * np.mean(1 / totals)


def minimize_ridge_loss(columns, residuals, penalties):
    """Return the minimum of mean((residuals - columns @ b)**2) + penalties @ b**2, and b."""
    design = np.column_stack(columns)
    gram, moments = design.T @ design / len(design), design.T @ residuals / len(design)
    solution = np.linalg.solve(gram + np.diag(penalties), moments)
    return np.mean(residuals**2) - moments @ solution, solution


@pytest.mark.parametrize("aggregation", ["max", "sum"])
@pytest.mark.parametrize("y", [LABELS, np.where(LABELS == "few", "few", "other")], ids=["3", "2"])
def test_classification_loss_matches_formula(y, aggregation):
    system = make_classifier(aggregation=aggregation).fit(X, y).system_
    codec = build_codec(make_classifier(initial_rules=system), y)
    expected = pytest.approx(compute_classification_loss(system, y), rel=1e-4)
    assert measure_loss(codec, codec.create_initial_genome()) == expected
    for rule in range(len(system.rules)):
        assert evaluate_incrementally(codec, rule)[0] == expected


@pytest.mark.parametrize("consequent", ["crisp", "mamdani"])
def test_regression_loss_with_fixed_consequents_matches_formula(consequent):
    system = make_regressor(consequent=consequent).fit(X, AMOUNT).system_
    model = make_regressor(consequent=consequent, initial_rules=system, locks=fw.Locks(rules="R1"))
    codec, (shares, values) = build_codec(model, AMOUNT), compute_contributions(system)
    error = np.mean((STANDARDIZED - shares @ values) ** 2)
    expected = pytest.approx(error * compute_leverage_factor(system), rel=1e-4)
    assert measure_loss(codec, codec.create_initial_genome()) == expected
    for rule in range(len(system.rules)):
        assert evaluate_incrementally(codec, rule)[0] == expected


def test_regression_loss_with_free_constants_matches_ridge_projection():
    system = make_regressor().fit(X, AMOUNT).system_
    codec = build_codec(make_regressor(initial_rules=system), AMOUNT)
    (shares, values), ones = compute_contributions(system), np.ones(len(X))
    predicted, factor = shares @ values, compute_leverage_factor(system)
    expected, _ = minimize_ridge_loss([ones, predicted], STANDARDIZED - predicted, [0, 1e-3])
    actual = measure_loss(codec, codec.create_initial_genome())
    assert actual == pytest.approx(factor * expected, rel=1e-4)
    for rule, share in enumerate(shares.T):
        rest = predicted - share * values[rule]
        columns, penalties = [ones, rest, share], [0, 1e-3, 1e-5]
        expected, solution = minimize_ridge_loss(columns, STANDARDIZED - rest, penalties)
        value = solution[2].clip(STANDARDIZED.min(), STANDARDIZED.max())
        if value != solution[2]:  # the constant is fixed at its bound
            residuals = STANDARDIZED - rest - value * share
            expected = (
                minimize_ridge_loss(columns[:2], residuals, penalties[:2])[0] + 1e-5 * value**2
            )
        actual = evaluate_incrementally(codec, rule)
        assert actual == pytest.approx((factor * expected, value), rel=1e-3, abs=1e-5)


def test_uncovered_rows_have_step_error_one():
    codec = build_codec(make_classifier(), LABELS)
    genome = codec.create_initial_genome()
    codec.get_genes(genome).conditions[:] = -1  # deletes OTHERWISE
    expected = 0.6 + 0.4 * (1 + 0.7 * EPSILON / 2) ** 2 / 2
    assert measure_loss(codec, genome) == pytest.approx(expected, abs=1e-5)
