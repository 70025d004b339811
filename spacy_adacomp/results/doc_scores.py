"""Reading a Doc's records: which rows speak for a span, and which Spans they are."""

import weakref
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from spacy.tokens import Doc, Span

from ..text.doc_words import DocWords, token_bounds
from .record import Record, checksum, stored_keys


class Piece(NamedTuple):
    """The words of a span that lie in one sentence, trimmed of blanks and markup."""

    record: Record
    start_char: int
    end_char: int


class Composer(Protocol):
    """A component that can score spans after annotation."""

    def can_compose(self, record: Record) -> bool: ...
    def compose(self, layout: DocWords, pieces: list[Piece]) -> list[Record]: ...


#: The components in this process, under their prefixes.
COMPOSERS: "weakref.WeakKeyDictionary[Composer, str]" = weakref.WeakKeyDictionary()
_VIEWS: "weakref.WeakKeyDictionary[Doc, dict[str, DocScores]]" = weakref.WeakKeyDictionary()


class DocScores:
    """An index over the records on one Doc. It lives as long as the Doc does."""

    def __init__(self, doc: Doc, prefix: str) -> None:
        self._doc = weakref.ref(doc)
        self.prefix = prefix
        self.n_tokens = len(doc)
        self.keys: list[Any] = []
        self.records: list[Record] = []
        keys = sorted(stored_keys(doc, prefix))
        self.text = doc.text if keys else ""
        for key in keys:
            record = Record(doc.user_data[key], *key[2:])
            # `Span.as_doc` also copies the records of sentences that it cuts or leaves out.
            inside = 0 <= record.start_char <= record.end_char <= len(self.text)
            if inside and checksum(self.text[key[2] : key[3]]) == record.fields["checksum"]:
                self.keys.append(key)
                self.records.append(record)
        self._starts = [record.start_char for record in self.records]
        self._ends = [record.end_char for record in self.records]
        self._bounds = token_bounds(doc)
        self._composed: dict[tuple[int, int], Record] = {}

    @staticmethod
    def of(doc: Doc, prefix: str) -> "DocScores | None":
        """None for a Doc that the component never saw."""
        views = _VIEWS.get(doc) or _VIEWS.setdefault(doc, {})
        view = views.get(prefix)
        if view is None or not view._is_current(doc):
            view = views[prefix] = DocScores(doc, prefix)
        return view if view.records else None

    @staticmethod
    def forget(doc: Doc) -> None:
        _VIEWS.pop(doc, None)

    def _is_current(self, doc: Doc) -> bool:
        return (
            bool(self.records)
            and len(doc) == self.n_tokens
            and doc.user_data.get(self.keys[0]) is self.records[0].fields
        )

    @cached_property
    def layout(self) -> DocWords:
        doc = self._doc()
        assert doc is not None
        return DocWords(doc)

    @cached_property
    def _unscored(self) -> list[int]:
        """Where the words outside every record start, as after `Doc.from_docs`."""
        gaps = zip([0, *self._ends], [*self._starts, len(self.text)], strict=True)
        if not any(self.text[start:end].strip() for start, end in gaps):
            return []
        words = zip(self.layout.starts, self.layout.ends, strict=True)
        return [a for a, b in words if bisect_left(self._starts, b) == bisect_right(self._ends, a)]

    def pieces(self, start_char: int, end_char: int) -> list[Piece] | None:
        """One for each sentence with words here. None if some of the words have no record."""
        if bisect_left(self._unscored, start_char) < bisect_left(self._unscored, end_char):
            return None
        pieces = []
        first, last = bisect_right(self._ends, start_char), bisect_left(self._starts, end_char)
        for record in self.records[first:last] if start_char < end_char else ():
            starts, ends = record.leaves
            start, end = bisect_right(ends, start_char), bisect_left(starts, end_char)
            if start < end:
                pieces.append(Piece(record, starts[start], ends[end - 1]))
        return pieces

    def stored(self, start_char: int, end_char: int) -> tuple[Record, int] | None:
        """The row with exactly these characters, if there is one. Faster than by `pieces`."""
        for record in self.records[(at := bisect_right(self._ends, start_char)) : at + 1]:
            if (row := record.rows.get((start_char, end_char))) is not None:
                return record, row
        return None

    def row(self, piece: Piece) -> tuple[Record, int]:
        """Where a piece's scores are. The model composes it now if it was not stored."""
        record, extent = piece.record, (piece.start_char, piece.end_char)
        if extent not in record.rows:
            if extent not in self._composed:
                self._composed[extent] = self._composer(piece).compose(self.layout, [piece])[0]
            record = self._composed[extent]
        return record, record.rows[extent]

    def _composer(self, piece: Piece) -> Composer:
        # Of two components with the same weights, the one with our prefix has our options.
        for composer, _ in sorted(COMPOSERS.items(), key=lambda item: item[1] != self.prefix):
            if composer.can_compose(piece.record):
                return composer
        raise ValueError(
            f"{self.text[piece.start_char : piece.end_char]!r} is not a constituent, and the "
            f"model that annotated this Doc ({piece.record.fields['model']}) is not loaded to "
            "score it. Load that pipeline, or name such spans in `score_spans` when annotating."
        )

    @cached_property
    def _token_edges(self) -> tuple[dict[int, int], dict[int, int]]:
        starts, ends = self._bounds.T.tolist()
        return {c: i for i, c in enumerate(starts)}, {c: i + 1 for i, c in enumerate(ends)}

    def tokens(self, start_char: int, end_char: int) -> tuple[int, int] | None:
        """The tokens with exactly these characters. A merge may have left none."""
        starts, ends = self._token_edges
        if start_char in starts and end_char in ends:
            return starts[start_char], ends[end_char]
        return None

    def cover(self, doc: Doc, start_char: int, end_char: int, **labels: str) -> Span:
        """The shortest Span that holds these characters."""
        start = int(self._bounds[:, 1].searchsorted(start_char, side="right"))
        return Span(doc, start, int(self._bounds[:, 0].searchsorted(end_char)), **labels)  # type: ignore[arg-type]
