"""The states of a forest's nodes, in one buffer for each field.

Were a buffer an ordinary autograd tensor, the backward pass would copy the whole of it at
every level. Instead the functions below move rows in and out, and keep one buffer of
gradients likewise, so both passes are linear in the number of nodes. An empty `token`
tensor passes from each write to the next, which makes autograd run them in exactly the
reverse order.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from .cells import State


class Buffers:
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

    def read(self, groups: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return tuple([values.index_select(0, rows) for rows in groups for values in self.values])

    def write(self, rows: slice | Tensor, fields: Sequence[Tensor]) -> None:
        for values, field in zip(self.values, fields, strict=True):
            if isinstance(rows, slice):
                values[rows] = field
            else:
                values.index_copy_(0, rows, field.to(values.dtype))


def _storage_type(field: Tensor) -> torch.dtype:
    if field.is_floating_point():
        return torch.promote_types(field.dtype, torch.float32)
    return field.dtype


class Store(Generic[State]):
    """Reads and writes states by node, with gradients if PyTorch is tracking them."""

    def __init__(self, leaves: State, n_nodes: int) -> None:
        self._make: Any = type(leaves)
        self.buffers = Buffers(leaves, n_nodes)
        self.is_tracked = torch.is_grad_enabled()
        # On the states' device, or autograd would pass to its CPU thread at every level.
        self.token = torch.empty(0, device=leaves[0].device, requires_grad=self.is_tracked)
        self.write(slice(0, len(leaves[0])), leaves)

    def read(self, *groups: Tensor) -> list[State]:
        """A state for each group of rows."""
        if self.is_tracked:
            fields = _Read.apply(self.buffers, groups, self.token)
        else:
            fields = self.buffers.read(groups)
        size = len(self.buffers.values)
        return [self._make(*fields[at : at + size]) for at in range(0, len(fields), size)]

    def write(self, rows: slice | Tensor, state: State) -> None:
        """A slice is written for the first time, and listed rows are overwritten."""
        if self.is_tracked:
            self.token = _Write.apply(self.buffers, rows, self.token, *state)
        else:
            self.buffers.write(rows, state)

    def finish(self) -> State:
        """The state of every node."""
        if self.is_tracked:
            return self._make(*_Finish.apply(self.buffers, self.token))
        return self._make(*self.buffers.values)


class _Write(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, buffers: Buffers, rows: Any, token: Tensor, *fields: Tensor) -> Tensor:
        ctx.buffers, ctx.rows = buffers, rows
        buffers.write(rows, fields)
        return torch.empty_like(token)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, token: Tensor) -> tuple[Tensor | None, ...]:
        # Copies, since a cell may hand one on unchanged, to be added to this same buffer.
        fields = [gradients[ctx.rows].clone() for gradients in ctx.buffers.gradients]
        if not isinstance(ctx.rows, slice):
            for gradients in ctx.buffers.gradients:
                gradients.index_fill_(0, ctx.rows, 0)
        elif not ctx.rows.start:  # the leaves come last; another backward pass starts afresh
            del ctx.buffers.gradients
        return None, None, token, *fields


class _Read(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, buffers: Buffers, groups: Any, token: Tensor) -> tuple[Tensor, ...]:
        ctx.buffers, ctx.groups = buffers, groups
        ctx.set_materialize_grads(False)
        return buffers.read(groups)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *fields: Tensor | None) -> tuple[Tensor | None, ...]:
        places = ((rows, gradients) for rows in ctx.groups for gradients in ctx.buffers.gradients)
        for (rows, gradients), field in zip(places, fields, strict=True):
            if field is not None:
                gradients.index_add_(0, rows, field)
        return None, None, torch.empty(0, device=ctx.groups[0].device)


class _Finish(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, buffers: Buffers, token: Tensor) -> tuple[Tensor, ...]:
        ctx.buffers = buffers
        # Handing out the buffers themselves would make a cycle that is never freed.
        return tuple(values.detach() for values in buffers.values)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *fields: Tensor) -> tuple[Tensor | None, ...]:
        ctx.buffers.gradients = [f.clone(memory_format=torch.contiguous_format) for f in fields]
        return None, torch.empty(0, device=fields[0].device)
