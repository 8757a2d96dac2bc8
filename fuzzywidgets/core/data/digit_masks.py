"""Texts with masked digits. Those of one mask have the same syntax, and a column has few masks."""

from collections.abc import Collection

SEPARATOR = "\0"  # joins a column's texts, so that one call transforms them all


def mask_digits(texts: Collection[str], digits: bytes = b"23456789") -> list[str]:
    """Return each text with its `digits` replaced by 1."""
    joined = SEPARATOR.join(texts)
    if joined.count(SEPARATOR) >= len(texts):
        joined = SEPARATOR.join(text.replace(SEPARATOR, "?") for text in texts)
    translation = bytes.maketrans(digits, b"1" * len(digits))  # faster than str.translate
    masks = joined.encode(errors="replace").translate(translation).decode()
    return masks.split(SEPARATOR) if texts else []
