"""The idioms that a component looks for: the model's, as its user has changed them."""

import json
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..text.files import UNDECODED, open_text
from ..text.inventory import Idiom, Inventory
from ..text.patterns import parse
from ..text.rows import Row, column_key, read_json_rows


@dataclass(frozen=True)
class IdiomList:
    """Changes make a new list, so one that fails changes nothing."""

    forms: tuple[str, ...] = ()  # the model's, in the order of its memory's rows
    added: tuple[Idiom, ...] = ()
    removed: frozenset[str] = field(default_factory=frozenset)  # ids of the model's

    @cached_property
    def inventory(self) -> Inventory:
        builtin = [Idiom(form, form, row) for row, form in enumerate(self.forms, 1)]
        # A user's entry for a known idiom keeps what the model has learned of it.
        rows = {parse(idiom.form): idiom.row for idiom in builtin} if self.added else {}
        return Inventory(
            [idiom for idiom in builtin if idiom.id not in self.removed]
            + [idiom._replace(row=rows.get(parse(idiom.form), 0)) for idiom in self.added]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return IdiomList, (self.forms, self.added, self.removed)

    def adding(self, entries: Iterable[Mapping[str, Any]]) -> "IdiomList":
        if isinstance(entries, str | Mapping):
            raise ValueError(f"Expected a list of idiom entries, but got {entries!r}.")
        idioms = [*self.added, *map(Idiom.from_entry, entries)]
        latest = {parse(idiom.form): idiom for idiom in idioms}
        return IdiomList(self.forms, tuple(latest.values()), self.removed)

    def removing(self, ids: Iterable[str]) -> "IdiomList":
        if isinstance(ids, str):
            raise ValueError(f"Expected a list of idiom ids, but got the string {ids!r}.")
        ids = set(ids)
        builtin = ids.intersection(self.forms)
        if unknown := ids - builtin - {idiom.id for idiom in self.added}:
            raise ValueError(f"No idiom has the id {min(map(str, unknown))!r}; none was removed.")
        added = tuple(idiom for idiom in self.added if idiom.id not in ids)
        return IdiomList(self.forms, added, self.removed | builtin)

    def changes(self) -> dict[str, Any]:
        """The user's changes as JSON."""
        return {
            "added": [idiom.to_entry() for idiom in self.added],
            "removed": sorted(self.removed),
        }


def read_idiom_entries(path: str | Path) -> list[dict[str, Any]]:
    """Read and check a JSONL file of idiom entries, or a JSON array of them."""
    entries = []
    try:
        with open_text(path) as file:
            for row in read_json_rows(file):
                try:
                    entries.append(Idiom.from_entry(as_entry(row)).to_entry())
                except ValueError as error:
                    raise ValueError(file.at(row.line, error)) from None
    except OSError as error:
        raise ValueError(f"Cannot read `idioms_file` {str(path)!r}: {error}") from None
    for note in file.notes:
        warnings.warn(note, stacklevel=2)
    return entries


def as_entry(row: Row) -> dict[str, Any]:
    """Undo what an export from a spreadsheet does: every cell a string, and some of them empty."""
    if row.problem:
        raise ValueError(row.problem)
    if UNDECODED.search(json.dumps(row.cells, ensure_ascii=False)):
        raise ValueError("it holds a broken character. Save the file as UTF-8")
    entry = {}
    for name, cell in row.cells.items():
        key, value = column_key(name), cell.strip() if isinstance(cell, str) else cell
        if key in entry:
            raise ValueError(f"the key {key!r} is there twice")
        if key in ("sentiment", "always") and isinstance(value, str):
            with suppress(ValueError):
                value = json.loads(value.lower().lstrip("+"))
        if value not in (None, ""):
            entry[key] = str(value) if key == "id" and type(value) is int else value
    return entry
