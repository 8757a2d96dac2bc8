"""Sugeno outputs with levels: a weighted mean score for each class, followed by softmax."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, rank_descending
from ..rules import Consequent, Equals
from .equations import format_signed_term, format_term
from .output import Output
from .sugeno import SugenoExplanation, SugenoModel
from .trace import MAX_TRACED_ITEMS, BarGlyph, RuleTrace, Series, TraceStep
from .weighted_mean import WEIGHTED_DEFUZZIFIERS


class SugenoClassExplanation(SugenoExplanation):
    class_contributions: Array
    caption = "Adds to the lead"

    @cached_property
    def _ranked_classes(self) -> list[int]:
        """The class indices by descending score, except that a threshold's choice is first."""
        ranked = rank_descending(np.array(list(self.scores.values())))
        is_overruled = self.covered and ranked[0] != self._result.values[0]
        return ranked[::-1] if is_overruled else ranked

    @cached_property
    def _class_weights(self) -> Array:
        """Contributions are to the lead of the predicted class's score over the highest other."""
        weights, top_two = np.zeros(len(self.scores)), self._ranked_classes[:2]
        weights[top_two] = [1, -1][: len(top_two)]
        return weights

    @property
    def _importances(self) -> Array:
        return self.contributions

    def format_sentence(self, format_reason: Callable[[int], str]) -> str:
        if not (decision := self._format_threshold_decision()):
            return super().format_sentence(format_reason)
        assert self.winner is not None
        name, lead = self.model.rule_base.names[self.winner], self.contributions[self.winner]
        return (
            f"{decision}. {name} adds the most to the lead of {self.prediction}, "
            f"{format_signed_term(lead)}, because {format_reason(self.winner)}."
        )

    def _trace_blend(self, rules: list[int]) -> Iterator[TraceStep]:
        lines = []
        for index in self._ranked_classes[:MAX_TRACED_ITEMS]:
            label = self.output.levels[index]
            weighted_sum = self._format_weighted_sum(rules, self.class_contributions[:, index])
            lines.append(
                (f"score of {label}", f"{weighted_sum} = {format_term(self.scores[label])}")
            )
        yield TraceStep("Blend", "Add up each share times its rule's score for the class.", lines)
        yield self._trace_softmax(MAX_TRACED_ITEMS)

    @cached_property
    def extent(self) -> tuple[float, float]:
        limit = np.abs(self.contributions).max(initial=0) or 1.0
        return -limit if self.contributions.min(initial=0) < 0 else 0, limit

    def trace_rule(self, rule: int) -> RuleTrace:
        share, lead = self.shares[rule], self.contributions[rule]
        if not share:
            return RuleTrace([], "no share")
        favored = int((self._class_weights * np.copysign(1, lead)).argmax())
        bar = BarGlyph(0, lead, Series("class", favored), has_baseline=True)
        return RuleTrace([bar], f"{lead:+.3g}", (share, share), "share")


class SugenoClassModel(SugenoModel, kind="sugeno", has_levels=True):
    explanation_class = SugenoClassExplanation
    options = {"defuzzifier": WEIGHTED_DEFUZZIFIERS, "threshold": ()}
    option_labels = {}

    @classmethod
    def get_default_consequents(cls, output: Output) -> list[Consequent]:
        return [Equals(output.name, 0.0, label) for label in output.levels]

    @classmethod
    def get_consequent_candidates(cls, output: Output, value: Any) -> list[Consequent]:
        return [Equals(output.name, 1, value)]
