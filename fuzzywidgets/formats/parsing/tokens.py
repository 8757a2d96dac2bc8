"""Parsers for single tokens. `offset` is the token's offset in the source, for errors."""

from collections.abc import Collection, Mapping

from ..errors import FormatError, T, describe_unknown, quote

BOOLEANS = {"true": True, "false": False}


def parse_number(token: str, offset: int) -> float:
    try:
        return float(token)
    except ValueError:
        raise FormatError(f"Expected a number; got {quote(token)}.", offset) from None


def parse_numbers(text: str, offset: int) -> list[float]:
    """Parse whitespace-separated numbers."""
    return [parse_number(token, offset) for token in text.split()]


def match_keyword(keywords: Collection[str], token: str, category: str, offset: int | None) -> str:
    """Return the keyword that equals `token`, ignoring case."""
    for keyword in keywords:
        if keyword.lower() == token.lower():
            return keyword
    raise FormatError(describe_unknown(f"Unsupported {category}", token, keywords), offset)


def translate_keyword(table: Mapping[str, T], token: str, category: str, offset: int | None) -> T:
    """Return ``table[token]``, ignoring case."""
    return table[match_keyword(table, token, category, offset)]
