"""The colours of a model's labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..sentiment_scale import centred
from .wording import one_line, signed

#: Orange and blue stay apart under each kind of colour blindness.
NEGATIVE, POSITIVE = "#e8710a", "#2b83e0"
#: For labels without values: six of Okabe and Ito's colours, and then grey.
CATEGORIES = "#0072b2", "#d55e00", "#009e73", "#b8860b", "#cc79a7", "#56b4e9", "#808080"
#: Text keeps a contrast of 4.5 to 1 on a colour this opaque, on a light page and a dark one.
_OPACITY = {NEGATIVE: 0.75, POSITIVE: 0.75} | dict.fromkeys(CATEGORIES, 0.6)


class Shade(NamedTuple):
    """A colour to lay over the page's own, so that one scale suits light and dark pages."""

    colour: str
    strength: float

    @property
    def opacity(self) -> float:
        return round(_OPACITY[self.colour] * self.strength, 2)

    def __str__(self) -> str:
        return f"{self.colour}{round(255 * self.opacity):02x}"


def diverging(lean: float) -> Shade:
    """Orange at -1, clear at 0 and blue at 1."""
    return Shade(NEGATIVE if lean < 0 else POSITIVE, min(1.0, abs(lean)) ** 0.8)


@dataclass(frozen=True)
class Scale:
    """Labels with values are shaded by value. Others have a colour each."""

    labels: tuple[str, ...]
    values: tuple[float, ...] | None

    @cached_property
    def ordered(self) -> list[str]:
        """From the most negative, or else in the model's order."""
        return sorted(self.labels, key=lambda label: self.value(label) or 0)

    def value(self, label: str) -> float | None:
        return None if self.values is None else self.values[self.labels.index(label)]

    def lean(self, sentiment: float) -> float:
        """From -1 to 1."""
        assert self.values is not None
        return centred(sentiment, self.values)

    def shade(self, label: str, sentiment: float | None = None) -> Shade:
        """Of a phrase with this label and sentiment, or of the label itself."""
        if (value := self.value(label)) is None:
            return Shade(CATEGORIES[min(self.labels.index(label), len(CATEGORIES) - 1)], 1.0)
        return diverging(self.lean(value if sentiment is None else sentiment))

    def mark(self, label: str, sentiment: float | None = None) -> str:
        """A few characters that say what the shade says."""
        if (value := self.value(label)) is None:
            return self._abbreviations[self.labels.index(label)]
        return signed(value if sentiment is None else sentiment)

    @cached_property
    def _abbreviations(self) -> list[str]:
        short = [one_line(label)[:3] for label in self.labels]
        if len(set(short)) == len(short) and all(map(str.isascii, short)):
            return short
        return [f"#{number}" for number in range(1, len(short) + 1)]
