"""The file that a workbench's history is saved to, which other kernels may write too."""

import errno
import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from . import recovery
from .background import IS_PYODIDE
from .history import Step, StepHistory
from .journal import Journal

LOCK_FILENAME = ".fuzzywidgets.lock"
LOCK_TIMEOUT_SECONDS = 5
_TAIL_BYTES = 256

ScoreSteps = Callable[[list[Step]], list[Step]]


def _create_lock(path: Path) -> AbstractContextManager[object]:
    if IS_PYODIDE:  # It has no file locks, and importing filelock warns there.
        return nullcontext()
    from filelock import FileLock

    return FileLock(path, LOCK_TIMEOUT_SECONDS, 0o666)


class WorkspaceFile:
    """A journal on disk.

    Attributes
    ----------
    path : Path
    is_recovery : bool
        Whether this is a recovery file, and not one that the user named.
    error : str or None
        Why the last save failed. The next save writes everything that the file lacks.
    """

    def __init__(self, path: Path, is_recovery: bool, score_steps: ScoreSteps) -> None:
        self.path, self.is_recovery = path, is_recovery
        self.error: str | None = None
        self._score_steps = score_steps
        self._journal = Journal(path.name)
        self._tail = b""  # the last bytes that were read or written, to detect a replaced file
        self._saved_notes: dict[str, str] = {}
        self._is_full = False  # A history only grows, so later saves would exceed the limit too.

    def load_history(self, history: StepHistory) -> int:
        """Add the file's steps to `history` without writing, and return its current index."""
        if not self.path.parent.is_dir():
            raise FileNotFoundError(f"The directory of workspace={str(self.path)!r} is missing.")
        if self.path.exists():
            with self.path.open("rb") as file:
                self._read_changes(file, history)
        return history.indices.get(self._journal.position or "", history.index)

    def save_history(self, history: StepHistory) -> None:
        """Merge other writers' changes into `history`, and append its own. Sets `error`."""
        is_unedited = len(history.steps) == 1 and not history.steps[0].note
        if self._is_full or (self.is_recovery and is_unedited):
            return
        try:
            if self.is_recovery and not self.path.exists():
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
                recovery.prune_recovery_files(self.path)
            lock = _create_lock(self.path.with_name(LOCK_FILENAME))
            with lock, open(self.path, "a+b", opener=self._open_descriptor) as file:
                self._read_changes(file, history)
                self._write_changes(file, history)
            self.error = None
        except BaseException as error:
            self._journal = Journal(self.path.name)  # it may have records that the file lacks
            if isinstance(error, TimeoutError):
                self.error = "Another program holds the lock of its directory."
            elif isinstance(error, OSError | ValueError):
                self.error = f"{getattr(error, 'strerror', None) or str(error).rstrip('.')}."
            else:
                raise

    def _open_descriptor(self, path: str, flags: int) -> int:
        return os.open(path, flags, 0o600 if self.is_recovery else 0o666)

    def _read_tail(self, file: BinaryIO) -> bytes:
        file.seek(start := max(self._journal.size - _TAIL_BYTES, 0))
        return file.read(self._journal.size - start)

    def _read_changes(self, file: BinaryIO, history: StepHistory) -> None:
        if self._read_tail(file) != self._tail:
            self._journal = Journal(self.path.name)
        file.seek(self._journal.size)
        self._journal.read_records(file.read())
        self._tail = self._read_tail(file)
        steps = self._score_steps(self._journal.decode_new_steps(history))
        merge_steps(history, steps, self._journal.notes, self._saved_notes)
        self._saved_notes = dict(self._journal.notes)

    def _write_changes(self, file: BinaryIO, history: StepHistory) -> None:
        file.truncate(self._journal.size)  # removes a record that a crash left incomplete
        content = self._journal.append_changes(history)
        if self.is_recovery and self._journal.size > recovery.MAX_FILE_BYTES:
            self._is_full = True
            limit = recovery.MAX_FILE_BYTES // 10**6
            raise OSError(errno.EFBIG, f"A recovery file holds at most {limit} MB")
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        self._tail, self._saved_notes = self._read_tail(file), dict(self._journal.notes)


def merge_steps(
    history: StepHistory, steps: list[Step], notes: Mapping[str, str], base_notes: Mapping[str, str]
) -> None:
    """Append `steps`, and merge `notes` by step id. If both sides changed a note, keep both."""
    for step in steps:
        history.append_step(step)
    for step_id, remote in notes.items():
        index, base = history.indices[step_id], base_notes.get(step_id, "")
        local = history.steps[index].note
        if remote == base:
            continue
        if local == base or local in remote:
            history.set_note(index, remote)
        elif remote not in local:
            history.set_note(index, f"{local} | {remote}")
