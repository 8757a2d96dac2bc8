"""Reads the rule blocks of FCL and FLL."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.outputs.mamdani import allows_strength_above_one
from ...core.outputs.weighted_mean import WEIGHTED_DEFUZZIFIERS
from ...core.rules import (
    And,
    Consequent,
    Expression,
    Is,
    Not,
    Rule,
    has_modifiers,
    strip_negation,
)
from ...core.system import FuzzySystem
from ..errors import FormatError, locate_errors, quote
from ..parsing.rules import RuleReader
from ..parsing.statement import ENGINE_SYNTAX, Node, Statement
from .builder import Builders, build_system

DUAL_CO_NORMS = {  # the De Morgan dual of each built-in t-norm
    "min": "max",
    "product": "probor",
    "bounded-difference": "bounded-sum",
    "drastic-product": "drastic-sum",
    "einstein-product": "einstein-sum",
    "hamacher-product": "hamacher-sum",
    "nilpotent-min": "nilpotent-max",
}
_DUAL_T_NORMS = {co_norm: t_norm for t_norm, co_norm in DUAL_CO_NORMS.items()}
HEDGES = {"very": "very", "somewhat": "somewhat", "extremely": "indeed", "seldom": "seldom"}


@dataclass
class RuleBlock:
    """The (start, end) offsets of a block's rules, and the operators that it declares."""

    offset: int
    spans: list[tuple[int, int]] = field(default_factory=list)
    operators: dict[str, str] = field(default_factory=dict)
    enabled: bool = True

    @property
    def connectives(self) -> dict[str, str]:
        """The AND and OR operators. An omitted one defaults to the dual of the other."""
        and_ = self.operators.get("and_") or _DUAL_T_NORMS[self.operators.get("or_", "max")]
        return {"and_": and_, "or_": self.operators.get("or_") or DUAL_CO_NORMS[and_]}


class BlockRuleReader(RuleReader):
    """Adds fuzzylite's hedges and ``any``, and case-insensitive names."""

    hedges = HEDGES
    accepts_chains = True
    is_fuzzylite = False

    def __init__(self, inputs: Builders, outputs: Builders) -> None:
        super().__init__(inputs, outputs)
        self.inputs, self.outputs = inputs, outputs
        # Casefolded indexes by id() of the name collection; a scan would take quadratic time.
        self._name_indexes: dict[int, dict[str, list[str]]] = {}

    def resolve_name(
        self, statement: Statement, index: int, valid_names: Collection[str], error_prefix: str
    ) -> str:
        """Accept a name in any letter case, if the match is unique."""
        if id(valid_names) not in self._name_indexes:
            self._name_indexes[id(valid_names)] = defaultdict(list)
            for name in valid_names:
                self._name_indexes[id(valid_names)][name.casefold()].append(name)
        matches = self._name_indexes[id(valid_names)][statement.tokens[index].casefold()]
        if len(matches) == 1:
            return matches[0]
        return super().resolve_name(statement, index, valid_names, error_prefix)

    def read_condition(self, statement: Statement, node: Node, role: str) -> Expression:
        *modifiers, last = statement.tokens[node[2] : node[-1] + 1]
        if role == "input" and last.lower() == "any":
            terms = self.resolve_variable(statement, node[1], role).terms
            if last not in terms and " ".join(modifiers).lower() in ("", "not"):
                return Not(And()) if modifiers else And()
        expression = super().read_condition(statement, node, role)
        if role == "input" and expression.conditions[0].variable in self.outputs:
            return expression.map(self.convert_output_condition)
        return expression

    def convert_output_condition(self, condition: Is) -> Is:
        """Return what a `condition` on an output means. By default it reads the crisp value."""
        return condition


class FuzzyliteRuleReader(BlockRuleReader):
    is_fuzzylite = True

    def convert_output_condition(self, condition: Is) -> Is:
        self.outputs[condition.variable].options["read_as"] = "activation"
        return condition


def find_capped_rules(system: FuzzySystem) -> list[str]:
    """Return the rules whose weight above 1 takes an operator outside its domain of [0, 1]."""

    def is_capped(consequent: Consequent) -> bool:
        output = system.outputs[strip_negation(consequent).variable]
        is_hedged = output.hedged == "firing" and has_modifiers(consequent)
        return is_hedged or (output.kind == "mamdani" and not allows_strength_above_one(output))

    return [r.name for r in system.rules if r.weight > 1 and any(map(is_capped, r.consequents))]


def read_rule_blocks(
    text: str, reader: BlockRuleReader, blocks: Sequence[RuleBlock], name: str
) -> FuzzySystem:
    """Parse the rules of `blocks`, and build a system from them and the variables of `reader`."""
    inputs, outputs = reader.inputs, reader.outputs
    if not inputs or not outputs:
        raise FormatError(f"The file declares no {'output' if inputs else 'input'} variable.")
    for output in outputs.values():
        if output.name in inputs:
            raise FormatError(f"Duplicate variable {quote(output.name)}.", output.offset)
    defaults: dict[str, Any] = blocks[0].connectives if blocks else {}
    rules: list[Rule] = []
    for block in blocks:
        overrides = dict(block.connectives.items() - defaults.items())
        first_index = len(rules)
        for index, (start, end) in enumerate(block.spans, first_index + 1):
            statement = Statement(text, start, end, ENGINE_SYNTAX, "rule")
            rules.append(
                reader.read_rule(statement, f"R{index}", enabled=block.enabled, **overrides)
            )
        output_names = {s.variable for rule in rules[first_index:] for s in rule.subjects}
        for output in (outputs[output_name] for output_name in sorted(output_names)):
            with locate_errors(block.offset):
                if output.options.get("defuzzifier") not in WEIGHTED_DEFUZZIFIERS:
                    output.set_option("implication", block.operators.get("implication", "min"))
                if "aggregation" in block.operators:
                    output.set_option("aggregation", block.operators["aggregation"])
    offsets = [start for block in blocks for start, _ in block.spans]
    system = build_system(
        inputs.values(),
        outputs.values(),
        rules,
        offsets,
        reader.is_fuzzylite,
        name=name,
        **defaults,
    )
    if capped_rules := find_capped_rules(system):
        cause = (
            "A weight above 1 requires a consequent without hedges, and the minimum as implication "
            "or the product with aggregation by maximum, sum or bounded sum."
        )
        raise FormatError(cause, offsets[system.rule_index(capped_rules[0])])
    return system
