"""Splitting CSV and TSV into records, so that a stray quote swallows no row."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .files import Line, TextFile

#: spaCy's own limit on a text. It also bounds the search for a closing quote.
_LONGEST_CELL = 1_000_000
_MOST_CELLS = 1_000_000
#: Stands for a space that `csv` must not skip. No text can hold it.
_KEPT_SPACE = "\udc20"
#: A spreadsheet that splits at another delimiter than ours would find a formula here.
_INNER_FORMULA = r"[,;\t]\s*[=+\-@]"


class Dialect(NamedTuple):
    """How the input's spreadsheet, if it came from one, would like its CSV."""

    delimiter: str = ","
    has_bom: bool = False
    has_decimal_comma: bool = False


class CsvRecord(NamedTuple):
    line: int
    cells: list[str]
    problem: str | None = None

    @property
    def n_filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def write_record(cells: Iterable[str], delimiter: str) -> str:
    """As `csv.writer`, which cannot be told to quote some more cells."""
    needs_quotes = re.compile(f'["\r\n{re.escape(delimiter)}]|{_INNER_FORMULA}').search
    quoted = ('"{}"'.format(c.replace('"', '""')) if needs_quotes(c) else c for c in cells)
    return f"{delimiter.join(quoted)}\r\n"


def read_records(file: TextFile, delimiter: str) -> Iterator[CsvRecord]:
    """One for each line that is not blank. After a broken one, reading goes on at its next line."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    for line in file:
        if line.text.strip() or line.problem:
            record = _read_record(file, line, delimiter)
            yield record._replace(problem=line.problem or record.problem)


def _read_record(file: TextFile, line: Line, delimiter: str) -> CsvRecord:
    plain = line.text.rstrip("\n").split(delimiter, _MOST_CELLS)
    if len(plain) > _MOST_CELLS:
        return CsvRecord(line.number, plain[:1], f"it is past the limit of {_MOST_CELLS:,} cells")
    if '"' not in line.text:
        return CsvRecord(line.number, plain)
    problem = 'a quoted cell is not closed, or holds a quote that is not doubled ("")'
    for trim in False, True:
        further: list[Line] = []
        try:
            cells = _unquote(file, line, further, delimiter, trim)
            if not (delimiter == "\t" and _joins_rows(cells, [line, *further])):
                problems = (later.problem for later in further if later.problem)
                return CsvRecord(line.number, cells, next(problems, None))
            note = (
                f"took the quotes here and on line {further[-1].number} as text, in separate rows"
            )
            file.notes.append(file.at(line.number, note))
            file.put_back(further)
            break
        except csv.Error as error:
            file.put_back(further)
            if "field limit" in str(error):
                problem = f"a quoted cell runs past the limit of {_LONGEST_CELL:,} characters"
    if delimiter == "\t" or all(cell.count('"') % 2 == 0 for cell in plain):
        return CsvRecord(line.number, plain)
    return CsvRecord(line.number, plain, problem)


def _joins_rows(cells: list[str], lines: list[Line]) -> bool:
    """Many tools write TSV without quoting, and two rows' quotes may then pair up."""
    tabs = {line.text.count("\t") for line in lines if line.text.strip()}
    return len(tabs) == 1 and any("\t" in cell and "\n" in cell for cell in cells)


def _unquote(
    file: TextFile, first: Line, further: list[Line], delimiter: str, trim: bool
) -> list[str]:
    """Read one record, adding the lines that it takes from `file` to `further`.

    Spaces before an opening quote are dropped. Those that start an unquoted cell stay.

    Args:
        trim: Allow spaces after a closing quote.
    """
    boundary = re.escape(delimiter)

    def prepared(text: str) -> str:
        if trim:
            text = re.sub(f'(?<=") +(?={boundary}|$)', "", text)
        return re.sub(f'(?<![^{boundary}]) (?! *+")', _KEPT_SPACE, text)

    def texts() -> Iterator[str]:
        yield prepared(first.text)
        for line in file:
            further.append(line)
            yield prepared(line.text)

    cells = next(csv.reader(texts(), delimiter=delimiter, skipinitialspace=True, strict=True))
    return [cell.replace(_KEPT_SPACE, " ") for cell in cells]
