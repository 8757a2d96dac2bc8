"""`ClusterCenters`: fuzzy c-means, one iteration at a time."""

from typing import Any, TypedDict

import numpy as np

from ...core.arrays import Array
from ...core.checks import check_finite
from ...core.number_format import format_value
from ...learn.parameters import check_number
from ...plotting import charts
from ...plotting.charts import MAX_DOTS, ChartSpec
from ...plotting.palette import get_class_color
from ...plotting.svg import render_chart
from ...theory.c_means import MAX_FUZZIFIER, compute_memberships, run_c_means
from ...theory.distances import RowDistances, select_seed_rows
from ...theory.validity import ValidityIndices, compute_validity
from ..shared import fallbacks
from ..shared.widget import Widget, action
from .sets import Measures, render_measures

MAX_CLUSTERS = 8
MAX_ROWS = 20_000  # the kernel is blocked for up to _MAX_ITERATIONS passes over the rows
_MAX_ITERATIONS, _TOLERANCE = 300, 1e-6
_SEPARATION = 0.04  # between centers that would coincide, as a fraction of each axis
_MAP_SIZE, _MAP_OPACITY = (160, 100), 0.45


class ClusterCenter(TypedDict):
    x: float
    y: float
    color: str


class ClusterCentersState(TypedDict):
    centers: list[ClusterCenter]
    max_clusters: int
    m: float
    iteration_count: int
    has_converged: bool
    chart: ChartSpec
    measures: Measures


def _generate_blobs() -> Array:
    means = np.repeat([[2.5, 3], [5, 7], [7.5, 3.5]], 50, axis=0)
    return np.random.default_rng(0).normal(means, 0.9)


def _read_points(X: Any) -> Array:
    try:
        points = np.array(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must hold only numbers: {error}") from None
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise ValueError(f"X must have rows and exactly 2 columns; got shape {points.shape}.")
    if len(points) > MAX_ROWS:
        raise ValueError(
            f"X must have at most {MAX_ROWS:,} rows; got {len(points):,}. Pass a sample of X, or "
            "cluster every row with FuzzyCMeans."
        )
    if not np.isfinite(points).all():
        raise ValueError("X must have no missing or infinite values.")
    return points


class ClusterCenters(Widget):
    """Drag the centres of fuzzy clusters, or let c-means move them one iteration at a time.

    Parameters
    ----------
    X : (rows, 2) array or data frame, optional
        At most 20,000 rows. By default three overlapping groups.
    n_clusters : int
        From 2 to 8.
    m : float
        The fuzzifier, above 1.

    Attributes
    ----------
    centers : (clusters, 2) array
    memberships : (rows, clusters) array
    validity : theory.ValidityIndices
    """

    bundle_name = "cluster-centers"

    def __init__(self, X: Any = None, n_clusters: int = 3, m: float = 2.0) -> None:
        points = _generate_blobs() if X is None else _read_points(X)
        self._table, self._row_weights = RowDistances(points), np.ones(len(points))
        names = map(str, getattr(X, "columns", ("x0", "x1")))
        self._axes = list(map(charts.make_axis, names, map(charts.pad_range, points.T)))
        self._plotted_rows = np.random.default_rng(0).permutation(len(points))[:MAX_DOTS]
        self._rng = np.random.RandomState(0)
        self._store_fuzzifier(m)
        self._seed_centers(n_clusters)
        super().__init__()

    def _store_fuzzifier(self, m: float) -> None:
        check_number("m", m, 1, MAX_FUZZIFIER, exclude_minimum=True)
        self.m, self._has_converged = float(m), False

    def _seed_centers(self, n_clusters: int) -> None:
        check_number("n_clusters", n_clusters, 2, MAX_CLUSTERS + 1, integer=True)
        rows = select_seed_rows(self._table, self._row_weights, n_clusters, self._rng)
        if len(rows) < n_clusters:
            raise ValueError(f"{n_clusters} clusters exceed the {len(rows)} distinct rows.")
        self.centers, self._iteration_count, self._has_converged = self._table.X[rows], 0, False

    @property
    def memberships(self) -> Array:
        return compute_memberships(self._table.compute_squared(self.centers), self.m).T

    @property
    def validity(self) -> ValidityIndices:
        return compute_validity(self._table, self._row_weights, self.centers, self.m)

    def _build_chart(self, colors: list[str]) -> ChartSpec:
        """Shade each point by its nearest center, the stronger the higher its membership."""
        pairs = zip(self._axes, _MAP_SIZE, strict=True)
        grid = np.meshgrid(*(np.linspace(*axis["range"], 2 * n + 1)[1::2] for axis, n in pairs))
        distances = RowDistances(np.reshape(grid, (2, -1)).T).compute_squared(self.centers)
        memberships = compute_memberships(distances, self.m)
        pixels = charts.parse_colors(colors)[memberships.argmax(axis=0)]
        strengths = np.interp(memberships.max(axis=0), (1 / len(colors), 1), (0, _MAP_OPACITY))
        pixels[:, 3] = 255 * strengths
        marks = [charts.make_image(pixels.reshape(*grid[0].shape, 4))]
        points = self._table.X[self._plotted_rows]
        labels = RowDistances(points).compute_squared(self.centers).argmin(axis=0)
        for index, color in enumerate(colors):
            x, y = points[labels == index].T
            marks.append(charts.make_dots(x, y, color, 2.5))
        for (x, y), color in zip(self.centers, colors, strict=True):
            marks.append(charts.make_dots(x, y, color, 7))
        title = "Stronger shading is higher membership"
        return charts.make_chart(title, self._axes[0], self._axes[1], marks)

    def compute_state(self) -> ClusterCentersState:
        colors, validity = list(map(get_class_color, range(len(self.centers)))), self.validity
        measures = {
            "Objective": validity.objective,
            "Partition coefficient": validity.partition_coefficient,
            "Partition entropy": validity.partition_entropy,
            "Xie-Beni": validity.xie_beni,
        }
        centers = zip(self.centers.tolist(), colors, strict=True)
        return {
            "centers": [{"x": x, "y": y, "color": color} for (x, y), color in centers],
            "max_clusters": MAX_CLUSTERS,
            "m": self.m,
            "iteration_count": self._iteration_count,
            "has_converged": self._has_converged,
            "chart": self._build_chart(colors),
            "measures": [(label, format_value(value)) for label, value in measures.items()],
        }

    def fallback(self) -> str:
        state = self.compute_state()
        chart = render_chart(state["chart"], (440, 320))
        return fallbacks.render_page(self, chart, render_measures(state["measures"]))

    @action
    def move_center(self, index: int, x: float, y: float) -> None:
        """Put one centre at (`x`, `y`), or beside it if another centre is exactly there."""
        check_number("index", index, 0, len(self.centers), integer=True)
        centers = self.centers.copy()
        centers[index] = check_finite(x, "x"), check_finite(y, "y")
        # c-means never separates equal centers, which dragging past a corner would produce.
        low, high = np.transpose([axis["range"] for axis in self._axes])
        step = np.copysign(_SEPARATION * (high - low), (low + high) / 2 - centers[index])
        others = np.delete(centers, index, axis=0)
        for _ in others:
            if (others == centers[index]).all(axis=1).any():
                centers[index] += step
        self.centers, self._iteration_count, self._has_converged = centers, 0, False
        self.refresh_state()

    @action
    def run_iterations(self, until_converged: bool = False) -> None:
        """Move the centres by one iteration of c-means, or until they stop."""
        count = _MAX_ITERATIONS if until_converged else 1
        result = run_c_means(
            self._table, self._row_weights, self.centers, self.m, count, _TOLERANCE
        )
        self.centers, self._has_converged = result.centers, result.has_converged
        self._iteration_count += result.iteration_count
        self.refresh_state()

    @action
    def reset_centers(self, n_clusters: int) -> None:
        """Put `n_clusters` centres on newly drawn rows."""
        self._seed_centers(n_clusters)
        self.refresh_state()

    @action
    def set_fuzzifier(self, m: float) -> None:
        """Set the fuzzifier."""
        self._store_fuzzifier(m)
        self.refresh_state()
