"""`OutputModel`: everything that depends on the kind of an output."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

import numpy as np

from ..arrays import Array, find_first_maxima
from ..checks import format_list
from ..inference.context import InferenceContext
from ..rules import Consequent, Equals, Points, apply_modifiers, has_modifiers, strip_negation
from ..storage.rule_base import RuleBase
from .explanation import OutputExplanation
from .output import OUTPUT_MODELS, Output
from .result import Attribution, OutputResult

#: What a similar system stored for the same block of rows. A key starts with the output's name.
Memo = dict[tuple[Any, ...], Any]


class OutputModel:
    """Computes one output from the firing of a system's rules.

    Class members describe the kind, and an instance is bound to one system. A subclass that passes
    ``kind=`` in its class statement is registered for outputs with or without levels.

    Methods take `firing` as `FuzzySystem.fire` returns it, and the `encoded` rows. An *entry* is
    one consequent of one rule: `consequents`, `rules` and `weights` have one item per entry.
    """

    explanation_class: ClassVar[type[OutputExplanation]]
    #: The options of `Output` that apply, each with its valid values if those are enumerable.
    options: ClassVar[Mapping[str, Collection[str]]] = {}
    #: The options that views offer, each with its label.
    option_labels: ClassVar[Mapping[str, str]] = {}
    #: What a refit with fixed antecedents changes: "weights", "consequents", "points" or None.
    refit_target: ClassVar[str | None] = None
    requires_monotonic_sets: ClassVar[bool] = False
    accepts_otherwise: ClassVar[bool] = False
    #: Whether a rule's consequent means something only relative to the other rules.
    has_relative_rules: ClassVar[bool] = False
    #: The class of the consequents that hold numbers, if the kind takes any.
    formula_class: ClassVar[type[Equals]] = Equals

    def __init_subclass__(cls, kind: str = "", has_levels: bool = False) -> None:
        if kind:
            OUTPUT_MODELS[kind, has_levels] = cls

    def __init__(self, output: Output, rule_base: RuleBase, context: InferenceContext) -> None:
        self.output, self.rule_base, self.context = output, rule_base, context
        self.rule_count = len(rule_base.rules)
        rules, self.consequents = rule_base.get_consequents(output.name)
        self._set_entry_rules(rules)
        self._hedged_entries = [
            (entry, consequent)
            for entry, consequent in enumerate(self.consequents)
            if output.hedged == "firing" and has_modifiers(consequent)
        ]

    def _set_entry_rules(self, rules: Array) -> None:
        self.rules = rules
        self.weights = (self.rule_base.weights * self.rule_base.enabled)[rules, None]
        self._has_entry_per_rule = np.array_equal(rules, np.arange(self.rule_count))
        self._is_weighted = bool((self.weights != 1).any())

    # Validation

    @classmethod
    def get_default_defuzzifier(cls) -> str:
        return next(iter(cls.options.get("defuzzifier", ())), "")

    @classmethod
    def check_options(cls, output: Output) -> None:
        """Raise ValueError if `output` has an option outside `options` that this kind rejects."""

    @classmethod
    def check_sets(cls, output: Output) -> None:
        """Raise ValueError if `output` has a set that a consequent of this kind cannot name."""

    @classmethod
    def check_consequent(cls, output: Output, consequent: Consequent) -> None:
        """Raise ValueError unless `consequent` suits this kind. By default it must name a set."""
        if isinstance(strip_negation(consequent), Equals):
            kind = "additive" if isinstance(consequent, Points) else "sugeno"
            raise ValueError(
                f"{output.title} takes one of its sets, not a formula or points. For this "
                f"consequent, its kind must be {kind}."
            )
        if output.hedged == "set" and has_modifiers(consequent):
            raise ValueError(f"{output.title} cannot take NOT or a hedge in a consequent.")

    @staticmethod
    def _check_label(output: Output, label: Any) -> None:
        if label not in (output.levels or [None]):
            expected = (
                f"a class out of {format_list(output.levels)}" if output.levels else "no class"
            )
            raise ValueError(f"{output.title} takes {expected} with a formula; got {label!r}.")

    @classmethod
    def check_context(cls, output: Output, context: InferenceContext) -> None:
        """Raise ValueError if `output` does not work with the rest of its system."""

    @classmethod
    def accepts_log_firing(cls, output: Output) -> bool:
        """Return whether the result depends only on ratios of firing strengths."""
        return False

    # New rules

    @classmethod
    def get_default_consequents(cls, output: Output) -> list[Consequent]:
        """Return the consequents that a new rule starts with."""
        return [output[name] for name in list(output.terms)[:1]]

    @classmethod
    def get_consequent_candidates(cls, output: Output, value: Any) -> list[Consequent]:
        """Return the consequents among which one comes closest to a number or a level."""
        return [output[value]] if output.levels else [output[name] for name in output.sets]

    # Inference

    def evaluate(self, firing: Array, encoded: Array) -> OutputResult:
        raise NotImplementedError

    def reevaluate(self, firing: Array, encoded: Array, memo: Memo) -> OutputResult:
        """Return `evaluate`'s result. A kind may reuse and replace its output's entry in `memo`.

        The entry must not share memory with `firing`, which later edits overwrite.
        """
        return self.evaluate(firing, encoded)

    def attribute(self, firing: Array, encoded: Array) -> Attribution:
        """Evaluate the rows, and split each result among the rules."""
        raise NotImplementedError

    def explain(self, firing: Array, encoded: Array) -> OutputExplanation:
        return self.explanation_class(self, firing, encoded)

    @property
    def ranks_by_contribution(self) -> bool:
        """Whether a rule's importance to a number is its absolute contribution, not its share."""
        return False

    @property
    def has_interval(self) -> bool:
        """Whether `compute_interval` is defined for this output."""
        return False

    def compute_interval(self, firing: Array, encoded: Array) -> Array:
        """Return the (rows, 2) minimum and maximum prediction that the firing intervals allow."""
        raise NotImplementedError

    @classmethod
    def compute_class_masses(cls, scores: Array) -> Array:
        """Return a new (rows, classes) array that is proportional to the class probabilities."""
        return np.exp(scores - scores.max(axis=1, keepdims=True))

    @property
    def rule_classes(self) -> Array | None:
        """A (rules, classes) mask of the classes that each rule predicts, if rules name classes."""
        return None

    @property
    def is_always_covered(self) -> bool:
        """Whether the output has a value even where no condition is met."""
        return False

    @property
    def intercept_terms(self) -> list[Points]:
        """The intercept of each score, if the rules add points to any."""
        return []

    def format_score_name(self, label: Any) -> str:
        """Name what a formula or points compute: the output, or the score of the class `label`."""
        if label is None:
            return self.output.name
        return f"{self._score_noun} of {label if isinstance(label, str) else f'class {label}'}"

    @property
    def _score_noun(self) -> str:
        return "score"

    @property
    def constants(self) -> dict[int, float]:
        """By rule index, the constant that the output takes where only that rule fires."""
        return {}

    @property
    def empty_sets(self) -> list[str]:
        """The consequent sets that have no effect, since they have no area within the range."""
        return []

    @property
    def cost(self) -> int:
        """The array elements that one row computes per bound, besides one for each rule."""
        return 0

    @property
    def batch_cost(self) -> int:
        """Like `cost`, for `evaluate` on many rows, which may look results up in tables."""
        return self.cost

    # Helpers for subclasses

    def select_entries(self, firing: Array) -> Array:
        return firing if self._has_entry_per_rule else firing[:, :, self.rules]

    def compute_strengths(self, firing: Array) -> Array:
        """Return each entry's firing strength times its rule's weight."""
        strengths = self.select_entries(firing)
        if self._is_weighted or self._hedged_entries:
            strengths = strengths * self.weights
        for entry, consequent in self._hedged_entries:
            strength = strengths[:, :, entry]
            # A rule that does not fire has no effect, even with NOT.
            strengths[:, :, entry] = apply_modifiers(strength, consequent) * (strength[:, -1:] > 0)
        return strengths

    def sum_by_rule(self, result: OutputResult, shares: Array, contributions: Array) -> Attribution:
        """Build an attribution from the `shares` and `contributions` of the entries."""

        def sum_entries(values: Array) -> Array:
            if self._has_entry_per_rule:
                return values + 0.0  # never -0
            totals = np.zeros((self.rule_count, *values.shape[1:]))
            np.add.at(totals, self.rules, values)
            return totals

        return Attribution(result, sum_entries(shares), sum_entries(contributions))

    def build_numeric_result(self, values: Array, covered: Array) -> OutputResult:
        if np.count_nonzero(covered) < len(covered):
            default = self.output.default
            values = np.where(covered, values, np.nan if default is None else default)
        if self.output.clamp:
            values = values.clip(*self.output.range)
        return OutputResult(self.output, values, covered)

    def build_class_result(
        self, scores: Array, covered: Array, logits: Array | None = None
    ) -> OutputResult:
        """Predict by the output's threshold, or else the first highest of the `scores`.

        `scores` are (classes, rows), and any calibrated `logits` are (rows, classes).
        """
        output = self.output
        result = OutputResult(output, find_first_maxima(scores), covered, scores.T, logits)
        if output.threshold is not None:
            result.values[:] = result.probabilities[:, 1] >= output.threshold
        default = output.default
        result.values[~covered] = -1 if default is None else output.levels.index(default)
        return result
