"""The choices of how reviews are read, shared by `extract` and `build`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fiducia.errors import FiduciaError

METHODS = ("tagger", "parser")
TRANSLATORS = ("offline", "google", "none")


@dataclass(frozen=True)
class Reading:
    """Each field is the command-line flag of the same name; docs/commands.md describes them."""

    method: str = "tagger"
    tagger: str | Path | None = None
    device: str = "cpu"
    sentiment: str | Path | None = None
    train: Any = None
    threshold: float = 3.0
    dishes: str | Path | Sequence[str] | None = None
    aliases: str | Path | Mapping[str, str] | None = None
    translate: str | Callable[[str], str | None] = "offline"
    translation_cache: str | Path | None = None
    threads: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise FiduciaError(f"There is no reading method {self.method!r}. Choose tagger or parser.")
        if not callable(self.translate) and self.translate not in TRANSLATORS:
            raise FiduciaError(f"There is no translator {self.translate!r}. Choose offline, google or none.")
        if self.threads is not None and self.threads < 1:
            raise FiduciaError("--threads must be 1 or more.")
        other, flags = (
            ("parser", ("sentiment", "train", "dishes")) if self.method == "tagger" else ("tagger", ("tagger",))
        )
        for flag in flags:
            if getattr(self, flag) is not None:
                raise FiduciaError(f"--{flag} belongs to --method {other}. Add that, or leave --{flag} out.")
        if self.method == "parser" and self.device != "cpu":
            raise FiduciaError("The parser runs only on the CPU. Leave out --device.")

    def check_unused(self) -> None:
        """Given mentions are not read again, so a choice that would have changed them must not pass in silence."""
        for flag in ("method", "tagger", "translate"):
            if getattr(self, flag) != getattr(Reading, flag):
                raise FiduciaError(f"--mentions replaces the reading. Give --{flag} to extract, and leave it out here.")
