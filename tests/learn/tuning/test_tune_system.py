"""`tune_system`: what it recovers, what it keeps, and what it rejects."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import fuzzywidgets as fw
from fuzzywidgets.analysis.dataset import Dataset
from fuzzywidgets.analysis.evaluation import Evaluation
from fuzzywidgets.analysis.metrics import select_metric
from fuzzywidgets.learn.tuning.space import ParameterSpace
from tests.core.chains import ACTIVATIONS, LOAN, make_loan
from tests.core.systems import EVERY_KIND, make_gaussian_system, sample_rows
from tests.workbench.factories import make_labelled_rows

TIPPER = fw.parse("""
    INPUT service [0, 10]
      poor = gaussian(0, 1.5)
      good = gaussian(5, 1.5)
      excellent = gaussian(10, 1.5)
    INPUT food [0, 10]
      rancid = trapezoid(0, 0, 1, 3)
      delicious = trapezoid(7, 9, 10, 10)
    OUTPUT tip [0, 30]
      cheap = triangle(0, 5, 10)
      average = triangle(10, 15, 20)
      generous = triangle(20, 25, 30)
    IF service IS poor OR food IS rancid THEN tip IS cheap
    IF service IS good THEN tip IS average
    IF service IS excellent OR food IS delicious THEN tip IS generous
""")
X = sample_rows(TIPPER, 500)
Y = TIPPER.predict(X)
LINE = np.linspace(0, 10, 101)
SHAPES = [
    fw.Triangle(1, 4, 8),
    fw.Trapezoid(1, 3, 5, 8),
    fw.Gaussian(4, 1.5, 0.1),
    fw.TwoSidedGaussian(3, 1, 5, 1.5),
    fw.Bell(4, 2, 2),
    fw.Cosine(4, 6),
    fw.Spike(4, 12),
    fw.Ramp(2, 6),
    fw.SShape(2, 6),
    fw.ZShape(2, 6),
    fw.PiShape(1, 3, 5, 8),
    fw.Sigmoid(4, -2),
    fw.SigmoidDifference(2, 3, 6, 3),
    fw.SigmoidProduct(2, 3, 6, -3),
    fw.Concave(3, 6),
    fw.PointList([(1, 0), (3, 1), (5, 0.5), (8, 0)]),
    fw.IntervalSet(fw.Scaled(fw.Triangle(2, 4, 6), 0.7), fw.Trapezoid(1, 3, 5, 8)),
    fw.IntervalSet(fw.Gaussian(4, 1), fw.Gaussian(4, 1.5)),
]


def compute_rmse(system, rows=X, target=Y):
    return np.sqrt(np.mean((system.predict(rows) - target) ** 2))


def displace_sets(seed):
    """Return the tipper with three random sets shifted by 7% to 20% of their range."""
    rng, system = np.random.default_rng(seed), TIPPER
    keys = [(v, name) for v in [*TIPPER.inputs.values(), TIPPER.output] for name in v.sets]
    for index in rng.choice(len(keys), 3, replace=False):
        variable, name = keys[index]
        shape, shift = variable.sets[name], rng.choice([-1, 1]) * rng.uniform(0.07, 0.2)
        locations = shape.parameters.keys() - {"sigma", "floor"}
        changes = {k: getattr(shape, k) + shift * variable.range[1] for k in locations}
        system = system.with_set(variable.name, name, replace(shape, **changes))
    return system


def make_constant_system(constants, **options):
    x = fw.Variable.even("x", (0, 10), len(constants))
    output = fw.Output("y", (0, 10), **options)
    rules = [x[name].then(output.equals(c)) for name, c in zip(x.sets, constants, strict=True)]
    return fw.FuzzySystem(x, output, rules)


def get_constants(system):
    return [rule.consequents[0].function.constant for rule in system.rules]


def get_peak_order(variable):
    x = np.linspace(*variable.range, 4001)
    degrees = {name: fuzzy_set.bounds[1](x) for name, fuzzy_set in variable.sets.items()}
    return sorted(degrees, key=lambda name: x[degrees[name] >= degrees[name].max() - 1e-9].mean())


def assert_same_structure(tuned, system):
    assert (tuned.settings, tuned.rule_names) == (system.settings, system.rule_names)
    for new, old in zip(tuned.rules, system.rules, strict=True):
        assert replace(new, weight=old.weight, consequents=old.consequents) == old
        for new_part, old_part in zip(new.consequents, old.consequents, strict=True):
            if isinstance(old_part, fw.Equals):
                assert (
                    new_part.function.coefficients.keys() <= old_part.function.coefficients.keys()
                )
            else:
                assert new_part == old_part
    for name in [*system.inputs, *system.outputs]:
        new, old = tuned.variable(name), system.variable(name)
        assert [type(s) for s in new.sets.values()] == [type(s) for s in old.sets.values()]
        fitted = ["sets", *(["functions", "intercept", "calibration"] * (name in system.outputs))]
        assert replace(new, **{field: getattr(old, field) for field in fitted}) == old


@pytest.mark.parametrize("seed", [0, 2, 6, 9, 12])
def test_displaced_tipper_recovers_to_a_twentieth_of_its_error(seed):
    start = displace_sets(seed)
    tuned = fw.tune_system(start, X, Y, random_state=0)
    assert compute_rmse(tuned) < compute_rmse(start) / 20
    assert_same_structure(tuned, start)


def test_displaced_mom_output_recovers_to_a_twentieth_of_its_error():
    start, rows = displace_sets(2).with_output(defuzzifier="mom", grid=fw.Grid(301)), X[:200]
    target = TIPPER.with_output(defuzzifier="mom").predict(rows)
    tuned = fw.tune_system(start, rows, target, random_state=0, max_steps=40)
    assert compute_rmse(tuned, rows, target) < compute_rmse(start, rows, target) / 20
    assert_same_structure(tuned, start)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_every_kind_improves_and_keeps_its_structure(kind):
    system = EVERY_KIND[kind]
    rows, target = make_labelled_rows(system, 40)
    losses = []
    tuned = fw.tune_system(
        system,
        rows,
        target,
        max_steps=2,
        callback=lambda p: losses.append(list(p.metrics.values())),
    )
    assert_same_structure(tuned, system)
    data, sign = (
        Dataset.read(system, rows, target),
        2 * select_metric([system.output]).higher_is_better - 1,
    )
    assert sign * Evaluation(tuned, data).score >= sign * Evaluation(system, data).score
    _, loss, initial_loss = losses[-1]
    assert loss <= initial_loss and (system.output.levels or loss < initial_loss)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.kind)
def test_every_shape_is_fitted(shape):
    x, output = fw.Variable("x", (0, 10), {"a": shape}), fw.Output("y", (0, 1))
    rules = [x["a"].then(output.equals(1)), fw.And().then(output.equals(0))]
    system = fw.FuzzySystem(x, output, rules)
    target = system.predict(0.9 * LINE - 0.2)
    tuned = fw.tune_system(system, LINE, target, fw.Locks(rules=system.rule_names), 0, max_steps=15)
    assert compute_rmse(tuned, LINE, target) < compute_rmse(system, LINE, target) / 10
    assert_same_structure(tuned, system)


@pytest.mark.parametrize("kind", ["vote", "additive two classes"])
def test_displaced_classifier_regains_accuracy(kind):
    truth = EVERY_KIND[kind]
    rows, variable = sample_rows(truth, 300), next(iter(truth.inputs.values()))
    labels, (low, high) = truth.predict(rows), variable.range
    start = truth.with_set(variable.name, "low", fw.Ramp(high, low + 0.3 * (high - low)))
    tuned = fw.tune_system(start, rows, labels, random_state=0, max_steps=10)
    errors = [np.mean(system.predict(rows) != labels) for system in (start, tuned)]
    assert errors[1] < errors[0] / 2


def test_locked_sets_and_rules_return_exactly():
    start = displace_sets(0)
    locks = fw.Locks([("service", "good"), ("tip", "cheap")], ["R2"])
    tuned = fw.tune_system(start, X, Y + np.sin(X[:, 0]), locks, 0, max_steps=15)
    assert tuned != start and tuned.rules[1] == start.rules[1]
    for variable, name in locks.sets:
        assert tuned.variable(variable).sets[name] == start.variable(variable).sets[name]


def test_locks_keep_the_sets_of_an_iterator():
    assert fw.Locks(("tip", name) for name in ["cheap"]).sets == {("tip", "cheap")}


def test_sets_move_when_every_rule_is_locked():
    start = displace_sets(2)
    tuned = fw.tune_system(start, X, Y, fw.Locks(rules=start.rule_names))
    assert tuned.rules == start.rules and compute_rmse(tuned) < compute_rmse(start) / 20


def test_locked_rule_keeps_its_named_constant():
    system = fw.get_plant("heater").controller
    rows = sample_rows(system)
    tuned = fw.tune_system(
        system, rows, system.predict(rows) / 2, fw.Locks(rules="R5"), max_steps=3
    )
    assert tuned.output.sets["medium"] == system.output.sets["medium"]
    assert tuned.output.sets["high"] != system.output.sets["high"]


def test_perfect_or_fully_locked_system_is_returned():
    assert fw.tune_system(TIPPER, X, Y) is TIPPER
    sets = [(v.name, name) for v in [*TIPPER.inputs.values(), TIPPER.output] for name in v.sets]
    assert fw.tune_system(TIPPER, X, -Y, fw.Locks(sets, TIPPER.rule_names)) is TIPPER


@pytest.mark.parametrize("kind", ["mamdani", "tsukamoto", "interval mamdani"])
def test_reversed_targets_reverse_no_order_and_open_no_gap(kind):
    system = EVERY_KIND[kind]
    rows = sample_rows(system, 40)
    tuned = fw.tune_system(
        system, rows, system.output.range[1] - system.predict(rows), max_steps=12
    )
    assert tuned != system
    for name in [*system.inputs, *system.outputs]:
        assert get_peak_order(tuned.variable(name)) == get_peak_order(system.variable(name))
    for variable in tuned.inputs.values():
        x = np.linspace(*variable.range, 2001)
        assert (sum(s.bounds[1](x) for s in variable.sets.values()) > 0).all()


def test_constants_keep_their_order_and_gain_no_slopes():
    tuned = fw.tune_system(make_constant_system([1, 5, 9]), LINE, 10 - LINE, max_steps=15)
    assert (np.diff(get_constants(tuned)) > 0).all()
    assert not any(rule.consequents[0].function.coefficients for rule in tuned.rules)


def test_equal_constants_separate_but_stay_on_their_side():
    system = make_constant_system([2, 2, 2, 7, 7, 7])
    locks = fw.Locks([("x", name) for name in system.inputs["x"].sets])
    constants = get_constants(fw.tune_system(system, LINE, LINE, locks))
    assert constants == approx([0, 2, 4, 6, 8, 10], abs=0.02)
    constants = get_constants(fw.tune_system(system, LINE, 10 - LINE, locks, max_steps=10))
    assert max(constants[:3]) < min(constants[3:])


def test_accumulated_constants_stay_equal():
    system = make_constant_system([2, 2, 7], accumulation="max")
    assert get_constants(fw.tune_system(system, LINE, LINE, max_steps=5))[:2] == [2, 2]


def test_disabled_rule_and_unused_set_are_unchanged():
    system = make_constant_system([1, 5, 9]).update_rule(1, enabled=False)
    tuned = fw.tune_system(system, LINE[:40], LINE[:40], max_steps=10)
    assert tuned != system and tuned.rules[1] == system.rules[1]
    assert tuned.inputs["x"].sets["medium"] == system.inputs["x"].sets["medium"]


def test_slopes_are_fitted_far_from_the_origin():
    x, output = fw.Variable.even("x", (1e6, 1e6 + 10), 2), fw.Output("y")
    system = fw.FuzzySystem(x, output, [x[n].then(output.equals(-1e6, {"x": 1})) for n in x.sets])
    tuned = fw.tune_system(system, 1e6 + LINE, 3 * LINE + 2)
    assert tuned.predict(1e6 + LINE) == approx(3 * LINE + 2, abs=0.02)


def test_every_feasible_point_is_a_valid_system():
    rng = np.random.default_rng(0)
    for kind in ("mamdani", "tsukamoto", "general mamdani", "interval tsk"):
        space = ParameterSpace(EVERY_KIND[kind], fw.Locks(), {})
        for _ in range(10):
            point = space.constraints.project(rng.normal(0, 0.5, len(space.parts)))
            assert point.any()
            assert_same_structure(space.build_candidate(point).system, EVERY_KIND[kind])


def test_chain_is_tuned_through_its_stages_from_the_final_target():
    truth = fw.parse("\n".join(line for line in LOAN.splitlines() if "decision" not in line))
    rows = sample_rows(truth, 150)
    rate = truth.predict(rows)[:, 1]
    start = truth.with_set("income", "high", fw.Ramp(25, 100))
    for target in (rate, truth.predict(rows)):
        tuned = fw.tune_system(start, rows, target, random_state=0, max_steps=6)
        errors = [np.std(system.predict(rows)[:, 1] - rate) for system in (start, tuned)]
        assert errors[1] < errors[0] / 2
        assert_same_structure(tuned, start)


def test_outputs_of_different_scales_are_both_fitted():
    truth = fw.parse(ACTIVATIONS)
    target = truth.predict(LINE[1:-1]) * [0.95, 1.2]
    tuned = fw.tune_system(truth, LINE[1:-1], target, random_state=0, max_steps=12)
    errors = [np.abs(s.predict(LINE[1:-1]) - target).mean(axis=0) for s in (truth, tuned)]
    assert (errors[1] < errors[0] / 2).all()


def test_rows_without_weight_are_ignored():
    system, target = make_constant_system([1, 9]), np.where(np.arange(101) % 2, 0, LINE)
    weights = 1 - np.arange(101) % 2
    tuned = fw.tune_system(system, LINE, target, sample_weight=weights)
    assert tuned.predict(LINE) == approx(LINE, abs=0.05)


def test_seed_determines_the_result_and_callback_stops_the_search():
    target, steps = np.sin(LINE) + LINE, []
    system = make_constant_system([1, 5, 9])
    first, second = (fw.tune_system(system, LINE, target, None, 3, max_steps=30) for _ in range(2))
    assert first == second
    fw.tune_system(system, LINE, target, callback=lambda p: steps.append(p.step) or p.step == 2)
    assert steps == [1, 2]


def test_cost_without_a_slope_is_minimized_and_global_seed_is_kept():
    system, state = make_constant_system([1, 5, 9]), np.random.get_state()[1].copy()  # noqa: NPY002

    def compute_cost(candidate):
        return float("nan") if candidate(5) < 4 else -round(candidate(5))

    assert fw.tune_system(system, cost=compute_cost, random_state=0, max_steps=10)(5) > 5.5
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_smooth_cost_is_minimized_in_any_unit(unit):
    system = make_constant_system([1, 5, 9])
    tuned = fw.tune_system(system, cost=lambda s: unit * (s(4) - 6) ** 2, max_steps=8)
    assert tuned(4) == approx(6, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"X": X}, ValueError, "requires X and y, or cost"),
        ({"X": X, "y": Y, "cost": id}, ValueError, "must be None when cost"),
        ({"X": X, "y": Y[:5]}, ValueError, "500 rows, but y has 5"),
        ({"X": X, "y": Y, "locks": fw.Locks(rules="R9")}, ValueError, "R9"),
        ({"X": X, "y": Y, "locks": ["R1"]}, TypeError, "locks must be a Locks"),
        ({"X": X, "y": Y, "max_steps": 0}, ValueError, "max_steps"),
        ({"cost": 3}, TypeError, "cost must be a function"),
        ({"cost": lambda system: [1, 2]}, TypeError, "one number"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, error, message):
    with pytest.raises(error, match=message):
        fw.tune_system(TIPPER, **arguments)


def test_oversized_system_is_rejected():
    system = make_gaussian_system(30, 2000)
    with pytest.raises(ValueError, match="at most 5,000 sets"):
        fw.tune_system(system, cost=id)


def test_refit_of_a_chain_points_to_tune_system():
    rows = sample_rows(make_loan())
    with pytest.raises(ValueError, match=r"rules read the output 'risk'.*tune_system"):
        fw.refit_consequents(make_loan(), rows, make_loan().predict(rows))
    assert fw.Workbench(make_loan(), rows, make_loan().predict(rows)).refittable is None
