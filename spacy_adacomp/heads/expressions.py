"""Finding expressions that no inventory lists."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import pad

from ..idioms.alignment import is_open
from ..idioms.kinds import COMPOUND, FIXED_PHRASE, IDIOM, KINDS
from ..nn.batch import Batch, Candidate, Role, gap_bits
from ..nn.network import Output
from ..nn.tensors import send, take
from ..trees.forest import Ints
from ..trees.span_table import SpanTable
from .base import Head, Placement
from .gold import EXPRESSIONS_KEY, MARKED, VERBS_MARKED, GoldSpan
from .texts import TrainingText

#: A word links to one at most this far before it.
_REACH = 5
#: Added to the logit of each link, since links are rare.
LINK_BIAS = -6
#: A word's tag is one of these, or else a link: 1 + (distance - 1) * len(KINDS) + its kind.
_NO_LINK, _NO_VERBAL_LINK = 0, -1
_IS_NOT_VERBAL = np.append(True, np.tile(np.isin(KINDS, [COMPOUND, FIXED_PHRASE]), _REACH))
#: The columns of its gold.
_TAG, _WEIGHT = 0, 1


class ExpressionHead(Head):
    """Links each word of an expression to the one before it, with the expression's kind.

    A link may pass over other words, so an expression can have gaps, and another inside them.

    Args:
        threshold: A link is made from this probability up.
    """

    gold_key = EXPRESSIONS_KEY
    value_key = "weights"
    placement = Placement.ENCODER
    loss_weights: ClassVar = {"expressions": 2.0}

    def __init__(self, *, width: int = 48, threshold: float = 0.6) -> None:
        super().__init__()
        self.width = width
        self.threshold = threshold

    def build(self, *, word_width: int, node_width: int) -> None:
        self.ends = nn.Sequential(nn.Dropout(0.0), nn.Linear(word_width, 2 * self.width))
        self.distances = nn.Linear(_REACH, self.width, bias=False)
        self.kinds = nn.Linear(self.width, len(KINDS))

    def forward(self, batch: Batch, output: Output) -> Tensor:
        """(words, tags). Outside training, `suggest` has done the work."""
        return self.score_links(batch, output.words) if self.training else output.words[:, :0]

    def score_links(self, batch: Batch, words: Tensor) -> Tensor:
        later, earlier = self.ends(words).chunk(2, dim=1)
        distances = np.arange(1, _REACH + 1)
        before = (np.arange(len(words))[:, None] - distances).clip(min=0)  # (words, reach)
        pairs = take(earlier, before) + later.unsqueeze(1) + self.distances.weight.T
        logits = self.kinds(pairs.relu()).float() + LINK_BIAS  # (words, reach, kinds)
        is_outside = send(batch.position[:, None] < distances, words.device)
        return pad(logits.masked_fill(is_outside.unsqueeze(2), -1e4).flatten(1), (1, 0))

    def suggest(self, batch: Batch, words: Tensor) -> list[Candidate]:
        probs = self.score_links(batch, words).softmax(dim=1).cpu().numpy()
        linked = (probs[:, _NO_LINK] <= 1 - self.threshold).nonzero()[0]
        if not len(linked):
            return []
        by_link = probs[linked, 1:].reshape(len(linked), _REACH, -1)
        distances = by_link.sum(axis=2).argmax(axis=1)
        by_kind = by_link[np.arange(len(linked)), distances]  # (links, kinds)
        is_sure = by_kind.sum(axis=1) >= self.threshold
        pairs, by_kind = np.array([linked - distances - 1, linked]).T[is_sure], by_kind[is_sure]
        chains: dict[int, list[int]] = {}  # the links of each, under its last word
        for link, (earlier, later) in enumerate(pairs.tolist()):
            chains[later] = [*chains.pop(earlier, []), link]
        found = [_as_candidate(pairs[links], by_kind[links]) for links in chains.values()]
        found = _without_shared_words(found)
        return [each for each in found if each.kind != IDIOM or _is_wanted_idiom(each, batch)]

    def read_gold(self, spans: Sequence[GoldSpan], text: TrainingText) -> SpanTable:
        """The spans of one expression share an id. Only a marked stretch has no others."""
        rows = np.zeros((text.n_words, 2))
        expressions: dict[tuple[object, str, float], list[int]] = defaultdict(list)
        for number, (start, end, label, name, value) in enumerate(spans):
            weight = 1.0 if value is None else value
            if label in (MARKED, VERBS_MARKED):
                rows[start:end] = _NO_LINK if label == MARKED else _NO_VERBAL_LINK, weight
            elif label in KINDS:
                expressions[name or number, label, weight] += range(start, end)
            else:
                raise ValueError(
                    f"A span in {EXPRESSIONS_KEY!r} must be {MARKED!r}, {VERBS_MARKED!r} or one "
                    f"of {', '.join(KINDS)}, but got {label!r}."
                )
        for (_, kind, weight), members in expressions.items():
            for earlier, later in pairwise(sorted(set(members))):
                tag = 1 + (later - earlier - 1) * len(KINDS) + KINDS.index(kind)
                is_near = later - earlier <= _REACH and text.sentence_around(earlier, later + 1)
                rows[later] = (tag, weight) if is_near else (_NO_LINK, 0)
        words = np.flatnonzero(rows[:, _WEIGHT])
        return SpanTable(np.stack([words, words + 1], axis=1), rows[words].astype(np.float32))

    def get_loss(self, batch: Batch, output: Output, gold: SpanTable) -> dict[str, Tensor]:
        if not len(gold):
            return {}
        log_probs = take(output.heads[self.name], gold.bounds[:, 0]).log_softmax(dim=1)
        tags = gold.values[:, _TAG, None]
        is_right = np.where(tags < 0, _IS_NOT_VERBAL, tags == np.arange(len(_IS_NOT_VERBAL)))
        right = log_probs.masked_fill(send(~is_right, log_probs.device), -1e4).logsumexp(dim=1)
        return {"expressions": -(right * right.new_tensor(gold.values[:, _WEIGHT])).sum()}


def _as_candidate(pairs: Ints, by_kind: np.ndarray) -> Candidate:
    """From its links: (links, 2) their words, and (links, kinds) their probabilities."""
    words = sorted(set(pairs.ravel().tolist()))
    start, end = words[0], words[-1] + 1
    return Candidate(
        start,
        end,
        alpha=float(by_kind.sum(axis=1).mean()),
        role=Role.WORDS,
        gaps=gap_bits(start, end, words),
        kind=KINDS[by_kind.sum(axis=0).argmax()],
    )


def _is_wanted_idiom(candidate: Candidate, batch: Batch) -> bool:
    """A chain that ends in a function word, or has one content word, is seldom a whole idiom."""
    are_open = [is_open(batch.words[at].lower()) for at in candidate.words]
    return batch.finds_unlisted_idioms and are_open[-1] and sum(are_open) > 1


def _without_shared_words(found: list[Candidate]) -> list[Candidate]:
    """Two words may have linked to the same one. The surer expression keeps it."""
    taken: set[int] = set()
    kept = []
    for candidate in sorted(found, key=lambda each: -each.alpha):
        if taken.isdisjoint(candidate.words):
            taken.update(candidate.words)
            kept.append(candidate)
    return kept
