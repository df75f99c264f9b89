"""Reading a batch of texts: the unit of work on one core, here or on a cluster."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from fiducia.dishes.naming import name_mentions
from fiducia.text.gloss import Glossed, gloss
from fiducia.text.language import is_readable

# Start, end, dish, polarity and score.
Mention = tuple[int, int, str, str, float]
# Raise this when a change to the code alters what is read from a text, so that stored readings are not reused.
READING_VERSION = 2


class Reader(Protocol):
    """The tagger or the parser. The fingerprint changes whenever the results could."""

    @property
    def fingerprint(self) -> str: ...

    def read(self, texts: Sequence[str]) -> list[list[tuple[int, int, str, float]]]: ...


def read_batch(texts: Sequence[str], reader: Reader, glossing: bool) -> list[list[Mention] | None]:
    """Each text's mentions, or None where it is in a language that can't be read."""
    readable = {text: gloss(text) if glossing else Glossed(text) for text in texts if is_readable(text)}
    mentions: dict[str, list[Mention]] = {}
    for (text, glossed), found in zip(readable.items(), reader.read([g.text for g in readable.values()]), strict=True):
        dishes = name_mentions(glossed.text, [(start, end) for start, end, _, _ in found])
        mentions[text] = [
            (*glossed.source_span(start, end), dish, polarity, score)
            for (start, end, polarity, score), dish in zip(found, dishes, strict=True)
            if dish
        ]
    return [mentions.get(text) for text in texts]


def fingerprint(reader: Reader, glossing: bool) -> bytes:
    """Identifies everything but the text that `read_batch` depends on."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(f"{READING_VERSION} {reader.fingerprint} {glossing}".encode())
    for path in sorted([*package.glob("dishes/*.t??"), *package.glob("text/data/*.t??")]):
        digest.update(path.read_bytes())
    return digest.digest()
