"""What the drivers of each interface report."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

BUDGET = 0.1


class Timing(NamedTuple):
    interface: str
    job: str
    seconds: float
    peer: str = ""
    """Empty if the time is ours."""


def best_seconds(work: Callable[[], Any]) -> float:
    """The shortest of as many runs as fit in `BUDGET` seconds, after one to warm up."""
    work()
    times: list[float] = []
    while sum(times) < BUDGET:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
