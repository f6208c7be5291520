"""A thread pool for work that releases the GIL, as numpy and the numba kernels do."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any


def get_thread_count() -> int:
    """Return the number of usable cores, capped by NUMBA_NUM_THREADS and OMP_NUM_THREADS."""
    cores = os.process_cpu_count() or 1
    limits = [os.environ.get(name, "") for name in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS")]
    return max(min([cores, *(int(limit) for limit in limits if limit.isdecimal())]), 1)


@cache
def _get_pool(process_id: int) -> ThreadPoolExecutor:
    """Return the pool for `process_id`. Each process has its own: threads do not survive a fork."""
    return ThreadPoolExecutor(get_thread_count(), "riskclust")


def map_in_threads(
    function: Callable[[Any], Any], items: Sequence[Any], parallel: bool = True
) -> list[Any]:
    """Return `function(item)` for each item, in order. The calling thread also processes items."""
    if not parallel or len(items) == 1:
        return [function(item) for item in items]
    results = [None] * len(items)
    pending_indices = iter(range(len(items)))

    def process_pending() -> None:
        for index in pending_indices:
            results[index] = function(items[index])

    pool = _get_pool(os.getpid())
    try:
        futures = [
            pool.submit(process_pending) for _ in range(min(get_thread_count(), len(items)) - 1)
        ]
    except RuntimeError:  # the process may start no more threads, so do without from now on
        pool.shutdown()
        futures = []
    process_pending()
    for future in futures:
        if not future.cancel():
            future.result()
    return results
