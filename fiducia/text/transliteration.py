"""Devanagari in the Latin spelling that menus and reviews use."""

import re
import unicodedata
from functools import cache

from fiducia.text.words import read_rows

DEVANAGARI_WORD = r"[\u0900-\u0963\u0971-\u097f][\u0900-\u0963\u0971-\u097f\u200c\u200d]*"
# The virama, which removes a consonant's own vowel; the dot of borrowed sounds; the nasal signs.
_VIRAMA, _NUKTA, _NASALS = "\u094d", "\u093c", "\u0901\u0902"
_SCHWA = "a"


def _table(letters: str, spellings: str) -> dict[str, str]:
    return dict(zip(letters, spellings.split(), strict=True))


_CONSONANTS = _table(
    "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह",
    "k kh g gh n ch chh j jh n t th d dh n t th d dh n p ph b bh m y r l l v sh sh s h",
)
_DOTTED = _table("जफ", "z f")
_VOWELS = _table("अआइईउऊऋएऐओऔऑऍऎऒ", "a aa i ee u oo ri e ai o au o e e o")
_VOWEL_SIGNS = _table("ािीुूृेैोौॉॅॆॊ", "aa i ee u oo ri e ai o au o e e o")
_SIGNS = str.maketrans("०१२३४५६७८९।॥॰", "0123456789...")
_LOOSE = str.maketrans("ॉऑँीूईैॅ", "ाआंिुइेे", _NUKTA + "\u200c\u200d")
_SHORT_ENDS = {"aa": "a", "ee": "i", "oo": "u"}


def to_latin(text: str) -> str:
    """Respell the Devanagari in a text, English loans as in English, and leave the rest.

    >>> to_latin("चिकन बिरयानी, पनीर 65")
    'chicken biryani, paneer 65'
    """
    if text.isascii():
        return text
    return re.sub(DEVANAGARI_WORD, lambda word: usual_spelling(word[0]), text).translate(_SIGNS)


def usual_spelling(word: str) -> str:
    """One Devanagari word as a menu would print it."""
    return listed_spelling(word) or re.sub("(?<=.)aa", "a", sound_out(word))


def listed_spelling(word: str) -> str | None:
    """The spelling of an English loan or of a dish, where it does not follow from the letters."""
    return _listed().get(_loose(word))


def sound_out(word: str) -> str:
    """One Devanagari word as it is said, with long vowels doubled: काम is `kaam`, and कम is `kam`."""
    sounds = _sounds(word)
    _drop_silent_schwas(sounds)
    if len(sounds) > 1:
        sounds[-1] = _SHORT_ENDS.get(sounds[-1], sounds[-1])
    spelling = re.sub("~(?=[pb])", "m", "".join(sounds)).replace("~", "n")
    return spelling.replace("chch", "cch")


def _sounds(word: str) -> list[str]:
    """Consonants and vowels, with every inherent vowel written out and `~` for a nasal sign."""
    sounds: list[str] = []
    previous = ""
    for letter in unicodedata.normalize("NFD", word).replace("ज्ञ", "ग्य"):
        after_consonant = previous in _CONSONANTS
        if letter == _NUKTA:
            if previous in _DOTTED:
                sounds[-2] = _DOTTED[previous]
            continue
        if after_consonant and (letter == _VIRAMA or letter in _VOWEL_SIGNS):
            sounds.pop()
        if letter in _CONSONANTS:
            sounds += [_CONSONANTS[letter], _SCHWA]
        elif letter in _NASALS:
            sounds.append("~")
        elif vowel := _VOWEL_SIGNS.get(letter) or _VOWELS.get(letter):
            sounds.append(vowel)
        previous = letter
    return sounds


def _drop_silent_schwas(sounds: list[str]) -> None:
    """Drop the inherent vowel at the end, and then, from the right, between vowel-consonant and consonant-vowel."""
    if len(sounds) > 2 and sounds[-1] == _SCHWA and (sounds[-2] not in "ry" or _is_vowel(sounds[-3])):
        sounds.pop()
    for at in range(len(sounds) - 3, 1, -1):
        if sounds[at] == _SCHWA and sounds[at + 1] != "~" and at + 2 < len(sounds):
            around = [_is_vowel(sounds[at + step]) for step in (-2, -1, 1, 2)]
            if around == [True, False, False, True]:
                del sounds[at]


def _is_vowel(sound: str) -> bool:
    return sound[0] in "aeiou~" or sound == "ri"


def _loose(word: str) -> str:
    """A word without the differences that writers of loans disagree on."""
    return re.sub("[नणम]्(?=[क-भ])", "ं", unicodedata.normalize("NFD", word).translate(_LOOSE))


@cache
def _listed() -> dict[str, str]:
    return {_loose(word): latin for latin, words in read_rows("loans.tsv") for word in words.split()}
