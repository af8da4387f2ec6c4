"""Sharing repeated work on large matrices among the cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

# On smaller matrices NumPy's calls are too short for threads to gain anything.
FEWEST_LANGUAGES = 150
MOST_THREADS = 8  # each holds matrices of its own


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], n_languages: int
) -> Iterator[Result]:
    """As `map`, in order, with only a few items and results in memory at once."""
    if n_languages < FEWEST_LANGUAGES:
        yield from map(work, items)
        return
    n_threads = min(cpu_count(), MOST_THREADS)
    running: deque[Future[Result]] = deque()
    with threadpool_limits(1), ThreadPoolExecutor(n_threads) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > n_threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
