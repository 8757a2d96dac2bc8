"""The pymoo engine: its GA or NSGA-II, with the crossover and mutation of `variation`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.crossover import Crossover
from pymoo.core.mutation import Mutation
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.operators.selection.tournament import TournamentSelection

from ....core.arrays import Array
from ..fitness import CachedFitnessEvaluator
from ..search import PopulationEngine
from ..variation import VariationOperators


class _PymooProblem(Problem):
    def __init__(self, evaluator: CachedFitnessEvaluator) -> None:
        objective, self.evaluator = evaluator.objective, evaluator
        super().__init__(n_var=objective.codec.length, n_obj=1 + objective.is_pareto)

    def _evaluate(self, X: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = self.evaluator(X)


class _Crossover(Crossover):
    def __init__(self, operators: VariationOperators) -> None:
        super().__init__(n_parents=2, n_offsprings=1, prob=1.0)
        self.operators = operators

    def _do(self, problem: Problem, X: Array, *args: Any, **kwargs: Any) -> Array:
        return self.operators.cross_genomes(*X)[None]


class _Mutation(Mutation):
    def __init__(self, operators: VariationOperators) -> None:
        super().__init__()
        self.operators = operators

    def _do(self, problem: Problem, X: Array, *args: Any, **kwargs: Any) -> Array:
        return self.operators.mutate_genomes(X)


def _select_by_rank(population: Population, entrants: Array, **kwargs: Any) -> Array:
    """Return each tournament's winner: the lowest rank, then the largest crowding distance."""
    keys = np.array([(member.get("rank"), -(member.get("crowding") or 0)) for member in population])
    ranks = np.lexsort(keys.T[::-1]).argsort()
    return np.take_along_axis(entrants, ranks[entrants].argmin(axis=1)[:, None], axis=1)


def _select_by_cost(population: Population, entrants: Array, **kwargs: Any) -> Array:
    costs = population.get("F")[:, 0]
    return np.take_along_axis(entrants, costs[entrants].argmin(axis=1)[:, None], axis=1)


@dataclass
class PymooEngine(PopulationEngine):
    def __post_init__(self) -> None:
        objective = self.evaluator.objective
        self._keys = ("X", "F", "rank", "crowding") if objective.is_pareto else ("X", "F")
        select_winners = _select_by_rank if objective.is_pareto else _select_by_cost
        self._algorithm = (NSGA2 if objective.is_pareto else GA)(
            pop_size=self.size,
            n_offsprings=self.offspring_count,
            selection=TournamentSelection(select_winners, self.tournament_size),
            crossover=_Crossover(self.operators),
            mutation=_Mutation(self.operators),
            eliminate_duplicates=False,
            output=None,
        )
        self._algorithm.setup(_PymooProblem(self.evaluator), termination=NoTermination())

    def initialize(self, genomes: Array, seed: int) -> None:
        self._algorithm.initialization.sampling = Population.new(X=genomes)
        self.step(seed)

    def step(self, seed: int) -> None:
        self._algorithm.random_state = np.random.default_rng(seed)
        self._algorithm.next()

    def get_state(self) -> dict[str, Array]:
        return {key: self._algorithm.pop.get(key) for key in self._keys}

    def set_state(self, state: Mapping[str, Array]) -> None:
        self._algorithm.pop = Population.new(**state)
        self._algorithm.n_iter, self._algorithm.is_initialized = 1, True
