"""`GeneticRuleClassifier` and `GeneticRuleRegressor`."""

from dataclasses import dataclass

from ...core.checks import check_choice, warn_caller
from ...core.outputs.output import Output
from ..base import FuzzyClassifier, FuzzyRegressor
from ..parameters import check_number
from ..sample import TrainingSample
from .base import GeneticEstimator
from .consequents import ConsequentCodec, ConstantCodec, MamdaniCodec, VoteCodec


@dataclass(eq=False, repr=False, kw_only=True)
class GeneticRuleClassifier(FuzzyClassifier, GeneticEstimator):
    """A few readable fuzzy rules, evolved together with their sets.

    The search maximises, on the training rows and after pruning::

        macro F1 - coverage_penalty * (classes without rules / classes)
                 - size_penalty * (conditions / (n_rules * max_conditions))

    On the rows that a learned rule fires on, the odds of its class are at least 1.5 times that
    class's overall odds. One OTHERWISE rule takes the remaining rows. `predict` returns the winner
    of the vote, and `predict_proba` applies the system's `Calibration` to the votes.

    Parameters
    ----------
    n_rules : int, optional
        Upper bound on the rule count, OTHERWISE included. By default 30, or five per class if that
        is more.
    max_conditions : int
        Upper bound on the conditions per rule.
    aggregation : {"sum", "max"}
        Whether a class's score is the sum or the maximum of its rules' weighted firing strengths.
    algorithm : {"ga", "nsga2"}
        NSGA-II makes size a second objective, and stores the trade-off in `pareto_front_`.
    backend : {"pymoo", "evox"}
        The library that runs the population.
    device : str
        Where EvoX searches: "cpu" for the Numba kernels, or a torch device such as "cuda". "auto"
        is CUDA if there is one.
    size_penalty, coverage_penalty : float
        See above.
    n_sets : int or mapping of str to int, optional
        The set count of every numeric column, or of the named ones; at most one per distinct value.
        By default 3; 5 for many rows in few columns; up to 7 if those must separate many classes.
    partitions : variables, optional
        Variables of any shape and type to use unchanged. Other columns get learned sets.
    evolve_partitions : bool
        If False, sets keep their initial parameters: at quantiles, or as in `initial_rules`.
    uncertainty : float
        Above 0, learned sets are interval type-2, and this fraction of each slope is uncertain.
        The height of each lower bound evolves too.
    negation : bool
        Whether conditions may be negated ("IS NOT"). The search prefers plain conditions.
    conjunction : {"product", "min"}
        The t-norm. That of `initial_rules` or `candidate_rules` overrides it.
    n_generations, population_size, tournament_size : int
        Each generation creates `population_size` offspring, twice as many under NSGA-II, and runs
        a local search on each. By default that is 4, or 8 on a torch device.
    patience : int, optional
        Stop after this many generations without improvement.
    max_time : float, optional
        Stop after the generation in which this many seconds have passed.
    loss : callable, optional
        ``loss(y_true, y_pred, sample_weight=...)``. ``1 - loss`` replaces the score.
    initial_rules : FuzzySystem, optional
        A system to start from.
    locks : Locks, optional
        Sets and rules of `initial_rules` that are returned unchanged.
    candidate_rules : FuzzySystem, optional
        Search for the best subset of its rules, instead of for new ones.
    checkpoint : path, optional
        A file that is written after each generation. If it exists, the search resumes from it.
    callback : callable, optional
        Receives a `Progress` after each generation, and returns True to stop.
    progress : bool
        Whether a fit that takes over three seconds shows a progress bar.
    n_threads : int, optional
        By default every core, or one inside a joblib worker. It never changes the result.
    random_state : int, optional

    Attributes
    ----------
    system_ : FuzzySystem
    fitness_ : float
    history_ : dict of lists
        For each generation, the best system's fitness, score, rules and conditions, and the number
        of candidates that the local search evaluated.
    pareto_front_ : list of ParetoSolution
        With NSGA-II, from the system with the best value of the formula above to the most compact.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = GeneticRuleClassifier(random_state=0).fit(X, y)
    >>> model.score(X, y) > 0.95
    True
    """

    aggregation: str = "sum"

    def _create_consequent_codec(
        self, output: Output, sample: TrainingSample, given: Output | None
    ) -> ConsequentCodec:
        if self.n_rules and (count := len(output.levels)) > self.n_rules:
            warn_caller(
                f"y has {count} classes but n_rules={self.n_rules}, so at least "
                f"{count - self.n_rules} of them can never be predicted: raise n_rules.",
                UserWarning,
            )
        aggregation = given.aggregation if given and given.kind == "vote" else self.aggregation
        return VoteCodec(output, sample, aggregation)


@dataclass(eq=False, repr=False, kw_only=True)
class GeneticRuleRegressor(FuzzyRegressor, GeneticEstimator):
    """A few readable fuzzy rules that predict a number, evolved together with their sets.

    The search maximises training R2, minus `coverage_penalty` times the fraction of uncovered
    rows, minus the size penalty. All other parameters, and the attributes, are those of
    `GeneticRuleClassifier`. A learned constant lies within the range of the target, and the firing
    strengths of a learned rule sum to at least 12 rows, or to a tenth of all if that is less.

    Parameters
    ----------
    consequent : {"crisp", "mamdani"}
        Whether consequents are constants, solved by least squares, or named output sets.
    n_output_sets : int
        The set count of a Mamdani output.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman2
    >>> X, y = make_friedman2(300, random_state=0)
    >>> GeneticRuleRegressor(random_state=0).fit(X, y).score(X, y) > 0.95
    True
    """

    consequent: str = "crisp"
    n_output_sets: int = 7

    def _create_consequent_codec(
        self, output: Output, sample: TrainingSample, given: Output | None
    ) -> ConsequentCodec:
        if check_choice(self.consequent, ("crisp", "mamdani"), "consequent") == "crisp":
            return ConstantCodec(output, sample, given)
        check_number("n_output_sets", self.n_output_sets, 2, 101, integer=True)
        return MamdaniCodec(output, sample, given, self.n_output_sets)
