import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.core.membership.registry import SHAPES
from fuzzywidgets.widgets.editor.set_conversion import (
    SHAPE_KINDS,
    convert_shape,
    convert_type,
    create_set,
)
from tests.widgets.shapes import ALL_SHAPES

X = np.linspace(0, 10, 201)


def test_shape_kinds_cover_registry_and_fixtures():
    assert set(SHAPE_KINDS) == set(SHAPES) <= {shape.kind for shape in ALL_SHAPES}


@pytest.mark.parametrize("kind", SHAPE_KINDS)
def test_convert_shape_preserves_set_type_and_peak(kind):
    for old in ALL_SHAPES:
        new = convert_shape(old, kind, (0, 10))
        assert isinstance(new, fw.IntervalSet) == isinstance(old, fw.IntervalSet)
        upper = getattr(new, "upper", new)
        assert getattr(upper, "shape", upper).kind == kind
    peak = convert_shape(fw.Triangle(2, 5, 8), kind, (0, 10))
    assert peak(5) > 0.95


def test_convert_shape_preserves_width_at_half_maximum():
    assert convert_shape(fw.Triangle(2, 5, 8), "gaussian", (0, 10))(3.5) == pytest.approx(0.5)


def test_convert_type_round_trips():
    for shape in [shape for shape in ALL_SHAPES if not isinstance(shape, fw.IntervalSet)]:
        lower, upper = convert_type(shape, "interval")(X)
        assert (lower <= upper).all() and (lower < upper).any()
        assert convert_type(convert_type(shape, "general"), "type-1") == shape


def test_create_set_fills_membership_gap():
    variable = fw.Variable("a", (0, 10), {"new1": fw.Ramp(7, 0), "high": fw.Ramp(7, 10)})
    assert create_set(variable) == ("new2", fw.Triangle(6, 7, 8))
