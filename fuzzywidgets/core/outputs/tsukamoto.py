"""Tsukamoto outputs: a rule's value is where its monotonic set reaches its firing strength."""

import numpy as np

from ..arrays import Array
from ..inference.context import InferenceContext
from ..membership.base import Shape
from ..rules import get_set_reference
from .equations import format_term
from .mamdani_explanation import trace_consequent_sets
from .output import Output
from .trace import RuleTrace, Series, StemGlyph
from .weighted_mean import WeightedMeanExplanation, WeightedMeanModel


class TsukamotoExplanation(WeightedMeanExplanation):
    caption = "Concluded set"
    _value_note = "Where each rule's set reaches its firing."

    def _format_rule_value(self, rule: int) -> str:
        consequents = ", ".join(str(consequent) for consequent, _ in self.get_entries(rule))
        return f"{consequents}: {format_term(self.value(rule), self._extra_digits)}"

    def trace_rule(self, rule: int) -> RuleTrace:
        trace = trace_consequent_sets(self, rule, is_implied=False)
        if not (self.shares[rule] and trace.bounds):
            return trace
        stem = StemGlyph(self.value(rule), trace.bounds[1], Series("value"))
        return trace._replace(glyphs=[*trace.glyphs, stem])


class TsukamotoModel(WeightedMeanModel, kind="tsukamoto"):
    explanation_class = TsukamotoExplanation
    option_labels = {"defuzzifier": "Defuzzifier"}
    requires_monotonic_sets = True

    @classmethod
    def check_sets(cls, output: Output) -> None:
        for name, fuzzy_set in output.sets.items():
            if not isinstance(fuzzy_set, Shape):
                raise ValueError(f"{output.title} cannot have the type-2 set {name!r}.")
            fuzzy_set.invert(np.array([0.5]))  # raises unless the set is monotonic

    @classmethod
    def check_context(cls, output: Output, context: InferenceContext) -> None:
        if context.is_type2:
            raise ValueError(f"The Tsukamoto output {output.name!r} cannot take type-2 inputs.")

    def compute_terms(self, firing: Array, encoded: Array) -> tuple[Array, Array]:
        strengths = self.compute_strengths(firing)
        values = np.empty(strengths.shape[2:])
        for entry, consequent in enumerate(self.consequents):
            shape = self.output.sets[get_set_reference(consequent).set].bounds[1]
            values[entry] = shape.invert_bounded(strengths[0, 0, entry], self.output.range)
        return strengths, values[None]
