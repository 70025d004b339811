"""Changes to texts that should change none of their labels. Each is made in place."""

import random
from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np

from ...heads.gold import ASPECTS_KEY, EXPRESSIONS_KEY, TARGETS_KEY
from ...heads.texts import CANDIDATES, SENTENCES, TEXTS, TextArrays, is_idiom
from ...trees.forest import find_spans
from ...trees.span_table import SpanTable, spread

#: In a text that is respelled word by word, the share of the longer words that change.
_WORD_RATE = 0.2
#: For each sentence whose full stop is changed, this many are put in quotation marks.
_QUOTES_A_STOP = 0.3
#: Gold that is about single words, so that its spans never take in a new one.
WORD_TABLES = TARGETS_KEY, ASPECTS_KEY, EXPRESSIONS_KEY


def draw_texts(texts: TextArrays, share: float) -> Iterator[list[int]]:
    """The numbers of the words of some texts, less those in possible idioms."""
    candidates = texts.tables[CANDIDATES]
    candidates = candidates[is_idiom(candidates)]
    is_free = np.ones(len(texts.words), dtype=np.bool_)
    is_free[spread(candidates.bounds[:, 0], candidates.lengths)] = False
    for start, end in texts.tables[TEXTS].bounds[np.random.random(len(texts)) < share]:
        yield (start + np.flatnonzero(is_free[start:end])).tolist()


def _stretch(word: str) -> str:
    at = random.choice([i for i, letter in enumerate(word) if letter in "aeiou"] + [len(word) - 1])
    return word[:at] + word[at] * random.randint(2, 5) + word[at:]


def _mistype(word: str) -> str:
    """Drop, double, swap or replace a letter after the first."""
    at = random.randrange(1, len(word) - 1)
    pair = word[at : at + 2]
    slips = pair[1], pair[0] + pair, pair[::-1], random.choice(ascii_lowercase) + pair[1]
    return word[:at] + random.choice(slips) + word[at + 2 :]


def respell(texts: TextArrays, share: float) -> None:
    """Half of these texts get one letter case. Others get words shouted, stretched or mistyped."""
    words = texts.words
    for start, end in texts.tables[TEXTS].bounds[np.random.random(len(texts)) < share / 2]:
        case = random.choice([str.upper, str.lower, str.lower, str.capitalize])
        # The case of an emoticon's letter is part of its meaning.
        words[start:end] = [case(word) if word[0].isalpha() else word for word in words[start:end]]
    for numbers in draw_texts(texts, share / 2):
        change = random.choice([str.upper, _stretch, _mistype])
        for number in numbers:
            word = words[number]
            if len(word) > 3 and word.isalpha() and random.random() < _WORD_RATE:
                words[number] = change(word)


def repunctuate(texts: TextArrays, share: float) -> None:
    """This share of the sentences lose their full stop or gain one. Some are put in quotes."""
    sentences = texts.tables[SENTENCES]
    (starts, ends), lengths = sentences.bounds.T, sentences.lengths
    is_candidate = find_spans(sentences.bounds, texts.tables[CANDIDATES].bounds) >= 0
    changes_stop = (np.random.random(len(sentences)) < share) & ~is_candidate
    is_quoted = (np.random.random(len(sentences)) < share * _QUOTES_A_STOP) & ~is_candidate
    last_words = texts.words[ends - 1]
    loses_stop = changes_stop & (last_words == ".") & (lengths > 1)
    gains_stop = changes_stop & [word.isalnum() for word in last_words]

    kept = lengths - loses_stop
    new_lengths = kept + gains_stop + 2 * is_quoted
    new_ends = new_lengths.cumsum()
    new_starts = new_ends - new_lengths
    moves = new_starts + is_quoted - starts
    words = np.full(new_ends[-1], '"', dtype=object)
    words[spread(starts + moves, kept)] = texts.words[spread(starts, kept)]
    words[(ends + moves)[gains_stop]] = "."
    tokens = np.repeat(texts.tokens[starts], new_lengths)
    tokens[spread(starts + moves, kept)] = texts.tokens[spread(starts, kept)]
    texts.words, texts.tokens = words, tokens

    sentence_of = np.repeat(np.arange(len(sentences)), lengths)
    for name, table in texts.tables.items():
        start, end = table.bounds.T
        first, last = sentence_of[start], sentence_of[end - 1]
        is_whole = (start == starts[first]) & (end == ends[last])
        is_whole &= name not in WORD_TABLES
        start = np.where(is_whole, new_starts[first], start + moves[first])
        end = np.where(is_whole, new_ends[last], end.clip(max=(starts + kept)[last]) + moves[last])
        texts.tables[name] = SpanTable(np.stack([start, end], axis=1), table.values)[start < end]
