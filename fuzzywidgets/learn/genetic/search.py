"""The loop over generations: history, stopping criteria, checkpoints and progress."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from ...core.arrays import Array
from ...core.checks import warn_caller
from ...core.rules import And, Equals, Rule
from ..base import Callback, ParetoSolution, Progress, run_callback
from ..level_pruning import prune_levels
from .calibration import calibrate_system
from .checkpoint import Checkpoint
from .consequents import ConstantCodec, VoteCodec
from .fitness import CONDITIONS, RULES, SCORE, CachedFitnessEvaluator
from .variation import VariationOperators

_HISTORY_KEYS = ("generation", "fitness", "score", "rules", "conditions", "candidates")
_PROGRESS_DELAY_SECONDS = 3


@dataclass
class PopulationEngine(ABC):
    """A backend's selection and survival. `step` is deterministic, given the state and `seed`."""

    evaluator: CachedFitnessEvaluator
    operators: VariationOperators
    size: int
    offspring_count: int
    tournament_size: int

    @abstractmethod
    def initialize(self, genomes: Array, seed: int) -> None: ...

    @abstractmethod
    def step(self, seed: int) -> None: ...

    @abstractmethod
    def get_state(self) -> dict[str, Array]: ...

    @abstractmethod
    def set_state(self, state: Mapping[str, Array]) -> None: ...


@dataclass
class GeneticSearch:
    """One run. Each generation's generator is seeded by `seed` and the generation index."""

    engine: PopulationEngine
    seed: int
    checkpoint: Checkpoint | None
    history: list[dict[str, float]] = field(default_factory=list)
    stall_count: int = 0  # generations since the elite last improved
    _solutions: dict[bytes, ParetoSolution] = field(default_factory=dict)  # by genome

    def run(
        self,
        max_generations: int,
        max_stall_count: int | None,
        deadline: float,
        callback: Callback | None,
        show_progress: bool,
    ) -> None:
        """Evolve until a limit is reached. A KeyboardInterrupt keeps the current elite."""
        if self.checkpoint and (saved := self.checkpoint.load()):
            self._set_state(saved)
        history = self.history
        bar = tqdm(
            desc="Evolving rules",
            total=max_generations,
            initial=len(history),
            delay=_PROGRESS_DELAY_SECONDS,
            leave=False,
            # JupyterLab keeps the red background of stderr after the bar is erased.
            file=sys.stdout if type(sys.stderr).__module__.startswith("ipykernel") else sys.stderr,
            disable=not show_progress,
        )
        try:
            while len(history) < max_generations and self.stall_count < (max_stall_count or np.inf):
                self._run_generation()
                if self.checkpoint:
                    self.checkpoint.save(self._get_state())
                bar.update()
                progress = Progress(
                    len(history),
                    max_generations,
                    dict(history[-1]),
                    lambda: self.decode_solutions(1)[0].system,
                    self.decode_solutions if self.engine.evaluator.objective.is_pareto else list,
                )
                if run_callback(callback, progress) or time.monotonic() > deadline:
                    break
        except KeyboardInterrupt:
            if not history:
                raise
            message = f"Interrupted: keeping the best of {len(history)} generations."
            warn_caller(message, UserWarning)
        finally:
            bar.close()

    def _run_generation(self) -> None:
        evaluator, operators = self.engine.evaluator, self.engine.operators
        generation, previous_metrics = len(self.history), evaluator.elite[1]
        operators.rng = np.random.default_rng([self.seed, generation])
        seed = int(operators.rng.integers(2**63))
        if generation:
            self.engine.step(seed)
        else:
            # Evaluate the initial rules, so that the result is never worse than they are.
            evaluator(evaluator.objective.codec.create_initial_genome()[None])
            self.engine.initialize(operators.create_initial_population(self.engine.size), seed)
        metrics = evaluator.elite[1]
        self.stall_count = self.stall_count + 1 if np.array_equal(previous_metrics, metrics) else 0
        fitness = float(evaluator.objective.compute_fitness(metrics[0]))
        best = metrics[0, [SCORE, RULES, CONDITIONS]].tolist()
        self._append_history([generation + 1, fitness, *best, operators.candidate_count])

    def _append_history(self, row: Sequence[float]) -> None:
        items = zip(_HISTORY_KEYS, row, strict=True)
        self.history.append({k: v if k in ("fitness", "score") else int(v) for k, v in items})

    def decode_solutions(self, limit: int | None = None) -> list[ParetoSolution]:
        """Return the elite as systems, from the fittest to the most compact."""
        genomes, metrics = self.engine.evaluator.elite
        self._solutions = {
            genome.tobytes(): self._solutions.get(genome.tobytes()) or self._decode(genome, row)
            for genome, row in zip(genomes[:limit], metrics[:limit], strict=True)
        }
        return list(self._solutions.values())

    def _decode(self, genome: Array, metrics: Array) -> ParetoSolution:
        objective = self.engine.evaluator.objective
        codec, consequents = objective.codec, objective.codec.consequents
        system, score = codec.decode(genome), float(metrics[SCORE])
        if isinstance(consequents, VoteCodec):
            system = calibrate_system(system, codec.sample)
        elif isinstance(consequents, ConstantCodec) and len(system.alphas) > 1:
            # The core averages outputs over alpha planes; the kernels average firing strengths.
            values = system.evaluate(codec.sample.values)[system.output.name].values
            standardized = (values - consequents.mean) / consequents.scale
            score = objective.compute_scores(standardized[None, codec.sample.rows]).item()
        if not system.rules and system.output.kind == "sugeno":
            mean = Equals(system.output.name, system.output.default)
            system = system.replace(rules=[Rule(And(), mean)])
        return ParetoSolution(
            prune_levels(system), float(objective.compute_fitness(metrics)), score
        )

    def _get_state(self) -> dict[str, Array]:
        return self.engine.get_state() | {
            "elite": self.engine.evaluator.elite[0],
            "metrics": self.engine.evaluator.elite[1],
            "history": np.array([list(row.values()) for row in self.history]),
            "counters": np.array([self.seed, self.stall_count]),
        }

    def _set_state(self, state: dict[str, Array]) -> None:
        self.engine.evaluator.elite = state.pop("elite"), state.pop("metrics")
        for row in state.pop("history").tolist():
            self._append_history(row)
        self.seed, self.stall_count = state.pop("counters").tolist()
        self.engine.set_state(state)
