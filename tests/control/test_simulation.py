"""The closed loop against known solutions, and the example plants."""

import math
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import fuzzywidgets as fw
from fuzzywidgets.control.charts import build_response_chart, format_metrics
from fuzzywidgets.control.controller import compile_controller, find_unsupported_variables
from tests.core.chains import make_loan
from tests.core.systems import (
    EVERY_KIND,
    convert_to_type2,
    make_bird_classifier,
    make_tipper,
    sample_rows,
)

NEGATIONS = """
    INPUT a [0, 1]: low, high
    INPUT b [0, 1]: low, high
    OUTPUT y [0, 1]: low, medium, high
    IF a IS NOT very low AND b IS low THEN y IS NOT low
    IF NOT (a IS high OR b IS NOT high) THEN y IS somewhat medium
"""


def make_linear_controller(**gains):
    inputs = [fw.Variable(name, (-10, 10)) for name in gains]
    output = fw.Output("force", (-10, 10))
    return fw.FuzzySystem(inputs, output, [fw.And().then(output.equals(0, gains))])


def step_mass(state, force, time, dt):
    speed = state["speed"] + dt * force
    return {"position": state["position"] + dt * speed, "speed": speed}


MASS = fw.Plant(step_mass, {"position": 0, "speed": 0}, setpoint=1, duration=20, dt=0.002)
INTEGRATOR = fw.Plant(lambda s, u, t, dt: {"x": s["x"] + dt * u}, {"x": 0}, duration=10, dt=0.01)


@pytest.mark.parametrize("setpoint", [1, -3])
def test_second_order_overshoot_matches_formula(setpoint):
    damping = 0.3
    controller = make_linear_controller(error=1, error_rate=2 * damping)
    response = fw.simulate(controller, MASS.replace(setpoint=setpoint))
    expected = math.exp(-math.pi * damping / math.sqrt(1 - damping**2))
    assert response.overshoot == approx(expected, abs=2e-3)


def test_first_order_settling_time_is_measured_from_the_last_step():
    plant = INTEGRATOR.replace(setpoint=lambda time: 0 if time < 2 else 5)
    response = fw.simulate(make_linear_controller(error=2), plant)
    assert response.settling_time == approx(math.log(50) / 2, abs=0.03)
    assert response.overshoot == 0 and len(response.time) == 1001


def test_integral_action_removes_a_constant_disturbance():
    plant = INTEGRATOR.replace(step=lambda s, u, t, dt: {"x": s["x"] + dt * (u + 1)})
    proportional = fw.simulate(make_linear_controller(error=4), plant)
    assert proportional.final_error == approx(-0.25)
    assert format_metrics(proportional) == ["no step", "not settled", "-0.25"]
    response = fw.simulate(make_linear_controller(error=4, error_integral=4), plant)
    assert response.final_error == approx(0, abs=1e-6) and response.settling_time < 4


@pytest.mark.parametrize("name", ["heater", "tank", "pendulum"])
def test_example_settles_and_controls_match_predict(name):
    plant = fw.get_plant(name)
    response = fw.simulate(plant.controller, plant)
    assert 0.02 < response.overshoot < 0.3 and response.settling_time < 0.6 * plant.duration
    (controls,), span = response.controls.values(), np.ptp(plant.controller.output.range)
    assert controls == approx(plant.controller.predict(response.signals), abs=1e-4 * span)


CONTROLLERS = {
    **{name: s for name, s in EVERY_KIND.items() if not find_unsupported_variables(s)},
    "type-2 chain": make_loan()
    .without_variable("decision")
    .with_set("income", "high", fw.IntervalSet(fw.Ramp(60, 100), fw.Ramp(40, 90))),
    "bisector": make_tipper(defuzzifier="bisector", default=3),
    "probor": make_tipper(aggregation="probor").with_weights([0.5, 0, 1]),
    "type-2 NOT": convert_to_type2(fw.parse(NEGATIONS)),
    "type-2 constants": fw.get_plant("heater").controller.with_set(
        "error", "right", fw.IntervalSet(fw.Triangle(-1, 0, 1), fw.Triangle(-3, 0, 3))
    ),
    "type-2 sum": convert_to_type2(make_tipper(aggregation="sum")),
}


@pytest.mark.parametrize("system", CONTROLLERS.values(), ids=CONTROLLERS)
def test_compiled_controller_matches_the_engine(system):
    controller, X = compile_controller(system), 1.3 * sample_rows(system, 30)
    with np.errstate(all="ignore"):
        actual = np.array([controller(*row) for row in X.tolist()]).T
    for values, result in zip(actual, system.evaluate(X).values(), strict=True):
        output = result.output
        has_closed_form = output.defuzzifier == "centroid" and not system.is_type2
        tolerance = (1e-4 if has_closed_form or system.is_chained else 1e-9) * np.ptp(output.range)
        assert values == approx(result.values, abs=tolerance, nan_ok=True)
    assert (controller.__name__ == "predict") == (len(system.alphas) == 1)


@pytest.mark.parametrize("change", [convert_to_type2, lambda s: s.with_output(defuzzifier="mom")])
def test_controller_that_calls_the_core_matches_predict(change):
    plant = fw.get_plant("tank").replace(duration=9)
    system = change(plant.controller)
    response = fw.simulate(system, plant)
    assert response.controls["valve_speed"] == approx(system.predict(response.signals))


def test_mapped_inputs_and_several_outputs_reach_the_plant():
    e, first, second = fw.Variable("e"), fw.Output("u"), fw.Output("v")
    system = fw.FuzzySystem(
        e, [first, second], [fw.And().then(first.equals(0, {"e": 2}), second.equals(7))]
    )
    calls = []
    plant = INTEGRATOR.replace(
        step=lambda state, *arguments: calls.append(arguments) or state,
        setpoint=3,
        inputs={"e": "error"},
        duration=0.02,
    )
    fw.simulate(system, plant)
    assert calls == [((6, 7), 0, 0.01), ((6, 7), 0.01, 0.01)]


def test_uncovered_steps_hold_the_control_and_warn():
    x, output = fw.Variable("x", (0, 10), {"low": fw.Ramp(0.995, 0)}), fw.Output("u")
    with pytest.warns(fw.UncoveredWarning, match="901 of 1001 steps"):
        response = fw.simulate(
            fw.FuzzySystem(x, output, [x["low"].then(output.equals(1))]), INTEGRATOR
        )
    assert response.values[-1] == approx(10)


@pytest.mark.parametrize("grow", [lambda x: 10 * x + 1, math.exp, lambda x: math.nan])
def test_divergence_ends_the_simulation_with_infinite_cost(grow):
    plant = INTEGRATOR.replace(step=lambda state, *_: {"x": grow(state["x"])})
    response = fw.simulate(make_linear_controller(error=1), plant)
    assert response.diverged and response.cost == math.inf and math.isnan(response.settling_time)
    assert "diverges" in response._repr_html_()


def test_long_response_is_drawn_with_few_points_and_its_peak():
    response = fw.simulate(make_linear_controller(error=1, error_rate=0.2), MASS)
    line = build_response_chart(response)["marks"][-1]
    assert len(line["y"]) <= 1002 and line["y"].max() == response.values.max()


def test_tuning_lowers_the_overshoot_and_follows_a_custom_cost():
    plant = fw.get_plant("heater").replace(dt=1)
    tuned = fw.tune_system(plant.controller, cost=plant.compute_cost, max_steps=5)
    assert fw.simulate(tuned, plant).overshoot < fw.simulate(plant.controller, plant).overshoot / 2
    assert plant.replace(cost=lambda response: response.time[-1]).compute_cost(tuned) == 100


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dt": 0}, "dt must be positive"),
        ({"dt": 1e-9}, r"in \[1, 1,000,000\]"),
        ({"initial_state": [0]}, "must map names to numbers"),
        ({"initial_state": {"error": 0}}, "cannot hold 'error'"),
        ({"measured": "y"}, "state variable"),
        ({"setpoint": "high"}, "setpoint"),
        ({"inputs": {"error": "eror"}}, "signal"),
        ({"step": lambda *_: 1.0}, "must return a mapping with a number for 'x'"),
    ],
)
def test_invalid_plant_is_rejected(changes, message):
    with pytest.raises(ValueError, match=message):
        fw.simulate(make_linear_controller(error=1), INTEGRATOR.replace(**changes))


def test_unsuitable_controller_is_rejected():
    with pytest.raises(ValueError, match="no signal for the input 'e'"):
        fw.simulate(make_linear_controller(e=1), INTEGRATOR)
    with pytest.raises(ValueError, match="numeric variables"):
        fw.simulate(make_bird_classifier(), INTEGRATOR)


def test_simulation_imports_neither_scipy_nor_a_learner():
    code = "import sys, fuzzywidgets as fw; p = fw.get_plant('tank'); fw.simulate(p.controller, p)"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)"]
    loaded = subprocess.check_output(command, text=True).split()
    assert "numpy" in loaded and not {"scipy", "sklearn", "pymoo", "numba"} & set(loaded)
