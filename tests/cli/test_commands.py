import json
import subprocess
import sys
from functools import partial

import openpyxl
import pandas as pd
import pytest

import fiducia
from fiducia import sample
from fiducia.cli import main


@pytest.fixture
def run(monkeypatch, capfd, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["fiducia", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capfd.readouterr()
        assert stopped.value.code == status, printed.err
        return printed

    return call


def test_the_demo_answers_all_four_questions(run):
    printed = run("demo")
    assert "made up" in printed.err
    assert all(title in printed.out for title in ("Where to eat", "What to order", "What goes with", "order next"))


@pytest.mark.parametrize(
    ("command", "subject", "first"),
    [
        ("where", ["biriyani"], ["rank", "restaurant", "score"]),
        ("menu", ["seventh-minar"], ["rank", "dish", "score"]),
        ("sides", ["biryani"], ["rank", "side"]),
        ("recommend", ["--user", "u003"], ["user", "rank", "restaurant", "score"]),
    ],
)
def test_json_files_and_python_give_the_same_rows(run, sample_folder, sample_model, command, subject, first):
    rows = json.loads(run(command, sample_folder, *subject, "--json").out)
    assert list(rows[0])[: len(first)] == first
    assert rows == getattr(sample_model, command)(subject[-1]).to_dict("records")
    for name, read in (
        ("o.csv", pd.read_csv),
        ("o.parquet", pd.read_parquet),
        ("o.xlsx", partial(pd.read_excel, engine="calamine")),
    ):
        run(command, sample_folder, *subject, "--out", name)
        assert list(read(name)) == list(rows[0])
        assert read(name)["score"].tolist() == pytest.approx([row["score"] for row in rows])


def test_filters_as_flags(run, sample_folder, tmp_path):
    (tmp_path / "ids.txt").write_text("seventh-minar\nowl-and-handi\ntamarind-telegram\n")
    flags = ["--allow", "ids.txt", "--deny", "owl-and-handi", "--near", "17.4,78.4", "--within-km", 50, "--json"]
    rows = json.loads(run("where", sample_folder, "biryani", *flags).out)
    assert {row["restaurant"] for row in rows} == {"seventh-minar", "tamarind-telegram"}
    (tmp_path / "ids.txt").write_text("")
    assert json.loads(run("where", sample_folder, "biryani", *flags).out) == []


def test_histories_and_everyone(run, sample_folder, sample_model):
    printed = run("recommend", sample_folder, "--history", "seventh-minar=3", "crooked-basil", "nowhere", "--json")
    assert "nowhere" in printed.err
    expected = sample_model.recommend(history={"seventh-minar": 3, "crooked-basil": 1})
    assert [row["restaurant"] for row in json.loads(printed.out)] == expected["restaurant"].tolist()
    assert "popular list" in run("recommend", sample_folder, "--user", "stranger").err
    for name in ("all.csv", "all.parquet", "all.xlsx"):
        run("recommend", sample_folder, "--all", "-n", 2, "--mode", "any", "--out", name)
    everyone = json.loads(run("recommend", sample_folder, "--all", "-n", 2, "--mode", "any", "--json").out)
    assert len(pd.read_csv("all.csv")) == len(everyone) == 600
    assert list(map(list, pd.read_parquet("all.parquet")["dishes"])) == [row["dishes"] for row in everyone]
    for table in (pd.read_csv("all.csv"), pd.read_excel("all.xlsx", engine="calamine")):
        assert table["dishes"].fillna("").tolist() == ["; ".join(row["dishes"]) for row in everyone]


def test_corrected_mentions_build_a_model(run):
    pd.DataFrame({"restaurant": ["a"], "Comment": ["The dosa was great."]}).to_csv("reviews.csv", index=False)
    run("extract", "reviews.csv", "--column", "text=Comment", "--out", "mentions.csv")
    mentions = pd.read_csv("mentions.csv")
    assert list(mentions) == ["review_id", "restaurant", "user", "start", "end", "dish", "polarity", "score"]
    mentions.assign(polarity="negative").to_csv("mentions.csv", index=False)
    for reviews, quotes in (([], 0), (["--reviews", "reviews.csv"], 1)):
        run("build", "--mentions", "mentions.csv", *reviews, "--out", "model")
        [row] = fiducia.load("model").answers.where("dosa")
        assert (row["complaints"], len(row["quotes"])) == (1, quotes)


def test_out_overwrites_no_list_and_no_model(run, town, tmp_path):
    town.add("a", "dosa+").build(out="model")
    (tmp_path / "deny.csv").write_text("b\n")
    assert "is an input" in run("where", "model", "dosa", "--deny", "deny.csv", "--out", "deny.csv", status=1).err
    assert "inside a model" in run("extract", sample.REVIEWS, "--out", "model/manifest.json", status=1).err


def test_the_papers_reader_plugs_into_build(run):
    run("build", "--reviews", sample.REVIEWS, "--method", "parser", "--sentiment", "nb", "--out", "model")
    assert fiducia.load("model").where("masala dosa")["restaurant"][0] == "ammammas-griddle"


def test_users_text_stays_text(run, town):
    name = "=cmd [red]\x1b[2J"
    town.add(name, "dosa+", text="=1+1 [bold]dosa[/bold] \x1b]0;title\x07 was great").build(out="model")
    printed = run("where", "model", "dosa").out
    assert "[red]" in printed
    assert "[/bold]" in printed
    assert not {"\x1b", "\x07"} & set(printed + run("menu", "model", "nowhere", status=1).err)
    run("where", "model", "dosa", "--out", "rows.xlsx")
    assert "f" not in {cell.data_type for row in openpyxl.load_workbook("rows.xlsx").active for cell in row}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("where MODEL biryanix_zz", "biryani"),
        ("where MODEL dosa -n 0", "from 1 up"),
        ("where MODEL dosa --method magic", "item-item"),
        ("where MODEL dosa --near here", "latitude"),
        ("where MODEL dosa --out rows.pdf", ".csv"),
        ("where nothing dosa", "fiducia build"),
        ("where MODEL dosa --deny missing.txt", "missing.txt"),
        ("recommend MODEL", "--user"),
        ("recommend MODEL --user u003 --mode again", "reorder"),
        ("recommend MODEL --history seventh-minar=0", "Give 1"),
        ("build --out new", "--reviews"),
        ("build --reviews missing.csv --out new", "missing.csv"),
        ("build --reviews sales.csv --out new", "--column"),
        ("build --orders sales.csv --out MODEL", "total"),
        ("extract good.csv --out good.csv", "is an input"),
        ("extract good.csv --sentiment nb --out new.csv", "--method parser"),
        ("build --mentions good.csv --method parser --out new", "Give --method to extract"),
        ("evaluate reviews good.csv --out .", "other files"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, sample_folder, tmp_path, arguments, message):
    inputs = {"sales.csv": "restaurant,total\na,5\n", "good.csv": "restaurant,text\na,Great dosa\n"}
    for name, content in inputs.items():
        (tmp_path / name).write_text(content)
    manifest = (sample_folder / "manifest.json").read_text()
    printed = run(*(sample_folder if word == "MODEL" else word for word in arguments.split()), status=1)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == inputs
    assert (sample_folder / "manifest.json").read_text() == manifest


@pytest.mark.parametrize(
    "arguments", ["--help", "where MODEL biriyani", "sides MODEL dosa", "recommend MODEL --user u003"]
)
def test_queries_import_nothing_heavy(sample_folder, arguments):
    words = [sample_folder if word == "MODEL" else word for word in arguments.split()]
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fiducia", *words], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "pyarrow", "scipy", "numba", "sklearn", "onnxruntime", "fastapi"}
