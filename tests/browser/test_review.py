"""The Review tab, its report, set meanings, row labels and the editor's zoom, in JupyterLab."""

import re

from playwright.sync_api import expect

from tests.browser.lab import (
    collect_page_errors,
    find_accessibility_violations,
    get_button,
    submit_text,
)

LOANS_CELL = """
    from tests.widgets.test_review import make_loans
    system, X, y = make_loans()
    X.index = [f"loan {index + 100}" for index in range(len(X))]
    view = fw.explore(system, X, y)
    view
"""
SKEWED_CELL = """
    import numpy as np
    sets = {"few": fw.Trapezoid(0, 0, 2000, 4000), "many": fw.Trapezoid(2000, 4000, 3e5, 3e5)}
    assets, limit = fw.Variable("assets", (0, 3e5), sets), fw.Variable("limit", (0, 9))
    rules = [assets["few"].then(limit.equals(1)), assets["many"].then(limit.equals(8))]
    X = np.random.default_rng(0).lognormal(8, 0.8, (500, 1))
    view = fw.MembershipEditor(fw.FuzzySystem(assets, limit, rules), X)
    view
"""


def open_review(lab):
    view = lab.show_cell(LOANS_CELL)
    view.get_by_role("tab", name="Review").click()
    return view


def test_threshold_drag_updates_confusion_matrix_and_is_one_step(lab):
    view = open_review(lab)
    slider = view.get_by_role("slider", name="Decision threshold")
    cell = view.get_by_label("Confusion matrix").locator("td b").first
    initial_text = cell.inner_text()
    lab.drag(slider, slider.bounding_box()["width"] * 0.3, release=False)
    expected = lab.evaluate("((system.predict_proba(X)[:, 1] < 0.8) & (y == 'bad')).sum()")
    expect(cell).to_have_text(str(expected))
    assert lab.evaluate("len(view.workbench.history)") == 1
    lab.page.mouse.up()
    lab.wait_until("view.system.output.threshold == 0.8")
    assert lab.evaluate("len(view.workbench.history)") == 2
    slider.press("ArrowLeft")
    lab.wait_until("view.system.output.threshold == 0.79")
    for _ in range(2):
        slider.press("Control+z")
    expect(cell).to_have_text(initial_text)
    lab.wait_until("view.system is system")
    assert find_accessibility_violations(view) == []


def test_downloaded_report_has_selected_options_and_prints(lab, browser):
    view = open_review(lab)
    lab.run_code("view.workbench.update_rule(1, weight=0.5); view.workbench.annotate(1, '<b>Why')")
    view.get_by_role("radio", name="AUC").click()
    view.get_by_label("Subgroup column").select_option("region")
    get_button(view, "Compare with baselines").click()
    expect(view.get_by_label("Scores by subgroup")).to_contain_text("Boosted")
    with lab.page.expect_download() as download:
        get_button(view, "Download report").click()
    download.value.save_as(path := lab.directory / "report.html")
    with browser.new_context(offline=True, color_scheme="dark") as context:
        page = context.new_page()
        page_errors, main = collect_page_errors(page), page.locator("main")
        page.goto(path.as_uri())
        for text in ("AUC by region", "Boosted", "<b>Why", "above about 50", "Effect of income"):
            expect(main).to_contain_text(text)
        assert find_accessibility_violations(main) == []
        page.emulate_media(media="print")
        expect(get_button(main, "Print")).to_be_hidden()
        expect(main.locator("h1")).to_have_css("color", "rgb(0, 0, 0)")
        assert main.evaluate("(element) => element.scrollWidth") <= 700  # A4 within its margins
        assert page_errors == []


def test_rules_show_set_meanings_and_rows_show_index_labels(lab):
    view = lab.show_cell(LOANS_CELL)
    meaning = view.locator("[data-rule=R1]").get_by_text("(above about 50)")
    expect(meaning).to_be_hidden()
    view.get_by_label("Show numbers").check()
    expect(meaning).to_be_visible()
    submit_text(view.get_by_label("Row number"), "loan 103")
    lab.wait_until("view.workbench.selection and view.workbench.selection.row == 3")
    view.get_by_role("tab", name="Rows").click()
    get_button(view, "Explain row loan 101").click()
    expect(view).to_contain_text("Row loan 101.")


def test_editor_opens_on_bulk_of_skewed_column_and_zooms(lab):
    view = lab.show_cell(SKEWED_CELL)
    handles = view.locator(".fw-handle").and_(view.get_by_label(re.compile("^few")))

    def measure_span():
        positions = [handle.bounding_box()["x"] for handle in handles.all()]
        return max(positions) - min(positions)

    lab.page.wait_for_timeout(300)  # The chart measures its width after the first frame.
    assert measure_span() > 200
    initial_zoom = lab.evaluate("view.state['variable']['zoom']")
    lab.drag(handles.last, 40)
    lab.wait_until("4000 < view.system.inputs['assets'].sets['few'].d < 5000")
    assert lab.evaluate("view.state['variable']['zoom']") == initial_zoom
    get_button(view, "Zoom in").click()
    lab.wait_until(f"view.state['variable']['zoom'] == [0, {initial_zoom[1] / 2}]")
    get_button(view, "Pan right").click()
    lab.wait_until(f"view.state['variable']['zoom'][0] == {initial_zoom[1] / 4}")
    get_button(view, "Show whole range").click()
    expect(get_button(view, "Show most rows")).to_be_visible()
    assert measure_span() < 30
