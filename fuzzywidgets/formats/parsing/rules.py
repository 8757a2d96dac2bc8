"""Reads IF ... THEN rules for the text format, FCL and FLL."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ...core.checks import suggest_name
from ...core.operators import HEDGES
from ...core.outputs.output import Output
from ...core.rules import And, Equals, Expression, Is, Not, Or, Otherwise, Rule
from ...core.system import FuzzySystem
from ...core.validation import check_rule
from ...core.variables import MISSING, Variable
from ..errors import describe_unknown, locate_errors, quote
from .hints import COMPARISON_HINT, is_comparison, is_negation
from .statement import Node, Statement
from .values import VOCABULARY_CUTOFF, read_affine, read_number, read_settings

_SETTING_TYPES = {"weight": float, "enabled": bool, "and_": str, "or_": str}


class RuleReader:
    """Builds rules from statements, and reports unknown names at their location.

    `inputs` and `outputs` map names to objects with a `terms` attribute. A `role` parameter is
    "input" in an antecedent and "output" in a consequent.
    """

    hedges: Mapping[str, str] = {name: name for name in HEDGES}
    accepts_missing = False  # whether "x IS missing" is a built-in condition
    accepts_chains = False  # whether a condition or a formula may name an output

    def __init__(self, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> None:
        operands = {**inputs, **outputs} if self.accepts_chains else inputs
        self.variables = {"input": operands, "output": outputs}
        self._conditions: dict[tuple[str, ...], Expression] = {}  # by role and tokens

    def read_rule(self, statement: Statement, name: str = "", **settings: Any) -> Rule:
        _, label, antecedent, consequents, with_clause = statement.tree
        with locate_errors(statement.start):
            if with_clause:
                settings |= read_settings(statement, with_clause, _SETTING_TYPES, "weight")
            return Rule(
                self.read_expression(statement, antecedent),
                [self.read_consequent(statement, node) for node in consequents[1:]],
                name=name if label is None else statement.get_name(label),
                **settings,
            )

    def read_expression(self, statement: Statement, node: Node) -> Expression:
        if isinstance(node, int):
            if (token := statement.tokens[node]).lower() != "true":
                hint = f" {COMPARISON_HINT}" if is_comparison(token) else ""
                raise statement.make_error(f"Expected IS after {quote(token)}.{hint}", node)
            return And()
        if node[0] == "otherwise":
            return Otherwise()
        if node[0] == "is":
            return self._get_condition(statement, node, "input")
        if node[0] == "negation":
            return Not(self.read_expression(statement, node[2]))
        operands = [self.read_expression(statement, child) for child in node[1:]]
        return And(*operands) if node[0] == "conjunction" else Or(*operands)

    def read_consequent(self, statement: Statement, node: Node) -> Any:
        if node[0] == "is":
            return self._get_condition(statement, node, "output")
        output, label = self.resolve_variable(statement, node[1], "output"), None
        if node[2] is not None:
            classes = dict(zip(output.sets, output.levels, strict=False))
            label = classes[self.resolve_name(statement, node[2], classes, "There is no class")]
        if node[0] == "points":
            sign = -1 if statement.tokens[node[3]] == "-" else 1
            return output.adds(sign * read_number(statement, node[4]) + 0.0, label)
        return Equals(output.name, read_affine(statement, node[3], self.variables["input"]), label)

    def _get_condition(self, statement: Statement, node: Node, role: str) -> Expression:
        """Read each distinct condition once, since rules repeat a few of them many times."""
        key = role, *statement.tokens[node[1] : node[-1] + 1]
        if key not in self._conditions:
            self._conditions[key] = self.read_condition(statement, node, role)
        return self._conditions[key]

    def read_condition(self, statement: Statement, node: Node, role: str) -> Expression:
        """Read ``variable IS [NOT] [hedges] set``."""
        variable = self.resolve_variable(statement, node[1], role)
        terms, modifiers = variable.terms, node[2:-1]
        if self.accepts_missing and role == "input":
            terms = dict.fromkeys([*terms, MISSING])
        is_negated = bool(modifiers) and statement.tokens[modifiers[0]].lower() == "not"
        hedges = [self._read_hedge(statement, i, terms, role) for i in modifiers[is_negated:]]
        name = self.resolve_name(statement, node[-1], terms, f"{quote(variable.name)} has no set")
        condition = Is(variable.name, name, tuple(hedges))
        return Not(condition) if is_negated else condition

    def _read_hedge(
        self, statement: Statement, index: int, terms: Collection[str], role: str
    ) -> str:
        token = statement.tokens[index].lower()
        if token in self.hedges:
            return self.hedges[token]
        if token == "not":
            raise statement.make_error("NOT must directly follow IS.", index)
        if statement.get_name(index) in terms:
            expected = "AND, OR or THEN" if role == "input" else "AND, WITH or the end of the line"
            raise statement.make_error(f"Expected {expected}.", index + 1)
        if is_comparison(token):
            raise statement.make_error(COMPARISON_HINT, index)
        hint = suggest_name(token, self.hedges, VOCABULARY_CUTOFF)
        hint = "Did you mean NOT?" if is_negation(token) else hint
        raise statement.make_error(f"Unknown hedge {quote(token)}. {hint}", index)

    def resolve_variable(self, statement: Statement, index: int, role: str) -> Any:
        name, variables = statement.get_name(index), self.variables[role]
        other_role, side = ("output", "before") if role == "input" else ("input", "after")
        if name not in variables and name in self.variables[other_role]:
            cause = f"{quote(name)} is an {other_role}; only {role}s are allowed {side} THEN."
            raise statement.make_error(cause, index)
        return variables[self.resolve_name(statement, index, variables, f"There is no {role}")]

    def resolve_name(
        self, statement: Statement, index: int, valid_names: Collection[str], error_prefix: str
    ) -> str:
        """Return the member of `valid_names` that the token at `index` refers to."""
        if (name := statement.get_name(index)) not in valid_names:
            raise statement.make_error(describe_unknown(error_prefix, name, valid_names), index)
        return name


def assemble_system(
    inputs: Sequence[Variable],
    outputs: Sequence[Output],
    rules: Sequence[Rule],
    rule_offsets: Iterable[int],
    **settings: Any,
) -> FuzzySystem:
    """Construct the system, and report an invalid rule at its entry in `rule_offsets`."""
    try:
        return FuzzySystem(inputs, outputs, rules, **settings)
    except ValueError:
        offsets = list(rule_offsets)
        named_inputs, named_outputs = {v.name: v for v in inputs}, {v.name: v for v in outputs}
        for rule, offset in zip(rules, offsets, strict=True):
            with locate_errors(offset):
                check_rule(rule, named_inputs, named_outputs)

        def is_invalid(rule_count: int) -> bool:
            try:
                FuzzySystem(inputs, outputs, rules[:rule_count], **settings)
            except ValueError:
                return True
            return False

        # Rules that are valid alone can be invalid together, as in a cycle.
        rule_count = bisect_left(range(len(rules)), True, key=is_invalid)
        with locate_errors(offsets[rule_count - 1] if rule_count else None):
            return FuzzySystem(inputs, outputs, rules[:rule_count], **settings)
