"""Lets Thinc run, update and copy a tree network."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from thinc.api import Optimizer, PyTorchShim
from torch import Tensor, nn

from ..nn.batch import Batch
from ..nn.network import Output, TreeNetwork
from .optimizers import TorchOptimizer
from .weights import dump_weights, fingerprint, load_weights


class NetworkShim(PyTorchShim):
    """Unlike Thinc's own shim, this one never pickles, can step a PyTorch optimiser,
    honours `use_averages`, and is in training mode only while it trains.
    """

    def __init__(self, network: TreeNetwork) -> None:
        super().__init__(network.eval())
        self.mixed_precision = False
        self._fingerprint: str | None = None

    @property
    def network(self) -> TreeNetwork:
        return self._model

    @property
    def fingerprint(self) -> str:
        """Names the current weights."""
        if self._fingerprint is None:
            self._fingerprint = fingerprint(self.network.state_dict())
        return self._fingerprint

    def forget_fingerprint(self) -> None:
        """Call this after changing the network's weights directly."""
        self._fingerprint = None

    def predict(self, batch: Batch) -> Output:  # type: ignore[override]
        with torch.inference_mode():
            return self.network(batch)

    def begin_update(self, batch: Batch) -> tuple[Output, Callable[[Tensor], None]]:  # type: ignore[override]
        self.network.train()
        try:
            # bfloat16 has the range of float32, so the gradients need no scaling.
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed_precision):
                return self.network(batch), Tensor.backward
        finally:
            self.network.eval()

    def set_dropout(self, rate: float) -> None:
        for module in self.network.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate

    def reset(self) -> None:
        """Draw new random weights."""
        for module in self.network.modules():
            if callable(reset_parameters := getattr(module, "reset_parameters", None)):
                reset_parameters()
        self._fingerprint = None

    def finish_update(self, optimizer: Optimizer) -> None:
        self._fingerprint = None
        if isinstance(optimizer, TorchOptimizer):
            optimizer.step(self.id, dict(self.network.named_parameters()))
        else:
            super().finish_update(optimizer)

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        swaps = [
            (parameter, parameter.data, torch.as_tensor(params[self.id, name]).to(parameter))
            for name, parameter in self.network.named_parameters()
            if (self.id, name) in params
        ]
        for parameter, _, other in swaps:
            parameter.data = other
        self._fingerprint = None
        try:
            yield
        finally:
            for parameter, own, _ in swaps:
                parameter.data = own
            self._fingerprint = None

    def dump(self, about: dict[str, Any]) -> bytes:
        """The weights as safetensors, with some JSON about them."""
        return dump_weights(self.network.state_dict(), about)

    def load(self, data: bytes) -> dict[str, Any]:
        """Take the weights that `dump` wrote, and return the JSON."""
        state, about, name = load_weights(data)
        self._fingerprint = None
        try:
            self.network.load_state_dict(state)
        except RuntimeError as error:
            raise ValueError(f"The weights do not fit the config's architecture. {error}") from None
        self._fingerprint = name
        return about

    def to_bytes(self) -> bytes:
        return self.dump({})

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        self.load(bytes_data)
        return self
