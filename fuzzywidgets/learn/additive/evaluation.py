"""Training scores and importances of the models of a fit."""

from functools import cached_property

import numpy as np
from scipy.special import entr

from ...core.arrays import Array
from .conditions import Antecedent, find_columns
from .observations import Observations, create_objective
from .search import RuleModel
from .table import TrainingTable


class ModelEvaluator:
    """Evaluates models that consist of any of `antecedents`, on the rows of `table`."""

    def __init__(
        self, table: TrainingTable, sample: Observations, antecedents: list[Antecedent]
    ) -> None:
        self._sample, self._column_count = sample, len(table.specs)
        self._indices = {antecedent: index for index, antecedent in enumerate(antecedents)}
        self._firing = table.compute_firing(antecedents)
        self._objective, self._scale = create_objective(sample, np.zeros((1, 1)))
        self._shares = sample.weights / sample.weights.sum()

    def compute_scores(self, model: RuleModel) -> tuple[float, float]:
        """Return the share of a constant's deviance that `model` removes, and macro F1 or R2."""
        points = np.zeros((len(model.points), len(self._indices)))
        points[:, self._find_indices(model)] = model.points
        points[:, self._indices[()]] -= self._scale.center
        scores = (points / self._scale.scale).astype(np.float32) @ self._firing
        deviance = float(self._objective.evaluate(scores).deviance / self._objective.weights.sum())
        _, target, class_count, _, _ = self._sample
        if not class_count:
            return 1 - deviance, 1 - deviance
        priors = np.bincount(target, self._shares, class_count)
        null_deviance = 2 * entr(priors).sum() if np.count_nonzero(priors) > 1 else np.inf
        predicted = (scores[0] > 0).astype(np.intp) if class_count == 2 else scores.argmax(axis=0)
        true_positives = np.bincount(target, self._shares * (predicted == target), class_count)
        totals = priors + np.bincount(predicted, self._shares, class_count)
        macro_f1 = np.mean(2 * true_positives[totals > 0] / totals[totals > 0])
        return float(1 - deviance / null_deviance), float(macro_f1)

    def compute_importances(self, model: RuleModel) -> Array:
        """Return each column's share of the variation of the scores; all 0 if there are no rules.

        A column gets the standard deviation of the sum of its rules, each of which is divided
        equally among the columns that it tests.
        """
        indices = self._find_indices(model)
        shares = np.zeros((self._column_count, len(indices)))
        for index, antecedent in enumerate(model.antecedents):
            if columns := list(find_columns(antecedent)):
                shares[columns, index] = 1 / len(columns)
        points = model.points - model.points.mean(axis=0) * (len(model.points) > 1)
        points = points / self._scale.scale
        covariance = self._covariance[np.ix_(indices, indices)] * (points.T @ points)
        deviations = np.sqrt(np.maximum((shares @ covariance * shares).sum(axis=1), 0.0))
        return deviations / (deviations.sum() or 1.0)

    def sort_rules(self, model: RuleModel) -> RuleModel:
        """Return `model` with its rules in descending order of the variance that they add."""
        variances = self._covariance.diagonal()[self._find_indices(model)]
        sizes = variances * ((model.points / self._scale.scale) ** 2).sum(axis=0)
        order = [0, *(1 + np.argsort(-sizes[1:], kind="stable"))]
        return RuleModel([model.antecedents[index] for index in order], model.points[:, order])

    @cached_property
    def _covariance(self) -> Array:
        return np.atleast_2d(np.cov(self._firing, aweights=self._shares, bias=True))

    def _find_indices(self, model: RuleModel) -> list[int]:
        return [self._indices[antecedent] for antecedent in model.antecedents]
