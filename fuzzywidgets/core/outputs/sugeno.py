"""Sugeno (TSK) outputs: a weighted mean of affine functions of the inputs."""

from functools import cached_property, reduce
from typing import Any

import numpy as np

from ..arrays import Array, has_nan
from ..inference.context import InferenceContext
from ..inference.shape_batch import to_indexer
from ..inference.type_reduction import REDUCTIONS
from ..membership import Singleton
from ..number_format import count_extra_digits, format_value
from ..operators import AGGREGATIONS
from ..rules import Affine, Consequent, Equals, Points, get_set_reference, strip_negation
from ..storage.rule_base import RuleBase
from ..variables import Variable
from .equations import MAX_TERMS, MINUS, TIMES, format_equation, format_operand, format_term
from .output import Output
from .trace import RuleTrace, Series, StemGlyph
from .weighted_mean import WEIGHTED_DEFUZZIFIERS, WeightedMeanExplanation, WeightedMeanModel

# LogTSK divides by |log firing|, which is 0 at a rule's centre. Training uses the same floor.
LOG_FIRING_FLOOR = 1e-6


def rescale_log_firing(logs: Array, context: InferenceContext) -> Array:
    """Return the logarithms of the unnormalized shares, for the log firing strengths `logs`."""
    if context.normalization == "log":
        return -np.log(np.maximum(-logs, LOG_FIRING_FLOOR))
    return logs / context.softmax_divisor if context.rescales_log_firing else logs


class SugenoExplanation(WeightedMeanExplanation):
    model: "SugenoModel"
    caption = "Value"
    _value_note = "Each rule's formula."

    def compute_input_effects(self) -> Array:
        model = self.model
        slopes = np.tensordot(self.shares[model.rules], model.coefficients[:, :, 1:], 1)
        offsets = self._encoded[0] - model.rule_base.origin
        return np.nan_to_num(self._class_weights @ slopes * offsets)

    def _format_rule_value(self, rule: int) -> str:
        value, rule_base = format_term(self.value(rule), self._extra_digits), self.model.rule_base
        entries = np.flatnonzero(self.model.rules == rule)
        if len(entries) > 1:
            return f"the mean of its {len(entries)} formulas = {value}"
        constant, *slopes = self.model.coefficients[entries[0], 0].tolist()
        used = np.flatnonzero(slopes)
        shown = used if len(used) <= MAX_TERMS else used[:3]
        extra = count_extra_digits(self.output.range, *rule_base.ranges[shown])
        text = format_term(constant, extra)
        for index in shown:
            slope, x = slopes[index], self._encoded[0, index]
            term = format_term(abs(slope), extra) + TIMES + format_operand(x, extra)
            text += f" {MINUS if slope < 0 else '+'} {term}"
        if len(shown) < len(used):
            text += f" + {len(used) - len(shown):,} more"
        return format_equation(text, value)

    @cached_property
    def extent(self) -> tuple[float, float]:
        values = [self.value(rule) for rule in self.ranking if self.shares[rule] > 0.01]
        return self._get_extent(values, margin=0.03)

    def trace_rule(self, rule: int) -> RuleTrace:
        share, value = self.shares[rule], self.value(rule)
        if value is None:
            return RuleTrace([], "no share")
        is_visible = self.extent[0] <= value <= self.extent[1]
        glyphs = [StemGlyph(value, min(share, 1), Series("output"))] if is_visible else []
        return RuleTrace(glyphs, self.text(value), (share, share), "" if self._is_sum else "share")


class SugenoModel(WeightedMeanModel, kind="sugeno"):
    """`coefficients` are (entries, 1 or classes, inputs + 1), with the constant first."""

    explanation_class = SugenoExplanation
    options = {
        "defuzzifier": WEIGHTED_DEFUZZIFIERS,
        "reduction": REDUCTIONS,
        "functions": (),
        "accumulation": AGGREGATIONS,
    }
    option_labels = {"defuzzifier": "Defuzzifier", "reduction": "Type reduction"}
    refit_target = "consequents"

    def __init__(self, output: Output, rule_base: RuleBase, context: InferenceContext) -> None:
        super().__init__(output, rule_base, context)
        stored = rule_base.coefficients
        self.coefficients = self._gather_coefficients() if stored is None else stored
        by_class = self.coefficients.transpose(1, 0, 2)
        self._constants = by_class[:, :, :1]
        self._slopes = by_class[:, :, 1:].reshape(-1, len(context.inputs))
        self._used_inputs = np.flatnonzero(self._slopes.any(axis=0))
        self._used_columns = to_indexer(self._used_inputs.tolist() or [0])

    @classmethod
    def check_sets(cls, output: Output) -> None:
        for name, fuzzy_set in output.sets.items():
            if not (output.levels or isinstance(fuzzy_set, Singleton)):
                raise ValueError(f"{output.title} takes only singletons, and {name!r} is not one.")

    @classmethod
    def check_consequent(cls, output: Output, consequent: Consequent) -> None:
        inner = strip_negation(consequent)
        if isinstance(inner, Points):
            raise ValueError(f"{output.title} takes a value ('='), not points ('+=').")
        if isinstance(inner, Equals):
            cls._check_label(output, inner.label)
        elif output.levels:
            raise ValueError(f"{output.title} takes a score for each class, not a set.")
        else:
            super().check_consequent(output, consequent)

    @classmethod
    def check_context(cls, output: Output, context: InferenceContext) -> None:
        if output.accumulation != "sum" and context.is_type2:
            raise ValueError(
                f"With type-2 sets, the accumulation of {output.name!r} must be 'sum'; "
                f"got {output.accumulation!r}."
            )

    @classmethod
    def accepts_log_firing(cls, output: Output) -> bool:
        options = output.defuzzifier, output.hedged, output.accumulation
        return options == ("weighted-average", "set", "sum")

    @classmethod
    def get_default_consequents(cls, output: Output) -> list[Consequent]:
        names = (
            name for name, term in output.terms.items() if isinstance(term, Singleton | Affine)
        )
        return [next((output[name] for name in names), output.equals(0.0))]

    @classmethod
    def get_consequent_candidates(cls, output: Output, value: Any) -> list[Consequent]:
        return [output.equals(float(format_value(value, output.range)))]

    @property
    def constants(self) -> dict[int, float]:
        if self.output.levels or self.output.defuzzifier == "weighted-sum":
            return {}
        entries = np.flatnonzero(~self.coefficients[:, 0, 1:].any(axis=1))
        return {int(self.rules[e]): float(self.coefficients[e, 0, 0]) for e in entries}

    def _get_function(self, consequent: Consequent) -> Affine:
        if isinstance(consequent, Equals):
            return consequent.function
        term = self.output.terms[get_set_reference(consequent).set]
        return Affine(term.value) if isinstance(term, Singleton) else term

    def _gather_coefficients(self) -> Array:
        levels, indices = self.output.levels, self.context.schema.indices
        entries = np.arange(len(self.rules))
        if levels:  # a rule's scores for all classes form one entry
            rules, entries = np.unique(self.rules, return_inverse=True)
            self._set_entry_rules(rules)
        coefficients = np.zeros((len(self.rules), len(levels) or 1, len(indices) + 1))
        for entry, consequent in zip(entries, self.consequents, strict=True):
            k = levels.index(consequent.label) if levels and isinstance(consequent, Equals) else 0
            function = self._get_function(consequent)
            columns = [0, *(indices[name] + 1 for name in function.coefficients)]
            coefficients[entry, k, columns] = [function.constant, *function.coefficients.values()]
        return coefficients

    def compute_terms(self, firing: Array, encoded: Array) -> tuple[Array, Array]:
        values, is_defined = self._compute_values(encoded)
        return self._compute_relative_strengths(firing, is_defined), values

    @cached_property
    def _blend_matrix(self) -> Array:
        """A row of ones for the total strength, then each class's constants and used slopes."""
        used = self.coefficients[:, :, [0, *self._used_inputs + 1]]
        return np.vstack([np.ones(len(used)), used.reshape(len(used), -1).T])

    def compute_means(self, firing: Array, encoded: Array) -> tuple[Array, Array]:
        if len(firing) > 1 or len(self.rules) < encoded.shape[1] or has_nan(encoded):
            return super().compute_means(firing, encoded)
        # With more rules than inputs, blending the coefficients first takes fewer operations.
        if self.context.logarithmic or self._hedged_entries or self.accumulated_entries:
            matrix, bounds = self._blend_matrix, self._compute_relative_strengths(firing)[0]
        else:  # weighting the matrix saves a pass over the rows
            matrix, bounds = self._blend_matrix * self.weights.T, self.select_entries(firing)[0]
        blend = matrix @ bounds[0] if len(bounds) == 1 else (matrix / 2 @ bounds).sum(axis=0)
        formulas = blend[1:].reshape(len(self._constants), len(self._used_inputs) + 1, len(encoded))
        total, means = blend[0], formulas[:, 0]
        if len(self._used_inputs):
            means += np.einsum("kdn,dn->kn", formulas[:, 1:], encoded.T[self._used_columns])
        return means if self.output.defuzzifier == "weighted-sum" else means / total, total > 0

    @cached_property
    def accumulated_entries(self) -> list[list[int]]:
        """The groups of entries with equal formulas. Empty if `accumulation` is a sum."""
        if self.output.accumulation == "sum":
            return []
        groups: dict[tuple[float, ...], list[int]] = {}
        for entry, formula in enumerate(self.coefficients[:, 0].tolist()):
            groups.setdefault(tuple(formula), []).append(entry)
        return list(groups.values())

    def _accumulate_strengths(self, strengths: Array) -> Array:
        """Scale each group's `strengths` so that their sum is the group's accumulated strength."""
        if not self.accumulated_entries:
            return strengths
        norm, scaled = AGGREGATIONS[self.output.accumulation], np.empty_like(strengths)
        for entries in self.accumulated_entries:
            members = strengths[0, 0, entries]
            total, accumulated = members.sum(axis=0), reduce(norm, members, 0 * members[0])
            scaled[0, 0, entries] = members / np.where(total > 0, total, 1) * accumulated
        return scaled

    def _compute_relative_strengths(self, firing: Array, is_defined: Array | None = None) -> Array:
        context = self.context
        if not context.logarithmic:
            strengths = self._accumulate_strengths(self.compute_strengths(firing))
            return strengths if is_defined is None else strengths * is_defined
        logs = rescale_log_firing(self.select_entries(firing), context)
        if self._is_weighted:
            logs = logs + np.log(self.weights)
        if is_defined is not None:
            logs = logs + np.log(is_defined)
        # Only ratios matter, so the strongest rule is scaled to 1, which prevents underflow.
        logs = logs - logs.max(axis=(1, 2), keepdims=True, initial=-np.finfo(float).max)
        return np.exp(logs, out=logs)

    def _compute_values(self, encoded: Array) -> tuple[Array, Array | None]:
        """Return each entry's values and, if inputs are missing, where those are defined."""
        if not len(self._used_inputs):
            return self._constants, None
        shape = *self._constants.shape[:2], len(encoded)
        values, is_defined = self._slopes @ encoded.T, None
        if has_nan(values[0]):  # one missing input makes every value of its row NaN
            missing = np.isnan(encoded)
            values = self._slopes @ np.where(missing, 0.0, encoded).T
            is_defined = (np.abs(self._slopes) @ missing.T == 0).reshape(shape).all(axis=0)
        values = values.reshape(shape)
        values += self._constants
        return values, is_defined


def convert_to_sugeno(variable: Variable) -> Output:
    """Return `variable` as a Sugeno output. One that is a Sugeno output keeps its options."""
    if isinstance(variable, Output) and variable.kind == "sugeno":
        return variable
    return Output.of(variable, kind="sugeno", defuzzifier="")
