"""Workspace and recovery files: resuming, crashes, full disks, several writers and bad files."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

import fuzzywidgets as fw
from fuzzywidgets.formats.json_format import JsonWriter, write_json
from fuzzywidgets.workbench import recovery, workspace
from fuzzywidgets.workbench.journal import Journal
from tests.core.systems import EVERY_KIND, make_bird_classifier, make_gaussian_system, make_tipper
from tests.workbench.factories import fit_pareto_classifier, make_two_class_data

VERSION_1_FILE = Path(__file__).parent / "version-1.workspace"
WRITER_SCRIPT = """
import sys, fuzzywidgets as fw
from tests.core.systems import make_tipper
workbench = fw.Workbench(make_tipper(), workspace=sys.argv[1])
print("ready", flush=True)
sys.stdin.readline()
for index in range(1, int(sys.argv[3])):
    workbench.apply(workbench.system.replace(name=f"{sys.argv[2]}{index}"), f"{sys.argv[2]}{index}")
    assert workbench.workspace.error is None
    print(workbench.step.description, flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "edits.workspace"


def summarize_steps(workbench):
    return [
        (s.system, s.description, s.note, s.locks, s.stale, s.parent, s.score, s.front)
        for s in workbench.history
    ]


def make_branched_edits(workbench):
    workbench.update_rule(0, weight=0.5)
    workbench.lock_rule(1)
    workbench.annotate(1, "Zu streng, für </script>\nalle")
    workbench.jump(1)
    workbench.delete_rule(0)
    workbench.jump(2)
    return workbench


def start_writers(path, prefixes, step_count):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", WRITER_SCRIPT, str(path)]
    cwd = Path(__file__).parents[2]
    writers = [
        subprocess.Popen([*command, p, str(step_count)], cwd=cwd, **options) for p in prefixes
    ]
    assert all(writer.stdout.readline() == "ready\n" for writer in writers)
    for writer in writers:
        print(file=writer.stdin, flush=True)
    return writers


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_workspace_resumes_steps_notes_locks_and_position(kind, path):
    first = make_branched_edits(fw.Workbench(EVERY_KIND[kind], workspace=path))
    second = fw.Workbench(EVERY_KIND[kind], workspace=path)
    assert (summarize_steps(second), second.position) == (summarize_steps(first), 2)


def test_version_1_file_opens(path):
    shutil.copy(VERSION_1_FILE, path)
    workbench = fw.Workbench(make_tipper(), workspace=path)
    assert workbench.system == make_tipper().update_rule(0, weight=0.5)
    assert workbench.locks == fw.Locks(rules=["R2"])
    assert workbench.history[workbench.step.parent].note.startswith("Zu streng")
    assert workbench.history[-1].system == make_tipper().without_rule(0)


def test_workspace_of_another_model_keeps_both_models_and_fronts(path):
    X, y = make_two_class_data()
    old_model, new_model = fit_pareto_classifier(X[:60], y[:60]), fit_pareto_classifier(X, y)
    first = fw.Workbench(old_model, X[80:], y[80:], workspace=path)
    first.update_rule(0, weight=0.123)
    size = path.stat().st_size
    second = fw.Workbench(new_model, X[:40], y[:40], workspace=path)
    assert (second.system, second.original) == (first.system, old_model.system_)
    assert second.front == first.front
    assert second.scores.original == fw.Workbench(old_model, X[:40], y[:40]).scores.current
    assert second.get_row_usage().label == "40 rows"  # its training rows are not in this kernel
    assert (second.notice.index, path.stat().st_size) == (0, size)
    second.jump(0)
    assert fw.Workbench(new_model, workspace=path).system == new_model.system_


def test_workspace_holds_no_rows(path):
    X, y = make_two_class_data()
    workbench = fw.Workbench(fit_pareto_classifier(X, y), X, y, workspace=path)
    workbench.update_rule(0, weight=0.123)
    workbench.select_row(3)
    workbench.refit()
    inner_values = np.sort(X.to_numpy(), axis=0)[1:-1].ravel().tolist()
    assert not [value for value in inner_values if f"{abs(value):.12f}"[:-1] in path.read_text()]


def test_edit_of_wide_system_appends_a_small_delta(path):
    rng = np.random.default_rng(0)
    system = fw.TSKRegressor(20, 0, random_state=0).fit(rng.random((60, 500)), rng.random(60))
    workbench = fw.Workbench(system, workspace=path)
    workbench.update_rule(0, weight=0.5)
    size = path.stat().st_size
    workbench.update_rule(1, weight=0.5)
    assert path.stat().st_size - size < size / 20
    assert fw.Workbench(system, workspace=path).system == workbench.system


def test_every_prefix_of_a_workspace_opens_and_accepts_edits(path):
    expected = summarize_steps(
        make_branched_edits(fw.Workbench(make_bird_classifier(), workspace=path))
    )
    content, step_counts = path.read_bytes(), []
    line_ends = [index for index, byte in enumerate(content) if byte == ord("\n")]
    near_ends = {end + offset for end in line_ends for offset in (-1, 0, 1, 2)}
    for length in sorted({*range(60), *range(0, len(content), 97), *near_ends}):
        path.write_bytes(content[:length])
        workbench = fw.Workbench(make_bird_classifier(), workspace=path)
        step_counts.append(count := len(workbench.history))
        assert [s.system for s in workbench.history] == [step[0] for step in expected[:count]]
        workbench.apply(workbench.system.replace(name="after the crash"))
        assert fw.Workbench(make_bird_classifier(), workspace=path).system.name == "after the crash"
    assert step_counts == sorted(step_counts) and step_counts[-1] == len(expected)


@pytest.mark.parametrize("delay", [0.02, 0.05, 0.13])
def test_killed_process_loses_no_finished_step(path, delay):
    (writer,) = start_writers(path, "a", 10**6)
    first_line = writer.stdout.readline()
    time.sleep(delay)
    writer.kill()
    finished = (first_line + writer.stdout.read()).split()
    writer.communicate()
    workbench = fw.Workbench(make_tipper(), workspace=path)
    assert [step.description for step in workbench.history[1:]][: len(finished)] == finished
    assert workbench.workspace.error is None  # the lock died with its process


def test_two_processes_keep_each_others_steps(path):
    for writer in start_writers(path, "ab", 40):
        writer.communicate()
        assert writer.returncode == 0
    history = fw.Workbench(make_tipper(), workspace=path).history
    parents = {step.description: history[step.parent].description for step in history[1:]}
    assert parents == {
        f"{prefix}{i}": f"{prefix}{i - 1}" if i > 1 else "Original"
        for prefix in "ab"
        for i in range(1, 40)
    }


def test_concurrent_notes_on_one_step_are_both_kept(path):
    first = fw.Workbench(make_tipper(), workspace=path)
    first.delete_rule(0)
    second = fw.Workbench(make_tipper(), workspace=path)
    first.annotate(1, "redundant")
    second.annotate(1, "asked by legal")
    assert second.step.note == "asked by legal | redundant"
    second.annotate(1, "")
    first.undo()
    assert first.history[1].note == ""


def test_full_disk_is_reported_and_next_save_catches_up(path):
    workbench = fw.Workbench(make_tipper(), workspace=path)
    workbench.delete_rule(0)
    # The kernel accepts part of the write and then fails, as on a full disk.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 50, limits[1]))
    try:
        workbench.delete_rule(0)
        workbench.annotate(2, "written later")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (workbench.workspace.error, workbench.position) == ("File too large.", 2)
    assert len(fw.Workbench(make_tipper(), workspace=shutil.copy(path, f"{path}2")).history) == 2
    workbench.lock_rule(0)
    assert workbench.workspace.error is None
    assert summarize_steps(fw.Workbench(make_tipper(), workspace=path)) == summarize_steps(
        workbench
    )


def test_held_lock_is_reported(path, monkeypatch):
    monkeypatch.setattr(workspace, "LOCK_TIMEOUT_SECONDS", 0.01)
    workbench = fw.Workbench(make_tipper(), workspace=path)
    with FileLock(path.with_name(workspace.LOCK_FILENAME)):
        workbench.delete_rule(0)
    assert workbench.position == 1 and workbench.workspace.error


@pytest.mark.parametrize("replacement", [None, VERSION_1_FILE])
def test_deleted_or_replaced_file_is_completed_by_next_save(path, replacement):
    workbench = fw.Workbench(make_tipper(), workspace=path)
    workbench.delete_rule(2)
    workbench.annotate(1, "kept")
    shutil.copy(replacement, path) if replacement else path.unlink()
    workbench.delete_rule(0)
    resumed = fw.Workbench(make_tipper(), workspace=path)
    assert {(s.id, s.note) for s in resumed.history} == {(s.id, s.note) for s in workbench.history}
    assert resumed.system == workbench.system


HEADER = '{"format": "fuzzywidgets-workspace", "version": 1}\n'
DOUBLING_RECORDS = "".join(
    json.dumps({"type": "system", "id": f"s{i + 1}", "base": i and f"s{i}", "chunks": chunks})
    + "\n"
    for i, chunks in enumerate([["x" * 10**6]] + [[[0, 10**9]] * 2] * 40)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (fw.dumps(make_tipper()), "Not a workspace file"),
        ("one line", "Not a workspace file"),
        (HEADER.replace("1", "2"), "Unsupported workspace version 2"),
        (HEADER + "{\n", "invalid record"),
        (HEADER + '{"type": "position", "step": "none"}\n', "Invalid record"),
        (HEADER + '{"type": "step", "id": "a", "parent": "a", "description": ""}\n', "Invalid"),
        (HEADER + '{"type": "step", "id": "a", "parent": null, "description": ""}\n', "invalid"),
        (HEADER + DOUBLING_RECORDS, "exceeds the limit"),
    ],
    ids=range(8),
)
def test_invalid_file_is_rejected_and_left_unchanged(path, content, message):
    path.write_text(content)
    with pytest.raises(fw.FormatError, match=f"edits.workspace.*{message}"):
        fw.Workbench(make_tipper(), workspace=path)
    assert path.read_text() == content


def test_workspace_rejects_invalid_path_and_incompatible_rows(path):
    with pytest.raises(FileNotFoundError, match="directory of workspace="):
        fw.Workbench(make_tipper(), workspace=path / "missing")
    with pytest.raises(TypeError, match="workspace must be a path, None or False; got True"):
        fw.Workbench(make_tipper(), workspace=True)
    fw.Workbench(make_gaussian_system(), workspace=path).delete_rule(0)
    with pytest.raises(ValueError, match=r"edits\.workspace cannot read X"):
        fw.Workbench(make_tipper(), [[1, 2]], workspace=path)
    workbench = fw.Workbench(make_tipper(), [[1, 2]])
    with pytest.raises(ValueError, match="Expected rows of 3 values"):
        workbench.import_workspace(path.read_bytes())
    assert len(workbench.history) == 1


def test_import_adds_steps_once_and_keeps_own_steps():
    source, target = make_branched_edits(fw.Workbench(make_tipper())), fw.Workbench(make_tipper())
    target.delete_rule(2)
    for _ in range(2):
        target.import_workspace(source.export_workspace())
    assert (len(target.history), target.system, target.locks) == (5, source.system, source.locks)
    assert target.history[2].note == source.history[1].note


def test_recovery_is_offered_but_not_restored_silently():
    first = make_branched_edits(fw.Workbench(make_tipper()))
    second = fw.Workbench(make_tipper())
    (offer,) = second.find_recoveries()
    assert (len(second.history), offer.edit_count, offer.is_same_model) == (1, 3, True)
    assert not fw.Workbench(make_bird_classifier()).find_recoveries()
    assert not fw.Workbench(make_tipper().without_rule(0)).find_recoveries()[0].is_same_model
    second.restore(offer)
    assert (summarize_steps(second), second.position) == (summarize_steps(first), 2)
    assert [item.path for item in fw.Workbench(make_tipper()).find_recoveries()] == [
        second.workspace.path
    ]


def test_recovery_file_is_private_and_absent_without_edits(state_directory):
    fw.Workbench(make_tipper(), workspace=False).delete_rule(0)
    workbench = fw.Workbench(make_tipper())
    workbench.undo()
    assert not os.listdir(state_directory)
    workbench.delete_rule(0)
    path = workbench.workspace.path
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_recovery_files_are_bounded_in_age_count_and_size(monkeypatch):
    def create_file():
        workbench = fw.Workbench(make_tipper())
        workbench.delete_rule(0)
        return workbench.workspace

    expired = create_file().path
    os.utime(expired, (0, time.time() - recovery.MAX_AGE_SECONDS - 1))
    assert not fw.Workbench(make_tipper()).find_recoveries()
    monkeypatch.setattr(recovery, "MAX_FILE_COUNT", 3)
    paths = []
    for index in range(4):
        paths.append(create_file().path)
        os.utime(paths[-1], (0, time.time() - 100 + index))
    assert [path.exists() for path in (expired, *paths)] == [False, False, True, True, True]
    monkeypatch.setattr(recovery, "MAX_TOTAL_BYTES", recovery.MAX_FILE_BYTES)
    last = create_file().path
    assert [*last.parent.glob("*.workspace")] == [last]
    monkeypatch.setattr(recovery, "MAX_FILE_BYTES", 100)
    assert "holds at most" in create_file().error


def test_full_recovery_file_is_not_encoded_again(monkeypatch):
    monkeypatch.setattr(recovery, "MAX_FILE_BYTES", 100)
    workbench = fw.Workbench(make_tipper())
    workbench.delete_rule(0)
    monkeypatch.delattr(Journal, "append_changes")
    workbench.delete_rule(0)
    assert "holds at most" in workbench.workspace.error


@pytest.mark.parametrize("system", [make_tipper(), make_gaussian_system()])
def test_writer_that_reuses_text_equals_write_json(system):
    writer, variable = JsonWriter(), next(iter(system.inputs.values()))
    for index in range(4):
        assert writer.write_system(system) == write_json(system)
        system = system.update_rule(index % 2, weight=0.1 * index)
        system = system.with_set(variable.name, next(iter(variable.sets)), fw.Gaussian(index, 1))


def test_unwritable_state_directory_does_not_prevent_edits(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(recovery.STATE_DIRECTORY_VARIABLE, str(tmp_path / "file"))
    view = fw.explore(make_tipper())
    view.workbench.delete_rule(0)
    assert view.scores["save"]["text"].startswith("Not saved to a recovery file. Not a directory.")
