"""Seeded property tests of the readers and writers."""

import csv
import io
from datetime import UTC, datetime
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from fiducia.errors import FiduciaError
from fiducia.tables.formats import delimited
from fiducia.tables.lists import as_id, read_list
from fiducia.tables.mentions import read_labelled, read_mentions
from fiducia.tables.orders import read_orders
from fiducia.tables.privacy import MASK, mask_contacts
from fiducia.tables.restaurants import read_restaurants
from fiducia.tables.reviews import iter_reviews, read_reviews
from fiducia.tables.summary import Summary
from fiducia.tables.writing import write_table

seeded = settings(
    max_examples=15, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

texts = st.lists(
    st.text(",;\t|\"'\r\n =\\aé👩\u2028", min_size=1, max_size=12).filter(str.strip), min_size=1, max_size=8
)
CELLS = ["", " ", "7", "007", "7.0", "-1", "4,5", "1e400", "9" * 25, "NA", "FIVE", "Total", "a@b.com", "2 x Dal, 1 x"]
CELLS += ["2019-05-25", "1/2/19", "31/31/2019", "9999-12-31 23:59", "10:30", "Cancelled", "positive", "[{", "٣", "²"]
cells = st.sampled_from([*CELLS, None, True, 0, 3, 2**70, 0.5, 1e300, float("inf"), [], ["a"], {"a": 1}])
OPTIONAL = ["user", "stars", "date", "time", "order_id", "status", "orders", "items", "name", "cost", "lat", "cuisines"]
OPTIONAL += ["start", "end", "score", "order_day", "closed"]


@seeded
@given(texts, st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.integers(1, 40))
def test_text_comes_back_as_typed_wherever_blocks_end(save, texts, separator, quoting, block):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, quoting=quoting).writerows([("id", "text"), *enumerate(texts)])
    with patch.object(delimited, "BLOCK_CHARACTERS", block), patch.object(delimited, "HEAD_CHARACTERS", block):
        chunks = list(iter_reviews(save(content.getvalue()), None, Summary(), need_restaurant=False, chunk_rows=3))
    assert pd.concat(chunks)["text"].tolist() == texts


@seeded
@given(texts, st.sampled_from(["json", "jsonl", "parquet", "xlsx"]))
def test_written_text_is_read_back(tmp_path, texts, ending):
    write_table([pd.DataFrame({"id": range(len(texts)), "text": texts})], tmp_path / f"a.{ending}")
    assert read_reviews(tmp_path / f"a.{ending}", need_restaurant=False)[0]["text"].tolist() == texts


@seeded
@given(
    st.lists(st.datetimes(datetime(1995, 1, 1), datetime(2060, 1, 1)), max_size=5),
    st.sampled_from(["%Y-%m-%dT%H:%MZ", "%d/%m/%Y %H:%M", "%m-%d-%Y %I:%M %p", "%I:%M %p, %B %d %Y", "epoch"]),
)
def test_dates_come_back_as_the_same_instants(instants, spelling):
    instants = [instant.replace(second=0, microsecond=0) for instant in [*instants, datetime(2019, 5, 25)]]
    dates = [int(t.replace(tzinfo=UTC).timestamp()) if spelling == "epoch" else t.strftime(spelling) for t in instants]
    assert read_orders(pd.DataFrame({"user": 1, "restaurant": 1, "date": dates}))[0]["time"].tolist() == instants


@seeded
@given(
    st.lists(
        st.tuples(
            *map(st.sampled_from, (["", "1", "long-id-2"], "AB", ["", "ann"], ["Dal", "Naan"], "45", ["", "2020-01"]))
        )
    ),
    st.randoms(),
)
def test_reviews_do_not_depend_on_row_order(rows, random):
    def read():
        frame = pd.DataFrame(rows, columns=["review_id", "restaurant", "user", "text", "stars", "date"])
        reviews, summary = read_reviews(frame)
        assert reviews["review_id"].is_unique
        assert (summary.rows, summary.kept) == (len(rows), len(reviews))
        return reviews.sort_values("review_id", ignore_index=True)

    before = read()
    random.shuffle(rows)
    assert_frame_equal(read(), before)


@pytest.mark.parametrize("reader", [read_reviews, read_orders, read_restaurants, read_mentions])
@seeded
@given(st.dictionaries(st.sampled_from(OPTIONAL), st.lists(cells, min_size=2, max_size=2), max_size=3))
def test_odd_cells_are_read_or_refused_in_one_line(reader, columns):
    needed = {"restaurant": ["A", "B"], "user": "u", "text": "Dal", "review_id": "r", "dish": "dal", "polarity": "none"}
    frame = pd.DataFrame(needed | {name: pd.Series(values, dtype=object) for name, values in columns.items()})
    try:
        found, *_, summary = reader(frame)
    except FiduciaError as error:
        assert "\n" not in str(error)
    else:
        assert 0 < len(found) <= summary.kept <= summary.rows == 2


@pytest.mark.parametrize("ending", ["csv", "jsonl", "json", "parquet", "xlsx"])
@seeded
@given(st.floats(0, 1), st.binary(max_size=3), st.booleans())
def test_a_damaged_file_raises_nothing_but_our_error(tmp_path, ending, where, junk, cut):
    path = tmp_path / f"a.{ending}"
    write_table([pd.DataFrame({"restaurant": ["A", "B"], "text": ['"Dal"', "Naan"], "mentions": [[], []]})], path)
    content = path.read_bytes()
    at = int(where * len(content))
    path.write_bytes(content[:at] + junk + (b"" if cut else content[at + len(junk) :]))
    for reader in (read_reviews, read_labelled, read_list):
        try:
            reader(path)
        except FiduciaError as error:
            assert path.name in str(error)
            assert "\n" not in str(error)


@settings(seeded, max_examples=200)
@given(st.text("0123456789 +-.()@abé\n", max_size=40))
def test_masking_only_hides_and_ids_have_one_spelling(text):
    assert all(after in (before, MASK) for before, after in zip(text, mask_contacts(text), strict=True))
    assert as_id(as_id(text)) == as_id(text)
