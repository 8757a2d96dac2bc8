"""Dates as days since 1970-01-01 UTC, durations as multiples of a unit, and both as text."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Array
from .digit_masks import mask_digits

SECONDS_PER_UNIT = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
UNITS = ("date", *SECONDS_PER_UNIT)
DATE_TYPES = (date, np.datetime64)
DURATION_TYPES = (timedelta, time, np.timedelta64)  # a time of day is the time since midnight

_EPOCH, _EPOCH_UTC, _DAY = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC), timedelta(1)
_MAX_DAYS = 1e9  # within the range of datetime64[ms]
_DATE_PATTERNS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y"),
    *("%d-%m-%y", "%m-%d-%y", "%d.%m.%y"),
    *("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%Y-%m", "%m/%Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y"),
)
_TIME_SUFFIX = re.compile(
    r" ([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([AP]M)?\Z", re.IGNORECASE
)
_DATE_SYNTAX = re.compile(
    r"""( \d{4}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{4}
        | \d\d?/\d\d?/\d\d | \d\d[-.]\d\d[-.]\d\d  # but not a version such as 1.2.10
        | (19|20)\d\d-(0[1-9]|1[0-2]) | (0?[1-9]|1[0-2])/(19|20)\d\d
        | (\d\d?[- ]?)? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*
          [- ]? (\d\d?,?[ ])? \d{4}
        | \d\d?-[a-z]{3}-\d\d
    ) (,?[ T]\d\d?:.*)?""",
    re.IGNORECASE | re.VERBOSE,
)
_DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")


def convert_times(values: Array, unit: str) -> Array:
    """Convert a datetime64 or timedelta64 array to floats in `unit`. NaT becomes NaN."""
    if values.dtype.kind == "M":
        return (values.astype("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    return values / np.timedelta64(SECONDS_PER_UNIT[unit], "s")


def convert_time(value: Any, unit: str) -> float:
    """Convert one value of `DATE_TYPES` or `DURATION_TYPES` to a float in `unit`."""
    if isinstance(value, datetime):
        return (value - (_EPOCH_UTC if value.tzinfo else _EPOCH)) / _DAY
    if isinstance(value, time):
        value = datetime.combine(_EPOCH, value, None) - _EPOCH
    scalar = np.datetime64(value) if isinstance(value, DATE_TYPES) else np.timedelta64(value)
    return float(convert_times(np.asarray(scalar), unit))


def is_date_text(text: str) -> bool:
    """Return whether `text` has the syntax of a date, valid or not."""
    return bool(_DATE_SYNTAX.fullmatch(text.strip()))


def is_duration_text(text: str) -> bool:
    return bool(_DURATION.fullmatch(text.strip()))


def check_date_notation(notation: str) -> None:
    if not (isinstance(notation, str) and "%" in notation):
        raise ValueError(f"notation must be a pattern such as '%d/%m/%Y'; got {notation!r}.")


def parse_date(text: str, notation: str = "") -> float:
    """Read `text` in the `strptime` pattern `notation`, with an optional time, or in ISO 8601."""
    text = text.strip()
    if notation:
        with suppress(ValueError, OverflowError, re.error):
            return _parse_formatted_date(text, notation)
    try:
        return convert_time(datetime.fromisoformat(text), "date")
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date like {notation or '2020-01-31'!r}") from None


def _parse_formatted_date(text: str, notation: str) -> float:
    day, seconds = (text, 0.0) if "%M" in notation else _split_time(text)
    days = _parse_pattern(day, notation)
    return (days * 86_400 + seconds) / 86_400 if seconds else days


def _split_time(text: str) -> tuple[str, float]:
    """Return `text` without a trailing time of day, and that time in seconds."""
    if not (match := _TIME_SUFFIX.search(text)):
        return text, 0.0
    hours, minutes, seconds, period = match.groups("0")
    hour = int(hours) if period == "0" else int(hours) % 12 + 12 * (period.upper() == "PM")
    return text[: match.start()].removesuffix(","), hour * 3600 + int(minutes) * 60 + float(seconds)


@lru_cache(maxsize=2**15)  # strptime is slow, and inference and encoding read the same days
def _parse_pattern(text: str, pattern: str) -> float:
    return convert_time(datetime.strptime(text, pattern), "date")


def _partition_times(texts: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the part of each stripped text before any time of day, and the remainder."""
    masks = mask_digits(texts, b"023456789")
    offsets_by_mask = {mask: len(_split_time(mask)[0]) for mask in set(masks)}
    offsets = list(map(offsets_by_mask.__getitem__, masks))
    return (
        [text[:offset] for text, offset in zip(texts, offsets, strict=True)],
        [text[offset:] for text, offset in zip(texts, offsets, strict=True)],
    )


def parse_dates(texts: Sequence[str], notation: str = "") -> Array:
    """Read each text as `parse_date` does, but each distinct day and time of day only once."""
    texts = list(map(str.strip, texts))
    with suppress(ValueError, OverflowError, KeyError, re.error):
        if not notation:
            moments = map(datetime.fromisoformat, texts)
            return np.array([(m - (_EPOCH_UTC if m.tzinfo else _EPOCH)) / _DAY for m in moments])
        day_texts, time_texts = _partition_times(texts)
        days_by_text = {text: _parse_pattern(text, notation) for text in set(day_texts)}
        times = ((text, *_split_time(text)) for text in set(time_texts))
        seconds_by_text = {text: seconds for text, rest, seconds in times if not rest}
        days = np.fromiter(map(days_by_text.__getitem__, day_texts), float)
        seconds = np.fromiter(map(seconds_by_text.__getitem__, time_texts), float)
        return np.where(seconds > 0, (days * 86_400 + seconds) / 86_400, days)
    return np.array([parse_date(text, notation) for text in texts])  # mixed formats, or an error


def parse_duration(text: str, unit: str) -> float:
    """Read "1:30:00" or "2 days 01:30:00" as a number of `unit`."""
    if not (match := _DURATION.fullmatch(text.strip())):
        raise ValueError(f"{text!r} is not a duration like '1:30:00'")
    parts = zip(match.groups("0"), SECONDS_PER_UNIT.values(), strict=True)
    return sum(float(count) * seconds for count, seconds in parts) / SECONDS_PER_UNIT[unit]


def find_date_notations(texts: Collection[str]) -> list[str]:
    """Return a pattern for each different reading of all `texts`, or [""] for ISO 8601."""
    texts = list(map(str.strip, texts))
    with suppress(ValueError):
        list(map(datetime.fromisoformat, texts))
        return [""]
    # The time of day does not depend on the pattern, so one text of each day decides it.
    texts = sorted(dict(zip(_partition_times(texts)[0], texts, strict=True)).values())
    notations: dict[tuple[float, ...], str] = {}
    failures = []
    for notation in _DATE_PATTERNS:
        values: list[float] = []
        try:
            values.extend(parse_date(text, notation) for text in texts)
            notations.setdefault(tuple(values), notation)
        except ValueError:
            failures.append(len(values))
    if not notations:
        raise ValueError(f"no date format reads all of it, including {texts[max(failures)]!r}")
    return list(notations.values())


def infer_date_notation(texts: Collection[str]) -> str:
    """Return the one pattern that reads all of `texts`, or "" if they are in ISO 8601."""
    notation, *others = find_date_notations(texts)
    if not others:
        return notation
    other = others[0]
    text = next(t for t in sorted(texts) if parse_date(t, notation) != parse_date(t, other))
    first, second = (format_date(parse_date(text, pattern)) for pattern in (notation, other))
    raise ValueError(
        f"{text!r} could be {first} or {second}. "
        f"Convert it with pandas.to_datetime(column, format={notation!r}) or {other!r}"
    )


def format_date(days: float, span: float = 0.0) -> str:
    """Format `days` in ISO 8601, rounded to suit an axis that is `span` days long."""
    if not abs(days) < _MAX_DAYS:
        return str(days)
    # A day, a minute, a second or a millisecond.
    step = 86_400_000 if span >= 60 else 60_000 if span >= 0.25 else 1000 if span >= 0.002 else 1
    milliseconds = round(days * 86_400_000 / step) * step
    return str(np.datetime_as_string(np.datetime64(milliseconds, "ms"), "auto")).replace("T", " ")
