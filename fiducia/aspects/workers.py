"""Where batches are read: on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from fiducia.aspects.reading import Mention, read_batch
from fiducia.errors import FiduciaError, import_extra

Results = Iterator[list[list[Mention] | None]]
Workers = Callable[[Sequence[Sequence[str]]], Results]
CONNECT_SECONDS = 15
BATCHES_FOR_A_PROCESS = 6


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_workers(read: partial, threads: int) -> Iterator[Workers]:
    """Threads will do, since ONNX Runtime lets go of the interpreter while it works."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield lambda batches: pool.map(read, batches)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def process_workers(read: partial, processes: int) -> Iterator[Workers]:
    """For spaCy, which holds the interpreter. Each process takes seconds to load it, so small jobs stay in this one."""
    from joblib import Parallel, delayed

    def run(batches: Sequence[Sequence[str]]) -> Results:
        jobs = max(1, min(processes, len(batches) // BATCHES_FOR_A_PROCESS))
        return Parallel(jobs, return_as="generator")(map(delayed(read), batches))

    yield run


@contextmanager
def cluster_workers(read: partial, address: str) -> Iterator[Workers]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FiduciaError(f"No Dask scheduler answers at {address}. Start one, or leave out --scheduler.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=4 * CONNECT_SECONDS)
        except TimeoutError as error:
            raise FiduciaError(f"The scheduler at {address} has no workers. Run: dask worker {address}") from error
        # A task rather than scattered data, so that it is sent once and outlives the worker that holds it.
        shared = client.submit(dict, read.keywords)

        def run(batches: Sequence[Sequence[str]]) -> Results:
            for future in client.map(_read_with, batches, settings=shared, pure=False):
                yield future.result()

        yield run


def _read_with(texts: Sequence[str], settings: dict) -> list[list[Mention] | None]:
    return read_batch(texts, **settings)
