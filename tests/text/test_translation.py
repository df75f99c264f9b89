from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.text.google import GoogleTranslator
from fiducia.text.translation import TranslationCounts, split_text, translate

HINDI = [f"Dosa {number} accha nahi tha" for number in range(4)]


def run(texts, *args, **options):
    frame, counts = translate(pd.DataFrame({"text": texts}), *args, pause=0, **options)
    return frame["translation"].fillna("-").tolist(), counts


def recorder(fail_from=None):
    sent = []

    def translator(text):
        if fail_from is not None and len(sent) >= fail_from:
            raise RuntimeError("quota spent")
        sent.append(text)
        return text.upper()

    return translator, sent


def test_offline_counts_what_it_cannot_read():
    english, counts = run(["Fine dosa", None, "Dosa bekaar tha", "Очень вкусно"])
    assert english == ["-", "-", "Dosa was bad", "-"]
    assert counts == TranslationCounts(not_needed=2, translated=1, untranslated=1)


def test_no_reviews():
    assert run([]) == ([], TranslationCounts(0, 0, 0))


def test_only_what_needs_it_is_sent_once_without_contacts():
    translator, sent = recorder()
    _, counts = run(["Fine dosa", *["Bekaar tha, 98765 43210 ya a@example.com"] * 2, "Очень вкусно"], translator)
    assert (len(sent), counts.translated) == (2, 3)
    assert "43210" not in sent[0] and "example.com" not in sent[0]


@pytest.mark.parametrize(
    "text", ["Dosa accha tha. " * 900, "बहुत अच्छा " * 900, "อร่อย" * 2000], ids=["sentences", "words", "letters"]
)
def test_long_text_is_sent_whole_in_parts(text):
    translator, sent = recorder()
    english, _ = run([text], translator)
    assert max(map(len, sent)) < 5000
    assert english[0].replace(" ", "") == text.upper().replace(" ", "")


def test_parts_end_with_sentences():
    assert {part[-1] for part in split_text("Dosa accha tha. " * 900)} == {"."}


def test_finished_work_is_kept_and_resumed(tmp_path):
    cache = tmp_path / "new" / "translations.sqlite"
    english, counts = run(HINDI, recorder(fail_from=2)[0], cache)
    assert english == [HINDI[0].upper(), HINDI[1].upper(), "-", "-"]
    assert counts == TranslationCounts(0, 2, 2, "RuntimeError: quota spent")
    translator, sent = recorder()
    assert run(HINDI, translator, cache)[1].translated == 4
    assert sent == HINDI[2:]


def test_a_review_with_a_failed_part_stays_untranslated():
    text = " ".join(f"Dosa {number} accha tha." for number in range(500))
    assert run([text], recorder(fail_from=1)[0])[0] == ["-"]


@pytest.mark.parametrize("nothing", [None, "", " "])
def test_an_empty_answer_is_a_failure(nothing):
    assert run(HINDI, lambda text: nothing)[1].untranslated == 4


def test_a_hanging_function_times_out():
    release = Event()
    _, counts = run(HINDI[:1], lambda text: release.wait(), timeout=0.02)
    release.set()
    assert counts.untranslated == 1 and "TimeoutError" in counts.last_error


def test_a_dead_service_is_left_alone():
    calls = []

    def dead(text):
        calls.append(text)
        raise ConnectionError

    assert run([f"{number} accha tha" for number in range(50)], dead, retries=1)[1].untranslated == 50
    assert len(calls) == 20


def test_bad_arguments(tmp_path):
    with pytest.raises(FiduciaError, match="offline or google"):
        run(HINDI, "bing")
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a cache, and not to be lost.")
    with pytest.raises(FiduciaError, match=r"notes\.txt"):
        run(HINDI, str.upper, notes)
    assert notes.read_text() == "Not a cache, and not to be lost."


@pytest.fixture
def stand_in(monkeypatch):
    """A look-alike of Google's page on loopback. It refuses its third call, and never answers `hang`."""
    constants = pytest.importorskip("deep_translator.constants")
    asked, release = [], Event()

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(text := parse_qs(urlsplit(self.path).query)["q"][0])
            if text == "hang":
                release.wait()
                return
            self.send_response(429 if len(asked) == 3 else 200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(f'<div class="result-container">en: {text}</div>'.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setitem(constants.BASE_URLS, "GOOGLE_TRANSLATE", f"http://127.0.0.1:{server.server_port}/m")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        release.set()
        server.shutdown()


def test_google_is_retried_and_only_used_when_chosen(stand_in):
    texts = [*HINDI, "खाना अच्छा था"]
    run(texts)
    assert stand_in == []
    assert run([*texts, "Fine dosa"], "google")[0] == [*(f"en: {text}" for text in texts), "-"]
    assert len(stand_in) == 6


def test_google_is_stopped_and_recovers(stand_in):
    with closing(GoogleTranslator(timeout=2)) as google:
        with pytest.raises(TimeoutError):
            google("hang")
        assert google("accha") == "en: accha"
