"""Times pyfuzzylite, which needs NumPy 1 and so an environment of its own.

Set FUZZYLITE_PYTHON to that environment's interpreter; without it the peer is skipped.
"""

import os
import subprocess
import sys
from pathlib import Path


def time_fuzzylite(path: Path, job: str, rows: int = 1) -> dict[str, float]:
    """Return the `peers` entry for `job` ("load", "save" or "predict") on an FLL file."""
    python = os.environ.get("FUZZYLITE_PYTHON")
    if not python:
        return {}
    command = [python, "-m", __name__, str(path), job, str(rows)]
    return {"pyfuzzylite": float(subprocess.check_output(command, cwd=Path(__file__).parents[1]))}


def main(path: str, job: str, rows: str) -> None:
    import fuzzylite
    import numpy as np

    from .harness import time_job

    engine = fuzzylite.FllImporter().from_file(path)
    rng = np.random.default_rng(0)
    columns = [rng.uniform(v.minimum, v.maximum, int(rows)) for v in engine.input_variables]

    def predict() -> None:
        for variable, column in zip(engine.input_variables, columns, strict=True):
            variable.value = column if len(column) > 1 else column[0]
        engine.process()

    jobs = {
        "load": lambda: fuzzylite.FllImporter().from_file(path),
        "save": lambda: fuzzylite.FllExporter().to_file(f"{path}.copy", engine),
        "predict": predict,
    }
    print(time_job(jobs[job])[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
