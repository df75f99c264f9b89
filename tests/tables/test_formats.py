"""The same table, however it is saved, reads the same."""

import bz2
import gzip
import json
import lzma
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from fiducia.errors import FiduciaError
from fiducia.tables.formats import records
from fiducia.tables.options import ReadOptions
from fiducia.tables.orders import read_orders
from fiducia.tables.reviews import read_reviews

TABLE = pd.DataFrame(
    {
        "user_id": ["007", "Zoë", "NA"],
        "restaurant": ["Café Rumi", "Spice, Inc", "Café Rumi"],
        "stars": [4.5, 1.0, 3.0],
        "date": ["2019-05-25 15:54:00", "2019-06-01 09:05:00", "2020-01-02 00:00:00"],
        "text": [' Crème brûlée was "great"; really', "Cold dal.\r\nNever again", "None"],
    }
)
CSV = TABLE.to_csv(index=False)
HEADER, BODY = CSV.split("\n", 1)
RECORDS = TABLE.to_dict("records")
LINES = TABLE.to_json(orient="records", lines=True)


def assert_clean(source, options=None):
    reviews, summary = read_reviews(source, options)
    expected = TABLE.rename(columns={"user_id": "user"}).assign(time=pd.to_datetime(TABLE["date"])).drop(columns="date")
    assert_frame_equal(reviews[expected.columns], expected)
    return summary


SAVED = {
    "clean.csv": CSV,
    "semicolons.csv": TABLE.to_csv(index=False, sep=";", decimal=","),
    "tabs.tsv": TABLE.to_csv(index=False, sep="\t"),
    "tabs.txt": TABLE.to_csv(index=False, sep="\t"),
    "pipes.CSV": TABLE.to_csv(index=False, sep="|"),
    "mark.csv": "\ufeff" + TABLE.to_csv(index=False, quoting=1),
    "crlf.csv": TABLE.to_csv(index=False, lineterminator="\r\n"),
    "cr.csv": TABLE.to_csv(index=False, lineterminator="\r"),
    "empty_rows.csv": f"\n{HEADER}\n\n,,,,\n{BODY}\n  \n,,,,",
    "title.csv": f"Reviews\nExported by Zoë; May, 2020\n\n{CSV}",
    "hint.csv": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "case.csv": f"USER ID, Restaurant ,Stars,DATE,Review Text\n{BODY}",
    "index.csv": TABLE.to_csv(),
    "totals.csv": f"{CSV}Total,,8.5,,\n",
    "joined.csv": TABLE[:1].to_csv(index=False) + TABLE[1:].to_csv(index=False),
    "lines.jsonl": LINES,
    "lines.json": "\ufeff\n" + LINES.replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(RECORDS, indent=2),
    "envelope.json": json.dumps({"count": 3, "links": [{"next": None}], "data": {"reviews": RECORDS}}),
    "by_columns.json": TABLE.to_json(),
    "split.json": TABLE.to_json(orient="split"),
    "lists.json": json.dumps(TABLE.to_dict("list")),
    "nested.json": json.dumps([{**row, "user_id": None, "user": {"id": row["user_id"]}} for row in RECORDS]).replace(
        '"user_id": null, ', ""
    ),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.csv.bz2": bz2.compress(CSV.encode()),
    "packed.jsonl.xz": lzma.compress(LINES.encode()),
    "packed.csv.zst": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "table.parquet": TABLE.to_parquet(),
    "typed.parquet.gz": gzip.compress(TABLE.astype({"date": "datetime64[ns]", "user_id": "category"}).to_parquet()),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_clean_result(save, name):
    assert_clean(save(SAVED[name], name))


def test_a_data_frame_is_read_with_its_index_and_left_unchanged():
    frame = TABLE.set_index("user_id")
    assert_clean(frame)
    assert_frame_equal(frame, TABLE.set_index("user_id"))


def test_a_workbook_is_read_from_the_sheets_that_hold_the_table(tmp_path):
    dated = TABLE.astype({"date": "datetime64[s]"})
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"About": ["Exported in May"]}).to_excel(book, sheet_name="Cover")
        dated[:2].to_excel(book, sheet_name="2019", index=False, startrow=3, startcol=1)
        book.sheets["2019"].write(0, 0, "Reviews")
        dated[2:].to_excel(book, sheet_name="2020", index=False)
    notes = assert_clean(tmp_path / "book.xlsx").notes
    assert {"read the sheet '2019'", "read the sheet '2020'"} <= notes.keys()


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    pd.DataFrame({"restaurant": ["A", "A", "B"], "text": "Dal", "user": [1, 2, 3]}).set_index(
        ["restaurant", "user"]
    ).to_excel(tmp_path / "merged.xlsx", engine="xlsxwriter")
    assert read_reviews(tmp_path / "merged.xlsx")[0]["restaurant"].tolist() == ["A", "A", "B"]


@pytest.mark.parametrize("backend", ["pyarrow", "numpy_nullable"])
def test_a_data_frame_may_have_any_types(backend):
    assert_clean(TABLE.astype({"date": "datetime64[s]"}).convert_dtypes(dtype_backend=backend))
    assert_clean(TABLE.astype("category"))
    with pytest.raises(FiduciaError, match="is a list"):
        read_reviews(pd.DataFrame({"restaurant": [["A"], {"id": 1}], "text": "Dal"}))


def test_folders_and_zips_are_read_part_by_part(save, tmp_path):
    parts = {"a.csv": TABLE[:1].to_csv(index=False).encode(), "b.parquet": TABLE[1:].to_parquet(), "_SUCCESS": b""}
    with zipfile.ZipFile(tmp_path / "parts.zip", "w") as archive:
        for name, content in (parts | {"README.txt": b"Notes"}).items():
            save(content, f"parts/{name}")
            archive.writestr(name, content)
    assert_clean(tmp_path / "parts")
    assert_clean(tmp_path / "parts.zip")


def test_partition_folders_give_their_column_and_counts_name_the_part(save, tmp_path):
    save("client,date\n1,2020-01-01\n", "orders/restaurant=007/part.csv")
    save("client,date\n2,2020-01-01\n,2020-01-02\n", "orders/restaurant=Wok%20On/part.csv")
    orders, _, summary = read_orders(tmp_path / "orders")
    assert orders["restaurant"].tolist() == ["007", "Wok On"]
    assert [tally.example for tally in summary.left_out.values()] == ["restaurant=Wok%20On/part.csv, row 3"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(save, encoding):
    path = save(CSV, encoding=encoding)
    with pytest.raises(FiduciaError, match="--encoding"):
        read_reviews(path)
    assert_clean(path, ReadOptions(encoding=encoding))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("one_column.csv", "text\nDal, then rice\n", ["Dal, then rice"]),
        ("inches.csv", 'id,text\n1,A 12" pizza\n2,"Hot, too"\n', ['A 12" pizza', "Hot, too"]),
        ("unquoted.tsv", 'id\ttext\n1\t"Best" dal\n2\t"Never again\n', ['"Best" dal', '"Never again']),
        ("spaced.csv", 'id, text\n1, "Dal, rice"\n2, Naan\n', ["Dal, rice", "Naan"]),
        ("half_spaced.csv", 'id, text\n1,"Dal,rice"\n2, Naan\n', ["Dal,rice", "Naan"]),
        ("short.csv", "id,text,stars\n1,Dal\n2,Naan,4,\n", ["Dal", "Naan"]),
        ("half_emoji.json", '{"text": "Dal \\ud83d"}', ["Dal \ufffd"]),
        ("nan.jsonl", '{"text": "Dal", "stars": NaN}\n{"text": 65}', ["Dal", "65"]),
    ],
)
def test_untidy_but_unambiguous_text(save, name, content, texts):
    assert read_reviews(save(content, name), need_restaurant=False)[0]["text"].tolist() == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'restaurant,text,stars\nA,"Great dal,5\nB,"Cold",1\n', "row 2: a quote"),
        ("a.csv", 'restaurant,text\nA,Fine\nB,"Cut sh', "row 3: a quote"),
        ("a.csv", "restaurant,text\nA,Hot, fresh\n", "row 2 has 3 cells"),
        ("a.csv", "restaurant,text,stars\nA,Hot\nand fresh,5\n", "row 3 seems to be the rest"),
        ("a.csv", "", "is empty"),
        ("a.csv", CSV.encode("utf-16-le").replace(b"\xeb", b"e").replace(b"\xe9", b"e"), "--encoding"),
        ("a.jsonl", LINES[:-20], "line 3 is not valid JSON"),
        ("a.json", "[1, 2]", "row 1 is no JSON object"),
        ("a.json", '[{"restaurant": "A", "reviews": ["Good", "Bad"]}]', "is a list"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-20], "cut short"),
        ("a.parquet", SAVED["table.parquet"][:-20], "cut short"),
        ("a.xlsx", CSV, "not what its ending says"),
        ("a.pdf", CSV, "Can't tell the format"),
    ],
    ids=range(13),
)
def test_a_broken_file_is_refused_in_one_line(save, name, content, message):
    with pytest.raises(FiduciaError, match=message) as error:
        read_reviews(save(content, name))
    assert name in str(error.value)
    assert "\n" not in str(error.value)


def test_an_absent_file_or_empty_folder_is_named(tmp_path):
    with pytest.raises(FiduciaError, match=r"nowhere\.csv: No such file"):
        read_reviews(tmp_path / "nowhere.csv")
    with pytest.raises(FiduciaError, match="holds no CSV"):
        read_reviews(tmp_path)


def test_a_json_key_that_only_late_rows_have_is_read(save, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_ROWS", 1)
    lines = (
        '{"restaurant": 1, "text": "Dal"}\n{"restaurant": "B", "text": "Naan", "stars": 4, "user": 9007199254740993}'
    )
    reviews, _ = read_reviews(save(lines, "late.jsonl"))
    assert reviews.iloc[1][["stars", "user"]].tolist() == [4, "9007199254740993"]
