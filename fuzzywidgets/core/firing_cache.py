"""Incremental inference: after an edit, only the sets and rules that it affects are evaluated."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .arrays import Array
from .engine import BlockMemo, InferenceEngine, Results, Update, concatenate_results
from .firing_match import match_rule_firing
from .inference.type_reduction import compute_midpoints
from .linear_engine import LinearEngine

if TYPE_CHECKING:
    from .system import FuzzySystem

MAX_CACHED_ELEMENTS = 2**26  # firing strengths and degrees of sets: 512 MB


class Rows(NamedTuple):
    """`encoded` rows, and any `labels`: for each row an index below `label_count`."""

    encoded: Array
    labels: Array | None = None
    label_count: int = 1


class RuleActivity(NamedTuple):
    """The (rules, labels) `totals` of firing strength, and whether each rule fires on any row."""

    totals: Array
    is_fired: Array


class _State(NamedTuple):
    """With `is_linear`, `firing` has the format of `LinearEngine`. `memos` are by block of rows."""

    system: FuzzySystem
    rows: Rows
    firing: Array
    is_linear: bool
    activity: RuleActivity
    memos: dict[Hashable, BlockMemo]


class FiringCache:
    """The intermediate results of the last evaluation, which the next one updates in place.

    Any system may follow any other. `max_elements` is `MAX_CACHED_ELEMENTS` by default. Above it,
    the degrees of the sets are not cached, and then nothing is. The cache is not thread-safe.
    """

    def __init__(self, max_elements: int | None = None) -> None:
        self._max_elements = MAX_CACHED_ELEMENTS if max_elements is None else max_elements
        self._state: _State | None = None

    def _take_state(self, system: FuzzySystem, rows: Rows) -> _State | None:
        """Return the state if `system` can reuse it. An interrupted update then leaves none."""
        state, self._state = self._state, None
        is_reusable = (
            state is not None
            and state.rows.encoded is rows.encoded
            and state.rows.labels is rows.labels
            and state.system.context.firing_format == system.context.firing_format
            and not (state.is_linear and system.is_chained)
        )
        return state if is_reusable else None

    def evaluate(self, system: FuzzySystem, rows: Rows) -> tuple[Results, RuleActivity]:
        encoded, rule_count = rows.encoded, len(system.rules)
        shape = len(system.alphas), system.context.bound_count, rule_count
        max_count = self._max_elements // (shape[0] * shape[1] * len(encoded))
        set_count = min(system.rule_base.set_count, system.n_conditions)
        is_cached, keeps_degrees = 0 < rule_count <= max_count, rule_count + set_count <= max_count
        if (old := self._take_state(system, rows)) and is_cached:
            sources = match_rule_firing(old.system, system)
            firing, activity = _align_rules(old, sources)
            old_memos = _drop_changed_degrees(old, system)
        else:
            old, sources, old_memos = None, np.full(rule_count, -1), {}
            firing = np.empty((*shape, len(encoded) if is_cached else 0))
            totals = np.zeros((rule_count, rows.label_count))
            activity = RuleActivity(totals, np.zeros(rule_count, dtype=bool))
        changed = np.flatnonzero(sources < 0).tolist()
        if old and len(changed) < rule_count:
            engine = LinearEngine(system.engine) if old.is_linear else system.engine
        else:
            engine = _select_engine(system, encoded)
        update_block, memos = engine.compile_update(changed), dict[Hashable, BlockMemo]()

        def evaluate_block(block: Array, block_rows: slice) -> Results:
            key = block_rows.start, block_rows.stop
            memo = old_memos.pop(key, BlockMemo({}, {}))
            block_firing = firing[..., block_rows] if is_cached else np.empty((*shape, len(block)))
            update = update_block(block_firing, block, memo)
            if is_cached:
                memos[key] = memo if keeps_degrees else memo._replace(degrees={})
            labels = None if rows.labels is None else rows.labels[block_rows]
            _add_activity(activity, system, changed, update, labels)
            return update.results

        results = concatenate_results(engine.map_blocks(encoded, evaluate_block))
        if is_cached:
            is_linear = isinstance(engine, LinearEngine)
            self._state = _State(system, rows, firing, is_linear, activity, memos)
        return results, activity


def _select_engine(system: FuzzySystem, encoded: Array) -> InferenceEngine:
    if not system.logarithmic or system.is_chained:
        return system.engine
    engine = LinearEngine(system.engine)
    return engine if engine.is_efficient_for(encoded) else system.engine


def _align_rules(state: _State, sources: Array) -> tuple[Array, RuleActivity]:
    """Return the firing and activity of `state`, with its rule ``sources[i]`` at index i.

    For a source of -1, the firing is arbitrary and the activity is zero.
    """
    firing, (totals, is_fired), is_reused = state.firing, state.activity, sources >= 0
    if firing.shape[2] != len(sources) or (sources != np.arange(len(sources)))[is_reused].any():
        firing = firing.take(sources, axis=2)
    totals = np.where(is_reused[:, None], totals[sources], 0)
    return firing, RuleActivity(totals, is_fired[sources] & is_reused)


def _drop_changed_degrees(state: _State, system: FuzzySystem) -> dict[Hashable, BlockMemo]:
    """Return the memos of `state`, without the degrees that differ in `system` or read a link."""

    def is_unchanged(name: str, set_name: str) -> bool:
        old, new = state.system.inputs.get(name), system.inputs.get(name)
        if old is None or new is None or old.sets[set_name] != new.sets.get(set_name):
            return False
        return (old.clamp and old.range) == (new.clamp and new.range)

    all_degrees = [memo.degrees for memo in state.memos.values()]
    for key in set().union(*all_degrees):
        if not is_unchanged(*key):
            for degrees in all_degrees:
                degrees.pop(key, None)
    return state.memos


def _add_activity(
    activity: RuleActivity,
    system: FuzzySystem,
    rules: list[int],
    update: Update,
    labels: Array | None,
) -> None:
    """Add the firing of `rules` on one block of rows, which have `labels`, to `activity`."""
    if not rules:
        return
    if not activity.is_fired[rules].all():
        activity.is_fired[rules] |= system.context.find_fired_rules(update.firing)
    strengths = compute_midpoints(update.degrees, system.alphas)
    if labels is None:
        activity.totals[rules, 0] += strengths.sum(axis=1)
    else:
        one_hot = (labels == np.arange(activity.totals.shape[1])[:, None]).astype(float)
        # A dot product for each rule and label, whose round-off does not depend on other rules.
        activity.totals[rules] += (strengths[:, None, None] @ one_hot[:, :, None])[:, :, 0, 0]
