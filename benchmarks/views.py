"""The cases of `benchmarks.widgets` for the tabs and the other views."""

import base64
from collections.abc import Iterator
from functools import partial

import numpy as np

import fuzzywidgets as fw
from fuzzywidgets.widgets.explorer.tabs import TABS

from .gestures import cycle_actions, cycle_drags, make_grid_system, open_explorer
from .harness import Case

FRAME_SECONDS, RESPONSE_SECONDS, OPEN_SECONDS = 0.016, 0.2, 1.0
ROW_TABS = "Inference", "Surface", "Rows", "Review", "Audit"  # those that read every row


def make_case(feature, size, job, budget, **options):
    return Case(feature, size, job, budget=budget, **{"traced": False} | options)


def generate_tab_cases(workbench, size) -> Iterator[Case]:
    def open_tab(view_class):
        view_class(workbench, strip=False).close()

    for tab in TABS:
        if tab.title in ROW_TABS:
            yield make_case(f"Open {tab.title}", size, partial(open_tab, tab.view), OPEN_SECONDS)


def generate_design_cases() -> Iterator[Case]:
    system, size = make_grid_system(4, 5), "Mamdani, 625 rules x 10,000 rows"
    explorer = open_explorer(system, 10_000)

    def make_action_case(feature, view, *messages, budget=RESPONSE_SECONDS):
        return make_case(feature, size, cycle_actions(view, *messages, owner=explorer), budget)

    explorer.rules.show_matrix()
    names = list(system.output.sets)
    cell = {"axes": explorer.rules.state["matrix"]["axes"], "row_set": names[0]}
    values = (cell | {"column_set": names[1], "value": name} for name in names[:2])
    yield make_action_case(
        "Set a matrix cell", explorer.rules, *(("set_matrix_cell", v) for v in values)
    )
    explorer.open_tab("Design")
    renames = ({"name": a, "new_name": b} for a, b in [("x1", "speed"), ("speed", "x1")])
    yield make_action_case(
        "Rename a variable", explorer.panels["Design"], *(("rename_variable", r) for r in renames)
    )
    explorer = open_explorer(system, 10_000)
    yield make_action_case("Download FLL", explorer.files, ("export_file", {"format_key": "fll"}))
    texts = (fw.dumps(version, "fll") for version in (system.without_rule(0), system))
    files = ({"name": "a.fll", "content": base64.b64encode(t.encode()).decode()} for t in texts)
    uploads = (("open_file", file) for file in files)
    yield make_action_case("Open FLL", explorer.files, *uploads, budget=OPEN_SECONDS)


def make_chain_case() -> Case:
    first, second = make_grid_system(2, 4, output="z0"), make_grid_system(2, 4, inputs="z")
    system = fw.chain(first, second)
    X = np.random.default_rng(1).normal(size=(100_000, len(system.inputs)))
    job = cycle_drags(fw.explore(system, X, {"y": X[:, 0]}))
    return make_case("Commit a drag", "2 chained stages, 32 rules x 100,000 rows", job, 0.04)


def make_cluster_case() -> Case:
    view = fw.ClusterCenters(np.random.default_rng(0).normal(size=(20_000, 2)), 5)
    moves = (("move_center", {"index": 0, "x": x, "y": 0}) for x in (-1, 1))
    job = cycle_actions(view, *moves)
    return make_case("Drag a cluster center", "5 clusters x 20,000 rows", job, FRAME_SECONDS)
