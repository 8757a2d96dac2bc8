"""Update the screenshots in docs/images: python -m scripts.widget_pictures"""

import argparse
import re
import tempfile
from pathlib import Path

from tests.browser.lab import ROOT, launch_chromium, start_jupyterlab

DOCS = ROOT / "docs"
PICTURE_CSS = ".fw { --jp-ui-font-family: Inter, sans-serif } .fw:not(.fw .fw) { padding: 12px }"
TYPE_2_EXAMPLE = """
    sets = {
        "cold": fw.IntervalSet(fw.Scaled(fw.Ramp(18, 12), 0.7), fw.Ramp(18, 12)),
        "warm": fw.IntervalSet(
            fw.Scaled(fw.Trapezoid(15, 19.5, 22.5, 27), 0.75), fw.Trapezoid(12, 18, 24, 30)
        ),
        "hot": fw.IntervalSet(fw.Scaled(fw.Ramp(24, 30), 0.7), fw.Ramp(24, 30)),
    }
    room = fw.FuzzySystem(fw.Variable("temperature", (5, 36), sets), fw.Variable("fan"))
    editor = fw.MembershipEditor(room, strip=False)
    editor.open_set("temperature", "warm")
    editor
"""
CLOSED_LOOP_EXAMPLE = """
    tank = fw.get_plant("tank")
    loop = fw.ClosedLoop(tank.controller, tank, strip=False)
    tuned = fw.tune_system(tank.controller, cost=tank.compute_cost, max_steps=12, random_state=0)
    loop.workbench.apply(tuned)
    loop
"""


def save_screenshot(lab, name, width):
    lab.page.mouse.move(0, 0)
    lab.save_screenshot(DOCS / "images" / f"{name}.png", width)


def capture_explorer(lab):
    """Capture the example of widgets.md, and its history and rules after some edits."""
    code = re.search(r"```python\n(.*?)```", (DOCS / "widgets.md").read_text(), re.S)[1]
    output = lab.show_cell(code)
    output.locator(".fw-solution").first.wait_for()
    output.get_by_role("slider", name="medium: whole set").click()
    save_screenshot(lab, "explore", 1000)

    lab.drag(output.get_by_role("slider", name="medium: whole set"), 25)
    output.get_by_role("button", name="Refit weights").click()
    lab.wait_until("view.workbench.position == 2")
    output.get_by_label("R2 on").click()
    lab.wait_until("view.workbench.position == 3")
    lab.run_code("view.workbench.annotate(3, 'Is this rule needed?')")
    lab.show_cell("fw.History(view.workbench)")
    save_screenshot(lab, "history", 860)

    output = lab.show_cell("fw.RuleTable(model, X_test, y_test, strip=False)")
    output.get_by_role("button", name="misclassified").click()
    output.locator("tr[aria-current=true]").get_by_label("Edit").click()
    save_screenshot(lab, "rules", 900)


def capture_designer(lab):
    output = lab.show_cell("fw.Designer(strip=False)")
    output.get_by_label("Start from a template").select_option("Braking (two chained stages)")
    output.get_by_role("button", name="Show the sets of danger").click()
    save_screenshot(lab, "designer", 860)


def capture_closed_loop(lab):
    lab.show_cell(CLOSED_LOOP_EXAMPLE)
    save_screenshot(lab, "closed-loop", 760)


def capture_type_2_editor(lab):
    lab.set_theme("Dark")
    lab.show_cell(TYPE_2_EXAMPLE)
    save_screenshot(lab, "type-2", 760)
    lab.set_theme("Light")


def capture_views(lab):
    """Capture each example of views.md that a picture follows."""
    page = (DOCS / "views.md").read_text()
    for code, name in re.findall(r"```python\n(.*?)```\n\n!\[.*?\]\(images/(\w+)", page, re.S):
        lab.show_cell(code)
        save_screenshot(lab, name, 820)


CAPTURES = {
    "explorer": capture_explorer,
    "designer": capture_designer,
    "closed-loop": capture_closed_loop,
    "type-2": capture_type_2_editor,
    "views": capture_views,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(CAPTURES)}")
    names = parser.parse_args().names or list(CAPTURES)
    if unknown := [name for name in names if name not in CAPTURES]:
        parser.error(f"names must be among {', '.join(CAPTURES)}; got {', '.join(unknown)}")
    with (
        tempfile.TemporaryDirectory() as directory,
        launch_chromium() as browser,
        start_jupyterlab(browser, Path(directory), scale=1.5) as lab,
    ):
        lab.page.add_style_tag(content=PICTURE_CSS)
        for name in names:
            CAPTURES[name](lab)


if __name__ == "__main__":
    main()
