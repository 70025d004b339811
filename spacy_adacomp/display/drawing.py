"""Where the parts of a tree go, in pixels.

A tree stands above its words. If that would be too wide, it lies on its side, with a word
on each line. The two are one layout, in coordinates `along` the words and `across` them.
"""

from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len

from .nodes import Node, SentenceTree
from .wording import one_line

_WIDEST_UPRIGHT = 980
_LONGEST_WORD = 24
_NODE_WIDTH, _NODE_HEIGHT = 42, 20
_MARGIN = 6


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2


class Spot(NamedTuple):
    """What one can point at: a node, or the line beside an idiom that is not on the tree."""

    node: Node
    box: Box
    reach: Box  # around its words
    parent: int | None  # an index into the spots


class Caption(NamedTuple):
    text: str
    x: int
    y: int


class Drawing:
    """A sentence's tree, laid out. Nodes never overlap, and edges never cross."""

    def __init__(self, sentence: SentenceTree) -> None:
        self.root = root = sentence.root
        texts = [one_line(word.span.text, _LONGEST_WORD) for word in root.words]
        widths = [max(_NODE_WIDTH + 8, _text_width(text) + 12) for text in texts]
        self.sideways = sum(widths) > _WIDEST_UPRIGHT
        pitches = [_NODE_HEIGHT + 6] * len(widths) if self.sideways else widths
        self._bounds = list(accumulate(pitches, initial=_MARGIN))
        self._starts = [word.span.start for word in root.words]
        self._points = self._place_nodes()

        # Across, the tree is followed by the words, and then by the idioms' names.
        thickness = _NODE_WIDTH if self.sideways else _NODE_HEIGHT
        self._words_start = self._points[root.words[0]][1] + thickness // 2 + 3
        self._words_end = self._words_start + (max(widths) + 4 if self.sideways else 26)
        self.words = [
            self._caption(text, self._points[word][0], self._words_start)
            for text, word in zip(texts, root.words, strict=True)
        ]
        self.idioms = [self._mark_idiom(idiom) for idiom in sentence.idioms]
        names = [_text_width(label.text) + 12 for _, label in self.idioms]
        extra = max(names, default=0) if self.sideways else 26 * bool(names)
        self.width, self.height = self._turn(self._bounds[-1] + _MARGIN, self._words_end + extra)

        #: Each path, and whether it belongs to the model's tree of the whole sentence.
        self.edges = [
            (self._edge(node, child), node is not root or root.is_constituent)
            for node in root.walk()
            for child in node.children
        ]
        self.nodes = self._node_spots()
        self.spots = self.nodes + [
            Spot(idiom, self._box(idiom, self._words_end, extra), self._reach(idiom), 0)
            for idiom in sentence.idioms
            if idiom not in self._points
        ]

    def _place_nodes(self) -> dict[Node, tuple[int, int]]:
        """Each node's centre, along and across."""
        nodes = list(self.root.walk())
        heights: dict[Node, int] = {}
        along: dict[Node, int] = {}
        for node in reversed(nodes):
            heights[node] = max((heights[child] + 1 for child in node.children), default=0)
            if not node.children:
                along[node] = sum(self._extent(node)) // 2
            elif self.sideways:  # in a gap of its own, so that levels may be close together
                along[node] = self._extent(node.children[len(node.children) // 2])[0]
            else:
                along[node] = (along[node.children[0]] + along[node.children[-1]]) // 2
        top = heights[self.root]
        if self.sideways:
            first, step = _MARGIN + _NODE_WIDTH // 2, max(8, min(36, 340 // (top or 1)))
            last = _NODE_WIDTH + 8  # the words' own nodes share rows with their neighbours'
        else:
            first, step, last = _MARGIN + _NODE_HEIGHT // 2, 28, 28
        leaves = first + (top - 1) * step + last if top else first
        return {
            node: (along[node], first + (top - heights[node]) * step if node.children else leaves)
            for node in nodes
        }

    def _node_spots(self) -> list[Spot]:
        spots: list[Spot] = []
        parents: dict[Node, int] = {}
        for node in self.root.walk():
            parents |= dict.fromkeys(node.children, len(spots))
            x, y = self._turn(*self._points[node])
            box = Box(x - _NODE_WIDTH // 2, y - _NODE_HEIGHT // 2, _NODE_WIDTH, _NODE_HEIGHT)
            spots.append(Spot(node, box, self._reach(node), parents.get(node)))
        return spots

    def _edge(self, parent: Node, child: Node) -> str:
        """An SVG path with one rounded corner."""
        (start, level), (end, child_level) = self._points[parent], self._points[child]
        bend = max(-8, min(8, end - start))
        points = [(start, level), (end - bend, level), (end, level), (end, level + abs(bend))]
        path = ["{} {}".format(*self._turn(*point)) for point in [*points, (end, child_level)]]
        return "M{}L{}Q{} {}L{}".format(*path)

    def _mark_idiom(self, idiom: Node) -> tuple[Box, Caption]:
        """The line beside its words, and its name."""
        start, end = self._extent(idiom)
        room = _LONGEST_WORD if self.sideways else max(5, (end - start) // 7)
        name = self._caption(one_line(idiom.idiom or "", room), (start + end) // 2, self._words_end)
        return self._box(idiom, self._words_end + 1, 2, inset=4), name

    def _reach(self, node: Node) -> Box:
        return self._box(node, self._words_start, self._words_end - self._words_start - 1)

    def _extent(self, node: Node) -> tuple[int, int]:
        first, last = (bisect_left(self._starts, i) for i in (node.span.start, node.span.end))
        return self._bounds[first], self._bounds[last]

    def _box(self, node: Node, across: int, thickness: int, inset: int = 0) -> Box:
        start, end = self._extent(node)
        corner, size = (start + inset, across), (end - start - 2 * inset, thickness)
        return Box(*self._turn(*corner), *self._turn(*size))

    def _caption(self, text: str, along: int, across: int) -> Caption:
        return Caption(text, *self._turn(along, across + (8 if self.sideways else 13)))

    def _turn(self, along: int, across: int) -> tuple[int, int]:
        return (across, along) if self.sideways else (along, across)


def _text_width(text: str) -> int:
    """At 15 pixels. The reader's font is unknown, so this errs on the wide side."""
    return sum(
        15 if char in "MW@%mw…—" else 11 if char.isupper() else 9 * cell_len(char) for char in text
    )
