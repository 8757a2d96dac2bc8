import subprocess
import sys

import pytest

import fuzzywidgets as fw

SLOW_IMPORTS = {"torch", "numba", "pymoo", "evox", "sklearn", "plotly"}
PARSE_AND_AUDIT = """
x, y = fw.Variable.even("x", (0, 1)), fw.Variable.even("y", (0, 1))
fw.parse(str(fw.FuzzySystem(x, y, [x["low"].then(y["high"])]))).audit()
"""


@pytest.mark.parametrize("statements", ["", PARSE_AND_AUDIT], ids=["import", "parse and audit"])
def test_slow_libraries_are_not_imported(statements):
    code = f"import sys, fuzzywidgets as fw\n{statements}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "fuzzywidgets" in loaded and not SLOW_IMPORTS & set(loaded)


@pytest.mark.parametrize("name", fw.__all__)
def test_public_name_has_docstring(name):
    assert getattr(fw, name).__doc__
