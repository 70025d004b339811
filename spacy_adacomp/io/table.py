"""A user's CSV, TSV or JSONL file as a stream of rows. docs/cli.md lists what it tolerates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from .columns import TEXT, Column, check_text_column
from .delimited import CsvRecord, Dialect, read_records
from .files import PEEK_CHARACTERS, TextFile, kind_of
from .json_rows import is_json, read_json_rows
from .rows import Row, column_key, count_characters, distinct_names

_DELIMITERS = "\t,;|"
#: The lines or rows that are read to find the header and the delimiter.
SAMPLE = 100
_RULE = re.compile(r"\s*([-=_:+]{3,}\s*)?")
_DECIMAL_COMMA = re.compile(r"\W*\d+,(\d{1,2}|\d{4,})\W*")


def is_table(file: TextFile, column: Column) -> bool:
    """Whether a file that could be plain lines is JSON, or has a header with this column."""
    if is_json(file):
        return True
    try:
        table = Table(file.sample(SAMPLE), [column])
    except ValueError:
        return False
    if len(table.columns) < 2 or not (table.header_line and column.matches(table.columns)):
        return False
    return sum(-1 if row.problem else 1 for row in table) >= table.header_line / 2


class Table:
    """Iterate once for the rows, in constant memory. A bad row comes with its `problem`.

    Args:
        expected: Of the lines that could be the header, it is the one that names most of these.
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
        self.dialect = Dialect(has_bom=not file.is_plain_utf8)
        self._first_rows: list[dict[str, object]] = []
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n '):
            raise ValueError(f"A delimiter is one character, such as ';', but got {delimiter!r}.")
        self.is_json = not delimiter and is_json(file)
        if self.is_json:
            self._rows = self._start_json()
        else:
            self._rows = self._start_delimited(expected, delimiter or _DELIMITERS, header)

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def with_texts(self, *columns: str | None) -> Iterator[Row]:
        """The rows, for a caller that needs strings in these columns. A workbook converts them."""
        return iter(self)

    @property
    def keys(self) -> list[str]:
        """Those of a row's cells."""
        return distinct_names(self.columns)

    def find(self, column: Column) -> str | None:
        """This column's name in the file. None if it is absent and not required."""
        place, hint = self.file.name, ""
        if self.header_line:
            place, hint = (
                f"{place}, {self.file.unit} {self.header_line}",
                ", by number if you pass --no-header",
            )
        name = column.find(self.columns, place, hint)
        if name is not None and column == TEXT:
            check_text_column(name, self._first_rows, self.file.name)
        return name

    def _start_json(self) -> Iterator[Row]:
        rows = read_json_rows(self.file)
        first, characters, known = [], 0, set[str]()
        for row in rows:
            first.append(row)
            new = [name for name in row.cells if column_key(name) not in known]
            self.columns += new
            known.update(map(column_key, new))
            characters += count_characters(row.cells)
            if len(first) == SAMPLE or characters > PEEK_CHARACTERS:
                break
        if not first:
            raise ValueError(f"{self.file.name} is empty.")
        if not self.columns and first[0].problem:
            raise ValueError(self.file.at(first[0].line, first[0].problem))
        self._first_rows = [row.cells for row in first]
        return chain(first, rows)

    def _start_delimited(
        self, expected: Sequence[Column], delimiters: str, has_header: bool
    ) -> Iterator[Row]:
        is_fenced = self.file.opening.lstrip().startswith("```")
        samples = {}
        for delimiter in delimiters:
            records = read_records(self.file.sample(SAMPLE), delimiter)
            samples[delimiter] = [r for r in records if r.n_filled and not _is_fence(r, is_fenced)]
        if not all(samples.values()):
            raise ValueError(f"{self.file.name} is empty.")
        delimiter, header = find_header(samples, expected if has_header else ())
        body = [record for record in samples[delimiter] if record.line > header.line]
        records = read_records(self.file, delimiter)
        if has_header:
            if (title := samples[delimiter][0].line) < header.line:
                note = f"skipped all that is above the header on line {header.line}"
                self.file.notes.append(self.file.at(title, note))
            while self.file.peek(1)[0].number < header.line:
                next(self.file)
            header = next(records)
            if header.problem:
                raise ValueError(self.file.at(header.line, header.problem))
            self.header_line = header.line
            names = [cell.strip() for cell in header.cells]
        else:
            names = [str(number + 1) for number in range(len(header.cells))]
        self.columns = [name or str(number) for number, name in enumerate(names, 1)]
        while not names[-1]:
            names.pop()

        keys = self.keys
        self._first_rows = [dict(zip(keys, record.cells, strict=False)) for record in body]
        self.dialect = self._dialect(delimiter, body)
        widths = {len(names), _usual_width(body or [header])[0]}
        # As people type a table, or line up its columns.
        is_spaced = has_header and len(names) > 1 and all(c[:1] == " " for c in header.cells[1:])
        records = (
            record._replace(cells=[c.strip(" ") for c in record.cells]) if is_spaced else record
            for record in records
            if not _is_fence(record, is_fenced)
        )
        return self._read(records, delimiter, names, widths)

    def _dialect(self, delimiter: str, body: list[CsvRecord]) -> Dialect:
        """For a CSV output. Tabs suit only a program that already expects them in a .csv."""
        wants_tabs = kind_of(self.file.name) == "csv" and self.file.is_plain_utf8
        if len(self.columns) == 1 or (delimiter == "\t" and not wants_tabs):
            return self.dialect
        cells = (cell for record in body for cell in record.cells)
        has_decimal_comma = delimiter == ";" and any(map(_DECIMAL_COMMA.fullmatch, cells))
        return self.dialect._replace(delimiter=delimiter, has_decimal_comma=has_decimal_comma)

    def _read(
        self, records: Iterator[CsvRecord], delimiter: str, names: list[str], widths: set[int]
    ) -> Iterator[Row]:
        """Rows as wide as the header, or of one of `widths` that differs only by empty cells."""
        header, keys = list(map(column_key, names)), self.keys
        for line, cells, problem in records:
            if not problem and self._is_layout(line, cells):
                continue
            if widths == {1} and delimiter == "\t" and kind_of(self.file.name) == "csv":
                cells = ["\t".join(cells)]  # one column has no delimiter to detect
            # With one column, a repeat of the header could as well be a text.
            may_repeat = self.header_line and len(names) > 1 and column_key(cells[0]) == header[0]
            if may_repeat and [column_key(cell) for cell in cells[: len(names)]] == header:
                self.file.notes.append(self.file.at(line, "skipped a repeat of the header"))
                continue
            padded = len(cells) >= len(names) and not "".join(cells[len(names) :]).strip()
            if not (problem or len(cells) == len(keys) or (padded and len(cells) in widths)):
                problem = f"expected {len(names)} cells, but got {len(cells)}"
                if len(cells) > len(names):
                    problem += f". Put quotes around a cell that holds {delimiter!r}"
            yield Row(line, dict(zip(keys, cells, strict=False)), problem)

    def _is_layout(self, line: int, cells: list[str]) -> bool:
        """An empty row, or a rule under the header. With one column, either is a text."""
        if len(self.columns) == len(cells) == 1:
            return False
        if line - 1 == self.header_line:
            return all(map(_RULE.fullmatch, cells))
        return not any(map(str.strip, cells))


def _is_fence(record: CsvRecord, is_fenced: bool) -> bool:
    """A table that was copied from Markdown has one at each end."""
    return is_fenced and re.fullmatch(r"\s*```\w*\s*", record.cells[0]) is not None


def _usual_width(records: list[CsvRecord]) -> tuple[int, int]:
    """The commonest number of cells, and how many records have it."""
    return Counter(len(record.cells) for record in records).most_common(1)[0]


def find_header(
    samples: dict[str, list[CsvRecord]], expected: Sequence[Column]
) -> tuple[str, CsvRecord]:
    """The delimiter and record that name the most columns; or else, that are most regular."""
    ranked = []
    for delimiter, records in samples.items():
        width, count = _usual_width(records)
        regularity = count / len(records) if width > 1 else 0
        for index, record in enumerate(records):
            if expected and not _is_title(records[:index], record):
                continue  # a row, though a cell of it may be "comment" or "text"
            named = sum(bool(column.matches(record.cells)) for column in expected)
            rank = named, regularity, len(record.cells) == width, record.n_filled, -record.line
            ranked.append((rank, delimiter, record))
    return max(ranked, key=lambda entry: entry[0])[1:]


def _is_title(above: list[CsvRecord], header: CsvRecord) -> bool:
    """Whether these could all be a title or notes over this header, and none the real header."""
    if len(header.cells) == 1 and above and header.line > above[-1].line + 1:
        return len(above) <= 5  # one column has no shape to go by, only a gap under a short title
    for record in above:
        first, *rest = (cell.strip() for cell in record.cells)
        is_remark = first.startswith(("# ", "//", "sep=")) or record.problem
        if is_remark or all(map(_RULE.fullmatch, record.cells)):
            continue
        if len(header.cells) == 1:
            return False
        if len(record.cells) != len(header.cells) and record.n_filled != header.n_filled:
            continue
        n_names = record.n_filled + (not first and all(rest))  # pandas leaves its index unnamed
        is_sparse = n_names < header.n_filled and n_names <= max(2, header.n_filled / 2)
        is_dated = n_names == 2 and re.match(r"\d", "".join(rest))  # "Exported,2024-01-31"
        if not (is_sparse or is_dated):
            return False
    return True
