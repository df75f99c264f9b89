"""Input past a limit is refused by a process with little memory and CPU time to spare."""

import gzip
import json
import subprocess
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from fiducia.errors import FiduciaError
from fiducia.tables import limits
from fiducia.tables.reviews import read_reviews

CAPPED = """
import resource, sys
from fiducia.errors import FiduciaError
from fiducia.tables.reviews import read_reviews
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        read_reviews(path)
    except FiduciaError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_refusals_fit_under_caps_on_memory_and_time(save, tmp_path):
    header, rows = b"restaurant,text\n", b"A,B\n" * 250_000
    with zipfile.ZipFile(tmp_path / "rows.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", header)
        archive.infolist()[0].file_size = 3_000_000_000
    with xlsxwriter.Workbook(tmp_path / "corner.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["restaurant", "text"])
        sheet.write("XFD1048576", "stray")
    pq.write_table(pa.table({"restaurant": pa.nulls(70_000_000)}), tmp_path / "rows.parquet")
    expected = {
        save(gzip.compress(header) + gzip.compress(rows) * 5_000, "five_gigabytes.csv.gz"): "unpacks to over 256 MB",
        tmp_path / "rows.zip": "unpacks to over 256 MB",
        tmp_path / "rows.parquet": "unpacks to over 256 MB",
        tmp_path / "corner.xlsx": "30,000,000 cells",
        save("[" * 1_000_000, "deep.json"): "deeper than the limit of 64",
        save(header + b"A," + b"x" * 1_000_000, "long.csv"): "limit of 100,000 characters",
        save(header + b"x" * 20_000_000, "line.csv"): "line of over 16,000,000 characters",
    }
    run = subprocess.run([sys.executable, "-c", CAPPED, *expected], capture_output=True, text=True, check=True)
    for line, (path, message) in zip(run.stdout.splitlines(), expected.items(), strict=True):
        assert path.name in line
        assert message in line


def test_a_review_at_the_limit_is_read_whole():
    text = "é" * limits.REVIEW_CHARACTERS
    assert read_reviews(pd.DataFrame({"restaurant": "A", "text": [text]}))[0].loc[0, "text"] == text
    with pytest.raises(FiduciaError, match=r"row 1.*limit"):
        read_reviews(pd.DataFrame({"restaurant": "A", "text": [text + "."]}))


def test_json_at_the_depth_limit_is_read(save):
    def nested(depth):
        extra = "[" * (depth - 1) + "]" * (depth - 1)
        return save(f'{{"restaurant": "A", "text": {json.dumps("[{" * 100)}, "extra": {extra}}}', "a.json")

    assert len(read_reviews(nested(limits.JSON_DEPTH))[0]) == 1
    with pytest.raises(FiduciaError, match="nested deeper"):
        read_reviews(nested(limits.JSON_DEPTH + 1))


def test_an_oversized_json_document_is_pointed_to_json_lines(save, monkeypatch):
    monkeypatch.setattr(limits, "JSON_DOCUMENT_CHARACTERS", 100)
    rows = [json.dumps({"restaurant": "A", "text": "Dal"})] * 5
    with pytest.raises(FiduciaError, match="Save it as JSON Lines"):
        read_reviews(save(f"[{','.join(rows)}]", "a.json"))
    assert len(read_reviews(save("\n".join(rows), "a.json"))[0]) == 5
