"""Turning a chunk of the input into a chunk of the output, in whichever process."""

import hashlib
from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc, DocBin
from spacy.util import import_file

from .annotations import plain
from .annotator import RowScorer
from .formats import Format, compress
from .sources import Chunk, InputFiles, InputRow
from .terminal import escaped
from .tidy import TidyTable


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know. It holds no pipeline, so it is cheap to send."""

    model: str | None
    code: Path | None
    idioms: list[dict[str, Any]]
    terms: dict[str, str] | None
    phrases: bool
    device: str | None
    format: Format
    compression: str | None  # a suffix, such as ".gz"
    table: TidyTable | None = None  # in place of a row for each text


class ChunkTask(NamedTuple):
    number: int
    chunk: Chunk

    @property
    def digest(self) -> str:
        return _digest(self.number, self.chunk.header, self.chunk.rows, self.chunk.arrow)


class ScoredChunk(NamedTuple):
    digest: str
    #: None if an earlier run wrote it.
    data: bytes | None
    rows: int
    problems: list[str]
    notes: list[str]
    position: int


def tasks(source: InputFiles) -> Generator[ChunkTask, None, None]:
    return (ChunkTask(number, chunk) for number, chunk in enumerate(source.chunks()))


class Worker:
    """Loads the job's pipeline once, and then does tasks."""

    def __init__(self, job: Job) -> None:
        if job.code is not None:
            import_file("python_code", job.code)
        self._job = job
        self._scorer = RowScorer(job.model, job.idioms, job.terms, job.phrases, job.device)

    @cached_property
    def digest(self) -> str:
        """Two workers with the same one give the same rows, on whichever device."""
        nlp, state = self._scorer.nlp, self._scorer.pipe.state
        return _digest(
            version("spacy_adacomp"),
            replace(self._job, model=None, code=None, device=None),
            self._job.code and self._job.code.read_bytes(),
            nlp.config.to_str(),
            (state.shim.fingerprint, state.labels, state.values, state.idioms.changes()),
        )

    def __call__(self, task: ChunkTask) -> ScoredChunk:
        chunk, input_rows = task.chunk, task.chunk.rows
        texts = [None if input_row.problem else input_row.cells["text"] for input_row in input_rows]
        is_docbin = self._job.format is Format.SPACY
        scorer = self._scorer
        with scorer.nlp.memory_zone():
            scored = scorer.map(self._with_terms if is_docbin else scorer.to_row, texts)
            errors = [
                _error(input_row, found) if isinstance(found, ValueError) else None
                for input_row, found in zip(input_rows, scored, strict=True)
            ]
            outcomes = zip(input_rows, scored, errors, strict=True)
            if is_docbin:
                docs = (self._doc(*outcome) for outcome in outcomes)
                data = DocBin(store_user_data=True, docs=docs).to_bytes()
            else:
                rows = [self._row(*outcome) for outcome in outcomes]
                data = self._job.format.dump(rows, chunk, scorer.lists, self._job.table)
        data = compress(data, self._job.compression)
        problems = list(filter(None, errors))
        return ScoredChunk(
            task.digest, data, len(input_rows), problems, chunk.notes, chunk.position
        )

    def _with_terms(self, doc: Doc) -> Doc:
        if self._scorer.find_terms:
            doc.spans["terms"] = self._scorer.find_terms(doc)
        return doc

    def _row(self, input_row: InputRow, row: Any, error: str | None) -> dict[str, Any]:
        return input_row.cells | (self._scorer.bad_row(error) if error else row)

    def _doc(self, input_row: InputRow, doc: Any, error: str | None) -> Doc:
        columns = plain(input_row.cells)
        if error:
            doc = Doc(self._scorer.nlp.vocab)
            doc.user_data["error"] = error
        else:
            del columns["text"]
        doc.user_data["columns"] = columns
        return doc


def _error(input_row: InputRow, error: ValueError) -> str:
    cause = " ".join(str(input_row.problem or error).splitlines())
    return escaped(f"{input_row.place}: {cause}")


def _digest(*values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=16).hexdigest()
