"""From a Doc's sentences to the questions that the network is asked."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from spacy.tokens import Span

from ..idioms.inventory import Idiom, Inventory
from ..nn.batch import Candidate, Sentence, batches_by_length
from ..parsers.protocol import Parser
from ..results.record import Record
from ..text.doc_words import DocWords
from ..trees.chart import Rank
from .settings import Settings

#: Words in one batch, padding included. More would take memory and gain no speed.
BATCH_WORDS = 4000


@dataclass
class SentenceInput:
    """One sentence of a Doc. Spans in `sentence` count words from `offset`."""

    layout: DocWords
    offset: int
    sentence: Sentence
    idioms: list[Idiom]  # one for each of the sentence's candidates
    brackets: dict[tuple[int, int], str]  # from the parser, each with its category or ""

    def local(self, start_char: int, end_char: int) -> tuple[int, int] | None:
        """This sentence's words among those characters, if it has any."""
        start, end = self.layout.between(start_char, end_char)
        start, end = max(start - self.offset, 0), min(end - self.offset, len(self.sentence.words))
        return (start, end) if start < end else None

    def add_candidate(self, candidate: Candidate, idiom: Idiom) -> None:
        """Add a candidate, in place of any other with its extent."""
        candidates = self.sentence.candidates
        index = next(
            (i for i, c in enumerate(candidates) if c[:2] == candidate[:2]), len(candidates)
        )
        candidates[index : index + 1] = [candidate]
        self.idioms[index : index + 1] = [idiom]

    def locate(self, start: int, end: int, idiom: Idiom) -> int:
        """The index of the candidate for a known use of an idiom, which is added if need be.

        Corpora differ on articles and slots, so the matcher's extent is preferred.
        """
        candidates = self.sentence.candidates
        for index, (candidate, other) in enumerate(zip(candidates, self.idioms, strict=True)):
            shared = min(end, candidate.end) - max(start, candidate.start)
            if candidate[:2] == (start, end) or (other == idiom and 2 * shared >= end - start):
                return index
        self.add_candidate(Candidate(start, end, idiom.row, edits=3 if idiom.row else 0), idiom)
        return len(candidates) - 1


def make_plans(
    sentences: Sequence[tuple[DocWords, int, int]],
    inventory: Inventory,
    settings: Settings,
    brackets: Iterable[Iterable[tuple[int, int, str]]] | None = None,
) -> list[SentenceInput]:
    """Plans with no roots yet.

    Args:
        brackets: For each sentence, characters and categories to use instead of the parser's.
    """
    if brackets is None:
        brackets = _parse(settings.parser, sentences)
    forced = (
        settings.parser.force_idioms if settings.force_idioms is None else settings.force_idioms
    )
    plans = []
    for (layout, start, end), found in zip(sentences, brackets, strict=True):
        sentence = Sentence(layout.words[start:end], roots=[])
        sentence.idiom_rank = _idiom_rank(forced)
        plan = SentenceInput(layout, start, sentence, [], {})
        _keep_brackets(plan, found)
        _keep_tokens(plan)
        _add_matches(plan, inventory)
        plans.append(plan)
    return plans


def remake_plans(
    layout: DocWords, records: Sequence[Record], inventory: Inventory, settings: Settings
) -> list[SentenceInput]:
    """Plans for sentences that were annotated, under the brackets that they had then.

    No parser runs: it may be slow, lack its input by now, or not be the one in `settings`.
    """
    sentences = []
    for record in records:
        doc_words = layout.for_leaves(*record.leaves)
        sentences.append((doc_words, *doc_words.between(*record.extent)))
    brackets = ([(*extent, label) for extent, label in r.brackets.items()] for r in records)
    plans = make_plans(sentences, inventory, settings, brackets)
    for plan, record in zip(plans, records, strict=True):
        plan.sentence.idiom_rank = _idiom_rank(record.force_idioms)
    return plans


def _idiom_rank(forced: bool) -> Rank:
    return Rank.FORCED_IDIOM if forced else Rank.IDIOM


def _parse(
    parser: Parser, sentences: Sequence[tuple[DocWords, int, int]]
) -> list[list[tuple[int, int, str]]]:
    """Run a parser, which may be a user's, and hold it to the protocol."""
    spans = [layout.doc[layout.tokens[a] : layout.tokens[b - 1] + 1] for layout, a, b in sentences]
    parses = [list(found) for found in parser(spans)] if spans else []
    name = getattr(parser, "__name__", type(parser).__name__)
    if len(parses) != len(spans):
        raise ValueError(
            f"The parser {name} must return a list of Spans for each sentence, but it returned "
            f"{len(parses)} for {len(spans)}."
        )
    for sentence, found in zip(spans, parses, strict=True):
        for bracket in found:
            if not isinstance(bracket, Span) or bracket.doc is not sentence.doc:
                raise ValueError(
                    f"The parser {name} must return Spans of each sentence's own Doc, but for "
                    f"{sentence.text[:60]!r} it returned the {type(bracket).__name__} {bracket}."
                )
    return [[describe(bracket) for bracket in found if len(bracket)] for found in parses]


def describe(span: Span) -> tuple[int, int, str]:
    return span.start_char, span.end_char, span.label_


def _keep_brackets(plan: SentenceInput, brackets: Iterable[tuple[int, int, str]]) -> None:
    """A bracket that runs past the sentence is cut there, and loses its category."""
    for start_char, end_char, category in brackets:
        if (extent := plan.local(start_char, end_char)) and not plan.brackets.get(extent):
            first, last = plan.layout.between(start_char, end_char)
            plan.brackets[extent] = category if last - first == extent[1] - extent[0] else ""
    plan.sentence.keep += [(start, end, Rank.BRACKET) for start, end in plan.brackets]


def _keep_tokens(plan: SentenceInput) -> None:
    """A token of several words is one node, so that each larger node is a Span."""
    tokens = plan.layout.tokens[plan.offset : plan.offset + len(plan.sentence.words)]
    if len(set(tokens)) < len(tokens):
        end = 0
        for _, words in groupby(tokens):
            start, end = end, end + len(list(words))
            if end - start > 1:
                plan.sentence.keep.append((start, end, Rank.TOKEN))


def free_of_spelling(plan: SentenceInput) -> SentenceInput | None:
    """The plan without the nodes that only its spelling forces, if it has any.

    spaCy leaves "café." whole if the accent is decomposed, and "good.</b>" too. The stored
    tree cannot cut such a token, but the sentence should score as its plain spelling does.
    """
    layout = plan.layout

    def is_accident(start: int, rank: Rank) -> bool:
        word = plan.offset + start
        token = layout.text[layout.starts[word] : layout.ends[word]]
        return rank is Rank.TOKEN and " " not in token

    keep = [span for span in plan.sentence.keep if not is_accident(span[0], span[2])]
    if len(keep) == len(plan.sentence.keep):
        return None
    return replace(plan, sentence=replace(plan.sentence, keep=keep))


def _add_matches(plan: SentenceInput, inventory: Inventory) -> None:
    matches = inventory.find(plan.sentence.words)
    # Widened to whole tokens, two matches may meet; then the later one here is kept.
    for match in sorted(matches, key=lambda m: (m.idiom.from_user, m.end - m.start)):
        start, end = plan.layout.whole_tokens(plan.offset + match.start, plan.offset + match.end)
        idiom = match.idiom
        candidate = Candidate(
            start - plan.offset,
            end - plan.offset,
            row=idiom.row,
            edits=match.edits,
            valence=math.nan if idiom.sentiment is None else idiom.sentiment,
            alpha=1.0 if idiom.always else math.nan,
            priority=idiom.from_user + idiom.always,
        )
        plan.add_candidate(candidate, idiom)


def by_length(plans: Sequence[SentenceInput]) -> Iterator[list[int]]:
    return batches_by_length([len(plan.sentence.words) for plan in plans], BATCH_WORDS)
