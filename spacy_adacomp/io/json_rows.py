"""Rows from JSON, with the comments and last commas that people type into it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..text.words import UNDECODED
from .files import TextFile, kind_of
from .rows import Row

#: Of lists and objects inside each other. Every output format can hold this many.
DEEPEST = 100

_COMMENTS = ("#", "//", "```")
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,]|(?:#|//|```).*)*+")
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*[}\]])')
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(strict=False)  # allows a real tab in a string
_TOO_DEEP = f"its lists and objects are nested past the limit of {DEEPEST}"


def is_json(file: TextFile) -> bool:
    if kind_of(file.name) in ("jsonl", "ndjson"):
        return True
    return re.match(r'(\[\s*)?\{\s*["\'}]|\[\s*\]', _opening(file)) is not None


def _opening(file: TextFile) -> str:
    lines = map(str.strip, file.opening.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(_COMMENTS))


def read_json_rows(file: TextFile) -> Iterator[Row]:
    """Stream JSONL. An array, or objects spread over lines, is read into memory first."""
    if re.match(r"\[\s*[{\]]|\{\n", _opening(file)):
        yield from _read_document(file)
        return
    for number, text, problem in file:
        text = text.strip().rstrip(",")
        if not text or text.startswith(_COMMENTS):
            continue
        try:
            row = _row(number, _DECODER.decode(_without_last_commas(text)), text)
        except (ValueError, RecursionError) as error:
            row = Row(number, {}, _not_json(error))
        yield row._replace(problem=problem or row.problem)


def read_json_cell(cell: str) -> Any:
    """JSON inside a cell of a table, within the same limits as a row."""
    try:
        row = _row(0, {"cell": json.loads(cell)}, cell)
    except (ValueError, RecursionError) as error:
        raise ValueError(_not_json(error)) from None
    if row.problem:
        raise ValueError(row.problem)
    return row.cells["cell"]


def _read_document(file: TextFile) -> Iterator[Row]:
    text = _without_last_commas(file.read())
    line, start, end, in_array = 1, 0, 0, False
    while True:
        gap = _BETWEEN_OBJECTS.match(text, end)
        assert gap is not None
        if gap.end() == len(text):
            break
        line += text.count("\n", start, gap.end())
        start = gap.end()
        if text[start] == ("]" if in_array else "["):
            end, in_array = start + 1, not in_array
            continue
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise ValueError(file.at(getattr(error, "lineno", line), _not_json(error))) from None
        yield _row(line, value, text[start:end])
    if in_array:
        raise ValueError(file.at(line, "the array has no closing ']'. Was the file cut short?"))


def _without_last_commas(text: str) -> str:
    """People leave a comma before a closing bracket, where JSON allows none."""
    return _STRING_OR_LAST_COMMA.sub(r"\1", text) if re.search(r",\s*[}\]]", text) else text


def _row(line: int, value: Any, source: str) -> Row:
    if not isinstance(value, dict):
        return Row(line, {}, f"expected a JSON object, but got {source[:40]}")
    cells = {key: None if _is_too_deep(cell) else cell for key, cell in value.items()}
    problem = None if all(cells[key] is value[key] for key in cells) else _TOO_DEEP
    if _SURROGATE_ESCAPE.search(source):
        mended, count = UNDECODED.subn("\ufffd", json.dumps(cells, ensure_ascii=False))
        if count:
            return Row(line, json.loads(mended), "it holds a broken character: half of a \\u pair")
    return Row(line, cells, problem)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(DEEPEST + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = []
        for container in containers:
            level += container.values() if isinstance(container, dict) else container
    return True


def _not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return _TOO_DEEP if isinstance(error, RecursionError) else f"not JSON: {error}"
