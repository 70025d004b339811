"""A second sweep, from the root down, which tells each node what is said about it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import hardtanh, pad

from ..trees.forest import Forest, Ints
from .batch import Batch
from .compositions import Pool
from .tensors import send, take


class TreeDescent(nn.Module):
    """A child's state d comes from its parent's, and from the upward states h of both children.

        x = [d_parent; f(W_side [h_left; h_right])]
        d = g * d_parent + (1 - g) * f(Pool(x)),  with g = sigmoid(U x)

    The pool is that of Dong et al. (2014), and f is a hard tanh. A word's result is read from
    its leaf's state and its own vector.
    """

    def __init__(self, *, word_width: int, node_width: int, width: int, pool_size: int) -> None:
        super().__init__()
        self.root = nn.Linear(node_width, width)
        self.sides = nn.Linear(2 * node_width, 2 * width)
        self.pool = Pool(width=width, size=pool_size, beta=2.0)
        self.gate = nn.Linear(2 * width, width)
        self.result = nn.Sequential(
            nn.Linear(width + word_width, width),
            nn.ReLU(),
            nn.Dropout(0.0),
            nn.Linear(width, width),
            nn.LayerNorm(width),
        )

    def forward(self, batch: Batch, forest: Forest, words: Tensor, hidden: Tensor) -> Tensor:
        """(words, width)"""
        at_leaves = self.descend(forest, forest.roots[batch.is_sentence], hidden, len(words))
        return self.result(torch.cat([at_leaves, words], dim=1))

    def descend(self, forest: Forest, roots: Ints, hidden: Tensor, n_words: int) -> Tensor:
        """(words, width) the state of each word's leaf under one of the roots, or zeros."""
        nodes, parents = by_depth(forest, roots)
        sizes = [len(level) for level in nodes[1:]]
        order = np.concatenate(nodes)
        pairs = take(hidden, order[len(nodes[0]) :].reshape(-1, 2)).flatten(1)
        inputs = hardtanh(self.sides(pairs)).view(-1, self.pool.width)
        states = [hardtanh(self.root(take(hidden, nodes[0])))]
        rows = send(np.concatenate(parents), hidden.device).split([0, *sizes])
        for level_rows, level_inputs in zip(rows[1:], inputs.split(sizes), strict=False):
            above = states[-1].index_select(0, level_rows)
            both = torch.cat([above, level_inputs], dim=1)
            states.append(
                hardtanh(self.pool(both)).to(above).lerp(above, self.gate(both).sigmoid())
            )

        leaves = np.flatnonzero(order < forest.n_leaves)
        places = np.zeros(n_words, np.int64)  # 0 is for a word with no tree
        places[forest.starts[order[leaves]]] = leaves + 1
        return take(pad(torch.cat(states), (0, 0, 1, 0)), places)


def by_depth(forest: Forest, roots: Ints) -> tuple[list[Ints], list[Ints]]:
    """The nodes at each depth, siblings side by side; and each one's parent in the depth above."""
    nodes, parents = [roots], [roots[:0]]
    while len(phrases := np.flatnonzero(nodes[-1] >= forest.n_leaves)):
        parents.append(np.repeat(phrases, 2))
        nodes.append(forest.children[nodes[-1][phrases] - forest.n_leaves].ravel())
    return nodes, parents
