"""No file that a learner's model is saved to holds a value or a rare level of a training row."""

import base64
import pickle
import pickletools
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import clone, is_classifier

import fuzzywidgets as fw
from fuzzywidgets.learn.rounding import compute_inner_range, compute_outer_range, widen_range

pytestmark = pytest.mark.filterwarnings("error", "ignore::fuzzywidgets.UncoveredWarning")
ESTIMATORS = [
    fw.AdditiveRuleClassifier(),
    fw.AdditiveRuleRegressor(),
    fw.GeneticRuleClassifier(random_state=0),
    fw.GeneticRuleRegressor(random_state=0),
    fw.ANFISRegressor(epochs=2, partition="grid", random_state=0),
    fw.ANFISRegressor(epochs=2, partition="cluster", random_state=0),
    fw.IntervalTSKRegressor(12, random_state=0),
    fw.LogTSKClassifier(epochs=2, random_state=0),
    fw.LogTSKRegressor(epochs=2, clamp=False, random_state=0),
    fw.TSKClassifier(epochs=2, random_state=0),
    fw.TSKRegressor(epochs=2, random_state=0),
]
ROW_COUNT = 303  # odd, so that a median is a row's value
rng = np.random.default_rng(0)
STAFF = pd.DataFrame(
    {
        "salary": rng.lognormal(11, 0.6, ROW_COUNT),
        "email": [f"person{row // 3}@example.org" for row in range(ROW_COUNT)],
        "age": rng.uniform(20, 70, ROW_COUNT),
    }
)
STAFF.loc[0, "salary"] *= 100  # an outlier, which gets a cluster of its own
# The first six addresses have an effect, so that a search would select them.
BONUS = STAFF["salary"] ** 0.5 + 5 * STAFF["age"] + 900 * (STAFF.index < 18)
ROW_VALUES = np.concatenate([STAFF["salary"], STAFF["age"], BONUS])
STAFF.loc[[50, 60], "age"] = np.nan


def read_numbers(content):
    """Return the numbers in `content`: those in its text, and those in its base64 arrays."""
    numbers = [np.array(re.findall(r"\d+\.\d+", content), float)]
    for encoded in re.findall(r'"(?:float64|base64)": ?"([^"]*)"', content):
        numbers += read_buffer(base64.b64decode(encoded))
    return np.concatenate(numbers)


def read_buffer(buffer):
    return [np.frombuffer(buffer, "<f8", len(buffer) // 8)]


def read_pickled_numbers(content):
    arguments = [argument for _, argument, _ in pickletools.genops(content)]
    numbers = [[value for value in arguments if isinstance(value, float)]]
    numbers += [read_buffer(value)[0] for value in arguments if isinstance(value, bytes)]
    return np.concatenate(numbers)


def find_row_values(numbers):
    numbers = np.unique(numbers[np.isfinite(numbers)])
    return ROW_VALUES[np.isclose(ROW_VALUES[:, None], numbers, rtol=1e-12, atol=0).any(axis=1)]


def assert_files_hold_no_row(model, target, directory):
    system = getattr(model, "system_", model)
    fw.save(system, directory / "model.json")
    view = fw.explore(model, STAFF, target)
    view.export_html(directory / "model.html")
    view.close()
    pickled = pickle.dumps(model, protocol=4)
    files = {"pickle": (pickled.decode("latin-1"), read_pickled_numbers(pickled))}
    for name in ("model.json", "model.html"):
        content = (directory / name).read_text("utf-8")
        files[name] = content, read_numbers(content)
    for name, (content, numbers) in files.items():
        assert len(numbers), name
        assert find_row_values(numbers).tolist() == [], name
        assert content.count("@example.org") == 0, name


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda model: type(model).__name__)
def test_estimator_files_hold_no_row(estimator, tmp_path):
    target = BONUS.gt(BONUS.quantile(0.8)) if is_classifier(estimator) else BONUS
    assert_files_hold_no_row(clone(estimator).fit(STAFF, target), target, tmp_path)


@pytest.mark.parametrize("learn", [fw.wang_mendel, fw.mine_rules])
def test_counting_learner_files_hold_no_row(learn, tmp_path):
    assert_files_hold_no_row(learn(STAFF, BONUS), BONUS, tmp_path)


def test_warm_start_widens_ranges_to_round_numbers(tmp_path):
    model = fw.IntervalTSKRegressor(random_state=0).fit(STAFF[40:100], BONUS[40:100])
    model.set_params(initial_rules=model.system_).fit(STAFF, BONUS)
    assert model.system_.get_range("salary")[1] > STAFF["salary"].max()
    assert_files_hold_no_row(model, BONUS, tmp_path)


def test_warm_start_accepts_other_usable_levels():
    table = pd.DataFrame({"x": np.linspace(0, 1, 250), "town": [f"t{i % 25}" for i in range(250)]})
    small, large = (fw.IntervalTSKRegressor(2).fit(t, t["x"]) for t in (table[:75], table))
    assert small.system_.schema.columns == ("x",)
    assert large.system_.schema.columns == ("x", "town")
    for model, rows in (small, table), (large, table[:75]):
        model.set_params(initial_rules=model.system_).fit(rows, rows["x"])
        assert model.score(rows, rows["x"]) > 0.99


def test_fit_rejects_table_of_rare_levels():
    with pytest.raises(ValueError, match="'email', where no level has 5 or more rows"):
        fw.TSKRegressor().fit(STAFF[["email"]], BONUS)


@pytest.mark.parametrize("scale", [1e-200, 1e-3, 1, 1e5, 1e200])
@pytest.mark.parametrize(
    ("values", "outer", "inner"),
    [
        ([1, 2, 7], (1, 7), (1, 7)),
        ([0.1, 0.2, 0.1 + 0.2], (0.1, 0.3), (0.1, 0.3)),
        ([-12.34, 20, 56.78], (-12.4, 56.8), (-12.3, 56.7)),
        ([1.234, 10, 987_654], (0, 988_000), (1.3, 987_000)),
        (
            [1e6 + 0.01234, 1e6 + 0.05678],
            (1e6 + 0.0123, 1e6 + 0.0568),
            (1e6 + 0.0124, 1e6 + 0.0567),
        ),
        ([0.1234] * 5 + [5.678], (0.12, 5.68), (0.1234, 5.67)),
        ([4, 4], (2, 6), (2, 6)),
    ],
)
def test_range_ends_are_round_at_any_scale(values, outer, inner, scale):
    values = np.array(values, float) * scale
    low, high = compute_outer_range(values.min(), values.max())
    assert low <= values.min() <= values.max() <= high
    assert (low / scale, high / scale) == approx(outer, rel=1e-12)
    assert np.divide(compute_inner_range(values), scale) == approx(inner, rel=1e-12)


def test_widen_range_keeps_ends_that_enclose_values():
    assert widen_range((0.1234, 5), np.array([1, np.nan, 7.654])) == (0.1234, 7.66)
