"""Reading and writing Parquet. From one to the other, a user's columns never leave Arrow."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .annotations import as_string
from .extras import require
from .rows import distinct_names

_BATCH_ROWS = 512
_CHUNKS_IN_A_ROW_GROUP = 64


def own_types() -> dict[str, Any]:
    """Inferred types would differ between batches, since many lists are empty."""
    pa = require("pyarrow", "Parquet")
    string, number = pa.string(), pa.float64()
    span = {"text": string, "start": pa.int64(), "end": pa.int64()}
    score = {"sentiment": number, "label": string}
    phrase = span | score
    target = phrase | {"opinion": pa.struct(phrase)}
    idiom = phrase | {"id": string, "idiomaticity": number, "meaning": string}
    lists = {
        "sentences": phrase,
        "idioms": idiom,
        "expressions": idiom | {"kind": string},
        "aspects": target,
        "key_phrases": phrase,
        "phrases": phrase | {"compositionality": number},
        "opinions": {"term": string} | target,
    }
    return score | {key: pa.list_(pa.struct(lists[key])) for key in lists} | {"error": string}


class ParquetShard:
    """One file, with the columns that its path holds after its own.

    Attributes:
        empty: A table with those columns and no rows.
    """

    def __init__(self, stream: BinaryIO, path: Path, partition: Mapping[str, object]) -> None:
        self._pa = require("pyarrow", "Parquet")
        parquet = require("pyarrow.parquet", "Parquet")
        self._path, self._partition = path, partition
        with self._reading():
            self._file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        self.n_rows = self._file.metadata.num_rows
        self.empty = self._completed(self._pa.Table.from_batches([], self._file.schema_arrow))

    def tables(self) -> Iterator[Any]:
        with self._reading():
            for batch in self._file.iter_batches(_BATCH_ROWS, use_threads=False):
                yield self._completed(self._pa.Table.from_batches([batch]))

    def rows(self, table: Any) -> list[dict[str, Any]]:
        """A table's cells as Python's values."""
        with self._reading():
            columns = [_to_python(column) for column in table.columns]
        names = table.column_names
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]

    def _completed(self, table: Any) -> Any:
        table = table.rename_columns(distinct_names(table.column_names))
        for name, value in self._partition.items():
            if name not in table.column_names:
                table = table.append_column(name, self._pa.repeat(value, len(table)))
        return table

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, self._pa.ArrowException) as error:
            raise ValueError(f"Cannot read {self._path}: {error}") from None


def _to_python(column: Any) -> list[Any]:
    if hasattr(column.type, "permutation"):  # a tensor, which `to_pylist` would flatten
        return [cell.to_numpy().tolist() if cell.is_valid else None for cell in column]
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):
        return [_cell_to_python(cell) for cell in column]


def _cell_to_python(cell: Any) -> Any:
    """Python's dates run only from the year 1 to 9999. Another one becomes a string."""
    try:
        return cell.as_py()
    except (OverflowError, ValueError):
        if isinstance(cell, Mapping):
            return {name: _cell_to_python(part) for name, part in cell.items()}
        if hasattr(cell, "values"):
            return [_cell_to_python(part) for part in cell.values]
        return cell.cast("string").as_py().replace(" ", "T", 1)


class ArrowQueue:
    """The input's columns, from when they are read until their rows have made a chunk.

    Args:
        schemas: Those of all the files. A column gets a type that holds the values of each.
    """

    def __init__(self, schemas: Mapping[Path, Any]) -> None:
        pa = self._pa = require("pyarrow", "Parquet")
        schema = pa.schema([])
        for path, other in schemas.items():
            with self._merging(path):
                schema = pa.unify_schemas([schema, other], promote_options="permissive")
        self._schema = pa.schema([field.with_nullable(True) for field in schema])
        self._waiting = pa.Table.from_batches([], self._schema)

    def put(self, table: Any, path: Path) -> None:
        pa, names = self._pa, set(table.column_names)
        columns = []
        for field in self._schema:
            column = table[field.name] if field.name in names else pa.nulls(len(table), field.type)
            with self._merging(path, f"in the column {field.name!r}, "):
                columns.append(column if column.type == field.type else column.cast(field.type))
        self._waiting = pa.concat_tables([self._waiting, pa.table(columns, schema=self._schema)])

    def take(self, count: int) -> bytes:
        taken, self._waiting = self._waiting.slice(0, count), self._waiting.slice(count)
        return _to_bytes(taken)

    @contextmanager
    def _merging(self, path: Path, where: str = "") -> Iterator[None]:
        try:
            yield
        except self._pa.ArrowException as error:
            raise ValueError(
                f"No type holds the values of both {path} and the other files: {where}{error}. "
                "Annotate it apart, or write JSONL."
            ) from None


def encode_chunk(
    rows: Sequence[Mapping[str, Any]],
    columns: list[str],
    kept: bytes | None,
    plain_types: Mapping[str, type] | None = None,
) -> bytes:
    """Our columns have their types, and any others are strings.

    Args:
        kept: From `ArrowQueue.take`. The rows' columns go after these.
        plain_types: Those of our columns, in a tidy table.
    """
    pa, types = require("pyarrow", "Parquet"), own_types()
    if plain_types is not None:
        known = {str: pa.string(), int: pa.int64(), float: pa.float64()}
        types = {key: known[kind] for key, kind in plain_types.items()}
    arrays = {}
    if kept is not None:
        table = pa.ipc.open_stream(kept).read_all()
        arrays = dict(zip(table.column_names, table.columns, strict=True))
    for key in columns:
        values = [row.get(key) for row in rows]
        if key in types:
            arrays[key] = pa.array(values, types[key])
        else:
            arrays[key] = pa.array(map(as_string, values), pa.string())
    return _to_bytes(pa.table(arrays))


def _to_bytes(table: Any) -> bytes:
    stream = io.BytesIO()
    with require("pyarrow", "Parquet").ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    return stream.getvalue()


def join_parquet(chunks: Callable[[], Iterator[bytes]], stream: BinaryIO) -> None:
    pa, parquet = require("pyarrow", "Parquet"), require("pyarrow.parquet", "Parquet")
    group: list[Any] = []
    with parquet.ParquetWriter(stream, pa.ipc.open_stream(next(chunks())).schema) as writer:
        for chunk in chunks():
            if len(group) == _CHUNKS_IN_A_ROW_GROUP:
                writer.write_table(pa.concat_tables(group).unify_dictionaries())
                group.clear()
            group.append(pa.ipc.open_stream(chunk).read_all())
        writer.write_table(pa.concat_tables(group).unify_dictionaries())
