"""From a Doc and its gold to arrays. Gold is aligned by characters."""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from spacy.training import Example

from ..heads.gold import BRACKETS_KEY, GoldSpan, gold_spans
from ..heads.texts import TextArrays, TrainingText
from ..parsers.builtin import BuiltinParser
from ..text.doc_words import DocWords
from ..trees.chart import Rank
from .inputs import make_inputs
from .state import ModelState

#: For each settled reference: what its arrays were made from, and those arrays.
_SETTLED: WeakKeyDictionary[Doc, tuple[object, TextArrays | None] | None] = WeakKeyDictionary()


def settle(reference: Doc) -> None:
    """Promise that this Doc's gold will not change, so that each epoch need not align it again."""
    _SETTLED.setdefault(reference, None)


def align_example(state: ModelState, example: Example) -> TextArrays | None:
    """None if it has no words. The result may be shared, and must not be changed."""
    reference = example.reference
    # Any other parser may read anything on the Doc, but none runs where there are gold brackets.
    is_builtin = type(state.settings.parser) is BuiltinParser
    if reference not in _SETTLED or not (is_builtin or reference.spans.get(BRACKETS_KEY)):
        return _align_example(state, example)
    tokens = example.predicted.to_array(["ORTH", "SPACY", "SENT_START"]).tobytes()
    inventory = state.idioms.inventory
    made_from = tokens, state.heads, state.settings, inventory, inventory.n_changes
    known = _SETTLED[reference]
    if known is None or known[0] != made_from:
        known = _SETTLED[reference] = made_from, _align_example(state, example)
    return known[1]


def _align_example(state: ModelState, example: Example) -> TextArrays | None:
    reference, doc_words = example.reference, DocWords(example.predicted)
    if doc_words.text.rstrip() != reference.text.rstrip():
        raise ValueError(
            f"An example's text differs from its reference's: {doc_words.text[:60]!r} and "
            f"{reference.text[:60]!r}. Gold is aligned by characters, so they must be equal."
        )
    sentences = doc_words.sentences
    if len(reference) > 1 and reference.has_annotation("SENT_START"):
        starts = [doc_words.between(s.start_char, s.end_char)[0] for s in reference.sents]
        sentences = doc_words.cut(starts)
    gold = {
        head.gold_key: gold_spans(reference, head.gold_key, head.value_key) for head in state.heads
    }
    return align_text(state, doc_words, sentences, gold, has_tree=bool(gold[BRACKETS_KEY]))


def align_text(
    state: ModelState,
    doc_words: DocWords,
    extents: Sequence[tuple[int, int]],
    gold: Mapping[str, Sequence[GoldSpan]],
    *,
    has_tree: bool,
) -> TextArrays | None:
    """None if there are no words. A gold span that cuts a token is left out.

    Args:
        extents: Of the sentences, in words.
        gold: In characters, under each head's `gold_key`.
        has_tree: Gold brackets take the parser's place, and no idiom may break them.
    """
    if not extents:
        return None
    sentences = make_inputs(
        [(doc_words, *extent) for extent in extents],
        state.idioms.inventory,
        state.settings,
        brackets=[()] * len(extents) if has_tree else None,
    )
    for sentence in sentences if has_tree else ():
        sentence.idiom_rank = Rank.IDIOM
    text = TrainingText(sentences, state.idioms.inventory)
    tables = {}
    for head in state.heads:
        spans = [
            GoldSpan(*extent, span.label, span.id, span.value)
            for span in gold.get(head.gold_key, ())
            if (extent := doc_words.exactly(span.start, span.end))
        ]
        tables[head.gold_key] = head.read_gold(spans, text)
    return TextArrays.of(text, doc_words.tokens, tables)
