"""The stored record: one plain dict for each sentence, in `doc.user_data`.

It has the key of a Span extension and offsets relative to its sentence, which is what
survives DocBin, `Doc.from_docs`, `Span.as_doc` and retokenising. docs/architecture.md
lists its fields.
"""

import zlib
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

FORMAT_VERSION = 1
#: Fields with a row for each scored span, as little-endian bytes. The last three may be None.
COLUMNS = {"bounds": "<i4", "probs": "<f4", "alpha": "<f4", "mixture": "<f4", "vectors": "<f4"}
_FIELDS = {"model", "labels", "values", "checksum", "brackets", "force_idioms", "idioms", *COLUMNS}

Fields = dict[str, Any]


def record_key(prefix: str, start_char: int, end_char: int) -> Any:
    return "._.", f"{prefix}adacomp_record", start_char, end_char


def stored_keys(doc: Doc, prefix: str) -> list[Any]:
    name = record_key(prefix, 0, 0)[:2]
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == name]


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def _check(fields: Any) -> None:
    version = fields.get("version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(
            f"This Doc's adacomp scores have format version {version}, but this "
            f"release reads up to {FORMAT_VERSION}. Upgrade spacy_adacomp."
        )
    try:
        whole = version == FORMAT_VERSION and _is_whole(fields)
    except (KeyError, TypeError, IndexError):
        whole = False
    if not whole:
        raise ValueError(
            "This Doc's adacomp scores are truncated or corrupt. Run the component on it again."
        )


def _is_whole(fields: Fields) -> bool:
    """Whether every field is there, and they agree on the number of rows."""
    n_rows, rest = divmod(len(fields["bounds"]), 8)
    return (
        not rest
        and fields.keys() >= _FIELDS
        and 0 <= fields["n_nodes"] <= n_rows
        and len(fields["probs"]) == 4 * n_rows * len(fields["labels"])
        and (fields["alpha"] is None or len(fields["alpha"]) == 4 * n_rows)
        and not any(len(fields[name] or b"") % (4 * n_rows or 1) for name in COLUMNS)
        and all(0 <= find[0] < n_rows for find in fields["idioms"])
    )


class Find(NamedTuple):
    """An idiom candidate."""

    row: int
    id: str
    accepted: bool


class Record:
    """One sentence's record, unpacked on demand, with offsets in the Doc's characters.

    The first `n_nodes` rows are the tree in preorder, down to single tokens. Rows for
    other spans follow.
    """

    def __init__(self, fields: Fields, start_char: int, end_char: int) -> None:
        _check(fields)
        self.fields = fields
        self.start_char, self.end_char = start_char, end_char
        self.n_nodes: int = fields["n_nodes"]
        self.n_rows = len(fields["bounds"]) // 8

    def column(self, name: str) -> NDArray[Any] | None:
        data = self.fields[name]
        return None if data is None else np.frombuffer(data, COLUMNS[name]).reshape(self.n_rows, -1)

    @cached_property
    def bounds(self) -> list[tuple[int, int]]:
        offsets = np.frombuffer(self.fields["bounds"], COLUMNS["bounds"]) + self.start_char
        return list(zip(offsets[::2].tolist(), offsets[1::2].tolist(), strict=True))

    @cached_property
    def rows(self) -> dict[tuple[int, int], int]:
        """By characters. A node of the tree comes before another row with its extent."""
        return dict(zip(self.bounds[::-1], range(self.n_rows - 1, -1, -1), strict=True))

    @cached_property
    def leaves(self) -> tuple[list[int], list[int]]:
        """The start characters of the words, and their end characters."""
        ends = dict(self.bounds[: self.n_nodes])  # the last node from each start is a leaf
        return list(ends), list(ends.values())

    @cached_property
    def probs(self) -> NDArray[np.float32]:
        return np.frombuffer(self.fields["probs"], COLUMNS["probs"]).reshape(self.n_rows, -1)

    @cached_property
    def sentiments(self) -> list[float] | None:
        values = self.fields["values"]
        return None if values is None else (self.probs @ np.array(values)).tolist()

    @cached_property
    def alphas(self) -> list[float] | None:
        column = self.column("alpha")
        return None if column is None else column[:, 0].tolist()

    @cached_property
    def finds(self) -> list[Find]:
        return [Find(*find) for find in self.fields["idioms"]]

    @cached_property
    def brackets(self) -> dict[tuple[int, int], str]:
        """What the parser supplied, with its categories. Each may be "", or not be a node."""
        at = self.start_char
        return {(at + start, at + end): label for start, end, label in self.fields["brackets"]}

    def extended(self, other: "Record", rows: list[int]) -> Fields:
        """These fields, with some rows of another record of the same sentence added."""
        fields = dict(self.fields)
        for name in COLUMNS:
            if fields[name] is not None and (column := other.column(name)) is not None:
                fields[name] += column[rows].tobytes()
        return fields
