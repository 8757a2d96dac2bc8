import gc
import json
import weakref

import ipywidgets
import numpy as np
import pytest

import fuzzywidgets as fw
from fuzzywidgets.core.array_access import get_arrays
from fuzzywidgets.widgets.editor.sets import build_set_state
from fuzzywidgets.widgets.shared.lifetime import get_registry
from tests.core.systems import EVERY_KIND, make_bird_classifier, make_gaussian_system, make_tipper
from tests.workbench.factories import create_workbench, fit_pareto_classifier, make_two_class_data


def call_action(view, action, **args):
    """Call an action through JSON, as the browser does."""
    reply = view.dispatch_action(action, json.loads(json.dumps(args)))
    assert reply["ok"], view.error
    return reply["result"]


def join_tokens(row):
    parts = (token.get(key) for token in row["tokens"] for key in ("variable", "verb", "text"))
    return " ".join(filter(None, parts))


def get_rule_names(table):
    return [row["name"] for row in table.state["rules"]]


@pytest.mark.parametrize("with_data", [True, False])
@pytest.mark.parametrize("kind", EVERY_KIND)
def test_explorer_displays_explains_and_edits_every_kind(kind, with_data):
    system = EVERY_KIND[kind]
    view = fw.explore(create_workbench(system) if with_data else system)
    call_action(view, "open_tab", title="History")
    call_action(view.rules, "select_input", values={})
    table = view.rules.state
    explanation = view.workbench.explanation
    assert table["explanation"]["sentence"] == explanation.sentence
    total = sum(row["contribution"] for row in table["rules"])
    assert total == pytest.approx(explanation.output.contributions.sum())
    assert all(isinstance(row["firing"], list) == system.is_type2 for row in table["rules"])
    for name in system.rule_names:
        draft = call_action(view.rules, "get_rule_form", name=name)
        call_action(view.rules, "save_rule", name=name, rule=draft["text"])
        call_action(view.rules, "save_rule", name=name, rule=draft["menus"]["parts"])
    assert view.workbench.position == 0
    new = call_action(view.rules, "get_rule_form", name=None)
    call_action(view.rules, "save_rule", name=None, rule=new["menus"]["parts"])
    assert len(view.system.rules) == len(system.rules) + 1
    for part in (view, view.editor, view.rules, view.panels["History"]):
        assert not part.error
        json.dumps([part.state, part.scores], allow_nan=False)
        assert "A still picture" in part._repr_mimebundle_()[0]["text/html"]


def test_save_rule_rejects_stale_form():
    table = fw.RuleTable(make_tipper())
    form = call_action(table, "get_rule_form", name="R1")
    text_arguments = {
        "name": "R1",
        "rule": "IF service IS good THEN tip IS low",
        "expected_text": form["text"],
    }
    menu_arguments = {
        "name": "R1",
        "rule": form["menus"]["parts"],
        "expected_text": form["menu_text"],
    }
    table.workbench.update_rule("R1", weight=0.2)
    assert (
        not table.dispatch_action("save_rule", text_arguments)["ok"]
        and "R1 has changed" in table.error
    )
    call_action(table, "save_rule", **menu_arguments)
    assert table.system.weights[0] == 0.2
    table.workbench.replace_rule("R1", text_arguments["rule"])
    assert not table.dispatch_action("save_rule", menu_arguments)["ok"]
    assert str(table.system.rules[0]) == text_arguments["rule"]


def test_rule_form_round_trips_ambiguous_hedge():
    text = 'INPUT x [0, 1]: "very low", low\nOUTPUT y [0, 1]\nIF x IS very "low" THEN y = 1'
    table = fw.RuleTable(fw.parse(text))
    form = call_action(table, "get_rule_form", name="R1")
    assert (
        call_action(table, "format_rule", name="R1", parts=form["menus"]["parts"]) == form["text"]
    )
    call_action(
        table,
        "save_rule",
        name="R1",
        rule=f"{form['text']} WITH 0.5",
        expected_text=form["text"],
    )
    assert table.system == fw.parse(f"{text} WITH 0.5")


def test_rule_tokens_include_nesting_and_degrees():
    quality, service = make_tipper().inputs.values()
    nested = ~(quality["poor"] | ~service["good"].hedged("very")) & quality["good"]
    table = fw.RuleTable(make_tipper().replace(rules=[nested.then(make_tipper().output["low"])]))
    call_action(table, "select_input", values={"quality": 6, "service": 7.5})
    (row,) = table.state["rules"]
    assert join_tokens(row) == (
        "IF NOT ( quality is poor OR service is not very good ) AND quality is good THEN tip is low"
    )
    assert [token["degree"] for token in row["tokens"] if "degree" in token] == [0, 0.75, 0.2]
    assert call_action(table, "get_rule_form", name="R1")["menus"] is None


def test_rule_table_sorts_filters_paginates_and_reveals_focus():
    weights = np.linspace(0.1, 1, 24)
    table = fw.RuleTable(make_tipper().replace(rules=make_tipper().rules * 8).with_weights(weights))
    call_action(table, "set_page", page=99)
    assert get_rule_names(table) == ["R21", "R22", "R23", "R24"]
    call_action(table, "sort_rules", column="weight", descending=True)
    call_action(table, "filter_rules", query="AVERAGE tip")
    assert get_rule_names(table) == [f"R{number}" for number in range(23, 0, -3)]
    table.workbench.point_at(rule="R1")
    assert get_rule_names(table)[-1] == "R1" and table.state["query"] == ""


def test_select_next_row_cycles_through_misclassified():
    workbench = create_workbench(make_bird_classifier())
    table = fw.RuleTable(workbench)
    misclassified = np.flatnonzero(
        workbench.evaluation.results["bird"].prediction != workbench.data.y
    ).tolist()
    visited = []
    for _ in range(len(misclassified) + 1):
        call_action(table, "select_next_row", group="misclassified")
        visited.append(table.state["explanation"]["row"])
        assert table.state["explanation"]["misclassified"]
    assert visited == [*misclassified, misclassified[0]]


def test_histogram_counts_classes_missing_values_and_outliers():
    X = [[3000, "Dream"], [3010, "Dream"], [8000, "Dream"], [1e9, "Dream"], [None, "Biscoe"]]
    editor = fw.MembershipEditor(make_bird_classifier(), X, ["Adelie"] * 2 + ["Gentoo"] * 3)
    histogram = editor.state["variable"]["histogram"]
    adelie, gentoo = (series["counts"] for series in histogram["series"])
    assert (adelie[0], gentoo[-1], sum(adelie + gentoo), histogram["missing_count"]) == (2, 1, 3, 1)
    assert (histogram["edges"][-1], histogram["outlier_count"]) == (8000, 1)


def test_invalid_commit_cancels_preview():
    editor = fw.MembershipEditor(create_workbench(make_tipper()))
    before, moved = editor.scores, build_set_state(fw.Triangle(0, 9, 10))
    call_action(editor, "preview_sets", variable="service", sets=[("average", moved)])
    assert editor.scores["scores"]["changed"] > 0
    editor.dispatch_action(
        "commit_sets", {"variable": "service", "sets": [("average", moved | {"b": 11})]}
    )
    assert "requires a <= b <= c" in editor.error
    assert editor.scores == before and editor.system == make_tipper()


def test_wide_model_keeps_small_state_and_array_storage():
    view = fw.explore(create_workbench(make_gaussian_system(rules=30, inputs=2000, classes=3), 20))
    call_action(view.rules, "select_row", row=1)
    call_action(
        view.editor,
        "commit_sets",
        variable="x7",
        sets=[("cluster2", build_set_state(fw.Gaussian(0, 1)))],
    )
    assert (
        get_arrays(view.system).centers[1, 7] == 0
        and view.system.inputs._build.cache_info().currsize < 40
    )
    assert len(json.dumps([view.editor.state, view.rules.state])) < 50_000


def test_pareto_plot_separates_held_out_and_training_scores():
    X, y = make_two_class_data()
    model = fit_pareto_classifier(X[:80], y[:80])
    assert [trace.name for trace in fw.ParetoPlot(model, X[:80], y[:80]).figure().data] == [
        "training"
    ]
    plot = fw.ParetoPlot(model, X[80:], y[80:])
    training, held_out = plot.figure().data
    assert list(training.y) == [solution.score for solution in model.pareto_front_]
    for index, (size, score) in enumerate(zip(held_out.x, held_out.y, strict=True)):
        call_action(plot, "load_solution", index=index)
        assert (size, score) == (plot.system.n_conditions, plot.workbench.scores.current)
    with pytest.raises(ValueError, match="nsga2"):
        fw.ParetoPlot(make_tipper()).figure()


def test_pareto_scores_follow_column_bindings():
    X, y = make_two_class_data()
    plot = fw.ParetoPlot(fit_pareto_classifier(X[:80], y[:80]), X[80:], y[80:])
    workbench, before = plot.workbench, plot.state["front"]["score_series"]
    workbench.bind_column("a", "b")
    assert plot.state["front"]["score_series"] != before
    assert dict(plot.state["front"]["score_series"])["held-out"][0] == workbench.scores.current
    workbench.undo()
    workbench.rename_variable("a", "renamed")
    assert plot.state["front"]["score_series"] == before


def test_pareto_plot_updates_after_refit():
    X, y = make_two_class_data()
    view = fw.explore(fit_pareto_classifier(X[:30], y[:30]), X[80:], y[80:], train=(X[:80], y[:80]))
    call_action(view.rules, "start_refit")
    view.workbench.job.wait()
    training = dict(view.panels["Pareto front"].state["front"]["score_series"])["training"]
    front = view.workbench.job.model.pareto_front_
    assert training == [fw.Workbench(s.system, X[:80], y[:80]).scores.current for s in front]


def test_hidden_tab_defers_refresh():
    view = fw.explore(make_tipper())
    assert view.panels == {}
    view.open_tab("History")
    view.open_tab("Overview")
    view.workbench.delete_rule(0)
    assert view.panels["History"].state["pagination"]["total"] == 1
    view.open_tab("History")
    assert view.panels["History"].state["pagination"]["total"] == 2


def test_closed_views_leak_no_widgets_or_listeners():
    def open_and_close():
        view = fw.explore(workbench)
        view.open_tab("History")
        parts = [
            weakref.ref(part) for part in (view, view.editor, view.rules, *view.panels.values())
        ]
        view.close()
        return parts

    workbench = create_workbench(make_bird_classifier())
    open_and_close()  # The browser code is sent once, and stays.
    gc.collect()
    widgets = len(get_registry())
    parts = [part for _ in range(100) for part in open_and_close()]
    gc.collect()
    assert len(get_registry()) == widgets and not workbench._listeners
    assert not any(part() for part in parts)


def test_unreferenced_view_is_freed_without_cycle_collector():
    view = fw.explore(create_workbench(make_bird_classifier()))
    for title in view.state["tabs"]:
        view.open_tab(title)
    data, models = weakref.ref(view.workbench.data), {view.model_id, view.rules.layout.model_id}
    assert models <= ipywidgets.Widget.get_manager_state()["state"].keys()
    gc.disable()
    try:
        del view
        assert data() is None and not models & get_registry().keys()
    finally:
        gc.enable()


def test_close_keeps_user_assigned_layout_open():
    view, shared = fw.RuleTable(make_tipper()), ipywidgets.Layout(width="50%")
    view.layout = shared
    view.close()
    assert shared.comm is not None
