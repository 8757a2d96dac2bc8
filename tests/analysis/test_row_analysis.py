import warnings

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import fuzzywidgets as fw
from fuzzywidgets.analysis.counterfactuals import find_counterfactuals
from fuzzywidgets.analysis.row_groups import ConfusionMatrix, compute_row_groups
from fuzzywidgets.analysis.rule_suggestions import suggest_covering_rule
from tests.core.systems import (
    EVERY_KIND,
    make_bird_classifier,
    make_gaussian_system,
    make_tipper,
    make_two_set_variable,
    sample_rows,
)
from tests.widgets.cases import TEST_CASES, make_system_with_gap

pytestmark = pytest.mark.filterwarnings("ignore:No rule fires")


def test_confusion_matrix_matches_scikit_learn():
    system, X, y = TEST_CASES["htsk classes"]
    confusion = ConfusionMatrix.from_evaluation(fw.Workbench(system, X, y).evaluation, "y")
    assert confusion.counts.tolist() == confusion_matrix(y, system.predict(X)).tolist()


def test_confusion_matrix_counts_rare_classes_and_unclassified_rows():
    system = make_gaussian_system(classes=14)
    X, y = sample_rows(system, 280), np.arange(280) % 14
    X[0] = np.nan
    confusion = ConfusionMatrix.from_evaluation(fw.Workbench(system, X, y).evaluation, "y")
    assert confusion.labels[-2:] == ["others", "none"]
    assert (confusion.counts.sum(), confusion.counts[:, -1].sum(), confusion.counts[-1].sum()) == (
        280,
        1,
        100,
    )


def test_row_groups_report_fixed_and_broken_rows():
    X = [[5900, "Biscoe"], [5900, "Biscoe"], [3000, "Dream"]]
    workbench = fw.Workbench(make_bird_classifier(), X, ["Adelie", "Gentoo", "Adelie"])
    workbench.delete_rule("R1")
    masks = compute_row_groups(workbench.evaluation, workbench.previous, "bird")
    assert {name: np.flatnonzero(mask).tolist() for name, mask in masks.items()} == {
        "all": [0, 1, 2],
        "misclassified": [1],
        "uncovered": [0, 1],
        "fixed": [0],
        "broken": [1],
    }


def test_row_groups_count_lost_prediction_as_worsened():
    workbench = fw.Workbench(make_tipper(), [[9, 9], [3, 4], [0, 0]], [20, 4, 4])
    workbench.apply(make_system_with_gap())
    masks = compute_row_groups(workbench.evaluation, workbench.previous, "tip")
    assert (masks["worsened"].tolist(), masks["improved"].tolist()) == ([1, 0, 0], [0, 1, 0])


def test_counterfactuals_match_manual_calculation():
    row = {"mass": 5000, "island": "Biscoe"}
    by_mass, by_island = find_counterfactuals(
        make_bird_classifier(), make_bird_classifier().encode(row), "bird"
    )
    assert (by_mass.variable, by_mass.new, by_mass.prediction) == ("mass", 4500, "Adelie")
    assert (by_mass.size, by_mass.covered) == (pytest.approx(1 / 6), False)
    assert (by_island.old, by_island.new, by_island.covered) == ("Biscoe", "Dream", True)


@pytest.mark.parametrize("name", ["vote", "general vote", "htsk classes", "missing values", "wide"])
def test_counterfactuals_change_class_and_match_dense_scan(name):
    system, X, _ = TEST_CASES[name]
    result_count = 0
    for row in X[:8]:
        values, before = dict(zip(system.inputs, row, strict=True)), system.predict([row])[0]
        results = find_counterfactuals(system, system.encode([row]), system.output.name)
        result_count += len(results)
        for result in results:
            assert system(**values | {result.variable: result.new}) == result.prediction != before
        for variable in system.inputs.values():
            if not variable.levels and not np.isnan(values[variable.name]):
                x = np.linspace(*variable.range, 500)
                after = system.predict(values | {variable.name: x})
                distances = np.abs(x - values[variable.name])[
                    [a not in (before, None) for a in after]
                ]
                if len(distances):
                    assert results[0].size <= distances.min() / np.ptp(variable.range) + 2e-3
    assert result_count


def test_counterfactuals_preserve_unseen_category():
    with warnings.catch_warnings(action="ignore"):
        point = make_bird_classifier(default="Gentoo").encode([[3000, "Atlantis"]])
    system = make_bird_classifier(default="Gentoo").update_rule(
        "R2", consequents=make_bird_classifier().output["Gentoo"]
    )
    assert find_counterfactuals(system, point, "bird")[0].prediction == "Adelie"


@pytest.mark.parametrize("with_rows", [False, True])
@pytest.mark.parametrize("name", [name for name in EVERY_KIND if "additive" not in name])
def test_suggested_rule_covers_input(name, with_rows):
    system, X, y = TEST_CASES[name]
    workbench = fw.Workbench(system.with_weights(0 * system.weights), X, y)
    point = workbench.data.encoded[:1]
    rule = suggest_covering_rule(
        workbench.system,
        point,
        workbench.data if with_rows else None,
        workbench.data.decode_targets(0),
    )
    workbench.add_rule(str(rule))
    assert workbench.evaluation.covered[0]
    if system.output.levels:
        assert workbench.system.predict(X[:1])[0] == y[0]
    assert suggest_covering_rule(workbench.system, point) is None


def test_suggested_rule_uses_conditions_and_class_of_nearby_rows():
    noise, size = make_two_set_variable("noise"), make_two_set_variable("size")
    system = fw.FuzzySystem([noise, size], fw.Output.categorical("kind", ["small", "big"]))
    X = np.array([(a, b) for a in (0, 10) for b in (0, 10)])
    data = fw.Workbench(system, X, np.where(X[:, 1], "big", "small")).data
    assert (
        str(suggest_covering_rule(system, system.encode([9, 9]), data))
        == "IF size IS hi THEN kind IS big"
    )


def test_suggested_rule_skips_missing_values_and_requires_a_set():
    system = make_system_with_gap()
    assert "quality" not in str(suggest_covering_rule(system, system.encode([np.nan, 9])))
    assert suggest_covering_rule(system, system.encode([np.nan, 99])) is None
