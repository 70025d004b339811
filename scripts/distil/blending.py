"""Averaging a model's weights with those that it was trained from."""

import torch
from torch import nn

from spacy_adacomp.nn.network import head_of


@torch.no_grad()
def blend(trained: nn.Module, start: nn.Module, share: float) -> None:
    """Move each parameter this share of the way back, which regains some of what was forgotten.

    A head that `start` lacks stays as it is. So does the memory, which may have another inventory.
    """
    ours, others = _outside_memory(trained), _outside_memory(start)
    ours = {name: ours[name] for name in ours if name in others or not head_of(name)}
    for name in ours | others:
        if name not in ours or name not in others or ours[name].shape != others[name].shape:
            raise ValueError(f"Cannot blend models of two architectures: they differ in {name}.")
    for name, parameter in ours.items():
        parameter.lerp_(others[name], share)


def _outside_memory(network: nn.Module) -> dict[str, nn.Parameter]:
    parameters = network.named_parameters()
    return {name: each for name, each in parameters if not name.startswith("switch.memory.")}
