"""Handles the Unicode punctuation and decimal commas of text pasted from a word processor."""

import re
from collections.abc import Callable

from ..errors import FormatError, T
from ..parsing.statement import NAME_CHARACTER, QUOTED_NAME

_LINE_BREAKS = "\v\f\x85\u2028\u2029"
_DASHES = "\N{MINUS SIGN}\N{EN DASH}"
_DOUBLE_QUOTES = "\u201c\u201d\u201e"  # which one opens a quotation depends on the language
_LEFT_QUOTE, _RIGHT_QUOTE = "\u2018", "\u2019"  # the right one is also an apostrophe
# Comments and ASCII-quoted names match without a group, and are left unchanged.
_PUNCTUATION = re.compile(
    rf"""(?P<line>[{_LINE_BREAKS}]) | \#[^\n{_LINE_BREAKS}]*+ | (?=") (?:{QUOTED_NAME})
    | (?<!{NAME_CHARACTER}) (?:  # only at the start of a token, since a name may contain these
        {QUOTED_NAME} | (?P<minus>[{_DASHES}])
        | [{_DOUBLE_QUOTES}] (?P<double>[^{_DOUBLE_QUOTES}"\n]*+) [{_DOUBLE_QUOTES}]
        | {_LEFT_QUOTE} (?P<single>[^{_LEFT_QUOTE}'\n]*?) {_RIGHT_QUOTE} (?!{NAME_CHARACTER})
    )""",
    re.VERBOSE,
)
_ASCII_TEMPLATES = {"line": "\n", "minus": "-", "double": '"{}"', "single": "'{}'"}

# (pattern, replacement, error message) for corrections too ambiguous to apply automatically.
_COMMA_MESSAGE = "A comma separates values. Write a number with a point and no commas: 1234.5."
_CORRECTIONS = (
    (f"[{_DASHES}]", "-", "This dash is parsed as part of a name. For a minus, type -."),
    (f"[{_DOUBLE_QUOTES}]", '"', 'Unmatched curly quote. Put the name in straight quotes, ".'),
    (r"(?<=\d),(?=\d[^\])}]{0,200}+$)", ".", _COMMA_MESSAGE),  # skips the comma in [0,10]
    (r"(?<=\d),(?=\d)", ".", _COMMA_MESSAGE),
)


def parse_with_typography(parser: Callable[[str], T], text: str) -> T:
    """Call `parser` on `text` with its punctuation converted to ASCII. Offsets are preserved."""
    text = _PUNCTUATION.sub(_convert_to_ascii, text)
    try:
        return parser(text)
    except FormatError as error:
        raise _find_root_cause(error, parser, text) from None


def _convert_to_ascii(match: re.Match[str]) -> str:
    group = match.lastgroup
    return _ASCII_TEMPLATES[group].format(match[group]) if group else match[0]


def _find_root_cause(error: FormatError, parser: Callable[[str], object], text: str) -> FormatError:
    """Return the error of the first correction that makes the failing line parse, else `error`."""
    if error.offset is None:
        return error
    start = text.rfind("\n", 0, error.offset) + 1
    line = text[start:].partition("\n")[0]
    end = start + len(line)
    for pattern, replacement, cause in _CORRECTIONS:
        if match := re.search(pattern, line):
            try:
                parser(text[:start] + re.sub(pattern, replacement, line) + text[end:])
            except (ValueError, OverflowError) as retry_error:
                offset = getattr(retry_error, "offset", None)
                if offset is None or start <= offset <= end:
                    continue
            return FormatError(cause, start + match.start())
    return error
