"""What the writer thinks of a span. docs/reasons.md gives the rules."""

from spacy.tokens import Span

from .clauses import polarity, scored_trees


def opinion(span: Span, prefix: str) -> Span | None:
    trees = scored_trees(span, prefix)
    if trees is None or len(trees) != 1:
        return None
    (tree,) = trees
    mention = tree.between(span.start_char, span.end_char)
    for clause in tree.clauses:
        if mention[-1] in clause and polarity((node := tree.verdict(clause)).sentiment):
            return node.span(span.doc)
    return None
