"""The shipped word lists, and a quick split of a text into words to look up in them."""

from functools import cache
from pathlib import Path

_DATA = Path(__file__).with_name("data")
_LOWER_LETTERS = bytes(ord(c.lower()) if c.isascii() and c.isalpha() else ord(" ") for c in map(chr, range(256)))


def ascii_words(text: str) -> list[bytes]:
    """The runs of ASCII letters, in lower case. Bytes split several times as fast as a regular expression does."""
    return text.encode("ascii", "replace").translate(_LOWER_LETTERS).split()


def read_rows(name: str) -> list[list[str]]:
    """The tab-separated fields of each line of a shipped file, less its comments."""
    lines = (_DATA / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("# ")]


@cache
def read_words(name: str) -> frozenset[str]:
    """The words in the last field of each line of a shipped file."""
    return frozenset(word for row in read_rows(name) for word in row[-1].split())
