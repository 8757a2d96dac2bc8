"""Conversion of arbitrary names to unique ASCII identifiers."""

import re
import unicodedata
from collections.abc import Collection, Iterable


class NameAllocator:
    """Allocates unique names by appending a numeric suffix to duplicates."""

    def __init__(self, used_names: Iterable[str] = ()) -> None:
        self._counts = dict.fromkeys(used_names, 1)

    def allocate(self, name: str) -> str:
        unique_name = name
        while unique_name in self._counts:
            self._counts[name] += 1
            unique_name = f"{name}_{self._counts[name]}"
        self._counts[unique_name] = 1
        return unique_name


def to_identifier(name: str) -> str:
    """Convert `name` to ASCII letters, digits and underscores."""
    if name.isascii() and name.isidentifier():
        return name
    decomposed = unicodedata.normalize("NFKD", name)
    unaccented = "".join(c for c in decomposed if not unicodedata.combining(c))
    identifier = re.sub(r"\W+", "_", unaccented, flags=re.ASCII).strip("_")
    return identifier if identifier.isidentifier() else f"x{identifier}"


def assign_identifiers(
    names: Collection[str], reserved_words: Collection[str], ignore_case: bool = False
) -> dict[str, str]:
    """Map each name to a unique identifier. A valid, unreserved name maps to itself.

    With `ignore_case`, `reserved_words` must be lowercase and are avoided in any letter case.
    """

    def sanitize(name: str) -> str:
        word = to_identifier(name)
        return f"{word}_" if (word.lower() if ignore_case else word) in reserved_words else word

    valid_names = {name for name in names if sanitize(name) == name}
    allocate = NameAllocator(valid_names).allocate
    return {name: name if name in valid_names else allocate(sanitize(name)) for name in names}
