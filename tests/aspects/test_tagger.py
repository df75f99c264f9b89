import shutil

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fiducia
from fiducia import sample
from fiducia.aspects.scouting import sentences, worth_reading
from fiducia.aspects.tagger import GRAPH_FILES, SETTINGS_FILE, SHIPPED, Tagger
from fiducia.aspects.windows import windows
from fiducia.evaluation.mentions import score_mentions
from fiducia.tables.mentions import read_labelled


def verdicts(text):
    mentions = fiducia.extract([text])
    return dict(zip(mentions["dish"], mentions["polarity"], strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The pasta was lovely but the fries were soggy", {"pasta": "positive", "french fries": "negative"}),
        ("The fries were lovely but the pasta was soggy", {"pasta": "negative", "french fries": "positive"}),
        ("Ordered the haleem. It was stone cold.", {"haleem": "negative"}),
        ("They had run out of momos", {"momo": "none"}),
        ("Bakwaas noodles, par lassi ekdum mast", {"noodles": "negative", "lassi": "positive"}),
        ("बिरयानी बहुत अच्छी थी", {"biryani": "positive"}),
        ("Loved the mac and cheese", {"mac and cheese": "positive"}),
        ("Loved the chicken and mutton biryani", {"chicken biryani": "positive", "mutton biryani": "positive"}),
        ("Great pizza/pasta", {"pizza": "positive", "pasta": "positive"}),
        ("Friendly staff and good food.", {}),
    ],
)
def test_reads_verdicts(text, expected):
    assert verdicts(text) == expected


@pytest.mark.parametrize("stop", [". ", " "])
def test_nothing_is_cut_off(stop):
    filler = f"we talked about the weather and waited for our friends{stop}" * 300
    assert verdicts(filler + "the tiramisu was awful") == {"tiramisu": "negative"}


@pytest.mark.parametrize("before", ["   ", "👨‍👩‍👧‍👦 ", "İİ İstanbul. ", "Hello\r\n\r\n", "[SEP] ", "\x00"])
def test_spans_point_into_the_text_as_typed(before):
    text = f"{before}The Masala Dosa was great"
    [(start, end)] = fiducia.extract([text])[["start", "end"]].to_numpy()
    assert text[start:end] == "Masala Dosa"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(["great pizza", "naan bahut bekar tha", "दाल", " "]) | st.text(max_size=8), max_size=8))
def test_spans_are_in_order_and_inside_any_text(parts):
    text = " ".join(parts)
    edges = [edge for start, end, _, _ in Tagger().read([text])[0] for edge in (start, end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


@settings(derandomize=True)
@given(st.integers(0, 3000), st.integers(10, 200), st.integers(0, 4))
def test_windows_keep_each_token_once(length, size, margin):
    tokens, parts = list(range(length)), windows(length, size, margin)
    assert [token for read, kept in parts for token in tokens[read][kept]] == tokens
    assert all(len(tokens[read]) <= size for read, _ in parts)


@settings(derandomize=True)
@given(st.lists(st.integers(0, 3), min_size=1))
def test_the_scout_keeps_whole_sentences_and_every_likely_token(tokens):
    kept = worth_reading(tokens, [token == 3 for token in tokens], stops={0}, doubt=0.5)
    parts = [range(len(tokens))[sentence] for sentence in sentences(tokens, {0})]
    assert [at for part in parts for at in part] == list(range(len(tokens)))
    assert kept == [at for part in parts if part[0] in kept for at in part]
    assert {at for at, token in enumerate(tokens) if token == 3} <= set(kept)
    assert bool(kept) == (3 in tokens)


def test_the_scout_loses_next_to_nothing(tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "thorough")
    (tmp_path / "thorough" / SETTINGS_FILE).write_text('{"doubt": 0}')
    scouted, whole = (fiducia.extract(sample.REVIEWS, tagger=folder) for folder in (None, tmp_path / "thorough"))
    assert not scouted["score"].equals(whole["score"])
    assert score_mentions(whole, scouted)["mention_f1"] > 0.98


def test_curly_punctuation_reads_as_straight():
    straight, curly = Tagger().read(['The dosa wasn\'t "crisp" - at all', "The dosa wasn’t “crisp” – at all"])
    assert straight == curly != []


def test_a_review_reads_the_same_alone_and_among_others():
    texts = pd.read_csv(sample.REVIEWS)["text"].tolist()[:120]
    together = fiducia.extract(texts, threads=2).drop(columns="review_id")
    alone = pd.concat([fiducia.extract([text], threads=1) for text in texts[:25]], ignore_index=True)
    pd.testing.assert_frame_equal(alone.drop(columns="review_id"), together.head(len(alone)))


def test_other_languages_are_counted_and_give_no_verdict():
    mentions = fiducia.extract(["Пицца была ужасной, pizza не советую никому", "ผัดไทยอร่อยมาก", "Great pizza"])
    assert mentions["review_id"].tolist() == ["2"]
    assert "2 reviews unread" in mentions.attrs["report"]


def test_a_translators_text_is_kept_beside_the_spans():
    mentions = fiducia.extract(["Пицца была ужасной", "Great dosa"], translate=lambda text: "The pizza was awful")
    assert mentions[["dish", "polarity"]].to_numpy().tolist() == [["pizza", "negative"], ["dosa", "positive"]]
    assert mentions["translation"].fillna("").tolist() == ["The pizza was awful", ""]


def multiplied_weights(graph):
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "DynamicQuantizeMatMul":
            yield onnx.numpy_helper.to_array(constants[node.input[1]])
        for attribute in node.attribute:
            yield from multiplied_weights(attribute.g)


def test_weights_are_small_and_cannot_saturate_without_vnni():
    largest = max(np.abs(w.astype(int)).max() for w in multiplied_weights(onnx.load(SHIPPED / "cpu.onnx").graph))
    assert 2 * 255 * largest <= np.iinfo(np.int16).max
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 25_000_000


def test_the_graph_for_gpus_agrees_with_the_int8_one(monkeypatch):
    texts = pd.read_csv(sample.REVIEWS)["text"].tolist()[:100]
    int8 = fiducia.extract(texts)
    monkeypatch.setitem(GRAPH_FILES, "cpu", GRAPH_FILES["cuda"])
    floats = fiducia.extract(texts)
    assert not floats["score"].equals(int8["score"])
    assert score_mentions(int8, floats)["verdict_f1"] > 0.95


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is installed")
def test_a_missing_gpu_is_an_error():
    with pytest.raises(fiducia.FiduciaError, match="onnxruntime-gpu"):
        fiducia.extract(["Great pizza"], device="cuda")


def test_a_damaged_or_missing_tagger_is_named(tmp_path):
    with pytest.raises(fiducia.FiduciaError, match="train_tagger"):
        Tagger(tmp_path)
    shutil.copytree(SHIPPED, tmp_path / "own")
    (tmp_path / "own" / "cpu.onnx").write_text("no graph")
    with pytest.raises(fiducia.FiduciaError, match="damaged"):
        fiducia.extract(["Great pizza"], tagger=tmp_path / "own")


@pytest.mark.parametrize(
    ("name", "figure", "least", "most_flipped"),
    [
        ("zomato", "verdict_f1", 0.80, 0.02),
        ("yelp", "verdict_f1", 0.73, 0.02),
        ("hinglish", "verdict_f1", 0.68, 0.1),
        ("semeval16", "verdict_recall", 0.72, 0.03),
    ],
)
def test_accuracy_on_labelled_reviews(public_data, name, figure, least, most_flipped):
    reviews, labelled = read_labelled(public_data / "dish_opinions" / f"{name}_dev.jsonl")
    figures = score_mentions(labelled, fiducia.extract(reviews))
    assert figures[figure] >= least
    assert figures["flipped"] <= most_flipped
