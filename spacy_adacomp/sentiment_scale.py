"""Label values as strengths of opinion, whatever scale a user gave them."""

from collections.abc import Collection, Sequence
from operator import mul
from typing import Any

#: Added to each sentence's weight, so that a text of neutral sentences has a mean too.
_WEIGHT_FLOOR = 1e-4


def centred(sentiment: Any, values: Collection[float]) -> Any:
    """A number, array or tensor from -1 to 1, where 0 is neutral.

    Values that lie to one side of 0, such as stars, are neutral in their middle.
    """
    low, high = min(values), max(values)
    middle = 0 if low < 0 < high else (low + high) / 2
    return (sentiment - middle) / (max(high - middle, middle - low) or 1)


def leans(values: Collection[float]) -> list[float]:
    """Each value, centred."""
    return [centred(value, values) for value in values]


def expected_value(probs: Sequence[float], values: Sequence[float]) -> float:
    """The score that goes with these probabilities of the labels."""
    return sum(map(mul, probs, values))


def opinion_weights(lean: Any) -> Any:
    """How much each sentence counts in a text's score: the square of its centred sentiment."""
    return lean * lean + _WEIGHT_FLOOR
