"""Modules whose shapes come from the training data, not from the config."""

from typing import Any

import torch
from torch import Tensor, nn


class DataSized(nn.Module):
    """A module whose own tensors take their number of rows from the weights it loads."""

    #: Whether it and its parts keep their own first weights under a network's `init_range`.
    keeps_start = False

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *args: Any) -> None:
        tensors = [*self.named_parameters(recurse=False), *self.named_buffers(recurse=False)]
        for name, tensor in tensors:
            stored = state.get(prefix + name)
            if stored is not None and stored.shape[1:] == tensor.shape[1:]:
                resize(tensor, len(stored))
        super()._load_from_state_dict(state, prefix, *args)


class Projection(DataSized):
    """A linear layer whose input width is not known until training starts."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.width = width
        self.weight = nn.Parameter(torch.zeros(0, width))
        self.bias = nn.Parameter(torch.zeros(width))

    @property
    def input_width(self) -> int:
        return len(self.weight)

    def start(self, input_width: int) -> None:
        resize(self.weight, input_width)
        nn.init.normal_(self.weight, std=input_width**-0.5)
        nn.init.zeros_(self.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight)


def resize(tensor: Tensor, rows: int) -> None:
    """Give a parameter or buffer this many rows of zeros, in place."""
    tensor.grad = None
    tensor.data = tensor.new_zeros((rows, *tensor.shape[1:]))
