"""`Audit`: the findings about a rule base, and the output values that it can reach."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ..core.number_format import format_value
from ..core.outputs.result import OutputResult
from ..core.system import FuzzySystem
from . import findings
from .dataset import Dataset
from .evaluation import Evaluation
from .findings import Finding
from .monotonicity import find_reversals
from .probes import Probes


class Audit:
    """The result of `FuzzySystem.audit`.

    Attributes
    ----------
    findings : tuple of Finding
    reversals : tuple of Finding
        Where an output is not monotonic in an input. That may be intended, so they are apart from
        `findings`. The search runs on first use.
    reachable : dict
        For each output, the minimum and maximum that a search of the inputs' ranges found, or the
        classes that it found. Empty if no rule ever fires. The search runs on first use.
    """

    def __init__(self, system: FuzzySystem, evaluation: Evaluation | None = None) -> None:
        self._system, self._evaluation, self._probes = system, evaluation, Probes(system)
        self._probed = system.engine.compute_coverage(self._probes.rows)
        self.findings = tuple(self._run_checks())

    def _run_checks(self) -> Iterator[Finding]:
        system, evaluation = self._system, self._evaluation
        data = evaluation.compute_coverage() if evaluation else None
        has_fallback = all(model.is_always_covered for model in system.engine.models.values())
        variables = (*system.rule_base.partitioned_inputs, *system.outputs.values())
        partitions = [findings.SampledPartition(v) for v in variables if v.sets and not v.levels]
        for partition in partitions:
            if partition.variable.name in system.inputs and not has_fallback:
                yield from partition.find_gaps()
        if data:
            yield from findings.find_uncovered_rows(system, data)
        yield from findings.find_uncovered_regions(system, self._probed, self._probes.uniform_count)
        scope = "on these rows" if data else "within the inputs' ranges"
        yield from findings.find_dead_rules(system, data or self._probed, scope)
        yield from findings.find_out_of_range_rules(system)
        if evaluation:
            yield from findings.find_weak_rules(evaluation)
            yield from findings.find_rare_rules(evaluation)
        if system.rule_base.clusters:
            yield from findings.find_similar_clusters(system)
            return
        yield from findings.find_empty_consequents(system)
        yield from findings.find_repeated_antecedents(system)
        yield from findings.find_unused_sets(system)
        for partition in partitions:
            index = system.schema.indices.get(partition.variable.name)
            values = data.rows[:, index] if data and index is not None else None
            yield from partition.find_similar_sets(values)

    @cached_property
    def reversals(self) -> tuple[Finding, ...]:
        uniform_rows = self._probes.rows[: self._probes.uniform_count]
        rows = self._evaluation.data.encoded if self._evaluation else uniform_rows
        return tuple(find_reversals(self._system, rows))

    @cached_property
    def reachable(self) -> dict[str, tuple[Any, ...]]:
        return {name: self._find_extremes(result) for name, result in self._probed.results.items()}

    def _find_extremes(self, result: OutputResult) -> tuple[Any, ...]:
        rows, values = self._probes.rows[result.covered], result.values[result.covered]
        if result.output.levels:
            return tuple(result.output.levels[code] for code in np.unique(values))
        if not len(values):
            return ()
        best, sides = rows[[values.argmin(), values.argmax()]], np.arange(2)
        for steps in self._probes.search_steps:  # a random search, downwards and upwards at once
            neighbors = (best[:, None] + steps).clip(*self._system.rule_base.ranges.T)
            result = self._system.evaluate(np.concatenate(neighbors))[result.output.name]
            values, covered = result.values.reshape(2, -1), result.covered.reshape(2, -1)
            index = np.where(covered, values * [[-1], [1]], -np.inf).argmax(axis=1)
            best = neighbors[sides, index]
        return tuple(values[sides, index].tolist())

    def of_kind(self, kind: str) -> list[Finding]:
        candidates = self.reversals if kind == "non-monotonic" else self.findings
        return [finding for finding in candidates if finding.kind == kind]

    @property
    def reach(self) -> list[str]:
        """What each output can reach, in words."""
        lines = []
        for name, output in self._system.outputs.items():
            values = [format_value(value, output.range) for value in self.reachable[name]]
            if not values:
                lines.append(f"No input gives {name} a value.")
            elif output.levels:
                lines.append(f"{name} can be {', '.join(values)}.")
            else:
                declared = " to ".join(format_value(end, output.range) for end in output.range)
                lines.append(f"{name} reaches {' to '.join(values)}; its range is {declared}.")
        return lines

    def __repr__(self) -> str:
        lines = [f"{finding.kind}: {finding.message}" for finding in self.findings]
        reversals = [finding.message for finding in self.reversals]
        return "\n".join([*(lines or ["No faults found."]), *self.reach, *reversals])

    def _repr_html_(self) -> str:
        from ..plotting.html import render_audit

        return render_audit(self)


def audit_system(system: FuzzySystem, X: Any, y: Any) -> Audit:
    if X is None and y is not None:
        raise ValueError("y requires X; got X=None.")
    return Audit(system, None if X is None else Evaluation(system, Dataset.read(system, X, y)))
