"""The aspects in `doc.spans`."""

from collections.abc import Sequence

from spacy.tokens import Doc

from ..results.aspects import aspects, score_and_label
from ..results.doc_scores import SentencePart
from ..results.record import Record
from ..results.targets import aspect_extents, has_aspects, target_probs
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
        for extent in aspect_extents(record):
            score, label = score_and_label(target_probs([SentencePart(record, *extent)]))
            spans.append(doc.char_span(*extent, label or ""))
            scores.append(score)
    doc.spans[key] = AnchoredSpanGroup(doc, name=key, spans=spans, attrs={_SCORES: scores})
