"""The ``fuzzywidgets-course`` command."""

import argparse
import importlib.util
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ..lessons import list_lesson_files

GRADES_FILENAME = "grades.csv"


def _resolve_file(argument: str) -> Path:
    """Return the packaged lesson if `argument` is a number, and otherwise that path."""
    if argument.isdecimal():
        for path in list_lesson_files():
            if path.name.startswith(f"{int(argument):02}_"):
                return path
        raise argparse.ArgumentTypeError(f"there is no lesson {argument}")
    if not Path(argument).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {argument}")
    return Path(argument)


def _check_assignment_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise argparse.ArgumentTypeError(f"must have only letters, digits, _ and -; got {name!r}")
    return name


def _create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fuzzywidgets-course", description="Release and grade assignments with nbgrader."
    )
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("assignment", type=_check_assignment_name, help="a name, such as week1")
    common.add_argument(
        "--course-directory", type=Path, default=".", help="by default, the current directory"
    )
    commands = parser.add_subparsers(dest="command", required=True)
    assign = commands.add_parser(
        "assign", parents=[common], help="write notebooks without solutions to release/ASSIGNMENT"
    )
    assign.add_argument(
        "files", nargs="+", type=_resolve_file, help="lesson numbers, notebooks and data files"
    )
    grade = commands.add_parser(
        "grade", parents=[common], help=f"run the submissions; write {GRADES_FILENAME} and feedback"
    )
    grade.add_argument(
        "submissions_directory",
        type=Path,
        help="holds a notebook named after each student, or a subdirectory for each",
    )
    return parser


def _assign_notebooks(directory: Path, assignment: str, paths: Sequence[Path]) -> bool:
    from .course_directory import run_nbgrader, write_source

    write_source(directory, assignment, paths)
    if not run_nbgrader(directory, "generate_assignment", assignment, "--force"):
        return False
    release_directory = directory / "release" / assignment
    names = ", ".join(sorted(path.name for path in release_directory.iterdir()))
    print(f"Hand out {release_directory}: {names}")
    return True


def _grade_submissions(directory: Path, assignment: str, submissions_directory: Path) -> bool:
    from .course_directory import collect_submissions, run_nbgrader

    problems = collect_submissions(directory, assignment, submissions_directory)
    # All steps run, so that one broken submission does not withhold the other grades.
    results = [
        run_nbgrader(directory, "autograde", assignment, "--force"),
        run_nbgrader(directory, "generate_feedback", assignment, "--force"),
        run_nbgrader(directory, "export", f"--to={GRADES_FILENAME}"),
    ]
    for problem in problems:
        print(f"Not graded: {problem}", file=sys.stderr)
    if results[-1]:
        print(f"Grades: {directory / GRADES_FILENAME}. Feedback: {directory / 'feedback'}")
    return all(results) and not problems


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _create_parser()
    options = parser.parse_args(arguments)
    if importlib.util.find_spec("nbgrader") is None:
        parser.error("nbgrader requires the grading extra: pip install '.[grading]' in your clone")
    directory, assignment = options.course_directory, options.assignment
    try:
        if options.command == "assign":
            succeeded = _assign_notebooks(directory, assignment, options.files)
        else:
            succeeded = _grade_submissions(directory, assignment, options.submissions_directory)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return 0 if succeeded else 1
