"""How the scores agree with the writers' own ratings."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ..io.annotations import as_string
from ..sentiment_scale import polarity
from ..training.corpus.label_sets import label_key
from .quotes import BestQuotes, Quote
from .tally import Count

_MOST_RATINGS, _N_QUOTES = 101, 3


def read_rating(cell: object) -> float | None:
    """As in 4, "4 stars", "4/5" and ★★★★☆."""
    return _read_text((as_string(cell) or "")[:100])


@lru_cache(maxsize=1 << 10)
def _read_text(text: str) -> float | None:
    try:
        rating = float(label_key(text))
    except ValueError:
        return None
    return rating if abs(rating) <= 1000 else None


class RatingSurvey:
    """Add every cell of a column, to learn its scale."""

    def __init__(self, column: str) -> None:
        self.column = column
        self._counts: Counter[float] = Counter()
        self._n_others = 0

    def add(self, cell: object) -> None:
        rating = read_rating(cell)
        if rating is None:
            self._n_others += bool((as_string(cell) or "").strip())
        elif len(self._counts) <= _MOST_RATINGS:
            self._counts[rating] += 1

    def scale(self) -> tuple[float, float]:
        """Its ends. Raises a ValueError if the column holds no ratings."""
        total = self._counts.total()
        if total <= self._n_others or len(self._counts) > _MOST_RATINGS:
            raise ValueError(
                f"The column {self.column!r} does not hold ratings, which are numbers with up to "
                f"{_MOST_RATINGS} different values."
            )
        n_stars = sum(count for rating, count in self._counts.items() if 1 <= rating <= 5)
        low, high = min(self._counts), max(self._counts)
        if n_stars >= 0.9 * total and high > 3:  # the rest are slips, or 0 for "not rated"
            return 1, 5
        return (min(low, 1), 10) if low >= 0 and 5 < high <= 10 else (low, high)


@dataclass(slots=True)
class RatingCount(Count):
    sides: Counter[int] = field(default_factory=Counter)


class Ratings:
    def __init__(self, column: str, scale: tuple[float, float]) -> None:
        self.column, self.scale = column, scale
        self.counts: dict[float, RatingCount] = {}
        #: The texts that are scored as the opposite of their rating, under the rating's side.
        self.disagreeing = {side: BestQuotes(_N_QUOTES) for side in (1, -1)}
        self.n_unrated = 0

    def add(self, cell: object, annotation: Mapping[str, Any]) -> None:
        rating, sentiment = read_rating(cell), annotation["sentiment"]
        if rating is None or sentiment is None or not self.scale[0] <= rating <= self.scale[1]:
            self.n_unrated += 1
            return
        entry = self.counts.setdefault(rating, RatingCount())
        entry.add(sentiment)
        entry.sides[polarity(sentiment)] += 1
        lean = self._lean(rating)
        if polarity(lean) * polarity(sentiment) < 0:
            quotes, gap = self.disagreeing[polarity(lean)], abs(lean - sentiment)
            if quotes.wants(gap):
                against = [p for p in annotation["key_phrases"] if (p["sentiment"] or 0) * lean < 0]
                quote = Quote.of(annotation["text"], [(phrase, "opinion") for phrase in against])
                quotes.add(gap, quote._replace(scores=(rating, sentiment)))

    @property
    def sides(self) -> Counter[int]:
        """Of the texts with a high or low rating: 1 for the same side, -1 for the opposite one."""
        sides: Counter[int] = Counter()
        for rating, entry in self.counts.items():
            if side := polarity(self._lean(rating)):
                sides.update({side * scored: count for scored, count in entry.sides.items()})
        return sides

    @property
    def correlation(self) -> float | None:
        """Pearson's."""
        rows = self.counts.items()
        n = sum(entry.count for _, entry in rows)
        ratings = sum(rating * entry.count for rating, entry in rows)
        scores = sum(entry.total for _, entry in rows)
        together = n * sum(rating * entry.total for rating, entry in rows) - ratings * scores
        of_ratings = n * sum(rating**2 * entry.count for rating, entry in rows) - ratings**2
        of_scores = n * sum(entry.squares for _, entry in rows) - scores**2
        return (
            together / math.sqrt(of_ratings * of_scores)
            if min(of_ratings, of_scores) > 1e-9
            else None
        )

    def _lean(self, rating: float) -> float:
        low, high = self.scale
        return (2 * rating - low - high) / (high - low or 1)
