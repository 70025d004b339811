"""The sentences and the tree as Spans. These are the extensions' getters."""

from spacy.tokens import Doc, Span

from .doc_scores import DocScores, SentencePart


def _phrases(scores: DocScores, part: SentencePart) -> list[tuple[int, int]]:
    """The tokens of each node in a part that has two or more words and tokens, parents first."""
    leaf_ends = dict(zip(*part.record.leaves, strict=True))
    phrases = []
    for start, end in part.record.nodes:
        if part.start_char <= start and end <= part.end_char and leaf_ends[start] != end:
            tokens = scores.tokens(start, end)
            if tokens is not None and tokens[1] - tokens[0] > 1:
                phrases.append(tokens)
    return phrases


def _on_tree(span: Span, prefix: str) -> tuple[DocScores, SentencePart] | None:
    """The span's one part, if that is a node or a single token."""
    if (scores := DocScores.of(span.doc, prefix)) is None:
        return None
    parts = scores.parts_of(span) or []
    if len(parts) != 1:
        return None
    record = parts[0].record
    is_node = record.rows.get(parts[0].extent, record.n_nodes) < record.n_nodes
    return (scores, parts[0]) if is_node or len(span) == 1 else None


def sentences(doc: Doc, prefix: str) -> list[Span] | None:
    if (scores := DocScores.of(doc, prefix)) is None:
        return None
    return [scores.cover(doc, *record.extent) for record in scores.records if record.n_nodes]


def phrase_nodes(item: Doc | Span, prefix: str) -> list[Span] | None:
    doc = item.doc
    scores = DocScores.of(doc, prefix)
    if scores is None or (parts := scores.parts_of(item)) is None:
        return None
    return [Span(doc, start, end) for part in parts for start, end in _phrases(scores, part)]


def is_phrase(span: Span, prefix: str) -> bool | None:
    scores = DocScores.of(span.doc, prefix)
    if scores is None or scores.parts_of(span) is None:
        return None
    return _on_tree(span, prefix) is not None


def phrase_children(span: Span, prefix: str) -> tuple[Span, ...] | None:
    if (found := _on_tree(span, prefix)) is None:
        return None
    scores, part = found
    doc = span.doc
    if len(scores.cover(doc, *part.extent)) == 1:
        return ()
    # A later merge across brackets removes nodes; their tokens then hang from this one.
    descendants = _phrases(scores, part)[1:]
    widest = dict(reversed(descendants))
    children: list[Span] = []
    for start, end in zip(*part.record.leaves, strict=True):
        is_taken = children and start < children[-1].end_char
        if part.start_char <= start < part.end_char and not is_taken:
            word = scores.cover(doc, start, end)
            children.append(doc[word.start : widest.get(word.start, word.end)])
    return tuple(children) if len(children) > 1 else ()


def phrase_parent(span: Span, prefix: str) -> Span | None:
    if (found := _on_tree(span, prefix)) is None:
        return None
    scores, part = found
    child = scores.cover(span.doc, *part.extent)
    for node in reversed(part.record.nodes):
        if tokens := scores.tokens(*node):
            start, end = tokens
            if start <= child.start and child.end <= end and end - start > len(child):
                return span.doc[start:end]
    return None


def phrase_label(span: Span, prefix: str) -> str | None:
    if (found := _on_tree(span, prefix)) is None:
        return None
    _, part = found
    return part.record.brackets.get(part.extent) or None
