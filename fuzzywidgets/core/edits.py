"""Edits: pure functions from a system to a new one, which `FuzzySystem` exposes as methods."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from .checks import check_choice, format_list
from .firing_match import match_rule_firing
from .immutable import get_fields
from .membership.base import FuzzySet
from .outputs.output import Output
from .rules import Equals, Is, Rule
from .storage.rule_base import RuleBase
from .validation import check_rule
from .variables import MISSING, Variable

if TYPE_CHECKING:
    from .system import FuzzySystem


def with_rule_base(system: FuzzySystem, rule_base: RuleBase, **changes: Any) -> FuzzySystem:
    arguments: dict[str, Any] = {"outputs": system.outputs} | system.settings | changes
    return _mark_stale_calibrations(system, type(system)((), _rule_base=rule_base, **arguments))


def replace(system: FuzzySystem, **changes: Any) -> FuzzySystem:
    """Return a system with some constructor arguments changed, such as ``and_="product"``."""
    for name in changes:
        check_choice(name, ["inputs", "outputs", "rules", *system.settings], "setting")
    if not {"inputs", "rules", "and_", "outputs"} & changes.keys():
        return with_rule_base(system, system.rule_base, **changes)
    parts: dict[str, Any] = {name: getattr(system, name) for name in ("inputs", "outputs", "rules")}
    return _mark_stale_calibrations(system, type(system)(**parts | system.settings | changes))


def _mark_stale_calibrations(old: FuzzySystem, new: FuzzySystem) -> FuzzySystem:
    """Return `new`, with each calibration that it inherits marked stale if the votes changed."""
    outputs = dict(new.outputs)
    for name, output in new.outputs.items():
        calibration = output.calibration
        is_inherited = name in old.outputs and calibration is old.outputs[name].calibration
        if calibration and is_inherited and not calibration.stale and _changes_votes(old, new):
            stale = dataclasses.replace(calibration, stale=True)
            outputs[name] = Output.of(output, calibration=stale)
    if outputs == new.outputs:
        return new
    return type(new)((), outputs, _rule_base=new.rule_base, **new.settings)


def _changes_votes(old: FuzzySystem, new: FuzzySystem) -> bool:
    def get_votes(system: FuzzySystem) -> list[Any]:
        return [(rule.name, rule.consequents, rule.weight, rule.enabled) for rule in system.rules]

    sources = match_rule_firing(old, new)
    return get_votes(old) != get_votes(new) or bool((sources < 0).any())


def with_variable(system: FuzzySystem, variable: Variable) -> FuzzySystem:
    """Replace the variable of the same name, or add it: an `Output` to the outputs."""
    old = system.outputs.get(variable.name)
    if not isinstance(variable, Output):
        if old is None:
            _check_missing_not_shadowed(system, variable)
            return with_rule_base(system, system.rule_base.with_input(variable))
        variable = Output.of(old, **get_fields(variable))
    outputs = {**system.outputs, variable.name: variable}
    if old is None:
        return replace(system, outputs=outputs)
    return with_rule_base(system, system.rule_base.with_output(old, variable), outputs=outputs)


def _check_missing_not_shadowed(system: FuzzySystem, variable: Variable) -> None:
    """Reject a set named "missing" where it would change the meaning of "x IS missing"."""
    old = system.inputs.get(variable.name) if MISSING in variable.sets else None
    users = (
        old and old.is_missing_term(MISSING) and system.rule_base.find_set_users(old.name, MISSING)
    )
    if users:
        raise ValueError(
            f"A set of {variable.name!r} cannot be named {MISSING!r}, since {format_list(users)} "
            "test for a missing value by that word."
        )


def with_output(system: FuzzySystem, name: str | None = None, /, **changes: Any) -> FuzzySystem:
    """Change options of the output called `name`, or of the only one: ``defuzzifier="mom"``."""
    name = system.output.name if name is None else check_choice(name, system.outputs, "output")
    if "kind" in changes:
        changes.setdefault("defuzzifier", "")
    return with_variable(system, Output.of(system.outputs[name], **changes))


def get_numeric_variable(system: FuzzySystem, name: str) -> Variable:
    variable = system.variable(name)
    if variable.levels:
        raise ValueError(f"{name!r} is categorical: it has levels, not a range and sets.")
    return variable


def with_sets(system: FuzzySystem, variable: str, sets: Mapping[str, FuzzySet]) -> FuzzySystem:
    """Replace or add several sets of a variable at once. Rules and weights are unchanged."""
    old = get_numeric_variable(system, variable)
    return with_variable(system, dataclasses.replace(old, sets={**old.sets, **sets}))


def with_set(system: FuzzySystem, variable: str, name: str, fuzzy_set: FuzzySet) -> FuzzySystem:
    """Replace or add one set of a variable. Rules and weights are unchanged."""
    return with_sets(system, variable, {name: fuzzy_set})


def without_set(system: FuzzySystem, variable: str, name: str) -> FuzzySystem:
    """Remove a set, or a named Sugeno function, that no rule uses."""
    old = get_numeric_variable(system, variable)
    check_choice(name, old.terms, f"set of {variable!r}")
    if users := system.rule_base.find_set_users(variable, name):
        raise ValueError(
            f"The set {name!r} of {variable!r} is used by {format_list(users)}. "
            "Change or delete those rules first."
        )
    return with_variable(system, _replace_term_name(old, name, None))


def _replace_term_name(variable: Variable, old: str, new: str | None) -> Variable:
    """Rename the set or Sugeno function `old` at its index, or remove it if `new` is None."""
    field = "sets" if old in variable.sets else "functions"
    pairs = ((new if key == old else key, term) for key, term in getattr(variable, field).items())
    changes: dict[str, Any] = {field: {key: term for key, term in pairs if key is not None}}
    return dataclasses.replace(variable, **changes)


def rename_references(rule: Rule, variable: str, new_names: Mapping[str, str]) -> Rule:
    """Return `rule` with the terms of `variable` renamed, in its conditions and consequents."""

    def rename(reference: Is) -> Is:
        if reference.variable != variable or reference.set not in new_names:
            return reference
        return dataclasses.replace(reference, set=new_names[reference.set])

    consequents = tuple(c if isinstance(c, Equals) else c.map(rename) for c in rule.consequents)
    antecedent = rule.antecedent.map(rename)
    return dataclasses.replace(rule, antecedent=antecedent, consequents=consequents)


def rename_set(system: FuzzySystem, variable: str, old: str, new: str) -> FuzzySystem:
    """Rename a set or a named Sugeno function, in the rules too."""
    before = get_numeric_variable(system, variable)
    check_choice(old, before.terms, f"set of {variable!r}")
    if new != old and new in before.terms:
        raise ValueError(f"{variable!r} already has a set {new!r}.")

    role = "inputs" if variable in system.inputs else "outputs"
    variables = {**getattr(system, role), variable: _replace_term_name(before, old, new)}
    _check_missing_not_shadowed(system, variables[variable])
    rules = [
        rename_references(rule, variable, {old: new}) if rule.uses(variable, old) else rule
        for rule in system.rules
    ]
    return replace(system, rules=rules, **{role: variables})


def add_rule(system: FuzzySystem, rule: Rule) -> FuzzySystem:
    """Add a rule at the end."""
    return replace(system, rules=[*system.rules, rule])


def with_rule(system: FuzzySystem, which: int | str, rule: Rule) -> FuzzySystem:
    """Replace the rule with that index or name by `rule`. The name is kept."""
    rule_base = system.rule_base.with_rule(system.rule_index(which), rule)
    if rule_base.coefficients is None:  # Arrays hold only valid rules, and a check builds each set.
        check_rule(rule, system.inputs, system.outputs)
    return with_rule_base(system, rule_base)


def update_rule(system: FuzzySystem, which: int | str, **changes: Any) -> FuzzySystem:
    """Change parts of a rule, such as ``weight=0.5`` or ``enabled=False``."""
    index, rule_base = system.rule_index(which), system.rule_base
    if not changes.keys() <= {"weight", "enabled"}:
        return with_rule(system, index, dataclasses.replace(system.rules[index], **changes))
    weights, enabled = rule_base.weights.tolist(), rule_base.enabled.tolist()
    weights[index] = changes.get("weight", weights[index])
    enabled[index] = changes.get("enabled", enabled[index])
    return with_rule_base(system, rule_base.with_weights(weights, enabled))


def without_rule(system: FuzzySystem, which: int | str) -> FuzzySystem:
    """Delete a rule. In a clustered TSK system, the rule's own sets are deleted too."""
    return with_rule_base(system, system.rule_base.without_rule(system.rule_index(which)))


def with_weights(system: FuzzySystem, weights: Iterable[float]) -> FuzzySystem:
    """Give every rule a new weight."""
    weights, rule_base = list(weights), system.rule_base
    if len(weights) != len(system.rules):
        raise ValueError(f"Expected {len(system.rules)} weights; got {len(weights)}.")
    return with_rule_base(system, rule_base.with_weights(weights, rule_base.enabled.tolist()))
