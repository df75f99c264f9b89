"""One unchanging set of a model's files, and the manifest that names it. docs/models.md gives the format."""

from __future__ import annotations

import json
import mmap
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fiducia.errors import FiduciaError

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
MANIFEST = "manifest.json"
GENERATION = re.compile(r"generation-[0-9a-f]{16}")
_FILE = re.compile(r"[\w-]+(\.[\w-]+)+")


class LaterFormatError(FiduciaError):
    pass


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise FiduciaError(f"{folder} is not a Fiducia model: it has no {MANIFEST}. Make one with fiducia build.")
    try:
        manifest = json.loads(path.read_bytes())
        later = manifest["format"] > FORMAT
        whole = later or (GENERATION.fullmatch(manifest["generation"]) and all(map(_FILE.fullmatch, manifest["files"])))
    except (ValueError, KeyError, TypeError):
        later = whole = False
    if later:
        raise LaterFormatError(
            f"{folder} is in model format {manifest['format']}, from a later Fiducia; this one reads up to {FORMAT}. "
            "Upgrade Fiducia."
        )
    if not whole:
        raise FiduciaError(f"{path} is cut short or damaged. Copy or build the model again.")
    return manifest


class Generation:
    """Maps every file when opened, so it keeps working after a later build has removed them."""

    def __init__(self, folder: Path) -> None:
        while True:
            manifest = read_manifest(folder)
            self.name: str = manifest["generation"]
            try:
                self._open(folder / self.name, manifest["files"])
                break
            except FileNotFoundError as error:
                if read_manifest(folder)["generation"] == self.name:
                    raise FiduciaError(
                        f"The model is cut short: {error.filename} is missing. Copy or build it again."
                    ) from None
            except ValueError as error:
                raise FiduciaError(
                    f"The model in {folder} is cut short or damaged: {error}. Copy or build it again."
                ) from None
        self.built: dict[str, Any] = manifest.get("built", {})

    def _open(self, folder: Path, sizes: dict[str, int]) -> None:
        self.files: dict[str, mmap.mmap] = {}
        self._arrays: dict[str, np.ndarray] = {}
        for name, size in sizes.items():
            with (folder / name).open("rb") as file:
                if (found := file.seek(0, 2)) != size:
                    raise ValueError(f"{name} has {found:,} bytes and should have {size:,}")
                self.files[name] = mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                if name.endswith(".npy"):
                    file.seek(0)
                    np.lib.format.read_magic(file)
                    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
                    self._arrays[name.removesuffix(".npy")] = np.frombuffer(mapped, dtype, offset=file.tell()).reshape(
                        shape
                    )

    def arrays(self, group: str) -> dict[str, np.ndarray]:
        prefix = f"{group}."
        return {name.removeprefix(prefix): array for name, array in self._arrays.items() if name.startswith(prefix)}

    def document(self, name: str) -> Any:
        try:
            return json.loads(self.files[f"{name}.json"][:])
        except (KeyError, ValueError):
            raise FiduciaError(f"The model's {name}.json is damaged. Copy or build the model again.") from None

    def has(self, table: str) -> bool:
        return f"{table}.parquet" in self.files

    def table(self, name: str, columns: list[str] | None = None, restaurants: list[str] | None = None) -> pd.DataFrame:
        import pyarrow as pa
        import pyarrow.parquet as pq

        wanted = [("restaurant", "in", restaurants)] if restaurants else None
        try:
            return pq.read_table(
                pa.BufferReader(self.files[f"{name}.parquet"]), columns=columns, filters=wanted
            ).to_pandas()
        except (OSError, pa.ArrowInvalid):
            raise FiduciaError(f"The model's {name}.parquet is damaged. Copy or build the model again.") from None
