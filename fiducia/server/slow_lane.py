"""Where the methods that are fitted on demand run, so that they can't crowd out the stored ones."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException

Result = TypeVar("Result")
PLACES = 8


class SlowLane:
    """One thread, and a short queue. With one thread, no method is ever fitted twice at once."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "slow-lane")
        self.taken = 0

    async def run(self, work: Callable[[], Result]) -> Result:
        if self.taken >= PLACES:
            message = f"{PLACES} requests are waiting for methods that are fitted on demand. Retry, or use the default."
            raise HTTPException(429, message, {"Retry-After": "1"})
        self.taken += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(work))
        finally:
            self.taken -= 1
