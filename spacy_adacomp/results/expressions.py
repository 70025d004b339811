"""The idioms and other expressions as Spans. These are the extensions' getters."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..idioms.kinds import IDIOM
from .doc_scores import DocScores
from .record import Find, Record


class Found(NamedTuple):
    span: Span
    find: Find
    idiomaticity: float | None


def all_found(doc: Doc, prefix: str) -> Iterator[Found]:
    """The expressions, and the idioms that were rejected."""
    scores = DocScores.of(doc, prefix)
    return found_in(doc, scores.records if scores else ())


def found_in(doc: Doc, records: Iterable[Record]) -> Iterator[Found]:
    for record in records:
        for find in record.finds:
            start, end = record.offsets[find.row].tolist()
            span = doc.char_span(start, end, find.kind, alignment_mode="expand", span_id=find.id)
            assert span is not None
            yield Found(span, find, record.alpha_of(find))


def accepted(all_finds: Iterable[Found]) -> list[Found]:
    """The expressions in order. One may lie in the gap of another, but no two idioms overlap."""
    kept: list[Found] = []
    idioms_end = 0
    for found in all_finds:
        is_idiom = found.find.kind == IDIOM
        # A later merge can bring two idioms into one token.
        if found.find.accepted and not (is_idiom and found.span.start < idioms_end):
            kept.append(found)
            idioms_end = found.span.end if is_idiom else idioms_end
    return kept


def expressions(doc: Doc, prefix: str) -> list[Span] | None:
    if DocScores.of(doc, prefix) is None:
        return None
    return [found.span for found in accepted(all_found(doc, prefix))]


def idioms(doc: Doc, prefix: str) -> list[Span] | None:
    spans = expressions(doc, prefix)
    return spans and [span for span in spans if span.label_ == IDIOM]


def idiom_candidates(doc: Doc, prefix: str) -> list[Span] | None:
    if DocScores.of(doc, prefix) is None:
        return None
    return [found.span for found in all_found(doc, prefix) if found.find.kind == IDIOM]


def find_at(span: Span, prefix: str) -> tuple[Record, Find] | None:
    """The find that has these tokens: an accepted one, if any is."""
    scores = DocScores.of(span.doc, prefix)
    parts = (scores.parts_of(span) or []) if scores else []
    if scores is None or len(parts) != 1:
        return None
    record = parts[0].record
    for find in sorted(record.finds, key=lambda find: not find.accepted):
        start, end = record.bounds[find.row]
        if start < span.end_char and span.start_char < end:
            tokens = scores.cover(span.doc, start, end)
            if (tokens.start, tokens.end) == (span.start, span.end):
                return record, find
    return None


def meaning(span: Span, prefix: str) -> str | None:
    found = find_at(span, prefix)
    return found[1].meaning if found and found[1].accepted else None


def expression_words(span: Span, prefix: str) -> list[Token] | None:
    if (found := find_at(span, prefix)) is None or not found[1].accepted:
        return None
    words = found[1].words
    return [
        token
        for token in span
        if not words
        or any(start < token.idx + len(token) and token.idx < end for start, end in words)
    ]
