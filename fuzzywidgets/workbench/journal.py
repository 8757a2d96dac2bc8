"""The workspace format: an append-only journal with one JSON record per line.

A record counts once its newline is written, and refers only to earlier records, so every prefix of
a journal is a valid workspace. docs/workspaces.md lists the records.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.locks import Locks
from ..core.system import FuzzySystem
from ..formats.errors import FormatError, check_size, quote
from ..formats.json_format import JsonWriter, read_json
from .history import SourceFile, Step, StepHistory

if TYPE_CHECKING:
    from ..learn.base import ParetoSolution

FORMAT_NAME = "fuzzywidgets-workspace"
FORMAT_VERSION = 1
SUFFIX = ".workspace"

Record = dict[str, Any]
_HEADER = {"format": FORMAT_NAME, "version": FORMAT_VERSION}
# A line of a system's JSON holds one variable or rule. Longer lines hold arrays.
_CHUNK_PATTERN = re.compile(r"[^\n]{1,4096}\n?|\n")


def compute_system_id(text: str) -> str:
    """Return the content address of a system's JSON `text`."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def is_workspace(content: bytes) -> bool:
    return FORMAT_NAME.encode() in content[:100].partition(b"\n")[0]


class Journal:
    """The state that a sequence of records describes.

    Attributes
    ----------
    steps : dict of str to dict
        The step records by id, parents first.
    notes : dict of str to str
    position : str or None
        The id of the current step.
    size : int
        The byte count of the complete records.
    """

    def __init__(self, filename: str) -> None:
        self.filename = filename
        self.steps: dict[str, Record] = {}
        self.notes: dict[str, str] = {}
        self.position: str | None = None
        self.size = 0
        self._chunks: dict[str, list[str]] = {}  # each system's JSON; equal chunks are shared
        self._systems: dict[str, FuzzySystem] = {}
        self._writer = JsonWriter()

    @contextmanager
    def _report_errors(self) -> Iterator[None]:
        try:
            yield
        except FormatError as error:
            raise FormatError(f"{self.filename}: {error}") from None
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            RecursionError,
            OverflowError,
        ) as error:
            cause = f"{type(error).__name__}: {error}"
            raise FormatError(f"{self.filename} has an invalid record ({cause}).") from None

    # Reading

    def read_records(self, content: bytes) -> None:
        """Apply the complete lines of `content`, which continues the journal at `size`."""
        *lines, _ = content.split(b"\n")
        with self._report_errors():
            is_torn_header = _encode_record(_HEADER).startswith(content)
            if not (self.size or is_torn_header or (lines and is_workspace(content))):
                raise FormatError("Not a workspace file. Choose another file name.")
            for line in lines:
                self._apply_record(json.loads(line))
                self.size += len(line) + 1

    def _apply_record(self, record: Record) -> None:
        match record:
            case {"format": _, "version": version}:
                if version != FORMAT_VERSION:
                    raise FormatError(
                        f"Unsupported workspace version {quote(version)}; the latest supported is "
                        f"{FORMAT_VERSION}. Upgrade fuzzywidgets to open this file."
                    )
            case {"type": "system", "id": str(system_id), "base": base, "chunks": list(delta)}:
                self._chunks[system_id] = _apply_delta(self._chunks[base] if base else [], delta)
            case {"type": "step", "id": str(step_id), "parent": parent, "description": str()} if (
                parent is None or parent in self.steps
            ):
                self.steps.setdefault(step_id, record)
            case {"type": "note", "step": step_id, "text": str(text)} if step_id in self.steps:
                self.notes[step_id] = text
            case {"type": "position", "step": step_id} if step_id in self.steps:
                self.position = step_id
            case _:
                raise FormatError(f"Invalid record {quote(record)}.")

    def decode_new_steps(self, history: StepHistory) -> list[Step]:
        """Return the unscored steps that `history` lacks, with the parents' indices in it."""
        indices, steps = dict(history.indices), list(history.steps)
        with self._report_errors():
            for step_id, record in self.steps.items():
                if step_id not in indices:
                    parent = None if record["parent"] is None else indices[record["parent"]]
                    indices[step_id] = len(steps)
                    inherited_front = () if parent is None else steps[parent].front
                    step = self._decode_step(record, parent, inherited_front)
                    if parent is None and step.system != steps[0].system:
                        step = replace(step, description="Original of another model")
                    steps.append(step)
        return steps[len(history.steps) :]

    def _decode_step(
        self, record: Record, parent: int | None, front: tuple[ParetoSolution, ...]
    ) -> Step:
        if "front" in record:
            from ..learn.base import ParetoSolution  # deferred: it imports scikit-learn

            if any(len(entry) != 3 for entry in record["front"]):
                raise FormatError(f"Invalid Pareto front {quote(record['front'])}.")
            front = tuple(
                ParetoSolution(self._decode_system(system_id), float(fitness), float(score))
                for system_id, fitness, score in record["front"]
            )
        system, locks = self._decode_system(record["system"]), Locks(**record["locks"])
        locks.check(system)
        file = record.get("file")
        source_file = SourceFile(str(file["name"]), file["dialect"]) if file else None
        return Step(
            system,
            record["description"],
            None,
            locks,
            frozenset(map(str, record["stale"])),
            front=front,
            parent=parent,
            sources=frozenset(map(str, record["sources"])),
            id=record["id"],
            bindings={name: str(column) for name, column in record.get("bindings", {}).items()},
            is_origin=bool(record.get("is_origin")),
            is_fitted=bool(record.get("is_fitted")),
            source_file=source_file,
        )

    def _decode_system(self, system_id: str) -> FuzzySystem:
        if system_id not in self._systems:
            self._systems[system_id] = read_json("".join(self._chunks[system_id]))
        return self._systems[system_id]

    # Writing

    def append_changes(self, history: StepHistory, keep_original: bool = False) -> bytes:
        """Apply and return the records that bring this journal up to date with `history`.

        An original that nothing refers to is omitted, or each new fit of a model would add a step.
        With `keep_original`, it is written if it is the only step.
        """
        lines = []
        for record in self._iterate_changes(history, keep_original):
            self._apply_record(record)
            lines.append(_encode_record(record))
            self.size += len(lines[-1])
        return b"".join(lines)

    def _iterate_changes(self, history: StepHistory, keep_original: bool) -> Iterator[Record]:
        """Yield records. Each must be applied before the next is requested."""
        if not self.size:
            yield _HEADER
        steps, current = history.steps, history.steps[history.index]
        parents = {step.parent for step in steps}
        for index, step in enumerate(steps):
            is_chosen = step is current and (keep_original or len(steps) > 1)
            is_needed = step.parent is not None or index in parents or step.note or is_chosen
            if is_needed and step.id not in self.steps:
                yield from self._encode_step(step, steps)
            if step.note != self.notes.get(step.id, ""):
                yield {"type": "note", "step": step.id, "text": step.note}
        if current.id in self.steps and current.id != self.position:
            yield {"type": "position", "step": current.id}

    def _encode_step(self, step: Step, steps: Sequence[Step]) -> Iterator[Record]:
        parent = None if step.parent is None else steps[step.parent]
        base = parent and self.steps[parent.id]["system"]
        front = step.front if not parent or step.front is not parent.front else ()
        system_ids = []
        for system in (step.system, *(solution.system for solution in front)):
            if not (parent and system is parent.system):
                text = self._writer.write_system(system)
                if (system_id := compute_system_id(text)) not in self._chunks:
                    delta = _compute_delta(self._chunks[base] if base else [], text)
                    yield {"type": "system", "id": system_id, "base": base, "chunks": delta}
                base = system_id
            else:
                base = self.steps[parent.id]["system"]
            system_ids.append(base)
        solutions = zip(system_ids[1:], front, strict=True)
        yield {
            "type": "step",
            "id": step.id,
            "parent": parent and parent.id,
            "description": step.description,
            "system": system_ids[0],
            "locks": {"sets": sorted(step.locks.sets), "rules": sorted(step.locks.rules)},
            "stale": sorted(step.stale),
            "sources": sorted(step.sources),
            **({"bindings": dict(step.bindings)} if step.bindings else {}),
            **({"is_origin": True} if step.is_origin else {}),
            **({"is_fitted": True} if step.is_fitted else {}),
            **({"file": step.source_file._asdict()} if step.source_file else {}),
        } | ({"front": [[i, s.fitness, s.score] for i, s in solutions]} if front else {})


def _encode_record(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record, default=float).encode() + b"\n"


def _compute_delta(base: list[str], text: str) -> list[Any]:
    """Split `text` into chunks, and replace each run that `base` has with its [start, stop]."""
    indices = {chunk: index for index, chunk in enumerate(base)}
    delta: list[Any] = []
    for chunk in _CHUNK_PATTERN.findall(text):
        run = delta[-1] if delta and isinstance(delta[-1], list) else None
        if run and base[run[1] : run[1] + 1] == [chunk]:
            run[1] += 1
        else:
            delta.append([indices[chunk], indices[chunk] + 1] if chunk in indices else chunk)
    return delta


def _apply_delta(base: list[str], delta: list[Any]) -> list[str]:
    chunks, length = [], 0
    for item in delta:
        run = [item] if isinstance(item, str) else base[slice(*item)]
        length += sum(map(len, run)) + len(run)
        check_size(length, "A system")  # repeated runs could otherwise grow exponentially
        chunks += run
    return chunks
