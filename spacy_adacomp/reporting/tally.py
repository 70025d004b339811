"""Counting the commonest things in a stream, in bounded memory."""

from collections.abc import Hashable
from dataclasses import dataclass
from statistics import median_low
from typing import Generic, TypeVar

KeyT = TypeVar("KeyT", bound=Hashable)
CountT = TypeVar("CountT", bound="Count")


@dataclass(slots=True)
class Count:
    """How often a thing came, and its mean sentiment."""

    count: int = 0
    n_scored: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, sentiment: float | None) -> None:
        self.count += 1
        if sentiment is not None:
            self.n_scored += 1
            self.total += sentiment
            self.squares += sentiment * sentiment

    @property
    def mean(self) -> float | None:
        return self.total / self.n_scored if self.n_scored else None

    @property
    def margin(self) -> float | None:
        """Half the width of the mean's 95% interval."""
        n = self.n_scored
        if n < 2:
            return None
        variance = max(self.squares - self.total * self.total / n, 0) / (n - 1)
        return (1.96 + 3 / (n - 1)) * (variance / n) ** 0.5  # near Student's t


class Tally(Generic[KeyT, CountT]):
    """Exact up to `capacity` keys. Each time that it is full, it forgets the rarer half.

    Attributes:
        slack: No count is low by more than this, and none is high.
    """

    def __init__(self, entry_type: type[CountT], capacity: int) -> None:
        self._entry_type, self._capacity = entry_type, capacity
        self._entries: dict[KeyT, CountT] = {}
        self.slack = 0

    def add(self, key: KeyT, sentiment: float | None) -> CountT:
        if key not in self._entries:
            if len(self._entries) == self._capacity:
                cutoff = median_low(entry.count for entry in self._entries.values())
                self._entries = {k: e for k, e in self._entries.items() if e.count > cutoff}
                self.slack += cutoff
            self._entries[key] = self._entry_type()
        entry = self._entries[key]
        entry.add(sentiment)
        return entry

    def ranked(self) -> list[tuple[KeyT, CountT]]:
        """The commonest first; and of those equally common, the strongest."""
        return sorted(self._entries.items(), key=lambda e: (-e[1].count, -abs(e[1].mean or 0)))
