import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fiducia
from fiducia import sample
from fiducia.aspects import extraction
from fiducia.aspects.memory import Memory
from fiducia.model.generation import Generation
from fiducia.model.packed import Packed, pack_bytes
from fiducia.model.storing import replacing

REVIEWS = pd.read_csv(sample.REVIEWS)
FORMAT_1 = Path(__file__).parent / "format-1"
SAVE_FOREVER = """
import sys, fiducia
model = fiducia.load(sys.argv[1])
print(flush=True)
while True:
    try:
        model.save(sys.argv[2])
    except fiducia.FiduciaError as error:
        assert "Another build" in str(error)
"""


def files(model):
    return {name: bytes(content) for name, content in model.answers.generation.files.items()}


def everything(model):
    return [
        model.where("biryani", user="u003"),
        model.where("biryani", user="u003", method="item-item"),
        model.menu("seventh-minar"),
        model.sides("biryani"),
        model.communities(),
        model.topics("seventh-minar"),
        model.recommend("u003"),
        model.recommend("u003", method="knn"),
    ]


def test_a_format_1_model_opens_whole():
    model = fiducia.load(FORMAT_1)
    assert all(len(rows) for rows in everything(model))
    expected = json.loads((FORMAT_1.parent / "format-1-answers.json").read_text(encoding="utf-8"))
    assert model.answers.where("biryani", n=2) == expected["where"]
    assert model.recommend("u003")["restaurant"].tolist() == expected["recommend"]


def test_row_order_hash_seed_and_threads_change_nothing(tmp_path, sample_model):
    for name, path in (("reviews", sample.REVIEWS), ("orders", sample.ORDERS), ("restaurants", sample.RESTAURANTS)):
        pd.read_csv(path, dtype=str).sample(frac=1, random_state=1).to_csv(tmp_path / f"{name}.csv", index=False)
    flags = [f"--{name}={name}.csv" for name in ("reviews", "orders", "restaurants")]
    command = [sys.executable, "-m", "fiducia", "build", *flags, "--threads=1", "--out=model"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True)
    for path in tmp_path.glob("*.csv"):
        path.unlink()
    for shuffled, plain in zip(everything(fiducia.load(tmp_path / "model")), everything(sample_model), strict=True):
        pd.testing.assert_frame_equal(shuffled, plain)


def test_building_again_reads_only_what_is_new_and_leaves_no_trace(tmp_path):
    gone = pd.DataFrame(
        {"review_id": ["gone"], "restaurant_id": ["x"], "user_id": ["leaver"], "text": ["Lovely tiramisu"]}
    )
    fiducia.build(pd.concat([REVIEWS[:100], gone]), out=tmp_path / "model")
    changed = REVIEWS[:105].assign(text=lambda rows: rows["text"].mask(rows.index == 0, "The dosa was stale."))
    again = fiducia.build(changed, out=tmp_path / "model")
    assert "\n6 texts newly read" in again.report
    assert files(again) == files(fiducia.build(changed))
    assert len([path for path in (tmp_path / "model").iterdir() if path.is_dir()]) == 1


def test_other_settings_read_afresh(tmp_path):
    fiducia.build(REVIEWS[:20], out=tmp_path / "model")
    assert "\n20 texts newly read" in fiducia.build(REVIEWS[:20], out=tmp_path / "model", translate="none").report


def test_a_stopped_build_resumes(tmp_path, monkeypatch):
    add = Memory.add

    def add_then_stop(memory, rows):
        add(memory, rows)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(extraction, "JOURNAL_TEXTS", 64)
        patched.setattr(Memory, "add", add_then_stop)
        fiducia.build(REVIEWS[:100], out=tmp_path / "model")
    (tmp_path / "model" / "fiducia-journal" / "torn.parquet").write_bytes(b"PAR1 half")
    resumed = fiducia.build(REVIEWS[:100], out=tmp_path / "model")
    assert "\n36 texts newly read" in resumed.report
    assert files(resumed) == files(fiducia.build(REVIEWS[:100]))


def test_two_writers_killed_at_random_moments_leave_a_whole_model(tmp_path, sample_folder, sample_model):
    folder, rng, seen = tmp_path / "model", random.Random(0), set()
    sample_model.save(folder)
    for _ in range(4):
        command = [sys.executable, "-c", SAVE_FOREVER, sample_folder, folder]
        writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
        try:
            assert all(writer.stdout.readline() for writer in writers)
            until = time.monotonic() + rng.uniform(0.2, 0.6)
            while time.monotonic() < until:
                seen.add(Generation(folder).name)
            assert [writer.poll() for writer in writers] == [None, None]
        finally:
            for writer in writers:
                writer.kill()
                writer.communicate()
        assert files(fiducia.load(folder)) == files(sample_model)
    assert len(seen) > 1


def test_a_full_disk_leaves_the_old_model(tmp_path, sample_model):
    sample_model.save(tmp_path / "model")
    result = subprocess.run(
        [sys.executable, "-m", "fiducia", "build", "--reviews", sample.REVIEWS, "--out", tmp_path / "model"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "was not replaced" in result.stderr
    assert files(fiducia.load(tmp_path / "model")) == files(sample_model)


def test_a_second_writer_is_turned_away(tmp_path, sample_model):
    with replacing(tmp_path / "model"), pytest.raises(fiducia.FiduciaError, match="Another build"):
        sample_model.save(tmp_path / "model")


def test_an_open_model_outlives_its_files(tmp_path, sample_model):
    sample_model.save(tmp_path / "model")
    model = fiducia.load(tmp_path / "model")
    shutil.rmtree(tmp_path / "model")
    assert all(len(rows) for rows in everything(model))


@pytest.mark.parametrize("victim", ["manifest.json", "*/verdicts.parquet", "*/dishes.cells.npy"])
def test_a_model_cut_short_says_so_and_a_build_mends_it(tmp_path, sample_model, victim):
    sample_model.save(tmp_path)
    [path] = tmp_path.glob(victim)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(fiducia.FiduciaError, match="cut short"):
        fiducia.load(tmp_path)
    assert len(fiducia.build(REVIEWS[:20], out=tmp_path).verdicts())


def test_a_later_format_is_neither_opened_nor_replaced(tmp_path, sample_model):
    sample_model.save(tmp_path)
    (tmp_path / "manifest.json").write_text('{"format": 2}')
    for attempt in (fiducia.load, sample_model.save):
        with pytest.raises(fiducia.FiduciaError, match="later Fiducia"):
            attempt(tmp_path)


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_of_other_files_is_refused(tmp_path, sample_model, name):
    (tmp_path / name).write_text("mine")
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(fiducia.FiduciaError, match="--out"):
            sample_model.save(out)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


def test_contacts_are_never_stored(town):
    town.add("a", "dosa+", text="Great dosa, call me on +91 98765 43210 or ann@example.com")
    town.reviews[0]["phone"] = "98765 43210"
    generation = (model := town.build()).answers.generation
    tables = [
        generation.table(name.removesuffix(".parquet")).to_csv() for name in generation.files if "parquet" in name
    ]
    stored = b"".join([*files(model).values(), *map(str.encode, tables)])
    assert b"Great dosa" in stored
    assert b"98765" not in stored
    assert b"example.com" not in stored


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sets(st.text()), st.lists(st.floats(allow_nan=False)))
def test_arrays_come_back_as_saved(tmp_path_factory, texts, numbers):
    folder = tmp_path_factory.mktemp("model")
    with replacing(folder) as draft:
        draft.add_arrays("own", pack_bytes("texts", map(str.encode, sorted(texts))) | {"numbers": np.array(numbers)})
    arrays = Generation(folder).arrays("own")
    assert arrays["numbers"].tolist() == numbers
    assert [Packed(arrays, "texts").find(text) for text in sorted(texts)] == list(range(len(texts)))
