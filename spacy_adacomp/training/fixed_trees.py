"""Trees from the bundled model's parser, for models that have none of their own."""

from collections.abc import Sequence

import spacy
from spacy.tokens import Doc

from ..pipeline.gold import BRACKETS_KEY
from ..pipeline.view import View
from .evaluation import component


class TreeFixer:
    """Writes each Doc's tree to its `gold_brackets`, single words included."""

    def __init__(self) -> None:
        self._nlp = spacy.blank("en")
        self._nlp.add_pipe("adacomp")

    @property
    def fingerprint(self) -> str:
        """Names the weights that the trees come from."""
        return component(self._nlp).state.shim.fingerprint

    def __call__(self, docs: Sequence[Doc]) -> None:
        parses = component(self._nlp).pipe(doc.copy() for doc in docs)
        for doc, parsed in zip(docs, parses, strict=True):
            view = View.of(parsed, "")
            assert view is not None
            nodes = [extent for r in view.records for extent in r.bounds[: r.n_nodes]]
            doc.spans[BRACKETS_KEY] = [view.cover(doc, *extent) for extent in nodes]


def as_one_sentence(doc: Doc) -> Doc:
    for token in doc:
        token.is_sent_start = token.i == 0
    return doc
