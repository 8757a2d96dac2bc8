"""Batch inference for a chained system, one stage after another."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property, partial, reduce

import numpy as np

from .arrays import Array
from .chain import Chain, Link
from .engine import BlockMemo, InferenceEngine, Results, Update, UpdateFunction, concatenate_results
from .inference.context import InferenceContext
from .inference.firing_program import FiringFunction
from .inference.shape_batch import to_indexer
from .operators import AGGREGATIONS
from .outputs.base import OutputModel
from .outputs.output import Output
from .rules import Equals, get_set_reference, has_modifiers

StagePrograms = list[tuple[list[int], FiringFunction]]  # for each stage, rules and their program


def find_activation_terms(model: OutputModel, link: Link) -> tuple[str, list[int]]:
    """Return the aggregation's name and the entries of `model` that give an activation `link`."""
    output = model.output
    entries = [
        entry
        for entry, consequent in enumerate(model.consequents)
        if not isinstance(consequent, Equals)
        and model.rules[entry] < link.rule_count
        and get_set_reference(consequent).set == link.term
        and (output.hedged == "firing" or not has_modifiers(consequent))
    ]
    return output.aggregation if "aggregation" in model.options else output.accumulation, entries


class ChainedEngine(InferenceEngine):
    """Each block of rows has a column for every link, which `_run_stages` fills in place."""

    def __init__(
        self, chain: Chain, outputs: Mapping[str, Output], context: InferenceContext
    ) -> None:
        super().__init__(chain.rule_base, outputs, context)
        self._chain = chain
        self._input_count = len(context.inputs) - len(chain.links)

    def _compile_stages(self, rules: Container[int]) -> StagePrograms:
        selections = ([r for r in stage.rules if r in rules] for stage in self._chain.stages)
        return [(selection, self.compile_rules(selection)) for selection in selections]

    @cached_property
    def _stage_programs(self) -> StagePrograms:
        return self._compile_stages(range(len(self._rule_base.rules)))

    def _prepare_block(self, encoded: Array) -> Array:
        block = np.zeros((len(encoded), len(self._context.inputs)), order="F")
        block[:, : self._input_count] = encoded[:, : self._input_count]
        return super().clamp_inputs(block)

    def clamp_inputs(self, encoded: Array) -> Array:
        return self._prepare_block(encoded)[:, : self._input_count]

    def prepare_rows(self, encoded: Array) -> Array:
        def fill_links(block: Array, _: slice) -> Array:
            self._fire_block(block)
            return block

        return np.concatenate(self.map_blocks(encoded, fill_links))

    def _run_stages(
        self,
        block: Array,
        programs: StagePrograms,
        firing: Array | None = None,
        links_only: bool = False,
        memo: BlockMemo | None = None,
    ) -> tuple[Array, Results]:
        """Return the firing of all rules, which `programs` write into `firing`, and the results.

        With `links_only`, only the outputs whose value a rule reads are concluded.
        """
        context, links = self._context, self._chain.links
        if firing is None:
            rule_count = len(self._rule_base.rules)
            firing = np.zeros((len(context.alphas), context.bound_count, rule_count, len(block)))
        results: Results = {}
        for stage, (rules, fire) in zip(self._chain.stages, programs, strict=True):
            if rules:
                firing[:, :, rules] = fire(block, memo.degrees if memo else None)
            for name in stage.outputs:
                if name in links or not links_only:
                    model = self.models[name]
                    results[name] = (
                        model.reevaluate(firing, block, memo.outputs)
                        if memo
                        else model.evaluate(firing, block)
                    )
            for name in stage.links:
                column = context.schema.indices[name]
                block[:, column] = self._compute_link(links[name], firing, results)
        return firing, {name: results[name] for name in self.models if name in results}

    def _compute_link(self, link: Link, firing: Array, results: Results) -> Array:
        if link.term is not None:
            return self._compute_activation(link, firing)
        result = results[link.output]
        if result.output.levels:  # no class is a missing value
            return np.where(result.values < 0, np.nan, result.values)
        return result.values

    def _compute_activation(self, link: Link, firing: Array) -> Array:
        model = self.models[link.output]
        operator, entries = find_activation_terms(model, link)
        strengths = model.compute_strengths(firing)[0, 0, entries]
        return reduce(AGGREGATIONS[operator], strengths, np.zeros(firing.shape[-1]))

    def _fire_block(self, block: Array) -> Array:
        return self._run_stages(block, self._stage_programs, links_only=True)[0]

    def _evaluate_block(self, block: Array, _: slice) -> Results:
        return self._run_stages(block, self._stage_programs)[1]

    def compile_update(self, rules: Sequence[int]) -> UpdateFunction:
        programs = self._compile_stages(set(rules))
        selection = to_indexer(rules) if rules else slice(0)

        def update(firing: Array, block: Array, memo: BlockMemo) -> Update:
            firing[:, :, selection] = 0  # a stage may multiply the rules of later stages by 0
            results = self._run_stages(block, programs, firing, memo=memo)[1]
            changed_firing = firing[:, :, selection]
            return Update(results, changed_firing, self._context.to_degrees(changed_firing))

        return update

    def fire(self, encoded: Array, rules: Sequence[int] | None = None) -> Array:
        selection = slice(None) if rules is None else list(rules)
        blocks = self.map_blocks(encoded, lambda x, _: self._fire_block(x)[:, :, selection])
        return np.concatenate(blocks, axis=-1)

    def conclude(self, firing: Array, encoded: Array) -> Results:
        run_stages = partial(self._run_stages, programs=self._compile_stages(()))
        return concatenate_results(
            self.map_blocks(encoded, lambda x, rows: run_stages(x, firing=firing[..., rows])[1])
        )
