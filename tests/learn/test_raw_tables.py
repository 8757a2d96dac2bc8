"""Every learner's system reads the raw table that it was fitted on, also after it is saved."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn.base import clone, is_classifier

import fuzzywidgets as fw

pytestmark = pytest.mark.filterwarnings("error", "ignore::fuzzywidgets.UncoveredWarning")
LEARNERS = [
    fw.AdditiveRuleClassifier(),
    fw.AdditiveRuleRegressor(),
    fw.GeneticRuleClassifier(),
    fw.GeneticRuleRegressor(),
    fw.ANFISRegressor(),
    fw.IntervalTSKRegressor(),
    fw.LogTSKClassifier(),
    fw.TSKRegressor(),
]
rng = np.random.default_rng(0)
DAYS, CENTS = rng.integers(0, 700, 400), rng.integers(0, 300_000, 400)
DATES = pd.Timestamp("2020-01-01") + pd.to_timedelta(DAYS, "D")
ORDERS = pd.DataFrame(
    {
        "id": [f"order-{row}" for row in range(400)],
        "placed": DATES.strftime("%d/%m/%Y"),
        "price": [f"${cents / 100:,.2f}" for cents in CENTS],
        "size": pd.Categorical(rng.choice(["S", "M", "L", None], 400), ["S", "M", "L"], True),
        "town": [f"town{row % 40}" for row in range(400)],
    }
)
SIGNAL = DAYS / 700 + CENTS / 300_000 + 0.5 * (ORDERS["size"] == "L").to_numpy()


@pytest.fixture(params=LEARNERS, ids=lambda model: type(model).__name__)
def model(request):
    model = clone(request.param)
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


def get_target(model):
    return np.median(SIGNAL) < SIGNAL if is_classifier(model) else SIGNAL


def test_saved_system_predicts_from_raw_table(model):
    y = get_target(model)
    with pytest.warns(fw.IdentifierWarning, match="Left out 'id'"):
        model.fit(ORDERS[:300], y[:300])
    assert model.score(ORDERS[300:], y[300:]) > 0.75
    assert model.feature_names_in_.tolist() == list(ORDERS) and "id" not in model.system_.inputs
    expected = approx(model.predict(ORDERS).tolist())
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert model.predict(ORDERS.to_numpy()).tolist() == expected
    for format_name in "json", "fuzzy":
        system = fw.loads(fw.dumps(model.system_, format_name), format_name)
        assert system.predict(ORDERS).tolist() == expected
    assert system.predict(pl.from_pandas(ORDERS.assign(placed=DATES))).tolist() == expected
    row = int(np.argmax((DATES.day <= 12) & (DATES.day != DATES.month)))  # ambiguous alone
    placed = model.explain(ORDERS.iloc[row]).row["placed"]
    assert system.inputs["placed"].format_value(placed) == f"{DATES[row]:%Y-%m-%d}"
    workbench = fw.Workbench(model, ORDERS, y)
    np.testing.assert_array_equal(workbench.data.encoded, system.encode(ORDERS))


def test_model_fitted_on_array_never_reorders_a_frame(model):
    X = np.column_stack([DAYS, CENTS])
    expected = model.fit(X, get_target(model)).predict(X)
    frame = pd.DataFrame(X, columns=["x1", "x0"])
    with pytest.warns(UserWarning, match="X has feature names, but .* was fitted without"):
        assert model.predict(frame).tolist() == approx(expected.tolist())
    with pytest.warns(UserWarning, match="X has feature names"):
        assert fw.Workbench(model, frame).data.encoded.tolist() == X.tolist()
    assert model.predict(frame.set_axis([1, 0], axis=1)).tolist() == approx(expected.tolist())


def test_identifier_in_array_is_left_out(model):
    X = ORDERS[["placed", "id", "price"]].to_numpy()
    with pytest.warns(fw.IdentifierWarning, match="Left out 'x1'"):
        model.fit(X, get_target(model))
    assert model.score(X, get_target(model)) > 0.6
    assert fw.Workbench(model, X).data.encoded == approx(
        np.column_stack([DAYS + 18262, CENTS / 100])
    )


@pytest.mark.parametrize("model", LEARNERS[:4], ids=lambda model: type(model).__name__)
def test_model_holds_and_needs_only_what_its_rules_use(model):
    X = ORDERS[["town", "size"]].assign(constant=1.0)
    y = (X["town"] == "town7") | (X["size"] == "L")
    system = clone(model).fit(X, y if is_classifier(model) else y * 1.0).system_
    used = {c.set for rule in system.rules for c in rule.conditions if c.variable == "town"}
    assert set(system.inputs["town"].levels) == (used or {"other"})
    assert system.inputs["size"].levels == ("S", "M", "L")
    assert system.predict(X.drop(columns="constant")).tolist() == system.predict(X).tolist()


@pytest.mark.parametrize("learn", [fw.wang_mendel, fw.mine_rules])
def test_counting_learner_reads_raw_table(learn):
    X, y = ORDERS.drop(columns="town"), np.median(SIGNAL) < SIGNAL
    with pytest.warns(fw.IdentifierWarning):
        system = learn(X, y)
    assert (system.predict(X) == y).mean() > 0.8
    assert system.inputs["placed"].encoding == fw.Encoding(unit="date", notation="%d/%m/%Y")


def test_mined_rules_list_only_used_levels():
    y = ORDERS["town"].isin(["town7", "town9"])
    system = fw.mine_rules(ORDERS[["town"]], y)
    assert system.inputs["town"].levels == ("town7", "town9")
    assert system.predict(ORDERS).tolist() == y.tolist()
