"""The actions of the theory widgets, without a browser."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import fuzzywidgets as fw
from tests.workbench.factories import XSS_PAYLOAD


def test_set_operations_follow_norm_and_shape():
    view = fw.SetOperations(fw.Triangle(0, 2, 6), fw.Trapezoid(3, 6, 8, 10))
    view.set_operation("intersection", "product")
    assert view.result.height == approx(3 / 16)
    view.set_shape("B", {"kind": "triangle", "a": 7, "b": 8, "c": 9})
    assert dict(view.state["measures"])["Support"] == "empty"
    view.set_operation("complement", "sugeno")
    assert not view.dispatch_action("set_parameter", {"parameter": -1})["ok"]
    assert view.result(1) == 0.25


def test_alpha_cut_accepts_a_combined_set():
    view = fw.AlphaCut(fw.theory.FuzzyNumber(0, 1, 2) | fw.theory.FuzzyNumber(4, 6, 8))
    assert view.state["measures"][0] == ["Cut at 0.5", "0.5 to 1.5, and 5 to 7"]
    view.set_alpha(1)
    view.set_strong(True)
    assert view.cut == []


def test_composition_explains_the_selected_cell():
    view = fw.Composition(norm="product")
    view.select_cell(1, 2)
    assert view.state["equations"][1:] == ["max(0.16, 0.2, 0.8)", "0.8"]
    assert not view.dispatch_action(
        "set_degree", {"name": "R", "row": 0, "column": 0, "degree": 2}
    )["ok"]
    assert view.r["x1", "y1"] == 0.7


def test_centers_dragged_into_one_corner_find_the_groups():
    view = fw.ClusterCenters()
    corner = [view.state["chart"][axis]["range"][1] for axis in "xy"]
    for index in range(3):
        view.move_center(index, *corner)
    view.run_iterations(until_converged=True)
    expected = np.array([[2.5, 3], [5, 7], [7.5, 3.5]])
    assert view.centers[np.argsort(view.centers[:, 0])] == approx(expected, abs=0.3)


def test_cluster_centers_converge_to_the_estimator():
    X = np.random.default_rng(0).normal(np.repeat([[0, 0], [5, 1]], 40, axis=0))
    view = fw.ClusterCenters(X, 2)
    model = fw.FuzzyCMeans(2, init=view.centers, tol=1e-9).fit(X)
    before = view.validity.objective
    view.run_iterations()
    assert model.validity_.objective < view.validity.objective < before
    view.run_iterations(until_converged=True)
    assert view.memberships == approx(model.memberships_, abs=1e-5)


def test_fallbacks_escape_names():
    relation = fw.theory.Relation([[1]], [XSS_PAYLOAD], [XSS_PAYLOAD])
    frame = pd.DataFrame(np.eye(2), columns=[XSS_PAYLOAD, "y"])
    views = fw.Composition(relation, relation), fw.ClusterCenters(frame, 2), fw.AlphaCut()
    for view in (*views, fw.SetOperations()):
        assert "<table" in view.fallback() and XSS_PAYLOAD not in view.fallback()
        assert XSS_PAYLOAD not in str(view.figure().to_dict())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fw.ClusterCenters(np.ones((5, 3))), "exactly 2 columns"),
        (lambda: fw.ClusterCenters(np.ones((5, 2))), "1 distinct rows"),
        (lambda: fw.ClusterCenters(np.ones((20_001, 2))), "at most 20,000 rows; got 20,001"),
        (lambda: fw.Composition(np.eye(13), np.eye(13)), "at most 12"),
        (lambda: fw.Composition(np.eye(2), np.eye(3)), "same elements"),
        (lambda: fw.SetOperations(fw.Ramp(0, 1)), "requires a range"),
    ],
)
def test_invalid_argument_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_theory_and_its_widgets_import_no_other_numerical_library():
    code = """import sys, fuzzywidgets as fw
[getattr(fw.theory, name) for name in fw.theory.__all__]
fw.SetOperations(), fw.AlphaCut(), fw.Composition(), fw.ClusterCenters().run_iterations()
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "fuzzywidgets.theory.c_means" in loaded
    assert not {"scipy", "sklearn", "numba", "pandas"} & set(loaded)
