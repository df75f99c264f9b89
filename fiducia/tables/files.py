"""Find the files behind a path and open them, unpacking within the limit."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, Any
from urllib.parse import unquote

from fiducia.errors import FiduciaError
from fiducia.tables import limits


def _open_zstandard(packed: IO[bytes]) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(packed, "zstd")


_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstandard,
}
_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **dict.fromkeys((".txt", ""), "text"),
}


def check_unpacked(label: str, unpacked: int, packed: int) -> None:
    if unpacked > max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * packed):
        raise FiduciaError(
            f"{label} unpacks to over {limits.UNPACKED_BYTES // 10**6} MB and over {limits.UNPACKED_RATIO} times its "
            "size, which is the limit. If it is real data, unpack it or save it as plain CSV first."
        )


class _Metered(io.RawIOBase):
    """An unpacking stream that keeps to the limit."""

    def __init__(self, path: Path, packed: IO[bytes]) -> None:
        self.label, self.packed, self.unpacked = str(path), packed, 0
        self.stream = _UNPACKERS[path.suffix.lower()](packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.stream.readinto(buffer)
        self.unpacked += count
        check_unpacked(self.label, self.unpacked, self.packed.tell())
        return count


@dataclass(frozen=True)
class File:
    """A file, or a member of a zip. `keys` are columns spelled in the names of its folders, as in `city=Pune/`."""

    path: Path
    member: str = ""
    keys: dict[str, str | None] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def packed(self) -> bool:
        return bool(self.member) or self.path.suffix.lower() in _UNPACKERS

    @property
    def format(self) -> str | None:
        name = PurePath((self.member or self.path.name).lower().replace(".parquet.gzip", ".parquet"))
        return _FORMATS.get(
            PurePath(name.stem).suffix if name.suffix in _UNPACKERS and not self.member else name.suffix
        )

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        with _explained(self.label), ExitStack() as stack:
            if self.member:
                yield stack.enter_context(stack.enter_context(zipfile.ZipFile(self.path)).open(self.member))
            elif self.packed:
                self._unpack_the_start()
                yield io.BufferedReader(_Metered(self.path, stack.enter_context(self.path.open("rb"))), 1 << 20)
            else:
                yield stack.enter_context(self.path.open("rb"))

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        with self.open_bytes() as stream:
            yield io.BytesIO(stream.read()) if self.packed else stream

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[IO[str]]:
        """The text with its line ends as they are."""
        with self.open_bytes() as stream:
            try:
                yield io.TextIOWrapper(
                    stream, "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding, newline=""
                )
            except UnicodeError:
                raise FiduciaError(
                    f"{self.label} is not {encoding} text. Name its encoding with --encoding: "
                    "Excel on Windows writes cp1252 for CSV, and utf-16 for Unicode Text."
                ) from None

    def _unpack_the_start(self) -> None:
        """Most files past the limit show it early, and unpacking alone is far quicker than parsing up to there."""
        with self.path.open("rb") as packed:
            stream = _Metered(self.path, packed)
            while packed.tell() * limits.UNPACKED_RATIO < limits.UNPACKED_BYTES and stream.read(1 << 20):
                pass


@contextmanager
def _explained(label: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged, cut short or not what its ending says ({error})"
        raise FiduciaError(
            f"Can't read {label}: {' '.join(cause.split())}. Check the path, or export it again."
        ) from None


def find_files(path: Path) -> list[File]:
    """The file itself, or the tables in a folder or zip, in order of name."""
    with _explained(str(path)):
        path.stat()
        if path.is_dir():
            inside = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
            files = [File(path / name, keys=_folder_keys(name)) for name in inside if _is_visible(name)]
        elif path.suffix.lower() == ".zip":
            files = [File(path, name, _folder_keys(PurePath(name))) for name in _members(path)]
        else:
            return [File(path)]
    tables = [file for file in files if file.format not in (None, "text")]
    if not tables and [file.format for file in files] != ["text"]:
        raise FiduciaError(f"{path} holds no CSV, TSV, JSON, JSON Lines, Parquet or xlsx file. Name a file to read.")
    return tables or files


def _members(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        members = [info for info in archive.infolist() if not info.is_dir() and _is_visible(PurePath(info.filename))]
    if any(info.flag_bits & 1 for info in members):
        raise FiduciaError(f"{path} has a password. Unpack it first.")
    check_unpacked(str(path), sum(info.file_size for info in members), path.stat().st_size)
    return sorted(info.filename for info in members)


def _is_visible(name: PurePath) -> bool:
    return not any(part.startswith((".", "_", "~$")) for part in name.parts)


def _folder_keys(name: PurePath) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in name.parent.parts if "=" in folder)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for key, value in pairs}


def read_line(stream: IO[str], label: str) -> str:
    line = stream.readline(limits.LINE_CHARACTERS + 1)
    if len(line) > limits.LINE_CHARACTERS:
        raise FiduciaError(
            f"{label} has a line of over {limits.LINE_CHARACTERS:,} characters, which is the limit. "
            "Save it with one row to a line."
        )
    return line


def read_lines(stream: IO[str], label: str) -> Iterator[str]:
    return iter(lambda: read_line(stream, label), "")
