"""The edit methods of a workbench. Each commits the result of one pure function as a step."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.locks import Locks
from ..core.membership.base import FuzzySet
from ..core.rules import Rule
from ..core.system import FuzzySystem
from ..core.variables import Variable
from . import design, edits
from .events import synchronized
from .history import SourceFile
from .provenance import UNKNOWN_SOURCE
from .refits import RefitMixin

if TYPE_CHECKING:
    from ..learn.base import ParetoSolution


class EditMixin(RefitMixin):
    """The members of `Workbench` that edit systems, sets, rules, locks and variables."""

    # Whole systems

    @synchronized
    def apply(
        self,
        system: FuzzySystem,
        description: str | None = None,
        *,
        fitted: bool = False,
        locks: Locks | None = None,
        stale: frozenset[str] | None = None,
        front: Sequence[ParetoSolution] = (),
    ) -> None:
        """Make `system` the next step. After an undo, this starts a new branch.

        Parameters
        ----------
        system : FuzzySystem
        description : str, optional
            By default, the differences from the current system.
        fitted : bool
            Whether the weights and consequents were just fitted, so that no rule is stale.
        locks : Locks, optional
            By default, the current locks on the sets and rules that `system` leaves unchanged.
            The description names the locks that are dropped.
        stale : frozenset of str, optional
            By default, the stale rules plus those whose antecedents this step changes.
        front : sequence of ParetoSolution
            Replaces the current front, unless it is empty.
        """
        if fitted and stale is None:
            stale = frozenset()
        step = edits.replace_system(self.step, system, description, locks, stale)
        sources = step.sources | {UNKNOWN_SOURCE} if fitted else step.sources
        front = tuple(front) or step.front
        self._commit_step(replace(step, front=front, sources=sources, is_fitted=fitted))

    @synchronized
    def load_system(
        self,
        system: FuzzySystem,
        description: str,
        sources: frozenset[str] | None = None,
        movable: Collection[str] = (),
        is_origin: bool = False,
        source_file: SourceFile | None = None,
    ) -> None:
        """Make a `system` from elsewhere the next step, unless that changes what is locked.

        `sources` are the digests of the tables that it learned from, if they are known. The sets
        of the locked rules in `movable` may differ. With `is_origin`, as for a file or a template,
        the step becomes `origin_index`, and the data may lack the columns of its variables.
        A `source_file` other than the current one makes a step even if `system` is unchanged.
        """
        step = edits.load_system(self.step, system, description, movable)
        if is_origin and system != self.system:
            bindings = design.bind_loaded_system(system, self.step, self.data)
            step = replace(step, bindings=bindings, is_origin=True)
        if sources is None:  # A file is often a download of some step, or an edit of one.
            equal_steps = (other.sources for other in self.history if other.system == system)
            sources = next(equal_steps, step.sources | {UNKNOWN_SOURCE})
        self._commit_step(replace(step, sources=sources, source_file=source_file))

    # Sets, rules and locks

    @synchronized
    def change_sets(self, variable: str, sets: Mapping[str, FuzzySet]) -> None:
        """Replace or add `sets` of `variable`. The step is named after the first changed set."""
        self._commit_step(edits.change_sets(self.step, variable, sets))

    @synchronized
    def rename_set(self, variable: str, old: str, new: str) -> None:
        """Rename a set, in the rules and the locks too."""
        self._commit_step(edits.rename_set(self.step, variable, old, new))

    @synchronized
    def remove_set(self, variable: str, name: str) -> None:
        """Remove a set that no rule uses."""
        self._commit_step(edits.remove_set(self.step, variable, name))

    @synchronized
    def add_rule(self, rule: Rule | str) -> None:
        """Append `rule`, which is a `Rule` or its text."""
        self._commit_step(edits.add_rule(self.step, rule))

    @synchronized
    def replace_rule(self, which: int | str, rule: Rule | str) -> None:
        """Replace the rule `which` with `rule`, which is a `Rule` or its text."""
        self._commit_step(edits.replace_rule(self.step, which, rule))

    @synchronized
    def update_rule(self, rule: int | str, **changes: Any) -> None:
        """Change fields of `rule`, such as ``weight=0.5`` or ``enabled=False``."""
        self._commit_step(edits.update_rule(self.step, rule, changes))

    @synchronized
    def delete_rule(self, rule: int | str) -> None:
        """Delete a rule."""
        self._commit_step(edits.delete_rule(self.step, rule))

    @synchronized
    def lock_set(self, variable: str, name: str, locked: bool = True) -> None:
        """Lock or unlock a set. Neither a refit nor an edit changes a locked set."""
        self._commit_step(edits.lock_set(self.step, variable, name, locked))

    @synchronized
    def lock_rule(self, rule: int | str, locked: bool = True) -> None:
        """Lock or unlock a rule. Neither a refit nor an edit changes a locked rule."""
        self._commit_step(edits.lock_rule(self.step, rule, locked))

    # Structure

    @synchronized
    def add_variable(self, variable: Variable) -> None:
        """Add an input, or an `Output`. It reads the data column of its name, if there is one."""
        self._commit_step(design.add_variable(self._bound_step, variable))

    @synchronized
    def rename_variable(self, old: str, new: str) -> None:
        """Rename a variable, in the rules and the locks too. It keeps its data column."""
        self._commit_step(design.rename_variable(self._bound_step, old, new))

    @synchronized
    def move_variable(self, name: str, index: int) -> None:
        """Move a variable to `index` among the inputs, or among the outputs."""
        self._commit_step(design.move_variable(self._bound_step, name, index))

    @synchronized
    def remove_variable(self, name: str) -> None:
        """Remove a variable, as `FuzzySystem.without_variable` does."""
        self._commit_step(design.remove_variable(self._bound_step, name))

    @synchronized
    def bind_column(self, name: str, column: str) -> None:
        """Make the variable `name` read `column` of the data."""
        self._commit_step(design.bind_column(self._bound_step, self.data, name, column))

    @synchronized
    def set_range(self, name: str, limits: tuple[float, float], rescale: bool = False) -> None:
        """Change a variable's range. With `rescale`, its sets and formulas follow."""
        self._commit_step(design.set_range(self.step, name, limits, rescale))

    @synchronized
    def fill_variable(self, name: str, sets: int | Sequence[str], shape: str = "triangle") -> None:
        """Replace a variable's sets by evenly spaced ones. `sets` is their number or names."""
        self._commit_step(design.fill_variable(self.step, name, sets, shape))

    @synchronized
    def rename_sets(self, variable: str, names: Sequence[str]) -> None:
        """Give the sets of `variable` the `names`, in order."""
        self._commit_step(design.rename_sets(self.step, variable, names))

    @synchronized
    def convert_output(self, name: str, kind: str) -> None:
        """Convert an output and its rules to "mamdani", "sugeno" or "tsukamoto"."""
        self._commit_step(design.convert_output(self.step, name, kind))

    @synchronized
    def set_levels(self, name: str, levels: Sequence[Any]) -> None:
        """Make a variable categorical, or replace its levels. Rules follow renamed levels."""
        self._commit_step(design.set_levels(self.step, name, levels))

    @synchronized
    def remove_levels(self, name: str, kind: str | None = None) -> None:
        """Make a categorical variable numeric, with a set for each level. `kind` is an output's."""
        self._commit_step(design.remove_levels(self.step, name, kind))

    @synchronized
    def generate_rules(
        self, variables: Sequence[str] | None = None, outputs: Sequence[str] | None = None
    ) -> None:
        """Add a rule for each combination of the sets of `variables` that has none for `outputs`.

        The defaults are all inputs and all outputs. Consequents follow the targets of `training`.
        """
        data = self.training
        self._commit_step(design.generate_rules(self._bound_step, data, variables, outputs))
