"""Running all cells again keeps a reader's edits in the model file."""

import nbformat
import pytest
from jupyter_client.manager import run_kernel

import fuzzywidgets as fw
from fuzzywidgets.course.command import copy_lessons


def run_notebook_in_new_kernel(path, final_code):
    cells = nbformat.read(path, 4).cells
    with run_kernel(cwd=path.parent) as kernel:
        for code in [*(cell.source for cell in cells if cell.cell_type == "code"), final_code]:
            reply = kernel.execute_interactive(code, output_hook=lambda _: None)["content"]
            assert reply["status"] == "ok", "\n".join(reply["traceback"])


@pytest.mark.parametrize(
    ("notebook_name", "view_name", "model_filename"),
    [
        ("00_tour.ipynb", "view", "penguins.json"),
        ("08_case_study.ipynb", "handover", "penguin_sex.json"),
    ],
)
def test_run_all_after_restart_saves_edited_system(
    tmp_path, notebook_name, view_name, model_filename
):
    copy_lessons(tmp_path)
    edit_code = f"{view_name}.workbench.update_rule(2, enabled=False)"
    run_notebook_in_new_kernel(tmp_path / notebook_name, edit_code)
    assert fw.load(tmp_path / model_filename).rules[2].enabled

    run_notebook_in_new_kernel(tmp_path / notebook_name, "")
    assert not fw.load(tmp_path / model_filename).rules[2].enabled
