import pytest

import fuzzywidgets as fw
from tests.core.systems import make_bird_classifier, make_gaussian_system, make_tipper
from tests.workbench.factories import (
    create_workbench,
    fit_pareto_classifier,
    make_labelled_rows,
    make_two_class_data,
)


def test_change_sets_marks_rules_stale_and_preserves_weights():
    workbench = create_workbench(make_bird_classifier())
    workbench.rename_set("mass", "high", "heavy")
    assert not workbench.stale
    workbench.change_sets("mass", {"low": fw.Ramp(5500, 3000), "heavy": fw.Ramp(3000, 4000)})
    assert workbench.stale == {"R1", "R2"}
    assert workbench.system.weights.tolist() == make_bird_classifier().weights.tolist()
    workbench.update_rule("R2", weight=0.7)
    assert workbench.stale == {"R1"}
    workbench.jump(1)
    assert not workbench.stale


def test_refit_adds_one_step_and_preserves_locked_rules():
    workbench = create_workbench(make_bird_classifier())
    workbench.change_sets("mass", {"low": fw.Ramp(9000, 5000)})
    workbench.lock_rule("R3")
    before = workbench.step
    workbench.refit()
    assert not workbench.stale and workbench.system.inputs == before.system.inputs
    assert workbench.system.weights[2] == 0.3 and workbench.system.weights[1] != 0.8
    assert workbench.step.description == "Refit the weights on the 80 rows shown"
    workbench.undo()
    assert workbench.step == before


def test_refit_uses_only_training_rows():
    X, y = make_labelled_rows(make_gaussian_system(), 200)
    workbench = fw.Workbench(
        make_gaussian_system(), X[150:], 1000 + y[150:], train=(X[:150], y[:150])
    )
    workbench.refit()
    assert workbench.system == fw.refit_consequents(make_gaussian_system(), X[:150], y[:150])
    assert workbench.step.description == "Refit the consequents on 150 training rows"


def test_refit_rejects_missing_targets_and_unsupported_output():
    with pytest.raises(ValueError, match="requires rows with targets"):
        fw.Workbench(make_bird_classifier()).refit()
    with pytest.raises(ValueError, match="no weights, consequents or points"):
        create_workbench(make_tipper()).refit()


def test_edits_reject_locked_sets_and_rules():
    workbench = fw.Workbench(make_tipper())
    workbench.lock_set("service", "poor")
    workbench.lock_rule(0)
    for edit in [
        lambda: workbench.change_sets("service", {"poor": fw.Ramp(4, 0)}),
        lambda: workbench.update_rule(0, weight=0.5),
        lambda: workbench.replace_rule(0, make_tipper().rules[1]),
        lambda: workbench.delete_rule(0),
    ]:
        with pytest.raises(ValueError, match="is locked"):
            edit()
    workbench.lock_rule(0, False)
    workbench.delete_rule(0)
    assert workbench.system.rule_names == ("R2", "R3")


def test_locks_track_names_through_edits_and_undo():
    workbench = fw.Workbench(make_tipper())
    workbench.lock_set("service", "poor")
    workbench.lock_rule("R3")
    workbench.delete_rule("R1")
    workbench.rename_set("service", "poor", "bad")
    assert workbench.locks == fw.Locks({("service", "bad")}, {"R3"})
    workbench.apply(make_bird_classifier().without_rule("R3"))
    assert not workbench.locks
    workbench.jump(3)
    assert workbench.locks == fw.Locks({("service", "poor")}, {"R3"})


@pytest.mark.parametrize("system", [make_tipper(), make_gaussian_system()], ids=["trees", "arrays"])
def test_apply_unlocks_only_changed_sets_and_rules(system):
    workbench, variable = fw.Workbench(system), next(iter(system.inputs.values()))
    moved, unchanged, *_ = variable.sets
    for rule, name in enumerate((moved, unchanged)):
        workbench.lock_rule(rule)
        workbench.lock_set(variable.name, name)
    edited = system.update_rule(0, weight=0.5).with_set(variable.name, moved, fw.Gaussian(0, 1))
    workbench.apply(edited)
    assert workbench.locks == fw.Locks({(variable.name, unchanged)}, {"R2"})


def test_delete_rule_rejects_cluster_with_locked_set():
    workbench = fw.Workbench(make_gaussian_system())
    workbench.lock_set("x0", "cluster1")
    with pytest.raises(ValueError, match="'cluster1' of 'x0' is locked"):
        workbench.delete_rule(0)
    workbench.delete_rule(1)
    assert workbench.locks.sets == {("x0", "cluster1")}


def test_apply_names_dropped_locks():
    workbench = fw.Workbench(make_tipper())
    workbench.lock_rule("R1")
    workbench.apply(make_tipper().update_rule("R1", weight=0.5))
    assert workbench.step.description == "R1: weight 1 → 0.5 (unlocks R1)"


@pytest.mark.parametrize(
    "system",
    [make_tipper().without_rule("R1"), make_tipper().with_set("service", "poor", fw.Ramp(2, 0))],
    ids=["deleted", "set moved"],
)
def test_load_system_rejects_change_to_locked_rule(system):
    workbench = fw.Workbench(make_tipper())
    workbench.lock_rule("R1")
    with pytest.raises(ValueError, match=r"what is locked: R1\. Unlock it first"):
        workbench.load_system(system, "Upload")
    workbench.load_system(make_tipper().without_rule("R3"), "Upload")
    assert (workbench.position, workbench.locks.rules) == (2, {"R1"})


def test_load_solution_rejects_change_to_locked_rule():
    workbench = fw.Workbench(fit_pareto_classifier(*make_two_class_data()))
    workbench.update_rule("R1", weight=0.123)
    workbench.lock_rule("R1")
    with pytest.raises(ValueError, match="what is locked: R1"):
        workbench.load_solution(0)
