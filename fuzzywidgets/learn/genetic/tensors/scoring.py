"""Pruning, exact predictions and scores of a population, equivalent to `kernels.scoring`."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from ....core.arrays import Array
from ..fitness import Objective, batch_scorer
from .inputs import Rows, TensorInputs, aggregate_votes
from .least_squares import build_normal_equations, solve_constants

Blocks = Callable[[], Iterator[tuple[Rows, Tensor]]]  # rows, and the firing strengths on them

_TEMPORARIES_PER_SLOT = 6
_ACTIVE_SET_ITERATIONS = 12


class TensorScorer:
    """A `fitness.Scorer` on `rows`. Only genomes and their scores leave the device.

    A custom loss is a NumPy function, so it also gets the predictions, which must be of all rows.
    """

    def __init__(self, objective: Objective, inputs: TensorInputs, rows: Rows) -> None:
        self._objective, self._inputs, self._rows = objective, inputs, rows
        codec = inputs.codec
        width = _TEMPORARIES_PER_SLOT * codec.rule_count * codec.slot_count
        width = width + len(inputs.class_indices) + codec.rule_count * len(codec.trapezoids)
        self._block_size = max(inputs.element_budget // width, 1)
        member_elements = width * max(len(rows.target), codec.rule_count)
        self._batch_size = max(inputs.element_budget // member_elements, 1)

    def __call__(self, genomes: Array) -> Array:
        return batch_scorer(self._compute_metrics, self._batch_size)(genomes)

    def _compute_metrics(self, genomes: Array) -> Array:
        population = self._inputs.to_tensor(genomes)
        predictions = self.predict(population)
        genomes[:] = population.cpu().numpy()
        if self._objective.loss:
            return self._objective.compute_metrics(genomes, predictions.cpu().numpy())
        uncovered = predictions.isnan().double() @ self._rows.importance.double()
        scores = self._compute_scores(predictions).cpu().numpy()
        return self._objective.assemble_metrics(genomes, scores, scores, uncovered.cpu().numpy())

    def _compute_scores(self, predictions: Tensor) -> Tensor:
        """Return macro F1, or R2."""
        rows = self._rows
        if self._inputs.data.is_regression:
            errors = predictions.nan_to_num().double() - rows.target
            return 1 - errors.square() @ rows.importance.double()
        counts, scores = rows.counts, []
        for label in np.flatnonzero(np.diff(self._inputs.data.class_starts)).tolist():
            predicted, support = (predictions == label).double(), counts * (rows.target == label)
            scores.append(2 * (predicted @ support) / (predicted @ counts + support.sum()))
        return torch.stack(scores).nan_to_num().mean(0)

    def predict(self, genomes: Tensor) -> Tensor:
        """Prune `genomes` and solve their constants in place; return predictions, or NaN."""
        inputs, genes = self._inputs, self._inputs.codec.get_genes(genomes)
        conditions, trapezoids = genes.conditions.long(), inputs.build_trapezoids(genes.knots)

        @lru_cache(maxsize=1)  # usually there is one block, which is then fired once
        def fire_block(start: int) -> tuple[Rows, Tensor]:
            block = self._rows.select(slice(start, start + self._block_size))
            return block, inputs.compute_firing(trapezoids, conditions, block)

        def iterate_blocks() -> Iterator[tuple[Rows, Tensor]]:
            return map(fire_block, range(0, len(self._rows.target), self._block_size))

        sums = torch.stack([inputs.sum_by_class(f, rows) for rows, f in iterate_blocks()]).sum(0)
        is_kept = conditions[..., 0] >= 0
        is_kept &= ~inputs.find_redundant(conditions, genes.consequents, genes.weights)
        is_kept &= inputs.find_supported(sums, conditions, genes.consequents)
        weights = (genes.weights * is_kept)[..., None]
        if inputs.data.is_regression:
            predictions = self._predict_values(iterate_blocks, weights, genes.consequents)
        else:
            labels = genes.consequents.long()
            is_kept &= self._predict_classes(iterate_blocks, weights, labels)[1] | inputs.locked
            predictions = self._predict_classes(
                iterate_blocks, weights * is_kept[..., None], labels
            )[0]
        genes.conditions.masked_fill_(~is_kept[..., None], -1)
        return predictions

    def _predict_classes(
        self, iterate_blocks: Blocks, weights: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the predictions, and the mask of the rules that contribute to a correct one."""
        predictions, is_useful = [], torch.zeros_like(labels, dtype=torch.bool)
        for rows, firing in iterate_blocks():
            votes = firing * weights
            best, winners = aggregate_votes(self._inputs, votes, labels).max(dim=1)
            predictions.append(winners.float().where(best > 0, torch.nan))
            correct_labels = winners.where(predictions[-1] == rows.target, -1)
            contributes = votes > 0 if self._inputs.data.sums_votes else votes >= best[:, None]
            is_useful |= (contributes & (labels[..., None] == correct_labels[:, None])).any(2)
        return torch.cat(predictions, 1), is_useful

    def _predict_values(self, iterate_blocks: Blocks, weights: Tensor, values: Tensor) -> Tensor:
        def iterate_shares() -> Iterator[tuple[Rows, Tensor]]:
            for rows, firing in iterate_blocks():
                votes = firing * weights
                yield rows, votes / votes.sum(1, keepdim=True)

        if not len(self._inputs.data.centroids):
            equations = [
                build_normal_equations(shares.nan_to_num_().double(), rows)
                for rows, shares in iterate_shares()
            ]
            total = torch.stack(equations).sum(0)
            values[:] = solve_constants(self._inputs, total, values, _ACTIVE_SET_ITERATIONS)
        return torch.cat([(values[:, None] @ shares)[:, 0] for _, shares in iterate_shares()], 1)
