"""From examples to the plans and targets of a batch. Gold is aligned by characters."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from spacy.training import Example

from ..idioms.inventory import Idiom, Inventory
from ..nn.batch import Candidate
from ..nn.targets import Label, Labels, Targets
from ..sentiment_scale import leans
from ..text.doc_words import DocWords
from ..trees.chart import Rank
from .gold import BRACKETS_KEY, FIGURATIVE, GoldUse, gold_labels, gold_uses
from .inputs import SentenceInput, describe, make_plans
from .settings import Settings

#: How often a sentence has one labelled phrase stand in for a rated idiom.
_STAND_IN_RATE = 0.15
#: How often a figurative use is no candidate, so that the switch learns to find unlisted ones.
_HIDING_RATE = 0.05
#: The most words in either kind of phrase.
_SHORT = 5

_SETTLED: WeakKeyDictionary[Doc, tuple[object, "_Alignment"] | None] = WeakKeyDictionary()


class Task(NamedTuple):
    """What the network is to learn."""

    classes: dict[str, int]  # each label's number
    values: list[float] | None
    inventory: Inventory
    settings: Settings
    uses: bool  # whether it learns from labelled uses of idioms
    stand_ins: bool  # whether it has a memory for idioms' valences


class Aligned(NamedTuple):
    plans: list[SentenceInput]
    docs: list[Doc]  # for each plan, which may have been made from an earlier copy
    targets: Targets


def settle(reference: Doc) -> None:
    """Promise that this Doc's gold will not change, so that each epoch need not align it again."""
    _SETTLED.setdefault(reference, None)


def align(examples: Sequence[Example], task: Task) -> Aligned | None:
    """One batch, or None if the examples have no words."""
    parts = [_align_or_recall(example, task) for example in examples]
    plans = [plan for part in parts for plan in part.plans]
    if not plans:
        return None
    firsts = [0, *accumulate(len(part.plans) for part in parts[:-1])]
    targets = Targets(Labels.join([part.labels for part in parts], firsts))
    docs = []
    for example, part, first in zip(examples, parts, firsts, strict=True):
        docs += [example.predicted] * len(part.plans)
        targets.brackets |= {first + index: spans for index, spans in part.brackets.items()}
        targets.uses |= {(first + index, a, b): use for (index, a, b), use in part.uses.items()}
    return Aligned(plans, docs, targets)


def _align_or_recall(example: Example, task: Task) -> "_Alignment":
    reference = example.reference
    # Uses and stand-ins are drawn at random, and a parser may read anything on the Doc.
    repeatable = not (task.uses or task.stand_ins) and reference.spans.get(BRACKETS_KEY)
    if not (repeatable and reference in _SETTLED):
        return _Alignment(example, task)
    tokens = example.predicted.to_array(["ORTH", "SPACY", "SENT_START"]).tobytes()
    depends_on = tokens, task.classes, task.inventory, task.inventory.n_changes
    known = _SETTLED[reference]
    if known is None or known[0] != depends_on:
        known = _SETTLED[reference] = depends_on, _Alignment(example, task)
    return known[1]


class _Alignment:
    """One example's plans and gold. Its sentences are numbered from 0."""

    def __init__(self, example: Example, task: Task) -> None:
        self._task = task
        self.plans: list[SentenceInput] = []
        self.brackets: dict[int, list[tuple[int, int]]] = {}
        self.uses: dict[tuple[int, int, int], float] = {}
        self.labels = Labels.pack(self._align(example), len(task.classes))

    def _align(self, example: Example) -> list[Label]:
        task = self._task
        reference, layout = example.reference, DocWords(example.predicted)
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
            return []
        brackets = [describe(span) for span in reference.spans.get(BRACKETS_KEY, ())]
        given = [brackets] * len(ranges) if brackets else None
        sentences = [(layout, *extent) for extent in ranges]
        self.plans = make_plans(sentences, task.inventory, task.settings, given)

        @cache  # a node may have a bracket and several labels
        def pieces(start_char: int, end_char: int) -> list[tuple[int, int, int]]:
            """The words of exactly these characters, cut at the sentences."""
            if (extent := layout.exactly(start_char, end_char)) is None:
                return []
            at = bisect_right(ranges, (extent[0], len(layout.words))) - 1
            found = []
            while at < len(ranges) and (offset := ranges[at][0]) < extent[1]:
                start, end = max(extent[0], offset), min(extent[1], ranges[at][1])
                found.append((at, start - offset, end - offset))
                at += 1
            return found

        for start_char, end_char, _ in brackets:
            for index, start, end in pieces(start_char, end_char):
                self.brackets.setdefault(index, []).append((start, end))
                self.plans[index].sentence.idiom_rank = Rank.IDIOM
        for use in gold_uses(reference) if task.uses else ():
            found = pieces(use.span.start_char, use.span.end_char)
            if len(found) == 1 and found[0][2] - found[0][1] > 1:
                self._add_use(*found[0], use)
        whole = [(index, 0, end - start) for index, (start, end) in enumerate(ranges)]
        labels = [
            Label(found, self._classes(names), weight, found == whole)
            for start_char, end_char, names, weight in gold_labels(reference)
            if (found := pieces(start_char, end_char))
        ]
        self._add_labels(labels)
        return labels

    def _classes(self, labels: list[str]) -> tuple[int, ...]:
        classes = self._task.classes
        try:
            return tuple([classes[label] for label in labels])
        except KeyError as error:
            raise ValueError(
                f"The gold label {error} is not one of the model's labels: {list(classes)}."
            ) from None

    def _add_use(self, index: int, start: int, end: int, use: GoldUse) -> None:
        plan, form, figurative = self.plans[index], use.span.id_, use.span.label_ == FIGURATIVE
        candidates = plan.sentence.candidates
        located = plan.locate(start, end, self._task.inventory.get(form) or Idiom(form, form))
        start, end = candidates[located][:2]
        if figurative and end - start <= _SHORT and random.random() < _HIDING_RATE:
            del candidates[located], plan.idioms[located]
            plan.sentence.roots.append((start, end))
            self.uses[index, start, end] = use.idiomaticity
            return
        for number, other in enumerate(candidates):
            # What lies within a literal use is literal too.
            within = start <= other.start and other.end <= end
            if other[:2] == (start, end) or (within and not figurative):
                candidates[number] = other._replace(alpha=float(figurative), priority=3)
                plan.sentence.roots.append(other[:2])
                self.uses[index, other.start, other.end] = use.idiomaticity

    def _add_labels(self, labels: Sequence[Label]) -> None:
        by_sentence: dict[int, set[tuple[int, int]]] = {}
        for label in labels:
            for index, start, end in label.pieces:
                by_sentence.setdefault(index, set()).add((start, end))
        for index, extents in by_sentence.items():
            sentence = self.plans[index].sentence
            sentence.roots.insert(0, (0, len(sentence.words)))
            kept = {keep[:2] for keep in sentence.keep}
            sentence.keep += [(start, end, Rank.BRACKET) for start, end in extents - kept]
        values = self._task.values
        if self._task.stand_ins and values is not None and random.random() < _STAND_IN_RATE:
            self._add_stand_in(labels, leans(values))

    def _add_stand_in(self, labels: Sequence[Label], values: list[float]) -> None:
        """Treat a short phrase as an idiom whose valence is the phrase's label.

        Its ancestors keep their labels, so the cell learns to negate, weaken and pass on
        a meaning that came from the memory.
        """
        votes: dict[tuple[int, int, int], list[tuple[float, float]]] = defaultdict(list)
        for (piece, *others), classes, weight, whole in labels:
            if (
                weight
                and not (others or classes[1:] or whole)
                and 2 <= piece[2] - piece[1] <= _SHORT
            ):
                votes[piece].append((values[classes[0]], weight))
        # A soft label comes as several, whose mean is the valence.
        options = [(piece, fmean(*zip(*own, strict=True))) for piece, own in votes.items()]
        if options:
            chances = [0.1 + abs(value) for _, value in options]
            (index, start, end), value = random.choices(options, chances)[0]
            if (index, start, end) not in self.uses:
                valence = value + random.uniform(-0.15, 0.15)
                stand_in = Candidate(start, end, valence=valence, alpha=1.0)
                self.plans[index].add_candidate(stand_in, Idiom("", ""))
