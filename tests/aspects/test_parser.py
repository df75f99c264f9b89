from importlib.util import find_spec

import pandas as pd
import pytest

from fiducia.aspects import fragments as parsing
from fiducia.aspects.fragments import DishMatcher, fragments, mention_fragments
from fiducia.aspects.parser import ParserReader, train_classifier
from fiducia.errors import FiduciaError

needs_model = pytest.mark.skipif(not find_spec(parsing.MODEL), reason="needs spaCy's English model")

STARS = {"tasty": 5, "lovely": 4, "fresh": 5, "stale": 1, "awful": 2, "not good": 3}
REVIEWS = pd.DataFrame(
    [(f"The {dish} was {word}", stars) for dish in ("dosa", "idli", "vada") for word, stars in STARS.items()],
    columns=["text", "stars"],
).reset_index(names="review_id")

CASES = {
    "The pasta was lovely but the fries were soggy": "pasta+ fries-",
    "The fries were lovely but the pasta was soggy": "fries+ pasta-",
    "Ordered the haleem. It was stone cold.": "haleem-",
    "Great pasta and soggy fries": "pasta+ fries-",
    "Delicious pasta and pizza": "pasta+ pizza+",
    "The pizza and pasta were delicious, but the service was slow and rude": "pizza+ pasta+",
    "We liked the pasta but not the fries.": "pasta+ fries-",
    "Everything was good except the naan.": "naan-",
    "Nothing was good except the naan.": "naan+",
    "I don't think the biryani was fresh": "biryani-",
    "Neither the pizza nor the pasta was good": "pizza- pasta-",
    "biryani was good naan was bad": "biryani+ naan-",
    "bad noodles, but lassi totally great": "noodles- lassi+",
    "Had a dosa and a burger. Both were great. The waiter was rude.": "dosa+ burger+",
    "Had the dosa. The staff were lovely.": "dosa0",
    "They had run out of momos": "momos0",
    "The lassi was okay": "lassi~",
    "We got Biriyani.the biryani was awful": "Biriyani- biryani-",
    "  👩‍👩‍👧 İyi\r\nPizza was great": "Pizza+",
    "pizza": "pizza0",
    "Lovely staff": "",
    "": "",
}
MARKS = {"positive": "+", "negative": "-", "mixed": "~", "none": "0"}


@pytest.fixture(scope="module")
def reader():
    return ParserReader(train_classifier("lr", REVIEWS))


def marked(reader, text):
    return " ".join(text[start:end] + MARKS[polarity] for start, end, polarity, _ in reader.read([text])[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mac & cheese", ["mac & cheese"]),
        ("pizza/pasta", ["pizza", "pasta"]),
        ("BROWNIES, sandwiches and curries", ["BROWNIES", "sandwiches", "curries"]),
        ("a tasty mushroom paneer roll", ["mushroom paneer roll"]),
        ("Chicken biryani. The chicken was tender", ["Chicken biryani"]),
        ("a steamy pizzazz", []),
    ],
)
def test_shipped_dishes_are_found(text, expected):
    assert [text[start:end] for start, end, _ in DishMatcher().find(text)] == expected


def test_a_users_list_is_matched_as_given():
    matcher = DishMatcher(["Tikka", "tikka masala", "c++ shake"])
    assert [dish for *_, dish in matcher.find("chicken tikka masala, tikka, masala pizza")] == ["tikka masala", "tikka"]
    for dishes in ([], [" "], "pizza"):
        with pytest.raises(FiduciaError, match="at least one name"):
            DishMatcher(dishes)


@needs_model
class TestParsing:
    @pytest.mark.parametrize(("text", "expected"), CASES.items())
    def test_verdicts_follow_the_dishes(self, reader, text, expected):
        assert marked(reader, text) == expected

    @pytest.mark.parametrize("filler", ["we sat down ", "We sat down. "])
    def test_nothing_is_cut_off(self, reader, filler):
        assert marked(reader, filler * 1000 + "the tiramisu was awful") == "tiramisu-"

    def test_a_text_longer_than_one_passage(self, reader):
        assert marked(reader, "The dosa was great. The idli was awful. " * 100) == " ".join(["dosa+ idli-"] * 100)

    def test_a_text_reads_the_same_among_others(self, reader):
        assert reader.read(list(CASES)) == [reader.read([text])[0] for text in CASES]

    def test_a_dish_name_is_no_opinion(self, reader):
        assert marked(ParserReader(reader.classifier, ["dirty fries"]), "We had the dirty fries") == "dirty fries0"

    def test_fingerprint_follows_classifier_and_dishes(self, reader):
        others = [ParserReader(train_classifier("nb", REVIEWS)), ParserReader(reader.classifier, ["dosa"])]
        assert len({reader.fingerprint, *(other.fingerprint for other in others)}) == 3
        assert ParserReader(reader.classifier).fingerprint == reader.fingerprint

    def test_fragments_of_a_frame(self):
        reviews = pd.DataFrame({"review_id": ["a", "b"], "text": ["The pizza and pasta were great", None]})
        assert fragments(reviews).to_numpy().tolist() == [
            ["a", 4, 9, "pizza", "The pizza were great", "The were great"],
            ["a", 14, 19, "pasta", "pasta were great", "were great"],
        ]
        assert fragments(reviews, ["dosa"]).empty

    def test_given_spans_may_overlap_but_must_be_in_the_text(self):
        mentions = pd.DataFrame({"review_id": 0, "start": [4, 4, 5], "end": [8, 8, 7]})
        assert set(mention_fragments(REVIEWS, mentions)["said"]) == {"The was tasty"}
        with pytest.raises(FiduciaError, match="Review 0 has no text from 4 to 99"):
            mention_fragments(REVIEWS, mentions.assign(end=99))

    def test_labels_are_learned_instead_of_stars(self):
        contrary = REVIEWS["stars"].gt(3).map({True: "negative", False: "positive"})
        mentions = REVIEWS[["review_id"]].assign(start=4, end=8, polarity=contrary)
        assert train_classifier("nb", REVIEWS, mentions).score(["tasty"]) < 0

    def test_a_missing_model_names_its_install_command(self, monkeypatch):
        monkeypatch.setattr(parsing, "MODEL", "en_absent")
        with pytest.raises(FiduciaError, match="python -m spacy download en_absent"):
            parsing.english.__wrapped__()
