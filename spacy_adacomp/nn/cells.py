"""Cells: how a leaf's state starts, and how two children make a parent."""

from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from ..trees.forest import Ints
from .compositions import Composition

State = TypeVar("State", bound=tuple)


class Cell(nn.Module, Generic[State]):
    """The base class of composition cells.

    A state is a named tuple of tensors with one row for each node. Its field `h`, of
    shape (nodes, hidden_width), is what the heads read. The engine calls a cell with
    all the nodes of one height in a batch, so a row must depend on no other row.
    """

    #: Whether parents are made from children. If not, `read_spans` gives each node's state.
    composes = True

    def __init__(self, *, input_width: int, hidden_width: int) -> None:
        super().__init__()
        self.input_width = input_width
        self.hidden_width = hidden_width

    def leaf(self, inputs: Tensor) -> State:
        """The states of words, from the encoder's (nodes, input_width) output."""
        raise NotImplementedError(f"{type(self).__name__} must define leaf(inputs).")

    def forward(self, left: State, right: State) -> State:
        """The states of the parents of these children."""
        raise NotImplementedError(f"{type(self).__name__} must define forward(left, right).")

    def mixture(self, left: State, right: State) -> Tensor | None:
        """(nodes, functions): how a pool mixes for these children. None without a pool."""
        return None

    def read_spans(self, words: Tensor, spans: Ints) -> State:
        """The states of some (spans, 2) of the words, from a cell that does not compose."""
        raise NotImplementedError(f"{type(self).__name__} must define read_spans(words, spans).")

    @property
    def shares_leaves(self) -> bool:
        """Whether equal inputs may share one leaf. Not if `leaf` could use dropout."""
        return False

    def finish_start(self) -> None:
        """Adjust the weights that were just drawn for training."""


class LSTMState(NamedTuple):
    h: Tensor
    c: Tensor


class TreeLSTM(Cell[LSTMState]):
    """The binary TreeLSTM: Liu et al. (2017), equations 1 to 3.

        c = tanh(update(h_l, h_r)) * i + c_l * f_l + c_r * f_r
        h = o * tanh(c)

    When `update` is a pool, its functions share the four gates.
    """

    def __init__(self, *, input_width: int, hidden_width: int, update: Composition) -> None:
        super().__init__(input_width=input_width, hidden_width=hidden_width)
        if update.width != hidden_width:
            raise ValueError(
                f"The cell has hidden_width={hidden_width}, but its update has {update.width}."
            )
        if update.reads_tags:
            raise ValueError("A pool with `tags` needs the RNN cell, but got a TreeLSTM.")
        self.word = nn.Linear(input_width, 3 * hidden_width)
        self.gates = nn.Linear(2 * hidden_width, 4 * hidden_width)
        self.update = update

    @property
    def shares_leaves(self) -> bool:
        return type(self).leaf is TreeLSTM.leaf

    def leaf(self, inputs: Tensor) -> LSTMState:
        update, i, o = self.word(inputs).chunk(3, dim=1)
        c = update.tanh() * i.sigmoid()
        return LSTMState(h=o.sigmoid() * c.tanh(), c=c)

    def forward(self, left: LSTMState, right: LSTMState) -> LSTMState:
        children = torch.cat([left.h, right.h], dim=1)
        i, o, f_left, f_right = self.gates(children).sigmoid().chunk(4, dim=1)
        c = self.update(children).tanh() * i + left.c * f_left + right.c * f_right
        return LSTMState(h=o * c.tanh(), c=c)

    def mixture(self, left: LSTMState, right: LSTMState) -> Tensor | None:
        return self.update.mixture(torch.cat([left.h, right.h], dim=1))
