"""Checks that the variables, rules and settings of a system are consistent."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, cast

from .chain import Chain
from .checks import check_choice, check_ordered, format_list, suggest_name
from .immutable import FrozenDict
from .inference.context import InferenceContext
from .outputs.output import Output
from .rules import Affine, Is, Otherwise, Rule, strip_negation
from .storage.rule_base import RuleBase
from .variables import Variable


def index_variables(variables: Any, role: str) -> FrozenDict[str, Any]:
    """Convert one variable, an iterable or a mapping of variables to a mapping by name."""
    if isinstance(variables, Variable):
        variables = [variables]
    check_ordered(variables, f"The {role}s")
    is_mapping = isinstance(variables, Mapping)
    by_name: dict[str, Variable] = {}
    for variable in variables.values() if is_mapping else variables:
        if not isinstance(variable, Variable):
            raise ValueError(f"Each {role} must be a Variable; got {variable!r}.")
        if variable.name in by_name:
            raise ValueError(f"Two {role}s are named {variable.name!r}.")
        if role == "input" and isinstance(variable, Output):
            raise ValueError(f"The input {variable.name!r} must be a Variable, not an Output.")
        by_name[variable.name] = Output.of(variable) if role == "output" else variable
    if not by_name:
        raise ValueError(f"A system requires at least one {role}.")
    if is_mapping and list(variables) != list(by_name):
        raise ValueError(f"The {role}s' keys must be their names, {format_list(by_name)}.")
    return FrozenDict(by_name)


def assign_rule_names(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """Give each rule a unique name. Existing names are kept, except for repeats."""
    rules = list(rules)
    for rule in rules:
        if not isinstance(rule, Rule):
            raise ValueError(
                f"Each rule must be a Rule, such as a['low'].then(b['high']); got {rule!r}. "
                "To write a system as text, use fw.parse."
            )
    suffixes = (rule.name[1:] for rule in rules if rule.name[:1] == "R" and len(rule.name) < 12)
    last_number = max((int(suffix) for suffix in suffixes if suffix.isdecimal()), default=0)
    new_names = (f"R{number}" for number in count(last_number + 1))
    seen = {""}
    for index, rule in enumerate(rules):
        if rule.name in seen:
            rules[index] = replace(rule, name=next(new_names))
        seen.add(rule.name)
    return tuple(rules)


def check_rule(rule: Rule, inputs: Mapping[str, Variable], outputs: Mapping[str, Output]) -> None:
    """Raise ValueError if `rule` has an unknown name, or a consequent that its output rejects."""
    for condition in rule.conditions:
        variable = _get_operand(condition.variable, inputs, outputs)
        if condition.set not in variable.sets and not variable.is_missing_term(condition.set):
            _check_function_condition(condition, variable)
    formula_keys = set()
    for consequent, subject in zip(rule.consequents, rule.subjects, strict=True):
        output = _get_variable(subject.variable, outputs, "output")
        output.model_class.check_consequent(output, consequent)
        if isinstance(rule.antecedent, Otherwise) and not output.model_class.accepts_otherwise:
            raise ValueError(f"{output.title} takes no OTHERWISE rule. Only a vote output does.")
        if isinstance(subject, Is):
            _check_term(output, subject)
            continue
        _check_function(subject.function, inputs, outputs)
        if (key := (subject.variable, subject.label)) in formula_keys:
            raise ValueError("It gives two values to the same output.")
        formula_keys.add(key)


def _get_variable(name: str, variables: Mapping[str, Any], role: str) -> Any:
    if name not in variables:
        raise ValueError(f"There is no {role} {name!r}. {suggest_name(name, variables)}")
    return variables[name]


def _check_term(variable: Variable, reference: Is) -> None:
    if reference.set not in variable.terms:
        hint = suggest_name(reference.set, variable.terms)
        raise ValueError(f"{variable.name!r} has no set {reference.set!r}. {hint}")


def _get_operand(
    name: str, inputs: Mapping[str, Variable], outputs: Mapping[str, Output]
) -> Variable:
    """Return the variable that a condition or a formula names."""
    if name in inputs:
        return inputs[name]
    if name not in outputs:
        raise ValueError(f"There is no input {name!r}. {suggest_name(name, [*inputs, *outputs])}")
    return outputs[name]


def _check_function_condition(condition: Is, variable: Variable) -> None:
    """Check a condition that names no set. Only a named function's activation can be read."""
    _check_term(variable, condition)
    if cast(Output, variable).read_as == "value":
        raise ValueError(
            f"{condition.set!r} is a formula of {variable.name!r}, so a value has no degree in "
            f"it. Add a set to {variable.name!r} for the condition."
        )


def _check_function(
    function: Affine, inputs: Mapping[str, Variable], outputs: Mapping[str, Output]
) -> None:
    for name in function.coefficients:
        if _get_operand(name, inputs, outputs).levels:
            role = "input" if name in inputs else "output"
            raise ValueError(f"The categorical {role} {name!r} cannot be part of a formula.")


def check_names(rule_base: RuleBase, outputs: Mapping[str, Output]) -> None:
    """Raise ValueError if a name is ambiguous, or a rule or a formula is invalid."""
    inputs = rule_base.inputs
    for output in outputs.values():
        if output.name in inputs:
            raise ValueError(f"{output.name!r} is the name of both an input and an output.")
        for function in output.functions.values():
            _check_function(function, inputs, outputs)
        for name in output.directions:
            check_choice(name, [*inputs, *outputs], f"monotonic input of {output.name!r}")
    if rule_base.coefficients is None:
        for rule in rule_base.rules:
            try:
                check_rule(rule, inputs, outputs)
            except ValueError as error:
                raise ValueError(f"Rule {rule.name}: {error}") from None


def check_settings(
    rule_base: RuleBase,
    outputs: Mapping[str, Output],
    context: InferenceContext,
    chain: Chain | None,
) -> None:
    """Raise ValueError if the settings in `context` do not work with the rules or the outputs."""
    if rule_base.coefficients is not None:
        _check_coefficients(rule_base.coefficients.shape[1], list(outputs.values()), context)
    if chain and chain.reads_activations and (context.is_type2 or context.rescales_log_firing):
        raise ValueError(
            "A condition that reads the activation of an output's set, as in fuzzylite, requires "
            "type-1 sets, and no normalization or temperature. Remove the conditions on outputs "
            "from the rules first."
        )
    if context.rescales_log_firing and not context.logarithmic:
        raise ValueError(
            "A normalization or a temperature requires and_='product' and Sugeno outputs with "
            "defuzzifier='weighted-average'."
        )


def select_consequent_sets(
    output: Output, rule_base: RuleBase, context: InferenceContext
) -> Output:
    """Return `output` as its model takes it, or raise ValueError if its kind cannot compute it.

    An output may hold sets for conditions that its kind does not support, such as triangles on a
    Sugeno output. It is then reduced to the sets that consequents name.
    """
    try:
        _check_output(output, context)
    except ValueError:
        subjects = map(strip_negation, rule_base.get_consequents(output.name)[1])
        names = {subject.set for subject in subjects if isinstance(subject, Is)}
        output = replace(output, sets={k: v for k, v in output.sets.items() if k in names})
        _check_output(output, context)
    return output


def _check_output(output: Output, context: InferenceContext) -> None:
    output.model_class.check_sets(output)
    output.model_class.check_context(output, context)


def _check_coefficients(score_count: int, outputs: list[Output], context: InferenceContext) -> None:
    if len(outputs) > 1 or not context.logarithmic:
        raise ValueError(
            "Gaussian rules require and_='product' and one Sugeno output with a weighted average."
        )
    if score_count != (expected := len(outputs[0].levels) or 1):
        raise ValueError(
            f"{outputs[0].name!r} requires {expected} sets of coefficients per rule; "
            f"got {score_count}."
        )
