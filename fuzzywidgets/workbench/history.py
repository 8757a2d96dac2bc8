"""The history of a workbench: a tree of steps, from which none is ever removed."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..analysis.metrics import Metric
from ..analysis.source_table import ColumnBindings
from ..core.arrays import to_python_scalar
from ..core.immutable import FrozenDict
from ..core.locks import Locks
from ..core.system import FuzzySystem

if TYPE_CHECKING:
    from ..learn.base import ParetoSolution


class SourceFile(NamedTuple):
    """The file that a system was read from. The suffix of `name` gives its format."""

    name: str
    dialect: str | None = None


@dataclass(frozen=True)
class Step:
    """The state after one edit.

    Attributes
    ----------
    system : FuzzySystem
    description, note : str
    score : float or None
    locks : Locks
    stale : frozenset of str
        The rules whose antecedents changed after their weights or consequents were fitted.
    front : tuple of ParetoSolution
        The Pareto front of the latest fit up to this step.
    parent : int or None
        The index of the step that this one was made from. None for an original system.
    sources : frozenset of str
        The digests of the tables that the system learned from.
    id : str
        Identifies the step across kernels and files.
    bindings : mapping of str to str
        The data column that each renamed or added variable reads.
    metric : Metric or None
        What `score` measures.
    is_origin : bool
        Whether the system comes from a file or a template, and not from the parent's.
    is_fitted : bool
        Whether the system was fitted or loaded as a whole, and not edited.
    source_file : SourceFile or None
        The file that this step opened.
    """

    system: FuzzySystem
    description: str
    score: float | None
    locks: Locks
    stale: frozenset[str] = frozenset()
    note: str = ""
    front: tuple[ParetoSolution, ...] = field(default=(), repr=False)
    parent: int | None = None
    sources: frozenset[str] = field(default=frozenset(), repr=False)
    id: str = field(default="", repr=False)
    bindings: ColumnBindings = field(default=FrozenDict(), repr=False)
    metric: Metric | None = field(default=None, repr=False)
    is_origin: bool = field(default=False, repr=False)
    is_fitted: bool = field(default=False, repr=False)
    source_file: SourceFile | None = field(default=None, repr=False)


class StepHistory:
    """The `steps` in creation order, their `indices` by id, and the `index` of the current one."""

    def __init__(self, initial_step: Step) -> None:
        self.steps: tuple[Step, ...] = (initial_step,)
        self.indices = {initial_step.id: 0}
        self.index = 0
        self._redo_indices: dict[int, int] = {}  # each step's most recently visited child

    def get_step(self, index: int) -> Step:
        return self.steps[validate_index(index, len(self.steps), "step")]

    def append_step(self, step: Step) -> int:
        """Add `step` without making it current, and return its index."""
        index = len(self.steps)
        self.steps = (*self.steps, step)
        self.indices[step.id] = index
        if step.parent is not None:
            self._redo_indices[step.parent] = index
        return index

    def move_to(self, index: int) -> None:
        """Make step `index` current, and the target of redo from each of its ancestors."""
        self.index, lineage = int(index), self.get_lineage(int(index))
        self._redo_indices.update(pairwise(lineage))

    def get_lineage(self, index: int) -> tuple[int, ...]:
        """Return the indices from the root of step `index` down to that step."""
        lineage = [index]
        while (parent := self.steps[lineage[-1]].parent) is not None:
            lineage.append(parent)
        return tuple(reversed(lineage))

    @property
    def redo_index(self) -> int | None:
        return self._redo_indices.get(self.index)

    def set_note(self, index: int, note: str) -> None:
        self.update_step(index, note=note)

    def update_step(self, index: int, **changes: Any) -> None:
        step = replace(self.get_step(index), **changes)
        self.steps = (*self.steps[:index], step, *self.steps[index + 1 :])


def validate_index(index: int, count: int, item_name: str) -> int:
    """Return `index` as an int, or raise ValueError if it is not in ``range(count)``."""
    if not (isinstance(index, int | np.integer) and 0 <= index < count):
        constraint = f"the index must be an integer in [0, {count - 1}]" if count else "none exist"
        raise ValueError(f"There is no {item_name} {to_python_scalar(index)!r}: {constraint}.")
    return int(index)
