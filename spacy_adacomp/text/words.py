"""The words that the model sees. A change here means training again."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from .characters import EMOJI, normalise, unescape
from .hashtags import HASHTAG
from .markup import HIDDEN
from .splitting import CLITIC, UNSPACED, UNSPACED_BRACKET, spell, split_words
from .stars import spell_ratings

#: Lone surrogates, as Python gives for stray bytes in an argument, and JSON for half a pair.
UNDECODED = re.compile("[\ud800-\udfff]")

#: The most words in one tree. Decoding is cubic in their number.
MAX_WORDS = 128

#: Where the Doc's tokens may differ from those of the plain spelling.
_IRREGULAR = re.compile(f"[{HIDDEN}{EMOJI}]+")
#: Emoji that a zero-width joiner draws as one with the first, which carries the meaning.
_JOINED_EMOJI = re.compile(f"\u200d[{EMOJI}]")
#: spaCy leaves one whole after a hyphen, a slash or a dash.
_CONTRACTION = re.compile(r"[a-z]+'(?:t|m|d|ll|re|ve)", re.IGNORECASE)
#: A cut between two letters, or in a script without spaces, is the tokeniser's own knowledge.
_TRUSTED_CUT = re.compile(r"[^\W\d_]{2}|[\u0e00-\u0eff\u2e80-\ud7ff]")
_CLITIC_ENDS = frozenset({"ve", "m", "em", "VE", "M", "EM"})

Bounds = Sequence[Sequence[int]]


class Words(NamedTuple):
    """A token has no word if it is blank or markup, and several if it lacks spaces."""

    forms: list[str]
    tokens: list[int]  # the token that each word starts in

    def add(self, forms: list[str], token: int) -> None:
        self.forms.extend(forms)
        self.tokens.extend([token] * len(forms))


def read_words(text: str, bounds: Bounds) -> Words:
    """The words of a text whose markup is hidden, given each token's character offsets."""
    text = _JOINED_EMOJI.sub(HIDDEN * 2, text)
    respelled = _respell_runs(text, bounds)
    words = Words([], [])
    for index, (start, end) in enumerate(bounds):
        token = text[start:end]
        if index in respelled:
            forms = respelled[index]
        elif token.isascii() and token.isalnum():
            if token in _CLITIC_ENDS and _ends_clitic(words, text[start - 1 : end + 1]):
                del words.forms[-1], words.tokens[-1]  # "I 've", as a treebank spells it
                token = "'" + token
            words.forms.append(token)  # not by `add`, since most words come this way
            words.tokens.append(index)
            continue
        else:
            forms = _read_token_cached(token) if len(token) < 64 else read_token(token)
        if len(forms) > MAX_WORDS:  # no sentence can end inside a token
            forms = [" ".join(forms)]
        words.add(forms, index)
    return words


def read_token(token: str) -> list[str]:
    """A token's words, whatever its neighbours are."""
    clean = normalise(unescape(token)).strip()
    if clean in ("", "{", "}"):
        return []
    # What was respelled or merged may have kept the tokeniser from splitting here.
    changed = clean != token or " " in clean
    if (changed and not clean.isalpha()) or _CONTRACTION.fullmatch(clean):
        return [word for _, word in split_words(clean)]
    return [spell(clean)]


_read_token_cached = lru_cache(maxsize=1 << 14)(read_token)


def _ends_clitic(words: Words, with_neighbours: str) -> bool:
    return words.forms[-1:] == ["'"] and bool(CLITIC.match(normalise(with_neighbours)))


def _respell_runs(text: str, bounds: Bounds) -> dict[int, list[str]]:
    """The words of each token in a run, between spaces, that is not spelled plainly.

    Such a run is put together again and split afresh, since its tokens cannot be trusted.
    """
    ratings = spell_ratings(text)
    offsets = list(ratings)
    for pattern in _IRREGULAR, UNSPACED, UNSPACED_BRACKET, HASHTAG:
        for match in pattern.finditer(text):
            offsets += match.start(), match.end() - 1
    if not offsets:
        return {}
    characters = list(text)
    for offset, spelling in ratings.items():
        characters[offset] = spelling
    words: dict[int, list[str]] = {}
    for run in _runs_at(sorted(offsets), bounds):
        pieces = []
        for index in run:
            start, end = bounds[index]
            piece = normalise(unescape("".join(characters[start:end])))
            is_cut = index > run.start and _TRUSTED_CUT.search(text, start - 1, start + 1)
            pieces.append(" " + piece if is_cut else piece)
            words[index] = []
        ends = list(accumulate(map(len, pieces)))
        for offset, word in split_words("".join(pieces)):
            words[run[bisect_right(ends, offset)]].append(word)
    return words


def _runs_at(offsets: list[int], bounds: Bounds) -> Iterator[range]:
    """The runs of tokens, with no space between them, that hold any of these sorted offsets."""
    first = 0
    for index, (_, end) in enumerate(bounds):
        if index + 1 == len(bounds) or bounds[index + 1][0] > end:
            if bisect_left(offsets, bounds[first][0]) < bisect_left(offsets, end):
                yield range(first, index + 1)
            first = index + 1
