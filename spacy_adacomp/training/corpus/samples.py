"""A text with its gold, and turning tokenised corpora back into such texts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ...heads.gold import (
    ASPECT,
    ASPECTS_KEY,
    BRACKETS_KEY,
    EITHER,
    EXPRESSIONS_KEY,
    MARKED,
    OPINION,
    SENTIMENT_KEY,
    TARGETS_KEY,
    USES_KEY,
    GoldSpan,
)
from ...io.tokenising import make_doc
from ...text.characters import unescape

PARTS = ("train", "dev", "test")

LABEL_VALUES = {
    "very negative": -1.0,
    "negative": -0.5,
    "neutral": 0.0,
    "positive": 0.5,
    "very positive": 1.0,
}
#: As SST's brackets spell them.
SST_LABELS = dict(zip("01234", LABEL_VALUES, strict=True))
#: Three-class labels in terms of the five.
POLARITIES = {
    "negative": f"very negative{EITHER}negative",
    "neutral": "neutral",
    "positive": f"positive{EITHER}very positive",
}

_CLITICS = ("n't", "'s", "'re", "'ve", "'ll", "'d", "'m")
_JOINS_LEFT = frozenset([*".,;:!?)]}%\u2026\u2019\u201d", "...", "''", *_CLITICS])
_JOINS_RIGHT = frozenset(["(", "[", "{", "$", "#", "\u00a3", "\u2018", "\u201c", "``", "`"])
_QUOTES = {"``": '"', "''": '"', "`": "'"}


class Labelled(NamedTuple):
    start: int
    end: int
    label: str
    weight: float = 1.0


class Use(NamedTuple):
    start: int
    end: int
    reading: str  # figurative or literal
    idiom: str
    idiomaticity: float | None = None  # a soft target, in place of 1 or 0


class Target(NamedTuple):
    start: int
    end: int
    label: str  # negative, neutral or positive; "" for an aspect that has no one class
    opinions: tuple[tuple[int, int], ...] = ()  # the words that give the opinion
    is_aspect: bool = True


class Expression(NamedTuple):
    words: tuple[tuple[int, int], ...]
    kind: str  # or else the label of a marked stretch


@dataclass
class Sample:
    """Spans are in characters."""

    text: str
    labels: list[Labelled] = field(default_factory=list)
    brackets: list[tuple[int, int, str]] = field(default_factory=list)  # single words too
    uses: list[Use] = field(default_factory=list)
    has_sentences: bool = False  # the brackets may be several trees
    targets: list[Target] = field(default_factory=list)
    coverage: float = 0.0  # how sure it is, up to 1, that the text has no other aspects
    expressions: list[Expression] = field(default_factory=list)

    def label(self, label: str, weight: float = 1.0) -> "Sample":
        """Label the whole text."""
        start = len(self.text) - len(self.text.lstrip())
        self.labels.append(Labelled(start, len(self.text.rstrip()), label, weight))
        return self

    def word_gold(self) -> dict[str, list[GoldSpan]]:
        """Its targets, its aspects and its expressions, under their keys."""
        targets, aspects = [], []
        for number, (start, end, label, opinions, is_aspect) in enumerate(self.targets):
            if label:
                targets.append(GoldSpan(start, end, label, str(number), 1.0))
                targets += [GoldSpan(*extent, OPINION, str(number), 1.0) for extent in opinions]
            if is_aspect:
                aspects.append(GoldSpan(start, end, ASPECT, value=1.0))
        if self.coverage:
            aspects.append(GoldSpan(0, len(self.text.rstrip()), MARKED, value=self.coverage))
        expressions = [
            GoldSpan(start, end, kind, str(number), 1.0)
            for number, (words, kind) in enumerate(self.expressions)
            for start, end in words
        ]
        return {TARGETS_KEY: targets, ASPECTS_KEY: aspects, EXPRESSIONS_KEY: expressions}

    def to_doc(self, nlp: Language) -> Doc:
        """A reference Doc in spaCy's tokens. A bracket or label that cuts one is left out."""
        doc = make_doc(nlp, self.text)

        def store(key: str, spans: Sequence[Span | None], **attrs: Any) -> None:
            if kept := [span for span in spans if span is not None]:
                doc.spans[key] = SpanGroup(doc, name=key, spans=kept, attrs=attrs)

        labels = [doc.char_span(start, end, label) for start, end, label, _ in self.labels]
        weights = [gold.weight for gold, span in zip(self.labels, labels, strict=True) if span]
        store(SENTIMENT_KEY, labels, weights=weights)
        store(BRACKETS_KEY, [doc.char_span(*bracket) for bracket in self.brackets])
        uses = [
            doc.char_span(start, end, reading, span_id=idiom, alignment_mode="expand")
            for start, end, reading, idiom, _ in self.uses
        ]
        soft = [use.idiomaticity for use, span in zip(self.uses, uses, strict=True) if span]
        store(USES_KEY, uses, **{"idiomaticity": soft} if set(soft) - {None} else {})
        for key, gold in self.word_gold().items():
            spans = [
                doc.char_span(start, end, label, span_id=name, alignment_mode="expand")
                for start, end, label, name, _ in gold
            ]
            weights = [each.value or 0 for each, span in zip(gold, spans, strict=True) if span]
            store(key, spans, **{"weights": weights} if set(weights) - {1} else {})
        # A tree is one sentence, whatever stops it holds.
        return as_one_sentence(doc) if self.brackets and not self.has_sentences else doc


def detokenize(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """Ordinary text from treebank-style tokens, and each token's characters in it."""
    text = ""
    bounds = []
    glue = True  # the last token takes no space after it
    in_quote = False
    for index, token in enumerate(tokens):
        token = unescape(token)
        before = tokens[index - 1] if index else ""
        after = tokens[index + 1] if index + 1 < len(tokens) else ""
        joins_left = token.lower().replace("\u2019", "'") in _JOINS_LEFT or token in _JOINS_LEFT
        joins_right = token in _JOINS_RIGHT
        if token == '"':
            joins_left, joins_right = in_quote, not in_quote
            in_quote = not in_quote
        elif token == "'":
            joins_left = True
        elif token == "-" and before.isalpha() and after.isalpha():
            joins_left = joins_right = True
        elif (before.lower(), token) in (("gon", "na"), ("wan", "na"), ("got", "ta")):
            joins_left = True
        text += "" if glue or joins_left else " "
        word = _QUOTES.get(token, token).replace("\u00a0", " ")
        bounds.append((len(text), len(text) + len(word)))
        text += word
        glue = joins_right
    return text, bounds


def as_one_sentence(doc: Doc) -> Doc:
    for token in doc:
        token.is_sent_start = token.i == 0
    return doc
