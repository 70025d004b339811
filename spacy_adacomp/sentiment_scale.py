"""Label values as strengths of opinion, whatever scale a user gave them."""

from collections.abc import Collection, Sequence
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: A centred sentiment nearer to zero than this is no opinion.
NEUTRAL_BAND = 0.2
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
    """Each value, centred. Rounding makes the middle of 0.1, 0.4 and 0.7 exactly 0."""
    return [round(centred(value, values), 12) for value in values]


def polarity(lean: float) -> int:
    """-1 or 1 for a centred sentiment that is an opinion, and otherwise 0."""
    return (lean >= NEUTRAL_BAND) - (lean <= -NEUTRAL_BAND)


def label_shares(old: Collection[float], new: Collection[float]) -> NDArray[np.float64]:
    """(new, old): each old label goes to the new one nearest in value, on its side of neutral.

    Of two that are equally near, the stronger wins; or they share it, if neither is.
    """
    old_leans, new_leans = np.array(leans(old)), np.array(leans(new))[:, None]
    distances = abs(new_leans - old_leans) - 1e-6 * abs(new_leans)
    distances += 2 * (np.sign(new_leans) != np.sign(old_leans))
    nearest = distances <= distances.min(axis=0) + 1e-9
    return nearest / nearest.sum(axis=0)


def expected_value(probs: Sequence[float], values: Sequence[float]) -> float:
    """The score that goes with these probabilities of the labels."""
    return sum(map(mul, probs, values))


def opinion_weights(lean: Any) -> Any:
    """How much each sentence counts in a text's score: the square of its centred sentiment."""
    return lean * lean + _WEIGHT_FLOOR
