"""Time gestures in JupyterLab and Chromium, from the event to the repainted page.

The Time column includes Playwright's round trip, and the notes give the median inside the page.
"""

import statistics
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from tests.browser.lab import RUN_CELL_JS, Lab, launch_chromium, start_jupyterlab

from .harness import Case
from .views import OPEN_SECONDS, RESPONSE_SECONDS, make_case

SETUP_CODE = """
    from benchmarks.gestures import make_data, make_grid_system, make_tree_system, open_explorer
    votes, grid = make_tree_system("vote", 30), make_grid_system(4, 7)
    X, y = make_data(votes, 2000)
    model = fw.AdditiveRuleClassifier(random_state=0).fit(X, y + (X[:, 1] * X[:, 2] > 0))
    view = fw.explore(votes)
"""
EXPLORER_CODE = {
    "learned model with a Pareto front, 2,000 rows": "fw.explore(model, X, model.predict(X))",
    "votes, 30 rules x 100,000 rows": "open_explorer(votes, 100_000)",
    "Mamdani, 2,401 rules x 1,000 rows": "open_explorer(grid, 1000)",
}

# Defines the gestures. Each returns its duration in milliseconds.
GESTURES_JS = f"""() => {{
    const runCell = {RUN_CELL_JS};
    const find = (selector) => document.querySelector(`.jp-OutputArea ${{selector}}`);
    const sendPointer = (element, type, clientX) => element.dispatchEvent(
        new PointerEvent(type, {{ clientX, pointerId: 1, bubbles: true }}));

    async function timeUntilPainted(trigger, isComplete) {{
        const start = performance.now();
        trigger();
        do {{
            if (performance.now() - start > 60_000) throw new Error(`Timed out: ${{isComplete}}`);
            await new Promise(requestAnimationFrame);
        }} while (!isComplete());
        await scheduler.yield();
        return performance.now() - start;
    }}
    function timeChange(trigger, getValue) {{
        const before = getValue();
        return timeUntilPainted(trigger, () => getValue() !== before);
    }}
    function pressHandle() {{
        const handle = find(".fw-handle");
        sendPointer(handle, "pointerdown", 0);
        return handle.ownerSVGElement;
    }}
    const getUndoLabel = () => find(".fw-undo button").ariaLabel;

    window.gestures = {{
        open(code) {{
            const previous = find(".fw-handle");
            return timeUntilPainted(
                () => runCell(code),
                () => ![null, previous].includes(find(".fw-handle")) && find("[data-rule]")
                    && (find(".fw-solution") || !find(".fw-tab")),
            );
        }},
        // Ends at the layout, since waiting for the next frame would hide the work in 16 ms.
        async drag(dx) {{
            const svg = pressHandle();
            await scheduler.yield();
            const getX = () => find(".fw-handle").getBoundingClientRect().x;
            const [before, start] = [getX(), performance.now()];
            sendPointer(svg, "pointermove", dx);
            for (let turn = 0; getX() === before; turn++) {{
                if (turn > 1000) throw new Error("The handle did not move");
                await (turn ? scheduler.yield() : null);
            }}
            const duration = performance.now() - start;
            await timeChange(() => sendPointer(svg, "pointerup", dx), getUndoLabel);
            return duration;
        }},
        commit(dx) {{
            const svg = pressHandle();
            sendPointer(svg, "pointermove", dx);
            return timeChange(() => sendPointer(svg, "pointerup", dx), getUndoLabel);
        }},
        async openTab(title) {{
            const tabs = [...document.querySelectorAll(".fw-tabs button")];
            const click = (text) => tabs.find((tab) => tab.textContent === text).click();
            const findPanel = () => find(".fw-tab:not([hidden]) .fw");
            await timeUntilPainted(() => click("Overview"), () => !findPanel());
            return timeUntilPainted(() => click(title), findPanel);
        }},
        sortRules: () => timeChange(
            () => find(".fw-rules th button").click(), () => find("[data-rule]").dataset.rule),
    }};
}}"""


def make_gesture_case(lab: Lab, feature, size, budget, gesture, arguments=(None,)) -> Case:
    argument_cycle, durations = cycle(arguments), []

    def perform_gesture():
        script = f"(argument) => gestures.{gesture}(argument)"
        durations.append(lab.page.evaluate(script, next(argument_cycle)))

    def describe_durations(*_):
        return f"{statistics.median(durations[1:]):.0f} ms inside the page"  # after the warm-up

    return make_case(feature, size, perform_gesture, budget, quality=describe_durations)


def generate_cases(quick: bool) -> Iterator[Case]:
    with (
        tempfile.TemporaryDirectory() as directory,
        launch_chromium() as browser,
        start_jupyterlab(browser, Path(directory)) as lab,
    ):
        lab.run_code(SETUP_CODE)
        lab.page.evaluate(GESTURES_JS)
        for size, code in EXPLORER_CODE.items():
            cell = f"view.close(); view = {code}; view"
            lab.page.evaluate("(cell) => gestures.open(cell)", cell)
            for feature, *parameters in [
                ("Open explore", OPEN_SECONDS, "open", [cell]),
                ("Commit a drag", RESPONSE_SECONDS, "commit", [-10, 10]),
                ("Draw a dragged set, then commit", RESPONSE_SECONDS, "drag", [-10, 10]),
                ("Sort the rules", RESPONSE_SECONDS, "sortRules"),
                ("Go to Overview, then Rows", OPEN_SECONDS, "openTab", ["Rows"]),
            ]:
                yield make_gesture_case(lab, feature, size, *parameters)
