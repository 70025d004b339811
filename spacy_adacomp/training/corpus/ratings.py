"""Telling which scale a file's ratings are on."""

from collections import Counter
from collections.abc import Collection
from itertools import starmap
from typing import NamedTuple


class RatingScale(NamedTuple):
    low: float
    high: float

    def holds(self, rating: float) -> bool:
        return self.low <= rating <= self.high

    def value(self, rating: float) -> float:
        """From -1 at the low end to 1 at the high one."""
        return round(2 * (rating - self.low) / (self.high - self.low) - 1, 4)

    def __str__(self) -> str:
        return f"from {self.low:g} to {self.high:g}"


#: Widest first, so that as few ratings as possible count as strays.
_USUAL = [(1, 10), (1, 5), (0, 4), (-2, 2), (-1, 1), (0, 2), (0, 1)]
#: Ratings off a usual scale are strays if there is one, or they are at most this share,
_STRAY_SHARE = 0.02
#: and the scale has at least this many on it.
_ENOUGH = 5


def find_scale(ratings: Collection[float]) -> RatingScale | None:
    """None if they could be on several. Ratings of only 3, 4 and 5 stars are still out of five."""
    low, high = min(ratings), max(ratings)
    if low < 0:
        return RatingScale(low, -low) if high <= -low else None
    if high > 5:
        return RatingScale(min(low, 1), 10) if high == 10 else None
    if low > 0 and high > 3:
        return RatingScale(min(low, 1), 5)
    return RatingScale(low, high)


def scale_without_strays(counts: Counter[float]) -> RatingScale | None:
    """The usual scale that all but a few ratings are on, if those few would change it."""
    most_strays = max(1, _STRAY_SHARE * counts.total())
    for scale in starmap(RatingScale, _USUAL):
        inside = Counter({rating: n for rating, n in counts.items() if scale.holds(rating)})
        n_strays = counts.total() - inside.total()
        is_shown = inside.total() >= _ENOUGH and scale.high in inside
        if is_shown and 0 < n_strays <= most_strays and find_scale(inside) == scale:
            return scale
    return None
