"""From a dish as typed to its one name. The result depends on the phrase alone, never on other reviews."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from fiducia.dishes.lexicon import kinds, known_words, spellings

LONGEST_PHRASE = 3
# Only a common word attracts typos: a rare one is more often a neighbour of some other rare word.
TYPO_TARGETS = 1200
_ACCENTS = re.compile("[\u0300-\u036f]")
_SEPARATORS = re.compile(r"[^\w\u0900-\u0963]+|_")
_SOUNDS = [("ee", "i"), ("oo", "u"), ("ck", "k"), ("ph", "f"), ("w", "v"), ("z", "j"), ("y", "i"), ("q", "k")]
_SILENT = re.compile(r"(?<=[bdgjkt])h|(.)(?=\1)")
_LOOSE_ENDS = re.compile(r"^(?:(?:and|with|the|an?) )+|(?: (?:and|with|in|of|the|s))+$")
# These are plural by habit, except before another word: "beans", but "bean sprouts".
_PLURAL_MODIFIER = re.compile(r"\b(bean|ring|rib|tender|prawn|noodle|wing|stick|chip|ball)s(?= (?!and |with |in |on ))")
_PORTION = re.compile(
    r"\([^()]*\)|\[[^][]*\]|\b(?:small|medium|large|regular|[\d.]{1,6} ?(?:ml|l|ltr|oz|g|gm|pcs?|pieces?|inch))\b",
    re.IGNORECASE,
)


def sound(word: str) -> str:
    """A key shared by the ways in which one word is put into Latin letters."""
    for letters, plain in _SOUNDS:
        word = word.replace(letters, plain)
    return _SILENT.sub("", word)


@cache
def _known() -> frozenset[str]:
    return frozenset(known_words())


@cache
def _by_sound() -> dict[str, str]:
    return {sound(word): word for word in reversed(known_words())}


def _listed(word: str) -> bool:
    return word in _known() or word in spellings()


def _numbers(word: str) -> list[str]:
    """The word as it is, then its possible singulars, then its plural (noodles are plural by habit)."""
    if not word.endswith("s"):
        return [word, word + "s"]
    return [word, word[:-1], word.removesuffix("es"), re.sub("ies$", "y", word)]


def _nearest(word: str) -> str | None:
    edits = (len(word) >= 5) + (len(word) >= 9)
    matches = process.extract(word, known_words()[:TYPO_TARGETS], scorer=OSA.distance, score_cutoff=edits)
    return next((match for match, _, _ in matches if match[0] == word[0]), None)


def _split(word: str) -> str | None:
    parts = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
    return next((f"{left} {right}" for left, right in parts if _listed(left) and _listed(right)), None)


@lru_cache(maxsize=100_000)
def spell_word(word: str) -> str:
    forms = _numbers(word) if len(word) > 3 else [word]
    mended = next(filter(_listed, forms), None)
    if not mended and len(word) > 3 and word.isalpha():
        by_sound = filter(None, (_by_sound().get(sound(form)) for form in forms))
        mended = next(by_sound, None) or next(
            filter(None, (mend(form) for mend in (_nearest, _split) for form in forms)), None
        )
    word = mended or re.sub(r"(?<=\w\w[^siu])s$", "", word)
    return spellings().get(word, word)


@lru_cache(maxsize=200_000)
def spell(phrase: str) -> str:
    """The name of a dish: lower case, singular, typos mended.

    >>> spell("Chiken Biriyanis"), spell("mac 'n' cheese"), spell("Fries")
    ('chicken biryani', 'mac and cheese', 'french fries')
    """
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", phrase)).casefold().replace("&", " and ")
    typed = _SEPARATORS.sub(" ", re.sub(r"['’`]s\b", "s", plain)).split()
    if whole := spellings().get("=" + " ".join(typed)):
        return whole
    words = " ".join(map(spell_word, _respell_phrases(typed))).split()
    # "Haleem haleem haleem!" is one dish, but "peri peri" is no repeat.
    words = [word for before, word in pairwise(["", *words]) if word != before or word not in kinds()]
    name = " ".join(_respell_phrases(words))
    name = _PLURAL_MODIFIER.sub(r"\1", _LOOSE_ENDS.sub("", name))
    return spellings().get("=" + name, name)


def _respell_phrases(words: list[str]) -> list[str]:
    for size in range(LONGEST_PHRASE, 1, -1):
        for start in range(len(words) - size, -1, -1):
            if (name := spellings().get(" ".join(words[start : start + size]))) and start + size <= len(words):
                words[start : start + size] = name.split()
    return words


def spell_item(item: str) -> str:
    """The name of a line on a bill, which may come with a size or a count.

    >>> spell_item("Chicken Biriyani (Half)"), spell_item("Large Coke 1.5 ltr")
    ('chicken biryani', 'coke')
    """
    return spell(_PORTION.sub(" ", item))
