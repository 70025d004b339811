"""A Doc's results as plain JSON."""

from typing import Any

from spacy.tokens import Doc, Span

from . import phrases, scores
from .view import View


def require_view(doc: Doc, prefix: str) -> View:
    if (view := View.of(doc, prefix)) is None:
        raise ValueError(
            f"This Doc has no adacomp scores under the prefix {prefix!r}. Run the component on "
            "it first. A DocBin keeps the scores only with store_user_data=True."
        )
    return view


def to_dict(doc: Doc, *, prefix: str = "") -> dict[str, Any]:
    """The text's sentiment, and that of its sentences and idioms, with character offsets."""
    view = require_view(doc, prefix)

    def describe(item: Doc | Span) -> dict[str, Any]:
        return {
            "text": item.text,
            **({"start": item.start_char, "end": item.end_char} if isinstance(item, Span) else {}),
            "sentiment": scores.sentiment(item, prefix),
            "label": scores.sentiment_label(item, prefix),
        }

    sentences = [view.cover(doc, r.start_char, r.end_char) for r in view.records if r.n_nodes]
    return describe(doc) | {
        "sentences": [describe(sentence) for sentence in sentences],
        "idioms": [
            describe(span) | {"id": span.id_, "idiomaticity": alpha}
            for span, alpha in phrases.find_spans(doc, prefix, accepted_only=True)
        ],
    }
