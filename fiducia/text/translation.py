"""The translation stage: the offline glossary, Google, or any function, for just the reviews that need it."""

import hashlib
import re
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Thread
from urllib.parse import quote_plus

import pandas as pd

from fiducia.errors import FiduciaError
from fiducia.tables.privacy import mask_contacts
from fiducia.text.gloss import gloss
from fiducia.text.google import GoogleTranslator
from fiducia.text.language import is_readable

Translator = Callable[[str], str | None]

# Google takes the text in a URL, where a Devanagari letter is nine characters, and refuses 5,000.
_LONGEST_PART = 4500
_BREAKS = [re.compile(pattern) for pattern in (r"[.!?।]\s|[。\n]", r"\s")]
_FAILURES_BEFORE_GIVING_UP = 10


@dataclass(frozen=True)
class TranslationCounts:
    """Reviews by outcome. `last_error` says what the translator did when it last failed."""

    not_needed: int
    translated: int
    untranslated: int
    last_error: str | None = None


def needs_translation(text: str) -> bool:
    """Whether a review holds Hindi, or is in a language that the tagger can't read."""
    return not is_readable(text) or bool(gloss(text).edits)


def translate(
    reviews: pd.DataFrame,
    translator: str | Translator = "offline",
    cache: Path | None = None,
    *,
    timeout: float = 20.0,
    retries: int = 2,
    pause: float = 1.0,
) -> tuple[pd.DataFrame, TranslationCounts]:
    """The reviews with a `translation` of `text`, missing where none was needed or the translator failed.

    A translator gets each distinct text once, with contacts masked, in parts if it is long. A call has `timeout`
    seconds, and is retried after `pause` seconds, doubling. `cache` is a file that keeps every finished part.

    >>> frame, counts = translate(pd.DataFrame({"text": ["Lovely dosa", "Dosa accha nahi tha"]}))
    >>> frame["translation"].tolist(), counts.translated
    ([nan, 'Dosa was not good'], 1)
    """
    if "text" not in reviews:
        raise FiduciaError(f"The reviews have no 'text' column. Rename one of {list(reviews.columns)} to 'text'.")
    if not callable(translator) and translator not in ("offline", "google"):
        raise FiduciaError(f"There is no translator {translator!r}. Choose offline or google, or pass a function.")
    if timeout <= 0 or retries < 0 or pause < 0:
        raise FiduciaError("Give a timeout above 0, and retries and a pause of 0 or more.")
    texts = reviews["text"].astype("str")
    needed = sorted(filter(needs_translation, texts.dropna().unique()))
    last_error = None
    if translator == "offline":
        english: dict[str, str | None] = {text: gloss(text).text for text in needed if is_readable(text)}
    else:
        with ExitStack() as stack:
            function = translator if callable(translator) else stack.enter_context(closing(GoogleTranslator(timeout)))
            store = stack.enter_context(closing(_open_cache(cache)))
            service = _Service(function, store, timeout, retries, pause)
            english = {text: service.translate(text) for text in needed}
            last_error = service.last_error
    translation = texts.map(english).astype("str")
    wanted, done = int(texts.isin(needed).sum()), int(translation.notna().sum())
    counts = TranslationCounts(len(texts) - wanted, done, wanted - done, last_error)
    return reviews.assign(translation=translation), counts


def split_text(text: str) -> list[str]:
    """Parts short enough to send, cut between sentences where possible, and otherwise between words."""
    if len(quote_plus(text, errors="replace")) <= _LONGEST_PART:
        return [text.strip()] if text.strip() else []
    middle = len(text) // 2
    cuts = (
        [found.end() for found in pattern.finditer(text, middle // 4, len(text) - middle // 4)] for pattern in _BREAKS
    )
    cut = min(next(filter(None, cuts), [middle]), key=lambda at: abs(at - middle))
    return split_text(text[:cut]) + split_text(text[cut:])


@dataclass
class _Service:
    """A translator that may be slow, fail or return nothing, behind a cache."""

    function: Translator
    store: sqlite3.Connection
    timeout: float
    retries: int
    pause: float
    failures_in_a_row: int = 0
    last_error: str | None = None

    def translate(self, text: str) -> str | None:
        """The whole text in English or nothing, since half a review would pass for all of it."""
        parts = []
        for part in split_text(mask_contacts(text)):
            if (english := self._cached(part)) is None:
                return None
            parts.append(english)
        return " ".join(parts)

    def _cached(self, part: str) -> str | None:
        named = self.function if hasattr(self.function, "__qualname__") else type(self.function)
        # Every lambda has the same name.
        code = getattr(named, "__code__", None)
        body = code and (code.co_code, code.co_names, [each for each in code.co_consts if isinstance(each, str)])
        key = hashlib.sha256(f"{named.__qualname__}\n{body}\n{part}".encode(errors="replace")).digest()
        if row := self.store.execute("SELECT english FROM translations WHERE key = ?", [key]).fetchone():
            return str(row[0])
        if english := self._ask(part):
            self.store.execute("INSERT OR REPLACE INTO translations VALUES (?, ?)", [key, english])
        return english

    def _ask(self, part: str) -> str | None:
        if self.failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
            return None
        call: Translator = self.function
        if not isinstance(call, GoogleTranslator):
            call = partial(_call_within, self.timeout, call)
        for attempt in range(self.retries + 1):
            if attempt:
                time.sleep(self.pause * 2 ** (attempt - 1))
            try:
                english = call(part)
            except Exception as error:  # A user's function may raise anything.
                self.last_error = f"{type(error).__name__}: {error}".splitlines()[0][:200]
                continue
            self.failures_in_a_row = 0
            if isinstance(english, str) and english.strip():
                return english.strip()
            self.last_error = "the translator returned no text"
            return None
        self.failures_in_a_row += 1
        return None


def _call_within(timeout: float, function: Translator, text: str) -> str | None:
    """Call a function on a daemon thread: unlike an executor's, one that hangs doesn't stop Python from exiting."""
    answer: Future[str | None] = Future()

    def work() -> None:
        try:
            answer.set_result(function(text))
        except Exception as error:
            answer.set_exception(error)

    thread = Thread(target=work, daemon=True)
    thread.start()
    thread.join(timeout)
    if not answer.done():
        raise TimeoutError(f"no answer in {timeout:g} seconds")
    return answer.result()


def _open_cache(path: Path | None) -> sqlite3.Connection:
    """Each insert is committed at once, so a killed run keeps what it had finished."""
    try:
        if path is not None:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        store = sqlite3.connect(path or ":memory:", isolation_level=None)
        store.execute("CREATE TABLE IF NOT EXISTS translations (key BLOB PRIMARY KEY, english TEXT NOT NULL)")
    except (OSError, sqlite3.Error) as error:
        raise FiduciaError(f"{path} can't be used as a translation cache ({error}). Name a new file.") from error
    return store
