"""Trees from the bundled model's parser, for models that have none of their own."""

from collections.abc import Sequence

from spacy.tokens import Doc

from ...heads.gold import BRACKETS_KEY
from ...io.pipelines import load_pipeline
from ...results.doc_scores import DocScores


class TreeFixer:
    """Writes each Doc's tree to its `gold_brackets`, single words included."""

    def __init__(self) -> None:
        _, self._pipe = load_pipeline(None)

    @property
    def fingerprint(self) -> str:
        """Names the weights that the trees come from."""
        return self._pipe.state.shim.fingerprint

    def __call__(self, docs: Sequence[Doc]) -> None:
        parses = self._pipe.pipe(doc.copy() for doc in docs)
        for doc, parsed in zip(docs, parses, strict=True):
            scores = DocScores.require(parsed, "")
            nodes = [extent for record in scores.records for extent in record.nodes]
            doc.spans[BRACKETS_KEY] = [scores.cover(doc, *extent) for extent in nodes]
