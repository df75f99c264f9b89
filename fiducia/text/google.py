"""Google Translate through deep-translator, whose client has no timeout and so runs in a process that can be killed."""

import json
import subprocess
import sys
from contextlib import suppress
from threading import Timer

from fiducia.errors import import_extra

_READY = "ready\n"


class GoogleTranslator:
    """A `Translator` into English. Call `close` when done. `url` stands in for the service's address."""

    def __init__(self, timeout: float = 20.0, url: str | None = None) -> None:
        client = import_extra("deep_translator", "translate").GoogleTranslator()
        self._url = url or client._base_url
        self._timeout = timeout
        self._worker: subprocess.Popen[str] | None = None

    def __call__(self, text: str) -> str | None:
        worker = self._worker = self._worker or self._start()
        assert worker.stdin and worker.stdout
        deadline = Timer(self._timeout, worker.kill)
        deadline.start()
        try:
            print(json.dumps(text), file=worker.stdin, flush=True)
            reply = worker.stdout.readline()
        except OSError:
            reply = ""
        finally:
            deadline.cancel()
        if not reply.endswith("\n"):
            self.close()
            raise TimeoutError(f"no answer in {self._timeout:g} seconds")
        english, error = json.loads(reply)
        if error:
            raise ConnectionError(error)
        return english

    def close(self) -> None:
        """End the worker. A later call starts another."""
        if worker := self._worker:
            self._worker = None
            with suppress(BrokenPipeError), worker:
                worker.kill()

    def _start(self) -> "subprocess.Popen[str]":
        # -P keeps the working folder's files from being imported.
        command = [sys.executable, "-P", "-m", __name__, self._url]
        worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert worker.stdout
        if worker.stdout.readline() != _READY:
            worker.communicate()
            raise ChildProcessError("the translation worker did not start")
        return worker


def _serve(url: str) -> None:
    """Answer each line of JSON text with a line of JSON: the English, and the name of the error if there was one."""
    client = import_extra("deep_translator", "translate").GoogleTranslator(source="auto", target="en")
    client._base_url = url
    print(_READY, end="", flush=True)
    for line in sys.stdin:
        try:
            reply = [client.translate(json.loads(line)), None]
        except Exception as error:  # Only its name is passed on, since its message may quote the review.
            reply = [None, type(error).__name__]
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1])
