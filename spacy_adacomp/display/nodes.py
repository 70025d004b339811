"""The trees of a Doc or Span as the pictures show them. Scores come from the extensions."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..idioms.kinds import IDIOM, kind_in_words
from ..reasons.opinions import opinion
from ..results import aspects, expressions, phrases, scores
from ..results.doc_scores import DocScores
from .scale import Scale, Shade, diverging


@dataclass(eq=False)
class Node:
    """A word, a phrase or an idiom. Its scores are read when they are first asked for."""

    span: Span
    prefix: str
    scale: Scale
    children: list["Node"] = field(default_factory=list)
    idiom: str | None = None  # its dictionary form

    def walk(self) -> Iterator["Node"]:
        """Parents first, from left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)

    def holds(self, other: "Node") -> bool:
        return self.span.start <= other.span.start and other.span.end <= self.span.end

    @cached_property
    def words(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]

    @cached_property
    def probs(self) -> dict[str, float]:
        return scores.sentiment_probs(self.span, self.prefix) or {}

    @cached_property
    def label(self) -> str:
        return scores.sentiment_label(self.span, self.prefix) or ""

    @cached_property
    def sentiment(self) -> float | None:
        return scores.sentiment(self.span, self.prefix)

    @property
    def shade(self) -> Shade:
        return self.scale.shade(self.label, self.sentiment)

    @property
    def mark(self) -> str:
        return self.scale.mark(self.label, self.sentiment)

    @cached_property
    def compositionality(self) -> float | None:
        return scores.compositionality(self.span, self.prefix)

    @cached_property
    def idiomaticity(self) -> float | None:
        return scores.idiomaticity(self.span, self.prefix)

    @cached_property
    def mixture(self) -> tuple[float, ...] | None:
        return scores.composition_weights(self.span, self.prefix)

    @cached_property
    def category(self) -> str | None:
        return phrases.phrase_label(self.span, self.prefix)

    @cached_property
    def is_constituent(self) -> bool:
        return bool(phrases.is_phrase(self.span, self.prefix))


class Aspect(NamedTuple):
    span: Span
    sentiment: float | None  # towards it
    opinion: Span | None

    @property
    def shade(self) -> Shade:
        return diverging(self.sentiment or 0)


class ShownExpression(NamedTuple):
    span: Span
    meaning: str | None

    @property
    def kind(self) -> str:
        return kind_in_words(self.span.label_)


@dataclass
class SentenceTree:
    """A sentence, or the part of one that a Span holds. An idiom need not be on its tree."""

    root: Node
    idioms: list[Node]
    expressions: list[ShownExpression]  # the idioms too
    aspects: list[Aspect]


@dataclass
class Passage:
    """A Doc or Span. The node for the whole of it has no children."""

    whole: Node
    sentences: list[SentenceTree]

    @property
    def expressions(self) -> list[ShownExpression]:
        return [each for sentence in self.sentences for each in sentence.expressions]

    @property
    def aspects(self) -> list[Aspect]:
        return [aspect for sentence in self.sentences for aspect in sentence.aspects]


def read_passage(item: Doc | Span, prefix: str) -> Passage:
    doc = item.doc
    stored = DocScores.require(doc, prefix)
    if (parts := stored.parts_of(item)) is None:
        raise ValueError(
            "Some of these words have no adacomp scores, as after joining Docs of which only "
            "some had them. Run the component on the whole Doc."
        )
    origin = stored.first_record(parts).origin
    scale = Scale(origin.labels, origin.values)

    all_aspects = aspects.aspects(doc, prefix) or []
    all_expressions = expressions.expressions(doc, prefix) or []
    sentences: list[SentenceTree] = []
    for record, start_char, end_char in parts:
        root = Node(stored.cover(doc, start_char, end_char), prefix, scale)
        words = [stored.cover(doc, *leaf) for leaf in zip(*record.leaves, strict=True)]
        spans = [*(phrases.phrase_nodes(root.span, prefix) or ()), *words]
        nodes = _nest(root, {(span.start, span.end) for span in spans})
        listed = _within(root.span, all_expressions)
        idioms = []
        for span in (span for span in listed if span.label_ == IDIOM):
            idiom = nodes.get((span.start, span.end)) or Node(span, prefix, scale)
            idiom.idiom = span.id_
            idioms.append(idiom)
        meanings = [ShownExpression(span, expressions.meaning(span, prefix)) for span in listed]
        opinions = [
            Aspect(span, aspects.target_sentiment(span, prefix), opinion(span, prefix))
            for span in _within(root.span, all_aspects)
        ]
        sentences.append(SentenceTree(root, idioms, meanings, opinions))
    return Passage(Node(item[:], prefix, scale), sentences)


def _within(outer: Span, spans: list[Span]) -> list[Span]:
    """Of spans that are sorted by their starts."""
    first, last = (bisect_left(spans, i, key=lambda s: s.start) for i in (outer.start, outer.end))
    return [span for span in spans[first:last] if span.end <= outer.end]


def _nest(root: Node, extents: set[tuple[int, int]]) -> dict[tuple[int, int], Node]:
    """Hang each range of tokens that lies within `root` from the smallest that holds it."""
    nodes = {(root.span.start, root.span.end): root}
    path = [root]
    for start, end in sorted(extents - nodes.keys(), key=lambda extent: (extent[0], -extent[1])):
        node = Node(root.span.doc[start:end], root.prefix, root.scale)
        if root.holds(node):
            while not path[-1].holds(node):
                path.pop()
            path[-1].children.append(node)
            path.append(node)
            nodes[start, end] = node
    return nodes
