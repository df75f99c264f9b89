"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOG_EVERY_SECONDS = 30


@contextmanager
def counting(label: str, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Yield a function that adds to a count. A terminal shows it live, and a log gets a line now and then."""
    if shown and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

        columns = SpinnerColumn(), "{task.description}: {task.completed:,.0f}", TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
            task = progress.add_task(label, total=None)
            yield lambda count: progress.advance(task, count)
        return
    done, logged = 0, time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, logged
        done += count
        if shown and time.monotonic() - logged > LOG_EVERY_SECONDS:
            logged = time.monotonic()
            print(f"{label}: {done:,}", file=sys.stderr)

    yield advance
