"""Vote outputs: each rule votes for a class with its weighted firing strength."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, rank_descending
from ..inference.context import InferenceContext
from ..inference.type_reduction import compute_midpoints
from ..operators import GroupReducer
from ..rules import Not, Otherwise, format_set_label, get_set_reference
from ..storage.rule_base import RuleBase
from .base import OutputModel
from .calibration import Calibration
from .equations import TIMES, format_equation, format_operand, format_operation, format_term
from .explanation import OutputExplanation
from .output import Output
from .result import Attribution, OutputResult, normalize_columns
from .trace import MAX_TRACED_ITEMS, BarGlyph, RuleTrace, Series, TraceStep


class VoteExplanation(OutputExplanation):
    model: "VoteModel"
    class_contributions: Array
    caption = "Vote"

    def __init__(self, model: OutputModel, firing: Array, encoded: Array) -> None:
        super().__init__(model, firing, encoded)
        agrees = self.class_contributions[:, self._result.values[0]] > 0
        self.winner = next((rule for rule in self.ranking if agrees[rule]), None)
        self.runner_up = next((rule for rule in self.ranking if not agrees[rule]), None)

    def value(self, rule: int) -> Any:
        index = self.class_contributions[rule].argmax()
        return self.output.levels[index] if self.shares[rule] else None

    def format_sentence(self, format_reason: Callable[[int], str]) -> str:
        names, votes = self.model.rule_base.names, self.contributions
        if decision := self._format_threshold_decision():  # the class may have no vote at all
            reasons = [
                f"for {self.value(rule)} because {format_reason(rule)} "
                f"({names[rule]}, strength {votes[rule]:.3g})"
                for rule in (self.winner, self.runner_up)
                if rule is not None
            ]
            return f"{decision}. Votes: {'; '.join(reasons)}."
        assert self.winner is not None
        rival = "no rule disagrees"
        if (other := self.runner_up) is not None:
            rival = f"next is {self.value(other)} ({names[other]}, {votes[other]:.3g})"
        return (
            f"{self.output.name} is {self.prediction} because {format_reason(self.winner)} "
            f"({names[self.winner]}, strength {votes[self.winner]:.3g}); {rival}."
        )

    def trace_steps(self, rules: list[int]) -> Iterator[TraceStep]:
        output, votes = self.output, self.model.compute_votes(self._firing)[:, 0]
        terms_by_class: dict[Any, list[str]] = {}
        for entry in rank_descending(votes)[: np.count_nonzero(votes)]:
            label = output.levels[self.model.entry_classes[entry]]
            terms_by_class.setdefault(label, []).append(format_term(votes[entry]))
        lines = []
        for label, terms in list(terms_by_class.items())[:MAX_TRACED_ITEMS]:
            operation = format_operation(output.aggregation, terms)
            lines.append((str(label), format_equation(operation, format_term(self.scores[label]))))
        method = "takes its strongest vote" if output.aggregation == "max" else "adds its votes"
        type2_note = " A vote is the middle of its interval." * self.model.context.is_type2
        yield TraceStep("Vote", f"Each class {method}.{type2_note}", lines)
        if output.calibration:
            yield self._trace_calibration(output.calibration)
        if output.threshold is None:
            yield self._trace_decision("The highest score wins.", [])
        elif output.calibration:
            yield self._trace_decision("", [])
        else:
            label, total = output.levels[1], sum(self.scores.values())
            share = f"{format_term(self.scores[label])} / {format_term(total)}"
            line = f"P({label})", format_equation(share, format_term(self.probabilities[label]))
            yield self._trace_decision("A probability is a class's share of the scores.", [line])

    def _trace_calibration(self, calibration: Calibration) -> TraceStep:
        votes, levels = self.model.compute_votes(self._firing), self.output.levels
        max_votes, sums = (self.model.aggregate_votes(votes, name)[:, 0] for name in ("max", "sum"))
        probabilities, lines = np.array(list(self.probabilities.values())), []
        for k in rank_descending(probabilities)[:MAX_TRACED_ITEMS]:
            terms = (calibration.max_slopes[k], max_votes[k]), (calibration.sum_slopes[k], sums[k])
            products = [format_operand(slope) + TIMES + format_term(x) for slope, x in terms]
            logit = " + ".join([format_term(calibration.intercepts[k]), *products])
            line = f"exp({logit}) / the total = {format_term(probabilities[k])}"
            lines.append((f"P({levels[k]})", line))
        note = "Probabilities are a fitted function of each class's strongest vote and vote sum."
        stale_note = " It is stale: the rules changed after it was fitted." * calibration.stale
        return TraceStep("Calibrate", note + stale_note, lines)

    def trace_rule(self, rule: int) -> RuleTrace:
        entries, names = self.get_entries(rule), list(self.output.sets)
        bars = [
            BarGlyph(0, bound, Series("class", names.index(get_set_reference(consequent).set)))
            for consequent, strength in entries
            for bound in strength[0, :, 0]
        ]
        label = ", ".join(format_set_label(consequent) for consequent, _ in entries)
        return RuleTrace(bars, label, tuple(entries[-1][1][0, [0, -1], 0]))

    @property
    def method(self) -> str:
        return "wins the vote" if self.output.threshold is None else super().method

    @property
    def class_results(self) -> dict[Any, float]:
        return self.scores if self.output.threshold is None else self.probabilities


class VoteModel(OutputModel, kind="vote", has_levels=True):
    """A class's score is the maximum or the sum of its votes."""

    explanation_class = VoteExplanation
    options = {"aggregation": ("max", "sum"), "calibration": (), "threshold": ()}
    option_labels = {"aggregation": "Votes"}
    refit_target = "weights"
    accepts_otherwise = True

    def __init__(self, output: Output, rule_base: RuleBase, context: InferenceContext) -> None:
        super().__init__(output, rule_base, context)
        indices = {name: index for index, name in enumerate(output.sets)}
        self.entry_classes = [indices[get_set_reference(c).set] for c in self.consequents]
        self._entries_by_class: dict[int, list[int]] = {}
        for entry, index in enumerate(self.entry_classes):
            self._entries_by_class.setdefault(index, []).append(entry)
        self._reducer = GroupReducer(list(self._entries_by_class.values()))

    @property
    def is_always_covered(self) -> bool:
        active_rules = self.rules[self.weights[:, 0] > 0]
        return any(isinstance(self.rule_base.rules[i].antecedent, Otherwise) for i in active_rules)

    def compute_votes(self, firing: Array) -> Array:
        """Return the (entries, rows) votes."""
        return compute_midpoints(self.compute_strengths(firing), self.context.alphas)

    def aggregate_votes(
        self, votes: Array, aggregation: str, weights: Array | None = None
    ) -> Array:
        """Reduce (entries, rows) `votes` times any `weights` to (classes, rows) scores."""
        ufunc = np.maximum if aggregation == "max" else np.add
        scores = np.zeros((len(self.output.levels), votes.shape[1]))
        scores[list(self._entries_by_class)] = self._reducer.reduce(ufunc, votes, weights)
        return scores

    def evaluate(self, firing: Array, encoded: Array) -> OutputResult:
        aggregation, calibration = self.output.aggregation, self.output.calibration
        if self.context.is_type2 or self._hedged_entries or not self._is_weighted:
            votes, weights = self.compute_votes(firing), None
        else:
            votes, weights = self.select_entries(firing)[0, 0], self.weights
        scores = self.aggregate_votes(votes, aggregation, weights)
        features = (
            (scores if name == aggregation else self.aggregate_votes(votes, name, weights)).T
            for name in ("max", "sum")
        )
        logits = calibration.compute_logits(*features) if calibration else None
        return self.build_class_result(scores, scores.max(axis=0) > 0, logits)

    def attribute(self, firing: Array, encoded: Array) -> Attribution:
        votes = self.compute_votes(firing)
        contributions = np.zeros((len(votes), len(self.output.levels), len(encoded)))
        for index, entries in self._entries_by_class.items():
            counted = votes[entries]
            if self.output.aggregation == "max":
                counted *= counted.argmax(axis=0) == np.arange(len(entries))[:, None]
            contributions[entries, index] = counted
        shares = normalize_columns(contributions.sum(axis=1))
        return self.sum_by_rule(self.evaluate(firing, encoded), shares, contributions)

    @classmethod
    def compute_class_masses(cls, scores: Array) -> Array:
        return scores.copy(order="K")

    @cached_property
    def rule_classes(self) -> Array:
        indices = np.arange(len(self.output.levels))
        mask = np.zeros((self.rule_count, len(indices)), dtype=bool)
        for entry, consequent in enumerate(self.consequents):
            is_negated = isinstance(consequent, Not)
            mask[self.rules[entry]] = (indices == self.entry_classes[entry]) != is_negated
        return mask
