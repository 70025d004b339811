"""The engine: run a cell over a forest, one call for each height.

All states live in one buffer for each field. Were that an ordinary autograd tensor,
the backward pass would copy the whole of it at every level. Instead the three
functions below move rows in and out, and keep one buffer of gradients likewise, so
both passes are linear in the number of nodes. An empty `token` tensor passes from
each to the next, which makes autograd run them in exactly the reverse order.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from ..trees.forest import Forest
from .cells import State
from .tensors import send


class _Store:
    """The values of every node and, during the backward pass, their gradients."""

    def __init__(self, leaves: Sequence[Tensor], n_nodes: int) -> None:
        # Under mixed precision, states are still kept in at least 32 bits.
        self.values = [
            field.new_empty((n_nodes, *field.shape[1:]), dtype=_storage_type(field))
            for field in leaves
        ]

    @cached_property
    def gradients(self) -> list[Tensor]:
        return [torch.zeros_like(values) for values in self.values]

    def read(self, rows: Tensor) -> tuple[Tensor, ...]:
        return tuple(values.index_select(0, rows) for values in self.values)

    def write(self, rows: slice, fields: Sequence[Tensor]) -> None:
        for values, field in zip(self.values, fields, strict=True):
            values[rows] = field


def _storage_type(field: Tensor) -> torch.dtype:
    if field.is_floating_point():
        return torch.promote_types(field.dtype, torch.float32)
    return field.dtype


def _token(device: torch.device) -> Tensor:
    # On the states' device, or autograd would pass to its CPU thread at every level.
    return torch.empty(0, device=device)


class _Write(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, store: _Store, rows: slice, token: Tensor, *fields: Tensor) -> Tensor:
        ctx.store, ctx.rows = store, rows
        store.write(rows, fields)
        return torch.empty_like(token)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, token: Tensor) -> tuple[Tensor | None, ...]:
        fields = [gradients[ctx.rows].clone() for gradients in ctx.store.gradients]
        if not ctx.rows.start:  # the leaves come last; another backward pass starts afresh
            del ctx.store.gradients
        return None, None, token, *fields


class _Read(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, store: _Store, rows: Tensor, token: Tensor) -> tuple[Tensor, ...]:
        ctx.store, ctx.rows = store, rows
        return store.read(rows)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *fields: Tensor) -> tuple[Tensor | None, ...]:
        for gradients, field in zip(ctx.store.gradients, fields, strict=True):
            gradients.index_add_(0, ctx.rows, field)
        return None, None, _token(ctx.rows.device)


class _Finish(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, store: _Store, token: Tensor) -> tuple[Tensor, ...]:
        ctx.store = store
        # Handing out the store's own tensors would make a cycle that is never freed.
        return tuple(values.detach() for values in store.values)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *fields: Tensor) -> tuple[Tensor | None, ...]:
        ctx.store.gradients = [field.clone() for field in fields]
        return None, _token(fields[0].device)


def sweep(forest: Forest, leaves: State, compose: Callable[[State, State], State]) -> State:
    """The state of every node, in the forest's numbering.

    Args:
        leaves: The states of the forest's first level.
        compose: Called once for each further level, from the lowest up.
    """
    make: Any = type(leaves)
    store = _Store(leaves, len(forest))
    sizes = forest.level_sizes[1:]
    # Each level's left children, then its right ones. One transfer to the device.
    levels = np.repeat(np.arange(len(sizes)), sizes)
    order = np.argsort(np.concatenate([levels, levels]), kind="stable")
    schedule = send(forest.children.T.ravel()[order], leaves[0].device)

    tracked = torch.is_grad_enabled()
    token = _token(schedule.device).requires_grad_(tracked)
    state, start = leaves, 0
    for height, size in enumerate(forest.level_sizes):
        if height:
            first = 2 * (start - forest.n_leaves)
            rows = schedule[first : first + 2 * size]
            fields = _Read.apply(store, rows, token) if tracked else store.read(rows)
            left, right = zip(*(field.chunk(2) for field in fields), strict=True)
            state = compose(make(*left), make(*right))
        if tracked:
            token = _Write.apply(store, slice(start, start + size), token, *state)
        else:
            store.write(slice(start, start + size), state)
        start += size
    return make(*(_Finish.apply(store, token) if tracked else store.values))
