"""A sentence's stored tree with links between its nodes, and its clauses."""

import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

from spacy.tokens import Doc, Span

from ..text.closed_classes import FUNCTION_WORDS
from ..text.cues import CLAUSE_BREAKS, JOINERS, NEGATORS
from ..text.words import normalise
from .record import Record
from .scores import select
from .view import View

#: A sentiment nearer to zero than this is no opinion.
WEAK = 0.2


def polarity(sentiment: float) -> int:
    return (sentiment >= WEAK) - (sentiment <= -WEAK)


def _is_content(word: str) -> bool:
    is_punctuation = word in JOINERS or word in CLAUSE_BREAKS or not word.strip(".!?\"'-/")
    return not (is_punctuation or word in FUNCTION_WORDS or word in NEGATORS)


@dataclass(eq=False)
class Node:
    words: range
    sentiment: float
    #: None where a merge has since put one of the node's edges inside a token.
    tokens: tuple[int, int] | None
    parent: "Node | None" = None
    children: "list[Node]" = field(default_factory=list)

    @property
    def strength(self) -> float:
        return abs(self.sentiment)

    def holds(self, words: range) -> bool:
        return self.words.start <= words.start and words.stop <= self.words.stop

    def over(self, words: range) -> "Node":
        """The lowest node from here up that holds these words."""
        node = self
        while node.parent and not node.holds(words):
            node = node.parent
        return node

    def span(self, doc: Doc) -> Span | None:
        """This node or the next one up that is whole tokens, so that its scores are stored."""
        node: Node | None = self
        while node and node.tokens is None:
            node = node.parent
        return Span(doc, *node.tokens) if node and node.tokens else None


class ScoredTree:
    """Words are the tree's leaves, in lower case. Ranges count them from the sentence's start."""

    def __init__(self, view: View, record: Record) -> None:
        assert record.sentiments is not None
        starts, ends = record.leaves
        text = view.layout.text
        self.words = [normalise(text[s:e]).lower() for s, e in zip(starts, ends, strict=True)]
        for index, start in enumerate(starts):  # a hyphen with a space before it is a dash
            if self.words[index] == "-" and (not index or ends[index - 1] < start):
                self.words[index] = "--"
        self._starts, self._ends = starts, ends
        rows = [
            Node(self.between(*extent), sentiment, view.tokens(*extent))
            for extent, sentiment in zip(record.bounds, record.sentiments, strict=True)
        ]
        for before, node in pairwise(rows[: record.n_nodes]):
            node.parent = before.over(node.words)
            node.parent.children.append(node)
        self.root = rows[0]
        self.leaves = [node for node in rows[: record.n_nodes] if not node.children]
        #: Under another parser's brackets, an idiom may be off the tree.
        self.idioms = [rows[find.row] for find in record.finds if find.accepted]
        self._in_idiom = {index for idiom in self.idioms for index in idiom.words}

    def between(self, start_char: int, end_char: int) -> range:
        return range(bisect_right(self._ends, start_char), bisect_left(self._starts, end_char))

    def span(self, doc: Doc, words: range) -> Span:
        """The tokens that hold these words."""
        start_char, end_char = self._starts[words.start], self._ends[words.stop - 1]
        return doc.char_span(start_char, end_char, alignment_mode="expand")

    def has(self, cues: frozenset[str], words: range) -> list[int]:
        """Where these cues are. A word of an idiom is no cue."""
        return [i for i in words if self.words[i] in cues and i not in self._in_idiom]

    def has_content(self, words: Iterable[int]) -> bool:
        """Is there more here than function words, negators and punctuation?"""
        return any(i in self._in_idiom or _is_content(self.words[i]) for i in words)

    def carrier(self, node: Node) -> Node | None:
        """The child that has a node's opinion, without losing a negation or cutting an idiom."""
        for child in sorted(node.children, key=lambda child: -child.strength):
            before = range(node.words.start, child.words.start)
            edges = {child.words.start, child.words.stop} - {node.words.start, node.words.stop}
            if (
                polarity(child.sentiment) == polarity(node.sentiment)
                and self.has_content(child.words)
                and not self.has(NEGATORS, before)
                and not any(edge in idiom.words[1:] for idiom in self.idioms for edge in edges)
            ):
                return child
        return None

    def over(self, words: range) -> Node:
        return self.leaves[words.start].over(words)

    def within(self, words: range) -> list[Node]:
        """The largest nodes that these words are made of, in order."""
        nodes, at = [], words.start
        while at < words.stop:
            node = self.leaves[at]
            while (up := node.parent) and up.words.start == at and up.words.stop <= words.stop:
                node = up
            nodes.append(node)
            at = node.words.stop
        return nodes

    def _is_break(self, index: int) -> bool:
        word = self.words[index]
        if index in self._in_idiom:
            return False
        return word in CLAUSE_BREAKS or word in JOINERS or not word.strip(".!?\u2014\u2013")

    @cached_property
    def clauses(self) -> list[range]:
        """The runs of words between conjunctions and punctuation."""
        runs = groupby(range(len(self.words)), self._is_break)
        kept = (list(run) for is_break, run in runs if not is_break)
        return [range(run[0], run[-1] + 1) for run in kept]

    def with_negation(self, node: Node, clause: range) -> Node:
        """The lowest node that has this one and any negation before it in its clause."""
        negators = self.has(NEGATORS, range(clause.start, node.words.start))
        return node.over(range(negators[0], node.words.stop)) if negators else node

    def verdict(self, clause: range) -> Node:
        """The node that speaks for a clause, which need not be a constituent."""
        strongest = max(self.within(clause), key=lambda node: node.strength)
        return self.with_negation(strongest, clause)


#: A record lives as long as its view, which a change to the Doc's tokens replaces.
_TREES: "weakref.WeakKeyDictionary[Record, ScoredTree]" = weakref.WeakKeyDictionary()


def scored_trees(item: Doc | Span, prefix: str) -> list[ScoredTree] | None:
    """One for each sentence with words here. None if they have no sentiment values."""
    if (selection := select(item, prefix)) is None or selection.fields["values"] is None:
        return None
    records = [piece.record for piece in selection.pieces]
    for record in records:
        if record not in _TREES:
            _TREES[record] = ScoredTree(selection.view, record)
    return [_TREES[record] for record in records]
