"""Chained systems: outputs in conditions and formulas, and `fw.chain`."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fuzzywidgets as fw
from fuzzywidgets.analysis.dataset import Dataset
from fuzzywidgets.analysis.evaluation import Evaluation
from fuzzywidgets.analysis.inference_trace import trace_inference
from fuzzywidgets.core.data.targets import read_targets
from fuzzywidgets.core.firing_cache import FiringCache
from fuzzywidgets.core.firing_match import match_rule_firing
from tests.core.chains import ACTIVATIONS, LOAN, make_loan, sample_rows

pytestmark = pytest.mark.filterwarnings("ignore::fuzzywidgets.UncoveredWarning")

TWO_STAGES = """
INPUT x [0, 10]: low, high
OUTPUT z [0, 100]
OUTPUT y [0, 10] WITH kind = sugeno
  small = ramp(10, 0)
  large = ramp(0, 10)
IF y IS small THEN z = 100
IF y IS very large THEN z = 10*y
IF x IS low THEN y = 2
IF x IS high THEN y = 10
"""


def test_crisp_output_is_fuzzified_again_in_any_rule_order():
    system = fw.parse(TWO_STAGES)
    # y = 0.75 * 2 + 0.25 * 10 = 4, so small is 0.6 and very large is 0.16.
    assert system(x=2.5) == pytest.approx(((0.6 * 100 + 0.16 * 40) / 0.76, 4))
    assert system.replace(rules=system.rules[::-1])(x=2.5) == pytest.approx(system(x=2.5))
    assert (system.stages, system.intermediates) == ((("y",), ("z",)), ("y",))


def test_structure_of_chained_and_plain_systems():
    loan = make_loan()
    assert (loan.is_chained, loan.final_outputs) == (True, ("decision",))
    assert fw.parse(ACTIVATIONS).final_outputs == ("a",)  # rules read both of its outputs
    assert list(loan.inputs) == list(loan.schema.names) == ["income", "debt", "amount"]
    assert loan.find_upstream_outputs("decision") == ["risk", "rate"]
    plain = loan.replace(rules=loan.rules[:2])
    assert not plain.is_chained
    assert (plain.intermediates, plain.stages) == ((), (("risk", "rate", "decision"),))


def test_uncovered_output_is_missing_or_its_default_downstream():
    system = fw.parse(TWO_STAGES + "IF y IS missing THEN z = -1")
    assert system(x=None) == pytest.approx((-1, np.nan), nan_ok=True)
    assert system.with_output("y", default=0)(x=None) == (100, 0)
    sentence = fw.parse(TWO_STAGES).explain({"x": None}).sentence
    assert "No rule fires (x, y missing), so z has no value." in sentence


def test_condition_reads_the_predicted_class():
    text = (
        "OUTPUT fee [0, 9]\nIF decision IS refuse THEN fee = 0\nIF decision IS accept THEN fee = 9"
    )
    system = fw.parse(LOAN + text)
    predictions = system.predict(sample_rows(system))
    assert set(map(tuple, predictions[:, 2:])) >= {("refuse", 0), ("accept", 9)}
    assert all(fee == 9 * (label == "accept") for label, fee in predictions[:, 2:] if label)
    assert system.predict_proba(sample_rows(system), "decision").shape == (400, 2)


def test_activation_accumulates_only_earlier_rules():
    system = fw.parse(ACTIVATIONS)
    # At x = 4, low is 0.6 and high is 0.4. R2 reads 0.5 * 0.6, and R4 reads that plus 2 * 0.4.
    np.testing.assert_allclose(system.firing([[4]]), [[0.6, 0.3, 0.4, 1.1, 1.1]])
    assert system(4)[1] == pytest.approx(0.3 * 1 + 1.1 * 2)
    np.testing.assert_allclose(system.with_output("a", aggregation="max").firing([[4]])[0, 3], 0.8)
    explanation = system.explain([4])
    assert [explanation.conditions(r)[0].degree for r in ("R2", "R4")] == pytest.approx([0.3, 1.1])
    lines = [line for step in trace_inference(explanation, "b") for line in step.lines]
    assert ("a before R4", "activation of small: 1.1") in lines


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("IF z IS missing THEN y = 1", r"line 11: .*'(y|z)' -> '(z|y)' -> '(y|z)' \(rules R"),
        ("IF x IS low THEN y = 2*y", r"line 11: .*'y' depends on itself: 'y' -> 'y' \(rule R5\)"),
        ("IF y IS small THEN y = 1 WITH enabled = false", r"'y' -> 'y' \(rule R5\)"),
        ("IF x IS low THEN y IS small", "line 11: .*takes only singletons, and 'small' is not"),
        ("OUTPUT w {a, b}\nIF x IS low THEN z = 2*w", "categorical output 'w' cannot be part"),
        ("OUTPUT w [0, 1]\n f = 2*x\nIF w IS f THEN z = 1", "'f' is a formula of 'w'"),
    ],
)
def test_invalid_chain_raises_located_error(line, message):
    with pytest.raises(fw.FormatError, match=message):
        fw.parse(TWO_STAGES + line)


def test_activation_rejects_type2_sets():
    footprint = fw.IntervalSet(fw.Ramp(8, 0), fw.Ramp(10, 0))
    with pytest.raises(ValueError, match=r"requires type-1 sets.*Remove the conditions") as caught:
        fw.parse(ACTIVATIONS).with_set("x", "low", footprint)
    assert "read_as" not in str(caught.value)


def test_long_chain_needs_no_recursion():
    variables = [fw.Variable(f"v{index}", (0, 1)) for index in range(1200)]
    rules = [
        fw.And().then(variables[index + 1].equals(1, {variables[index].name: 1}))
        for index in range(len(variables) - 1)
    ]
    system = fw.FuzzySystem(variables[0], variables[:0:-1], rules)
    assert system(0)[0] == 1199
    assert len(system.find_upstream_outputs("v1199")) == 1198


def make_random_stage(rng, inputs, output, kind, is_type2):
    """Return a system with its own sets, ranges and operators for the variables of these names."""
    shape = rng.choice(["triangle", "gaussian"])
    variables = [fw.Variable.even(n, (0, rng.uniform(8, 12)), 3, shape) for n in inputs]
    if is_type2:
        sets = {k: fw.IntervalSet(fw.Scaled(s, 0.6), s) for k, s in variables[0].sets.items()}
        variables[0] = fw.Variable(inputs[0], variables[0].range, sets)
    sets = (
        {"low": fw.Ramp(9, 0), "high": fw.Ramp(1, 10)} if kind in ("mamdani", "tsukamoto") else {}
    )
    target = fw.Output(output, (0, 10), sets, kind=kind)
    rules = []
    for _ in range(5):
        first, second = (v[rng.choice(list(v.sets))] for v in variables)
        antecedent = [first & second, first | ~second, first.hedged("very")][rng.integers(3)]
        if sets:
            consequent = target[rng.choice(list(sets))]
        elif kind == "additive":
            consequent = target.adds(rng.uniform(0, 4))
        else:
            consequent = target.equals(rng.uniform(0, 5), {inputs[0]: rng.uniform(0, 0.5)})
        rules.append(antecedent.then(consequent, weight=rng.uniform(0.3, 1)))
    operators = {"and_": rng.choice(["min", "product"]), "or_": rng.choice(["max", "probor"])}
    return fw.FuzzySystem(variables, target, rules, **operators)


@pytest.mark.parametrize("seed", range(24))
def test_chain_equals_running_the_systems_in_sequence(seed):
    rng, is_type2 = np.random.default_rng(seed), seed % 3 == 0
    kinds = rng.choice(["mamdani", "sugeno", "additive", "tsukamoto"][: 4 - is_type2], 3).tolist()
    first = make_random_stage(rng, ["a", "b"], "p", kinds[0], is_type2)
    second = make_random_stage(rng, ["p", "a"], "q", kinds[1], False)
    third = make_random_stage(rng, ["from_q", "p"], "r", kinds[2], is_type2)
    joined = fw.chain(third, first, second, connections={"from_q": "q"})
    table = dict(zip("ab", rng.uniform(0, 10, (2, 600)), strict=True))
    table["b"][:20] = np.nan
    predictions = joined.predict(table)
    table["p"] = first.predict(table)
    table["from_q"] = second.predict(table)
    expected = np.column_stack([third.predict(table), table["p"], table["from_q"]])
    # The sets for conditions add nodes to a Mamdani output's quadrature.
    tolerance = 5e-3 if "mamdani" in kinds[:2] else 1e-9
    np.testing.assert_allclose(predictions, expected, atol=tolerance)
    row = {name: table[name][-1] for name in "ab"}
    assert joined(**row) == pytest.approx(tuple(predictions[-1]), abs=1e-6)
    assert joined.explain(row).prediction == pytest.approx(joined(**row))


def parse_stage(input_line, output="y"):
    name = input_line.split()[0]
    return fw.parse(
        f"INPUT {input_line}\nOUTPUT {output} [0, 10]\nIF {name} IS a THEN {output} = 1"
    )


FIRST = parse_stage("x [0, 10]: a, b")


@pytest.mark.parametrize(
    ("second", "connections", "message"),
    [
        (FIRST, None, "Two systems have an output named 'y'"),
        (parse_stage("w [0, 1]: a, b", "z"), None, "No input has the name of an output"),
        (parse_stage("w [0, 1]: a, b", "z"), {"y": "w"}, r"write \{'w': 'y'\}"),
        (parse_stage("w [0, 1]: a, b", "z"), {"w": "yy"}, "Did you mean 'y'"),
        (parse_stage("y {a, b}", "z"), None, "one is categorical"),
        (parse_stage("y [0, 1]: a, b WITH clamp = true", "z"), None, "Clamp the output"),
        (parse_stage("y [0, 1]: a, b WITH fill = 0.5", "z"), None, "Give the output that default"),
        (parse_stage("x {a, b}", "z"), {}, "Two inputs are named 'x' but differ in type"),
        (parse_stage("y [0, 1]: a, b", "x"), None, "form a cycle"),
    ],
)
def test_chain_rejects_what_would_change_results(second, connections, message):
    with pytest.raises(ValueError, match=message):
        fw.chain(FIRST, second, connections=connections)


def test_chain_joins_unconnected_and_chained_systems():
    side_by_side = fw.chain(FIRST, parse_stage("x [0, 20]: b, a", "z"), connections={})
    assert not side_by_side.is_chained
    assert list(side_by_side.inputs["x"].sets) == ["a", "b", "b_for_z", "a_for_z"]
    longer = fw.chain(fw.parse(TWO_STAGES), parse_stage("z [0, 100]: a, b", "w"))
    assert longer.stages == (("y",), ("z",), ("w",))


EDITS = [
    lambda s: s.update_rule("R2", weight=0.2),
    lambda s: s.update_rule("R1", enabled=False),
    lambda s: s.with_set("income", "low", fw.Ramp(60, 10)),
    lambda s: s.with_set("risk", "high", fw.Ramp(8, 10)),
    lambda s: s.with_set("rate", "cheap", fw.Singleton(9)),
    lambda s: s.with_set("rate", "steep", fw.Ramp(4, 7)),
    lambda s: s.with_output("risk", defuzzifier="mom"),
    lambda s: s.with_output("risk", read_as="activation"),
    lambda s: s.without_rule("R1"),
    lambda s: s.update_rule("R3", antecedent=s.inputs["debt"]["small"]),
    lambda s: s.replace(rules=s.rules[:2]),
]


@pytest.mark.parametrize("edit", EDITS)
def test_incremental_evaluation_equals_full_evaluation(edit):
    loan = make_loan()
    data = Dataset.read(loan, sample_rows(loan))
    for before, after in (loan, edit(loan)), (edit(loan), loan):
        reference = Evaluation(before, data, cache := FiringCache())
        incremental = Evaluation(after, data, cache)
        assert incremental.find_changed_rows(reference).any()
        for name, result in after.evaluate(data.encoded).items():
            np.testing.assert_allclose(incremental.results[name].values, result.values)
        support = incremental.rule_statistics["support"]
        np.testing.assert_allclose(support, after.firing(data.X).mean(axis=0))


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda s: s.replace(name="other"), []),
        (lambda s: s.update_rule("R6", weight=0.5), []),
        (lambda s: s.update_rule("R3", weight=0.5), ["R5", "R6"]),
        (lambda s: s.with_set("amount", "small", fw.Ramp(9, 0)), ["R6"]),
        (lambda s: s.with_set("debt", "large", fw.Ramp(0, 9)), ["R2", "R3", "R4", "R5", "R6"]),
    ],
)
def test_edit_invalidates_only_downstream_firing(edit, expected):
    loan = make_loan()
    sources = match_rule_firing(loan, edit(loan))
    assert [name for name, i in zip(loan.rule_names, sources, strict=True) if i < 0] == expected


@pytest.mark.parametrize("text", [LOAN, ACTIVATIONS, TWO_STAGES])
def test_matched_rules_fire_alike_after_random_edits(text):
    rng, system = np.random.default_rng(0), fw.parse(text)
    rows, match_count = 1.2 * sample_rows(system, 50), 0
    for _ in range(60):
        rules, index = list(system.rules), rng.integers(len(system.rules))
        variable = system.inputs[rng.choice(list(system.inputs))]
        edited = [
            system.update_rule(index, weight=rng.uniform()),
            system.update_rule(index, enabled=not rules[index].enabled),
            system.replace(rules=[rules.pop(index), *rules]),
            system.with_variable(replace(variable, clamp=not variable.clamp)),
            system.replace(and_=rng.choice(["min", "product"])),
        ][rng.integers(5)]
        sources = match_rule_firing(system, edited)
        is_matched = sources >= 0
        expected = system.firing(rows)[:, sources[is_matched]]
        np.testing.assert_allclose(edited.firing(rows)[:, is_matched], expected, atol=1e-12)
        system, match_count = edited, match_count + is_matched.sum()
    assert match_count > 60


def test_renaming_an_intermediate_keeps_predictions():
    loan = make_loan()
    renamed = loan.rename_variable("risk", "hazard").rename_set("hazard", "low", "slight")
    assert renamed(30, 20, 300) == loan(30, 20, 300)
    data = Dataset.read(loan, sample_rows(loan))
    assert not Evaluation(renamed, data).find_changed_rows(Evaluation(loan, data)).any()


def test_explanation_covers_each_stage_in_order():
    explanation = fw.parse(TWO_STAGES).explain({"x": 2.5})
    assert explanation.sentence.startswith("y is 4, mainly because x is low (R3")
    assert "mainly because y is small (R1" in explanation.sentence
    assert (explanation.row, explanation.values) == ({"x": 2.5}, {"x": 2.5, "y": 4})
    (condition,) = explanation.conditions("R1")
    assert (condition.value, condition.degree) == (4, pytest.approx(0.6))
    steps = trace_inference(explanation, "z")
    titles = [step.title for step in steps]
    assert titles.index("Blend (y)") + 1 == titles.index("Fuzzify (z)")
    assert steps[titles.index("Fuzzify (z)")].lines == [("y = 4", "small: 0.6, very large: 0.16")]
    assert list(explanation.important_inputs(1, "z")) == ["y"]


def test_audit_finds_rule_that_upstream_never_triggers():
    system = fw.parse(TWO_STAGES + "IF y IS missing OR x IS missing THEN z = 1")
    system = system.with_set("y", "tiny", fw.Ramp(1, 0))  # y is at least 2
    audit = system.add_rule(fw.parse_rule("IF y IS tiny THEN z = 0", system)).audit()
    assert [finding.rules for finding in audit.of_kind("dead")] == [("R6",)]
    assert audit.reachable["y"] == pytest.approx((2, 10))


@pytest.mark.parametrize("text", [LOAN, ACTIVATIONS])
def test_chain_survives_each_native_format(text):
    system, namespace = fw.parse(text), {}
    exec(fw.dumps(system, "py"), namespace)
    copies = [fw.loads(fw.dumps(system, suffix), suffix) for suffix in ("json", "fuzzy")]
    for copy in [*copies, namespace["system"], pickle.loads(pickle.dumps(system))]:
        assert (copy, copy.stages) == (system, system.stages)


def test_fis_refuses_chain_even_if_lossy():
    with pytest.raises(ValueError, match=r"(?s)(chain|output).*'?y'?"):
        fw.dumps(fw.parse(TWO_STAGES), "fis", lossy=True)


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([1, 2], ["z"]),
        ([[1, 2], [3, 4]], ["z", "y"]),
        ({"z": [1, 2]}, ["z"]),
        (pd.DataFrame({"y": [1, 2], "z": [1, 2]}), ["z", "y"]),
        (pd.DataFrame({"z": [1, 2]}), ["z"]),
        (pd.Series([1, 2], name="y"), ["y"]),
    ],
)
def test_targets_may_omit_intermediates(y, expected):
    system = fw.parse(TWO_STAGES)
    targets = read_targets(system.outputs.values(), y, 2, optional=system.intermediates)
    assert list(targets) == expected


def test_renaming_an_input_keeps_targets_that_omit_an_intermediate():
    system = make_loan()
    X = pd.DataFrame(sample_rows(system), columns=list(system.inputs))
    y = {"rate": X.income / 5, "decision": np.where(X.debt > 20, "refuse", "accept")}
    workbench = fw.Workbench(system, X, y)
    workbench.rename_variable("income", "salary")
    assert list(workbench.data.targets) == ["rate", "decision"]
    assert workbench.scores.current == pytest.approx(workbench.scores.original)
