"""The idioms and the expressions in `doc.spans`."""

from collections.abc import Sequence

from spacy.tokens import Doc

from ..idioms.kinds import IDIOM
from ..results.expressions import Found, accepted, expressions, found_in
from ..results.record import Record
from .span_group import AnchoredSpanGroup

_KEY, _SCORES = "expressions", "idiomaticity"


def remove_expressions(doc: Doc, prefix: str) -> None:
    """Remove the group that an earlier run left. One of the user's own under its key stays."""
    if (group := doc.spans.get(prefix + _KEY)) is None:
        return
    # `Doc.from_docs` loses the attrs.
    if _SCORES in group.attrs or list(group) == expressions(doc, prefix):
        del doc.spans[prefix + _KEY]


def add_expressions(doc: Doc, prefix: str, idioms_key: str, records: Sequence[Record]) -> None:
    found = accepted(found_in(doc, records))
    idioms = [each for each in found if each.find.kind == IDIOM]
    _add_group(doc, prefix + idioms_key, idioms, "scores")
    if prefix + _KEY not in doc.spans:
        _add_group(doc, prefix + _KEY, found, _SCORES)


def _add_group(doc: Doc, key: str, found: list[Found], scores_name: str) -> None:
    attrs = {scores_name: [each.idiomaticity for each in found]}
    spans = [each.span for each in found]
    doc.spans[key] = AnchoredSpanGroup(doc, name=key, spans=spans, attrs=attrs)
