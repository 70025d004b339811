"""The TreeLSTM again, for fast training. `cells.py` has it as the paper's equations.

A level is one gather, one matrix product and one sigmoid, straight into the store. The
backward pass is written out, and finds the weights' gradient for many levels at once.
The columns of that product are

    o | i | f_left | f_right | each function of the update | a pool's selector
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeGuard

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from ..trees.forest import Forest
from .cells import TreeLSTM
from .compositions import Affine, Pool
from .store import Buffers, Store
from .tensors import hooks_of, send

#: PyTorch would wrap a plain number at each use.
_MINUS_ONE = torch.tensor(-1.0, device="cpu")


class _Trace(NamedTuple):
    """What the forward pass leaves for the backward one, with a row for each phrase."""

    h: Tensor  # (phrases, 2 * width) of the two children
    c: Tensor  # the same
    columns: Tensor  # (phrases, columns), the gates after their sigmoid
    update: Tensor  # (phrases, width) after its tanh
    squashed: Tensor  # (phrases, width) tanh(c) of the phrase


def can_fuse(cell: object) -> TypeGuard[TreeLSTM]:
    """Not for a subclass or a hook, which would be skipped, or under mixed precision."""
    if type(cell) is not TreeLSTM or any(hooks_of(cell)):
        return False
    device = cell.gates.weight.device.type
    if torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device):
        return False
    if type(update := cell.update) is Pool:
        return update.tensor is None and update.beta < math.inf
    return type(update) is Affine


def fuse(cell: Any, store: Store[Any], forest: Forest) -> Callable[[list[slice]], None] | None:
    """A function that composes some consecutive levels in the store, if the cell has one."""
    if not (store.is_tracked and can_fuse(cell)):
        return None
    weight, bias = stack_weights(cell)
    children = send(forest.children.ravel(), weight.device)

    def run(levels: list[slice]) -> None:
        first, end = levels[0].start - forest.n_leaves, levels[-1].stop - forest.n_leaves
        rows = children[2 * first : 2 * end].split([2 * (s.stop - s.start) for s in levels])
        store.token = _Levels.apply(store.buffers, levels, rows, store.token, weight, bias)

    return run


def stack_weights(cell: TreeLSTM) -> tuple[Tensor, Tensor]:
    """(columns, 2 * width) and (columns,). The update is doubled, as `_tanh_of_half` needs."""
    update = cell.update
    functions: Any = update.functions if isinstance(update, Pool) else update.linear

    def in_order(gates: Tensor, updates: Tensor) -> list[Tensor]:
        i, o, forgets = gates.split([cell.hidden_width] * 2 + [2 * cell.hidden_width])
        return [o, i, forgets, 2 * updates]

    weights = in_order(cell.gates.weight, functions.weight)
    biases = in_order(cell.gates.bias, functions.bias)
    if isinstance(update, Pool):
        weights.append(update.beta * update.selector.weight)
        biases.append(functions.bias.new_zeros(len(weights[-1])))
    return torch.cat(weights), torch.cat(biases)


def _tanh_of_half(doubled: Tensor) -> Tensor:
    """tanh(x) = 2 sigmoid(2x) - 1, in place. On some processors PyTorch's tanh is much slower."""
    return torch.add(_MINUS_ONE, doubled.sigmoid_(), alpha=2, out=doubled)


def _parts(columns: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """(nodes, 4 + functions, width), and the selector's (nodes, functions) or (nodes, 0)."""
    blocks = 5 if columns.shape[1] == 5 * width else (columns.shape[1] + 4) // (width + 1)
    return columns[:, : blocks * width].unflatten(1, (blocks, width)), columns[:, blocks * width :]


def _step(columns: Tensor, children_c: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    """Fill one level's `h` and `c`, and return its `update` and `squashed`."""
    width = h.shape[1]
    if columns.shape[1] == 5 * width:
        o, i, f_left, f_right, update = columns.sigmoid_().chunk(5, dim=1)
        update = torch.add(_MINUS_ONE, update, alpha=2)
    else:
        size = (columns.shape[1] - 4 * width) // (width + 1)
        gates, functions, scores = columns.split_with_sizes([4 * width, size * width, size], dim=1)
        o, i, f_left, f_right = gates.sigmoid_().chunk(4, dim=1)
        shares = scores.softmax(dim=1).unsqueeze(2)
        update = _tanh_of_half((functions.view(-1, size, width) * shares).sum(dim=1))
    c_left, c_right = children_c.chunk(2, dim=1)
    torch.mul(update, i, out=c).addcmul_(c_left, f_left).addcmul_(c_right, f_right)
    squashed = _tanh_of_half(c + c)
    torch.mul(o, squashed, out=h)
    return update, squashed


class _Levels(torch.autograd.Function):
    """Composes `levels`. For each, `rows` has the two children of each node in turn."""

    @staticmethod
    def forward(
        ctx: Any,
        buffers: Buffers,
        levels: list[slice],
        rows: tuple[Tensor, ...],
        token: Tensor,
        weight: Tensor,
        bias: Tensor,
    ) -> Tensor:
        h, c = buffers.values
        sizes = [level.stop - level.start for level in levels]
        widths = weight.shape[1], weight.shape[1], len(weight)
        kept = [h.new_empty(sum(sizes), width) for width in widths]
        results = []
        for level, pairs, pair_h, pair_c, columns in zip(
            levels, rows, *(tensor.split(sizes) for tensor in kept), strict=True
        ):
            torch.index_select(h, 0, pairs, out=pair_h.view(len(pairs), -1))
            torch.index_select(c, 0, pairs, out=pair_c.view(len(pairs), -1))
            torch.addmm(bias, pair_h, weight.T, out=columns)
            results.append(_step(columns, pair_c, h[level], c[level]))
        ctx.buffers, ctx.levels, ctx.rows, ctx.sizes = buffers, levels, rows, sizes
        ctx.save_for_backward(weight, *kept, *map(torch.cat, zip(*results, strict=True)))
        return torch.empty_like(token)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, token: Tensor) -> tuple[Tensor | None, ...]:
        weight, trace = ctx.saved_tensors[0], _Trace(*ctx.saved_tensors[1:])
        d_h, d_c = ctx.buffers.gradients
        width = d_h.shape[1]
        d_columns, h_by_c, c_by_score = _slopes(trace)
        blocks, d_scores = _parts(d_columns, width)
        forgets = _parts(trace.columns, width)[0][:, 2:4]
        tensors = d_columns, blocks[:, 0], blocks[:, 1:], d_scores, h_by_c, c_by_score, forgets
        steps = zip(ctx.levels, ctx.rows, *(t.split(ctx.sizes) for t in tensors), strict=True)
        for level, rows, d_all, d_o, d_rest, d_score, slope, by_score, forget in [*steps][::-1]:
            level_d_h = d_h[level]
            level_d_c = d_c[level].addcmul(level_d_h, slope).unsqueeze(1)
            d_o.mul_(level_d_h)
            d_rest.mul_(level_d_c)
            if d_score.shape[1]:
                d_score.copy_((by_score * level_d_c).sum(dim=2))
            d_h.index_add_(0, rows, (d_all @ weight).view(-1, width))
            d_c.index_add_(0, rows, (forget * level_d_c).reshape(-1, width))
        return None, None, None, token, d_columns.T @ trace.h, d_columns.sum(dim=0)


def _slopes(trace: _Trace) -> tuple[Tensor, Tensor, Tensor]:
    """The derivatives within each node, which need no other node's gradient.

    Returns:
        (phrases, columns): of h by the output gate's column, and of c by each later block's.
        (phrases, width): of h by c.
        (phrases, functions or 0, width): of c by each of the selector's scores.
    """
    width = trace.update.shape[1]
    blocks, scores = _parts(trace.columns, width)
    gates, functions = blocks[:, :4], blocks[:, 4:]
    slopes = torch.empty_like(trace.columns)
    by_part = _parts(slopes, width)[0]
    torch.addcmul(gates, gates, gates, value=-1, out=by_part[:, :4])
    by_part[:, 0].mul_(trace.squashed)
    by_part[:, 1].mul_(trace.update)
    by_part[:, 2:4].mul_(trace.c.unflatten(1, (2, width)))

    o, i = gates[:, 0], gates[:, 1]
    h_by_c = o.addcmul(o * trace.squashed, trace.squashed, value=-1)
    c_by_update = i.addcmul(i * trace.update, trace.update, value=-1).mul_(0.5).unsqueeze(1)
    if not scores.shape[1]:
        by_part[:, 4:] = c_by_update
        return slopes, h_by_c, functions[:, :0]
    shares = scores.softmax(dim=1).unsqueeze(2)
    torch.mul(shares, c_by_update, out=by_part[:, 4:])
    mixed = (shares * functions).sum(dim=1, keepdim=True)
    return slopes, h_by_c, (functions - mixed).mul_(by_part[:, 4:])
