"""Averaging a model's weights with those that it was trained from."""

import torch
from torch import nn


@torch.no_grad()
def blend(trained: nn.Module, start: nn.Module, share: float) -> None:
    """Move each parameter this share of the way back, which regains some of what was forgotten."""
    own, others = dict(trained.named_parameters()), dict(start.named_parameters())
    for name in own | others:
        if name not in own or name not in others or own[name].shape != others[name].shape:
            raise ValueError(f"Cannot blend models of two architectures: they differ in {name}.")
    for name, parameter in own.items():
        parameter.lerp_(others[name], share)
