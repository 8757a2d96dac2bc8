"""The surrogate loss of a population, and as a function of each single rule's vote.

docs/genetic-search.md has the formulas. `votes` are (genomes, rules, rows).
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from .. import tuning
from .inputs import Rows, TensorInputs, aggregate_votes
from .least_squares import build_normal_equations, solve_constants

_EPSILON, _HINGE_SHARE = float(tuning.VOTE_EPSILON), float(tuning.HINGE_SHARE)

#: Maps each rule's replacement, as votes and a consequent, to its row losses and consequent. With
#: the flag, a regressor's consequent is optimised.
ReplacementLoss = Callable[[Tensor, Tensor, bool], tuple[Tensor, Tensor]]


@dataclass
class SurrogateLoss:
    """The loss on `rows`, with each genome's (genomes, 1, rows) `importance`."""

    inputs: TensorInputs
    rows: Rows
    importance: Tensor

    def average(self, row_losses: Tensor) -> Tensor:
        """Return the (genomes, n) weighted means of (genomes, n, rows) `row_losses`."""
        return (row_losses @ self.importance.mT)[..., 0]

    def compute(self, votes: Tensor, consequents: Tensor) -> tuple[Tensor, Tensor]:
        """Return each genome's loss, and `consequents` with any crisp constants solved."""
        raise NotImplementedError

    def exclude_each_rule(self, votes: Tensor, old: Tensor, new: Tensor) -> ReplacementLoss:
        """Summarise the other rules, for replacing each consequent of `old` with that of `new`."""
        raise NotImplementedError


class VoteLoss(SurrogateLoss):
    def _compute_row_losses(
        self, score: Tensor, opposing: Tensor, sign: Tensor | int, mean_margin: Tensor
    ) -> Tensor:
        data = self.inputs.data
        difference = sign * (score - opposing) - _EPSILON / 2
        margin = difference / (score + opposing + _EPSILON)
        error = (data.tie_error - data.margin_slope * margin).clamp(0, 1)
        difference = difference.lerp(mean_margin, data.mean_share)
        step, hinge = error.square() * (3 - 2 * error), (1 - data.hinge_slope * difference).relu()
        return torch.lerp(step, hinge.square() / 2, _HINGE_SHARE)

    def _compute_margin_slopes(self, labels: Tensor) -> Tensor:
        """Return the (..., rows) change of the mean margin per unit vote for each of `labels`."""
        return torch.where(
            labels[..., None] == self.rows.target, 1.0, -self.inputs.data.rival_share
        )

    def _compute_mean_margin(self, scores: Tensor) -> Tensor:
        return (scores * self._compute_margin_slopes(self.inputs.class_indices)).sum(
            1, keepdim=True
        )

    def _split_scores(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        """Return the true class's score, and `scores` with that one set to 0."""
        is_true = self.inputs.class_indices[:, None] == self.rows.target
        return (scores * is_true).sum(1, keepdim=True), scores * ~is_true

    def compute(self, votes: Tensor, consequents: Tensor) -> tuple[Tensor, Tensor]:
        scores = aggregate_votes(self.inputs, votes, consequents.long())
        (true, rivals), mean_margin = self._split_scores(scores), self._compute_mean_margin(scores)
        row_losses = self._compute_row_losses(true, rivals.amax(1, keepdim=True), 1, mean_margin)
        return self.average(row_losses)[:, 0], consequents

    def exclude_each_rule(self, votes: Tensor, old: Tensor, new: Tensor) -> ReplacementLoss:
        """A rule that changes its class is treated as if the old one remained as well."""
        inputs, labels = self.inputs, new.long()[..., None].expand_as(votes)
        scores = aggregate_votes(inputs, votes, old.long())
        own, removed = scores.gather(1, labels), votes * (old == new)[..., None]
        if inputs.data.sums_votes:
            own = own - removed
        else:
            is_winner = removed == own
            runners_up = aggregate_votes(inputs, votes.where(~is_winner, 0), old.long())
            own = runners_up.gather(1, labels).where(is_winner, own)
        true, rivals = self._split_scores(scores)
        best = rivals.amax(1, keepdim=True)
        second = rivals.where(rivals < best, 0).amax(1, keepdim=True)
        others = second.where(rivals == best, best).gather(1, labels)
        is_own_row = new[..., None] == self.rows.target
        floor, opposing = others.where(~is_own_row, 0), others.where(is_own_row, true)
        sign = torch.where(is_own_row, 1.0, -1.0)
        slopes = self._compute_margin_slopes(new)
        mean_margin = torch.addcmul(self._compute_mean_margin(scores), slopes, removed, value=-1)
        combine = torch.add if inputs.data.sums_votes else torch.maximum

        def compute_row_losses(vote: Tensor, label: Tensor, _: bool) -> tuple[Tensor, Tensor]:
            score = torch.maximum(floor, combine(own, vote))
            shifted = torch.addcmul(mean_margin, slopes, vote)
            return self._compute_row_losses(score, opposing, sign, shifted), label

        return compute_row_losses


class ValueLoss(SurrogateLoss):
    def _compute_row_losses(self, residuals: Tensor, total: Tensor) -> Tensor:
        factor = 1 + self.inputs.data.leverage_penalty * self.average(total.reciprocal())
        return residuals.square() * factor[..., None]

    def _project_out(self, rest: Tensor, *vectors: Tensor) -> list[Tensor]:
        """Remove a common shift and scale of `rest`, as solving the other constants would."""
        rest, *centered = (v - self.average(v)[..., None] for v in (rest, *vectors))
        norm = self.average(rest.square()) + 1e-3
        return [v - rest * (self.average(rest * v) / norm)[..., None] for v in centered]

    def compute(self, votes: Tensor, consequents: Tensor) -> tuple[Tensor, Tensor]:
        total = votes.sum(1, keepdim=True) + _EPSILON
        shares = votes / total
        if not len(self.inputs.data.centroids):
            equations = build_normal_equations(shares.detach(), self.rows)
            consequents = solve_constants(self.inputs, equations, consequents.detach(), 2)
        residuals = self.rows.target - consequents[:, None] @ shares
        return self.average(self._compute_row_losses(residuals, total))[:, 0], consequents

    def exclude_each_rule(self, votes: Tensor, old: Tensor, new: Tensor) -> ReplacementLoss:
        data, centroids = self.inputs.data, self.inputs.centroids
        numerator = old[:, None] @ votes - old[..., None] * votes
        denominator = votes.sum(1, keepdim=True) - votes + _EPSILON

        def compute_row_losses(vote: Tensor, value: Tensor, solve: bool) -> tuple[Tensor, Tensor]:
            total = denominator + vote
            share, rest = vote / total, numerator / total
            residual = self.rows.target - rest
            if solve and data.solves_all_constants:
                share, residual = self._project_out(rest, share, residual)
            if solve:
                optimum = self.average(share * residual) / (self.average(share.square()) + 1e-5)
                value = optimum.clamp(data.min_constant, data.max_constant)
                if len(centroids):
                    value = centroids[(optimum[..., None] - centroids).abs().argmin(2)]
            return self._compute_row_losses(residual - share * value[..., None], total), value

        return compute_row_losses
