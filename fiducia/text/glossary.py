"""Looking up Hindi words and phrases, however they are spelled."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from fiducia.text.transliteration import listed_spelling, sound_out, usual_spelling
from fiducia.text.words import read_rows, read_words


class Kind(StrEnum):
    """What a word does in a sentence. One letter each, so that a regular expression can match a run of them."""

    QUALITY = "q"  # accha; negated as "not good"
    VIRTUE = "n"  # swad; negated as "no taste"
    DEGREE = "d"  # zyada; has one gloss alone and another before a quality
    PARTICLE = "p"  # hi, bhi; may stand inside any phrase
    NEGATION = "x"  # nahi, mat
    COPULA = "b"  # tha, laga
    HELPER = "h"  # gaya, diya; silent after a stem
    STEM = "s"  # jal, dil jeet
    VERB = "v"
    POSTPOSITION = "o"
    GENITIVE = "g"  # ka; kept between an ingredient and a food
    INGREDIENT = "i"
    FOOD = "f"
    WORD = "w"
    ENGLISH = "e"  # shows that the words around it are English
    UNKNOWN = "u"


class Evidence(StrEnum):
    """What a spelling says about the language around it."""

    HINDI = "hindi"
    EITHER = "either"  # Hindi only among Hindi words
    NONE = "none"


class Entry(NamedTuple):
    """A word or phrase. `gloss` is None where it stays as typed, and `lemma` is the same for all its spellings."""

    lemma: str
    kind: Kind
    gloss: str | None = None
    evidence: Evidence = Evidence.NONE


_KEEP = "="
_DISH_WORDS = (Kind.FOOD, Kind.INGREDIENT)
_SHORTEST_LOOSE, _SHORTEST_SURE = 4, 6
_SOUND_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        ("ee+", "i"),
        ("oo+", "u"),
        ("c+h+(?:c+h+)?", "c"),
        ("ph", "f"),
        ("sh", "s"),
        (r"([a-z])\1+", r"\1"),
        (r"(?<=[aiu])y(?=[aeio])|(?<=e)y\b|(?<=[aeiou][^aeiou\s][eio])n\b", ""),
        (r"(?<=[^aeiou\s])y\b", "i"),
        (r"ay\b", "e"),
        ("ou", "au"),
        (r"ah(?=[^aeiou\s]|a[^aeiou\s])a?|ehe", "eh"),
    ]
]
_SAME_LETTERS = str.maketrans("wzq", "vjk")
_INNER_A = re.compile(r"(?<=[^aeiou\s])a(?=[^aeiou\s])")


def sound_key(word: str) -> str:
    """What the free spellings of a word share.

    >>> {sound_key(word) for word in ["bakwaas", "bakwas", "bakvas", "bakwaaasss"]}
    {'bakvas'}
    """
    word = word.translate(_SAME_LETTERS)
    for pattern, sound in _SOUND_RULES:
        word = pattern.sub(sound, word)
    return word


class Glossary:
    """The shipped words and phrases. Where two entries share a spelling or a sound, the earlier has it."""

    def __init__(self) -> None:
        self._english = read_words("lookalikes.txt")
        self._ambiguous = read_words("ambiguous.txt")
        self._spelled: dict[str, Entry] = {}
        self._phrase_rows: list[tuple[str, Entry]] = []
        for kind, gloss, spellings in [*read_rows("glossary.tsv"), *_conjugated_verbs()]:
            self._add(Kind[kind.upper()], gloss, spellings.split("|"))
        self._sounded: dict[str, Entry] = {}
        self._clipped: dict[str, Entry] = {}
        # One pass of each rule over all the words is far quicker than a pass for each word.
        keys = sound_key("\n".join(self._spelled)).split("\n")
        for key, entry in zip(keys, self._spelled.values(), strict=True):
            if entry.gloss is not None or entry.kind in _DISH_WORDS:
                self._sounded.setdefault(key, entry)
                self._clipped.setdefault(_INNER_A.sub("", key), entry)
        self.word = lru_cache(maxsize=1 << 16)(self._word)
        self.phrases: dict[tuple[str, ...], Entry] = {}
        for phrase, entry in self._phrase_rows:
            self.phrases.setdefault(tuple(self.word(word).lemma for word in phrase.split()), entry)
        self.phrase_starts = {lemmas[:length] for lemmas in self.phrases for length in range(1, len(lemmas))}

    def _add(self, kind: Kind, gloss: str, spellings: list[str]) -> None:
        sure = Entry(f"{spellings[0]} {gloss}", kind, gloss, Evidence.HINDI)
        unsure = sure._replace(evidence=Evidence.EITHER)
        for spelling in spellings:
            if " " in spelling:
                self._phrase_rows.append((spelling, Entry(spelling, kind) if gloss == _KEEP else sure))
            elif gloss == _KEEP:
                self._spelled.setdefault(spelling, Entry(spelling, kind))
            else:
                for form in [spelling[:-1] + ending for ending in "aei"] if spelling.endswith("*") else [spelling]:
                    if form not in self._english:
                        self._spelled.setdefault(form, unsure if form in self._ambiguous else sure)

    def _word(self, word: str) -> Entry:
        """The entry for one lower-case word, in either script."""
        if word.isascii():
            entry = self._spelled.get(word) or (None if word in self._english else self._by_sound(word))
            return entry or Entry(word, Kind.UNKNOWN)
        if not "\u0900" <= word[0] <= "\u097f":
            return Entry(word, Kind.UNKNOWN)
        if word in self._spelled:
            return self._spelled[word]
        latin = usual_spelling(word)
        if listed_spelling(word):
            entry = self._spelled.get(latin)
            entry = entry if entry and entry.gloss is None else None
        else:
            said = sound_out(word)
            entry = self._spelled.get(said) or self._spelled.get(latin) or self._by_sound(said, shortest=1)
            if entry and entry.gloss is None and entry.kind not in _DISH_WORDS:
                entry = self._sounded.get(sound_key(said))
        entry = entry or Entry(latin, Kind.UNKNOWN)
        return entry._replace(evidence=Evidence.HINDI)

    def _by_sound(self, word: str, shortest: int = _SHORTEST_LOOSE) -> Entry | None:
        """The entry that sounds the same, or does so but for a dropped `a` (khrab, bdhiya)."""
        if len(word) < shortest:
            return None
        key = sound_key(word)
        entry = self._sounded.get(key)
        if entry is None and len(clipped := _INNER_A.sub("", key)) >= _SHORTEST_LOOSE:
            entry = self._clipped.get(clipped)
        if entry and entry.gloss is not None and len(key) < _SHORTEST_SURE:
            # A short word may sound like a Hindi one by chance.
            return entry._replace(evidence=Evidence.EITHER)
        return entry


@cache
def glossary() -> Glossary:
    """The glossary, read on first use."""
    return Glossary()


def _conjugated_verbs() -> Iterator[tuple[str, str, str]]:
    """Glossary rows for the regular forms of each verb."""
    for present, past, stems in read_rows("verbs.tsv"):
        for kind, gloss, endings in [
            ("stem", past, [""]),
            ("verb", past, ["_*"]),
            ("verb", present, ["t*"]),
            ("verb", present, ["n*"]),
            ("verb", present, ["o", "iye", "iyega", "_en", "u", "un"]),
            ("verb", f"will {present}", ["ung*", "eng*", "eg*", "_eg*", "og*"]),
            ("verb", past, ["ke", "kar"]),
        ]:
            # `_` is the y that parts two vowels: khaya, but dekha.
            forms = [
                stem + ending.replace("_", "y" if stem[-1] in "aeiou" else "")
                for stem in stems.split("|")
                for ending in endings
            ]
            yield kind, gloss, "|".join(forms)
