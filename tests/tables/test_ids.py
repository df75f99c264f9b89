import subprocess
import sys

import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.tables.lists import as_id, read_aliases, read_list
from fiducia.tables.options import ReadOptions
from fiducia.tables.orders import read_orders
from fiducia.tables.writing import write_table

USERS = ["007", "07", "7", "NA", "108234567890123456781", "108234567890123456782"]


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"])
def test_six_users_stay_six_before_and_after_saving(save, tmp_path, ending):
    orders, _, _ = read_orders(save("user,restaurant\n" + "".join(f"{user},A\n" for user in USERS)))
    assert orders["user"].tolist() == USERS
    write_table([orders], tmp_path / f"saved.{ending}")
    assert read_orders(tmp_path / f"saved.{ending}")[0]["user"].tolist() == USERS


def test_long_numbers_in_json_keep_every_digit(save):
    content = "".join(f'{{"user": {user}, "restaurant": 1}}\n' for user in USERS[2:3] + USERS[4:])
    assert read_orders(save(content, "a.jsonl"))[0]["user"].tolist() == USERS[2:3] + USERS[4:]


def test_a_blank_id_is_left_out_and_the_others_gain_no_decimal(save):
    frame = pd.DataFrame({"user": [7, None, 12], "restaurant": [1, 1, 2]})
    exact = frame.astype({"user": "Int64"})
    for source in (frame, save(frame.to_csv(index=False)), save(exact.to_parquet(), "a.parquet"), exact):
        orders, _, summary = read_orders(source)
        assert orders["user"].tolist() == ["7", "12"]
        assert [tally.count for tally in summary.left_out.values()] == [1]
    assert summary.lines()[-1].endswith("(such as row 2)")


def test_ids_whose_digits_were_rounded_away_are_refused(save):
    for source in (save("user,restaurant\n1.08235E+20,A\n"), pd.DataFrame({"user": [1.08235e20], "restaurant": "A"})):
        with pytest.raises(FiduciaError, match="rounded"):
            read_orders(source)


def test_a_reader_spells_ids_as_as_id_does():
    users = ["7.0", " 7", 7, 7.0, '="007"', "Zoe\u0308", "Zoë", "a\u00a0b", "-3.0", "7.5", "+91 98765 43210", "A@b.com"]
    orders, _, _ = read_orders(pd.DataFrame({"user": users, "restaurant": "A"}))
    assert orders["user"].tolist() == [as_id(user) for user in users]
    assert orders["user"].nunique() == 8


def test_contacts_as_users_become_pseudonyms_that_can_still_be_asked_for():
    frame = pd.DataFrame({"user": ["Asha@example.com", "98765 43210"], "Phone": 9876543210, "restaurant": "A"})
    users = read_orders(frame)[0]["user"].tolist()
    assert users == [as_id("asha@example.com"), as_id("98765-43210")] == [as_id(user) for user in users]
    assert all(user.startswith("contact-") for user in users)
    assert set(read_orders(frame, ReadOptions({"user": "Phone"}))[0]["user"]) == {as_id("+9876543210")}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff007\r\n\r\nSpice, Inc \r\n12\r\n007"),
        ("a.csv", '007\n"Spice, Inc"\n12\n'),
        ("a.csv", 'Closed today\n\nRestaurant ID,\n007,\n"Spice, Inc",\n12.0,\n'),
        ("a.csv", "note;restaurant;name\nx;007;A\ny;Spice, Inc;B\nz;12;C\n"),
        ("a.csv", "restaurant\n007\nSpice, Inc\n12\n"),
        ("a.json", '["007", "Spice, Inc", 12, null]'),
        ("a.parquet", pd.DataFrame({"shut": ["007", "Spice, Inc", "12", None]}).to_parquet()),
    ],
    ids=range(7),
)
def test_lists(save, name, content):
    assert read_list(save(content, name)) == ["007", "Spice, Inc", "12"]


@pytest.mark.parametrize("header", [True, False])
def test_a_list_in_a_sheet_needs_no_heading(tmp_path, header):
    pd.DataFrame({"dish": [7, "dal"]}).to_excel(tmp_path / "a.xlsx", index=False, header=header)
    assert read_list(tmp_path / "a.xlsx") == ["7", "dal"]


def test_an_empty_list_is_empty_and_an_unclear_one_is_refused(save):
    assert read_list(save("", "a.txt")) == []
    for content in ("7,Rumi\n8,Wok\n", "user,restaurant\n1,2\n"):
        with pytest.raises(FiduciaError, match="has 2 columns"):
            read_list(save(content))


def test_aliases(save):
    assert read_aliases(save("Dish;Alias\nbiryani; briyani\ndal;dhal\n")) == {"briyani": "biryani", "dhal": "dal"}
    with pytest.raises(FiduciaError, match="row 3: 'Dhal' stands for both"):
        read_aliases(save("alias,dish\ndhal,dal\nDhal,dosa\n"))


def test_the_light_modules_need_no_pandas(save):
    code = (
        "import sys; from fiducia.tables import lists, options, privacy, summary; lists.read_list(sys.argv[1]);"
        "assert not {'pandas', 'numpy', 'pyarrow'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, save("7\n", "a.txt")], check=True)
