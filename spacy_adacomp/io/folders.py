"""The files of a folder, and the columns that their paths hold."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from .files import as_text, kind_of

TEXT_KINDS = "txt", "md"
#: Read beside the text files. They do not make a folder of tables a mixed one.
DOCUMENT_KINDS = (
    *("markdown", "mdx", "rst", "html", "htm", "xhtml"),
    *("po", "pot", "yaml", "yml", "srt", "vtt"),
)
TABLE_KINDS = "csv", "tsv", "jsonl", "ndjson", "json", "parquet"
#: Read in a folder that has nothing else to read.
WORKBOOK_KINDS = "xlsx", "xlsm"

_ABOUT_THE_FOLDER = re.compile(r"(read_?me|licen[cs]e|copying|notice|changelog)\b", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def walk(folder: Path, kinds: Sequence[str] | None = None) -> Iterator[Path]:
    """In order of name, a folder's files before its subfolders. Hidden ones are passed over."""

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith((".", "_SUCCESS", "~$")) and (
                not kinds or kind_of(name) in kinds
            ):
                yield Path(parent, name)


def is_about_the_folder(path: Path) -> bool:
    """A README, a licence or the like."""
    return _ABOUT_THE_FOLDER.match(path.name) is not None


def partition_columns(folder: Path, paths: Sequence[Path]) -> dict[Path, dict[str, object]]:
    """Each file's cells from a path such as `year=2024/shop=north/0.parquet`.

    Spark and pandas write these columns nowhere else. One is of numbers only if all its values
    are, as they would be written again: "007" stays a string.
    """
    cells: dict[Path, dict[str, object]] = {}
    has_strings = set()
    for path in paths:
        cells[path] = {}
        for part in path.relative_to(folder).parent.parts:
            name, _, value = map(unquote, as_text(part).partition("="))
            if "=" in part:
                cells[path][name] = None if value == _NO_VALUE else value
                if value != _NO_VALUE and not _WHOLE_NUMBER.fullmatch(value):
                    has_strings.add(name)
    for row in cells.values():
        for name, cell in row.items():
            if isinstance(cell, str) and name not in has_strings:
                row[name] = int(cell)
    return cells
