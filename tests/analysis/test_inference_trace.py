import re

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.analysis.inference_trace import trace_inference
from fuzzywidgets.core.outputs.equations import MINUS, TIMES
from tests.core.systems import EVERY_KIND, make_bird_classifier, make_tipper
from tests.widgets.cases import TEST_CASES, make_system_with_gap, make_two_output_system


def get_trace_lines(system, row, output=None):
    stages = trace_inference(system.explain(row), output or system.output.name)
    return {stage.title: dict(stage.lines) for stage in stages}


def evaluate_arithmetic(text):
    """The value of a sum that is all numbers, or None."""
    code = text.replace(MINUS, "-").replace(TIMES, "*")
    code = re.sub(r" from [\d,]+ more", "", code)
    if re.fullmatch(r"(min|max|exp|[-+*/(), .\de])+", code):
        return eval(code, {"exp": np.exp})


def test_mamdani_trace_matches_hand_calculation():
    steps = get_trace_lines(make_tipper(), {"quality": 6.5, "service": 3})
    assert steps["Fuzzify"] == {
        "quality = 6.5": "poor: 0, good: 0.3",
        "service = 3": "poor: 0.4, average: 0.6, good: 0",
    }
    assert steps["Fire"] == {"R1": "max(0, 0.4) = 0.4", "R2": "0.6", "R3": "max(0.3, 0) = 0.3"}
    assert steps["Imply"]["R2"] == "tip IS medium cut at 0.6"
    assert steps["Defuzzify"]["tip"].endswith(f"= {make_tipper()(6.5, 3):.4g}")


@pytest.mark.parametrize(
    ("settings", "rules", "height"),
    [
        ("", ["a"], "1"),
        ("WITH implication = product", ["very a WITH 0.8"], "0.8"),
        ("", ["wide"], "[0.7, 1]"),
        # The sum is highest where the cut of b begins, at no set's knot.
        ("WITH aggregation = sum", ["a", "b WITH 0.9"], "1.24"),
    ],
)
def test_trace_height_includes_peaks_between_nodes(settings, rules, height):
    wide = "wide = interval(scaled(triangle(3, 5, 7), 0.7), triangle(1, 5, 9))" * ("wide" in rules)
    system = fw.parse(
        f"INPUT x [0, 1]: low, high\nOUTPUT y [0, 10] {settings}\n"
        f"a = triangle(0, 4, 9)\nb = triangle(5.5, 7.5, 9)\n{wide}\n"
        + "\n".join(f"IF x IS low THEN y IS {rule}" for rule in rules)
    )
    assert get_trace_lines(system, {"x": 0})["Aggregate"]["height"] == height


def test_votes_show_weights_and_negation():
    steps = get_trace_lines(make_bird_classifier(), {"mass": 3750, "island": "Dream"})
    assert steps["Fire"]["R3"] == f"1 {MINUS} 0 = 1;{TIMES}weight 0.3 = 0.3"
    assert steps["Vote"] == {"Adelie": "max(0.4, 0.3) = 0.4"}


def test_trace_has_no_negative_zero():
    assert get_trace_lines(make_bird_classifier(), {"mass": 4500, "island": "Biscoe"})["Fire"][
        "R2"
    ].startswith("0;")


def test_trace_formats_nested_rules_and_formulas():
    steps = get_trace_lines(make_two_output_system(), {"a": 2, "b": 3}, "amount")
    assert steps["Fire"]["R1"] == f"min(0.8, 1 {MINUS} max(0.3, 0.04)) = 0.7"
    assert steps["Conclude"]["R1"] == f"1 {MINUS} 0.5{TIMES}3 = {MINUS}0.5"


def test_trace_explains_uncovered_input():
    steps = get_trace_lines(make_system_with_gap(default=4), {"quality": None, "service": 9})
    assert "missing" in steps["Fuzzify"]["quality"]
    assert steps["Fall back"] == {"tip": "4"}


@pytest.mark.parametrize(
    "name", [*EVERY_KIND, "two outputs", "singletons", "wide", "wide regression"]
)
def test_trace_equations_hold_and_end_in_prediction(name):
    system, X, _ = TEST_CASES[name]
    for row in X[:12]:
        explanation = system.explain(row)
        for output, explained in explanation.outputs.items():
            stages = trace_inference(explanation, output)
            for _, text in (line for stage in stages for line in stage.lines):
                values = [evaluate_arithmetic(side) for side in text.split(";")[0].split(" = ")]
                known = [value for value in values if value is not None]
                assert known == pytest.approx(known[-1:] * len(known), rel=5e-3, abs=5e-3), text
            last = stages[-1].lines[-1][1].split(" = ")[-1]
            if explained.output.levels:
                assert last == str(explained.prediction)
            else:
                assert evaluate_arithmetic(last) == pytest.approx(explained.prediction, rel=1e-3)


def test_sugeno_trace_shows_karnik_mendel_end_points():
    x = fw.Variable.even("x", (0, 10), ["low", "high"])
    sets = {name: fw.IntervalSet(fw.Scaled(shape, 0.5), shape) for name, shape in x.sets.items()}
    x, y = fw.Variable("x", (0, 10), sets), fw.Variable("y", (0, 30))
    system = fw.FuzzySystem(x, y, [x["low"].then(y.equals(10)), x["high"].then(y.equals(20))])
    steps = get_trace_lines(system, {"x": 2})
    assert steps["Reduce"] == {
        "left end": f"(0.8{TIMES}10 + 0.1{TIMES}20) / (0.8 + 0.1) = 11.11",
        "right end": f"(0.4{TIMES}10 + 0.2{TIMES}20) / (0.4 + 0.2) = 13.33",
    }
    assert steps["Defuzzify"] == {"y": "(11.11 + 13.33) / 2 = 12.22"}


KARNIK_MENDEL_KINDS = [
    name
    for name, system in EVERY_KIND.items()
    if system.is_type2
    and system.output.reduction == "karnik-mendel"
    and system.engine.models[system.output.name].has_interval
]


@pytest.mark.parametrize("name", KARNIK_MENDEL_KINDS)
def test_traced_end_points_equal_predicted_interval(name):
    system, X, _ = TEST_CASES[name]
    X = X[system.covered(X)][:5]
    for row, interval in zip(X, system.predict_interval(X), strict=True):
        equations = get_trace_lines(system, row)["Reduce"].values()
        ends = [evaluate_arithmetic(text.split(" = ")[0]) for text in equations]
        assert ends == pytest.approx(interval, rel=5e-3, abs=5e-3)


def test_log_domain_end_points_use_the_displayed_firing():
    system, X, _ = TEST_CASES["interval tsk"]
    steps = get_trace_lines(system, X[1])
    for equation in steps["Fire"].values():
        bounds = equation.split(" = ")[-1].strip("[]").split(", ")
        assert any(bound + TIMES in steps["Reduce"]["left end"] for bound in bounds)
