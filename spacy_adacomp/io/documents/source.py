"""Text that knows where in its file each character came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_NO_BOUNDS = np.zeros((0, 2), np.int32)


@dataclass(frozen=True, slots=True)
class SourceText:
    """Each operation keeps the places, so one reader can pass its text on to another."""

    text: str
    bounds: NDArray[np.int32]  # (characters, 2): what each one stands for in the file

    @classmethod
    def of(cls, text: str) -> "SourceText":
        """A whole file."""
        starts = np.arange(len(text), dtype=np.int32)
        return cls(text, np.stack([starts, starts + 1], axis=1))

    @classmethod
    def join(cls, parts: Iterable["SourceText"], between: str = "") -> "SourceText":
        joined: list[SourceText] = []
        for part in filter(None, parts):
            if joined and between:
                joined.append(joined[-1][-1:].replaced(between))
            joined.append(part)
        bounds = np.concatenate([_NO_BOUNDS, *(part.bounds for part in joined)])
        return cls("".join(part.text for part in joined), bounds)

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> "SourceText":
        return SourceText(self.text[part], self.bounds[part])

    @property
    def extent(self) -> tuple[int, int]:
        return int(self.bounds[0, 0]), int(self.bounds[-1, 1])

    def group(self, match: re.Match[str], name: int | str = 0) -> "SourceText":
        return self[match.start(name) : match.end(name)]

    def replaced(self, text: str) -> "SourceText":
        """Other characters, each of which stands for all of these."""
        return SourceText(text, np.full((len(text), 2), self.extent, np.int32))

    def sub(
        self, pattern: re.Pattern[str], new: "str | Callable[[re.Match[str]], str | SourceText]"
    ) -> "SourceText":
        """As `re.sub`, for a pattern that matches no empty string."""
        parts, end = [], 0
        for match in pattern.finditer(self.text):
            part = new if isinstance(new, str) else new(match)
            if part != match[0]:
                part = self.group(match).replaced(part) if isinstance(part, str) else part
                parts += [self[end : match.start()], part]
                end = match.end()
        return self.join([*parts, self[end:]]) if parts else self

    def split(self, pattern: re.Pattern[str]) -> Iterator["SourceText"]:
        end = 0
        for match in pattern.finditer(self.text):
            yield self[end : match.start()]
            end = match.end()
        yield self[end:]

    def strip(self) -> "SourceText":
        return self[len(self) - len(self.text.lstrip()) : len(self.text.rstrip())]


class SourcePassage(NamedTuple):
    """A paragraph, a heading, a message or a cue."""

    prose: SourceText
    key: str | None = None
    times: tuple[str, str] | None = None


class Comment(NamedTuple):
    content: SourceText


#: What a reader yields.
Parts = Iterator[SourcePassage | Comment]


class DamagedError(ValueError):
    """A reader's refusal, at a character of the file."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


class Lines:
    """Between offsets and lines. Lines and columns count from 1."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def start(self, line: int) -> int:
        return self._starts[line - 1] if line <= len(self._starts) else len(self._text)

    def text(self, line: int) -> str:
        return self._text[self.start(line) : self.start(line + 1)].removesuffix("\n")

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self.start(line) + 1
