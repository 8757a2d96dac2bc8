"""Loads the sample files, with optional substitutions."""

from pathlib import Path

import fuzzywidgets as fw

SAMPLE_DIRECTORY = Path(__file__).parent / "samples"


def get_sample_text(name, *replacements):
    """Return a sample's text. `replacements` alternates old and new substrings."""
    text = (SAMPLE_DIRECTORY / name).read_text(encoding="utf-8")
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text, f"{old!r} is not in {name}"
        text = text.replace(old, new)
    return text


def load_sample(name, *replacements):
    return fw.loads(get_sample_text(name, *replacements), name)
