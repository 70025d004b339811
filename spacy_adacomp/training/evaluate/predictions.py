"""Running a pipeline over a corpus, to set its answer beside each gold label."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...heads.gold import BRACKETS_KEY, gold_labels
from ...io.tokenising import make_doc
from ...parsers.given import GivenTrees
from ...pipeline.component import AdaComp
from ...results.scores import sentiment_probs
from ...sentiment_scale import centred, leans
from ...text.doc_words import DocWords
from .label_bridge import LabelBridge

#: The key of `doc.spans` that has the labelled spans scored in the same batch as their trees.
_ASKED_KEY = "adacomp_evaluated"


class Prediction(NamedTuple):
    """For one labelled span. The numbers are None for labels without values."""

    start: int  # in the words of its text
    words: list[str]
    is_root: bool
    gold: tuple[str, ...]  # any of these is right
    gold_side: int | None  # -1 or 1; 0 if a neutral label is right
    gold_value: float | None
    label: str
    side: int | None  # the one with more probability
    value: float | None

    @property
    def end(self) -> int:
        return self.start + len(self.words)


def annotate(
    nlp: Language, pipe: AdaComp, references: Sequence[Doc], *, gold_trees: bool
) -> list[Example]:
    """Annotate each reference's text. With `gold_trees`, its tokens and brackets are given."""
    docs = []
    for reference in references:
        doc = reference.copy() if gold_trees else make_doc(nlp, reference.text)
        if gold_trees and BRACKETS_KEY not in doc.spans:
            doc.spans[BRACKETS_KEY] = []
        doc.spans[_ASKED_KEY] = _spans_to_ask(doc, reference)
        docs.append(doc)
    trees = {"parser": GivenTrees(BRACKETS_KEY), "force_idioms": False} if gold_trees else {}
    with pipe.ready().overriding(score_spans=[_ASKED_KEY], **trees):
        return [Example(*pair) for pair in zip(nlp.pipe(docs), references, strict=True)]


def _spans_to_ask(doc: Doc, reference: Doc) -> list[Span]:
    """Those with a gold label, less the given nodes, which need no composing again."""
    given = {(node.start_char, node.end_char) for node in doc.spans.get(BRACKETS_KEY, ())}
    spans = []
    for gold in gold_labels(reference):
        if (gold.start_char, gold.end_char) not in given:
            span = doc.char_span(gold.start_char, gold.end_char, alignment_mode="expand")
            if span is not None:
                spans.append(span)
    return spans


def predictions(example: Example, pipe: AdaComp, bridge: LabelBridge) -> Iterator[Prediction]:
    """One for each gold label of full weight."""
    doc = example.predicted
    doc_words = DocWords(doc)
    values = pipe.state.values
    signs = None if values is None else np.sign(leans(values))
    for gold in gold_labels(example.reference):
        start, end = doc_words.between(gold.start_char, gold.end_char)
        if start >= end or gold.weight < 1:
            continue
        span = doc[doc_words.tokens[start] : doc_words.tokens[end - 1] + 1]
        probs = sentiment_probs(span, pipe.settings.prefix)
        assert probs is not None
        row = list(probs.values())
        gold_side, gold_value = _side_and_value(gold.labels, bridge.corpus.label_values)
        yield Prediction(
            start=start,
            words=doc_words.words[start:end],
            is_root=end - start == len(doc_words.words),
            gold=tuple(gold.labels),
            gold_side=gold_side,
            gold_value=gold_value,
            label=bridge.best(probs),
            side=None if signs is None else int(np.sign(np.dot(row, signs))),
            value=None if values is None else float(np.dot(row, values)),
        )


def _side_and_value(
    labels: list[str], values: Mapping[str, float] | None
) -> tuple[int | None, float | None]:
    if values is None:
        return None, None
    sides = {int(np.sign(centred(values[label], values.values()))) for label in labels}
    side = sides.pop() if len(sides) == 1 else 0
    return side, fmean(values[label] for label in labels)
