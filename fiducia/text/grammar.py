"""Hindi word order to English, within runs of words that hold no dish name.

Hindi ends a clause with its verb and negates after the word: `accha nahi tha` is "good not was". Each rule is a
pattern over the tokens' kinds, one letter a token (see `Kind`).
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fiducia.text.glossary import Entry, Kind


class Token(NamedTuple):
    """A word, phrase or sign, with its span in the review. `typed` is in Latin letters."""

    start: int
    end: int
    typed: str
    entry: Entry


class Rule(NamedTuple):
    """A pattern of kinds and the English for a run that fits it. Words that keep their places keep their own spans."""

    pattern: str
    english: Callable[[list[Token]], list[str]]
    word_for_word: bool = False


_NEGATED = {"absolutely": "at all", "totally": "at all"}
_HAVE = {"is": "has", "am": "have"}


def rewrite(tokens: list[Token]) -> Iterator[tuple[int, int, str]]:
    """Each run's span in the review, with its English."""
    kinds = "".join(_kind(token) for token in tokens)
    for found in _RUN.finditer(kinds):
        run = tokens[found.start() : found.end()]
        rule = _RULES[str(found.lastgroup)]
        words = rule.english(run)
        if rule.word_for_word:
            yield from ((token.start, token.end, word) for token, word in zip(run, words, strict=True))
        else:
            yield run[0].start, run[-1].end, " ".join(filter(None, words))


def _kind(token: Token) -> str:
    """An English quality or virtue is in capitals, since it moves only for a Hindi word beside it."""
    kind = token.entry.kind
    return kind.upper() if token.entry.gloss is None and kind in "qnd" else kind


def _english(token: Token, before_quality: bool = False) -> str:
    if token.entry.gloss is None:
        return token.typed
    return token.entry.gloss.split("/")[-1 if before_quality else 0]


def _only(run: list[Token], kinds: str) -> list[str]:
    """The English for the tokens of some kinds, with degrees in the form that fits what follows."""
    chosen = [token for token in run if token.entry.kind in kinds]
    return [_english(token, before_quality=token is not chosen[-1]) for token in chosen]


def _in_order(run: list[Token]) -> list[str]:
    return _only(run, "".join(Kind))


def _predicate(run: list[Token]) -> list[str]:
    """bahut accha nahi tha: was not very good."""
    copulas = _only(run, "b") or ["was" for _ in _only(run, "h")]
    negation, qualities = _only(run, "x")[:1], _only(run, "dq")
    if negation:
        qualities = [_NEGATED.get(word, word) for word in qualities]
    return [*copulas[:1], *negation, *qualities]


def _lack(run: list[Token]) -> list[str]:
    """me koi swad nahi tha: had no taste."""
    have = [_HAVE.get(copula, "had") for copula in _only(run, "b")[:1]] or ["has"]
    if any(token.entry.kind is Kind.DEGREE and token.entry.gloss == "too much/too" for token in run):
        return [*have, "not much", *_only(run, "n")]
    return [*have, "no", *_only(run, "qn")]


def _action(run: list[Token]) -> list[str]:
    """jal gaya tha: burnt. lena mat: don't take."""
    return [*_only(run, "x")[:1], *_only(run, "svh")[:1]]


def _preposition(run: list[Token]) -> list[str]:
    """ghar pe: at home."""
    return _in_order(run[::-1])


def _as_typed(run: list[Token]) -> list[str]:
    """gajar ka halwa."""
    return [token.typed for token in run]


def _conjunction(run: list[Token]) -> list[str]:
    """After a verb or a quality, `ki` is "that" and `ke` is "having"; neither is the genitive."""
    return [{"ki": "that", "ke": ""}.get(run[0].typed.lower(), _english(run[0]))]


# At each place the first rule that fits is taken.
_RULES = {
    "dish": Rule("[iu]gf|igi", _as_typed, word_for_word=True),
    "lack": Rule("o?[dp]{0,6}q?[nN][pd]*xp?[bh]*", _lack),
    "predicate": Rule("x?(?:[dD]p*){0,4}[qQd]p*(?:d?p*x[bh]*|(?:[bh]p*)+(?:x(?![vshqQ])b*)?)", _predicate),
    "action": Rule("[sv]p*x(?![vs])[hb]*|s[hb]+(?:p*x(?![vshqQ]))?|[vh][hb]+|hp*x(?![vshb])", _action),
    "copula": Rule("x?b+", _predicate),
    "degree": Rule("(?:dp*){1,4}[qQ]", _in_order, word_for_word=True),
    "preposition": Rule("wo", _preposition),
    "conjunction": Rule("(?<=[qQbhvsx])g", _conjunction),
    "word": Rule(".", _in_order),
}
_RUN = re.compile("|".join(f"(?P<{name}>{rule.pattern})" for name, rule in _RULES.items()))
