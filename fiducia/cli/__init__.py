"""The command line: parse, call the model, present."""

import os
import sys

from fiducia.errors import FiduciaError


def main() -> None:
    from fiducia.cli.app import app
    from fiducia.cli.terminal import say

    # A stream that can't hold an emoji shouldn't stop the table.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="fiducia")
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (FiduciaError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
