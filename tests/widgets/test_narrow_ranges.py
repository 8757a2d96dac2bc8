"""The precision of a displayed value depends on the width of its variable's range."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.analysis.inference_trace import trace_inference
from fuzzywidgets.core.number_format import format_value
from tests.analysis.test_inference_trace import evaluate_arithmetic
from tests.widgets.cases import make_narrow_range_system

X, Y = [[51.50512], [51.51934]], [101323.25, 101328.75]


@pytest.mark.parametrize(
    ("value", "extent", "text"),
    [
        (3.14159, (0, 10), "3.142"),
        (37.2549, (35, 42), "37.25"),
        (6.61105e-13, (0, 4e-12), "6.611e-13"),
        (244948.9, (0, 1e6), "244949"),
        (1.23456e20, (0, 3e20), "1.235e+20"),
        (2007.46, (1990, 2025), "2007.5"),
        (-33.861234, (-33.87, -33.85), "-33.86123"),
        (101325.3333, (101320, 101330), "101325.33"),
        (float("nan"), (101320, 101330), "nan"),
        ("Adelie", (0, 0), "Adelie"),
    ],
)
def test_format_value_scales_precision_with_range(value, extent, text):
    assert format_value(value, extent) == text


def test_explanation_audit_and_tables_keep_precision():
    system = make_narrow_range_system()
    explanation = system.explain(X[0])
    assert explanation.sentence.startswith("p is 101323.17,")
    assert "says 101321.25" in repr(explanation) and "101321.25" in explanation._repr_html_()
    assert system.audit().reach == [
        "p reaches 101321.25 to 101328.75; its range is 101320 to 101330."
    ]
    for table in (fw.to_markdown(system), fw.to_latex(system), system._repr_html_()):
        assert "p = 101321.25" in table and "p = 101328.75" in table
    with_gap = system.with_sets("latitude", {"south": fw.Triangle(51.5011, 51.505, 51.51)})
    messages = [finding.message for finding in with_gap.without_rule(1).audit().findings]
    assert re.search(r"such as latitude = 51\.5\d\d+", " ".join(messages))


def test_row_views_keep_precision():
    workbench = fw.Workbench(make_narrow_range_system(), X, Y)
    workbench.select_row(0)
    rows = fw.RowTable(workbench).state
    (row,) = (row for row in rows["table"] if row["row"] == 0)
    assert (row["actual"]["text"], row["predicted"]["text"]) == ("101323.25", "101323.17")
    assert row["values"] == ["51.50512"] and rows["explanation"]["actual"] == "101323.25"
    assert fw.Surface(workbench).state["prediction"] == "101323.17"
    assert fw.InferenceDiagram(workbench).state["aggregate"]["prediction"] == "101323.17"
    assert fw.RuleTable(workbench).state["rules"][0]["tokens"][-1]["text"] == "101321.25"


def test_edit_descriptions_and_suggestions_keep_precision():
    workbench = fw.Workbench(make_narrow_range_system(), X, Y)
    workbench.change_sets("latitude", {"south": fw.Ramp(51.5037, 51.5)})
    assert workbench.step.description == "south of latitude: start 51.52 → 51.5037"
    workbench.delete_rule("R2")
    assert workbench.step.description.endswith("p = 101328.75")
    workbench.select_row(1)
    suggested_rule = fw.RowTable(workbench).state["explanation"]["suggested_rule"]
    assert suggested_rule.endswith("p = 101328.75 WITH 1e-06")


@pytest.mark.parametrize("south", ["= 101321.25", "= 94963.123 + 123.4567*latitude", "IS low"])
def test_trace_arithmetic_matches_prediction(south):
    system = make_narrow_range_system(south, "IS high" if "IS" in south else "= 101328.75")
    explanation = system.explain([51.507777])
    stages = trace_inference(explanation, "p")
    assert stages[0].lines[0][0] == "latitude = 51.50778"
    sides = stages[-1].lines[-1][1].split(" = ")
    assert list(map(evaluate_arithmetic, sides)) == pytest.approx(
        [explanation.prediction] * 2, abs=0.02
    )
    for _, text in stages[-2].lines:
        values = list(map(evaluate_arithmetic, text.split(" = ")))
        assert values[0] == pytest.approx(values[-1], abs=0.02)


def test_fallback_tick_labels_are_distinct():
    system = fw.parse("""
        INPUT hertz [2400000000, 2400000100]: low, high
        OUTPUT y [0, 1]
        IF hertz IS low THEN y = 1
    """)
    source = re.search(r'base64,([^"]+)', fw.Surface(system).fallback())[1]
    texts = list(ElementTree.fromstring(base64.b64decode(source)).itertext())
    assert {"2400000000", "2400000100"} <= set(texts)


def test_3d_surface_coordinates_are_distinct_in_float32():
    system = fw.parse("""
        INPUT hertz [2400000000, 2400000100]: low, high
        INPUT load [0, 1]: low, high
        OUTPUT p [101320, 101330]
        IF hertz IS low THEN p = 101321.25
        IF hertz IS high AND load IS low THEN p = 101329
    """)
    view = fw.Surface(system)
    view.set_3d(True)
    figure = view.compute_state()["figure"]
    surface, axis = figure["data"][0], figure["layout"]["scene"]["xaxis"]
    assert (np.diff(np.float32(surface["x"])) > 0).all()
    assert (axis["tickvals"][-1], axis["ticktext"][-1]) == (surface["x"][-1], "2400000100")
    assert surface["text"][0][0] == "101321.25"
