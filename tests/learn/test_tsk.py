"""The TSK estimators and their torch module follow the formulas of Cui, Wu and Xu."""

import pickle
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import torch
from pytest import approx
from scipy.special import expit, softmax
from sklearn.datasets import load_diabetes, load_wine, make_classification, make_friedman1
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import KFold, cross_val_score
from torch.nn.functional import cross_entropy, mse_loss, one_hot

import fuzzywidgets as fw
from fuzzywidgets.core.array_access import get_arrays
from fuzzywidgets.core.outputs.sugeno import LOG_FIRING_FLOOR
from fuzzywidgets.learn.sugeno.gaussian_firing import expand_features
from fuzzywidgets.learn.tsk import TSKModule
from fuzzywidgets.learn.tsk.loss import TSKLoss
from fuzzywidgets.studies.data import make_latent_factor_split
from tests.learn.reference_formulas import compute_log_firing, compute_rule_outputs

WINE, WINE_CLASSES = load_wine(return_X_y=True)
X, y = make_friedman1(200, 5, random_state=0)
SHARE_FORMULAS = {
    "plain": lambda Z, inputs: softmax(Z / 2, axis=1),
    "htsk": lambda Z, inputs: softmax(Z / inputs / 2, axis=1),
    "log": lambda Z, inputs: (w := 1 / np.maximum(-Z, LOG_FIRING_FLOOR)) / w.sum(1, keepdims=True),
}
parametrize_variants = pytest.mark.parametrize(
    ("normalization", "floor"), [(name, floor) for name in SHARE_FORMULAS for floor in (0, 0.05)]
)


def create_random_module(outputs, normalization, floor):
    torch.manual_seed(0)
    module = TSKModule(torch.randn(4, 3), torch.rand(4, 3) + 0.5, outputs, normalization, 2, floor)
    torch.nn.init.normal_(module.coefficients)
    return module


@parametrize_variants
def test_predict_proba_matches_formula(normalization, floor):
    options = {
        "normalization": normalization,
        "temperature": 2,
        "floor": floor,
        "clamp": False,
        "validation_fraction": 0,
    }
    model = fw.TSKClassifier(3, 3, random_state=0, **options).fit(WINE, WINE_CLASSES)
    center = [variable.sets["cluster1"].center for variable in model.system_.inputs.values()]
    rows = np.vstack([WINE[::9], center, WINE[0] * 30])
    shares = SHARE_FORMULAS[normalization](compute_log_firing(model.system_, rows), WINE.shape[1])
    scores = (shares[..., None] * compute_rule_outputs(model.system_, rows)).sum(1)
    assert model.predict_proba(rows) == approx(softmax(scores, axis=1), abs=1e-7)


@parametrize_variants
def test_module_matches_core_inference(normalization, floor):
    module = create_random_module(1, normalization, floor)
    rows = torch.cat([torch.randn(30, 3), module.centers.detach()])
    system = module.to_system([fw.Variable(name, (-3, 3)) for name in "abc"], fw.Variable("y"))
    assert module(rows).detach()[:, 0].numpy() == approx(system.predict(rows.numpy()), abs=1e-4)


def test_module_results_are_contiguous():
    module, rows = create_random_module(2, "log", 0), torch.randn(5, 3)
    assert (module(rows).view(-1).shape, module.shares(rows).view(-1).shape) == ((10,), (20,))


@parametrize_variants
@pytest.mark.parametrize("outputs", [1, 3])
def test_analytic_gradient_matches_autograd(normalization, floor, outputs):
    module = create_random_module(outputs, normalization, floor).double()
    mask, log_weights = torch.rand(4, 3).round().double(), -torch.rand(4, 1).double()
    network = replace(module._build_network(), condition_mask=mask, log_weights=log_weights)
    features = expand_features(torch, torch.randn(16, 3).double())
    if is_classifier := outputs > 1:
        targets = one_hot(torch.arange(16) % 3).double()
    else:
        targets = torch.randn(16, 1).double()
    weights, outputs_by_row = (
        torch.linspace(0.5, 1.5, 16).double(),
        network.compute_outputs(features).T,
    )
    losses = (cross_entropy if is_classifier else mse_loss)(
        outputs_by_row, targets, reduction="none"
    )
    error = (losses.ravel() * weights).mean()
    (error + 0.7 * ((network.compute_shares(features).mean(1) - 0.2) ** 2).sum()).backward()
    loss = TSKLoss(is_classifier, 0.7, 0.2)
    with torch.no_grad():
        predictions, gradients = loss.compute_gradients(network, features, targets.T, weights)
    torch.testing.assert_close(gradients, [p.grad for p in module.parameters()])
    assert loss.compute_metric(torch, predictions, targets.T, weights) == approx(
        error.item() ** (1 if is_classifier else 0.5)
    )


def test_training_matches_torch_adamw_with_consequent_decay():
    Z, target = (X - X.mean(0)) / X.std(0), (X[:, 0] > np.median(X[:, 0])).astype(int)
    sets = Z[:3], np.ones((3, 5))
    options = {"learning_rate": 0.01, "weight_decay": 2, "shuffle": False, "validation_fraction": 0}
    model = fw.LogTSKClassifier(3, 3, 50, initial_sets=sets, **options).fit(Z, target)
    module = TSKModule(*sets, 2, "log")
    groups = [
        {"params": [module.centers, module.log_sigmas], "weight_decay": 0},
        {"params": [module.coefficients], "weight_decay": 2},
    ]
    optimizer, rows = torch.optim.AdamW(groups, 0.01), torch.tensor(Z).float()
    for batch in 3 * torch.arange(200).split(50):
        optimizer.zero_grad()
        cross_entropy(module(rows[batch]), torch.tensor(target)[batch]).backward()
        optimizer.step()
    assert model.predict_proba(Z) == approx(module(rows).softmax(1).detach().numpy(), abs=1e-3)


def test_fit_allocates_no_rows_by_rules_by_inputs_array():
    rows = np.random.default_rng(0).normal(size=(200, 100))
    model = fw.LogTSKClassifier(60, 1, 200, validation_fraction=0).fit(rows, rows[:, 0] > 0)
    tracemalloc.start()
    model.fit(rows, rows[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * 60 * 100 * 4  # the size of one such float32 array


def test_fit_restores_best_epoch_and_patience_stops_fit():
    model = fw.TSKRegressor(epochs=300, patience=3, clamp=False, random_state=0)
    errors = model.fit(X[:100], y[:100], X[100:], y[100:]).history_["validation_rmse"]
    assert len(errors) == np.argmin(errors) + 1 + 3
    assert np.sqrt(np.mean((model.predict(X[100:]) - y[100:]) ** 2)) == approx(min(errors), 1e-4)


def test_validation_labels_must_be_subset_of_classes():
    labels = np.array(["a", "b", "c"])[WINE_CLASSES]
    initial = fw.LogTSKClassifier(epochs=0, validation_fraction=0).fit(WINE, labels).system_
    model = fw.LogTSKClassifier(epochs=5, initial_rules=initial)
    model.fit(WINE, labels, WINE[-20:], labels[-20:])
    loss = -np.log(model.predict_proba(WINE[-20:])[:, 2]).mean()
    assert min(model.history_["validation_loss"]) == approx(loss, rel=1e-3)
    with pytest.raises(ValueError, match="not classes of 'y_val': 'd'"):
        model.fit(WINE, labels, WINE[:2], ["a", "d"])


def test_uniform_regularization_equalizes_shares():
    def compute_share_deviation(weight):
        options = {"normalization": "plain", "ur_weight": weight, "validation_fraction": 0}
        system = fw.TSKRegressor(epochs=20, random_state=0, **options).fit(X, y).system_
        return softmax(compute_log_firing(system, X), axis=1).mean(0).std()

    assert compute_share_deviation(20) < compute_share_deviation(0) / 3


def test_initial_sets_are_in_original_units():
    sets = WINE[[0, 70]], WINE[[1, 71]] / 5
    model = fw.TSKClassifier(epochs=0, initial_sets=sets, sigma_scale=2).fit(WINE, WINE_CLASSES)
    assert get_arrays(model.system_).centers == approx(sets[0])
    assert get_arrays(model.system_).sigmas == approx(2 * sets[1])


@pytest.mark.parametrize("learner", [fw.LogTSKRegressor, fw.TSKRegressor])
def test_defaults_match_linear_regression_on_raw_diabetes(learner):
    data, folds = (
        load_diabetes(return_X_y=True, scaled=False),
        KFold(5, shuffle=True, random_state=0),
    )
    models = learner(random_state=0), LinearRegression()
    tsk_score, linear_score = (cross_val_score(model, *data, cv=folds).mean() for model in models)
    assert tsk_score > linear_score - 0.03


@pytest.mark.parametrize("learner", [fw.LogTSKClassifier, fw.TSKClassifier])
@pytest.mark.parametrize("seed", range(3))
def test_defaults_rank_rare_class_with_weak_signal(learner, seed):
    rng = np.random.default_rng(seed)
    X = rng.poisson(np.geomspace(3, 0.005, 80), (6000, 80))
    y = rng.random(6000) < expit(0.25 * X[:, :4].sum(axis=1) - 5.8)
    proba = learner(random_state=seed).fit(X[:3000], y[:3000]).predict_proba(X[3000:])[:, 1]
    assert roc_auc_score(y[3000:], proba) > 0.62
    assert log_loss(y[3000:], proba) < log_loss(y[3000:], np.full(3000, y[:3000].mean()))


@pytest.mark.parametrize("learner", [fw.LogTSKClassifier, fw.TSKClassifier])
@pytest.mark.parametrize("row_count", [60, 150])
def test_default_probabilities_beat_logistic_regression_on_small_dataset(learner, row_count):
    def compute_mean_loss(model):
        losses = []
        for seed in range(5):
            X, y = make_classification(row_count + 1000, 25, flip_y=0.2, random_state=seed)
            model.fit(X[:row_count], y[:row_count])
            losses.append(log_loss(y[row_count:], model.predict_proba(X[row_count:])))
        return np.mean(losses)

    reference_loss = compute_mean_loss(LogisticRegression())
    assert compute_mean_loss(learner(random_state=0)) < min(reference_loss, 0.6)


def test_defaults_fit_nonlinear_target():
    X, y = make_friedman1(1000, noise=0.5, random_state=2)
    assert fw.LogTSKRegressor(random_state=0).fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.93


def test_model_with_2000_inputs_fits_and_has_short_explanation():
    X_train, X_test, y_train, y_test = make_latent_factor_split(2000, 400, seed=0)
    model = fw.LogTSKClassifier(epochs=15, random_state=0).fit(X_train, y_train)
    assert model.score(X_test, y_test) > 0.7
    assert np.isfinite(model.predict_proba(X_test * 1e6)).all()
    explanation = model.explain(X_test[0])
    assert explanation.prediction == model.predict(X_test[:1])[0]
    assert len(str(explanation)) < 5000


def test_only_module_and_torch_devices_require_torch(tmp_path):
    model = fw.LogTSKRegressor(epochs=2, device="cpu:0").fit(X, y)
    (tmp_path / "model").write_bytes(pickle.dumps((model, X, y, model.predict(X))))
    script = """
import pickle, sys
class NoTorch:
    def find_spec(self, name, *rest):
        if name == "torch":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, NoTorch())
import fuzzywidgets as fw
model, X, y, predicted = pickle.load(open(sys.argv[1], "rb"))
assert abs(model.predict(X) - predicted).max() < 1e-9
fw.ANFISRegressor(epochs=1).fit(X, y), fw.IntervalTSKRegressor().fit(X, y)
fw.studies.rule_weights(5)
fw.TSKRegressor(epochs=1).fit(X, y)
fw.TSKRegressor(50, 1, 200, validation_fraction=0).fit(X.repeat(100, axis=1), y)  # probes CUDA
try:
    model.fit(X, y)
except ImportError as error:
    print(error)
from fuzzywidgets.learn.tsk import TSKModule
"""
    command = [sys.executable, "-c", script, tmp_path / "model"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "torch extra" in result.stdout
    assert "torch extra" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "parameters",
    [
        {"normalization": "soft"},
        {"floor": 1},
        {"batch_size": 0},
        {"device": "abacus"},
        {"initial_sets": ([[0]], [[1]])},
        {"learning_rate": 1e6},
    ],
)
def test_fit_names_invalid_parameter(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        fw.TSKRegressor(**parameters).fit(X, y)


needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
parametrize_devices = pytest.mark.parametrize(
    "device", ["cpu:0", pytest.param("cuda", marks=needs_cuda)]
)


@parametrize_devices
@parametrize_variants
def test_torch_training_matches_numpy(normalization, floor, device):
    options = {
        "normalization": normalization,
        "floor": floor,
        "ur_weight": 1,
        "random_state": 0,
        "validation_fraction": 0,
    }
    expected, actual = (
        fw.TSKClassifier(3, 3, device=d, **options).fit(WINE, WINE_CLASSES) for d in ("cpu", device)
    )
    assert actual.predict_proba(WINE) == approx(expected.predict_proba(WINE), abs=1e-2)


@parametrize_devices
def test_torch_training_matches_numpy_with_shared_and_locked_sets(device):
    initial = (
        fw.ANFISRegressor("grid", epochs=0, ridge=1).fit(X, y).system_.update_rule(0, weight=0.5)
    )
    locks = fw.Locks([("x0", "low")], ["R2"])
    expected, actual = (
        fw.TSKRegressor(epochs=3, device=d, initial_rules=initial, locks=locks, random_state=0)
        .fit(X, y)
        .history_
        for d in ("cpu", device)
    )
    assert actual == {name: approx(errors, rel=1e-3) for name, errors in expected.items()}
