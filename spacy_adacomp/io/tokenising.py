"""Making a Doc from a user's text, in linear time."""

import re
from itertools import pairwise

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

_LONG_RUN = re.compile(r"\S{200,}")
_MARK, _LETTER = r"(?:[^\w\s]|_)", r"[^\W_]"
#: Marks close together, or else more than a long URL has.
_PIECE = re.compile(rf"(?:{_MARK}{_LETTER}?){{32}}|(?:{_MARK}{_LETTER}*+){{256}}")


def make_doc(nlp: Language, text: str) -> Doc:
    """As `nlp.make_doc`, whose time is quadratic in an unspaced run of punctuation or emoji.

    spaCy strips one mark at a time, and searches the whole run for each. So a long run is
    tokenised in pieces. The Doc's text is unchanged, and so is every token outside such a run.
    """
    cuts = [
        piece.end()
        for run in _LONG_RUN.finditer(text)
        for piece in _PIECE.finditer(text, run.start(), run.end() - 1)
    ]
    if not cuts or not isinstance(nlp.tokenizer, Tokenizer) or len(text) > nlp.max_length:
        return nlp.make_doc(text)
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    tokenised = {piece: nlp.make_doc(piece) for piece in set(pieces)}
    tokens = [token for piece in pieces for token in tokenised[piece]]
    words = [token.text for token in tokens]
    spaces = [bool(token.whitespace_) for token in tokens]
    doc = Doc(nlp.vocab, words, spaces)
    for token, original in zip(doc, tokens, strict=True):
        token.norm_ = original.norm_
    return doc
