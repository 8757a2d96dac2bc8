"""Loading and saving, against pyfuzzylite (FLL) and fuzzytool (JSON)."""

import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import fuzzytool

import fuzzywidgets as fw
from fuzzywidgets.core.array_access import get_arrays

from .controllers import (
    convert_system_to_fuzzytool,
    create_grid_controller,
)
from .fuzzylite_peer import time_fuzzylite
from .gestures import make_tsk_system
from .harness import Case


def create_irregular_system(rule_count: int) -> fw.FuzzySystem:
    """Return Mamdani rules that differ in length, connective, NOT, hedges and weight."""
    rng = random.Random(0)
    inputs = [fw.Variable.even(f"x{index}", (0, 1), 5) for index in range(12)]
    output = fw.Variable.even("y", (0, 1), 5)

    def sample_condition(variable: fw.Variable) -> Any:
        condition = variable[rng.choice(list(variable.sets))]
        return rng.choice([condition, condition, condition, ~condition, condition.hedged("very")])

    rules = []
    for _ in range(rule_count):
        conditions = map(sample_condition, rng.sample(inputs, rng.randint(2, 8)))
        antecedent = rng.choice([fw.And, fw.And, fw.Or])(*conditions)
        consequent = output[rng.choice(list(output.sets))]
        rules.append(antecedent.then(consequent, weight=rng.choice([1, 0.5])))
    return fw.FuzzySystem(inputs, output, rules)


def generate_file_cases(
    title: str, system: fw.FuzzySystem, larger: fw.FuzzySystem | None, path: Path
) -> Iterator[Case]:
    fw.save(system, path)
    loaders: dict[str, Any] = {}
    savers: dict[str, Any] = {}
    if path.suffix == ".fll":
        loaders, savers = time_fuzzylite(path, "load"), time_fuzzylite(path, "save")
    elif path.suffix == ".json" and get_arrays(system) is None:
        peer_path = str(path.with_stem("peer"))
        savers["fuzzytool"] = partial(
            fuzzytool.save, convert_system_to_fuzzytool(system), peer_path
        )
        savers["fuzzytool"]()
        loaders["fuzzytool"] = partial(fuzzytool.load, peer_path)
    load_larger = save_larger = None
    if larger:
        save_larger = partial(fw.save, larger, path.with_stem("larger"))
        load_larger = partial(fw.load, path.with_stem("larger"))
        save_larger()
    yield Case(f"load {path.suffix}", title, partial(fw.load, path), loaders, load_larger)
    yield Case(f"save {path.suffix}", title, partial(fw.save, system, path), savers, save_larger)


def generate_cases(quick: bool) -> Iterator[Case]:
    table = create_grid_controller(3, 7, "mamdani")
    larger = None if quick else create_grid_controller(3, 15, "mamdani")
    with tempfile.TemporaryDirectory() as directory:
        for suffix in (".json", ".fuzzy", ".fll", ".fcl", ".fis"):
            path = Path(directory, f"system{suffix}")
            yield from generate_file_cases("343 rules", table, larger, path)
        irregular = create_irregular_system(343)
        longer = None if quick else create_irregular_system(3430)
        path = Path(directory, "irregular.fll")
        yield from generate_file_cases("343 irregular rules", irregular, longer, path)
        model, wider = make_tsk_system(30, 200), None if quick else make_tsk_system(30, 2000)
        for suffix in (".json", ".fuzzy"):
            path = Path(directory, f"model{suffix}")
            yield from generate_file_cases("TSK, 30 rules x 200 inputs", model, wider, path)
    for export in (fw.to_python, fw.to_frame, fw.to_markdown, fw.to_latex):
        tenfold = larger and partial(export, larger)
        yield Case(export.__name__, "343 rules", partial(export, table), tenfold=tenfold)
