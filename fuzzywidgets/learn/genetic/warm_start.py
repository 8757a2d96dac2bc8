"""Reads user-supplied variables, and adapts user-supplied rules to the learned output."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...core.checks import format_list
from ...core.rules import Rule
from ...core.system import FuzzySystem
from ...core.variables import Variable
from ..sample import TrainingSample
from .consequents import ConsequentCodec, VoteCodec
from .genome import is_otherwise

_MAX_ESTIMATION_ROWS = 2000  # rows used to estimate a consequent


def read_partitions(partitions: Any) -> dict[str, Variable]:
    """Return the variables of the `partitions` parameter, by name."""
    if isinstance(partitions, FuzzySystem):
        partitions = partitions.inputs
    if isinstance(partitions, Mapping):
        partitions = partitions.values()
    variables = list(partitions) if isinstance(partitions, Iterable) else [partitions]
    for variable in variables:
        if not isinstance(variable, Variable):
            raise ValueError(f"partitions must contain Variables; got {variable!r}.")
    return {variable.name: variable for variable in variables}


def adapt_rules(
    system: FuzzySystem,
    template: FuzzySystem,
    consequents: ConsequentCodec,
    sample: TrainingSample,
    locked_names: Collection[str],
) -> list[Rule]:
    """Return the rules of `system`, with consequents on the output of `template`.

    A consequent that cannot be encoded is estimated from the data, or is an error if its rule is
    in `locked_names`. Only a vote output takes OTHERWISE, so for others such a rule is dropped.
    """
    rules = list(system.rules)
    if not isinstance(consequents, VoteCodec):
        rules = [rule for rule in rules if rule.name in locked_names or not is_otherwise(rule)]
    unencodable = [i for i, rule in enumerate(rules) if consequents.encode_rule(rule) is None]
    if not unencodable:
        return rules
    if isinstance(consequents, VoteCodec) and system.output.kind == "vote":
        missing = {part.set for i in unencodable for part in rules[i].subjects}  # type: ignore[union-attr]
        if missing := missing - set(template.output.sets):
            raise ValueError(
                f"Given rules vote for classes not in y: {format_list(sorted(missing))}."
            )
    for rule in (rules[index] for index in unencodable):
        if rule.name in locked_names:
            raise ValueError(
                f"Rule {rule.name} is locked, but its consequent cannot be expressed on "
                f"output kind {template.output.kind!r}: {rule}"
            )
    placeholder = (consequents.decode(0, 1)[0],)
    probe_rules = [replace(rules[i], consequents=placeholder) for i in unencodable]
    probe = template.replace(rules=probe_rules)
    rows = slice(None, None, len(sample.rows) // _MAX_ESTIMATION_ROWS + 1)
    firing = probe.context.to_midpoints(probe.fire(sample.values[sample.rows[rows]]))
    for index, strengths in zip(unencodable, firing, strict=True):
        consequent, _ = consequents.decode(consequents.estimate_value(strengths, rows), 1)
        rules[index] = replace(rules[index], consequents=(consequent,))
    return rules
