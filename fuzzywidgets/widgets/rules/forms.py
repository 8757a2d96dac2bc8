"""Serialization of a rule for the menus of js/rules/menus.tsx."""

from dataclasses import replace
from typing import Any, Literal, NotRequired, TypedDict, final

from ...analysis.inputs import list_formula_operands
from ...core.checks import check_choice
from ...core.operators import CO_NORMS, HEDGES, T_NORMS
from ...core.outputs.output import Output
from ...core.rules import (
    Affine,
    And,
    Consequent,
    Equals,
    Expression,
    Is,
    Junction,
    Not,
    Or,
    Otherwise,
    Points,
    Rule,
)
from ...core.system import FuzzySystem
from ...core.variables import MISSING
from ...plotting.charts import Range
from ...plotting.rule_tokens import is_level_group, is_literal

# Above these limits, a rule is edited as text.
MAX_CONDITIONS = 24
MAX_SET_OPTIONS = 20_000
MAX_COEFFICIENTS = 24


@final
class ClauseState(TypedDict):
    variable: str
    negated: bool
    hedges: tuple[str, ...]
    set: str
    alternatives: NotRequired[list[str]]  # the other levels of a group


@final
class FormulaState(TypedDict):
    variable: str
    label: str | None
    operator: Literal["=", "+="]
    range: Range
    constant: float
    coefficients: list[tuple[str, float]]


class RuleParts(TypedDict):
    is_otherwise: bool  # if so, `conditions` are ignored
    connective: Literal["AND", "OR"]
    conditions: list[ClauseState]
    consequents: list[ClauseState | FormulaState]
    and_: str | None
    or_: str | None


class RuleOptions(TypedDict):
    inputs: list[tuple[str, list[str]]]  # (variable, set names) for conditions
    categorical_inputs: list[str]
    outputs: list[tuple[str, list[str]]]
    modifiable_outputs: list[str]  # whose consequents take NOT and hedges
    accepts_otherwise: bool
    default_consequents: list[ClauseState | FormulaState]
    hedges: list[str]
    and_: list[str]
    or_: list[str]


class RuleMenus(TypedDict):
    parts: RuleParts
    options: RuleOptions


class RuleFormState(TypedDict):
    text: str
    menus: RuleMenus | None  # None if the rule is too nested or too long for menus
    menu_text: str  # `text` without the weight and the enabled flag


def create_default_rule(system: FuzzySystem) -> Rule:
    """Return the rule that the form for a new rule starts with."""
    for variable in system.inputs.values():
        for name in variable.sets:
            output = next(iter(system.outputs.values()))
            return Rule(variable[name], _get_default_consequents(output))
    raise ValueError("No input has a set yet. Add one in the editor first.")


def _get_default_consequents(output: Output) -> list[Consequent]:
    return output.model_class.get_default_consequents(output)


def _accepts_modifiers(output: Output) -> bool:
    try:
        output.model_class.check_consequent(output, Not(Is(output.name, next(iter(output.terms)))))
    except ValueError:
        return False
    return True


def build_menus(system: FuzzySystem, rule: Rule) -> RuleMenus | None:
    """Return the parts of `rule` and their options, or None if menus cannot represent it."""
    antecedent = rule.antecedent
    terms: tuple[Expression, ...] = (antecedent,)
    if isinstance(antecedent, Otherwise):  # the condition to start from, if it becomes an IF rule
        name, variable = next(iter(system.inputs.items()))
        terms = (Is(name, next(iter(variable.sets), MISSING)),)
    elif isinstance(antecedent, Junction) and not is_level_group(system, antecedent):
        terms = antecedent.terms
    if not 0 < len(terms) <= MAX_CONDITIONS:
        return None
    if not all(is_literal(term) or is_level_group(system, term) for term in terms):
        return None
    if system.rule_base.set_count > MAX_SET_OPTIONS:
        return None
    outputs = system.outputs.values()
    # A condition on an output chains it to another output.
    operands = [*system.inputs.values(), *(outputs if len(outputs) > 1 else ())]
    parts: RuleParts = {
        "is_otherwise": isinstance(antecedent, Otherwise),
        "connective": "OR" if isinstance(antecedent, Or) and len(terms) > 1 else "AND",
        "conditions": [_serialize_clause(term) for term in terms],
        "consequents": [_serialize_consequent(system, c) for c in rule.consequents],
        "and_": rule.and_,
        "or_": rule.or_,
    }
    options: RuleOptions = {
        "inputs": [(v.name, [*dict.fromkeys([*v.sets, MISSING])]) for v in operands],
        "categorical_inputs": [v.name for v in operands if v.levels],
        "accepts_otherwise": any(output.model_class.accepts_otherwise for output in outputs),
        "outputs": [(v.name, list(v.terms)) for v in outputs if v.terms],
        "modifiable_outputs": [v.name for v in outputs if v.terms and _accepts_modifiers(v)],
        "default_consequents": [
            _serialize_consequent(system, c) for v in outputs for c in _get_default_consequents(v)
        ],
        "hedges": list(HEDGES),
        "and_": list(T_NORMS),
        "or_": list(CO_NORMS),
    }
    return {"parts": parts, "options": options}


def format_menu_text(rule: Rule) -> str:
    """Format `rule` without its weight and enabled flag, which the menus omit."""
    return str(replace(rule, weight=1.0, enabled=True))


def _serialize_consequent(
    system: FuzzySystem, part: Expression | Equals
) -> ClauseState | FormulaState:
    if isinstance(part, Equals):
        numeric = list_formula_operands(system, part.variable)
        has_slopes = not isinstance(part, Points) and len(numeric) <= MAX_COEFFICIENTS
        zeros = dict.fromkeys(numeric if has_slopes else (), 0.0)
        return {
            "variable": part.variable,
            "label": None if part.label is None else str(part.label),
            "operator": "+=" if isinstance(part, Points) else "=",
            "range": system.outputs[part.variable].range,
            "constant": part.function.constant,
            "coefficients": list({**zeros, **part.function.coefficients}.items()),
        }
    return _serialize_clause(part)


def _serialize_clause(part: Expression) -> ClauseState:
    condition, *alternatives = part.conditions
    return {
        "variable": condition.variable,
        "negated": isinstance(part, Not),
        "hedges": condition.hedges,
        "set": condition.set,
        "alternatives": [alternative.set for alternative in alternatives],
    }


def deserialize_rule(system: FuzzySystem, parts: RuleParts, original: Rule | None = None) -> Rule:
    """Build a rule from `parts`, with the weight and enabled flag of `original`."""
    junction = Or if check_choice(parts["connective"], ("AND", "OR"), "connective") == "OR" else And
    return Rule(
        Otherwise()
        if parts["is_otherwise"]
        else junction(*map(_deserialize_condition, parts["conditions"])),
        [
            _deserialize_clause(c) if "set" in c else _deserialize_formula(system, c)
            for c in parts["consequents"]
        ],
        original.weight if original else 1.0,
        original.enabled if original else True,
        parts["and_"],
        parts["or_"],
    )


def _deserialize_condition(part: ClauseState) -> Expression:
    if not part.get("alternatives"):
        return _deserialize_clause(part)
    group = Or(*(Is(part["variable"], name) for name in [part["set"], *part["alternatives"]]))
    return Not(group) if part["negated"] else group


def _deserialize_clause(part: ClauseState) -> Is | Not:
    condition = Is(part["variable"], part["set"], tuple(part["hedges"]))
    return Not(condition) if part["negated"] else condition


def _deserialize_formula(system: FuzzySystem, part: FormulaState) -> Equals:
    labels: dict[str | None, Any] = {str(v): v for v in system.variable(part["variable"]).levels}
    function = Affine(part["constant"], dict(part["coefficients"]))
    formula_class = Points if part["operator"] == "+=" else Equals
    return formula_class(part["variable"], function, labels.get(part["label"]))
