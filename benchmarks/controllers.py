"""Hand-written systems to time, and their conversion to fuzzytool."""

import itertools
import operator
from functools import reduce
from typing import Any

import fuzzytool as ft
import numpy as np

import fuzzywidgets as fw


def create_tipper(**options: Any) -> fw.FuzzySystem:
    """Return the tipping problem with its textbook sets."""
    centers = {"poor": 0, "good": 5, "excellent": 10}
    service = fw.Variable("service", (0, 10), {k: fw.Gaussian(c, 1.5) for k, c in centers.items()})
    food_sets = {"rancid": fw.Trapezoid(0, 0, 1, 3), "delicious": fw.Trapezoid(7, 9, 10, 10)}
    food = fw.Variable("food", (0, 10), food_sets)
    starts = {"cheap": 0, "average": 10, "generous": 20}
    tips = {name: fw.Triangle(a, a + 5, a + 10) for name, a in starts.items()}
    tip = fw.Output("tip", (0, 30), tips, **options)
    rules = [
        (service["poor"] | food["rancid"]).then(tip["cheap"]),
        service["good"].then(tip["average"]),
        (service["excellent"] | food["delicious"]).then(tip["generous"]),
    ]
    return fw.FuzzySystem([service, food], tip, rules)


def create_grid_controller(n_inputs: int, n_sets: int, kind: str, **options: Any) -> fw.FuzzySystem:
    """Return a controller with a rule for every combination of sets."""
    inputs = [fw.Variable.even(f"x{i}", (-1, 1), n_sets) for i in range(n_inputs)]
    sets = fw.Variable.even("u", (-1, 1), n_sets).sets if kind == "mamdani" else {}
    output = fw.Output("u", (-1, 1), sets, **options)
    rules = []
    for cell in itertools.product(range(n_sets), repeat=n_inputs):
        conditions = (x[list(x.sets)[i]] for x, i in zip(inputs, cell, strict=True))
        level = round(np.mean(cell))
        consequent = (
            output[list(sets)[level]] if sets else output.equals(level, {"x0": cell[0] + 1})
        )
        rules.append(fw.And(*conditions).then(consequent))
    return fw.FuzzySystem(inputs, output, rules)


def convert_to_type2(system: fw.FuzzySystem) -> fw.FuzzySystem:
    """Return `system` with interval type-2 inputs, whose lower sets have height 0.7."""
    for name, variable in system.inputs.items():
        sets = {key: fw.IntervalSet(fw.Scaled(s, 0.7), s) for key, s in variable.sets.items()}
        system = system.with_sets(name, sets)
    return system


def sample_rows(system: fw.FuzzySystem, count: int) -> np.ndarray:
    low, high = np.array([variable.range for variable in system.inputs.values()]).T
    return np.random.default_rng(0).uniform(low, high, (count, len(low)))


def _convert_set(shape: Any) -> Any:
    if isinstance(shape, fw.IntervalSet):
        return ft.it2_scale(_convert_set(shape.upper), shape.lower.height)
    numbers = list(shape.parameters.values())
    if isinstance(shape, fw.Ramp):
        return (ft.ramp_up if shape.start < shape.end else ft.ramp_down)(*sorted(numbers))
    if isinstance(shape, fw.Gaussian):
        return ft.gauss(shape.center, shape.sigma)
    return (ft.tri if isinstance(shape, fw.Triangle) else ft.trap)(*numbers)


def convert_variable_to_fuzzytool(variable: fw.Variable) -> Any:
    terms = {name: _convert_set(shape) for name, shape in variable.sets.items()}
    return ft.Variable(variable.name, variable.range, terms)


def convert_system_to_fuzzytool(system: fw.FuzzySystem) -> Any:
    variables = {
        name: convert_variable_to_fuzzytool(v)
        for name, v in {**system.inputs, **system.outputs}.items()
    }
    is_mamdani = system.output.kind == "mamdani"
    peer = ft.Mamdani() if is_mamdani else ft.IT2TSK() if system.is_type2 else ft.TSK()
    for rule in system.rules:
        join = operator.or_ if isinstance(rule.antecedent, fw.Or) else operator.and_
        antecedent = reduce(join, (variables[c.variable][c.set] for c in rule.conditions))
        consequent: Any = rule.consequents[0]
        if is_mamdani:
            peer.rule(antecedent, variables[consequent.variable][consequent.set])
        else:
            peer.rule(
                antecedent,
                {"const": consequent.function.constant, **consequent.function.coefficients},
            )
    return peer
