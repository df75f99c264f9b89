"""The listing kernel as machine code, and the threads that run it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from inspect import getmembers, isfunction
from typing import TypeVar

import numba
from numba.extending import register_jitable

from orders_knn import kernel

Task = TypeVar("Task")
Result = TypeVar("Result")

for _, function in getmembers(kernel, isfunction):
    if function.__module__ == kernel.__name__:
        register_jitable(function)

rank_lists = numba.njit(cache=True, nogil=True)(kernel.rank_lists)


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Map in order on NUMBA_NUM_THREADS threads, never more than one result a thread ahead of the reader."""
    threads = numba.config.NUMBA_NUM_THREADS
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
