"""Replacing the model in a folder so that, whenever the writer dies, a whole one is there."""

from __future__ import annotations

import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock, Timeout

from fiducia.errors import FiduciaError
from fiducia.model.generation import FORMAT, GENERATION, MANIFEST, Generation, LaterFormatError, read_manifest

if TYPE_CHECKING:
    import pandas as pd

LOCK = "fiducia.lock"
JOURNAL = "fiducia-journal"


class Draft:
    """A generation being written. `previous` is the one that it will replace, if that opens."""

    def __init__(self, model: Path) -> None:
        self.previous: Generation | None = None
        with suppress(FiduciaError):
            self.previous = Generation(model)
        self.journal = model / JOURNAL
        self.folder = model / f"generation-{uuid.uuid4().hex[:16]}"
        self.folder.mkdir()
        self.built: dict[str, Any] = {}

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        table.to_parquet(self.folder / f"{name}.parquet", index=False, compression="zstd")

    def add_arrays(self, group: str, arrays: Mapping[str, np.ndarray]) -> None:
        for name, array in arrays.items():
            np.save(self.folder / f"{group}.{name}.npy", np.asarray(array, order="C"), allow_pickle=False)

    def add_document(self, name: str, content: Any) -> None:
        (self.folder / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")

    def publish(self) -> None:
        sizes = {path.name: path.stat().st_size for path in sorted(self.folder.iterdir())}
        manifest = {"format": FORMAT, "generation": self.folder.name, "built": self.built, "files": sizes}
        (self.folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        for path in (*self.folder.iterdir(), self.folder):
            _flush(path)
        (self.folder / MANIFEST).replace(self.folder.parent / MANIFEST)
        _flush(self.folder.parent)


def check_destination(folder: Path) -> None:
    """Refuse anything but a model's own folder, or a new or empty one."""
    if folder.exists() and not folder.is_dir():
        raise FiduciaError(f"{folder} is a file. Give --out a new or empty folder, or a model's.")
    names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
    ours = [name for name in names if name in (LOCK, JOURNAL) or GENERATION.fullmatch(name)]
    others = [
        name for name in names if name not in (*ours, ".gitkeep", ".DS_Store") and not (ours and name == MANIFEST)
    ]
    if others:
        raise FiduciaError(f"{folder} holds other files, such as {others[0]}. Give --out a new or empty folder.")
    try:
        read_manifest(folder)
    except LaterFormatError:
        raise
    except FiduciaError:
        pass  # No model yet, or a damaged one, which a build mends.


@contextmanager
def replacing(folder: Path) -> Iterator[Draft]:
    """Yield a draft, and make it the folder's model if the block ends well."""
    check_destination(folder)
    created = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / LOCK, timeout=0):
            _prune(folder)
            try:
                draft = Draft(folder)
                yield draft
                draft.publish()
                shutil.rmtree(draft.journal, ignore_errors=True)
            finally:
                _prune(folder)
                if created and {path.name for path in folder.iterdir()} <= {LOCK}:
                    shutil.rmtree(folder, ignore_errors=True)
    except Timeout:
        raise FiduciaError(f"Another build is writing to {folder}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise FiduciaError(f"The model in {folder} was not replaced: {error}. Mend that and build again.") from error


def _prune(folder: Path) -> None:
    """Remove every generation but the one that the manifest names."""
    current = None
    with suppress(FiduciaError):
        current = read_manifest(folder)["generation"]
    for path in folder.iterdir():
        if GENERATION.fullmatch(path.name) and path.name != current:
            shutil.rmtree(path, ignore_errors=True)


def _flush(path: Path) -> None:
    if os.name == "posix" or path.is_file():
        descriptor = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
