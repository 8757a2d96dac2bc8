"""Random sequences of actions, after which every step and note must still be reachable."""

import random
import threading

import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.core.firing_match import match_rule_firing
from fuzzywidgets.workbench.training import start_refit

X = np.random.default_rng(0).uniform(-2, 2, (60, 2))
Y = np.sin(2 * X[:, 0]) + X[:, 1]


class WorkbenchStateMachine:
    """A workbench, and the `expected` content of every step that it has ever shown, by id."""

    def __init__(self, seed, path):
        self.rng, self.path, self.release = random.Random(seed), path, threading.Event()
        self.release.set()
        self.model = fw.AdditiveRuleRegressor(random_state=0).fit(X, Y)
        self.model.set_params(callback=lambda progress: self.release.wait())
        self.workbench = self.open_workbench()
        self.expected, self.notes, self.downloads = {}, {}, []

    def open_workbench(self):
        return fw.Workbench(self.model, X[:40], Y[:40], train=(X, Y), workspace=self.path)

    def choose_rule(self):
        return self.rng.choice(self.workbench.system.rule_names)

    def edit_weight(self):
        self.workbench.update_rule(self.choose_rule(), weight=round(self.rng.uniform(0.1, 1), 3))

    def delete_rule(self):
        if len(self.workbench.system.rules) > 1:
            self.workbench.delete_rule(self.choose_rule())

    def toggle_lock(self):
        rule = self.choose_rule()
        self.workbench.lock_rule(rule, rule not in self.workbench.locks.rules)

    def annotate_step(self):
        index = self.rng.randrange(len(self.workbench.history))
        note = self.notes[self.workbench.history[index].id] = f"note {self.rng.random()}"
        self.workbench.annotate(index, note)

    def jump_to_step(self):
        self.workbench.jump(self.rng.randrange(len(self.workbench.history)))

    def undo_step(self):
        self.workbench.undo()

    def redo_step(self):
        self.workbench.redo()

    def refit_points(self):
        self.workbench.refit()

    def start_fit(self):
        self.finish_fit()
        self.release.clear()
        start_refit(self.workbench)

    def finish_fit(self):
        self.release.set()
        if job := self.workbench.job:
            job.wait()
            assert job.error is None

    def load_solution(self):
        self.workbench.load_solution(self.rng.randrange(len(self.workbench.front)))

    def upload_system(self):
        system = self.rng.choice(self.workbench.history).system
        self.workbench.load_system(fw.loads(fw.dumps(system), "json"), "Upload")

    def download_workspace(self):
        self.downloads.append(self.workbench.export_workspace())

    def upload_workspace(self):
        if self.downloads:
            self.workbench.import_workspace(self.rng.choice(self.downloads))

    def restart_kernel(self):
        self.finish_fit()
        self.check_invariants()
        expected_id, self.workbench = self.workbench.step.id, self.open_workbench()
        for recovery in self.workbench.find_recoveries():
            self.workbench.restore(recovery)
        assert self.workbench.step.id == expected_id

    def run_random_action(self):
        actions = [
            *[self.edit_weight, self.toggle_lock, self.annotate_step, self.jump_to_step] * 2,
            *[self.delete_rule, self.undo_step, self.redo_step, self.refit_points],
            *[self.start_fit, self.finish_fit, self.load_solution, self.upload_system],
            *[self.download_workspace, self.upload_workspace, self.restart_kernel],
        ]
        before = self.workbench.step
        try:
            self.rng.choice(actions)()
        except ValueError as error:
            assert "Unlock" in str(error) and self.workbench.step == before

    def check_invariants(self):
        history = self.workbench.history
        steps = {step.id: step for step in history}
        assert len(steps) == len(history) and self.expected.keys() <= steps.keys()
        for step in history:
            parent = None if step.parent is None else history[step.parent]
            content = step.system, step.description, step.locks, step.stale, parent and parent.id
            assert self.expected.setdefault(step.id, content) == content
            assert self.notes.get(step.id, "") in step.note
            if parent and not step.description.startswith("Unlock"):
                assert parent.locks.rules <= step.locks.rules
                if not step.description.startswith("Load Pareto"):
                    sources = match_rule_firing(parent.system, step.system)
                    assert all(sources[step.system.rule_index(n)] >= 0 for n in parent.locks.rules)


@pytest.mark.parametrize("has_path", [True, False], ids=["workspace", "recovery"])
@pytest.mark.parametrize("seed", range(4))
def test_no_step_note_or_lock_is_lost(seed, has_path, tmp_path):
    machine = WorkbenchStateMachine(
        2 * seed + has_path, tmp_path / "edits.workspace" if has_path else None
    )
    for _ in range(100):
        machine.run_random_action()
        machine.check_invariants()
    machine.restart_kernel()
    machine.check_invariants()
    workbench = machine.workbench
    assert len(workbench.history) > 15
    for index, step in enumerate(workbench.history):
        workbench.jump(index)
        assert workbench.scores.current == pytest.approx(step.score)
