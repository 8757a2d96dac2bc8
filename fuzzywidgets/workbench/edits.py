"""Pure functions from the current step to the next, unscored one. Named edits respect the locks.

A `rule` argument is an index or a name. Lock errors are shown in the widgets.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ..analysis.diff import (
    describe_differences,
    describe_set_change,
    is_rule_unchanged,
)
from ..core.checks import check_choice
from ..core.firing_match import match_rule_firing
from ..core.locks import Locks
from ..core.membership.base import FuzzySet
from ..core.rules import Rule
from ..core.system import FuzzySystem
from .history import Step


def derive_step(
    step: Step,
    system: FuzzySystem,
    description: str | None = None,
    locks: Locks | None = None,
    stale: frozenset[str] | None = None,
) -> Step:
    """Return the successor of `step` that holds `system`. `Workbench.apply` lists the defaults."""
    if not isinstance(system, FuzzySystem):
        raise TypeError(f"system must be a FuzzySystem; got {type(system).__name__}.")
    locks = _keep_unchanged_locks(step, system) if locks is None else locks
    locks.check(system)
    if stale is None:
        sources = zip(system.rule_names, match_rule_firing(step.system, system), strict=True)
        stale = frozenset(name for name, source in sources if source < 0 or name in step.stale)
    description = description or _summarize_changes(describe_differences(step.system, system))
    names = {*system.schema.columns, *system.outputs} if step.bindings else ()
    bindings = {name: column for name, column in step.bindings.items() if name in names}
    inherited: dict[str, Any] = {"front": step.front, "sources": step.sources}
    return Step(system, description, None, locks, stale, bindings=bindings, **inherited)


def replace_system(
    step: Step,
    system: FuzzySystem,
    description: str | None,
    locks: Locks | None = None,
    stale: frozenset[str] | None = None,
) -> Step:
    """Return `derive_step`'s result, with a description that names any locks that it drops."""
    successor = derive_step(step, system, description, locks, stale)
    old, new = step.locks, successor.locks
    if dropped := Locks({*old.sets} - {*new.sets}, {*old.rules} - {*new.rules}):
        description = f"{successor.description} (unlocks {_describe_locks(dropped)})"
        return replace(successor, description=description)
    return successor


def load_system(
    step: Step, system: FuzzySystem, description: str, movable: Collection[str] = ()
) -> Step:
    """Replace the whole system, unless that changes a locked set or how a locked rule fires.

    The sets of the locked rules in `movable` may differ.
    """
    require_unchanged_locks(step, system, "Loading this", movable)
    return replace(derive_step(step, system, description, step.locks, frozenset()), is_fitted=True)


def require_unchanged_locks(
    step: Step, system: FuzzySystem, subject: str, movable: Collection[str] = ()
) -> None:
    """Raise ValueError if `system` changes a locked set or rule. `subject` starts the message.

    The sets of the locked rules in `movable` may differ.
    """
    old, kept = step.locks, _keep_unchanged_locks(step, system)
    rules = set(kept.rules)
    if rules:
        sources = match_rule_firing(step.system, system)
        rules = {n for n in rules if n in movable or sources[system.rule_index(n)] >= 0}
    if lost := Locks({*old.sets} - {*kept.sets}, {*old.rules} - rules):
        pronoun = "it" if len(lost.sets) + len(lost.rules) == 1 else "them"
        raise ValueError(
            f"{subject} would change what is locked: {_describe_locks(lost)}. "
            f"Unlock {pronoun} first."
        )


def extend_locks(locks: Locks, system: FuzzySystem) -> Locks:
    """Return `locks` plus the sets that its rules test, so that they fire on the same rows."""
    conditions = (
        c for name in locks.rules for c in system.rules[system.rule_index(name)].conditions
    )
    sets = [(c.variable, c.set) for c in conditions if c.variable not in system.schema.levels]
    return restrict_locks(replace(locks, sets={*locks.sets, *sets}), system)


def _describe_locks(locks: Locks) -> str:
    sets = [f"{name} of {variable}" for variable, name in sorted(locks.sets)]
    names = [*sorted(locks.rules), *sets]
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def change_sets(step: Step, variable: str, sets: Mapping[str, FuzzySet]) -> Step:
    original = step.system.variable(variable)
    changed = {name: new for name, new in sets.items() if original.sets.get(name) != new}
    for name in changed:
        _require_unlocked_set(step, variable, name)
    system, description = step.system.with_sets(variable, changed), None
    if changed and changed.keys() <= original.sets.keys():
        first, *others = changed
        change = describe_set_change(original.sets[first], changed[first], original)
        description = f"{first} of {variable}: {change}"
        description += f" (with {', '.join(others)})" if others else ""
    return derive_step(step, system, description)


def rename_set(step: Step, variable: str, old: str, new: str) -> Step:
    if not str(new).strip():
        raise ValueError("A set needs a name.")
    system = step.system.rename_set(variable, old, new)
    sets = [(variable, new) if pair == (variable, old) else pair for pair in step.locks.sets]
    description = f"Rename {old} of {variable} to {new}"
    return derive_step(step, system, description, replace(step.locks, sets=sets))


def remove_set(step: Step, variable: str, name: str) -> Step:
    _require_unlocked_set(step, variable, name)
    return derive_step(step, step.system.without_set(variable, name))


def add_rule(step: Step, new_rule: Rule | str) -> Step:
    return derive_step(step, step.system.add_rule(_coerce_rule(step.system, new_rule)))


def replace_rule(step: Step, rule: int | str, new_rule: Rule | str) -> Step:
    name = _require_unlocked_rule(step, rule)
    return derive_step(step, step.system.with_rule(name, _coerce_rule(step.system, new_rule)))


def update_rule(step: Step, rule: int | str, changes: Mapping[str, Any]) -> Step:
    name = _require_unlocked_rule(step, rule)
    system = step.system.update_rule(name, **changes)
    if system == step.system:
        return step
    # A weight or consequent that was set by hand is not stale.
    stale = step.stale - {name} if changes.keys() <= {"weight", "consequents"} else None
    return derive_step(step, system, stale=stale)


def delete_rule(step: Step, rule: int | str) -> Step:
    system = step.system.without_rule(_require_unlocked_rule(step, rule))
    for variable, name in step.locks.sets:
        if name not in system.variable(variable).sets:  # Deleting a cluster rule deletes its sets.
            _require_unlocked_set(step, variable, name)
    return derive_step(step, system)


def lock_set(step: Step, variable: str, name: str, locked: bool) -> Step:
    check_choice(name, step.system.variable(variable).sets, f"set of {variable!r}")
    return _set_lock(step, "sets", (variable, name), locked, f"{name} of {variable}")


def lock_rule(step: Step, rule: int | str, locked: bool) -> Step:
    name = get_rule_name(step.system, rule)
    return _set_lock(step, "rules", name, locked, name)


def get_rule_name(system: FuzzySystem, rule: int | str) -> str:
    return system.rule_names[system.rule_index(rule)]


def restrict_locks(locks: Locks, system: FuzzySystem) -> Locks:
    """Return the `locks` on the sets and rules that exist in `system`."""
    sets = [
        (variable, name)
        for variable, name in locks.sets
        if (variable in system.inputs or variable in system.outputs)
        and name in system.variable(variable).sets
    ]
    return Locks(sets, set(locks.rules).intersection(system.rule_names))


def _keep_unchanged_locks(step: Step, system: FuzzySystem) -> Locks:
    old, locks = step.system, restrict_locks(step.locks, system)
    sets = [(v, s) for v, s in locks.sets if old.variable(v).sets[s] == system.variable(v).sets[s]]
    return Locks(sets, [name for name in locks.rules if is_rule_unchanged(old, system, name)])


def _set_lock(step: Step, field: str, key: Any, locked: bool, label: str) -> Step:
    keys = getattr(step.locks, field)
    locks = replace(step.locks, **{field: keys | {key} if locked else keys - {key}})
    description = f"{'Lock' if locked else 'Unlock'} {label}"
    return derive_step(step, step.system, description, locks, step.stale)


def _require_unlocked_set(step: Step, variable: str, name: str) -> None:
    if (variable, name) in step.locks.sets:
        raise ValueError(f"The set {name!r} of {variable!r} is locked. Unlock it first.")


def _require_unlocked_rule(step: Step, rule: int | str) -> str:
    """Return the name of `rule`, or raise ValueError if it is locked."""
    name = get_rule_name(step.system, rule)
    if name in step.locks.rules:
        raise ValueError(f"The rule {name} is locked. Unlock it first.")
    return name


def _coerce_rule(system: FuzzySystem, rule: Rule | str) -> Rule:
    if not isinstance(rule, str):
        return rule
    from ..formats.text.reader import parse_rule  # deferred: the grammar is slow to load

    return parse_rule(rule, system)


def _summarize_changes(changes: list[str]) -> str:
    if len(changes) > 3:
        changes = [*changes[:2], f"and {len(changes) - 2} more changes"]
    return "; ".join(changes) or "Change the locks"
