"""Widgets outlast the timeouts of anywidget and Jupyter: in a blocked page, and in a reload."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import start_jupyterlab

VIEW_COUNT = 8

# Blocks the page once, for longer than Jupyter's and anywidget's timeouts, as a busy CPU or
# hundreds of models do. anywidget makes the URL while it creates a model.
BLOCK_MODEL_CREATION_JS = """(() => {
    const { createObjectURL } = URL;
    URL.createObjectURL = (blob) => {
        if (blob.type === "text/javascript") {
            URL.createObjectURL = createObjectURL;
            for (const end = Date.now() + 2500; Date.now() < end; );
        }
        return createObjectURL(blob);
    };
})()"""


@pytest.fixture(scope="module")
def new_lab(browser, tmp_path_factory):
    """A page and a kernel that have created no widget before this module's first test."""
    with start_jupyterlab(browser, tmp_path_factory.mktemp("timeouts")) as lab:
        yield lab


def test_closed_and_slowly_created_models_log_no_error(new_lab):
    lab = new_lab
    lab.run_code("workbench = fw.explore().workbench")  # closes its widgets as soon as they open
    lab.page.evaluate(BLOCK_MODEL_CREATION_JS)
    view = lab.show_cell("""
        from tests.core.systems import make_tipper
        view = fw.explore(make_tipper())
        view.workbench.delete_rule("R3")
        view
    """)
    expect(view.locator("[data-rule]")).to_have_count(2)
    expect(lab.output_area.locator(".fw-snapshot")).to_be_hidden()
    view.get_by_label("Delete R2").click()
    expect(view.locator("[data-rule]")).to_have_count(1)
    assert lab.page_errors == []


def test_views_and_snapshots_follow_edits_after_slow_reload(new_lab):
    lab = new_lab
    output = lab.show_cell(f"""
        from tests.core.systems import make_tipper
        views = [fw.explore(make_tipper()) for _ in range({VIEW_COUNT})]
        display(*views)
    """)
    checkboxes = output.get_by_label("R1 on", exact=True)
    expect(checkboxes).to_have_count(VIEW_COUNT)
    lab.page.add_init_script(BLOCK_MODEL_CREATION_JS)
    lab.reload_page()
    expect(checkboxes).to_have_count(VIEW_COUNT)
    expect(lab.output_area.get_by_text("model not found")).to_have_count(0)

    lab.run_code("for view in views: view.workbench.delete_rule('R3')")
    expect(output.locator("[data-rule]")).to_have_count(2 * VIEW_COUNT)
    output.first.get_by_label("Delete R2").click()
    expect(output.first.locator("[data-rule]")).to_have_count(1)
    snapshots = lab.output_area.locator(".fw-snapshot")
    expect(snapshots.first).to_contain_text("A still picture of step 2: Delete R2")
    expect(snapshots.last).to_contain_text("A still picture of step 1: Delete R3")
    expect(snapshots.first).to_be_hidden()
    lab.execute_command("docmanager:save")
    assert "step 2: Delete R2" in (lab.directory / "test.ipynb").read_text(encoding="utf-8")

    # Jupyter and anywidget log their timeouts.
    timeout_messages = ("widget model not found", "Failed to initialize model")
    assert [e for e in lab.page_errors if not any(m in e for m in timeout_messages)] == []
