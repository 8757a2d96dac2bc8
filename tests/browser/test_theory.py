from playwright.sync_api import expect
from pytest import approx

from tests.browser.lab import find_accessibility_violations, get_button, submit_text, wait_until


def test_dragging_a_corner_changes_the_combination(lab):
    view = lab.show_cell("view = fw.SetOperations(); view")
    view.get_by_label("Operation").select_option("intersection")
    lab.wait_until("view.result.support == [(3, 7)]")
    lab.drag(view.get_by_role("slider", name="A c"), -100)
    lab.wait_until("5 < view.a.c < 6.5 and view.result.support == [(3, view.a.c)]")
    view.get_by_role("slider", name="B a").press("ArrowRight")
    lab.wait_until("view.b.a == 3.1")
    view.get_by_label("Norm").select_option("drastic-product")
    lab.wait_until("view.result(4) == 0")
    lab.drag(view.get_by_role("slider", name="B whole set"), 50)
    lab.wait_until("view.b.a > 3.4 and abs(view.b.d - view.b.a - 5.9) < 1e-9")
    assert find_accessibility_violations(view) == []


def test_dragging_alpha_changes_the_cut(lab):
    view = lab.show_cell("view = fw.AlphaCut(); view")
    lab.drag(view.get_by_role("slider", name="Alpha level"), 0, -60)
    lab.wait_until("view.alpha > 0.7 and len(view.cut) == 1")
    lab.drag(view.get_by_role("slider", name="Set point 5"), 0, -90)
    lab.wait_until("len(view.cut) == 2 and view.cut[1][0] < 7 < view.cut[1][1]")
    submit_text(view.get_by_role("textbox", name="Alpha"), "2")
    expect(view).to_contain_text("alpha must be in [0, 1]")
    assert find_accessibility_violations(view) == []


def test_dragging_a_cell_changes_the_composition(lab):
    view = lab.show_cell("view = fw.Composition(); view")
    lab.drag(view.get_by_role("slider", name="R (x2, y3)"), 0, 48)
    lab.wait_until("view.result['x2', 'z3'] == 0.6")
    view.get_by_role("button", name="(x2, z3)").click()
    expect(view.get_by_role("status")).to_contain_text("max(0.2, 0.4, 0.6)")
    assert find_accessibility_violations(view) == []


def test_dragged_center_returns_when_c_means_runs(lab):
    view = lab.show_cell("view = fw.ClusterCenters(); start = view.centers; view")
    lab.drag(view.get_by_role("slider", name="Centre 1"), 150, -20)
    lab.wait_until("(view.centers[0] > start[0] + [1, 0.3]).all()")
    get_button(view, "Run to the end").click()
    expect(view.get_by_role("status")).to_contain_text("Converged")
    assert lab.evaluate("view.centers[0]") == approx([5, 7], abs=0.3)
    view.get_by_role("slider", name="Fuzzifier").press("Home")
    lab.wait_until("view.m == 1.1")
    assert find_accessibility_violations(view) == []


def test_editor_draws_and_edits_a_user_defined_shape(lab):
    view = lab.show_cell("""
        from tests.core.custom_definitions import Dome, make_custom_system, register_definitions
        registration = register_definitions(); registration.__enter__()
        view = fw.MembershipEditor(make_custom_system("dome")); view.open_set("y", "small"); view
    """)
    try:
        expect(view.get_by_label("Shape")).to_have_value("dome")
        chart = view.locator("svg:has(.fw-axis)").first
        before = chart.inner_html()
        submit_text(view.get_by_label("radius"), "1.5")
        lab.wait_until("view.system.output.sets['small'] == Dome(2, 1.5)")
        wait_until(lambda: chart.inner_html() != before, "the redrawn curve")
        view.get_by_label("Type", exact=True).select_option("interval")
        submit_text(view.get_by_label("lower radius"), "1")
        lab.wait_until("view.system.output.sets['small'].lower.shape == Dome(2, 1)")
        view.get_by_label("Shape").select_option("triangle")
        lab.wait_until("view.system.output.sets['small'].upper.kind == 'triangle'")
    finally:
        lab.run_code("registration.__exit__(None, None, None)")
