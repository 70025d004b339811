"""Attention between the words of a sentence, guided by their distance and by their tree."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from ..trees.forest import Forest, Ints
from .batch import Batch
from .tensors import send, take

#: Words that are farther apart than this have one bias.
_REACH = 16
#: A phrase's size is the logarithm of its length, up to this.
_LARGEST = 7
_N_HEADS = 4
#: The biases are stored this much smaller, so that they learn as fast as the layers do.
_BIAS_SCALE = 8.0


class TreeAttention(nn.Module):
    """Gives each word a state of what its sentence says about it.

    A word starts from its own vector and the states of the largest phrases that begin and end
    with it. Each layer then attends from word i to word j by

        q_i . k_j / sqrt(d) + bias(j - i) + bias(size of the smallest phrase that has both)
    """

    def __init__(self, *, word_width: int, node_width: int, width: int, depth: int) -> None:
        super().__init__()
        if width < 1 or width % _N_HEADS or depth < 1:
            raise ValueError(
                f"Attention needs a width that is a multiple of {_N_HEADS} and depth >= 1, "
                f"but got width={width}, depth={depth}."
            )
        self.inputs = nn.Linear(word_width + 2 * node_width, width)
        self.layers = nn.ModuleList(AttentionLayer(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)

    def forward(self, batch: Batch, forest: Forest, words: Tensor, hidden: Tensor) -> Tensor:
        """(words, width)"""
        nodes = sentence_nodes(batch, forest)
        largest = np.zeros((len(words), 2), np.int64)  # 0 is for a word with no tree
        np.maximum.at(largest[:, 0], forest.starts[nodes], nodes + 1)
        np.maximum.at(largest[:, 1], forest.ends[nodes] - 1, nodes + 1)
        phrases = take(pad(hidden, (0, 0, 1, 0)), largest).flatten(1)
        states = take(self.inputs(torch.cat([words, phrases], dim=1)), batch.grid)

        steps = np.arange(batch.grid.shape[1])
        distances = (steps - steps[:, None]).clip(-_REACH, _REACH) + _REACH
        sizes = shared_sizes(batch, forest, nodes)
        is_padding = send(steps >= batch.lengths[:, None, None, None], words.device)
        for layer in self.layers:
            states = layer(states, distances, sizes, is_padding)
        places = batch.sentence_of * len(steps) + batch.position
        return self.norm(take(states.flatten(0, 1), places))


class AttentionLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.projections = nn.Linear(width, 3 * width)
        self.distance_bias = nn.Parameter(torch.zeros(2 * _REACH + 1, _N_HEADS))
        self.size_bias = nn.Parameter(torch.zeros(_LARGEST + 1, _N_HEADS))
        self.update = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.Dropout(0.0), nn.Linear(width, width)
        )

    @torch.no_grad()
    def reset_parameters(self) -> None:
        """Each head starts with its own preference for near words."""
        slopes = 0.5 ** torch.arange(1, _N_HEADS + 1) / _BIAS_SCALE
        self.distance_bias.copy_(-torch.arange(-_REACH, _REACH + 1).abs().outer(slopes))
        self.size_bias.copy_(-torch.arange(_LARGEST + 1).outer(slopes.flip(0)))

    def forward(self, states: Tensor, distances: Ints, sizes: Ints, is_padding: Tensor) -> Tensor:
        """(sentences, longest, width), from the same."""
        bias = take(_BIAS_SCALE * self.size_bias, sizes)
        bias = bias + take(_BIAS_SCALE * self.distance_bias, distances)
        bias = bias.permute(0, 3, 1, 2).masked_fill(is_padding, -torch.inf)
        normed = self.norm(states)
        projected = self.projections(normed).unflatten(2, (3, _N_HEADS, -1))
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)  # (sentences, heads, longest, d)
        read = scaled_dot_product_attention(queries, keys, values, bias.to(queries.dtype))
        return states + self.update(torch.cat([normed, read.transpose(1, 2).flatten(2)], dim=2))


def sentence_nodes(batch: Batch, forest: Forest) -> Ints:
    """The nodes of the trees that are over whole sentences, from the lowest."""
    return np.flatnonzero(batch.is_sentence[forest.trees])


def shared_sizes(batch: Batch, forest: Forest, nodes: Ints) -> Ints:
    """(sentences, longest, longest) the size of the smallest of `nodes` that has both words.

    That is the largest of those whose children meet somewhere between the two.
    """
    phrases = nodes[nodes >= forest.n_leaves]
    meetings = forest.starts[forest.children[phrases - forest.n_leaves, 1]]
    before = np.zeros(len(batch.words), np.int8)
    before[meetings] = np.ceil(np.log2(np.diff(forest.spans[phrases])[:, 0])).clip(max=_LARGEST)
    steps = np.arange(batch.grid.shape[1])
    rightward = np.maximum.accumulate(before[batch.grid][:, None] * (steps[:, None] < steps), 2)
    return np.maximum(rightward, rightward.transpose(0, 2, 1)).astype(np.int64)
