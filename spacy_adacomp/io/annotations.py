"""The rows that `adacomp annotate` writes, as JSON and as CSV cells. See docs/cli.md."""

import base64
import datetime
import json
import math
import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from typing import Any

import numpy as np

from ..idioms.kinds import IDIOM
from ..results.targets import TARGET_LABELS
from .json_rows import read_json_cell
from .rows import Row, column_key

#: The keys that hold a list of spans.
LISTS = ("sentences", "idioms", "expressions", "aspects", "key_phrases", "phrases", "opinions")
#: In a table made from JSON, the column for the keys that the header does not have.
MORE = "more_columns"
#: In CSV, `phrases` goes on in these, since a cell of Excel is too small for a long text's.
MORE_PHRASES = tuple(f"phrases_{number}" for number in range(2, 33))
#: Ours in every output, whatever the options. Any other key is a column of the input.
OWN_KEYS = ("text", "sentiment", "label", *LISTS, "error", MORE, *MORE_PHRASES)

_JSON_KEYS = frozenset(["sentiment", *LISTS, *MORE_PHRASES])
#: In the output of version 0.1.0, a column with one of these names is the input's.
_NEWER_LISTS = ("expressions", "aspects")
#: The strings that each entry of a list has.
_STRINGS = {"idioms": ("id",), "expressions": ("id", "kind")}
_TAKEN = frozenset(map(column_key, OWN_KEYS))
_LONGEST_CELL = 32_767
# Apostrophes count too, so that adding one can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")


def list_keys(*, phrases: bool, opinions: bool) -> list[str]:
    """The lists that a row has."""
    wanted = {"phrases": phrases, "opinions": opinions}
    return [key for key in LISTS if wanted.get(key, True)]


def kept_names(columns: Collection[str], text_column: str | None) -> dict[str, str]:
    """Each input column's name in the output. One that has a name of ours gets `input_`."""
    names: dict[str, str] = {}
    used = set(columns)
    for column in columns:
        name = column
        if column == text_column:
            name = "text"
        elif column_key(column) in _TAKEN:
            while name in used:
                name = f"input_{name}"
            used.add(name)
        names[column] = name
    return names


def is_own_header(columns: Collection[str]) -> bool:
    """Whether `adacomp annotate` wrote this table, and so guarded its cells."""
    return {"text", "sentiment", "label", "idioms", "key_phrases", "error"} <= set(columns)


def plain(value: Any) -> Any:
    """A value that strict JSON, UTF-8 and msgpack can all hold."""
    match value:
        case str() | None:
            return value
        case float():
            return value if math.isfinite(value) else None
        case int() if -(2**63) <= value < 2**64:
            return value
        case dict():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case bytes():
            return base64.b64encode(value).decode()
        case datetime.date() | datetime.time():
            return value.isoformat()
        case np.ndarray():
            return plain(value.tolist())
    return str(value)


def as_string(value: Any) -> str | None:
    value = plain(value)
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def to_cell(key: str, value: Any) -> str:
    """A CSV cell, which a spreadsheet will not take for a formula."""
    if key in _JSON_KEYS:
        return "" if value in (None, []) else json.dumps(rounded(value), ensure_ascii=False)
    cell = as_string(value) or ""
    is_number = key != "text" and _NEGATIVE_NUMBER.fullmatch(cell)
    return f"'{cell}" if _FORMULA.match(cell) and not is_number else cell


def spread_phrases(phrases: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """The list, cut into lists that each fit a cell of Excel. The last takes all that is left."""
    parts: list[list[dict[str, Any]]] = [[]]
    used = 0
    for phrase in phrases:
        size = len(to_cell("phrases", [phrase]).encode("utf-16-le")) // 2  # as Excel counts
        if used + size > _LONGEST_CELL and len(parts) <= len(MORE_PHRASES):
            parts.append([])
            used = 0
        parts[-1].append(phrase)
        used += size
    return dict(zip(("phrases", *MORE_PHRASES), parts, strict=False))


def rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [rounded(item) for item in value]
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    return round(value, 4) + 0.0 if isinstance(value, float) else value


def read_annotation(row: Row) -> dict[str, Any]:
    """A row of output, in the shape of JSONL's. It has `error`, and every list.

    Raises:
        ValueError: The row cannot be read, or `adacomp annotate` did not write it.
    """
    if row.problem:
        raise ValueError(row.problem)
    is_json = isinstance(row.cells.get("sentences"), list)
    cells = dict(row.cells) if is_json else _from_cells(row.cells)
    if missing := [key for key in ("text", "sentiment", "label", "idioms") if key not in cells]:
        raise ValueError(f"it has no {missing[0]!r}, so it is not from `adacomp annotate`")
    if cells.setdefault("error", None) is None:
        _check_scored(cells, "the row", "text", "label")
    inputs = list(takewhile("sentiment".__ne__, cells))
    for key in LISTS:
        try:
            cells[key] = _read_list(key, cells.get(key))
        except ValueError:
            if key not in _NEWER_LISTS or key not in inputs:
                raise
            cells |= {f"input_{key}": cells[key], key: []}
    if not cells["expressions"]:
        cells["expressions"] = [idiom | {"kind": IDIOM} for idiom in cells["idioms"]]
    return cells


def _from_cells(cells: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for key, cell in cells.items():
        if isinstance(cell, str):
            cell = unguarded(cell)
            if key == "sentiment":
                cell = cell.replace(",", ".").replace("\u2212", "-")  # as a spreadsheet saves it
            if key in ("sentiment", "phrases", *MORE_PHRASES, MORE):
                cell = _read_cell(key, cell)
            elif key in ("label", "error"):
                cell = cell or None
        values[unguarded(key)] = cell
    for key in MORE_PHRASES:
        if rest := values.pop(key, None):
            if not (isinstance(rest, list) and isinstance(values.get("phrases"), list)):
                raise ValueError(f"{key!r} must be a list that goes on from 'phrases'")
            values["phrases"] = values["phrases"] + rest
    more = values.pop(MORE, None)
    return more | values if isinstance(more, dict) else values


def _read_cell(key: str, cell: str) -> Any:
    try:
        return read_json_cell(cell or "null")
    except ValueError:
        raise ValueError(f"the cell of {key!r} is malformed: {cell[:40]!r}") from None


def _read_list(key: str, cell: Any) -> list[dict[str, Any]]:
    items = _read_cell(key, cell) if isinstance(cell, str) else cell
    if items is None:
        return []
    if not isinstance(items, list):
        raise ValueError(f"{key!r} must be a list, but got {str(items)[:40]}")
    where = f"an entry of {key!r}"
    for item in items:
        if key in ("opinions", "aspects"):
            _check_scored(item, where, "term" if key == "opinions" else "text")
            if item.setdefault("label", None) not in (None, *TARGET_LABELS):
                raise ValueError(f"{where} has the label {str(item['label'])[:40]!r}")
            if item.setdefault("opinion", None) is not None:
                _check_scored(item["opinion"], where, "text", "label")
        else:
            _check_scored(item, where, "text", "label", *_STRINGS.get(key, ()))
    return items


def unguarded(cell: str) -> str:
    """Undo what `to_cell` does to a formula."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _check_scored(item: Any, where: str, *strings: str) -> None:
    for key in strings:
        if not (isinstance(item, dict) and isinstance(item.get(key), str)):
            raise ValueError(f"{where} has no {key!r}")
    sentiment = item.setdefault("sentiment", None)
    if sentiment is not None and not (type(sentiment) in (int, float) and math.isfinite(sentiment)):
        raise ValueError(f"the sentiment of {where} is not a number: {str(sentiment)[:40]}")
