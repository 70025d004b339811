"""Gold annotation: how a reference Doc holds it, and its alignment by characters."""

import copy
import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from spacy.training import Example

from ..nn.batch import Candidate
from ..nn.losses import Label, Targets
from ..nn.sentiment_scale import leans
from ..text.inventory import Idiom, Inventory
from ..text.layout import Layout
from ..trees.chart import Rank
from .plan import Plan, describe, make_plans
from .settings import Settings

#: Keys of `doc.spans`. docs/training.md describes each.
SENTIMENT_KEY = "gold_sentiment"
BRACKETS_KEY = "gold_brackets"
USES_KEY = "gold_idioms"
FIGURATIVE, LITERAL = "figurative", "literal"
#: Between the labels of a span that may have any of them.
EITHER = "|"

#: How often a sentence has one labelled phrase stand in for a rated idiom.
_STAND_IN_RATE = 0.15
#: How often a figurative use is no candidate, so that the switch learns to find unlisted ones.
_HIDING_RATE = 0.05
#: The most words in either kind of phrase.
_SHORT = 5


class GoldLabel(NamedTuple):
    start_char: int
    end_char: int
    labels: list[str]
    weight: float


class _Alignment(NamedTuple):
    depends_on: object
    plans: list[Plan]
    targets: Targets


_SETTLED: WeakKeyDictionary[Doc, _Alignment | None] = WeakKeyDictionary()


def settle(reference: Doc) -> None:
    """Promise that this Doc's gold will not change, so that each epoch need not align it again."""
    _SETTLED.setdefault(reference, None)


def has_gold(reference: Doc) -> bool:
    return any(reference.spans.get(key) for key in (SENTIMENT_KEY, BRACKETS_KEY, USES_KEY))


def gold_labels(reference: Doc) -> Iterator[GoldLabel]:
    if group := reference.spans.get(SENTIMENT_KEY):
        weights = group.attrs.get("weights") or [1.0] * len(group)
        for span, weight in zip(group, weights, strict=True):
            yield GoldLabel(span.start_char, span.end_char, span.label_.split(EITHER), weight)


class Aligner:
    """Gathers examples into the plans and targets of one batch.

    Args:
        uses: Whether the network learns from labelled uses of idioms.
        stand_ins: Whether it has a memory for idioms' valences.
    """

    def __init__(
        self,
        labels: list[str],
        values: list[float] | None,
        inventory: Inventory,
        settings: Settings,
        *,
        uses: bool,
        stand_ins: bool,
    ) -> None:
        self.uses, self.stand_ins = uses, stand_ins
        self.classes = {label: index for index, label in enumerate(labels)}
        self.values = values
        self.inventory = inventory
        self.settings = settings
        self.plans: list[Plan] = []
        self.docs: list[Doc] = []  # for each plan, which may have been made from an earlier copy
        self.targets = Targets()

    def add(self, example: Example) -> None:
        reference = example.reference
        # Uses and stand-ins are drawn at random, and a parser may read anything on the Doc.
        repeatable = not (self.uses or self.stand_ins) and reference.spans.get(BRACKETS_KEY)
        if repeatable and reference in _SETTLED:
            self._extend(self._align_once(example))
        else:
            self._align(example)
        self.docs += [example.predicted] * (len(self.plans) - len(self.docs))

    def _align_once(self, example: Example) -> _Alignment:
        tokens = example.predicted.to_array(["ORTH", "SPACY", "SENT_START"]).tobytes()
        depends_on = tokens, tuple(self.classes), self.inventory
        alignment = _SETTLED[example.reference]
        if alignment is None or alignment.depends_on != depends_on:
            alone = copy.copy(self)
            alone.plans, alone.targets = [], Targets()
            alone._align(example)
            alignment = _Alignment(depends_on, alone.plans, alone.targets)
            _SETTLED[example.reference] = alignment
        return alignment

    def _extend(self, alignment: _Alignment) -> None:
        first = len(self.plans)
        self.plans += alignment.plans
        self.targets.labels += [
            Label([(first + index, a, b) for index, a, b in pieces], classes, weight, whole)
            for pieces, classes, weight, whole in alignment.targets.labels
        ]
        for index, brackets in alignment.targets.brackets.items():
            self.targets.brackets[first + index] = brackets

    def _align(self, example: Example) -> None:
        reference, layout = example.reference, Layout(example.predicted)
        if layout.text.rstrip() != reference.text.rstrip():
            raise ValueError(
                f"An example's text differs from its reference's: {layout.text[:60]!r} and "
                f"{reference.text[:60]!r}. Gold is aligned by characters, so they must be equal."
            )
        ranges = layout.sentences
        if len(reference) > 1 and reference.has_annotation("SENT_START"):
            ranges = layout.cut(
                [layout.between(s.start_char, s.end_char)[0] for s in reference.sents]
            )
        if not ranges:
            return
        brackets = [describe(span) for span in reference.spans.get(BRACKETS_KEY, ())]
        given = [brackets] * len(ranges) if brackets else None
        first = len(self.plans)
        self.plans += make_plans(
            [(layout, *r) for r in ranges], self.inventory, self.settings, given
        )

        def pieces(extent: tuple[int, int] | None) -> list[tuple[int, int, int]]:
            """A range of the Doc's words, cut at its sentences."""
            if extent is None:
                return []
            at = bisect_right(ranges, (extent[0], len(layout.words))) - 1
            found = []
            while at < len(ranges) and (offset := ranges[at][0]) < extent[1]:
                start, end = max(extent[0], offset), min(extent[1], ranges[at][1])
                found.append((first + at, start - offset, end - offset))
                at += 1
            return found

        for start_char, end_char, _ in brackets:
            for index, start, end in pieces(layout.exactly(start_char, end_char)):
                self.targets.brackets.setdefault(index, []).append((start, end))
                self.plans[index].sentence.idiom_rank = Rank.IDIOM
        for span in reference.spans.get(USES_KEY, ()) if self.uses else ():
            found = pieces(layout.exactly(span.start_char, span.end_char))
            if len(found) == 1 and found[0][2] - found[0][1] > 1:
                self._add_use(*found[0], span.id_, span.label_)
        labels = []
        for gold in gold_labels(reference):
            extent = layout.exactly(gold.start_char, gold.end_char)
            if found := pieces(extent):
                labels.append(
                    Label(
                        found, self._classes(gold.labels), gold.weight, extent == (0, ranges[-1][1])
                    )
                )
        self._add_labels(labels)

    def _classes(self, labels: list[str]) -> tuple[int, ...]:
        try:
            return tuple([self.classes[label] for label in labels])
        except KeyError as error:
            raise ValueError(
                f"The gold label {error} is not one of the model's labels: {list(self.classes)}."
            ) from None

    def _add_use(self, index: int, start: int, end: int, form: str, label: str) -> None:
        if label not in (FIGURATIVE, LITERAL):
            raise ValueError(
                f"A span in {USES_KEY!r} must be {FIGURATIVE!r} or {LITERAL!r}, but got {label!r}."
            )
        plan, figurative = self.plans[index], label == FIGURATIVE
        candidates = plan.sentence.candidates
        located = plan.locate(start, end, self.inventory.get(form) or Idiom(form, form))
        start, end = candidates[located][:2]
        if figurative and end - start <= _SHORT and random.random() < _HIDING_RATE:
            del candidates[located], plan.idioms[located]
            plan.sentence.roots.append((start, end))
            self.targets.uses[index, start, end] = True
            return
        for number, other in enumerate(candidates):
            # What lies within a literal use is literal too.
            within = start <= other.start and other.end <= end
            if other[:2] == (start, end) or (within and not figurative):
                candidates[number] = other._replace(alpha=float(figurative), priority=3)
                plan.sentence.roots.append(other[:2])
                self.targets.uses[index, other.start, other.end] = figurative

    def _add_labels(self, labels: Sequence[Label]) -> None:
        self.targets.labels += labels
        by_sentence: dict[int, set[tuple[int, int]]] = {}
        for label in labels:
            for index, start, end in label.pieces:
                by_sentence.setdefault(index, set()).add((start, end))
        for index, extents in by_sentence.items():
            sentence = self.plans[index].sentence
            sentence.roots.insert(0, (0, len(sentence.words)))
            kept = {keep[:2] for keep in sentence.keep}
            sentence.keep += [(start, end, Rank.BRACKET) for start, end in extents - kept]
        if self.stand_ins and self.values is not None and random.random() < _STAND_IN_RATE:
            self._add_stand_in(labels, leans(self.values))

    def _add_stand_in(self, labels: Sequence[Label], values: list[float]) -> None:
        """Treat a short phrase as an idiom whose valence is the phrase's label.

        Its ancestors keep their labels, so the cell learns to negate, weaken and pass on
        a meaning that came from the memory.
        """
        options = [
            (label.pieces[0], values[label.classes[0]])
            for label in labels
            if len(label.pieces) == len(label.classes) == 1 and not label.whole
            if 2 <= label.pieces[0][2] - label.pieces[0][1] <= _SHORT
        ]
        if options:
            (index, start, end), value = random.choices(
                options, [0.1 + abs(v) for _, v in options]
            )[0]
            if (index, start, end) not in self.targets.uses:
                valence = value + random.uniform(-0.15, 0.15)
                stand_in = Candidate(start, end, valence=valence, alpha=1.0)
                self.plans[index].add_candidate(stand_in, Idiom("", ""))
