"""Cutting running text into the phrases to shade.

Shading each word would paint "not bad" as two negative words. Shading each sentence would
hide its "but". So a tree is opened from the top, down to phrases that are short, that are
idioms, or that overrule one of their parts.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..sentiment_scale import NEUTRAL_BAND, polarity
from .nodes import Node, Passage, SentenceTree

_SHORT = 4
#: A part that leans this far has an opinion of its own.
_STRONG = 0.3


class Run(NamedTuple):
    """Some text. A `phrase` is shaded, and any run may be inside an idiom."""

    parts: list[tuple[str, Node | None]]  # texts, each with the idiom that it lies in
    phrase: Node | None

    @property
    def idioms(self) -> list[Node]:
        return [idiom for _, idiom in self.parts if idiom is not None]

    @property
    def sign(self) -> int:
        """-1 or 1; or 0 if it is neutral, or the labels have no values."""
        return 0 if self.phrase is None else polarity(_lean(self.phrase))


def cut_runs(passage: Passage) -> Iterator[Run]:
    """Runs that together are exactly the passage's text."""
    text, origin = passage.whole.span.text, passage.whole.span.start_char

    def cut(start: int, end: int, phrase: Node | None, idioms: list[Node]) -> Run:
        edges = {edge for idiom in idioms for edge in _chars(idiom) if start < edge < end}
        parts = []
        for left, right in pairwise([start, *sorted(edges), end]):
            around = (i for i in idioms if i.span.start_char <= left < i.span.end_char)
            parts.append((text[left - origin : right - origin], next(around, None)))
        return Run(parts, phrase)

    done = origin
    for sentence in passage.sentences:
        for phrase in _shaded_phrases(sentence):
            start, end = _chars(phrase)
            if done < start:
                yield cut(done, start, None, [])
            if done <= start:  # a token merged across sentences is in both
                yield cut(start, end, phrase, sentence.idioms)
                done = end
    if done < origin + len(text):
        yield cut(done, origin + len(text), None, [])


def _chars(node: Node) -> tuple[int, int]:
    return node.span.start_char, node.span.end_char


def _shaded_phrases(sentence: SentenceTree) -> Iterator[Node]:
    stack = [sentence.root]
    while stack:
        node = stack.pop()
        idioms = [idiom for idiom in sentence.idioms if node.holds(idiom)]
        splits_idiom = any(not any(c.holds(idiom) for c in node.children) for idiom in idioms)
        if node.children and not splits_idiom and not _stays_whole(node):
            stack += reversed(node.children)
        elif idioms or node.sentiment is None or polarity(_lean(node)):
            yield node


def _lean(node: Node) -> float:
    return 0.0 if node.sentiment is None else node.scale.lean(node.sentiment)


def _stays_whole(node: Node) -> bool:
    if node.sentiment is None:
        # Shade the longest phrases whose parts of several words agree with them.
        return all(part.label == node.label for part in node.children if len(part.words) > 2)
    lean = _lean(node)
    leans = [_lean(child) for child in node.children]
    if len(node.words) <= _SHORT and polarity(lean):
        return True
    for index, part in enumerate(leans):
        if abs(part) < _STRONG:
            continue
        direction = 1 if part > 0 else -1
        # A negator comes first. It may turn its phrase round, or only cancel it.
        overruled = lean * direction <= (NEUTRAL_BAND if index else -NEUTRAL_BAND)
        outweighed = any(
            other * direction <= -_STRONG and len(child.words) > 2
            for child, other in zip(node.children, leans, strict=True)
        )
        if overruled and not outweighed and (index or leans[-1] * direction > -_STRONG):
            return True
    return False
