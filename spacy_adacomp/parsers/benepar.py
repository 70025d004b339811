"""Trees from the Berkeley Neural Parser (Kitaev and Klein, 2018)."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any

from spacy.tokens import Doc, Span

from ..text.doc_words import DocWords
from ..trees.brackets import Bracket
from . import benepar_model
from .protocol import by_doc, share_out

#: Where benepar's own pipe leaves its trees. Reading the extension would store its default.
_PIPE_KEY: Any = ("._.", "_constituent_data", None, None)
_lock = threading.Lock()


class BeneparParser:
    """Parses with benepar, unless its own pipe has already left trees on the Doc.

    Args:
        model: A downloaded model's name, or a folder. It is loaded when first needed.
        device: A torch device. By default, the one that spaCy uses.
    """

    force_idioms = False

    def __init__(self, model: str = "benepar_en3", device: str | None = None) -> None:
        if find_spec("benepar") is None:
            raise ImportError("BeneparParser needs benepar: pip install 'spacy_adacomp[benepar]'")
        benepar_model.replace_lambdas()  # in case the program has imported benepar
        self.model = model
        self.device = device
        self._loaded: Any = None
        self._has_warned = False

    def __call__(self, sentences: Sequence[Span]) -> list[list[Span]]:
        parses: list[list[Span]] = []
        unparsed: dict[int, _BeneparSentence] = {}
        for doc, doc_sentences in by_doc(sentences):
            if (constituents := _from_pipe(doc)) is not None:
                parses += share_out(constituents, doc_sentences)
            else:
                doc_words = DocWords(doc)
                for sentence in doc_sentences:
                    unparsed[len(parses)] = _BeneparSentence(doc_words, sentence)
                    parses.append([])
        if unparsed:
            with _lock:
                if self._loaded is None:
                    self._loaded = benepar_model.load(self.model, self.device)
                parsed = self._parse(list(unparsed.values()))
            for index, spans in zip(unparsed, parsed, strict=True):
                parses[index] = spans
        return parses

    def _parse(self, inputs: list["_BeneparSentence"]) -> list[list[Span]]:
        """One bad sentence fails its whole batch, so a batch that fails is halved."""
        try:
            trees = benepar_model.parse(self._loaded, inputs)
        except benepar_model.REFUSALS as error:
            if half := len(inputs) // 2:
                return self._parse(inputs[:half]) + self._parse(inputs[half:])
            self._warn(inputs[0], error)
            return [[]]
        return [list(one.spans(tree)) for one, tree in zip(inputs, trees, strict=True)]

    def _warn(self, sentence: "_BeneparSentence", error: Exception) -> None:
        if not self._has_warned:
            warnings.warn(
                f"benepar cannot parse {' '.join(sentence.words)[:60]!r}: {error!r}. The built-in "
                "parser takes this sentence, and any more like it without another warning.",
                stacklevel=1,
            )
            self._has_warned = True

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.device)


class _BeneparSentence:
    """A sentence as benepar reads it: our words, since blank and invisible tokens crash it."""

    tree = None  # no gold

    def __init__(self, doc_words: DocWords, sentence: Span) -> None:
        start, end = doc_words.between(sentence.start_char, sentence.end_char)
        self.words = doc_words.words[start:end]
        joined = (doc_words.ends[i] == doc_words.starts[i + 1] for i in range(start, end - 1))
        self.space_after = [*(not touches for touches in joined), False]
        self._doc, self._tokens = sentence.doc, doc_words.tokens[start:end]

    def spans(self, brackets: list[Bracket]) -> Iterator[Span]:
        """A bracket that cuts a token of several words has no Span."""
        tokens = [-1, *self._tokens, -1]
        for start, end, label in brackets:
            if tokens[start] != tokens[start + 1] and tokens[end] != tokens[end + 1]:
                yield Span(self._doc, tokens[start + 1], tokens[end] + 1, label or "")


def _from_pipe(doc: Doc) -> list[Span] | None:
    """None if benepar's pipe has not run, or the Doc has been retokenised since."""
    data = doc.user_data.get(_PIPE_KEY)
    if data is None or len(getattr(data, "loc_to_constituent", ())) != len(doc):
        return None
    return [
        Span(doc, start, end, next(iter(data.label_vocab[label]), ""))
        for start, end, label in zip(data.starts, data.ends, data.labels, strict=True)
    ]
