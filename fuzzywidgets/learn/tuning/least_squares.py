"""Levenberg-Marquardt steps under linear constraints, with a finite-difference Jacobian."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.engine import Results
from ...core.system import FuzzySystem
from .objectives import DataObjective
from .search import MAX_DIFFERENCE, Trial, adapt_difference, iterate_probes
from .smoothing import conclude_smoothly
from .space import Candidate, ParameterSpace

_MIN_SAMPLE_ROWS, _SAMPLE_ROWS_PER_PARAMETER = 3000, 10
_INITIAL_DAMPING = 1e-2  # relative to the largest curvature
# A step ends after this many trials, or with a trial that lowers the cost by a smaller fraction.
_MAX_TRIALS, _MIN_TRIAL_GAIN = 12, 0.003
_MAX_FAILURES = 3  # of a step's trials, counted from its first success
# (n, gain): a run ends after n consecutive steps that lower the cost by a smaller fraction.
_STALL_LIMITS, _SMOOTH_STALL_LIMITS, _SUBSPACE_STALL_LIMITS = (2, 0.005), (2, 0.02), (1, 0.1)
# In standard deviations of the target. The first is about the effect of rounding.
_TARGET_COST, GOOD_FIT_COST = 1e-4, 0.005
_RESTART_SIGMA, _MIN_RESTART_GAIN = 0.04, 0.02
_ROUND_OFF = 1e-12


class Fit(NamedTuple):
    """A `candidate`, its `cost` on all rows, and its flat `residuals` on the sample."""

    candidate: Candidate
    cost: float
    residuals: Array

    @property
    def point(self) -> Array:
        return self.candidate.point


class LeastSquaresSearch:
    """Minimizes `objective`, with the Jacobian of a sample of its rows.

    With a `sharpness`, outputs that jump are smoothed; see `conclude_smoothly`.
    """

    def __init__(
        self, space: ParameterSpace, objective: DataObjective, sharpness: float | None = None
    ) -> None:
        self._space, self._objective, self._sharpness = space, objective, sharpness
        row_count = max(_MIN_SAMPLE_ROWS, _SAMPLE_ROWS_PER_PARAMETER * len(space.parts))
        self._rows = objective.sample_rows(row_count)
        self._is_effective = np.zeros(len(space.parts), bool)

    def iterate_steps(self, start: Candidate, bases: list[Array]) -> Iterator[Trial]:
        """Yield the steps of one run along each of the `bases` in turn.

        Moving whole sets first avoids most of the local minima in which a distorted shape or a
        weight compensates for a misplaced set.
        """
        current = self._evaluate_candidate(start)
        for basis in bases:
            for fit in self._iterate_run(current, basis):
                current = fit
                yield Trial(fit.candidate, fit.cost)

    def iterate_restarts(self, start: Trial, rng: np.random.Generator) -> Iterator[Trial]:
        """Yield the steps from `start`, then from near the best point while that helps."""
        candidate, best, failure_count = start.candidate, start, 0
        while True:
            previous_cost = best.cost
            for trial in self.iterate_steps(candidate, self._space.bases):
                best = trial if trial.cost < best.cost else best
                yield trial
            failure_count += best.cost >= (1 - _MIN_RESTART_GAIN) * previous_cost
            if failure_count == 2 or best.cost < GOOD_FIT_COST:
                return
            candidate = self._perturb_candidate(best.candidate, rng)

    def _conclude(self, system: FuzzySystem, firing: Array, encoded: Array) -> Results:
        if self._sharpness is None:
            return system.conclude(firing, encoded)
        return conclude_smoothly(system, firing, encoded, self._sharpness)

    def _evaluate(self, system: FuzzySystem, encoded: Array) -> Results:
        if self._sharpness is None:
            return system.evaluate(encoded)
        return self._conclude(system, system.fire(encoded), encoded)

    def _evaluate_candidate(self, candidate: Candidate) -> Fit:
        objective = self._objective
        results = self._evaluate(candidate.system, objective.data.encoded)
        residuals = objective.compute_residuals(results).take(self._rows, 1).ravel()
        return Fit(candidate, objective.compute_cost(results), residuals)

    def _evaluate_point(self, point: Array, base: Candidate) -> Fit:
        """Return the fit at `point`, or `base` with an infinite cost if a set rejects it."""
        try:
            candidate = self._space.build_candidate(point, base)
        except ValueError:
            return Fit(base, math.inf, np.empty(0))
        return self._evaluate_candidate(candidate)

    def _perturb_candidate(self, best: Candidate, rng: np.random.Generator) -> Candidate:
        """Return a random valid neighbour. Parameters that the data do not affect are kept."""
        change = _RESTART_SIGMA * rng.standard_normal(len(best.point)) * self._is_effective
        for fraction in (1, 0.5, 0.25, 0.1):
            point = self._space.constraints.project(best.point + fraction * change)
            if math.isfinite((fit := self._evaluate_point(point, best)).cost):
                return fit.candidate
        return best

    def _extend_shoulders(self, current: Fit) -> Fit:
        """Move each vertical edge to its end of the range, unless that raises the cost.

        The cost is a step function of such an edge, so the steps stop a few rows short.
        """
        for index, end in self._space.edge_ends.items():
            point = current.point.copy()
            point[index] = end
            if point[index] != current.point[index] and self._space.constraints.contains(point):
                fit = self._evaluate_point(point, current.candidate)
                current = fit if fit.cost <= current.cost else current
        return current

    def _iterate_run(self, current: Fit, basis: Array) -> Iterator[Fit]:
        """Yield the steps from `current` along the directions of `basis`."""
        damping, difference, stall_count = _INITIAL_DAMPING, MAX_DIFFERENCE, 0
        max_stalls, min_gain = _SUBSPACE_STALL_LIMITS
        if basis is self._space.bases[-1]:
            max_stalls, min_gain = _SMOOTH_STALL_LIMITS if self._sharpness else _STALL_LIMITS
        while stall_count < max_stalls and current.cost > _TARGET_COST:
            previous, jacobian = current, self._compute_jacobian(current, basis, difference)
            self._is_effective |= basis[jacobian.any(axis=1)].any(axis=0)
            current, damping, last_move = self._take_step(current, basis, jacobian, damping)
            difference = adapt_difference(difference, last_move)
            stall_count = stall_count + 1 if current.cost >= (1 - min_gain) * previous.cost else 0
            if stall_count or current.cost <= _TARGET_COST:
                current = self._extend_shoulders(current)
            yield current

    def _take_step(
        self, current: Fit, basis: Array, jacobian: Array, damping: float
    ) -> tuple[Fit, float, Array]:
        """Return the best fit that `jacobian` leads to, the next damping, and the last move.

        A trial costs as much as one row of the Jacobian. So trials continue while they gain, and
        each corrects the Jacobian along its move by Broyden's update.
        """
        last_move, trial_damping, failure_count = 0 * current.point, damping, 0
        for _ in range(_MAX_TRIALS):
            hessian, gradient = jacobian @ jacobian.T, jacobian @ current.residuals
            hessian += trial_damping * (hessian.diagonal().max() or 1.0) * np.eye(len(basis))
            constraints = self._space.constraints
            point = constraints.minimize_quadratic(hessian, gradient, current.point, basis)
            fit = self._evaluate_point(point, current.candidate)
            if not fit.cost < current.cost:
                trial_damping *= 6
                failure_count += bool(last_move.any())
                if failure_count == _MAX_FAILURES:
                    break
                continue
            previous, current, last_move = current, fit, point - current.point
            trial_damping = damping = max(trial_damping / 8, 1e-10)
            if not _TARGET_COST < current.cost < (1 - _MIN_TRIAL_GAIN) * previous.cost:
                break
            move = basis @ last_move / basis.sum(axis=1)
            error = current.residuals - previous.residuals - move @ jacobian
            jacobian = jacobian + np.outer(move / (move @ move), error)
        return current, damping, last_move

    def _compute_jacobian(self, center: Fit, basis: Array, difference: float) -> Array:
        """Return the (directions, residuals) derivatives of the residuals on the sample."""
        system, encoded = center.candidate.system, self._objective.data.encoded[self._rows]
        firing, clamped = system.fire(encoded), system.engine.clamp_inputs(encoded)
        jacobian = np.zeros((len(basis), len(center.residuals)))
        probes = iterate_probes(self._space, center.candidate, basis, difference)
        for index, part, probe, distance in probes:
            if system.is_chained:  # The firing of a later stage depends on every earlier part.
                results = probe.evaluate(encoded)
            elif part.variable in system.inputs:
                results = self._conclude(system, _fire_rules(probe, clamped), encoded)
            else:
                results = self._conclude(probe, firing, encoded)
            change = (
                self._objective.compute_residuals(results, self._rows).ravel() - center.residuals
            )
            jacobian[index] = np.where(np.abs(change) < _ROUND_OFF, 0, change / distance)
        return jacobian


@np.errstate(all="ignore")
def _fire_rules(system: FuzzySystem, clamped: Array) -> Array:
    """Fire an unchained `system` without building its output models, which cost more."""
    return system.rule_base.compile_antecedents(system.context)(clamped)
