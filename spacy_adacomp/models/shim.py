"""Lets Thinc run, update and copy a tree network."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from thinc.api import NumpyOps, Optimizer, PyTorchShim, get_current_ops, torch2xp, xp2torch
from torch import Tensor, nn

from ..core.library import find_library
from ..core.network import with_core
from ..nn.batch import Batch, Source
from ..nn.devices import without_autocast
from ..nn.network import Output, TreeNetwork, draw_weights, head_of
from ..nn.tensors import hooks_of
from .adagrad import AdaGrad
from .optimizers import TorchOptimizer
from .weights import dump_weights, fingerprint, load_weights


class NetworkShim(PyTorchShim):
    """Unlike Thinc's own shim, this one never pickles, can step a PyTorch optimiser,
    honours `use_averages`, and is in training mode only while it trains.
    """

    def __init__(self, network: TreeNetwork) -> None:
        super().__init__(network.eval())  # on the GPU, after `spacy.require_gpu()`
        self.mixed_precision = False
        self._fingerprint: str | None = None
        #: The network on the compiled core, and the registries of the original's hooks.
        self._packed: tuple[TreeNetwork, list[Any]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_packed": None}  # it holds addresses

    @property
    def network(self) -> TreeNetwork:
        return self._model

    @property
    def device(self) -> torch.device:
        # An encoder that has just been built is still on the CPU, so it cannot be asked.
        return self.network.classifier.weight.device

    @property
    def fingerprint(self) -> str:
        """Names the current weights."""
        if self._fingerprint is None:
            self._fingerprint = fingerprint(self.network.state_dict())
        return self._fingerprint

    def forget_fingerprint(self) -> None:
        """Call this after changing the network's weights directly."""
        self._fingerprint = self._packed = None

    def for_inference(self) -> TreeNetwork:
        """The network on the compiled core, if that is there and would skip no hook."""
        weight = self.network.classifier.weight
        if weight.device.type != "cpu" or weight.dtype is not torch.float32:
            return self.network
        if (packed := self._packed) is None:
            library = find_library()
            with torch.inference_mode(), without_autocast(weight.device):
                network = with_core(self.network, library) if library else self.network
            packed = self._packed = network, hooks_of(self.network)
        return self.network if any(packed[1]) else packed[0]

    def predict(self, batch: Batch) -> Output:  # type: ignore[override]
        # A caller's autocast must not reach the network, whose kernels are for float32.
        with torch.inference_mode(), without_autocast(self.device):
            return self.for_inference()(batch)

    def begin_update(self, batch: Batch) -> tuple[Output, Callable[[Tensor], None]]:  # type: ignore[override]
        self.network.train()
        try:
            # bfloat16 has the range of float32, so the gradients need no scaling.
            mixed = self.mixed_precision
            with torch.autocast(self.device.type, torch.bfloat16) if mixed else nullcontext():
                return self.network(batch), _backprop
        finally:
            self.network.eval()

    def set_dropout(self, rate: float) -> None:
        for module in self.network.fresh_modules():
            if isinstance(module, nn.Dropout):
                module.p = rate

    def reset(self, source: Source) -> None:
        """Draw new random weights, except where the encoder brings its own."""
        self.network.use_heads([])
        self.network.start_encoder(source)
        self.network.to(self.device)
        draw_weights(self.network.fresh_modules())
        self.forget_fingerprint()

    def finish_update(self, optimizer: Optimizer) -> None:
        self.forget_fingerprint()
        parameters = dict(self.network.named_parameters())
        encoder = self.network.encoder
        slow = set() if encoder.pretrained is None else set(encoder.pretrained.parameters())
        scales = {name: encoder.learn_rate_scale for name, p in parameters.items() if p in slow}
        if not isinstance(optimizer, AdaGrad):  # no other takes a table's sparse gradient
            for parameter in parameters.values():
                if parameter.grad is not None and parameter.grad.is_sparse:
                    parameter.grad = parameter.grad.to_dense()
        if isinstance(optimizer, TorchOptimizer):
            optimizer.step(self.id, parameters, scales)
            return
        # Without CuPy, Thinc's optimisers can only work on copies in the CPU's memory.
        ops = get_current_ops() if self.device.type == "cuda" else NumpyOps()
        for name, parameter in parameters.items():
            if parameter.grad is not None:
                weights: Any = torch2xp(parameter.data, ops=ops)
                gradient: Any = torch2xp(parameter.grad, ops=ops)
                scale = scales.get(name, 1.0)
                weights, _ = optimizer((self.id, name), weights, gradient, lr_scale=scale)
                parameter.data.copy_(xp2torch(weights, device=self.device))
                parameter.grad.zero_()

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        swaps = [
            (parameter.data, parameter.data.clone(), torch.as_tensor(params[self.id, name]))
            for name, parameter in self.network.named_parameters()
            if (self.id, name) in params
        ]
        # In place, since cuDNN keeps an LSTM's weights in one block of memory.
        for weights, _, other in swaps:
            weights.copy_(other)
        self.forget_fingerprint()
        try:
            yield
        finally:
            for weights, saved, _ in swaps:
                weights.copy_(saved)
            self.forget_fingerprint()

    def dump(self, about: dict[str, Any]) -> bytes:
        """The weights as safetensors, with some JSON about them."""
        return dump_weights(self.network.state_dict(), about)

    def load(self, data: bytes, *, skip_other_heads: bool = False) -> dict[str, Any]:
        """Take the weights that `dump` wrote, and return the JSON.

        Args:
            skip_other_heads: The data may have heads that the config leaves out.
        """
        state, about, name = load_weights(data)
        self.forget_fingerprint()
        others = set(map(head_of, state)) - {"", *self.network.configured_heads}
        if skip_other_heads and others:
            state = {key: tensor for key, tensor in state.items() if head_of(key) not in others}
            name = fingerprint(state)
        try:
            self.network.load_weights(state)
        except RuntimeError as error:
            raise ValueError(f"The weights do not fit the config's architecture. {error}") from None
        self.network.to(self.device)
        self._fingerprint = name
        return about

    def to_bytes(self) -> bytes:
        return self.dump({})

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        self.load(bytes_data)
        return self


def _backprop(loss: Tensor) -> None:
    if loss.requires_grad:  # it may not, if no part of the network answers to the gold
        loss.backward()
