"""`ReviewSession`: the options of a review, and the sections that follow from them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...analysis import subgroups
from ...analysis.dataset import Dataset
from ...analysis.effects import InputEffects
from ...analysis.evaluation import Evaluation
from ...analysis.inputs import rank_columns
from ...analysis.metrics import Metric
from ...analysis.row_groups import ConfusionMatrix
from ...analysis.scorers import COST, Predictions, Scorer, build_scorers
from ...core.arrays import Array
from ...core.number_format import format_count
from ...core.outputs.output import Output
from ...workbench.tasks import Computation
from ...workbench.workbench import Workbench
from ..rows.plots import build_confusion_state
from . import plots
from .state import (
    ConfusionSection,
    EffectSection,
    PerformanceState,
    ScoreSection,
    SubgroupRow,
    SubgroupSection,
    ThresholdSection,
)

CURRENT = "Current"
FOLD_COUNT = 5
MAX_TRAINING_ROWS = 20_000  # of each baseline


class ReviewSession:
    """Reviews one output of a `workbench`. All but `output` require a workbench with rows.

    `output_name`, `metric_name` and `column_name` are preferences. One that an edit makes invalid
    is replaced by a default.
    """

    def __init__(self, workbench: Workbench) -> None:
        self.workbench = workbench
        self.output_name = self.metric_name = self.column_name = ""
        self.costs: dict[Any, float] = {}  # by class; 1 by default
        self.extra_columns: dict[str, Array] = {}
        self._original: Evaluation | None = None
        self._effects: InputEffects | None = None
        # An edit adds one step, so the others keep their predictions and scores.
        self._predictions: WeakKeyDictionary[Evaluation, dict[tuple[str, int], Predictions]]
        self._predictions = WeakKeyDictionary()
        self._scores: list[tuple[Array, Predictions, dict[Metric, float]]] = []
        # By output name: the rows that were predicted, a note, and each baseline's predictions.
        self._baselines: dict[str, tuple[Dataset, str, dict[str, Predictions]]] = {}

    @property
    def output(self) -> Output:
        outputs, data = self.workbench.system.outputs, self.workbench.data
        default_name = next(iter((data and data.targets) or outputs))
        return outputs.get(self.output_name) or outputs[default_name]

    @property
    def data(self) -> Dataset:
        if self.workbench.data is None:
            raise ValueError("A review requires rows; this workbench has none.")
        return self.workbench.data

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.data.classes.get(self.output.name, ())

    @property
    def target(self) -> Array:
        if self.output.name not in self.data.targets:
            raise ValueError(f"Scores require targets; {self.output.name!r} has none.")
        return self.data.targets[self.output.name]

    # Scores

    @property
    def scorers(self) -> dict[Metric, Scorer]:
        return build_scorers(self.classes, [self.costs.get(label, 1.0) for label in self.classes])

    @property
    def metric(self) -> Metric:
        metrics = list(self.scorers)
        return next((metric for metric in metrics if metric.name == self.metric_name), metrics[0])

    def _find_output_name(self, evaluation: Evaluation) -> str:
        """Return the name of `output` in `evaluation`. A renamed output has the same target."""
        name = self.output.name
        if name in evaluation.system.outputs:
            return name
        column, data = self.data.bindings.get(name, name), evaluation.data
        return next((key for key in data.targets if data.bindings.get(key, key) == column), name)

    def _is_comparable(self, evaluation: Evaluation) -> bool:
        output = evaluation.system.outputs.get(self._find_output_name(evaluation))
        return output is not None and output.levels == self.output.levels

    def _get_predictions(self, evaluation: Evaluation) -> Predictions:
        by_output = self._predictions.setdefault(evaluation, {})
        name = self._find_output_name(evaluation)
        if (key := (name, len(self.classes))) not in by_output:
            by_output[key] = Predictions.from_result(evaluation.results[name], len(self.classes))
        return by_output[key]

    def _collect_predictions(self) -> dict[str, Predictions]:
        """Return the predictions of each distinct step and of each baseline, by column title."""
        workbench = self.workbench
        first, current = workbench.history[workbench.lineage[0]], workbench.evaluation
        if not (self._original and self._original.is_for(first.system, first.bindings)):
            self._original = workbench.evaluate_step(first)
        assert self._original and workbench.previous and current
        steps = {"Original": self._original, "Previous": workbench.previous}
        if workbench.previous.is_for(first.system, first.bindings):
            del steps["Previous"]
        steps = {t: s for t, s in steps.items() if not s.is_for(current.system, self.data.bindings)}
        steps[CURRENT] = current
        predictions = {
            title: self._get_predictions(step)
            for title, step in steps.items()
            if self._is_comparable(step)
        }
        return predictions | self._get_baselines()[1]

    def _get_baselines(self) -> tuple[str, dict[str, Predictions]]:
        data, note, predictions = self._baselines.get(self.output.name, (None, "", {}))
        return (note, predictions) if data is self.data else ("", {})

    def prepare_baselines(self) -> Computation:
        """Return a fit on the training rows, or a cross-validation if those are the rows shown."""
        workbench, output, data = self.workbench, self.output.name, self.data
        training = None if workbench.trains_on_shown_rows else workbench.training
        if training is None:
            row_count = len(self.target) - len(data) // FOLD_COUNT
            source = (
                f"are cross-validated on the rows shown, in {FOLD_COUNT} folds, so each row is "
                "predicted by a model that did not learn from it"
            )
        else:
            row_count, source = len(training), f"learned from the {workbench.training_text}"
            sources = workbench.get_fit_sources(workbench.position, fresh=True)
            if count := workbench.get_row_usage(
                replace(workbench.step, sources=sources)
            ).learned_count:
                source += f", which include {count:,} of the rows that score them"
        note = f"The baselines are untuned scikit-learn models on the same inputs. They {source}."
        if row_count > MAX_TRAINING_ROWS:
            note += f" Each fit used a sample of {MAX_TRAINING_ROWS:,} rows."
        weights, weights_note = self._get_sample_weights(len(training or data))
        note, schema = note + weights_note, workbench.system.schema

        def fit_baselines() -> Callable[[], None]:
            from ...learn import baselines  # Exploring a written system does not load scikit-learn.

            predictions = {
                name: baselines.predict_baseline(
                    name, schema, output, data, training, weights, FOLD_COUNT, MAX_TRAINING_ROWS
                )
                for name in baselines.BASELINES
            }
            return partial(self._baselines.update, {output: (data, note, predictions)})

        return fit_baselines

    def _get_sample_weights(self, row_count: int) -> tuple[Array, str]:
        """Return the weights that a refit gives its rows, and a sentence on them."""
        try:
            weights = self.workbench.get_fit_params().get("sample_weight")
        except ValueError:
            return np.ones(
                row_count
            ), " The model's weights for these rows are unknown, so they use none."
        if weights is None:
            return np.ones(row_count), ""
        return np.asarray(weights, dtype=float), " They use the model's sample weights."

    def _describe_rows(self, titles: Collection[str]) -> str:
        """Say which rows are scored, for each of the steps `titles` where that differs."""
        workbench, usage = self.workbench, self.workbench.get_row_usage()
        note = f"The current system is scored on {usage.label}."
        note += " Expect worse scores on new rows." * bool(usage.learned_count)
        for title, index in ("Original", workbench.lineage[0]), ("Previous", workbench.step.parent):
            other = workbench.get_row_usage(workbench.history[index or 0])
            if title in titles and other != usage:
                note += f" The {title.lower()} one is scored on {other.label}."
        return note

    def _compute_scores(self, predictions: Predictions) -> dict[Metric, float]:
        """Return each score of `predictions`. Only the cost is computed more than once."""
        target = self.target
        known = next((s for t, p, s in self._scores if t is target and p is predictions), {})
        return {
            metric: known[metric]
            if metric in known and metric != COST
            else score(target, predictions)
            for metric, score in self.scorers.items()
        }

    def _build_scores(self, predictions: dict[str, Predictions]) -> ScoreSection:
        notes = [self._describe_rows(predictions), self._get_baselines()[0]]
        self._scores = [(self.target, p, self._compute_scores(p)) for p in predictions.values()]
        return {
            "models": list(predictions),
            "current_index": list(predictions).index(CURRENT),
            "rows": [
                {"metric": metric, "values": [scores[metric] for *_, scores in self._scores]}
                for metric in self.scorers
            ],
            "metric": self.metric,
            "costs": [(str(label), self.costs.get(label, 1.0)) for label in self.classes],
            "uses_costs": self.metric == COST,
            "notes": list(filter(None, notes)),
        }

    def build_confusion(self, evaluation: Evaluation) -> ConfusionSection:
        """Return the confusion matrix of `evaluation`, with its value of the selected metric."""
        target = evaluation.data.targets[self.output.name]
        matrix = ConfusionMatrix.from_evaluation(evaluation, self.output.name)
        score = self.scorers[self.metric](target, self._get_predictions(evaluation))
        sample = len(evaluation.data) if len(evaluation.data) < len(self.data) else None
        return {**build_confusion_state(matrix), "score": score, "sample": sample}

    def _build_threshold(self, predictions: Predictions) -> ThresholdSection | None:
        if len(self.output.levels) != 2:
            return None
        return {
            "value": self.output.threshold,
            "label": str(self.output.levels[1]),
            "chart": plots.build_threshold_chart(self.output, self.target, predictions),
        }

    def _describe_calibration(self) -> str:
        note = "Rows are binned by prediction, and the band is a 95% interval."
        if (calibration := self.output.calibration) and calibration.stale:
            note += " The rules changed after the probabilities were fitted. A refit updates them."
        return note

    def build_performance(self, min_subgroup_rows: int = 1) -> PerformanceState | None:
        """Return the sections that require targets, without the subgroups of too few rows."""
        evaluation = self.workbench.evaluation
        if not (evaluation and self.output.name in evaluation.data.targets):
            return None
        predictions = self._collect_predictions()
        current = predictions[CURRENT]
        return {
            "scores": self._build_scores(predictions),
            "calibration": plots.build_calibration_chart(self.output, self.target, current),
            "calibration_note": self._describe_calibration(),
            "confusion": self.build_confusion(evaluation) if self.classes else None,
            "threshold": self._build_threshold(current),
            "subgroups": self._build_subgroups(predictions, min_subgroup_rows),
        }

    # Subgroups

    def list_columns(self) -> list[str]:
        names = subgroups.list_columns(self.data, self.workbench.system.schema)
        return list(dict.fromkeys([*self.extra_columns, *names]))

    def _split_rows(self) -> tuple[str, subgroups.Subgroups]:
        system, name = self.workbench.system, self.column_name
        names = self.list_columns()
        name = next((key for key in (name, *rank_columns(system)) if key in names), names[0])
        if name in self.extra_columns:
            return name, subgroups.split_rows(self.extra_columns[name])
        column = subgroups.read_column(self.data, system.schema, name)
        return name, subgroups.split_rows(column, system.schema.levels.get(name, ()))

    def _build_subgroups(
        self, predictions: dict[str, Predictions], min_rows: int
    ) -> SubgroupSection:
        workbench, levels, target = self.workbench, self.output.levels, self.target
        assert workbench.evaluation and workbench.previous
        is_changed = workbench.evaluation.find_changed_rows(workbench.previous)
        score, values = self.scorers[self.metric], predictions[CURRENT].values
        averaged = {} if levels else {"Actual mean": target, "Predicted mean": values}
        if len(levels) == 2:
            averaged = {f"Actual {levels[1]}": target == 1, f"Predicted {levels[1]}": values == 1}
        column, groups = self._split_rows()
        rows = [
            SubgroupRow(
                label=label,
                row_count=len(indices),
                changed_count=int(is_changed[indices].sum()),
                means=[_compute_mean(series[indices]) for series in averaged.values()],
                scores=[
                    score(target[indices], p.select_rows(indices)) for p in predictions.values()
                ],
            )
            for label, indices in groups
            if len(indices) >= min_rows
        ]
        return {
            "column": column,
            "mean_headings": list(averaged),
            "means_are_shares": bool(levels),
            "rows": rows,
            "hidden_count": len(groups) - len(rows),
        }

    # Importance and effects

    @property
    def effects(self) -> InputEffects:
        system, output, cached = self.workbench.system, self.output.name, self._effects
        is_current = cached and cached.system is system and cached.data is self.data
        if not (cached and is_current and cached.output == output):
            cached = self._effects = InputEffects(system, output, self.data)
        return cached

    def build_effects(self, names: Sequence[str], show_previous: bool) -> EffectSection:
        """Return every importance, and the effect charts of the inputs `names`."""
        effects, system = self.effects, self.workbench.system
        step, previous = self.workbench.previous, None
        if show_previous and step and step.system is not system and self._is_comparable(step):
            is_aligned = step.system.schema == system.schema and self.output.name in step.results
            previous = step.system if is_aligned else None
        response = "probability" if self.output.levels else self.output.name
        rows = format_count(len(effects.rows), "row")
        note = (
            f"Importance is the mean change in predicted {response} when an input is shuffled. An "
            "effect is the mean prediction when every row is given that value. Both are measured "
            f"on {'a sample of' if len(effects.rows) < len(self.data) else 'all'} {rows}"
        )
        if len(effects.importances) < len(system.schema.columns):
            note += (
                f", for the {len(effects.importances)} of {len(system.schema.columns):,} inputs "
                "that the rules use most"
            )
        charts = [plots.build_effect_chart(effects, name, previous) for name in names]
        plots.share_response_range(charts)
        return {
            "importances": list(effects.importances.items()),
            "charts": charts,
            "note": f"{note}.",
        }


def _compute_mean(values: Array) -> float:
    """Return the mean of the values other than NaN, or NaN if there are none."""
    present = values[~np.isnan(values)]
    return float(present.mean()) if len(present) else np.nan
