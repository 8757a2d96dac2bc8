"""`load`, `save`, `loads` and `dumps`, which select the format by file suffix."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..core.system import FuzzySystem
from .atomic import write_atomically
from .decoding import parse_bytes
from .errors import MAX_SIZE, check_size, require_system, run_parser
from .registry import FORMATS

READERS = {suffix: entry.read for suffix, entry in FORMATS.items() if entry.read}
# The encodings that an upload offers after an EncodingError, with their labels.
ENCODINGS = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic and Persian (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
    "mac_roman": "Western European (Mac)",
    "utf-16": "Unicode (UTF-16)",
}


def _get_suffix(filename: str, action: str) -> str:
    suffix = "." + filename.rpartition(".")[2].lower()
    supported = READERS if action == "read" else FORMATS
    if suffix not in supported:
        raise ValueError(
            f"Cannot {action} {filename}: its suffix must be one of {', '.join(supported)}."
        )
    return suffix


def _select_options(suffix: str, **options: object) -> dict[str, Any]:
    """Return the `options` that are set, and reject those that the format does not take."""
    selected = {name: value for name, value in options.items() if value is not None}
    for name in selected:
        suffixes = [key for key, entry in FORMATS.items() if name in entry.write_options]
        if suffix not in suffixes:
            raise ValueError(f"{name} applies only to {', '.join(suffixes)} files; got {suffix}.")
    return selected


def _get_reader(filename: str, dialect: str | None) -> Callable[[str], FuzzySystem]:
    suffix = _get_suffix(filename, "read")
    return partial(READERS[suffix], **_select_options(suffix, dialect=dialect))


def detect_dialect(content: bytes, filename: str, encoding: str = "utf-8") -> str | None:
    """Return the dialect in which `loads` reads a valid file, or None if its format has none."""
    detect = FORMATS[_get_suffix(filename, "read")].detect_dialect
    return detect and run_parser(detect, str(content, encoding, "replace"), filename)


def loads(
    content: str | bytes,
    filename: str | os.PathLike[str] = "json",
    *,
    encoding: str = "utf-8",
    dialect: str | None = None,
) -> FuzzySystem:
    """Parse a system from the content of a file. See `load`.

    Parameters
    ----------
    content : str or bytes
    filename : str or path
        Selects the format by its suffix, and appears in errors. A suffix alone, "fis", is valid.
    encoding : str
        Used to decode `content` if it is bytes.
    dialect : str, optional
    """
    filename = os.fspath(filename)
    reader = _get_reader(filename, dialect)
    check_size(len(content), filename)
    if isinstance(content, str):
        return run_parser(reader, content, filename)
    return parse_bytes(reader, content, encoding, filename)


def dumps(
    system: FuzzySystem,
    filename: str | os.PathLike[str] = "json",
    *,
    lossy: bool = False,
    dialect: str | None = None,
    table: str | Sequence[str] | None = None,
    key_columns: str | Sequence[str] | None = None,
    prefix: str | None = None,
    exact_centroid: bool | None = None,
) -> str:
    """Return the text that `save` would write to `filename`. A suffix alone, "fis", is valid."""
    require_system(system)
    suffix = _get_suffix(os.fspath(filename), "write")
    options = _select_options(
        suffix,
        dialect=dialect,
        table=table,
        key_columns=key_columns,
        prefix=prefix,
        exact_centroid=exact_centroid,
    )
    if "lossy" in FORMATS[suffix].write_options:
        options["lossy"] = lossy
    return FORMATS[suffix].write(system, **options)


def load(
    path: str | os.PathLike[str], *, encoding: str = "utf-8", dialect: str | None = None
) -> FuzzySystem:
    """Read a system from a .json, .fuzzy, .fis, .fcl or .fll file. Loading runs no code.

    Parameters
    ----------
    path : str or path
    encoding : str
        Older MATLAB on Windows saves accented names as "cp1252". Comments may have any encoding.
    dialect : str, optional
        The engine whose results the system reproduces: "matlab", "octave" or "fuzzylite" for .fis,
        and "jfuzzylogic", "fuzzylite" or "iec" for .fcl. By default, the file indicates it.

    Raises
    ------
    FormatError
        If the file is malformed or unsupported. A ValueError with the filename, line and cause.
    EncodingError
        A FormatError, if a name is not valid in `encoding`.
    """
    filename = os.path.expanduser(path)
    _get_suffix(filename, "read")
    with open(filename, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_size(size, filename)
        content = file.read(size or MAX_SIZE + 1)  # a pipe has no size
    return loads(content, filename, encoding=encoding, dialect=dialect)


def save(
    system: FuzzySystem,
    path: str | os.PathLike[str],
    *,
    lossy: bool = False,
    dialect: str | None = None,
    table: str | Sequence[str] | None = None,
    key_columns: str | Sequence[str] | None = None,
    prefix: str | None = None,
    exact_centroid: bool | None = None,
) -> None:
    """Write a system in the format given by the suffix of `path`. The write is atomic.

    Parameters
    ----------
    system : FuzzySystem
    path : str or path
        .json and .fuzzy are lossless, and .py is source code that rebuilds the system. .fis, .fcl
        and .fll are for other engines. .c and .sql compute the outputs without Python. .md and
        .tex are tables of the rules.
    lossy : bool
        Allow .fis, .fcl and .fll to change invalid names and to omit unsupported defaults,
        clamping and disabled rules.
    dialect : str, optional
        The target engine. For .fis: "matlab", "octave" or "fuzzylite"; by default "matlab", or
        another, with a warning, if the system uses its extensions. For .fcl: "fuzzylite" (the
        default) or "jfuzzylogic". For .sql: the database, such as "sqlite" or "duckdb".
    table : str or sequence of str, optional
        The table that a .sql query selects from, or the parts of its qualified name.
    key_columns : str or sequence of str, optional
        The columns that a .sql query copies to its result, such as the primary key.
    prefix : str, optional
        The start of every global name in a .c file. The default is "fuzzy".
    exact_centroid : bool, optional
        In a .c file, compute the centroid of piecewise linear sets in closed form, without tables.

    Raises
    ------
    ExportError
        If the format cannot express the system. A ValueError that lists the differences.
    """
    if isinstance(path, FuzzySystem):
        raise TypeError("The arguments are swapped: call fw.save(system, path).")
    filename = os.path.expanduser(path)
    content = dumps(
        system,
        filename,
        lossy=lossy,
        dialect=dialect,
        table=table,
        key_columns=key_columns,
        prefix=prefix,
        exact_centroid=exact_centroid,
    ).encode()
    if len(content) > MAX_SIZE:
        raise ValueError(f"{filename} would exceed {MAX_SIZE // 10**6} MB, too large to load.")
    write_atomically(filename, content)
