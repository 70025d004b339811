"""Encoders give each word a vector, which the leaves, parser and switch all read."""

import torch
from torch import Tensor, nn

from .batch import Batch, take
from .embedding import WordEmbedding


class Encoder(nn.Module):
    """The base class of encoders. No sentence's vectors may depend on another's."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, batch: Batch) -> Tensor:
        """(words, width)"""
        raise NotImplementedError


class BiLSTMEncoder(Encoder):
    """Liu et al. (2017), equation 9, in both directions, beside the word's own vector.

    SST's phrases were labelled out of context, so a leaf needs that context-free path.
    Each direction is an LSTM of its own over right-padded input: unlike a packed
    sequence, that runs in PyTorch's fused CPU kernel, and padding still reaches no word.
    """

    def __init__(self, *, embedding: WordEmbedding, hidden_width: int, depth: int) -> None:
        super().__init__(width=2 * hidden_width + embedding.width)
        if depth < 1:
            raise ValueError(f"The encoder's depth must be at least 1, but got {depth}.")
        widths = [embedding.width] + [2 * hidden_width] * (depth - 1)
        self.embedding = embedding
        self.rightward = nn.ModuleList(nn.LSTM(width, hidden_width) for width in widths)
        self.leftward = nn.ModuleList(nn.LSTM(width, hidden_width) for width in widths)
        self.dropout = nn.Dropout(0.0)

    def forward(self, batch: Batch) -> Tensor:
        sentence, count = batch.sentence_of, len(batch.lengths)
        from_end = batch.lengths[sentence] - 1 - batch.position
        mirror = batch.offsets[sentence] + from_end
        # For each direction: the words at (step, sentence), and each word's place there.
        orders = [
            (batch.grid.T, batch.position * count + sentence),
            (mirror[batch.grid.T], from_end * count + sentence),
        ]
        states = words = self.embedding(batch.words)
        for layer in zip(self.rightward, self.leftward, strict=True):
            halves = [
                take(lstm(take(states, grid))[0].flatten(0, 1), places)
                for lstm, (grid, places) in zip(layer, orders, strict=True)
            ]
            states = self.dropout(torch.cat(halves, dim=1))
        return torch.cat([states, words.to(states.dtype)], dim=1)
