"""What a rule table shows of its outputs: points, intercepts and calibrations."""

from collections.abc import Iterable
from typing import TypedDict

import numpy as np

from ...core.arrays import Array
from ...core.checks import check_choice, check_finite
from ...core.outputs.equations import format_signed_term
from ...core.rules import Consequent, Points
from ...core.system import FuzzySystem
from ...plotting.palette import get_sign_color


class PointsState(TypedDict):
    output: str
    label: str | None  # the class
    caption: str  # empty if all the system's points go to one score
    value: float
    text: str
    color: str
    bar_fraction: float


class CalibrationState(TypedDict):
    output: str
    stale: bool
    rows: list[tuple[str, float, float, float]]  # (class, intercept, max slope, sum slope)


class ScoresState(TypedDict):
    intercepts: list[PointsState]
    points_note: str
    calibrations: list[CalibrationState]


class PointsTable:
    """The `intercepts` of a system, and by rule index the consequents that are points."""

    def __init__(self, system: FuzzySystem) -> None:
        self._system, models = system, system.engine.models.values()
        self.intercepts = [term for model in models for term in model.intercept_terms]
        self.by_rule = [
            [c for c in rule.consequents if isinstance(c, Points)]
            for rule in (system.rules if self.intercepts else ())
        ]
        terms = [term for rule_terms in self.by_rule for term in rule_terms]
        self._max_size = max((abs(term.points) for term in terms), default=0) or 1.0
        self._score_names = list(dict.fromkeys(map(self._get_name, [*self.intercepts, *terms])))

    def _get_name(self, term: Points) -> str:
        return self._system.engine.models[term.variable].format_score_name(term.label)

    def compute_largest_points(self) -> Array:
        """Return each rule's signed points of the largest magnitude."""
        return np.array([max((t.points for t in ts), key=abs, default=0) for ts in self.by_rule])

    def list_weighted_points(self) -> list[list[float]]:
        """Return each rule's points times its weight, which is 0 if the rule is disabled."""
        pairs = zip(self.by_rule, self._system.weights.tolist(), strict=True)
        return [[term.points * weight for term in terms] for terms, weight in pairs]

    def serialize(self, terms: Iterable[Points]) -> list[PointsState]:
        def format_caption(term: Points) -> str:
            if len(self._score_names) == 1:
                return ""
            return self._get_name(term) if len(self._system.outputs) > 1 else str(term.label)

        return [
            PointsState(
                output=term.variable,
                label=None if term.label is None else str(term.label),
                caption=format_caption(term),
                value=term.points,
                text=format_signed_term(term.points),
                color=get_sign_color(term.points),
                bar_fraction=abs(term.points) / self._max_size,
            )
            for term in terms
        ]

    def format_note(self) -> str:
        if not self.intercepts:
            return ""
        score = "each score"
        if len(self._score_names) == 1:
            score = "the " * (self.intercepts[0].label is not None) + self._score_names[0]
        return (
            f"The intercept, plus every rule's points times its firing, gives {score}. "
            "Points are relative to the other rules: read them together."
        )


def build_scores_state(system: FuzzySystem) -> ScoresState:
    table, calibrations = PointsTable(system), []
    for name, output in system.outputs.items():
        if calibration := output.calibration:
            columns = calibration.intercepts, calibration.max_slopes, calibration.sum_slopes
            rows = list(zip(output.sets, *columns, strict=True))
            calibrations.append(CalibrationState(output=name, stale=calibration.stale, rows=rows))
    return {
        "intercepts": table.serialize(table.intercepts),
        "points_note": table.format_note(),
        "calibrations": calibrations,
    }


def replace_points(
    consequents: Iterable[Consequent], output: str, label: str | None, points: float
) -> list[Consequent]:
    """Return `consequents` with new `points` for `output` and the class named `label`."""
    updated = list(consequents)
    terms = {
        str(term.label): (index, term)
        for index, term in enumerate(updated)
        if isinstance(term, Points) and term.variable == output
    }
    index, term = terms[check_choice(str(label), terms, f"score of {output!r}")]
    updated[index] = Points(output, check_finite(points, "The points"), term.label)
    return updated
