"""Keeping dev and test sentences out of training, near copies included."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_LENGTH = 6
_SMALL_WORDS = frozenset({"a", "an", "the", "is", "are", "was", "were", "very", "really"})


def _gist(text: str) -> frozenset[str]:
    words = set(re.findall(r"\w+", text.lower()) or text.split()) - _SMALL_WORDS
    return frozenset(word.removesuffix("s") for word in words)


class ShortCopies:
    """`text in copies` if it and one of these have half of all their words in common.

    That tells near copies too short for 6-grams, such as "Thin walls" and "The wall felt thin".
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._gists = set(map(_gist, texts))

    def __contains__(self, text: str) -> bool:
        gist = _gist(text)
        return gist in self._gists or any(
            2 * len(gist & other) >= max(len(gist | other), 4) for other in self._gists
        )


def _ngrams(text: str) -> set[tuple[str, ...]]:
    """Word 6-grams. A shorter sentence is its own only one, even if it is only symbols."""
    words = re.findall(r"[^\W_]+", text.lower()) or text.split()
    return {tuple(words[i : i + _LENGTH]) for i in range(max(1, len(words) - _LENGTH + 1))}


class HeldOut:
    """`text in held_out` if it shares most of its 6-grams with one of these, or the reverse."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._sizes: list[int] = []
        self._owners: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, ngrams in enumerate(map(_ngrams, texts)):
            self._sizes.append(len(ngrams))
            for ngram in ngrams:
                self._owners[ngram].append(number)

    def __contains__(self, text: str) -> bool:
        ngrams = _ngrams(text)
        shared = Counter(number for ngram in ngrams for number in self._owners.get(ngram, ()))
        return any(2 * n > min(len(ngrams), self._sizes[number]) for number, n in shared.items())
