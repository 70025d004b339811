"""The texts that `adacomp annotate` reads, from any kind of input, in chunks."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from .annotations import kept_names
from .extras import require
from .files import LONGEST_LINE, TextFile, as_text, kind_of, open_text
from .rows import Row, column_key
from .table import TEXT, Table, is_table

#: A chunk is what a worker gets, and what a killed run can lose. It ends at either limit.
CHUNK_ROWS, CHUNK_CHARACTERS = 512, 100_000

_TEXTS = ("txt", "md")
_TABLES = ("csv", "tsv", "jsonl", "ndjson", "json", "parquet")


class Entry(NamedTuple):
    """A row of the input. The cells have their names in the output, so one is "text"."""

    place: str
    cells: dict[str, Any]
    problem: str | None = None


@dataclass(frozen=True)
class Header:
    """The input's columns, under their names in the output."""

    columns: list[str]
    #: Later rows may have others.
    is_open: bool = False
    has_bom: bool = False
    #: Their Arrow types, in Parquet.
    types: dict[str, Any] = field(default_factory=dict)


class Chunk(NamedTuple):
    header: Header
    entries: list[Entry]
    notes: list[str]
    #: How much of the input's `size` has been read.
    position: int


class _Part(NamedTuple):
    """An open file."""

    header: Header
    entries: Iterable[Entry]
    notes: list[str]
    bytes_read: Callable[[], int]


@dataclass(frozen=True)
class Source:
    """A file, a folder or "-", with the options for reading it."""

    path: Path
    text_column: str | None = None
    lines: bool = False
    header: bool = True
    delimiter: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.lines and self._names_a_table:
            raise ValueError("--lines reads no columns, so it cannot go with options for columns.")

    def files(self) -> Iterator[Path]:
        """In a folder, the text files; or if it has none, the tables."""
        if not self.path.is_dir():
            return iter([self.path])
        return _walk(self.path, self._kinds())

    def would_read(self, path: Path) -> bool:
        """Whether a new file would be read as part of the folder."""
        inside = self.path.is_dir() and path.resolve().is_relative_to(self.path.resolve())
        return inside and kind_of(path.name) in self._kinds()

    def size(self) -> int | None:
        """In bytes. None for a pipe."""
        if str(self.path) == "-":
            return None
        return sum(path.stat().st_size for path in self.files() if path.exists()) or None

    def chunks(self) -> Generator[Chunk, None, None]:
        """At least one, and the same ones each time. A chunk is empty only if the input is."""
        header: Header | None = None
        entries: list[Entry] = []
        notes = self._left_out()
        characters = position = 0
        for path in self.files():
            with self._open(path) as part:
                header = header if header and header.columns else part.header
                for entry in part.entries:
                    if len(entries) == CHUNK_ROWS or characters >= CHUNK_CHARACTERS:
                        yield Chunk(
                            header, entries, notes + part.notes, position + part.bytes_read()
                        )
                        entries, notes, characters = [], [], 0
                        part.notes.clear()
                    entries.append(entry)
                    characters += sum(len(c) for c in entry.cells.values() if isinstance(c, str))
                notes += part.notes
                position += part.bytes_read()
        assert header is not None
        yield Chunk(header, entries, notes, position)

    @property
    def _names_a_table(self) -> bool:
        return self.text_column is not None or self.delimiter is not None or not self.header

    def _kinds(self) -> tuple[str, ...]:
        groups = [_TABLES] if self._names_a_table else [_TEXTS, _TABLES]
        for kinds in groups:
            if any(_walk(self.path, kinds)):
                return kinds
        raise ValueError(f"{self.path} has no files that end in .{', .'.join(chain(*groups))}.")

    def _left_out(self) -> list[str]:
        if not self.path.is_dir():
            return []
        count = sum(1 for _ in _walk(self.path)) - sum(1 for _ in self.files())
        return [f"{self.path}: left out files of other kinds: {count}"] if count else []

    @contextmanager
    def _open(self, path: Path) -> Iterator[_Part]:
        kind, in_folder = kind_of(path.name), path != self.path
        if in_folder and kind in _TEXTS and not self.lines:
            yield self._whole(path)
        elif kind == "parquet":
            with path.open("rb") as stream:
                yield self._parquet(path, stream)
        else:
            with open_text(path, self.encoding) as file:
                named = self._names_a_table or kind in _TABLES
                if not self.lines and (named or is_table(file, TEXT)):
                    yield self._table(file, guessed=not named, is_open=in_folder)
                else:
                    yield self._lines(file, self._file_column(path) if in_folder else {})

    def _file_column(self, path: Path) -> dict[str, str]:
        return {"file": as_text(path.relative_to(self.path).as_posix())}

    def _whole(self, path: Path) -> _Part:
        """A file that cannot be read is a bad row of its folder."""
        cells, header = self._file_column(path), Header(["file", "text"])
        try:
            with open_text(path, self.encoding) as file:
                text, size = file.read(LONGEST_LINE), file.bytes_read()
        except (ValueError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).replace(as_text(path), "it", 1)
            return _Part(header, [Entry(str(path), cells | {"text": None}, cause)], [], lambda: 0)
        return _Part(header, [_text_entry(str(path), cells, text)], file.notes, lambda: size)

    def _lines(self, file: TextFile, cells: dict[str, str]) -> _Part:
        entries = (
            _text_entry(f"{file.name}, line {line.number}", cells, line.text, line.problem)
            for line in file
        )
        header = Header([*cells, "text"], has_bom=not file.is_plain_utf8)
        return _Part(header, entries, file.notes, file.bytes_read)

    def _table(self, file: TextFile, *, guessed: bool, is_open: bool) -> _Part:
        if is_open and not file.opening.strip():  # an empty shard
            return _Part(Header([]), [], [], file.bytes_read)
        column = TEXT.named(self.text_column)
        table = Table(file, [column], delimiter=self.delimiter, header=self.header)
        if not self.header and self.text_column is None and len(table.columns) == 1:
            column = TEXT.named("1")
        name = table.find(column)
        assert name is not None
        if guessed and table.header_line:
            note = "took this for a table's header. If each line is a text, pass --lines"
            file.notes.append(file.at(table.header_line, note))
        entries = (_row_entry(f"{file.name}, line {row.line}", row, name) for row in table)
        names = list(kept_names(table.keys, name).values())
        header = Header(names, is_open or table.is_json, not file.is_plain_utf8)
        return _Part(header, entries, file.notes, file.bytes_read)

    def _parquet(self, path: Path, stream: Any) -> _Part:
        parquet = require("pyarrow.parquet", "Parquet")
        try:
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except (OSError, ValueError) as error:
            raise ValueError(f"Cannot read {path}: {error}") from None
        schema, size, count = file.schema_arrow, path.stat().st_size, 0
        name = TEXT.named(self.text_column).find(schema.names, str(path))
        assert name is not None

        def entries() -> Iterator[Entry]:
            nonlocal count
            for batch in file.iter_batches(CHUNK_ROWS, use_threads=False):
                for cells in batch.to_pylist():
                    count += 1
                    yield _row_entry(f"{path}, row {count}", Row(count, cells), name)

        names = kept_names(schema.names, name)
        types = {names[column.name]: column.type for column in schema if column.name != name}
        header = Header(list(names.values()), path != self.path, types=types)
        return _Part(header, entries(), [], lambda: size * count // (file.metadata.num_rows or 1))


def _walk(folder: Path, kinds: tuple[str, ...] | None = None) -> Iterator[Path]:
    """In order of name, a folder's files before its subfolders. Hidden ones are passed over."""

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith((".", "_SUCCESS")) and (not kinds or kind_of(name) in kinds):
                yield Path(parent, name)


def _text_entry(place: str, cells: dict[str, str], text: str, problem: str | None = None) -> Entry:
    if "\0" in text:
        problem = problem or "it holds a zero byte. Is --encoding needed?"
    return Entry(place, {**cells, "text": text.removesuffix("\n")}, problem)


def _row_entry(place: str, row: Row, text_column: str) -> Entry:
    if text_column not in row.cells:  # JSON rows may each spell it differently
        key = column_key(text_column)
        text_column = next((name for name in row.cells if column_key(name) == key), text_column)
    cells = row.cells if text_column in row.cells else {**row.cells, text_column: None}
    names = kept_names(cells, text_column)
    return Entry(place, {names[name]: cell for name, cell in cells.items()}, row.problem)
