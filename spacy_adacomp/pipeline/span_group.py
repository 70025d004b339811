"""A group for `doc.spans` that stays in place when a later component merges tokens."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup


def _anchoring(change: Callable[..., Any]) -> Callable[..., Any]:
    """A method of SpanGroup that changes its spans, made to note where they then are."""

    def method(group: "AnchoredSpanGroup", *args: Any, **kwargs: Any) -> Any:
        group._follow_tokens()
        result = change(group, *args, **kwargs)
        group._anchor()
        return result

    return method


class AnchoredSpanGroup(SpanGroup):
    """A plain SpanGroup keeps its token numbers after a merge, and so gives other words or E035.

    This one finds its characters again. It is saved, and copied, as a plain SpanGroup.
    """

    __slots__ = "_anchors", "_n_tokens"

    def __init__(self, doc: Doc, **arguments: Any) -> None:
        super().__init__(doc, **arguments)
        self._anchor()

    def _anchor(self) -> None:
        self._n_tokens = len(self.doc)
        spans = map(super().__getitem__, range(len(self)))
        self._anchors = tuple([(s.start_char, s.end_char, s.label, s.kb_id, s.id) for s in spans])

    def _follow_tokens(self) -> None:
        if len(self.doc) == self._n_tokens:
            return
        self._n_tokens = len(self.doc)
        for index, (start, end, label, kb_id, span_id) in enumerate(self._anchors):
            span = self.doc.char_span(
                start, end, label, kb_id, alignment_mode="expand", span_id=span_id
            )
            if span is not None:
                super().__setitem__(index, span)  # type: ignore[misc]

    def __getitem__(self, index: int) -> Span:
        self._follow_tokens()
        return super().__getitem__(index)

    def to_bytes(self) -> bytes:
        self._follow_tokens()
        return super().to_bytes()

    append = _anchoring(SpanGroup.append)
    extend = _anchoring(SpanGroup.extend)
    from_bytes = _anchoring(SpanGroup.from_bytes)
    __iadd__ = _anchoring(SpanGroup.__iadd__)  # type: ignore[attr-defined]
    __setitem__ = _anchoring(SpanGroup.__setitem__)  # type: ignore[index]
    __delitem__ = _anchoring(SpanGroup.__delitem__)  # type: ignore[attr-defined]
