"""Converts a notebook in the lessons' format to an nbgrader source notebook."""

import ast
import copy
import re
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell

_CODE_BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
_INSTRUCTIONS = '''\
**Before you hand this in,** choose **Kernel ▸ Restart Kernel and Run All Cells**. It is graded by \
such a run, which does not repeat what you did with the mouse. To answer with a system that you \
edited in a widget, `print(view.system)` and paste the text into your answer as \
`fw.parse("""...""")`. The lesson's own code cells are locked, so experiment in new ones.'''


def convert_notebook(notebook: NotebookNode) -> NotebookNode:
    """Return a copy of `notebook` with nbgrader's solution cells, test cells and metadata.

    A cell tagged "exercise" becomes an answer cell and a one-point test cell, and takes its model
    answer from a following cell tagged "solution". A cell tagged "hidden-tests" is worth one point,
    and is not released. Other code cells are locked, so that nbgrader restores them before it runs
    a submission. Cells that have nbgrader metadata are unchanged.
    """
    converted = copy.deepcopy(notebook)
    cells = list(_convert_cells(converted.cells))
    grade_ids = list_grade_ids(from_dict({"cells": cells}))
    if repeated := sorted({name for name in grade_ids if grade_ids.count(name) > 1}):
        raise ValueError(f"Exercise numbers must be unique; got {', '.join(repeated)} twice.")
    converted.cells = [new_markdown_cell(_INSTRUCTIONS), *cells]
    converted.nbformat_minor = max(converted.nbformat_minor, 5)  # New cells have an id.
    for index, cell in enumerate(converted.cells):
        cell.id = f"cell-{index}"
    return converted


def list_grade_ids(notebook: NotebookNode) -> list[str]:
    """Return the nbgrader id of each cell that has one."""
    entries = (cell.get("metadata", {}).get("nbgrader", {}) for cell in notebook.cells)
    return [entry["grade_id"] for entry in entries if "grade_id" in entry]


def _convert_cells(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    for index, cell in enumerate(cells):
        if _has_tag(cell, "solution"):
            continue
        if cell.cell_type != "code" or "nbgrader" in cell.metadata:
            yield cell
        elif _has_tag(cell, "exercise"):
            solutions = [c.source for c in cells[index + 1 : index + 2] if _has_tag(c, "solution")]
            yield from _convert_exercise(cell.source, "".join(solutions))
        elif _has_tag(cell, "hidden-tests"):
            source = f"### BEGIN HIDDEN TESTS\n{cell.source}\n### END HIDDEN TESTS"
            yield _create_test_cell(f"# Hidden tests run here.\n{source}", f"hidden-{index}")
        else:
            yield _set_nbgrader_metadata(cell, f"lesson-{index}", locked=True)


def _convert_exercise(source: str, solution: str) -> Iterator[NotebookNode]:
    stub, call, number = split_exercise(source)
    if not (code := extract_solution(solution)) and solution:
        raise ValueError(f"The solution of exercise {number} must hold a ```python block.")
    name = re.sub(r"[^A-Za-z0-9]", "-", number)
    answer = new_code_cell(f"{stub}\n### BEGIN SOLUTION\n{code}\n### END SOLUTION")
    yield _set_nbgrader_metadata(answer, f"answer-{name}", solution=True)
    # Without the message, an AssertionError would not say which exercise failed.
    yield _create_test_cell(f'assert {call}, "Exercise {number}"', f"test-{name}")


def split_exercise(source: str) -> tuple[str, str, str]:
    """Return the stub of an exercise cell, its final call of `check`, and the exercise number."""
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise ValueError(f"An exercise cell must be plain Python ({error}):\n{source}") from None
    match statements:
        case [*_, ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(number), *_])) as call]:
            lines = source.split("\n")
            last_line = lines[call.lineno - 1].encode()[: call.col_offset].decode().rstrip("; ")
            stub = "\n".join([*lines[: call.lineno - 1], last_line]).rstrip()
            return stub, str(ast.get_source_segment(source, call)), str(number)
    raise ValueError(f'An exercise cell must end with check("NUMBER", answer):\n{source}')


def extract_solution(markdown: str) -> str:
    """Return the code of the Python blocks in a solution cell."""
    return "".join(_CODE_BLOCK.findall(markdown)).rstrip()


def _has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def _create_test_cell(source: str, grade_id: str) -> NotebookNode:
    return _set_nbgrader_metadata(
        new_code_cell(source), grade_id, grade=True, locked=True, points=1
    )


def _set_nbgrader_metadata(cell: NotebookNode, grade_id: str, **fields: Any) -> NotebookNode:
    defaults = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    cell.metadata.nbgrader = from_dict(
        {"schema_version": 3, "grade_id": grade_id, **defaults, **fields}
    )
    return cell
