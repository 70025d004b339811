"""Trees that are already on the Doc, and making such a Doc from bracket notation."""

from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..text.characters import unescape
from ..trees.brackets import Bracket, prune, read_trees, restore_parentheses
from .protocol import by_doc, share_out

_TRACES = frozenset({"-NONE-"})
#: What treebanks and parsers put around a whole tree.
_WRAPPERS = frozenset({"ROOT", "TOP"})


class GivenTrees:
    """Keeps the spans in `doc.spans[spans_key]` as brackets. They need not be a whole tree."""

    force_idioms = False

    def __init__(self, spans_key: str = "brackets") -> None:
        self.spans_key = spans_key

    def __call__(self, sentences: Sequence[Span]) -> list[list[Span]]:
        parses = []
        for doc, doc_sentences in by_doc(sentences):
            parses += share_out(self._brackets(doc), doc_sentences)
        return parses

    def _brackets(self, doc: Doc) -> Iterator[Span]:
        if self.spans_key not in doc.spans:
            raise ValueError(
                f"GivenTrees needs the brackets in doc.spans[{self.spans_key!r}], but the Doc "
                f"{doc[:8].text[:60]!r} has only the keys {list(doc.spans)}. Pass the pipeline a "
                "Doc from spacy_adacomp.doc_from_brackets, or set the parser's `spans_key`."
            )
        for span in doc.spans[self.spans_key]:
            # SST's labels are sentiment classes, not categories.
            yield doc[span.start : span.end] if span.label_.isdigit() else span


def doc_from_brackets(vocab: Vocab, text: str, *, spans_key: str = "brackets") -> Doc:
    """A Doc with a sentence for each tree in `text`, and a token for each leaf.

    Reads the notation of the Penn Treebank and of SST. Traces are left out, and escapes such
    as `-LRB-` are undone. The labelled brackets are in `doc.spans[spans_key]`, parents first.
    """
    if not isinstance(vocab, Vocab) or not isinstance(text, str):
        raise TypeError(
            "Expected a Vocab and a string, as in doc_from_brackets(nlp.vocab, str(tree)), "
            f"but got {type(vocab).__name__} and {type(text).__name__}."
        )
    words: list[str] = []
    sent_starts: list[bool | int | None] = []
    brackets: list[Bracket] = []
    for tree in read_trees(text.removeprefix("\ufeff")):
        tree, at = prune(tree, _TRACES), len(words)
        words += [restore_parentheses(unescape(word)) for word in tree.words]
        sent_starts += [index == 0 for index in range(len(tree.words))]
        for start, end, label in tree.brackets:
            if label not in _WRAPPERS:
                brackets.append(Bracket(at + start, at + end, label))
    spaces = [index < len(words) for index in range(1, len(words) + 1)]
    doc = Doc(vocab, words=words, spaces=spaces, sent_starts=sent_starts)
    doc.spans[spans_key] = [Span(doc, start, end, label or "") for start, end, label in brackets]
    return doc
