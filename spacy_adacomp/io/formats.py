"""The output formats. Each encodes a chunk's rows, and joins the chunks into a file."""

import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from .annotations import MORE, MORE_PHRASES, plain, spread_phrases, to_cell
from .delimited import Dialect, write_record
from .docbins import join_docbins
from .files import kind_of
from .parquet import encode_chunk, join_parquet
from .sources import Chunk
from .tidy import TidyTable
from .workbook_output import SheetRows, encode_sheets, join_workbook, typed

Rows = Sequence[dict[str, Any]]
#: Gives the encoded chunks from the first on, each time that it is called.
Chunks = Callable[[], Iterator[bytes]]


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    PARQUET = "parquet"
    SPACY = "spacy"
    XLSX = "xlsx"

    @classmethod
    def of(cls, path: Path) -> "Format":
        if (kind := kind_of(path.name)) in ("", "json", "ndjson", "txt"):
            return cls.JSONL
        if kind not in list(cls):
            raise ValueError(
                f"Cannot write .{kind}. End the name in .{', .'.join(cls)}; or pass --format."
            )
        return cls(kind)

    @property
    def joiner(self) -> Callable[[Chunks, BinaryIO], None] | None:
        """None if the chunks need only follow each other."""
        joiners = {Format.PARQUET: join_parquet, Format.SPACY: join_docbins}
        return join_workbook if self is Format.XLSX else joiners.get(self)

    def dump(self, rows: Rows, chunk: Chunk, lists: list[str], table: TidyTable | None) -> bytes:
        """The scored rows of this chunk of the input, or a tidy table of them."""
        header, own = chunk.header, ["sentiment", "label", *lists, "error"]
        if chunk.arrow is not None:
            return encode_chunk(rows, own, chunk.arrow)
        columns = [*(header.columns or ["text"]), *own]
        if header.is_open and self is not Format.JSONL:
            known = set(columns)
            rows = [row | {MORE: _left_over(row, known)} for row in rows]
            columns.append(MORE)
        if self is Format.XLSX:
            return _dump_sheets(rows, columns, chunk, table)
        if table is not None:
            columns, rows = _tidy(table, rows, columns, chunk)
        if self is Format.JSONL:
            lines = (json.dumps(plain(row), ensure_ascii=False) for row in rows)
            return "".join(f"{line}\n" for line in lines).encode()
        if self is Format.PARQUET:
            return encode_chunk(rows, columns, None, table.types if table else None)
        columns = [column for column in columns if column != "sentences"]
        if "phrases" in columns:
            rows = [row | spread_phrases(row["phrases"]) for row in rows]
            columns += MORE_PHRASES
        dialect = header.dialect._replace(delimiter="\t") if self is Format.TSV else header.dialect
        scores = (
            [key for key, kind in table.types.items() if kind is float] if table else ["sentiment"]
        )
        return _dump_delimited(rows, columns, scores, dialect, is_first=chunk.first_row == 1)


def compress(data: bytes, suffix: str | None) -> bytes:
    """In each of these formats, compressed parts may follow each other in one file."""
    if suffix is None:
        return data
    if suffix == ".gz":
        return gzip.compress(data, compresslevel=6, mtime=0)
    return import_module({".bz2": "bz2", ".xz": "lzma"}[suffix]).compress(data)


def _left_over(row: dict[str, Any], columns: set[str]) -> dict[str, Any] | None:
    return {key: value for key, value in row.items() if key not in columns} or None


def _tidy(table: TidyTable, rows: Rows, columns: list[str], chunk: Chunk) -> tuple[list[str], Rows]:
    numbered = enumerate(rows, chunk.first_row)
    tidy_rows = [each for number, row in numbered for each in table.rows(number, row)]
    return [*table.types, *table.input_names(columns).values()], tidy_rows


def _dump_sheets(rows: Rows, columns: list[str], chunk: Chunk, table: TidyTable | None) -> bytes:
    if chunk.header.is_delimited:
        inputs = [column for column in chunk.header.columns if column != "text"]
        rows = [row | {key: typed(row.get(key)) for key in inputs} for row in rows]
    sheets: dict[str, SheetRows] = {}
    if table is None:
        sheets["Texts"] = [column for column in columns if column != "sentences"], rows
    for each in [table] if table else TidyTable:
        sheets[each.value.capitalize()] = _tidy(each, rows, columns, chunk)
    return encode_sheets(sheets)


def _dump_delimited(
    rows: Rows, columns: list[str], scores: list[str], dialect: Dialect, is_first: bool
) -> bytes:
    lines = []
    if is_first:
        names = (to_cell("text", name) for name in columns)
        lines.append("\ufeff" * dialect.has_bom + write_record(names, dialect.delimiter))
    for row in rows:
        cells = {key: to_cell(key, row.get(key)) for key in columns}
        if dialect.has_decimal_comma:  # such a spreadsheet reads 0.125 as 125
            for key in scores:
                cells[key] = cells[key].replace(".", ",")
        lines.append(write_record(cells.values(), dialect.delimiter))
    return "".join(lines).encode()
