"""A user's CSV, TSV or JSONL file as a stream of rows. docs/cli.md lists what it tolerates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from .delimited import Record, read_records
from .files import TextFile
from .json_rows import is_json, read_json_rows
from .rows import Row, column_key, distinct_names

_DELIMITERS = "\t,;|"
#: The lines or rows that are read to find the header and the delimiter.
_SAMPLE = 100


class Column(NamedTuple):
    """A column that a command needs."""

    option: str  # with which the user names it
    names: tuple[str, ...]  # its usual names. The first wins over the others
    required: bool = True

    def named(self, name: str | None) -> "Column":
        """The column that the user asked for, if any."""
        return self if name is None else Column(self.option, (name,))

    def matches(self, header: Sequence[str]) -> list[str]:
        """The names in a header that could be this column. "Stars (1-5)" is "stars"."""
        keys = [column_key(name) for name in self.names]
        exact = [name for name in header if name.strip() == self.names[0]]
        first = [name for name in header if column_key(name) == keys[0]]
        usual = [name for name in header if column_key(re.sub(r"\(.*\)", "", name)) in keys]
        return exact or first or usual

    def find(self, header: Sequence[str], place: str, hint: str = "") -> str | None:
        """The one match. None if there is none and it is not required."""
        found = self.matches(header)
        if len(found) == 1 or not (found or self.required):
            return found[0] if found else None
        if found:
            cause = f"{' and '.join(map(repr, found))} could each be the {self.names[0]!r} column"
            cause += f". Choose with {self.option}" if len(set(found)) > 1 else ". Rename one"
        else:
            names = ", ".join(repr(name[:30]) for name in header[:20])
            cause = f"no column {self.names[0]!r} among {names}. Name it with {self.option}{hint}"
        raise ValueError(f"{place}: {cause}.")


TEXT = Column(
    "--text-column",
    ("text", "review", "review text", "sentence", "comment", "content", "body", "tweet", "phrase"),
)


def is_table(file: TextFile, column: Column) -> bool:
    """Whether a file that could be plain lines is JSON, or has a header with this column."""
    if is_json(file):
        return True
    try:
        table = Table(file.sample(_SAMPLE), [column])
    except ValueError:
        return False
    if len(table.columns) < 2 or not (table.header_line and column.matches(table.columns)):
        return False
    return sum(-1 if row.problem else 1 for row in table) >= table.header_line / 2


class Table:
    """Iterate once for the rows, in constant memory. A bad row comes with its `problem`.

    Args:
        expected: The header is the first line that names the most of these.
        header: False if there is none. The columns are then "1", "2" and so on.

    Attributes:
        columns: The header's names; in JSONL, the keys of the first rows.
        header_line: None in JSONL, and if there is no header.
    """

    def __init__(
        self,
        file: TextFile,
        expected: Sequence[Column] = (TEXT,),
        *,
        delimiter: str | None = None,
        header: bool = True,
    ) -> None:
        self.file = file
        self.columns: list[str] = []
        self.header_line: int | None = None
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n '):
            raise ValueError(f"A delimiter is one character, such as ';', but got {delimiter!r}.")
        self.is_json = not delimiter and is_json(file)
        if self.is_json:
            self._rows = self._start_json()
        else:
            self._rows = self._start_delimited(expected, delimiter or _DELIMITERS, header)

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    @property
    def keys(self) -> list[str]:
        """Those of a row's cells."""
        return distinct_names(self.columns)

    def find(self, column: Column) -> str | None:
        """This column's name in the file. None if it is absent and not required."""
        if self.header_line:
            place = f"{self.file.name}, line {self.header_line}"
            return column.find(self.columns, place, ", by number if you pass --no-header")
        return column.find(self.columns, self.file.name)

    def _start_json(self) -> Iterator[Row]:
        rows = read_json_rows(self.file)
        first = list(islice(rows, _SAMPLE))
        if not first:
            raise ValueError(f"{self.file.name} is empty.")
        if all(row.problem for row in first):
            raise ValueError(self.file.at(first[0].line, first[0].problem))
        for row in first:
            known = set(map(column_key, self.columns))
            self.columns += [name for name in row.cells if column_key(name) not in known]
        return chain(first, rows)

    def _start_delimited(
        self, expected: Sequence[Column], delimiters: str, has_header: bool
    ) -> Iterator[Row]:
        samples = {d: list(read_records(self.file.sample(_SAMPLE), d)) for d in delimiters}
        if not all(samples.values()):
            raise ValueError(f"{self.file.name} is empty.")
        delimiter, header = _find_header(samples, expected if has_header else ())
        body = [record for record in samples[delimiter] if record.line > header.line]
        usual_width, _ = _usual_width(body or [header])
        if not has_header:
            self.columns = [str(number + 1) for number in range(len(header.cells))]
            return self._read(delimiter, self.columns, {usual_width})

        if (title := samples[delimiter][0].line) < header.line:
            note = f"skipped all that is above the header on line {header.line}"
            self.file.notes.append(self.file.at(title, note))
        while self.file.peek(1)[0].number < header.line:
            next(self.file)
        self.header_line = header.line
        names = [cell.strip() for cell in next(read_records(self.file, delimiter)).cells]
        self.columns = [name or str(number) for number, name in enumerate(names, 1)]
        while not names[-1]:
            names.pop()
        return self._read(delimiter, names, {len(names), usual_width})

    def _read(self, delimiter: str, names: list[str], padded_widths: set[int]) -> Iterator[Row]:
        """Rows as wide as the header, or of a width that differs only by empty cells."""
        header = list(map(column_key, names))
        keys = self.keys
        for line, cells, problem in read_records(self.file, delimiter):
            same_start = self.header_line and column_key(cells[0]) == header[0]
            if same_start and [column_key(cell) for cell in cells[: len(names)]] == header:
                self.file.notes.append(self.file.at(line, "skipped a repeat of the header"))
                continue
            padded = len(cells) >= len(names) and not "".join(cells[len(names) :]).strip()
            if not (problem or len(cells) == len(keys) or (padded and len(cells) in padded_widths)):
                problem = f"expected {len(names)} cells, but got {len(cells)}"
                if len(cells) > len(names):
                    problem += f". Put quotes around a cell that holds {delimiter!r}"
            yield Row(line, dict(zip(keys, cells, strict=False)), problem)


def _usual_width(records: list[Record]) -> tuple[int, int]:
    """The commonest number of cells, and how many records have it."""
    return Counter(len(record.cells) for record in records).most_common(1)[0]


def _find_header(
    samples: dict[str, list[Record]], expected: Sequence[Column]
) -> tuple[str, Record]:
    """The delimiter and record that name the most columns; or else, that are most regular."""
    ranked = []
    for delimiter, records in samples.items():
        width, count = _usual_width(records)
        regularity = count / len(records) if width > 1 else 0
        for record in records:
            named = sum(bool(column.matches(record.cells)) for column in expected)
            rank = named, regularity, len(record.cells) == width, -record.line
            ranked.append((rank, delimiter, record))
    return max(ranked, key=lambda entry: entry[0])[1:]
