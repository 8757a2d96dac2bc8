"""Rule table gestures, asserted against the kernel's state."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import find_accessibility_violations, get_button, submit_text


@pytest.fixture
def table(lab):
    output = lab.show_cell("""
        from tests.core.systems import make_bird_classifier
        from tests.workbench.factories import create_workbench
        view = fw.explore(create_workbench(make_bird_classifier()))
        workbench = view.workbench
        view
    """)
    output.locator(".fw-rules").wait_for()
    return output


def test_table_sorts_filters_disables_weights_and_deletes_rules(lab, table):
    rule_names = table.locator(".fw-index")
    table.get_by_role("button", name="Weight", exact=True).click()
    table.get_by_role("button", name="Weight ↓").click()
    expect(rule_names).to_have_text(["R3", "R2", "R1"])
    table.get_by_label("Filter rules").press_sequentially("adelie")
    expect(rule_names).to_have_text(["R3", "R2"])
    table.get_by_label("R3 on").click()
    for key, history_index in [("Control+Z", 0), ("Control+Shift+Z", 1)]:  # The checkbox has focus.
        lab.page.keyboard.press(key)
        lab.wait_until(f"(len(workbench.history), workbench.position) == (2, {history_index})")
    submit_text(table.get_by_label("Weight of R2"), "0.25")
    lab.wait_until("view.system.weights.tolist() == [0.9, 0.25, 0]")
    submit_text(table.get_by_label("Weight of R2"), "-1")
    expect(table.get_by_role("alert")).to_contain_text("must be at least 0")
    expect(table.get_by_label("Weight of R2")).to_have_value("0.25")
    table.get_by_label("Delete R3").click()
    lab.wait_until("view.system.rule_names == ('R1', 'R2')")
    expect(rule_names).to_have_text(["R2"])
    lab.page.keyboard.press("Control+Z")  # The focused delete button was removed with its row.
    lab.wait_until("len(view.system.rules) == 3")


def test_double_click_triggers_one_action(lab, table):
    table.get_by_label("Delete R1").dblclick(delay=150)
    get_button(table, "Add rule").click()
    for _ in range(2):
        get_button(table, "Add condition").click()
    table.get_by_label("Remove condition 1").dblclick()
    expect(table.get_by_label("Remove condition")).to_have_count(2)
    get_button(table, "Save rule").dblclick()
    expect(table.locator(".fw-form")).to_be_hidden()
    assert lab.evaluate("[step.description[:3] for step in workbench.history[1:]]") == [
        "Del",
        "Add",
    ]


def test_form_tracks_rule_changes_and_preserves_draft(lab, table):
    text, draft_text = table.get_by_label("Rule text"), "IF mass IS high THEN bird IS Adelie"
    table.get_by_label("Edit R2").click()
    lab.run_code("workbench.replace_rule('R2', 'IF mass IS medium THEN bird IS Adelie')")
    expect(table.get_by_label("Condition 1 set")).to_have_value("medium")
    get_button(table, "Type it instead").click()
    submit_text(table.get_by_label("Weight of R2"), "0.2")
    expect(text).to_have_value("IF mass IS medium THEN bird IS Adelie WITH 0.2")

    text.fill(draft_text)
    submit_text(table.get_by_label("Weight of R2"), "0.4")
    expect(table.locator(".fw-conflict")).to_contain_text("WITH 0.4")
    get_button(table, "Save rule").click()
    expect(table.get_by_role("alert")).to_contain_text("R2 has changed")
    table.get_by_label("Delete R2").click()
    expect(table.locator(".fw-form")).to_contain_text("R2 has been deleted")
    lab.run_code("workbench.undo()")
    table.get_by_label("Edit R1").click()
    get_button(table, "Replace it with mine").click()
    lab.wait_until(f"str(view.system.rules[1]) == {draft_text!r}")


def test_condition_click_opens_set_in_editor(lab, table):
    get_button(table, re.compile("mass is high")).click()
    expect(table.get_by_label("Set name")).to_have_value("high")
    get_button(table, re.compile("island is not Biscoe")).click()
    expect(table.get_by_label("Variable")).to_have_value("island")


def test_table_explains_rows_and_typed_inputs(lab, table):
    sentence = table.locator(".fw-explanation-header")
    get_button(table, re.compile("misclassified")).click()
    lab.wait_until("workbench.selection and workbench.evaluation.errors[workbench.selection.row]")
    expect(sentence).to_contain_text(lab.evaluate("workbench.explanation.sentence"))
    submit_text(table.get_by_label("Row number"), "7")
    expect(sentence).to_contain_text("Row 7.")
    table.get_by_label("Next row").click()
    expect(sentence).to_contain_text("Row 8.")
    table.get_by_label("island", exact=True).select_option("Dream")
    submit_text(table.get_by_label("mass", exact=True), "3750")
    expect(table.locator("tr[aria-current=true]")).to_contain_text("low0.50")
    table.get_by_label("island", exact=True).select_option("Biscoe")
    submit_text(table.get_by_label("mass", exact=True), "")
    expect(sentence).to_contain_text("No rule fires (mass missing)")
    table.get_by_label("Stop explaining").click()
    table.get_by_label("R2 on").click()
    get_button(table, re.compile("uncovered")).click()
    lab.wait_until("workbench.selection and not workbench.explanation.covered")


def test_form_adds_rule_from_menus(lab, table):
    get_button(table, "Add rule").click()
    table.get_by_label("Condition 1 set").select_option("medium")
    table.get_by_label("Condition 1 hedge").select_option("very")
    get_button(table, "Add condition").click()
    table.get_by_label("Condition 2 verb").select_option("is not")
    table.get_by_label("Connective").select_option("OR")
    table.get_by_label("Operator for OR").select_option("probor")
    table.get_by_label("Conclusion 1 set").select_option("Gentoo")
    expect(table.get_by_label(re.compile("Conclusion 1 (hedge|verb)"))).to_have_count(0)
    get_button(table, "Save rule").click()
    lab.wait_until("len(view.system.rules) == 4 and view.system.rules[3].or_ == 'probor'")
    text = "IF mass IS very medium OR island IS NOT Biscoe THEN bird IS Gentoo"
    assert lab.evaluate("str(view.system.rules[3])").startswith(text)
    expect(get_button(table, "Add rule")).to_be_focused()


def test_form_preserves_text_after_parse_error(lab, table):
    table.get_by_label("Edit R2").click()
    get_button(table, "Type it instead").click()
    text = table.get_by_label("Rule text")
    expect(text).to_have_value("IF mass IS low THEN bird IS Adelie WITH 0.8")
    submit_text(text, "if mass is hihg then bird is Adelie")
    expect(table.get_by_role("alert")).to_contain_text("Did you mean 'high'?")
    expect(text).to_have_value("if mass is hihg then bird is Adelie")
    submit_text(text, "if mass is high then bird is Adelie")
    lab.wait_until("str(view.system.rules[1]) == 'IF mass IS high THEN bird IS Adelie'")


def test_table_edits_coefficient_and_operator(lab):
    table = lab.show_cell("""
        from tests.core.systems import make_gaussian_system
        view = fw.RuleTable(make_gaussian_system(rules=12, delta=0.2))
        view
    """)
    table.get_by_label("Next rules").click()
    table.get_by_label("Edit R12").click()
    table.get_by_label("Coefficient of x1 in y").fill("2.5")
    get_button(table, "Save rule").click()
    lab.wait_until("view.system.rule_base.coefficients[11, 0, 2] == 2.5")
    get_button(table, "Operators").click()
    table.get_by_label("Type reduction").select_option("nie-tan")
    lab.wait_until("view.system.output.reduction == 'nie-tan'")


def test_refit_updates_stale_weights(lab, table):
    lab.drag(table.get_by_role("slider", name="medium: b"), 150)
    expect(table.locator(".fw-stale")).to_have_count(2)
    table.get_by_label("Lock R1").click()
    expect(table.locator(".fw-stale")).to_have_count(1)
    get_button(table, "Refit weights on the rows shown").click()
    lab.wait_until(
        "workbench.step.description.startswith('Refit') and view.system.weights[0] == 0.9"
    )
    expect(table.locator(".fw-stale")).to_have_count(0)


def show_kind(lab, kind):
    return lab.show_cell(f"""
        from tests.core.systems import EVERY_KIND
        from tests.workbench.factories import create_workbench
        view = fw.RuleTable(create_workbench(EVERY_KIND[{kind!r}]))
        view
    """)


def test_points_and_intercept_sort_edit_and_refit(lab):
    table = show_kind(lab, "additive two classes")
    get_button(table, "Points").click()
    expect(table.locator(".fw-index")).to_have_text(["R4", "R1", "R3", "R5", "R2"])
    submit_text(table.get_by_label("Points of R1"), "-0.5")
    submit_text(table.get_by_label("Intercept"), "+1")
    lab.wait_until("view.system.output.intercept == 1")
    assert lab.evaluate("view.system.rules[0].consequents[0].points") == -0.5
    submit_text(table.get_by_label("Row number"), "0")
    probability = "view.workbench.explanation.output.probabilities['bad']"
    lab.wait_until("view.workbench.explanation")
    expect(table.locator(".fw-waterfall tr").last).to_have_text(
        f"probability of bad{lab.evaluate(probability):.3g}"
    )
    assert find_accessibility_violations(table) == []
    get_button(table, "Refit points on the rows shown").click()
    lab.wait_until("view.workbench.step.description.startswith('Refit the points')")


def test_form_adds_points_for_level_group_and_missing_value(lab):
    table = show_kind(lab, "additive")
    get_button(table, "Add rule").click()
    table.get_by_label("Condition 1 set").select_option("missing")
    get_button(table, "Add condition").click()
    table.get_by_label("Condition 2 variable").select_option("home")
    for level in ("rent", "other"):
        table.get_by_label("Add a level to condition 2").select_option(label=level)
    table.get_by_label("Remove rent from condition 2").click()
    table.get_by_label("Points for rate").fill("-1.5")
    get_button(table, "Save rule").click()
    expected = "IF income IS missing AND (home IS owner OR home IS other) THEN rate -= 1.5"
    lab.wait_until("len(view.system.rules) == 6")
    assert lab.evaluate("str(view.system.rules[-1])") == expected


def test_otherwise_rule_is_edited_and_makes_calibration_stale(lab):
    table = show_kind(lab, "calibrated vote")
    expect(table.locator("[data-rule=R4]")).to_contain_text("OTHERWISE bird is Adelie")
    table.get_by_label("Edit R3").click()
    table.get_by_label("Kind of rule").select_option("OTHERWISE")
    get_button(table, "Save rule").click()
    lab.wait_until("str(view.system.rules[2]) == 'OTHERWISE bird IS Gentoo WITH 0.6'")
    expect(table.locator(".fw-calibration .fw-stale")).to_be_visible()
    get_button(table, "Refit weights on the rows shown").click()
    expect(table.locator(".fw-calibration .fw-stale")).to_be_hidden()
