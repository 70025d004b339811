"""The words that the model sees. A change here means training again."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from spacy.lang.en import English

from ..trees.chart import MAX_WORDS

_HIDDEN = "\0"
#: Tags, the braces of placeholders, and the rest of an escaped ampersand.
_MARKUP = re.compile(r"</?[A-Za-z][\w:-]*(?:\s[^<>]{0,300})?/?>|[{}]|(?<=&)amp;")
_QUOTES = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc`\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011", "-")
)
_TREEBANK = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_SPELLINGS = _TREEBANK | {"''": '"', "\u2014": "--", "\u2013": "--", "---": "--"}
#: Variation selectors and skin tones, which only modify an emoji.
_MODIFIERS = re.compile("[\ufe00-\ufe0f\U0001f3fb-\U0001f3ff]")
_LONGEST_SPLIT = 2000  # characters; a longer token is one word
_lock = threading.Lock()


class Words(NamedTuple):
    """A token has no word if it is blank or markup, and several if it was merged."""

    forms: list[str]
    tokens: list[int]  # the token that each word is in


def unescape(word: str) -> str:
    """Undo a treebank's spelling of brackets, slashes and stars."""
    return _TREEBANK.get(word) or word.replace("\\/", "/").replace("\\*", "*")


def normalise(text: str) -> str:
    """NFKC, with plain quotes and without invisible characters."""
    text = _MODIFIERS.sub("", text.translate(_QUOTES))
    if not text.isprintable():
        text = "".join(
            " " if c.isspace() else c
            for c in text
            if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
        )
    return unicodedata.normalize("NFKC", text)


@cache
def _english() -> English:
    return English()


def _split(text: str) -> tuple[str, ...]:
    clean = normalise(unescape(text)).strip()
    pieces = [clean] if clean else []
    # What was hidden, respelled or merged may have kept the tokeniser from splitting here.
    changed = clean != text or " " in clean
    if changed and not clean.isalpha() and 1 < len(clean) <= _LONGEST_SPLIT:
        with _lock, _english().memory_zone():
            pieces = [token.text for token in _english().tokenizer(clean) if not token.is_space]
        pieces = pieces if len(pieces) <= MAX_WORDS else [clean]
    return tuple(_SPELLINGS.get(piece, piece) for piece in pieces if piece not in ("{", "}"))


_split_cached = lru_cache(maxsize=1 << 14)(_split)


def read_words(text: str, bounds: list[list[int]]) -> Words:
    """The words of a text, given each token's character offsets."""
    text = _MARKUP.sub(lambda match: _HIDDEN * len(match[0]), text).replace("``", '"' + _HIDDEN)
    words = Words([], [])
    for index, (start, end) in enumerate(bounds):
        token = text[start:end]
        if token.isascii() and token.isalnum():
            words.forms.append(token)
            words.tokens.append(index)
        else:
            for form in (_split_cached if len(token) < 64 else _split)(token):
                words.forms.append(form)
                words.tokens.append(index)
    return words
