"""The lines of a user's text file, in whatever way it was saved."""

import codecs
import gzip
import io
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..text.words import UNDECODED

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1": "a Parquet file",
    b"%PDF-": "a PDF",
}


class Line(NamedTuple):
    number: int
    text: str  # ends with "\n", unless it is the last


class TextFile:
    """An iterator over lines that can look ahead. `open_text` makes one.

    Attributes:
        notes: For the user: what was guessed or passed over in reading.
        has_bom: It began with a byte-order mark, as a spreadsheet's Unicode exports do.
        bytes_read: How far into the file on disk the reading has come; 0 in a pipe.
    """

    def __init__(self, name: str, stream: Iterable[str], *, may_be_cp1252: bool = False) -> None:
        self.name = name
        self.notes: list[str] = []
        self.has_bom = False
        self.bytes_read: Callable[[], int] = lambda: 0
        self._lines = self._read(stream, may_be_cp1252)
        self._ahead: deque[Line] = deque()

    def __iter__(self) -> "TextFile":
        return self

    def __next__(self) -> Line:
        return self._ahead.popleft() if self._ahead else next(self._lines)

    def peek(self, count: int) -> list[Line]:
        lines = list(islice(self, count))
        self.put_back(lines)
        return lines

    def put_back(self, lines: list[Line]) -> None:
        self._ahead.extendleft(reversed(lines))

    def at(self, line: int, message: object) -> str:
        return f"{self.name}, line {line}: {message}"

    def _read(self, stream: Iterable[str], may_be_cp1252: bool) -> Iterator[Line]:
        number, noted = 0, False
        try:
            for number, text in enumerate(stream, 1):
                if may_be_cp1252 and UNDECODED.search(text) and not _has_utf8(text):
                    text = text.encode(errors="surrogateescape").decode("cp1252", "surrogateescape")
                    if not noted:
                        word = next(word for word in text.split(" ") if not word.isascii())
                        guess = f"not UTF-8, so read as Windows-1252, as in {word.strip()[:40]!r}"
                        self.notes.append(self.at(number, guess))
                        noted = True
                # Joined files have a byte-order mark where each began.
                yield Line(number, text.lstrip("\ufeff"))
        except (UnicodeError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{self.name}: unreadable after line {number}: {error}") from None


def _has_utf8(text: str) -> bool:
    return not UNDECODED.sub("", text).isascii()


@contextmanager
def open_text(path: str | Path, encoding: str | None = None) -> Iterator[TextFile]:
    """Open a file, or standard input for "-". It may be gzipped, with any line ends.

    Without `encoding`, it is UTF-8, UTF-16 or UTF-32, and a line that is none of these is
    Windows-1252.
    """
    name = "standard input" if str(path) == "-" else str(path)
    with ExitStack() as stack:
        stream: Any = (
            sys.stdin.buffer if str(path) == "-" else stack.enter_context(open(path, "rb"))
        )
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
        on_disk = stream
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
        try:
            head = stream.peek(512)[:512]
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{name}: a damaged gzip file: {error}") from None
        for magic, kind in _NOT_TEXT.items():
            if head.startswith(magic):
                raise ValueError(f"{name} is {kind}, not text. Save it as CSV or JSONL.")
        known = encoding or _detect_encoding(head)
        try:
            text = io.TextIOWrapper(stream, known or "utf-8", "surrogateescape")
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
        stack.callback(text.detach)  # standard input stays open
        file = TextFile(name, text, may_be_cp1252=known is None)
        file.has_bom = head.startswith(tuple(_MARKS))
        if on_disk.seekable():
            file.bytes_read = on_disk.tell
        yield file


def _detect_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if 4 * max(even, odd) > len(head):  # Latin letters in UTF-16 have one zero byte
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
