"""Having a teacher label every node of some texts."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from torch import Tensor

from spacy_adacomp.heads.gold import BRACKETS_KEY, EITHER, FIGURATIVE, LITERAL
from spacy_adacomp.io.tokenising import make_doc
from spacy_adacomp.nn.batch import Batch
from spacy_adacomp.parsers.given import GivenTrees
from spacy_adacomp.pipeline.component import AdaComp
from spacy_adacomp.results.record import Extent, Record
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample, Use, as_one_sentence
from spacy_adacomp.training.corpus.teacher_labels import TeacherLabels
from spacy_adacomp.training.corpus.teacher_targets import pack_tokens

#: A label that the teacher finds less likely than this is left out.
_LEAST = 0.02
#: A phrase that the teacher finds as likely as this to be neutral is taught as wholly so. The
#: rest is noise, which would make a plain fact's score move with each word.
_PLAIN = 0.75
#: The teacher misread a text if it gives the gold label less than this.
_MISREAD = 0.25
#: A gold label with less weight than this is no surer than the teacher.
_SURE = 0.7


@dataclass
class Teacher:
    """A pipeline with the five labels.

    Args:
        partner: A component that has had many more steps on trees and idioms. Its verdicts on
            idioms replace the teacher's, and the two have equal votes on each bracket.
    """

    nlp: Language
    pipe: AdaComp
    partner: AdaComp | None = None

    def __post_init__(self) -> None:
        if (labels := self.pipe.ready().labels) != list(LABEL_VALUES):
            raise ValueError(f"A teacher needs the labels {list(LABEL_VALUES)}, but has {labels}.")
        pipes = filter(None, [self.pipe, self.partner])
        #: Tells its labels from another teacher's.
        self.name = " ".join(pipe.ready().shim.fingerprint for pipe in pipes)

    def quantise(self) -> None:
        if quantise(self.pipe):
            self.name += " int8"

    def label(self, samples: Sequence[Sample]) -> list[TeacherLabels]:
        """A sample keeps its own tree, if it has one. Those with no words are left out."""
        docs = [make_doc(self.nlp, sample.text) for sample in samples]
        for doc, sample in zip(docs, samples, strict=True):
            doc.spans[BRACKETS_KEY] = []
            if sample.brackets:
                _give_tree(as_one_sentence(doc), [bracket[:2] for bracket in sample.brackets])
        with _at_training_precision(self.pipe), _sharing_brackets(self.pipe, self.partner):
            taught = _predict(self.pipe, docs)
        verdicts = taught if self.partner is None else _predict(self.partner, docs)
        return [
            _combine(sample, records, judged)
            for sample, records, judged in zip(samples, taught, verdicts, strict=True)
            if records[0].n_nodes
        ]


def quantise(pipe: AdaComp) -> bool:
    """Run a transformer's products in 8 bits, which takes half the time on a CPU.

    A score then depends a little on its batch, which does no harm in a training label.
    Returns whether there was anything to change.
    """
    shim = pipe.ready().shim
    if shim.network.encoder.pretrained is None or shim.device.type != "cpu":
        return False
    with warnings.catch_warnings(action="ignore"):  # PyTorch is moving this to torchao
        layers = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        torch.ao.quantization.quantize_dynamic(
            shim.network.encoder.pretrained, layers, inplace=True
        )
    # The 8-bit layers take float32 alone.
    pipe.state.settings = replace(pipe.settings, mixed_precision=False)
    return True


def gold_alone(sample: Sample) -> TeacherLabels:
    nodes = np.array([bracket[:2] for bracket in sample.brackets])
    return _pack(sample, nodes, np.zeros((len(nodes), len(LABEL_VALUES))), sample.uses)


def _give_tree(doc: Doc, extents: list[Extent]) -> None:
    spans = (doc.char_span(start, end) for start, end in extents)
    doc.spans[BRACKETS_KEY] = [span for span in spans if span is not None]


def _predict(pipe: AdaComp, docs: list[Doc]) -> list[list[Record]]:
    with pipe.state.overriding(parser=GivenTrees(BRACKETS_KEY), force_idioms=False):
        return pipe.predict(docs)


@contextmanager
def _at_training_precision(teacher: AdaComp) -> Iterator[None]:
    """A transformer that was trained in bfloat16 reads in it too. A label needs no more."""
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


@contextmanager
def _sharing_brackets(teacher: AdaComp, partner: AdaComp | None) -> Iterator[None]:
    """The teacher decodes its trees from the mean of both networks' logits."""
    own = teacher.state.shim.network.bracketer
    if partner is None or own is None:
        yield
        return
    other: Any = partner.state.shim.network.eval()

    def average(_: torch.nn.Module, inputs: tuple[Batch, Tensor], logits: Tensor) -> Tensor:
        return (logits + other.bracketer(inputs[0], other.encoder(inputs[0]))) / 2

    with own.register_forward_hook(average):
        yield


def _combine(sample: Sample, taught: list[Record], judged: list[Record]) -> TeacherLabels:
    """The teacher's labels, less those that would teach against the gold."""
    nodes = np.array([extent for record in taught for extent in record.nodes])
    probs = np.concatenate([record.probs[: record.n_nodes] for record in taught])
    probs = np.where(probs < _LEAST, 0, probs)
    is_neutral = np.array(list(LABEL_VALUES.values())) == 0
    probs[probs.sum(axis=1, where=is_neutral) >= _PLAIN] = is_neutral
    probs /= probs.sum(axis=1, keepdims=True)

    for start, end, label, weight in () if sample.brackets else sample.labels:
        is_right = np.isin(list(LABEL_VALUES), label.split(EITHER))
        at_root = probs[(nodes == (start, end)).all(axis=1)].sum(axis=1, where=is_right)
        if weight >= _SURE and (at_root < _MISREAD).any():
            probs[2 * np.diff(nodes).ravel() > end - start] = 0

    uses = sample.uses + [
        verdict
        for verdict in _verdicts(judged)
        if not any(_overlap(verdict, use) for use in sample.uses)
    ]
    accepted = [use for use in _verdicts(taught) if use.reading == FIGURATIVE]
    for use in [] if sample.expressions else uses:
        touches = (nodes[:, 0] < use.end) & (use.start < nodes[:, 1])
        # Above an idiom that it misread, the teacher composed the wrong meaning.
        if any(_overlap(use, other) for other in accepted) != (use.reading == FIGURATIVE):
            probs[touches] = 0
        if use.reading == FIGURATIVE and not sample.brackets:
            # The idiom must be able to become a node.
            crosses = touches & ((nodes[:, 0] - use.start) * (nodes[:, 1] - use.end) > 0)
            nodes, probs = nodes[~crosses], probs[~crosses]
    return _pack(sample, nodes, probs, uses)._replace(tokens=pack_tokens(taught))


def _verdicts(records: list[Record]) -> list[Use]:
    """A match may have lost only to a longer one, which does not make it literal."""
    verdicts = [
        Use(*record.bounds[row], FIGURATIVE if accepted else LITERAL, name, record.alphas[row])
        for record in records
        if record.alphas
        for row, name, accepted, *_ in record.idioms
    ]
    idioms = [use for use in verdicts if use.reading == FIGURATIVE]
    return [
        use
        for use in verdicts
        if use in idioms or not any(_overlap(use, idiom) for idiom in idioms)
    ]


def _pack(
    sample: Sample, nodes: NDArray[Any], probs: NDArray[Any], uses: list[Use]
) -> TeacherLabels:
    return TeacherLabels(
        text=sample.text,
        nodes=nodes.astype("<i4").tobytes(),
        probs=probs.astype("<f2").tobytes(),
        gold=sample.labels,
        uses=uses,
        is_one_sentence=bool(sample.brackets),
        targets=sample.targets,
        coverage=sample.coverage,
        expressions=sample.expressions,
    )


def _overlap(first: Use, second: Use) -> bool:
    return first.start < second.end and second.start < first.end
