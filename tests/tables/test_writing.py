import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from fiducia.errors import FiduciaError
from fiducia.tables import writing
from fiducia.tables.writing import write_table

READERS = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "json": lambda path: pd.DataFrame(json.loads(path.read_bytes())),
    "jsonl": lambda path: pd.DataFrame(map(json.loads, path.read_bytes().splitlines())),
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
}
ROWS = pd.DataFrame(
    {
        "user": ["-Ab3_x", "-12", "--9e"],
        "rank": [1, 2, 3],
        "score": [-0.25, np.nan, 4.0],
        "thin": [True, False, True],
        "quote": ['Crème, "brûlée"', "two\nlines\tand a tab", None],
    }
)
NESTED = pd.DataFrame(
    {"rank": [1, 2], "quotes": [[], [{"text": "Rich", "stars": 5}]], "note": [None, "thin"]}, dtype=object
)


def never():
    raise AssertionError("the chunks were consumed")
    yield


@pytest.mark.parametrize("ending", READERS)
def test_chunks_come_back_as_one_table(tmp_path, ending):
    path = tmp_path / "new" / f"a.{ending}"
    write_table((chunk.astype({"user": "category"}) for chunk in (ROWS[:0], ROWS[:1], ROWS[1:])), path)
    assert_frame_equal(READERS[ending](path), ROWS)


@pytest.mark.parametrize("ending", READERS)
def test_an_empty_table_keeps_its_header(tmp_path, ending):
    write_table([ROWS[:0]], tmp_path / f"a.{ending}")
    back = READERS[ending](tmp_path / f"a.{ending}")
    assert back.empty
    assert list(back) == ([] if "json" in ending else list(ROWS))


@pytest.mark.parametrize("ending", READERS)
def test_nested_cells_stay_nested_or_become_readable(tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    write_table([NESTED[:1], NESTED[1:]], path)
    back = pq.read_table(path).to_pylist()[1] if ending == "parquet" else READERS[ending](path).iloc[1]
    assert back["quotes"] == ("text: Rich, stars: 5" if ending in ("csv", "tsv", "xlsx") else NESTED["quotes"][1])
    assert back["note"] == "thin"


def test_formulas_stay_text(tmp_path):
    texts = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", " =A1", "- too salty"]
    frame = pd.DataFrame({"=name": texts, "list": [[text] for text in texts]})
    write_table([frame], tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv").to_dict("list") == {n: [f"'{t}" for t in texts] for n in ("'=name", "list")}
    texts += ["{=A1}", "<r>&</r>"]
    write_table([pd.DataFrame({"name": texts})], tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(cell.data_type, cell.value) for cell in cells] == [("s", text) for text in texts]


def test_bad_paths_are_refused_before_any_work(save, tmp_path):
    source = save("text\nDal\n", "in/a.csv")
    (tmp_path / "link.csv").symlink_to(source)
    for path, inputs, message in (
        (tmp_path / "a.pdf", [], "End it with"),
        (source, [source], "is an input"),
        (tmp_path / "link.csv", [source], "is an input"),
        (source, [source.parent], "is an input"),
        (source / "b.csv", [], "Can't write"),
    ):
        with pytest.raises(FiduciaError, match=message):
            write_table(never(), path, inputs=inputs)
    assert source.read_text() == "text\nDal\n"


@pytest.mark.parametrize("ending", READERS)
def test_a_failure_leaves_the_old_file_and_nothing_else(save, tmp_path, ending):
    def chunks():
        yield ROWS
        raise KeyboardInterrupt

    path = save("old", f"a.{ending}")
    with pytest.raises(KeyboardInterrupt):
        write_table(chunks(), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_what_a_sheet_cannot_hold_is_refused(tmp_path):
    with pytest.raises(FiduciaError, match="1,048,575 rows"):
        write_table([pd.DataFrame({"rank": range(writing.SHEET_ROWS + 1)})], tmp_path / "a.xlsx")
    with pytest.raises(FiduciaError, match="Row 2 has a cell"):
        write_table([pd.DataFrame({"text": ["a" * 40_000]})], tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())
