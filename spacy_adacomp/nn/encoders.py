"""Encoders give each word a vector, which the leaves, parser and switch all read."""

import torch
from torch import Tensor, nn

from .batch import Batch, Source
from .embedding import WordEmbedding
from .fused_encoder import run_lstms
from .sized import Projection
from .tensors import has_hooks, take


class Encoder(nn.Module):
    """The base class of encoders. No vector may depend on what else is in the batch.

    Args:
        width: Of the output. 0 if it is not known until `start`.
    """

    #: The learning rate of the `pretrained` part, as a share of the optimiser's.
    learn_rate_scale = 1.0
    #: Whether it reads the Docs in a batch's `source`.
    reads_docs = False

    def __init__(self, *, width: int = 0) -> None:
        super().__init__()
        self.width = width

    @property
    def pretrained(self) -> nn.Module | None:
        """A part that keeps its weights and dropout rates when the rest are set."""
        return None

    @property
    def is_context_free(self) -> bool:
        """Whether equal words now get equal vectors, so that they can share a leaf."""
        return False

    def start(self, source: Source) -> None:
        """Get ready to train, given a few of the training Docs."""

    def forward(self, batch: Batch) -> Tensor:
        """(words, width)"""
        raise NotImplementedError


class RecurrentEncoder(Encoder):
    """Liu et al. (2017), equation 9, in both directions, beside the word's own vector.

    SST's phrases were labelled out of context, so a leaf needs that context-free path.
    Each direction is an LSTM of its own over right-padded input: unlike a packed
    sequence, that runs in PyTorch's fused CPU kernel, and padding still reaches no word.
    """

    def __init__(
        self, embedding: WordEmbedding | Projection, *, hidden_width: int, depth: int
    ) -> None:
        super().__init__(width=2 * hidden_width + embedding.width)
        if depth < 1:
            raise ValueError(f"The encoder's depth must be at least 1, but got {depth}.")
        widths = [embedding.width] + [2 * hidden_width] * (depth - 1)
        self.embedding = embedding
        self.rightward = nn.ModuleList(nn.LSTM(width, hidden_width) for width in widths)
        self.leftward = nn.ModuleList(nn.LSTM(width, hidden_width) for width in widths)
        self.dropout = nn.Dropout(0.0)

    def embed(self, batch: Batch) -> Tensor:
        """(types, embedding.width) for each of `batch.word_types`."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        vectors, types = self.embed(batch), batch.word_types[1]
        words = take(vectors, types)
        infers = vectors.is_cpu and not (self.training or torch.is_grad_enabled())
        if infers and not (has_hooks(self.rightward) or has_hooks(self.leftward)):
            layers = zip(self.rightward, self.leftward, strict=True)
            states = run_lstms(layers, batch, vectors, types)
        else:
            states = self._run_padded(batch, words)
        return torch.cat([states, words.to(states.dtype)], dim=1)

    def _run_padded(self, batch: Batch, states: Tensor) -> Tensor:
        sentence, count = batch.sentence_of, len(batch.lengths)
        from_end = batch.lengths[sentence] - 1 - batch.position
        mirror = batch.offsets[sentence] + from_end
        # For each direction: the words at (step, sentence), and each word's place there.
        orders = [
            (batch.grid.T, batch.position * count + sentence),
            (mirror[batch.grid.T], from_end * count + sentence),
        ]
        for layer in zip(self.rightward, self.leftward, strict=True):
            halves = [
                take(lstm(take(states, grid))[0].flatten(0, 1), places)
                for lstm, (grid, places) in zip(layer, orders, strict=True)
            ]
            states = self.dropout(torch.cat(halves, dim=1))
        return states


class BiLSTMEncoder(RecurrentEncoder):
    """The bundled encoder, over an embedding that is stored with the weights."""

    def __init__(self, *, embedding: WordEmbedding, hidden_width: int, depth: int) -> None:
        super().__init__(embedding, hidden_width=hidden_width, depth=depth)

    def embed(self, batch: Batch) -> Tensor:
        return self.embedding(batch)
