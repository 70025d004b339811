"""The tree and the idioms as Spans. These are the extensions' getters."""

from spacy.tokens import Doc, Span

from .doc_scores import DocScores
from .record import Record
from .scores import Selection, select

IDIOM_LABEL = "IDIOM"


def _nodes(view: DocScores, record: Record) -> list[tuple[int, int]]:
    """A sentence's nodes as ranges of today's tokens, parents first."""
    found = (view.tokens(*extent) for extent in record.bounds[: record.n_nodes])
    return [extent for extent in found if extent is not None]


def _phrases(selection: Selection) -> list[tuple[int, int]]:
    """The nodes of two or more words and tokens that lie within a selection."""
    phrases = []
    for record, start_char, end_char in selection.pieces:
        leaf_ends = dict(zip(*record.leaves, strict=True))
        for start, end in record.bounds[: record.n_nodes]:
            if start_char <= start and end <= end_char and leaf_ends[start] != end:
                extent = selection.view.tokens(start, end)
                if extent is not None and extent[1] - extent[0] > 1:
                    phrases.append(extent)
    return phrases


def _on_tree(span: Span, prefix: str) -> Selection | None:
    selection = select(span, prefix)
    if selection is None or len(selection.pieces) != 1:
        return None
    record, *extent = selection.pieces[0]
    is_node = record.rows.get((extent[0], extent[1]), record.n_nodes) < record.n_nodes
    return selection if is_node or len(span) == 1 else None


def phrase_nodes(item: Doc | Span, prefix: str) -> list[Span] | None:
    if (selection := select(item, prefix)) is None:
        return None
    return [Span(selection.doc, start, end) for start, end in _phrases(selection)]


def is_phrase(span: Span, prefix: str) -> bool | None:
    return None if select(span, prefix) is None else _on_tree(span, prefix) is not None


def phrase_children(span: Span, prefix: str) -> tuple[Span, ...] | None:
    if (selection := _on_tree(span, prefix)) is None:
        return None
    doc, view, ((record, start_char, end_char),) = selection
    whole = view.cover(doc, start_char, end_char)
    if len(whole) == 1:
        return ()
    # A later merge across brackets removes nodes; their tokens then hang from this one.
    widest = dict(_phrases(selection)[:0:-1])
    children: list[Span] = []
    for start, end in zip(*record.leaves, strict=True):
        if start_char <= start < end_char and (not children or children[-1].end_char <= start):
            word = view.cover(doc, start, end)
            children.append(doc[word.start : widest.get(word.start, word.end)])
    return tuple(children) if len(children) > 1 else ()


def phrase_parent(span: Span, prefix: str) -> Span | None:
    if (selection := _on_tree(span, prefix)) is None:
        return None
    doc, view, ((record, start_char, end_char),) = selection
    own = view.cover(doc, start_char, end_char)
    for start, end in reversed(_nodes(view, record)):
        if start <= own.start and own.end <= end and end - start > len(own):
            return doc[start:end]
    return None


def phrase_label(span: Span, prefix: str) -> str | None:
    if (selection := _on_tree(span, prefix)) is None:
        return None
    record, start_char, end_char = selection.pieces[0]
    return record.brackets.get((start_char, end_char)) or None


def find_spans(doc: Doc, prefix: str, *, accepted_only: bool) -> list[tuple[Span, float | None]]:
    """The stored idiom candidates in order, each with its idiomaticity."""
    if (view := DocScores.of(doc, prefix)) is None:
        return []
    found: list[tuple[Span, float | None]] = []
    for record in view.records:
        for row, name, accepted in record.finds:
            if accepted or not accepted_only:
                span = view.cover(doc, *record.bounds[row], label=IDIOM_LABEL, span_id=name)
                # A later merge can bring two idioms into one token.
                if not (accepted_only and found and span.start < found[-1][0].end):
                    found.append((span, record.alphas[row] if record.alphas else None))
    return found


def idioms(doc: Doc, prefix: str) -> list[Span] | None:
    if DocScores.of(doc, prefix) is None:
        return None
    return [span for span, _ in find_spans(doc, prefix, accepted_only=True)]


def idiom_candidates(doc: Doc, prefix: str) -> list[Span] | None:
    if DocScores.of(doc, prefix) is None:
        return None
    return [span for span, _ in find_spans(doc, prefix, accepted_only=False)]
