"""Showing users' text in a terminal, as text."""

import re
import sys

# Control codes, and the marks that reverse the direction of what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """The same number of characters, none of which a terminal acts on."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def say(*lines: str) -> None:
    for line in lines:
        print(harmless(line), file=sys.stderr)
