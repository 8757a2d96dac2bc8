"""Every learner fits a real-world table, or raises an error that names the column and cause."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from sklearn.base import clone, is_classifier
from sklearn.exceptions import DataConversionWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fuzzywidgets as fw

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore::fuzzywidgets.UncoveredWarning"
)
LEARNERS = [
    fw.GeneticRuleClassifier(),
    fw.GeneticRuleRegressor(),
    fw.ANFISRegressor(),
    fw.IntervalTSKRegressor(),
    fw.LogTSKClassifier(),
    fw.LogTSKRegressor(),
    fw.TSKClassifier(),
    fw.TSKRegressor(),
]
rng = np.random.default_rng(7)
CLEAN = pd.DataFrame(rng.normal(size=(400, 3)), columns=["a", "b", "noise"])
SIGNAL = CLEAN["a"] + 0.5 * CLEAN["b"]
TRAIN, TEST = slice(0, 300), slice(300, None)


@pytest.fixture(params=LEARNERS, ids=lambda model: type(model).__name__)
def model(request):
    return clone(request.param).set_params(random_state=0)


def get_target(model):
    return np.where(SIGNAL > 0, "up", "down") if is_classifier(model) else SIGNAL.to_numpy()


def compute_test_score(model, X):
    y = get_target(model)
    return model.fit(X[TRAIN], y[TRAIN]).score(X[TEST], y[TEST])


NUMERIC_TABLES = {
    "clean": CLEAN,
    "constant": CLEAN.assign(same=3.0, zero=0),
    "copied": CLEAN.assign(again=CLEAN["a"]),
    "scales": CLEAN * [1e-6, 1e9, 1e-30],
    "offsets": CLEAN + np.array([1e9, -1e6, 0]),
    "pandas dtypes": (CLEAN * 20 + 100)
    .round()
    .astype({"a": "uint8", "b": "Int64", "noise": "float16"}),
    "arrow dtypes": CLEAN.convert_dtypes(dtype_backend="pyarrow"),
    "objects": CLEAN.astype(object).assign(b=CLEAN["b"].map(Decimal)),
    "polars dtypes": pl.from_pandas(CLEAN * 100).cast(
        {"a": pl.Int16, "b": pl.Decimal(9, 2), "noise": pl.Float32}
    ),
    "heavy-tailed noise": CLEAN.assign(noise=rng.standard_cauchy(400)),
    "skewed noise": CLEAN.assign(noise=np.exp(3 * CLEAN["noise"])),
    "skewed signal": CLEAN.assign(b=np.exp(CLEAN["b"])),
    "lists": CLEAN.to_numpy().tolist(),
}


@pytest.mark.parametrize("X", NUMERIC_TABLES.values(), ids=NUMERIC_TABLES)
def test_fit_accepts_numeric_tables(model, X):
    assert compute_test_score(model, X) > 0.8


levels = np.where(CLEAN["noise"] > 0, "p", "q")
NON_NUMERIC_TABLES = {
    "missing": CLEAN.assign(extra=CLEAN["noise"].mask(CLEAN["noise"] > 1)),
    "all missing": CLEAN.assign(extra=np.nan),
    "text": CLEAN.assign(extra=pd.array(levels, dtype="string")),
    "categorical": CLEAN.assign(extra=pd.Categorical(np.arange(400) % 3)),
    "bins": CLEAN.assign(extra=pd.cut(CLEAN["noise"], 3)),
    "polars text": pl.from_pandas(CLEAN.assign(extra=levels)),
    "polars 128 bits": pl.from_pandas(CLEAN.assign(extra=levels)).with_columns(
        (100 * pl.col("a")).cast(pl.Int128)
    ),
    "arrow text": pa.Table.from_pandas(CLEAN.assign(extra=levels)),
    "many levels": CLEAN.assign(extra=[f"town{i % 150}" for i in range(400)]),
    "codes": CLEAN.assign(extra=[f"{i % 30:05}" for i in range(400)]),
    "declared identifiers": CLEAN.assign(extra=pd.Categorical([f"id{i}" for i in range(400)])),
    "polars enum": pl.from_pandas(CLEAN).with_columns(
        extra=pl.Series(levels, dtype=pl.Enum(["p", "q"]))
    ),
}


@pytest.mark.filterwarnings("ignore::fuzzywidgets.UnseenCategoryWarning")
@pytest.mark.parametrize("X", NON_NUMERIC_TABLES.values(), ids=NON_NUMERIC_TABLES)
def test_fit_accepts_missing_and_categorical_columns(model, X):
    assert compute_test_score(model, X) > 0.8


def test_fit_accepts_boolean_columns(model):
    assert compute_test_score(model, CLEAN.assign(b=CLEAN["b"] > 0)) > 0.75


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (CLEAN.assign(extra=[np.inf] + [0] * 399), "'extra' holds infinity"),
        (CLEAN.assign(extra=["unknown"] + [1.5] * 399), "'extra'.*the text 'unknown'"),
        (CLEAN.set_axis(["a", "extra", "extra"], axis=1), "named 'extra'"),
        (CLEAN[:0], "shape"),
        (CLEAN[:10], "10 rows, but y has 400"),
    ],
)
def test_fit_rejects_invalid_tables(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, get_target(model))


def test_fit_rejects_missing_target_and_keeps_previous_model(model):
    before = model.fit(CLEAN, get_target(model)).system_
    with pytest.raises(ValueError, match=r"'answer' is missing.*row 5"):
        model.fit(CLEAN, pd.Series(get_target(model), name="answer").mask(CLEAN.index == 5))
    assert model.system_ is before


def test_predict_matches_columns_by_name_and_accepts_distant_rows(model):
    predicted = model.fit(CLEAN, get_target(model)).predict(CLEAN)
    shuffled = CLEAN.assign(extra="x").iloc[:, ::-1]
    for equivalent in (shuffled, pl.from_pandas(shuffled)):
        assert model.predict(equivalent).tolist() == approx(predicted.tolist())
    with pytest.warns(UserWarning, match="X does not have valid feature names"):
        assert model.predict(CLEAN.to_numpy()).tolist() == approx(predicted.tolist())
    with pytest.raises(ValueError, match="no column 'b'"):
        model.predict(CLEAN.drop(columns="b"))
    far = CLEAN * 1e8
    assert np.isfinite(
        model.predict_proba(far) if is_classifier(model) else model.predict(far)
    ).all()
    if model.numeric_only:
        assert model.covered(far).all()
    else:  # the outer sets saturate, so firing strength is constant beyond the data
        near = far.clip(2 * CLEAN.min(), 2 * CLEAN.max(), axis=1)
        assert model.system_.firing(far) == approx(model.system_.firing(near))


def test_predict_matches_frame_by_index_after_array_fit(model):
    predicted = model.fit(CLEAN.to_numpy(), get_target(model)).predict(CLEAN.to_numpy())
    with pytest.warns(UserWarning, match="taken in order"):
        assert model.predict(CLEAN).tolist() == approx(predicted.tolist())
    for row in CLEAN.iloc[3], CLEAN[3:4]:
        with pytest.warns(UserWarning, match="taken in order"):
            assert model.explain(row).prediction == approx(predicted.tolist()[3])


@pytest.mark.parametrize("orient", ["records", "list"])
def test_fit_accepts_records_and_mappings(orient):
    model = fw.IntervalTSKRegressor(random_state=0)
    expected = clone(model).fit(CLEAN, SIGNAL).predict(CLEAN)
    assert model.fit(CLEAN.to_dict(orient), SIGNAL).predict(CLEAN) == approx(expected)
    assert model.feature_names_in_.tolist() == ["a", "b", "noise"]


def test_output_takes_name_of_single_column_target():
    with pytest.warns(DataConversionWarning):
        model = fw.IntervalTSKRegressor().fit(CLEAN, SIGNAL.to_frame("answer"))
    assert model.system_.output.name == "answer"


@pytest.mark.filterwarnings("error::UserWarning", "ignore::fuzzywidgets.UncoveredWarning")
@pytest.mark.parametrize(
    "model", [model for model in LEARNERS if is_classifier(model)], ids=lambda m: type(m).__name__
)
def test_predictions_equal_interval_target(model):
    y = pd.cut(SIGNAL, [-10, -0.5, 0.5, 10])
    model = clone(model).set_params(random_state=0).fit(CLEAN, y)
    assert (model.predict(CLEAN) == y).mean() == model.score(CLEAN, y) > 0.75
    assert model.classes_.tolist() == y.cat.categories.tolist()
    assert model.system_.output.levels == ("(-10.0, -0.5]", "(-0.5, 0.5]", "(0.5, 10.0]")
    assert fw.Workbench(model, CLEAN, y).data.targets["y"].tolist() == y.cat.codes.tolist()


def test_decimal_categories_are_predicted_as_decimals():
    y = pd.Series(np.where(SIGNAL > 0, Decimal("2.5"), Decimal("1.5")), dtype="category")
    assert (fw.GeneticRuleClassifier(random_state=0).fit(CLEAN, y).predict(CLEAN) == y).mean() > 0.8


def test_fit_accepts_five_rows(model):
    X, y = CLEAN[:5], get_target(model)[:5]
    assert model.fit(X, y).score(X, y) > 0.5


def test_fit_predicts_constant_target(model):
    y = np.repeat(get_target(model)[:1], 40)
    assert model.fit(CLEAN[:40], y).predict(CLEAN[40:80]).tolist() == approx(y.tolist(), abs=1e-3)


def test_fit_accepts_singleton_class_or_rescaled_target(model):
    y = get_target(model)
    if is_classifier(model):
        y[0] = "extra"
        assert model.fit(CLEAN, y).score(CLEAN, y) > 0.8
        assert model.predict_proba(CLEAN).shape == (400, 3)
    else:
        predicted = model.fit(CLEAN, y).predict(CLEAN)
        rescaled = model.fit(CLEAN * [1000, 1, 1], y * 1000).predict(CLEAN * [1000, 1, 1])
        assert rescaled / 1000 == approx(predicted, abs=1e-3)


def test_estimator_supports_pipeline_grid_search_and_pickle(model):
    name = type(model).__name__.lower()
    search = GridSearchCV(
        make_pipeline(StandardScaler(), model), {f"{name}__random_state": [0, 1]}, cv=2
    )
    assert compute_test_score(search, CLEAN) > 0.8
    assert (
        pickle.loads(pickle.dumps(search)).predict(CLEAN).tolist() == search.predict(CLEAN).tolist()
    )


def test_pickled_model_contains_no_training_rows(model):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 3)))
    y = X[0] > 0 if is_classifier(model) else X[0]
    stored = pickle.dumps(model.fit(X, y))
    assert sum(value.tobytes() in stored for value in X[1].to_numpy()) < 30


def test_callback_error_restores_previous_model(model):
    X, y = CLEAN[:60], get_target(model)[:60]
    predicted = model.fit(X, y).predict(X)
    with pytest.raises(ZeroDivisionError):
        model.set_params(callback=lambda progress: 1 / 0).fit(X[["a"]], y)
    assert (model.predict(X) == predicted).all() and model.n_features_in_ == 3
