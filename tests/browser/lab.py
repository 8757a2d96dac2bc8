"""A real JupyterLab on loopback, driven through Chromium."""

import ast
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from textwrap import dedent

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
VIEWPORT = {"width": 1200, "height": 1500}
TIMEOUT_SECONDS = 90  # Only a failing test waits this long.
TIMEOUT_MS = TIMEOUT_SECONDS * 1000
expect.set_options(timeout=TIMEOUT_MS / 3)

LAB_SETTINGS = {"apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False}}
LAB_OPTIONS = []
if not version("jupyterlab").startswith("3."):  # Version 3, in .venv-lowest, rejects these.
    LAB_SETTINGS["notebook-extension/tracker"] = {"windowingMode": "none"}
    LAB_OPTIONS.append("--LabApp.extension_manager=readonly")

RUN_CELL_JS = """async (code) => {
    const app = window.jupyterapp, notebook = app.shell.currentWidget.content;
    notebook.activeCellIndex = 0;
    const cell = notebook.activeCell;
    cell.model.sharedModel.setSource(code);
    cell.inputHidden = true;
    await app.commands.execute("notebook:run-cell");
    return cell.model.outputs.toJSON().filter((output) => output.output_type === "error");
}"""

EXECUTE_JS = """async ([code, value]) => {
    const { kernel } = window.jupyterapp.shell.currentWidget.sessionContext.session;
    const request = { code, silent: true, user_expressions: { value }, stop_on_error: false };
    return (await kernel.requestExecute(request).done).content;
}"""

KERNEL_READY_JS = """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
    ?.status === "idle" """


def wait_until(condition, description):
    """Poll until ``condition()`` is true."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"Timed out waiting for {description}"
        time.sleep(0.05)


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def run_server(arguments, directory, url):
    """Run ``python -m <arguments>`` in ``directory``, with isolated Jupyter settings."""
    directory_variables = (
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTER_RUNTIME_DIR",
        "IPYTHONDIR",
        "FUZZYWIDGETS_STATE_DIR",
    )
    env = os.environ | {name: str(directory / f".{name.lower()}") for name in directory_variables}
    for plugin, values in LAB_SETTINGS.items():
        settings = Path(env["JUPYTER_CONFIG_DIR"], "lab/user-settings/@jupyterlab")
        path = settings / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    log_path = directory / "server.log"

    def is_responding():
        assert server.poll() is None, log_path.read_text()
        try:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).close()
        except OSError:
            return False
        return True

    with log_path.open("w") as output:
        command = [sys.executable, "-m", *arguments]
        server = subprocess.Popen(command, cwd=directory, env=env, stdout=output, stderr=output)
        try:
            wait_until(is_responding, url)
            yield
        finally:
            server.terminate()
            server.wait(TIMEOUT_SECONDS)


@contextmanager
def launch_chromium():
    """Launch the system's Chromium if it is installed, otherwise Playwright's."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


def collect_page_errors(page):
    """Return a list that collects the page's errors, dialogs and non-loopback requests."""
    page_errors = []

    def on_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")):
            page_errors.append(f"request to {request.url}")

    def on_console(message):
        # Jupyter probes for files and services that may be absent.
        if message.type == "error" and "Failed to load resource" not in message.text:
            page_errors.append(message.text)

    def on_dialog(dialog):
        if dialog.type != "beforeunload":
            page_errors.append(f"dialog: {dialog.message}")
        dialog.accept()

    page.set_default_timeout(TIMEOUT_MS)
    page.on("pageerror", lambda error: page_errors.append(f"{error}\n{error.stack}"))
    page.on("request", on_request)
    page.on("console", on_console)
    page.on("dialog", on_dialog)
    return page_errors


@contextmanager
def open_served_page(browser, directory, arguments, path=""):
    """Start a server and yield a page at `path`. The last of `arguments` is the port option."""
    port = find_free_port()
    url = f"http://127.0.0.1:{port}"
    with (
        run_server([*arguments[:-1], f"{arguments[-1]}={port}"], directory, url),
        browser.new_context(viewport=VIEWPORT) as context,
    ):
        page = context.new_page()
        page_errors = collect_page_errors(page)
        page.route(lambda request_url: not request_url.startswith(url), lambda route: route.abort())
        page.goto(url + path)
        yield page
        print(*page_errors, sep="\n")
        # Ignore the host's own errors and font requests. Widget code runs from blob: URLs.
        assert [error for error in page_errors if "blob:" in error] == []


def find_accessibility_violations(locator):
    """Return the serious and critical axe-core violations inside `locator`."""
    if not locator.page.evaluate("'axe' in window"):
        locator.page.add_script_tag(path=ROOT / "js/node_modules/axe-core/axe.min.js")
    violations = locator.evaluate("async (element) => (await axe.run(element)).violations")
    return [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def get_button(view, name):
    return view.get_by_role("button", name=name, exact=isinstance(name, str))


def get_center(locator):
    """Return the page coordinates of an element's center."""
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def submit_text(field, text):
    field.fill(text)
    field.press("Enter")


class Lab:
    """One notebook with one cell, and its kernel."""

    def __init__(self, page, url, directory):
        self.page, self.url, self.directory = page, url, directory
        self.page_errors = collect_page_errors(page)
        self.output_area = page.locator(".jp-Notebook:visible .jp-Cell .jp-OutputArea").first
        self.output = self.output_area.locator("> .jp-OutputArea-child:has(.fw)")  # not snapshots

    def open_notebook(self, notebook):
        """Load the page with a notebook in the server's directory, and wait for its kernel."""
        self.page.goto(self.url.replace("/lab?", f"/lab/tree/{notebook}?reset&"))
        self.page.wait_for_function(KERNEL_READY_JS)
        if self.page.evaluate("!window.jupyterapp.shell.leftCollapsed"):
            self.execute_command("application:toggle-left-area")

    def open_document(self, notebook):
        """Open a notebook in a new tab of the loaded page, and wait for its kernel."""
        self.execute_command("docmanager:open", path=notebook)
        is_current_js = "(path) => window.jupyterapp.shell.currentWidget?.context.path === path"
        self.page.wait_for_function(is_current_js, arg=notebook)
        self.page.wait_for_function(KERNEL_READY_JS)

    def execute_command(self, name, **args):
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, args])

    def show_cell(self, code):
        """Run ``code`` in the cell and return its output, once a widget has rendered."""
        errors = self.page.evaluate(RUN_CELL_JS, dedent(code))
        assert not errors, "\n".join(errors[0]["traceback"])
        self.output.locator(".fw").first.wait_for()
        return self.output

    def run_code(self, code):
        """Run statements in the kernel, without changing the cell's output."""
        reply = self.page.evaluate(EXECUTE_JS, [dedent(code), "None"])
        assert reply["status"] == "ok", "\n".join(reply["traceback"])

    def evaluate(self, expression):
        """Evaluate a Python expression in the kernel and return its JSON-decoded value."""
        json_expression = (
            f"__import__('json').dumps(({expression}), default=lambda value: value.tolist())"
        )
        reply = self.page.evaluate(EXECUTE_JS, ["", json_expression])["user_expressions"]["value"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return json.loads(ast.literal_eval(reply["data"]["text/plain"]))

    def wait_until(self, expression):
        """Poll until a Python expression is true in the kernel."""
        wait_until(lambda: self.evaluate(f"bool({expression})"), expression)

    def drag(self, locator, dx, dy=0, release=True):
        """Drag from the center of an element with the mouse."""
        locator.scroll_into_view_if_needed()
        x, y = get_center(locator)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=6)
        if release:
            self.page.mouse.up()

    def reload_page(self):
        """Save the notebook and reload the page, keeping the kernel."""
        self.execute_command("docmanager:save")
        self.page.reload()
        self.page.wait_for_function(KERNEL_READY_JS)

    def set_theme(self, theme):
        """Switch to "Light" or "Dark"."""
        name = f"JupyterLab {theme}"
        self.execute_command("apputils:change-theme", theme=name)
        self.page.locator(f"body[data-jp-theme-name='{name}']").wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def save_screenshot(self, path, width=None):
        """Save a screenshot of the cell's first widget, at ``width`` pixels if given."""
        widget = self.output.locator(".fw").first
        set_width_js = "(element, width) => { element.style.width = width }"
        widget.evaluate(set_width_js, f"{width}px" if width else "")
        self.page.wait_for_timeout(700)  # Plots redraw after the resize.
        height = max(VIEWPORT["height"], int(widget.bounding_box()["height"]) + 400)
        self.page.set_viewport_size(VIEWPORT | {"height": height})
        self.page.wait_for_timeout(300)
        widget.screenshot(path=path)
        self.page.set_viewport_size(VIEWPORT)
        widget.evaluate(set_width_js, "")


@contextmanager
def start_jupyterlab(browser, directory, scale=1):
    """Start a server in ``directory`` and yield a `Lab` on an empty notebook."""
    cell = {"cell_type": "code", "id": "a", "metadata": {}, "source": "", "outputs": []}
    notebook = {
        "cells": [{**cell, "execution_count": None}],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    (directory / "test.ipynb").write_text(json.dumps(notebook))
    port, token = find_free_port(), secrets.token_hex()
    arguments = [
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--expose-app-in-browser",
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--IdentityProvider.token={token}",
        *LAB_OPTIONS,
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    with run_server(arguments, directory, f"http://127.0.0.1:{port}/api"):
        context = browser.new_context(viewport=VIEWPORT, has_touch=True, device_scale_factor=scale)
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        lab = Lab(context.new_page(), f"http://127.0.0.1:{port}/lab?token={token}", directory)
        lab.open_notebook("test.ipynb")
        lab.run_code(f"import sys; sys.path.append({str(ROOT)!r}); import fuzzywidgets as fw")
        try:
            yield lab
        finally:
            context.close()
