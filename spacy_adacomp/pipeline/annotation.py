"""Running the model over Docs, and over spans of Docs that it has seen."""

import multiprocessing
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import torch
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..idioms.inventory import Idiom
from ..nn.batch import Batch, Source
from ..nn.network import Output
from ..results.doc_scores import SentencePart
from ..results.record import Record
from ..text.doc_words import DocWords
from ..text.words import MAX_WORDS
from .inputs import SentenceInput, by_length, free_of_spelling, make_plans, remake_plans
from .recording import make_records
from .state import ModelState

_FIRST_PROCESS = os.getpid()


def annotate(model: Model, state: ModelState, docs: Sequence[Doc]) -> list[list[Record]]:
    """For each Doc, a record of each sentence."""
    layouts = [DocWords(doc) for doc in docs]
    sentences = [(layout, *extent) for layout in layouts for extent in layout.sentences]
    plans = make_plans(sentences, state.idioms.inventory, state.settings)
    edges = accumulate((len(layout.sentences) for layout in layouts), initial=0)
    by_doc = [slice(start, end) for start, end in pairwise(edges)]
    for doc, group in zip(docs, by_doc, strict=True):
        _add_roots(plans[group], _named_spans(doc, state.settings.score_spans))
    records = _record_sentences(model, state, plans)
    return [
        records[group] or [Record.blank(state.origin(), layout.text)]
        for layout, group in zip(layouts, by_doc, strict=True)
    ]


def compose(
    model: Model, state: ModelState, layout: DocWords, parts: Sequence[SentencePart]
) -> list[Record]:
    """For each part, a record whose one row is for it."""
    stored = sorted({part.record for part in parts}, key=lambda record: record.extent)
    plans = remake_plans(layout, stored, state.idioms.inventory, state.settings)
    _add_roots(plans, [part.extent for part in parts])
    # The rows may be added to records that were made under another setting.
    store_vectors = any("vectors" in record.columns for record in stored)
    made = _record(model, state, plans, store_vectors=store_vectors)
    remade = dict(zip(stored, zip(made, plans, strict=True), strict=True))
    return [_row_of(part, *remade[part.record]) for part in parts]


def _row_of(part: SentencePart, scored: Record, plan: SentenceInput) -> Record:
    layout = plan.layout
    # A token that was merged across the sentence's end since then is scored whole.
    first, end = layout.between(*part.extent)
    row = scored.rows[layout.starts[first], layout.ends[end - 1]]
    return scored.only_row(row, part.extent)


def judge(model: Model, state: ModelState, spans: Sequence[Span]) -> list[float]:
    """The switch's alpha for each span, taken as a use of the idiom `span.id_`."""
    plans, numbers = [], []
    for span in spans:
        layout = DocWords(span.doc)
        start, end = layout.between(span.start_char, span.end_char)
        around = [edge for s in layout.sentences if s[0] < end and start < s[1] for edge in s]
        first = max(around[0], min(start, end - MAX_WORDS // 2))
        window = layout, first, min(around[-1], first + MAX_WORDS)
        (plan,) = make_plans([window], state.idioms.inventory, state.settings)
        idiom = state.idioms.inventory.get(span.id_) or Idiom(span.id_, span.id_)
        numbers.append(plan.locate(start - first, min(end, window[2]) - first, idiom))
        plan.sentence.roots.append((0, 1))
        plans.append(plan)
    alphas = [0.0] * len(plans)
    for indices, _, output in _run(model, state, plans):
        first = 0
        for index in indices:
            alphas[index] = float(output.verdicts[first + numbers[index]])
            first += len(plans[index].idioms)
    return alphas


def make_batch(
    plans: Sequence[SentenceInput], docs: Sequence[Doc], source: Source, threshold: float = 0.5
) -> Batch:
    """`docs` has each plan's Doc, which `source` must hold."""
    tokens = []
    for plan, doc in zip(plans, docs, strict=True):
        first, end = source.start_of(doc), plan.offset + len(plan.sentence.words)
        tokens += [first + token for token in plan.layout.tokens[plan.offset : end]]
    sentences = [plan.sentence for plan in plans]
    return Batch(sentences, threshold=threshold, source=source, tokens=tokens)


def _named_spans(doc: Doc, sources: Iterable[str]) -> Iterator[tuple[int, int]]:
    for source in sources:
        spans = getattr(doc, source) if source in ("ents", "noun_chunks") else doc.spans.get(source)
        yield from ((span.start_char, span.end_char) for span in spans or () if len(span))


def _add_roots(plans: Sequence[SentenceInput], extents: Iterable[tuple[int, int]]) -> None:
    """Ask for each sentence of one Doc, its candidates, and its share of other spans."""
    wanted = sorted(extents, reverse=True)
    current: list[tuple[int, int]] = []
    for plan in plans:
        start_char, end_char = _extent(plan)
        current = [extent for extent in current if extent[1] > start_char]
        while wanted and wanted[-1][0] < end_char:
            current.append(wanted.pop())
        roots = [(0, len(plan.sentence.words)), *(c[:2] for c in plan.sentence.candidates)]
        roots += filter(None, (plan.local(*extent) for extent in current))
        plan.sentence.roots = list(dict.fromkeys(roots))


def _extent(plan: SentenceInput) -> tuple[int, int]:
    last = plan.offset + len(plan.sentence.words) - 1
    return plan.layout.starts[plan.offset], plan.layout.ends[last]


def _run(
    model: Model, state: ModelState, plans: Sequence[SentenceInput]
) -> Iterator[tuple[list[int], Batch, Output]]:
    source = Source(state.vocab, list(dict.fromkeys(plan.layout.doc for plan in plans)))
    for indices in by_length(plans):
        batched = [plans[index] for index in indices]
        docs = [plan.layout.doc for plan in batched]
        batch = make_batch(batched, docs, source, state.settings.idiom_threshold)
        yield indices, batch, model.predict(batch)


def _record(
    model: Model, state: ModelState, plans: Sequence[SentenceInput], **overrides: Any
) -> list[Record]:
    settings = replace(state.settings, **overrides)
    records: dict[int, Record] = {}
    for indices, batch, output in _run(model, state, plans):
        batched = [plans[index] for index in indices]
        made = make_records(batched, batch, output, state.origin(), settings)
        records.update(zip(indices, made, strict=True))
    return [records[index] for index in range(len(plans))]


def _record_sentences(
    model: Model, state: ModelState, plans: Sequence[SentenceInput]
) -> list[Record]:
    free = {index: twin for index, plan in enumerate(plans) if (twin := free_of_spelling(plan))}
    records = _record(model, state, [*plans, *free.values()])
    for index, twin_record in zip(free, records[len(plans) :], strict=True):
        records[index].probs[0] = twin_record.probs[0]
    return records[: len(plans)]


def limit_threads_in_workers() -> None:
    """PyTorch's thread pool does not survive a fork: a child that uses it hangs."""
    if os.getpid() != _FIRST_PROCESS or multiprocessing.parent_process() is not None:
        torch.set_num_threads(1)
