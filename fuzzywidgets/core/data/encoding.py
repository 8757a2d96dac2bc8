"""`Encoding`: how an input's values are computed from a table's column."""

from dataclasses import dataclass, fields
from typing import Any

from ..arrays import to_python_scalar
from ..checks import check_choice, check_finite, check_name
from ..immutable import set_fields
from .dates import UNITS, check_date_notation
from .numerals import split_notation


@dataclass(frozen=True, repr=False, kw_only=True)
class Encoding:
    """How an input is read from a table. By default it is the column of the same name, as it is.

    Parameters
    ----------
    unit : {"date", "days", "hours", "minutes", "seconds"}, optional
        The column holds dates, which become days since 1970-01-01 UTC, or durations in that unit.
    notation : str, optional
        How text in the column is read: "1,234.5" or "1.234,5", with any currency or percent sign
        after it; for dates, a `strptime` pattern. Without one, only unambiguous text is read.
    ordered : bool
        The levels of a categorical input are in ascending order.
    partial_levels : bool
        The column has more levels than the system lists, so other values cause no warning.
    column : str, optional
        The column that the input is derived from, if its name differs from the input's.
    level : optional
        The input is 1 where the column holds this level, and 0 where it holds another.
    baseline : optional
        With `level`: a known level of the column that has no indicator of its own.
    indicates_missing : bool
        The input is 1 where the column has no value, and 0 elsewhere.
    fill : float, optional
        The input's value where the column has none.

    Examples
    --------
    >>> from fuzzywidgets import Variable
    >>> rents = Variable("Home = rent", encoding=Encoding(column="Home", level="rent"))
    >>> Variable("start", (18262, 18628), encoding=Encoding(unit="date")).format_value(18292.0)
    '2020-01-31'
    """

    unit: str = ""
    notation: str = ""
    ordered: bool = False
    partial_levels: bool = False
    column: str | None = None
    level: Any = None
    baseline: Any = None
    indicates_missing: bool = False
    fill: float | None = None

    def __post_init__(self) -> None:
        for name in ("ordered", "partial_levels", "indicates_missing"):
            if not isinstance(getattr(self, name), bool):
                raise ValueError(f"{name} must be True or False; got {getattr(self, name)!r}.")
        for name in ("level", "baseline"):
            set_fields(self, **{name: (level := to_python_scalar(getattr(self, name)))})
            if not isinstance(level, str | int | None):
                check_finite(level, f"{name}, unless it is text,")
        if self.unit != "":
            check_choice(self.unit, UNITS, "unit")
        if self.notation != "":
            (check_date_notation if self.unit == "date" else split_notation)(self.notation)
        if self.column is not None:
            set_fields(self, column=check_name(self.column, "a column"))
        if self.fill is not None:
            set_fields(self, fill=check_finite(self.fill, "fill"))

    @property
    def options(self) -> dict[str, Any]:
        """The arguments that differ from their defaults."""
        pairs = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in pairs if value != field.default}

    @property
    def is_indicator(self) -> bool:
        return self.indicates_missing or self.level is not None

    def __repr__(self) -> str:
        return f"Encoding({', '.join(f'{key}={value!r}' for key, value in self.options.items())})"


PLAIN = Encoding()


def check_encoding(encoding: Encoding, name: str, is_categorical: bool) -> None:
    """Reject options that have no effect on the input `name`."""
    if not isinstance(encoding, Encoding):
        raise ValueError(f"The encoding of {name!r} must be an Encoding; got {encoding!r}.")
    if is_categorical:
        role, valid = "categorical", {"ordered", "partial_levels"}
    elif encoding.indicates_missing:
        role, valid = "an indicator of missing values", {"indicates_missing"}
    elif encoding.level is not None:
        role, valid = "an indicator of a level", {"level", "baseline", "partial_levels", "fill"}
    else:
        role, valid = "numeric", {"unit", "notation", "fill"}
    if invalid := [option for option in encoding.options if option not in {"column", *valid}]:
        raise ValueError(f"{name!r} is {role}, so it takes no {' or '.join(invalid)}.")
    if encoding.is_indicator and encoding.column in (None, name):
        raise ValueError(f"{name!r} is {role}, so it requires a column of another name.")
