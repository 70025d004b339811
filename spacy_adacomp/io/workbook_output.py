"""Writing a workbook: a sheet of the texts, one of the aspects and one of the expressions."""

import datetime as dt
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, BinaryIO

from .annotations import LISTS, as_string, plain, rounded
from .extras import require

MOST_ROWS = 2**20 - 1  # under the header
_MOST_COLUMNS = 2**14
#: Excel counts to 32,767 in UTF-16, where a character may take two.
_LONGEST_CELL = 32_767
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
#: What a CSV cell must look like to become a number or a date: "007" and "1.50" stay text.
_NUMBER = re.compile(r"0|-?(?:[1-9]\d{0,10}|(?:0|[1-9]\d{0,8})\.(?:\d{0,5}[1-9]|0))")
_DAY = re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
_TIMES: dict[str, Any] = {"datetime": dt.datetime, "date": dt.date, "time": dt.time}
_WIDTHS = {"text": 80, "context": 80, "opinion": 36, "meaning": 40, "error": 20}

#: A sheet's columns, and its rows.
SheetRows = tuple[list[str], Sequence[Mapping[str, Any]]]


def typed(cell: Any) -> Any:
    """A cell of a CSV, as the number or the date that it plainly is."""
    if isinstance(cell, str) and _NUMBER.fullmatch(cell):
        return json.loads(cell)
    try:
        return (
            dt.date.fromisoformat(cell) if isinstance(cell, str) and _DAY.fullmatch(cell) else cell
        )
    except ValueError:
        return cell


def encode_sheets(sheets: Mapping[str, SheetRows]) -> bytes:
    """One chunk, as JSON. A cell that is a list is a time's type and value, or a text's parts."""
    encoded = {
        title: [columns, [[_encode(key, row.get(key)) for key in columns] for row in rows]]
        for title, (columns, rows) in sheets.items()
    }
    return json.dumps(encoded).encode()


def _encode(key: str, value: Any) -> Any:
    if key in LISTS or key in ("sentiment", "idiomaticity"):
        value = rounded(value) if value != [] else None
    if isinstance(value, Decimal) and len(value.as_tuple().digits) <= 15:
        value = float(value)
    if isinstance(value, dt.timedelta):
        return ["timedelta", value.total_seconds()]
    for name, kind in _TIMES.items():
        # Excel has no time zones, and no day before 1900.
        is_naive = getattr(value, "tzinfo", None) is None
        if isinstance(value, kind) and is_naive and getattr(value, "year", 1900) >= 1900:
            return [name, value.isoformat()]
    value = plain(value)
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e15):
        return value
    parts = _parts(as_string(value) or "")
    return ["parts", parts] if len(parts) > 1 else parts[0] or None


def _parts(text: str) -> list[str]:
    """Escaped as Excel does it, and cut to fit its cells."""
    escaped = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(escaped.encode("utf-16-le")) <= 2 * _LONGEST_CELL:
        return [escaped]
    middle = len(text) // 2
    return _parts(text[:middle]) + _parts(text[middle:])


def join_workbook(chunks: Callable[[], Iterator[bytes]], stream: BinaryIO) -> None:
    book = require("openpyxl", "Excel", "excel").Workbook(write_only=True)
    for title in json.loads(next(chunks())):
        columns, n_parts, n_rows = _survey(json.loads(chunk)[title] for chunk in chunks())
        rows = (row for chunk in chunks() for row in json.loads(chunk)[title][1])
        for number, start in enumerate(range(0, n_rows or 1, MOST_ROWS), 1):
            sheet = book.create_sheet(title if number == 1 else f"{title} {number}")
            count = min(n_rows - start, MOST_ROWS)
            _start_sheet(sheet, columns, n_parts, count)
            for _, row in zip(range(count), rows, strict=False):
                sheet.append(_cells(sheet, row, n_parts))
    book.save(stream)


def _survey(chunks: Iterator[list[Any]]) -> tuple[list[str], list[int], int]:
    """The columns, how many cells the longest text of each takes, and the number of rows."""
    columns: list[str] = []
    n_parts: list[int] = []
    n_rows = 0
    for columns, rows in chunks:
        n_parts = n_parts or [1] * len(columns)
        n_rows += len(rows)
        for row in rows:
            for number, cell in enumerate(row):
                if isinstance(cell, list) and cell[0] == "parts":
                    n_parts[number] = max(n_parts[number], len(cell[1]))
    if sum(n_parts) > _MOST_COLUMNS:
        raise ValueError(f"A sheet holds {_MOST_COLUMNS:,} columns. Write another format.")
    return columns, n_parts, n_rows


def _start_sheet(sheet: Any, columns: list[str], n_parts: list[int], n_rows: int) -> None:
    """The lists, which are JSON for `adacomp report` to read, are hidden."""
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    names = [(column, column) for column in columns]
    for column, count in zip(columns, n_parts, strict=True):
        names += [(column, f"{column} (continued {part})") for part in range(2, count + 1)]
    header = []
    for number, (column, name) in enumerate(names, 1):
        dimensions = sheet.column_dimensions[get_column_letter(number)]
        dimensions.width = _WIDTHS.get(column, min(max(len(name) + 4, 18), 40))
        dimensions.hidden = column in LISTS
        header.append(_text_cell(sheet, _parts(name)[0]))
        header[-1].font = Font(bold=True)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(names))}{n_rows + 1}"
    sheet.append(header)


def _cells(sheet: Any, row: list[Any], n_parts: list[int]) -> list[Any]:
    cells: list[Any] = []
    continued: list[Any] = []
    for cell, count in zip(row, n_parts, strict=True):
        kind, value = cell if isinstance(cell, list) else ("", cell)
        if kind == "timedelta":
            value = dt.timedelta(seconds=value)
        elif kind in _TIMES:
            value = _TIMES[kind].fromisoformat(value)
        first, *rest = value if kind == "parts" else [value]
        cells.append(first)
        continued += rest + [None] * (count - 1 - len(rest))
    # The library takes a string that starts with = for a formula, and one with # for an error.
    return [
        _text_cell(sheet, cell) if isinstance(cell, str) and cell.lstrip()[:1] in "=+-@#" else cell
        for cell in cells + continued
    ]


def _text_cell(sheet: Any, text: str) -> Any:
    """It stays text after the user has edited it, too."""
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.quotePrefix = "s", True
    return cell
