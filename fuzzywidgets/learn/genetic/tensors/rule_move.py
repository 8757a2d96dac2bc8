"""The rule move, for all rules of all genomes at once."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from .. import tuning
from .inputs import TensorInputs
from .surrogate_loss import ReplacementLoss, SurrogateLoss


class Rules(NamedTuple):
    """A population's rules. `firing` is (genomes, rules, rows). An absent rule has weight 0."""

    conditions: Tensor
    consequents: Tensor
    weights: Tensor
    firing: Tensor

    @property
    def votes(self) -> Tensor:
        return self.firing * self.weights[..., None]

    def replace_where(self, mask: Tensor, other: "Rules") -> "Rules":
        return Rules._make(
            new.where(mask if new.ndim == 2 else mask[..., None], old)
            for old, new in zip(self, other, strict=True)
        )


@dataclass
class RuleMove:
    """Proposes a replacement for every rule, then verifies the most promising ones in turn.

    `penalty` is each genome's (genomes, 1) penalty per condition.
    """

    inputs: TensorInputs
    loss: SurrogateLoss
    trapezoids: Tensor
    penalty: Tensor
    generator: torch.Generator

    def _draw_uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.inputs.device)

    def _compute_size_cost(self, rules: Rules) -> Tensor:
        """Return each rule's penalty, which is large if it is unsupported."""
        inputs, conditions = self.inputs, rules.conditions
        discount, surcharge = tuning.FIRST_CONDITION_DISCOUNT, tuning.CLASS_NEGATION_SURCHARGE
        if inputs.data.is_regression:
            discount, surcharge = 0.0, tuning.VALUE_NEGATION_SURCHARGE
        sizes = inputs.sizes[conditions] + surcharge * (conditions.clamp(min=0) % 2)
        cost = self.penalty * (sizes.sum(2) - discount).relu()
        sums = inputs.sum_by_class(rules.firing, self.loss.rows)
        return cost + 10.0 * ~inputs.find_supported(sums, conditions, rules.consequents)

    def revise_rules(self, rules: Rules, current_loss: Tensor, temperature: Tensor) -> Rules:
        """Return `rules`, whose loss is `current_loss`, after the accepted replacements."""
        inputs, shape = self.inputs, rules.weights.shape
        old_cost = self._compute_size_cost(rules)
        proposals, estimates = self._propose_rules(rules)
        new_cost = self._compute_size_cost(proposals)
        tolerance = -temperature * (1 - self._draw_uniform(*shape)).log()
        limits = old_cost - new_cost + tolerance  # on the increase of the loss
        is_deletion = proposals.conditions[..., 0] < 0
        is_idle = inputs.locked | (is_deletion & (rules.conditions[..., 0] < 0))
        if (otherwise := inputs.data.otherwise_index) >= 0:
            is_idle[:, otherwise].fill_(False)
        indices = torch.arange(shape[1], device=inputs.device)
        conflicts = inputs.find_conflicts(proposals[:2], rules[:2])
        is_idle |= (conflicts & (indices != indices[:, None])).any(2) & ~inputs.locked
        priorities = (limits - estimates).masked_fill(is_idle, -torch.inf)
        verified_count = min(max(tuning.MIN_VERIFIED_RULE_COUNT, shape[1] // 10), shape[1])
        for index in priorities.topk(verified_count).indices.T:
            is_selected = (indices == index[:, None]) & ~is_idle
            revised = rules.replace_where(is_selected, proposals)
            loss, consequents = self.loss.compute(revised.votes, revised.consequents)
            is_accepted = (loss - current_loss)[:, None] < limits
            is_accepted &= inputs.find_conflicts(proposals[:2], revised[:2]).sum(2) <= 1
            is_accepted = (is_accepted & is_selected).any(1, keepdim=True)
            rules = rules.replace_where(is_accepted, revised._replace(consequents=consequents))
            current_loss = loss.where(is_accepted[:, 0], current_loss)
        return rules

    def _propose_rules(self, rules: Rules) -> tuple[Rules, Tensor]:
        """Return a replacement or deletion of each rule, and its estimated increase of the loss."""
        inputs, shape, rows = self.inputs, rules.weights.shape, self.loss.rows
        slot_count, exists = rules.conditions.shape[2], rules.conditions[..., 0] >= 0
        is_atomic = inputs.given_weights[rules.conditions[..., 0]] > 0
        restarts = ~exists | is_atomic | (self._draw_uniform(*shape) < tuning.RESTART_PROBABILITY)
        restarts &= ~inputs.locked

        # Drop all conditions or at most one, and choose how many to add.
        slots = torch.arange(slot_count, device=inputs.device)
        is_dropped = slots == (self._draw_uniform(*shape, 1) * (slot_count + 1)).long()
        is_dropped = (is_dropped | restarts[..., None]) & ~inputs.locked[:, None]
        kept = rules.conditions.masked_fill(is_dropped, -1).sort(descending=True).values
        lengths, draws = (kept >= 0).sum(2), self._draw_uniform(*shape)
        added_counts = torch.where(restarts, 1 + (draws * slot_count).long(), draws < 0.8)
        final_lengths = (lengths + added_counts * ~inputs.locked).clamp(1, slot_count)

        weights = tuning.TENSOR_MIN_INITIAL_WEIGHT ** self._draw_uniform(*shape)
        weights = weights.where(restarts, rules.weights)
        values = rows.target[(self._draw_uniform(*shape) * len(rows.target)).long()]
        if inputs.data.is_regression:
            values = values * (1 + 2 * self._draw_uniform(*shape))
        is_relabeled = restarts & (~exists | inputs.data.is_regression)
        values = values.where(is_relabeled | (inputs.locked & (draws < 0.5)), rules.consequents)

        votes = rules.votes
        compute_losses = self.loss.exclude_each_rule(votes, rules.consequents, values)
        without = compute_losses(votes.new_zeros(()), values, False)[0]
        base = Rules(kept, values, weights, inputs.compute_firing(self.trapezoids, kept, rows))
        gains = (without - compute_losses(base.votes, values, False)[0]) * self.loss.importance
        dropped = rules.conditions.masked_fill(~is_dropped, -1).amax(2)
        conditions = self._add_conditions(base, gains, final_lengths, dropped)
        firing = inputs.compute_firing(self.trapezoids, conditions, rows)
        proposals, losses = self._tune_rules(
            Rules(conditions, values, weights, firing), compute_losses
        )

        deletion_losses = self.loss.average(compute_losses(votes.new_zeros(()), values, True)[0])
        deletes = (deletion_losses < losses + self._compute_size_cost(proposals)) & ~inputs.locked
        deletes |= conditions[..., 0] < 0
        proposals = proposals._replace(
            conditions=conditions.masked_fill(deletes[..., None], -1),
            weights=proposals.weights * ~deletes,
        )
        current = self.loss.compute(votes, rules.consequents)[0][:, None]
        return proposals, deletion_losses.where(deletes, losses) - current

    def _sample_conditions(self, conditions: Tensor) -> Tensor:
        """Return random allowed conditions, preferring the variables that `conditions` use most."""
        inputs, allowed = self.inputs, self.inputs.allowed_conditions
        variables = inputs.variables.long() + 2  # those of atomic rules and empty slots are < 0
        used = variables[conditions.flatten()]
        counts = used.new_zeros(len(inputs.data.columns) + 2).index_add_(0, used, used.sign())
        priorities = 1 + counts[variables[allowed]] / len(conditions)
        keys = self._draw_uniform(len(allowed)) / priorities
        return allowed[keys.argsort()[: tuning.MAX_TENSOR_SCANNED_CONDITIONS]]

    def _add_conditions(
        self, base: Rules, gains: Tensor, final_lengths: Tensor, dropped: Tensor
    ) -> Tensor:
        """Greedily add the conditions, other than `dropped`, that retain the most `gains`."""
        inputs, conditions, shape = self.inputs, base.conditions.clone(), base.weights.shape
        allowed = self._sample_conditions(conditions)
        if not len(allowed):
            return conditions
        table = inputs.compute_degrees(
            self.trapezoids, allowed.expand(shape[0], -1), self.loss.rows, -1
        )
        members = torch.arange(shape[0], device=inputs.device)[:, None]
        # A new rule's conditions hold on a seed row, which is drawn in proportion to its gain.
        seed_rows = (gains / -self._draw_uniform(*gains.shape[1:]).log()).argmax(2)
        is_valid = table.mT[members, seed_rows] >= tuning.MIN_SEED_DEGREE
        is_valid = (is_valid | (conditions[..., :1] >= 0)) & (allowed != dropped[..., None])
        if not inputs.data.is_regression:
            has_label = inputs.given_values[allowed] == base.consequents[..., None]
            is_valid &= has_label | (inputs.given_weights[allowed] == 0)
        probability = tuning.CLASS_NEGATION_PROBABILITY
        if inputs.data.is_regression:
            probability = tuning.VALUE_NEGATION_PROBABILITY
        is_valid &= (allowed % 2 == 0) | (self._draw_uniform(*shape, 1) < probability)
        is_valid &= self._draw_uniform(*is_valid.shape) < tuning.TENSOR_SCAN_PROBABILITY

        slots = torch.arange(conditions.shape[2], device=inputs.device)
        for _ in slots:
            lengths = (conditions >= 0).sum(2)
            is_used = inputs.variables[conditions][..., None] == inputs.variables[allowed]
            # Later conditions may exclude the rows with negative gains, so those are discounted.
            positive = gains.relu()
            ratio = positive.sum(2) / ((positive.sum(2) - gains.sum(2)) + 1e-30)
            optimism = (lengths + 1 < final_lengths) * self._draw_uniform(*shape)
            discount = ratio.clamp(0, 1) ** optimism
            retained = positive.lerp(gains, discount[..., None]) @ table.mT
            best, choices = retained.masked_fill(~is_valid | is_used.any(2), -torch.inf).max(2)
            grows = (lengths < final_lengths) & best.isfinite()
            is_filled = (slots == lengths[..., None]) & grows[..., None]
            conditions = allowed[choices][..., None].where(is_filled, conditions)
            gains = gains * table[members, choices]
        return conditions

    def _tune_rules(self, rules: Rules, compute_losses: ReplacementLoss) -> tuple[Rules, Tensor]:
        """Return `rules` with line-searched weights and the best values, and their losses."""
        inputs, first = self.inputs, rules.conditions[..., 0]
        is_given = (inputs.given_weights[first] > 0) & ~inputs.locked

        def evaluate_weights(weights: Tensor) -> Tensor:
            weights = inputs.given_weights[first].where(is_given, weights.clamp(0.01, 1))
            votes = rules.firing * weights[..., None]
            row_losses, values = compute_losses(votes, rules.consequents, True)
            values = inputs.given_values[first].where(is_given, values)
            return torch.stack([self.loss.average(row_losses), values, weights])

        best, step = evaluate_weights(rules.weights), 1 + self._draw_uniform(*first.shape)
        step = step.where(self._draw_uniform(*first.shape) < 0.5, 1 / step)
        for _ in range(tuning.TENSOR_WEIGHT_TRIAL_COUNT - 1):
            option = evaluate_weights(best[2] * step)
            is_better = option[0] <= best[0]
            best, step = option.where(is_better, best), step.where(is_better, 1 / step)
        losses, values, weights = best
        return rules._replace(consequents=values, weights=weights), losses
