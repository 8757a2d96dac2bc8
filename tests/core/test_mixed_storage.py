"""A large Gaussian system with sets of other shapes, against the same system as trees."""

import pickle

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.analysis.diff import describe_differences
from fuzzywidgets.core.array_access import get_arrays
from fuzzywidgets.core.firing_match import match_rule_firing
from fuzzywidgets.core.rules import Affine, Equals, Points
from fuzzywidgets.core.storage.mixed_rule_base import MixedRuleBase
from fuzzywidgets.formats.codegen.python import to_python
from fuzzywidgets.formats.json_format import read_json, write_json
from tests.core.systems import make_gaussian_system, sample_rows

TRIANGLE = fw.Triangle(-2, 0, 3)
BOUNDS = fw.Scaled(TRIANGLE, 0.5), TRIANGLE


def convert_to_trees(system):
    return system.replace(rules=system.rules)


def make_mixed_system(**options):
    return make_gaussian_system(6, 90, **options).with_set("x5", "cluster2", TRIANGLE)


@pytest.mark.parametrize("options", [{}, {"classes": 3}, {"delta": 0.2}, {"floor": 0.01}])
@pytest.mark.parametrize("shape", [TRIANGLE, fw.IntervalSet(*BOUNDS), fw.GeneralSet(*BOUNDS)])
def test_other_shape_predicts_as_trees(options, shape):
    original = make_gaussian_system(6, 90, normalization="htsk", **options)
    system = original.with_set("x5", "cluster2", shape)
    expected = convert_to_trees(original).with_set("x5", "cluster2", shape)
    assert isinstance(system.rule_base, MixedRuleBase) and system == expected
    X = sample_rows(system, 30)
    X[0, 5] = X[1, 6] = np.nan
    np.testing.assert_allclose(system.fire(X), expected.fire(X), rtol=1e-10)
    np.testing.assert_allclose(system.fire(X, [1, 4]), expected.fire(X, [1, 4]), rtol=1e-10)


@pytest.mark.parametrize(
    "edit",
    [
        lambda s: s.update_rule(1, weight=0.5),
        lambda s: s.with_set("x5", "cluster2", fw.Triangle(-2, 1, 3)),
        lambda s: s.with_set("x5", "extra", fw.Ramp(0, 1)),
        lambda s: s.with_set("x7", "cluster1", fw.Gaussian(0, 1)),
        lambda s: s.with_set("x7", "cluster3", fw.Bell(1, 2, 3)),
        lambda s: s.rename_variable("x5", "speed"),
        lambda s: s.without_variable("x4"),
    ],
)
def test_edits_keep_arrays_and_match_trees(edit):
    system = make_mixed_system()
    trees = convert_to_trees(system)
    edited, expected = edit(system), edit(trees)
    assert isinstance(edited.rule_base, MixedRuleBase) and edited == expected
    lines, tree_lines = describe_differences(system, edited), describe_differences(trees, expected)
    assert len(lines) == len(tree_lines) and lines[0] == tree_lines[0]
    assert list(match_rule_firing(system, edited)) == list(match_rule_firing(trees, expected))
    assert read_json(write_json(edited)) == pickle.loads(pickle.dumps(edited)) == edited


def test_removing_other_shape_restores_array_storage():
    original, system = make_gaussian_system(6, 90), make_mixed_system()
    restored = system.with_variable(original.inputs["x5"])
    assert get_arrays(system) is None and get_arrays(restored) == get_arrays(original)
    assert system.without_rule(1) == original.without_rule(1)
    assert "cluster1" not in system.without_rule(0).inputs["x5"].sets


def test_refit_and_python_export_keep_other_shape():
    system, namespace = make_mixed_system(), {}
    exec(to_python(system), namespace)
    assert namespace["system"] == system
    X = sample_rows(system, 50)
    refitted = fw.refit_consequents(system, X, X[:, 0])
    expected = fw.refit_consequents(convert_to_trees(system), X, X[:, 0])
    assert refitted.rule_base.overrides == system.rule_base.overrides
    np.testing.assert_allclose(refitted.predict(X), expected.predict(X), atol=1e-6)


@pytest.mark.parametrize(
    ("consequent", "message"),
    [
        (Equals("y", Affine(1, {"speed": 2})), "There is no input 'speed'"),
        (Points("y", 1), "not points"),
        (Equals("z", 1), "There is no output 'z'"),
    ],
)
def test_arrays_reject_invalid_formula(consequent, message):
    with pytest.raises(ValueError, match=message):
        make_gaussian_system().update_rule(0, consequents=[consequent])
