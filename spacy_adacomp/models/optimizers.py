"""PyTorch optimisers for `[training.optimizer]`."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch
from thinc.api import Optimizer
from torch import nn


class TorchOptimizer(Optimizer):
    """Steps a PyTorch optimiser for tree networks, and is Thinc's Adam for other models.

    Thinc's optimisers visit each tensor through NumPy, which takes longer than a
    batch's backward pass.
    """

    def __init__(
        self,
        make: Callable[..., torch.optim.Optimizer],
        learn_rate: Any,
        *,
        grad_clip: float,
        use_averages: bool,
    ) -> None:
        super().__init__(learn_rate, grad_clip=grad_clip, use_averages=use_averages)
        self.make = make
        self.by_model: dict[int, torch.optim.Optimizer] = {}

    def step(self, model_id: int, parameters: dict[str, nn.Parameter]) -> None:
        if model_id not in self.by_model:
            self.by_model[model_id] = self.make(parameters.values())
        optimizer = self.by_model[model_id]
        for group in optimizer.param_groups:
            group["lr"] = self.learn_rate
        if self.grad_clip:
            nn.utils.clip_grad_norm_(parameters.values(), self.grad_clip)
        optimizer.step()
        optimizer.zero_grad()
        self.nr_update[model_id, ""] += 1
        if self.averages is not None:
            # The average looks back over about a tenth of the steps so far.
            share = 9 / (8 + self.nr_update[model_id, ""])
            averages: dict[Any, Any] = self.averages
            for name, parameter in parameters.items():
                if (model_id, name) in averages:
                    averages[model_id, name].lerp_(parameter.detach(), share)
                else:
                    averages[model_id, name] = parameter.detach().clone()


def make_adamw(
    learn_rate: float | Iterable[float] = 0.001,
    weight_decay: float = 0.01,
    grad_clip: float = 1.0,
    use_averages: bool = False,
) -> Optimizer:
    """PyTorch's fused AdamW. `grad_clip` bounds the norm of the whole gradient."""
    make = partial(torch.optim.AdamW, betas=(0.9, 0.99), weight_decay=weight_decay, fused=True)
    return TorchOptimizer(make, learn_rate, grad_clip=grad_clip, use_averages=use_averages)
