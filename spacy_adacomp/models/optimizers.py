"""PyTorch optimisers for `[training.optimizer]`."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import torch
from thinc.api import Optimizer
from torch import Tensor, nn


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
        #: By model and parameter: state from a checkpoint, until that model's next step.
        self._restored: dict[tuple[int, str], dict[str, Tensor]] = {}

    def step(
        self,
        model_id: int,
        parameters: Mapping[str, nn.Parameter],
        scales: Mapping[str, float] | None = None,
    ) -> None:
        """Update the parameters that have gradients.

        Args:
            scales: For some parameters, a factor on the learning rate.
        """
        if all(parameter.grad is None for parameter in parameters.values()):
            return
        self._stop_if_outgrown(model_id, parameters)
        if model_id not in self.by_model:
            self.by_model[model_id] = self._start(model_id, parameters, scales or {})
        optimizer = self.by_model[model_id]
        for group in optimizer.param_groups:
            group["lr"] = self.learn_rate * group["scale"]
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

    def options_for(self, name: str, parameter: nn.Parameter) -> dict[str, Any]:
        """The PyTorch optimiser's options for one parameter, where they are not its defaults."""
        return {}

    def _stop_if_outgrown(self, model_id: int, parameters: Mapping[str, nn.Parameter]) -> None:
        """A head may join the network after the first step. The rest then keep their state."""
        if (optimizer := self.by_model.get(model_id)) is None:
            return
        if sum(len(group["params"]) for group in optimizer.param_groups) != len(parameters):
            del self.by_model[model_id]
            for name, parameter in parameters.items():
                if parameter in optimizer.state:
                    self._restored[model_id, name] = optimizer.state[parameter]

    def _start(
        self, model_id: int, parameters: Mapping[str, nn.Parameter], scales: Mapping[str, float]
    ) -> torch.optim.Optimizer:
        groups: dict[tuple[tuple[str, Any], ...], list[str]] = {}
        for name, parameter in parameters.items():
            options = {"scale": scales.get(name, 1.0)} | self.options_for(name, parameter)
            groups.setdefault(tuple(options.items()), []).append(name)
        optimizer = self.make(
            [
                {"params": [parameters[name] for name in names], **dict(options)}
                for options, names in groups.items()
            ]
        )
        # Loading, unlike assigning, puts each tensor on the device that PyTorch wants it on.
        keys = [(model_id, name) for names in groups.values() for name in names]
        state = {i: self._restored.pop(key) for i, key in enumerate(keys) if key in self._restored}
        fresh = optimizer.state_dict()
        optimizer.load_state_dict(fresh | {"state": fresh["state"] | state})
        return optimizer

    def get_state(self, key: tuple[int, str], parameter: nn.Parameter) -> dict[str, Tensor]:
        """The PyTorch optimiser's state for one parameter, and its average."""
        optimizer = self.by_model.get(key[0])
        state = self._restored.get(key) if optimizer is None else optimizer.state.get(parameter)
        averages: dict[Any, Any] = self.averages or {}
        return (state or {}) | ({"average": averages[key]} if key in averages else {})

    def set_state(
        self, key: tuple[int, str], parameter: nn.Parameter, state: Mapping[str, Tensor]
    ) -> None:
        """Take what `get_state` gave, before the first step."""
        self._restored[key] = dict(state)
        if (average := self._restored[key].pop("average", None)) is not None:
            averages: Any = self.averages
            averages[key] = average.to(parameter.device)


def make_adamw(
    learn_rate: float | Iterable[float] = 0.001,
    weight_decay: float = 0.01,
    grad_clip: float = 1.0,
    use_averages: bool = False,
) -> Optimizer:
    """PyTorch's fused AdamW. `grad_clip` bounds the norm of the whole gradient."""
    make = partial(torch.optim.AdamW, betas=(0.9, 0.99), weight_decay=weight_decay, fused=True)
    return TorchOptimizer(make, learn_rate, grad_clip=grad_clip, use_averages=use_averages)
