import json

import pandas as pd
import pytest

import fiducia


def test_forty_mostly_good_verdicts_outrank_one_glowing_one(town):
    town.add("steady", "dosa+", 32, stars=4).add("steady", "dosa-", 8, stars=2)
    town.add("starred", "dosa+", stars=5).add("starred", "", 60, stars=5)
    rows = town.build().where("dosa")
    assert rows[["restaurant", "evidence"]].to_numpy().tolist() == [["steady", "strong"], ["starred", "thin"]]
    assert rows["score"][1] > rows["score"][0]
    assert rows["margin"][1] > rows["margin"][0]


def test_a_burst_from_new_accounts_does_not_take_first_place(town):
    town.add("good", "dosa+", 12, stars=4, time="2025-01-01").add("good", "dosa-", 3, stars=2, time="2025-01-10")
    town.add("bought", "dosa~", 8, stars=3, time="2024-01-01", apart_days=90)
    town.add("bought", "dosa-", 4, stars=2, time="2024-02-01", apart_days=90)
    town.add("bought", "dosa+", 30, stars=5, time="2025-12-01", apart_days=0.2)
    assert town.build().where("dosa")["restaurant"].tolist() == ["good", "bought"]
    for review in town.reviews[-30:]:
        town.add("elsewhere", "", user=review["user"], stars=3, time="2024-06-01")
    assert town.build().where("dosa")["restaurant"].tolist() == ["bought", "good"]


def test_old_reviews_count_less(town):
    town.add("declined", "dosa+", 6, time="2018-01-01").add("declined", "dosa-", 6, time="2025-01-01")
    town.add("improved", "dosa-", 6, time="2018-01-01").add("improved", "dosa+", 6, time="2025-01-01")
    assert town.build().where("dosa")["restaurant"].tolist() == ["improved", "declined"]


def test_one_vote_for_each_user_and_the_later_one_stands(town):
    town.add("a", "dosa+", 3, user="ann", time="2025-01-01").add("a", "dosa-", user="ann", time="2025-09-01")
    town.add("a", "masala_dosa+ onion_dosa+ rava_dosa+", user="bo", time="2025-02-01")
    assert town.build().where("dosa")[["praise", "complaints"]].to_numpy().tolist() == [[1, 1]]


@pytest.mark.parametrize("without", [(), ("user",), ("stars",), ("time",), ("user", "stars", "time")])
def test_works_without_users_stars_or_dates(town, without):
    town.add("good", "dosa+", 5, stars=5, time="2025-01-01").add("bad", "dosa-", 5, stars=5, time="2025-01-01")
    rows = town.build(without).where("dosa")
    assert rows[["restaurant", "praise", "complaints"]].to_numpy().tolist() == [["good", 5, 0], ["bad", 0, 5]]
    assert rows["score"].between(-1, 1).all()


def test_anonymous_reviewers_all_count(town):
    assert town.add("a", "dosa+", 4, user="Anonymous").build().where("dosa")["praise"].tolist() == [4]


def test_a_family_covers_its_members_and_says_which(town):
    model = (
        town.add("a", "chicken_biryani+", 3).add("a", "veg_biryani-", 2).add("b", "crab_cake+ paneer_tikka+").build()
    )
    assert model.where("Biriyanis")["dishes"].tolist() == [["chicken biryani", "veg biryani"]]
    assert model.where("बिरयानी")["dish"].tolist() == ["biryani"]
    assert model.where("veg biryani")[["praise", "complaints"]].to_numpy().tolist() == [[0, 2]]
    assert model.where("paneer")["dishes"].tolist() == [["paneer tikka"]]
    with pytest.raises(fiducia.NotFoundError) as error:
        model.where("cake")
    assert "crab cake" in error.value.suggestions


def test_aliases_apply_to_reviews_and_queries(town):
    model = town.add("a", "puchka+", 2).add("a", "pani_puri+").build(aliases={"Puchka": "pani puri"})
    assert model.where("puchkas")[["dish", "praise"]].to_numpy().tolist() == [["pani puri", 3]]


def test_quotes_mark_the_dish_include_a_complaint_and_name_nobody(town):
    town.add("a", "dosa+", 9, time="2025-01-01").add("a", "dosa-", time="2020-03-04")
    [row] = town.build().answers.where("dosa")
    assert [quote["polarity"] for quote in row["quotes"]] == ["positive", "positive", "negative"]
    assert {quote["text"][quote["start"] : quote["end"]] for quote in row["quotes"]} == {"dosa"}
    assert row["quotes"][-1]["date"] == "2020-03-04"
    assert "user-" not in json.dumps(row)


def test_a_chain_takes_one_row_and_its_name_lists_the_branches(town):
    town.add("east", "dosa+", 3).add("east", "dosa-", 2).add("west", "dosa+", 6).add("solo", "dosa+", 3)
    places = pd.DataFrame(
        {"restaurant_id": ["east", "west", "solo"], "name": ["Tiffin", "Tiffin", "Solo"], "city": ["X", "Y", "X"]}
    )
    model = town.build(restaurants=places)
    assert model.where("dosa")[["restaurant", "branches"]].to_numpy().tolist() == [["west", 2], ["solo", 1]]
    assert model.where("dosa", deny=["west"])["restaurant"].tolist() == ["solo", "east"]
    assert model.menu("tiffin", city="y")["restaurant"].tolist() == ["west"]
    with pytest.raises(fiducia.NotFoundError, match="2 branches") as error:
        model.menu("Tiffin")
    assert error.value.suggestions == ("east", "west")


def test_skip_needs_three_complaints_that_outnumber_the_praise(town):
    town.add("a", "dosa+ masala+", 5).add("a", "vada-", 3).add("a", "idli-", 2).add("a", "upma-", 4).add(
        "a", "upma+", 4
    )
    town.add("a", "poha-", 5, user="grump", time="2025-01-01")
    menu = town.build().menu("a")
    assert dict(zip(menu["dish"], menu["advice"], strict=True)) == {"dosa": "order", "upma": "divided", "vada": "skip"}


def test_a_users_own_experience_reorders_the_list(town):
    town.add("a", "dosa+", 9, stars=5).add("b", "dosa+", 7, stars=5)
    model = town.add("a", "idli-", user="ann", stars=1).add("b", "idli-", user="bo", stars=1).build()
    assert model.where("dosa", user="ann")[["restaurant", "source"]].to_numpy().tolist() == [
        ["b", "personal"],
        ["a", "personal"],
    ]
    assert model.where("dosa", user="stranger")[["restaurant", "source"]].to_numpy().tolist() == [
        ["a", "popular"],
        ["b", "popular"],
    ]


@pytest.mark.parametrize("method", ["baseline", "user-item", "item-item", "fm"])
@pytest.mark.parametrize("user", ["u003", None])
def test_the_papers_methods_rank_the_same_restaurants(sample_model, method, user):
    rows = sample_model.where("biryani", user, 50, method)
    assert set(rows["name"]) == set(sample_model.where("biryani", n=50)["name"])
    assert rows["praise" if method == "baseline" else "score"].is_monotonic_decreasing
    assert rows["score"].between(-1, 1).all()
    assert user or set(rows["source"]) == {"popular"}


def test_reviews_that_name_no_dish_still_build():
    model = fiducia.build(pd.DataFrame({"restaurant": ["a"], "text": ["Friendly staff."], "stars": [5]}))
    assert model.menu("a").empty
    assert model.communities().empty
    with pytest.raises(fiducia.NotFoundError):
        model.where("dosa")


def test_the_sample_has_the_answers_it_was_written_to_have(sample_model):
    best = {
        dish: sample_model.where(dish, city="Hyderabad")["restaurant"][0]
        for dish in ("masala dosa", "pizza", "butter chicken")
    }
    assert best == {"masala dosa": "ammammas-griddle", "pizza": "crooked-basil", "butter chicken": "patiala-postbox"}
    assert "fish fry" in sample_model.menu("seventh-minar").query("advice == 'skip'")["dish"].tolist()


def test_a_busy_place_in_a_short_export_is_no_burst(town):
    town.add("busy", "dosa+", 180, time="2025-01-01", apart_days=0.15).add(
        "busy", "dosa-", 20, time="2025-01-01", apart_days=1
    )
    town.add("quiet", "dosa+", 6, time="2025-01-01", apart_days=4).add(
        "quiet", "dosa-", 2, time="2025-01-09", apart_days=4
    )
    assert town.build().where("dosa")[["restaurant", "evidence"]].to_numpy().tolist() == [
        ["busy", "strong"],
        ["quiet", "fair"],
    ]


@pytest.mark.parametrize("stray", ["2052-01-13", "9999-12-31", "0001-01-01"])
def test_one_stray_date_leaves_the_scores_alone(town, stray):
    before = town.add("good", "dosa+", 12, time="2025-01-01").add("bad", "dosa-", 12, time="2025-01-01").build()
    after = town.add("other", "", time=stray, apart_days=0, stars=3).build()
    assert after.where("dosa")["score"].tolist() == pytest.approx(before.where("dosa")["score"].tolist(), abs=0.01)
