"""The base of the kinds that take a weighted mean of the rules' values: Sugeno and Tsukamoto."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..arrays import Array
from ..inference import type_reduction
from .base import Memo, OutputModel
from .equations import TIMES, format_operand, format_term
from .explanation import OutputExplanation
from .karnik_mendel_trace import trace_end_points
from .result import Attribution, OutputResult
from .trace import Glyph, TraceStep

WEIGHTED_DEFUZZIFIERS = ("weighted-average", "weighted-sum")
_MIN_TRACED_FIRING = 1e-9


class WeightedMeanModel(OutputModel):
    """A subclass provides `compute_terms`."""

    options: ClassVar[Mapping[str, Collection[str]]] = {"defuzzifier": WEIGHTED_DEFUZZIFIERS}

    @property
    def has_interval(self) -> bool:
        output = self.output
        return not output.levels and output.defuzzifier != "weighted-sum" and len(self.rules) > 0

    @property
    def ranks_by_contribution(self) -> bool:
        # LogTSK's shares are all nearly equal.
        return self.output.defuzzifier == "weighted-sum" or self.context.normalization == "log"

    @cached_property
    def uses_karnik_mendel(self) -> bool:
        """Karnik-Mendel sorts the entries by value, so it requires one value for each."""
        is_requested = self.context.is_type2 and self.output.reduction == "karnik-mendel"
        return is_requested and self.has_interval

    def compute_terms(self, firing: Array, encoded: Array) -> tuple[Array, Array]:
        """Return the entries' strengths, and their (1 or classes, entries, rows or 1) values."""
        raise NotImplementedError

    def compute_shares(self, strengths: Array, values: Array) -> Array:
        """Return the (entries, rows) factor of each entry's value."""
        if self.output.defuzzifier == "weighted-sum":
            return type_reduction.compute_midpoints(strengths, self.context.alphas)
        method = "karnik-mendel" if self.uses_karnik_mendel else "nie-tan"
        return type_reduction.compute_shares(values[0], strengths, self.context.alphas, method)

    def compute_means(self, firing: Array, encoded: Array) -> tuple[Array, Array]:
        """Return the (1 or classes, rows) weighted means, and the mask of covered rows."""
        strengths, values = self.compute_terms(firing, encoded)
        shares = self.compute_shares(strengths, values)
        return np.einsum("krn,rn->kn", values, shares), shares.sum(axis=0) > 0

    def _evaluate_karnik_mendel(self, firing: Array, encoded: Array, memo: Memo) -> OutputResult:
        """The iteration starts from the end points in `memo`, which most edits barely move."""
        strengths, values = self.compute_terms(firing, encoded)
        key = self.output.name, "end points", len(encoded)
        left, right = type_reduction.compute_end_points(values[0], strengths, memo.get(key))
        memo[key] = np.array([left[0], right[0]])
        midpoints = type_reduction.average_means((left + right) / 2, self.context.alphas)
        return self.build_numeric_result(midpoints, ~np.isnan(midpoints))

    def reevaluate(self, firing: Array, encoded: Array, memo: Memo) -> OutputResult:
        if self.uses_karnik_mendel:
            return self._evaluate_karnik_mendel(firing, encoded, memo)
        return self.evaluate(firing, encoded)

    def evaluate(self, firing: Array, encoded: Array) -> OutputResult:
        if self.uses_karnik_mendel:
            return self._evaluate_karnik_mendel(firing, encoded, {})
        means, covered = self.compute_means(firing, encoded)
        if self.output.levels:
            return self.build_class_result(means, covered)
        return self.build_numeric_result(means[0], covered)

    def attribute(self, firing: Array, encoded: Array) -> Attribution:
        strengths, values = self.compute_terms(firing, encoded)
        shares, result = self.compute_shares(strengths, values), self.evaluate(firing, encoded)
        return self.sum_by_rule(result, shares, (shares * values).transpose(1, 0, 2))

    def compute_interval(self, firing: Array, encoded: Array) -> Array:
        strengths, values = self.compute_terms(firing, encoded)
        return type_reduction.compute_interval(values[0], strengths, self.context.alphas)


class WeightedMeanExplanation(OutputExplanation):
    model: WeightedMeanModel
    #: What `_format_rule_value` shows.
    _value_note: ClassVar[str]

    @property
    def _is_sum(self) -> bool:
        """In a weighted sum, shares are firing strengths and so no fractions of the result."""
        return self.output.defuzzifier == "weighted-sum"

    def _format_share(self, rule: int) -> str:
        return self.text(self.contributions[rule]) if self._is_sum else super()._format_share(rule)

    @property
    def _share_heading(self) -> str:
        return "Adds" if self._is_sum else "Share"

    def _describe_share(self, rule: int) -> str:
        return f"adds {self._format_share(rule)}" if self._is_sum else super()._describe_share(rule)

    def trace_steps(self, rules: list[int]) -> Iterator[TraceStep]:
        rules = [rule for rule in rules if self.shares[rule]]
        if self.model.uses_karnik_mendel:
            yield from self._trace_karnik_mendel(rules)
        else:
            yield self._trace_shares(rules)
            yield from self._trace_blend(rules)

    def _trace_karnik_mendel(self, rules: list[int]) -> Iterator[TraceStep]:
        yield self._trace_values(rules)
        strengths, values = self.model.compute_terms(self._firing, self._encoded)
        context, noun = self.model.context, "firing"
        if context.logarithmic:  # The strengths are scaled so that the strongest rule has 1.
            peak = self.model.compute_strengths(context.to_degrees(self._firing)).max()
            if context.rescales_log_firing or peak < _MIN_TRACED_FIRING:
                noun = "relative firing"
            else:
                strengths = strengths * peak
        step, midpoint = trace_end_points(
            values[0], strengths, context.alphas, noun, self._extra_digits
        )
        yield step
        line = self._format_result_line(midpoint, self.contributions.sum())
        yield TraceStep("Defuzzify", "Take the middle of the two ends.", [line])

    def _trace_values(self, rules: list[int]) -> TraceStep:
        lines = self._label_lines(rules, self._format_rule_value)
        return TraceStep("Conclude", self._value_note, lines)

    def _trace_shares(self, rules: list[int]) -> TraceStep:
        context, rule_base = self.model.context, self.model.rule_base
        masses = context.to_midpoints(self._firing)[:, 0] * rule_base.weights * rule_base.enabled
        logs = type_reduction.compute_midpoints(self._firing, context.alphas)[:, 0]
        note, texts = "Each firing over the total.", [format_term(masses[r]) for r in rules]
        if self.output.defuzzifier == "weighted-sum":
            note = "A weighted sum uses each firing as it is."
        elif self.output.accumulation != "sum":
            note += f" Rules with equal formulas are first combined by {self.output.accumulation}."
        elif context.normalization == "log":
            masses, note = -1 / logs, "LogTSK: 1 / |Z| over the total, for a firing of exp(Z)."
            texts = [f"(1 / {format_term(-logs[rule])})" for rule in rules]
        elif context.rescales_log_firing:
            masses = np.exp(logs / context.softmax_divisor)
            divisor = format_term(context.softmax_divisor)
            note = f"exp(Z / {divisor}) over the total, for a firing of exp(Z)."
            texts = [f"exp({format_term(logs[rule])} / {divisor})" for rule in rules]
        elif context.is_type2:
            note += " Nie-Tan uses the middle of each interval."
        total = masses[self.ranking].sum()

        def format_share(rule: int) -> str:
            """Include the division only if it alone gives the share."""
            is_ratio = total > 1e-9 and np.isclose(masses[rule] / total, self.shares[rule], atol=0)
            division = f"{texts[rules.index(rule)]} / {format_term(total)} = " if is_ratio else ""
            return division + format_term(self.shares[rule])

        return TraceStep("Share", note, self._label_lines(rules, format_share))

    def _trace_blend(self, rules: list[int]) -> Iterator[TraceStep]:
        yield self._trace_values(rules)
        weighted_sum = self._format_weighted_sum(rules, self.contributions)
        line = self._format_result_line(weighted_sum, self.contributions.sum())
        yield TraceStep("Blend", "Add up each share times its rule's value.", [line])

    def _format_rule_value(self, rule: int) -> str:
        raise NotImplementedError

    def _format_weighted_sum(self, rules: list[int], contributions: Array) -> str:
        extra = self._extra_digits
        terms = [
            format_term(share, extra) + TIMES + format_operand(contribution / share, extra)
            for share, contribution in zip(self.shares[rules], contributions[rules], strict=True)
        ]
        if hidden_count := len(self.ranking) - len(rules):
            remainder = contributions.sum() - contributions[rules].sum()
            terms.append(f"{format_operand(remainder, extra)} from {hidden_count:,} more")
        return " + ".join(terms)

    def trace_aggregate(self) -> list[Glyph]:
        values = np.array([self.value(rule) for rule in self.ranking], dtype=float)
        return [self._build_stems(values, self.shares[self.ranking])]
