"""Users' labels: their spellings, their order and their values."""

import difflib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ...pipeline.gold import EITHER
from .samples import LABEL_VALUES

_POLAR = {"negative": -1.0, "neg": -1.0, "neutral": 0.0, "neu": 0.0, "positive": 1.0, "pos": 1.0}
_NAMES = _POLAR | LABEL_VALUES
#: What spreadsheets and data frames write for a missing value.
_MISSING = re.compile(r"#?n/?a|<na>|nan|null|[-+]?inf(inity)?|[-?\u2013\u2014]+|#[a-z/0]+[!?]")
_RATING = re.compile(
    r"([-+]?\d+(?:[.,]\d\d?0*)?) ?(?:(?:/|out of) ?5(?:\.0)?)?[ -]?(?:stars?|\u2605)?"
)
_STARS = re.compile("([\u2605\u2b50]+)\u2606*")
#: More than this without `--labels` is a wrong column, or a measurement. Half points to 10 fit.
_MOST_LABELS = 21


class LabelSet(NamedTuple):
    """What labels.json holds."""

    labels: list[str]
    label_values: dict[str, float] | None


def label_key(label: object) -> str:
    """One spelling for " Very_Positive" and "very positive", or for 4.0 and "4 stars"."""
    text = unicodedata.normalize("NFKC", str(label)).casefold().replace("\u2212", "-")
    text = " ".join(re.sub("[\u200b\ufe0f\ufeff]", "", text).split()).rstrip(".")
    if stars := _STARS.fullmatch(text):
        return str(len(stars[1]))
    if rating := _RATING.fullmatch(text):
        return f"{float(rating[1].replace(',', '.')) + 0:.15g}"
    spaced = re.sub("[-_]", " ", text)
    return spaced if spaced in _NAMES else text


def _number(label: str) -> float | None:
    return float(label) if re.fullmatch(r"-?\d+(\.\d+)?", label) else None


def _is_rating(label: str) -> bool:
    number = _number(label)
    return number is not None and -5 <= number <= 10 and (2 * number).is_integer()


def parse_labels(option: str) -> LabelSet:
    """Read `bad=-1,fair=0,good=1`, or `calm,angry` for labels without values."""
    entries = [entry.partition("=") for entry in option.split(",") if entry.strip()]
    labels = [name.strip() for name, _, _ in entries]
    if len(labels) < 2 or len(set(map(label_key, labels)) - {""}) < len(labels):
        raise ValueError(f"--labels needs two or more different labels, but got {option!r}.")
    if EITHER in option:
        raise ValueError(f"A label cannot hold {EITHER!r}, but --labels is {option!r}.")
    if "=" not in option:
        return LabelSet(labels, None)
    values = {}
    for label, (_, _, value) in zip(labels, entries, strict=True):
        try:
            values[label] = float(value)
        except ValueError:
            values[label] = math.nan
        if not -1 <= values[label] <= 1:
            raise ValueError(
                f"--labels must give {label!r} a value from -1 to 1, but got {value!r}."
            )
    return LabelSet(labels, values)


def find_strays(counts: Counter[str], given: LabelSet | None) -> dict[str, str]:
    """The labels that are probably mistakes, each with the cause."""
    if given is not None:
        known = set(map(label_key, given.labels))
        return {label: "is not in --labels" for label in counts if label not in known}
    strays = {label: "stands for a missing value" for label in counts if _MISSING.fullmatch(label)}
    counts = Counter({label: n for label, n in counts.items() if label not in strays})
    remedy = ". To keep it, list every label with --labels"
    if 4 * sum(n for label, n in counts.items() if _is_rating(label)) >= 3 * counts.total():
        cause = "is not a rating, as the others are" + remedy
        return strays | {label: cause for label in counts if not _is_rating(label)}
    if 2 * sum(counts[name] for name in _NAMES) > counts.total():
        for label in counts.keys() - _NAMES:
            if close := difflib.get_close_matches(label, _NAMES, 1, 0.8):
                strays[label] = f"looks like a slip for {close[0]!r}" + remedy
            elif counts[label] == 1:
                strays[label] = "occurs only here" + remedy
    return strays


def infer_labels(found: Collection[str]) -> tuple[LabelSet, str]:
    """The order and values of these labels, and a sentence on where the values came from."""
    if len(found) > _MOST_LABELS:
        raise ValueError(
            f"it has {len(found)} different labels, such as {[f[:30] for f in sorted(found)[:3]]}. "
            "Check --label-column, round scores to a few classes, or list them all with --labels."
        )
    if all(label in _NAMES for label in found):
        if any(label.startswith("very") for label in found):  # all five, even if one is unused
            values = {label: _NAMES[label] / 2 for label in sorted(found)} | LABEL_VALUES
        else:
            values = {label: _POLAR[label] for label in sorted(found)}
        origin = "The values follow from the labels' names."
    elif len(found) > 1 and all(map(_is_rating, found)):
        low, high = _scale([float(label) for label in found])
        values = {label: round(2 * (float(label) - low) / (high - low) - 1, 4) for label in found}
        origin = f"The values take the labels as ratings from {low:g} (worst) to {high:g} (best)."
    else:
        labels = sorted(found, key=lambda label: (_number(label) or 0, label))
        origin = "These labels have no values, so `._.sentiment` will be None."
        return LabelSet(labels, None), origin
    labels = sorted(values, key=values.__getitem__)
    return LabelSet(labels, {label: values[label] for label in labels}), origin


def _scale(ratings: list[float]) -> tuple[float, float]:
    """Its ends. Ratings of only 3, 4 and 5 stars are still out of five."""
    low, high = min(ratings), max(ratings)
    if low < 0:
        return -max(-low, high), max(-low, high)
    if high > 5:
        return min(low, 1), 10
    return (min(low, 1), 5) if low > 0 and high > 3 else (low, high)
