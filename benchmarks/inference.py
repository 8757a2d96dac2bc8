"""Prediction with hand-written systems."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl

import fuzzywidgets as fw

from .controllers import (
    convert_system_to_fuzzytool,
    convert_to_type2,
    create_grid_controller,
    create_tipper,
    sample_rows,
)
from .fuzzylite_peer import time_fuzzylite
from .harness import Case

# pyfuzzylite is timed on 100 points, its fastest usual setting, against our grid and quadrature.
GRID = fw.Grid(100, "midpoints")


def generate_cases(quick: bool) -> Iterator[Case]:
    row_count = 10_000 if quick else 100_000
    factories = {
        "tipper": create_tipper,
        "Mamdani, 49 rules": partial(create_grid_controller, 2, 7, "mamdani"),
        "Mamdani, 125 rules": partial(create_grid_controller, 3, 5, "mamdani"),
    }
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "peer.fll")
        for name, create_system in factories.items():
            fw.save(create_system(grid=GRID), path)
            yield from _generate_prediction_cases(
                {f"{name}, grid": create_system(grid=GRID), name: create_system()}, row_count, path
            )
        for size in ((2, 3), (4, 4)):
            system = create_grid_controller(*size, "sugeno")
            fw.save(system, path)
            yield from _generate_prediction_cases(
                {f"Sugeno, {len(system.rules)} rules": system}, row_count, path
            )
    interval = convert_to_type2(create_grid_controller(2, 5, "sugeno"))
    yield from _generate_prediction_cases(
        {"type-2 Sugeno, 25 rules": interval}, row_count // 10, None
    )
    grid = create_grid_controller(2, 7, "mamdani")
    variants = {
        "bisector": grid.with_output(defuzzifier="bisector"),
        "product implication": grid.with_output(implication="product"),
        "type-2": convert_to_type2(grid),
    }
    for name, system in variants.items():
        job = partial(system.predict, sample_rows(system, row_count))
        yield Case("predict, array", f"Mamdani, 49 rules, {name}; {row_count:,} rows", job)


def _generate_prediction_cases(
    systems: dict[str, fw.FuzzySystem], row_count: int, fll: Path | None
) -> Iterator[Case]:
    first = next(iter(systems.values()))
    X, peer = sample_rows(first, row_count), convert_system_to_fuzzytool(first)
    columns = dict(zip(first.inputs, X.T, strict=True))
    row = {name: float(column[0]) for name, column in columns.items()}
    batch = {"fuzzytool": partial(peer.predict, **columns)}
    single = {"fuzzytool": partial(peer, **row)}
    if fll:
        batch |= time_fuzzylite(fll, "predict", row_count)
        single |= time_fuzzylite(fll, "predict")
    for name, system in systems.items():
        tables = {"array": X}
        if name == "tipper":
            tables |= {"pandas": pd.DataFrame(columns), "Polars": pl.DataFrame(columns)}
        for kind, table in tables.items():
            tenfold = partial(system.predict, sample_rows(system, 10 * row_count))
            yield Case(
                f"predict, {kind}",
                f"{name}; {row_count:,} rows",
                partial(system.predict, table),
                batch,
                tenfold=tenfold if kind == "array" else None,
                target=5,
                warm_peers=False,
            )
        yield Case("predict one row", name, partial(system, **row), single)
