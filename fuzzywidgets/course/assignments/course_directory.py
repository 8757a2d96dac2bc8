"""An nbgrader course directory: writes its source and submitted notebooks, and runs nbgrader."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import nbformat

from ..lessons import list_lesson_files
from .conversion import convert_notebook, list_grade_ids

CONFIG = """\
c = get_config()  # noqa: F821
c.ClearSolutions.code_stub = {"python": ""}  # Each answer cell has its own stub.
c.OverwriteCells.add_missing_cells = True
c.Execute.timeout = 300  # seconds per cell; the first genetic search compiles its kernels
c.Execute.store_widget_state = False
"""
# What a browser, Jupyter, Windows and macOS append to the name of a second copy.
_COPY_SUFFIX = re.compile(r"( ?\(\d+\)|-Copy\d+| - Copy| copy( \d+)?)+$")


def run_nbgrader(course_directory: Path, *arguments: str) -> bool:
    """Run an nbgrader command in `course_directory`, and return whether it succeeded."""
    # Python warnings of its dependencies would bury nbgrader's log. Kernels do not inherit -W.
    command = [sys.executable, "-W", "ignore", "-m", "nbgrader", *arguments, "--log-level=WARN"]
    # nbgrader runs the alembic script, which is not on the PATH unless the environment is active.
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment = os.environ | {"PATH": search_path}
    return subprocess.run(command, cwd=course_directory, env=environment).returncode == 0


def read_notebook(path: Path) -> nbformat.NotebookNode:
    try:
        return nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a notebook: {error}") from None


def write_source(course_directory: Path, assignment: str, paths: Sequence[Path]) -> None:
    """Write the nbgrader form of the notebooks in `paths` to source/`assignment`.

    Other files in `paths` are copied, as are the lessons' data files that a notebook names.
    """
    names = [path.name for path in dict.fromkeys(paths)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"The files must have distinct names; got {repeated[0]} twice.")
    notebooks = {p.name: convert_notebook(read_notebook(p)) for p in paths if p.suffix == ".ipynb"}
    if not notebooks:
        raise ValueError("An assignment requires at least one notebook.")
    code = "\n".join(cell.source for notebook in notebooks.values() for cell in notebook.cells)
    files = [*(path for path in list_lesson_files() if path.name in code), *paths]
    contents = {path.name: path.read_bytes() for path in files if path.suffix != ".ipynb"}

    source_directory = course_directory / "source" / assignment
    source_directory.mkdir(parents=True, exist_ok=True)
    for name, notebook in notebooks.items():
        nbformat.write(notebook, source_directory / name)
    for name, content in contents.items():
        (source_directory / name).write_bytes(content)
    if not (config_path := course_directory / "nbgrader_config.py").exists():
        config_path.write_text(CONFIG, encoding="utf-8")


def collect_submissions(course_directory: Path, assignment: str, directory: Path) -> list[str]:
    """Copy the notebooks under `directory` to submitted/, and return why any were left out.

    The student is the notebook's top-level subdirectory, or else its file name without the
    lesson's. The other files in a student's subdirectory are copied too.
    """
    source_paths = sorted((course_directory / "source" / assignment).glob("*.ipynb"))
    if not source_paths:
        raise ValueError(f"{course_directory} has no assignment {assignment!r}: assign it first.")
    sources = {path.name: set(list_grade_ids(read_notebook(path))) for path in source_paths}
    paths = [p for p in sorted(directory.rglob("*.ipynb")) if not _is_hidden(p, directory)]
    if not paths:
        raise ValueError(f"There is no notebook in {directory}.")

    problems, submissions = [], dict[tuple[str, str], list[Path]]()
    for path in paths:
        try:
            name = _find_source_name(path, sources)
            submissions.setdefault((_get_student_id(path, directory, name), name), []).append(path)
        except ValueError as error:
            problems.append(str(error))
    for (student_id, name), (path, *duplicates) in submissions.items():
        if duplicates:
            listing = " and ".join(map(str, [path, *duplicates]))
            problems.append(f"{listing} are each {name} of {student_id}: keep one.")
            continue
        output_directory = course_directory / "submitted" / student_id / assignment
        output_directory.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, output_directory / name)
        for other in path.parent.iterdir() if path.parent != directory else ():
            if other.is_file() and other.suffix != ".ipynb":
                shutil.copyfile(other, output_directory / other.name)
    return problems


def _is_hidden(path: Path, directory: Path) -> bool:
    """Return whether `path` is in .ipynb_checkpoints or the like, or is a macOS resource fork."""
    return any(part.startswith(".") for part in path.relative_to(directory).parts)


def _find_source_name(path: Path, sources: dict[str, set[str]]) -> str:
    """Return the source notebook that shares the most cells with `path`, whatever its file name."""
    grade_ids = set(list_grade_ids(read_notebook(path)))
    shared = {name: ids & grade_ids for name, ids in sources.items()}
    # Every converted notebook has "lesson-" cells, so those identify none.
    counts = {name: sum(not i.startswith("lesson-") for i in ids) for name, ids in shared.items()}
    name = max(counts, key=lambda name: (counts[name], Path(name).stem in path.stem))
    if not counts[name]:
        raise ValueError(f"{path} has no exercise of this assignment.")
    return name


def _get_student_id(path: Path, directory: Path, source_name: str) -> str:
    first, *rest = path.relative_to(directory).parts
    name = first if rest else _COPY_SUFFIX.sub("", path.stem).replace(Path(source_name).stem, "")
    # nbgrader uses the id in glob patterns and regular expressions.
    if not (student_id := re.sub(r"[^\w.@-]+", "_", name).strip("_.-")):
        raise ValueError(f"{path} names no student: rename it, or move it to a subdirectory.")
    return student_id
