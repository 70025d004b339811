"""Pointing from each word to the words that give the opinion of it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..trees.forest import Ints
from .batch import Batch
from .tensors import send, take

#: An opinion begins at most this many words from its target, and has at most this many words.
_REACH, _LONGEST = 20, 10
_OFFSETS = np.arange(-_REACH, _REACH + 1)
_FIRSTS, _LENGTHS = slice(0, len(_OFFSETS)), slice(len(_OFFSETS), None)
_IMPOSSIBLE = -1e4


class OpinionPointer(nn.Module):
    """Scores an opinion's first word j for the target word i, and then its length n.

    first(i, j) = query(x_i) . key(x_j) + offset(x_i)[j - i]
    length(j, n) = length(x_j)[n] + last(x_{j+n-1})
    """

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.sizes = [width // 2, width // 2, len(_OFFSETS), _LONGEST, 1]
        self.linear = nn.Linear(width, sum(self.sizes))

    def forward(self, batch: Batch, states: Tensor) -> Tensor:
        """(words, offsets + lengths)"""
        queries, keys, offsets, lengths, lasts = self.linear(states).float().split(self.sizes, 1)
        pairs = take(queries, batch.grid) @ take(keys, batch.grid).transpose(1, 2)
        longest = pairs.shape[1]
        position, n_words = batch.position[:, None], batch.lengths[batch.sentence_of, None]
        rows = (batch.sentence_of[:, None] * longest + position) * longest
        cells = rows + (position + _OFFSETS).clip(0, longest - 1)
        firsts = offsets + take(pairs.flatten(), cells) / queries.shape[1] ** 0.5

        steps = np.arange(_LONGEST)
        following = (np.arange(len(states))[:, None] + steps).clip(max=len(states) - 1)
        lengths = lengths + take(lasts.flatten(), following)
        reached = position + np.concatenate([_OFFSETS, steps])
        is_outside = send((reached < 0) | (reached >= n_words), states.device)
        return torch.cat([firsts, lengths], dim=1).masked_fill(is_outside, _IMPOSSIBLE)

    def decode(self, scores: Tensor) -> Tensor:
        """(words, 2) the offset of each word's opinion, and its length."""
        offsets = scores[:, _FIRSTS].argmax(dim=1) - _REACH
        lengths = scores[:, _LENGTHS].argmax(dim=1) + 1
        firsts = torch.arange(len(scores), device=scores.device) + offsets
        return torch.stack([offsets, lengths[firsts]], dim=1)

    def losses(
        self, batch: Batch, scores: Tensor, *, sources: Ints, firsts: Ints, lengths: Ints
    ) -> Tensor:
        """(opinions,) of cross-entropy. It is 0 for one that is out of its source's reach."""
        starts = batch.offsets[batch.sentence_of[sources]]
        ends = starts + batch.lengths[batch.sentence_of[sources]]
        is_reached = (abs(firsts - sources) <= _REACH) & (starts <= firsts) & (firsts < ends)
        firsts = np.where(is_reached, firsts, sources)
        lengths = np.minimum(lengths, ends - firsts).clip(1, _LONGEST)
        offsets, steps = send(np.stack([firsts - sources + _REACH, lengths - 1]), scores.device)
        on_firsts = cross_entropy(take(scores, sources)[:, _FIRSTS], offsets, reduction="none")
        on_lengths = cross_entropy(take(scores, firsts)[:, _LENGTHS], steps, reduction="none")
        return (on_firsts + on_lengths) * scores.new_tensor(is_reached)
