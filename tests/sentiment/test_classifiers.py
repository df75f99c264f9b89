import json
import sys
from functools import cache
from importlib.util import find_spec
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, naive_bayes, tree

from fiducia.errors import FiduciaError
from fiducia.sentiment.classifier import Classifier
from fiducia.sentiment.features import opinions, terms
from fiducia.sentiment.training import create, label_examples, star_examples

WORDS = {"tasty": True, "fresh": True, "not bland": True, "zingy": True}
WORDS |= {"stale": False, "bland": False, "not tasty": False, "claggy": False}
TEXTS = [f"the {dish} was {word}" for dish, word in product(["dosa", "idli", "vada", "upma", "poha"], WORDS)]
LABELS = [*WORDS.values()] * 5
NAMES = ["nb", "lr", "dt", pytest.param("lstm", marks=pytest.mark.skipif(not find_spec("torch"), reason="needs torch"))]


@cache
def trained(name):
    return create(name).fit(TEXTS, LABELS)


@pytest.mark.parametrize("name", NAMES)
class TestEveryClassifier:
    def test_learns_negation_and_unlisted_words(self, name):
        assert (trained(name).score([f"soup was {word}" for word in WORDS]) > 0).tolist() == [*WORDS.values()]

    def test_a_score_is_in_range_and_its_own(self, name):
        texts = ["tasty", "", "the", "ไม่อร่อย", "filler " * 3000 + "stale"]
        together = trained(name).score(texts)
        assert (np.abs(together) <= 1).all()
        assert together.tolist() == [trained(name).score([text])[0] for text in texts]
        assert trained(name).score([]).shape == (0,)

    def test_round_trip(self, name, tmp_path):
        trained(name).save(tmp_path / "saved")
        loaded = Classifier.load(tmp_path / "saved")
        assert loaded.fingerprint == trained(name).fingerprint
        assert loaded.score(TEXTS).tolist() == trained(name).score(TEXTS).tolist()

    def test_fingerprint_follows_the_examples_but_not_their_order(self, name):
        assert create(name).fit(TEXTS[::-1], LABELS[::-1]).fingerprint == trained(name).fingerprint
        assert create(name).fit(TEXTS, LABELS[::-1]).fingerprint != trained(name).fingerprint

    def test_poor_training_data_is_explained(self, name):
        for texts, labels, message in [
            (TEXTS, [True] * 40, "has 40 and 0"),
            (TEXTS[:8], LABELS[:8], "has 4 and 4"),
            (TEXTS, [5] * 40, "True or False"),
            (["it was"] * 40, LABELS, "stop words"),
        ]:
            with pytest.raises(FiduciaError, match=message):
                create(name).fit(texts, labels)
        with pytest.raises(FiduciaError, match="fit first"):
            create(name).score(["tasty"])


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("nb", naive_bayes.MultinomialNB()),
        ("lr", linear_model.LogisticRegression(solver="liblinear")),
        ("dt", tree.DecisionTreeClassifier(min_samples_leaf=3, ccp_alpha=0.0007, random_state=0)),
    ],
)
def test_scores_from_arrays_match_scikit_learn(name, reference):
    labels = np.array(LABELS) ^ (np.arange(40) % 7 == 0)
    classifier = create(name).fit(TEXTS, labels)
    matrix = np.array([[term in terms(text) for term in classifier.vocabulary] for text in TEXTS])
    expected = 2 * reference.fit(matrix, labels).predict_proba(matrix)[:, 1] - 1
    np.testing.assert_allclose(classifier.score(TEXTS), expected, atol=0.01)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("wasn't very fresh", {"complaint": 1}),
        ("No queue. Fresh!", {"praise": 1}),
        ("not cheap but tasty", {"praise": 1}),
        ("not only fresh", {"praise": 1}),
        ("too sweet", {"complaint": 1}),
        ("not too sweet", {}),
        ("not bad", {"middling": 1}),
        ("disappointingly small :(", {"complaint": 2}),
        ("we ordered two", {}),
    ],
)
def test_opinions(text, expected):
    assert opinions(text) == expected


def test_damaged_folders_are_explained(tmp_path):
    with pytest.raises(FiduciaError, match="no whole classifier"):
        Classifier.load(tmp_path)
    trained("nb").save(tmp_path)
    manifest = json.loads((tmp_path / "classifier.json").read_text())
    for change, message in [({"format": 99}, "format 99"), ({"vocabulary": ["other"]}, "belong together")]:
        (tmp_path / "classifier.json").write_text(json.dumps(manifest | change))
        with pytest.raises(FiduciaError, match=message):
            Classifier.load(tmp_path)
    (tmp_path / "classifier.npz").write_bytes((tmp_path / "classifier.npz").read_bytes()[:100])
    with pytest.raises(FiduciaError, match="no whole classifier"):
        Classifier.load(tmp_path)


def test_missing_torch_and_unknown_names_are_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(FiduciaError, match=r"\[lstm\]"):
        create("lstm").fit(TEXTS, LABELS)
    with pytest.raises(FiduciaError, match="nb, lr, dt, lstm"):
        create("svm")


def test_stars_are_positive_above_the_threshold():
    reviews = pd.DataFrame({"text": ["a", "b", "c", None, " "], "stars": [3, 3.5, None, 5, 5]})
    assert star_examples(reviews).to_dict("list") == {"text": ["a", "b"], "positive": [False, True]}
    assert star_examples(reviews, 2.5)["positive"].all()
    with pytest.raises(FiduciaError, match="--train"):
        star_examples(reviews[["text"]])


def test_only_praise_and_complaint_are_labels():
    fragments = pd.DataFrame({"said": list("abcd"), "polarity": ["positive", "mixed", "negative", "none"]})
    assert label_examples(fragments).to_dict("list") == {"text": ["a", "c"], "positive": [True, False]}
