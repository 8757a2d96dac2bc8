"""The explorer renders and dispatches actions in Notebook 7, Voila and marimo."""

import secrets
from textwrap import indent

import nbformat
from playwright.sync_api import expect

from tests.browser.lab import KERNEL_READY_JS, TIMEOUT_MS, open_served_page

EXPLORER_CELL = """\
import fuzzywidgets as fw
heat = fw.Variable.even("heat", (0, 40), ["cold", "hot"])
damp = fw.Variable.even("damp", (0, 1), ["dry", "wet"])
fan = fw.Variable("fan", (0, 100))
rules = [heat["cold"].then(fan.equals(0)), (heat["hot"] | damp["wet"]).then(fan.equals(100))]
view = fw.explore(fw.FuzzySystem([heat, damp], fan, rules), [[10, 0], [30, 0]], [25, 75])
view
"""
TRAINING_CELL = (
    "fw.TrainingMonitor(fw.ANFISRegressor(epochs=3), [[_x] for _x in range(9)], range(9))\n"
)


def write_notebook(directory):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    cells = [nbformat.v4.new_code_cell(EXPLORER_CELL)]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), directory / "smoke.ipynb"
    )


def check_explorer(page):
    view = page.locator(".fw").first
    expect(view.locator(".fw-handle").first).to_be_visible(timeout=TIMEOUT_MS)
    view.get_by_role("tab", name="Inference").click()
    view.get_by_role("slider", name="heat", exact=True).press("End")
    expect(view.locator("output")).to_contain_text("100")
    view.get_by_role("tab", name="Surface").click()
    expect(view.locator("image")).to_be_visible()
    view.get_by_label("R1 on", exact=True).click()
    expect(view.locator(".fw-strip")).to_contain_text("55.9")


def test_explorer_works_in_notebook_7(browser, tmp_path):
    write_notebook(tmp_path)
    arguments = ["notebook", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    token = secrets.token_hex()
    arguments += [f"--IdentityProvider.token={token}", "--expose-app-in-browser", "--port"]
    with open_served_page(
        browser, tmp_path, arguments, f"/notebooks/smoke.ipynb?token={token}"
    ) as page:
        page.wait_for_function(KERNEL_READY_JS)
        page.evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
        check_explorer(page)


def test_explorer_works_in_voila(browser, tmp_path):
    write_notebook(tmp_path)
    arguments = ["voila", "--no-browser", "--Voila.ip=127.0.0.1", "--port"]
    with open_served_page(browser, tmp_path, arguments, "/voila/render/smoke.ipynb") as page:
        check_explorer(page)


def test_explorer_and_training_work_in_marimo(browser, tmp_path):
    """marimo renders in a shadow DOM, and restricts lazily created widgets and threads."""
    cells = {"": f"{EXPLORER_CELL}return (fw,)", "fw": f"{TRAINING_CELL}return"}
    app = "".join(
        f"@app.cell\ndef _({parameters}):\n{indent(code, '    ')}\n"
        for parameters, code in cells.items()
    )
    (tmp_path / "smoke.py").write_text(f"import marimo\napp = marimo.App()\n{app}")
    arguments = ["marimo", "run", "smoke.py", "--headless", "--host=127.0.0.1", "--port"]
    with open_served_page(browser, tmp_path, arguments) as page:
        check_explorer(page)
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_role("slider", name="Epoch")).to_be_visible()
        page.get_by_label("3-D").click()
        expect(page.locator(".gl-container canvas")).to_be_visible(timeout=TIMEOUT_MS)
