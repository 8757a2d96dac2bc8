"""Inference for a logarithmic system from exponentiated firing, which is cheaper to reuse."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .arrays import Array, has_nan
from .engine import MIN_SAFE_STRENGTH, BlockMemo, InferenceEngine, Update, UpdateFunction
from .outputs.sugeno import rescale_log_firing

_PROBE_ROW_COUNT = 50
_MAX_UNSAFE_FRACTION = 0.2


class LinearEngine(InferenceEngine):
    """Updates firing arrays that hold the unnormalized shares of a logarithmic `engine`.

    Concluding from logarithms takes one exp for each rule and row. From these arrays, an edit takes
    them only for the rules that it changes. Rows on which the shares may underflow go to `engine`.
    """

    def __init__(self, engine: InferenceEngine) -> None:
        context = replace(engine._context, logarithmic=False, normalization="plain", temperature=1)
        outputs = {name: model.output for name, model in engine.models.items()}
        super().__init__(engine._rule_base, outputs, context)
        self._log_engine = engine

    def _exponentiate(self, log_firing: Array) -> Array:
        return np.exp(rescale_log_firing(log_firing, self._log_engine._context))

    def _fire_block(self, block: Array) -> Array:
        return self._exponentiate(self._log_engine._fire_block(block))

    def _find_unsafe_rows(self, firing: Array, block: Array) -> Array:
        """Return the mask of rows that fire too weakly, or where a formula may be undefined."""
        is_unsafe = np.zeros(len(block), dtype=bool)
        if has_nan(block):
            is_unsafe |= np.isnan(block).any(axis=1)
        for model in self.models.values():
            weights, shares = model.weights[:, 0], model.select_entries(firing[:1, :1])[0, 0]
            # Two rules usually suffice to exceed the limit, which saves reading the others.
            if (weights[:2] @ shares[:2]).min() < MIN_SAFE_STRENGTH:
                is_unsafe |= weights @ shares < MIN_SAFE_STRENGTH
        return is_unsafe

    @np.errstate(all="ignore")
    def is_efficient_for(self, encoded: Array) -> bool:
        """Return whether few rows in a sample of `encoded` require logarithms."""
        block = self.clamp_inputs(encoded[:: len(encoded) // _PROBE_ROW_COUNT + 1])
        is_unsafe = self._find_unsafe_rows(self._fire_block(block), block)
        return bool(is_unsafe.mean() <= _MAX_UNSAFE_FRACTION)

    def compile_update(self, rules: Sequence[int]) -> UpdateFunction:
        log_engine = self._log_engine
        fire = log_engine.compile_rules(rules)

        def update(firing: Array, block: Array, memo: BlockMemo) -> Update:
            log_firing = fire(block, memo.degrees)
            firing[:, :, rules] = shares = self._exponentiate(log_firing)
            results = self._reevaluate_block(firing, block, memo.outputs)
            if len(rows := np.flatnonzero(self._find_unsafe_rows(firing, block))):
                for name, exact in log_engine.evaluate(block[rows]).items():
                    for target, values in zip(results[name][1:], exact[1:], strict=True):
                        if isinstance(target, np.ndarray):
                            target[rows] = values
            is_rescaled = log_engine._context.rescales_log_firing
            return Update(results, log_firing, np.exp(log_firing) if is_rescaled else shares)

        return update
