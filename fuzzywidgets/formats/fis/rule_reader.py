"""Reads .fis rules, which refer to sets by 1-based index."""

import re

from ...core.rules import And, Is, Not, Or, Rule
from ..engines.builder import VariableBuilder
from ..errors import locate_errors, quote
from ..parsing.tokens import parse_number
from .hedges import FUZZYLITE_ANY, FUZZYLITE_HEDGES, decode_octave_hedges

_RULE = re.compile(r"([^,(:]*+)(?:,([^,(:]*+))?\(([^)]*+)\)\s*+:\s*+(\S++)")


class FisRuleReader:
    """Reads lines such as ``1 -2, 3 (0.5) : 1``: set indices, the weight and the connective."""

    def __init__(
        self,
        inputs: list[VariableBuilder],
        outputs: list[VariableBuilder],
        is_fuzzylite: bool,
        has_reciprocal_hedges: bool,
    ) -> None:
        """`has_reciprocal_hedges` makes a consequent's hedge a root, as in Octave's Sugeno."""
        self._columns = [(builder.name, list(builder.terms)) for builder in (*inputs, *outputs)]
        self._input_count, self._output_count = len(inputs), len(outputs)
        self._is_fuzzylite, self._has_reciprocal_hedges = is_fuzzylite, has_reciprocal_hedges
        self._conditions: dict[tuple[int, str], Is | Not | And | None] = {}  # by column and token

    def read_rule(self, name: str, line: str, offset: int) -> Rule | None:
        """Return the rule, or None if it has no consequent and so no effect."""
        with locate_errors(offset):
            match = _RULE.fullmatch(line)
            tokens = match[1].split() if match else []
            if match and match[2] is not None:
                tokens = tokens + match[2].split() if len(tokens) == self._input_count else []
            if not match or len(tokens) != len(self._columns):
                groups = (" ".join("1" * n) for n in (self._input_count, self._output_count))
                example = quote(", ".join(groups) + " (1) : 1")
                raise ValueError(f"Expected a number for each variable, as in {example}.")
            for key in enumerate(tokens):
                if key not in self._conditions:
                    self._conditions[key] = self._read_condition(*key, offset)
            nodes = [self._conditions[key] for key in enumerate(tokens)]
            conditions = [node for node in nodes[: self._input_count] if node is not None]
            consequents = [n for n in nodes[self._input_count :] if isinstance(n, Is | Not)]
            connective, weight = parse_number(match[4], offset), parse_number(match[3], offset)
            if connective not in (1, 2):
                raise ValueError(f"A rule must end in 1 (AND) or 2 (OR); got {quote(match[4])}.")
            if not consequents:
                return None
            # An empty AND always holds in MATLAB. In fuzzylite it marks a lost condition.
            if not conditions and (connective == 2 or self._is_fuzzylite):
                raise ValueError("This rule needs at least one condition.")
            antecedent = And(*conditions) if connective == 1 else Or(*conditions)
            return Rule(antecedent, consequents, weight, name=name)

    def _read_condition(self, column: int, token: str, offset: int) -> Is | Not | And | None:
        """Decode a set index. The sign is NOT, the fraction is a hedge, and 0 means unused."""
        variable, names = self._columns[column]
        is_input = column < self._input_count
        if (value := parse_number(token, offset)) == 0:
            return None
        if value == FUZZYLITE_ANY and self._is_fuzzylite and is_input:
            return And()
        if not 1 <= abs(value) < len(names) + 1:
            raise ValueError(f"{quote(variable)} has {len(names)} sets; got index {quote(token)}.")
        index, fraction = divmod(abs(value), 1)
        code = round(fraction * 100)
        if self._is_fuzzylite:
            hedges = FUZZYLITE_HEDGES.get(code)
        else:
            hedges = decode_octave_hedges(code, self._has_reciprocal_hedges and not is_input)
        if hedges is None:
            raise ValueError(f"Unsupported hedge in {quote(token)}.")
        condition = Is(variable, names[int(index) - 1], hedges)
        return Not(condition) if value < 0 else condition
