"""Idiom entries from a JSON file, as the `idioms_file` setting names one."""

import json
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..idioms.entries import Idiom
from .files import open_text
from .json_rows import read_json_rows
from .rows import Row, column_key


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
    entry = {}
    for name, cell in row.cells.items():
        key, value = column_key(name), cell.strip() if isinstance(cell, str) else cell
        if key in entry:
            raise ValueError(f"the key {key!r} is there twice")
        if key == "idiom" and isinstance(value, str):
            value = " ".join(value.split())
        if key in ("sentiment", "always") and isinstance(value, str):
            with suppress(ValueError):
                value = json.loads(value.lower().lstrip("+"))
        if value not in (None, ""):
            entry[key] = str(value) if key == "id" and type(value) is int else value
    return entry
