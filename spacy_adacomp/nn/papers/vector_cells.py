"""Cells whose leaves are the word vectors themselves, with no gates."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..cells import Cell
from ..compositions import TAGS, Affine, Composition, add_mean


class Vector(NamedTuple):
    h: Tensor


class TaggedVector(NamedTuple):
    h: Tensor
    first: Tensor  # (nodes, tags) the first word's part of speech, one-hot
    last: Tensor


class MatrixVector(NamedTuple):
    h: Tensor
    matrix: Tensor  # (nodes, width, width)


class Mean(NamedTuple):
    h: Tensor
    length: Tensor  # (nodes, 1) in words


class Sum(NamedTuple):
    h: Tensor
    total: Tensor


class RNN(Cell[Any]):
    """Dong et al. (2014), equation 1: v = tanh(g(v_l, v_r)), with `update` as g.

    If g reads tags, each word's input is its vector and then its tag.
    """

    def __init__(self, *, update: Composition) -> None:
        input_width = update.width + update.reads_tags * len(TAGS)
        super().__init__(input_width=input_width, hidden_width=update.width)
        self.update = update

    def finish_start(self) -> None:
        self.update.lean_to_mean()

    def leaf(self, inputs: Tensor) -> Vector | TaggedVector:
        if not self.update.reads_tags:
            return Vector(inputs)
        h, tags = inputs.split([self.hidden_width, len(TAGS)], dim=1)
        return TaggedVector(h, tags, tags)

    def forward(self, left: Any, right: Any) -> Vector | TaggedVector:
        h = self.update(_side_by_side(left, right)).tanh()
        return TaggedVector(h, left.first, right.last) if self.update.reads_tags else Vector(h)

    def mixture(self, left: Any, right: Any) -> Tensor | None:
        return self.update.mixture(_side_by_side(left, right))


def _side_by_side(left: Any, right: Any) -> Tensor:
    return torch.cat([left.h, right.h, *left[1:], *right[1:]], dim=1)


class MatrixVectorRNN(Cell[MatrixVector]):
    """MV-RNN, as Dong et al. (2014) describe it. Each child's matrix acts on the other.

        v = tanh(W [M_r v_l; M_l v_r] + b)
        M = W_M [M_l; M_r]

    A word's input is its vector and then its matrix less the identity, row by row.
    """

    def __init__(self, *, width: int) -> None:
        super().__init__(input_width=width + width**2, hidden_width=width)
        self.vectors = Affine(width=width)
        self.matrices = nn.Linear(2 * width, width, bias=False)

    def finish_start(self) -> None:
        self.vectors.lean_to_mean()
        add_mean(self.matrices.weight)

    def leaf(self, inputs: Tensor) -> MatrixVector:
        width = self.hidden_width
        h, change = inputs.split([width, width**2], dim=1)
        identity = torch.eye(width, device=inputs.device)
        return MatrixVector(h, identity + change.unflatten(1, (width, width)))

    def forward(self, left: MatrixVector, right: MatrixVector) -> MatrixVector:
        acted = [
            (other.matrix * child.h.unsqueeze(1)).sum(dim=2)
            for child, other in ((left, right), (right, left))
        ]
        matrix = self.matrices.weight @ torch.cat([left.matrix, right.matrix], dim=1)
        return MatrixVector(self.vectors(torch.cat(acted, dim=1)).tanh(), matrix)


class Average(Cell[Mean]):
    """VecAvg in Dong et al. (2014): v = (v_l + v_r) / 2.

    Args:
        by_words: Weigh each child by its length, so that v is the mean of its words.
    """

    def __init__(self, *, width: int, by_words: bool = False) -> None:
        super().__init__(input_width=width, hidden_width=width)
        self.by_words = by_words

    def leaf(self, inputs: Tensor) -> Mean:
        return Mean(inputs, torch.ones_like(inputs[:, :1]))

    def forward(self, left: Mean, right: Mean) -> Mean:
        length = left.length + right.length
        share = right.length / length if self.by_words else 0.5
        return Mean(left.h + share * (right.h - left.h), length)


class BagOfWords(Cell[Sum]):
    """NBOW in Liu et al. (2017): h = tanh(the sum of the word vectors), whatever the tree."""

    def __init__(self, *, width: int) -> None:
        super().__init__(input_width=width, hidden_width=width)

    def leaf(self, inputs: Tensor) -> Sum:
        return Sum(inputs.tanh(), inputs)

    def forward(self, left: Sum, right: Sum) -> Sum:
        return self.leaf(left.total + right.total)
