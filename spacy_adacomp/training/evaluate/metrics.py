"""Small statistics for the evaluation."""

from collections.abc import Iterable, Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Any

Figures = dict[str, Any]


def percent(outcomes: Iterable[bool]) -> float | None:
    results = list(outcomes)
    return round(100 * sum(map(bool, results)) / len(results), 1) if results else None


def in_percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)


def wilson_interval(count: float, total: int) -> tuple[float, float]:
    """The 95% interval of a share, from 0 to 1. It holds for small counts too."""
    z = 1.96
    centre = count + z * z / 2
    margin = z * sqrt(count * (total - count) / total + z * z / 4)
    return max((centre - margin) / (total + z * z), 0), min((centre + margin) / (total + z * z), 1)


def percent_interval(outcomes: Iterable[bool]) -> list[float] | None:
    results = list(outcomes)
    if not results:
        return None
    return [round(100 * end, 1) for end in wilson_interval(sum(map(bool, results)), len(results))]


def mean_and_spread(values: Sequence[float], places: int = 1) -> str:
    """With the sample standard deviation, where there are several."""
    spread = f" ± {stdev(values):.{places}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{places}f}{spread}"
