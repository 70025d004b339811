"""The record of a sentence's results, and its stored form in `doc.user_data`.

The stored form is a plain dict. It has the key of a Span extension and offsets relative to its
sentence, which is what survives DocBin, `Doc.from_docs`, `Span.as_doc` and retokenising.
docs/architecture.md lists its fields, and only this module knows them.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ..idioms.kinds import IDIOM
from ..sentiment_scale import UNSTATED_POWER

#: Version 2 may have targets and aspects among its columns, and has more fields for each find.
FORMAT_VERSION = 2
#: These columns each have a stored field. Any others share the field "columns".
_FIXED_COLUMNS = "probs", "alpha", "mixture", "vectors"

#: A start and an end character in the Doc.
Extent = tuple[int, int]


class Origin(NamedTuple):
    """What every record from one component has in common."""

    weights: str  # their fingerprint
    labels: tuple[str, ...]
    values: tuple[float, ...] | None
    setup: str | None = None  # names its architecture, idioms and settings; 0.1.0 stored none
    sentence_power: float = UNSTATED_POWER  # for `opinion_weights`


class Find(NamedTuple):
    """An expression, or an idiom that was rejected. Version 1 has the first three fields."""

    row: int
    id: str
    accepted: bool
    kind: str = IDIOM
    meaning: str | None = None
    words: tuple[Extent, ...] = ()  # its own; by default all of its row's
    alpha: float | None = None  # if it forced no node, and so its row has none


_DEFAULTS = tuple(Find._field_defaults.values())


@dataclass(eq=False)
class Record:
    """One sentence's results. Every offset is a character of the Doc.

    A row is a scored span. The first `n_nodes` rows are the tree in preorder, down to single
    tokens, and rows for other spans follow.

    Attributes:
        checksum: Of the sentence's text.
        offsets: (rows, 2), the start and end of each row.
        columns: Each is (rows, width) of float32. "probs" is always there.
        brackets: What the parser supplied, with its categories. One may be "", or be no node.
        force_idioms: Whether an idiom may break those brackets.
    """

    origin: Origin
    start_char: int
    end_char: int
    checksum: int
    offsets: NDArray[np.integer]
    columns: dict[str, NDArray[np.float32]]
    n_nodes: int = 0
    brackets: dict[Extent, str] = field(default_factory=dict)
    force_idioms: bool = False
    finds: list[Find] = field(default_factory=list)

    @classmethod
    def blank(cls, origin: Origin, text: str, columns: Iterable[str] = ()) -> "Record":
        """The record of a Doc that has no words. Its columns tell what its model computes."""
        offsets = np.zeros((0, 2), np.int32)
        no_rows = np.zeros((0, len(origin.labels)), np.float32)
        empty = dict.fromkeys(["probs", *columns], no_rows)
        return cls(origin, 0, len(text), checksum(text), offsets, empty)

    @property
    def extent(self) -> Extent:
        return self.start_char, self.end_char

    @property
    def probs(self) -> NDArray[np.float32]:
        return self.columns["probs"]

    @cached_property
    def bounds(self) -> list[Extent]:
        """Each row's extent."""
        return list(zip(*self.offsets.T.tolist(), strict=True))

    @cached_property
    def nodes(self) -> list[Extent]:
        """The extents of the tree's nodes, parents first."""
        return self.bounds[: self.n_nodes]

    @cached_property
    def rows(self) -> dict[Extent, int]:
        """The first row with each extent, which is a node of the tree if any is."""
        numbers = range(len(self.bounds))
        return dict(zip(reversed(self.bounds), reversed(numbers), strict=True))

    @cached_property
    def leaves(self) -> tuple[list[int], list[int]]:
        """The start characters of the words, and their end characters."""
        ends = dict(self.nodes)  # the last node from each start is a leaf
        return list(ends), list(ends.values())

    @cached_property
    def leaf_rows(self) -> NDArray[np.intp]:
        """From left to right. Any other node starts where the next row does."""
        starts = self.offsets[: self.n_nodes, 0]
        is_leaf = np.ones(self.n_nodes, np.bool_)
        is_leaf[:-1] = starts[:-1] != starts[1:]
        return is_leaf.nonzero()[0]

    @cached_property
    def sentiments(self) -> list[float] | None:
        values = self.origin.values
        return None if values is None else (self.probs @ np.array(values)).tolist()

    @cached_property
    def alphas(self) -> list[float] | None:
        return self.columns["alpha"][:, 0].tolist() if "alpha" in self.columns else None

    @property
    def idioms(self) -> list[Find]:
        """The finds of that kind, whether or not they were accepted."""
        return [find for find in self.finds if find.kind == IDIOM]

    def alpha_of(self, find: Find) -> float | None:
        if find.alpha is None and "alpha" in self.columns:
            return self.columns["alpha"].item(find.row, 0)
        return find.alpha

    def only_row(self, row: int, extent: Extent) -> "Record":
        """A record of one row, which is given this extent."""
        columns = {name: column[[row]] for name, column in self.columns.items()}
        return replace(self, offsets=np.array([extent]), columns=columns, n_nodes=0, finds=[])

    def with_rows(self, others: "list[Record]") -> "Record":
        """This record, and after its rows those of other records of the same sentence."""
        records = [self, *others]
        offsets = np.concatenate([record.offsets for record in records])
        columns = {
            name: np.concatenate([record.columns[name] for record in records])
            for name in self.columns
        }
        return replace(self, offsets=offsets, columns=columns)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def record_key(prefix: str, start_char: int, end_char: int) -> Any:
    return "._.", f"{prefix}adacomp_record", start_char, end_char


def stored_keys(doc: Doc, prefix: str) -> list[Any]:
    name = record_key(prefix, 0, 0)[:2]
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == name]


def encode(record: Record) -> dict[str, Any]:
    """The stored form."""
    at = record.start_char
    columns = {name: np.asarray(column, "<f4").tobytes() for name, column in record.columns.items()}
    brackets = [(start - at, end - at, label) for (start, end), label in record.brackets.items()]
    stored: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "model": record.origin.weights,
        "labels": record.origin.labels,
        "values": record.origin.values,
        "bounds": np.asarray(record.offsets - at, "<i4").tobytes(),
        **{name: columns.pop(name, None) for name in _FIXED_COLUMNS},
        "checksum": record.checksum,
        "n_nodes": record.n_nodes,
        "brackets": tuple(brackets),
        "force_idioms": record.force_idioms,
        "idioms": tuple(_stored_find(_moved(find, -at)) for find in record.finds),
    }
    if record.origin.setup is not None:
        stored["setup"] = record.origin.setup
    if record.origin.sentence_power != UNSTATED_POWER:
        stored["sentence_power"] = record.origin.sentence_power
    if columns:
        stored["columns"] = columns
    return stored


def decode(stored: Any, start_char: int, end_char: int) -> Record:
    """The record of the sentence that now has these characters."""
    version = stored.get("version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(
            f"This Doc's adacomp scores have format version {version}, but this "
            f"release reads up to {FORMAT_VERSION}. Upgrade spacy_adacomp."
        )
    try:
        record = _unpack(stored, start_char, end_char)
        if version in range(1, FORMAT_VERSION + 1) and _is_whole(record):
            return record
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise ValueError(
        "This Doc's adacomp scores are truncated or corrupt. Run the component on it again."
    )


def _unpack(stored: dict[str, Any], at: int, end_char: int) -> Record:
    values = None if stored["values"] is None else tuple(stored["values"])
    offsets = np.frombuffer(stored["bounds"], "<i4").reshape(-1, 2) + at
    packed = {name: stored[name] for name in _FIXED_COLUMNS} | stored.get("columns", {})
    width = -1 if len(offsets) else len(stored["labels"])  # NumPy infers none from no rows
    columns = {
        name: np.frombuffer(data, "<f4").reshape(len(offsets), width)
        for name, data in packed.items()
        if data is not None
    }
    power = float(stored.get("sentence_power", UNSTATED_POWER))
    return Record(
        origin=Origin(stored["model"], tuple(stored["labels"]), values, stored.get("setup"), power),
        start_char=at,
        end_char=end_char,
        checksum=stored["checksum"],
        offsets=offsets,
        columns=columns,
        n_nodes=stored["n_nodes"],
        brackets={(at + start, at + end): label for start, end, label in stored["brackets"]},
        force_idioms=stored["force_idioms"],
        finds=[_moved(Find(*find), at) for find in stored["idioms"]],
    )


def _stored_find(find: Find) -> tuple[Any, ...]:
    """Its first three fields, if the others have their defaults."""
    return find[:3] if find[3:] == _DEFAULTS else tuple(find)


def _moved(find: Find, by: int) -> Find:
    return find._replace(words=tuple((start + by, end + by) for start, end in find.words))


def _is_whole(record: Record) -> bool:
    """Whether the fields agree on the numbers of rows and of labels."""
    n_rows = len(record.offsets)
    return (
        0 <= record.n_nodes <= n_rows
        and record.probs.shape[1] == len(record.origin.labels)
        and ("alpha" not in record.columns or record.columns["alpha"].shape[1] == 1)
        and all(0 <= find.row < n_rows for find in record.finds)
    )
