"""The annotated Docs of a user's corpus, for the commands that search one."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated

import typer
from spacy.tokens import Doc
from spacy.util import minibatch

from ..heads.gold import BRACKETS_KEY
from ..io.pipelines import load_pipeline
from ..io.sources import InputFiles
from ..io.terminal import echo
from ..io.tokenising import make_doc
from ..parsers.given import GivenTrees
from ..training.corpus.fixed_trees import TreeFixer
from ..training.corpus.user_corpus import read_docs
from ..training.evaluate.predictions import annotate

CORPUS_HELP = (
    "CSV, TSV, JSONL or lines of text, compressed or not; Parquet; a folder of text files; a "
    ".spacy file; or - for standard input."
)
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON lines in place of a table.")]
_BATCH_SIZE = 256


class CorpusReader:
    """Gives any pipeline the trees that it needs. Bad rows are reported and passed over.

    Attributes:
        n_texts, n_bad_rows: How many have been read so far.
    """

    def __init__(self, model: str | None) -> None:
        self.nlp, self.pipe = load_pipeline(model)
        self.n_texts = self.n_bad_rows = 0

    @cached_property
    def _fix_trees(self) -> TreeFixer:
        return TreeFixer()

    def docs(self, source: InputFiles) -> Iterator[Doc]:
        is_docbin = source.path.suffix == ".spacy"
        docs = read_docs(source.path, self.nlp.vocab) if is_docbin else self._tokenise(source)
        for batch in minibatch(docs, _BATCH_SIZE):
            self.n_texts += len(batch)
            yield from self.annotate(batch)
        if not self.n_texts:
            raise ValueError(f"{source.path} has no texts.")

    def annotate(self, docs: list[Doc]) -> Iterable[Doc]:
        """Gold brackets are kept. A paper's model has no parser, and gets the bundled one's."""
        if isinstance(self.pipe.settings.parser, GivenTrees):
            if bare := [doc for doc in docs if not doc.spans.get(BRACKETS_KEY)]:
                self._fix_trees(bare)
        elif not any(doc.spans.get(BRACKETS_KEY) for doc in docs):
            return self.nlp.pipe(docs)
        return [eg.predicted for eg in annotate(self.nlp, self.pipe, docs, gold_trees=True)]

    def _tokenise(self, source: InputFiles) -> Iterator[Doc]:
        for chunk in source.chunks():
            for note in chunk.notes:
                echo(f"Note: {note}", err=True)
            for place, cells, problem in chunk.rows:
                text = cells.get("text")
                if problem is None and not isinstance(text, str):
                    problem = "it has no text" if text is None else "the text is not a string"
                elif problem is None and len(str(text)) > self.nlp.max_length:
                    problem = f"the text has over {self.nlp.max_length:,} characters"
                if problem is not None:
                    self.n_bad_rows += 1
                    echo(f"Bad row: {place}: {problem}", err=True)
                elif str(text).strip():
                    yield make_doc(self.nlp, str(text))

    def raise_for_bad_rows(self) -> None:
        if self.n_bad_rows:
            raise ValueError(f"Bad rows: {self.n_bad_rows}. The results above are without them.")
