"""The files of `--idioms` and `--terms`: a table, or one entry a line."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..idioms.entries import Idiom
from .columns import Column
from .files import TextFile, kind_of, open_text
from .idiom_entries import as_entry
from .json_rows import is_json
from .rows import Row, column_key
from .table import Table

_IDIOM = Column("--idioms", ("idiom", "idioms"))
_TERM = Column("--terms", ("term", "terms", "aspect", "feature", "keyword"))
_SENTIMENT = Column("--idioms", ("sentiment", "always"))
_COMMENT = re.compile(r"#+(\s|$)|//|```|\W*$")
_BULLET = re.compile(r"^\s*([-*•]|\d+[.)])\s+")
_GROUP = re.compile(r"([^:,;|\t]+):(?!\d|:)(?=\s*\S)")
_SEPARATOR = re.compile(r"[,;|\t]")


def read_idioms(path: Path) -> tuple[list[dict[str, Any]], list[str]]:
    """Checked entries for `add_idioms`, and notes on the reading."""
    entries = []
    with open_text(path) as file:
        is_typed = not is_json(file)
        for row in _rows(file, _IDIOM):
            row = _as_typed(row, file) if is_typed else row
            try:
                entries.append(Idiom.from_entry(as_entry(row)).to_entry())
            except ValueError as error:
                raise ValueError(file.at(row.line, error)) from None
    if not entries:
        raise ValueError(f"{file.name} has no idioms.")
    return entries, file.notes


def _as_typed(row: Row, file: TextFile) -> Row:
    """A spreadsheet may have columns of remarks, and its own way to write a number."""
    cells = {}
    for name, cell in row.cells.items():
        if (key := column_key(name)) == "sentiment":
            cells[name] = cell.replace(",", ".").replace("\u2212", "-")
        elif key in ("idiom", "id", "always", "meaning", "kind"):
            cells[name] = " ".join(cell.split())
        elif cell and (note := f"{file.name}: ignored the column {name!r}") not in file.notes:
            file.notes.append(note)
    return row._replace(cells=cells)


def read_terms(path: Path) -> tuple[dict[str, str], list[str]]:
    """Each term with its group's name, or else its own; and notes on the reading."""
    groups: dict[str, str] = {}
    with open_text(path) as file:
        for row in _rows(file, _TERM, split=True):
            term, group = row.get("term"), row.get("group") or row.get("term")
            for name in term, group:
                if row.problem or not (isinstance(name, str) and re.search(r"\w", name)):
                    raise ValueError(file.at(row.line, row.problem or f"{name!r} is not a term"))
            term, group = " ".join(term.split()), " ".join(group.split())
            if groups.setdefault(term, group) != group:
                cause = f"{term!r} is in both {groups[term]!r} and {group!r}"
                raise ValueError(file.at(row.line, cause))
    if not groups:
        raise ValueError(f"{file.name} has no terms.")
    return groups, file.notes


def _rows(file: TextFile, column: Column, *, split: bool = False) -> Iterator[Row]:
    """Rows that have the entry under the column's first name.

    Args:
        split: A line of a plain list may hold several entries, after their group's name.
    """
    key = column.names[0]
    if is_json(file) or _has_header(file, column):
        table = Table(file, [column])
        if not (table.is_json or column.matches(table.columns)):
            raise ValueError(file.at(table.header_line or 1, f"the header has no column {key!r}"))
        name = column_key(next(iter(column.matches(table.columns)), key))
        for row in table:
            cells = {key if column_key(k) == name else k: cell for k, cell in row.cells.items()}
            yield row._replace(cells=cells)
        return
    for number, text, problem in file:
        if not _COMMENT.match(text.strip()):
            text = _BULLET.sub("", text)
            named = _GROUP.match(text) if split else None
            group = {"group": named[1].strip('"“” ')} if named else {}
            text = text[named.end() :] if named else text
            for item in _SEPARATOR.split(text) if split else [text]:
                if item := item.strip().strip(',;|[]"“”').strip():
                    yield Row(number, {key: item} | group, problem)


def _has_header(file: TextFile, column: Column) -> bool:
    """In a plain list, "feature" is an entry like any other."""
    lines = [line.text for line in file.peek(10) if not _COMMENT.match(line.text.strip())]
    if kind_of(file.name) in ("csv", "tsv"):
        # A header that lacks the column must not be taken for an entry.
        is_entry_header = bool(lines) and bool(_SENTIMENT.matches(_SEPARATOR.split(lines[0])[1:]))
        return is_entry_header or any(column.matches(_SEPARATOR.split(line)) for line in lines)
    plain_names = Column(column.option, column.names[:2])
    return any(plain_names.matches(_SEPARATOR.split(line)) for line in lines[:1])
