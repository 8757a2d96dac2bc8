"""Time the widgets against their budgets, from an action's message to the new state."""

from collections.abc import Iterator
from functools import partial

import fuzzywidgets as fw

from . import views
from .gestures import (
    cycle_actions,
    cycle_consequents,
    cycle_drags,
    cycle_toggles,
    cycle_undos,
    cycle_weights,
    display_widget,
    make_data,
    make_tree_system,
    make_tsk_system,
    open_explorer,
)
from .harness import Case
from .views import FRAME_SECONDS, OPEN_SECONDS, RESPONSE_SECONDS, make_case

# Each system has 30 rules, and a budget for an edit on 100,000 rows.
SYSTEMS = {
    "votes": (partial(make_tree_system, "vote", 30, aggregation="sum"), FRAME_SECONDS),
    "max votes": (partial(make_tree_system, "vote", 30, aggregation="max"), FRAME_SECONDS),
    "Gaussian votes": (partial(make_tree_system, "vote", 30, shape="gaussian"), FRAME_SECONDS),
    "additive": (partial(make_tree_system, "additive", 30), FRAME_SECONDS),
    "TSK": (partial(make_tsk_system, 30), FRAME_SECONDS),
    "Mamdani": (partial(make_tree_system, "mamdani", 30), 0.04),
    "Karnik-Mendel TSK": (partial(make_tsk_system, 30, reduction="karnik-mendel"), 0.04),
}
EDITS = {
    "Commit a drag": cycle_drags,
    "Change a weight": cycle_weights,
    "Switch a rule": cycle_toggles,
    "Change a consequent": cycle_consequents,
    "Undo a drag": cycle_undos,
}


def generate_edit_cases() -> Iterator[Case]:
    for title, (make_system, budget) in SYSTEMS.items():
        explorer, size = open_explorer(make_system(), 100_000), f"{title}, 30 rules x 100,000 rows"
        for feature, make_job in EDITS.items():
            yield make_case(feature, size, make_job(explorer), budget)
        explorer.close()


def generate_million_row_cases(title) -> Iterator[Case]:
    system, size = SYSTEMS[title][0](), f"{title}, 30 rules x 1,000,000 rows"
    data = make_data(system, 1_000_000)
    open_view = partial(display_widget, fw.explore, system, *data)
    yield make_case("Open explore", size, open_view, OPEN_SECONDS, traced=True)
    explorer = fw.explore(system, *data)
    yield make_case("Drag, on a sample", size, cycle_drags(explorer, "preview_sets"), FRAME_SECONDS)
    yield make_case("Commit a drag", size, cycle_drags(explorer), RESPONSE_SECONDS, traced=True)
    if title == "votes":
        cycle_weights(explorer)()  # Review then compares three steps.
        yield from views.generate_tab_cases(explorer.workbench, size)
    explorer.close()


def generate_refit_case() -> Iterator[Case]:
    explorer = open_explorer(make_tsk_system(30, class_count=2), 300_000)
    workbench, change_weight = explorer.workbench, cycle_weights(explorer)

    def edit_during_refit():
        if not workbench.is_running("refit"):
            explorer.rules.dispatch_action("refit", {})
        change_weight()

    size = "TSK classifier, 30 rules x 300,000 rows"
    yield make_case("Change a weight during a refit", size, edit_during_refit, RESPONSE_SECONDS)
    if task := workbench.tasks.get("refit"):
        task.wait()


def make_reshaped_case() -> Case:
    explorer = open_explorer(make_tsk_system(30, 2000), 1000)
    explorer.editor.change_shape("x5", "cluster2", "triangle")
    size = "TSK with one triangle, 30 rules x 2,000 inputs x 1,000 rows"
    return make_case("Commit a drag", size, cycle_drags(explorer), 0.05)


def generate_wide_design_cases() -> Iterator[Case]:
    explorer = open_explorer(make_tsk_system(30, 2000), 1000)
    explorer.open_tab("Design")
    size = "TSK, 30 rules x 2,000 inputs x 1,000 rows"

    def make_design_case(feature, action, *arguments):
        messages = ((action, item) for item in arguments)
        job = cycle_actions(explorer.panels["Design"], *messages, owner=explorer)
        return make_case(feature, size, job, RESPONSE_SECONDS)

    renames = ({"name": a, "new_name": b} for a, b in [("x1", "speed"), ("speed", "x1")])
    yield make_design_case("Rename a variable", "rename_variable", *renames)
    ranges = ({"name": "x2", "text": f"0 to {end}", "rescale": True} for end in (5, 9))
    yield make_design_case("Rescale a variable", "set_range", *ranges)
    names = ({"name": f"x{index}"} for index in range(100, 2000))
    yield make_design_case("Remove a variable", "remove_variable", *names)

    def repartition(start=explorer.workbench.position):
        explorer.workbench.jump(start)
        explorer.workbench.fill_variable("x3", 3)

    yield make_case("Go back, and repartition a variable", size, repartition, OPEN_SECONDS)
    explorer.close()


def generate_cases(quick: bool) -> Iterator[Case]:
    yield from generate_edit_cases()
    yield views.make_chain_case()
    yield make_reshaped_case()
    yield from generate_wide_design_cases()
    yield from views.generate_design_cases()
    yield views.make_cluster_case()
    if not quick:
        yield from generate_million_row_cases("votes")
        yield from generate_million_row_cases("TSK")
        yield from generate_refit_case()
