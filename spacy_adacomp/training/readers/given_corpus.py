"""A corpus reader for models that are given their tokens and trees."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ...heads.gold import BRACKETS_KEY
from ...pipeline.aligner import settle


class GivenTreesCorpus:
    """Unlike spaCy's reader, this one does not tokenise the texts again.

    The Doc that the pipeline gets has its reference's tokens, parts of speech, sentences
    and gold brackets, and no other gold. A reference with no sentences is one sentence.

    Args:
        path: A `.spacy` file.
        for_training: Leave the brackets off. Training reads the reference's, and spaCy
            would copy them at every step.
    """

    def __init__(self, path: Path, for_training: bool = False) -> None:
        self.path = Path(path)
        self.for_training = for_training

    def __call__(self, nlp: Language) -> Iterator[Example]:
        status = self.path.stat()
        version = status.st_mtime_ns, status.st_size
        pairs = _read(nlp.vocab, self.path.resolve(), version, self.for_training)
        return (Example(*pair) for pair in pairs)


# spaCy makes one reader to initialise and another to train, and reading spans is slow.
@lru_cache(maxsize=2)
def _read(vocab: Vocab, path: Path, version: object, for_training: bool) -> list[tuple[Doc, Doc]]:
    references = [doc for doc in DocBin().from_disk(path).get_docs(vocab) if len(doc)]
    for reference in references:
        settle(reference)
    return [(_without_answers(doc, for_training), doc) for doc in references]


def _without_answers(reference: Doc, for_training: bool) -> Doc:
    words, spaces = reference.to_array(["ORTH", "SPACY"]).T.tolist()
    doc = Doc(reference.vocab, words=words, spaces=spaces)
    columns = reference.to_array(["POS", "SENT_START"]).astype("int64")
    columns[1:, 1][columns[1:, 1] == 0] = -1
    doc.from_array(["POS", "SENT_START"], columns.astype("uint64"))  # type: ignore[arg-type]
    brackets = reference.spans.get(BRACKETS_KEY, ())
    if not (for_training and brackets):
        doc.spans[BRACKETS_KEY] = [Span(doc, b.start, b.end, b.label) for b in brackets]
    return doc
