"""A batch of binary trees, numbered so that each height is one slice."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

#: Given the starts and ends of some spans, where each one's right child starts.
Splitter = Callable[[Ints, Ints], Ints]


@dataclass(frozen=True)
class Forest:
    """Binary trees over spans of one sequence of words. The trees may overlap.

    Nodes are numbered by height: every leaf, then every parent of two leaves, and
    so on. A node's children therefore always lie in earlier levels.
    """

    starts: Ints  # (nodes,) first word
    ends: Ints  # (nodes,) one past the last word
    trees: Ints  # (nodes,) the tree that the node belongs to
    children: Ints  # (phrases, 2) left and right child of each node above the leaves
    roots: Ints  # (trees,)
    level_sizes: list[int]  # nodes at each height, leaves first

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def n_leaves(self) -> int:
        return self.level_sizes[0]

    @classmethod
    def grow(cls, spans: Ints, split: Splitter) -> "Forest":
        """Grow one tree under each `(start, end)`, with one `split` call per depth."""
        starts, ends, trees = [spans[:, 0]], [spans[:, 1]], [np.arange(len(spans))]
        if (ends[0] <= starts[0]).any():
            raise ValueError("Every tree needs at least one word, but got an empty span.")
        parents: list[Ints] = []  # for each depth, which of its nodes have children
        while len(wide := np.flatnonzero(ends[-1] - starts[-1] > 1)):
            start, end = starts[-1][wide], ends[-1][wide]
            middle = split(start, end)
            parents.append(wide)
            starts.append(np.concatenate([start, middle]))
            ends.append(np.concatenate([middle, end]))
            trees.append(np.concatenate([trees[-1][wide]] * 2))

        offsets = np.cumsum([0, *map(len, starts)])
        heights = np.zeros(offsets[-1], dtype=np.int64)
        children = np.zeros((offsets[-1], 2), dtype=np.int64)
        for depth in reversed(range(len(parents))):
            nodes = offsets[depth] + parents[depth]
            below = np.arange(offsets[depth + 1], offsets[depth + 2]).reshape(2, -1)
            children[nodes] = below.T
            heights[nodes] = np.maximum(heights[below[0]], heights[below[1]]) + 1

        start, end, tree = map(np.concatenate, (starts, ends, trees))
        return cls.by_height(start, end, tree, children, np.arange(len(spans)), heights)

    @classmethod
    def by_height(
        cls, starts: Ints, ends: Ints, trees: Ints, children: Ints, roots: Ints, heights: Ints
    ) -> "Forest":
        """Renumber nodes that come in any order. Here `children` has a row for a leaf too."""
        order = heights.argsort(kind="stable")
        number = np.empty_like(order)
        number[order] = np.arange(len(order))
        level_sizes = np.bincount(heights, minlength=1).tolist()
        children = number[children[order[level_sizes[0] :]]]
        return cls(starts[order], ends[order], trees[order], children, number[roots], level_sizes)

    @cached_property
    def spans(self) -> Ints:
        """(nodes, 2)"""
        return np.array([self.starts, self.ends]).T.copy()

    @cached_property
    def preorder(self) -> Ints:
        """The nodes tree by tree, parents first and from left to right."""
        return np.lexsort((-self.ends, self.starts, self.trees))

    def find(self, spans: Ints) -> Ints:
        """For each node, the row of `spans` with the same extent, or -1."""
        return find_spans(self.spans, spans)


def find_spans(wanted: Ints, spans: Ints) -> Ints:
    """For each row of `wanted`, the first row of `spans` that equals it, or -1."""
    if not len(spans):
        return np.full(len(wanted), -1)
    keys, queries = (array[:, 0] << 32 | array[:, 1] for array in (spans, wanted))
    order = keys.argsort(kind="stable")
    rows = order.take(keys[order].searchsorted(queries), mode="clip")
    return np.where(keys[rows] == queries, rows, -1)


def distinct_spans(spans: Ints) -> Ints:
    """One of each row of (spans, 2), in order of their starts."""
    keys = np.sort(spans[:, 0] << 32 | spans[:, 1])
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


def as_rows(rows: Iterable[Iterable[int]], width: int = 2) -> Ints:
    """A list of integer tuples as an array, which has the right shape when empty too."""
    return np.fromiter(chain.from_iterable(rows), dtype=np.int64).reshape(-1, width)
