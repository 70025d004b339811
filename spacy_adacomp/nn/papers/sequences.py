"""LSTMs that read spans of words in order, with no regard to the tree."""

import numpy as np
import torch
from torch import Tensor, nn

from ...trees.forest import Ints
from ..batch import Batch, Source
from ..cells import Cell
from ..encoders import Encoder
from ..tensors import take
from .vector_cells import Vector


class SpanLSTM(nn.Module):
    """The last hidden state of an LSTM that reads a span, and nothing outside it.

        [u; i; o; f] = W x_t + U h_{t-1} + b
        c_t = tanh(u) * sigmoid(i) + c_{t-1} * sigmoid(f)
        h_t = sigmoid(o) * tanh(c_t)

    Spans with one start share a run, all runs share W x_t, and nothing is padded.
    """

    def __init__(self, *, input_width: int, hidden_width: int) -> None:
        super().__init__()
        self.inputs = nn.Linear(input_width, 4 * hidden_width)
        self.recurrent = nn.Linear(hidden_width, 4 * hidden_width, bias=False)

    def forward(self, words: Tensor, starts: Ints, ends: Ints) -> Tensor:
        """(spans, hidden_width)"""
        reach = np.zeros(len(words), dtype=np.int64)
        np.maximum.at(reach, starts, ends - starts)
        firsts = np.argsort(-reach, kind="stable")  # the longest run first
        running = np.arange(reach.max())[:, None] < reach[firsts]  # (steps, runs)
        steps, runs = np.nonzero(running)
        sizes = running.sum(axis=1)

        states: list[Tensor] = []
        for gates in take(self.inputs(words), firsts[runs] + steps).split(sizes.tolist()):
            if states:
                gates = gates + self.recurrent(states[-1][: len(gates)])
            update, i, o, f = gates.chunk(4, dim=1)
            written = update.tanh() * i.sigmoid()
            c: Tensor = written + c[: len(gates)] * f.sigmoid() if states else written  # noqa: F821
            states.append(o.sigmoid() * c.tanh())
        rows = (sizes.cumsum() - sizes)[ends - starts - 1] + np.argsort(firsts)[starts]
        return take(torch.cat(states), rows)


class SequenceLSTM(Cell[Vector]):
    """LSTM and BiLSTM in Liu et al. (2017). In place of a cell, it reads each node's words.

    Args:
        hidden_width: Of each direction. The last states of the two stand side by side.
    """

    composes = False

    def __init__(self, *, input_width: int, hidden_width: int, bidirectional: bool) -> None:
        super().__init__(input_width=input_width, hidden_width=hidden_width * (1 + bidirectional))
        widths = {"input_width": input_width, "hidden_width": hidden_width}
        self.rightward = SpanLSTM(**widths)
        self.leftward = SpanLSTM(**widths) if bidirectional else None

    def read_spans(self, words: Tensor, spans: Ints) -> Vector:
        if not len(spans):
            return Vector(words.new_zeros(0, self.hidden_width))
        starts, ends = spans.T
        halves = [self.rightward(words, starts, ends)]
        if self.leftward is not None:
            n = len(words)
            halves.append(self.leftward(words.flip(0), n - ends, n - starts))
        return Vector(torch.cat(halves, dim=1))


class LSTMEncoder(Encoder):
    """Liu et al. (2017), equation 9: a word's vector is the state of an LSTM that reached it."""

    def __init__(self, *, embedding: Encoder, hidden_width: int) -> None:
        super().__init__(width=hidden_width)
        if not embedding.width:
            raise ValueError(
                f"LSTMEncoder needs an embedding of a set width, not a {type(embedding).__name__}."
            )
        self.embedding = embedding
        self.lstm = SpanLSTM(input_width=embedding.width, hidden_width=hidden_width)

    def start(self, source: Source) -> None:
        self.embedding.start(source)

    def forward(self, batch: Batch) -> Tensor:
        ends = np.arange(len(batch.words)) + 1
        return self.lstm(self.embedding(batch), batch.offsets[batch.sentence_of], ends)
