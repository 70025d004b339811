"""Splitting CSV and TSV into records, so that a stray quote swallows no row."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from .files import Line, TextFile

#: spaCy's own limit on a text. It also bounds the search for a closing quote.
_LONGEST_CELL = 1_000_000


class Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str | None = None


def read_records(file: TextFile, delimiter: str) -> Iterator[Record]:
    """Every record that is not blank. After a broken one, reading goes on at its next line."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    for line in file:
        record = _read_record(file, line, delimiter)
        if not _is_blank(record.cells):
            yield record


def _is_blank(cells: list[str]) -> bool:
    """Nothing but empty cells, a rule such as `---,---`, or a Markdown fence."""
    return all(re.fullmatch(r"|[-=_:+]{3,}|```\w*", cell.strip()) for cell in cells)


def _read_record(file: TextFile, line: Line, delimiter: str) -> Record:
    plain = line.text.rstrip("\n").split(delimiter)
    if '"' not in line.text:
        return Record(line.number, plain, line.problem)
    problem = 'a quoted cell is not closed, or holds a quote that is not doubled ("")'
    for trim in False, True:
        further: list[Line] = []
        try:
            cells = _unquote(file, line, further, delimiter, trim)
            if not (delimiter == "\t" and _joins_rows(cells, [line, *further])):
                problems = (each.problem for each in [line, *further] if each.problem)
                return Record(line.number, cells, next(problems, None))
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
        return Record(line.number, plain, line.problem)
    return Record(line.number, plain, line.problem or problem)


def _joins_rows(cells: list[str], lines: list[Line]) -> bool:
    """Many tools write TSV without quoting, and two rows' quotes may then pair up."""
    tabs = {line.text.count("\t") for line in lines if line.text.strip()}
    return len(tabs) == 1 and any("\t" in cell and "\n" in cell for cell in cells)


def _unquote(
    file: TextFile, first: Line, further: list[Line], delimiter: str, trim: bool
) -> list[str]:
    """Read one record, adding the lines that it takes from `file` to `further`.

    Args:
        trim: Allow spaces after a closing quote.
    """

    def texts() -> Iterator[str]:
        yield first.text
        for line in file:
            further.append(line)
            yield line.text

    spaces = re.compile(f'(?<=") +(?={re.escape(delimiter)}|$)')
    lines = (spaces.sub("", text) for text in texts()) if trim else texts()
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
