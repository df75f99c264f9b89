"""Offline translation of Hindi-English: English words in place of Hindi ones, with a map back to the review."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from fiducia.text.glossary import Evidence, Kind, glossary
from fiducia.text.grammar import Token, rewrite
from fiducia.text.transliteration import DEVANAGARI_WORD, to_latin
from fiducia.text.words import ascii_words

_DEVANAGARI = re.compile(r"[\u0900-\u097f]")
_LATIN_WORD = r"[a-zA-ZÀ-ÖØ-öø-ɏ]+"
_TOKEN = re.compile(rf"{DEVANAGARI_WORD}|{_LATIN_WORD}(?:['’]{_LATIN_WORD})*|\d+[a-zA-Z]*|[^\s-]|\n")
_VERDICT_KINDS = (Kind.QUALITY, Kind.VIRTUE, Kind.STEM, Kind.NEGATION)
_SENTENCE_ENDS = frozenset(".!?।॥\n")


class Edit(NamedTuple):
    """A stretch of the review, and the stretch of the glossed text that took its place."""

    source_start: int
    source_end: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Glossed:
    """A review in English words. Outside its `edits`, `text` is the review as typed."""

    text: str
    edits: Sequence[Edit] = ()

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` is in the review. Part of a gloss stands for all the words that it replaced."""
        return self._carry(start, end, 2, 0)

    def glossed_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the review is in `text`."""
        return self._carry(start, end, 0, 2)

    def _carry(self, start: int, end: int, here: int, there: int) -> tuple[int, int]:
        """Map a span between two sides of the edits, each given as the index of its start in an `Edit`."""
        if before := bisect_right(self.edits, start, key=itemgetter(here)):
            edit = self.edits[before - 1]
            start = edit[there] if start < edit[here + 1] else edit[there + 1] + start - edit[here + 1]
        if before := bisect_left(self.edits, end, key=itemgetter(here)):
            edit = self.edits[before - 1]
            end = edit[there + 1] + max(0, end - edit[here + 1])
        return start, max(start, end)


def gloss(text: str) -> Glossed:
    """Put a review's Hindi into English, keeping dish names. An English review comes back as it is.

    >>> glossed = gloss("Gajar ka halwa accha nahi tha, par lassi ekdum mast")
    >>> glossed.text
    'Gajar ka halwa was not good, but lassi totally awesome'
    >>> glossed.source_span(33, 38)
    (35, 40)
    """
    if not any(map(_is_hindi, ascii_words(text))) and (text.isascii() or not _DEVANAGARI.search(text)):
        return Glossed(text)
    tokens = list(_join_phrases(text, _words(text)))
    hindi = [token.entry.kind for token in tokens if token.entry.evidence is Evidence.HINDI]
    english = sum(token.entry.kind is Kind.ENGLISH for token in tokens)
    # One stray word in an English review is more often a name or a slip than Hindi, unless it gives a verdict.
    stray = not hindi or (len(hindi) == 1 and hindi[0] not in _VERDICT_KINDS and english > 2)
    if stray and not _DEVANAGARI.search(text):
        return Glossed(text)
    mainly_hindi = len(hindi) > 1 + english
    settled = [token for sentence in _sentences(tokens) for token in _settle(sentence, mainly_hindi)]
    return _apply(text, rewrite(settled))


@lru_cache(maxsize=1 << 16)
def _is_hindi(word: bytes) -> bool:
    return glossary().word(word.decode()).evidence is Evidence.HINDI


def _words(text: str) -> list[Token]:
    look_up = glossary().word
    return [Token(*found.span(), to_latin(found[0]), look_up(found[0].lower())) for found in _TOKEN.finditer(text)]


def _join_phrases(text: str, words: list[Token]) -> Iterator[Token]:
    """Make one token of the longest phrase at each place. A dish name stays in words, each marked as a food."""
    phrases, starts = glossary().phrases, glossary().phrase_starts
    at = 0
    while at < len(words):
        lemmas: tuple[str, ...] = (words[at].entry.lemma,)
        entry, last, ahead = None, at, at
        while lemmas in starts and (ahead := ahead + 1) < len(words):
            longer = (*lemmas, words[ahead].entry.lemma)
            if longer in phrases:
                entry, last = phrases[longer], ahead
            if longer in starts or longer in phrases or words[ahead].entry.kind is not Kind.PARTICLE:
                lemmas = longer
        run = words[at : last + 1]
        if entry is None:
            yield words[at]
        elif entry.gloss is None:
            for word in run:
                yield word._replace(
                    entry=entry if text[word.start].isascii() else entry._replace(evidence=Evidence.HINDI)
                )
        else:
            sure = any(word.entry.evidence is Evidence.HINDI for word in run)
            start, end = run[0].start, run[-1].end
            yield Token(start, end, text[start:end], entry if sure else entry._replace(evidence=Evidence.EITHER))
        at = last + 1


def _sentences(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if token.typed in _SENTENCE_ENDS or end == len(tokens):
            yield tokens[start:end]
            start = end


def _settle(sentence: list[Token], mainly_hindi: bool) -> Iterator[Token]:
    """Leave a word that could be English as typed, unless Hindi is nearer to it than English is."""
    hindi = [at for at, token in enumerate(sentence) if token.entry.evidence is Evidence.HINDI]
    english = [at for at, token in enumerate(sentence) if token.entry.kind is Kind.ENGLISH]
    for at, token in enumerate(sentence):
        if token.entry.evidence is not Evidence.EITHER:
            yield token
            continue
        if token.typed.lower() == "the":
            is_hindi = _is_were(sentence, at)
        else:
            is_hindi = (mainly_hindi or bool(hindi)) and _distance(at, hindi) <= _distance(at, english)
        yield token if is_hindi else token._replace(entry=token.entry._replace(kind=Kind.UNKNOWN, gloss=None))


def _is_were(sentence: list[Token], at: int) -> bool:
    """Hindi `the` ends its clause, where the English one opens a noun phrase."""
    if at == 0:
        return False
    if at + 1 == len(sentence) or sentence[at + 1].typed in {",", *_SENTENCE_ENDS}:
        return True
    before, after = sentence[at - 1].entry, sentence[at + 1].entry
    if after.gloss is None and not any(
        token.entry.evidence is Evidence.HINDI for token in sentence[max(0, at - 4) : at + 4]
    ):
        return False
    if before.kind is Kind.ENGLISH or not sentence[at - 1].typed[:1].isalpha():
        return False
    ends_clause = before.kind in (Kind.QUALITY, Kind.VERB, Kind.HELPER, Kind.COPULA, Kind.NEGATION, Kind.DEGREE)
    return (ends_clause and before.gloss is not None) or after.gloss is not None or after.kind is Kind.ENGLISH


def _distance(at: int, places: list[int]) -> float:
    after = bisect_left(places, at)
    return min((abs(place - at) for place in places[max(0, after - 1) : after + 1]), default=float("inf"))


def _apply(text: str, replacements: Iterator[tuple[int, int, str]]) -> Glossed:
    pieces: list[str] = []
    edits: list[Edit] = []
    done = length = 0
    for start, end, english in replacements:
        if english == text[start:end]:
            continue
        if not english and start > done and text[start - 1] == " ":
            start -= 1
        elif english and start and text[start - 1].isalnum() and english[0].isalpha():
            english = f" {english}"
        length += start - done
        edits.append(Edit(start, end, length, length + len(english)))
        pieces += [text[done:start], english]
        length += len(english)
        done = end
    return Glossed("".join(pieces) + text[done:], tuple(edits))
