"""The parameters and the `fit` that the genetic classifier and regressor share."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np

from ...core.checks import check_choice
from ...core.locks import Locks
from ...core.outputs.output import Output
from ...core.system import FuzzySystem
from ..base import Callback, FuzzyEstimator, ParetoSolution, draw_seed, rollback_on_error
from ..devices import Device, select_device
from ..parameters import check_index, check_number, check_optional_types
from ..sample import ParallelMap, TrainingSample
from ..tuning.locked_operators import restore_locked_operators
from . import tuning
from .backends.numba_search import (
    NumbaLocalSearch,
    count_usable_threads,
    create_numba_predictor,
)
from .checkpoint import Checkpoint
from .configuration import build_genome_codec
from .consequents import ConsequentCodec
from .fitness import CachedFitnessEvaluator, LossFunction, Objective
from .genome import KERNEL_T_NORMS, GenomeCodec
from .local_search import LocalSearch
from .search import GeneticSearch, PopulationEngine
from .variation import VariationOperators

DEFAULT_MAX_RULES = 30
_DEFAULT_RULES_PER_CLASS = 5
_OPTIONAL_TYPES: dict[str, Any] = {
    "initial_rules": FuzzySystem,
    "candidate_rules": FuzzySystem,
    "locks": Locks,
    "loss": Callable,
    "callback": Callable,
}
# Parameters that may change when a checkpoint is resumed, or that its other digests cover.
_UNHASHED = {"n_generations", "patience", "max_time", "progress", "n_threads", "checkpoint"}
_UNHASHED |= {"random_state", "partitions", *_OPTIONAL_TYPES}


@dataclass(eq=False, repr=False)
class GeneticEstimator(FuzzyEstimator):
    """Base class. A subclass reads the target and creates the `ConsequentCodec`."""

    n_rules: int | None = None
    max_conditions: int = 4
    _: KW_ONLY
    algorithm: str = "ga"
    backend: str = "pymoo"
    device: Any = "auto"
    size_penalty: float = 0.03
    coverage_penalty: float = 0.05
    n_sets: int | Mapping[str, int] | None = None
    partitions: Any = None
    evolve_partitions: bool = True
    uncertainty: float = 0.0
    negation: bool = True
    conjunction: str = "product"
    n_generations: int = 10
    population_size: int | None = None
    tournament_size: int = 3
    patience: int | None = None
    max_time: float | None = None
    loss: LossFunction | None = None
    initial_rules: FuzzySystem | None = None
    locks: Locks | None = None
    candidate_rules: FuzzySystem | None = None
    checkpoint: str | PathLike[str] | None = None
    callback: Callback | None = None
    progress: bool = True
    n_threads: int | None = None
    random_state: Any = None
    _read_training_data: ClassVar[Callable[..., Any]]

    def _create_consequent_codec(
        self, output: Output, sample: TrainingSample, given: Output | None
    ) -> ConsequentCodec:
        raise NotImplementedError

    def _get_max_rules(self) -> int:
        """Return `n_rules`, or its default for the classes of the current fit."""
        class_count = len(getattr(self, "classes_", ()))
        return self.n_rules or max(DEFAULT_MAX_RULES, _DEFAULT_RULES_PER_CLASS * class_count)

    @rollback_on_error
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Search for rules.

        Parameters
        ----------
        X : data frame or array
            Numeric and categorical columns, with or without missing values.
        y : array
        sample_weight : array, optional
            A weight of 2 is equivalent to a repeated row.
        """
        self._check_parameters()
        deadline = time.monotonic() + (np.inf if self.max_time is None else self.max_time)
        inputs, output, target = self._read_training_data(X, y)
        thread_count = self.n_threads or count_usable_threads()
        with ThreadPoolExecutor(thread_count) as executor:
            parallel_map: Any = executor.map if thread_count > 1 else map
            codec = build_genome_codec(self, inputs, output, target, sample_weight, parallel_map)
            search = self._create_search(codec, parallel_map)
            search.run(self.n_generations, self.patience, deadline, self.callback, self.progress)
        solutions = search.decode_solutions()
        if self.initial_rules and self.locks:
            encoded = self._encode_rows(X, solutions[0].system.schema)
            solutions = restore_locked_operators(
                solutions, self.initial_rules, self.locks, encoded, target, sample_weight
            )
        if self.algorithm == "nsga2":
            self.pareto_front_ = solutions
        self.history_ = {name: [row[name] for row in search.history] for name in search.history[0]}
        return self._select_solution(solutions[0])

    def select_pareto_solution(self, index: int) -> Self:
        """Set `system_` and `fitness_` to those of ``pareto_front_[index]``."""
        self._get_fitted_system()
        if not hasattr(self, "pareto_front_"):
            raise ValueError("select_pareto_solution() requires a fit with algorithm='nsga2'.")
        check_index(index, len(self.pareto_front_))
        return self._select_solution(self.pareto_front_[index])

    def _select_solution(self, solution: ParetoSolution) -> Self:
        self.system_, self.fitness_ = solution.system, solution.fitness
        return self

    def _create_search(self, codec: GenomeCodec, parallel_map: ParallelMap) -> GeneticSearch:
        capacity, is_pareto = self._get_max_rules() * self.max_conditions, self.algorithm == "nsga2"
        objective = Objective(
            codec, self.size_penalty, self.coverage_penalty, capacity, is_pareto, self.loss
        )
        engine_type, device = _load_backend(self.backend, self.device)
        if device.xp is np:
            scorer = objective.create_scorer(create_numba_predictor(codec, parallel_map))
            evaluator = CachedFitnessEvaluator(objective, scorer)
            local_search: LocalSearch = NumbaLocalSearch(objective, parallel_map)
        else:
            from .tensors.factory import create_tensor_components

            evaluator, local_search = create_tensor_components(objective, device.name)
        operators = VariationOperators(objective, local_search, device)
        size = offspring_count = self.population_size or local_search.default_population_size
        if is_pareto:
            size *= tuning.PARETO_POPULATION_FACTOR
            offspring_count *= tuning.PARETO_OFFSPRING_FACTOR
        engine = engine_type(evaluator, operators, size, offspring_count, self.tournament_size)
        seed = draw_seed(self.random_state)
        checkpoint = None
        if self.checkpoint is not None:
            settings = {k: v for k, v in self.get_params(deep=False).items() if k not in _UNHASHED}
            settings["device"] = device.xp.__name__
            settings["loss"] = objective.probe_loss()
            settings["seed"] = seed if isinstance(self.random_state, Integral) else None
            checkpoint = Checkpoint(self.checkpoint, codec, settings)
        return GeneticSearch(engine, seed, checkpoint)

    def _check_parameters(self) -> None:
        check_choice(self.algorithm, ("ga", "nsga2"), "algorithm")
        check_choice(self.backend, ("pymoo", "evox"), "backend")
        check_choice(self.conjunction, KERNEL_T_NORMS, "conjunction")
        check_number("n_rules", self.n_rules, 1, 1001, integer=True, optional=True)
        check_number("max_conditions", self.max_conditions, 1, 101, integer=True)
        check_number("n_generations", self.n_generations, 1, integer=True)
        check_number(
            "population_size", self.population_size, 2, 10_001, integer=True, optional=True
        )
        check_number("tournament_size", self.tournament_size, 1, 10_001, integer=True)
        check_number("patience", self.patience, 1, integer=True, optional=True)
        check_number("n_threads", self.n_threads, 1, integer=True, optional=True)
        check_number("size_penalty", self.size_penalty, 0)
        check_number("coverage_penalty", self.coverage_penalty, 0)
        check_number("uncertainty", self.uncertainty, 0, 1)
        check_number("max_time", self.max_time, 0, optional=True)
        for name in ("evolve_partitions", "negation", "progress"):
            if (value := getattr(self, name)) not in (True, False):
                raise TypeError(f"{name} must be True or False; got {value!r}.")
        check_optional_types(self, _OPTIONAL_TYPES)


def _load_backend(name: str, device: Any) -> tuple[type[PopulationEngine], Device]:
    """Import the backend `name`, and return its engine class and the device that it uses."""
    if name == "pymoo":
        from .backends.pymoo import PymooEngine

        if device not in ("auto", "cpu"):
            raise ValueError(f"device={device!r} requires backend='evox'; got backend='pymoo'.")
        return PymooEngine, Device()
    try:
        from .backends.evox import EvoxEngine
    except ModuleNotFoundError as error:
        message = "backend='evox' needs the torch extra: pip install '.[torch]' in your clone."
        raise ModuleNotFoundError(message, name=error.name) from error
    return EvoxEngine, select_device(device)
