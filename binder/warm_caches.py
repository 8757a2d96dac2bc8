"""Fill the caches of Numba and Matplotlib."""

import matplotlib.font_manager  # noqa: F401
from sklearn.datasets import load_iris

import fuzzywidgets as fw

X, y = load_iris(return_X_y=True)
for learner in (
    fw.GeneticRuleClassifier(algorithm="nsga2"),
    fw.GeneticRuleRegressor(consequent="crisp"),
    fw.GeneticRuleRegressor(consequent="mamdani"),
):
    learner.set_params(n_generations=2, progress=False).fit(X, y)
