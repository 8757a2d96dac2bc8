"""Execute notebooks in JupyterLab, to test them and to refresh their stored outputs."""

from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect

from fuzzywidgets.course.command import copy_lessons
from tests.browser.lab import start_jupyterlab

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
PLOTLY_MIME_TYPE = "application/vnd.plotly.v1+json"

# For each MIME type, the CSS selector that matches once an output has rendered.
RENDERED_SELECTORS = {WIDGET_MIME_TYPE: ".fw, .widget-button", PLOTLY_MIME_TYPE: ".main-svg"}

NOTEBOOK_JSON_JS = "window.jupyterapp.shell.currentWidget.content.model.toJSON()"
CLOSE_NOTEBOOK_JS = """async () => {
    const notebook = window.jupyterapp.shell.currentWidget;
    await notebook.sessionContext.shutdown();
    notebook.dispose();
}"""


@contextmanager
def start_course_lab(browser, directory):
    """Start JupyterLab on a new copy of the lessons."""
    copy_lessons(directory)
    with start_jupyterlab(browser, directory) as lab:
        yield lab


@contextmanager
def run_notebook(lab, name):
    """Run all cells and yield the executed notebook. Close it and its kernel on exit."""
    lab.open_document(name)
    try:
        lab.execute_command("notebook:run-all-cells")
        notebook = nbformat.from_dict(lab.page.evaluate(NOTEBOOK_JSON_JS))
        for cell in notebook.cells:
            for output in cell.get("outputs", ()):
                assert output.output_type != "error", "\n".join(output.traceback)
        yield notebook
    finally:
        lab.page.evaluate(CLOSE_NOTEBOOK_JS)


def iter_rendered_outputs(lab, notebook):
    """Yield each rich output and its element, after its widgets and plots have rendered."""
    cells = lab.page.locator(".jp-Notebook:visible .jp-Cell")
    for cell_index, cell in enumerate(notebook.cells):
        for output_index, output in enumerate(cell.get("outputs", ())):
            if "data" not in output:
                continue
            element = cells.nth(cell_index).locator(".jp-OutputArea-output").nth(output_index)
            for mime_type in RENDERED_SELECTORS.keys() & output.data.keys():
                element.scroll_into_view_if_needed()
                expect(element.locator(RENDERED_SELECTORS[mime_type]).first).to_be_visible()
                for plot in element.locator(".fw-plot:visible").all():
                    expect(plot.locator(RENDERED_SELECTORS[PLOTLY_MIME_TYPE]).first).to_be_visible()
                expect(element.locator(".fw-error")).to_have_count(0)
            yield output, element
