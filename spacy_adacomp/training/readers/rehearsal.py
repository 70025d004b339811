"""A corpus reader for fine-tuning, under which the model keeps what the corpus does not teach."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from ...heads.gold import (
    ASPECT,
    ASPECTS_KEY,
    BRACKETS_KEY,
    EXPRESSIONS_KEY,
    FIGURATIVE,
    LITERAL,
    MARKED,
    OPINION,
    SENTIMENT_KEY,
    TARGETS_KEY,
    USES_KEY,
    gold_labels,
    has_gold,
)
from ...idioms.kinds import IDIOM
from ...io.tokenising import make_doc
from ...pipeline.aligner import settle
from ...pipeline.component import AdaComp
from ...pipeline.settings import Settings
from ...results import phrases
from ...results.aspects import aspects
from ...results.doc_scores import DocScores
from ...results.expressions import all_found, expression_words, expressions
from ...results.targets import TARGET_LABELS, opinion_extent, target_probs
from .mixed_corpus import read_examples
from .rehearsed_labels import RehearsedText, rehearse_sentiment


class RehearsalCorpus:
    """Adds the model's own answers wherever the gold has none, and evens out skewed labels.

    Brackets, phrase scores, expressions, aspects and targets all read the encoder that
    fine-tuning changes. With them as gold, they change with it.
    The model is asked once, on the first call, before it trains.

    Args:
        path: A `.spacy` file.
        component: The name of the `adacomp` pipe to ask.
        phrase_weight: Of each of the model's phrase scores, where a user's has 1.
        balance: Of negative and positive texts, the rarer weigh their rarity to this power.
    """

    def __init__(
        self,
        path: Path,
        component: str = "adacomp",
        phrase_weight: float = 0.1,
        balance: float = 1.6,
    ) -> None:
        if phrase_weight < 0 or not 0 <= balance <= 2:
            raise ValueError(
                "`phrase_weight` must be 0 or more, and `balance` from 0 to 2, but got "
                f"{phrase_weight} and {balance}."
            )
        self.path = Path(path)
        self.component, self.phrase_weight, self.balance = component, phrase_weight, balance
        self._examples: list[Example] = []
        self._texts: list[RehearsedText] = []
        self._first_values: Sequence[float] | None = None
        #: The model's labels and values when the examples were last fitted to them.
        self._scale: object = None

    def __call__(self, nlp: Language) -> Iterator[Example]:
        pipe = nlp.get_pipe(self.component)
        if not isinstance(pipe, AdaComp):
            raise ValueError(
                f"RehearsalCorpus needs an adacomp pipe, and {self.component!r} is none."
            )
        is_first = not self._examples
        self._examples = self._examples or self._read(nlp, pipe)
        labels, values = list(pipe.ready().labels), pipe.state.values
        # At first, the model may be about to take the corpus's labels in place of its own.
        if (labels, values) != self._scale and (not is_first or self._has_labels(labels)):
            if values and self._first_values:
                rehearse_sentiment(self._texts, self._first_values, labels, values, self.balance)
            self._scale = labels, values
        return iter(random.sample(self._examples, len(self._examples)))

    def _has_labels(self, labels: list[str]) -> bool:
        """Whether the gold has these labels and no others, or else none."""
        golds = (gold for example in self._examples for gold in gold_labels(example.reference))
        return {label for gold in golds for label in gold.labels} in (set(labels), set())

    def _read(self, nlp: Language, pipe: AdaComp) -> list[Example]:
        examples = read_examples(nlp, self.path)
        if not any(has_gold(example.reference) for example in examples):
            raise ValueError(
                f"{self.path} has no gold for {self.component!r}: no Doc has spans under "
                f"{SENTIMENT_KEY!r}, {BRACKETS_KEY!r}, {USES_KEY!r} or {TARGETS_KEY!r}."
            )
        docs = pipe.pipe(make_doc(nlp, example.text) for example in examples)
        prefix, self._first_values = pipe.settings.prefix, pipe.ready().values
        for example, doc in zip(examples, docs, strict=True):
            if RehearsedText.suits(example.reference):
                self._texts.append(
                    RehearsedText(example.reference, doc, prefix, self.phrase_weight)
                )
            _add_brackets(example.reference, doc, pipe.settings)
            _add_verdicts(example.reference, doc, pipe.settings)
            _add_targets(example.reference, doc, prefix)
            _add_aspects(example.reference, doc, prefix)
            _add_expressions(example.reference, doc, prefix)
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
    """An idiom that was found is figurative, and one under the threshold is literal."""
    gold = list(reference.spans.get(USES_KEY, ()))
    found = [each for each in all_found(doc, settings.prefix) if each.find.kind == IDIOM]
    accepted = [span for span, find, _ in found if find.accepted]
    verdicts = [(span, FIGURATIVE) for span in accepted]
    for span, _, alpha in found:
        is_rejected = alpha is not None and alpha < settings.idiom_threshold
        if is_rejected and not any(_overlap(span, idiom) for idiom in accepted):
            verdicts.append((span, LITERAL))
    added = []
    for span, reading in verdicts:
        use = reference.char_span(span.start_char, span.end_char, reading, span_id=span.id_)
        if use and not any(_overlap(use, other) for other in gold):
            added.append(use)
    reference.spans[USES_KEY] = gold + added


def _add_targets(reference: Doc, doc: Doc, prefix: str) -> None:
    """Each aspect comes once for each label, weighted by its probability."""
    if reference.spans.get(TARGETS_KEY):
        return
    stored = DocScores.require(doc, prefix)
    spans, weights = [], []
    for number, aspect in enumerate(aspects(doc, prefix) or ()):
        parts = stored.parts_of(aspect) or []
        probs, opinion = target_probs(parts), opinion_extent(parts)
        if probs is None or opinion is None:
            continue
        for label, probability in zip(TARGET_LABELS, probs.tolist(), strict=True):
            name = "" if label == "neutral" else str(number)  # which links it to the opinion
            spans.append(_mark(reference, (aspect.start_char, aspect.end_char), label, name))
            weights.append(probability)
        spans.append(_mark(reference, opinion, OPINION, str(number)))
        weights.append(1.0)
    reference.spans[TARGETS_KEY] = SpanGroup(reference, spans=spans, attrs={"weights": weights})


def _add_aspects(reference: Doc, doc: Doc, prefix: str) -> None:
    found = aspects(doc, prefix)
    if found is not None and len(reference) and not reference.spans.get(ASPECTS_KEY):
        spans = [_mark(reference, (span.start_char, span.end_char), ASPECT) for span in found]
        reference.spans[ASPECTS_KEY] = [*spans, Span(reference, 0, len(reference), MARKED)]


def _add_expressions(reference: Doc, doc: Doc, prefix: str) -> None:
    if not len(reference) or reference.spans.get(EXPRESSIONS_KEY):
        return
    spans = [Span(reference, 0, len(reference), MARKED)]
    for number, found in enumerate(expressions(doc, prefix) or ()):
        for word in expression_words(found, prefix) or ():
            extent = word.idx, word.idx + len(word)
            spans.append(_mark(reference, extent, found.label_, str(number)))
    reference.spans[EXPRESSIONS_KEY] = spans


def _mark(reference: Doc, extent: tuple[int, int], label: str, name: str = "") -> Span:
    span = reference.char_span(*extent, label, span_id=name, alignment_mode="expand")
    assert span is not None
    return span


def _overlap(first: Span, second: Span) -> bool:
    return first.start_char < second.end_char and second.start_char < first.end_char


def _cross(first: Span, second: Span) -> bool:
    """Whether they overlap, and neither holds the other."""
    offsets = first.start_char - second.start_char, first.end_char - second.end_char
    return _overlap(first, second) and offsets[0] * offsets[1] > 0
