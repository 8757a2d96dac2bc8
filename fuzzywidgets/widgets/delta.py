"""`DeltaSlider`: the effect of the footprint of uncertainty on test error."""

from typing import Any, TypedDict

import numpy as np

from ..analysis.dataset import sample_row_indices
from ..learn.parameters import check_number
from ..plotting import charts
from ..plotting.charts import GREY, INK, ChartSpec, pad_range
from ..plotting.html import render_paragraph
from ..plotting.membership import build_membership_chart
from ..plotting.palette import get_class_color
from ..plotting.svg import render_chart
from ..studies.delta_comparison import MODEL_NAMES, DeltaComparison
from .shared import fallbacks
from .shared.widget import Widget, action

MAX_DELTA, MAX_NOISE = 0.9, 0.5
COLORS = dict(zip(MODEL_NAMES, (get_class_color(0), get_class_color(1), GREY), strict=True))
DASHES = dict(zip(MODEL_NAMES, ("", "6 4", "2 3"), strict=True))


class DeltaSliderState(TypedDict):
    delta: float
    noise: float
    max_delta: float
    max_noise: float
    charts: tuple[ChartSpec, ChartSpec, ChartSpec]  # footprints, test rows, error against delta
    errors: list[tuple[str, str, float | None]]  # (model, color, RMSE)


class DeltaSlider(Widget):
    """Widen the footprint of an interval type-2 regressor, and see what it does to the test error.

    Each set's width runs from sigma (1 - delta) to sigma (1 + delta). Nie-Tan and Karnik-Mendel
    are fitted side by side, with a type-1 control that is as wide as the upper bound.

    Parameters
    ----------
    X, y : optional
        One numeric input and its target, of which 70% train. By default, a sine.
    delta : float
        From 0 to 0.9.
    noise : float
        The noise on the input, as a fraction of its standard deviation, from 0 to 0.5.
    n_rules : int

    Attributes
    ----------
    delta, noise : float
    errors : dict of str to float
        Each model's test RMSE.
    """

    bundle_name = "delta"

    def __init__(
        self,
        X: Any = None,
        y: Any = None,
        *,
        delta: float = 0.2,
        noise: float = 0.0,
        n_rules: int = 6,
    ) -> None:
        self._comparison = DeltaComparison(X, y, n_rules)
        self._store_parameters(delta, noise)
        super().__init__()

    def _store_parameters(self, delta: float, noise: float) -> None:
        for name, value, maximum in [("delta", delta, MAX_DELTA), ("noise", noise, MAX_NOISE)]:
            check_number(name, value, 0)
            if value > maximum:
                raise ValueError(f"{name} must be in [0, {maximum}]; got {value!r}.")
        self.delta, self.noise = round(delta, 2), round(noise, 2)

    @property
    def errors(self) -> dict[str, float]:
        return {
            model: self._comparison.compute_test_rmse(model, self.delta, self.noise)
            for model in MODEL_NAMES
        }

    def _build_footprint_chart(self) -> ChartSpec:
        system = self._comparison.fit_system(MODEL_NAMES[0], self.delta, self.noise)
        (variable,) = system.inputs.values()
        chart = build_membership_chart(variable, "Footprints")
        chart["x"]["title"] = self._comparison.names[0]
        return chart

    def _build_prediction_chart(self) -> ChartSpec:
        split = self._comparison.get_noisy_split(self.noise)
        extent = pad_range(np.r_[split.X_train, split.X_test], 0.01)
        x, rows = np.linspace(*extent, 160), sample_row_indices(len(split.y_test), charts.MAX_DOTS)
        systems = {
            model: self._comparison.fit_system(model, self.delta, self.noise)
            for model in MODEL_NAMES[:2]
        }
        low, high = systems[MODEL_NAMES[1]].predict_interval(x).T
        marks = [
            charts.make_band(x, low, high, COLORS[MODEL_NAMES[1]]),
            charts.make_dots(split.X_test[rows, 0], split.y_test[rows], GREY, 2.5, 0.7),
            *(
                charts.make_line(x, s.predict(x), COLORS[m], 2, DASHES[m])
                for m, s in systems.items()
            ),
        ]
        legend = [
            *((model, COLORS[model]) for model in systems),
            ("interval", f"{COLORS[MODEL_NAMES[1]]}55"),
        ]
        x_name, y_name = self._comparison.names
        y = charts.make_axis(y_name, pad_range(np.r_[split.y_train, split.y_test], 0.2))
        return charts.make_chart("Test rows", charts.make_axis(x_name, extent), y, marks, legend)

    def _build_error_chart(self) -> ChartSpec:
        deltas = np.union1d(np.linspace(0, MAX_DELTA, 10).round(2), [self.delta]).tolist()
        errors = [
            [self._comparison.compute_test_rmse(m, delta, self.noise) for delta in deltas]
            for m in MODEL_NAMES
        ]
        # A log scale, since one model's error may exceed the others' by orders of magnitude.
        log_errors = np.log10(np.maximum(errors, np.finfo(float).tiny))
        extent = pad_range(log_errors, 0.1)
        marks = [charts.make_line([self.delta] * 2, extent, INK, 1, "3 3")]
        for model, curve in zip(MODEL_NAMES, log_errors, strict=True):
            marks.append(charts.make_line(deltas, curve, COLORS[model], 2, DASHES[model], model))
            current = curve[deltas.index(self.delta)]
            marks.append(charts.make_dots(self.delta, current, COLORS[model], 4))
        x, y = charts.make_axis("delta", (0, MAX_DELTA)), charts.make_log_axis("RMSE", extent)
        return charts.make_chart("Test error at every delta", x, y, marks)

    def compute_state(self) -> DeltaSliderState:
        return {
            "delta": self.delta,
            "noise": self.noise,
            "max_delta": MAX_DELTA,
            "max_noise": MAX_NOISE,
            "charts": (
                self._build_footprint_chart(),
                self._build_prediction_chart(),
                self._build_error_chart(),
            ),
            "errors": [(model, COLORS[model], error) for model, error in self.errors.items()],
        }

    def fallback(self) -> str:
        errors = ", ".join(f"{model} {error:.3g}" for model, error in self.errors.items())
        summary = f"delta {self.delta:g}, noise {self.noise:g}. Test RMSE: {errors}."
        images = map(render_chart, self.compute_state()["charts"])
        return fallbacks.render_page(self, render_paragraph(summary), *images)

    @action
    def set_parameters(self, delta: float | None = None, noise: float | None = None) -> None:
        """Set delta, the noise, or both."""
        delta = self.delta if delta is None else delta
        self._store_parameters(delta, self.noise if noise is None else noise)
        self.refresh_state()
