"""The output formats. Each encodes a chunk's rows, and joins the chunks into a file."""

import csv
import gzip
import io
import json
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from .annotations import MORE, as_string, plain, to_cell
from .arrow import own_types
from .docbins import join_docbins
from .extras import require
from .files import kind_of
from .sources import Header

Rows = Sequence[dict[str, Any]]
#: Gives the encoded chunks from the first on, each time that it is called.
Chunks = Callable[[], Iterator[bytes]]


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    PARQUET = "parquet"
    SPACY = "spacy"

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
        return {Format.PARQUET: _join_parquet, Format.SPACY: join_docbins}.get(self)

    def dump(self, rows: Rows, header: Header, lists: list[str], *, is_first: bool) -> bytes:
        if self is Format.JSONL:
            return "".join(
                f"{json.dumps(plain(row), ensure_ascii=False)}\n" for row in rows
            ).encode()
        own = ["sentiment", "label", *lists, "error"]
        columns = [*(header.columns or ["text"]), *own, *[MORE] * header.is_open]
        rows = [row | {MORE: _left_over(row, columns)} for row in rows]
        if self is Format.PARQUET:
            return _encode_arrow(rows, columns, header)
        columns.remove("sentences")
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t" if self is Format.TSV else ",")
        if is_first:
            text.write("\ufeff" * header.has_bom)
            writer.writerow(to_cell("text", name) for name in columns)
        writer.writerows([to_cell(key, row.get(key)) for key in columns] for row in rows)
        return text.getvalue().encode()


def compress(data: bytes, suffix: str | None) -> bytes:
    """In each of these formats, compressed parts may follow each other in one file."""
    if suffix is None:
        return data
    if suffix == ".gz":
        return gzip.compress(data, compresslevel=6, mtime=0)
    return import_module({".bz2": "bz2", ".xz": "lzma"}[suffix]).compress(data)


def _left_over(row: dict[str, Any], columns: list[str]) -> dict[str, Any] | None:
    return {key: value for key, value in row.items() if key not in columns} or None


def _encode_arrow(rows: Rows, columns: list[str], header: Header) -> bytes:
    pa = require("pyarrow", "Parquet")
    types, arrays = header.types | own_types(), {}
    for key in columns:
        values = [row.get(key) for row in rows]
        if key not in types or key == "error":
            values = list(map(as_string, values))
        try:
            arrays[key] = pa.array(values, types.get(key, pa.string()))
        except (pa.ArrowException, OverflowError) as error:
            raise ValueError(
                f"The files differ in the type of the column {key!r}: {error}"
            ) from None
    table, stream = pa.table(arrays), io.BytesIO()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    return stream.getvalue()


def _join_parquet(chunks: Chunks, stream: BinaryIO) -> None:
    pa, parquet = require("pyarrow", "Parquet"), require("pyarrow.parquet", "Parquet")
    group: list[Any] = []
    with parquet.ParquetWriter(stream, pa.ipc.open_stream(next(chunks())).schema) as writer:
        for chunk in chunks():
            if len(group) == 64:  # a row group
                writer.write_table(pa.concat_tables(group))
                group.clear()
            group.append(pa.ipc.open_stream(chunk).read_all())
        writer.write_table(pa.concat_tables(group))
