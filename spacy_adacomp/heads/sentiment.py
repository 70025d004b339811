"""A label for every node."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from spacy.training import Example
from torch import Tensor

from ..nn.batch import Batch, Candidate, Role
from ..nn.losses import is_either, label_losses
from ..nn.network import Output
from ..nn.scorers import Classifier
from ..nn.tensors import take
from ..results import scores
from ..results.doc_scores import DocScores
from ..sentiment_scale import SENTENCE_POWER, leans
from ..trees.forest import Ints, find_spans
from ..trees.span_table import SpanTable, spread
from .base import Head, mean_outcomes
from .gold import BRACKETS_KEY, EITHER, SENTIMENT_KEY, USES_KEY, GoldSpan, gold_labels
from .texts import CANDIDATES, KEEP, SENTENCES, TEXTS, TextArrays, TrainingText, candidate_table

#: How often a text has one labelled phrase stand in for a rated idiom, and its most words.
_STAND_IN_RATE, _STAND_IN_WORDS = 0.25, 5
#: The share of stand-ins that get other words.
_DISGUISE_RATE = 0.5
#: The tables that still hold for a text with such words.
_STILL_TRUE = {TEXTS, SENTENCES, KEEP, CANDIDATES, BRACKETS_KEY, USES_KEY, SENTIMENT_KEY}
#: The columns of its gold: a span's weight, whether it is the whole text, and each label's target.
_WEIGHT, _IS_WHOLE, _TARGETS = 0, 1, slice(2, None)


def label_table(
    spans: Ints, weights: NDArray[Any], targets: NDArray[Any], n_words: int
) -> SpanTable:
    """This head's gold for one text. `nn.losses.label_losses` describes the targets."""
    is_whole = spans[:, 1] - spans[:, 0] == n_words
    return SpanTable(spans, np.column_stack([weights, is_whole, targets]).astype(np.float32))


class SentimentHead(Head):
    """Dong et al. (2014), equation 2.

    Args:
        values: A number for each label, if they are ordered.
        has_stand_ins: Whether the network has a memory for idioms' valences.
        sentence_power: For `opinion_weights`, where a label spans several sentences.
    """

    name = "sentiment"
    gold_key = SENTIMENT_KEY
    value_key = "weights"
    loss_weights: ClassVar = {"phrases": 1.0, "texts": 4.0}

    def __init__(
        self,
        classifier: Classifier | None = None,
        labels: Sequence[str] = (),
        values: Sequence[float] | None = None,
        *,
        has_stand_ins: bool = False,
        sentence_power: float = SENTENCE_POWER,
    ) -> None:
        super().__init__()
        self.classifier = classifier
        self.numbers = {label: number for number, label in enumerate(labels)}
        self.values = values
        self.has_stand_ins = has_stand_ins
        self.sentence_power = sentence_power

    def read_gold(self, spans: Sequence[GoldSpan], text: TrainingText) -> SpanTable:
        """Single labels of one span become one distribution, with the sum of their weights."""
        weights: dict[tuple[int, int, str], float] = defaultdict(float)
        votes: dict[tuple[int, int, str], list[float]] = {}
        for span in spans:
            weight = 1.0 if span.value is None else span.value
            numbers = self._numbers_of(span.label)
            key = span.start, span.end, span.label if len(numbers) > 1 else ""
            weights[key] += weight
            row = votes.setdefault(key, [0.0] * len(self.numbers))
            for number in numbers:
                row[number] += weight
        bounds = np.array([key[:2] for key in votes], dtype=np.int64).reshape(-1, 2)
        totals = np.array(list(weights.values()))
        targets = np.array(list(votes.values())).reshape(-1, len(self.numbers))
        return label_table(bounds, totals, targets / totals.clip(min=1e-9)[:, None], text.n_words)

    def _numbers_of(self, label: str) -> set[int]:
        try:
            return {self.numbers[name] for name in label.split(EITHER)}
        except KeyError as error:
            raise ValueError(
                f"The gold label {error} is not one of the model's labels: {list(self.numbers)}."
            ) from None

    def before_step(self, texts: TextArrays, loss_weights: Mapping[str, float]) -> None:
        if self.has_stand_ins and self.values is not None:
            _add_stand_ins(texts, np.array(leans(self.values)))
        if not loss_weights["phrases"]:  # some cells would spend a run on each
            gold = texts.tables[SENTIMENT_KEY]
            texts.tables[SENTIMENT_KEY] = gold[gold.values[:, _IS_WHOLE] > 0]

    def get_loss(self, batch: Batch, output: Output, gold: SpanTable) -> dict[str, Tensor]:
        if not len(gold):
            return {}
        targets = gold.values[:, _TARGETS]
        losses = label_losses(batch, output, gold.bounds, targets, self.values, self.sentence_power)
        losses = losses * losses.new_tensor(gold.values[:, _WEIGHT])
        is_whole = gold.values[:, _IS_WHOLE] > 0
        parts = {"phrases": np.flatnonzero(~is_whole), "texts": np.flatnonzero(is_whole)}
        return {name: take(losses, rows).sum() for name, rows in parts.items() if len(rows)}

    def columns(self, output: Output) -> dict[str, Tensor]:
        return {"probs": output.logits.softmax(dim=1)}

    def score(self, examples: Sequence[Example], prefix: str) -> dict[str, Any]:
        outcomes = (outcome for example in examples for outcome in _outcomes(example, prefix))
        return mean_outcomes(outcomes, ["sentiment_acc", "sentiment_binary_acc", "phrase_acc"])


def _add_stand_ins(texts: TextArrays, label_leans: NDArray[np.float64]) -> None:
    """In some texts, treat a word or a short phrase as an entry whose valence is its label.

    Its ancestors keep their labels, so the cell learns to negate, weaken and pass on
    a meaning that came from the memory.
    """
    gold = texts.tables[SENTIMENT_KEY]
    is_drawn = np.random.random(len(texts)) < _STAND_IN_RATE
    is_short = gold.lengths <= _STAND_IN_WORDS
    gold = gold[is_short & is_drawn[texts.text_of(gold)]]
    sentences = np.searchsorted(texts.tables[SENTENCES].bounds[:, 1], gold.bounds - [0, 1], "right")
    options = gold[
        (gold.values[:, _WEIGHT] > 0)
        & (gold.values[:, _IS_WHOLE] == 0)
        & ~is_either(gold.values[:, _TARGETS])
        & (sentences[:, 0] == sentences[:, 1])
        & (find_spans(gold.bounds, texts.tables[USES_KEY].bounds) < 0)
    ]
    valences = options.values[:, _TARGETS] @ label_leans

    # The first of each text in this order is a draw that favours the stronger phrases.
    order = np.argsort(np.random.exponential(1 / (0.1 + abs(valences))))
    _, firsts = np.unique(texts.text_of(options)[order], return_index=True)
    spans, valences = options.bounds[order[firsts]], valences[order[firsts]]
    valences += np.random.uniform(-0.15, 0.15, len(valences))
    roles = [Role.LEAF if end - start == 1 else Role.IDIOM for start, end in spans]
    stand_ins = [
        Candidate(start, end, valence=valence, alpha=1.0, role=role)
        for (start, end), valence, role in zip(spans, valences, roles, strict=True)
    ]
    texts.remove_candidates(spans)
    texts.tables[CANDIDATES] = SpanTable.join(
        [texts.tables[CANDIDATES], candidate_table(stand_ins)]
    )
    _disguise(texts, spans[np.random.random(len(spans)) < _DISGUISE_RATE])


def _disguise(texts: TextArrays, spans: Ints) -> None:
    """Give stand-ins the words of other phrases, so that the memory alone has their valences.

    If all kept their own, the encoder would read those, and a user's entry would be ignored.
    """
    gold, lengths = texts.tables[SENTIMENT_KEY], spans[:, 1] - spans[:, 0]
    others = [np.random.choice(gold.bounds[gold.lengths == length, 0]) for length in lengths]
    places = spread(spans[:, 0], lengths)
    texts.words[places] = texts.words[spread(np.array(others, dtype=np.int64), lengths)]

    is_within = np.isin(gold.bounds - [0, 1], places).all(axis=1)
    texts.tables[SENTIMENT_KEY] = gold[~is_within | (find_spans(gold.bounds, spans) >= 0)]
    changed = np.searchsorted(texts.tables[TEXTS].bounds[:, 1], spans[:, 0], side="right")
    for name in texts.tables.keys() - _STILL_TRUE:
        table = texts.tables[name]
        texts.tables[name] = table[~np.isin(texts.text_of(table), changed)]


def _outcomes(example: Example, prefix: str) -> Iterator[tuple[str, bool]]:
    """For each gold label of full weight, the scores that it counts for and whether it was met."""
    doc = example.predicted
    if (stored := DocScores.of(doc, prefix)) is None:
        return
    origin = stored.records[0].origin
    labels = origin.labels
    signs = np.sign(leans(origin.values or [0] * len(labels)))
    everything = stored.parts(0, doc[:].end_char)
    best = {record: record.probs.argmax(axis=1).tolist() for record in stored.records}
    for gold in gold_labels(example.reference):
        if gold.weight < 1:
            continue
        found = stored.stored(gold.start_char, gold.end_char)
        if not found or not found[1]:  # it is no plain phrase, and may be the whole text
            if not (parts := stored.parts(gold.start_char, gold.end_char)):
                continue
            found = stored.stored(*parts[0].extent) if len(parts) == 1 else None
            if parts == everything:
                probs = np.array(list((scores.sentiment_probs(doc, prefix) or {}).values()))
                yield "sentiment_acc", labels[probs.argmax()] in gold.labels
                sides = {signs[labels.index(label)] for label in gold.labels if label in labels}
                if sides in ({1}, {-1}):
                    yield "sentiment_binary_acc", np.sign(probs @ signs) in sides
        if found:
            record, row = found
            yield "phrase_acc", labels[best[record][row]] in gold.labels
