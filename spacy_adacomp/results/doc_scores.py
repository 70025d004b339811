"""Reading a Doc's records: which rows speak for a span, and which Spans they are."""

import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Protocol

from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ..text.doc_words import DocWords, token_bounds
from .record import Extent, Origin, Record, checksum, decode, encode, record_key, stored_keys


class SentencePart(NamedTuple):
    """The words of a span that lie in one sentence, trimmed of blanks and markup."""

    record: Record
    start_char: int
    end_char: int

    @property
    def extent(self) -> Extent:
        return self.start_char, self.end_char


class Composer(Protocol):
    """A component that can score spans after annotation."""

    vocab: Vocab

    def can_compose(self, record: Record) -> bool:
        """Whether it scores as the component that made this record did."""

    def compose(self, doc_words: DocWords, parts: list[SentencePart]) -> list[Record]:
        """A record of one row for each part. Their records must have one origin."""


#: The components in this process.
COMPOSERS: "weakref.WeakSet[Composer]" = weakref.WeakSet()
_CACHE: "weakref.WeakKeyDictionary[Doc, dict[str, DocScores]]" = weakref.WeakKeyDictionary()


def store_records(doc: Doc, prefix: str, records: Iterable[Record]) -> None:
    """Put these records on a Doc, in place of all that it had."""
    for key in stored_keys(doc, prefix):
        del doc.user_data[key]
    for record in records:
        doc.user_data[record_key(prefix, *record.extent)] = encode(record)
    DocScores.forget(doc)


class DocScores:
    """An index over the records on one Doc. It lives as long as the Doc does."""

    def __init__(self, doc: Doc, prefix: str) -> None:
        self._doc = weakref.ref(doc)
        self.prefix = prefix
        keys = sorted(stored_keys(doc, prefix))
        self.text = doc.text if keys else ""
        records = [decode(doc.user_data[key], *key[2:]) for key in keys]
        # `Span.as_doc` also copies the records of sentences that it cuts or leaves out.
        self.records = [record for record in records if self._fits(record)]
        self._first_stored = [(key, doc.user_data[key]) for key in keys[:1]]
        self._starts = [record.start_char for record in self.records]
        self._ends = [record.end_char for record in self.records]
        self._token_bounds = token_bounds(doc)
        self._composed: dict[Extent, Record] = {}

    def _fits(self, record: Record) -> bool:
        start, end = record.extent
        is_inside = 0 <= start <= end <= len(self.text)
        return is_inside and checksum(self.text[start:end]) == record.checksum

    @staticmethod
    def of(doc: Doc, prefix: str) -> "DocScores | None":
        """None for a Doc that the component never saw."""
        by_prefix = _CACHE.get(doc) or _CACHE.setdefault(doc, {})
        scores = by_prefix.get(prefix)
        if scores is None or not scores._is_current(doc):
            scores = by_prefix[prefix] = DocScores(doc, prefix)
        return scores if scores.records else None

    @staticmethod
    def require(doc: Doc, prefix: str) -> "DocScores":
        if (scores := DocScores.of(doc, prefix)) is None:
            raise ValueError(
                f"This Doc has no adacomp scores under the prefix {prefix!r}. Run the component on "
                "it first. A DocBin keeps the scores only with store_user_data=True."
            )
        return scores

    @staticmethod
    def forget(doc: Doc) -> None:
        _CACHE.pop(doc, None)

    def _is_current(self, doc: Doc) -> bool:
        if not self.records or len(doc) != len(self._token_bounds):
            return False
        key, stored = self._first_stored[0]
        return doc.user_data.get(key) is stored

    @property
    def doc(self) -> Doc:
        doc = self._doc()
        assert doc is not None
        return doc

    @cached_property
    def doc_words(self) -> DocWords:
        return DocWords(self.doc)

    @cached_property
    def _unscored(self) -> list[int]:
        """Where the words outside every record start, as after `Doc.from_docs`."""
        gaps = zip([0, *self._ends], [*self._starts, len(self.text)], strict=True)
        if not any(self.text[start:end].strip() for start, end in gaps):
            return []
        return [
            start
            for start, end in zip(self.doc_words.starts, self.doc_words.ends, strict=True)
            if bisect_left(self._starts, end) == bisect_right(self._ends, start)
        ]

    def parts(self, start_char: int, end_char: int) -> list[SentencePart] | None:
        """One for each sentence with words here. None if some of the words have no record."""
        if start_char >= end_char:
            return []
        if bisect_left(self._unscored, start_char) < bisect_left(self._unscored, end_char):
            return None
        parts = []
        first, last = bisect_right(self._ends, start_char), bisect_left(self._starts, end_char)
        for record in self.records[first:last]:
            starts, ends = record.leaves
            start, end = bisect_right(ends, start_char), bisect_left(starts, end_char)
            if start < end:
                parts.append(SentencePart(record, starts[start], ends[end - 1]))
        return parts

    def parts_of(self, item: Doc | Span | Token) -> list[SentencePart] | None:
        return self.parts(*extent_of(item))

    def first_record(self, parts: list[SentencePart]) -> Record:
        """It tells the labels and the columns of these parts, even if there are none."""
        return parts[0].record if parts else self.records[0]

    def stored(self, start_char: int, end_char: int) -> tuple[Record, int] | None:
        """The row with exactly these characters, if there is one. Faster than by `parts`."""
        index = bisect_right(self._ends, start_char)
        for record in self.records[index : index + 1]:
            if (row := record.rows.get((start_char, end_char))) is not None:
                return record, row
        return None

    def row(self, part: SentencePart) -> tuple[Record, int]:
        """Where a part's scores are. The model composes it now if it was not stored."""
        record, extent = part.record, part.extent
        if extent not in record.rows:
            if extent not in self._composed:
                self._composed[extent] = self._composer(part).compose(self.doc_words, [part])[0]
            record = self._composed[extent]
        return record, record.rows[extent]

    def add_rows(self, spans: Iterable[Span]) -> None:
        """Compose those of the spans that have no row, and store them on the Doc."""
        parts = dict.fromkeys(part for span in spans for part in self.parts_of(span) or ())
        composers: dict[Record, Composer] = {}
        batches: dict[tuple[Composer, Origin], list[SentencePart]] = {}
        for part in parts:
            record = part.record
            if part.extent not in record.rows:
                if record not in composers:
                    composers[record] = self._composer(part)
                batches.setdefault((composers[record], record.origin), []).append(part)
        added: dict[Record, list[Record]] = {}
        for (composer, _), batch in batches.items():
            for part, row in zip(batch, composer.compose(self.doc_words, batch), strict=True):
                added.setdefault(part.record, []).append(row)
        for record, rows in added.items():
            key = record_key(self.prefix, *record.extent)
            self.doc.user_data[key] = encode(record.with_rows(rows))
        DocScores.forget(self.doc)

    def _composer(self, part: SentencePart) -> Composer:
        """The component that made a part's record, or one like it."""
        record = part.record
        # The Doc's own pipeline comes first: it has the same vectors, and the same tok2vec.
        loaded = sorted(COMPOSERS, key=lambda composer: composer.vocab is not self.doc.vocab)
        able = (composer for composer in loaded if composer.can_compose(record))
        choices = list(islice(able, 1) if record.origin.setup else able)
        if len(choices) > 1:
            return min(choices, key=lambda composer: self._disagreement(composer, record))
        if choices:
            return choices[0]
        raise ValueError(
            f"{self.text[part.start_char : part.end_char]!r} is not a constituent, and the "
            f"model that annotated this Doc ({record.origin.weights}) is not loaded to score it, "
            "with the same architecture, idioms, `idiom_threshold` and `label_values`. "
            "Load that pipeline, or name such spans in `score_spans` when annotating."
        )

    def _disagreement(self, composer: Composer, record: Record) -> float:
        """Where a record names no setup, its maker is told by scoring its sentence again."""
        (again,) = composer.compose(self.doc_words, [SentencePart(record, *record.extent)])
        return float(abs(again.probs[0] - record.probs[0]).sum())

    @cached_property
    def _token_edges(self) -> tuple[dict[int, int], dict[int, int]]:
        """By character: the token that starts there, and the one after that which ends there."""
        starts, ends = self._token_bounds.T.tolist()
        by_start = {char: index for index, char in enumerate(starts)}
        by_end = {char: index for index, char in enumerate(ends, 1)}
        return by_start, by_end

    def tokens(self, start_char: int, end_char: int) -> tuple[int, int] | None:
        """The tokens with exactly these characters. A merge may have left none."""
        by_start, by_end = self._token_edges
        if start_char in by_start and end_char in by_end:
            return by_start[start_char], by_end[end_char]
        return None

    def cover(self, doc: Doc, start_char: int, end_char: int, **labels: str) -> Span:
        """The shortest Span that holds these characters."""
        start = int(self._token_bounds[:, 1].searchsorted(start_char, side="right"))
        end = int(self._token_bounds[:, 0].searchsorted(end_char))
        return Span(doc, start, end, **labels)  # type: ignore[arg-type]


def extent_of(item: Doc | Span | Token) -> Extent:
    if isinstance(item, Token):
        return item.idx, item.idx + len(item)
    span = item[:] if isinstance(item, Doc) else item
    return (span.start_char, span.end_char) if len(span) else (0, 0)
