"""Running the model over Docs, and over spans of Docs that it has seen."""

import multiprocessing
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..heads.idioms import locate_use
from ..idioms.kinds import IDIOM
from ..nn.batch import Batch, Source
from ..nn.network import Output
from ..results.doc_scores import SentencePart
from ..results.record import Extent, Record
from ..text.doc_words import DocWords
from ..text.words import MAX_WORDS
from ..trees.forest import Ints
from .inputs import DocSentence, by_length, free_of_spelling, make_inputs, remake_inputs
from .recording import make_records, stored_columns
from .state import ModelState

_FIRST_PROCESS = os.getpid()


def annotate(model: Model, state: ModelState, docs: Sequence[Doc]) -> list[list[Record]]:
    """For each Doc, a record of each sentence."""
    words_by_doc = [DocWords(doc) for doc in docs]
    ranges = [(words, *extent) for words in words_by_doc for extent in words.sentences]
    sentences = make_inputs(ranges, state.idioms.inventory, state.settings)
    edges = accumulate((len(words.sentences) for words in words_by_doc), initial=0)
    groups = [slice(start, end) for start, end in pairwise(edges)]
    for doc, group in zip(docs, groups, strict=True):
        _add_roots(sentences[group], _named_spans(doc, state.settings.score_spans))
    records = _record_sentences(model, state, sentences)
    columns = [name for head in state.trained_heads for name in head.blank_columns]
    return [
        records[group] or [Record.blank(state.origin(), words.text, columns)]
        for words, group in zip(words_by_doc, groups, strict=True)
    ]


def compose(
    model: Model, state: ModelState, doc_words: DocWords, parts: Sequence[SentencePart]
) -> list[Record]:
    """For each part, a record whose one row is for it."""
    stored = sorted({part.record for part in parts}, key=lambda record: record.extent)
    sentences = remake_inputs(doc_words, stored, state.idioms.inventory, state.settings)
    _add_roots(sentences, [part.extent for part in parts])
    # The rows may be added to records that were made under another setting.
    store_vectors = any("vectors" in record.columns for record in stored)
    made = _record(model, state, sentences, store_vectors=store_vectors)
    remade = {
        record: (scored, sentence.doc_words)
        for record, scored, sentence in zip(stored, made, sentences, strict=True)
    }
    return [_row_of(part, *remade[part.record]) for part in parts]


def _row_of(part: SentencePart, scored: Record, doc_words: DocWords) -> Record:
    # A token that was merged across the sentence's end since then is scored whole.
    first, end = doc_words.between(*part.extent)
    row = scored.rows[doc_words.starts[first], doc_words.ends[end - 1]]
    return scored.only_row(row, part.extent)


def judge(model: Model, state: ModelState, spans: Sequence[Span]) -> list[float]:
    """The switch's alpha for each span, taken as a use of the idiom `span.id_`."""
    inventory = state.idioms.inventory
    sentences, numbers = [], []
    for span in spans:
        doc_words = DocWords(span.doc)
        start, end = doc_words.between(span.start_char, span.end_char)
        touched = [
            extent for extent in doc_words.sentences if extent[0] < end and start < extent[1]
        ]
        first = max(touched[0][0], min(start, end - MAX_WORDS // 2))
        last = min(touched[-1][1], first + MAX_WORDS)
        (sentence,) = make_inputs([(doc_words, first, last)], inventory, state.settings)
        use = start - first, min(end, last) - first
        numbers.append(locate_use(sentence, *use, span.id_, inventory))
        sentence.roots.append((0, 1))
        sentences.append(sentence)
    alphas = [0.0] * len(sentences)
    for indices, _, output in run_batches(model, state, sentences):
        first = 0
        for index in indices:
            alphas[index] = float(output.verdicts[first + numbers[index]])
            first += len(sentences[index].candidates)
    return alphas


def _named_spans(doc: Doc, sources: Iterable[str]) -> Iterator[Extent]:
    for source in sources:
        spans = getattr(doc, source) if source in ("ents", "noun_chunks") else doc.spans.get(source)
        yield from ((span.start_char, span.end_char) for span in spans or () if len(span))


def _add_roots(sentences: Sequence[DocSentence], extents: Iterable[Extent]) -> None:
    """Ask for each sentence of one Doc, its idioms, and its share of other spans."""
    wanted = sorted(extents, reverse=True)
    current: list[Extent] = []
    for sentence in sentences:
        start_char, end_char = sentence.extent
        current = [extent for extent in current if extent[1] > start_char]
        while wanted and wanted[-1][0] < end_char:
            current.append(wanted.pop())
        roots = [(0, len(sentence.words))]
        roots += [each.extent for each in sentence.candidates if each.is_node or each.kind == IDIOM]
        roots += filter(None, (sentence.local(*extent) for extent in current))
        sentence.roots = list(dict.fromkeys(roots))


def run_batches(
    model: Model, state: ModelState, sentences: Sequence[DocSentence]
) -> Iterator[tuple[list[int], Batch, Output]]:
    """Batches by length: the numbers of the sentences, the batch and its output."""
    docs = dict.fromkeys(sentence.doc_words.doc for sentence in sentences)
    source = Source(state.vocab, list(docs))
    for indices in by_length(sentences):
        batched = [sentences[index] for index in indices]
        batch = Batch.of(batched, threshold=state.settings.idiom_threshold, source=source)
        batch.finds_unlisted_idioms = state.settings.unlisted_idioms
        if state.shim.network.encoder.reads_docs:
            batch.tokens = np.concatenate([_tokens(sentence, source) for sentence in batched])
        yield indices, batch, model.predict(batch)


def _tokens(sentence: DocSentence, source: Source) -> Ints:
    doc_words = sentence.doc_words
    return np.array(doc_words.tokens[sentence.place]) + source.start_of(doc_words.doc)


def _record(
    model: Model, state: ModelState, sentences: Sequence[DocSentence], *, store_vectors: bool
) -> list[Record]:
    heads, origin = state.trained_heads, state.origin()
    records: dict[int, Record] = {}
    for indices, batch, output in run_batches(model, state, sentences):
        batched = [sentences[index] for index in indices]
        columns = stored_columns(heads, output, store_vectors=store_vectors)
        made = make_records(batched, batch, output, columns, origin)
        records.update(zip(indices, made, strict=True))
    return [records[index] for index in range(len(sentences))]


def _record_sentences(
    model: Model, state: ModelState, sentences: Sequence[DocSentence]
) -> list[Record]:
    """A sentence whose spelling forces some nodes gets its own score from a tree without them."""
    twins = {index: twin for index, twin in enumerate(map(free_of_spelling, sentences)) if twin}
    records = _record(
        model, state, [*sentences, *twins.values()], store_vectors=state.settings.store_vectors
    )
    for index, twin_record in zip(twins, records[len(sentences) :], strict=True):
        records[index].probs[0] = twin_record.probs[0]
    return records[: len(sentences)]


def limit_threads_in_workers() -> None:
    """PyTorch's thread pool does not survive a fork: a child that uses it hangs."""
    if os.getpid() != _FIRST_PROCESS or multiprocessing.parent_process() is not None:
        torch.set_num_threads(1)
