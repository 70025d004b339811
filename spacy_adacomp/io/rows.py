"""A row of a user's file."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple


@lru_cache(maxsize=2**16)
def column_key(name: str) -> str:
    """The same for "Review Text", "review_text" and " reviewText"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


def distinct_names(columns: Sequence[str]) -> list[str]:
    """A repeated name gets its column's number, so that no column is lost."""
    names: dict[str, None] = {}
    for number, name in enumerate(columns, 1):
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)


def count_characters(cells: Mapping[str, Any]) -> int:
    """About how much a row holds."""
    return sum(len(str(cell)) for cell in cells.values())


class Row(NamedTuple):
    """A row that could not be read has a `problem`, and holds its place among the others."""

    line: int  # where it starts
    cells: dict[str, Any]
    problem: str | None = None

    def get(self, column: str) -> Any:
        """The cell under any spelling of this name, or None."""
        if column in self.cells:
            return self.cells[column]
        key = column_key(column)
        return next((cell for name, cell in self.cells.items() if column_key(name) == key), None)
