"""Small helpers for tensors and modules."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..trees.forest import Ints


def send(array: NDArray[Any], device: torch.device) -> Tensor:
    """The array as a tensor on a device, without waiting for the work queued there."""
    # CUDA has taken its copy of unpinned memory by the time this returns. Others may not have.
    return torch.from_numpy(array).to(device, non_blocking=device.type == "cuda")


def take(values: Tensor, rows: Ints) -> Tensor:
    """`values[rows]`, with a faster and repeatable backward pass."""
    taken = values.index_select(0, send(rows.ravel(), values.device))
    return taken if rows.ndim == 1 else taken.view(*rows.shape, *values.shape[1:])


def hooks_of(module: nn.Module) -> list[dict[int, Any]]:
    """The registries of it and its parts. A faster form would skip any hook in them."""
    return [
        hooks
        for m in module.modules()
        for hooks in (
            m._forward_hooks,
            m._forward_pre_hooks,
            m._backward_hooks,
            m._backward_pre_hooks,
        )
    ]


def from_bytes(data: bytes) -> Tensor:
    """Bytes as a tensor, to be stored among the weights."""
    return torch.from_numpy(np.frombuffer(data, dtype=np.uint8).copy())


def to_bytes(tensor: Tensor) -> bytes:
    return tensor.cpu().numpy().tobytes()
