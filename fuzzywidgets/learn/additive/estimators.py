"""`AdditiveRuleClassifier` and `AdditiveRuleRegressor`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ...core.arrays import Array
from ...core.locks import Locks
from ...core.system import FuzzySystem
from ...core.threads import limit_blas_threads
from ..base import (
    Callback,
    FuzzyClassifier,
    FuzzyEstimator,
    FuzzyRegressor,
    ParetoSolution,
    Progress,
    draw_seed,
    rollback_on_error,
    run_callback,
)
from ..parameters import check_index, check_number, check_optional_types
from .conditions import count_conditions
from .evaluation import ModelEvaluator
from .given_rules import GivenRules
from .monotonicity import read_directions
from .observations import read_observations
from .search import MAX_STEPS, RuleModel
from .system_builder import SystemBuilder
from .training import AdditiveTrainer
from .warm_start import create_column_specs, create_output, create_start_system

_OPTIONAL_TYPES: dict[str, Any] = {
    "initial_rules": FuzzySystem,
    "locks": Locks,
    "callback": Callable,
}


@dataclass(eq=False, repr=False)
class AdditiveEstimator(FuzzyEstimator):
    """The parameters and the `fit` that the classifier and the regressor share."""

    max_total_conditions: int = 100
    max_conditions: int = 3
    _: KW_ONLY
    monotonic_cst: Mapping[str, int] | Sequence[int] | None = None
    initial_rules: FuzzySystem | None = None
    locks: Locks | None = None
    callback: Callback | None = None
    random_state: Any = None
    _read_training_data: ClassVar[Callable[..., Any]]

    @rollback_on_error
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Search for rules, and fit their points.

        Parameters
        ----------
        X : data frame or array
            Numeric and categorical columns, with or without missing values.
        y : array
        sample_weight : array, optional
            Integers with a median of up to 10, or the counts of a contingency table, are
            equivalent to repeated rows. Of other weights, only the ratios matter.
        """
        self._check_parameters()
        inputs, output, target = self._read_training_data(X, y)
        used_columns = np.isin(inputs.table_columns, inputs.schema.names)  # all but identifiers
        locks = self.locks or Locks()
        class_weight = getattr(self, "class_weight", None)
        observations = read_observations(
            inputs.values, target, output.levels, sample_weight, class_weight
        )
        output = create_output(output, observations)
        inputs, start = create_start_system(inputs, output, self.initial_rules, locks)
        directions = read_directions(self.monotonic_cst, start, start.output, inputs.table_columns)
        start = start.with_variable(start.output.with_directions(directions))
        rng = np.random.default_rng(draw_seed(self.random_state))
        with limit_blas_threads():
            given = GivenRules(start, start.output, inputs.values, locks.rules, directions)
            specs = create_column_specs(start, directions)
            trainer = AdditiveTrainer(inputs.values, specs, observations, given, rng)

            def create_builder(model: RuleModel) -> SystemBuilder:
                return SystemBuilder(start, given, locks, trainer.table, model.antecedents)

            self._run_search(trainer, self._count_free_conditions(given), create_builder)
            path = trainer.compute_path()
            evaluator = ModelEvaluator(trainer.table, trainer.sample, path[0].antecedents)
            builder = create_builder(evaluator.sort_rules(path[0]))
            self.pareto_front_ = [
                ParetoSolution(builder.build_system(model), *evaluator.compute_scores(model))
                for model in path
            ]
            self._front_importances = np.zeros((len(path), self.n_features_in_))
            self._front_importances[:, used_columns] = list(
                map(evaluator.compute_importances, path)
            )
        return self.select_pareto_solution(0)

    def select_pareto_solution(self, index: int) -> Self:
        """Set `system_`, `fitness_` and `feature_importances_` from ``pareto_front_[index]``."""
        if not hasattr(self, "pareto_front_"):
            self._get_fitted_system()  # raises NotFittedError
        check_index(index, len(self.pareto_front_))
        solution = self.pareto_front_[index]
        self.system_, self.fitness_ = solution.system, solution.fitness
        self.feature_importances_: Array = self._front_importances[index]
        return self

    def _run_search(
        self,
        trainer: AdditiveTrainer,
        free_count: int,
        create_builder: Callable[[RuleModel], SystemBuilder],
    ) -> None:
        """Run the search until it ends or `callback` stops it, and record `history_`."""
        self.history_: dict[str, list[float]] = {}
        for step, model in enumerate(trainer.run_search(self.max_conditions, free_count), 1):
            evaluator = ModelEvaluator(trainer.table, trainer.sample, model.antecedents)
            fitness, score = evaluator.compute_scores(model)
            metrics = {
                "step": step,
                "fitness": fitness,
                "score": score,
                "rules": len(model.antecedents) - 1,
                "conditions": sum(map(count_conditions, model.antecedents)),
            }
            for name, value in metrics.items():
                self.history_.setdefault(name, []).append(value)

            def build_system(model: RuleModel = model) -> FuzzySystem:
                return create_builder(model).build_system(model)

            if run_callback(self.callback, Progress(step, MAX_STEPS, metrics, build_system)):
                return

    def _count_free_conditions(self, given: GivenRules) -> int:
        locked_count = sum(map(count_conditions, given.get_locked_model().antecedents))
        if locked_count > self.max_total_conditions:
            raise ValueError(
                f"The locked and disabled rules have {locked_count} conditions; "
                f"max_total_conditions is {self.max_total_conditions}."
            )
        return self.max_total_conditions - locked_count

    def _check_parameters(self) -> None:
        check_number("max_total_conditions", self.max_total_conditions, 1, integer=True)
        check_number("max_conditions", self.max_conditions, 1, 11, integer=True)
        check_optional_types(self, _OPTIONAL_TYPES)


@dataclass(eq=False, repr=False, kw_only=True)
class AdditiveRuleClassifier(FuzzyClassifier, AdditiveEstimator):
    """A scorecard of fuzzy rules: an intercept, plus each rule's firing strength times its points.

    With two classes the score is the log-odds of the second. With more, each class has a score,
    and softmax gives the probabilities. Rules are added while they remove more log loss than chance
    would, so the model's size adapts to the data.

    Parameters
    ----------
    max_total_conditions : int
        An upper bound on ``system_.n_conditions``, in which each level of a group counts.
    max_conditions : int
        An upper bound on the columns in one rule. With 1, the model has no interactions.
    monotonic_cst : dict or sequence of int, optional
        For each column, 1 if the score must never fall as the column rises, -1 if it must never
        rise, or 0. It requires at most two classes, and columns that are numeric or ordered.
        The system stores the constraints. The default is those of `initial_rules`.
    class_weight : "balanced" or dict, optional
        Multiplies the weights of each class's rows, and so shifts the probabilities.
    initial_rules : FuzzySystem, optional
        Rules to start from. Their points are refitted, and those that do not help are removed.
    locks : Locks, optional
        Sets and rules of `initial_rules` that are returned unchanged.
    callback : callable, optional
        Receives a `Progress` after each step, and returns True to stop.
    random_state : int, optional
        Seeds the sample on which the rules of a large table are chosen.

    Attributes
    ----------
    system_ : FuzzySystem
    fitness_ : float
        The share of a constant prediction's training loss that the system removes.
    pareto_front_ : list of ParetoSolution
        From the selected system down to one rule, each with its own points.
    feature_importances_ : array
        Each column's share of the variation of the score.
    history_ : dict of lists
        For each step: the fitness, the score (macro F1 or R2), and the rule and condition counts.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = AdditiveRuleClassifier(max_total_conditions=10).fit(X, y)
    >>> model.score(X, y) > 0.95
    True
    """

    class_weight: str | Mapping[Any, float] | None = None


@dataclass(eq=False, repr=False)
class AdditiveRuleRegressor(FuzzyRegressor, AdditiveEstimator):
    """A number as an intercept, plus each fuzzy rule's firing strength times its points.

    Predictions are clipped to the range of the training target. The parameters, except for
    `class_weight`, and the attributes are those of `AdditiveRuleClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(500, random_state=0)
    >>> AdditiveRuleRegressor().fit(X, y).score(X, y) > 0.95
    True
    """
