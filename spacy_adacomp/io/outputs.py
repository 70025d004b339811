"""Where results go: a stream, or a file in the making, which a later run can take up."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from ..saving import naming, put_in_place, replacing
from .formats import Format
from .job import ChunkTask, ScoredChunk
from .terminal import escaped_lines


def is_file(output: Path | None) -> bool:
    """Or else standard output, a pipe or a device."""
    return output is not None and (output.is_file() or not output.exists())


@contextmanager
def open_output(output: Path | None, format: Format, settings: str) -> Iterator["Stream | Draft"]:
    """A file gets its name when the block ends without an error.

    Args:
        settings: A digest of all that decides the results, apart from the input.
    """
    if output is None:
        yield Stream(sys.stdout.buffer, "standard output")
    elif not is_file(output):
        with naming(output), output.open("wb") as stream:
            yield Stream(stream, str(output))
    else:
        with _open_draft(output.resolve(), settings) as draft:
            yield draft
            with naming(output):
                draft.finish(format)


@contextmanager
def _open_draft(output: Path, settings: str) -> Iterator["Draft"]:
    """The folder stays behind only if it holds unfinished work."""
    folder = output.with_name(f"{output.name}.unfinished")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"Another run is writing {output}.") from None
    draft = Draft(output, folder, settings)
    try:
        yield draft
    finally:
        has_work = draft.close()
        for name in () if has_work else ("journal", "chunks"):
            (folder / name).unlink(missing_ok=True)
        lock.release()
        if not has_work:
            with suppress(OSError):  # it holds something that is not ours
                (folder / "lock").unlink(missing_ok=True)
                folder.rmdir()


class Stream:
    """It remembers nothing of earlier runs."""

    is_stale = False

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name = stream, name

    def recall(self, task: ChunkTask) -> ScoredChunk | None:
        return None

    def write(self, result: ScoredChunk) -> None:
        data = result.data or b""
        if self._stream.isatty():
            data = escaped_lines(data.decode(errors="replace")).encode()
        with naming(self._name):
            self._stream.write(data)
            self._stream.flush()


class Draft:
    """The chunks so far, and a journal with a line for each.

    A line is written once its chunk is on disk. It has digests of the settings and of the
    chunk's input, so a later run keeps exactly those chunks that it would write itself.
    """

    def __init__(self, output: Path, folder: Path, settings: str) -> None:
        self._output, self._folder, self._settings = output, folder, settings
        self._chunks = (self._folder / "chunks").open("a+b")
        self._journal = (self._folder / "journal").open("a+b")
        self._journal.seek(0)
        self._chunks_end = self._journal_end = 0
        self._is_cut = self._is_finished = False
        #: An earlier run left work that does not fit this one.
        self.is_stale = False

    def recall(self, task: ChunkTask) -> ScoredChunk | None:
        """An earlier run's result for the next task. After one None, the rest is to do."""
        line = self._journal.readline()
        try:
            entry = json.loads(line) if line.endswith(b"\n") else None
        except ValueError:
            return None
        if entry is None or entry["end"] > os.fstat(self._chunks.fileno()).st_size:
            return None
        if (entry["settings"], entry["input"]) != (self._settings, task.digest):
            self.is_stale = True
            return None
        self._chunks_end, self._journal_end = entry["end"], self._journal.tell()
        chunk, problems = task.chunk, entry["problems"]
        return ScoredChunk(
            task.digest, None, len(chunk.rows), problems, chunk.notes, chunk.position
        )

    def write(self, result: ScoredChunk) -> None:
        if result.data is not None:
            with naming(self._output):
                self._append(result.data, result)

    def _append(self, data: bytes, result: ScoredChunk) -> None:
        self._cut()
        self._chunks.write(data)
        _sync(self._chunks)
        self._chunks_end += len(data)
        entry = {
            "settings": self._settings,
            "input": result.digest,
            "end": self._chunks_end,
            "problems": result.problems,
        }
        self._journal.write(f"{json.dumps(entry)}\n".encode())
        self._journal.flush()

    def finish(self, format: Format) -> None:
        """Put the whole file in place, in one step."""
        self._cut()
        self._chunks.close()
        if format.joiner:
            with replacing(self._output) as draft, draft.open("wb") as stream:
                format.joiner(self._read, stream)
        else:
            put_in_place(self._folder / "chunks", self._output)
        self._is_finished = True

    def close(self) -> bool:
        """Whether there is work to keep."""
        with suppress(OSError):  # a full disk has been reported already
            self._chunks.close()
        with suppress(OSError):
            self._journal.close()
        return not self._is_finished and (self._folder / "journal").stat().st_size > 0

    def _cut(self) -> None:
        """Drop whatever an earlier run wrote after the chunks that were recalled."""
        if not self._is_cut:
            for stream, end in (self._journal, self._journal_end), (self._chunks, self._chunks_end):
                stream.truncate(end)
                stream.seek(end)
                _sync(stream)
            self._is_cut = True

    def _read(self) -> Iterator[bytes]:
        folder = self._folder
        with (folder / "journal").open("rb") as journal, (folder / "chunks").open("rb") as chunks:
            for entry in map(json.loads, journal):
                yield chunks.read(entry["end"] - chunks.tell())


def _sync(stream: BinaryIO) -> None:
    stream.flush()
    os.fsync(stream.fileno())
