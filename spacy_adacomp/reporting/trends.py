"""Sentiment over time, and what changed in the last period."""

from collections.abc import Iterable
from functools import cached_property
from math import sqrt
from typing import NamedTuple

from .aspects import TopicRow
from .dates import Periods
from .tally import Count

#: The last periods are taken together until they have this many texts.
_FEWEST_TEXTS = 30
_THIN = 10
#: They are compared with up to this many times as many periods before them.
_BASELINE = 3
#: In standard errors. Many aspects are compared, so the usual 1.96 would report chance.
_LEAST_CHANGE = 2.5


class Change(NamedTuple):
    name: str
    sign: int
    before: int
    after: int
    size: float  # in standard errors; positive if the share rose

    @property
    def stands_out(self) -> bool:
        return abs(self.size) >= _LEAST_CHANGE


class Comparison(NamedTuple):
    earlier: range
    later: range
    before: Count
    after: Count
    changes: list[Change]


class Trends:
    def __init__(self, column: str, periods: Periods) -> None:
        self.column, self.periods = column, periods
        self.counts = [Count() for _ in periods.numbers]
        self.n_undated = 0

    def add(self, cell: object, sentiment: float | None) -> int | None:
        """Returns the number of the text's period."""
        index = self.periods.index(cell)
        if index is None:
            self.n_undated += 1
        else:
            self.counts[index].add(sentiment)
        return index

    def name_of(self, indices: range) -> str:
        names = self.periods.names
        return " to ".join(dict.fromkeys([names[indices[0]], names[indices[-1]]]))

    def shares(self, row: TopicRow, sign: int) -> list[float]:
        """Of each period's texts, those that say this of the aspect."""
        counts = enumerate(self.counts)
        return [row.entry.by_period[index, sign] / (each.count or 1) for index, each in counts]

    @cached_property
    def thin_periods(self) -> set[int]:
        """Those with so few texts that a share says little."""
        return {index for index, each in enumerate(self.counts) if 0 < each.count < _THIN}

    def usual_reach(self, row: TopicRow) -> float:
        """The largest share on either side, outside the thin periods if there are others."""
        shares = [pair for sign in (-1, 1) for pair in enumerate(self.shares(row, sign))]
        solid = max(share * (index not in self.thin_periods) for index, share in shares)
        return solid or max(share for _, share in shares) or 1.0

    def compare_last(self, rows: Iterable[TopicRow]) -> Comparison | None:
        """None if there is nothing before the last period."""
        end = len(self.counts)
        start = end - 1
        while start > end // 2 and self._total(range(start, end)).count < _FEWEST_TEXTS:
            start -= 1
        earlier, later = range(max(start - _BASELINE * (end - start), 0), start), range(start, end)
        before, after = self._total(earlier), self._total(later)
        if not (before.count and after.count):
            return None
        changes = []
        for name, entry in rows:
            for sign in -1, 1:
                was, now = (
                    sum(entry.by_period[i, sign] for i in part) for part in (earlier, later)
                )
                size = _standard_errors(was, before.count, now, after.count)
                if size and max(was, now) >= 4:
                    changes.append(Change(name, sign, was, now, size))
        changes.sort(key=lambda change: -abs(change.size))
        return Comparison(earlier, later, before, after, changes)

    def _total(self, indices: range) -> Count:
        counts = [self.counts[index] for index in indices]
        return Count(
            count=sum(each.count for each in counts),
            n_scored=sum(each.n_scored for each in counts),
            total=sum(each.total for each in counts),
        )


def _standard_errors(first: int, n_first: int, second: int, n_second: int) -> float:
    """The z-test of two shares, with Yates's correction for small counts."""
    pooled, scale = (first + second) / (n_first + n_second), 1 / n_first + 1 / n_second
    difference = second / n_second - first / n_first
    size = max(abs(difference) - scale / 2, 0) / (sqrt(pooled * (1 - pooled) * scale) or 1)
    return size if difference > 0 else -size
