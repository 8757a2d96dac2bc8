"""Antecedents in plain words."""

import numpy as np

from ..core.inference.antecedents import AntecedentEvaluator
from ..core.rules import Expression, Is, Junction, Not, Or, Otherwise

_MAX_WORDED_TERMS = 6


@np.errstate(all="ignore")
def format_satisfied_conditions(antecedent: Expression, evaluator: AntecedentEvaluator) -> str:
    """Word `antecedent` without the OR alternatives that have degree 0 in the evaluator's row."""
    return _format_expression(_drop_unsatisfied_alternatives(antecedent, evaluator))


def _drop_unsatisfied_alternatives(
    expression: Expression, evaluator: AntecedentEvaluator
) -> Expression:
    if not isinstance(expression, Junction):
        return expression
    terms = expression.terms
    if isinstance(expression, Or):
        terms = tuple(term for term in terms if evaluator.evaluate(term).any()) or terms
    pruned = type(expression)(*(_drop_unsatisfied_alternatives(t, evaluator) for t in terms))
    return pruned.terms[0] if len(pruned.terms) == 1 else pruned


def _format_expression(expression: Expression) -> str:
    if isinstance(expression, Otherwise):
        return "no other rule votes strongly enough"
    inner = expression.term if isinstance(expression, Not) else expression
    if isinstance(inner, Is):
        verb = "is" if inner is expression else "is not"
        return " ".join([inner.variable, verb, *inner.hedges, inner.set])
    if inner is not expression:
        return f"not ({_format_expression(inner)})"
    assert isinstance(expression, Junction)
    parts = [
        f"({_format_expression(term)})" if isinstance(term, Junction) else _format_expression(term)
        for term in expression.terms[:_MAX_WORDED_TERMS]
    ]
    if hidden_count := len(expression.terms) - len(parts):
        parts.append(f"{hidden_count} more")
    return f" {type(expression).__name__.lower()} ".join(parts) or "the rule always applies"
