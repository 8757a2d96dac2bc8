"""Formats rules for FCL and FLL."""

from collections.abc import Mapping
from typing import Any

from ...core.number_format import format_number
from ...core.rules import And, Is, Junction, Not, Rule
from .export import ExportContext
from .rule_blocks import HEDGES


class RuleFormatter:
    """Writes fuzzylite's lowercase syntax if `is_fuzzylite`, and otherwise jFuzzyLogic's."""

    def __init__(
        self, context: ExportContext, identifiers: Mapping[str, str], is_fuzzylite: bool
    ) -> None:
        self._context, self._identifiers, self._is_fuzzylite = context, identifiers, is_fuzzylite
        self._format_keyword = str.lower if is_fuzzylite else str.upper

    def format_rule(self, rule: Rule) -> str:
        context, keyword = self._context, self._format_keyword
        # fuzzylite applies a consequent's hedge to the firing strength, and has no NOT (...).
        context.check_consequent_hedges(rule, lambda o: self._is_fuzzylite and o.hedged == "firing")
        antecedent = context.push_negations(rule) if self._is_fuzzylite else rule.antecedent
        separator = " and " if self._is_fuzzylite else ", "
        consequents = separator.join(map(self._format_node, rule.consequents))
        text = f"{keyword('if')} {self._format_node(antecedent)} {keyword('then')} {consequents}"
        weight = "" if rule.weight == 1 else keyword(" with ") + format_number(rule.weight)
        return text + weight

    def _format_node(self, node: Any) -> str:
        context, names, keyword = self._context, self._identifiers, self._format_keyword
        operand: Any = node.term if isinstance(node, Not) else node
        verb = keyword("is" if operand is node else "is not")
        if isinstance(operand, Is):
            for hedge in operand.hedges:
                verb += " " + context.find_keyword(HEDGES if self._is_fuzzylite else {}, hedge)
            return f"{names[operand.variable]} {verb} {names[operand.set]}"
        if isinstance(operand, Junction) and not operand.terms:
            if not self._is_fuzzylite:
                context.reject("conditions that are always true")
            return f"{names[context.input_names[0]]} {verb} any"
        if operand is not node:
            return f"{keyword('not')} ({self._format_node(operand)})"
        texts = [
            f"({self._format_node(t)})" if isinstance(t, Junction) else self._format_node(t)
            for t in operand.terms
        ]
        return keyword(" and " if isinstance(node, And) else " or ").join(texts)
