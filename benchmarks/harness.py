"""Timing of a feature and of its peer libraries, interleaved in one run."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Job = Callable[[], Any]
TIME_LIMIT_SECONDS = 0.6  # total duration of each job's repeats
ROUND_COUNT = 6


@dataclass(frozen=True)
class Case:
    """One feature on one input.

    Attributes
    ----------
    ours, peers
        Functions that do the same work once. A peer that runs in another process is given as its
        duration in seconds.
    tenfold
        `ours` on ten times the input.
    quality
        Formats a job's result, such as a test score, given the peer's name or "ours".
    target, budget
        The minimum speed-up, and the maximum duration in seconds.
    group
        The speed-ups of one group are also reported as a geometric mean.
    warm_peers, traced
        Whether to run each peer once before timing it, and whether to measure peak memory.
    """

    feature: str
    input: str
    ours: Job
    peers: Mapping[str, Job | float] = field(default_factory=dict)
    tenfold: Job | None = None
    quality: Callable[[str, Any], str] | None = None
    target: float = 2.0
    budget: float | None = None
    group: str = ""
    warm_peers: bool = True
    traced: bool = True


def time_job(job: Job) -> tuple[float, Any]:
    """Return the median duration of `job` in seconds, after a warm-up run, and its result."""
    return time_interleaved([(job, True)])[0]


def time_interleaved(jobs: Sequence[tuple[Job, bool]]) -> list[tuple[float, Any]]:
    """Time (job, warm up) pairs in round-robin order, so that system load affects all equally."""
    times: list[list[float]] = [[] for _ in jobs]
    results = [job() if warm else None for job, warm in jobs]
    for fraction in (number / ROUND_COUNT for number in range(1, ROUND_COUNT + 1)):
        for index, (job, _) in enumerate(jobs):
            durations = times[index]
            while (
                sum(durations) < fraction * TIME_LIMIT_SECONDS and len(durations) < fraction * 2000
            ):
                start = time.perf_counter()
                results[index] = job()
                durations.append(time.perf_counter() - start)
    return list(zip(map(statistics.median, times), results, strict=True))


def measure_peak_megabytes(job: Job) -> float:
    """Return the peak Python and NumPy allocation during `job`. It excludes torch's memory."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
