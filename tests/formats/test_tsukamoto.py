"""Tsukamoto outputs in FLL and FCL match fuzzylite, or cause an error or a warning."""

import numpy as np
import pytest

import fuzzywidgets as fw
from tests.formats.fuzzylite_cli import requires_fuzzylite, run_fuzzylite

pytestmark = pytest.mark.filterwarnings("error")
ROWS = np.linspace(0, 10, 21)[:, None]
EXPECTED_RAMPS = {
    "triangle(0, 0, 30)": fw.Ramp(30, 0),
    "triangle(5, 30, 30)": fw.Ramp(5, 30),
    "trapezoid(0, 0, 10, 20)": fw.Ramp(20, 10),
    "trapezoid(10, 20, 30, 30)": fw.Ramp(10, 20),
    "points((0, 1), (30, 0))": fw.Ramp(30, 0),
    "points((0, 0), (10, 0), (13, 0.3), (20, 1), (30, 1))": fw.Ramp(10, 20),
    "scaled(ramp(0, 30), 1)": fw.Ramp(0, 30),
}


def make_system(shape):
    return fw.parse(f"""
        INPUT x [0, 10]: lo, hi
        OUTPUT y [0, 30] WITH kind = tsukamoto
          a = {shape}
          b = ramp(1, 29)
        IF x IS lo THEN y IS a
        IF x IS hi THEN y IS b
    """)


@pytest.mark.parametrize("suffix", ["fll", "fcl"])
@pytest.mark.parametrize("shape", EXPECTED_RAMPS)
def test_single_slope_is_exported_as_ramp(shape, suffix):
    system = make_system(shape)
    restored = fw.loads(fw.dumps(system, suffix), suffix)
    assert restored.output.sets["a"] == EXPECTED_RAMPS[shape]
    np.testing.assert_allclose(restored.predict(ROWS), system.predict(ROWS))


@requires_fuzzylite
@pytest.mark.parametrize("suffix", ["fll", "fcl"])
@pytest.mark.parametrize("shape", [*EXPECTED_RAMPS, "sigmoid(15, -1)", "sigmoid(10, -0.2)", "4"])
def test_fuzzylite_matches_exported_system(shape, suffix, tmp_path):
    system, path = make_system(shape), tmp_path / f"system.{suffix}"
    fw.save(system, path)
    np.testing.assert_allclose(run_fuzzylite(path, ROWS), system.predict(ROWS), atol=1e-3)


@pytest.mark.parametrize("suffix", ["fll", "fcl"])
@pytest.mark.parametrize(
    ("shape", "loss"),
    [
        ("points((0, 0), (10, 0.8), (30, 1))", "piecewise linear sets other than ramps"),
        ("points((0, 0), (15, 0.5), (20, 0.5), (30, 1))", "piecewise linear sets other than ramps"),
        ("points((0, 0.2), (30, 1))", "piecewise linear sets other than ramps"),
        ("points((5, 0), (5, 1))", "piecewise linear sets other than ramps"),
        ("scaled(ramp(30, 0), 0.9)", "scaled sets"),
        ("scaled(sshape(0, 30), 0.9)", "scaled sets"),
    ],
)
def test_export_rejects_non_invertible_set(shape, loss, suffix):
    with pytest.raises(ValueError, match=f"Tsukamoto inference on {loss}: 'y IS a'"):
        fw.dumps(make_system(shape), suffix, lossy=True)


@pytest.mark.parametrize(
    ("suffix", "term"),
    [
        ("fll", "Triangle 0 0 30"),
        ("fll", "Trapezoid -inf -inf 0 30"),
        ("fll", "Discrete 0 1 30 0"),
        ("fll", "Ramp 30 0 0.9"),
        ("fcl", "(0, 1) (30, 0)"),
        ("fcl", "Triangle 0 0 30"),
    ],
)
def test_load_warns_for_non_invertible_set(suffix, term):
    text = fw.dumps(make_system("ramp(30, 0)"), suffix).replace("Ramp 30 0", term)
    with pytest.warns(UserWarning, match="'y' may differ from fuzzylite's.* not invert .*: 'a'"):
        assert fw.loads(text, suffix)(0) == 0
