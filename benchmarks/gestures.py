"""Systems, rows and jobs for timing the widgets."""

from itertools import cycle, product

import numpy as np

import fuzzywidgets as fw
from fuzzywidgets.core.rules import Points
from fuzzywidgets.widgets.editor.sets import build_set_state


def make_tree_system(kind, rule_count, input_count=10, shape="triangle", **output_options):
    """Return random three-condition rules with a "vote", "additive" or "mamdani" output."""
    rng = np.random.default_rng(0)
    variables = [fw.Variable.even(f"x{i}", (-3, 3), shape=shape) for i in range(input_count)]
    output = {
        "vote": fw.Output.categorical("y", range(3), default=0),
        "additive": fw.Output.categorical("y", range(2), kind="additive"),
        "mamdani": fw.Output.even("y", (-3, 3), 5, default=0),
    }[kind]

    def choose_set(variable):
        return variable[rng.choice(list(variable.sets))]

    def make_rule():
        indices = rng.choice(input_count, 3, replace=False)
        antecedent = fw.And(*(choose_set(variables[i]) for i in indices))
        if kind == "additive":
            return antecedent.then(Points("y", rng.normal(), 1))
        return antecedent.then(choose_set(output), weight=rng.uniform(0.2, 1))

    rules = [make_rule() for _ in range(rule_count)]
    return fw.FuzzySystem(variables, output, rules, and_="product").with_output(**output_options)


def make_grid_system(input_count, set_count, inputs="x", output="y"):
    """Return a Mamdani system with a rule for each combination of the inputs' sets."""
    rng = np.random.default_rng(0)
    variables = [fw.Variable.even(f"{inputs}{i}", (-3, 3), set_count) for i in range(input_count)]
    target = fw.Output.even(output, (-3, 3), set_count)
    combinations = product(*([variable[name] for name in variable.sets] for variable in variables))
    rules = [fw.And(*c).then(target[rng.choice(list(target.sets))]) for c in combinations]
    return fw.FuzzySystem(variables, target, rules)


def make_tsk_system(rule_count, input_count=10, reduction=None, class_count=0):
    rng = np.random.default_rng(0)
    sigmas = rng.uniform(1, 2, (rule_count, input_count))
    arrays = fw.GaussianRules(
        [f"x{i}" for i in range(input_count)],
        np.tile([-3, 3], (input_count, 1)),
        rng.normal(size=(rule_count, input_count)),
        sigmas,
        rng.normal(size=(rule_count, class_count or 1, input_count + 1)),
        lower_sigmas=0.7 * sigmas if reduction else None,
    )
    output = fw.Output("y", (-9, 9), reduction=reduction or "nie-tan")
    if class_count:
        output = fw.Variable.categorical("y", range(class_count))
    return fw.FuzzySystem.from_gaussians(arrays, output)


def make_data(system, row_count):
    X = np.random.default_rng(1).normal(size=(row_count, len(system.inputs)))
    return X, (X[:, 0] > 0).astype(int) if system.outputs["y"].levels else X[:, 0]


def open_explorer(system, row_count):
    return fw.explore(system, *make_data(system, row_count))


def cycle_actions(view, *messages, owner=None):
    """Return a job that sends `view` the next (action, arguments), as the browser does.

    The job keeps `owner` open, so that all the views of that explorer follow each edit.
    """
    message_cycle = cycle(messages)

    def send_message(owner=owner):
        reply = view.dispatch_action(*next(message_cycle))
        assert reply["ok"], view.error

    return send_message


def cycle_drags(explorer, action="commit_sets"):
    """Return a job that cycles through three drags on x0: of all its sets, or of one cluster's."""
    system = explorer.system
    if system.rule_base.clusters:
        bounds = [(fw.Gaussian(center, 0.7), fw.Gaussian(center, 1)) for center in (0.3, -0.3, 0.1)]
        options = [{"cluster1": fw.IntervalSet(*b) if system.is_type2 else b[1]} for b in bounds]
    else:
        sets = system.inputs["x0"].sets
        shape = "gaussian" if fw.Gaussian in map(type, sets.values()) else "triangle"
        options = [
            fw.Variable.even("x0", (-end, end), len(sets), shape).sets for end in (2, 2.5, 2.2)
        ]
    states = ([(name, build_set_state(shape)) for name, shape in sets.items()] for sets in options)
    messages = ((action, {"variable": "x0", "sets": sets}) for sets in states)
    return cycle_actions(explorer.editor, *messages, owner=explorer)


def cycle_weights(explorer):
    messages = (("set_rule_weight", {"name": "R1", "weight": weight}) for weight in (0.4, 0.6))
    return cycle_actions(explorer.rules, *messages, owner=explorer)


def cycle_toggles(explorer):
    messages = (("set_rule_enabled", {"name": "R2", "enabled": flag}) for flag in (False, True))
    return cycle_actions(explorer.rules, *messages, owner=explorer)


def cycle_consequents(explorer):
    """Return a job that alternates R3's consequent between its own and another rule's."""
    rules, workbench = explorer.system.rules, explorer.workbench
    own = rules[2].consequents
    options = cycle([next(rule.consequents for rule in rules if rule.consequents != own), own])
    return lambda owner=explorer: workbench.update_rule("R3", consequents=next(options))


def cycle_undos(explorer):
    """Return a job that undoes three drags and then redoes them, each in a call of its own."""
    drag = cycle_drags(explorer)
    for _ in range(3):
        drag()
    return cycle_actions(explorer, *[("undo", {})] * 3, *[("redo", {})] * 3)


def display_widget(view_class, *arguments, **options):
    """Create a widget, render its fallback and close it."""
    widget = view_class(*arguments, **options)
    widget._repr_mimebundle_()
    widget.close()
