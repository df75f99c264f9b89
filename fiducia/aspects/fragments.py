"""Each dish's own fragment of a review, by the dependency parse (the paper's section 2, part ii).

A fragment is the dish's clause, less what is said there of other things, and the clauses that go on about the dish.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import pandas as pd

from fiducia.dishes.lexicon import known_dishes, known_words, spellings
from fiducia.errors import FiduciaError, import_extra
from fiducia.sentiment.features import opinions
from fiducia.text.cleaning import remove_stop_words

Span = tuple[int, int]
Token = Any  # spaCy is an extra, so its types can't be named here.

MODEL = "en_core_web_sm"
_WORD = re.compile(r"[\w\u0300-\u036f\u0900-\u0963]+|&")
_RUN = re.compile(r"[\w\u0300-\u036f\u0900-\u0963& \xa0'’-]+")  # A name crosses no other punctuation.
_LONGEST_NAME = 5
_PLURAL = re.compile(r"(?:(?<=[cs]h)|(?<=ss)|(?<=[ox]))es?$|(?<=..)(?<!s)s$")
_REACH = 300  # Characters parsed on each side of a dish, at most.
_LONGEST_PASSAGE = 3000
_SENTENCE_END = re.compile(r"[.!?]+\s|\n")
_GLUED_STOP = re.compile(r"(?<=[^\W\d]{2})([.,!?]+)(?=[^\W\d]{2})")
_COPULA_AFTER = re.compile(r" +(?:is|was|are|were)\b", re.IGNORECASE)
_PREDICATE_BEFORE = re.compile(r"\b(?:is|was|are|were) +((?:(?!and |but |the )\w+ +){1,3})$", re.IGNORECASE)

_SUBJECTS = {"nsubj", "nsubjpass"}
_CLAUSE_LINKS = {"conj", "ccomp", "advcl", "parataxis", "dep"}
_MODIFIERS = {"amod", "det", "compound", "nmod", "advmod", "neg", "nummod", "poss", "relcl", "acl"}
_REPORTING = {"think", "thought", "say", "said", "feel", "felt", "believe", "wish", "find", "found", "know"}
_NEGATIONS = {"not", "n't", "n’t", "nt", "no", "nothing", "none", "never"}
_EXCEPTING = {"except", "excluding", "barring", "unlike"}
_PRONOUNS = frozenset("it its they them this that these those which both all everything each".split())
_PARTS = re.compile(
    r"(taste|flavou?r|portion|quantity|quality|texture|size|serving|piece|meat|chicken|mutton|paneer|sauce|gravy|crust|filling|spice"
    r"|masala|dish|item|bite|presentation)s?"
)
_OTHER_TOPICS = re.compile(
    r"(place|restaurant|service|staff|waiter|waitress|server|ambi[ae]nce|atmosphere|decor|music|delivery|experience"
    r"|visit|overall|food|location|parking|time)s?"
)


class Fragment(NamedTuple):
    """The words meant for one dish: with its name, and without it (`bitter gourd` is no complaint)."""

    text: str
    said: str


class _Passage(NamedTuple):
    """A stretch of one text, and the spans in it."""

    source: int
    start: int
    end: int
    spans: list[Span]


class DishMatcher:
    """Finds listed dishes in any case, singular or plural, in their usual spellings, the longest first.

    >>> DishMatcher(["naan", "garlic naan", "curry"]).find("Two Garlic Naans and curries")
    [(4, 16, 'garlic naan'), (21, 28, 'curry')]
    """

    def __init__(self, dishes: Sequence[str] | None = None) -> None:
        listed = known_dishes() if dishes is None else dishes
        self.dishes = sorted({dish.strip().lower() for dish in listed if _WORD.search(dish)})
        if isinstance(listed, str) or not self.dishes:
            raise FiduciaError(
                "Give the dishes as a list with at least one name, or leave it out for the shipped list."
            )
        self._names = {_key(dish): dish for dish in reversed(self.dishes)}
        for other, ours in spellings().items():
            if _key(ours) in self._names:
                self._names.setdefault(_key(other), self._names[_key(ours)])
        self._beginnings = {name[:length] for name in self._names for length in range(1, len(name) + 1)}
        menu_words = remove_stop_words(known_words()) if dishes is None else []
        self.menu_words = {_stem(word) for word in menu_words if not opinions(word)}

    def find(self, text: str) -> list[tuple[int, int, str]]:
        """The start, end and name of each dish in the text."""
        found: list[tuple[int, int, str]] = []
        for run in _RUN.finditer(text):
            words = list(_WORD.finditer(text, *run.span()))
            stems = tuple(_stem(word[0]) for word in words)
            for first, after in self._grow(stems, self._listed(stems)):
                start, end = words[first].start(), words[after - 1].end()
                typed = text[start:end].lower()
                # `tender` is not one of the `tenders`, and `the chicken was dry` goes on about the `chicken biryani`.
                is_opinion = after - first == 1 and opinions(typed)
                is_part = found and typed in found[-1][2].split()[:-1] and _PARTS.fullmatch(typed)
                if not is_opinion and not (is_part and _COPULA_AFTER.match(text, end)):
                    found.append((start, end, self._names.get(stems[first:after], typed)))
        return found

    def _listed(self, stems: tuple[str, ...]) -> Iterator[Span]:
        first = 0
        while first < len(stems):
            after, longest = first + 1, None
            while after <= len(stems) and stems[first:after] in self._beginnings:
                longest = after if stems[first:after] in self._names else longest
                after += 1
            if longest:
                yield first, longest
            first = longest or first + 1

    def _grow(self, stems: tuple[str, ...], listed: Iterable[Span]) -> list[Span]:
        """No list holds every menu's names, so the shipped one takes in the menu words just before a match."""
        grown: list[Span] = []
        for first, after in listed:
            previous = grown[-1][1] if grown else 0
            while first > previous and stems[first - 1] in self.menu_words:
                first -= 1
            if self.menu_words and grown and first == previous and after - grown[-1][0] <= _LONGEST_NAME:
                first = grown.pop()[0]
            grown.append((first, after))
        return grown


def _key(name: str) -> tuple[str, ...]:
    return tuple(map(_stem, _WORD.findall(name)))


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    """One form for a word and its plural: `curry` and `curries`, `brownie` and `brownies`, `dish` and `dishes`."""
    word = spellings().get(word.casefold(), word.casefold())
    if word in ("&", "n"):
        return "and"
    return re.sub(r"(?<=..)(?:ie|y)$", "i", _PLURAL.sub("", word))


@cache
def english() -> Any:
    """spaCy's English tagger and parser."""
    spacy = import_extra("spacy", "parser")
    try:
        return spacy.load(MODEL, exclude=["ner", "lemmatizer", "senter"])
    except OSError as error:
        raise FiduciaError(f"spaCy's English model is not installed. Run: python -m spacy download {MODEL}") from error


def fragments(reviews: pd.DataFrame, dishes: Sequence[str] | None = None) -> pd.DataFrame:
    """Find `dishes` (by default the shipped list) in reviews that have a `review_id` and a `text`.

    Returns a row for each mention: `review_id, start, end, dish, fragment, said`. `said` lacks the dish's name.
    """
    matcher = DishMatcher(dishes)
    texts = reviews[["review_id", "text"]].dropna(subset="text")
    found = [(review_id, *match) for review_id, text in texts.itertuples(index=False) for match in matcher.find(text)]
    return mention_fragments(reviews, pd.DataFrame(found, columns=["review_id", "start", "end", "dish"]))


def mention_fragments(reviews: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """Add `fragment` and `said` to mentions that have a `review_id`, a `start` and an `end`."""
    if reviews["review_id"].duplicated().any():
        raise FiduciaError("Two reviews have the same review_id. Give each review its own.")
    texts = reviews.set_index("review_id")["text"].fillna("").to_dict()
    places = list(mentions[["review_id", "start", "end"]].itertuples(index=False, name=None))
    spans: dict[Any, list[Span]] = {}
    for review_id, start, end in places:
        if not 0 <= start < end <= len(texts.get(review_id, "")):
            raise FiduciaError(f"Review {review_id} has no text from {start} to {end}. Correct that mention's span.")
        spans.setdefault(review_id, []).append((start, end))
    found = dict(zip(spans, split([texts[review_id] for review_id in spans], list(spans.values())), strict=True))
    own = [found[review_id][start, end] for review_id, start, end in places]
    return mentions.assign(fragment=[part.text for part in own], said=[part.said for part in own])


def split(texts: Sequence[str], spans: Sequence[Iterable[Span]]) -> list[dict[Span, Fragment]]:
    """The fragment of each span of each text. Only the sentences about the spans are parsed."""
    passages = [passage for source, text in enumerate(texts) for passage in _passages(source, text, spans[source])]
    found: list[dict[Span, Fragment]] = [{} for _ in texts]
    prepared = (_prepare(texts[passage.source], passage) for passage in passages)
    for passage, (doc, places) in zip(passages, english().pipe(prepared, as_tuples=True, batch_size=64), strict=True):
        names = {place: texts[passage.source][start:end] for (start, end), place in reversed(places.items())}
        clauses = _clauses(doc)
        for span, place in places.items():
            parts = _own_words(doc[place], clauses, names)
            found[passage.source][span] = Fragment(_write(parts, names), _write(parts, dict.fromkeys(names, "")))
    return found


def _passages(source: int, text: str, spans: Iterable[Span]) -> list[_Passage]:
    """Each span's sentence and the next two, joined where they overlap."""
    passages: list[_Passage] = []
    for start, end in sorted(set(spans)):
        earliest, latest = max(0, start - _REACH), min(len(text), end + _REACH)
        before = [stop.end() for stop in _SENTENCE_END.finditer(text, earliest, start)]
        after = [stop.end() for stop in _SENTENCE_END.finditer(text, end, latest)]
        first, last = before[-1] if before else earliest, after[2] if len(after) > 2 else latest
        if passages and first < passages[-1].end and last - passages[-1].start < _LONGEST_PASSAGE:
            passages[-1].spans.append((start, end))
            passages[-1] = passages[-1]._replace(end=max(last, passages[-1].end))
        else:
            passages.append(_Passage(source, first, last, [(start, end)]))
    return passages


def _prepare(text: str, passage: _Passage) -> tuple[Any, dict[Span, int]]:
    """The passage as tokens, and the token of each span.

    Each span becomes one plain noun. The parser knows few dishes, and would split `mac and cheese` or `chicken 65`.
    """
    from spacy.tokens import Doc

    words: list[tuple[str, bool, bool | None]] = []  # The word, whether a space follows, whether it starts a sentence.
    places, position, opening = {}, passage.start, True
    for start, end in [*passage.spans, (passage.end, passage.end)]:
        if start >= position:
            for token in english().tokenizer(_GLUED_STOP.sub(r"\1 ", text[position:start])):
                if not token.is_space:
                    words.append((token.text, bool(token.whitespace_), opening or None))
                elif words:
                    words[-1] = (words[-1][0], True, words[-1][2])
                opening = "\n" in token.text or (opening and token.is_space) or token.text in (".", "!", "?")
            if start < end:
                opening = opening or _runs_on(text, start, end)
                words.append(("burgers" if text[end - 1] == "s" else "burger", True, opening or None))
                opening = False
        if start < end:
            places[start, end] = len(words) - 1  # A span inside another shares its token.
        position = max(position, end)
    spellings, spaces, starts = map(list, zip(*words, strict=True))
    return Doc(english().vocab, words=spellings, spaces=spaces, sent_starts=starts), places


def _runs_on(text: str, start: int, end: int) -> bool:
    """Whether a sentence starts here with no stop before it: `biryani was good naan was bad` misleads the parser."""
    before = _COPULA_AFTER.match(text, end) and _PREDICATE_BEFORE.search(text, max(0, start - 60), start)
    return bool(before and opinions(before[1]))


def _heads_clause(token: Token) -> bool:
    if token.head == token:
        return True
    if token.dep_ not in _CLAUSE_LINKS or (token.dep_ == "ccomp" and token.head.lower_ in _REPORTING):
        return False  # In `I don't think it was fresh`, the negation belongs with what follows.
    has_subject = any(child.dep_ in _SUBJECTS for child in token.children)
    return has_subject or (token.dep_ == "conj" and token.pos_ in ("VERB", "AUX"))


def _clauses(doc: Any) -> list[list[Token]]:
    """The tokens of each clause, with the clauses in the order of their heads."""
    clauses: dict[int, list[Token]] = {token.i: [] for token in doc if _heads_clause(token)}
    for token in doc:
        head = token
        while head.i not in clauses:
            head = head.head
        clauses[head.i].append(token)
    return list(clauses.values())


def _own_words(dish: Token, clauses: list[list[Token]], dishes: dict[int, str]) -> list[list[Token | str]]:
    """The dish's clause, then the clauses that go on about it."""
    place = next(place for place, clause in enumerate(clauses) if clause[0].i <= dish.i and dish in clause)
    others = {token.i for token in _said_of_others(dish, clauses[place], dishes)}
    parts = [_contrasted(dish, [token for token in clauses[place] if token.i not in others])]
    for clause in clauses[place + 1 :]:
        if not _goes_on(clause, dishes):
            break
        parts.append(clause)
    return parts


def _said_of_others(dish: Token, clause: list[Token], dishes: dict[int, str]) -> Iterator[Token]:
    """Other dishes and conjoined nouns, with their modifiers: `soggy fries` in `great pasta and soggy fries`."""
    above = {dish.i, *(token.i for token in dish.ancestors)}
    beside = {
        other.i for token in (dish, *dish.ancestors) for other in token.conjuncts if other.pos_ in ("NOUN", "PROPN")
    }
    bare = not any(child.dep_ in ("amod", "det") for child in dish.children)
    for other in clause:
        if (
            other == dish
            or not (other.i in dishes or other.i in beside)
            or (dish.dep_, dish.head) == ("compound", other)
        ):
            continue
        yield other
        # The word that joined it goes too.
        joint = other.i + 1 if other.i < dish.i else other.left_edge.i - 1
        if joint >= 0 and dish.doc[joint].lower_ in ("and", "or", "&", "/", ","):
            yield dish.doc[joint]
        # In `great pasta and pizza`, the bare pizza shares the praise.
        between = {token.lower_ for token in dish.doc[other.i : dish.i]}
        shares = bare and other.i in beside and between and "but" not in between
        for child in other.children:
            shared = shares and child.i < other.i and opinions(child.text)
            if child.dep_ in _MODIFIERS and child.i not in above and not shared:
                yield from child.subtree


def _contrasted(dish: Token, clause: list[Token]) -> list[Token | str]:
    """Turn the clause round for a dish that it excepts: `we liked the pasta but not the fries`."""
    for place, token in enumerate(clause):
        rest = clause[place + 1 :]
        but_not = token.lower_ == "not" and token.i > 0 and token.nbor(-1).lower_ in ("but", ",")
        if not (but_not or token.lower_ in _EXCEPTING):
            continue
        leads_to_dish = dish in rest and all(word.pos_ != "ADJ" for word in rest[: rest.index(dish)])
        if leads_to_dish:
            plain = [word for word in clause if word != token and word.lower_ not in _NEGATIONS | {"but", ","}]
            negated = any(word.lower_ in _NEGATIONS for word in clause if word != token)
            verdict = next((at for at, word in enumerate(plain) if opinions(word.text)), 0)
            return plain if negated else [*plain[:verdict], "not", *plain[verdict:]]
        if dish.i < token.i and all(word.pos_ in ("DET", "PUNCT") for word in rest):
            return clause[:place]  # What was excepted is another dish.
    return clause


def _goes_on(clause: list[Token], dishes: dict[int, str]) -> bool:
    """Whether a clause is still about the dish before it: by a pronoun, by a part of it, or with no subject at all."""
    if any(token.i in dishes or _OTHER_TOPICS.fullmatch(token.lower_) for token in clause):
        return False
    subjects = [token for token in clause if token.dep_ in _SUBJECTS]
    if not subjects:
        return not any(
            token.pos_ in ("NOUN", "PROPN") and token.dep_ == "ROOT" and not _refers(token) for token in clause
        )
    if subjects[0].lower_ in ("i", "we", "you"):
        return any(_refers(token) for token in clause if token.dep_ in ("dobj", "pobj"))
    return _refers(subjects[0])


def _refers(token: Token) -> bool:
    return token.lower_ in _PRONOUNS or bool(_PARTS.fullmatch(token.lower_))


def _write(parts: list[list[Token | str]], names: dict[int, str]) -> str:
    """The clauses as text, with `names` in place of the dishes' tokens."""
    clauses = []
    for part in parts:
        pieces = []
        for token, following in zip(part, [*part[1:], None], strict=True):
            if isinstance(token, str):
                pieces.append(f"{token} ")
            else:
                joined = getattr(following, "i", None) == token.i + 1 and not token.whitespace_
                pieces.append(names.get(token.i, token.text) + ("" if joined else " "))
        clauses.append(re.sub(r"(?:[\s,.]|\band\b|\bbut\b)+$", "", " ".join("".join(pieces).split())).lstrip(" ,."))
    return ". ".join(filter(None, clauses))
