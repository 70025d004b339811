"""Choosing among candidates that want the same words."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from .batch import Batch, Candidate, Role


def resolve(batch: Batch, verdicts: NDArray[np.float32]) -> list[int]:
    """The candidates at or over the threshold, less those that overlap a better one.

    Better means a higher priority, then an idiom, then more words (less two for each edit),
    then a higher alpha.
    """

    def merit(index: int) -> tuple[float, ...]:
        candidate = batch.candidates[index]
        length = len(_claimed(candidate)) - 2 * candidate.edits
        return candidate.priority, candidate.role == Role.IDIOM, length, verdicts[index]

    taken: set[int] = set()
    accepted = []
    for index in sorted(np.flatnonzero(verdicts >= batch.threshold).tolist(), key=merit)[::-1]:
        words = _claimed(batch.candidates[index])
        if taken.isdisjoint(words):
            taken.update(words)
            accepted.append(index)
    return sorted(accepted)


def without_overlaps(suggested: Sequence[Candidate], found: Iterable[Candidate]) -> list[Candidate]:
    """Those that have no word of what was found."""
    if not suggested:
        return []
    taken = {word for candidate in found for word in _claimed(candidate)}
    return [candidate for candidate in suggested if taken.isdisjoint(candidate.words)]


def _claimed(candidate: Candidate) -> Sequence[int]:
    """Another expression may lie in the gap of one that is no node."""
    return range(*candidate.extent) if candidate.is_node else candidate.words
