"""What the classifiers see of a text: its cleaned words, with what is negated marked and opinion words classed."""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from fiducia.text.cleaning import clean_words, replace_emoticons

PRAISE, COMPLAINT, MIDDLING = OPINIONS = ("praise", "complaint", "middling")

_CLAUSE_END = re.compile(r"[.,;:!?()\n]+")
_NEGATIONS = {"not", "no", "never", "nothing", "none", "neither", "nor", "cannot", "without", "hardly", "barely"}
_CONTRASTS = {"but", "however", "though", "although", "yet", "except"}
_NEGATION_REACH = 3
_OPPOSITE = {PRAISE: COMPLAINT, COMPLAINT: PRAISE, MIDDLING: COMPLAINT}
_MOST_COUNTED = 5
# Opinions that take two words, or a word that is harmless alone.
_PHRASES = {
    phrase: opinion
    for opinion, phrases in {
        PRAISE: "must try, must order, must get, well cooked, cooked well, well made, top notch, "
        "really like, mind blowing",
        COMPLAINT: "not like, not taste, no taste, no flavor, no flavour, not cooked, not eat, not order, not mark, "
        "below average, never again, less quantity, very less, very hard",
        MIDDLING: "not bad, nothing special, not special",
    }.items()
    for phrase in phrases.split(", ")
}
_EXCESSES = frozenset("spicy sweet sour hard thick thin small little less much heavy loud long".split())


class Word(NamedTuple):
    text: str
    negated: bool
    opinion: str | None


def words(text: str) -> list[Word]:
    """The cleaned words. A negation reaches three words on, within its clause, and turns their opinion round.

    >>> [(word.text, word.opinion) for word in words("Not fresh, but tasty")]
    [('not', None), ('fresh', 'complaint'), ('but', None), ('tasty', 'praise')]
    """
    found = []
    for clause in _CLAUSE_END.split(replace_emoticons(text)):
        reach = 0
        for previous, word in pairwise(["", *clean_words(clause)]):
            if word in _CONTRASTS or word.startswith("emoji_") or (previous, word) == ("not", "only"):
                reach = 0
            opinion = _opinion(word)
            if opinion and reach:
                opinion = _OPPOSITE[opinion]
            if previous == "too" and word in _EXCESSES and not reach:
                opinion = COMPLAINT
            found.append(Word(word, reach > 0, _PHRASES.get(f"{previous} {word}", opinion)))
            reach = _NEGATION_REACH if word in _NEGATIONS else max(0, reach - 1)
    return found


def opinions(text: str) -> Counter[str]:
    """How many of a text's words are praise, complaint and middling."""
    return Counter(word.opinion for word in words(text) if word.opinion)


def terms(text: str) -> set[str]:
    """The bag of words: each word, each two in a row, and counts of opinion words.

    `<praise 2>` means at least two words of praise, and `<praise ahead 2>` at least two more than of complaint.

    >>> sorted(terms("not tasty"))
    ['<complaint 1>', '<complaint ahead 1>', 'not', 'not tasty', '¬tasty']
    """
    found = words(text)
    counts = Counter(word.opinion for word in found if word.opinion)
    lead = counts[PRAISE] - counts[COMPLAINT]
    counts[f"{PRAISE if lead > 0 else COMPLAINT} ahead"] = abs(lead)
    return {
        *(f"¬{word.text}" if word.negated else word.text for word in found),
        *(f"{first.text} {second.text}" for first, second in pairwise(found)),
        *(f"<{name} {n}>" for name, count in counts.items() for n in range(1, min(count, _MOST_COUNTED) + 1)),
    }


@lru_cache(maxsize=1 << 16)
def _opinion(word: str) -> str | None:
    listed = _opinion_words()
    forms = (word, *(f"{word[:length]}*" for length in range(len(word), 2, -1) if length < 20))
    return next((listed[form] for form in forms if form in listed), None)


@cache
def _opinion_words() -> dict[str, str]:
    sections = re.split(r"\[(\w+)\]", Path(__file__).with_name("opinion_words.txt").read_text(encoding="utf-8"))
    return {word: name for name, listed in zip(sections[1::2], sections[2::2], strict=True) for word in listed.split()}
