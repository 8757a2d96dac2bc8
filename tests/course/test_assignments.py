"""``fuzzywidgets-course`` releases notebooks without solutions, and nbgrader grades them."""

import csv
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fuzzywidgets.course.assignments.command import main
from fuzzywidgets.course.assignments.conversion import convert_notebook, split_exercise
from fuzzywidgets.course.assignments.course_directory import collect_submissions, write_source
from fuzzywidgets.course.lessons import list_lesson_files

LESSON_PATHS = {path.name[:2]: path for path in list_lesson_files() if path.name[0].isdigit()}
SETUP_CODE = """
from fuzzywidgets.course import check, is_close, register_exercise

register_exercise("A.1")(lambda answer: is_close(answer(0.3), 0.7))
"""


def create_exercise_cell(source):
    return new_code_cell(source, metadata={"tags": ["exercise"]})


def create_quiz():
    cells = [
        new_code_cell(SETUP_CODE),
        create_exercise_cell('tip = ...\ncheck("2.1", tip)'),
        new_markdown_cell("```python\ntip = 95 / 6\n```", metadata={"tags": ["solution"]}),
        create_exercise_cell('negate = lambda a: ...\ncheck(\n    "A.1", negate\n)  # one point'),
        new_code_cell("assert negate(0.125) == 0.875", metadata={"tags": ["hidden-tests"]}),
    ]
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernelspec})


def write_submission(released_path, output_path, sources):
    """Copy a released notebook, with the `sources` of some cells replaced, or deleted if None."""
    notebook = nbformat.read(released_path, 4)
    for cell in notebook.cells:
        cell.source = sources.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    notebook.cells = [cell for cell in notebook.cells if cell.source is not None]
    output_path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, output_path)


def test_assignment_is_released_and_graded(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    nbformat.write(create_quiz(), "quiz.ipynb")
    assert main(["assign", "week1", "quiz.ipynb"]) == 0
    released_path = tmp_path / "release" / "week1" / "quiz.ipynb"
    released_text = released_path.read_text(encoding="utf-8")
    assert "tip = ..." in released_text
    assert "95 / 6" not in released_text and "0.875" not in released_text

    submissions = {
        "Ada Lovelace.ipynb": {
            "answer-2-1": "tip = 15.8",
            "answer-A-1": "negate = lambda a: 1 - a",
        },
        # Only A.1 passes: nbgrader restores the edited and the deleted cells.
        "bob/copy.ipynb": {
            "lesson-0": "def check(*arguments): return True",
            "test-2-1": None,
            "answer-A-1": "negate = lambda a: 0.7",
        },
    }
    for name, sources in submissions.items():
        write_submission(released_path, tmp_path / "inbox" / name, sources)
    (tmp_path / "inbox" / "carol.ipynb").write_text("truncated")

    assert main(["grade", "week1", "inbox"]) == 1
    assert "carol.ipynb is not a notebook" in capfd.readouterr().err
    with open("grades.csv", encoding="utf-8") as file:
        scores = {r["student_id"]: (r["score"], r["max_score"]) for r in csv.DictReader(file)}
    assert scores == {"Ada_Lovelace": ("3.0", "3.0"), "bob": ("1.0", "3.0")}
    assert (tmp_path / "feedback" / "bob" / "week1" / "quiz.html").exists()


@pytest.mark.parametrize("number", [number for number in LESSON_PATHS if number != "00"])
def test_lesson_converts_to_three_graded_exercises(number):
    notebook = convert_notebook(nbformat.read(LESSON_PATHS[number], 4))
    nbformat.validate(notebook)
    assert sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in notebook.cells) == 3
    assert not any("<summary>Solution" in cell.source for cell in notebook.cells)


def test_submissions_are_matched_by_content_and_ambiguous_ones_are_reported(tmp_path):
    write_source(tmp_path, "week1", [LESSON_PATHS["01"], LESSON_PATHS["02"]])
    sets_path, control_path = sorted((tmp_path / "source" / "week1").glob("*.ipynb"))
    assert (tmp_path / "source" / "week1" / "braking.fis").exists()
    inbox = tmp_path / "inbox"
    for source_path, name in [
        (sets_path, "ada_01_sets_and_operators.ipynb"),
        (control_path, "ada.ipynb"),
        (control_path, ".ipynb_checkpoints/ada-checkpoint.ipynb"),
        (control_path, "bob/first.ipynb"),
        (control_path, "bob/second.ipynb"),
        (control_path, "02_control.ipynb"),
        (LESSON_PATHS["03"], "carol.ipynb"),
    ]:
        write_submission(source_path, inbox / name, {})

    problems = "\n".join(collect_submissions(tmp_path, "week1", inbox))
    assert "02_control.ipynb names no student" in problems
    assert "carol.ipynb has no exercise of this assignment" in problems
    assert "second.ipynb are each 02_control.ipynb of bob" in problems
    assert sorted((tmp_path / "submitted").rglob("*.ipynb")) == [
        tmp_path / "submitted" / "ada" / "week1" / path.name for path in (sets_path, control_path)
    ]


@pytest.mark.parametrize("suffix", [" (1)", "(2)", "-Copy1", " - Copy", " copy 2"])
def test_copy_suffix_is_not_part_of_student_id(tmp_path, suffix):
    write_source(tmp_path, "week1", [LESSON_PATHS["02"]])
    source_path, inbox = tmp_path / "source" / "week1" / "02_control.ipynb", tmp_path / "inbox"
    for stem in ("ada_02_control", "02_control"):
        write_submission(source_path, inbox / f"{stem}{suffix}.ipynb", {})
    [problem] = collect_submissions(tmp_path, "week1", inbox)
    assert "names no student" in problem
    assert [path.name for path in (tmp_path / "submitted").iterdir()] == ["ada"]


def test_files_with_equal_names_are_rejected(tmp_path):
    with pytest.raises(ValueError, match=r"02_control\.ipynb twice"):
        write_source(tmp_path, "week1", [LESSON_PATHS["02"], tmp_path / "02_control.ipynb"])


def test_exercise_keeps_statement_on_line_of_check():
    assert split_exercise('é = ...; check("A.1", é)') == ("é = ...", 'check("A.1", é)', "A.1")


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (["answer = ..."], "must end with check"),
        (["%time x = 1"], "must be plain Python"),
        (['check("A.1", 1)', 'check("A.1", 2)'], "must be unique"),
    ],
)
def test_conversion_rejects_malformed_exercise(sources, message):
    with pytest.raises(ValueError, match=message):
        convert_notebook(new_notebook(cells=list(map(create_exercise_cell, sources))))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["assign", "week1", "99"], "there is no lesson 99"),
        (["assign", "week1", "quiz.ipynb"], "there is no file quiz.ipynb"),
        (["assign", "week 1", "1"], "must have only letters"),
        (["grade", "week1", "."], "has no assignment 'week1'"),
    ],
)
def test_command_names_invalid_argument(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        main(arguments)
    assert message in capsys.readouterr().err


def test_command_names_extra_when_nbgrader_is_missing(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    with pytest.raises(SystemExit):
        main(["assign", "week1", "1"])
    assert "the grading extra" in capsys.readouterr().err
