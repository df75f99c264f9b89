import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fiducia.errors import FiduciaError
from fiducia.tables.formats import records
from fiducia.tables.reviews import COLUMNS, iter_reviews, read_reviews
from fiducia.tables.summary import Summary


def read(need_restaurant=True, **columns):
    return read_reviews(pd.DataFrame({"restaurant": "A"} | columns), need_restaurant=need_restaurant)


def counts(tallies):
    return {reason: tally.count for reason, tally in tallies.items()}


def test_stars_and_text_may_each_be_absent():
    reviews, summary = read(stars=["Like", "", "FIVE", "2", ""], text=["Dal", "Naan", "Rice", " ", None])
    np.testing.assert_array_equal(reviews["stars"], [np.nan, np.nan, 5, 2])
    assert reviews["text"].tolist() == ["Dal", "Naan", "Rice", ""]
    assert counts(summary.left_out) == {"neither text nor stars": 1}
    assert counts(summary.notes) == {
        "a rating that is not 1 to 5 stars, read as none": 1,
        "stars but no text": 1,
        "text but no stars": 2,
    }
    assert summary.kept == 4


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["4,5", "4 stars", "Rated 3.5", "★★☆☆☆", "3 out of 5", "8/10", "60/100", "４"], [4.5, 4, 3.5, 2, 3, 4, 3, 4]),
        ([10, 7, 4, 1], [5, 3.5, 2, 1]),
        ([5, 0, 4, 3, 45], [5, np.nan, 4, 3, np.nan]),
        ([1, 1, 1], [1, 1, 1]),
    ],
)
def test_ratings_come_out_from_1_to_5(given, expected):
    np.testing.assert_array_equal(read(stars=given, text="Dal")[0]["stars"], expected)


@pytest.mark.parametrize("given", [[50, 40, 10], [0, 1, 1], [0.2, 0.9, 0.5], [-2, -1, 2]])
def test_an_unknown_scale_is_refused(given):
    with pytest.raises(FiduciaError, match=r"scale.*--column stars="):
        read(stars=given, text="Dal")


def test_a_repeat_counts_once_and_a_later_visit_again():
    reviews, summary = read(user="ann", text="Dal", date=["2020-01-01", "2020-01-01", "2021-01-01"])
    assert reviews["time"].dt.year.tolist() == [2020, 2021]
    assert reviews["review_id"].is_unique
    assert counts(summary.left_out) == {"a repeat of another row": 1}


def test_distinct_ids_are_repeats_only_where_votes_are_counted():
    rows = {"review_id": ["b", "a"], "user": "ann", "text": "Dal"}
    assert len(read(**rows)[0]) == 1
    assert read(need_restaurant=False, **rows)[0]["review_id"].tolist() == ["b", "a"]


def test_one_review_under_two_spellings_of_its_restaurant_counts_once():
    reviews, _ = read(review_id="Xq3mTz81", user="ann", restaurant=["cafÃ©", "café"], text="Dal", date="2020-01-01")
    assert reviews[["review_id", "restaurant"]].to_numpy().tolist() == [["Xq3mTz81", "café"]]


@pytest.mark.parametrize("users", [{}, {"user": ["Anonymous", "anonymous", "A Google User", ""]}])
def test_reviews_by_no_one_in_particular_all_count(users):
    reviews, _ = read(text=["Good"] * 4, stars=5, date="2020-01-01", **users)
    assert reviews["review_id"].nunique() == 4
    assert reviews["user"].isna().all()


def test_different_reviews_with_one_id_are_all_kept():
    reviews, _ = read(review_id=1, user="ann", restaurant=["A", "B", "C"], text="Dal", date="2020-01-01")
    assert reviews["review_id"].nunique() == 3
    assert "1" in set(reviews["review_id"])


def test_only_the_text_is_needed_without_restaurants():
    reviews, _ = read_reviews(pd.DataFrame({"text": ["Dal"], "date": ["a week ago"]}), need_restaurant=False)
    assert tuple(reviews.columns) == COLUMNS
    assert reviews[["restaurant", "name", "user", "stars", "time"]].isna().all(axis=None)


def test_a_file_with_no_usable_row_says_why():
    with pytest.raises(FiduciaError, match=r"no usable row: no restaurant \(2\)"):
        read(restaurant=["", None], text="Dal")


def test_a_header_alone_gives_one_empty_chunk(save):
    (chunk,) = iter_reviews(save("restaurant,text,date,stars\n"), None, Summary())
    assert chunk.empty
    assert chunk.dtypes.equals(read(text=["Dal"])[0].dtypes)


def test_chunks_share_one_date_format_and_no_repeats(save, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_ROWS", 2)
    days = [1, 2, 3, 4, 1, 25]
    frame = pd.DataFrame({"restaurant": "A", "user": days, "text": "Dal", "date": [f"{day}/06/2019" for day in days]})
    path, summary = save(frame.to_json(orient="records", lines=True), "a.jsonl"), Summary()
    chunks = list(iter_reviews(path, None, summary, chunk_rows=3))
    whole, whole_summary = read_reviews(path)
    assert [len(chunk) for chunk in chunks] == [3, 2]
    assert_frame_equal(pd.concat(chunks), whole)
    assert whole["time"].dt.day.tolist() == [1, 2, 3, 4, 25]
    assert summary == whole_summary
