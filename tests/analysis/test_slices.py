import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.analysis.inputs import compute_extent, rank_inputs
from fuzzywidgets.analysis.slices import OutputSlice, find_true_runs
from tests.core.systems import EVERY_KIND, make_bird_classifier, make_gaussian_system, make_tipper
from tests.widgets.cases import make_system_with_gap


def create_slice(system, *names):
    extents = {name: compute_extent(system, system.inputs[name], None) for name in names}
    return OutputSlice(system, system.output.name, fw.Workbench(system).point, extents)


def test_curve_matches_prediction_with_other_inputs_fixed():
    output_slice = create_slice(make_tipper(), "service")
    x, outcome = output_slice.sample_curve()
    assert 5 in x
    assert outcome.values == pytest.approx(make_tipper().predict({"quality": 5, "service": x}))


def test_interval_exists_only_for_type2_system():
    system = EVERY_KIND["interval tsk"]
    x = np.linspace(-2, 2, 9)
    expected = system.predict_interval({"x0": 0, "x1": x, "x2": 0})
    output_slice = create_slice(system, "x1")
    assert output_slice.compute_interval(x) == pytest.approx(expected)
    output_slice = create_slice(make_gaussian_system(), "x1")
    assert output_slice.compute_interval(x) is None


@pytest.mark.parametrize(
    "system",
    [make_bird_classifier(), make_gaussian_system(classes=3), make_system_with_gap()],
    ids=["votes", "scores", "holed"],
)
def test_refined_grid_matches_full_evaluation(system):
    output_slice = create_slice(system, *list(system.inputs)[:2])
    x, y, outcome = output_slice.sample_grid()
    values, covered = output_slice.refine_grid(x, y, outcome)
    assert values.shape[1] > len(x)
    fine_grid = np.meshgrid(
        np.linspace(x[0], x[-1], values.shape[1]), np.linspace(y[0], y[-1], len(values))
    )
    exact = output_slice.evaluate(*(grid.ravel() for grid in fine_grid))
    # A region narrower than the sample spacing may be missed.
    assert np.mean(covered.ravel() != exact.covered) < 1e-3
    assert np.isclose(values.ravel(), exact.values, atol=0.05, equal_nan=True).mean() > 0.999


def test_true_runs_have_row_start_and_end():
    mask = np.array([[1, 1, 0, 1], [0, 0, 0, 0], [0, 1, 1, 1]], dtype=bool)
    assert np.transpose(find_true_runs(mask)).tolist() == [[0, 0, 2], [0, 3, 4], [2, 1, 4]]


def test_inputs_rank_by_usage_and_extent_widening_is_limited():
    workbench = fw.Workbench(make_tipper(), [[-1, 5], [1e6, np.nan]])
    assert rank_inputs(workbench.system) == ["service", "quality"]
    assert compute_extent(workbench.system, workbench.system.inputs["quality"], workbench.data) == (
        -1,
        12.5,
    )
