"""Times rival functions in turns, so that a busy machine slows all of them alike."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

BATCH_S = 0.002


def best_times(*rivals: Callable[[], object], seconds: float = 0.5) -> np.ndarray:
    """The least time of one call of each, over at least five turns."""

    def timed(function: Callable[[], object], calls: int) -> float:
        start = perf_counter()
        for _ in range(calls):
            function()
        return (perf_counter() - start) / calls

    best = np.array([min(timed(function, 1), timed(function, 1)) for function in rivals])
    calls, end, turns = np.ceil(BATCH_S / best).astype(int), perf_counter() + seconds, 0
    while turns < 5 or perf_counter() < end:
        best = np.minimum(best, [timed(*pair) for pair in zip(rivals, calls, strict=True)])
        turns += 1
    return best
