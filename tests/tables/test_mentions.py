import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fiducia.errors import FiduciaError
from fiducia.tables.mentions import read_labelled, read_mentions
from fiducia.tables.writing import write_table

MENTIONS = pd.DataFrame(
    {
        "review_id": ["-Ab3_x", "007", "123-456-7890"],
        "restaurant": ["=Mc2", "@Home", "+39"],
        "user": ["NA", None, "'Asha"],
        "start": [0, 1200, 4],
        "end": [3, 1204, 8],
        "dish": ["dal", "naan", "dosa"],
        "polarity": ["positive", "none", "negative"],
        "score": [0.875, np.nan, -1.0],
    }
)


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_written_mentions_come_back_the_same(tmp_path, ending):
    write_table([MENTIONS], tmp_path / f"a.{ending}")
    assert_frame_equal(read_mentions(tmp_path / f"a.{ending}")[0], MENTIONS)


def test_corrections_made_in_a_spreadsheet(save):
    rows = ["a;0;3;dal; Negative ;0,9", "a;;;naan;mixed;", "a;5;9;;positive;1", "b;0;4;dosa;positive;0,5"]
    mentions, summary = read_mentions(save("\n".join(["review_id;start;end;dish;polarity;score", *rows])))
    assert mentions[["end", "polarity"]].to_numpy().tolist() == [[3, "negative"], [0, "mixed"], [4, "positive"]]
    np.testing.assert_array_equal(mentions["score"], [np.nan, np.nan, 0.5])
    assert summary.left_out["no dish"].example == "row 4"


@pytest.mark.parametrize(
    "change", [{"polarity": "postive"}, {"score": 5}, {"start": -1}, {"start": 9}, {"review_id": ""}]
)
def test_a_slip_names_its_row(change):
    with pytest.raises(FiduciaError, match="row 1"):
        read_mentions(MENTIONS.assign(**change))


def labelled(save, **change):
    mention = {"start": 5, "end": 8, "dish": "dal", "polarity": "positive"} | change
    rows = [{"text": "Meh", "mentions": []}, {"review_id": "b", "rating": 4, "text": "Rich dal", "mentions": [mention]}]
    return read_labelled(save("\n".join(map(json.dumps, rows)), "a.jsonl"))


def test_labelled_reviews(save):
    reviews, mentions = labelled(save)
    assert reviews["review_id"].tolist() == ["1", "b"]
    assert reviews.loc[1, "stars"] == 4
    assert mentions[["review_id", "start", "end", "dish"]].to_numpy().tolist() == [["b", 5, 8, "dal"]]


@pytest.mark.parametrize("change", [{"end": 9}, {"start": 8}, {"start": None}, {"dish": ""}, {"polarity": "good"}])
def test_a_bad_label_names_its_row(save, change):
    with pytest.raises(FiduciaError, match="row 2"):
        labelled(save, **change)
