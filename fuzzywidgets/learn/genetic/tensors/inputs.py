"""`KernelInputs` on a torch device, and the firing strengths of a population."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ....core.arrays import Array
from .. import tuning
from ..genome import GenomeCodec
from ..kernels.arrays import CONSEQUENT, SIZE, UNBOUNDED, VARIABLE, WEIGHT

_MISSING = 2 * float(UNBOUNDED)  # replaces NaN, which would turn gradients into NaN
_CPU_BUDGET_BYTES = 2**28
_GPU_BUDGET_SHARE = 0.25  # of the device's memory

RuleKeys = tuple[Tensor, Tensor]  # conditions and consequents


class Rows(NamedTuple):
    """Training rows. `counts` and `importance` sum to about what they do over all rows."""

    columns: Tensor
    target: Tensor
    counts: Tensor
    importance: Tensor

    def select(self, index: slice | Tensor) -> "Rows":
        return Rows._make(tensor[..., index] for tensor in self)


class TensorInputs:
    """The rows and the condition table of `codec` on `device`.

    `variables`, `sizes`, `given_values` and `given_weights` are indexed by condition, and their
    last entry is that of an empty slot. Batches hold at most `element_budget` float32 values.
    """

    def __init__(self, codec: GenomeCodec, device: torch.device) -> None:
        self.codec, self.data, self.device = codec, codec.kernel_inputs, device
        data, convert = self.data, self.to_tensor
        budget = _CPU_BUDGET_BYTES
        if device.type == "cuda":
            budget = int(_GPU_BUDGET_SHARE * torch.cuda.get_device_properties(device).total_memory)
        self.element_budget = budget // 4
        self.rows = Rows(
            convert(data.columns).nan_to_num_(_MISSING),
            convert(data.target),
            convert(codec.sample.observation_counts),
            convert(codec.consequents.importance).float(),
        )
        self._cumulative_importance = convert(codec.consequents.importance.cumsum())
        records = np.vstack([data.sets.repeat(2, axis=0), [-2, 0, 0, 0]]).astype(np.float32)
        self.variables, self.sizes, self.given_values, self.given_weights = convert(
            records.T[[VARIABLE, SIZE, CONSEQUENT, WEIGHT]]
        )
        self.locked, self.centroids = convert(data.locked), convert(data.centroids)
        self.allowed_conditions = convert(data.allowed_conditions)
        self.class_indices = torch.arange(len(data.min_support), device=device)
        self._min_support, self._min_odds = convert(data.min_support), convert(data.min_odds)
        self._column_indices, self._grids = convert(data.column_indices), convert(data.grids)
        self._plane_weights = data.plane_weights.tolist()
        self._fixed_trapezoids = convert(codec.trapezoids)
        self._last_intervals = convert(data.partitions[:, 2:] - 2)
        # Rows of (variable, gene, set): a slope's first knot and falling set, or a set's height.
        slopes, heights = [], []
        for variable, (first_set, knot_count, _) in enumerate(data.partitions.tolist()):
            slopes += [(variable, 2 * j, first_set + j) for j in range(knot_count // 2)]
            if len(data.plane_weights) > 1:
                offsets = range(knot_count // 2 + 1)
                heights += [(variable, knot_count + j, first_set + j) for j in offsets]
        self.slopes, self._heights = (
            convert(np.array(rows, np.int64).reshape(-1, 3).T) for rows in (slopes, heights)
        )

    def to_tensor(self, array: Array) -> Tensor:
        return torch.tensor(np.ascontiguousarray(array), device=self.device)

    def sample_rows(self, rows: Rows, size: int, offset: float | Tensor) -> Rows:
        """Return `rows`, or a systematic importance sample of `size` that starts at `offset`."""
        if len(rows.target) <= size:
            return rows
        points = (torch.arange(size, device=self.device, dtype=torch.float64) + offset) / size
        indices = torch.searchsorted(self._cumulative_importance, points)
        sample = rows.select(indices.clamp_(max=len(rows.target) - 1))
        scale = 1 / (size * sample.importance)
        return sample._replace(counts=sample.counts * scale, importance=sample.importance * scale)

    def build_trapezoids(self, knots: Tensor) -> Tensor:
        """Return (genomes, planes, sets, 5) trapezoids. A knot may lie between grid points."""
        trapezoids = self._fixed_trapezoids.repeat(len(knots), 1, 1, 1)
        variables, genes, sets = self.slopes
        grids, last = self._grids[variables].expand(len(knots), -1, -1), self._last_intervals
        positions = torch.stack([knots[:, variables, genes], knots[:, variables, genes + 1]], -1)
        left = torch.minimum(positions.long(), last[variables])
        coordinates = grids.gather(2, left).lerp(grids.gather(2, left + 1), positions - left)
        start, end = coordinates.unbind(-1)
        margin = self.data.uncertainty * (end - start)
        slope = (1 + 4e-7) / (end - start - margin).clamp(min=1 / float(UNBOUNDED))
        for plane in range(len(self._plane_weights)):
            inset = margin * (1 - plane % 2)
            trapezoids[:, plane, sets, 2:4] = torch.stack([end - inset, -slope], -1)
            trapezoids[:, plane, sets + 1, :2] = torch.stack([start + inset, slope], -1)
        if len(self._plane_weights) > 1:
            variables, genes, sets = self._heights
            trapezoids[:, ::2, sets, 4] = 1 - tuning.HEIGHT_STEP * knots[:, None, variables, genes]
        return trapezoids

    def compute_degrees(
        self, trapezoids: Tensor, conditions: Tensor, rows: Rows, plane: int
    ) -> Tensor:
        """Return the (genomes, ..., rows) degrees of `conditions`; 1 in an empty slot."""
        flat = conditions.flatten(1)
        is_empty, sets, negated = flat < 0, flat.clamp(min=0) // 2, flat % 2
        planes = (plane ^ negated) % len(self._plane_weights)
        members = torch.arange(len(flat), device=self.device)[:, None]
        a, up, d, down, height = trapezoids[members, planes, sets, :, None].unbind(2)
        x = rows.columns[self._column_indices[planes, sets]]
        degrees = torch.minimum((x - a) * up, (x - d) * down).clamp(0, 1)
        scale = height * ((1 - 2 * negated) * ~is_empty)[..., None]
        degrees = torch.addcmul(negated[..., None].float(), scale, degrees)
        limit = torch.where(is_empty, torch.inf, _MISSING)[..., None]
        return degrees.where(x < limit, 0).unflatten(1, conditions.shape[1:])

    def compute_firing(self, trapezoids: Tensor, conditions: Tensor, rows: Rows) -> Tensor:
        """Return the (genomes, rules, rows) firing strengths; 1 for a rule without conditions."""
        t_norm = torch.minimum if self.data.uses_minimum else torch.mul
        planes = [
            reduce(t_norm, self.compute_degrees(trapezoids, conditions, rows, plane).unbind(2))
            for plane in range(len(self._plane_weights))
        ]
        if len(planes) == 1:
            return planes[0]
        return reduce(torch.add, map(torch.mul, planes, self._plane_weights))

    def sum_by_class(self, firing: Tensor, rows: Rows) -> Tensor:
        """Return the (..., classes) sums of `firing` times the rows' observation counts."""
        is_member = (rows.target[:, None] == self.class_indices) | self.data.is_regression
        return firing @ (is_member * rows.counts[:, None].float())

    def find_supported(self, sums: Tensor, conditions: Tensor, consequents: Tensor) -> Tensor:
        """Return the mask of `kernels.scoring.is_supported`, given the rules' `sum_by_class`."""
        labels = consequents.long() * (not self.data.is_regression)
        inside = sums.gather(2, labels[..., None])[..., 0]
        odds_limit = self._min_odds[labels] * (sums.sum(2) - inside)
        holds = inside >= torch.maximum(self._min_support[labels], odds_limit)
        return holds | (self.sizes[conditions[..., 0]] == 0) | self.locked

    def find_conflicts(self, rules: RuleKeys, others: RuleKeys) -> Tensor:
        """Return the (genomes, rules, others) mask of conflicts: see `is_redundant`."""
        is_longer = _contain_conditions(rules[0], others[0])
        is_shorter = _contain_conditions(others[0], rules[0]).mT
        conflicts = is_longer & is_shorter
        if self.data.sums_votes and not self.data.is_regression:
            conflicts |= (is_longer | is_shorter) & (rules[1][..., None] == others[1][:, None])
        return conflicts

    def find_redundant(self, conditions: Tensor, consequents: Tensor, weights: Tensor) -> Tensor:
        """Return the mask of `kernels.scoring.is_redundant`, for the unlocked rules."""
        order = (-weights).argsort(stable=True)
        lengths = (conditions >= 0).sum(2).masked_fill(self.locked, -1)
        ranks = lengths * weights.shape[1] + order.argsort()
        conflicts = self.find_conflicts((conditions, consequents), (conditions, consequents))
        return (conflicts & (ranks[..., None] > ranks[:, None])).any(2) & ~self.locked


def _contain_conditions(outer: Tensor, inner: Tensor) -> Tensor:
    """Return the (genomes, outer, inner) mask of `kernels.scoring.contains_conditions`."""
    inner = inner[:, None]
    slots = (inner == slot[..., None, None] for slot in outer.unbind(2))
    return reduce(torch.logical_or, slots, inner < 0).all(3) & (inner[..., 0] >= 0)


def aggregate_votes(inputs: TensorInputs, votes: Tensor, labels: Tensor) -> Tensor:
    """Return the (genomes, classes, rows) scores of (genomes, rules, rows) `votes`."""
    if inputs.data.sums_votes:
        return (labels[:, None] == inputs.class_indices[:, None]).float() @ votes
    scores = votes.new_zeros(len(votes), len(inputs.class_indices), votes.shape[2])
    return scores.scatter_reduce(1, labels[..., None].expand_as(votes), votes, "amax")
