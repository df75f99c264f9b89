import pandas as pd
import pytest

import fiducia


def test_rows_name_the_best_liked_dishes(sample_model):
    rows = sample_model.recommend("u003", mode="any", n=20).set_index("restaurant")
    ordered = sample_model.menu("patiala-postbox").query("advice == 'order'")["dish"].tolist()
    assert rows["dishes"]["patiala-postbox"] == ordered[:3] != []


def test_a_history_gets_a_personal_list_and_unknown_places_are_reported(sample_model):
    assert set(sample_model.recommend("stranger")["source"]) == {"popular"}
    with pytest.warns(UserWarning, match="nowhere"):
        rows = sample_model.recommend(history={"seventh-minar": 3, "nowhere": 1})
    assert "personal" in set(rows["source"])
    assert "seventh-minar" not in set(rows["restaurant"])


def test_a_history_may_name_a_restaurant(sample_model):
    named = sample_model.recommend(history={"the seventh minar": 2, "seventh-minar": 1})
    pd.testing.assert_frame_equal(named, sample_model.recommend(history={"seventh-minar": 3}))


@pytest.mark.parametrize("options", [{}, {"method": "knn", "k": 3}, {"method": "mf"}, {"mode": "reorder"}])
def test_everyones_lists_are_the_single_lists(sample_model, options):
    everyone = sample_model.recommend(all=True, **options).query("user == 'u005'")
    assert everyone.to_dict("records") == sample_model.recommend("u005", **options).to_dict("records")


def test_odd_ids_stay_apart_through_saving(tmp_path):
    users = ["007", "07", "7", "NA", "1" * 21, "1" * 20 + "2"]
    fiducia.build(orders=pd.DataFrame({"user": users, "restaurant": list("abcdef")})).save(tmp_path / "model")
    model = fiducia.load(tmp_path / "model")
    assert [model.recommend(user, mode="reorder")["restaurant"][0] for user in [*users, 7]] == list("abcdefc")


def test_a_model_says_what_it_lacks(town):
    with pytest.raises(fiducia.FiduciaError, match="--orders"):
        town.add("a", "dosa+").build().recommend("ann")
    orders_only = fiducia.build(orders=pd.DataFrame({"user": ["ann"], "restaurant": ["a"]}))
    for query in (orders_only.where, orders_only.menu, orders_only.sides, orders_only.topics):
        with pytest.raises(fiducia.FiduciaError, match="--reviews"):
            query("a")
