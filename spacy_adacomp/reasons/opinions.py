"""The phrase that says what the writer thinks of a span. docs/aspects.md gives the rules."""

from spacy.tokens import Span

from ..results.aspects import TARGET_SIGNS, target_label
from ..results.doc_scores import DocScores
from ..results.targets import opinion_extent
from ..sentiment_scale import NEUTRAL_BAND, polarity
from .clauses import ScoredNode, ScoredTree, scored_trees
from .cues import UNASSERTED

_AND = frozenset(["and", "&"])


def opinion(span: Span, prefix: str) -> Span | None:
    if not (trees := scored_trees(span, prefix)):
        return None
    label = target_label(span, prefix)
    if label is None:
        node = _strongest_in_clause(trees[0], span) if len(trees) == 1 else None
    elif sign := TARGET_SIGNS[label]:
        extent = opinion_extent(DocScores.require(span.doc, prefix).parts_of(span) or [])
        assert extent is not None
        tree = next(tree for tree in trees if tree.between(*extent))
        node = _nearest_with_sign(tree, tree.between(*extent), sign)
    else:
        return None
    return node.span(span.doc) if node else None


def _nearest_with_sign(tree: ScoredTree, words: range, sign: int) -> ScoredNode | None:
    """The phrase on this side of neutral that best fits the target head's opinion words."""

    def merit(node: ScoredNode) -> tuple[float, int, float]:
        shared = min(node.words.stop, words.stop) - max(node.words.start, words.start)
        fit = max(0, shared) / (len(node.words) + len(words))
        clarity = min(1, node.strength / NEUTRAL_BAND)
        # Where they share nothing, `shared` is minus the gap.
        return fit * clarity, shared if clarity == 1 else -len(tree.words), node.strength

    on_side = (node for node in tree.phrases if node.sentiment * sign > 0)
    return max(on_side, key=merit, default=None)


def _strongest_in_clause(tree: ScoredTree, span: Span) -> ScoredNode | None:
    """For a model with no target head. A mention's own sentiment is no opinion of it."""
    words = tree.between(span.start_char, span.end_char)
    # Of a span over several clauses, such as "the food and the wine", the last part has the verb.
    clause = next((c for c in reversed(tree.clauses) if c.start < words.stop), None)
    if clause is None or clause.stop <= words.start:
        return None
    if tree.find(UNASSERTED, range(max(0, clause.start - 1), words.start)):
        return None
    # "Best Buy" is all name, but "a great screen" has an opinion inside.
    name = words if span.text.istitle() else words[-1:]
    # In "great food and rude staff", each has the opinion on its own side of the "and".
    joints = tree.find(_AND, clause)
    start = max((joint + 1 for joint in joints if joint < name.start), default=clause.start)
    stop = min((joint for joint in joints if joint >= name.stop), default=clause.stop)
    found = _strongest_beside(tree, name, range(start, stop))
    if (found := found or _strongest_beside(tree, name, clause)) is None:
        return None
    node = tree.with_negation(found, clause)
    while child := tree.carrier(node):
        if tree.has_content(set(node.words) - set(child.words) - set(words[-1:])):
            break
        node = child
    return node


def _strongest_beside(tree: ScoredTree, name: range, within: range) -> ScoredNode | None:
    sides = range(within.start, min(name.start, within.stop)), range(name.stop, within.stop)
    found = max(map(tree.verdict, filter(None, sides)), key=lambda n: n.strength, default=None)
    return found if found and polarity(found.sentiment) else None
