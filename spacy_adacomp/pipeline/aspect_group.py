"""The aspects in `doc.spans`."""

from collections.abc import Sequence

from spacy.tokens import Doc

from ..results.aspects import aspects, score_and_label
from ..results.record import Record
from ..results.targets import find_aspects, has_aspects
from .span_group import AnchoredSpanGroup

_KEY, _SCORES = "aspects", "target_sentiment"


def remove_aspects(doc: Doc, prefix: str) -> None:
    """Remove the group that an earlier run left. One of the user's own under its key stays."""
    if (group := doc.spans.get(prefix + _KEY)) is None:
        return
    # `Doc.from_docs` loses the attrs.
    if _SCORES in group.attrs or list(group) == aspects(doc, prefix):
        del doc.spans[prefix + _KEY]


def add_aspects(doc: Doc, prefix: str, records: Sequence[Record]) -> None:
    """Unless the key is taken, or the model finds no aspects."""
    key = prefix + _KEY
    if key in doc.spans or not any(map(has_aspects, records)):
        return
    spans, scores = [], []
    for record in records:
        for extent, probs in find_aspects(record):
            score, label = score_and_label(probs)
            spans.append(doc.char_span(*extent, label or ""))
            scores.append(score)
    doc.spans[key] = AnchoredSpanGroup(doc, name=key, spans=spans, attrs={_SCORES: scores})
