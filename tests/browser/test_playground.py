"""The playground notebook, served by Voila."""

import pytest
from playwright.sync_api import expect

from fuzzywidgets.course.command import copy_lessons
from tests.browser.lab import (
    TIMEOUT_MS,
    find_accessibility_violations,
    get_button,
    open_served_page,
)
from tests.formats.table_samples import HEADER, ROWS, TOTAL, WORKBOOK, write_csv
from tests.workbench.factories import XSS_PAYLOAD


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    copy_lessons(directory := tmp_path_factory.mktemp("playground"))
    arguments = ["voila", "playground.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", "--port"]
    with open_served_page(browser, directory, arguments) as page:
        yield page


def get_select(page, label):
    return page.get_by_label(label, exact=True)


def upload_file(page, name, content):
    with page.expect_file_chooser() as chooser:
        get_button(page, "Upload your own table…").click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def test_examples_fit_and_code_is_hidden(page):
    explorer = page.locator(".fw .fw").first
    for example, learner, expected_text, metric in [
        ("Penguins: which species?", "Genetic search", "THEN species is", "Macro F1"),
        ("Diabetes: how far does it progress?", "Additive rules", "progression", "RMSE"),
    ]:
        get_select(page, "Learner").select_option(learner)
        get_select(page, "Data set").select_option(example)
        get_button(page, "Learn rules").click()
        expect(explorer).to_contain_text(expected_text, timeout=TIMEOUT_MS)
        expect(explorer).to_contain_text(metric)
        expect(explorer.locator(".fw-solution").first).to_be_visible()
    assert "fw.Playground" not in page.locator("body").inner_text()


def test_oversized_upload_is_refused_and_workbook_is_read(page):
    upload_file(page, "large.csv", bytes(7_000_001))
    expect(page.get_by_text("large.csv exceeds the limit of 7 MB")).to_be_visible()
    upload_file(page, "homes.xlsx", WORKBOOK)
    expect(page.get_by_text("24 rows, 5 columns")).to_be_visible()


def test_own_table_and_edits_survive_reload_for_one_visitor_only(page, browser):
    rows = [[*row, f"{1 + index % 2},234"] for index, row in enumerate(ROWS)]
    text = write_csv([["Homes"], [], [*HEADER, XSS_PAYLOAD], *rows, TOTAL], ";").decode()
    upload_file(page, "homes.csv", text.replace(".25", "").replace(".75", "").encode("cp1252"))
    page.get_by_role("button", name="Western European (Windows-1252) Zürich").click()
    expect(page.get_by_text("which could be 1234 or 1.234")).to_be_visible()
    assert find_accessibility_violations(page.locator(".fw-playground > fieldset")) == []
    get_select(page, "Predict").select_option("class")
    get_button(page, "Learn rules").click()
    expect(page.locator(".fw-error")).to_contain_text("Choose how to read the column")
    get_select(page, f"Read {XSS_PAYLOAD} as").select_option("Numbers, decimal comma")
    get_button(page, "Learn rules").click()
    expect(page.get_by_text("Scored on 6 held-out rows")).to_be_visible()

    rule_switch = page.get_by_label("R1 on", exact=True)
    rule_switch.click()
    expect(page.get_by_text("Saved to edits.workspace", exact=True)).to_be_visible()
    get_button(page, "Learn rules").click()
    expect(page.get_by_text("It is open, with your edits.")).to_be_visible()
    get_button(page, "Start a blank design").click()
    get_button(page, "Add input").click()
    expect(page.get_by_text("input2").first).to_be_visible()

    page.reload()
    expect(page.get_by_text("input2").first).to_be_visible(timeout=TIMEOUT_MS)
    get_select(page, "Your models").select_option("homes.csv → class, Additive rules")
    expect(rule_switch).not_to_be_checked()

    with browser.new_context() as context:
        other = context.new_page()
        other.route(lambda url: not url.startswith(page.url), lambda route: route.abort())
        other.goto(page.url)
        get_button(other, "Start a blank design").click(timeout=TIMEOUT_MS)
        expect(get_button(other, "Add input")).to_be_visible()
        expect(get_select(other, "Your models").locator("option")).to_have_text(["Design 1"])
        expect(other.get_by_text("input2")).to_have_count(0)

    get_button(page, "Delete all").click()
    get_button(page, "Delete").click()
    expect(get_select(page, "Your models")).to_have_count(0)
