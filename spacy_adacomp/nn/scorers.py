"""The heads: a label for each node, and a bracket score for each span."""

import numpy as np
import torch
from torch import Tensor, nn

from .batch import Batch
from .sized import DataSized, resize
from .tensors import take


class Classifier(DataSized):
    """Dong et al. (2014), equation 2, before the softmax: U v + b."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.width = width
        self.weight = nn.Parameter(torch.zeros(0, width))
        self.bias = nn.Parameter(torch.zeros(0))

    def start(self, n_labels: int) -> None:
        resize(self.weight, n_labels)
        resize(self.bias, n_labels)
        nn.init.normal_(self.weight, std=self.width**-0.5)

    def forward(self, hidden: Tensor) -> Tensor:
        """(nodes, labels)"""
        return nn.functional.linear(hidden, self.weight, self.bias)


class SpanScorer(nn.Module):
    """The built-in parser: the log-odds that words i to j are a constituent.

    score(i, j) = first(x_i) . last(x_j) + bias(j - i)
    """

    def __init__(self, *, input_width: int, hidden_width: int, widths: int = 16) -> None:
        super().__init__()
        self.input_width = input_width
        self.edges = nn.Sequential(nn.Linear(input_width, 2 * hidden_width), nn.LeakyReLU(0.1))
        self.pairing = nn.Linear(hidden_width, hidden_width)
        self.width_bias = nn.Parameter(torch.empty(widths))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.constant_(self.width_bias, -2.0)

    def forward(self, batch: Batch, words: Tensor) -> Tensor:
        """(sentences, longest, longest), by first and last word."""
        first, last = self.edges(words).chunk(2, dim=1)
        scores = take(self.pairing(first), batch.grid) @ take(last, batch.grid).transpose(1, 2)
        steps = np.arange(scores.shape[1])
        distances = (steps - steps[:, None]).clip(0, len(self.width_bias) - 1)
        return scores + take(self.width_bias, distances)
