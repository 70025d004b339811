"""Opening a table that may be text or a workbook."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .columns import Column
from .files import open_text
from .table import Table
from .workbooks import is_workbook, open_sheet


def check_sheet_option(path: Path, sheet: str | None) -> None:
    if sheet is not None and not (is_workbook(path) or path.is_dir()):
        raise ValueError(f"--sheet is for an .xlsx workbook, and {path} is none.")


@contextmanager
def open_table(
    path: Path, expected: Sequence[Column], encoding: str | None, sheet: str | None
) -> Iterator[Table]:
    check_sheet_option(path, sheet)
    if is_workbook(path):
        with open_sheet(path, expected, sheet) as table:
            yield table
    else:
        with open_text(path, encoding) as file:
            yield Table(file, expected)
