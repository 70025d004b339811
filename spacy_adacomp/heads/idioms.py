"""The switch's verdict on each phrase: is it meant as a whole?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from spacy.tokens import Span
from spacy.training import Example
from torch import Tensor

from ..idioms.inventory import Inventory
from ..idioms.kinds import IDIOM
from ..nn.batch import Batch, Candidate, Role, SentenceInput
from ..nn.losses import switch_losses
from ..nn.network import Output
from ..nn.switch import Switch
from ..results import expressions
from ..trees.forest import find_spans
from ..trees.span_table import SpanTable
from .base import Head, Placement, mean_outcomes
from .gold import FIGURATIVE, LITERAL, USES_KEY, GoldSpan
from .texts import CANDIDATES, TextArrays, TrainingText, is_idiom

#: How often a short figurative use is no candidate, so that the switch scores unlisted ones too.
_HIDING_RATE, _HIDDEN_WORDS = 0.05, 5
#: Above that of any match.
_GOLD_PRIORITY = 3
#: The columns of its gold.
_IDIOMATICITY, _IS_FIGURATIVE = 0, 1


class IdiomHead(Head):
    """Liu et al. (2017), equation 7. Only a supervised switch learns from labelled uses."""

    name = "idioms"
    gold_key = USES_KEY
    value_key = "idiomaticity"
    placement = Placement.ROOT
    loss_weights: ClassVar = {"uses": 8.0, "ordinary": 1.5}

    def __init__(self, switch: Switch | None = None) -> None:
        super().__init__()
        self.switch = switch if switch is not None and switch.supervised else None

    def read_gold(self, spans: Sequence[GoldSpan], text: TrainingText) -> SpanTable:
        """Each use becomes a candidate whose verdict is settled."""
        rows: dict[tuple[int, int], tuple[float, bool]] = {}
        for span in spans if self.switch is not None else ():
            is_figurative = _is_figurative(span.label)
            idiomaticity = float(is_figurative) if span.value is None else span.value
            around = text.sentence_around(span.start, span.end)
            if around is None or span.end - span.start < 2:
                continue
            sentence, at = around
            number = locate_use(sentence, span.start - at, span.end - at, span.id, text.inventory)
            for start, end in _settle(sentence, number, is_figurative):
                rows[at + start, at + end] = idiomaticity, is_figurative
        return SpanTable.of((extent + values for extent, values in rows.items()), width=2)

    def before_step(self, texts: TextArrays, loss_weights: Mapping[str, float]) -> None:
        uses, candidates = texts.tables[USES_KEY], texts.tables[CANDIDATES]
        uses = uses[find_spans(uses.bounds, candidates.bounds[is_idiom(candidates)]) >= 0]
        uses = uses[(uses.values[:, _IS_FIGURATIVE] > 0) & (uses.lengths <= _HIDDEN_WORDS)]
        texts.remove_candidates(uses.bounds[np.random.random(len(uses)) < _HIDING_RATE])

    def get_loss(self, batch: Batch, output: Output, gold: SpanTable) -> dict[str, Tensor]:
        if self.switch is None:
            return {}
        targets = gold.values[:, _IDIOMATICITY]
        uses, ordinary = switch_losses(batch, output, gold.bounds, targets, self.switch.max_length)
        return {"uses": uses, "ordinary": ordinary}

    def columns(self, output: Output) -> dict[str, Tensor]:
        return {} if output.alpha is None else {"alpha": output.alpha}

    def score(self, examples: Sequence[Example], prefix: str) -> dict[str, Any]:
        outcomes = (outcome for example in examples for outcome in _outcomes(example, prefix))
        return mean_outcomes(outcomes, ["idiom_acc", "idiom_recall", "idiom_false_alarms"])


def locate_use(
    sentence: SentenceInput, start: int, end: int, form: str, inventory: Inventory
) -> int:
    """The number of the candidate for a known use of an idiom, which is added if need be.

    Corpora differ on articles and slots, so the matcher's extent is preferred.
    """
    idiom = inventory.get(form)
    name, row = (form, 0) if idiom is None else (idiom.id, idiom.row)
    extents = [candidate.extent for candidate in sentence.candidates]
    for number, candidate in enumerate(sentence.candidates):
        shared = min(end, candidate.end) - max(start, candidate.start)
        if candidate.id == name and 2 * shared >= end - start:
            return number
    if (start, end) in extents:
        return extents.index((start, end))
    role = Role.IDIOM if idiom is None or idiom.kind == IDIOM else Role.WORDS
    added = Candidate(start, end, row, edits=3 if row else 0, role=role, id=name, kind=IDIOM)
    sentence.candidates.append(added)
    return len(sentence.candidates) - 1


def overlaps(gold: Span, found: Span) -> bool:
    """Whether a find covers at least half of a gold span's characters."""
    shared = min(gold.end_char, found.end_char) - max(gold.start_char, found.start_char)
    return 2 * shared >= gold.end_char - gold.start_char


def _is_figurative(label: str) -> bool:
    if label not in (FIGURATIVE, LITERAL):
        raise ValueError(
            f"A span in {USES_KEY!r} must be {FIGURATIVE!r} or {LITERAL!r}, but got {label!r}."
        )
    return label == FIGURATIVE


def _settle(sentence: SentenceInput, number: int, is_figurative: bool) -> Iterator[tuple[int, int]]:
    """Give a candidate its verdict, and yield its extent. What is in a literal use is literal."""
    use = sentence.candidates[number]
    for index, candidate in enumerate(sentence.candidates):
        is_within = use.start <= candidate.start and candidate.end <= use.end
        if index == number or (
            is_within and use.is_node and candidate.is_node and not is_figurative
        ):
            settled = candidate._replace(alpha=float(is_figurative), priority=_GOLD_PRIORITY)
            sentence.candidates[index] = settled
            yield candidate.extent


def _outcomes(example: Example, prefix: str) -> Iterator[tuple[str, bool]]:
    uses = example.reference.spans.get(USES_KEY)
    if not uses or (idioms := expressions.idioms(example.predicted, prefix)) is None:
        return
    for use in uses:
        is_flagged = any(overlaps(use, found) for found in idioms)
        is_figurative = use.label_ == FIGURATIVE
        yield "idiom_acc", is_flagged == is_figurative
        yield "idiom_recall" if is_figurative else "idiom_false_alarms", is_flagged
