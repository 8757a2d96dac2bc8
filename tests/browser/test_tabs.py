"""Pointer and keyboard gestures of the diagram, surface, row table and audit list."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import TIMEOUT_MS, find_accessibility_violations, get_button, submit_text
from tests.workbench.factories import XSS_PAYLOAD


@pytest.fixture(autouse=True)
def import_test_systems(lab):
    lab.run_code("""
        from tests.core.systems import *
        from tests.widgets.cases import TEST_CASES, make_system_with_gap
    """)


def show_view(lab, code):
    return lab.show_cell(f"view = {code}; workbench = view.workbench; view")


def click_at_fraction(element, x_fraction, y_fraction):
    box = element.bounding_box()
    element.click(position={"x": x_fraction * box["width"], "y": (1 - y_fraction) * box["height"]})


def test_diagram_input_responds_to_pointer_keys_and_text(lab):
    view = show_view(lab, "fw.InferenceDiagram(make_tipper())")
    line = view.get_by_role("slider", name="service")
    lab.drag(line, -0.3 * line.bounding_box()["width"], release=False)
    lab.wait_until("abs(workbench.point[0, 1] - 2) < 0.1")
    lab.page.mouse.up()
    line.press("End")
    line.press("ArrowLeft")
    line.press("Shift+ArrowLeft")
    lab.wait_until("workbench.point[0, 1] == 8.8")
    submit_text(view.get_by_label("Value of quality"), "6.5")
    expect(view.locator("output")).to_contain_text(f"{lab.evaluate('make_tipper()(6.5, 8.8)'):.4g}")
    expect(view.locator(".fw-trace")).to_contain_text("max(0.3, 0.76) = 0.76")
    submit_text(view.get_by_label("Value of quality"), "lots")
    expect(view.get_by_role("alert")).to_contain_text("must hold numbers")
    assert lab.evaluate("len(workbench.history)") == 1


def test_diagram_categorical_input_responds_to_menu_and_keys(lab):
    view = show_view(lab, "fw.InferenceDiagram(make_bird_classifier())")
    view.get_by_label("Value of island").select_option("Dream")
    lab.wait_until("workbench.selection and workbench.explanation.row['island'] == 'Dream'")
    expect(view.get_by_role("slider", name="island")).to_have_attribute("aria-valuetext", "Dream")
    view.get_by_role("slider", name="island").press("ArrowLeft")
    lab.wait_until("workbench.explanation.row['island'] == 'Biscoe'")


def test_view_key_events_do_not_trigger_notebook_shortcuts(lab):
    view = show_view(lab, "fw.InferenceDiagram(make_bird_classifier())")
    view.get_by_role("slider", name="mass").press(
        "x"
    )  # JupyterLab's shortcut for cutting the cell.
    view.get_by_label("Value of island").press("ArrowDown")
    lab.wait_until("workbench.selection and workbench.explanation.row['island'] == 'Dream'")


def test_diagram_paginates_rules_and_inputs(lab):
    view = show_view(lab, "fw.InferenceDiagram(make_gaussian_system(30, 2000))")
    get_button(view, "Next rules").click()
    get_button(view, "Next inputs").click()
    expect(view).to_contain_text(re.compile("5.8 of 2,000 inputs.*7.12 of 30 rules"))
    view.get_by_label("Show an input").focus()
    view.get_by_label("Show an input").select_option(label="x1234")
    expect(view.get_by_role("slider").first).to_have_attribute("aria-label", "x1234")


def test_surface_click_explains_point_and_suggests_rule(lab):
    view = show_view(lab, "fw.Surface(make_system_with_gap())")
    expect(view.locator("path[fill^='url']")).to_be_visible()
    plane = view.get_by_role("slider", name="Explained point")
    click_at_fraction(plane, 0.2, 0.7)
    lab.wait_until("np.allclose(workbench.point, [2, 7], atol=0.1)")
    expect(view.locator(".fw-explanation")).to_contain_text("because quality is poor")
    for key in ["Shift+ArrowRight"] * 7 + ["Shift+ArrowUp"] * 2:
        plane.press(key)
    lab.wait_until("np.allclose(workbench.point, [9, 9], atol=0.1)")
    suggestion = view.get_by_label("Offered rule")
    expect(suggestion).to_have_value(re.compile("IF quality IS good AND service IS good"))
    suggestion.fill("IF quality IS good THEN tip IS high")
    get_button(view, "Add rule").press("Enter")
    lab.wait_until("str(workbench.system.rules[-1]) == 'IF quality IS good THEN tip IS high'")
    expect(suggestion).to_be_hidden()


def test_surface_changes_axes_and_fixed_inputs(lab):
    view = show_view(lab, "fw.Surface(make_gaussian_system(inputs=12), inputs=['x0', 'x1'])")
    view.get_by_label("Horizontal input").select_option(label="x1")
    expect(view.get_by_role("group", name="y over x1 and x0")).to_be_visible()
    initial_image = view.locator("image").get_attribute("href")
    view.get_by_label("Add a slider").select_option(label="x11")
    expect(view.locator(".fw-fixed-input").first).to_contain_text("x11")
    lab.drag(view.get_by_role("slider", name="x11"), 40)
    lab.wait_until("workbench.point[0, 11] > 0.5")
    view.get_by_role("slider", name="x11").press("Home")
    lab.wait_until("workbench.point[0, 11] == -3")
    expect(view.locator("image")).not_to_have_attribute("href", initial_image)
    view.get_by_label("Vertical input").select_option(label="nothing else")
    expect(view.get_by_role("group", name="y over x1", exact=True)).to_be_visible()
    click_at_fraction(view.get_by_role("slider", name="Explained point"), 0.75, 0.5)
    lab.wait_until("abs(workbench.point[0, 1] - 1.5) < 0.05")


def test_surface_switches_to_3d_and_other_output(lab):
    view = show_view(lab, "fw.Surface(*TEST_CASES['two outputs'])")
    assert lab.evaluate("list(view._bundles)") == ["main"]
    view.get_by_label("3-D").click()
    expect(view.locator(".gl-container canvas")).to_be_visible(timeout=TIMEOUT_MS)
    view.get_by_label("Output").select_option("verdict")
    expect(view.get_by_role("img", name="verdict in 3-D")).to_be_visible()
    view.get_by_role("checkbox").click()
    expect(view.get_by_role("group", name="verdict over a and b")).to_be_visible()


def test_confusion_matrix_filters_rows_and_counterfactual_applies(lab):
    view = show_view(lab, "fw.RowTable(*TEST_CASES['vote'])")
    get_button(view, "Next rows").click()
    expect(get_button(view, "Explain row 8")).to_be_visible()
    get_button(view, re.compile("of Gentoo predicted as Gentoo")).press("Enter")
    lab.wait_until("set(workbench.data.y[view.rows]) == {'Gentoo'}")
    row = lab.evaluate("view.rows[0]")
    get_button(view, f"Explain row {row}").press("Enter")
    expect(view.locator(".fw-explanation")).to_contain_text(f"Row {row}: bird is Gentoo")
    get_button(view, re.compile("Try mass")).click()
    expect(view.locator(".fw-explanation")).to_contain_text("Adelie.")
    lab.wait_until("workbench.explanation.prediction == 'Adelie'")
    lab.run_code("correct_rows = view.rows.tolist(); workbench.delete_rule('R1')")
    get_button(view, re.compile("Broken")).click()
    lab.wait_until(
        "view.state['filters']['group'] == 'broken' and view.rows.tolist() == correct_rows"
    )
    expect(view.locator(".fw-rows")).to_contain_text("Gentoo → Adelie")


def test_residual_brush_filters_rows(lab):
    view = show_view(lab, "fw.RowTable(*TEST_CASES['tsk'])")
    plot = view.locator(".fw-brush-area")
    lab.drag(plot, -120, 80)
    lab.wait_until("(box := view.state['filters']['box']) and box[2] < -1 and len(view.rows) < 60")
    get_button(view, "Clear").click()
    lab.wait_until("len(view.rows) == 60")
    expect(get_button(view, "Clear")).to_be_hidden()
    submit_text(view.get_by_label("Least residual"), "0.1")
    lab.wait_until(
        "len(view.rows) == (workbench.data.y - view.system.predict(workbench.data.X) >= 0.1).sum()"
    )
    plot.click()
    lab.wait_until("len(view.rows) == 60")


def test_audit_findings_link_to_set_rule_and_row(lab):
    view = show_view(
        lab,
        "fw.explore(make_system_with_gap().add_rule(make_system_with_gap().rules[0]), "
        "*TEST_CASES['holed'][1:])",
    )
    view.get_by_role("tab", name="Audit").click()
    findings = view.locator(".fw-findings")
    get_button(findings, "medium").click()
    expect(view.get_by_label("Variable", exact=True)).to_have_value("tip")
    get_button(findings, "R2").press("Enter")
    lab.wait_until("workbench.focus.rule == 'R2'")
    get_button(findings, "Explain").first.click()
    get_button(view.locator(".fw-suggestion"), "Add rule").click()
    lab.wait_until(
        "len(view.system.rules) == 3 and workbench.evaluation.covered[workbench.selection.row]"
    )


def test_diagram_and_surface_stay_synchronized_after_reload(lab):
    # With earlier tests' views open, a reload would log timeouts. test_reload.py covers that.
    lab.run_code("import ipywidgets; ipywidgets.Widget.close_all()")
    view = lab.show_cell("""
        workbench = fw.Workbench(make_tipper())
        display(fw.InferenceDiagram(workbench), fw.Surface(workbench))
    """)
    view.get_by_role("slider", name="service").press("End")
    point = view.get_by_role("slider", name="Explained point")
    expect(point).to_have_attribute("aria-valuetext", re.compile("service 10"))
    lab.reload_page()
    expect(view.locator("image")).to_be_visible()
    point.press("Shift+ArrowDown")
    expect(view.get_by_label("Value of service")).to_have_value("9")


@pytest.mark.parametrize(
    ("theme", "test_case"), [("Dark", "tsk"), ("Light", "hostile"), ("Dark", "hostile points")]
)
def test_tabs_escape_names_fit_700_pixels_and_are_accessible(lab, theme, test_case):
    lab.set_theme(theme)
    view = show_view(lab, f"fw.explore(*TEST_CASES[{test_case!r}])")
    view.locator(".fw").first.evaluate("(element) => { element.style.width = '700px' }")
    lab.run_code(
        "workbench.update_rule(0, weight=0.5)\n"
        "workbench.select_row(int(workbench.evaluation.covered.argmin()))"
    )
    selectors = {
        "Inference": ".fw-diagram",
        "Surface": "image",
        "Rows": ".fw-rows",
        "Audit": ".fw-range-notes",
    }
    for title, selector in selectors.items():
        view.get_by_role("tab", name=title).click()
        panel = view.locator(".fw-tab:visible")
        panel.locator(selector).wait_for()
        if "hostile" in test_case:
            expect(panel).to_contain_text(XSS_PAYLOAD)
        assert panel.locator("img").count() == 0
        assert find_accessibility_violations(panel) == []
        lab.page.wait_for_function(
            "(e) => e.scrollWidth <= e.clientWidth + 2", arg=panel.element_handle()
        )


def test_narrow_range_values_display_without_truncation(lab):
    lab.run_code("from tests.widgets.cases import make_narrow_range_system")
    view = show_view(
        lab, "fw.explore(make_narrow_range_system(), [[51.5051234], [51.51934]], [101323, 101329])"
    )
    lab.run_code("workbench.select_row(0)")
    view.get_by_role("tab", name="Rows").click()
    expect(view.get_by_label("Least prediction")).to_have_value(re.compile(r"10132\d\.\d+"))
    expect(view.locator(".fw-marker")).to_have_text("51.50512")
    expect(view.get_by_label("latitude", exact=True)).to_have_value("51.5051234")
    submit_text(view.get_by_label("start", exact=True), "51.5123456")
    lab.wait_until("workbench.position == 1")
    expect(view.get_by_label("start", exact=True)).to_have_value("51.5123456")
    find_clipped_js = (
        "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).map(box => box.value)"
    )
    assert view.locator("input[type=text]").evaluate_all(find_clipped_js) == []


def test_diagram_makes_input_missing_and_reorders_waterfall(lab):
    view = show_view(lab, "fw.InferenceDiagram(EVERY_KIND['additive'])")
    submit_text(view.get_by_label("Value of income"), "")
    expect(view.locator(".fw-side b").nth(1)).to_have_text("R4")
    expect(view.locator(".fw-explanation")).to_contain_text("+3 because income is missing")
    expect(view.locator(".fw-waterfall")).to_have_count(0)
    view.get_by_label("Value of home").select_option(label="(missing)")
    lab.wait_until("workbench.explanation.missing == ['income', 'home']")


def test_date_is_edited_as_date(lab):
    view = show_view(lab, "fw.explore(*TEST_CASES['encoded'])")
    expect(view.locator(".fw-chart")).to_contain_text("2021-01")
    submit_text(view.locator(".fw-details").get_by_label("end", exact=True), "2020-03-01")
    lab.wait_until("workbench.system.inputs['start'].sets['low'].end == 18322")
    submit_text(view.locator(".fw-details").get_by_label("end", exact=True), "2020-02-31")
    expect(view.get_by_role("alert")).to_contain_text("2020-02-31")
    submit_text(view.get_by_label("Row number"), "0")
    field = view.locator(".fw-selected-row").get_by_label("start", exact=True)
    expect(field).to_have_value("2021-07-01")
    submit_text(field, "2020-01-31")
    view.get_by_label("home", exact=True).select_option("rent")
    lab.wait_until("workbench.point[0, [0, 3, 4]].tolist() == [18292, 1, 0]")
