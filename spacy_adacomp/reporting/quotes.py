"""The texts that a report shows behind its numbers."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

#: In characters. A longer text is shown around its marks.
_LONGEST_WHOLE = 1500


class Quote(NamedTuple):
    text: str
    marks: tuple[tuple[int, int, str], ...] = ()  # where each starts and ends, and its kind
    scores: tuple[float, ...] = ()

    @classmethod
    def of(
        cls, text: str, phrases: Iterable[tuple[Mapping[str, Any], str]], most: int = _LONGEST_WHOLE
    ) -> "Quote":
        """With each phrase marked as its kind, and cut to about `most` characters."""
        marks = [(*found, kind) for phrase, kind in phrases if (found := _locate(text, phrase))]
        if len(text) <= most:
            return cls(text, tuple(marks))
        centre = (marks[0][0] + marks[0][1]) // 2 if marks else 0
        start = max(min(centre - most // 2, len(text) - most), 0)
        end = start + most
        if start:
            start = max(text.find(" ", start, start + 20) + 1, start)
        end = end if end == len(text) else max(text.rfind(" ", end - 20, end), end - 20)
        before, after = "…" * (start > 0), "…" * (end < len(text))
        shift = len(before) - start
        kept = [(max(a, start) + shift, min(b, end) + shift, kind) for a, b, kind in marks]
        return cls(before + text[start:end] + after, tuple(m for m in kept if m[0] < m[1]))

    def pieces(self) -> list[tuple[str, str]]:
        """The text in order, each piece with the kind of its first mark, if it has one."""
        cuts = sorted({0, len(self.text), *(at for mark in self.marks for at in mark[:2])})
        pieces = []
        for start, end in pairwise(cuts):
            kinds = [kind for first, last, kind in self.marks if first <= start < last]
            pieces.append((self.text[start:end], kinds[0] if kinds else ""))
        return pieces


def _locate(text: str, phrase: Mapping[str, Any]) -> tuple[int, int] | None:
    start, words = phrase.get("start"), phrase.get("text")
    if not (isinstance(words, str) and words):
        return None
    if not (isinstance(start, int) and start >= 0 and text.startswith(words, start)):
        start = text.find(words)  # a spreadsheet may have changed the text's line ends
    return (start, start + len(words)) if start >= 0 else None


class BestQuotes:
    """Keeps the different texts with the most merit. Of equal ones, the first."""

    __slots__ = "_kept", "_most"

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: list[tuple[float, Quote]] = []

    def wants(self, merit: float) -> bool:
        return len(self._kept) < self._most or merit > self._kept[-1][0]

    def add(self, merit: float, quote: Quote) -> None:
        if all(quote.text != kept.text for _, kept in self._kept):
            self._kept = sorted([*self._kept, (merit, quote)], key=lambda each: -each[0])
            del self._kept[self._most :]

    @property
    def ranked(self) -> list[tuple[float, Quote]]:
        return self._kept
