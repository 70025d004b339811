"""The lines of a user's text file, in whatever way it was saved."""

import codecs
import io
import math
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TextIO

import charset_normalizer

COMPRESSIONS = ".gz", ".bz2", ".xz"
#: In characters. A longer line is a bad row, and is never held whole.
LONGEST_LINE = 50_000_000
#: The bytes from which the encoding and the format are told.
_SAMPLE_BYTES = 2**20
PEEK_CHARACTERS = 5_000_000

#: Stands for bytes that do not fit the encoding. No text can hold it, and it never leaves here.
_MISFIT = "\udcff"
codecs.register_error("adacomp_misfit", lambda error: (_MISFIT, error.end))


class Line(NamedTuple):
    number: int
    text: str  # ends with "\n", unless it is the last
    problem: str | None = None  # if so, the text is only what could be read


class TextFile:
    """An iterator over lines that can look ahead. `open_text` makes one.

    Attributes:
        opening: How the text starts, for telling its format.
        notes: For the user: what was guessed or passed over in reading.
        is_plain_utf8: False for a spreadsheet's export, with a mark or in another encoding.
        bytes_read: How far into the file on disk the reading has come; 0 in a pipe.
    """

    def __init__(
        self, name: str, stream: TextIO, encoding: str = "utf-8", unit: str = "line"
    ) -> None:
        self.name, self.unit = name, unit
        self.opening = ""
        self.notes: list[str] = []
        self.is_plain_utf8 = encoding == "utf-8"
        self.bytes_read: Callable[[], int] = lambda: 0
        self._stream = stream
        self._misfit = f"it holds a broken character, if this is {encoding}. Is --encoding needed?"
        self._n_lines = 0
        self._ahead: deque[Line] = deque()

    def __iter__(self) -> "TextFile":
        return self

    def __next__(self) -> Line:
        if self._ahead:
            return self._ahead.popleft()
        text = self._call(self._stream.readline, LONGEST_LINE + 1)
        if not text:
            raise StopIteration
        self._n_lines += 1
        problem = self._misfit if _MISFIT in text else None
        if len(text) > LONGEST_LINE and not text.endswith("\n"):
            problem = f"the line runs past the limit of {LONGEST_LINE:,} characters"
            text = f"{text[:200]}\n"
            self._skip_line()
        # Joined files have a byte-order mark where each began.
        return Line(self._n_lines, text.lstrip("\ufeff").replace(_MISFIT, "\ufffd"), problem)

    def peek(self, count: int) -> list[Line]:
        """The next lines, or fewer if they are very long."""
        lines, characters = [], 0
        for line in self:
            lines.append(line)
            characters += len(line.text)
            if len(lines) == count or characters > PEEK_CHARACTERS:
                break
        self.put_back(lines)
        return lines

    def sample(self, count: int) -> "TextFile":
        """A file of the next lines, in which to try a way of reading them."""
        sample = TextFile(self.name, io.StringIO())
        sample.put_back(self.peek(count))
        return sample

    def put_back(self, lines: list[Line]) -> None:
        self._ahead.extendleft(reversed(lines))

    def read(self, limit: int = 500_000_000) -> str:
        """All the rest, in lines of any length. A line's problem is an error."""
        pieces = []
        while self._ahead:
            line = self._ahead.popleft()
            if line.problem:
                raise ValueError(self.at(line.number, line.problem))
            pieces.append(line.text)
        size = sum(map(len, pieces))
        while piece := self._call(self._stream.read, _SAMPLE_BYTES):
            readable, misfit, _ = piece.partition(_MISFIT)
            self._n_lines += readable.count("\n")
            if misfit:
                raise ValueError(self.at(self._n_lines + 1, self._misfit))
            size += len(piece)
            if size > limit:
                raise ValueError(f"{self.name} runs past the limit of {limit:,} characters.")
            pieces.append(piece)
        return "".join(pieces).replace("\n\ufeff", "\n").lstrip("\ufeff")

    def at(self, line: int, message: object) -> str:
        return f"{self.name}, {self.unit} {line}: {message}"

    def _skip_line(self) -> None:
        while piece := self._call(self._stream.readline, _SAMPLE_BYTES):
            if piece.endswith("\n"):
                break

    def _call(self, read: Callable[[int], str], size: int) -> str:
        try:
            return read(size)
        except Exception as error:  # each compression has errors of its own
            raise ValueError(
                f"{self.name}: unreadable after line {self._n_lines}: {error}"
            ) from None


def kind_of(name: str) -> str:
    """A file's suffix: csv for both a.csv and A.CSV.gz."""
    path = PurePath(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSIONS else path).suffix[1:]


def as_text(path: str | PurePath) -> str:
    """A file's name, which on Linux may be any bytes."""
    return str(path).encode(errors="replace").decode()


@contextmanager
def open_text(path: str | Path, encoding: str | None = None) -> Iterator[TextFile]:
    """Open a local file, or standard input for "-". It may be compressed, with any line ends.

    Without `encoding`, it is UTF-8, UTF-16, UTF-32 or Windows-1252.
    """
    is_stdin = str(path) == "-"
    name = "standard input" if is_stdin else as_text(path)
    with ExitStack() as stack:
        on_disk: Any = sys.stdin.buffer if is_stdin else stack.enter_context(open(path, "rb"))
        stream = stored = io.BufferedReader(on_disk, _SAMPLE_BYTES)
        stack.callback(stored.detach)  # standard input stays open
        try:
            stream = _decompressed(stored, PurePath(name).suffix.lower())
            sample = stream.peek(_SAMPLE_BYTES)
        except Exception as error:
            raise ValueError(f"{name}: unreadable: {error}") from None
        known = encoding or _detect_encoding(sample, name)
        try:
            text = io.TextIOWrapper(stream, known, "adacomp_misfit")
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
        stack.callback(text.detach)

        file = TextFile(name, text, codecs.lookup(known).name)
        start = sample.decode(known, "replace")
        file.is_plain_utf8 &= not start.startswith("\ufeff")
        file.opening = start.lstrip("\ufeff")[:100_000]
        if encoding is None and known == "cp1252":
            file.notes += _note_on_cp1252(file, start)
        if stored.seekable():
            file.bytes_read = stored.tell
        yield file


def _decompressed(stream: Any, suffix: str) -> Any:
    """Gzip goes by the content, since a pipe has no name and a browser may unzip a download."""
    if stream.peek(2).startswith(b"\x1f\x8b"):
        suffix = ".gz"
    elif suffix not in (".bz2", ".xz"):
        return stream
    # Imported late, since it imports every cloud's client. This part of it fetches no URL.
    from smart_open.compression import compression_wrapper

    unpacked: Any = compression_wrapper(stream, "rb", suffix)
    return io.BufferedReader(unpacked, _SAMPLE_BYTES)


def _detect_encoding(sample: bytes, name: str) -> str:
    while len(sample) > _SAMPLE_BYTES - 1000 and not sample[-2:].isascii():
        sample = sample[:-4]  # so as not to end inside a character
    unmarked = _unmarked_encodings(sample)
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=["utf_16", "utf_32", *unmarked], threshold=math.inf
    ).best()
    is_noise = match is None or (match.chaos > 1 and not match.bom)
    if is_noise and b"\0" in sample:
        raise ValueError(
            f"{name} is not text. Save a spreadsheet as .xlsx or CSV, and unpack an archive. If it "
            "is damaged text, pass --encoding."
        )
    return match.encoding if match else unmarked[0]


def _unmarked_encodings(sample: bytes) -> list[str]:
    """The candidates for a file with no byte-order mark.

    Offered them all, the library takes "café" for UTF-16, and UTF-8 with one stray byte for
    Windows-1252, which would garble every other accent.
    """
    if sample.count(0) > len(sample) / 8:
        return ["utf_16_le", "utf_16_be"]
    decoded = sample.decode(errors="ignore")
    n_stray_bytes = len(sample) - len(decoded.encode())
    n_accents = len(decoded) - len(decoded.encode("ascii", "ignore"))
    return ["cp1252" if n_stray_bytes > 10 * n_accents else "utf_8"]


def _note_on_cp1252(file: TextFile, start: str) -> list[str]:
    """Other old encodings look the same, so the user gets a word to check."""
    word = re.search(r"[!-~]{0,20}[^\0-\x7f]\S{0,20}", start)
    if word is None:
        return []
    line = start.count("\n", 0, word.start()) + 1
    return [file.at(line, f"not UTF-8, so read as Windows-1252, as in {word[0]!r}")]
