"""The sets and rules that a refit must not change."""

from collections.abc import Collection
from dataclasses import dataclass

from .checks import check_choice
from .immutable import set_fields
from .system import FuzzySystem


@dataclass(frozen=True)
class Locks:
    """Sets, as (variable, set) pairs, and rules, by name, that a learner must not change.

    Examples
    --------
    >>> locks = Locks(sets=[("age", "young")], rules=["R2"])
    >>> "R2" in locks.rules
    True
    """

    sets: Collection[tuple[str, str]] = frozenset()
    rules: Collection[str] = frozenset()

    def __post_init__(self) -> None:
        pairs = list(self.sets)  # an iterator can be read only once
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise ValueError(f"sets must be (variable, set) pairs; got {self.sets!r}.")
        rules = [self.rules] if isinstance(self.rules, str) else self.rules
        set_fields(self, sets=frozenset(map(tuple, pairs)), rules=frozenset(rules))

    def __bool__(self) -> bool:
        return bool(self.sets or self.rules)

    def check(self, system: FuzzySystem) -> None:
        """Raise ValueError if a lock names a set or rule that `system` does not have."""
        for variable, name in self.sets:
            check_choice(name, system.variable(variable).sets, f"set of {variable!r}")
        for name in self.rules:
            check_choice(name, system.rule_names, "rule")
