"""Label values as strengths of opinion, whatever scale a user gave them."""

from collections.abc import Collection, Sequence
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: A centred sentiment nearer to zero than this is no opinion.
NEUTRAL_BAND = 0.2
#: The `power` of `opinion_weights` that training gives a model. See benchmarks/sentence_rule.py.
SENTENCE_POWER = 1.0
#: The power of weights and Docs that store none, as those of 0.1.0.
UNSTATED_POWER = 2.0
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


def choose_label(probs: Sequence[float], values: Sequence[float] | None) -> int:
    """The index of the likeliest label that does not contradict the score.

    Labels on the other side of neutral from the score are passed over. If the likeliest of the
    rest is too strong for the score, the strongest that the score supports takes its place.
    """
    indices = range(len(probs))
    if values is None:
        return max(indices, key=probs.__getitem__)
    lean = centred(expected_value(probs, values), values)
    # From here on, positive is the side that the score is on.
    strengths = [-value if lean < 0 else value for value in leans(values)]
    mildest = min(strength for strength in strengths if strength >= 0)

    def is_supported(index: int) -> bool:
        strength = strengths[index]
        if strength == mildest:
            return True
        if any(0 < other < strength for other in strengths):
            return abs(lean) >= strength / 2
        return abs(lean) >= min(NEUTRAL_BAND, strength / 2)

    # A score that is half way to the end of the scale rules out neutral too.
    is_strong = abs(lean) >= max(strengths) / 2 > 0
    on_side = [i for i in indices if strengths[i] > 0 or (strengths[i] == 0 and not is_strong)]
    likeliest = max(on_side, key=probs.__getitem__)
    if is_supported(likeliest):
        return likeliest
    return max(filter(is_supported, on_side), key=lambda i: (strengths[i], probs[i]))


def opinion_weights(lean: Any, power: float = SENTENCE_POWER) -> Any:
    """How much each sentence counts in a text's score: a power of its centred sentiment's size.

    This is the one rule for a Doc's score and for the loss, so it takes arrays and tensors.
    """
    return abs(lean) ** power + _WEIGHT_FLOOR
