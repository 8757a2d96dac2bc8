"""JSON, the text format and generated Python round-trip every system exactly."""

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.core.array_access import get_arrays
from tests.formats.random_systems import (
    KINDS,
    UNUSUAL_NAMES,
    compute_outputs,
    make_random_rows,
    make_random_system,
)


def round_trip_python(system):
    namespace = {}
    exec(fw.to_python(system).encode(), namespace)
    return namespace["system"]


ROUND_TRIPS = {
    "json": lambda system: fw.loads(fw.dumps(system, "json").encode(), "json"),
    "text": lambda system: fw.parse(str(system).encode().decode()),
    "python": round_trip_python,
}


def get_level_types(system):
    variables = (*system.inputs.values(), *system.outputs.values())
    return [type(level) for variable in variables for level in variable.levels]


@pytest.mark.parametrize("format_name", ROUND_TRIPS)
@pytest.mark.parametrize("kind", KINDS)
def test_round_trip_preserves_system(kind, format_name):
    for seed in range(12):
        system = make_random_system(kind, seed, unusual_names=seed > 2)
        restored = ROUND_TRIPS[format_name](system)
        assert restored == system
        assert str(restored) == str(system)
        assert restored.rule_names == system.rule_names
        assert get_level_types(restored) == get_level_types(system)
        if format_name != "text":
            assert (get_arrays(restored) is None) == (get_arrays(system) is None)
        if seed < 3:
            rows = make_random_rows(system)
            tolerance = 1e-9 if get_arrays(system) and format_name == "text" else 0
            np.testing.assert_allclose(
                compute_outputs(restored, rows), compute_outputs(system, rows), rtol=tolerance
            )


@pytest.mark.parametrize("format_name", ROUND_TRIPS)
def test_round_trip_preserves_unusual_names(format_name):
    for name in UNUSUAL_NAMES:
        x = fw.Variable(name, (0, 1), {name: fw.Ramp(0, 1)})
        y = fw.Output("y", functions={name: fw.Affine(1, {name: -2})})
        z = fw.Output.categorical("z", [name, "other"], kind="sugeno", default=name)
        rule = fw.Rule(x[name], [y[name], fw.Equals("z", 1, name)], name=name)
        system = fw.FuzzySystem(x, [y, z], [rule], name=name)
        assert ROUND_TRIPS[format_name](system) == system


@pytest.mark.parametrize("format_name", ROUND_TRIPS)
def test_round_trip_preserves_numpy_strings_and_float_classes(format_name):
    x = fw.Variable.even("x", (0, 1), np.array(["low", "high"]))
    y = fw.Output.categorical("y", [1.0, 2.0], kind="sugeno")
    name, low, very, product = np.array(["x", "low", "very", "product"])
    rule = fw.Is(name, low, very).then(fw.Equals("y", fw.Affine(1, {name: 2}), 2.0))
    system = fw.FuzzySystem(x, y, [rule], and_=product)
    assert str(ROUND_TRIPS[format_name](system)) == str(system)


@pytest.mark.parametrize("level", [np.inf, np.nan])
def test_categorical_rejects_non_finite_level(level):
    with pytest.raises(ValueError, match="a finite number"):
        fw.Variable.categorical("x", [1.0, level])


@pytest.mark.parametrize("format_name", ROUND_TRIPS)
def test_round_trip_preserves_deep_and_wide_rules(format_name):
    x, y = fw.Variable.even("x", (0, 1)), fw.Variable.even("y", (0, 1))
    negated, nested = x["low"], x["low"]
    for depth in range(64):
        negated = ~negated
        nested = (fw.And, fw.Or)[depth % 2](x["high"], nested)
    wide = fw.And(*[x["low"]] * 3000)
    system = fw.FuzzySystem(x, y, [part.then(y["low"]) for part in (negated, nested, wide)])
    assert ROUND_TRIPS[format_name](system) == system


@pytest.mark.parametrize("kind", KINDS)
def test_parse_rule_inverts_str(kind):
    system = make_random_system(kind, 0, unusual_names=True)
    assert [fw.parse_rule(str(rule), system) for rule in system.rules] == list(system.rules)
