"""Import and first-fit times. Each case runs in a new process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial

from .harness import Case

DATA = "import numpy as np; X = np.random.default_rng(0).random((300, 4)); y = X[:, 0] > X[:, 1]; "
TARGETS_BY_LEARNER = {
    "GeneticRuleClassifier": "y",
    "GeneticRuleRegressor": "X[:, 0]",
    "ANFISRegressor": "X[:, 0]",
    "IntervalTSKRegressor": "X[:, 0]",
    "LogTSKClassifier": "y",
}
TIPPER = """
fw.parse('''
INPUT service [0, 10]: poor, good
OUTPUT tip [0, 30]: cheap, generous
IF service IS poor THEN tip IS cheap
''')(3)"""


def _time_code(code: str, **environment: str) -> float:
    """Return the duration of `code` in seconds, excluding interpreter startup and exit."""
    program = f"import time; t = time.perf_counter()\n{code}\nprint(time.perf_counter() - t)"
    # Allow bytecode caching, as in an installed package.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    return float(subprocess.check_output([sys.executable, "-c", program], env=variables))


def _time_with_empty_cache(code: str) -> float:
    with tempfile.TemporaryDirectory() as directory:
        return _time_code(code, NUMBA_CACHE_DIR=directory)


def _format_process_time(budget: float, _name: str, seconds: float) -> str:
    warning = f", **over {budget:g} s**" if seconds > budget else ""
    return f"{seconds:.2f} s inside the process{warning}"


def generate_cases(quick: bool) -> Iterator[Case]:
    prelude = "import fuzzywidgets as fw; "
    runs: list[tuple[str, str, Callable[[str], float], str, float]] = [
        ("import", "", _time_code, prelude, 0.5),
        ("import, parse and predict", "tipper", _time_code, prelude + TIPPER, 1),
        ("import scikit-learn alone", "", _time_code, "import sklearn.base", 2),
        ("import torch alone", "", _time_code, "import torch", 2),
    ]
    for name, target in TARGETS_BY_LEARNER.items():
        code = f"{prelude}{DATA}fw.{name}(random_state=0).fit(X, {target})"
        runs.append((f"import and fit {name}", "later process", _time_code, code, 2))
        if name.startswith("Genetic") and not quick:
            runs.append((f"import and fit {name}", "compiling", _time_with_empty_cache, code, 10))
    for feature, title, run, code, budget in runs:
        yield Case(
            feature,
            title,
            partial(run, code),
            quality=partial(_format_process_time, budget),
            traced=False,
        )
