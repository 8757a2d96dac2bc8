"""Numbers written as text, such as "1,234", "12,5", "$12" and "12%".

A notation is "1,234.5" or "1.234,5", followed by the column's currency or percent sign, if any.
The sign is only checked: "12%" is read as 12.

The patterns run once for each of a column's digit masks, which keep the digits 0 and 1 apart.
"""

import re
from collections.abc import Collection, Sequence
from itertools import repeat

import numpy as np

from ..arrays import Array
from ..checks import format_list
from .digit_masks import SEPARATOR, mask_digits

DECIMAL_POINT, DECIMAL_COMMA = "1,234.5", "1.234,5"
_SYMBOL = r"[A-Z]{0,2}[$£¥€₹₩₽₺]|%|USD|EUR|GBP|CHF|JPY"
_AFFIXED = re.compile(rf"([-+]?)({_SYMBOL})?\s?([-+]?)([\d.,].*?)\s?({_SYMBOL})?")
_DIGIT_PATTERNS = {
    notation: re.compile(
        # The integer part: ungrouped, grouped in threes, grouped as in India, or absent.
        rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
        rf"|(?={mark}\d))(?:{mark}\d*)?(?:[eE][-+]?\d+)?"
    )
    for notation, group, mark in [
        (DECIMAL_POINT, r"[,\s'\u2019]", r"\."),
        (DECIMAL_COMMA, r"[.\s'\u2019]", ","),
    ]
}
_CODE = re.compile(r"0\d[\d. ]*|\d{16,}|\+\d+( \d+)+")
_DECIMAL_MARKS = {DECIMAL_POINT: ".", DECIMAL_COMMA: ","}


def split_notation(notation: str) -> tuple[str, str]:
    """Return the digit pattern and the symbol of `notation`."""
    if not isinstance(notation, str) or notation[:7] not in _DIGIT_PATTERNS:
        raise ValueError(
            f"notation must start with {DECIMAL_POINT!r} or {DECIMAL_COMMA!r}; got {notation!r}."
        )
    return notation[:7], notation[7:]


def _split_numeral(text: str) -> tuple[float, str, str]:
    """Return the sign, the digits and the symbol of `text`. Parentheses mean a negative amount."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    is_bracketed = text[:1] + text[-1:] == "()"
    match = _AFFIXED.fullmatch(text[1:-1] if is_bracketed else text)
    if not match:
        return 1.0, "", ""
    sign, prefix, inner_sign, digits, suffix = match.groups("")
    return -1.0 if is_bracketed or "-" in sign + inner_sign else 1.0, digits, prefix + suffix


def is_numeral(text: str) -> bool:
    """Return whether `float` or either notation reads `text`."""
    digits = _split_numeral(text)[1]
    return is_plain_numeral(text) or any(p.fullmatch(digits) for p in _DIGIT_PATTERNS.values())


def is_code(text: str) -> bool:
    """Return whether a numeral is zero-padded, too long for a float, or a telephone number."""
    return bool(_CODE.fullmatch(text))


def is_plain_numeral(text: str) -> bool:
    """Return whether `float` reads `text`, without Python's own underscores."""
    try:
        float(text)
    except ValueError:
        return False
    return "_" not in text


def parse_numerals(texts: Sequence[str], notation: str) -> Array:
    """Read `texts` in `notation`. The error names the first text that does not fit."""
    pattern, expected_symbol = split_notation(notation)
    masks = mask_digits(texts)
    signs = dict.fromkeys(masks, 1.0)
    for mask in signs:
        signs[mask], digits, symbol = _split_numeral(mask)
        if symbol not in ("", expected_symbol) or not _DIGIT_PATTERNS[pattern].fullmatch(digits):
            raise ValueError(f"{texts[masks.index(mask)]!r} is not a number like {notation!r}")
    mark = _DECIMAL_MARKS[pattern]
    joined = SEPARATOR.join(texts).replace(expected_symbol, "").replace("\N{MINUS SIGN}", "-")
    for character in set("".join(signs)).difference(mark, "eE+-"):
        if not character.isdigit():  # a group separator, a space or a parenthesis
            joined = joined.replace(character, "")
    unsigned = map(str.lstrip, joined.replace(mark, ".").split(SEPARATOR), repeat("+-"))
    magnitudes = np.fromiter(map(float, unsigned), float, len(texts))
    return magnitudes * np.fromiter(map(signs.__getitem__, masks), float, len(texts))


def get_examples(texts: Collection[str]) -> list[str]:
    """Return one of `texts` for each of their digit masks, in sorted order."""
    return sorted(dict(zip(mask_digits(texts)[::-1], list(texts)[::-1], strict=True)).values())


def _match_notations(texts: Collection[str]) -> tuple[dict[str, str | None], str]:
    """Return the first text that each digit pattern cannot read, or None, and the symbol."""
    parts = {text: _split_numeral(text) for text in texts}
    symbols = {symbol for _, digits, symbol in parts.values() if symbol or digits.strip("0.,")}
    if len(symbols - {""}) > 1 or symbols == {"", "%"}:
        examples = {symbol: text for text, (_, _, symbol) in parts.items() if symbol in symbols}
        raise ValueError(f"it mixes units, as in {format_list(examples.values(), 3)}")
    mismatches = {
        notation: next((text for text in parts if not pattern.fullmatch(parts[text][1])), None)
        for notation, pattern in _DIGIT_PATTERNS.items()
    }
    return mismatches, max(symbols, default="")


def find_number_notations(texts: Collection[str]) -> list[str]:
    """Return every notation that reads all of `texts`. Raise ValueError if they mix units."""
    mismatches, symbol = _match_notations(get_examples(texts))
    return [notation + symbol for notation, text in mismatches.items() if text is None]


def infer_number_notation(texts: Collection[str]) -> str:
    """Return the one notation that reads all of `texts`, or "" if `float` reads them."""
    examples = get_examples(texts)
    if not all(map(is_numeral, examples)):
        invalid = sorted(text for text in texts if not is_numeral(text))
        raise ValueError(f"it has the text {format_list(invalid, 3)}")
    mismatches, symbol = _match_notations(examples)
    candidates = [notation for notation, text in mismatches.items() if text is None]
    if len(candidates) == 2:
        candidates = [_resolve_separator([_split_numeral(text)[1] for text in examples], symbol)]
    if candidates != [DECIMAL_COMMA] and all(map(is_plain_numeral, examples)):
        return ""
    if not candidates:
        raise ValueError(f"it mixes decimal marks, as in {format_list(mismatches.values())}")
    return candidates[0] + symbol


def _resolve_separator(numerals: list[str], symbol: str) -> str:
    """Choose a notation where each separator has three digits after it, as in "1,234"."""
    separated = [digits for digits in numerals if "," in digits or "." in digits]
    if not separated:
        return DECIMAL_POINT
    # Decimals are either padded, so that every value has them, or trimmed, so that none ends in 0.
    is_grouping = len(separated) < len(numerals) and any(digits[-1] == "0" for digits in separated)
    if "." in separated[0]:
        return DECIMAL_COMMA if is_grouping else DECIMAL_POINT
    if is_grouping or symbol in ("$", "£"):
        return DECIMAL_POINT
    example = separated[0]
    raise ValueError(
        f"{example!r} could be {example.replace(',', '')} or {example.replace(',', '.')}. Pass "
        "thousands=',' or decimal=',' to pandas.read_csv"
    )
