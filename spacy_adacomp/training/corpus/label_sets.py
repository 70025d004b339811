"""Users' labels: their spellings, their order and their values."""

import difflib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ...heads.gold import EITHER
from .ratings import RatingScale, find_scale, scale_without_strays
from .samples import LABEL_VALUES

_POLAR = {"negative": -1.0, "neg": -1.0, "neutral": 0.0, "neu": 0.0, "positive": 1.0, "pos": 1.0}
_NAMES = _POLAR | LABEL_VALUES
#: What spreadsheets and data frames write for a missing value.
_MISSING = re.compile(r"#?n/?a|<na>|nan|null|[-+]?inf(inity)?|[-?\u2013\u2014]+|#[a-z/0]+[!?]")
_RATING = re.compile(
    r"([-+]?\d+(?:[.,]\d\d?0*)?(?:e[-+]0?\d)?)"
    r" ?(?:(?:/|out of) ?5(?:\.0)?)?[ -]?(?:stars?|\u2605)?"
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
    missing = {label: "stands for a missing value" for label in counts if _MISSING.fullmatch(label)}
    present = Counter({label: n for label, n in counts.items() if label not in missing})
    slips = _strays_among_ratings(present) or _strays_among_names(present)
    remedy = "To keep it, list every label with --labels"
    return missing | {label: f"{cause}. {remedy}" for label, cause in slips.items()}


def _strays_among_ratings(counts: Counter[str]) -> dict[str, str]:
    ratings = Counter({float(label): n for label, n in counts.items() if _is_rating(label)})
    if ratings.total() < 0.75 * counts.total():
        return {}
    scale = scale_without_strays(ratings)
    strays = {}
    for label in counts:
        if not _is_rating(label):
            strays[label] = "is not a rating, as the others are"
        elif scale is not None and not scale.holds(float(label)):
            strays[label] = f"is off the other ratings' scale, {scale}"
    return strays


def _strays_among_names(counts: Counter[str]) -> dict[str, str]:
    if sum(counts[name] for name in _NAMES) <= 0.5 * counts.total():
        return {}
    strays = {}
    for label in counts.keys() - _NAMES:
        if close := difflib.get_close_matches(label, _NAMES, n=1, cutoff=0.8):
            strays[label] = f"looks like a slip for {close[0]!r}"
        elif counts[label] == 1:
            strays[label] = "occurs only here"
    return strays


def infer_labels(found: Collection[str]) -> tuple[LabelSet, str]:
    """The order and values of these labels, and a sentence on where the values came from."""
    if len(found) > _MOST_LABELS:
        examples = [label[:30] for label in sorted(found)[:3]]
        raise ValueError(
            f"it has {len(found)} different labels, such as {examples}. "
            "Check --label-column, round scores to a few classes, or list them all with --labels."
        )
    if all(label in _NAMES for label in found):
        if any(label.startswith("very") for label in found):  # all five, even if one is unused
            values = {label: _NAMES[label] / 2 for label in sorted(found)} | LABEL_VALUES
        else:
            values = {label: _POLAR[label] for label in sorted(found)}
        origin = "The values follow from the labels' names."
    elif len(found) > 1 and all(map(_is_rating, found)):
        scale = _scale_of(found)
        values = {label: scale.value(float(label)) for label in found}
        origin = f"The values take the labels as ratings {scale}, the highest being the best."
    else:
        labels = sorted(found, key=lambda label: (_number(label) or 0, label))
        origin = "These labels have no values, so `._.sentiment` will be None."
        return LabelSet(labels, None), origin
    labels = sorted(values, key=values.__getitem__)
    return LabelSet(labels, {label: values[label] for label in labels}), origin


def _scale_of(labels: Collection[str]) -> RatingScale:
    scale = find_scale([float(label) for label in labels])
    if scale is None:
        ordered = sorted(labels, key=float)
        raise ValueError(
            f"the ratings {', '.join(ordered)} do not show which scale they are on. Give each "
            "that is meant a value from -1 to 1, as in --labels 1=-1,2=-0.5,3=0,4=0.5,5=1."
        )
    return scale
