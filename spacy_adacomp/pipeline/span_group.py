"""A group for `doc.spans` that stays in place when a later component merges tokens."""

import struct
from typing import Any

import srsly
from spacy.tokens import Doc, Span, SpanGroup

#: How spaCy saves a span: id, kb_id, label, start, end, start_char, end_char.
_SAVED_SPAN = struct.Struct(">QQQllll")


class AnchoredSpanGroup(SpanGroup):
    """A plain SpanGroup keeps its token numbers after a merge, and so gives other words or E035.

    This one finds its characters again. It is saved, and copied, as a plain SpanGroup.
    """

    def __init__(self, doc: Doc, **arguments: Any) -> None:
        super().__init__(doc, **arguments)
        self._n_tokens = len(doc)

    def _follow_tokens(self) -> None:
        if len(self.doc) == self._n_tokens:
            return
        self._n_tokens = len(self.doc)
        # Reading a stale span may raise, so its characters come from the saved form.
        for index, saved in enumerate(srsly.msgpack_loads(super().to_bytes())["spans"]):
            span_id, kb_id, label, _, _, start, end = _SAVED_SPAN.unpack(saved)
            span = self.doc.char_span(start, end, label, kb_id, None, "expand", span_id)
            if span is not None:
                self[index] = span  # type: ignore[index]

    def __getitem__(self, index: int) -> Span:
        self._follow_tokens()
        return super().__getitem__(index)

    def to_bytes(self) -> bytes:
        self._follow_tokens()
        return super().to_bytes()
