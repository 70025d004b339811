"""From a Doc's sentences to the questions that the network is asked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from spacy.tokens import Span

from ..idioms.inventory import Inventory
from ..nn.batch import SentenceInput, batches_by_length
from ..parsers.builtin import BuiltinParser
from ..parsers.protocol import Parser
from ..results.record import Extent, Record
from ..text.doc_words import DocWords
from ..trees.chart import Rank
from .candidates import add_candidates
from .settings import Settings

#: Words in one batch, padding included. More would take memory and gain no speed.
BATCH_WORDS = 2000

#: A start and an end character, and a category or "".
CharBracket = tuple[int, int, str]


@dataclass(kw_only=True)
class DocSentence(SentenceInput):
    """A sentence's input, and its place in a Doc. Its spans count words from `offset`."""

    doc_words: DocWords
    offset: int
    #: From the parser, each with its category or "".
    brackets: dict[tuple[int, int], str] = field(default_factory=dict)

    @property
    def place(self) -> slice:
        """Among the Doc's words."""
        return slice(self.offset, self.offset + len(self.words))

    @property
    def extent(self) -> Extent:
        return self.chars(0, len(self.words))

    def chars(self, start: int, end: int) -> Extent:
        """The characters of some of its words."""
        doc_words = self.doc_words
        return doc_words.starts[self.offset + start], doc_words.ends[self.offset + end - 1]

    def local(self, start_char: int, end_char: int) -> tuple[int, int] | None:
        """Its words among those characters, if it has any."""
        start, end = self.doc_words.between(start_char, end_char)
        start, end = max(start - self.offset, 0), min(end - self.offset, len(self.words))
        return (start, end) if start < end else None


def make_inputs(
    ranges: Sequence[tuple[DocWords, int, int]],
    inventory: Inventory,
    settings: Settings,
    brackets: Iterable[Iterable[CharBracket]] | None = None,
) -> list[DocSentence]:
    """An input with no roots yet for each range of words.

    Args:
        brackets: For each range, those to use instead of the parser's.
    """
    if brackets is None and type(settings.parser) is BuiltinParser:
        brackets = [()] * len(ranges)
    elif brackets is None:
        brackets = _parse(settings.parser, ranges)
    is_forced = settings.force_idioms
    if is_forced is None:
        is_forced = settings.parser.force_idioms
    sentences = []
    for (doc_words, start, end), found in zip(ranges, brackets, strict=True):
        sentence = DocSentence(doc_words.words[start:end], doc_words=doc_words, offset=start)
        sentence.idiom_rank = _idiom_rank(is_forced)
        _keep_brackets(sentence, found)
        _keep_tokens(sentence)
        add_candidates(sentence, doc_words, start, inventory)
        sentences.append(sentence)
    return sentences


def remake_inputs(
    doc_words: DocWords, records: Sequence[Record], inventory: Inventory, settings: Settings
) -> list[DocSentence]:
    """Inputs for sentences that were annotated, under the brackets that they had then.

    No parser runs: it may be slow, lack its input by now, or not be the one in `settings`.
    """
    ranges = []
    for record in records:
        words = doc_words.for_leaves(*record.leaves)
        ranges.append((words, *words.between(*record.extent)))
    brackets = [
        [(*extent, category) for extent, category in record.brackets.items()] for record in records
    ]
    sentences = make_inputs(ranges, inventory, settings, brackets)
    for sentence, record in zip(sentences, records, strict=True):
        sentence.idiom_rank = _idiom_rank(record.force_idioms)
    return sentences


def _idiom_rank(is_forced: bool) -> Rank:
    return Rank.FORCED_IDIOM if is_forced else Rank.IDIOM


def _parse(parser: Parser, ranges: Sequence[tuple[DocWords, int, int]]) -> list[list[CharBracket]]:
    """Run a parser, which may be a user's, and hold it to the protocol."""
    spans = [
        doc_words.doc[doc_words.tokens[start] : doc_words.tokens[end - 1] + 1]
        for doc_words, start, end in ranges
    ]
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
    return [
        [(span.start_char, span.end_char, span.label_) for span in found if len(span)]
        for found in parses
    ]


def _keep_brackets(sentence: DocSentence, brackets: Iterable[CharBracket]) -> None:
    """A bracket that runs past the sentence is cut there, and loses its category."""
    for start_char, end_char, category in brackets:
        extent = sentence.local(start_char, end_char)
        if extent and not sentence.brackets.get(extent):
            first, last = sentence.doc_words.between(start_char, end_char)
            is_whole = last - first == extent[1] - extent[0]
            sentence.brackets[extent] = category if is_whole else ""
    sentence.keep += [(start, end, Rank.BRACKET) for start, end in sentence.brackets]


def _keep_tokens(sentence: DocSentence) -> None:
    """A token of several words is one node, so that each larger node is a Span."""
    tokens = sentence.doc_words.tokens[sentence.place]
    if len(set(tokens)) < len(tokens):
        start = 0
        for _, words in groupby(tokens):
            end = start + len(list(words))
            if end - start > 1:
                sentence.keep.append((start, end, Rank.TOKEN))
            start = end


def free_of_spelling(sentence: DocSentence) -> DocSentence | None:
    """The input without the nodes that only its spelling forces, if it has any.

    spaCy leaves "café." whole if the accent is decomposed, and "good.</b>" too. The stored
    tree cannot cut such a token, but the sentence should score as its plain spelling does.
    """
    if not sentence.keep:
        return None

    def is_accident(start: int, rank: Rank) -> bool:
        token = slice(*sentence.chars(start, start + 1))
        return rank is Rank.TOKEN and " " not in sentence.doc_words.text[token]

    keep = [
        (start, end, rank) for start, end, rank in sentence.keep if not is_accident(start, rank)
    ]
    return None if len(keep) == len(sentence.keep) else replace(sentence, keep=keep)


def by_length(sentences: Sequence[SentenceInput]) -> Iterator[list[int]]:
    return batches_by_length([len(sentence.words) for sentence in sentences], BATCH_WORDS)
