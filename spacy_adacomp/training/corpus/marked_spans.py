"""The phrases, idioms and targets that a cell of a user's table marks in its row's text."""

import re
from typing import Any, NamedTuple

from ...io.json_rows import read_json_cell
from ...io.rows import Row


class Mark(NamedTuple):
    start: int
    end: int
    label: Any  # None if it has none
    id: str | None


def read_marks(cell: Any, text: str) -> list[Mark]:
    """Read `words=label; words=label`, or a list of `{"start", "end" | "text", "label", "id"}`."""
    if isinstance(cell, str) and re.match(r"\s*(\{|\[\s*[\[{\"\]])", cell):
        try:
            cell = read_json_cell(cell)
        except ValueError as error:
            raise ValueError(f"the spans {cell[:40]!r} are unreadable: {error}") from None
    elif isinstance(cell, str):
        cell = [entry for entry in cell.split(";") if entry.strip()]
    entries = [] if cell is None else cell if isinstance(cell, list) else [cell]
    return [_read_mark(entry, text) for entry in entries]


def _read_mark(entry: Any, text: str) -> Mark:
    if isinstance(entry, str):
        words, _, label = entry.rpartition("=") if "=" in entry else (entry, "", "")
        entry = {"text": words, "label": label.strip() or None}
    elif isinstance(entry, list):
        entry = dict(zip(("start", "end", "label"), entry, strict=False))
    fields = Row(0, entry if isinstance(entry, dict) else {})
    start, end, words = fields.get("start"), fields.get("end"), fields.get("text")
    if start is None and end is None and isinstance(words, str) and words.strip():
        start, end = _locate(words, text)
    else:
        start, end = _offset(start, entry), _offset(end, entry)
        if not 0 <= start < end <= len(text) or not text[start:end].strip():
            raise ValueError(f"{start} to {end} is no span of a text of {len(text)} characters")
        if words is not None and str(words).strip() != text[start:end].strip():
            raise ValueError(f"{start} to {end} is {text[start:end]!r}, and not {words!r}")
    found, name = text[start:end], fields.get("id")
    start += len(found) - len(found.lstrip())
    return Mark(start, start + len(found.strip()), fields.get("label"), name and str(name))


def _offset(value: Any, entry: Any) -> int:
    if not re.fullmatch(r"-?\d+(\.0)?", str(value).strip()):
        raise ValueError(f'a span needs "text", or whole "start" and "end", but got {entry!r}')
    return int(float(value))


def _locate(words: str, text: str) -> tuple[int, int]:
    spaced = r"\s+".join(map(re.escape, words.split()))
    pattern = re.sub("['\u2019]", "['\u2019]", rf"(?<!\w){spaced}(?!\w)")
    found = list(re.finditer(pattern, text)) or list(re.finditer(pattern, text, re.IGNORECASE))
    if not found:
        raise ValueError(f"{words.strip()!r} is not in the text")
    if len(found) > 1:
        raise ValueError(f"{words.strip()!r} is in the text {len(found)} times. Give its offsets")
    return found[0].span()
