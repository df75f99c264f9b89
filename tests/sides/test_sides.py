import pandas as pd
import pytest

import fiducia
from fiducia.dishes.aliases import Aliases
from fiducia.dishes.families import diet
from fiducia.evaluation.baskets import recover_hidden_items
from fiducia.sides.communities import Communities
from fiducia.sides.complements import fit_as_side
from fiducia.sides.pairing import basket_groups
from fiducia.tables.orders import read_baskets

METHODS = ["pairing", "lda", "louvain"]


@pytest.mark.parametrize("method", METHODS)
def test_a_side_complements(town, method):
    town.add("a", "veg_biryani+ chicken_biryani+ kebab+ raita+", 8).add("a", "pizza+ garlic_bread+", 8)
    model = town.build()
    assert model.sides("veg biryani", method=method)["side"][0] == "raita"
    assert "kebab" not in set(model.sides("veg biryani", method=method)["side"])
    assert set(model.sides("chicken biryani", "a", 2, method)["side"]) == {"raita", "kebab"}


def test_a_side_must_be_liked_there(town):
    model = town.add("a", "biryani+ raita+ kebab-", 4).add("b", "biryani+ raita- kebab+", 4).build()
    assert [model.sides("biryani", place)["side"].tolist() for place in "ab"] == [["raita"], ["kebab"]]
    assert model.sides("biryani", deny=["b"])["side"].tolist() == ["raita"]
    assert model.where("biryani").set_index("restaurant")["sides"].to_dict() == {"a": ["raita"], "b": ["kebab"]}


def test_good_sides_lift_a_restaurant(town):
    town.add("a", "biryani+ raita- brownie+", 5).add("b", "biryani+ raita+ brownie-", 5).add("c", "biryani~ raita~", 9)
    assert town.build().where("biryani")["restaurant"].tolist()[:2] == ["b", "a"]


def test_a_rare_dish_borrows_its_familys_sides(town):
    rows = town.add("a", "chicken_biryani+ raita+", 6).add("a", "jackfruit_biryani+").build().sides("jackfruit biryani")
    assert rows[["side", "together"]].to_numpy().tolist() == [["raita", 0]]


def test_baskets_alone_teach_sides():
    items = ["1 x Korma, 2 x Garlic Naan (Large)"] * 4 + ["1 x Pizza, 1 x Coke"] * 4
    orders = pd.DataFrame(
        {"order_id": range(8), "user": list("abcdefgh"), "restaurant": list("aaaabbbb"), "items": items}
    )
    model = fiducia.build(orders=orders)
    assert [model.sides("korma", place)["side"].tolist() for place in (None, "a", "b")] == [
        ["garlic naan"],
        ["garlic naan"],
        [],
    ]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("restaurant", ["none", "one", "stop words"])
def test_too_few_reviews_give_no_sides_and_a_reason(town, method, restaurant):
    town.add("a", "biryani+ raita+", 3).add("one", "biryani+").add("stop words", "", 3, text="it is the and of")
    rows = town.build(restaurants=pd.DataFrame({"restaurant": ["a", "none"]})).sides(
        "biryani", restaurant, method=method
    )
    assert rows.empty
    assert restaurant in rows.attrs["reason"]


def test_vegetarian_dishes_in_the_sample_get_no_meat(sample_model):
    sides = [*sample_model.sides("veg biryani", n=20)["side"], *sample_model.where("veg biryani")["sides"].sum()]
    assert {diet(side) for side in sides} == {"veg"}


def test_topics_are_ten_of_ten_words(sample_model):
    topics = sample_model.topics("seventh-minar")
    assert topics.groupby("topic").size().tolist() == [10] * 10
    assert "chicken biryani" in set(topics.query("is_dish")["word"])


def test_louvain_finds_two_cliques():
    groups = pd.DataFrame({"group": [1, 1, 1, 2, 2, 2], "dish": ["dosa", "idli", "vada", "pizza", "pasta", "coke"]})
    found = Communities().fit(groups)
    assert sorted(found.members.groupby("community")["dish"].agg(sorted)) == [
        ["coke", "pasta", "pizza"],
        ["dosa", "idli", "vada"],
    ]
    assert found.modularity == pytest.approx(0.5)


def test_pairing_beats_popularity_on_real_baskets(public_data):
    baskets, _ = read_baskets(public_data / "benchmarks" / "takeaway_baskets.csv.gz")
    earlier = baskets["time"] < baskets["time"].quantile(0.8)
    figures = recover_hidden_items(*(basket_groups(baskets[part], Aliases({})) for part in (earlier, ~earlier)))
    assert figures["pairing"] > figures["popularity"] > 0.2


def test_a_starter_gets_a_staple_and_not_whatever_came_next():
    offered = ("hakka noodles", "chutney", "pork ribs", "pizza", "pani puri")
    assert [side for side in offered if fit_as_side("momo", side)] == ["hakka noodles", "chutney"]
