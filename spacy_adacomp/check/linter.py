"""Finding expressions in documents, and their places."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..idioms.kinds import kind_in_words
from ..io.documents.prose import MASK
from ..io.documents.readers import Document
from ..io.documents.source import SourcePassage, SourceText
from ..io.pipelines import load_pipeline
from ..io.tokenising import make_doc
from ..results.expressions import Found, accepted, all_found
from ..text.doc_words import DocWords
from .comments import Switches
from .settings import CheckSettings

T = TypeVar("T")

#: A passage that is longer than a Doc should be is cut after a sentence, or else a word.
_PIECE = re.compile(r".{1,50000}\Z|.{1,50000}[.!?] |.{1,50000} |.{50000}", re.DOTALL)
_BATCH_CHARACTERS = 100_000
#: Typesetters put these beside a dash, where they keep spaCy from splitting the words.
_JOINERS = str.maketrans("\u2060\u200b", "  ")
#: A token may have a bracket or a tag stuck to it.
_WORDS = re.compile(r"[\w%{$].*(?:\w|\}|(?<=s)['\u2019])|\w", re.DOTALL)


class Finding(NamedTuple):
    """Columns count characters from 1, and `end_column` is the one after the last."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    id: str
    kind: str
    meaning: str | None
    idiomaticity: float | None
    key: str | None
    start_time: str | None

    @property
    def message(self) -> str:
        found = f'{kind_in_words(self.kind)} "{self.text}"'
        return f'{found} means "{self.meaning}"' if self.meaning else found


class Linter:
    def __init__(self, settings: CheckSettings) -> None:
        self._nlp, pipe = load_pipeline(settings.model)
        self._state, self._kinds = pipe.state, settings.kinds
        threshold = settings.threshold
        self._threshold = pipe.settings.idiom_threshold if threshold is None else threshold
        # The model has learned the contexts of its own expressions alone.
        known = self._state.idioms.inventory
        pipe.add_idioms(
            [
                each if known.get(each["idiom"]) else each | {"always": True}
                for each in settings.idioms
            ]
        )
        self._house_ids = {entry["id"] for entry in settings.idioms}
        self._allowed = {_name_key(name) for text in settings.allow for name in self._names(text)}

    def check(self, documents: Sequence[tuple[str, Document]]) -> list[list[Finding]]:
        """For each path and its document. Many short files are quicker together."""
        findings: list[list[Finding]] = [[] for _ in documents]
        switches = [Switches(document) for _, document in documents]
        pieces = (
            _Piece(number, passage, passage.prose.group(piece))
            for number, (_, document) in enumerate(documents)
            for passage in document.passages
            for piece in _PIECE.finditer(passage.prose.text)
        )
        for batch in batches(pieces, _BATCH_CHARACTERS, lambda piece: len(piece.prose)):
            for piece, found, words in self._find(batch):
                if not switches[piece.document].is_off(*words.extent):
                    path, document = documents[piece.document]
                    findings[piece.document].append(_describe(found, words, piece, path, document))
        return [sorted(each, key=lambda finding: finding[:5]) for each in findings]

    def _find(self, pieces: list["_Piece"]) -> Iterator[tuple["_Piece", Found, SourceText]]:
        with self._nlp.memory_zone(), self._state.overriding(idiom_threshold=self._threshold):
            texts = (piece.prose.text.translate(_JOINERS) for piece in pieces)
            tokenised = (make_doc(self._nlp, text) for text in texts)
            docs = self._nlp.pipe(tokenised, batch_size=len(pieces))
            for piece, doc in zip(pieces, docs, strict=True):
                for found in accepted(all_found(doc, self._state.settings.prefix)):
                    words = _words_of(found, piece.prose)
                    if words and self._is_reported(found, words.text):
                        yield piece, found, words

    def _is_reported(self, found: Found, text: str) -> bool:
        find = found.find
        is_wanted = find.kind in self._kinds or find.id in self._house_ids
        return is_wanted and self._allowed.isdisjoint(map(_name_key, [find.id, text]))

    def _names(self, allowed: str) -> Iterator[str]:
        """The words themselves, and the id of each expression that they are a form of."""
        yield allowed
        inventory = self._state.idioms.inventory
        if idiom := inventory.get(allowed):
            yield idiom.id
        matches = inventory.find(DocWords(self._nlp.make_doc(allowed)).words)
        longest = max((match.end - match.start for match in matches), default=0)
        yield from (m.idiom.id for m in matches if m.end - m.start == longest)


class _Piece(NamedTuple):
    document: int
    passage: SourcePassage
    prose: SourceText


def batches(items: Iterable[T], size: int, size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Each ends with the item that takes it to `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _name_key(name: str) -> str:
    """The same for "A piece of cake" and "piece of cake"."""
    return re.sub(r"^(?:an?|the) ", "", " ".join(name.casefold().split()))


def _words_of(found: Found, prose: SourceText) -> SourceText | None:
    """None for a find that starts or ends in code or a URL."""
    start, end = found.span.start_char, found.span.end_char
    if words := _WORDS.search(prose.text, start, end):
        start, end = words.span()
    for mask in MASK.finditer(prose.text, max(start - 6, 0), end + 6):
        if mask.start() <= start < mask.end() or mask.start() < end <= mask.end():
            return None
    return prose[start:end]


def _describe(
    found: Found, words: SourceText, piece: _Piece, path: str, document: Document
) -> Finding:
    def unmasked(mask: re.Match[str]) -> str:
        return document.text[slice(*words.group(mask).extent)]

    start, end = words.extent
    end_line, last_column = document.lines.position(end - 1)
    line, column = document.lines.position(start)
    times = piece.passage.times
    return Finding(
        path,
        line,
        column,
        end_line,
        last_column + 1,
        text=" ".join(MASK.sub(unmasked, words.text).split()),
        id=found.find.id,
        kind=found.find.kind,
        meaning=found.find.meaning,
        idiomaticity=None if found.idiomaticity is None else round(found.idiomaticity, 3),
        key=piece.passage.key,
        start_time=times[0] if times else None,
    )
