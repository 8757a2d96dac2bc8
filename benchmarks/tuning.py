"""Time `tune_system` and the closed loop. FUZZYLITE_PYTHON also needs SciPy for this area."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import fuzzywidgets as fw

from .controllers import convert_to_type2, create_grid_controller, create_tipper, sample_rows
from .harness import Case

#: Three sets of the tipper, displaced in three ways.
DISPLACEMENTS = {
    "one set of each variable": [
        ("service", "good", fw.Gaussian(6.5, 1.5)),
        ("food", "rancid", fw.Trapezoid(0, 0, 2.5, 4.5)),
        ("tip", "average", fw.Triangle(13, 18, 23)),
    ],
    "three input sets": [
        ("service", "poor", fw.Gaussian(1.5, 2)),
        ("service", "excellent", fw.Gaussian(8.5, 1.5)),
        ("food", "delicious", fw.Trapezoid(5, 8, 10, 10)),
    ],
    "three output sets": [
        ("tip", "cheap", fw.Triangle(2, 8, 12)),
        ("tip", "average", fw.Triangle(8, 12, 19)),
        ("tip", "generous", fw.Triangle(17, 23, 28)),
    ],
}


def compute_rmse(system: fw.FuzzySystem, X: np.ndarray, y: np.ndarray) -> float:
    return float(np.sqrt(np.mean((system.predict(X) - y) ** 2)))


def time_peer(system: fw.FuzzySystem, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """Time SciPy driving pyfuzzylite until it converges, at its default and a low resolution."""
    if not (python := os.environ.get("FUZZYLITE_PYTHON")):
        return {}
    peers = {}
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, "engine.fll"), Path(directory, "table.npy")]
        fw.save(system, paths[0])
        np.save(paths[1], np.c_[X, y])
        for resolution in (100, 1000):
            command = [python, "-m", "benchmarks.fuzzylite_tuning", *paths, str(resolution)]
            output = subprocess.check_output(command, cwd=Path(__file__).parents[1])
            seconds, rmse = map(float, output.split())
            peers[f"SciPy and pyfuzzylite ({resolution} points, RMSE {rmse:.2g})"] = seconds
    return peers


def create_tuning_case(
    label: str, start: fw.FuzzySystem, X: np.ndarray, y: np.ndarray, **options: Any
) -> Case:
    def describe_result(_: str, tuned: fw.FuzzySystem) -> str:
        return f"RMSE {compute_rmse(start, X, y):.2g} to {compute_rmse(tuned, X, y):.2g}"

    job = partial(fw.tune_system, start, X, y, random_state=0)
    return Case("tune_system", label, job, quality=describe_result, traced=False, **options)


def create_drag(system: fw.FuzzySystem, plant: fw.Plant) -> Callable[[], object]:
    """Return a job that previews a new shape of one set, which redraws the Closed loop tab."""
    explorer = fw.explore(system, plant=plant, workspace=False)
    variable, offsets = next(iter(system.inputs.values())), count(1)
    name, (low, high) = list(variable.sets)[len(variable.sets) // 2], variable.range

    def drag_set() -> object:
        shape = fw.Triangle(low, 1e-6 * next(offsets), high)
        explorer.workbench.preview(system.with_set(variable.name, name, shape))
        return explorer.panels["Closed loop"].state["result"]["metrics"]

    return drag_set


def generate_cases(quick: bool) -> Iterator[Case]:
    truth = create_tipper()
    X = sample_rows(truth, 500)
    y = truth.predict(X)
    for label, changes in DISPLACEMENTS.items():
        start = truth
        for change in changes:
            start = start.with_set(*change)
        options = {"peers": time_peer(start, X, y), "target": 10, "budget": 2}
        yield create_tuning_case(f"tipper, {label}, 500 rows", start, X, y, **options)
    if not quick:
        label, start = (
            "tipper with mom, three output sets, 500 rows",
            start.with_output(defuzzifier="mom"),
        )
        yield create_tuning_case(label, start, X, create_tipper(defuzzifier="mom").predict(X))
    for row_count in [] if quick else [1000, 100_000]:
        grid = create_grid_controller(2, 5, "mamdani")
        X = sample_rows(grid, row_count)
        y = 0.8 * np.tanh(2 * X[:, 0] + X[:, 1] ** 3)
        yield create_tuning_case(f"25 Mamdani rules, {row_count:,} rows", grid, X, y)

    plants = {name: fw.get_plant(name) for name in ("heater", "tank", "pendulum")}
    tank, inputs = plants["tank"], {"x0": "error", "x1": "error_rate"}
    loops = {name: (plant.controller, plant) for name, plant in plants.items()}
    grid = create_grid_controller(2, 7, "mamdani")
    loops["tank, 49 rules"] = grid, tank.replace(inputs=inputs)
    loops["tank, type-2"] = convert_to_type2(tank.controller), tank
    loops["tank, type-2, 49 rules"] = convert_to_type2(grid), tank.replace(inputs=inputs)
    loops["heater, type-2"] = convert_to_type2(plants["heater"].controller), plants["heater"]
    for name in ("bisector", "mom"):
        loops[f"tank, {name}"] = tank.controller.with_output(defuzzifier=name), tank
    for label, (system, plant) in loops.items():
        job = create_drag(system, plant.replace(dt=plant.duration / 1000))
        yield Case("Closed-loop redraw", f"{label}, 1,000 steps", job, budget=0.05)
    for name, plant in {} if quick else plants.items():
        initial = plant.compute_cost(plant.controller)
        yield Case(
            "tune_system to a plant",
            name,
            partial(fw.tune_system, plant.controller, cost=plant.compute_cost, random_state=0),
            quality=lambda _, s, p=plant, c=initial: f"cost {c:.3f} to {p.compute_cost(s):.3f}",
            traced=False,
        )
