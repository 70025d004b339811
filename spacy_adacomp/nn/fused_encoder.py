"""A stack of bidirectional LSTMs, written for inference on a CPU. `encoders.py` has it plainly.

Nothing is padded, both directions share each step's element-wise work, and the first layer's
input product is found once for each distinct word. PyTorch's own kernel can do none of these,
and it compiles and keeps a kernel for each shape of batch.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.forest import Ints
from .batch import Batch
from .tensors import take


def run_lstms(
    layers: Iterable[tuple[nn.Module, nn.Module]], batch: Batch, vectors: Tensor, rows: Ints
) -> Tensor:
    """(words, 2 * hidden_width) from the last layer.

    Args:
        layers: Each is a rightward and a leftward `nn.LSTM`.
        vectors: (rows, input_width)
        rows: (words,) each word's row of `vectors`.
    """
    order, sizes = _schedule(batch)
    # Where each word's rightward state will be, and its leftward one.
    places = np.empty((len(rows), 2), dtype=np.int64)
    directions = np.repeat(np.tile([0, 1], len(sizes)), np.repeat(sizes, 2))
    places[order, directions] = np.arange(len(order))
    for pair in layers:
        states = _run_layer(pair, vectors, rows[order] + directions * len(vectors), sizes)
        vectors, rows = take(states, places).flatten(1), np.arange(len(rows))
    return vectors


def _schedule(batch: Batch) -> tuple[Ints, list[int]]:
    """The words by step, direction and sentence, the longest first; and each step's sentences."""
    by_length = np.argsort(-batch.lengths, kind="stable")
    lengths, offsets = batch.lengths[by_length], batch.offsets[by_length]
    steps = np.arange(lengths[0])[:, None]
    words = np.stack([offsets + steps, offsets + lengths - 1 - steps], axis=1)
    running = steps < lengths  # (steps, sentences)
    return words[np.stack([running, running], axis=1)], running.sum(axis=1).tolist()


def _run_layer(lstms: Any, vectors: Tensor, order: Ints, sizes: list[int]) -> Tensor:
    """The states in the schedule's order. `order` has rows of the two directions' inputs."""
    width = lstms[0].hidden_size
    inputs = vectors.new_empty(2, len(vectors), 4 * width)
    for lstm, result in zip(lstms, inputs, strict=True):
        torch.addmm(lstm.bias_ih_l0 + lstm.bias_hh_l0, vectors, lstm.weight_ih_l0.T, out=result)
    inputs = inputs.flatten(0, 1)
    weights = [lstm.weight_hh_l0.T for lstm in lstms]

    states = vectors.new_empty(len(order), width)
    # tanh(x) = 2 sigmoid(2x) - 1. So the update is doubled, and the loop keeps 2c and h / 2.
    c, h = vectors.new_zeros(2, 2, sizes[0], width)
    rows, half, done = torch.from_numpy(order), vectors.new_full((), 0.5), 0
    for size, steps in groupby(sizes):
        # A view costs as much as a small operation, so these are made once for each size.
        gates, c, h = vectors.new_empty(2, size, 4 * width), c[:, :size], h[:, :size]
        flat_gates, (i, f, update, o) = gates.flatten(0, 1), gates.chunk(4, dim=2)
        products = list(zip(gates.unbind(), h.unbind(), weights, strict=True))
        run = slice(done, done := done + 2 * size * len(list(steps)))
        outputs = states[run].view(-1, 2, size, width).unbind()
        for step_rows, output in zip(rows[run].view(-1, 2 * size).unbind(), outputs, strict=True):
            torch.index_select(inputs, 0, step_rows, out=flat_gates)
            is_first = not run.start and output is outputs[0]  # h is 0
            for side_gates, side_h, weight in () if is_first else products:
                side_gates.addmm_(side_h, weight, alpha=2)
            update.add_(update)
            gates.sigmoid_()
            c.mul_(f).addcmul_(i, update.sub_(half), value=4)
            torch.sigmoid(c, out=h).sub_(half).mul_(o)
            torch.add(h, h, out=output)
    return states
