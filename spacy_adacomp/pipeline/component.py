"""The `adacomp` pipeline component."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer
from torch import Tensor

from ..heads import gold
from ..models.architectures import skip_update
from ..nn.batch import Source
from ..nn.network import Output
from ..results.doc_scores import COMPOSERS, DocScores, SentencePart, store_records
from ..results.record import Record
from ..text.doc_words import DocWords
from . import annotation, extensions, learning
from .aspect_group import add_aspects, remove_aspects
from .expression_groups import add_expressions, remove_expressions
from .relabeling import place_labels
from .settings import Settings
from .state import ModelState


class AdaComp(TrainablePipe):
    """Scores every phrase for sentiment and compositionality, and finds expressions and aspects.

    It uses the bundled English model until it is loaded from elsewhere, or is
    initialised with examples that carry gold.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "adacomp",
        *,
        settings: Settings,
        scorer: Callable[..., dict[str, Any]] | None = None,
    ) -> None:
        super().__init__(vocab, model, name)
        self.scorer = scorer
        self.state = ModelState(vocab, model, settings)
        self._has_seen_gold = False
        self._added_labels: list[str] = []
        extensions.register(settings.prefix)
        COMPOSERS.add(self)

    @property
    def settings(self) -> Settings:
        return self.state.settings

    def ready(self) -> ModelState:
        """Do what is put off until the model is needed, such as loading the bundled weights."""
        annotation.limit_threads_in_workers()
        return self.state.ready()

    @property
    def labels(self) -> tuple[str, ...]:
        """The model's labels, and then any that `add_label` has named since."""
        try:
            present = self.state.with_weights().labels
        except ValueError:  # spaCy asks before it initialises or loads a model that fits
            present = []
        return tuple(dict.fromkeys([*present, *self._added_labels]))

    def add_label(self, label: str) -> int:
        """Name a label for the next `initialize`. Returns 1 if it is new, and otherwise 0."""
        if not isinstance(label, str) or not label or gold.EITHER in label:
            raise ValueError(f"A label must be a string without {gold.EITHER!r}, not {label!r}.")
        is_new = label not in self.labels
        self._added_labels.append(label)
        return int(is_new)

    def predict(self, docs: Iterable[Doc]) -> list[list[Record]]:
        """Each Doc's records. The Docs are left as they are."""
        self.ready().check_language()
        return annotation.annotate(self.model, self.state, list(docs))

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Record]]) -> None:
        prefix = self.settings.prefix
        for doc, records in zip(docs, scores, strict=True):
            remove_aspects(doc, prefix)
            remove_expressions(doc, prefix)
            store_records(doc, prefix, records)
            add_expressions(doc, prefix, self.settings.spans_key, records)
            add_aspects(doc, prefix, records)
            DocScores.forget(doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Like spaCy's, but a Doc that fails does not take its batch with it."""
        for docs in minibatch(stream, size=batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                docs = self._retry(docs, error)
            yield from docs

    def _retry(self, docs: list[Doc], error: Exception) -> list[Doc]:
        """The Docs of a failed batch that succeed alone. If all do, the batch is reported."""
        # Alone, a failing Doc goes to the error handler, and gives None if that returns.
        scored = [doc for doc in map(self, docs) if doc is not None]
        if len(scored) == len(docs):
            error.add_note(
                f"adacomp failed on a batch of {len(docs)} Docs, but on none of them alone. "
                "If memory ran out, lower `batch_size`. Otherwise this is a fault in the "
                "component or in its parser."
            )
            self.get_error_handler()(self.name, self, docs, error)
        return scored

    def score_spans(self, spans: Iterable[Span]) -> None:
        """Score spans in batches and store them, so that reading them needs no model."""
        prefix = self.settings.prefix
        weights = self.ready().shim.fingerprint
        for doc, group in groupby(spans, key=lambda span: span.doc):
            stored = DocScores.of(doc, prefix)
            if (
                stored is None
                or stored.parts_of(doc) is None
                or any(record.origin.weights != weights for record in stored.records)
            ):
                self(doc)
            DocScores.require(doc, prefix).add_rows(group)

    def can_compose(self, record: Record) -> bool:
        try:
            state = self.ready()
        except ValueError:  # it has no model that it can run
            return False
        return state.matching(record.origin) is not None

    def compose(self, doc_words: DocWords, parts: list[SentencePart]) -> list[Record]:
        state = self.ready().matching(parts[0].record.origin)
        assert state is not None
        return annotation.compose(self.model, state, doc_words, parts)

    def add_idioms(self, entries: Iterable[Mapping[str, Any]]) -> None:
        """Add entries, as docs/idioms.md describes them. A bad one adds none."""
        self.state.idioms.add(entries)

    def remove_idioms(self, ids: Iterable[str]) -> None:
        """Stop looking for these idioms, whether added or built in."""
        self.ready().idioms.remove(ids)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | Mapping[str, Any] | None = None,
        label_values: dict[str, float] | None = None,
        word_table: Path | None = None,
        idioms: Path | None = None,
        keep_weights: bool = False,
        start_from: Path | None = None,
    ) -> None:
        """Start from random weights if the examples carry gold; otherwise change nothing.

        Args:
            labels: By default those of `label_values`, or else the added and the examples'.
                It may be the content of a corpus's labels.json, which has `label_values` too.
            word_table: Compressed word vectors, from the workflow's `vectors` command.
            idioms: JSONL of `{"idiom", "sentiment"?, "kind"?, "often_literal"?}`: the
                vocabulary of the memory. Weights that are kept keep what they know of each.
            keep_weights: Go on from the present weights, the bundled ones by default.
            start_from: Go on from the weights in a saved component's folder. Unlike spaCy's
                `source`, this leaves the config free to add heads.
        """
        examples = [eg for eg in get_examples() if self._has_gold(eg)]
        references = [eg.reference for eg in examples]
        if not references:
            return
        if isinstance(labels, Mapping):
            labels, label_values = labels["labels"], label_values or labels.get("label_values")
        label_values = label_values or self.settings.label_values
        seen = {
            name for doc in references for label in gold.gold_labels(doc) for name in label.labels
        }
        labels = list(labels or label_values or dict.fromkeys([*self._added_labels, *sorted(seen)]))
        if unknown := [label for label in self._added_labels if label not in labels]:
            raise ValueError(f"The added label {unknown[0]!r} is not among the given {labels}.")
        if keep_weights := keep_weights or start_from is not None:
            with self.state.overriding(label_values=None):  # they may name the labels to come
                if start_from is not None:
                    self.from_disk(start_from, exclude=["idioms"])
                self.state.with_weights()
            labels = labels or self.ready().labels  # the gold may have none
        if len(labels) < 2:
            raise ValueError(f"adacomp needs two or more labels to train, but got {labels}.")
        if keep_weights:
            places = place_labels(labels, label_values, references, self.pipe, self.settings.prefix)
            self.state.relabel(labels, label_values, places)
            if idioms is not None:
                self.state.take_inventory(idioms)
        else:
            docs = [eg.predicted for eg in examples]
            self.state.start(labels, label_values, word_table, idioms, docs)
        self.state.language = self.vocab.lang
        self._has_seen_gold = True
        self._added_labels = []

    def _has_gold(self, example: Example) -> bool:
        return gold.has_gold(example.reference, (head.gold_key for head in self.state.heads))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "AdaComp.update")
        source = Source(self.vocab, [example.predicted for example in examples])
        if (training := self._training_batch(examples, source)) is None:
            skip_update(self.model, source)
            return losses
        learning.start_heads(self.state, training)
        output, backprop = learning.begin_update(self.model, self.state, training.batch, drop)
        loss, d_output = self.get_loss(examples, (training, output))
        backprop(d_output)
        losses[self.name] += loss
        if sgd:
            self.finish_update(sgd)
        return losses

    def get_loss(
        self,
        examples: Iterable[Example],
        scores: tuple[learning.TrainingBatch, Output] | list[list[Record]],
    ) -> tuple[float, Tensor]:
        """The loss for each word: as a number, and as the tensor that the model's backprop takes.

        Args:
            scores: The batch and the output of a training step. Those from `predict` are made
                again, since their trees need not have the gold spans.
        """
        if not isinstance(scores, tuple):
            examples = list(examples)
            source = Source(self.vocab, [example.predicted for example in examples])
            if (training := self._training_batch(examples, source)) is None:
                return 0.0, torch.zeros(())
            scores = training, learning.begin_update(self.model, self.state, training.batch, 0)[0]
        loss = learning.mean_loss(self.state, *scores)
        return loss.item(), loss

    def _training_batch(
        self, examples: list[Example], source: Source
    ) -> learning.TrainingBatch | None:
        state = self.ready()
        with_gold = list(filter(self._has_gold, examples))
        self._has_seen_gold |= bool(with_gold)
        if examples and not self._has_seen_gold:
            keys = " or ".join(repr(head.gold_key) for head in state.heads)
            raise ValueError(
                f"These examples have no gold for {self.name!r}: no reference Doc has spans under "
                f"{keys}. Note that `gold_preproc` and `max_length` erase spans. To leave it as "
                "it is, freeze it."
            )
        return learning.from_examples(state, with_gold, source)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        kwargs |= {"prefix": self.settings.prefix, "heads": self.state.trained_heads}
        return self.scorer(examples, **kwargs)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.state.to_parts(exclude))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "AdaComp":
        self.state.from_bytes(bytes_data, exclude)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.state.to_disk(Path(path), exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "AdaComp":
        self.state.from_disk(Path(path), exclude)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.vocab, self.model, self.name, self.scorer, self.state)


def _unpickle(vocab: Vocab, model: Model, name: str, scorer: Any, state: ModelState) -> AdaComp:
    """Go through `__init__`, which registers the extensions in a new process."""
    component = AdaComp(vocab, model, name, settings=state.settings, scorer=scorer)
    component.state = state
    return component
