"""Telling the line breaks that end a sentence from those of hard-wrapped text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from . import closed_classes as closed
from .markup import HIDDEN, PARAGRAPH

#: A line, and all the blanks after it.
_LINE = re.compile(rf"(?P<line>[^\s{HIDDEN}][^\n\r{PARAGRAPH}]*+)(?P<gap>[\s{HIDDEN}]*+)")
_BLANK_LINE = re.compile(rf"{PARAGRAPH}|\n[^\n]*+\n|\r\r")
_ITEM = re.compile(r"(?:[-*+\u2013\u2022\u2023\u25aa\u25cf\u25e6]|\(?(?:\d{1,2}|[a-z])[.)])\s")
_HEADING = re.compile(r"#{1,6}\s")
_UNDERLINE = re.compile(r"([-=~^*_])\1{2,}+$")
#: "Ann: ", "agent 7: " or "[12:03]".
_SPEAKER = re.compile(r"\[\d[^\]]{3,24}\]|[\w@.-]{1,20}(?: \w{1,20})?: ")
_FIRST_WORD = re.compile(r"[^\W_]+")
_STOP_AT_END = re.compile(r"""[.!?:]["'\u201d\u2019)\]]{0,3}$""")
#: No sentence ends with one of these.
_DANGLING = closed.ARTICLES | closed.word_set(
    "my your our their and or but nor of with from than very because &"
)
_SELDOM_LAST = closed.PREPOSITIONS | closed.CONJUNCTIONS | closed.AUXILIARIES | {"not", "that"}
#: With a capital, these start a sentence and not a name.
_OPENERS = closed.FUNCTION_WORDS - {"i", "may", "will", "us"}

#: A wrapped line has at least this share of the longest line's width, with the next word.
_FULL_SHARE = 0.8
#: A longer line holds something that could not be wrapped.
_USUAL_WIDTH = 80
#: Narrower lines are often full by chance.
_LEAST_WIDTH = 50
#: The same, for three lines or more that start with a capital.
_LEAST_WIDTH_OF_PROSE = 28


class _Line(NamedTuple):
    text: str  # what is visible
    width: int  # as it was typed
    end: int  # the offset of the break after it

    @property
    def first_word(self) -> str:
        word = _FIRST_WORD.search(self.text)
        return word[0] if word else ""

    @property
    def starts_lower(self) -> bool:
        return self.first_word[:1].islower()

    @property
    def has_stop(self) -> bool:
        return bool(_STOP_AT_END.search(self.text[-4:]))


def sentence_breaks(text: str) -> Iterator[int]:
    """The offsets of the line breaks that end a sentence, in a text whose markup is hidden."""
    if "\n" not in text and "\r" not in text and PARAGRAPH not in text:
        return
    lines = []
    for match in _LINE.finditer(text):
        visible = match["line"].replace(HIDDEN, "").strip()
        lines.append(_Line(visible, len(match["line"]), match.end("line")))
        if _BLANK_LINE.search(match["gap"]) or match.end() == len(text):
            yield from _Paragraph(lines).breaks()
            lines = []


def starts_item(text: str, start: int) -> bool:
    """Whether a list's marker, such as "1. ", is at this offset."""
    return bool(_ITEM.match(text, start))


class _Paragraph:
    """The lines between two blank ones, and what they show of how they were broken."""

    def __init__(self, lines: list[_Line]) -> None:
        self.lines = lines
        self.width = min(max(line.width for line in lines), _USUAL_WIDTH)
        self.is_list = sum(bool(_ITEM.match(line.text)) for line in lines) > 1
        self.is_dialogue = 2 * sum(bool(_SPEAKER.match(line.text)) for line in lines) > len(lines)
        self.has_lower_line = any(line.starts_lower for line in lines[1:])
        first, last = lines[0], lines[-1]
        self.is_punctuated = last.has_stop and (last.text[-1] == "." or not first.starts_lower)
        is_like_prose = len(lines) > 2 and not first.starts_lower
        least_width = _LEAST_WIDTH_OF_PROSE if is_like_prose else _LEAST_WIDTH
        self.is_filled = self.width >= least_width and all(
            line.has_stop or self._is_full(line, following) for line, following in pairwise(lines)
        )

    def breaks(self) -> Iterator[int]:
        for line, following in pairwise(self.lines):
            if _UNDERLINE.match(following.text):
                continue
            if self._is_marked(line, following) or not self._is_wrapped(line, following):
                yield line.end
        yield self.lines[-1].end

    def _is_marked(self, line: _Line, following: _Line) -> bool:
        """Whether a heading, a list's marker or a speaker's name shows a break."""
        if _HEADING.match(line.text) or _HEADING.match(following.text):
            return True
        if _ITEM.match(following.text):
            return self.is_list or line.has_stop
        if _SPEAKER.match(following.text):
            return self.is_dialogue
        return bool(_UNDERLINE.match(line.text))

    def _is_full(self, line: _Line, following: _Line) -> bool:
        next_word = following.text.partition(" ")[0]
        return line.width + 1 + len(next_word) > _FULL_SHARE * self.width

    def _is_wrapped(self, line: _Line, following: _Line) -> bool:
        last_word = line.text.rpartition(" ")[2]
        if last_word in _DANGLING or last_word[-1] == ",":
            return True
        is_full = self._is_full(line, following)
        if following.starts_lower:
            is_one_sentence = len(self.lines) == 2 and not line.starts_lower
            is_long = is_full and line.width >= _LEAST_WIDTH
            return self.is_punctuated or self.is_filled or is_one_sentence or is_long
        word = following.first_word
        if not is_full or (word.istitle() and word.lower() in _OPENERS):
            return False
        is_unfinished = last_word in _SELDOM_LAST
        signs_of_prose = [self.is_punctuated, self.is_filled, self.has_lower_line, is_unfinished]
        return sum(signs_of_prose) > 1
