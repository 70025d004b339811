"""A sentence's stored tree with links between its nodes, and its clauses."""

import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
from spacy.tokens import Doc, Span

from ..results.doc_scores import DocScores
from ..results.record import Record
from ..sentiment_scale import centred, polarity
from ..text.characters import normalise
from ..text.closed_classes import AUXILIARIES, FUNCTION_WORDS
from ..text.words import read_token
from .cues import CLAUSE_BREAKS, NEGATORS, SUBJECT_STARTS


def _separates(word: str) -> bool:
    return word in CLAUSE_BREAKS or not word.strip(".!?\u2014\u2013")


def _is_content(word: str) -> bool:
    is_function_word = word in FUNCTION_WORDS or word in NEGATORS or word in ('"', "-", "/")
    return not (is_function_word or _separates(word))


@dataclass(eq=False, slots=True)
class ScoredNode:
    words: range
    sentiment: float
    #: None where a merge has since put one of the node's edges inside a token.
    tokens: tuple[int, int] | None
    parent: "ScoredNode | None" = None
    children: "list[ScoredNode]" = field(default_factory=list)

    @property
    def strength(self) -> float:
        return abs(self.sentiment)

    def holds(self, words: range) -> bool:
        return self.words.start <= words.start and words.stop <= self.words.stop

    def over(self, words: range) -> "ScoredNode":
        """The lowest node from here up that holds these words."""
        node = self
        while node.parent and not node.holds(words):
            node = node.parent
        return node

    def span(self, doc: Doc) -> Span | None:
        """A Span whose scores are stored: this node, or after a merge one above that agrees."""
        node = self
        while node.tokens is None and node.parent:
            node = node.parent
        agrees = node.sentiment * self.sentiment >= 0
        return Span(doc, *node.tokens) if node.tokens and agrees else None


class ScoredTree:
    """Words are the tree's leaves, in lower case. Ranges count them from the sentence's start."""

    def __init__(self, scores: DocScores, record: Record) -> None:
        assert record.origin.values is not None
        starts, ends = record.leaves
        text = scores.text
        self.words = [normalise(text[s:e]).lower() for s, e in zip(starts, ends, strict=True)]
        for index, start in enumerate(starts):  # a hyphen with a space before it is a dash
            if self.words[index] == "-" and (not index or ends[index - 1] < start):
                self.words[index] = "--"
        #: A leaf such as "didn't" or a merged "not good" has several.
        self._forms = [[word] if word.isalpha() else read_token(word) for word in self.words]
        self._starts, self._ends = starts, ends
        sentiments = centred(np.array(record.sentiments), record.origin.values).tolist()
        rows = [
            ScoredNode(self.between(*extent), sentiment, scores.tokens(*extent))
            for extent, sentiment in zip(record.bounds, sentiments, strict=True)
        ]
        for before, node in pairwise(rows[: record.n_nodes]):
            node.parent = before.over(node.words)
            node.parent.children.append(node)
        self.root = rows[0]
        self._nodes = rows[: record.n_nodes]
        self.leaves = [node for node in self._nodes if not node.children]
        self.idioms = [rows[find.row] for find in record.idioms if find.accepted]
        self._idiom_at = {index: idiom for idiom in self.idioms for index in idiom.words}
        #: Idioms that cross a parser's bracket. Their meaning is in no node above them.
        self._off_tree = [i for i in self.idioms if i.parent is None and i is not self.root]
        for idiom in self._off_tree:
            idiom.parent = self.over(idiom.words)

    def between(self, start_char: int, end_char: int) -> range:
        return range(bisect_right(self._ends, start_char), bisect_left(self._starts, end_char))

    def span(self, doc: Doc, words: range) -> Span:
        """The tokens that hold these words."""
        start_char, end_char = self._starts[words.start], self._ends[words.stop - 1]
        span = doc.char_span(start_char, end_char, alignment_mode="expand")
        assert span is not None
        return span

    def find(self, cues: frozenset[str], words: range) -> list[int]:
        """Where these cues are. A word of an idiom is no cue."""
        return [i for i in words if self.words[i] in cues and i not in self._idiom_at]

    def negators(self, words: range) -> list[int]:
        """Like `find`, but one may be inside a leaf of several words."""
        found = (index for index in words if not NEGATORS.isdisjoint(self._forms[index]))
        return [index for index in found if index not in self._idiom_at]

    def has_content(self, words: Iterable[int]) -> bool:
        """Is there more here than function words, negators and punctuation?"""
        return any(i in self._idiom_at or any(map(_is_content, self._forms[i])) for i in words)

    def _uncut(self, node: ScoredNode) -> ScoredNode:
        """The node, or else the idiom that it has only a part of."""
        for index in node.words[0], node.words[-1]:
            if (idiom := self._idiom_at.get(index)) and not node.holds(idiom.words):
                return idiom
        return node

    @cached_property
    def phrases(self) -> list[ScoredNode]:
        """The nodes and idioms that are Spans, have content or a negator, and cut no idiom."""
        whole = (node for node in self._nodes + self._off_tree if self._uncut(node) is node)
        return [
            n for n in whole if n.tokens and (self.has_content(n.words) or self.negators(n.words))
        ]

    def carrier(self, node: ScoredNode) -> ScoredNode | None:
        """The child that has a node's opinion, without losing a negation or cutting an idiom."""
        for child in sorted(node.children, key=lambda child: -child.strength):
            before = range(node.words.start, child.words.start)
            if (
                polarity(child.sentiment) == polarity(node.sentiment)
                and self.has_content(child.words)
                and not self.negators(before)
                and self._uncut(child) is child
            ):
                return child
        return None

    def over(self, words: range) -> ScoredNode:
        return self.leaves[words.start].over(words)

    def _within(self, words: range) -> list[ScoredNode]:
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
        return index not in self._idiom_at and _separates(self.words[index])

    def _are_one_clause(self, left: range, right: range) -> bool:
        """A bare "and" joins words, unless a subject or a second verb comes after it."""
        if self.words[left.stop : right.start] not in (["and"], ["&"]):
            return False
        has_two_verbs = self.find(AUXILIARIES, left) and self.find(AUXILIARIES, right)
        return not (has_two_verbs or self.words[right.start] in SUBJECT_STARTS)

    @cached_property
    def clauses(self) -> list[range]:
        """The runs of words between conjunctions and punctuation."""
        clauses: list[range] = []
        for is_break, group in groupby(self.root.words, self._is_break):
            if not is_break:
                indices = list(group)
                run = range(indices[0], indices[-1] + 1)
                if clauses and self._are_one_clause(clauses[-1], run):
                    run = range(clauses.pop().start, run.stop)
                clauses.append(run)
        return clauses

    def with_negation(self, node: ScoredNode, clause: range) -> ScoredNode:
        """The lowest node that has this one and any negation before it in its clause."""
        negators = self.negators(range(clause.start, node.words.start))
        return node.over(range(negators[0], node.words.stop)) if negators else node

    def verdict(self, clause: range) -> ScoredNode:
        """The node that speaks for a clause, which need not be a constituent."""
        nodes = [self._uncut(node) for node in self._within(clause)]
        nodes += [idiom for idiom in self._off_tree if idiom.words.start in clause]
        return self.with_negation(max(nodes, key=lambda node: node.strength), clause)


#: A record lives as long as its DocScores, which a change to the Doc's tokens replaces.
_TREES: "weakref.WeakKeyDictionary[Record, ScoredTree]" = weakref.WeakKeyDictionary()


def scored_trees(item: Doc | Span, prefix: str) -> list[ScoredTree] | None:
    """One for each sentence with words here. None if they have no sentiment values."""
    scores = DocScores.of(item.doc, prefix)
    if scores is None or (parts := scores.parts_of(item)) is None:
        return None
    if scores.first_record(parts).origin.values is None:
        return None
    records = [part.record for part in parts]
    for record in records:
        if record not in _TREES:
            _TREES[record] = ScoredTree(scores, record)
    return [_TREES[record] for record in records]
