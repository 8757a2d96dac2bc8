"""`OutputExplanation`: one row's attribution, its wording and its trace."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..arrays import Array, rank_descending
from ..number_format import count_extra_digits, format_number, format_value
from ..rules import Consequent
from .equations import format_equation, format_term
from .trace import Glyph, Line, RuleTrace, StemsGlyph, TraceStep, Waterfall

if TYPE_CHECKING:
    from .base import OutputModel


class OutputExplanation:
    """How the rules decide one output. Arrays have one entry for each rule of the system.

    Attributes
    ----------
    prediction : float or class
    covered : bool
    shares : array
        Each rule's share of the decision. In a weighted sum it is the rule's firing strength.
    contributions : array
        They add up to a covered numeric prediction (before any clamping); to the predicted
        class's lead over the next, for class scores; or to all the classes' votes. In an additive
        output they add up, with the intercept, to the score that `waterfall` names.
    class_contributions : (rules, classes) array or None
        They add up to `scores`, apart from any intercept.
    waterfall : Waterfall or None
        For an additive output: the score's `name`, the `rules` by importance, and the running
        `totals` from the intercept to the score.
    scores, probabilities : dict by class, empty for a numeric output
    ranking : list of int
        The rules that take part, those that matter most first.
    winner, runner_up : int or None
        The first two of those. Among votes, the strongest for the predicted class and against it.
    """

    #: What the glyphs of `trace_rule` measure.
    caption: ClassVar[str]

    def __init__(self, model: OutputModel, firing: Array, encoded: Array) -> None:
        self.model, self.output, self._firing, self._encoded = model, model.output, firing, encoded
        self._result, shares_by_row, contributions = model.attribute(firing, encoded)
        self.shares, contributions = shares_by_row[:, 0], contributions[:, :, 0]
        result, levels = self._result, self.output.levels
        self.prediction, self.covered = result.prediction.item(), bool(result.covered[0])
        self.scores: dict[Any, float] = {}
        self.probabilities: dict[Any, float] = {}
        if result.scores is not None:
            self.scores = dict(zip(levels, result.scores[0].tolist(), strict=True))
            self.probabilities = dict(zip(levels, result.probabilities[0].tolist(), strict=True))
        self.class_contributions = contributions if levels else None
        self.contributions = contributions @ self._class_weights
        shares = self.shares.tolist()
        self.ranking = [rule for rule in rank_descending(self._importances) if shares[rule] > 0]
        self.winner, self.runner_up = [*self.ranking, None, None][:2]

    @cached_property
    def _class_weights(self) -> Array:
        """The weight of each column of the attribution in `contributions`."""
        return np.ones(len(self.output.levels) or 1)

    @property
    def _importances(self) -> Array:
        """The key of `ranking`."""
        return np.abs(self.contributions) if self.model.ranks_by_contribution else self.shares

    @property
    def waterfall(self) -> Waterfall | None:
        return None

    def value(self, rule: int) -> Any:
        """Return a rule's value in this row: a number, points, a class, or None."""
        return float(self.contributions[rule] / self.shares[rule]) if self.shares[rule] else None

    def text(self, value: Any) -> str:
        """Format a value of this output, with the digits that its range requires."""
        return format_value(value, self.output.range)

    def compute_input_effects(self) -> Array | None:
        """Return each input's signed effect through the consequents, if those depend on inputs."""
        return None

    # Wording

    def format_sentence(self, format_reason: Callable[[int], str]) -> str:
        """Explain a covered row in one sentence. `format_reason` words a rule's antecedent."""
        assert self.winner is not None
        name, share = self.model.rule_base.names[self.winner], self._describe_share(self.winner)
        return (
            f"{self.output.name} is {self.text(self.prediction)}, mainly because "
            f"{format_reason(self.winner)} ({name}, {share})."
        )

    @property
    def effect_headings(self) -> tuple[str, ...]:
        """The column headings of `tabulate_effect`."""
        return self.output.name, self._share_heading

    def tabulate_effect(self, rule: int) -> tuple[str, ...]:
        return self.text(self.value(rule)), self._format_share(rule)

    def format_effect(self, rule: int) -> str:
        value, share = self.tabulate_effect(rule)
        return f"says {value}, {self._share_heading.lower()} {share}"

    @property
    def _share_heading(self) -> str:
        return "Share"

    def _format_share(self, rule: int) -> str:
        return f"{self.shares[rule]:.0%}"

    def _describe_share(self, rule: int) -> str:
        return f"{self._format_share(rule)} of the decision"

    # The trace

    def trace_steps(self, rules: list[int]) -> Iterator[TraceStep]:
        """Yield the steps from the firing of a covered row to the output, showing only `rules`."""
        raise NotImplementedError

    def trace_rule(self, rule: int) -> RuleTrace:
        """Describe the part of a rule that has a consequent on this output."""
        raise NotImplementedError

    def trace_aggregate(self) -> list[Glyph]:
        """Describe how all rules combine on a numeric output."""
        return []

    @property
    def extent(self) -> tuple[float, float]:
        """The axis limits of the glyphs."""
        return (0, 1) if self.output.levels else self._get_extent([])

    @property
    def method(self) -> str:
        """A caption that tells how the prediction follows from the aggregate."""
        if self.output.threshold is not None:
            return f"at threshold {format_number(self.output.threshold, 4)}"
        return "is likeliest" if self.output.levels else self.output.defuzzifier

    @property
    def class_results(self) -> dict[Any, float]:
        """The number for each class that decides the prediction."""
        return self.probabilities

    # Helpers for subclasses

    def _get_extent(self, values: list[float], margin: float = 0.0) -> tuple[float, float]:
        """Return limits that contain the output's range, the prediction and `values`."""
        points = np.array([*self.output.range, self.prediction, *values])
        low, high = np.nanmin(points), np.nanmax(points)
        return float(low - margin * (high - low)), float(high + margin * (high - low))

    def get_entries(self, rule: int) -> list[tuple[Consequent, Array]]:
        """Return a rule's consequents, each with its (planes, bounds, 1) weighted strength."""
        strengths = self.model.compute_strengths(self._firing)
        entries = np.flatnonzero(self.model.rules == rule)
        return [(self.model.consequents[entry], strengths[:, :, entry]) for entry in entries]

    def _label_lines(self, rules: list[int], format_line: Callable[[int], str]) -> list[Line]:
        return [(self.model.rule_base.names[rule], format_line(rule)) for rule in rules]

    def _build_stems(self, x: Array, heights: Array) -> StemsGlyph:
        heights = heights / max(1.0, heights.max(initial=0))
        is_visible = (heights > 0) & (x == x.clip(*self.extent))
        return StemsGlyph(x[is_visible], heights[is_visible])

    def _trace_softmax(self, limit: int) -> TraceStep:
        """Return the step from the `limit` highest class scores to the predicted class."""
        total = np.exp(list(self.scores.values())).sum()
        divisor = format_term(total) if 0 < total < np.inf else "the total"
        lines = []
        for label in sorted(self.scores, key=lambda label: -self.scores[label])[:limit]:
            score, probability = map(format_term, (self.scores[label], self.probabilities[label]))
            lines.append((f"P({label})", f"exp({score}) / {divisor} = {probability}"))
        ending = ", and the highest wins." if self.output.threshold is None else "."
        return self._trace_decision(f"Softmax turns scores into probabilities{ending}", lines)

    def _trace_decision(self, note: str, lines: list[Line]) -> TraceStep:
        """Return the step whose `lines`, and any threshold, lead to the predicted class."""
        output, decision = self.output, str(self.prediction)
        if output.threshold is not None:
            note += f" It is {output.levels[1]} from the threshold upwards."
            decision += f", since {self._compare_with_threshold()}"
        return TraceStep("Decide", note.strip(), [*lines, (output.name, decision)])

    def _compare_with_threshold(self) -> str:
        label, threshold = self.output.levels[1], self.output.threshold
        assert threshold is not None
        numbers = self.probabilities[label], threshold
        # Unequal numbers get enough digits to differ.
        digits = next((n for n in range(3, 18) if len({f"{x:.{n}g}" for x in numbers}) > 1), 3)
        probability, limit = (format_number(x, digits) for x in numbers)
        relation = "reaches" if self.prediction == label else "is below"
        return f"P({label}) = {probability} {relation} the threshold {limit}"

    def _format_threshold_decision(self) -> str:
        """Word how the threshold decides a covered row; return "" if there is no threshold."""
        if self.output.threshold is None:
            return ""
        return f"{self.output.name} is {self.prediction}, since {self._compare_with_threshold()}"

    @cached_property
    def _extra_digits(self) -> int:
        """Every number in an equation for the output needs the output's extra digits."""
        return count_extra_digits(self.output.range)

    def format_prediction(self) -> str:
        if self.output.levels:
            return str(self.prediction)
        return format_term(self.prediction, self._extra_digits)

    def _format_result_line(self, expression: str, value: float) -> Line:
        """Return the line that equates `expression`, whose value is `value`, to the prediction."""
        output, prediction = self.output, self.format_prediction()
        if output.clamp and not output.range[0] <= value <= output.range[1]:
            unclamped = format_term(value, self._extra_digits)
            return output.name, f"{expression} = {unclamped}, clamped to {prediction}"
        return output.name, format_equation(expression, prediction)
