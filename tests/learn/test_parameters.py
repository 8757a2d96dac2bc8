"""A parameter error names the parameter, the constraint and the value."""

import pytest

from fuzzywidgets.learn.parameters import check_number


@pytest.mark.parametrize(
    ("value", "bounds", "options", "expected"),
    [
        (2000, (1, 1001), {"integer": True}, "an integer in [1, 1000]; got 2000."),
        (True, (0,), {"integer": True}, "an integer >= 0; got True."),
        (1, (0, 1), {}, "a number in [0, 1); got 1."),
        (0, (0,), {"exclude_minimum": True}, "a number > 0; got 0."),
        (float("nan"), (0,), {"optional": True}, "a number >= 0; got nan."),
        (None, (0,), {}, "a number >= 0; got None."),
    ],
)
def test_check_number_reports_constraint_and_value(value, bounds, options, expected):
    with pytest.raises(ValueError) as error:
        check_number("size", value, *bounds, **options)
    assert str(error.value) == f"size must be {expected}"
