"""Batch inference: fires a rule base and evaluates its outputs, one block of rows at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .arrays import Array, has_nan, to_memory_order
from .checks import warn_caller
from .inference.context import InferenceContext
from .inference.firing_program import FiringFunction, SetDegrees
from .operators import SMALL_BATCH_SIZE
from .outputs.base import Memo
from .outputs.output import Output
from .outputs.result import OutputResult
from .storage.rule_base import RuleBase
from .threads import limit_blas_threads

T = TypeVar("T")
Results = dict[str, OutputResult]  # by output name

# No limit is a power of two, at which an array's rows would compete for the same cache lines.
_CACHED_ELEMENTS, _MIN_BLOCK_SIZE, _MAX_BLOCK_SIZE = 300_000, 150, 25_000
MIN_SAFE_STRENGTH = 1e-100  # with a rule this strong in each row, underflow changes no result


class UncoveredWarning(UserWarning):
    """No rule fires for some rows, so they get the output's default."""


class Coverage(NamedTuple):
    """Encoded `rows`, their `results`, and the mask of rules that fire on any of them."""

    rows: Array
    results: Results
    fired_rules: Array


class Update(NamedTuple):
    """A block's `results`, and for the rules that were fired their `firing` and its `degrees`."""

    results: Results
    firing: Array
    degrees: Array


class BlockMemo(NamedTuple):
    """What one evaluation of a block of rows leaves for the next."""

    degrees: SetDegrees
    outputs: Memo


UpdateFunction = Callable[[Array, Array, BlockMemo], Update]  # takes a block's firing and rows


class InferenceEngine:
    """Runs one system on encoded rows. `models` holds the `OutputModel` of each output."""

    def __init__(
        self, rule_base: RuleBase, outputs: Mapping[str, Output], context: InferenceContext
    ) -> None:
        self._rule_base, self._context = rule_base, context
        self._clamp_bounds = None
        if (clamped := rule_base.clamped).any():
            self._clamp_bounds = np.where(clamped, rule_base.ranges.T, [[-np.inf], [np.inf]])
        self.models = {name: o.model_class(o, rule_base, context) for name, o in outputs.items()}

    @cached_property
    def _program(self) -> FiringFunction:
        return self._rule_base.compile_antecedents(self._context)

    def _fire_block(self, block: Array) -> Array:
        return self._program(block)

    @property
    def cost_per_row(self) -> int:
        """An estimate of the array elements that evaluating one row computes."""
        rule_base, context = self._rule_base, self._context
        output_cost = sum(model.cost for model in self.models.values())
        per_bound = 2 * len(rule_base.rules) + rule_base.firing_cost + output_cost
        return len(context.alphas) * context.bound_count * per_bound + 2 * len(context.inputs)

    def clamp_inputs(self, encoded: Array) -> Array:
        return encoded if self._clamp_bounds is None else encoded.clip(*self._clamp_bounds)

    def prepare_rows(self, encoded: Array) -> Array:
        """Return the rows as rules and `models` read them, with a column for each context input.

        Those are the clamped inputs, followed in a chained system by the links between stages.
        """
        return self.clamp_inputs(encoded)

    def _prepare_block(self, encoded: Array) -> Array:
        return self.clamp_inputs(encoded)

    @np.errstate(all="ignore")
    def map_blocks(self, encoded: Array, function: Callable[[Array, slice], T]) -> list[T]:
        """Call `function` with each block of clamped rows, and the block's slice of `encoded`."""
        rule_base = self._rule_base
        if len(encoded) <= SMALL_BATCH_SIZE:
            return [function(self._prepare_block(encoded), slice(None))]
        bound_count = self._context.bound_count
        per_degree = len(self._context.alphas) * bound_count
        cached = _CACHED_ELEMENTS // (per_degree * len(rule_base.rules) + len(rule_base.inputs))
        # Type reduction needs as many elements again.
        size = rule_base.get_block_size(cached, per_degree * bound_count)
        size = min(max(size, _MIN_BLOCK_SIZE), _MAX_BLOCK_SIZE)
        slices = [slice(start, start + size) for start in range(0, len(encoded), size)]
        order = rule_base.memory_order
        with limit_blas_threads():
            blocks = (self._prepare_block(to_memory_order(encoded[s], order)) for s in slices)
            return list(map(function, blocks, slices))

    def _conclude_block(self, firing: Array, block: Array) -> Results:
        return {name: model.evaluate(firing, block) for name, model in self.models.items()}

    def _reevaluate_block(self, firing: Array, block: Array, memo: Memo) -> Results:
        return {name: m.reevaluate(firing, block, memo) for name, m in self.models.items()}

    def compile_rules(self, rules: Sequence[int]) -> FiringFunction:
        """Return a function from a block of prepared rows to the firing of `rules`."""
        if not len(rules):
            shape = len(self._context.alphas), self._context.bound_count, 0
            return lambda block, degrees=None: np.empty((*shape, len(block)))
        if list(rules) == list(range(len(self._rule_base.rules))):
            return self._program
        return self._rule_base.compile_antecedents(self._context, rules)

    def compile_update(self, rules: Sequence[int]) -> UpdateFunction:
        """Return a function that fills in the entries of `rules` in a block's firing array."""
        fire = self.compile_rules(rules)

        def update(firing: Array, block: Array, memo: BlockMemo) -> Update:
            firing[:, :, rules] = changed_firing = fire(block, memo.degrees)
            results = self._reevaluate_block(firing, block, memo.outputs)
            return Update(results, changed_firing, self._context.to_degrees(changed_firing))

        return update

    def fire(self, encoded: Array, rules: Sequence[int] | None = None) -> Array:
        fire = self._fire_block if rules is None else self.compile_rules(rules)
        blocks = self.map_blocks(encoded, lambda block, _: fire(block))
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=-1)

    def conclude(self, firing: Array, encoded: Array) -> Results:
        return concatenate_results(
            self.map_blocks(encoded, lambda x, rows: self._conclude_block(firing[..., rows], x))
        )

    def evaluate(self, encoded: Array) -> Results:
        return concatenate_results(self.map_blocks(encoded, self._evaluate_block))

    def _evaluate_block(self, block: Array, _: slice) -> Results:
        if (
            len(block) > SMALL_BATCH_SIZE
            and (engine := self._product_engine)
            and not has_nan(block)
        ):
            firing = engine._fire_block(block)
            peaks = (
                m.compute_strengths(firing).max(axis=2, initial=0) for m in engine.models.values()
            )
            if min(map(np.min, peaks)) > MIN_SAFE_STRENGTH:
                return engine._conclude_block(firing, block)
        return self._conclude_block(self._fire_block(block), block)

    @cached_property
    def _product_engine(self) -> "InferenceEngine | None":
        """An engine that multiplies degrees instead of adding logarithms, if that is faster.

        Products take one exp for each set, and logarithms one for each rule. In a grid of rules
        that makes batches about three times faster.
        """
        context, rule_base = self._context, self._rule_base
        is_equivalent = context.logarithmic and not (
            context.rescales_log_firing or context.is_type2
        )
        if not is_equivalent or rule_base.set_count >= len(rule_base.rules):
            return None
        outputs = {name: model.output for name, model in self.models.items()}
        return InferenceEngine(rule_base, outputs, replace(context, logarithmic=False))

    def _evaluate_with(
        self, encoded: Array, function: Callable[[Array, Array], Array]
    ) -> tuple[Results, list[Array]]:
        """Evaluate, and also return ``function(firing, block)`` for each block."""

        def evaluate_block(block: Array, _: slice) -> tuple[Results, Array]:
            firing = self._fire_block(block)
            return self._conclude_block(firing, block), function(firing, block)

        results, values = zip(*self.map_blocks(encoded, evaluate_block), strict=True)
        return concatenate_results(results), list(values)

    def compute_coverage(self, encoded: Array) -> Coverage:
        results, fired = self._evaluate_with(
            encoded, lambda f, _: self._context.find_fired_rules(f)
        )
        return Coverage(encoded, results, np.logical_or.reduce(fired))

    def compute_interval(self, encoded: Array, output: str) -> Array:
        """Return one output's (rows, 2) prediction interval, without defaults or clamping."""
        compute = self.models[output].compute_interval
        return np.concatenate(
            self.map_blocks(encoded, lambda x, _: compute(self._fire_block(x), x))
        )

    def predict(self, encoded: Array) -> Array:
        results = self.evaluate(encoded)
        self.warn_uncovered(results)
        columns = [result.prediction for result in results.values()]
        if len(columns) == 1:
            return columns[0]
        # The object dtype keeps labels and numbers in one array from being converted.
        has_labels = any(result.output.levels for result in results.values())
        return np.array(columns, dtype=object if has_labels else float).T

    def predict_interval(self, encoded: Array) -> Array:
        models = list(self.models.values())
        for model in models:
            if not model.has_interval:
                raise ValueError(f"{model.output.name!r} has no prediction interval.")
        results, blocks = self._evaluate_with(
            encoded, lambda firing, x: np.array([m.compute_interval(firing, x).T for m in models])
        )
        self.warn_uncovered(results)
        intervals = [
            model.build_numeric_result(bounds, results[model.output.name].covered).values.T
            for model, bounds in zip(models, np.concatenate(blocks, axis=-1), strict=True)
        ]
        return intervals[0] if len(models) == 1 else np.stack(intervals, axis=1)

    def warn_uncovered(self, results: Results) -> None:
        if outputs := [result.output for result in results.values() if result.uncovered_count]:
            covered = find_covered_rows(results)
            defaults = ", ".join(
                f"{o.name} = {o.default if o.levels or o.default is not None else np.nan}"
                for o in outputs
            )
            notes = "".join(self.describe_empty_sets(output.name) for output in outputs)
            warn_caller(
                f"No rule fires for {np.count_nonzero(~covered)} of {len(covered)} rows, so they "
                f"get the default ({defaults}). system.covered(X) marks them.{notes}",
                UncoveredWarning,
            )

    def describe_empty_sets(self, output: str) -> str:
        """Return a sentence on why rules may fire but leave `output` uncovered; or nothing."""
        names = self.models[output].empty_sets
        subject = f"Rules for {output} IS {' or '.join(names)} do not count"
        return f" {subject}: the set has no area within the range of {output}." if names else ""


def find_covered_rows(results: Results) -> Array:
    """Return for each row whether every output is covered."""
    return np.logical_and.reduce([result.covered for result in results.values()])


def concatenate_results(blocks: Sequence[Results]) -> Results:
    if len(blocks) == 1:
        return blocks[0]

    def concatenate_fields(results: list[OutputResult]) -> OutputResult:
        outputs, *fields = zip(*results, strict=True)
        arrays: Any = [None if field[0] is None else np.concatenate(field) for field in fields]
        return OutputResult(outputs[0], *arrays)

    return {name: concatenate_fields([block[name] for block in blocks]) for name in blocks[0]}
