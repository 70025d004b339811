"""Small statistics for the evaluation."""

from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import Any

Figures = dict[str, Any]


def percent(outcomes: Iterable[bool]) -> float | None:
    results = list(outcomes)
    return round(100 * sum(map(bool, results)) / len(results), 1) if results else None


def in_percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)


def mean_and_spread(values: Sequence[float], places: int = 1) -> str:
    """With the sample standard deviation, where there are several."""
    spread = f" ± {stdev(values):.{places}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{places}f}{spread}"
