"""Checkpoints: plain arrays in one .npz file, which is replaced atomically and runs no code."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.checks import warn_caller
from ...formats.atomic import write_atomically
from .genome import GenomeCodec

_FORMAT = "fuzzywidgets genetic checkpoint 2"


def _compute_digest(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()


class Checkpoint:
    """A checkpoint file, valid only for the data and rules of `codec` and for `settings`."""

    def __init__(self, path: str | PathLike[str], codec: GenomeCodec, settings: object) -> None:
        self.path, self._has_warned = Path(path), False
        system, genome = codec.table.template_system, codec.create_initial_genome()
        arrays = *codec.kernel_inputs.get_values(), codec.sample.weights, genome
        self._header = {
            "format": _FORMAT,
            "search": _compute_digest(*arrays, system.inputs, system.output),
            "settings": _compute_digest(settings),
        }

    def save(self, arrays: Mapping[str, Array]) -> None:
        """Replace the file. If that fails, warn once: the search must outlive a full disk."""
        content = io.BytesIO()
        entries: dict[str, Any] = {**self._header, **arrays}
        np.savez(content, **entries)
        try:
            write_atomically(str(self.path), content.getvalue())
        except OSError as error:
            if not self._has_warned:
                message = f"Cannot write the checkpoint {self.path}; the fit continues: {error}"
                warn_caller(message, UserWarning)
            self._has_warned = True

    def load(self) -> dict[str, Array] | None:
        """Return the saved arrays, or None if the file does not exist."""
        if not self.path.exists():
            return None
        hint = "Pass another checkpoint path, or delete this file."
        try:
            with self.path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as file:
                arrays = dict(file)
        except (ValueError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(f"{self.path} is not a valid checkpoint ({error}). {hint}") from None
        causes = {
            "format": "is not a checkpoint of this version",
            "search": "comes from other data, sets or given rules",
            "settings": "comes from a search with other parameters, or with another loss",
        }
        for key, cause in causes.items():
            if str(arrays.pop(key, "")) != self._header[key]:
                raise ValueError(f"{self.path} {cause}. {hint}")
        return arrays
