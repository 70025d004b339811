"""A linear layer with its weights rounded and laid out for `src/linear.c`."""

from ctypes import CDLL

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ..nn.compositions import Pool
from .library import LinearStruct, floats

#: The most that a rounded row of weights has. `src/linear.c` says why.
_WEIGHT_NORM, _LARGEST = 64000, 32767


class PackedLinear:
    """Gives what `torch.nn.functional.linear` does, to about 1e-5 of the rows' norms."""

    def __init__(self, library: CDLL, weight: Tensor, bias: Tensor | None = None) -> None:
        self.library = library
        self.weight, self.bias = weight, bias
        self.outputs, self.inputs = weight.shape
        if not 0 < self.inputs <= library.most_inputs():
            raise ValueError(f"The compiled core cannot take a layer of {self.inputs} inputs.")

        panel = library.panel_width()
        spare = -self.outputs % panel
        weight = pad(weight.detach().double(), (0, self.inputs % 2, 0, spare))
        scales = torch.maximum(weight.norm(dim=1) / _WEIGHT_NORM, weight.abs().amax(1) / _LARGEST)
        rounded = (weight / scales[:, None]).nan_to_num().round().to(torch.int16)
        bias = torch.zeros(self.outputs) if bias is None else bias.detach()
        self._tensors = (
            rounded.view(len(weight) // panel, panel, -1, 2).transpose(1, 2).contiguous(),
            scales.float(),
            pad(bias, (0, spare)).float(),
        )
        addresses = (tensor.data_ptr() for tensor in self._tensors)
        #: It is valid for as long as this object is kept.
        self.struct = LinearStruct(self.inputs, self.outputs, *addresses)

    @classmethod
    def of(cls, library: CDLL, *parts: nn.Linear | Pool) -> "PackedLinear":
        """Layers over one input, side by side. A pool gives its functions, then their scores."""
        weights: list[Tensor] = []
        biases: list[Tensor] = []
        for part in parts:
            layer = part.functions if isinstance(part, Pool) else part
            weights.append(layer.weight)
            biases.append(torch.zeros(len(layer.weight)) if layer.bias is None else layer.bias)
            if isinstance(part, Pool):
                weights.append(part.beta * part.selector.weight)
                biases.append(torch.zeros(len(part.selector.weight)))
        return cls(library, torch.cat(weights), torch.cat(biases))

    def __call__(self, inputs: Tensor) -> Tensor:
        inputs = with_width(inputs, self.inputs)
        outputs = inputs.new_empty((*inputs.shape[:-1], self.outputs))
        rows = inputs.numel() // self.inputs
        self.library.linear(self.struct, floats(inputs), rows, floats(outputs))
        return outputs


def with_width(tensor: Tensor, width: int) -> Tensor:
    """The tensor as a kernel reads it."""
    if tensor.shape[-1] != width:
        raise ValueError(f"Expected rows of width {width}, but got {tuple(tensor.shape)}.")
    return tensor.contiguous()
