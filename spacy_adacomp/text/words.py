"""The words that the model sees. A change here means training again."""

import html
import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from spacy.lang.en import English

#: Bytes that could not be decoded are left in the text as lone surrogates.
UNDECODED = re.compile("[\ud800-\udfff]")

#: The most words in one tree. Decoding is cubic in their number.
MAX_WORDS = 128

_HIDDEN = "\0"
#: Tags, comments, the braces of placeholders, and a treebank's escapes.
_MARKUP = re.compile(
    r"</?[A-Za-z][\w:-]*(?:\s[^<>]{0,300})?/?>|<!(?:--|(?i:doctype))[^<>]{0,300}>|[{}]|\\(?=[/*])"
)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
#: spaCy keeps these whole after their host, and cuts off the apostrophe where they stand alone.
_CLITIC = re.compile(r"'(?:ve|m|em)(?![\w'])", re.IGNORECASE)
_CLITIC_ENDS = frozenset({"ve", "m", "em", "VE", "M", "EM"})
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
    if text.isascii() and text.isalnum():
        return text
    text = _MODIFIERS.sub("", text.translate(_QUOTES))
    if not text.isprintable():
        text = "".join(
            " " if c.isspace() else c
            for c in text
            if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
        )
    # In parts, since a run of combining marks takes quadratic time.
    parts = (text[at : at + _LONGEST_SPLIT] for at in range(0, len(text), _LONGEST_SPLIT))
    return "".join([unicodedata.normalize("NFKC", part) for part in parts])


@cache
def _english() -> English:
    return English()


def _split(text: str) -> tuple[str, ...]:
    clean = normalise(unescape(text)).strip()
    pieces = [clean] if clean else []
    # What was hidden, respelled or merged may have kept the tokeniser from splitting here.
    changed = clean != text or " " in clean
    is_word = clean.isalpha() or _CLITIC.fullmatch(clean)
    if changed and not is_word and 1 < len(clean) <= _LONGEST_SPLIT:
        with _lock, _english().memory_zone():
            pieces = [token.text for token in _english().tokenizer(clean) if not token.is_space]
        pieces = pieces if len(pieces) <= MAX_WORDS else [clean]
    return tuple(_SPELLINGS.get(piece, piece) for piece in pieces if piece not in ("{", "}"))


_split_cached = lru_cache(maxsize=1 << 14)(_split)


def _decode(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0])
    return character.ljust(len(entity[0]), _HIDDEN) if len(character) == 1 else entity[0]


def _hide_markup(text: str) -> str:
    """Every character keeps its offset."""
    text = _MARKUP.sub(lambda match: _HIDDEN * len(match[0]), text).replace("``", '"' + _HIDDEN)
    return _ENTITY.sub(_decode, text)


def _ends_clitic(words: Words, with_neighbours: str) -> bool:
    return words.forms[-1:] == ["'"] and bool(_CLITIC.match(normalise(with_neighbours)))


def read_words(text: str, bounds: list[list[int]]) -> Words:
    """The words of a text, given each token's character offsets."""
    text = _hide_markup(text)
    words = Words([], [])
    for index, (start, end) in enumerate(bounds):
        token = text[start:end]
        if token.isascii() and token.isalnum():
            if token in _CLITIC_ENDS and _ends_clitic(words, text[start - 1 : end + 1]):
                del words.forms[-1], words.tokens[-1]  # "I 've", as a treebank spells it
                token = "'" + token
            words.forms.append(token)
            words.tokens.append(index)
        else:
            for form in (_split_cached if len(token) < 64 else _split)(token):
                words.forms.append(form)
                words.tokens.append(index)
    return words
