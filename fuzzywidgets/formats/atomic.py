"""Atomic file replacement."""

import os
import shutil
from contextlib import suppress


def write_atomically(filename: str, content: bytes) -> None:
    """Write `content` so that a failure or a crash leaves an existing file unchanged."""
    target = os.path.realpath(filename) if os.path.islink(filename) else filename
    exists = os.access(target, os.F_OK)
    if exists and not os.access(target, os.W_OK):  # os.replace ignores file permissions
        raise PermissionError(f"{filename} is read-only.")
    temporary_path = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary_path, "xb") as file:
            if exists:
                shutil.copymode(target, temporary_path)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # the data must reach the disk before the rename
        os.replace(temporary_path, target)
    except BaseException as error:
        with suppress(OSError):
            os.remove(temporary_path)
        if isinstance(error, OSError):  # report `filename`, not the temporary path
            raise OSError(error.errno, error.strerror or str(error), filename) from error
        raise
