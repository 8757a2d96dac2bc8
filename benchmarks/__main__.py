"""Time every feature and its peer libraries, and print Markdown tables."""

import argparse
import importlib
import statistics
import warnings
from collections import defaultdict

from .harness import Case, measure_peak_megabytes, time_interleaved

AREAS = [
    "inference",
    "formats",
    "gaussian",
    "genetic",
    "additive",
    "clustering",
    "tuning",
    "deployment",
    "tables",
    "tools",
    "widgets",
    "browser",
    "startup",
]
COLUMNS = ["Feature", "Input", "Time", "Fastest peer", "Speed-up", "MB", "10x input", "Notes"]


def format_duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def measure_case(case: Case, groups: dict[str, list[float]]) -> list[str]:
    jobs = {"ours": (case.ours, True)}
    jobs |= {name: (job, case.warm_peers) for name, job in case.peers.items() if callable(job)}
    if case.tenfold:
        jobs["tenfold"] = case.tenfold, True
    timings = dict(zip(jobs, time_interleaved(list(jobs.values())), strict=True))
    seconds, result = timings["ours"]
    peers = {
        name: timings[name] if callable(job) else (job, None) for name, job in case.peers.items()
    }
    notes = []
    if case.quality:
        results = {"ours": result} | {name: r for name, (_, r) in peers.items() if r is not None}
        notes = [f"{name} {case.quality(name, r)}" for name, r in results.items()]
    peer = speedup = ""
    if peers:
        name, *others = sorted(peers, key=lambda name: peers[name][0])
        ratio = peers[name][0] / seconds
        peer, speedup = f"{name} {format_duration(peers[name][0])}", f"{ratio:.1f}x"
        groups[case.group].append(ratio)
        notes += [f"{other} {peers[other][0] / seconds:.0f}x" for other in others]
        if ratio < case.target:
            notes.append(f"**under {case.target:g}x**")
    if case.budget and seconds > case.budget:
        notes.append(f"**over {format_duration(case.budget)}**")
    growth = f"{timings['tenfold'][0] / seconds:.1f}x" if case.tenfold else ""
    memory = f"{measure_peak_megabytes(case.ours):.1f}" if case.traced else ""
    return [
        case.feature,
        case.input,
        format_duration(seconds),
        peer,
        speedup,
        memory,
        growth,
        "; ".join(notes),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS, help=f"some of: {', '.join(AREAS)}")
    parser.add_argument("--quick", action="store_true", help="skip the largest inputs")
    parser.add_argument(
        "--only", default="", help="cases whose feature or input contains this text"
    )
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for area in args.areas:
        print(f"\n## {area.capitalize()}\n\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
        groups: dict[str, list[float]] = defaultdict(list)
        for case in importlib.import_module(f"benchmarks.{area}").generate_cases(args.quick):
            if args.only in f"{case.feature} {case.input}":
                print(f"| {' | '.join(measure_case(case, groups))} |", flush=True)
        for group, ratios in groups.items():
            if group:
                print(f"\n{group}: {statistics.geometric_mean(ratios):.1f}x (geometric mean).")


if __name__ == "__main__":
    main()
