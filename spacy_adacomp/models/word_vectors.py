"""The papers' input: a learned vector for each word of the training corpus."""

import numpy as np
import torch
from spacy.parts_of_speech import IDS
from torch import Tensor, nn

from ..nn.batch import Batch, Source
from ..nn.compositions import TAGS
from ..nn.encoders import Encoder
from ..nn.papers.tables import LookupTable, Texts
from ..nn.tensors import send, take
from .static_vectors import look_up

_TAG_IDS = np.array([IDS[tag] for tag in TAGS], dtype=np.uint64)


class WordVectors(Encoder):
    """A vector for each lower-cased word, with no context.

    Args:
        pretrained: Start from `nlp.vocab.vectors`, where a word that training never saw
            finds its vector too. Otherwise such a word gets zeros.
        noise: A word with no pretrained vector starts uniformly within this distance of 0.
        tags: Each vector is followed by the token's part of speech, one-hot.
    """

    def __init__(
        self, *, width: int, pretrained: bool = False, noise: float = 0.1, tags: bool = False
    ) -> None:
        super().__init__(width=width + tags * len(TAGS))
        self.from_vocab, self.noise, self.tags = pretrained, noise, tags
        self.reads_docs = tags
        self.table = LookupTable(width=width)
        self.dropout = nn.Dropout(0.0)

    @property
    def is_context_free(self) -> bool:
        return not (self.tags or (self.training and self.dropout.p))

    def start(self, source: Source) -> None:
        words = _vocabulary(source.texts)
        vectors = self._pretrained(source, words)
        random = torch.empty_like(vectors).uniform_(-self.noise, self.noise)
        self.table.fill(words, vectors.where(vectors.any(dim=1, keepdim=True), random))

    def forward(self, batch: Batch) -> Tensor:
        assert batch.source is not None
        words, types = batch.word_types
        rows = self.table.find(words)
        vectors = self.table(rows)
        if self.from_vocab and len(unseen := np.flatnonzero(rows < 0)):
            found = self._pretrained(batch.source, [words[index].lower() for index in unseen])
            vectors = vectors.index_copy(0, send(unseen, vectors.device), found.to(vectors))
        vectors = self.dropout(take(vectors, types))
        if not self.tags:
            return vectors
        tags = _tags(batch.source)[batch.tokens, None] == _TAG_IDS
        return torch.cat([vectors, send(tags, vectors.device).to(vectors)], dim=1)

    def _pretrained(self, source: Source, words: list[str]) -> Tensor:
        width = self.table.width
        if not self.from_vocab:
            return torch.zeros(len(words), width)
        vectors = source.vocab.vectors
        if not vectors.size or vectors.shape[1] != width:
            found = f"they have width {vectors.shape[1]}" if vectors.size else "it has none"
            raise ValueError(
                f"WordVectors with pretrained=true needs the pipeline to have vectors of width "
                f"{width}, but {found}. Set `vectors` in [initialize], or change the `width`."
            )
        return torch.from_numpy(look_up(vectors, words)).float()


def _vocabulary(texts: Texts) -> list[str]:
    return sorted({word.lower() for text in texts for word in text})


def _tags(source: Source) -> np.ndarray:
    for doc in source.docs:
        if len(doc) and not doc.has_annotation("POS"):
            raise ValueError(
                f"WordVectors with tags=true needs `token.pos`, but {doc[:8].text[:60]!r} has "
                "none. Tag the corpus, or put a component that sets it before adacomp."
            )
    return np.concatenate([doc.to_array("POS") for doc in source.docs])
