"""Changes to a text that should change none of its labels."""

import random
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase

from ...text.closed_classes import FUNCTION_WORDS
from .samples import Labelled, Sample, Use

#: Not the parts of a contraction, whose tokens depend on their spelling.
_WORD = re.compile(r"(?<![\w'\u2019])[A-Za-z]+(?![\w'\u2019])")
_GENDERED = (
    "he she, him her, his her, himself herself, man woman, men women, boy girl, boys girls, "
    "father mother, dad mum, son daughter, brother sister, husband wife, uncle aunt, "
    "boyfriend girlfriend, waiter waitress, actor actress, gentleman lady, mr ms"
)
_PAIRS = [pair.split() for pair in _GENDERED.split(", ")]
_OTHER_GENDER = {word: other for pair in _PAIRS for word, other in (pair, pair[::-1])}
#: In a text that is respelled word by word, the share of the longer words that change.
_WORD_RATE = 0.2


def rewrite(sample: Sample, change: Callable[[re.Match[str]], str]) -> Sample:
    """Change each word outside the idioms, and move every span to match."""
    ends, shifts = [0], [0]

    def changed(word: re.Match[str]) -> str:
        if any(use.start < word.end() and word.start() < use.end for use in sample.uses):
            return word[0]
        new = change(word)
        ends.append(word.end())
        shifts.append(shifts[-1] + len(new) - len(word[0]))
        return new

    def moved(start: int, end: int) -> tuple[int, int]:
        before, through = (shifts[bisect_right(ends, at) - 1] for at in (start, end))
        return start + before, end + through

    text = _WORD.sub(changed, sample.text)
    return replace(
        sample,
        text=text,
        labels=[Labelled(*moved(*label[:2]), *label[2:]) for label in sample.labels],
        brackets=[(*moved(start, end), label) for start, end, label in sample.brackets],
        uses=[Use._make((*moved(*use[:2]), *use[2:])) for use in sample.uses],
    )


def in_case_of(model: str, word: str) -> str:
    if len(model) > 1 and model.isupper():
        return word.upper()
    return word[0].upper() + word[1:] if model[0].isupper() else word.lower()


def _stretch(word: str) -> str:
    at = random.choice([i for i, letter in enumerate(word) if letter in "aeiou"] + [len(word) - 1])
    return word[:at] + word[at] * random.randint(2, 5) + word[at:]


def _mistype(word: str) -> str:
    """Drop, double, swap or replace a letter after the first."""
    at = random.randrange(1, len(word) - 1)
    pair = word[at : at + 2]
    slips = pair[1], pair[0] + pair, pair[::-1], random.choice(ascii_lowercase) + pair[1]
    return word[:at] + random.choice(slips) + word[at + 2 :]


def respell(sample: Sample) -> Sample:
    """One of: the whole text in one case, or some words shouted, stretched or mistyped."""
    change = random.choice([str.upper, _stretch, _mistype, None])
    if change is None:
        case = random.choice([str.upper, str.lower, str.lower, str.capitalize])
        return rewrite(sample, lambda word: case(word[0]))
    return rewrite(
        sample, lambda w: change(w[0]) if len(w[0]) > 3 and random.random() < _WORD_RATE else w[0]
    )


def read_groups(path: Path) -> dict[str, list[str]]:
    """For each word, all those on its line. A line that starts with # is a comment."""
    lines = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {word: line for line in lines if line and line[0] != "#" for word in line}


def swap_people(sample: Sample, groups: Mapping[str, Sequence[str]]) -> Sample:
    """Swap the genders, and give each name, nationality or religion another of its group."""
    chosen: dict[str, str] = {}

    def change(match: re.Match[str]) -> str:
        word = match[0]
        if word in groups:
            return chosen.setdefault(word, random.choice(groups[word]))
        other = _OTHER_GENDER.get(word.lower())
        if word.lower() == "her":
            following = re.match(r" (\w+)", match.string[match.end() :])
            other = "his" if following and following[1].lower() not in FUNCTION_WORDS else "him"
        return word if other is None else in_case_of(word, other)

    return rewrite(sample, change)
