"""Every notebook runs in JupyterLab, and renders its widgets without a console error."""

import pytest

from fuzzywidgets.course.command import copy_lessons
from fuzzywidgets.course.lessons import list_lesson_files
from tests.browser.notebooks import (
    WIDGET_MIME_TYPE,
    iter_rendered_outputs,
    run_notebook,
)

NOTEBOOK_NAMES = [path.name for path in list_lesson_files() if path.suffix == ".ipynb"]
# Other browser tests cover the widgets of these lessons, and nbval runs their cells.
SLOW_LESSONS = ("09", "10", "11", "12", "14")


@pytest.fixture(scope="module")
def course_lab(shared_lab):
    copy_lessons(shared_lab.directory / "course")
    return shared_lab


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.slow if name.startswith(SLOW_LESSONS) else ())
        for name in NOTEBOOK_NAMES
    ],
)
def test_notebook_renders_widgets_without_errors(course_lab, name):
    course_lab.page_errors.clear()
    with run_notebook(course_lab, f"course/{name}") as notebook:
        widget_outputs = [
            output
            for output, _ in iter_rendered_outputs(course_lab, notebook)
            if WIDGET_MIME_TYPE in output.data
        ]
        assert widget_outputs
        assert course_lab.page_errors == []
