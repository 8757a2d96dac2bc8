"""Refit the rule weights and the calibration of a voting system, with its sets and rules fixed."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.data.targets import read_targets
from ...core.locks import Locks
from ...core.membership import Ramp
from ...core.system import FuzzySystem
from ...core.variables import Variable
from ...formats.errors import require_system
from ..genetic.calibration import calibrate_system
from ..genetic.condition_table import ConditionTable
from ..genetic.consequents import VoteCodec
from ..genetic.genome import GenomeCodec
from ..genetic.kernels.annealing import run_local_search
from ..genetic.tuning import FIRST_CONDITION_DISCOUNT
from ..sample import read_sample

_MAX_SWEEPS = 30
# A rule of one condition earns 10, which exceeds any loss, so that none is deleted.
_CONDITION_PENALTY = -10 / (1 - FIRST_CONDITION_DISCOUNT)


def refit_weights(
    system: FuzzySystem, X: Any, y: Any, locks: Locks | None = None, *, sample_weight: Any = None
) -> FuzzySystem:
    """Tune the weights of a voting system's rules to `X` and `y`, and refit its calibration.

    This is the weight update of `GeneticRuleClassifier`: starting from the current weights, it
    minimizes a smooth, class-balanced error count. Sets and conditions do not change, and a
    system without a calibration gets none.

    Parameters
    ----------
    system : FuzzySystem
        With one output, of kind "vote".
    X, y : data frame or array
    locks : Locks, optional
        Locked rules keep their weights, as do rules that are disabled or have weight 0.
    sample_weight : array, optional
        Each row's weight, as in the learners' `fit`.
    """
    require_system(system)
    output, locks = system.output, locks or Locks()
    if output.kind != "vote":
        raise ValueError(f"Only votes have weights to refit; got output kind {output.kind!r}.")
    locks.check(system)
    encoded = system.encode(X)
    if not len(encoded):
        raise ValueError("X must have at least one row; got no rows.")
    classes = read_targets([output], y, len(encoded))[output.name].values
    if system.weights.any():
        system = system.with_weights(_tune_weights(system, encoded, classes, locks, sample_weight))
    if not output.calibration:
        return system
    return calibrate_system(system, read_sample(encoded, classes, sample_weight))


def _tune_weights(
    system: FuzzySystem, encoded: Array, classes: Array, locks: Locks, sample_weight: Any
) -> list[float]:
    output, active = system.output, np.flatnonzero(system.weights).tolist()
    firing = system.context.to_midpoints(system.fire(encoded)).T
    sample = read_sample(firing[:, active], classes, sample_weight)
    votes = VoteCodec(output, sample, output.aggregation)
    votes.min_support[:] = votes.min_odds[:] = 0  # no rule may be deleted
    # Each rule's firing strength becomes an input, and the rule's only condition. With no
    # candidate conditions and a negative condition penalty, only the weights can change.
    inputs = [Variable(f"{output.name} {i}", sets={"fires": Ramp(0, 1)}) for i in active]
    scale = max(system.weights.max(), 1.0)  # the search keeps weights within 1
    rules = [
        replace(system.rules[i], antecedent=v["fires"], weight=system.rules[i].weight / scale)
        for i, v in zip(active, inputs, strict=True)
    ]
    for rule in rules:
        if votes.encode_rule(rule) is None:
            raise ValueError(f"Rule {rule.name} must vote for exactly one class to be refitted.")
    table = ConditionTable(FuzzySystem(inputs, output), {}, [])
    codec = GenomeCodec(sample, votes, table, [], (1, 1), rules, locks.rules)
    genes = codec.get_genes(codec.create_initial_genome())
    buffers = codec.allocate_buffers(votes.importance)
    run_local_search(codec.kernel_inputs, genes, buffers, _CONDITION_PENALTY, 0.0, _MAX_SWEEPS)
    weights = [rule.weight for rule in system.rules]
    for index, tuned in zip(active, genes.weights.tolist(), strict=True):
        if tuned != np.float32(weights[index] / scale):
            weights[index] = round(tuned * float(scale), 2)
    return weights
