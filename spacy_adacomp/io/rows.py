"""A row of a user's file, and reading rows from JSON."""

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from .files import TextFile

_COMMENTS = ("#", "//", "```")
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,]|(?:#|//|```).*)*")
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*[}\]])')
_DECODER = json.JSONDecoder(strict=False)  # allows a real tab in a string


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """The same for "Review Text", "review_text" and " reviewText"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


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


def looks_like_json(file: TextFile) -> bool:
    return re.match(r'(\[\s*)?\{\s*["\'}]|\[\s*\]', _opening(file)) is not None


def _opening(file: TextFile) -> str:
    lines = (line.text.lstrip() for line in file.peek(100))
    return "".join(text[:200] for text in lines if not text.startswith(_COMMENTS))


def read_json_rows(file: TextFile) -> Iterator[Row]:
    """Stream JSONL. An array, or objects spread over lines, is read into memory first."""
    if re.match(r"\[\s*[{\]]|\{\s*\n", _opening(file)):
        yield from _read_document(file)
        return
    for number, text in file:
        if (text := text.strip().rstrip(",")) and not text.startswith(_COMMENTS):
            try:
                yield _row(number, _DECODER.decode(_without_last_commas(text)))
            except (ValueError, RecursionError) as error:
                yield Row(number, {}, _not_json(error))


def _read_document(file: TextFile) -> Iterator[Row]:
    text = _without_last_commas("".join(line.text for line in file))
    line, position, counted, in_array = 1, 0, 0, False
    while True:
        gap = _BETWEEN_OBJECTS.match(text, position)
        assert gap is not None
        if (position := gap.end()) == len(text):
            break
        line, counted = line + text.count("\n", counted, position), position
        if text[position] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
            continue
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise ValueError(file.at(getattr(error, "lineno", line), _not_json(error))) from None
        yield _row(line, value)
    if in_array:
        raise ValueError(file.at(line, "the array has no closing ']'. Was the file cut short?"))


def _without_last_commas(text: str) -> str:
    """People leave a comma before a closing bracket, where JSON allows none."""
    return _STRING_OR_LAST_COMMA.sub(r"\1", text) if re.search(r",\s*[}\]]", text) else text


def _row(line: int, value: Any) -> Row:
    if isinstance(value, dict):
        return Row(line, value)
    return Row(line, {}, f"expected a JSON object, but got {json.dumps(value)[:40]}")


def _not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return f"not JSON: {error}"
