"""Repeated trials over the values of one factor, and paired tests of their results."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, product
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from ..core.arrays import Array
from ..learn.parameters import check_number
from .results import Table

MetricsByModel = dict[str, dict[str, float]]
Trial = Callable[[Any, int], MetricsByModel]


def run_experiment(
    trial: Trial, factor: str, values: Iterable[Any], n_seeds: int, n_jobs: int | None
) -> Table:
    """Call ``trial(value, seed)`` for every combination, and tabulate each model's metrics."""
    check_number("n_seeds", n_seeds, 1, integer=True)
    values = list(values) if isinstance(values, Iterable) else [values]
    if not values or len(set(values)) < len(values):
        raise ValueError(f"The values of {factor} must be distinct and non-empty; got {values}.")
    pairs = list(product(values, range(n_seeds)))
    results = Parallel(n_jobs)(delayed(trial)(*pair) for pair in pairs)
    return Table.of(
        {factor: value, "model": model, "seed": seed, **metrics}
        for (value, seed), models in zip(pairs, results, strict=True)
        for model, metrics in models.items()
    )


def compute_paired_tests(
    runs: Table, factor: str, metrics: Sequence[str], pairs: Sequence[tuple[str, str]]
) -> Table:
    """Return two-sided Wilcoxon tests over the seeds, Holm-corrected within each metric."""
    from scipy.stats import wilcoxon  # deferred: slow to import

    def test_metric(metric: str) -> list[dict[str, Any]]:
        rows = []
        for value, (model, against) in product(dict.fromkeys(runs[factor].tolist()), pairs):
            subset = runs.where(**{factor: value})
            differences = subset.where(model=model)[metric] - subset.where(model=against)[metric]
            # Zeros have no rank, and would make SciPy use a much slower method.
            nonzero = differences[differences != 0]
            p = float(wilcoxon(nonzero).pvalue) if len(nonzero) else 1.0
            row = {"metric": metric, factor: value, "model": model, "against": against}
            rows.append(row | {"difference": differences.mean(), "p": p})
        corrected = adjust_holm(np.array([row["p"] for row in rows]))
        return [row | {"p_holm": p} for row, p in zip(rows, corrected, strict=True)]

    return Table.of(chain.from_iterable(map(test_metric, metrics)))


def adjust_holm(p_values: Array) -> Array:
    """Return `p_values` adjusted for multiple tests by Holm's step-down method."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)
