"""Spread work, such as a run's folds, over threads. Kernels free the GIL, so they run at once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache

import joblib

# Kept between runs: to start its threads would take a fifth of a small run's time.
_POOL = ThreadPoolExecutor(256, "descentlab-fold")


@cache
def core_count() -> int:
    return joblib.cpu_count()


def for_each(work: Callable[[int], None], count: int, n_threads: int) -> None:
    """Call work(0) … work(count − 1). This thread takes part, so it never waits for a busy pool."""
    numbers = iter(range(count))

    def take_turns() -> None:
        for number in numbers:
            work(number)

    n_helpers = min(n_threads, count) - 1  # each with this thread's context, such as np.errstate
    helpers = [_POOL.submit(copy_context().run, take_turns) for _ in range(n_helpers)]
    try:
        take_turns()
    finally:
        list(numbers)  # after an error or an interrupt, leave the helpers nothing more to start
        for helper in helpers:
            if not helper.cancel():
                helper.result()
