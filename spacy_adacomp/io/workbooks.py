"""Reading a sheet of an Excel workbook as a table."""

import datetime as dt
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .annotations import as_string
from .columns import Column
from .delimited import CsvRecord, Dialect
from .extras import require
from .files import TextFile, as_text, kind_of
from .folders import WORKBOOK_KINDS
from .rows import Row
from .table import SAMPLE, Table, find_header

#: The name of a column that holds the rest of another's cells, which were too long for Excel.
CONTINUED = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|FFF[EF]|005F)_")
#: In bytes. The strings of all the sheets are held in memory.
_LARGEST_UNPACKED = 4 * 2**30


def is_workbook(path: Path) -> bool:
    return kind_of(path.name) in WORKBOOK_KINDS


@contextmanager
def open_sheet(
    path: Path, expected: Sequence[Column], name: str | None, *, header: bool = True
) -> Iterator["Sheet"]:
    """The sheet of this name or number; or else the only one that has the first column."""
    openpyxl = require("openpyxl", "Excel", "excel")
    with path.open("rb") as stream:
        with _reading(path):
            if (
                sum(each.file_size for each in zipfile.ZipFile(stream).infolist())
                > _LARGEST_UNPACKED
            ):
                raise ValueError(f"unpacked, it is past the limit of {_LARGEST_UNPACKED >> 30} GB")
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            chosen = _named(book.worksheets, name, path) if name is not None else None
            visible = [each for each in book.worksheets if each.sheet_state == "visible"]
            sheets = [
                Sheet(path, each, expected, header) for each in ([chosen] if chosen else visible)
            ]
            yield _only_one([sheet for sheet in sheets if sheet.columns], expected[0], path)


def _named(worksheets: list[Any], name: str, path: Path) -> Any:
    known = {str(number): each for number, each in enumerate(worksheets, 1)}
    known |= {each.title.strip().casefold(): each for each in worksheets}
    if (found := known.get(name.strip().casefold())) is None:
        titles = ", ".join(repr(each.title) for each in worksheets)
        raise ValueError(f"{path} has no sheet {name!r}. It has {titles}.")
    return found


def _only_one(sheets: list["Sheet"], column: Column, path: Path) -> "Sheet":
    if not sheets:
        raise ValueError(f"{path} is empty.")
    fitting = [sheet for sheet in sheets if column.matches(sheet.columns)]
    if len(fitting) > 1:
        titles = " and ".join(repr(sheet.title) for sheet in fitting)
        raise ValueError(f"{path}: the sheets {titles} each have texts. Choose with --sheet.")
    return (fitting or sheets)[0]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we skip
            yield
    except zipfile.BadZipFile:
        raise ValueError(
            f"{path} is not a workbook, is damaged, or has a password. Save it again as .xlsx."
        ) from None
    except Exception as error:  # the library passes on whatever its parsers raise
        raise ValueError(f"Cannot read the workbook {path}: {error}") from None


class Sheet(Table):
    """Its cells keep their types. A formula gives the value that was saved with it."""

    def __init__(
        self, path: Path, worksheet: Any, expected: Sequence[Column], has_header: bool
    ) -> None:
        self.title = worksheet.title
        self.file = TextFile(f"{as_text(path)}, sheet {self.title!r}", io.StringIO(), unit="row")
        self.columns, self.header_line = [], None
        self.dialect, self.is_json = Dialect(has_bom=True), False
        rows = _filled_rows(path, worksheet)
        if not (first := list(islice(rows, SAMPLE))):
            return
        # A table may start some columns from the left.
        margin = min(
            next(n for n, cell in enumerate(cells) if cell is not None) for _, cells in first
        )
        width = max(len(cells) for _, cells in first)
        names = [""] * (width - margin)
        if has_header:
            records = [
                CsvRecord(number, _strings(cells, width)[margin:]) for number, cells in first
            ]
            _, header = find_header({"": records}, expected)
            names, self.header_line = [cell.strip() for cell in header.cells], header.line
            if first[0][0] < header.line:
                note = f"skipped all that is above the header on row {header.line}"
                self.file.notes.append(self.file.at(first[0][0], note))
            first = [row for row in first if row[0] > header.line]
        self.columns = [name or str(number) for number, name in enumerate(names, 1)]
        keys = self.keys
        self.columns = [key for key in self.columns if not _continued_key(key, keys)]
        self._first_rows = [_row(number, cells, keys, margin).cells for number, cells in first]
        self._rows = (_row(number, cells, keys, margin) for number, cells in chain(first, rows))

    def with_texts(self, *columns: str | None) -> Iterator[Row]:
        """Excel takes the review "10" for a number."""
        for row in self:
            yield row._replace(
                cells=row.cells
                | {key: as_string(row.cells.get(key)) or "" for key in columns if key}
            )


def _filled_rows(path: Path, worksheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """Each with its number, and without the empty cells at its end."""
    worksheet.reset_dimensions()  # some programs write wrong ones
    rows = enumerate(worksheet.iter_rows(values_only=True), 1)
    while True:
        with _reading(path):
            batch = list(islice(rows, SAMPLE))
        for number, values in batch:
            cells = list(map(_value, values))
            while cells and cells[-1] is None:
                cells.pop()
            if cells:
                yield number, cells
        if not batch:
            return


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        text = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), cell)
        return text.replace("\r\n", "\n") or None
    return cell.date() if isinstance(cell, dt.datetime) and cell.time() == dt.time() else cell


def _strings(cells: list[Any], width: int) -> list[str]:
    return [as_string(cell) or "" for cell in cells] + [""] * (width - len(cells))


def _continued_key(key: str, keys: list[str]) -> str | None:
    match = CONTINUED.fullmatch(key)
    return match[1] if match and match[1] in keys else None


def _row(number: int, values: list[Any], keys: list[str], margin: int) -> Row:
    inside = values[margin:] + [None] * (len(keys) + margin - len(values))
    cells = dict(zip(keys, inside, strict=False))
    for key in keys:
        first = key.endswith(")") and _continued_key(key, keys)
        if first and (rest := cells.pop(key)) is not None:
            cells[first] = f"{cells.get(first)}{rest}"
    is_outside = len(inside) > len(keys) or any(cell is not None for cell in values[:margin])
    return Row(number, cells, "it has a cell outside the table's columns" if is_outside else None)
