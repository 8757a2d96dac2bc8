"""The EvoX engine: its workflow, tournaments and NSGA-II, with the operators of `variation`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from evox.algorithms import NSGA2
from evox.core import Algorithm, Mutable, Problem
from evox.operators.selection import (
    nd_environmental_selection,
    tournament_selection,
    tournament_selection_multifit,
)
from evox.workflows import StdWorkflow
from torch import Tensor

from ....core.arrays import Array
from ...sugeno.gaussian_firing import NDTensor
from ..fitness import CachedFitnessEvaluator
from ..search import PopulationEngine
from ..tensors.graphs import GLOBAL_GENERATOR_LOCK


class _EvoxProblem(Problem):
    def __init__(self, evaluator: CachedFitnessEvaluator) -> None:
        super().__init__()
        self.evaluator = evaluator

    def evaluate(self, pop: Tensor) -> Tensor:
        return pop.new_tensor(self.evaluator(pop.cpu().numpy()))


class _ElitistGA(Algorithm):
    """An elitist GA, which EvoX lacks: the best of parents and offspring survive."""

    def __init__(self, engine: "EvoxEngine", length: int) -> None:
        super().__init__()
        self.engine = engine
        self.pop = Mutable(torch.zeros(engine.size, length))
        self.fit = Mutable(torch.zeros(engine.size, 1))

    def init_step(self) -> None:
        self.fit = self.evaluate(self.pop)

    def step(self) -> None:
        parents = self.pop[self.engine.select_parents(len(self.pop), [self.fit[:, 0]])]
        offspring = self.engine.mutate_offspring(self.engine.cross_parents(parents))
        costs = torch.cat([self.fit, self.evaluate(offspring)])
        best = costs[:, 0].argsort(stable=True)[: len(self.pop)]
        self.pop, self.fit = torch.cat([self.pop, offspring])[best], costs[best]


@dataclass
class EvoxEngine(PopulationEngine):
    """Keeps the genomes on the device of `operators`. Its methods have EvoX's signatures."""

    def __post_init__(self) -> None:
        objective, device = self.evaluator.objective, torch.device(self.operators.device.name)
        self._device = device
        self._keys = ("pop", "fit", "rank", "dis") if objective.is_pareto else ("pop", "fit")
        if objective.is_pareto:
            bound = torch.full((objective.codec.length,), 1e30, dtype=torch.float32, device=device)
            operators = self.select_parents, self.mutate_offspring, self.cross_parents
            with self._fork_generator(0):
                algorithm = NSGA2(self.size, 2, -bound, bound, *operators, device)
        else:
            algorithm = _ElitistGA(self, objective.codec.length)
        self._workflow = StdWorkflow(algorithm, _EvoxProblem(self.evaluator), device=device)

    @contextmanager
    def _fork_generator(self, seed: int) -> Iterator[None]:
        """Seed the global generator of the device, and restore it afterwards."""
        device, is_cpu = self._device, self._device.type == "cpu"
        with GLOBAL_GENERATOR_LOCK, torch.random.fork_rng([] if is_cpu else [device]):
            module = torch if is_cpu else torch.get_device_module(device)
            state = torch.Generator(device).manual_seed(seed).get_state()
            module.set_rng_state(state, *([] if is_cpu else [device]))
            yield

    def _to_operand(self, genomes: Tensor) -> NDTensor:
        return self.operators.device.xp.asarray(genomes)

    def select_parents(self, _: int, keys: list[Tensor]) -> Tensor:
        parent_count = 2 * self.offspring_count
        with self._fork_generator(self._seed):
            if len(keys) == 1:
                return tournament_selection(parent_count, keys[0], self.tournament_size)
            return tournament_selection_multifit(parent_count, keys, self.tournament_size)

    def cross_parents(self, parents: Tensor) -> Tensor:
        genomes = self._to_operand(parents)
        return torch.as_tensor(self.operators.cross_genomes(genomes[::2], genomes[1::2]))

    def mutate_offspring(self, genomes: Tensor, *bounds: Tensor) -> Tensor:
        return torch.as_tensor(self.operators.mutate_genomes(self._to_operand(genomes)))

    def initialize(self, genomes: NDTensor, seed: int) -> None:
        algorithm = self._workflow.algorithm
        algorithm.pop = torch.as_tensor(genomes)
        self._workflow.init_step()
        if isinstance(algorithm, NSGA2):
            # NSGA2.init_step sorts the ranks but not their genomes.
            ranked = nd_environmental_selection(algorithm.pop, algorithm.fit, len(genomes))
            algorithm.pop, algorithm.fit, algorithm.rank, algorithm.dis = ranked

    def step(self, seed: int) -> None:
        self._seed = seed
        self._workflow.step()

    def get_state(self) -> dict[str, Array]:
        return {key: getattr(self._workflow.algorithm, key).cpu().numpy() for key in self._keys}

    def set_state(self, state: Mapping[str, Array]) -> None:
        for key, array in state.items():
            setattr(self._workflow.algorithm, key, torch.as_tensor(array, device=self._device))
