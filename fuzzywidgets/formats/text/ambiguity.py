"""Set names of several words, such as "very low", that a rule can mistake for a hedged set."""

import re
from collections.abc import Iterable

from ...core.operators import HEDGES
from ...core.variables import Variable

# In printed rules: a quoted name, which is passed over, or NOT and hedges before a bare set.
_MODIFIED = re.compile(
    rf""" "(?:[^"\\]|\\.)*+"
    | (?<=[ ]IS[ ]) ((?:(?:NOT|{"|".join(HEDGES)})[ ])+) ([^\s"()]++)
      (?=[ ](?:AND|OR|THEN|WITH)[ ]|\)|$)""",
    re.VERBOSE,
)


def get_multiword_names(variable: Variable) -> list[str]:
    """Return the variable's set names that contain a space."""
    return [name for name in variable.terms if " " in name]


def find_trailing_name(words: str, names: Iterable[str]) -> str | None:
    """Return the name with which `words` ends. Like hedges, the match ignores letter case."""
    folded = f" {words.casefold()}"
    return next((name for name in names if folded.endswith(f" {name.casefold()}")), None)


def disambiguate_rules(rules: list[str], variables: Iterable[Variable]) -> list[str]:
    """Write ``very "low"`` in printed `rules` where ``very low`` could be read as a set name."""
    names = {name for variable in variables for name in get_multiword_names(variable)}

    def quote_set_name(match: re.Match[str]) -> str:
        return (
            f'{match[1]}"{match[2]}"'
            if match[1] and find_trailing_name(match[0], names)
            else match[0]
        )

    return [_MODIFIED.sub(quote_set_name, rule) for rule in rules] if names else rules
