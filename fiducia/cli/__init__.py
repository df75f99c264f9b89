"""The command line: parse, call the model, present."""

import os
import sys

from fiducia.errors import FiduciaError


def main() -> None:
    from fiducia.cli.app import app
    from fiducia.cli.terminal import say

    try:
        app(prog_name="fiducia")
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (FiduciaError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
