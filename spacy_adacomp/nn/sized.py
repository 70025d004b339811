"""Modules whose shapes come from the training data, not from the config."""

from typing import Any

from torch import Tensor, nn


class DataSized(nn.Module):
    """A module whose own tensors take their number of rows from the weights it loads."""

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *args: Any) -> None:
        own = [*self.named_parameters(recurse=False), *self.named_buffers(recurse=False)]
        for name, tensor in own:
            stored = state.get(prefix + name)
            if stored is not None and stored.shape[1:] == tensor.shape[1:]:
                resize(tensor, len(stored))
        super()._load_from_state_dict(state, prefix, *args)


def resize(tensor: Tensor, rows: int) -> None:
    """Give a parameter or buffer this many rows of zeros, in place."""
    tensor.grad = None
    tensor.data = tensor.new_zeros((rows, *tensor.shape[1:]))
