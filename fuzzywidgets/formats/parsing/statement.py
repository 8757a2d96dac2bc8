"""Tokenizes one statement and parses it with the shared grammar.

A rule base repeats a few sequences of token types. Lark parses only the types, once per sequence,
and the leaves of the cached tree are token indices. Rules that differ only in their conditions' NOT
and hedges share one parse.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice, pairwise, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from ...core.rules import MAX_DEPTH
from ..errors import FormatError, quote
from ..text.writer import KEYWORDS
from .hints import find_fixed_hint, list_intended_keywords

MAX_TOKENS = 500_000  # per statement

Node = Any  # a token index, None for an omitted optional, or (grammar rule name, *children)


class Syntax(NamedTuple):
    """A format's lexical rules. `pattern` captures a token in group 1, and skips comments."""

    pattern: re.Pattern[str]
    token_types: Mapping[str, str]
    quotes: str = ""


_KEYWORD_TYPES = {word: "NOT" if word == "not" else f"_{word.upper()}" for word in KEYWORDS}
_RULE_TYPES = _KEYWORD_TYPES | {"(": "_OPEN", ")": "_CLOSE", ",": "_COMMA"}
_TEXT_TYPES = _RULE_TYPES | {"+": "SIGN", "-": "SIGN", "*": "TIMES", "/": "TIMES"}
_TEXT_TYPES |= {"[": "_OPEN_RANGE", "]": "_CLOSE_RANGE", "{": "_OPEN_LEVELS", "}": "_CLOSE_LEVELS"}
_TEXT_TYPES |= {":": "_COLON", "=": "_EQUALS"}
# Keywords only at the start of a statement, so that a column may be named "input".
_SOFT_KEYWORD_TYPES = {"system": "_SYSTEM", "input": "ROLE", "output": "ROLE"}
_SOFT_KEYWORD_TYPES |= {"otherwise": "OTHERWISE"}
_MODIFIER_TYPES = ("NOT", "WORD")
_TYPE_LABELS = {token_type: quote(token.upper()) for token, token_type in _TEXT_TYPES.items()}
_TYPE_LABELS |= {"WORD": "a name or a number", "$END": "the end of the line"}
_TYPE_LABELS |= {"_SYSTEM": "'SYSTEM'", "ROLE": "'INPUT', 'OUTPUT'", "OTHERWISE": "'OTHERWISE'"}

NUMBER = re.compile(r"-?(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+")
NAME_CHARACTER = r"""[^\s()\[\]{},:=+\-*/"\#]"""
QUOTED_NAME = r""" "(?:[^"\\\n]++|\\.)*+"? | '[^'\n]*+'? """  # requires re.VERBOSE
TEXT_SYNTAX = Syntax(
    re.compile(
        rf"""( # An unambiguous unary minus is part of its number, which saves parse cache entries.
            (?: (?<=[=,][ ]) | (?<=[(\[{{]) | (?!-) ) {NUMBER.pattern} (?!{NAME_CHARACTER})
            | {QUOTED_NAME} | {NAME_CHARACTER}++ | [^\s\#]
        ) | \#.*""",
        re.VERBOSE,
    ),
    _TEXT_TYPES,
    quotes="\"'",
)
ENGINE_SYNTAX = Syntax(re.compile(r"([^\s(),]++|\S)"), _RULE_TYPES)


class _TokenTypeLexer(Lexer):
    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, types: tuple[str, ...]) -> Iterator[Token]:  # type: ignore[override]
        return (Token(token_type, index) for index, token_type in enumerate(types))


@cache
def _load_parser() -> Lark:
    symbols = ["statement", "rule", "formula"]
    return Lark.open_from_package(
        __package__, "grammar.lark", parser="lalr", lexer=_TokenTypeLexer, start=symbols
    )


def _convert_tree(node: Any) -> Node:
    if isinstance(node, Tree):
        return (str(node.data), *map(_convert_tree, node.children))
    return None if node is None else node.value


def _check_depth(types: tuple[str, ...]) -> None:
    depths, prefix_count = [0], 0
    for token_type in types:
        if token_type == "_OPEN":
            depths.append(depths[-1] + max(prefix_count, 1))
        elif token_type == "_CLOSE" and len(depths) > 1:
            depths.pop()
        prefix_count = prefix_count + 1 if token_type in ("NOT", "SIGN") else 0
        if depths[-1] + prefix_count > MAX_DEPTH:
            raise ValueError(f"Parentheses and NOT may nest at most {MAX_DEPTH} levels deep.")


def _find_unmodified_indices(types: tuple[str, ...]) -> list[int]:
    """Return the indices of all tokens except each NOT and hedge between IS and a set's name."""
    indices, follows_is = [], False
    for index, (token_type, next_type) in enumerate(pairwise((*types, "$END"))):
        is_modifier = follows_is and token_type in _MODIFIER_TYPES and next_type in _MODIFIER_TYPES
        follows_is = is_modifier or token_type == "_IS"
        if not is_modifier:
            indices.append(index)
    return indices


def _restore_modifiers(node: Node, indices: list[int]) -> Node:
    """Convert a tree of the tokens at `indices` to the tree of all tokens."""
    if not isinstance(node, tuple):
        return None if node is None else indices[node]
    if node[0] == "is":  # the variable, then every token after IS
        return "is", indices[node[1]], *range(indices[node[1]] + 2, indices[node[2]] + 1)
    return node[0], *[_restore_modifiers(child, indices) for child in node[1:]]


@lru_cache(maxsize=256)
def _parse_types(symbol: str, types: tuple[str, ...]) -> Node:
    _check_depth(types)
    if len(indices := _find_unmodified_indices(types)) < len(types):
        with suppress(UnexpectedToken):  # the parse below locates the error among all tokens
            tree = _parse_types(symbol, tuple([types[index] for index in indices]))
            return _restore_modifiers(tree, indices)
    return _convert_tree(_load_parser().parse(types, start=symbol))


def _is_valid(symbol: str, types: list[str]) -> bool:
    try:
        return len(types) < 1000 and bool(_parse_types(symbol, tuple(types)))
    except (UnexpectedToken, ValueError):
        return False


class Statement:
    """The `tokens` of ``text[start:end]`` and their parse `tree` for the start `symbol`."""

    def __init__(self, text: str, start: int, end: int, syntax: Syntax, symbol: str) -> None:
        self.text, self.start, self.end, self.syntax = text, start, end, syntax
        self.tokens = self._list_tokens()
        if len(self.tokens) > MAX_TOKENS:
            raise FormatError(f"A statement may have at most {MAX_TOKENS:,} tokens.", start)
        types = list(map(syntax.token_types.get, map(str.lower, self.tokens), repeat("WORD")))
        if symbol == "statement" and types[1:2] not in (["_EQUALS"], ["_COLON"]):
            types[0] = _SOFT_KEYWORD_TYPES.get(self.tokens[0].lower(), types[0])
        first = 2 if types[1:2] == ["_COLON"] else 0  # after any rule name
        is_rule = syntax is TEXT_SYNTAX and types[first + 1 : first + 2] != ["_EQUALS"]
        if is_rule and [token.lower() for token in self.tokens[first : first + 1]] == ["otherwise"]:
            types[first] = "OTHERWISE"
        try:
            self.tree = _parse_types(symbol, tuple(types))
        except UnexpectedToken as error:
            raise self._diagnose_error(error, symbol, types) from None
        except ValueError as error:
            raise FormatError(str(error), start) from None

    def _scan(self) -> Iterator[re.Match[str]]:
        return self.syntax.pattern.finditer(self.text, self.start, self.end)

    def _list_tokens(self) -> list[str]:
        return list(islice(filter(None, map(itemgetter(1), self._scan())), MAX_TOKENS + 1))

    def _iterate_spans(self) -> Iterator[tuple[int, int]]:
        """Yield the start and end offset of each token in `text`."""
        return (match.span() for match in self._scan() if match[1])

    def make_error(self, cause: str, node: Node) -> FormatError:
        """Create an error at the start of `node`, or after the last token if it is out of range."""
        while isinstance(node, tuple):
            node = next(child for child in node[1:] if child is not None)
        offset = self.start
        for index, (start, end) in enumerate(self._iterate_spans()):
            if index == node:
                return FormatError(cause, start)
            offset = end
        return FormatError(cause, offset)

    def get_name(self, index: int) -> str:
        """Return the token at `index`, unquoted."""
        token = self.tokens[index]
        if token[0] not in self.syntax.quotes:
            return token
        if token[0] == "'" and len(token) > 1 and token[-1] == "'":
            return token[1:-1]
        try:
            return str(json.loads(token, strict=False))
        except ValueError:
            cause = "A quoted name needs a closing quote, and \\\\ for a backslash."
            raise self.make_error(cause, index) from None

    def _diagnose_error(self, error: UnexpectedToken, symbol: str, types: list[str]) -> FormatError:
        at_end = error.token.type == "$END"
        error_index = len(types) if at_end else error.token.value
        if at_end and types:
            self.get_name(error_index - 1)  # raises if an unclosed quote consumed the line
        keywords = _KEYWORD_TYPES | _SOFT_KEYWORD_TYPES
        # A misspelled keyword is a valid name, so the parser fails up to three tokens later.
        suspects = range(max(error_index - 3, 0), min(error_index + 1, len(types)))
        is_condition = "_IF" in types and "_THEN" not in types[:error_index]
        if is_condition and types[max(error_index - 1, 0) : error_index + 1] == ["WORD", "NOT"]:
            return self.make_error("Unexpected 'NOT'. Did you mean IS NOT?", error_index)
        for index in suspects:
            if cause := find_fixed_hint(self.tokens, index, is_condition):
                return self.make_error(cause, index)
        for index in suspects:
            token = self.tokens[index]
            is_replaceable = types[index] in ("WORD", "_EQUALS")
            for keyword in list_intended_keywords(token, keywords) if is_replaceable else ():
                if _is_valid(symbol, [*types[:index], keywords[keyword], *types[index + 1 :]]):
                    cause = f"Unexpected {quote(token)}. Did you mean {keyword.upper()}?"
                    return self.make_error(cause, index)
        allowed = (error.accepts or error.expected) - {"SIGN", "TIMES"}
        if self.syntax is ENGINE_SYNTAX:
            allowed &= {*_RULE_TYPES.values(), "WORD", "$END"}
        expected = " or ".join(", ".join(sorted(_TYPE_LABELS[t] for t in allowed)).rsplit(", ", 1))
        found = "end of line" if at_end else quote(self.tokens[error_index])
        cause = f"Unexpected {found}." + (f" Expected {expected}." if expected else "")
        if self.syntax is TEXT_SYNTAX and not at_end and types[error_index] in ("WORD", "SIGN"):
            cause += " A name with spaces or punctuation needs quotes, and a product needs *."
        return self.make_error(cause, error_index)
