"""Whether a review is in a language that the tagger reads: English, or Hindi-English in either script."""

import re
import unicodedata
from functools import cache

from fiducia.text.transliteration import DEVANAGARI_WORD
from fiducia.text.words import ascii_words, read_rows, read_words

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_READABLE_LETTER = re.compile(r"[a-zA-Z\u0900-\u097f]")
# Letters of any script beyond Latin and Devanagari, with the vowel signs of the Indic and South-East Asian ones.
_OTHER_LETTERS = re.compile(r"(?:[^\W\d_\x00-\u036f\u0900-\u097f]|[\u0980-\u0eff]){2,}")
# One of these says as much as two letters or more.
_SYLLABLE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")


def is_readable(text: str) -> bool:
    """False for a review that is mainly in another script or language. With no sign of one, it is taken as English.

    >>> is_readable("Tacos al pastor, chile con carne: 10/10"), is_readable("Khana bahut accha tha")
    (True, True)
    >>> is_readable("La comida estaba muy rica"), is_readable("Очень вкусно")
    (False, False)
    """
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        if _is_other_script(text) or _is_other_devanagari(text):
            return False
    known, foreign = _common_words()
    words = ascii_words(text)
    if foreign.isdisjoint(words):
        return True
    signs = foreign.intersection(words)
    ours = sum(map(known.__contains__, words))
    theirs = sum(map(signs.__contains__, words))
    return len(signs) < 2 or theirs <= ours or theirs * 8 < len(words)


def _is_other_script(text: str) -> bool:
    other = "".join(_OTHER_LETTERS.findall(text))
    return bool(other) and len(other) + len(_SYLLABLE.findall(other)) > len(_READABLE_LETTER.findall(text))


def _is_other_devanagari(text: str) -> bool:
    """Marathi and Nepali share Hindi's script."""
    words = re.findall(DEVANAGARI_WORD, text)
    known, foreign = _common_words()
    return sum((word.encode() in foreign) - (word.encode() in known) for word in words) >= 2


@cache
def _common_words() -> tuple[frozenset[bytes], frozenset[bytes]]:
    """The commonest words of the languages that are read, and of the others."""
    known = {
        word for language, words in read_rows("languages.tsv") if language in ("en", "hi") for word in words.split()
    }
    return frozenset(map(str.encode, known)), frozenset(map(str.encode, read_words("languages.tsv") - known))
