"""Running a command and measuring it."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

FIDUCIA = [sys.executable, "-m", "fiducia"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(*command: object, **environment: str) -> Run:
    """Wall time and peak resident memory (Linux) of a command, which must succeed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, env=os.environ | environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        return Run(seconds, usage.ru_maxrss / 1024, output.read())
