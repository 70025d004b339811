"""A teacher's targets, opinions and aspects: stored for each token, and turned into gold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...heads.aspects import tag_table
from ...heads.targets import opinion_table, target_table
from ...results import targets
from ...results.record import Record
from ...text.closed_classes import FUNCTION_WORDS, word_set
from ...text.doc_words import DocWords
from ...trees.forest import Ints, as_rows
from ...trees.span_table import SpanTable

#: One token: its characters, those of its opinion, and its rows of two columns.
TOKEN = np.dtype(
    [("chars", "<i4", 2), ("opinion", "<i4", 2), ("targets", "<f2", 4), ("aspects", "<f2", 2)]
)
#: Any word but these is also a target on its own, so that spans other than aspects get a score.
_NO_TARGETS = FUNCTION_WORDS - word_set("he she it they him her them this")
_LONE_WEIGHT = 0.1


def pack_tokens(records: Sequence[Record]) -> bytes:
    """Empty if the teacher lacks either head."""
    if not (targets.has_targets(records[0]) and targets.has_aspects(records[0])):
        return b""
    packed = []
    for record in records:
        tokens = np.empty(len(record.leaves[0]), TOKEN)
        tokens["chars"] = np.transpose(record.leaves)
        tokens["opinion"] = targets.leaf_opinions(record)
        for name in targets.TARGETS, targets.ASPECTS:
            tokens[name] = targets.leaf_column(record, name)
        packed.append(tokens.tobytes())
    return b"".join(packed)


def taught_aspects(tokens: NDArray[Any], doc_words: DocWords, weight: float) -> SpanTable:
    """The tags of each token's first word."""
    probs = tokens["aspects"].astype(np.float32)
    probs = np.column_stack([probs, (1 - probs.sum(axis=1)).clip(min=0)])
    return tag_table(_words(doc_words, tokens["chars"])[:, 0], weight * probs)


def taught_targets(
    tokens: NDArray[Any], doc_words: DocWords, gold: Ints, gold_share: float
) -> SpanTable:
    """The teacher's aspects with their opinions, and at a small weight its single words.

    Args:
        gold: (targets, 2) in words. What overlaps one has only the rest of `gold_share`.
    """
    words, sums = _words(doc_words, tokens["chars"]), tokens["targets"].astype(np.float32)
    aspects = targets.decode_aspects(tokens["aspects"])
    forms = (doc_words.words[first].lower() for first in words[:, 0].tolist())
    lone = [(i, i + 1) for i, form in enumerate(forms) if form.isalpha() if form not in _NO_TARGETS]
    starts, ends = as_rows(aspects + lone).T
    spans = np.stack([words[starts, 0], words[ends - 1, 1]], axis=1)
    totals = np.vstack([np.zeros_like(sums[0]), sums.cumsum(axis=0)])
    probs = targets.pooled_probs(totals[ends] - totals[starts])

    weights = np.repeat([1, _LONE_WEIGHT], [len(aspects), len(lone)])
    has_gold = ((spans[:, :1] < gold[:, 1]) & (gold[:, 0] < spans[:, 1:])).any(axis=1)
    weights[has_gold] *= 1 - gold_share

    pointing = [start + sums[start:end, -1].argmax() for start, end in aspects]
    opinions = _words(doc_words, tokens["opinion"][pointing])
    has_opinion = weights * (1 - probs[:, targets.TARGET_LABELS.index("neutral")])
    return SpanTable.join(
        [
            target_table(spans, weights[:, None] * probs),
            opinion_table(spans[: len(aspects)], opinions, has_opinion[: len(aspects)]),
        ]
    )


def _words(doc_words: DocWords, chars: NDArray[Any]) -> Ints:
    """`DocWords.between` for (spans, 2), with at least one word in each."""
    starts, ends = doc_words.bounds.T
    firsts = np.searchsorted(ends, chars[:, 0], side="right").clip(max=len(ends) - 1)
    return np.stack([firsts, np.searchsorted(starts, chars[:, 1]).clip(min=firsts + 1)], axis=1)
