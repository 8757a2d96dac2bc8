"""`simulate`: the loop that alternates a controller and a plant."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.checks import check_finite, format_list, warn_caller
from ..core.engine import UncoveredWarning
from ..core.system import FuzzySystem
from ..formats.errors import require_system
from .controller import compile_controller, find_unsupported_variables
from .plant import Plant
from .response import Response

_CACHE_SIZE = 4
_MAX_STATE = 1e100  # A larger state counts as divergence, so that no metric overflows.


def simulate(system: FuzzySystem, plant: Plant) -> Response:
    """Run `system` as the controller of `plant`, and return the `Response`.

    Where no rule fires and an output has no default, it keeps its previous value, which starts at
    0. One `UncoveredWarning` counts those steps.

    Examples
    --------
    >>> from fuzzywidgets import get_plant
    >>> tank = get_plant("tank")
    >>> response = simulate(tank.controller, tank)
    >>> round(float(response.values[-1]), 1)
    1.0
    """
    response = run_simulation(system, plant)
    if response.uncovered_steps:
        warn_caller(
            f"No rule fires at {response.uncovered_steps} of {len(response.time)} steps, so the "
            "controller keeps its previous output there.",
            UncoveredWarning,
        )
    return response


class ResponseCache:
    """The latest responses, so that a view simulates each system once."""

    def __init__(self) -> None:
        self._entries: list[tuple[Plant, Response]] = []  # the most recently used is last

    def simulate(self, system: FuzzySystem, plant: Plant) -> Response:
        matches = (e for e in self._entries if e[0] is plant and e[1].system == system)
        entry = next(matches, None) or (plant, run_simulation(system, plant))
        others = [other for other in self._entries if other is not entry]
        self._entries = [*others, entry][-_CACHE_SIZE:]
        return entry[1]


def find_unconnected_inputs(system: FuzzySystem, plant: Plant) -> list[str]:
    """Return the inputs that some rule reads, and for which `plant` has no signal."""
    used = (name for name in system.inputs if name not in system.unused_inputs)
    return [name for name in used if not plant.find_signal(name)]


def _check_loop(system: FuzzySystem, plant: Plant) -> None:
    require_system(system)
    if not isinstance(plant, Plant):
        raise TypeError(f"plant must be a Plant, such as get_plant('tank'); got {plant!r}.")
    if names := find_unsupported_variables(system):
        raise ValueError(f"A controller requires numeric variables; got {format_list(names)}.")
    if names := find_unconnected_inputs(system, plant):
        raise ValueError(
            f"The plant has no signal for the input {format_list(names)}. Rename it, or map it in "
            f"the plant's inputs, to one of {', '.join(plant.signal_names)}."
        )
    expected = plant.controller.final_outputs if plant.controller else system.final_outputs
    if len(system.final_outputs) != len(expected):
        raise ValueError(
            f"The {plant.name} takes one output for each of its controls, {format_list(expected)}; "
            f"this system has {format_list(system.final_outputs)}."
        )


def run_simulation(system: FuzzySystem, plant: Plant) -> Response:
    """`simulate`, without its warning."""
    _check_loop(system, plant)
    time = np.arange(plant.step_count + 1) * plant.dt
    setpoints = [plant.setpoint] * len(time)
    if callable(plant.setpoint):
        setpoints = [check_finite(plant.setpoint(t), "The setpoint") for t in time.tolist()]
    names, control_names = plant.signal_names, system.final_outputs
    rows, uncovered_steps = _run_loop(system, plant, time.tolist(), setpoints)
    table = np.full((len(time), len(names) + len(control_names)), np.nan)
    table[: len(rows)] = rows
    signals = dict(zip(names, table.T, strict=False))
    signals.update(time=time, setpoint=np.array(setpoints))
    controls = dict(zip(control_names, table.T[len(names) :], strict=True))
    return Response(system, signals, controls, plant.measured, uncovered_steps, plant.time_unit)


@np.errstate(all="ignore")
def _run_loop(
    system: FuzzySystem, plant: Plant, times: list[float], setpoints: list[Any]
) -> tuple[list[list[float]], int]:
    """Return each step's signals and controls until any divergence, and the uncovered count."""
    predict, dt = compile_controller(system), plant.dt
    names, values = list(plant.initial_state), list(plant.initial_state.values())
    measured = names.index(plant.measured)
    # An input that no rule reads may take any signal.
    sources = [plant.signal_names.index(plant.find_signal(n) or "time") for n in system.inputs]
    outputs = [list(system.outputs).index(name) for name in system.final_outputs]
    controls, rows, uncovered_steps = [0.0] * len(outputs), [], 0
    previous_error, integral = setpoints[0] - values[measured], 0.0
    for time, setpoint in zip(times, setpoints, strict=True):
        error = setpoint - values[measured]
        row = [*values, error, (error - previous_error) / dt, integral, setpoint, time]
        results = predict(*[row[source] for source in sources])
        previous_controls, controls = controls, [results[output] for output in outputs]
        if any(map(math.isnan, controls)):
            pairs = zip(controls, previous_controls, strict=True)
            controls = [previous if math.isnan(new) else new for new, previous in pairs]
            uncovered_steps += 1
        rows.append(row + controls)
        if len(rows) == len(times):
            break
        previous_error, integral = error, integral + error * dt
        control = controls[0] if len(controls) == 1 else tuple(controls)
        try:
            state = plant.step(dict(zip(names, values, strict=True)), control, time, dt)
        except OverflowError:
            break
        values = _read_state(state, names)
        if not sum(map(abs, values)) < _MAX_STATE:
            break
    return rows, uncovered_steps


def _read_state(state: Mapping[str, Any], names: list[str]) -> list[float]:
    try:
        return [float(state[name]) for name in names]
    except (LookupError, TypeError, ValueError):
        raise ValueError(
            f"The plant's step must return a mapping with a number for {format_list(names)}; "
            f"got {state!r}."
        ) from None
