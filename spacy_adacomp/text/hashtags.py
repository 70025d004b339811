"""The words in a hashtag."""

import math
import re
from functools import cache
from pathlib import Path

#: One word a line, commonest first. `scripts/common_words.py` writes it.
COMMON_WORDS = Path(__file__).with_name("common_words.txt")

#: Not a number ("#1"), a colour ("#ff0000"), the end of a word ("C#") or part of an address.
HASHTAG = re.compile(
    r"(?<![\w/&#])(?:#(?!(?=[A-Fa-f]*\d)(?:[0-9A-Fa-f]{3}){1,2}\b)(?=[\d_]*+[^\W\d_])\w++)+"
)
_BOUNDARY = re.compile(
    r"""
    [#_]+
    | (?<=[a-z])(?=[A-Z])  # notGood
    | (?<=[A-Z])(?=[A-Z][a-z]{2}) | (?<=[AI])(?=[A-Z][a-z])  # NOTGood, IAm
    | (?<=[A-Za-z]{3})(?=\d) | (?<=\d)(?=[A-Za-z]{3})  # top10fails, but neither ps4 nor 1st
    """,
    re.VERBOSE,
)
_LONGEST_WORD = 20
#: Words that are less likely than this, in nats a letter, are taken for pieces of a name.
_MOST_COST = 2.7


@cache
def _costs() -> dict[str, float]:
    """Each word's negative log probability, by Zipf's law."""
    words = COMMON_WORDS.read_text(encoding="ascii").split()
    return {word: math.log(10 * rank) for rank, word in enumerate(words, start=3)}


def split_hashtag(hashtag: str) -> list[str]:
    """Its words, in their own case and without the "#"."""
    name = hashtag.lstrip("#")
    if name.lower() in _costs():  # #iPhone
        return [name]
    return [word for part in _BOUNDARY.split(name) if part for word in _likeliest_words(part)]


def _likeliest_words(letters: str) -> list[str]:
    """The likeliest common words that spell this, by Viterbi's algorithm in linear time."""
    costs = _costs()
    lower = letters.lower()
    if lower in costs or not letters.isascii():
        return [letters]
    best = [(0.0, 0)]  # for each prefix, its cost and where its last word starts
    for end in range(1, len(lower) + 1):
        starts = range(max(0, end - _LONGEST_WORD), end)
        best.append(min((best[at][0] + costs.get(lower[at:end], math.inf), at) for at in starts))
    if best[-1][0] > _MOST_COST * len(letters):
        return [letters]
    words = []
    end = len(letters)
    while end:
        start = best[end][1]
        words.append(letters[start:end])
        end = start
    return words[::-1]
