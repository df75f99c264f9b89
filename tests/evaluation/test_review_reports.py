import json

import pandas as pd
import pytest

import fiducia
from fiducia import sample
from fiducia.aspects.options import Reading
from fiducia.evaluation import classifiers
from fiducia.evaluation.readers import evaluate_mentions
from fiducia.evaluation.reviews import evaluate_reviews


def test_the_reviews_report_has_every_study(tmp_path, sample_model):
    mentions = sample_model.answers.generation.table("mentions")
    found = evaluate_reviews(sample.REVIEWS, tmp_path, mentions=mentions, split="2026-01-01")
    assert found == json.loads((tmp_path / "report.json").read_text())
    assert {row["classifier"] for row in found["table_one"]} == {classifiers.ALWAYS_POSITIVE, "nb", "lr", "dt", "lstm"}
    for split in ("random", "time"):
        errors = {row["method"]: row["rmse"] for row in found[f"table_two_{split}"] if row["users"] == "all"}
        assert {"baseline", "user-item", "item-item", "fm", "fm, without sides", "mean stars"} < errors.keys()
        assert errors["default"] < errors["global mean"]
    assert found["graph"]["communities"] > 2
    assert 'src="http' not in (tmp_path / "report.html").read_text()


def test_too_little_data_is_explained(tmp_path):
    reviews = pd.DataFrame({"restaurant": ["a"], "text": ["Great dosa"]})
    assert "table_two_time" not in evaluate_reviews(reviews, tmp_path)
    assert "too few reviews" in (tmp_path / "report.html").read_text()
    with pytest.raises(fiducia.FiduciaError, match="--split"):
        evaluate_reviews(sample.REVIEWS, tmp_path, split="last year")


def test_readers_are_compared_on_labels(tmp_path):
    lines = [
        {"review_id": f"{dish}{stars}", "rating": stars, "text": f"The {dish} was {word}.", "mentions": [mention]}
        for dish in (
            "pizza",
            "pasta",
            "biryani",
            "naan",
            "dosa",
            "burger",
            "soup",
            "cake",
            "taco",
            "steak",
            "salad",
            "kebab",
        )
        for stars, word, polarity in ((5, "great", "positive"), (4, "lovely", "positive"), (1, "awful", "negative"))
        for mention in [{"start": 4, "end": 4 + len(dish), "dish": dish, "polarity": polarity}]
    ]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    found = evaluate_mentions(tmp_path / "labels.jsonl", tmp_path / "out", Reading(), Reading("parser"))
    scores = {row["reader"]: row["verdict_f1"] for row in found["readers"]}
    assert min(scores["tagger"], scores["parser + lr"]) > scores["the tagger's spans, always positive"] > 0.5
