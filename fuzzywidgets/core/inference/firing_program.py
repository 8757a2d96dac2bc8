"""Expression-tree antecedents, compiled to a sequence of array operations."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..arrays import Array, has_nan, to_memory_order
from ..membership.base import FuzzySet, Shape
from ..membership.type2 import IntervalSet
from ..operators import CO_NORMS, SMALL_BATCH_SIZE, T_NORMS, Norm, make_in_place
from ..rules import And, Expression, Is, Junction, Rule
from .antecedents import AntecedentEvaluator
from .context import InferenceContext
from .shape_batch import ShapeBatch, to_indexer

Join = tuple[int, int, int]  # the table rows of the result and of its two operands
SetKey = tuple[str, str]  # the names of a variable and of its set
SetDegrees = dict[SetKey, Array]


class FiringFunction(Protocol):
    """Maps `encoded` rows to a firing array. It may reuse and extend the `degrees` on them."""

    def __call__(self, encoded: Array, degrees: SetDegrees | None = None, /) -> Array: ...


class Term(NamedTuple):
    """An expression, and the operators that apply inside it."""

    expression: Expression
    and_: str
    or_: str


class FiringProgram:
    """Antecedents as a program over one table, with a row for each degree that is needed.

    The rows are the plain conditions, the other terms, the partial joins, then the rules. Shared
    subexpressions, such as the first conditions in a grid of rules, are computed once.
    """

    def __init__(self, context: InferenceContext, rules: Iterable[Rule]) -> None:
        term_ids: dict[Term, int] = {}  # hashing a term is slow, so each is looked up only once
        splits = [
            (norm, [term_ids.setdefault(term, len(term_ids)) for term in terms])
            for norm, terms in (_split_antecedent(rule, context) for rule in rules)
        ]
        operands = [_get_plain_operands(term, context) for term in term_ids]
        self._plain = [plain for plain in operands if plain]
        self._compound_terms = [
            term for term, plain in zip(term_ids, operands, strict=True) if not plain
        ]
        plain_rows, other_rows = count(), count(len(self._plain))
        rows = [next(plain_rows if plain else other_rows) for plain in operands]
        chains = [(norm, [rows[term_id] for term_id in terms]) for norm, terms in splits]
        self._first_rule, steps = _schedule_joins(chains, len(rows))
        self._steps: list[tuple[Any, ...]] = [
            (norm, joins, to_indexer([join[0] for join in joins]), *np.array(joins).T[1:].copy())
            for norm, joins in steps
        ]
        bounds = context.bound_count
        self._shape = self._first_rule + len(splits), len(context.alphas), bounds
        self._context = context
        self._missing_degree = -np.inf if context.logarithmic else 0.0

    @cached_property
    def _shape_batch(self) -> ShapeBatch:
        """The plain conditions' shapes, for small batches."""
        bounds = self._shape[2]
        return ShapeBatch(
            [shape for fuzzy_set, *_ in self._plain for shape in fuzzy_set.bounds[:bounds]],
            [column for _, column, _ in self._plain for _ in range(bounds)],
            self._context.logarithmic,
        )

    def fire(self, encoded: Array, degrees: SetDegrees | None = None) -> Array:
        """Return the (planes, bounds, rules, rows) firing array. See `FiringFunction`."""
        columns = to_memory_order(encoded, "F").T
        table = np.empty((*self._shape, len(encoded)))
        if self._compound_terms:
            evaluator = AntecedentEvaluator(self._context, columns.T)
            evaluate = evaluator.evaluate_log if self._context.logarithmic else evaluator.evaluate
            for row, term in enumerate(self._compound_terms, len(self._plain)):
                table[row] = evaluate(*term)
        if len(encoded) <= SMALL_BATCH_SIZE:
            self._fill_plain_terms(table[: len(self._plain)], columns)
            for norm, _, targets, lefts, rights in self._steps:
                table[targets] = norm(table.take(lefts, 0), table.take(rights, 0))
        else:  # The plain terms are read where they are, and their rows of `table` stay unused.
            plain = self._compute_plain_terms(columns, {} if degrees is None else degrees)
            others = table[len(plain) :]  # Operands of equal shape take NumPy's fast path.
            rows = [*plain, *(others if self._context.is_type2 else others[:, 0, 0])]
            for norm, joins, *_ in self._steps:
                join = make_in_place(norm)
                for target, left, right in joins:
                    join(rows[left], rows[right], out=rows[target])
        return table[self._first_rule :].transpose(1, 2, 0, 3)

    def _fill_plain_terms(self, plain: Array, columns: Array) -> None:
        count, planes, bounds, row_count = plain.shape
        if planes > 1:
            for row, degrees in enumerate(self._compute_plain_terms(columns, {})):
                plain[row] = degrees
            return
        self._shape_batch.fill_degrees(plain.reshape(count * bounds, row_count), columns)
        if bounds == 2:  # as in IntervalSet.compute_degrees
            np.minimum(plain[:, 0, 0], plain[:, 0, 1], out=plain[:, 0, 0])
        if has_nan(columns):
            missing = np.isnan(columns)[[column for _, column, _ in self._plain], None, None]
            np.copyto(plain, self._missing_degree, where=missing)

    def _compute_plain_terms(self, columns: Array, known: SetDegrees) -> list[Array]:
        """Return the degrees of the plain conditions, and add those that `known` lacks to it."""
        context, missing_rows = self._context, dict[int, Array]()
        for fuzzy_set, column, key in self._plain:
            if key not in known:
                x, is_log = columns[column], context.logarithmic
                evaluate = fuzzy_set.compute_log_degrees if is_log else fuzzy_set.compute_degrees
                known[key] = np.asarray(evaluate(x, context.alphas), float)
                if column not in missing_rows:
                    missing_rows[column] = np.isnan(x)
                if np.count_nonzero(missing := missing_rows[column]):
                    known[key] = np.where(missing, self._missing_degree, known[key])
        return [known[key] for *_, key in self._plain]


def _get_plain_operands(
    term: Term, context: InferenceContext
) -> tuple[FuzzySet, int, SetKey] | None:
    """Return the set, input column and key of a condition without hedges; otherwise None."""
    condition = term.expression
    if not isinstance(condition, Is) or condition.hedges:
        return None
    fuzzy_set = context.inputs[condition.variable].sets.get(condition.set)  # None for IS missing
    if isinstance(fuzzy_set, Shape) or type(fuzzy_set) is IntervalSet:
        return (
            fuzzy_set,
            context.schema.indices[condition.variable],
            (condition.variable, condition.set),
        )
    return None


def _schedule_joins(
    chains: list[tuple[Norm, list[int]]], size: int
) -> tuple[int, list[tuple[Norm, list[Join]]]]:
    """Return the first rule's row, and the steps that join each rule's chain of rows from the left.

    The joins of one step do not depend on each other. The table has `size` rows so far.
    """
    steps: list[tuple[Norm, list[Join]]] = []
    lefts = [chain[0] for _, chain in chains]
    unfinished, depth = list(range(len(chains))), 1
    while unfinished := [rule for rule in unfinished if depth < len(chains[rule][1]) - 1]:
        shared: dict[Norm, dict[tuple[int, int], int]] = defaultdict(dict)
        for rule in unfinished:
            norm, chain = chains[rule]
            lefts[rule] = shared[norm].setdefault((lefts[rule], chain[depth]), size)
            size += lefts[rule] == size
        steps += [(norm, [(row, *pair) for pair, row in s.items()]) for norm, s in shared.items()]
        depth += 1
    last: dict[Norm, list[Join]] = defaultdict(list)
    for rule, (norm, chain) in enumerate(chains):
        # The maximum of a lone term and itself copies it.
        last[norm if len(chain) > 1 else np.maximum].append((size + rule, lefts[rule], chain[-1]))
    return size, [*steps, *last.items()]


def _split_antecedent(rule: Rule, context: InferenceContext) -> tuple[Norm, list[Term]]:
    """Return the top operator of a rule's antecedent, and the terms that it joins."""
    antecedent, and_, or_ = rule.antecedent, rule.and_ or context.and_, rule.or_ or context.or_
    norm, parts = T_NORMS[and_], [antecedent]
    if isinstance(antecedent, Junction) and antecedent.terms:
        is_and = isinstance(antecedent, And)
        if not context.logarithmic:
            norm, parts = norm if is_and else CO_NORMS[or_], list(antecedent.terms)
        elif is_and and and_ == "product":
            norm, parts = np.add, list(antecedent.terms)
    return norm, [Term(part, and_, or_) for part in parts]
