"""A text with a teacher's answers, in a form that is small in memory and quick to read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from ...pipeline.component import AdaComp
from ...pipeline.gold import EITHER, FIGURATIVE, LITERAL
from ...results.doc_scores import DocScores
from ..evaluate.predictions import annotate
from .samples import LABEL_VALUES, Labelled, Sample, Use

#: A label that the teacher finds less likely than this is left out.
_LEAST = 0.02
#: The teacher misread a text if it gives the gold label less than this.
_MISREAD = 0.25


class TeacherLabels(NamedTuple):
    text: str
    nodes: bytes  # (nodes, 2) characters, as int32: each sentence's tree
    probs: bytes  # (nodes, labels) as float16, with zeros where the teacher is not trusted
    gold: Sequence[Labelled]
    uses: Sequence[Use]  # the gold ones, and the teacher's verdicts on other matches
    is_one_sentence: bool

    def to_sample(self, gold_share: float, known: Mapping[str, str] | None = None) -> Sample:
        """A soft label is several labels of one span, whose weights are their probabilities.

        Args:
            gold_share: Of the weight at a span that has gold too.
            known: Labels by phrase, which replace the teacher's.
        """
        nodes = np.frombuffer(self.nodes, "<i4").reshape(-1, 2).tolist()
        rows = np.frombuffer(self.probs, "<f2").reshape(len(nodes), len(LABEL_VALUES)).tolist()
        taught = {(start, end): row for (start, end), row in zip(nodes, rows, strict=True)}
        uses = list(map(Use._make, self.uses))
        for (start, end), row in taught.items():
            label = known.get(self.text[start:end]) if known and any(row) else None
            # The sense of an idiom, unlike that of other phrases, depends on its context.
            if label and not any(start <= use.start and use.end <= end for use in uses):
                row[:] = [float(label == each) for each in LABEL_VALUES]
        labels = [
            Labelled(a, b, label, weight * (gold_share if any(taught.get((a, b), ())) else 1))
            for a, b, label, weight in self.gold
        ]
        with_gold = {label[:2] for label in labels}
        for extent, row in taught.items():
            share = 1 - gold_share if extent in with_gold else 1
            pairs = zip(LABEL_VALUES, row, strict=True)
            labels += [Labelled(*extent, label, share * p) for label, p in pairs if share * p]
        brackets = [(*extent, "") for extent in taught]
        return Sample(self.text, labels, brackets, uses, has_sentences=not self.is_one_sentence)


def teach(
    nlp: Language, teacher: AdaComp, samples: Sequence[Sample], share: float = 1.0
) -> list[TeacherLabels]:
    """A sample keeps its own tree, if it has one. Those with no words are left out.

    Args:
        share: How many of the samples the teacher reads, evenly spread. The others keep
            their gold alone, or are left out if they have none.
    """
    if teacher.ready().labels != list(LABEL_VALUES):
        raise ValueError(
            f"A teacher needs the labels {list(LABEL_VALUES)}, but has {teacher.state.labels}."
        )
    lessons: list[TeacherLabels] = []
    shown = []
    for number, sample in enumerate(samples):
        if int(share * (number + 1)) > int(share * number):
            shown.append(sample)
        elif sample.labels or sample.brackets or sample.uses:
            nodes = np.array([bracket[:2] for bracket in sample.brackets])
            probs = np.zeros((len(nodes), len(LABEL_VALUES)))
            lessons.append(_pack(sample, nodes, probs, sample.uses))
    for has_tree in True, False:
        group = [sample for sample in shown if bool(sample.brackets) == has_tree]
        references = [sample.to_doc(nlp) for sample in group]
        with _at_training_precision(teacher):
            examples = annotate(nlp, teacher, references, gold_trees=has_tree)
        for sample, example in zip(group, examples, strict=True):
            lessons += _lesson(sample, example.predicted, teacher.settings.prefix)
    return lessons


@contextmanager
def _at_training_precision(teacher: AdaComp) -> Iterator[None]:
    """A transformer that was trained in bfloat16 reads in it too. A lesson needs no more."""
    shim = teacher.state.shim
    transformer: Any = shim.network.encoder.pretrained
    if transformer is None or not teacher.settings.mixed_precision:
        yield
        return
    transformer.forward = torch.autocast(shim.device.type, torch.bfloat16)(transformer.forward)
    try:
        yield
    finally:
        del transformer.forward


def _lesson(sample: Sample, doc: Doc, prefix: str) -> Iterator[TeacherLabels]:
    view = DocScores.of(doc, prefix)
    if view is None or not view.records[0].n_nodes:
        return
    nodes = np.array([extent for r in view.records for extent in r.nodes])
    probs = np.concatenate([record.probs[: record.n_nodes] for record in view.records])
    probs = np.where(probs < _LEAST, 0, probs)
    probs /= probs.sum(axis=1, keepdims=True)

    if len(sample.labels) == 1 and not sample.brackets:
        start, end, label, weight = sample.labels[0]
        gold = np.isin(list(LABEL_VALUES), label.split(EITHER))
        at_root = probs[(nodes == (start, end)).all(axis=1)] @ gold
        # The large phrases of a sentence that it misread would teach against the gold.
        if weight == 1 and (at_root < _MISREAD).any():
            probs[2 * np.diff(nodes).ravel() > end - start] = 0

    verdicts = [
        Use(*r.bounds[row], FIGURATIVE if accepted else LITERAL, name, r.alphas[row])
        for r in view.records
        if r.alphas
        for row, name, accepted in r.finds
    ]
    accepted = [use for use in verdicts if use.reading == FIGURATIVE]
    for use in sample.uses:
        touches = (nodes[:, 0] < use.end) & (use.start < nodes[:, 1])
        # Above an idiom that it misread, the teacher composed the wrong meaning.
        if any(_overlap(use, other) for other in accepted) != (use.reading == FIGURATIVE):
            probs[touches] = 0
        if use.reading == FIGURATIVE and not sample.brackets:
            # The idiom must be able to become a node.
            crosses = (nodes[:, 0] - use.start) * (nodes[:, 1] - use.end) > 0
            nodes, probs = nodes[~(touches & crosses)], probs[~(touches & crosses)]
    # A match may have lost only to a longer one, which does not make it literal.
    verdicts = [v for v in verdicts if v in accepted or not any(_overlap(v, a) for a in accepted)]
    uses = sample.uses + [v for v in verdicts if not any(_overlap(v, u) for u in sample.uses)]
    yield _pack(sample, nodes, probs, uses)


def _pack(
    sample: Sample, nodes: NDArray[Any], probs: NDArray[Any], uses: list[Use]
) -> TeacherLabels:
    arrays = nodes.astype("<i4").tobytes(), probs.astype("<f2").tobytes()
    return TeacherLabels(sample.text, *arrays, sample.labels, uses, bool(sample.brackets))


def _overlap(first: Use, second: Use) -> bool:
    return first.start < second.end and second.start < first.end
