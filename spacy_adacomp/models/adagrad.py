"""AdaGrad with an L2 penalty for each group of parameters, as both papers train."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import torch
from torch import nn

from .optimizers import TorchOptimizer

GROUPS = "tables", "composition", "selector", "classifier"


def group_of(name: str) -> str:
    """The group of one of a tree network's parameters."""
    if name.endswith(".rows"):
        return "tables"
    if name.startswith("classifier."):
        return "classifier"
    selects = ".selector." in name or name.startswith(("switch.hidden.", "switch.output."))
    return "selector" if selects else "composition"


class AdaGrad(TorchOptimizer):
    """PyTorch's AdaGrad on the loss plus sum(lambda * |theta|^2): Dong et al., equation 11.

    A row of a word or phrase table is penalised and stepped only by batches that use it.

    Args:
        l2: Lambda for every group, or for some of `GROUPS` by name.
        table_scale: The tables' learning rate as a share of `learn_rate`.
        initial_sum: What the sums of squared gradients start from. With 0, a weight's
            first step has the size of `learn_rate` however small its gradient is.
        tensor_scale: The same share for the tensors of equation 5. Each of their many
            entries takes a full step, so at the others' rate they saturate the tanh.
    """

    def __init__(
        self,
        learn_rate: float | Iterable[float] = 0.05,
        l2: float | dict[str, float] = 0.0,
        table_scale: float = 1.0,
        initial_sum: float = 0.0,
        tensor_scale: float = 1.0,
    ) -> None:
        self.penalties = l2 if isinstance(l2, dict) else dict.fromkeys(GROUPS, l2)
        if not all(name in GROUPS and value >= 0 for name, value in self.penalties.items()):
            raise ValueError(
                f"AdaGrad's `l2` must be a number from 0 up, or such numbers for any of "
                f"{', '.join(GROUPS)}, but got {l2}."
            )
        if not all(value >= 0 for value in (table_scale, initial_sum, tensor_scale)):
            raise ValueError(
                "AdaGrad needs table_scale >= 0, initial_sum >= 0 and tensor_scale >= 0, "
                f"but got {table_scale}, {initial_sum} and {tensor_scale}."
            )
        self.table_scale, self.tensor_scale = table_scale, tensor_scale
        make = partial(torch.optim.Adagrad, initial_accumulator_value=initial_sum)
        super().__init__(make, learn_rate, grad_clip=0.0, use_averages=False)

    def options_for(self, name: str, parameter: nn.Parameter) -> dict[str, Any]:
        # The fused step takes no sparse gradient, and older PyTorch has it only for the CPU.
        is_sparse = group_of(name) == "tables" or getattr(parameter.grad, "is_sparse", False)
        return {"fused": parameter.is_cpu and not is_sparse}

    @torch.no_grad()
    def step(
        self,
        model_id: int,
        parameters: Mapping[str, nn.Parameter],
        scales: Mapping[str, float] | None = None,
    ) -> None:
        scales = dict(scales or {})
        for name, parameter in parameters.items():
            if (group := group_of(name)) == "tables":
                scales[name] = self.table_scale
            elif name.endswith(".tensor.weight"):
                scales[name] = self.tensor_scale
            if parameter.grad is None or not (penalty := self.penalties.get(group)):
                continue
            if parameter.grad.is_sparse:
                parameter.grad = gradient = parameter.grad.coalesce()
                rows = parameter.index_select(0, gradient.indices()[0])
                gradient.values().add_(rows, alpha=2 * penalty)
            else:
                parameter.grad.add_(parameter, alpha=2 * penalty)
        with torch.sparse.check_sparse_tensor_invariants(False):  # or PyTorch warns
            super().step(model_id, parameters, scales)
