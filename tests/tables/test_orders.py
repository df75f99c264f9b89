import pandas as pd
import pytest

from fiducia.tables.orders import read_baskets, read_orders


def read(**columns):
    return read_orders(pd.DataFrame({"user": "ann", "restaurant": "A"} | columns))


def grouped(baskets):
    return baskets.groupby("order")["item"].agg(list).tolist()


def test_item_lines_are_one_order_and_two_orders_in_a_day_are_two():
    orders, baskets, _ = read(order_id=[1, 1, 1, 2], date="2020-01-01", item=["Dal", "Naan", "Dal", "Rice"])
    assert orders["orders"].tolist() == [1, 1]
    assert grouped(baskets) == [["Dal", "Naan"], ["Rice"]]
    assert len(read(date=["2020-01-01"] * 2)[0]) == 2


def test_an_order_id_may_recur_elsewhere_or_be_blank():
    orders, _, _ = read(order_id=["1", "1", "1", "", ""], restaurant=list("ABAAA"), user=list("xxyxx"))
    assert len(orders) == 5


def test_item_lines_with_no_id_are_joined_by_their_minute():
    orders, baskets, _ = read(time=["2020-01-01 12:05", "2020-01-01 12:05", "2020-01-01 20:00"], item=["A", "B", "C"])
    assert len(orders) == 2
    assert grouped(baskets) == [["A", "B"], ["C"]]


def test_later_lines_of_an_order_may_leave_its_details_blank(save):
    orders, baskets, _ = read_orders(save("order_id,user,restaurant,date,item\n1,,,,Naan\n1,ann,A,2020-01-01,Dal\n"))
    assert orders.to_numpy().tolist() == [["ann", "A", pd.Timestamp("2020-01-01"), 1]]
    assert grouped(baskets) == [["Naan", "Dal"]]
    assert baskets.notna().all(axis=None)


def test_orders_that_came_to_nothing_are_left_out_and_counted():
    gone = ["Cancelled", "REJECTED", "refunded", "Failed", "canceled_by_user", "Timed out", "Not delivered"]
    kept = ["Delivered", "", "Partially refunded", "Picked up"]
    orders, _, summary = read(status=gone + kept, user=range(11))
    assert orders["user"].cat.categories.tolist() == ["10", "7", "8", "9"]
    assert summary.left_out["cancelled, rejected, refunded or failed"].count == len(gone)
    assert read(is_cancelled=[True, False], user=[1, 2])[0]["user"].tolist() == ["2"]


def test_a_cancelled_line_cancels_its_order_unless_another_was_delivered():
    statuses = ["Placed", "Cancelled", "Refunded", "Delivered"]
    orders, baskets, _ = read(order_id=[1, 1, 2, 2], status=statuses, item=["A", "B", "C", "D"])
    assert len(orders) == 1
    assert grouped(baskets) == [["D"]]


def test_counted_rows():
    orders, _, summary = read(orders=["3", "1,200", "0", "-1", "1.5", "many"], month="2020-01")
    assert orders["orders"].tolist() == [3, 1200]
    assert orders.dtypes.astype(str).tolist() == ["category", "category", "datetime64[us]", "int32"]
    assert summary.kept == 2


def test_a_count_beside_an_order_id_is_not_a_count_of_orders():
    assert read(order_id=[1, 2], order_count=40)[0]["orders"].tolist() == [1, 1]


def test_guests_are_no_user_but_their_baskets_count():
    orders, baskets, _ = read(user=["Guest", "ann"], items=["Dal, Naan", "Rice"])
    assert orders["user"].tolist() == ["ann"]
    assert grouped(baskets) == [["Dal", "Naan"], ["Rice"]]


@pytest.mark.parametrize(
    ("name", "cell", "items"),
    [
        ("items", "2 x Butter Naan, 1 x Chicken 65", ["Butter Naan", "Chicken 65"]),
        ("items", "1 x Thali [Rice, Dal], 12 × Momos", ["Thali [Rice, Dal]", "Momos"]),
        ("items", "Dal x2 | 7up", ["Dal", "7up"]),
        ("items", [{"name": "Dal", "quantity": 2}, {"name": "Crème pot"}], ["Dal", "Crème pot"]),
        ("items", "['Dal', \"Chef's naan\"]", ["Dal", "Chef's naan"]),
        ("item", "Rice, Dal and Papad", ["Rice, Dal and Papad"]),
        ("product", "10442", []),
        ("product", "SKU-10442", []),
    ],
)
def test_item_names(name, cell, items):
    assert read(**{name: [cell]})[1]["item"].tolist() == items


def test_baskets_need_no_user_or_restaurant(save):
    baskets, _ = read_baskets(save("invoice,description,Quantity\n9,Dal,2\n9,Naan,1\n8,Rice,1\n"))
    assert grouped(baskets) == [["Dal", "Naan"], ["Rice"]]


def test_a_header_alone_gives_empty_frames(save):
    orders, baskets, _ = read_orders(save("order_id,user,restaurant,date,status,item,orders\n"))
    assert orders.empty
    assert baskets.columns.tolist() == ["order", "restaurant", "time", "item"]
