"""The linear terms of a Sugeno output: the state of their table, and their edits.

A row of the table is a named term in `Output.functions`, or a formula that is written in a rule.
"""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from ...analysis.inputs import list_formula_operands
from ...core.checks import check_choice, check_finite
from ...core.design.partitions import create_numbered_name
from ...core.membership import Singleton
from ...core.number_format import format_value
from ...core.outputs.output import Output
from ...core.rules import Affine, Equals
from ...core.system import FuzzySystem
from ...core.variables import Variable
from ...workbench.workbench import Workbench
from ..shared.view import Pagination, select_page

ROWS_PER_PAGE, INPUTS_PER_PAGE = 10, 4


class LinearTermRow(TypedDict):
    name: str  # of the term, or of the rule that holds the formula
    is_rule: bool
    constant: float
    coefficients: list[float]  # for each of `LinearTermsState.inputs`
    extent: tuple[float, float]  # the least and greatest value within the inputs' ranges
    rules: list[str]  # those that conclude the term


class LinearTermsState(TypedDict):
    inputs: list[str]  # those on the current page
    rows: list[LinearTermRow]
    row_pagination: Pagination
    input_pagination: Pagination


def accepts_linear_terms(variable: Variable) -> bool:
    return isinstance(variable, Output) and "functions" in variable.model_class.options


def _get_output(system: FuzzySystem, name: str) -> Output:
    if not accepts_linear_terms(system.variable(name)):
        raise ValueError(f"Only a numeric Sugeno output has linear terms; got {name!r}.")
    return system.outputs[name]


def _list_formula_rules(system: FuzzySystem, output: str) -> list[str]:
    if system.rule_base.clusters:  # Every rule has one, and building the rules would be slow.
        return list(system.rule_names)
    return [rule.name for rule in system.rules if _find_formula(rule.consequents, output)]


def _find_formula(consequents: tuple[object, ...], output: str) -> Equals | None:
    return next((c for c in consequents if isinstance(c, Equals) and c.variable == output), None)


def _get_function(system: FuzzySystem, output: str, name: str, is_rule: bool) -> Affine:
    if not is_rule:
        functions = _get_output(system, output).functions
        return functions[check_choice(name, functions, f"linear term of {output!r}")]
    formula = _find_formula(system.rules[system.rule_index(name)].consequents, output)
    if formula is None:
        raise ValueError(f"The rule {name} has no formula for {output!r}.")
    return formula.function


def _compute_extent(system: FuzzySystem, function: Affine) -> tuple[float, float]:
    names = [*system.inputs, *system.outputs]
    ranges = np.vstack([system.rule_base.ranges, *(o.range for o in system.outputs.values())])
    slopes = np.array([function.coefficients.get(name, 0.0) for name in names])
    low, high = (function.constant + np.sort(slopes[:, None] * ranges).sum(axis=0)).tolist()
    return low, high


def build_linear_terms_state(
    system: FuzzySystem, output: str, row_page: int, input_page: int
) -> LinearTermsState:
    keys = [(name, False) for name in system.outputs[output].functions]
    keys += [(name, True) for name in _list_formula_rules(system, output)]
    visible, row_pagination = select_page(keys, row_page, ROWS_PER_PAGE)
    operands = list_formula_operands(system, output)
    inputs, input_pagination = select_page(operands, input_page, INPUTS_PER_PAGE)

    def build_row(name: str, is_rule: bool) -> LinearTermRow:
        function = _get_function(system, output, name, is_rule)
        return {
            "name": name,
            "is_rule": is_rule,
            "constant": function.constant,
            "coefficients": [function.coefficients.get(key, 0.0) for key in inputs],
            "extent": _compute_extent(system, function),
            "rules": [] if is_rule else system.rule_base.find_set_users(output, name),
        }

    return {
        "inputs": list(inputs),
        "rows": [build_row(*key) for key in visible],
        "row_pagination": row_pagination,
        "input_pagination": input_pagination,
    }


def set_coefficient(
    workbench: Workbench,
    output: str,
    name: str,
    is_rule: bool,
    input_name: str | None,
    value: float,
) -> None:
    """Set the coefficient of `input_name`, or the constant for None, as one step."""
    system = workbench.system
    old = _get_function(system, output, name, is_rule)
    value = check_finite(value, "A coefficient")
    if input_name is None:
        previous, new = old.constant, replace(old, constant=value)
    else:
        previous = old.coefficients.get(input_name, 0.0)
        new = replace(old, coefficients={**old.coefficients, input_name: value})
    if is_rule:
        consequents = system.rules[system.rule_index(name)].consequents
        formula = _find_formula(consequents, output)
        edited = tuple(Equals(output, new) if c is formula else c for c in consequents)
        return workbench.update_rule(name, consequents=edited)
    functions = {**system.outputs[output].functions, name: new}
    subject = "constant" if input_name is None else f"coefficient of {input_name}"
    change = f"{subject} {format_value(previous)} → {format_value(value)}"
    workbench.apply(
        system.with_output(output, functions=functions), f"{name} of {output}: {change}"
    )


def add_term(workbench: Workbench, output_name: str) -> None:
    """Add a linear term whose constant is the middle of the output's range."""
    output = _get_output(workbench.system, output_name)
    name = create_numbered_name("linear", output.terms)
    functions = {**output.functions, name: Affine(sum(output.range) / 2)}
    system = workbench.system.with_output(output_name, functions=functions)
    workbench.apply(system, f"Add the linear term {name} to {output_name}")


def convert_to_term(workbench: Workbench, output_name: str, name: str) -> None:
    """Replace the singleton `name` by a linear term with the same value."""
    output = _get_output(workbench.system, output_name)
    sets = dict(output.sets)
    singleton = sets.pop(check_choice(name, sets, f"set of {output_name!r}"))
    if not isinstance(singleton, Singleton):
        raise ValueError(f"Only a singleton can become a linear term; got a {singleton.kind}.")
    if (output_name, name) in workbench.locks.sets:
        raise ValueError(f"The set {name!r} of {output_name!r} is locked. Unlock it first.")
    functions = {**output.functions, name: Affine(singleton.value)}
    system = workbench.system.with_output(output_name, sets=sets, functions=functions)
    workbench.apply(system, f"{name} of {output_name}: singleton → linear")
