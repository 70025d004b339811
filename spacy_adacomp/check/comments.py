"""The comments that turn the check off."""

import re
from bisect import bisect_right

from ..io.documents.readers import Document

_SWITCH = re.compile(r"\s*adacomp-(enable|disable(?:-next-line|-line)?)(?![\w-]*\w)")


class Switches:
    def __init__(self, document: Document) -> None:
        self._lines = document.lines
        self._off_lines: set[int] = set()
        self._offsets, self._is_off = [-1], [False]
        for (content,) in sorted(document.comments, key=lambda each: each.content.extent):
            if (switch := _SWITCH.match(content.text)) is None:
                continue
            start, end = content.extent
            if switch[1] == "disable-line":
                self._off_lines.add(self._lines.position(start)[0])
            elif switch[1] == "disable-next-line":
                self._off_lines.update(self._next_lines(document, end))
            else:
                self._offsets.append(start)
                self._is_off.append(switch[1] == "disable")

    def is_off(self, start: int, end: int) -> bool:
        """For a find between these offsets."""
        first, last = self._lines.position(start)[0], self._lines.position(end - 1)[0]
        is_in_block = self._is_off[bisect_right(self._offsets, start) - 1]
        return is_in_block or not self._off_lines.isdisjoint(range(first, last + 1))

    def _next_lines(self, document: Document, offset: int) -> range:
        """The next line with prose, or the whole of a message or a cue, which hold no comment."""
        after = self._lines.start(self._lines.position(offset - 1)[0] + 1)
        passages = document.passages
        number = bisect_right(passages, after, key=lambda passage: passage.prose.extent[1])
        if number == len(passages):
            return range(0)
        prose, key, times = passages[number]
        first = self._lines.position(max(after, prose.extent[0]))[0]
        last = first if key is None and times is None else self._lines.position(prose.extent[1])[0]
        return range(first, last + 1)
