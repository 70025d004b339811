"""A corpus reader for fine-tuning, under which the model keeps its parser and idiom detector."""

import random
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...heads.gold import BRACKETS_KEY, FIGURATIVE, LITERAL, SENTIMENT_KEY, USES_KEY, has_gold
from ...io.tokenising import make_doc
from ...pipeline.aligner import settle
from ...pipeline.component import AdaComp
from ...pipeline.settings import Settings
from ...results import phrases
from .mixed_corpus import read_examples


class RehearsalCorpus:
    """Adds the model's own brackets and idiom verdicts to a corpus, where its gold has none.

    The parser and the switch read the encoder that fine-tuning changes. With these as
    targets, they change with it. The model is asked once, on the first call, before it trains.

    Args:
        path: A `.spacy` file.
        component: The name of the `adacomp` pipe to ask.
    """

    def __init__(self, path: Path, component: str = "adacomp") -> None:
        self.path = Path(path)
        self.component = component
        self._examples: list[Example] = []

    def __call__(self, nlp: Language) -> Iterator[Example]:
        self._examples = self._examples or self._read(nlp)
        return iter(random.sample(self._examples, len(self._examples)))

    def _read(self, nlp: Language) -> list[Example]:
        pipe = nlp.get_pipe(self.component)
        if not isinstance(pipe, AdaComp):
            raise ValueError(
                f"RehearsalCorpus needs an adacomp pipe, and {self.component!r} is none."
            )
        examples = read_examples(nlp, self.path)
        if not any(has_gold(example.reference) for example in examples):
            raise ValueError(
                f"{self.path} has no gold for {self.component!r}: no Doc has spans under "
                f"{SENTIMENT_KEY!r}, {BRACKETS_KEY!r} or {USES_KEY!r}."
            )
        docs = pipe.pipe(make_doc(nlp, example.text) for example in examples)
        for example, doc in zip(examples, docs, strict=True):
            _add_brackets(example.reference, doc, pipe.settings)
            _add_verdicts(example.reference, doc, pipe.settings)
            settle(example.reference)
        return examples


def _add_brackets(reference: Doc, doc: Doc, settings: Settings) -> None:
    """A bracket that crosses a gold phrase is left out, or the phrase might lose its node."""
    if reference.spans.get(BRACKETS_KEY):
        return
    gold = [span for key in (SENTIMENT_KEY, USES_KEY) for span in reference.spans.get(key, ())]
    nodes = phrases.phrase_nodes(doc, settings.prefix) or ()
    brackets = (reference.char_span(node.start_char, node.end_char) for node in nodes)
    reference.spans[BRACKETS_KEY] = [
        span for span in brackets if span and not any(_cross(span, other) for other in gold)
    ]


def _add_verdicts(reference: Doc, doc: Doc, settings: Settings) -> None:
    """An accepted idiom is figurative, and a match under the threshold is literal."""
    gold = list(reference.spans.get(USES_KEY, ()))
    accepted = phrases.idioms(doc, settings.prefix) or []
    verdicts = [(span, FIGURATIVE) for span in accepted]
    for span, alpha in phrases.find_spans(doc, settings.prefix, accepted_only=False):
        is_rejected = alpha is not None and alpha < settings.idiom_threshold
        if is_rejected and not any(_overlap(span, idiom) for idiom in accepted):
            verdicts.append((span, LITERAL))
    added = []
    for span, reading in verdicts:
        use = reference.char_span(span.start_char, span.end_char, reading, span_id=span.id_)
        if use and not any(_overlap(use, other) for other in gold):
            added.append(use)
    reference.spans[USES_KEY] = gold + added


def _overlap(first: Span, second: Span) -> bool:
    return first.start_char < second.end_char and second.start_char < first.end_char


def _cross(first: Span, second: Span) -> bool:
    """Whether they overlap, and neither holds the other."""
    offsets = first.start_char - second.start_char, first.end_char - second.end_char
    return _overlap(first, second) and offsets[0] * offsets[1] > 0
