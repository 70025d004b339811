"""Naming a device, finding out whether this machine has it, and its precision."""

import re
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

DEVICE_NAME = re.compile(r"cpu|mps|cuda(:(0|[1-9][0-9]?))?")
DEVICE_NAMES = '"cpu", "cuda", "cuda:N" or "mps"'


class MissingDevice(ValueError):
    """A GPU was asked for that PyTorch cannot use."""


def find_device(name: str) -> torch.device:
    if not DEVICE_NAME.fullmatch(name):
        raise ValueError(f"A device must be {DEVICE_NAMES}, but got {name!r}.")
    device = torch.device(name)
    if cause := _why_missing(device):
        raise MissingDevice(f"The device {name!r} is not available: {cause}.")
    return device


def without_autocast(device: torch.device) -> AbstractContextManager[Any]:
    is_on = torch.amp.is_autocast_available(device.type) and torch.is_autocast_enabled(device.type)
    return torch.autocast(device.type, enabled=False) if is_on else nullcontext()


def _why_missing(device: torch.device) -> str | None:
    if device.type == "mps" and not torch.backends.mps.is_available():
        return "PyTorch finds no Apple GPU"
    if device.type == "cuda":
        if not torch.backends.cuda.is_built():
            return f"this PyTorch ({torch.__version__}) was built without CUDA"
        count = torch.cuda.device_count()
        if not count:
            return "PyTorch finds no CUDA GPU"
        if (device.index or 0) >= count:
            return f"the last GPU that PyTorch finds is cuda:{count - 1}"
    return None
