"""Giving the switch's memory a row for each expression that it is to be trained on."""

from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..idioms.idiom_list import IdiomList
from ..idioms.kinds import IDIOM, KINDS, read_kind
from ..idioms.patterns import parse
from ..nn.batch import UNKNOWN_ROW
from ..nn.memory import Memory


class MemoryEntry(NamedTuple):
    form: str
    kind: str
    valence: float | None
    is_often_literal: bool


def read_memory_entries(path: Path) -> list[MemoryEntry]:
    rows: Any = srsly.read_jsonl(path)
    return [
        MemoryEntry(
            row["idiom"],
            read_kind(row.get("kind", IDIOM)),
            row.get("sentiment"),
            row.get("often_literal", False),
        )
        for row in rows
    ]


def fill_memory(memory: Memory, known: IdiomList, entries: list[MemoryEntry]) -> None:
    """An expression that the memory knows, as the same kind, keeps its row's contents."""
    pairs = zip(map(parse, known.forms), known.kinds, strict=True)
    rows = {pair: row for row, pair in enumerate(pairs, start=1)}
    memory.rearrange(
        old_rows=[rows.get((parse(entry.form), entry.kind), UNKNOWN_ROW) for entry in entries],
        valences=[entry.valence for entry in entries],
        groups=[2 * KINDS.index(entry.kind) + entry.is_often_literal for entry in entries],
    )
