"""Additive outputs: an intercept plus each rule's firing strength times its signed points."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array
from ..inference.context import InferenceContext
from ..inference.type_reduction import compute_midpoints
from ..number_format import format_value
from ..rules import Consequent, Points
from ..storage.rule_base import RuleBase
from .base import OutputModel
from .equations import (
    TIMES,
    format_equation,
    format_operand,
    format_probability,
    format_signed_term,
    format_term,
)
from .explanation import OutputExplanation
from .output import Output
from .result import Attribution, OutputResult, normalize_columns
from .trace import MAX_TRACED_ITEMS, BarGlyph, Glyph, RuleTrace, Series, TraceStep, Waterfall

_MAX_WORDED_RULES = 3


class AdditiveExplanation(OutputExplanation):
    """Explains one score: the number, the log-odds of two classes, or the predicted class's."""

    model: "AdditiveModel"
    caption = "Running total"

    @cached_property
    def _class_weights(self) -> Array:
        levels = self.output.levels
        if len(levels) == 2:
            return np.array([-1.0, 1.0])
        return np.eye(len(levels))[self._result.values[0]] if levels else np.ones(1)

    @property
    def _importances(self) -> Array:
        return np.abs(self.contributions)

    @cached_property
    def waterfall(self) -> Waterfall:
        output, intercept = self.output, float(self.model.intercepts @ self._class_weights)
        totals = intercept + np.cumsum([0, *self.contributions[self.ranking]])
        if not output.levels:
            return Waterfall(output.name, self.ranking, totals, None)
        label = output.levels[self._class_weights.argmax()]
        name = self.model.format_score_name(label)
        return Waterfall(name, self.ranking, totals, (label, self.probabilities[label]))

    def value(self, rule: int) -> Any:
        return float(self.contributions[rule]) if self.shares[rule] else None

    def format_sentence(self, format_reason: Callable[[int], str]) -> str:
        waterfall, names = self.waterfall, self.model.rule_base.names
        terms = [f"an intercept of {format_term(waterfall.totals[0], self._extra_digits)}"]
        rules = [rule for rule in self.ranking if self.contributions[rule]]
        for rule in rules[:_MAX_WORDED_RULES]:
            points = format_signed_term(self.contributions[rule])
            terms.append(f"{points} because {format_reason(rule)} ({names[rule]})")
        if others := rules[_MAX_WORDED_RULES:]:
            points = format_signed_term(self.contributions[others].sum())
            terms.append(f"{points} from {len(others)} more rule{'s' * (len(others) > 1)}")
        start = f"{self.output.name} is {self.text(self.prediction)}"
        if self.output.levels:
            probability = format_probability(self.probabilities[self.prediction])
            start += f", with probability {probability}"
            start = self._format_threshold_decision() or start
            start += f". The {waterfall.name} is {format_term(waterfall.totals[-1])}"
        indirect = [names[rule] for rule in self.ranking if rule not in rules]
        note = f" Other classes' scores also get points from {', '.join(indirect)}." * bool(
            indirect
        )
        return f"{start}: {'; '.join(terms)}.{note}"

    @property
    def effect_headings(self) -> tuple[str, ...]:
        return "Adds", f"Running {self.waterfall.name}"

    def tabulate_effect(self, rule: int) -> tuple[str, ...]:
        total = format_term(self.waterfall.get_span(rule)[1], self._extra_digits)
        return format_signed_term(self.contributions[rule]), total

    def format_effect(self, rule: int) -> str:
        return f"adds {format_signed_term(self.contributions[rule])}"

    def trace_steps(self, rules: list[int]) -> Iterator[TraceStep]:
        waterfall, extra = self.waterfall, self._extra_digits
        rules = [rule for rule in rules if self.shares[rule]]
        strengths = self.model.compute_rule_strengths(self._firing)[:, 0]
        points = self.model.points @ self._class_weights

        def format_product(rule: int) -> str:
            product = format_term(strengths[rule]) + TIMES + format_operand(points[rule], extra)
            return format_equation(product, format_term(self.contributions[rule], extra))

        if rules:
            note = "Each rule's firing times its points."
            yield TraceStep("Score", note, self._label_lines(rules, format_product))
        terms = [format_operand(self.contributions[rule], extra) for rule in rules]
        if others := [rule for rule in self.ranking if rule not in rules]:
            remainder = format_operand(self.contributions[others].sum(), extra)
            terms.append(f"{remainder} from {len(others):,} more")
        addition = " + ".join([format_term(waterfall.totals[0], extra), *terms])
        score, note = waterfall.totals[-1], "Add those to the intercept."
        if not self.output.levels:
            yield TraceStep("Add", note, [self._format_result_line(addition, score)])
            return
        line = waterfall.name, format_equation(addition, format_term(score))
        yield TraceStep("Add", note, [line])
        yield self._trace_probabilities(score)

    def _trace_probabilities(self, score: float) -> TraceStep:
        levels = self.output.levels
        if len(levels) > 2:
            return self._trace_softmax(MAX_TRACED_ITEMS)
        probability = format_term(self.probabilities[levels[-1]])
        line = f"P({levels[-1]})", f"1 / (1 + exp({format_term(-score)})) = {probability}"
        note = "The logistic function turns log-odds into a probability."
        return self._trace_decision(note, [line])

    @cached_property
    def extent(self) -> tuple[float, float]:
        totals = [*self.waterfall.totals, 0 if self.output.levels else self.prediction]
        margin = 0.03 * (np.ptp(totals) or np.ptp(self.output.range) or 1)
        return float(min(totals) - margin), float(max(totals) + margin)

    def _build_bar(self, start: float, end: float) -> BarGlyph:
        return BarGlyph(start, end, Series("gain" if end >= start else "loss"), has_baseline=True)

    def trace_rule(self, rule: int) -> RuleTrace:
        if not self.shares[rule]:
            return RuleTrace([], "adds 0")
        bar = self._build_bar(*self.waterfall.get_span(rule))
        return RuleTrace([bar], format_signed_term(self.contributions[rule]))

    def trace_aggregate(self) -> list[Glyph]:
        return [self._build_bar(*self.waterfall.totals[[0, -1]])]

    @property
    def method(self) -> str:
        return super().method or "intercept plus points"


class AdditiveModel(OutputModel, kind="additive"):
    """`points` are (rules, 1 or classes), and `intercepts` are (1 or classes,)."""

    explanation_class = AdditiveExplanation
    formula_class = Points
    options = {"intercept": (), "increasing": (), "decreasing": ()}
    refit_target = "points"
    has_relative_rules = True

    def __init__(self, output: Output, rule_base: RuleBase, context: InferenceContext) -> None:
        super().__init__(output, rule_base, context)
        labels = output.levels or (None,)
        self.points = np.zeros((self.rule_count, len(labels)))
        for rule, consequent in zip(self.rules, self.consequents, strict=True):
            assert isinstance(consequent, Points)
            self.points[rule, labels.index(consequent.label)] = consequent.points
        self._rule_weights = (rule_base.weights * rule_base.enabled)[:, None]
        # Without the leading classes that have no points, two classes need one row of products.
        first_class = self.points.any(axis=0).argmax()
        self._weighted_points = (self.points * self._rule_weights).T[first_class:]
        # One number is the last class's intercept: with two classes, the log-odds.
        self.intercepts = np.zeros(len(labels))
        self.intercepts[-np.size(output.intercept) :] = output.intercept

    @classmethod
    def check_options(cls, output: Output) -> None:
        if output.default is not None or output.hedged != "set":
            raise ValueError(
                f"{output.title} does not accept default or hedged: its intercept covers every row."
            )

    @classmethod
    def check_consequent(cls, output: Output, consequent: Consequent) -> None:
        if not isinstance(consequent, Points):
            example = cls.get_default_consequents(output)[0]
            raise ValueError(f"{output.title} takes points, as in '{example}'.")
        cls._check_label(output, consequent.label)

    @staticmethod
    def _get_score_labels(output: Output) -> tuple[Any, ...]:
        return output.levels[1:] if len(output.levels) == 2 else output.levels or (None,)

    @classmethod
    def get_default_consequents(cls, output: Output) -> list[Consequent]:
        return [Points(output.name, 0.0, label) for label in cls._get_score_labels(output)]

    @classmethod
    def get_consequent_candidates(cls, output: Output, value: Any) -> list[Consequent]:
        if output.levels:
            return [Points(output.name, 1.0, value)]
        return [Points(output.name, float(format_value(value - np.sum(output.intercept))))]

    @property
    def is_always_covered(self) -> bool:
        return True

    @property
    def intercept_terms(self) -> list[Points]:
        name, labels = self.output.name, self._get_score_labels(self.output)
        values = self.intercepts[-len(labels) :].tolist()
        return [Points(name, value, label) for value, label in zip(values, labels, strict=True)]

    @property
    def _score_noun(self) -> str:
        return "log-odds" if len(self.output.levels) == 2 else "score"

    def compute_rule_strengths(self, firing: Array) -> Array:
        """Return the (rules, rows) weighted firing strengths; midpoints in a type-2 system."""
        return compute_midpoints(firing, self.context.alphas) * self._rule_weights

    def evaluate(self, firing: Array, encoded: Array) -> OutputResult:
        scores = self.intercepts[:, None].repeat(len(encoded), axis=1)
        strengths = compute_midpoints(firing, self.context.alphas)
        scores[-len(self._weighted_points) :] += self._weighted_points @ strengths
        covered = np.ones(len(encoded), dtype=bool)
        if self.output.levels:
            return self.build_class_result(scores, covered)
        return self.build_numeric_result(scores[0], covered)

    def attribute(self, firing: Array, encoded: Array) -> Attribution:
        contributions = self.compute_rule_strengths(firing)[:, None] * self.points[:, :, None]
        shares = normalize_columns(np.abs(contributions).sum(axis=1))
        return Attribution(self.evaluate(firing, encoded), shares, contributions + 0.0)  # never -0


class AdditiveClassModel(AdditiveModel, kind="additive", has_levels=True):
    """The probabilities are the softmax of the classes' scores."""

    options = {**AdditiveModel.options, "threshold": ()}

    @cached_property
    def rule_classes(self) -> Array:
        is_highest = self.points == self.points.max(axis=1, keepdims=True)
        return is_highest & ~is_highest.all(axis=1, keepdims=True)
