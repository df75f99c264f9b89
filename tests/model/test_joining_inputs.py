import pandas as pd
import pytest

import fiducia


def test_a_restaurants_file_with_names_alone_is_joined_by_name(town):
    town.add("1", "dosa+", 3).add("2", "dosa+", 3)
    for review in town.reviews:
        review["restaurant_name"] = f"Place {review['restaurant']}"
        review["restaurant_id"] = review.pop("restaurant")
    places = pd.DataFrame({"name": ["place 1", "Place 2"], "city": "Pune", "closed": [True, False]})
    assert town.build(restaurants=places).where("dosa", city="Pune")["restaurant"].tolist() == ["2"]
    with pytest.raises(fiducia.FiduciaError, match="names don't settle it"):
        town.build(restaurants=places.assign(name=["x", "y"]))


def test_mentions_of_other_reviews_are_refused(town):
    town.add("a", "dosa+").mentions[0]["restaurant"] = "b"
    with pytest.raises(fiducia.FiduciaError, match="extract again"):
        town.build()


def test_a_mention_added_by_hand_stands(town):
    town.add("a", "dosa+").mentions.insert(0, {"review_id": "r0", "dish": "Dosas", "polarity": "negative"})
    assert town.build().verdicts()["verdict"].tolist() == [-1]


def test_quotes_say_when_they_are_a_translators():
    reviews = pd.DataFrame({"restaurant": ["a"], "text": ["Очень вкусная пицца"]})
    options = {"translate": lambda text: "The pizza was delicious"}
    for model in (
        fiducia.build(reviews, **options),
        fiducia.build(reviews, mentions=fiducia.extract(reviews, **options)),
    ):
        [quote] = model.where("pizza")["quotes"][0]
        assert (quote["text"][quote["start"] : quote["end"]], quote["translated"]) == ("pizza", True)


def test_an_empty_export_replaces_nothing(town, tmp_path):
    town.add("a", "dosa+").build(out=tmp_path)
    with pytest.raises(fiducia.FiduciaError, match="no rows"):
        fiducia.build(pd.DataFrame(columns=["restaurant", "text"]), out=tmp_path)
    assert len(fiducia.load(tmp_path).where("dosa")) == 1


def test_lists_come_as_names_paths_frames_and_series(sample_model, tmp_path):
    (tmp_path / "deny.txt").write_text("seventh-minar\n")
    for deny in ("The Seventh Minar", tmp_path / "deny.txt", pd.DataFrame({"id": ["seventh-minar"]})):
        rows = sample_model.where("biryani", deny=deny, city=pd.Series(["Hyderabad"]))
        assert len(rows)
        assert "seventh-minar" not in set(rows["restaurant"])
    counted = sample_model.recommend(history=pd.Series(["seventh-minar"] * 2).value_counts())
    pd.testing.assert_frame_equal(counted, sample_model.recommend(history={"seventh-minar": 2}))
