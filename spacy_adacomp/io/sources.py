"""The texts that `adacomp annotate` reads, from any kind of input, in chunks."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from .annotations import is_own_header, kept_names, unguarded
from .columns import TEXT, check_text_column
from .delimited import Dialect
from .documents.readers import Syntax, read_document
from .files import LONGEST_LINE, TextFile, as_text, kind_of, open_text
from .folders import (
    DOCUMENT_KINDS,
    TABLE_KINDS,
    TEXT_KINDS,
    WORKBOOK_KINDS,
    is_about_the_folder,
    partition_columns,
    walk,
)
from .opening import check_sheet_option
from .parquet import ArrowQueue, ParquetShard
from .passages import PAGES, is_message_file, passage_cells, passage_columns
from .rows import column_key, count_characters
from .table import Table, is_table
from .workbooks import is_workbook, open_sheet

#: A chunk is what a worker gets, and what a killed run can lose. It ends at either limit.
CHUNK_ROWS, CHUNK_CHARACTERS = 512, 100_000


class InputRow(NamedTuple):
    """The cells have their names in the output, so one is "text"."""

    place: str
    cells: dict[str, Any]
    problem: str | None = None


class Header(NamedTuple):
    """The input's columns, under their names in the output."""

    columns: list[str]
    #: Later rows may have others.
    is_open: bool = False
    dialect: Dialect = Dialect()
    #: Its format has only strings, so a number looks like one.
    is_delimited: bool = False


class Chunk(NamedTuple):
    header: Header
    rows: list[InputRow]
    notes: list[str]
    #: How much of the input's `size` has been read.
    position: int
    #: From Parquet to Parquet: all the columns, as Arrow's bytes. The rows have only the text.
    arrow: bytes | None = None
    #: The number of its first row in the whole input.
    first_row: int = 1


class _OpenFile(NamedTuple):
    header: Header
    rows: Iterable[InputRow]
    notes: list[str]
    bytes_read: Callable[[], int]


@dataclass(frozen=True)
class InputFiles:
    """A file, a folder or "-", with the options for reading it."""

    path: Path
    text_column: str | None = None
    lines: bool = False
    header: bool = True
    delimiter: str | None = None
    encoding: str | None = None
    #: The output is Parquet, so Parquet's columns can stay as they are.
    keeps_arrow: bool = False
    sheet: str | None = None

    def __post_init__(self) -> None:
        check_sheet_option(self.path, self.sheet)
        if self.lines and (self._names_a_table or is_workbook(self.path)):
            raise ValueError("--lines reads no columns, so it cannot go with options for columns.")

    def files(self) -> Iterator[Path]:
        """In a folder, either the text files or the tables."""
        if not self.path.is_dir():
            return iter([self.path])
        return walk(self.path, self._kinds)

    def would_read(self, path: Path) -> bool:
        """Whether a new file would be read as part of the folder."""
        inside = self.path.is_dir() and path.resolve().is_relative_to(self.path.resolve())
        return inside and kind_of(path.name) in self._kinds

    def size(self) -> int | None:
        """In bytes. None for a pipe."""
        if str(self.path) == "-":
            return None
        return sum(path.stat().st_size for path in self.files() if path.exists()) or None

    def chunks(self) -> Generator[Chunk, None, None]:
        """At least one, and the same ones each time. A chunk is empty only if the input is."""
        header = Header([])
        rows: list[InputRow] = []
        notes = self._left_out()
        characters = position = 0
        first_row = 1
        queue = self._arrow_queue()
        for path in self.files():
            with self._open(path, queue) as file:
                header = header if header.columns else file.header
                for row in file.rows:
                    if len(rows) == CHUNK_ROWS or characters >= CHUNK_CHARACTERS:
                        read = position + file.bytes_read()
                        arrow = queue.take(len(rows)) if queue else None
                        yield Chunk(header, rows, notes + file.notes, read, arrow, first_row)
                        first_row += len(rows)
                        rows, notes, characters = [], [], 0
                        file.notes.clear()
                    rows.append(row)
                    characters += count_characters(row.cells)
                notes += file.notes
                position += file.bytes_read()
        arrow = queue.take(len(rows)) if queue else None
        yield Chunk(header, rows, notes, position, arrow, first_row)

    @property
    def _names_a_table(self) -> bool:
        return self.text_column is not None or self.delimiter is not None or not self.header

    @cached_property
    def _kinds(self) -> tuple[str, ...]:
        """A folder of tables may have a README, and one of texts a table of facts about them."""
        tables = list(walk(self.path, TABLE_KINDS))
        texts = [] if self._names_a_table else list(walk(self.path, TEXT_KINDS))
        prose_kinds = TEXT_KINDS if self.lines else TEXT_KINDS + DOCUMENT_KINDS
        if not tables:
            if not self._names_a_table and any(walk(self.path, prose_kinds)):
                return prose_kinds
            if any(walk(self.path, WORKBOOK_KINDS)):
                return WORKBOOK_KINDS
            kinds = (
                TABLE_KINDS if self._names_a_table else TEXT_KINDS + TABLE_KINDS + DOCUMENT_KINDS
            )
            raise ValueError(f"{self.path} has no files that end in .{', .'.join(kinds)}.")
        texts = [path for path in texts if not is_about_the_folder(path)]
        if not texts:
            return TABLE_KINDS
        if self.lines or (len(texts) > len(tables) and not any(map(self._has_texts, tables))):
            return prose_kinds
        raise ValueError(
            f"{self.path} has both text files, such as {texts[0].name}, and tables, such as "
            f"{tables[0].name}. Pass --text-column to read the tables, or move them out to read "
            "the text files."
        )

    def _has_texts(self, path: Path) -> bool:
        if kind_of(path.name) == "parquet":
            return True
        try:
            with open_text(path, self.encoding) as file:
                return bool(TEXT.matches(Table(file).columns))
        except ValueError:
            return False

    @cached_property
    def _partitions(self) -> dict[Path, dict[str, object]]:
        if self.path.is_dir() and self._kinds == TABLE_KINDS:
            return partition_columns(self.path, list(self.files()))
        return {}

    def _left_out(self) -> list[str]:
        if not self.path.is_dir():
            return []
        count = sum(1 for _ in walk(self.path)) - sum(1 for _ in self.files())
        return [f"{self.path}: left out files of other kinds: {count}"] if count else []

    def _arrow_queue(self) -> ArrowQueue | None:
        if not (self.keeps_arrow and all(kind_of(path.name) == "parquet" for path in self.files())):
            return None
        schemas = {}
        for path in self.files():
            with path.open("rb") as stream:
                shard = ParquetShard(stream, path, self._partitions.get(path, {}))
            columns = shard.empty.column_names
            names = kept_names(columns, TEXT.named(self.text_column).find(columns, str(path)))
            schemas[path] = shard.empty.rename_columns(list(names.values())).schema
        return ArrowQueue(schemas)

    @contextmanager
    def _open(self, path: Path, queue: ArrowQueue | None) -> Iterator[_OpenFile]:
        kind, in_folder = kind_of(path.name), path != self.path
        syntax = None if self.lines or self._names_a_table else Syntax.of(path.name)
        if in_folder and syntax and kind not in TABLE_KINDS:
            yield self._in_folder(path, syntax)
        elif is_workbook(path):
            column = TEXT.named(self.text_column)
            with open_sheet(path, [column], self.sheet, header=self.header) as sheet:
                yield self._table(path, sheet, guessed=False)
        elif kind == "parquet":
            with path.open("rb") as stream:
                shard = ParquetShard(stream, path, self._partitions.get(path, {}))
                yield self._parquet(path, shard, queue)
        else:
            with open_text(path, self.encoding) as file:
                named = self._names_a_table or kind in TABLE_KINDS
                if syntax is Syntax.JSON and not is_message_file(file):
                    syntax = None
                if syntax and syntax is not Syntax.TEXT:
                    yield self._passages(file, syntax, self._file_column(path) if in_folder else {})
                elif not self.lines and (named or is_table(file, TEXT)):
                    yield self._text_table(path, file, guessed=not named)
                else:
                    yield self._lines(file, self._file_column(path) if in_folder else {})

    def _file_column(self, path: Path) -> dict[str, Any]:
        return {"file": as_text(path.relative_to(self.path).as_posix())}

    @cached_property
    def _folder_header(self) -> Header:
        """With the columns of every kind of file that the folder has."""
        syntaxes = {Syntax.of(path.name) for path in self.files()} - {Syntax.TEXT, *PAGES}
        found = [passage_columns(syntax)[:-1] for syntax in Syntax if syntax in syntaxes]
        return Header(["file", *dict.fromkeys(chain(*found)), "text"])

    def _in_folder(self, path: Path, syntax: Syntax) -> _OpenFile:
        """A page is one row. A file that cannot be read is a bad row."""
        cells, header, name = self._file_column(path), self._folder_header, as_text(path)
        try:
            with open_text(path, self.encoding) as file:
                if syntax is Syntax.TEXT:
                    rows = [_text_row(name, cells, file.read(LONGEST_LINE), None)]
                elif syntax in PAGES:
                    passages = read_document(file, syntax).passages
                    text = "\n\n".join(passage.prose.text for passage in passages)
                    rows = [_text_row(name, cells, text, None)]
                else:
                    rows = list(self._passages(file, syntax, cells).rows)
                size = file.bytes_read()
        except (ValueError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).removeprefix(name).lstrip(",: ")
            return _OpenFile(header, [InputRow(name, cells | {"text": None}, cause)], [], lambda: 0)
        return _OpenFile(header, rows, file.notes, lambda: size)

    def _passages(self, file: TextFile, syntax: Syntax, cells: dict[str, Any]) -> _OpenFile:
        rows = (
            InputRow(f"{file.name}, line {passage['line']}", cells | passage)
            for passage in passage_cells(read_document(file, syntax), syntax)
        )
        header = Header([*cells, *passage_columns(syntax)], is_open=bool(cells))
        return _OpenFile(header, rows, file.notes, file.bytes_read)

    def _lines(self, file: TextFile, cells: dict[str, Any]) -> _OpenFile:
        rows = (
            _text_row(f"{file.name}, line {number}", cells, text, problem)
            for number, text, problem in file
        )
        header = Header([*cells, "text"], dialect=Dialect(has_bom=not file.is_plain_utf8))
        return _OpenFile(header, rows, file.notes, file.bytes_read)

    def _text_table(self, path: Path, file: TextFile, *, guessed: bool) -> _OpenFile:
        if path != self.path and not file.opening.strip():  # an empty shard
            return _OpenFile(Header([]), [], [], file.bytes_read)
        column = TEXT.named(self.text_column)
        table = Table(file, [column], delimiter=self.delimiter, header=self.header)
        return self._table(path, table, guessed=guessed)

    def _table(self, path: Path, table: Table, *, guessed: bool) -> _OpenFile:
        file, in_folder, column = table.file, path != self.path, TEXT.named(self.text_column)
        if not self.header and self.text_column is None and len(table.columns) == 1:
            column = TEXT.named("1")
        name = table.find(column)
        assert name is not None
        if guessed and table.header_line:
            note = "took this for a table's header. If each line is a text, pass --lines"
            file.notes.append(file.at(table.header_line, note))
        is_delimited = not (table.is_json or is_workbook(path))
        is_ours = is_delimited and is_own_header(table.keys)
        partition = self._partitions.get(path, {})

        def completed(cells: dict[str, Any]) -> dict[str, Any]:
            if is_ours:
                cells = {unguarded(key): unguarded(cell) for key, cell in cells.items()}
            return cells | {key: cell for key, cell in partition.items() if key not in cells}

        rows = (
            _table_row(f"{file.name}, {file.unit} {line}", completed(cells), name, problem)
            for line, cells, problem in table.with_texts(name)
        )
        names = kept_names(completed(dict.fromkeys(table.keys, "")), name)
        header = Header(
            list(names.values()), in_folder or table.is_json, table.dialect, is_delimited
        )
        return _OpenFile(header, rows, file.notes, file.bytes_read)

    def _parquet(self, path: Path, shard: ParquetShard, queue: ArrowQueue | None) -> _OpenFile:
        columns, size, count = shard.empty.column_names, path.stat().st_size, 0
        name = TEXT.named(self.text_column).find(columns, str(path))
        assert name is not None
        names = list(kept_names(columns, name).values())

        def rows() -> Iterator[InputRow]:
            nonlocal count
            for table in shard.tables():
                if count == 0 and self.text_column is None:
                    check_text_column(name, shard.rows(table.slice(0, 100)), str(path))
                if queue:
                    queue.put(table.rename_columns(names), path)
                for cells in shard.rows(table.select([name]) if queue else table):
                    count += 1
                    yield _table_row(f"{path}, row {count}", cells, name, None)

        header = Header(names, is_open=path != self.path)
        return _OpenFile(header, rows(), [], lambda: size * count // (shard.n_rows or 1))


def _text_row(place: str, cells: dict[str, Any], text: str, problem: str | None) -> InputRow:
    if "\0" in text:
        problem = problem or "it holds a zero byte. Is --encoding needed?"
    return InputRow(place, {**cells, "text": text.removesuffix("\n")}, problem)


def _table_row(
    place: str, cells: Mapping[str, Any], text_column: str, problem: str | None
) -> InputRow:
    if text_column not in cells:  # JSON rows may each spell it differently
        key = column_key(text_column)
        text_column = next((name for name in cells if column_key(name) == key), text_column)
    if text_column not in cells:
        cells = {**cells, text_column: None}
    names = kept_names(cells, text_column)
    return InputRow(place, {names[name]: cell for name, cell in cells.items()}, problem)
