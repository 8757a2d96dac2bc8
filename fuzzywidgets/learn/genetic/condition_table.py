"""The table of conditions that genomes index, and the construction of `KernelInputs`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import Array
from ...core.rules import And, Expression, Is, Not, Rule
from ...core.system import FuzzySystem
from ...core.variables import MISSING
from ..level_pruning import find_usable_levels
from ..sample import TrainingSample
from . import tuning
from .consequents import ConsequentCodec, VoteCodec
from .kernels.arrays import UNBOUNDED, KernelInputs
from .partitions import KnotPartition, standardize_values

MAX_PRECOMPUTED_BYTES = 1.5e9
_MAX_BATCH_DEGREES = 2**21
_ROUNDING_MARGIN = 1 + 1e-4  # makes a constraint that holds in float32 hold in float64


def get_literals(antecedent: Expression) -> list[tuple[Is, bool]]:
    """Return (condition, is negated) pairs, or [] unless `antecedent` is an unhedged AND."""
    literals = []
    for term in antecedent.terms if isinstance(antecedent, And) else [antecedent]:
        condition = term.term if isinstance(term, Not) else term
        if not isinstance(condition, Is) or condition.hedges:
            return []
        literals.append((condition, condition is not term))
    return literals


@dataclass(frozen=True)
class ConditionTable:
    """The conditions that a genome can index.

    They are the input sets of `template_system`, "IS missing" for each of `nullable_inputs`, and
    `atomic_rules`, which each act as one condition.
    """

    template_system: FuzzySystem
    partitions: Mapping[str, KnotPartition]
    atomic_rules: Sequence[Rule]
    nullable_inputs: Sequence[str] = ()

    @cached_property
    def sets(self) -> list[Is]:
        sets = [Is(v.name, name) for v in self.template_system.inputs.values() for name in v.sets]
        return sets + [Is(name, MISSING) for name in self.nullable_inputs]

    def list_conditions(
        self, negation: bool, sample: TrainingSample, importance: Array
    ) -> list[int]:
        """Return the codes of the conditions on sets that the search may add."""
        system, shares, negatable = self.template_system, [], []
        for index, variable in enumerate(system.inputs.values()):
            count = len(variable.sets)
            if variable.levels:
                codes = sample.get_column(index)
                known = ~np.isnan(codes)
                totals = np.bincount(codes[known].astype(int), importance[known], count)
                shares += (totals * find_usable_levels(codes, count, sample.weights)).tolist()
            else:
                shares += [1.0] * count
            # Of two sets, each is the other's negation. "NOT medium" would join two unlike groups.
            is_inner = [0 < k < count - 1 and not variable.levels for k in range(count)]
            negatable += [count > 2 and not inner for inner in is_inner]
        for name in self.nullable_inputs:
            shares.append(importance @ np.isnan(sample.get_column(system.schema.indices[name])))
            negatable.append(True)
        can_negate = negation & np.array(negatable, bool)
        can_negate &= np.array(shares) >= tuning.MIN_NEGATED_LEVEL_SHARE
        allowed = np.column_stack([np.array(shares) >= tuning.MIN_LEVEL_SHARE, can_negate])
        return np.flatnonzero(allowed).tolist()

    def build_inputs(
        self,
        sample: TrainingSample,
        consequents: ConsequentCodec,
        allowed_conditions: Sequence[int],
        locked: Sequence[bool],
        otherwise_index: int,
    ) -> tuple[KernelInputs, Array]:
        """Return the `KernelInputs`, and the trapezoids of the sets that have no knots."""
        system, sets = self.template_system, self.sets
        planes = np.repeat(system.alphas, 1 + system.is_type2)
        records = np.zeros((len(sets) + len(self.atomic_rules), 4), np.float32)
        column_indices = np.zeros((len(planes), len(records)), np.int64)
        open_trapezoid = np.array([-UNBOUNDED, 1, UNBOUNDED, -1, 1], np.float32)
        trapezoids = np.tile(open_trapezoid, (*column_indices.shape, 1))
        precomputed: dict[int, Rule | Is] = {}
        layout, span = [], slice(0, 0)
        for index, (name, variable) in enumerate(system.inputs.items()):
            span = slice(span.stop, span.stop + len(variable.sets))
            records[span, :2], column_indices[:, span] = (index, 1), index
            if variable.levels:
                codes = np.arange(len(variable.levels))
                trapezoids[:, span, 0], trapezoids[:, span, 2] = codes - 1, codes + 1
            elif partition := self.partitions.get(name):
                layout.append((span.start, partition.knot_count, len(partition.grid)))
            else:
                precomputed |= dict(enumerate(sets[span], span.start))
        for offset, name in enumerate(self.nullable_inputs):
            index = span.stop + offset
            records[index, :2], trapezoids[:, index, 0] = (system.schema.indices[name], 1), 0
            column_indices[:, index] = len(system.inputs) + offset
        for index, rule in enumerate(self.atomic_rules, len(sets)):
            records[index] = -1, len(rule.conditions), *(consequents.encode_rule(rule) or ())
            precomputed[index] = rule
        extra_columns = np.arange(len(planes) * len(precomputed))
        extra_columns += len(system.inputs) + len(self.nullable_inputs)
        column_indices[:, list(precomputed)] = extra_columns.reshape(len(planes), -1)
        trapezoids[:, list(precomputed), 0] = 0
        partitions = list(self.partitions.values())  # in the order of the inputs
        grids = np.zeros((len(layout), max((row[2] for row in layout), default=0)), np.float32)
        for grid, partition in zip(grids, partitions, strict=True):
            grid[: len(partition.grid)] = standardize_values(partition.grid, *partition.scaling)
        movable = [(index, knot) for index, p in enumerate(partitions) for knot in p.movable_genes]
        is_regression = not isinstance(consequents, VoteCodec)
        class_count = max(len(consequents.class_starts) - 1, 2)
        slope = 2 * (sample.effective_size / tuning.SLOPE_ROW_COUNT) ** 0.25
        sums_votes = is_regression or system.output.aggregation == "sum"
        hinge_slope = sums_votes * (sample.effective_size / tuning.HINGE_ROW_COUNT) ** 0.5
        data = KernelInputs(
            columns=self._build_columns(sample, [*precomputed.values()], len(planes), consequents),
            target=consequents.target.astype(np.float32),
            observation_counts=sample.observation_counts.astype(np.float32),
            class_starts=consequents.class_starts.astype(np.int64),
            column_indices=column_indices,
            plane_weights=(planes / planes.sum()).astype(np.float32),
            sets=records,
            allowed_conditions=np.array(allowed_conditions, np.int64),
            partitions=np.array(layout, np.int64).reshape(-1, 3),
            grids=grids,
            movable_knots=np.array(movable, np.int64).reshape(-1, 2),
            locked=np.array(locked, bool),
            min_support=(_ROUNDING_MARGIN * consequents.min_support).astype(np.float32),
            min_odds=(_ROUNDING_MARGIN * consequents.min_odds).astype(np.float32),
            otherwise_index=otherwise_index,
            min_constant=float(consequents.target[0]),
            max_constant=float(consequents.target[-1]),
            centroids=consequents.centroids.astype(np.float32),
            uncertainty=float(partitions[0].uncertainty if partitions else 0),
            tie_error=0.5 + tuning.MAX_TIE_EXCESS * (1 - 2 / class_count),
            margin_slope=float(np.clip(slope, *tuning.SLOPE_RANGE)),
            hinge_slope=float(np.clip(hinge_slope, 1, tuning.MAX_HINGE_SLOPE)),
            mean_share=sums_votes * tuning.MAX_MEAN_SHARE * (1 - 2 / class_count),
            rival_share=1 / (class_count - 1),
            leverage_penalty=tuning.LEVERAGE_PENALTY / sample.effective_size,
            is_regression=is_regression,
            solves_all_constants=is_regression and not (len(consequents.centroids) or any(locked)),
            sums_votes=sums_votes,
            uses_minimum=system.and_ == "min",
        )
        return data, trapezoids

    def _build_columns(
        self,
        sample: TrainingSample,
        items: list[Rule | Is],
        plane_count: int,
        codec: ConsequentCodec,
    ) -> Array:
        """Return the inputs, their NaN indicators, and the degrees of `items` in each plane."""
        system, row_count = self.template_system, len(sample.rows)
        input_count = len(system.inputs) + len(self.nullable_inputs)
        degree_count = plane_count * len(items)
        if (byte_count := 4 * degree_count * row_count) > MAX_PRECOMPUTED_BYTES:
            raise ValueError(
                f"{len(items)} given rules and sets on {row_count} rows need "
                f"{byte_count / 1e9:.1f} GB; the limit is {MAX_PRECOMPUTED_BYTES / 1e9} GB."
            )
        columns = np.empty((input_count + degree_count, row_count), np.float32)
        # A column with precomputed sets is only tested for NaN, so clipping it loses nothing.
        partitions = map(self.partitions.get, system.inputs)
        scalings = np.array(
            [partition.scaling if partition else (0, 1) for partition in partitions]
        )

        def standardize_block(values: Array, block: slice) -> None:
            columns[: len(system.inputs), block] = standardize_values(values, *scalings.T).T

        sample.map_blocks(standardize_block)
        for index, name in enumerate(self.nullable_inputs, len(system.inputs)):
            columns[index] = np.isnan(columns[system.schema.indices[name]])
        if items:
            placeholder = codec.decode(0, 1)[0]
            rules = [item if isinstance(item, Rule) else item.then(placeholder) for item in items]
            probe = system.replace(rules=rules)
            degrees = columns[input_count:].reshape(plane_count, len(rules), -1)
            # Rules without conditions fire equally on all rows, so they need only the first.
            has_conditions = any(rule.conditions for rule in rules)
            batch_size = max(_MAX_BATCH_DEGREES // len(columns), 1) if has_conditions else row_count
            for start in range(0, row_count, batch_size):
                batch = slice(start, start + batch_size)
                rows = sample.rows[batch] if has_conditions else sample.rows[:1]
                firing = probe.context.to_degrees(probe.fire(sample.values[rows]))
                degrees[..., batch] = firing.reshape(plane_count, len(rules), -1)
            for index, item in enumerate(items):
                if isinstance(item, Is):  # NaN gives the negation degree 0 too
                    missing = np.isnan(columns[system.schema.indices[item.variable]])
                    degrees[:, index, missing] = np.nan
        return columns
