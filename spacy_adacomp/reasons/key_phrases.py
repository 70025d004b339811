"""The few short phrases that carry a Doc's opinion. docs/aspects.md gives the rules."""

from spacy.tokens import Doc, Span

from ..sentiment_scale import polarity
from .clauses import ScoredNode, ScoredTree, scored_trees

MOST = 5
#: In words. A phrase is narrowed while it is over SHORT, and left out if it stays over LONGEST.
SHORT, LONGEST = 4, 12


def _opinions(tree: ScoredTree) -> list[ScoredNode]:
    """Those of the clauses, or else one that only the whole sentence has."""
    nodes = [node for node in map(tree.verdict, tree.clauses) if polarity(node.sentiment)]
    if not nodes and polarity(tree.root.sentiment):
        nodes = [tree.root]
    return [node for node in nodes if tree.has_content(node.words)]


def _shortened(tree: ScoredTree, node: ScoredNode) -> ScoredNode:
    """Follow the opinion down, and leave behind the function words at its edges."""
    while child := tree.carrier(node):
        rest = [index for index in node.words if index not in child.words]
        if len(node.words) <= SHORT and tree.has_content(rest):
            break
        node = child
    return node


def key_phrases(doc: Doc, prefix: str) -> list[Span] | None:
    if (trees := scored_trees(doc, prefix)) is None:
        return None
    nodes = [_shortened(tree, node) for tree in trees for node in _opinions(tree)]
    found: dict[str, Span] = {}
    for node in sorted(nodes, key=lambda node: -node.strength):
        if len(node.words) <= LONGEST and (span := node.span(doc)):
            if all(span.end <= other.start or other.end <= span.start for other in found.values()):
                found.setdefault(span.text.lower(), span)
            if len(found) == MOST:
                break
    return list(found.values())
