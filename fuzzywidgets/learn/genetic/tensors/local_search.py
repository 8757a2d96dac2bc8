"""The local search of a population: a rule move and a gradient step in each sweep."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .. import tuning
from ..fitness import Objective
from ..kernels.arrays import Genes
from ..local_search import LocalSearch
from .graphs import GraphRecorder
from .inputs import Rows, TensorInputs
from .rule_move import RuleMove, Rules
from .surrogate_loss import SurrogateLoss, ValueLoss, VoteLoss

_TEMPORARIES_PER_SLOT = 12  # per plane, most of them kept for the backward pass
_TEMPORARIES_PER_RULE = 24
_TEMPORARIES_PER_CONDITION = 6
_MOMENTUM, _SQUARE_DECAY = 0.5, 0.9
_KNOT_RESOLUTION = 64  # knots are multiples of its inverse, so that their bounds are exact


def _round_half_up(values: Tensor, resolution: int) -> Tensor:
    """Round to multiples of 1 / `resolution`, in a way that preserves integer differences."""
    return (values * resolution + 0.5).floor() / resolution


class SweepState(NamedTuple):
    """All that a sweep reads and writes, at fixed addresses for a CUDA graph."""

    genomes: Tensor
    moments: Tensor  # Adam's mean and mean square of the gradient
    parameters: Tensor  # the sample's offset, the remaining share of the sweeps, Adam's correction


class TensorLocalSearch(LocalSearch):
    """Optimises batches of genomes on a device. Each sweep draws a new sample of the rows."""

    default_population_size = tuning.TENSOR_POPULATION_SIZE

    def __init__(self, objective: Objective, inputs: TensorInputs) -> None:
        super().__init__(objective, tuning.TENSOR_SUBSAMPLE_SIZE, tuning.TENSOR_NOISE_ROW_COUNT)
        self._inputs, codec, data = inputs, self.codec, self.data
        self._rows = inputs.rows._replace(target=inputs.to_tensor(data.target))
        effort = np.clip(len(data.target) / self.subsample_size, tuning.MIN_TENSOR_EFFORT, 1)
        self.initial_sweep_count = round(effort * tuning.TENSOR_INITIAL_SWEEP_COUNT)
        self.offspring_sweep_count = round(effort * tuning.TENSOR_OFFSPRING_SWEEP_COUNT)
        self._generator = torch.Generator(inputs.device)
        # The batched solver of crisp constants may wait for the device, which a graph cannot.
        solves_constants = data.is_regression and not len(data.centroids)
        uses_graphs = inputs.device.type == "cuda" and not solves_constants
        self._recorder = GraphRecorder(self._generator) if uses_graphs else None
        self._states: dict[int, SweepState] = {}  # by batch size
        self._replays: dict[int, Callable[[], None]] = {}
        per_rule = _TEMPORARIES_PER_SLOT * codec.slot_count * len(data.plane_weights)
        width = codec.rule_count * (per_rule + _TEMPORARIES_PER_RULE) + len(data.class_starts)
        scanned_count = min(len(data.allowed_conditions), tuning.MAX_TENSOR_SCANNED_CONDITIONS)
        width += _TEMPORARIES_PER_CONDITION * scanned_count
        row_count = max(min(self.subsample_size, len(data.target)), codec.rule_count)
        self._batch_size = max(inputs.element_budget // (width * row_count), 1)

        genes = np.arange(codec.get_genes(codec.create_initial_genome()).knots.shape[1])
        knot_counts, point_counts = data.partitions[:, 1:2], data.partitions[:, 2:]
        is_movable = np.zeros((len(knot_counts), len(genes)), bool)
        is_movable[*data.movable_knots.T] = True
        self._is_movable, self._follows_knot, self._precedes_knot, self._gaps, self._limits = map(
            inputs.to_tensor,
            (
                is_movable,
                (genes > 0) & (genes < knot_counts),
                genes + 1 < knot_counts,
                genes % 2,  # a slope spans at least one grid step
                np.where(genes < knot_counts, point_counts - 1, tuning.MAX_HEIGHT_STEPS),
            ),
        )

    def optimize_genomes(self, genomes: Tensor, sweep_count: int, rng: np.random.Generator) -> int:
        sweeps = np.arange(1, sweep_count + 1)
        remaining, correction = 1 - sweeps / sweep_count, 1 - _SQUARE_DECAY**sweeps
        for batch in genomes.split(self._batch_size):
            state, run_sweep = self._prepare_sweep(batch)
            state.genomes.copy_(batch)
            state.moments.zero_()
            self._generator.manual_seed(int(rng.integers(2**63)))
            schedule = np.column_stack([rng.random(sweep_count), remaining, correction])
            for parameters in self._inputs.to_tensor(schedule.astype(np.float32)):
                state.parameters.copy_(parameters)
                run_sweep()
            batch.copy_(state.genomes)
            self._round_genes(batch)
        return sweep_count * len(genomes) * self.codec.rule_count

    def _prepare_sweep(self, batch: Tensor) -> tuple[SweepState, Callable[[], None]]:
        """Return the state for batches of the shape of `batch`, and the function that sweeps it."""
        if len(batch) not in self._states:
            moments = batch.new_zeros(2, *batch.shape)
            self._states[len(batch)] = SweepState(batch.clone(), moments, batch.new_ones(3) / 2)
        state = self._states[len(batch)]
        run_sweep = partial(self._run_sweep, state)
        if self._recorder and len(batch) not in self._replays:
            self._replays[len(batch)] = self._recorder.record_function(run_sweep)
        return state, self._replays.get(len(batch), run_sweep)

    def _run_sweep(self, state: SweepState) -> None:
        """Revise the rules on a new sample of the rows, and take an Adam step."""
        (offset, remaining, correction), (mean, mean_square) = state.parameters, state.moments
        rows = self._inputs.sample_rows(self._rows, self.subsample_size, offset)
        gradient = self._revise_rules(state.genomes, rows, remaining)
        mean.lerp_(gradient, 1 - _MOMENTUM)
        mean_square.lerp_(gradient.square(), 1 - _SQUARE_DECAY)
        scale = (mean_square / correction).sqrt() + 1e-12
        self._step_genes(state.genomes, -mean / scale * remaining)

    def _create_loss(self, rows: Rows, factors: Tensor) -> SurrogateLoss:
        if self.data.is_regression:
            return ValueLoss(self._inputs, rows, rows.importance.expand(len(factors), 1, -1))
        importance = rows.importance * factors[:, None, rows.target.long()]
        return VoteLoss(self._inputs, rows, importance / importance.sum(2, keepdim=True))

    def _revise_rules(self, genomes: Tensor, rows: Rows, remaining: Tensor) -> Tensor:
        """Revise the rules of `genomes` in place, and return the gradient from before that."""
        inputs, is_regression = self._inputs, self.data.is_regression
        genes, factors = self.codec.get_genes(genomes), genomes[:, self.codec.strategy].exp()
        conditions, loss = genes.conditions.long(), self._create_loss(rows, factors[:, 1:])
        is_redundant = inputs.find_redundant(conditions, genes.consequents, genes.weights)
        conditions.masked_fill_(is_redundant[..., None], -1)
        with torch.enable_grad():
            leaf = genomes.clone().requires_grad_()
            variables = self.codec.get_genes(leaf)
            trapezoids = inputs.build_trapezoids(variables.knots)
            weights = variables.weights * (conditions[..., 0] >= 0)
            firing = inputs.compute_firing(trapezoids, conditions, rows)
            losses, consequents = loss.compute(firing * weights[..., None], genes.consequents)
            noise = losses.detach().clamp(0, 1)[:, None] ** (1 if is_regression else 0.5)
            noise = noise * factors[:, :1] * self.noise_penalty_scale
            partitions, knots, _ = inputs.slopes
            widths = (
                variables.knots[:, partitions, knots + 1] - variables.knots[:, partitions, knots]
            )
            steepness = tuning.CLASS_STEEPNESS_PENALTY
            if is_regression:
                steepness = tuning.VALUE_STEEPNESS_PENALTY
            total = losses.sum() - steepness * (noise * widths.clamp(min=0.5).log()).sum()
            (gradient,) = torch.autograd.grad(total, leaf)
        penalty = factors[:, :1] * self.condition_penalty + noise
        move = RuleMove(inputs, loss, trapezoids.detach(), penalty, self._generator)
        rules = Rules(conditions, consequents, weights.detach(), firing.detach())
        rules = move.revise_rules(rules, losses.detach(), penalty * remaining)
        genes.conditions[:], genes.consequents[:], genes.weights[:] = rules[:3]
        return gradient.nan_to_num_(0, 0, 0)

    def _set_free_weights(self, genes: Genes, weights: Tensor) -> None:
        inputs = self._inputs
        is_free = ~inputs.locked & (inputs.given_weights[genes.conditions[..., 0].long()] == 0)
        if self.data.otherwise_index >= 0:
            is_free[:, self.data.otherwise_index].fill_(True)
        genes.weights[:] = weights.clamp(0.01, 1).where(is_free, genes.weights)

    def _round_genes(self, genomes: Tensor) -> None:
        genes = self.codec.get_genes(genomes)
        self._set_free_weights(genes, _round_half_up(genes.weights, 100))
        genes.knots[:] = _round_half_up(genes.knots, 1)

    def _step_genes(self, genomes: Tensor, direction: Tensor) -> None:
        """Move the free weights and knots along `direction`."""
        genes, steps = map(self.codec.get_genes, (genomes, direction))
        self._set_free_weights(genes, genes.weights * (tuning.WEIGHT_STEP * steps.weights).exp())

        # Two adjacent knots each get half of the space between them, so they stay in order.
        knots = genes.knots
        low = ((knots + knots.roll(1, 2) + self._gaps) / 2).where(self._follows_knot, 0)
        high = (knots + knots.roll(-1, 2) - (1 - self._gaps)) / 2
        moved = (knots + tuning.KNOT_STEP * steps.knots).clamp(
            low, high.where(self._precedes_knot, self._limits)
        )
        knots[:] = _round_half_up(moved, _KNOT_RESOLUTION).where(self._is_movable, knots)
