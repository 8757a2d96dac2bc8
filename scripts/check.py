"""Install what the checks need, and run them in parallel."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import time
import tomllib
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from environment import ROOT, Environment

MAIN, LOWEST = Environment(".venv"), Environment(".venv-lowest")
WORKER_COUNT = 3  # one more than CI's cores, since a browser test often waits

# The checks share the cores, where the spinning threads of BLAS and torch would starve each other.
SHARED_VARIABLES = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

DEBIAN_PACKAGES = (
    "chromium",
    "firefox-esr",
    "fonts-dejavu-core",
    "fuzzylite",
    "gcc",
    "libc6-dev",
    "octave",
    "octave-fuzzy-logic-toolkit",
)


def install_debian_packages() -> None:
    if not shutil.which("apt-get"):  # The tests of the other programs skip if those are missing.
        if not shutil.which("chromium"):
            raise SystemExit("The browser tests need a program named chromium on PATH.")
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n"]
    statuses = subprocess.check_output(query, text=True).splitlines()
    missing = [name for name in DEBIAN_PACKAGES if f"installed {name}" not in statuses]
    if not missing:
        return
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    subprocess.run([*apt, "update", "-qq"], check=True)
    # Not every derivative of Debian has them all, and one unknown name fails the whole install.
    known = subprocess.check_output(["apt-cache", "pkgnames"], text=True).split()
    if available := [name for name in missing if name in known]:
        print("$ apt-get install", *available, flush=True)
        command = [*apt, "install", "-y", "-qq", "--no-install-recommends", *available]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def get_site_packages(environment: Environment) -> Path:
    code = "import sysconfig; print(sysconfig.get_path('purelib'))"
    process = environment.call_command("python", "-c", code, capture_output=True, text=True)
    return Path(process.stdout.strip())


def install_lowest_versions() -> None:
    """Install each dependency's lower bound. The test tools and torch are imported from MAIN."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = [re.sub(r">=([^,;]+)[^;]*", r"==\1", line) for line in project["dependencies"]]
    python = str(MAIN.bin_directory / "python")
    MAIN.run_command("uv", "venv", "-q", "--clear", "--python", python, str(LOWEST.directory))
    MAIN.run_command(
        "uv", "pip", "install", "-q", f"--python={LOWEST.directory}", "--group=lowest", *pins
    )
    (get_site_packages(LOWEST) / "main.pth").write_text(f"{ROOT}\n{get_site_packages(MAIN)}\n")


@dataclass
class Check:
    """A command, which runs after the installs that it `requires`."""

    command: str
    requires: Sequence[Callable[[], None]] = ()
    environment: Environment = MAIN
    cwd: Path = ROOT
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def uses_browser(self) -> bool:
        """These checks get priority, since they wait on wall-clock timeouts."""
        return " tests/browser" in self.command


LOWEST_VARIABLES = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # MAIN's plugins may import its newer versions.
    "NUMBA_CACHE_DIR": str(LOWEST.directory / "numba-cache"),
}
LOWEST_PYTEST = "python -m pytest -q -p pytest_timeout -p no:cacheprovider"
LOWEST_EXCLUSIONS = [
    *("torch", "evox", "tensors", "cpu"),  # torch is MAIN's
    # The slowest modules, to fit the time limit. Faster ones cover the same dependencies.
    *("fuzzing", "fis_engines", "test_results", "test_startup", "studies", "state_machine"),
    *("rule_quality", "test_search", "test_warm_start", "test_calibration", "numba_compat"),
    *("test_sugeno_learners", "test_playground"),
]
DEBIAN = [install_debian_packages]
JUPYTERLITE_TESTS = "tests/browser/test_jupyterlite.py"

# The quick checks come first, to fail early, and then the others from the longest.
CHECKS = {
    "ruff": Check("ruff check"),
    "format": Check("ruff format --check"),
    "imports": Check("lint-imports"),
    "js-lint": Check("npm run check", cwd=ROOT / "js"),
    "js-tests": Check("npm test", cwd=ROOT / "js"),
    "browser": Check(
        f"pytest -q --durations=8 tests/browser --ignore={JUPYTERLITE_TESTS} -m 'not slow'", DEBIAN
    ),
    "unit": Check(
        "pytest -q --durations=8 --doctest-modules fuzzywidgets tests --ignore=tests/browser",
        DEBIAN,
    ),
    "lowest": Check(
        f"{LOWEST_PYTEST} tests --ignore=tests/browser --ignore=tests/course"
        f" --ignore=tests/test_manual.py -k 'not ({' or '.join(LOWEST_EXCLUSIONS)})'",
        [install_debian_packages, install_lowest_versions],
        LOWEST,
        variables=LOWEST_VARIABLES,
    ),
    "jupyterlite": Check(f"pytest -q {JUPYTERLITE_TESTS} -m 'not slow'", DEBIAN),
    "mypy": Check("mypy"),
    "notebooks": Check("pytest -q --nbval --nbval-sanitize-with notebooks/sanitize.cfg notebooks"),
    "colab": Check(
        f"{LOWEST_PYTEST} tests/browser/test_colab.py",
        [install_debian_packages, install_lowest_versions],
        LOWEST,
        variables=LOWEST_VARIABLES,
    ),
}


def run_check(name: str, installs: dict[Callable[[], None], Future]) -> bool:
    """Run a check, print its output in one piece, and return whether it passed."""
    check = CHECKS[name]
    for install in check.requires:
        installs[install].result()
    start_time = time.monotonic()
    process = check.environment.call_command(
        *shlex.split(check.command),
        cwd=check.cwd,
        variables=SHARED_VARIABLES | check.variables,
        preexec_fn=None if check.uses_browser or os.name == "nt" else lambda: os.nice(15),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    verdict = "FAILED" if process.returncode else "passed"
    heading = f"== {name} {verdict} in {time.monotonic() - start_time:.0f} s: {check.command}"
    print(f"{heading}\n{process.stdout}", end="", flush=True)
    return not process.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(CHECKS)}")
    names = parser.parse_args().names or list(CHECKS)
    if unknown := [name for name in names if name not in CHECKS]:
        parser.error(f"names must be among {', '.join(CHECKS)}; got {', '.join(unknown)}")
    required = {install for name in names for install in CHECKS[name].requires}
    with ThreadPoolExecutor() as installer, ThreadPoolExecutor(WORKER_COUNT) as runner:
        installs = {install: installer.submit(install) for install in required & set(DEBIAN)}
        MAIN.install_packages("--group", "test", "--editable", ".[lessons,torch]")  # builds js/ too
        installs |= {install: installer.submit(install) for install in required - set(DEBIAN)}
        results = runner.map(lambda name: run_check(name, installs), names)
        failed = [name for name, passed in zip(names, results, strict=True) if not passed]
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")
    print(f"Passed: {', '.join(names)}")


if __name__ == "__main__":
    main()
