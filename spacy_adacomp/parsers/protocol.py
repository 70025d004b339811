"""What a parser must do."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Protocol, runtime_checkable

from spacy.tokens import Doc, Span


@runtime_checkable
class Parser(Protocol):
    """Supplies brackets to keep. The model's own decoder makes a binary tree of them."""

    #: The default of `force_idioms`: whether an idiom may break this parser's brackets.
    force_idioms: bool

    def __call__(self, sentences: Sequence[Span]) -> Iterable[Iterable[Span]]:
        """For each sentence, any number of its constituents, with categories as labels.

        The sentences come from several Docs. Of two constituents with the same words,
        the first that has a label gives the category.
        """
        ...


def by_doc(sentences: Sequence[Span]) -> Iterator[tuple[Doc, list[Span]]]:
    return ((doc, list(group)) for doc, group in groupby(sentences, key=lambda span: span.doc))


def share_out(brackets: Iterable[Span], sentences: Sequence[Span]) -> list[list[Span]]:
    """For each sentence of one Doc, the brackets that overlap it, in their given order."""
    extents = sorted({(sentence.start, sentence.end) for sentence in sentences})
    starts, ends = zip(*extents, strict=True)
    shares: dict[tuple[int, int], list[Span]] = {extent: [] for extent in extents}
    for span in brackets:
        for extent in extents[bisect_right(ends, span.start) : bisect_left(starts, span.end)]:
            shares[extent].append(span)
    return [shares[sentence.start, sentence.end] for sentence in sentences]
