"""The idioms in `doc.spans`, kept in place when a later component merges tokens."""

from collections.abc import Iterator
from contextlib import suppress

from spacy.tokens import Doc, Span, SpanGroup

from .phrases import find_spans


class IdiomGroup(SpanGroup):
    """A plain SpanGroup keeps its token numbers after a merge, and then gives other words or E035.

    This one reads the stored records again, unless its user has changed it. It is saved as
    a plain SpanGroup.
    """

    def __init__(self, doc: Doc, name: str, prefix: str) -> None:
        super().__init__(doc, name=name)
        self._prefix = prefix
        self._fill()

    def _fill(self) -> None:
        self._n_tokens = len(self.doc)
        found = find_spans(self.doc, self._prefix, accepted_only=True)
        spans, attrs = [span for span, _ in found], {"scores": [alpha for _, alpha in found]}
        # Deleting from a SpanGroup corrupts memory in spaCy 3.8, so it is loaded anew.
        self.from_bytes(SpanGroup(self.doc, name=self.name, spans=spans, attrs=attrs).to_bytes())
        self._as_filled = super().to_bytes()

    def _follow_tokens(self) -> None:
        if len(self.doc) != self._n_tokens and super().to_bytes() == self._as_filled:
            self._fill()

    def __len__(self) -> int:
        with suppress(RuntimeError):  # a group outlives its Doc, and still has a length
            self._follow_tokens()
        return super().__len__()

    def __getitem__(self, index: int) -> Span:
        self._follow_tokens()
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Span]:
        return (self[index] for index in range(len(self)))

    def to_bytes(self) -> bytes:
        self._follow_tokens()
        return super().to_bytes()
