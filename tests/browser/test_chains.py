"""The inference diagram of a chained system."""

from playwright.sync_api import expect

from tests.browser.lab import find_accessibility_violations


def test_intermediate_column_follows_an_input(lab):
    view = lab.show_cell("""
from tests.core.chains import make_loan
view = fw.InferenceDiagram(make_loan()); view.select_output("rate"); view.pin_input("risk"); view
""")
    expect(view.get_by_role("slider", name="risk")).to_have_count(0)
    view.get_by_role("slider", name="income").press("End")
    lab.wait_until("view.workbench.point[0, 0] == 100")
    risk, rate = lab.evaluate("list(make_loan()(100, 25, 250)[:2])")
    expect(view.locator("output[aria-label=risk]")).to_contain_text(f"{risk:.4g}")
    expect(view.locator("output[aria-label=rate]")).to_contain_text(f"{rate:.4g}")
    expect(view.locator(".fw-trace")).to_contain_text(f"risk = {risk:.4g}")
    assert not find_accessibility_violations(view)
